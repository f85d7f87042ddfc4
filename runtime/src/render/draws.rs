//! Turns a frame into instances and draw calls, which every pass shares. Like shapes are one call.

use super::meshes::{Buffers, Meshes};
use super::shapes::{Mesh, Shapes};
use super::tubes::Tubes;
use super::{Camera, Shot};
use crate::scene::{Color, Material, Pose, Shape};
use crate::sim::{Frame, LiveEntity, Surfaces};
use glam::{Quat, Vec2, Vec3, Vec3Swizzles, vec3};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

const DOUBLE_SIDED: u32 = 1;
const FABRIC: u32 = 2;
const SELECTED: u32 = 4;
const LAID: u32 = 8;
/// Metres after which the ground's grid repeats.
const GRID_PERIOD: f32 = 10.0;

/// `Instance` of `render/instance.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Instance {
    rotation: [f32; 4],
    translation: Vec3,
    stretch: f32,
    scale: Vec3,
    base_color: Vec3,
    roughness_metallic: Vec2,
    grid_origin: Vec2,
    flags: u32,
    id: u32,
}

impl Instance {
    pub const ATTRIBUTES: [wgpu::VertexAttribute; 9] = wgpu::vertex_attr_array![
        4 => Float32x4, 5 => Float32x3, 6 => Float32, 7 => Float32x3, 8 => Float32x3,
        9 => Float32x2, 10 => Float32x2, 11 => Uint32, 12 => Uint32,
    ];

    fn new(material: &Material, id: u32, selected: bool) -> Self {
        let flag = |set: bool, flag: u32| u32::from(set) * flag;
        Self {
            rotation: Quat::IDENTITY.to_array(),
            scale: Vec3::ONE,
            base_color: linear(material.base_color()),
            roughness_metallic: Vec2::new(material.roughness(), material.metallic()),
            flags: flag(material.double_sided == Some(true), DOUBLE_SIDED) | flag(selected, SELECTED),
            id,
            ..Self::default()
        }
    }

    fn placed(self, pose: Pose, camera: &Camera) -> Self {
        Self { rotation: pose.rotation.to_array(), translation: camera.to_eye(pose.translation), ..self }
    }

    /// For the shapes that are built in.
    fn shaped(self, shape: &Shape, pose: Pose, camera: &Camera) -> Option<(Mesh, Self)> {
        let placed = self.placed(pose, camera);
        Some(match *shape {
            Shape::Box { size } => (Mesh::Cube, Self { scale: size / 2.0, ..placed }),
            Shape::Mesh(_) => return None,
            Shape::Sphere { radius } => (Mesh::Sphere, Self { scale: Vec3::splat(radius), ..placed }),
            Shape::Capsule { radius, height } => {
                (Mesh::Sphere, Self { scale: Vec3::splat(radius), stretch: (height / 2.0 - radius).max(0.0), ..placed })
            }
            Shape::Cylinder { radius, height } => {
                (Mesh::Cylinder, Self { scale: vec3(radius, height / 2.0, radius), ..placed })
            }
            // The mesh follows the camera, and the grid stays behind. It is drawn a hair low, under what lies on it.
            Shape::Plane => {
                let eye = pose.rotation.inverse() * -placed.translation;
                let ground = Self {
                    translation: pose.rotation * Vec3::NEG_Y * (eye.y + 1e-4 * camera.distance),
                    scale: Vec3::splat(camera.distance.max(eye.y).max(1.0)),
                    grid_origin: eye.xz() % GRID_PERIOD,
                    flags: placed.flags & !DOUBLE_SIDED,
                    ..placed
                };
                (Mesh::Ground, ground)
            }
        })
    }

    fn draw(&self, source: Source, indices: Range<u32>, base_vertex: i32, instances: Range<u32>) -> Draw {
        let (double_sided, selected) = (self.flags & DOUBLE_SIDED != 0, self.flags & SELECTED != 0);
        Draw { source, double_sided, selected, indices, base_vertex, instances }
    }
}

fn linear(Color(bytes): Color) -> Vec3 {
    Vec3::from(bytes.map(|byte| {
        let value = f32::from(byte) / 255.0;
        if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
    }))
}

/// The buffers that hold a draw's triangles.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Shape(Mesh),
    /// One of the users' meshes of this frame.
    Imported(usize),
    Surfaces,
    Tubes,
}

pub struct Draw {
    source: Source,
    pub double_sided: bool,
    pub selected: bool,
    indices: Range<u32>,
    base_vertex: i32,
    instances: Range<u32>,
}

impl Draw {
    pub fn is_ground(&self) -> bool {
        self.source == Source::Shape(Mesh::Ground)
    }

    pub fn is_strand(&self) -> bool {
        self.source == Source::Tubes
    }
}

pub struct Draws<'a> {
    shapes: &'a Shapes,
    surfaces: Option<&'a Surfaces>,
    imported: Vec<Buffers>,
    tubes: Buffers,
    instances: wgpu::Buffer,
    /// The instance of the grid that stands in for a floor.
    grid: Option<u32>,
    pub list: Vec<Draw>,
    /// The entity of id `n` is at `n - 1`; 0 is the sky.
    pub entities: Vec<Arc<str>>,
}

