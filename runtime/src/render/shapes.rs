//! Meshes of the collider shapes, each reaching from -1 to 1, in one pair of buffers laid out as the solver's are.

use crate::sim::Vertex;
use glam::{Vec2, Vec3, vec2, vec3};
use std::f32::consts::{FRAC_PI_2, TAU};
use std::ops::Range;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

const SEGMENTS: u32 = 48;
const HEMISPHERE_RINGS: u32 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mesh {
    Cube,
    /// Its equator is doubled, so that its halves can part to make a capsule.
    Sphere,
    Cylinder,
    /// A disc that reaches thousands of units, in rings that are small where the camera is.
    Ground,
}

pub struct Shapes {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    ranges: [Range<u32>; 4],
}

impl Shapes {
    pub fn new(device: &wgpu::Device) -> Self {
        let mut builder = Builder::default();
        let ranges = [Builder::cube, Builder::sphere, Builder::cylinder, Builder::ground].map(|add| {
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

    pub fn range(&self, mesh: Mesh) -> Range<u32> {
        self.ranges[mesh as usize].clone()
    }
}

#[derive(Default)]
struct Builder {
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
}

impl Builder {
    fn cube(&mut self) {
        for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let across = vec3(normal.y, normal.z, normal.x);
            self.sheet(1, 1, |column, row| {
                let [u, v] = [column, row].map(|step| step as f32 * 2.0 - 1.0);
                (normal + across * u + across.cross(normal) * v, normal)
            });
        }
    }

    fn sphere(&mut self) {
        let upper = (0..=HEMISPHERE_RINGS).map(|ring| {
            let from_pole = Vec2::from_angle(FRAC_PI_2 * ring as f32 / HEMISPHERE_RINGS as f32);
            vec2(from_pole.y, from_pole.x.max(1e-6))
        });
        let lower = upper.clone().rev().map(|point| vec2(point.x, -point.y));
        self.lathe(SEGMENTS, &upper.chain(lower).map(|point| (point, point)).collect::<Vec<_>>());
    }

    fn cylinder(&mut self) {
        let (top, bottom) = (Vec2::ONE, vec2(1.0, -1.0));
        self.lathe(SEGMENTS, &[(Vec2::Y, Vec2::Y), (top, Vec2::Y)]);
        self.lathe(SEGMENTS, &[(top, Vec2::X), (bottom, Vec2::X)]);
        self.lathe(SEGMENTS, &[(bottom, Vec2::NEG_Y), (Vec2::NEG_Y, Vec2::NEG_Y)]);
    }

    fn ground(&mut self) {
        self.lathe(6, &[0.0, 2.0, 16.0, 128.0, 1024.0, 8192.0].map(|radius| (Vec2::X * radius, Vec2::Y)));
    }

    /// Turns a profile of (radius, height) points and their normals, listed from the top, about Y.
    fn lathe(&mut self, segments: u32, profile: &[(Vec2, Vec2)]) {
        self.sheet(segments, profile.len() as u32 - 1, |column, row| {
            let around = Vec2::from_angle(TAU * (column % segments) as f32 / segments as f32);
            let turned = |flat: Vec2| vec3(flat.x * around.y, flat.y, flat.x * around.x);
            let (point, normal) = profile[row as usize];
            (turned(point), turned(normal))
        });
    }

    /// Adds quads between positions and normals. Seen from outside, columns run right and rows run down.
    fn sheet(&mut self, columns: u32, rows: u32, at: impl Fn(u32, u32) -> (Vec3, Vec3)) {
        for row in 0..=rows {
            for column in 0..=columns {
                let (position, normal) = at(column, row);
                let here = self.vertices.len() as u32;
                let (u, v) = (column as f32 / columns as f32, row as f32 / rows as f32);
                let tangent = (at(column + 1, row).0 - position).reject_from(normal).normalize_or(Vec3::X);
                self.vertices.push(Vertex { position, u, normal, v, tangent, handedness: 1.0 });
                if row < rows && column < columns {
                    let below = here + columns + 1;
                    self.indices.extend([here, below, here + 1, here + 1, below, below + 1]);
                }
            }
        }
    }
}
