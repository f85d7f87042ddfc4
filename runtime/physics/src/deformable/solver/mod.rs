//! The GPU solver, which runs all cloths and soft bodies together. The number of dispatches depends on the largest
//! substep count alone, however many bodies there are. [`plan`] lists the passes of a tick in order.

mod air_records;
pub mod bvh;
mod garment_records;
#[cfg(test)]
mod layout_tests;
mod line_jobs;
mod passes;
mod plan;
mod profiler;
mod readback;
pub mod records;
mod reduction;
mod schedule;
mod storage;
mod submit;
mod table;
pub mod tie_records;
mod vertices;

pub use line_jobs::MAX_LINE_LENGTH;
pub use passes::{Passes, prepare_shaders, simulation_sources};
pub use profiler::{GpuProfiler, PassTime};
pub use readback::ParticleReadback;
pub use reduction::{Moments, Summary};
pub use storage::{BYTES_PER_PARTICLE, BodyTables, ElementTables, GarmentTables};
pub use submit::Submitted;
pub use table::Rows;

use halyard_core::Diagnostic;
use halyard_gpu::Gpu;
use passes::Stage;
use records::{
    BodyRecord, CollisionPair, FrameRecord, KinematicShape, Padded, Particle, ProbeRecord, ProxyRecord, WindRecord,
    ZoneRecord,
};
use std::collections::BTreeMap;
use std::sync::Arc;
use storage::Storage;
use tie_records::{TieBatch, TieRecord};
use wgpu::BufferUsages;

/// The most substeps that a body can take in a tick.
pub const MAX_SUBSTEPS: u32 = 8192;
/// As in `sim/data.wgsl`.
const STRAIN_LIMIT_STEP: u32 = MAX_SUBSTEPS + 1;
/// One strain limit step moves cloth only as far as its contacts allow, and passes nothing from one patch to the next. That
/// is too little for what limbs and flutter do. So bodies with these flags first take that step this many times. The steps
/// are numbered on from [`STRAIN_LIMIT_STEP`].
const STRAIN_LIMIT_REPEATS: [(u32, usize); 3] =
    [(records::WAS_OVERSTRAINED, 28), (records::REPEATS_STRAIN_LIMIT, 4), (records::FLUTTERS_FREELY, 1)];
/// The dynamic offset alignment that every adapter allows.
const SUBSTEP_STRIDE: u32 = 256;

/// The inputs of one tick. Bodies are in the order given to [`Solver::arrange`].
pub struct Batch {
    pub bodies: Vec<BodyRecord>,
    /// For each piece of each body.
    pub frames: Vec<FrameRecord>,
    pub shapes: Vec<KinematicShape>,
    /// The poses of what garments are skinned to.
    pub skin_poses: Vec<glam::Vec4>,
    pub proxies: Vec<ProxyRecord>,
    pub pairs: Vec<CollisionPair>,
    pub ties: TieBatch,
    /// As [`bvh::mesh_collider`] gives them.
    pub mesh_colliders: Vec<Rows<Padded>>,
    pub wind: WindRecord,
    pub zones: Vec<ZoneRecord>,
    /// The particles whose positions are wanted, each as a body and its index in that.
    pub probes: Vec<[u32; 2]>,
    /// Whether an edge could sink into any collider, or any body has more than a particle can remember.
    pub has_sharp_colliders: bool,
    /// The most that a list of contacts may take.
    pub max_list_bytes: u64,
}

/// All that is read back from a tick.
#[derive(Default)]
pub struct TickResults {
    pub summaries: Vec<Summary>,
    pub proxies: Vec<ProxyRecord>,
    pub ties: Vec<TieRecord>,
    pub probes: Vec<ProbeRecord>,
    /// Its contacts did not fit in `max_list_bytes`, so no time has passed and there are no proxies.
    pub is_out_of_room: bool,
}

fn particle_bytes(particles: u32) -> u64 {
    u64::from(particles) * size_of::<Particle>() as u64
}

