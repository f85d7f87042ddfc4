//! Runs every deforming body on the GPU together. The number of dispatches follows the greatest substep
//! count alone, however many bodies there are.

mod fetch;
mod passes;
mod plan;
pub mod records;
mod stopwatch;
mod storage;
mod table;
mod tally;
pub mod tree;

pub use fetch::Fetch;
pub use passes::{Passes, check_shaders, prepare_shaders, simulation_sources};
pub use stopwatch::{PassTime, Stopwatch};
pub use storage::Topology;
pub use table::Rows;

use super::Figure;
use super::frame::{Surface, Surfaces, Vertex};
use crate::{Diagnostic, Gpu};
use glam::Vec3;
use passes::{Pass, Stage};
use records::{BodyRecord, Mover, Padded, Particle, PartnerRecord, ProxyRecord, Summary, WindRecord, ZoneRecord};
use std::collections::BTreeMap;
use std::sync::Arc;
use storage::Storage;
use wgpu::BufferUsages;

/// The most substeps that a body can take in a tick.
pub const MOST_SUBSTEPS: u32 = 4096;
/// As in `sim/data.wgsl`.
const LIMIT_ROUND: u32 = MOST_SUBSTEPS + 1;
/// The dynamic offset alignment that every adapter allows.
const ROUND_STRIDE: u32 = 256;
/// The GPU starts on one submission while the next is encoded, and a window can draw between them.
/// The first is short, since the GPU is idle until it comes.
const SUBMISSIONS: [usize; 3] = [4, 12, 32];
/// Workgroups in a row of a dispatch, as in `sim/data.wgsl`.
const ROW: u32 = 16384;

/// What the bodies meet in one tick, in the order in which they were arranged.
pub struct Batch {
    pub bodies: Vec<BodyRecord>,
    pub movers: Vec<Mover>,
    pub proxies: Vec<ProxyRecord>,
    pub partners: Vec<PartnerRecord>,
    /// Mesh colliders, as [`tree::scenery`] gives them.
    pub scenery: Vec<Rows<Padded>>,
    pub wind: WindRecord,
    pub zones: Vec<ZoneRecord>,
    /// Whether an edge could sink into any collider.
    pub has_sharp_colliders: bool,
}

/// All that the GPU hands back.
#[derive(Default)]
pub struct Answer {
    pub summaries: Vec<Summary>,
    pub proxies: Vec<ProxyRecord>,
}

fn particle_bytes(particles: u32) -> u64 {
    u64::from(particles) * size_of::<Particle>() as u64
}

/// A buffer of the pool that no frame holds.
fn spare(gpu: &Gpu, pool: &mut Vec<Arc<wgpu::Buffer>>, label: &'static str, size: u64) -> Arc<wgpu::Buffer> {
    pool.retain(|buffer| buffer.size() >= size);
    pool.iter().find(|buffer| Arc::strong_count(buffer) == 1).cloned().unwrap_or_else(|| {
        let usage = BufferUsages::STORAGE | BufferUsages::VERTEX | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        pool.push_mut(Arc::new(table::buffer(gpu, label, size, usage))).clone()
    })
}

pub struct Solver {
    gpu: Gpu,
    passes: Arc<Passes>,
    storage: Storage,
    rounds: wgpu::BindGroup,
    readback: wgpu::Buffer,
    /// Emptied whenever a buffer or a pipeline is replaced.
    groups: BTreeMap<Stage, wgpu::BindGroup>,
    vertex_pool: Vec<Arc<wgpu::Buffer>>,
    particle_pool: Vec<Arc<wgpu::Buffer>>,
    pub stopwatch: Option<Stopwatch>,
}

