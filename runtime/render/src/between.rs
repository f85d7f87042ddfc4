//! The frame between those of two ticks, for a screen that is faster than the simulation.
//!
//! Whatever jumped, was reset or was rebuilt in between is shown as the later frame has it.

use glam::FloatExt;
use halyard_core::Diagnostic;
use halyard_core::sources::ShaderSources;
use halyard_gpu::Gpu;
use halyard_gpu::shader::Shader;
use halyard_physics::{Frame, Strand, Surface, Surfaces, Vertex, World};
use halyard_scene::{CameraSpec, Entity, Light, Pose};
use std::sync::Arc;
use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

pub(super) const SHADER: &str = "render/between.wgsl";
const VERTEX_BYTES: u64 = size_of::<Vertex>() as u64;
const WORKGROUP: u32 = 64;
const WORKGROUPS_A_ROW: u32 = 1 << 15;

pub struct Blender {
    gpu: Gpu,
    pipeline: wgpu::ComputePipeline,
    /// One is used again once no frame holds it.
    pool: Vec<Arc<wgpu::Buffer>>,
}

impl Blender {
    pub fn new(gpu: &Gpu, sources: &ShaderSources) -> Result<Self, Diagnostic> {
        let pipeline = Shader::load(gpu, SHADER, sources)?.make("blend", |module| {
            gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(SHADER),
                layout: None,
                module,
                entry_point: Some("blend_vertices"),
                compilation_options: Default::default(),
                cache: None,
            })
        })?;
        Ok(Self { gpu: gpu.clone(), pipeline, pool: Vec::new() })
    }

    /// `share` is 0 at `earlier` and 1 at `later`. Unless `later` is the very next tick, it is returned as it is; and so
    /// it is if it carries particles, which overlays must find where the vertices are.
    pub fn between(&mut self, earlier: &Frame, later: &Frame, share: f32) -> Frame {
        let has_particles = later.surfaces.as_ref().is_some_and(|surfaces| surfaces.particles.is_some());
        if later.world.tick != earlier.world.tick + 1 || !(0.0..1.0).contains(&share) || has_particles {
            return later.clone();
        }
        let glides = |name: &str| later.world.last_jumps.get(name).is_none_or(|&tick| tick < earlier.world.tick);
        let surfaces = later.surfaces.as_ref().map(|end| match &earlier.surfaces {
            Some(start) => self.surfaces(start, end, share, glides),
            None => end.clone(),
        });
        Frame {
            world: world(&earlier.world, &later.world, share, glides).into(),
            strands: strands(&earlier.strands, &later.strands, share, glides),
            surfaces,
        }
    }

    fn surfaces(
        &mut self,
        earlier: &Surfaces,
        later: &Surfaces,
        share: f32,
        glides: impl Fn(&str) -> bool,
    ) -> Surfaces {
        let (mut blended, size) = (later.clone(), later.vertices.size());
        blended.vertices = self.spare(size);
        let device = &self.gpu.device;
        let count = (size.min(earlier.vertices.size()) / VERTEX_BYTES) as u32;
        let blend = device.create_buffer_init(&BufferInitDescriptor {
            label: Some("blend"),
            contents: bytemuck::bytes_of(&[share.to_bits(), count, 0, 0]),
            usage: BufferUsages::UNIFORM,
        });
        let buffers: [&wgpu::Buffer; 4] = [&blend, &earlier.vertices, &later.vertices, &blended.vertices];
        let entries = [0, 1, 2, 3]
            .map(|binding| wgpu::BindGroupEntry { binding, resource: buffers[binding as usize].as_entire_binding() });
        let layout = &self.pipeline.get_bind_group_layout(0);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });

        let mut encoder = device.create_command_encoder(&Default::default());
        let (mut pass, workgroups) = (encoder.begin_compute_pass(&Default::default()), count.div_ceil(WORKGROUP));
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(workgroups.min(WORKGROUPS_A_ROW), workgroups.div_ceil(WORKGROUPS_A_ROW), 1);
        drop(pass);
        // Vertices are offsets from an origin, so blending each blends their sum.
        for surface in &mut blended.list {
            let is_same = |old: &&Surface| old.base_vertex == surface.base_vertex && old.figure == surface.figure;
            if let Some(old) = earlier.list.iter().find(is_same).filter(|_| glides(&surface.entity)) {
                surface.origin = old.origin.lerp(surface.origin, share);
                continue;
            }
            let firsts = later.list.iter().map(|other| other.base_vertex as u64 * VERTEX_BYTES);
            let start = surface.base_vertex as u64 * VERTEX_BYTES;
            let end = firsts.filter(|&first| first > start).min().unwrap_or(size);
            encoder.copy_buffer_to_buffer(&later.vertices, start, &blended.vertices, start, end - start);
        }
        self.gpu.submit([encoder.finish()]);
        blended
    }

    fn spare(&mut self, size: u64) -> Arc<wgpu::Buffer> {
        self.pool.retain(|buffer| buffer.size() == size);
        self.pool.iter().find(|buffer| Arc::strong_count(buffer) == 1).cloned().unwrap_or_else(|| {
            let usage = BufferUsages::STORAGE | BufferUsages::VERTEX | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
            let described = wgpu::BufferDescriptor { label: Some("blended"), size, usage, mapped_at_creation: false };
            self.pool.push_mut(self.gpu.device.create_buffer(&described).into()).clone()
        })
    }
}

