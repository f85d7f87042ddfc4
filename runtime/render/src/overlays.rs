//! Debug overlays: wireframes, pins, contacts, strain and heat maps, drawn over the lit scene from the frame's particle buffer. Nothing is
//! read back, and a body's buffers are uploaded only when its topology or its pins change.

use super::overlay_pipelines::OverlayPipelines;
use super::{DrawOptions, layouts};
use glam::{Vec2, Vec3, Vec4, vec2, vec3, vec4};
use halyard_geometry::mesh::Mesh;
use halyard_physics::{Frame, TopologyView, Vertex};
use halyard_scene::{Collider, Pose, Shape};
use std::collections::BTreeSet;
use std::sync::Arc;
use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

/// The strain at the end of the colour ramp, for a soft body.
pub const SOFT_BODY_MAX_STRAIN: f32 = 0.3;
/// In sRGB, evenly spaced.
const RAMP: [Vec3; 5] = [
    vec3(0.2, 0.36, 0.85),
    vec3(0.15, 0.75, 0.85),
    vec3(0.4, 0.85, 0.35),
    vec3(1.0, 0.82, 0.2),
    vec3(0.95, 0.18, 0.15),
];
const WIRE_COLOR: Vec4 = vec4(0.04, 0.05, 0.08, 0.55);
const COLLIDER_COLOR: Vec4 = vec4(0.36, 0.95, 0.55, 0.8);
const SELECTED_COLOR: Vec4 = vec4(1.0, 0.69, 0.25, 1.0);
const CONTACT_COLOR: Vec4 = vec4(1.0, 0.85, 0.2, 1.0);
const PIN_COLOR: Vec4 = vec4(1.0, 0.25, 0.6, 1.0);

/// Which debug overlays to draw.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OverlayFlags {
    pub pins: bool,
    /// Mesh colliders only.
    pub colliders: bool,
    pub wireframe: bool,
    pub strain: bool,
    /// And crossings.
    pub contacts: bool,
}

/// Colours a cloth by the ramp.
#[derive(Clone, Debug, PartialEq)]
pub struct HeatMap {
    pub entity: Arc<str>,
    /// From 0 to 1, for each particle that it had before any tear.
    pub fractions: Arc<[f32]>,
}

/// The strain ramp's sRGB colour at a fraction of its maximum.
pub fn strain_color(fraction: f32) -> Vec3 {
    let scaled = 4.0 * fraction.clamp(0.0, 1.0);
    let stop = (scaled as usize).min(3);
    RAMP[stop].lerp(RAMP[stop + 1], scaled - stop as f32)
}

/// `Overlay` of `render/overlays.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Overlay {
    pub rotation: [f32; 4],
    pub translation: Vec3,
    pub first_point: u32,
    pub color: [f32; 4],
    pub pin_size: Vec2,
    pub max_strain: f32,
    pub compression_weight: f32,
    pub ramp: [[f32; 4]; 5],
}

/// `OverlayPoint` of `render/overlays.wgsl`: a mesh's position, laid out as the solver's particles are.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct OverlayPoint {
    pub position: Vec3,
    padding: f32,
    pub velocity: Vec3,
    pub margin: f32,
}

/// Identifies the contents of a cached buffer.
#[derive(Clone, PartialEq)]
enum BufferKey {
    Edges(TopologyView),
    Pins(TopologyView),
    Gauges(TopologyView),
    Heat(TopologyView, Arc<[f32]>),
    MeshPoints(MeshByAddress),
    MeshEdges(MeshByAddress),
}

/// A mesh, compared by its address.
#[derive(Clone)]
struct MeshByAddress(Arc<Mesh>);