impl Solver {
    pub fn new(gpu: &Gpu, passes: Arc<Passes>) -> Self {
        let numbers: Vec<_> = (0..=LIMIT_ROUND).map(|round| [round; ROUND_STRIDE as usize / 4]).collect();
        let mut buffer = table::buffer(gpu, "rounds", 0, BufferUsages::STORAGE | BufferUsages::COPY_DST);
        table::upload(gpu, &mut buffer, &numbers);
        let window = wgpu::BufferBinding { buffer: &buffer, offset: 0, size: wgpu::BufferSize::new(16) };
        let rounds = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("rounds"),
            layout: &passes::round_layout(gpu),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::Buffer(window) }],
        });
        Self {
            gpu: gpu.clone(),
            passes,
            storage: Storage::new(gpu),
            rounds,
            readback: table::buffer(gpu, "readback", 0, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            groups: BTreeMap::new(),
            vertex_pool: Vec::new(),
            particle_pool: Vec::new(),
            stopwatch: None,
        }
    }

    /// The most particles that the adapter's buffers hold.
    pub fn capacity(&self) -> u64 {
        let limits = self.gpu.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) / storage::BYTES_PER_PARTICLE
    }

    /// Of every buffer that grows with the scene.
    pub fn bytes(&self) -> u64 {
        let shown = self.vertex_pool.iter().chain(&self.particle_pool).map(|buffer| buffer.size());
        self.storage.bytes() + self.readback.size() + shown.sum::<u64>()
    }

    pub fn passes(&self) -> &Arc<Passes> {
        &self.passes
    }

    pub fn adopt(&mut self, passes: Arc<Passes>) {
        self.passes = passes;
        self.groups.clear();
    }

    pub fn arrange(&mut self, bodies: &[Topology]) {
        self.storage.arrange(&self.gpu, bodies);
        self.groups.clear();
    }

    /// Tells the GPU about the bodies, for the passes that follow.
    pub fn load(&mut self, batch: &mut Batch) {
        for (body, resident) in batch.bodies.iter_mut().zip(&self.storage.residents) {
            body.placement = resident.placement;
        }
        for partner in &mut batch.partners {
            let placement = self.storage.residents[partner.body as usize].placement;
            (partner.first_particle, partner.first_face) = (placement.first_particle, placement.first_face);
        }
        let (gpu, storage) = (&self.gpu, &mut self.storage);
        let grew = storage.provide_for(gpu, batch)
            | table::upload(gpu, &mut storage.wind, &[batch.wind])
            | table::upload(gpu, &mut storage.zones, &batch.zones)
            | table::upload(gpu, &mut storage.bodies, &batch.bodies)
            | table::upload(gpu, &mut storage.movers, &batch.movers)
            | table::upload(gpu, &mut storage.proxies, &batch.proxies)
            | table::upload(gpu, &mut storage.partners, &batch.partners);
        if grew {
            self.groups.clear();
        }
    }

    /// Takes each body through its substeps, which may be none, and waits for the answer.
    pub fn run(&mut self, mut batch: Batch) -> Result<Answer, Diagnostic> {
        if batch.bodies.is_empty() {
            return Ok(Answer::default());
        }
        self.load(&mut batch);
        let plan = plan::plan(&batch);
        for &(stage, _) in &plan {
            if !self.groups.contains_key(&stage) {
                self.groups.insert(stage, self.bind(self.passes.get(stage)?, &self.storage.solved));
            }
        }
        let (summary_bytes, proxy_bytes) = (self.storage.tally_bytes(), size_of_val(&batch.proxies[..]) as u64);
        if self.readback.size() < summary_bytes + proxy_bytes {
            self.readback =
                table::buffer(&self.gpu, "readback", 2 * (summary_bytes + proxy_bytes), self.readback.usage());
        }
        let numbered: Vec<_> = plan.iter().copied().enumerate().collect();
        let (mut left, [.., longest]) = (&numbered[..], SUBMISSIONS);
        let lengths = SUBMISSIONS.into_iter().chain(std::iter::repeat(longest));
        let submissions = lengths.map_while(|length| left.split_off(..length.min(left.len()).max(1)));
        let mut submissions = submissions.peekable();
        while let Some(dispatches) = submissions.next() {
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            for together in dispatches.chunks(if self.stopwatch.is_some() { 1 } else { dispatches.len() }) {
                let timestamp_writes = self.stopwatch.as_ref().and_then(|stopwatch| stopwatch.around(together[0].0));
                let mut compute =
                    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
                for &(_, (stage, round)) in together {
                    let pass = self.passes.get(stage)?;
                    let workgroups = match stage {
                        Stage::Carry => (batch.proxies.len() as u32).div_ceil(records::BLOCK),
                        _ => self.storage.job_count(pass.work),
                    };
                    self.dispatch(&mut compute, pass, &self.groups[&stage], round, workgroups);
                }
            }
            if submissions.peek().is_none() {
                encoder.copy_buffer_to_buffer(&self.storage.tallies, 0, &self.readback, 0, summary_bytes);
                encoder.copy_buffer_to_buffer(&self.storage.proxies, 0, &self.readback, summary_bytes, proxy_bytes);
            }
            self.gpu.submit([encoder.finish()]);
        }
        let bytes: Vec<u8> = self.gpu.read(&self.readback, summary_bytes + proxy_bytes)?;
        if let Some(stopwatch) = &mut self.stopwatch {
            stopwatch.stop(&self.gpu, &plan)?;
        }
        let (summaries, proxies) = bytes.split_at(summary_bytes as usize);
        Ok(Answer { summaries: self.storage.summaries(summaries), proxies: bytemuck::pod_collect_to_vec(proxies) })
    }

    /// Writes vertices to a buffer that no frame holds. `bodies` gives each one's name, origin and figure, or `None` to hide it.
    pub fn surfaces(
        &mut self,
        bodies: impl Iterator<Item = Option<(Arc<str>, Vec3, Figure)>>,
        copies_particles: bool,
    ) -> Option<Surfaces> {
        let surface = |(body, resident): (Option<_>, &storage::Resident)| {
            let ((entity, origin, figure), base_vertex) = (body?, resident.placement.first_vertex as i32);
            let first_particle = resident.placement.first_particle;
            Some(Surface { entity, origin, indices: resident.indices.clone(), base_vertex, first_particle, figure })
        };
        let list: Vec<_> = bodies.zip(&self.storage.residents).filter_map(surface).collect();
        if list.is_empty() {
            return None;
        }
        let size = u64::from(self.storage.vertex_count()) * size_of::<Vertex>() as u64;
        let vertices = spare(&self.gpu, &mut self.vertex_pool, "vertices", size);
        let bytes = self.storage.particle_bytes();
        let particles = copies_particles.then(|| spare(&self.gpu, &mut self.particle_pool, "shown particles", bytes));
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        match &particles {
            Some(copy) => encoder.copy_buffer_to_buffer(&self.storage.particles, 0, copy, 0, bytes),
            None => self.particle_pool.clear(),
        }
        for (stage, work) in [(Stage::Surface, passes::Work::Vertices), (Stage::Skin, passes::Work::Skin)] {
            let jobs = self.storage.job_count(work);
            if jobs > 0 {
                let pass = self.passes.get(stage).ok()?;
                let group = self.bind(pass, &vertices);
                self.dispatch(&mut encoder.begin_compute_pass(&Default::default()), pass, &group, 0, jobs);
            }
        }
        self.gpu.submit([encoder.finish()]);
        Some(Surfaces {
            vertices,
            indices: self.storage.indices.buffer.clone(),
            particles,
            list,
            gpu: self.gpu.clone(),
        })
    }

    pub fn read_particles(&self) -> Result<Vec<Particle>, Diagnostic> {
        self.gpu.download(&self.storage.particles, 0..self.storage.particle_bytes())
    }

    /// The particles of one body, by its place in the arrangement.
    pub fn read_body(&self, body: usize) -> Result<Vec<Particle>, Diagnostic> {
        let placement = self.storage.residents[body].placement;
        let [start, size] = [placement.first_particle, placement.particle_count].map(particle_bytes);
        self.gpu.download(&self.storage.particles, start..start + size)
    }

    pub fn write_body(&self, body: usize, particles: &[Particle]) {
        let start = particle_bytes(self.storage.residents[body].placement.first_particle);
        self.gpu.queue.write_buffer(&self.storage.particles, start, bytemuck::cast_slice(particles));
    }

    pub fn write_particles(&self, particles: &[Particle]) {
        self.gpu.queue.write_buffer(&self.storage.particles, 0, bytemuck::cast_slice(particles));
    }

    fn bind(&self, pass: &Pass, vertices: &wgpu::Buffer) -> wgpu::BindGroup {
        let entry = |&binding| {
            let resource = self.storage.resource(binding, pass.work).unwrap_or(vertices.as_entire_binding());
            wgpu::BindGroupEntry { binding, resource }
        };
        let entries: Vec<_> = pass.bindings.iter().map(entry).collect();
        self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pass.layout,
            entries: &entries,
        })
    }

    fn dispatch(&self, compute: &mut wgpu::ComputePass, pass: &Pass, group: &wgpu::BindGroup, round: u32, jobs: u32) {
        compute.set_pipeline(&pass.pipeline);
        compute.set_bind_group(0, group, &[]);
        compute.set_bind_group(1, &self.rounds, &[round * ROUND_STRIDE]);
        compute.dispatch_workgroups(jobs.min(ROW), jobs.div_ceil(ROW), 1);
    }
}
