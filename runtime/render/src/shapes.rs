//! Meshes of the primitive shapes, each spanning -1 to 1, in one vertex and one index buffer of the solver's format.

use glam::{Vec2, Vec3, vec2, vec3};
use halyard_physics::Vertex;
use halyard_scene::Shape;
use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::ops::Range;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

const SEGMENTS: u32 = 48;
const HEMISPHERE_RINGS: u32 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Primitive {
    Cube,
    /// Its equator is doubled, so that its halves can move apart to make a capsule.
    Sphere,
    Cylinder,
    /// A disc thousands of units across. It follows the camera, and its rings are finest at the centre.
    Ground,
}

impl Primitive {
    /// For a bounded built-in shape: its primitive, its scale, and how far its halves move apart.
    pub fn of(shape: &Shape) -> Option<(Self, Vec3, f32)> {
        Some(match *shape {
            Shape::Box { size } => (Self::Cube, size / 2.0, 0.0),
            Shape::Sphere { radius } => (Self::Sphere, Vec3::splat(radius), 0.0),
            Shape::Capsule { radius, height } => (Self::Sphere, Vec3::splat(radius), (height / 2.0 - radius).max(0.0)),
            Shape::Cylinder { radius, height } => (Self::Cylinder, vec3(radius, height / 2.0, radius), 0.0),
            Shape::Mesh(_) | Shape::Plane => return None,
        })
    }
}

/// The vertices and indices of a bounded built-in shape at its true size, as `render/instance.wgsl` transforms them.
pub fn shape_mesh(shape: &Shape) -> Option<(Vec<Vertex>, Vec<u32>)> {
    let ((primitive, scale, stretch), mut builder) = (Primitive::of(shape)?, Builder::default());
    BUILDERS[primitive as usize](&mut builder);
    let shaft_ratio = 2.0 * stretch / (PI * scale.y);
    for vertex in &mut builder.vertices {
        let is_below = vertex.position.y < 0.0;
        vertex.position = vertex.position * scale + Vec3::Y * if is_below { -stretch } else { stretch };
        vertex.v = (vertex.v + if is_below { shaft_ratio } else { 0.0 }) / (1.0 + shaft_ratio);
    }
    Some((builder.vertices, builder.indices))
}

/// In the order of [`Primitive`].
const BUILDERS: [fn(&mut Builder); 4] = [Builder::cube, Builder::sphere, Builder::cylinder, Builder::ground];

pub struct PrimitiveMeshes {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    ranges: [Range<u32>; 4],
}

impl PrimitiveMeshes {
    pub fn new(device: &wgpu::Device) -> Self {
        let mut builder = Builder::default();
        let ranges = BUILDERS.map(|add| {
            let start = builder.indices.len() as u32;
            add(&mut builder);
            start..builder.indices.len() as u32
        });
        let upload = |contents, usage| {
            device.create_buffer_init(&BufferInitDescriptor { label: Some("shapes"), contents, usage })
        };
        Self {
            vertices: upload(bytemuck::cast_slice(&builder.vertices), wgpu::BufferUsages::VERTEX),
            indices: upload(bytemuck::cast_slice(&builder.indices), wgpu::BufferUsages::INDEX),
            ranges,
        }
    }

    pub fn range(&self, primitive: Primitive) -> Range<u32> {
        self.ranges[primitive as usize].clone()
    }
}

#[derive(Default)]
struct Builder {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
}

impl Builder {
    /// Each face shows the whole texture: upright on the sides, and on top with its bottom edge towards +Z.
    fn cube(&mut self) {
        for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let down = if normal.y == 0.0 { Vec3::NEG_Y } else { Vec3::Z * normal.y };
            let tangent = normal.cross(down);
            self.grid(1, 1, |column, row| {
                let (u, v) = (column as f32, row as f32);
                let position = normal + tangent * (2.0 * u - 1.0) + down * (2.0 * v - 1.0);
                Vertex { position, u, normal, v, tangent, handedness: 1.0 }
            });
        }
    }

    fn sphere(&mut self) {
        let upper = (0..=HEMISPHERE_RINGS).map(|ring| {
            let fraction = ring as f32 / HEMISPHERE_RINGS as f32;
            let from_pole = Vec2::from_angle(FRAC_PI_2 * fraction);
            (vec2(from_pole.y, from_pole.x.max(1e-6)), fraction / 2.0)
        });
        let lower = upper.clone().rev().map(|(point, v)| (vec2(point.x, -point.y), 1.0 - v));
        self.lathe(SEGMENTS, &upper.chain(lower).map(|(point, v)| (point, point, Some(v))).collect::<Vec<_>>());
    }

    fn cylinder(&mut self) {
        let (top, bottom) = (Vec2::ONE, vec2(1.0, -1.0));
        self.lathe(SEGMENTS, &[(Vec2::Y, Vec2::Y, None), (top, Vec2::Y, None)]);
        self.lathe(SEGMENTS, &[(top, Vec2::X, Some(0.0)), (bottom, Vec2::X, Some(1.0))]);
        self.lathe(SEGMENTS, &[(bottom, Vec2::NEG_Y, None), (Vec2::NEG_Y, Vec2::NEG_Y, None)]);
    }

    fn ground(&mut self) {
        self.lathe(6, &[0.0, 2.0, 16.0, 128.0, 1024.0, 8192.0].map(|radius| (Vec2::X * radius, Vec2::Y, None)));
    }

    /// Revolves a profile about Y. The profile lists, from the top, each (radius, height), its normal and its v. The
    /// texture wraps once, with its centre towards +Z. Where v is `None` it is projected flat, as on the cube's top or
    /// bottom.
    fn lathe(&mut self, segments: u32, profile: &[(Vec2, Vec2, Option<f32>)]) {
        self.grid(segments, profile.len() as u32 - 1, |column, row| {
            let around = -Vec2::from_angle(TAU * (column % segments) as f32 / segments as f32);
            let (point, normal, v) = profile[row as usize];
            let [position, normal] = [point, normal].map(|flat| vec3(flat.x * around.y, flat.y, flat.x * around.x));
            let (u, v, tangent) = match v {
                Some(v) => (column as f32 / segments as f32, v, vec3(around.x, 0.0, -around.y)),
                None => (0.5 + position.x / 2.0, 0.5 + position.z * normal.y / 2.0, Vec3::X),
            };
            Vertex { position, u, normal, v, tangent, handedness: 1.0 }
        });
    }

    /// Adds a grid of quads. Seen from outside, columns run right and rows run down.
    fn grid(&mut self, columns: u32, rows: u32, at: impl Fn(u32, u32) -> Vertex) {
        for row in 0..=rows {
            for column in 0..=columns {
                let here = self.vertices.len() as u32;
                self.vertices.push(at(column, row));
                if row < rows && column < columns {
                    let below = here + columns + 1;
                    self.indices.extend([here, below, here + 1, here + 1, below, below + 1]);
                }
            }
        }
    }
}
