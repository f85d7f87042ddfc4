//! Snapshots of one run in bounded memory.
//!
//! When they pass the limit, the one whose loss leaves the shortest gap goes, so they stay evenly spread. The first is
//! kept whatever the limit, since nothing could bring it back.

use crate::replay::Witness;
use crate::{Simulation, Snapshot};
use halyard_core::Diagnostic;
use halyard_physics::Footprint;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

const DEFAULT_LIMIT_BYTES: usize = 512_000_000;
/// Ticks between snapshots while there is room.
const LEAST_SPACING: u64 = 15;

struct Moment {
    snapshot: Snapshot,
    witness: Witness,
    footprint: Footprint,
}

pub struct Snapshots {
    moments: BTreeMap<u64, Moment>,
    /// How many moments hold each shared address.
    holders: BTreeMap<usize, usize>,
    bytes: usize,
    limit_bytes: usize,
    spacing: u64,
    favourite: Option<u64>,
}

impl Default for Snapshots {
    fn default() -> Self {
        Self::within(DEFAULT_LIMIT_BYTES)
    }
}

impl Snapshots {
    fn within(limit_bytes: usize) -> Self {
        let (moments, holders) = Default::default();
        Self { moments, holders, bytes: 0, limit_bytes, spacing: LEAST_SPACING, favourite: None }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn limit_bytes(&self) -> usize {
        self.limit_bytes
    }

    pub fn ticks(&self) -> impl Iterator<Item = u64> {
        self.moments.keys().copied()
    }

    pub fn limit(&mut self, bytes: usize) {
        (self.limit_bytes, self.spacing) = (bytes, LEAST_SPACING);
        self.thin();
    }

    /// Names a tick that will be sought again and again. It gets a snapshot, which is the last to go.
    pub fn favour(&mut self, tick: Option<u64>) {
        self.favourite = tick;
    }

    /// Takes a snapshot if one is due.
    pub fn offer(&mut self, simulation: &Simulation, witness: &Witness) -> Result<(), Diagnostic> {
        let tick = simulation.world().tick;
        let reach = if self.favourite == Some(tick) { 0 } else { self.spacing - 1 };
        let is_near_another = self.moments.range(tick.saturating_sub(reach)..=tick + reach).next().is_some();
        if is_near_another || (self.limit_bytes == 0 && tick > 0) {
            return Ok(());
        }
        let snapshot = simulation.snapshot()?;
        let mut footprint = snapshot.footprint();
        // The footprint's own tree, and the witness's names.
        footprint.own_bytes += 32 * footprint.shared_bytes.len() + size_of_val(simulation.digests());
        self.bytes += footprint.own_bytes;
        for (&address, bytes) in &footprint.shared_bytes {
            *self.holders.entry(address).or_insert_with(|| {
                self.bytes += bytes;
                0
            }) += 1;
        }
        self.moments.insert(tick, Moment { snapshot, witness: witness.clone(), footprint });
        self.thin();
        Ok(())
    }

    /// Restores the last snapshot up to `goal`, unless running on is as short. Returns whether it did.
    pub fn restore(&self, goal: u64, simulation: &mut Simulation, witness: &mut Witness) -> Result<bool, Diagnostic> {
        let now = simulation.world().tick;
        let best = self.moments.range(..=goal).next_back().filter(|&(&tick, _)| !(tick..=goal).contains(&now));
        let Some((_, moment)) = best else { return Ok(false) };
        witness.clone_from(&moment.witness);
        simulation.restore(&moment.snapshot).map(|()| true)
    }

    pub(super) fn forget_from(&mut self, tick: u64) {
        self.moments.split_off(&tick).into_values().for_each(|moment| self.release(moment));
        self.spacing = LEAST_SPACING;
    }

    fn thin(&mut self) {
        while self.bytes > self.limit_bytes {
            let mut ticks: Vec<_> = self.ticks().collect();
            // The newest is judged by the gap that the next would have to bridge.
            ticks.extend(ticks.last().map(|last| last + self.spacing));
            let losses = ticks.windows(3).map(|near| (self.favourite == Some(near[1]), near[2] - near[0], near[1]));
            let Some((_, gap, tick)) = losses.min() else { return };
            self.spacing = self.spacing.max(gap / 2);
            self.moments.remove(&tick).into_iter().for_each(|moment| self.release(moment));
        }
    }

    fn release(&mut self, moment: Moment) {
        self.bytes -= moment.footprint.own_bytes;
        for (address, bytes) in moment.footprint.shared_bytes {
            if let Entry::Occupied(mut holders) = self.holders.entry(address) {
                *holders.get_mut() -= 1;
                if *holders.get() == 0 {
                    holders.remove();
                    self.bytes -= bytes;
                }
            }
        }
    }
}
