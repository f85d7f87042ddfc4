//! Wires, pins and strain, drawn over the lit scene from the frame's particles. Nothing is read back, and the tables
//! of a body are uploaded only when it is rebuilt or pinned afresh.

use super::Shot;
use super::layer_pipelines::LayerPipelines;
use glam::{Vec2, Vec3, Vec4, vec2, vec3, vec4};
use halyard_geometry::mesh::Mesh;
use halyard_physics::{Figure, Frame, Vertex};
use halyard_scene::{Collider, Pose, Shape};
use std::sync::Arc;
use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

/// The strain at which a soft body's ramp ends.
pub const SOFT_STRAIN: f32 = 0.3;
/// In sRGB, evenly spaced.
const RAMP: [Vec3; 5] = [
    vec3(0.2, 0.36, 0.85),
    vec3(0.15, 0.75, 0.85),
    vec3(0.4, 0.85, 0.35),
    vec3(1.0, 0.82, 0.2),
    vec3(0.95, 0.18, 0.15),
];
const WIRE: Vec4 = vec4(0.04, 0.05, 0.08, 0.55);
const COLLIDER: Vec4 = vec4(0.36, 0.95, 0.55, 0.8);
const PIN: Vec4 = vec4(1.0, 0.25, 0.6, 1.0);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Layers {
    pub pins: bool,
    /// Those that are meshes.
    pub colliders: bool,
    pub wireframe: bool,
    pub strain: bool,
}

/// The colour, in sRGB, of a share of the most that a thing can bear.
pub fn ramp(share: f32) -> Vec3 {
    let place = 4.0 * share.clamp(0.0, 1.0);
    let stop = (place as usize).min(3);
    RAMP[stop].lerp(RAMP[stop + 1], place - stop as f32)
}

/// `Layer` of `render/layers.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Layer {
    rotation: [f32; 4],
    translation: Vec3,
    first_point: u32,
    color: [f32; 4],
    pin_size: Vec2,
    full_strain: f32,
    squeeze: f32,
    ramp: [[f32; 4]; 5],
}

#[derive(Clone, PartialEq)]
enum Table {
    Edges(Figure),
    Pins(Figure),
    Gauges(Figure),
    MeshPoints(Same),
    MeshEdges(Same),
}

/// A mesh, compared by its address.
#[derive(Clone)]
struct Same(Arc<Mesh>);

impl PartialEq for Same {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Table {
    /// `None` if it is empty, or more than the device can bind.
    fn upload(&self, device: &wgpu::Device) -> Option<wgpu::Buffer> {
        use bytemuck::pod_collect_to_vec as bytes;
        let contents: Vec<u8> = match self {
            Self::Edges(figure) => bytes(&figure.edges()),
            Self::Pins(figure) => bytes(&figure.pinned().collect::<Vec<_>>()),
            Self::Gauges(figure) => bytes(&figure.gauges()),
            Self::MeshPoints(Same(mesh)) => {
                bytes(&mesh.positions.iter().map(|at| [at.extend(0.0).to_array(), [0.0; 4]]).collect::<Vec<_>>())
            }
            Self::MeshEdges(Same(mesh)) => bytes(&mesh.faces().map(|[a, b, c]| [a, b, b, c, c, a]).collect::<Vec<_>>()),
        };
        let most = device.limits().max_storage_buffer_binding_size.min(device.limits().max_buffer_size);
        let usage = BufferUsages::VERTEX | BufferUsages::STORAGE;
        let descriptor = BufferInitDescriptor { label: Some("layer"), contents: &contents, usage };
        (1..=most).contains(&(contents.len() as u64)).then(|| device.create_buffer_init(&descriptor))
    }
}

/// The tables that the last picture used.
#[derive(Default)]
pub struct LayerTables(Vec<(Table, Option<wgpu::Buffer>)>);

impl LayerTables {
    /// Records the shot's layers in a pass that has the depth of the lit scene.
    pub fn record(
        &mut self,
        device: &wgpu::Device,
        pass: &mut wgpu::RenderPass,
        pipelines: &LayerPipelines,
        (frame, shot): (&Frame, &Shot),
    ) {
        let mut known = std::mem::take(&mut self.0);
        let mut table = |wanted: Table| {
            let index = self.0.iter().position(|(table, _)| *table == wanted).unwrap_or_else(|| {
                let kept = known.iter().position(|(table, _)| *table == wanted).map(|index| known.swap_remove(index));
                self.0.push(kept.unwrap_or_else(|| (wanted.clone(), wanted.upload(device))));
                self.0.len() - 1
            });
            self.0[index].1.clone()
        };
        let pin_pixels = (shot.size.1 as f32 / 170.0).max(4.0);
        let layer = |pose: Pose, first_point, color: Vec4| Layer {
            rotation: pose.rotation.to_array(),
            translation: shot.camera.to_eye(pose.translation),
            first_point,
            color: color.to_array(),
            pin_size: 2.0 * pin_pixels / vec2(shot.size.0 as f32, shot.size.1 as f32),
            full_strain: SOFT_STRAIN,
            squeeze: 1.0,
            ramp: RAMP.map(|stop| stop.extend(1.0).to_array()),
        };
        let bind = |pass: &mut wgpu::RenderPass, pipeline, layer: Layer, [points, gauges]: [&wgpu::Buffer; 2]| {
            let (contents, usage) = (bytemuck::bytes_of(&layer), BufferUsages::UNIFORM);
            let layer = device.create_buffer_init(&BufferInitDescriptor { label: Some("layer"), contents, usage });
            let entries = [(0, &layer), (1, points), (2, gauges)]
                .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
            let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &pipelines.layout, entries: &entries };
            pass.set_pipeline(pipeline);
            pass.set_bind_group(1, &device.create_bind_group(&descriptor), &[]);
        };
        let [strain, wire, pin] = &pipelines.by_quality[shot.quality as usize];
        let wires = |pass: &mut wgpu::RenderPass, layer, points: &wgpu::Buffer, edges: wgpu::Buffer| {
            bind(pass, wire, layer, [points; 2]);
            pass.set_vertex_buffer(0, edges.slice(..));
            pass.draw(0..(edges.size() / 4) as u32, 0..1);
        };

