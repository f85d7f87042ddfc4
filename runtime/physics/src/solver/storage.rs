//! The buffers that all bodies share, and where each body lies in them.

use super::passes::Work;
use super::records::*;
use super::table::{self, Rows, Table};
use super::tally::{self, Tally};
use super::yarns::Yarns;
use super::{Batch, tree};
use glam::{UVec2, Vec2};
use halyard_gpu::Gpu;
use std::collections::BTreeMap;

/// The most that any one buffer takes for a particle.
pub const BYTES_PER_PARTICLE: u64 = 64;
/// No binding of group 0 has so high a number.
const BINDINGS: u32 = 64;
const PARTICLE_BYTES: u64 = size_of::<Particle>() as u64;

/// Everything about a body that lasts from tick to tick.
pub struct Topology<'a> {
    /// A body keeps its particles for as long as this is the same.
    pub serial: u64,
    pub rests: &'a Rows<Rest>,
    pub links: &'a Rows<Link>,
    pub pins: &'a Rows<Pin>,
    pub holds: &'a Rows<Hold>,
    pub patch_starts: &'a [u32],
    pub patch_words: &'a Rows<u32>,
    pub patch_links: &'a Rows<PatchLink>,
    /// Particles each way, if it is a whole grid. Its `sources` then need not go to the GPU.
    pub grid: Option<UVec2>,
    /// Whether that grid is solved as whole yarns.
    pub has_yarns: bool,
    pub sources: &'a Rows<VertexSource>,
    pub indices: &'a Rows<u32>,
    /// Empty for a cloth.
    pub cells: Rows<Cell>,
    pub skins: Rows<SkinVertex>,
    /// Empty unless it may meet other bodies.
    pub faces: Rows<Face>,
    /// How many of those, at the end, are edges.
    pub edge_count: u32,
}

impl Topology<'_> {
    fn yarn_counts(&self) -> Option<[u32; 2]> {
        self.grid.filter(|_| self.has_yarns).map(Into::into)
    }
}

pub struct Resident {
    serial: u64,
    pub placement: Placement,
    pub indices: std::ops::Range<u32>,
    tallies: std::ops::Range<usize>,
}

fn end_of_feelers(placement: &Placement) -> u32 {
    placement.first_feeler + if placement.face_count > 0 { placement.particle_count + placement.edge_count } else { 0 }
}

fn end_of_boxes(placement: &Placement) -> u32 {
    placement.first_box + tree::levels(placement.face_count).sum::<u32>()
}

pub struct Storage {
    pub residents: Vec<Resident>,
    pub yarns: Yarns,
    pub particles: wgpu::Buffer,
    pub solved: wgpu::Buffer,
    exposures: wgpu::Buffer,
    /// These four grow only when a tick needs them, and hold nothing between ticks.
    nudges: wgpu::Buffer,
    overlaps: wgpu::Buffer,
    candidates: wgpu::Buffer,
    boxes: wgpu::Buffer,
    pub partners: wgpu::Buffer,
    pub tallies: wgpu::Buffer,
    pub bodies: wgpu::Buffer,
    pub movers: wgpu::Buffer,
    pub proxies: wgpu::Buffer,
    pub wind: wgpu::Buffer,
    pub zones: wgpu::Buffer,
    fence: wgpu::Buffer,
    rests: Table<Rest>,
    links: Table<Link>,
    pins: Table<Pin>,
    holds: Table<Hold>,
    patch_words: Table<u32>,
    patch_links: Table<PatchLink>,
    sources: Table<VertexSource>,
    pub indices: Table<u32>,
    cells: Table<Cell>,
    skins: Table<SkinVertex>,
    faces: Table<Face>,
    scenery: Table<Padded>,
    /// By [`Work`]: the list, and its length.
    jobs: [(wgpu::Buffer, u32); Work::Proxies as usize],
}

impl Storage {
    pub fn new(gpu: &Gpu) -> Self {
        let empty = || table::storage(gpu, "empty", 0);
        let mut fence = empty();
        table::upload(gpu, &mut fence, &halyard_shaders::FENCE_WORDS);
        Self {
            residents: Vec::new(),
            yarns: Yarns::default(),
            particles: empty(),
            solved: empty(),
            exposures: empty(),
            nudges: empty(),
            overlaps: empty(),
            candidates: empty(),
            boxes: empty(),
            partners: empty(),
            tallies: empty(),
            bodies: empty(),
            movers: empty(),
            proxies: empty(),
            wind: empty(),
            zones: empty(),
            fence,
            rests: Table::new(gpu),
            links: Table::new(gpu),
            pins: Table::new(gpu),
            holds: Table::new(gpu),
            patch_words: Table::new(gpu),
            patch_links: Table::new(gpu),
            sources: Table::new(gpu),
            indices: Table::new(gpu),
            cells: Table::new(gpu),
            skins: Table::new(gpu),
            faces: Table::new(gpu),
            scenery: Table::new(gpu),
            jobs: std::array::from_fn(|_| (empty(), 0)),
        }
    }

