//! Buffers that hold nothing between ticks, and are allocated only once a tick needs them.

use super::empty_buffer;
use crate::deformable::solver::records::{BufferRanges, SCRATCH_BYTES};
use crate::deformable::solver::{Batch, table};
use halyard_gpu::Gpu;

pub struct Scratch {
    pub jacobi_deltas: wgpu::Buffer,
    pub peaks: wgpu::Buffer,
    pub candidates: wgpu::Buffer,
    pub bvh_nodes: wgpu::Buffer,
}

impl Scratch {
    pub fn new(gpu: &Gpu) -> Self {
        let [jacobi_deltas, peaks, candidates, bvh_nodes] = std::array::from_fn(|_| empty_buffer(gpu));
        Self { jacobi_deltas, peaks, candidates, bvh_nodes }
    }

    /// `last` are the ranges of the last body, and `has_elements` whether any has cells or triangles.
    /// Returns whether a buffer was replaced.
    pub fn reserve(&mut self, gpu: &Gpu, batch: &Batch, last: &BufferRanges, has_elements: bool) -> bool {
        let has_pairs = !batch.pairs.is_empty();
        let has_deltas = has_pairs || has_elements || !batch.mesh_colliders.is_empty();
        let mut replaced = false;
        for (buffer, is_needed, records) in [
            (&mut self.jacobi_deltas, has_deltas, last.end_of_particles()),
            (&mut self.peaks, true, batch.bodies.len() as u32),
            (&mut self.candidates, has_pairs, last.end_of_primitives()),
            (&mut self.bvh_nodes, has_pairs, last.end_of_bvh_nodes()),
        ] {
            let size = u64::from(records) * SCRATCH_BYTES;
            if is_needed && buffer.size() < size {
                *buffer = table::storage(gpu, "scratch", size);
                replaced = true;
            }
        }
        replaced
    }
}