        let all = frame.surfaces.iter().flat_map(|surfaces| surfaces.list.iter().map(move |one| (surfaces, one)));
        let shown = all.filter(|(_, surface)| !shot.hidden.contains(&surface.entity));
        let shown = shown.filter_map(|(surfaces, surface)| Some((surfaces, surface, surfaces.particles.as_deref()?)));
        for (surfaces, surface, particles) in shown.clone() {
            let mut layer = layer(Pose::from_translation(surface.origin), surface.first_particle, WIRE);
            if let Some(gauges) = shot.layers.strain.then(|| table(Table::Gauges(surface.figure.clone()))).flatten() {
                if let Some(bearable) = surface.figure.bearable_strain {
                    (layer.full_strain, layer.squeeze) = (bearable, 0.0);
                }
                bind(pass, strain, layer, [particles, &gauges]);
                let start = surface.base_vertex as u64 * size_of::<Vertex>() as u64;
                pass.set_vertex_buffer(0, surfaces.vertices.slice(start..));
                pass.set_index_buffer(surfaces.indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(surface.indices.clone(), 0, 0..1);
            }
            if let Some(edges) = shot.layers.wireframe.then(|| table(Table::Edges(surface.figure.clone()))).flatten() {
                wires(pass, layer, particles, edges);
            }
        }
        let solids = frame.world.entities.iter().filter(|_| shot.layers.wireframe || shot.layers.colliders);
        for (_, entity) in solids.filter(|(name, _)| !shot.hidden.contains(*name)) {
            let solid = entity.spec.solid();
            let met = match solid.as_deref() {
                Some(Collider { shape: Shape::Mesh(source), .. }) => Some(source),
                _ => None,
            };
            let drawn = entity.spec.rigid_mesh().or(met).filter(|_| shot.layers.wireframe).map(|source| (source, WIRE));
            let met = met.filter(|_| shot.layers.colliders).map(|source| (source, COLLIDER));
            for (source, color) in drawn.into_iter().chain(met) {
                let tables = [Table::MeshPoints, Table::MeshEdges].map(|kind| table(kind(Same(source.mesh().clone()))));
                if let [Some(points), Some(edges)] = tables {
                    wires(pass, layer(entity.world_from_local, 0, color), &points, edges);
                }
            }
        }
        for (_, surface, particles) in shown.filter(|_| shot.layers.pins) {
            let Some(pins) = table(Table::Pins(surface.figure.clone())) else { continue };
            let layer = layer(Pose::from_translation(surface.origin), surface.first_particle, PIN);
            bind(pass, pin, layer, [particles; 2]);
            pass.set_vertex_buffer(0, pins.slice(..));
            pass.draw(0..4, 0..(pins.size() / 4) as u32);
        }
    }
}
