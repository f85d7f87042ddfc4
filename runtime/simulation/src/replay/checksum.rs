//! Per-tick checksums: a hash that tells whether two runs differ, and short digests that tell in which part. A part is
//! an entity, the wind or the scripts.

use crate::TickOutcome;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::sync::Arc;

/// A scene with more parts than this has them sampled round-robin, which bounds the size of a recording.
const DIGESTS_PER_TICK: usize = 32;

/// The checksum of the state after one tick.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TickChecksum {
    pub hash: u64,
    #[serde(default)]
    digests: Vec<u16>,
    /// The parts added or removed in this tick. While two runs agree on these, their digests refer to the same parts.
    #[serde(rename = "came_or_went", default, skip_serializing_if = "BTreeSet::is_empty")]
    added_or_removed: BTreeSet<Arc<str>>,
}

/// Computes the checksums of the successive ticks of one run.
#[derive(Clone, Default)]
pub struct Checksummer {
    parts: Vec<Arc<str>>,
}

impl Checksummer {
    pub fn observe(&mut self, outcome: &TickOutcome, digests: &[(Arc<str>, u64)]) -> TickChecksum {
        let names = digests.iter().map(|(name, _)| name);
        let mut added_or_removed = BTreeSet::new();
        if !names.clone().eq(&self.parts) {
            let before: BTreeSet<_> = self.parts.drain(..).collect();
            self.parts.extend(names.clone().cloned());
            added_or_removed = &before ^ &names.cloned().collect();
        }
        let shortened = |digest: u64| (digest ^ (digest >> 16) ^ (digest >> 32) ^ (digest >> 48)) as u16;
        let digests = self.sampled(outcome.tick).map(|part| shortened(digests[part].1)).collect();
        TickChecksum { hash: outcome.hash, digests, added_or_removed }
    }

    /// The parts in which the tick just `observed` is seen to differ from the `recorded` one.
    pub fn differing_parts(&self, tick: u64, observed: &TickChecksum, recorded: &TickChecksum) -> Vec<Arc<str>> {
        if observed.added_or_removed != recorded.added_or_removed {
            return observed.added_or_removed.symmetric_difference(&recorded.added_or_removed).cloned().collect();
        }
        let pairs = self.sampled(tick).zip(observed.digests.iter().zip(&recorded.digests));
        pairs.filter(|(_, (ours, theirs))| ours != theirs).map(|(part, _)| self.parts[part].clone()).collect()
    }

    /// The number of ticks in which every part is sampled once.
    pub fn sampling_period(&self) -> u64 {
        self.parts.len().div_ceil(DIGESTS_PER_TICK).max(1) as u64
    }

    fn sampled(&self, tick: u64) -> impl Iterator<Item = usize> + use<> {
        ((tick % self.sampling_period()) as usize..self.parts.len()).step_by(self.sampling_period() as usize)
    }
}