impl<'a> Draws<'a> {
    /// Ropes and springs are at least `least_width` pixels wide.
    pub fn new(
        device: &wgpu::Device,
        (shapes, meshes): (&'a Shapes, &Meshes),
        frame: &'a Frame,
        shot: &Shot,
        least_width: f32,
    ) -> Self {
        let (world, camera, selection) = (&frame.world, &shot.camera, &shot.selection);
        let shown = |name: &Arc<str>| world.entities.get(name).filter(|_| !shot.hidden.contains(name));
        let mut entities = Vec::new();
        let mut instance_of = |name: &Arc<str>, entity: &LiveEntity| {
            entities.push(name.clone());
            Instance::new(&world.settings.material_of(&entity.spec), entities.len() as u32, selection.contains(name))
        };
        let (mut instances, mut list) = (Vec::new(), Vec::new());
        for surface in frame.surfaces.iter().flat_map(|surfaces| &surfaces.list) {
            let Some(entity) = shown(&surface.entity) else { continue };
            let mut instance = instance_of(&surface.entity, entity);
            instance.translation = camera.to_eye(surface.origin);
            instance.flags |= if entity.spec.cloth.is_some() { FABRIC } else { 0 };
            let first = instances.len() as u32;
            list.push(instance.draw(Source::Surfaces, surface.indices.clone(), surface.base_vertex, first..first + 1));
            instances.push(instance);
        }

        let mut tubes = Tubes::new(shot, least_width, device.limits().max_buffer_size);
        for strand in &frame.strands {
            let Some(entity) = shown(&strand.entity) else { continue };
            let mut instance = instance_of(&strand.entity, entity);
            instance.flags = instance.flags & !DOUBLE_SIDED | if strand.is_spring { 0 } else { LAID };
            let first = instances.len() as u32;
            list.push(instance.draw(Source::Tubes, tubes.add(strand), 0, first..first + 1));
            instances.push(instance);
        }

        let solids = world
            .entities
            .iter()
            .filter(|(name, entity)| entity.world_from_local.is_finite() && !shot.hidden.contains(*name));
        let (mut imported, mut numbers) = (Vec::new(), BTreeMap::new());
        let solids = solids.filter_map(|(name, entity)| {
            let ground = entity.spec.terrain.as_ref().map(|terrain| terrain.ground().mesh.clone());
            let Some(mesh) = ground.as_ref().or(entity.spec.rigid_mesh().map(|source| source.mesh())) else {
                let shape = &entity.spec.collider.as_ref()?.shape;
                let (mesh, instance) = instance_of(name, entity).shaped(shape, entity.world_from_local, camera)?;
                return Some((Source::Shape(mesh), shapes.range(mesh), instance));
            };
            let number = *numbers.entry(Arc::as_ptr(mesh)).or_insert_with(|| {
                imported.push(meshes.buffers(device, mesh)?);
                Some(imported.len() - 1)
            });
            let instance = instance_of(name, entity).placed(entity.world_from_local, camera);
            Some((Source::Imported(number?), 0..3 * mesh.triangles.len() as u32, instance))
        });
        let mut solids: Vec<_> = solids.collect();
        let batch = |(source, _, instance): &(Source, Range<u32>, Instance)| (*source, instance.flags);
        solids.sort_by_key(batch);
        for alike in solids.chunk_by(|a, b| batch(a) == batch(b)) {
            let ((source, indices, instance), first) = (alike[0].clone(), instances.len() as u32);
            list.push(instance.draw(source, indices, 0, first..first + alike.len() as u32));
            instances.extend(alike.iter().map(|(.., instance)| *instance));
        }

        let grid = (shot.grid && !list.iter().any(Draw::is_ground)).then_some(instances.len() as u32);
        let plane = Instance::default().shaped(&Shape::Plane, Pose::IDENTITY, camera);
        instances.extend(plane.filter(|_| grid.is_some()).map(|(_, instance)| instance));

        let upload = |label, contents, usage| {
            device.create_buffer_init(&BufferInitDescriptor { label: Some(label), contents, usage })
        };
        let instances = upload("instances", bytemuck::cast_slice(&instances), wgpu::BufferUsages::VERTEX);
        let tubes = [
            upload("tubes", bytemuck::cast_slice(&tubes.vertices), wgpu::BufferUsages::VERTEX),
            upload("tubes", bytemuck::cast_slice(&tubes.indices), wgpu::BufferUsages::INDEX),
        ];
        Self { shapes, surfaces: frame.surfaces.as_ref(), imported, tubes, instances, grid, list, entities }
    }

    pub fn record_grid(&self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline) {
        let Some(instance) = self.grid else { return };
        pass.set_pipeline(pipeline);
        pass.set_vertex_buffer(0, self.shapes.vertices.slice(..));
        pass.set_vertex_buffer(1, self.instances.slice(..));
        pass.set_index_buffer(self.shapes.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(self.shapes.range(Mesh::Ground), 0, instance..instance + 1);
    }

    /// Records the draws that are `wanted`, with one pipeline.
    pub fn record(&self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline, wanted: impl Fn(&Draw) -> bool) {
        let mut bound = None;
        for draw in self.list.iter().filter(|draw| wanted(draw) && !draw.indices.is_empty()) {
            if bound.replace(draw.source) != Some(draw.source) {
                let (vertices, indices) = match (draw.source, self.surfaces) {
                    (Source::Surfaces, Some(surfaces)) => (&*surfaces.vertices, &surfaces.indices),
                    (Source::Imported(number), _) => (&self.imported[number][0], &self.imported[number][1]),
                    (Source::Tubes, _) => (&self.tubes[0], &self.tubes[1]),
                    _ => (&self.shapes.vertices, &self.shapes.indices),
                };
                pass.set_pipeline(pipeline);
                pass.set_vertex_buffer(0, vertices.slice(..));
                pass.set_vertex_buffer(1, self.instances.slice(..));
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            }
            pass.draw_indexed(draw.indices.clone(), draw.base_vertex, draw.instances.clone());
        }
    }
}