    /// Makes room for `bodies`, in order. Those that were here before keep their particles.
    pub fn arrange(&mut self, gpu: &Gpu, bodies: &[Topology]) {
        let rests = self.rests.place(gpu, bodies.iter().map(|body| body.rests));
        let links = self.links.place(gpu, bodies.iter().map(|body| body.links));
        let pins = self.pins.place(gpu, bodies.iter().map(|body| body.pins));
        let holds = self.holds.place(gpu, bodies.iter().map(|body| body.holds));
        let patch_words = self.patch_words.place(gpu, bodies.iter().map(|body| body.patch_words));
        let patch_links = self.patch_links.place(gpu, bodies.iter().map(|body| body.patch_links));
        let none = Rows::default();
        let sources = self.sources.place(gpu, bodies.iter().map(|body| body.grid.map_or(body.sources, |_| &none)));
        let indices = self.indices.place(gpu, bodies.iter().map(|body| body.indices));
        let cells = self.cells.place(gpu, bodies.iter().map(|body| &body.cells));
        let skins = self.skins.place(gpu, bodies.iter().map(|body| &body.skins));
        let faces = self.faces.place(gpu, bodies.iter().map(|body| &body.faces));

        self.yarns = Yarns::of(bodies.iter().filter_map(Topology::yarn_counts));
        let mut jobs: [Vec<Job>; Work::Proxies as usize] = Default::default();
        let run_length = tally::run_length(bodies.iter().map(|body| body.rests.len()).sum());
        let mut residents: Vec<Resident> = Vec::with_capacity(bodies.len());
        for (index, body) in bodies.iter().enumerate() {
            let previous = residents.last().map(|resident| resident.placement).unwrap_or_default();
            let placement = Placement {
                first_particle: previous.first_particle + previous.particle_count,
                particle_count: body.rests.len() as u32,
                first_rest: rests[index],
                first_link: links[index],
                first_pin: pins[index],
                first_hold: holds[index],
                first_patch_word: patch_words[index],
                first_patch_link: patch_links[index],
                first_source: sources[index],
                first_vertex: previous.first_vertex + previous.vertex_count,
                vertex_count: (body.sources.len() + body.skins.len()) as u32,
                first_cell: cells[index],
                cell_count: body.cells.len() as u32,
                first_skin: skins[index],
                first_face: faces[index],
                face_count: body.faces.len() as u32 - body.edge_count,
                edge_count: body.edge_count,
                first_feeler: end_of_feelers(&previous),
                first_box: end_of_boxes(&previous),
                columns: body.grid.map_or(0, |counts| counts.x),
                rows: body.grid.map_or(0, |counts| counts.y),
                uv_step: body.grid.map_or(Vec2::ZERO, |counts| (counts - 1).as_vec2().recip()),
            };
            let job = |first| Job { body: index as u32, first };
            let first_tally = jobs[Work::Runs as usize].len();
            jobs[Work::Bodies as usize].push(job(0));
            jobs[Work::Patches as usize].extend(body.patch_starts.iter().copied().map(job));
            let [rows, columns] =
                body.yarn_counts().map(|counts| self.yarns.jobs(index as u32, counts)).unwrap_or_default();
            jobs[Work::Rows as usize].extend(rows);
            jobs[Work::Columns as usize].extend(columns);
            let nodes = if body.cells.is_empty() { 0 } else { body.rests.len() };
            for (work, count, each) in [
                (Work::Particles, body.rests.len(), BLOCK),
                (Work::Runs, body.rests.len(), if body.cells.is_empty() { run_length } else { BLOCK }),
                (Work::Vertices, body.sources.len(), BLOCK),
                (Work::Cells, body.cells.len(), BLOCK),
                (Work::Nodes, nodes, BLOCK),
                (Work::Skin, body.skins.len(), BLOCK),
                (Work::Leaves, placement.face_count.div_ceil(4) as usize, LEAVES),
                (Work::Feelers, (end_of_feelers(&placement) - placement.first_feeler) as usize, BLOCK),
            ] {
                jobs[work as usize].extend((0..count as u32).step_by(each as usize).map(job));
            }
            let indices = indices[index]..indices[index] + body.indices.len() as u32;
            let tallies = first_tally..jobs[Work::Runs as usize].len();
            residents.push(Resident { serial: body.serial, placement, indices, tallies });
        }
        for ((buffer, length), list) in self.jobs.iter_mut().zip(&jobs) {
            table::upload(gpu, buffer, list);
            *length = list.len() as u32;
        }
        if self.tallies.size() < self.tally_bytes() {
            self.tallies = table::storage(gpu, "tallies", self.tally_bytes());
        }
        let old = std::mem::replace(&mut self.residents, residents);
        let key = |resident: &Resident| (resident.serial, resident.placement.particle_count);
        if !old.iter().map(key).eq(self.residents.iter().map(key)) {
            self.move_particles(gpu, &old);
        }
    }