impl PartialEq for MeshByAddress {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl BufferKey {
    /// `None` if it is empty, or larger than the device can bind.
    fn upload(&self, device: &wgpu::Device) -> Option<wgpu::Buffer> {
        use bytemuck::pod_collect_to_vec as bytes;
        let contents: Vec<u8> = match self {
            Self::Edges(figure) => bytes(&figure.edges()),
            Self::Pins(figure) => bytes(&figure.pinned().collect::<Vec<_>>()),
            Self::Gauges(figure) => bytes(&figure.gauges()),
            Self::Heat(figure, fractions) => {
                let fraction = |particle: usize| fractions.get(particle).copied().unwrap_or_default();
                bytes(&figure.at_vertices(fraction))
            }
            Self::MeshPoints(MeshByAddress(mesh)) => {
                let point = |&position| OverlayPoint { position, padding: 0.0, velocity: Vec3::ZERO, margin: 0.0 };
                bytes(&mesh.positions.iter().map(point).collect::<Vec<_>>())
            }
            Self::MeshEdges(MeshByAddress(mesh)) => {
                bytes(&mesh.faces().map(|[a, b, c]| [a, b, b, c, c, a]).collect::<Vec<_>>())
            }
        };
        let max_bytes = device.limits().max_storage_buffer_binding_size.min(device.limits().max_buffer_size);
        let usage = BufferUsages::VERTEX | BufferUsages::STORAGE;
        let descriptor = BufferInitDescriptor { label: Some("overlay"), contents: &contents, usage };
        (1..=max_bytes).contains(&(contents.len() as u64)).then(|| device.create_buffer_init(&descriptor))
    }
}

/// The buffers that the last draw used. Each draw frees those that it does not use.
#[derive(Default)]
pub struct OverlayBuffers(Vec<(BufferKey, Option<wgpu::Buffer>)>);

impl OverlayBuffers {
    /// Records the enabled overlays, and the mesh colliders that are `revealed`. `pass` must have the depth buffer of the forward pass.
    pub fn record(
        &mut self,
        device: &wgpu::Device,
        pass: &mut wgpu::RenderPass,
        pipelines: &OverlayPipelines,
        (frame, options): (&Frame, &DrawOptions),
        revealed: &BTreeSet<&Arc<str>>,
    ) {
        let mut previous = std::mem::take(&mut self.0);
        let mut buffer_for = |wanted: BufferKey| {
            let index = self.0.iter().position(|(buffer_for, _)| *buffer_for == wanted).unwrap_or_else(|| {
                let cached = previous
                    .iter()
                    .position(|(buffer_for, _)| *buffer_for == wanted)
                    .map(|index| previous.swap_remove(index));
                self.0.push(cached.unwrap_or_else(|| (wanted.clone(), wanted.upload(device))));
                self.0.len() - 1
            });
            self.0[index].1.clone()
        };
        let pin_pixels = (options.size.1 as f32 / 170.0).max(4.0);
        let overlay = |pose: Pose, first_point, color: Vec4| Overlay {
            rotation: pose.rotation.to_array(),
            translation: options.camera.to_eye(pose.translation),
            first_point,
            color: color.to_array(),
            pin_size: 2.0 * pin_pixels / vec2(options.size.0 as f32, options.size.1 as f32),
            max_strain: SOFT_BODY_MAX_STRAIN,
            compression_weight: 1.0,
            ramp: RAMP.map(|stop| stop.extend(1.0).to_array()),
        };
        let bind = |pass: &mut wgpu::RenderPass, pipeline, overlay: Overlay, [points, gauges]: [&wgpu::Buffer; 2]| {
            let (contents, usage) = (bytemuck::bytes_of(&overlay), BufferUsages::UNIFORM);
            let overlay = device.create_buffer_init(&BufferInitDescriptor { label: Some("overlay"), contents, usage });
            let resources = [(0, &overlay), (1, points), (2, gauges)]
                .map(|(binding, buffer)| (binding, buffer.as_entire_binding()));
            pass.set_pipeline(pipeline);
            pass.set_bind_group(1, &layouts::group(device, &pipelines.layout, resources), &[]);
        };
        let [strain, wire, pin, contact, heat] = &pipelines.by_quality[options.quality as usize];
        let wires = |pass: &mut wgpu::RenderPass, overlay, points: &wgpu::Buffer, edges: wgpu::Buffer| {
            bind(pass, wire, overlay, [points; 2]);
            pass.set_vertex_buffer(0, edges.slice(..));
            pass.draw(0..(edges.size() / 4) as u32, 0..1);
        };

        let all = frame.surfaces.iter().flat_map(|surfaces| surfaces.list.iter().map(move |one| (surfaces, one)));
        let shown = all.filter(|(_, surface)| !options.hidden.contains(&surface.entity));
        let shown = shown.filter_map(|(surfaces, surface)| Some((surfaces, surface, surfaces.particles.as_deref()?)));
        for (surfaces, surface, particles) in shown.clone() {
            let mut overlay = overlay(Pose::from_translation(surface.origin), surface.first_particle, WIRE_COLOR);
            let coloring = match options.heat_map.as_ref().filter(|map| map.entity == surface.entity) {
                Some(map) => Some((heat, BufferKey::Heat(surface.topology.clone(), map.fractions.clone()))),
                None => options.overlays.strain.then(|| (strain, BufferKey::Gauges(surface.topology.clone()))),
            };
            if let Some((pipeline, table)) = coloring.and_then(|(pipeline, key)| Some((pipeline, buffer_for(key)?))) {
                if let Some(limit) = surface.topology.max_strain {
                    (overlay.max_strain, overlay.compression_weight) = (limit, 0.0);
                }
                bind(pass, pipeline, overlay, [particles, &table]);
                let start = surface.base_vertex as u64 * size_of::<Vertex>() as u64;
                pass.set_vertex_buffer(0, surfaces.vertices.slice(start..));
                pass.set_index_buffer(surfaces.indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(surface.indices.clone(), 0, 0..1);
            }
            if let Some(edges) =
                options.overlays.wireframe.then(|| buffer_for(BufferKey::Edges(surface.topology.clone()))).flatten()
            {
                wires(pass, overlay, particles, edges);
            }
        }
        let shows_collider = |name: &Arc<str>| options.overlays.colliders || revealed.contains(name);
        let solids = frame.world.entities.iter().filter(|(name, _)| options.overlays.wireframe || shows_collider(name));
        for (name, entity) in solids.filter(|(name, _)| !options.hidden.contains(*name)) {
            let solid = entity.spec.solid();
            let collider_mesh = match solid.as_deref() {
                Some(Collider { shape: Shape::Mesh(source), .. }) => Some(source),
                _ => None,
            };
            let drawn = entity
                .spec
                .rigid_mesh()
                .or(collider_mesh)
                .filter(|_| options.overlays.wireframe && !entity.spec.is_invisible())
                .map(|source| (source, WIRE_COLOR));
            let is_selected = |name: &str| options.selection.contains(name);
            let is_singled_out = is_selected(name) && !entity.spec.parent.as_deref().is_some_and(is_selected);
            let color = match options.overlays.colliders {
                _ if is_singled_out && entity.spec.is_invisible() => SELECTED_COLOR,
                true => COLLIDER_COLOR,
                false => COLLIDER_COLOR.with_w(0.35),
            };
            let collider_mesh = collider_mesh.filter(|_| shows_collider(name)).map(|source| (source, color));
            for (source, color) in drawn.into_iter().chain(collider_mesh) {
                let tables = [BufferKey::MeshPoints, BufferKey::MeshEdges]
                    .map(|kind| buffer_for(kind(MeshByAddress(source.mesh().clone()))));
                if let [Some(points), Some(edges)] = tables {
                    wires(pass, overlay(entity.world_from_local, 0, color), &points, edges);
                }
            }
        }
        for (_, surface, particles) in shown.clone().filter(|_| options.overlays.contacts) {
            let overlay = overlay(Pose::from_translation(surface.origin), surface.first_particle, CONTACT_COLOR);
            bind(pass, contact, overlay, [particles; 2]);
            pass.draw(0..4, 0..surface.topology.rest_positions().len() as u32);
        }
        for (_, surface, particles) in shown.filter(|_| options.overlays.pins) {
            let Some(pins) = buffer_for(BufferKey::Pins(surface.topology.clone())) else { continue };
            let overlay = overlay(Pose::from_translation(surface.origin), surface.first_particle, PIN_COLOR);
            bind(pass, pin, overlay, [particles; 2]);
            pass.set_vertex_buffer(0, pins.slice(..));
            pass.draw(0..4, 0..(pins.size() / 4) as u32);
        }
    }
}
