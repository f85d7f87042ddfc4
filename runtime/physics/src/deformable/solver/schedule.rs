//! A tick's dispatches: the passes of its [`plan`], each with its count of workgroups. Any count that covers the work
//! gives the same result, so the counts may suit the adapter.

use super::passes::{JobKind, Stage};
use super::records::{CANDIDATES, CONTACTS, LEAF_PAIRS, LEAVES, WORKGROUP_SIZE};
use super::storage::Storage;
use super::{Batch, STRAIN_LIMIT_REPEATS, STRAIN_LIMIT_STEP, plan};
use halyard_gpu::Gpu;

const MAX_QUERY_LAYERS: u32 = 16;
/// A BVH query waits on memory, so it is shared among layers until it has about this many threads.
const QUERY_THREADS: u32 = 1 << 14;

#[derive(Clone, Copy, PartialEq)]
pub struct Dispatch {
    pub stage: Stage,
    pub substep: u32,
    /// In a layer, and the layers.
    pub workgroups: [u32; 2],
}

#[derive(PartialEq)]
pub struct Schedule {
    pub dispatches: Vec<Dispatch>,
    pub counts: Counts,
    pub has_pairs: bool,
}

/// Of the records that are read back with a batch.
#[derive(Clone, Copy, PartialEq)]
pub struct Counts {
    pub proxies: u32,
    pub ties: u32,
    pub probes: u32,
}

impl Counts {
    pub fn of(batch: &Batch) -> Self {
        let [proxies, ties, probes] =
            [batch.proxies.len(), batch.ties.records.len(), batch.probes.len()].map(|it| it as u32);
        Self { proxies, ties, probes }
    }
}

impl Schedule {
    pub fn of(batch: &Batch, storage: &Storage, gpu: &Gpu) -> Self {
        let (counts, lists, is_software) = (Counts::of(batch), storage.lists.workgroups(gpu), gpu.is_software());
        let query_layers = if is_software { 1 } else { query_layers(batch, storage) };
        let dispatch = |(stage, substep): (Stage, u32)| {
            let workgroups = match stage.job_kind() {
                JobKind::Proxies => counts.proxies.div_ceil(WORKGROUP_SIZE),
                JobKind::Probes => counts.probes.div_ceil(WORKGROUP_SIZE),
                JobKind::Ties => counts.ties.div_ceil(WORKGROUP_SIZE),
                JobKind::TieGroups => batch.ties.groups.len() as u32,
                JobKind::LeafPairs => lists[LEAF_PAIRS],
                JobKind::Candidates => lists[CANDIDATES],
                JobKind::Contacts => lists[CONTACTS],
                // An idle workgroup costs a GPU nothing, and an older software driver as much as a busy one.
                kind if is_software => storage.jobs.count_for(kind, |body| takes_part(batch, body, stage, substep)),
                kind => storage.jobs.count(kind),
            };
            let layers = if stage == Stage::QueryBvh { query_layers } else { 1 };
            (workgroups > 0).then_some(Dispatch { stage, substep, workgroups: [workgroups, layers] })
        };
        let dispatches = plan::plan(batch, storage).into_iter().filter_map(dispatch).collect();
        Self { dispatches, counts, has_pairs: !batch.pairs.is_empty() }
    }

    pub fn stages(&self) -> impl ExactSizeIterator<Item = Stage> {
        self.dispatches.iter().map(|dispatch| dispatch.stage)
    }
}

/// Whether a dispatch may have work for a body.
fn takes_part(batch: &Batch, body: usize, stage: Stage, substep: u32) -> bool {
    let body = &batch.bodies[body];
    match substep {
        0 | STRAIN_LIMIT_STEP => true,
        1..STRAIN_LIMIT_STEP if matches!(stage, Stage::Integrate | Stage::IntegrateSimple) => substep <= body.substeps,
        1..STRAIN_LIMIT_STEP => substep < body.substeps,
        _ => body.has_flag(STRAIN_LIMIT_REPEATS[(substep - STRAIN_LIMIT_STEP - 1) as usize].0),
    }
}

fn query_layers(batch: &Batch, storage: &Storage) -> u32 {
    let most_pairs = batch.bodies.iter().map(|body| body.collision.pair_count).max().unwrap_or(0);
    let to_fill = QUERY_THREADS / (storage.jobs.count(JobKind::BvhLeaves) * LEAVES).max(1);
    most_pairs.max(to_fill).next_power_of_two().min(MAX_QUERY_LAYERS)
}