fn world(earlier: &World, later: &World, share: f32, glides: impl Fn(&str) -> bool) -> World {
    let mut world = later.clone();
    for (name, live) in world.entities.iter_mut().filter(|(name, _)| glides(name)) {
        let Some(old) = earlier.entities.get(name) else { continue };
        let (start, end) = (old.world_from_local, live.world_from_local);
        if start != end && start.is_finite() && end.is_finite() {
            let rotation = start.rotation.normalize().slerp(end.rotation.normalize(), share);
            live.world_from_local = Pose::from_parts(start.translation.lerp(end.translation, share), rotation);
        }
        if (old.spec.camera, old.spec.light) != (live.spec.camera, live.spec.light) {
            let camera = old.spec.camera.zip(live.spec.camera).map(|(start, end)| CameraSpec {
                field_of_view: start.field_of_view.lerp(end.field_of_view, share),
                look_at: start.look_at.zip(end.look_at).map(|(start, end)| start.lerp(end, share)).or(end.look_at),
            });
            let light = old.spec.light.zip(live.spec.light);
            let light =
                light.map(|(start, end)| Light { intensity: start.intensity.lerp(end.intensity, share), ..end });
            let (camera, light) = (camera.or(live.spec.camera), light.or(live.spec.light));
            live.spec = Entity { camera, light, ..Entity::clone(&live.spec) }.into();
        }
    }
    world
}

/// The pieces of one rope lie side by side in each list.
fn strands(earlier: &[Strand], later: &[Strand], share: f32, glides: impl Fn(&str) -> bool) -> Vec<Strand> {
    let is_one_rope = |a: &Strand, b: &Strand| a.entity == b.entity;
    let before: std::collections::BTreeMap<_, _> =
        earlier.chunk_by(is_one_rope).map(|pieces| (&pieces[0].entity, pieces)).collect();
    let counts = |pieces: &[Strand]| pieces.iter().map(|piece| piece.points.len()).collect::<Vec<_>>();
    let mut strands = later.to_vec();
    for pieces in strands.chunk_by_mut(is_one_rope) {
        let name = &pieces[0].entity;
        let Some(old) = before.get(name).filter(|old| glides(name) && counts(old) == counts(pieces)) else { continue };
        let points = pieces.iter_mut().flat_map(|piece| &mut piece.points);
        for (point, start) in points.zip(old.iter().flat_map(|piece| &piece.points)) {
            point.0 = start.0.lerp(point.0, share);
        }
    }
    strands
}