pub struct Solver {
    gpu: Gpu,
    passes: Arc<Passes>,
    storage: Storage,
    substep_group: wgpu::BindGroup,
    readback: wgpu::Buffer,
    groups: BTreeMap<Stage, wgpu::BindGroup>,
    /// The commands that the next tick is expected to need.
    encoded: Option<submit::Encoded>,
    vertex_buffers: vertices::VertexBuffers,
    pub profiler: Option<GpuProfiler>,
}

impl Solver {
    pub fn new(gpu: &Gpu, passes: Arc<Passes>) -> Self {
        let steps = (0..=STRAIN_LIMIT_STEP)
            .map(|step| [step, 0])
            .chain(STRAIN_LIMIT_REPEATS.map(|(flag, _)| [STRAIN_LIMIT_STEP, flag]));
        let numbers: Vec<_> = steps.map(|step| [step; SUBSTEP_STRIDE as usize / 8]).collect();
        let mut buffer = table::buffer(gpu, "substeps", 0, BufferUsages::STORAGE | BufferUsages::COPY_DST);
        table::upload(gpu, &mut buffer, &numbers);
        let window = wgpu::BufferBinding { buffer: &buffer, offset: 0, size: wgpu::BufferSize::new(16) };
        let substep_group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("substeps"),
            layout: &passes::substep_layout(gpu),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::Buffer(window) }],
        });
        Self {
            gpu: gpu.clone(),
            passes,
            storage: Storage::new(gpu),
            substep_group,
            readback: table::buffer(gpu, "readback", 0, BufferUsages::MAP_READ | BufferUsages::COPY_DST),
            groups: BTreeMap::new(),
            encoded: None,
            vertex_buffers: Default::default(),
            profiler: None,
        }
    }

    /// The most particles that the adapter's buffers hold.
    pub fn capacity(&self) -> u64 {
        let limits = self.gpu.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) / BYTES_PER_PARTICLE
    }

    /// Of every buffer that grows with the scene.
    pub fn bytes(&self) -> u64 {
        self.storage.bytes() + self.readback.size() + self.vertex_buffers.bytes()
    }

    pub fn passes(&self) -> &Arc<Passes> {
        &self.passes
    }

    pub fn adopt(&mut self, passes: Arc<Passes>) {
        self.passes = passes;
        self.unbind();
    }

    pub fn arrange(&mut self, bodies: &[BodyTables]) {
        self.storage.arrange(&self.gpu, bodies);
        self.unbind();
    }

    /// Uploads the inputs of the passes that follow.
    pub fn load(&mut self, batch: &mut Batch) {
        let grew = self.storage.load(&self.gpu, batch);
        self.vertex_buffers.current = None;
        if grew {
            self.unbind();
        }
    }

    pub fn read_particles(&self) -> Result<Vec<Particle>, Diagnostic> {
        self.gpu.download(&self.storage.particles.current, 0..particle_bytes(self.storage.particle_count()))
    }

    /// The particles of one body, by its index.
    pub fn read_body(&self, body: usize) -> Result<Vec<Particle>, Diagnostic> {
        let ranges = self.storage.allocations[body].ranges;
        let [start, size] = [ranges.first_particle, ranges.particle_count].map(particle_bytes);
        self.gpu.download(&self.storage.particles.current, start..start + size)
    }

    pub fn write_body(&mut self, body: usize, particles: &[Particle]) {
        self.vertex_buffers.current = None;
        let start = particle_bytes(self.storage.allocations[body].ranges.first_particle);
        self.gpu.queue.write_buffer(&self.storage.particles.current, start, bytemuck::cast_slice(particles));
    }

    pub fn write_particles(&mut self, particles: &[Particle]) {
        self.vertex_buffers.current = None;
        self.gpu.queue.write_buffer(&self.storage.particles.current, 0, bytemuck::cast_slice(particles));
    }

    /// For when a buffer or a pipeline has been replaced.
    fn unbind(&mut self) {
        self.groups.clear();
        (self.encoded, self.vertex_buffers.current) = (None, None);
    }
}
