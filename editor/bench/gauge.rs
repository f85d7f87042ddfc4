//! Reads how far links are stretched, whichever solver placed their particles.
//!
//! It counts on the GPU, since a million particles are too many to fetch in every tick. The worst link is exact. The
//! 99.9th percentile is rounded up to the top of its bin, by at most 1/256 of itself.

use super::compute;
use glam::Vec3;
use halyard_runtime::{Diagnostic, Gpu};
use serde::Serialize;

/// The strain that a solver must hold.
pub const LIMIT: f32 = 0.05;
/// The most particles in a body of which every link must hold it.
const SMALL_BODY: usize = 128 * 96;

/// The bins span strains from 2⁻¹³ to 2¹¹, with 256 to a doubling. What is past them or not finite counts in the last.
const LEAST_BITS: u32 = 0x3900_0000;
const BIN_SHIFT: u32 = 15;
const BINS: usize = 24 * 256;
/// Words before the bins: the stride, and the worst strain.
const HEADER: usize = 2;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Link {
    ends: [u32; 2],
    rest_length: f32,
}

impl Link {
    /// Of a body whose particles are numbered from `first`. An edge of no length has no strain, and is left out.
    pub fn along(edges: impl IntoIterator<Item = [u32; 2]>, rest: &[Vec3], first: u32) -> impl Iterator<Item = Self> {
        let link = move |[from, to]: [u32; 2]| Self {
            ends: [first + from, first + to],
            rest_length: rest[from as usize].distance(rest[to as usize]),
        };
        edges.into_iter().map(link).filter(|link| link.rest_length > 0.0)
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

/// Which of a [`Stretch`] must stay within the [`LIMIT`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Rule {
    #[serde(rename = "worst")]
    EveryLink,
    #[serde(rename = "p99_9")]
    NearlyEveryLink,
}

impl Rule {
    pub fn for_largest_body(particles: usize) -> Self {
        if particles <= SMALL_BODY { Self::EveryLink } else { Self::NearlyEveryLink }
    }

    pub fn strain(self, stretch: Stretch) -> f32 {
        match self {
            Self::EveryLink => stretch.worst,
            Self::NearlyEveryLink => stretch.p99_9,
        }
    }

    pub fn holds(self, stretch: Stretch) -> bool {
        self.strain(stretch) <= LIMIT
    }
}

pub struct Gauge {
    gpu: Gpu,
    pipeline: wgpu::ComputePipeline,
    links: wgpu::Buffer,
    link_count: u32,
    tally: wgpu::Buffer,
    readback: wgpu::Buffer,
}

impl Gauge {
    pub fn new(gpu: &Gpu) -> Self {
        let module = gpu.device.create_shader_module(wgpu::include_wgsl!("gauge.wgsl"));
        let tally = compute::buffer(gpu, "tally", &[0_u32; HEADER + BINS]);
        let readback = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("tally"),
            size: tally.size(),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let (pipeline, links) = (compute::pipeline(gpu, &module, "count", None), compute::buffer::<Link>(gpu, "", &[]));
        Self { gpu: gpu.clone(), pipeline, links, link_count: 0, tally, readback }
    }

    /// Reads these from now on.
    pub fn fit(&mut self, links: &[Link]) {
        (self.links, self.link_count) = (compute::buffer(&self.gpu, "links", links), links.len() as u32);
    }

    pub fn link_count(&self) -> u32 {
        self.link_count
    }

    /// `positions` holds a particle in every `stride` bytes, which begin with its place.
    pub fn read(&self, positions: &wgpu::Buffer, stride: usize) -> Result<Stretch, Diagnostic> {
        if self.link_count == 0 {
            return Ok(Stretch::default());
        }
        let gpu = &self.gpu;
        gpu.queue.write_buffer(&self.tally, 0, bytemuck::bytes_of(&(stride as u32 / 4)));
        let resources = [&self.links, positions, &self.tally].map(wgpu::Buffer::as_entire_binding);
        let group = compute::group(gpu, &self.pipeline.get_bind_group_layout(0), resources);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.clear_buffer(&self.tally, 4, None);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        compute::dispatch(&mut pass, self.link_count);
        drop(pass);
        encoder.copy_buffer_to_buffer(&self.tally, 0, &self.readback, 0, self.tally.size());
        gpu.submit([encoder.finish()]);

        let tally: Vec<u32> = gpu.read(&self.readback, self.tally.size())?;
        let (worst, mut above) = (f32::from_bits(tally[1]), 0);
        let bin = tally[HEADER..].iter().rposition(|count| {
            above += count;
            above > self.link_count / 1000
        });
        let top = f32::from_bits(LEAST_BITS + (bin.map_or(0, |bin| bin as u32 + 1) << BIN_SHIFT));
        Ok(Stretch { worst, p99_9: top.min(worst) })
    }

    pub fn read_places(&self, places: &[Vec3]) -> Result<Stretch, Diagnostic> {
        self.read(&compute::buffer(&self.gpu, "places", places), size_of::<Vec3>())
    }
}
