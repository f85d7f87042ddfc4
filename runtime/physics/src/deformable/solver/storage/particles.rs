//! The buffers with an entry for every particle.

use super::empty_buffer;
use super::tables::Allocation;
use crate::deformable::solver::records::SCRATCH_BYTES;
use crate::deformable::solver::{particle_bytes, table};
use halyard_gpu::Gpu;
use std::collections::BTreeMap;

pub struct ParticleBuffers {
    /// `particles` in WGSL. It is the only simulated state on the GPU that lasts from one tick to the next.
    pub current: wgpu::Buffer,
    pub solved: wgpu::Buffer,
    pub tick_states: wgpu::Buffer,
}

impl ParticleBuffers {
    pub fn new(gpu: &Gpu) -> Self {
        Self { current: empty_buffer(gpu), solved: empty_buffer(gpu), tick_states: empty_buffer(gpu) }
    }

    /// Moves to new buffers if the allocations differ. A body with the same serial and count keeps its particles.
    pub fn reallocate(&mut self, gpu: &Gpu, old: &[Allocation], new: &[Allocation]) {
        let key = |allocation: &Allocation| (allocation.serial, allocation.ranges.particle_count);
        if old.iter().map(key).eq(new.iter().map(key)) {
            return;
        }
        let count = new.last().map_or(0, |last| last.ranges.end_of_particles());
        let source = std::mem::replace(&mut self.current, table::storage(gpu, "particles", particle_bytes(count)));
        self.solved = table::storage(gpu, "solved", particle_bytes(count));
        self.tick_states = table::storage(gpu, "tick states", u64::from(count) * SCRATCH_BYTES);

        let old: BTreeMap<_, _> = old.iter().map(|it| (key(it), it.ranges.first_particle)).collect();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        for allocation @ Allocation { ranges, .. } in new {
            if let Some(&first) = old.get(&key(allocation)) {
                let [from, to, size] = [first, ranges.first_particle, ranges.particle_count].map(particle_bytes);
                encoder.copy_buffer_to_buffer(&source, from, &self.current, to, size);
            }
        }
        gpu.submit([encoder.finish()]);
    }
}
