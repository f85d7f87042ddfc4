//! Reads back some particles with no extra stall: the copy is queued before a tick, and is done when that tick is.

use super::records::Particle;
use super::{Solver, particle_bytes, table};
use glam::Vec3;
use halyard_core::Diagnostic;
use halyard_gpu::Gpu;
use wgpu::BufferUsages;

/// Particles that lie closer than this in the buffer are copied with all between, which is cheaper than two copies.
const MAX_GAP: u32 = 256;

pub struct ParticleReadback {
    gpu: Gpu,
    copy: wgpu::Buffer,
    /// Where in the copy each wanted particle is.
    indices: Vec<u32>,
}

impl Solver {
    /// `wanted` gives bodies by index, each with some of its particles, all in ascending order.
    pub fn fetch<'a>(&self, wanted: impl Iterator<Item = (usize, &'a [u32])>) -> Option<ParticleReadback> {
        let first = |body: usize| self.storage.allocations[body].ranges.first_particle;
        let all: Vec<_> = wanted.flat_map(|(body, local)| local.iter().map(move |local| first(body) + local)).collect();
        let (mut indices, mut runs, mut copied) = (Vec::new(), Vec::new(), 0);
        for run in all.chunk_by(|one, next| next.wrapping_sub(*one) < MAX_GAP) {
            let count = run[run.len() - 1] + 1 - run[0];
            indices.extend(run.iter().map(|particle| copied + particle - run[0]));
            runs.push([run[0], copied, count].map(particle_bytes));
            copied += count;
        }
        runs.first()?;
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let copy = table::buffer(&self.gpu, "fetched particles", particle_bytes(copied), usage);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        for [from, to, size] in runs {
            encoder.copy_buffer_to_buffer(&self.storage.particles.current, from, &copy, to, size);
        }
        self.gpu.submit([encoder.finish()]);
        Some(ParticleReadback { gpu: self.gpu.clone(), copy, indices })
    }
}

impl ParticleReadback {
    /// Relative to their bodies' origins.
    pub fn positions(self) -> Result<Vec<Vec3>, Diagnostic> {
        let size = particle_bytes(self.indices.last().map_or(0, |last| last + 1));
        let particles: Vec<Particle> = self.gpu.read(&self.copy, size)?;
        Ok(self.indices.iter().map(|&index| particles[index as usize].position).collect())
    }
}
