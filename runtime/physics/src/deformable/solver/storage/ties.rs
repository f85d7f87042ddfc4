//! The buffers of the ties, which are uploaded only for a tick that has some.

use super::{Allocation, empty_buffer};
use crate::deformable::solver::table;
use crate::deformable::solver::tie_records::TieBatch;
use halyard_gpu::Gpu;

pub struct TieBuffers {
    /// The passes update these in place, and they are read back.
    pub records: wgpu::Buffer,
    pub terms: wgpu::Buffer,
    pub schedule: wgpu::Buffer,
    pub stitch_masks: wgpu::Buffer,
    /// Copies of what the terms and the schedule hold.
    sent: [Vec<u8>; 2],
    /// What the masks were made from: each mark's particle and stitch, and the count of particles.
    marks: (Vec<[u32; 2]>, u32),
}

impl TieBuffers {
    pub fn new(gpu: &Gpu) -> Self {
        let [records, terms, schedule, stitch_masks] = std::array::from_fn(|_| empty_buffer(gpu));
        Self { records, terms, schedule, stitch_masks, sent: Default::default(), marks: Default::default() }
    }

    /// Returns whether a buffer was replaced.
    pub fn upload(&mut self, gpu: &Gpu, batch: &TieBatch, allocations: &[Allocation]) -> bool {
        if batch.records.is_empty() {
            return false;
        }
        let [terms, schedule] = &mut self.sent;
        table::upload(gpu, &mut self.records, &batch.records)
            | table::update(gpu, &mut self.terms, terms, &batch.terms)
            | table::update(gpu, &mut self.schedule, schedule, &batch.schedule)
            | self.upload_masks(gpu, &batch.stitch_marks, allocations)
    }

    fn upload_masks(&mut self, gpu: &Gpu, marks: &[[u32; 3]], allocations: &[Allocation]) -> bool {
        let ranges = |body: u32| allocations[body as usize].ranges;
        let Some(count) = marks.iter().map(|&[body, ..]| ranges(body).end_of_particles()).max() else { return false };
        let placed = marks.iter().map(|&[body, particle, stitch]| [ranges(body).first_particle + particle, stitch]);
        let marks = (placed.collect(), count);
        if marks == self.marks {
            return false;
        }
        self.marks = marks;
        let mut masks = vec![[0_u32; 4]; count as usize];
        for &[particle, stitch] in &self.marks.0 {
            // With two bits each, neighbours along a seam share one.
            for bit in [stitch, stitch + 1] {
                masks[particle as usize][bit as usize / 32 % 4] |= 1 << (bit % 32);
            }
        }
        table::upload(gpu, &mut self.stitch_masks, &masks)
    }
}
