//! Writes the vertices that frames hold. While every tick is shown, they are written right behind its last pass.

use super::passes::{Stage, Work};
use super::storage::Resident;
use super::{Solver, table};
use crate::Figure;
use crate::frame::{Surface, Surfaces, Vertex};
use glam::Vec3;
use halyard_gpu::Gpu;
use std::sync::Arc;
use wgpu::BufferUsages;

#[derive(Default)]
pub struct Shown {
    vertex_pool: Vec<Arc<wgpu::Buffer>>,
    particle_pool: Vec<Arc<wgpu::Buffer>>,
    /// The vertices of the particles as they are now, if those have been written.
    pub current: Option<Arc<wgpu::Buffer>>,
    /// A frame has been taken since the last tick.
    is_watched: bool,
}

impl Shown {
    pub fn bytes(&self) -> u64 {
        self.vertex_pool.iter().chain(&self.particle_pool).map(|buffer| buffer.size()).sum()
    }
}

/// A buffer of the pool that no frame holds.
fn spare(gpu: &Gpu, pool: &mut Vec<Arc<wgpu::Buffer>>, label: &'static str, size: u64) -> Arc<wgpu::Buffer> {
    pool.retain(|buffer| buffer.size() >= size);
    pool.iter().find(|buffer| Arc::strong_count(buffer) == 1).cloned().unwrap_or_else(|| {
        let usage = BufferUsages::STORAGE | BufferUsages::VERTEX | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        pool.push_mut(Arc::new(table::buffer(gpu, label, size, usage))).clone()
    })
}

impl Solver {
    /// The vertices, in a buffer that no other frame holds. `bodies` gives each one's name, origin and figure, or
    /// `None` to hide it.
    pub fn surfaces(
        &mut self,
        bodies: impl Iterator<Item = Option<(Arc<str>, Vec3, Figure)>>,
        copies_particles: bool,
    ) -> Option<Surfaces> {
        let surface = |(body, resident): (Option<_>, &Resident)| {
            let ((entity, origin, figure), base_vertex) = (body?, resident.placement.first_vertex as i32);
            let first_particle = resident.placement.first_particle;
            Some(Surface { entity, origin, indices: resident.indices.clone(), base_vertex, first_particle, figure })
        };
        let list: Vec<_> = bodies.zip(&self.storage.residents).filter_map(surface).collect();
        if list.is_empty() {
            return None;
        }
        self.shown.is_watched = true;
        let vertices = self.shown.current.take().or_else(|| self.write_vertices())?;
        let particles = copies_particles.then(|| self.copy_particles());
        if !copies_particles {
            self.shown.particle_pool.clear();
        }
        Some(Surfaces {
            vertices,
            indices: self.storage.indices.buffer.clone(),
            particles,
            list,
            gpu: self.gpu.clone(),
        })
    }

    pub(super) fn write_vertices_ahead(&mut self) {
        if std::mem::take(&mut self.shown.is_watched) {
            self.shown.current = self.write_vertices();
        }
    }

    fn write_vertices(&mut self) -> Option<Arc<wgpu::Buffer>> {
        let size = u64::from(self.storage.vertex_count()) * size_of::<Vertex>() as u64;
        let vertices = spare(&self.gpu, &mut self.shown.vertex_pool, "vertices", size);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        for (stage, work) in [(Stage::Surface, Work::Vertices), (Stage::Skin, Work::Skin)] {
            let jobs = self.storage.job_count(work);
            if jobs > 0 {
                let pass = self.passes.get(stage).ok()?;
                let group = self.bind(pass, &vertices);
                self.dispatch(&mut encoder.begin_compute_pass(&Default::default()), pass, &group, 0, jobs);
            }
        }
        self.gpu.submit([encoder.finish()]);
        Some(vertices)
    }

    fn copy_particles(&mut self) -> Arc<wgpu::Buffer> {
        let bytes = self.storage.particle_bytes();
        let copy = spare(&self.gpu, &mut self.shown.particle_pool, "shown particles", bytes);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(&self.storage.particles, 0, &copy, 0, bytes);
        self.gpu.submit([encoder.finish()]);
        copy
    }
}