    /// Readies what only some ticks need, and tells the batch's movers where their meshes lie.
    /// Returns whether a buffer was replaced.
    pub fn provide_for(&mut self, gpu: &Gpu, batch: &mut Batch) -> bool {
        let before = self.scenery.buffer.clone();
        let starts = self.scenery.place(gpu, batch.scenery.iter());
        for mover in batch.movers.iter_mut().filter(|mover| mover.triangle_count > 0) {
            mover.first_scenery = starts[mover.first_scenery as usize];
        }
        let mut replaced = self.scenery.buffer != before;

        let last = self.last_placement();
        let particles = last.first_particle + last.particle_count;
        let is_meeting = !batch.partners.is_empty();
        let is_nudged = is_meeting || !starts.is_empty() || self.job_count(Work::Cells) > 0;
        for (buffer, is_needed, records) in [
            (&mut self.nudges, is_nudged, particles),
            (&mut self.overlaps, is_meeting, self.residents.len() as u32),
            (&mut self.candidates, is_meeting, end_of_feelers(&last)),
            (&mut self.boxes, is_meeting, end_of_boxes(&last)),
        ] {
            let size = u64::from(records) * SCRATCH_BYTES;
            if is_needed && buffer.size() < size {
                *buffer = table::storage(gpu, "scratch", size);
                replaced = true;
            }
        }
        replaced
    }

    fn move_particles(&mut self, gpu: &Gpu, old: &[Resident]) {
        let bytes = self.particle_bytes();
        let old_particles = std::mem::replace(&mut self.particles, table::storage(gpu, "particles", bytes));
        self.solved = table::storage(gpu, "solved", bytes);
        self.exposures = table::storage(gpu, "exposures", bytes / PARTICLE_BYTES * SCRATCH_BYTES);

        let old: BTreeMap<_, _> = old.iter().map(|resident| (resident.serial, resident.placement)).collect();
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let bytes = |particles| u64::from(particles) * PARTICLE_BYTES;
        for Resident { serial, placement: to, .. } in &self.residents {
            if let Some(from) = old.get(serial).filter(|from| from.particle_count == to.particle_count) {
                let (from, to, size) = (bytes(from.first_particle), bytes(to.first_particle), bytes(to.particle_count));
                encoder.copy_buffer_to_buffer(&old_particles, from, &self.particles, to, size);
            }
        }
        gpu.submit([encoder.finish()]);
    }

    fn last_placement(&self) -> Placement {
        self.residents.last().map(|resident| resident.placement).unwrap_or_default()
    }

    pub fn particle_bytes(&self) -> u64 {
        let last = self.last_placement();
        u64::from(last.first_particle + last.particle_count) * PARTICLE_BYTES
    }

    pub fn vertex_count(&self) -> u32 {
        let last = self.last_placement();
        last.first_vertex + last.vertex_count
    }

    pub fn tally_bytes(&self) -> u64 {
        u64::from(self.job_count(Work::Runs)) * size_of::<Tally>() as u64
    }

    /// One for each body, from the bytes of its tallies.
    pub fn summaries(&self, tallies: &[u8]) -> Vec<Summary> {
        let tallies: Vec<Tally> = bytemuck::pod_collect_to_vec(tallies);
        let summary = |body: &Resident| tally::summary(&tallies[body.tallies.clone()], body.placement.cell_count > 0);
        self.residents.iter().map(summary).collect()
    }

    pub fn job_count(&self, work: Work) -> u32 {
        self.jobs.get(work as usize).map_or(0, |(_, length)| *length)
    }

    /// Of all its buffers, with the room that they have to spare.
    pub fn bytes(&self) -> u64 {
        let bound = (0..BINDINGS).filter_map(|binding| match self.resource(binding, Work::Proxies)? {
            wgpu::BindingResource::Buffer(bound) => Some(bound.buffer),
            _ => None,
        });
        let jobs = self.jobs.iter().map(|(buffer, _)| buffer);
        bound.chain(jobs).chain([&self.indices.buffer]).map(wgpu::Buffer::size).sum()
    }

    /// What a pass over `work` sees at a binding of group 0. Vertices go to a buffer that the caller picks.
    pub fn resource(&self, binding: u32, work: Work) -> Option<wgpu::BindingResource<'_>> {
        let buffer = match binding {
            0 => &self.fence,
            1 => &self.bodies,
            2 => {
                // Passes tell the end of their work by the length of this array.
                let (buffer, length) = self.jobs.get(work as usize)?;
                let size = wgpu::BufferSize::new(u64::from(*length) * size_of::<Job>() as u64);
                return Some(wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size }));
            }
            3 => &self.particles,
            4 => &self.solved,
            5 => &self.exposures,
            6 => &self.rests.buffer,
            7 => &self.links.buffer,
            8 => &self.pins.buffer,
            9 => &self.holds.buffer,
            10 => &self.movers,
            11 => &self.wind,
            12 => &self.patch_words.buffer,
            13 => &self.patch_links.buffer,
            14 => &self.tallies,
            16 => &self.sources.buffer,
            18 => &self.proxies,
            19 => &self.nudges,
            20 => &self.cells.buffer,
            21 => &self.skins.buffer,
            22 => &self.faces.buffer,
            23 => &self.boxes,
            24 => &self.partners,
            25 => &self.candidates,
            26 => &self.scenery.buffer,
            27 => &self.zones,
            28 => &self.overlaps,
            _ => return None,
        };
        Some(buffer.as_entire_binding())
    }
}
