//! Divides each pass's work into jobs, one for each workgroup, and holds the output of the reduction's jobs.

use super::empty_buffer;
use super::tables::{Allocation, BodyTables};
use crate::deformable::solver::line_jobs::{LineJobs, YarnJobs};
use crate::deformable::solver::passes::JobKind;
use crate::deformable::solver::records::{FACES_PER_LEAF, Job, LEAVES, Statistics, WORKGROUP_SIZE};
use crate::deformable::solver::reduction::{PartialSum, Summary};
use crate::deformable::solver::{reduction, table};
use halyard_gpu::Gpu;
use std::ops::Range;

/// The kinds before this one have a list.
const LISTS: usize = JobKind::Proxies as usize;

pub struct Jobs {
    /// By [`JobKind`].
    lists: [wgpu::Buffer; LISTS],
    /// The bodies in the order of their jobs, each with where those end in each list. The smallest come first, so a
    /// dispatch that stops at the last body that needs it takes in little else.
    ends: Vec<(usize, [u32; LISTS])>,
    pub lines: LineJobs,
    pub yarns: YarnJobs,
    /// One for each job of [`JobKind::Chunks`].
    pub partial_sums: wgpu::Buffer,
    /// By body: its range of those.
    chunks: Vec<Range<usize>>,
    /// By chunk: which of its body's pieces it is of.
    chunk_pieces: Vec<u32>,
}

impl Jobs {
    pub fn new(gpu: &Gpu) -> Self {
        let lists = std::array::from_fn(|_| empty_buffer(gpu));
        let (ends, lines, yarns, chunks, chunk_pieces) = Default::default();
        Self { lists, ends, lines, yarns, partial_sums: empty_buffer(gpu), chunks, chunk_pieces }
    }

    pub fn rebuild(&mut self, gpu: &Gpu, bodies: &[BodyTables], allocations: &[Allocation]) {
        self.lines = LineJobs::of(bodies.iter().filter_map(BodyTables::line_counts));
        self.yarns = YarnJobs::of(bodies.iter().map(|body| &body.elements.yarn_ends[..]));
        self.chunks = vec![Default::default(); bodies.len()];
        self.ends.clear();
        self.chunk_pieces.clear();
        let mut jobs: [Vec<Job>; LISTS] = Default::default();
        let chunk_length = reduction::chunk_length(bodies.iter().map(|body| body.elements.rest_states.len()).sum());
        let mut order = Vec::from_iter((0..).zip(bodies.iter().zip(allocations)));
        order.sort_by_key(|(_, (_, allocation))| allocation.ranges.particle_count);
        for (index, (body, Allocation { ranges, .. })) in order {
            let job = |first| Job { body: index, first };
            let (first_chunk, is_soft_body) = (jobs[JobKind::Chunks as usize].len(), ranges.cell_count > 0);
            jobs[JobKind::TallBvhs as usize].extend((ranges.leaf_count > 4 * LEAVES).then(|| job(0)));
            jobs[JobKind::Patches as usize].extend(body.elements.patch_starts.iter().copied().map(job));
            let [rows, columns] = body.line_counts().map(|counts| self.lines.jobs(index, counts)).unwrap_or_default();
            jobs[JobKind::Rows as usize].extend(rows);
            jobs[JobKind::Columns as usize].extend(columns);
            jobs[JobKind::Yarns as usize].extend(self.yarns.jobs(index, &body.elements.yarn_ends));
            let mut first = 0;
            for (piece, count) in (0..).zip(body.piece_counts) {
                let length = if is_soft_body { WORKGROUP_SIZE } else { chunk_length };
                jobs[JobKind::Chunks as usize].extend((first..first + count).step_by(length as usize).map(job));
                self.chunk_pieces.resize(jobs[JobKind::Chunks as usize].len(), piece);
                first += count;
            }
            let triangle_particles = if ranges.triangle_count > 0 { ranges.particle_count } else { 0 };
            for (kind, count, per_job) in [
                (JobKind::Particles, ranges.particle_count, WORKGROUP_SIZE),
                (JobKind::Triangles, ranges.triangle_count, WORKGROUP_SIZE),
                (JobKind::TriangleParticles, triangle_particles, WORKGROUP_SIZE),
                (JobKind::GarmentParticles, body.garment.particles.len() as u32, WORKGROUP_SIZE),
                (JobKind::Vertices, body.sources.len() as u32, WORKGROUP_SIZE),
                (JobKind::Cells, ranges.cell_count, WORKGROUP_SIZE),
                (JobKind::SoftBodyParticles, if is_soft_body { ranges.particle_count } else { 0 }, WORKGROUP_SIZE),
                (JobKind::Skin, body.elements.skin_vertices.len() as u32, WORKGROUP_SIZE),
                (JobKind::RenderVertices, body.render_vertices.len() as u32, WORKGROUP_SIZE),
                (JobKind::BvhLeaves, ranges.leaf_count, LEAVES),
                (JobKind::Faces, ranges.leaf_count * FACES_PER_LEAF as u32, WORKGROUP_SIZE),
            ] {
                jobs[kind as usize].extend((0..count).step_by(per_job as usize).map(job));
            }
            self.chunks[index as usize] = first_chunk..jobs[JobKind::Chunks as usize].len();
            self.ends.push((index as usize, jobs.each_ref().map(|list| list.len() as u32)));
        }
        for (buffer, list) in self.lists.iter_mut().zip(&jobs) {
            table::upload(gpu, buffer, list);
        }
        if self.partial_sums.size() < self.partial_sum_bytes() {
            self.partial_sums = table::storage(gpu, "partial sums", self.partial_sum_bytes());
        }
    }

    pub fn count(&self, kind: JobKind) -> u32 {
        self.count_for(kind, |_| true)
    }

    /// How many of a list's jobs take in all those of some bodies.
    pub fn count_for(&self, kind: JobKind, is_included: impl Fn(usize) -> bool) -> u32 {
        self.ends.iter().rfind(|(body, _)| is_included(*body)).map_or(0, |(_, ends)| ends[kind as usize])
    }

    pub fn lists(&self) -> impl Iterator<Item = &wgpu::Buffer> {
        self.lists.iter()
    }

    /// A list with no spare room, since passes find the end of their work from its length.
    pub fn resource(&self, kind: JobKind) -> Option<wgpu::BindingResource<'_>> {
        let buffer = self.lists.get(kind as usize)?;
        let size = wgpu::BufferSize::new(u64::from(self.count(kind)) * size_of::<Job>() as u64);
        Some(wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size }))
    }

    pub fn partial_sum_bytes(&self) -> u64 {
        u64::from(self.count(JobKind::Chunks)) * size_of::<PartialSum>() as u64
    }

    /// One for each body, from a copy of [`Self::partial_sums`].
    pub fn summaries(&self, bytes: &[u8], statistics: &[Statistics]) -> Vec<Summary> {
        let sums: Vec<PartialSum> = bytemuck::pod_collect_to_vec(bytes);
        self.chunks
            .iter()
            .zip(statistics)
            .map(|(chunks, statistics)| {
                reduction::summary(&sums[chunks.clone()], &self.chunk_pieces[chunks.clone()], statistics)
            })
            .collect()
    }
}
