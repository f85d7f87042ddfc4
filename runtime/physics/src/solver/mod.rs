//! Runs every deforming body on the GPU together. The number of dispatches follows the greatest substep
//! count alone, however many bodies there are.

mod fetch;
mod passes;
mod plan;
pub mod records;
mod running;
mod showing;
mod stopwatch;
mod storage;
mod table;
mod tally;
pub mod tree;
mod yarns;

pub use fetch::Fetch;
pub use passes::{Passes, prepare_shaders, simulation_sources};
pub use stopwatch::{PassTime, Stopwatch};
pub use storage::Topology;
pub use table::Rows;
pub use yarns::LONGEST_YARN;

use halyard_core::Diagnostic;
use halyard_gpu::Gpu;
use passes::Stage;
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

pub struct Solver {
    gpu: Gpu,
    passes: Arc<Passes>,
    storage: Storage,
    rounds: wgpu::BindGroup,
    readback: wgpu::Buffer,
    groups: BTreeMap<Stage, wgpu::BindGroup>,
    /// The commands that the next tick is expected to need.
    encoded: Option<running::Encoded>,
    /// The wind, zones, movers and partners that the GPU has.
    sent: [Vec<u8>; 4],
    shown: showing::Shown,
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
            encoded: None,
            sent: Default::default(),
            shown: Default::default(),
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
        self.storage.bytes() + self.readback.size() + self.shown.bytes()
    }

    pub fn passes(&self) -> &Arc<Passes> {
        &self.passes
    }

    pub fn adopt(&mut self, passes: Arc<Passes>) {
        self.passes = passes;
        self.unbind();
    }

    pub fn arrange(&mut self, bodies: &[Topology]) {
        self.storage.arrange(&self.gpu, bodies);
        self.unbind();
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
        let [wind, zones, movers, partners] = &mut self.sent;
        let grew = storage.provide_for(gpu, batch)
            | table::update(gpu, &mut storage.wind, wind, &[batch.wind])
            | table::update(gpu, &mut storage.zones, zones, &batch.zones)
            | table::upload(gpu, &mut storage.bodies, &batch.bodies)
            | table::update(gpu, &mut storage.movers, movers, &batch.movers)
            | table::upload(gpu, &mut storage.proxies, &batch.proxies)
            | table::update(gpu, &mut storage.partners, partners, &batch.partners);
        self.shown.current = None;
        if grew {
            self.unbind();
        }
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

    pub fn write_body(&mut self, body: usize, particles: &[Particle]) {
        self.shown.current = None;
        let start = particle_bytes(self.storage.residents[body].placement.first_particle);
        self.gpu.queue.write_buffer(&self.storage.particles, start, bytemuck::cast_slice(particles));
    }

    pub fn write_particles(&mut self, particles: &[Particle]) {
        self.shown.current = None;
        self.gpu.queue.write_buffer(&self.storage.particles, 0, bytemuck::cast_slice(particles));
    }

    /// For when a buffer or a pipeline has been replaced.
    fn unbind(&mut self) {
        self.groups.clear();
        (self.encoded, self.shown.current) = (None, None);
    }
}
