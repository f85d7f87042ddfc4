//! Buffers that hold nothing between ticks, and are allocated only once a tick needs them.

use super::empty_buffer;
use crate::deformable::solver::records::{
    BVH_NODE_BYTES, BufferRanges, FACES_PER_LEAF, NEEDS_FACE_CONTACTS, SCRATCH_BYTES, SKIN_TARGET_BYTES, Statistics,
};
use crate::deformable::solver::{Batch, table};
use halyard_gpu::Gpu;

/// As in `sim/jacobi_deltas.wgsl`.
const DELTA_BLOCK: u32 = 32;

pub struct Scratch {
    pub jacobi_deltas: wgpu::Buffer,
    pub statistics: wgpu::Buffer,
    pub face_bounds: wgpu::Buffer,
    pub bvh_nodes: wgpu::Buffer,
    pub skin_targets: wgpu::Buffer,
}

impl Scratch {
    pub fn new(gpu: &Gpu) -> Self {
        let [jacobi_deltas, statistics, face_bounds, bvh_nodes, skin_targets] =
            std::array::from_fn(|_| empty_buffer(gpu));
        Self { jacobi_deltas, statistics, face_bounds, bvh_nodes, skin_targets }
    }

    /// `last` are the ranges of the last body, and `has_elements` whether any has cells or triangles.
    /// Returns whether a buffer was replaced.
    pub fn reserve(&mut self, gpu: &Gpu, batch: &Batch, last: &BufferRanges, has_elements: bool) -> bool {
        let has_pairs = !batch.pairs.is_empty();
        let has_deltas =
            has_pairs || has_elements || batch.bodies.iter().any(|body| body.has_flag(NEEDS_FACE_CONTACTS));
        let deltas = last.end_of_particles().next_multiple_of(DELTA_BLOCK) + batch.bodies.len() as u32;
        let mut replaced = false;
        for (buffer, is_needed, records, bytes) in [
            (&mut self.jacobi_deltas, has_deltas, deltas, SCRATCH_BYTES),
            (&mut self.statistics, true, batch.bodies.len() as u32, size_of::<Statistics>() as u64),
            (&mut self.face_bounds, has_pairs, last.end_of_bounded_leaves(), FACES_PER_LEAF as u64 * SCRATCH_BYTES),
            (&mut self.bvh_nodes, has_pairs, last.end_of_bvh_nodes(), BVH_NODE_BYTES),
            (&mut self.skin_targets, !batch.skin_poses.is_empty(), last.end_of_particles(), SKIN_TARGET_BYTES),
        ] {
            let size = u64::from(records) * bytes;
            if is_needed && buffer.size() < size {
                *buffer = table::storage(gpu, "scratch", size);
                replaced = true;
            }
        }
        replaced
    }
}
