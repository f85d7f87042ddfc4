//! Measures edge strain from particle positions, in the same way for every solver.
//!
//! It builds a histogram on the GPU, since a million particles are too many to read back every tick. The maximum is
//! exact. The 99.9th percentile is rounded up to the top of its bin, by at most 1 part in 256.

use super::compute;
use glam::Vec3;
use halyard_runtime::physics::TopologyView;
use halyard_runtime::{Diagnostic, Gpu};
use serde::Serialize;

/// The strain that a solver must stay within.
pub const MAX_STRAIN: f32 = 0.05;
/// In bodies of up to this many particles, the limit applies to every edge.
const MAX_SMALL_BODY_PARTICLES: usize = 128 * 96;

/// The bins cover strains from 2⁻¹³ to 2¹¹, 256 per octave. Larger and non-finite strains go in the last bin.
const MIN_STRAIN_BITS: u32 = 0x3900_0000;
const BIN_SHIFT: u32 = 15;
const BINS: usize = 24 * 256;
/// Words before the bins: the stride, and the worst strain.
const HEADER_WORDS: usize = 2;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Edge {
    ends: [u32; 2],
    rest_length: f32,
}

impl Edge {
    /// Of a body whose particles are numbered from `first`. Zero-length edges have no strain and are skipped.
    pub fn of_body(body: &TopologyView, first: u32) -> impl Iterator<Item = Self> + use<> {
        let edge = move |(ends, rest_length): ([u32; 2], f32)| Self { ends: ends.map(|end| first + end), rest_length };
        body.edges().into_iter().zip(body.unstrained_lengths()).map(edge).filter(|edge| edge.rest_length > 0.0)
    }

    /// The same, from rest positions.
    pub fn from_pairs(
        pairs: impl IntoIterator<Item = [u32; 2]>,
        rest: &[Vec3],
        first: u32,
    ) -> impl Iterator<Item = Self> {
        let edge = move |[from, to]: [u32; 2]| Self {
            ends: [first + from, first + to],
            rest_length: rest[from as usize].distance(rest[to as usize]),
        };
        pairs.into_iter().map(edge).filter(|edge| edge.rest_length > 0.0)
    }
}

/// Strains: 0.05 is 5%.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Stretch {
    pub worst: f32,
    pub p99_9: f32,
}

impl Stretch {
    pub fn max(self, other: Self) -> Self {
        Self { worst: self.worst.max(other.worst), p99_9: self.p99_9.max(other.p99_9) }
    }
}

/// Which statistic of a [`Stretch`] must stay within [`MAX_STRAIN`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum StretchRule {
    #[serde(rename = "worst")]
    EveryEdge,
    #[serde(rename = "p99_9")]
    NearlyEveryEdge,
}

impl StretchRule {
    pub fn for_largest_body(particles: usize) -> Self {
        if particles <= MAX_SMALL_BODY_PARTICLES { Self::EveryEdge } else { Self::NearlyEveryEdge }
    }

    pub fn strain(self, stretch: Stretch) -> f32 {
        match self {
            Self::EveryEdge => stretch.worst,
            Self::NearlyEveryEdge => stretch.p99_9,
        }
    }

    pub fn holds(self, stretch: Stretch) -> bool {
        self.strain(stretch) <= MAX_STRAIN
    }
}

pub struct StretchMeter {
    gpu: Gpu,
    pipeline: wgpu::ComputePipeline,
    edges: wgpu::Buffer,
    edge_count: u32,
    histogram: wgpu::Buffer,
    readback: wgpu::Buffer,
}

impl StretchMeter {
    pub fn new(gpu: &Gpu) -> Self {
        let module = gpu.device.create_shader_module(wgpu::include_wgsl!("meter.wgsl"));
        let histogram = compute::buffer(gpu, "strain histogram", &[0_u32; HEADER_WORDS + BINS]);
        let readback = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("strain histogram"),
            size: histogram.size(),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let (pipeline, edges) = (compute::pipeline(gpu, &module, "count", None), compute::buffer::<Edge>(gpu, "", &[]));
        Self { gpu: gpu.clone(), pipeline, edges, edge_count: 0, histogram, readback }
    }

    /// Sets the edges that later reads measure.
    pub fn set_edges(&mut self, edges: &[Edge]) {
        (self.edges, self.edge_count) = (compute::buffer(&self.gpu, "links", edges), edges.len() as u32);
    }

    pub fn edge_count(&self) -> u32 {
        self.edge_count
    }

    /// `positions` has one particle every `stride` bytes, starting with its position.
    pub fn read(&self, positions: &wgpu::Buffer, stride: usize) -> Result<Stretch, Diagnostic> {
        if self.edge_count == 0 {
            return Ok(Stretch::default());
        }
        let gpu = &self.gpu;
        gpu.queue.write_buffer(&self.histogram, 0, bytemuck::bytes_of(&(stride as u32 / 4)));
        let resources = [&self.edges, positions, &self.histogram].map(wgpu::Buffer::as_entire_binding);
        let group = compute::group(gpu, &self.pipeline.get_bind_group_layout(0), resources);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.clear_buffer(&self.histogram, 4, None);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        compute::dispatch(&mut pass, self.edge_count);
        drop(pass);
        encoder.copy_buffer_to_buffer(&self.histogram, 0, &self.readback, 0, self.histogram.size());
        gpu.submit([encoder.finish()]);

        let histogram: Vec<u32> = gpu.read(&self.readback, self.histogram.size())?;
        let (worst, mut above) = (f32::from_bits(histogram[1]), 0);
        let bin = histogram[HEADER_WORDS..].iter().rposition(|count| {
            above += count;
            above > self.edge_count / 1000
        });
        let top = f32::from_bits(MIN_STRAIN_BITS + (bin.map_or(0, |bin| bin as u32 + 1) << BIN_SHIFT));
        Ok(Stretch { worst, p99_9: top.min(worst) })
    }

    pub fn read_positions(&self, positions: &[Vec3]) -> Result<Stretch, Diagnostic> {
        self.read(&compute::buffer(&self.gpu, "places", positions), size_of::<Vec3>())
    }
}
