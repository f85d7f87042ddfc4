//! Writes the vertex buffers that frames hold. While every tick is drawn, they are queued right after its last pass.

use super::passes::Stage;
use super::storage::Allocation;
use super::{Solver, particle_bytes, table};
use crate::TopologyView;
use crate::output::frame::{Surface, Surfaces, Vertex};
use glam::Vec3;
use halyard_gpu::Gpu;
use std::sync::Arc;
use wgpu::BufferUsages;

#[derive(Default)]
pub struct VertexBuffers {
    vertex_pool: Vec<Arc<wgpu::Buffer>>,
    particle_pool: Vec<Arc<wgpu::Buffer>>,
    /// The vertices of the particles as they are now, if those have been written.
    pub current: Option<Arc<wgpu::Buffer>>,
    /// Since the last tick.
    was_frame_taken: bool,
}

impl VertexBuffers {
    pub fn bytes(&self) -> u64 {
        self.vertex_pool.iter().chain(&self.particle_pool).map(|buffer| buffer.size()).sum()
    }
}

/// A buffer of the pool that no frame holds.
fn unused_buffer(gpu: &Gpu, pool: &mut Vec<Arc<wgpu::Buffer>>, label: &'static str, size: u64) -> Arc<wgpu::Buffer> {
    pool.retain(|buffer| buffer.size() >= size);
    pool.iter().find(|buffer| Arc::strong_count(buffer) == 1).cloned().unwrap_or_else(|| {
        let usage = BufferUsages::STORAGE | BufferUsages::VERTEX | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        pool.push_mut(Arc::new(table::buffer(gpu, label, size, usage))).clone()
    })
}

impl Solver {
    /// The vertices, in a buffer that no other frame holds. `bodies` gives each one's name, origin and topology, or
    /// `None` to hide it.
    pub fn surfaces(
        &mut self,
        bodies: impl Iterator<Item = Option<(Arc<str>, Vec3, TopologyView)>>,
        copies_particles: bool,
    ) -> Option<Surfaces> {
        let surface = |(body, allocation): (Option<_>, &Allocation)| {
            let ((entity, origin, topology), base_vertex) = (body?, allocation.ranges.first_vertex as i32);
            let first_particle = allocation.ranges.first_particle;
            Some(Surface { entity, origin, indices: allocation.indices.clone(), base_vertex, first_particle, topology })
        };
        let list: Vec<_> = bodies.zip(&self.storage.allocations).filter_map(surface).collect();
        if list.is_empty() {
            return None;
        }
        self.vertex_buffers.was_frame_taken = true;
        let vertices = self.vertex_buffers.current.take().or_else(|| self.write_vertices())?;
        let particles = copies_particles.then(|| self.copy_particles());
        if !copies_particles {
            self.vertex_buffers.particle_pool.clear();
        }
        Some(Surfaces {
            vertices,
            indices: self.storage.tables.indices.buffer.clone(),
            particles,
            list,
            gpu: self.gpu.clone(),
        })
    }

    pub(super) fn write_vertices_ahead(&mut self) {
        if std::mem::take(&mut self.vertex_buffers.was_frame_taken) {
            self.vertex_buffers.current = self.write_vertices();
        }
    }

    fn write_vertices(&mut self) -> Option<Arc<wgpu::Buffer>> {
        let size = u64::from(self.storage.vertex_count()) * size_of::<Vertex>() as u64;
        let vertices = unused_buffer(&self.gpu, &mut self.vertex_buffers.vertex_pool, "vertices", size);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        for stage in [Stage::Vertices, Stage::Skin, Stage::RenderMesh] {
            let jobs = self.storage.jobs.count(stage.job_kind());
            if jobs > 0 {
                let pass = self.passes.get(stage).ok()?;
                let group = self.bind(stage, pass, &vertices);
                self.dispatch(&mut encoder.begin_compute_pass(&Default::default()), pass, &group, 0, [jobs, 1]);
            }
        }
        self.gpu.submit([encoder.finish()]);
        Some(vertices)
    }

    fn copy_particles(&mut self) -> Arc<wgpu::Buffer> {
        let bytes = particle_bytes(self.storage.particle_count());
        let copy = unused_buffer(&self.gpu, &mut self.vertex_buffers.particle_pool, "shown particles", bytes);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(&self.storage.particles.current, 0, &copy, 0, bytes);
        self.gpu.submit([encoder.finish()]);
        copy
    }
}
