//! Snapshots of one run, in bounded memory.
//!
//! Over the limit, the snapshot whose removal leaves the shortest gap is evicted, so they stay evenly spaced. The first
//! is always kept, since it cannot be recomputed.

use crate::replay::Checksummer;
use crate::{Simulation, Snapshot};
use halyard_core::Diagnostic;
use halyard_physics::Footprint;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

const DEFAULT_LIMIT_BYTES: usize = 512_000_000;
/// Ticks between snapshots while there is room.
const MIN_SPACING: u64 = 15;

struct StoredSnapshot {
    snapshot: Snapshot,
    checksummer: Checksummer,
    footprint: Footprint,
    /// A replay takes its snapshots before the inputs of their ticks, and a session after them.
    lacks_inputs: bool,
}

pub struct Snapshots {
    by_tick: BTreeMap<u64, StoredSnapshot>,
    /// For each shared allocation, by address, the number of snapshots that hold it.
    reference_counts: BTreeMap<usize, usize>,
    bytes: usize,
    limit_bytes: usize,
    spacing: u64,
    pinned: Option<u64>,
}

impl Default for Snapshots {
    fn default() -> Self {
        Self::with_limit(DEFAULT_LIMIT_BYTES)
    }
}

impl Snapshots {
    fn with_limit(limit_bytes: usize) -> Self {
        let (by_tick, reference_counts) = Default::default();
        Self { by_tick, reference_counts, bytes: 0, limit_bytes, spacing: MIN_SPACING, pinned: None }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn limit_bytes(&self) -> usize {
        self.limit_bytes
    }

    pub fn ticks(&self) -> impl Iterator<Item = u64> {
        self.by_tick.keys().copied()
    }

    /// Sets the memory limit, and evicts snapshots to meet it.
    pub fn limit(&mut self, bytes: usize) {
        (self.limit_bytes, self.spacing) = (bytes, MIN_SPACING);
        self.thin();
    }

    /// Marks a tick that will be sought repeatedly. It gets a snapshot, which is evicted last.
    pub fn pin(&mut self, tick: Option<u64>) {
        self.pinned = tick;
    }

    /// Takes a snapshot if one is due.
    pub(crate) fn capture_if_due(
        &mut self,
        simulation: &Simulation,
        checksummer: &Checksummer,
    ) -> Result<(), Diagnostic> {
        let tick = simulation.world().tick;
        let radius = if self.pinned == Some(tick) { 0 } else { self.spacing - 1 };
        let is_near_another = self.by_tick.range(tick.saturating_sub(radius)..=tick + radius).next().is_some();
        if is_near_another || (self.limit_bytes == 0 && tick > 0) {
            return Ok(());
        }
        let snapshot = simulation.snapshot()?;
        let mut footprint = snapshot.footprint();
        // Add the footprint's own map, and the checksummer's names.
        footprint.own_bytes += 32 * footprint.shared_bytes.len() + size_of_val(simulation.digests());
        self.bytes += footprint.own_bytes;
        for (&address, bytes) in &footprint.shared_bytes {
            *self.reference_counts.entry(address).or_insert_with(|| {
                self.bytes += bytes;
                0
            }) += 1;
        }
        let checksummer = checksummer.clone();
        self.by_tick.insert(tick, StoredSnapshot { snapshot, checksummer, footprint, lacks_inputs: false });
        self.thin();
        Ok(())
    }

    /// Restores the last snapshot at or before `target`, unless the current state is as near. Returns whether it did.
    pub(crate) fn restore(
        &self,
        target: u64,
        simulation: &mut Simulation,
        checksummer: &mut Checksummer,
    ) -> Result<bool, Diagnostic> {
        let now = simulation.world().tick;
        let best = self.by_tick.range(..=target).next_back().filter(|&(&tick, _)| !(tick..=target).contains(&now));
        let Some((_, stored)) = best else { return Ok(false) };
        checksummer.clone_from(&stored.checksummer);
        simulation.restore(&stored.snapshot).map(|()| true)
    }

    /// Call when a session takes these over from a replay.
    pub(super) fn note_taken_before_inputs(&mut self) {
        self.by_tick.values_mut().for_each(|stored| stored.lacks_inputs = true);
    }

    pub(super) fn lacks_inputs(&self, tick: u64) -> bool {
        self.by_tick.get(&tick).is_some_and(|stored| stored.lacks_inputs)
    }

    pub(super) fn remove_from(&mut self, tick: u64) {
        self.by_tick.split_off(&tick).into_values().for_each(|stored| self.release(stored));
        self.spacing = MIN_SPACING;
    }

    fn thin(&mut self) {
        while self.bytes > self.limit_bytes {
            let mut ticks: Vec<_> = self.ticks().collect();
            // The newest snapshot's gap extends to where the next one is due.
            ticks.extend(ticks.last().map(|last| last + self.spacing));
            let candidates = ticks.windows(3).map(|near| (self.pinned == Some(near[1]), near[2] - near[0], near[1]));
            let Some((_, gap, tick)) = candidates.min() else { return };
            self.spacing = self.spacing.max(gap / 2);
            self.by_tick.remove(&tick).into_iter().for_each(|stored| self.release(stored));
        }
    }

    fn release(&mut self, stored: StoredSnapshot) {
        self.bytes -= stored.footprint.own_bytes;
        for (address, bytes) in stored.footprint.shared_bytes {
            if let Entry::Occupied(mut reference_counts) = self.reference_counts.entry(address) {
                *reference_counts.get_mut() -= 1;
                if *reference_counts.get() == 0 {
                    reference_counts.remove();
                    self.bytes -= bytes;
                }
            }
        }
    }
}
