//! What is kept of each tick's state: a hash that tells whether two runs differ, and short digests that tell where.

use crate::TickOutcome;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::sync::Arc;

/// A scene with more parts than this has them sampled in rotation, which bounds the size of a recording.
const DIGESTS_PER_TICK: usize = 32;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Evidence {
    pub hash: u64,
    #[serde(default)]
    digests: Vec<u16>,
    /// The parts that came or went in this tick. While these agree, so do the owners of the digests.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    came_or_went: BTreeSet<Arc<str>>,
}

/// Draws evidence from the successive ticks of one run.
#[derive(Clone, Default)]
pub struct Witness {
    parts: Vec<Arc<str>>,
}

impl Witness {
    pub fn observe(&mut self, outcome: &TickOutcome, digests: &[(Arc<str>, u64)]) -> Evidence {
        let names = digests.iter().map(|(name, _)| name);
        let mut came_or_went = BTreeSet::new();
        if !names.clone().eq(&self.parts) {
            let before: BTreeSet<_> = self.parts.drain(..).collect();
            self.parts.extend(names.clone().cloned());
            came_or_went = &before ^ &names.cloned().collect();
        }
        let shortened = |digest: u64| (digest ^ (digest >> 16) ^ (digest >> 32) ^ (digest >> 48)) as u16;
        let digests = self.sampled(outcome.tick).map(|part| shortened(digests[part].1)).collect();
        Evidence { hash: outcome.hash, digests, came_or_went }
    }

    /// The parts in which the tick just `observed` is seen to differ from the `recorded` one.
    pub fn culprits(&self, tick: u64, observed: &Evidence, recorded: &Evidence) -> Vec<Arc<str>> {
        if observed.came_or_went != recorded.came_or_went {
            return observed.came_or_went.symmetric_difference(&recorded.came_or_went).cloned().collect();
        }
        let pairs = self.sampled(tick).zip(observed.digests.iter().zip(&recorded.digests));
        pairs.filter(|(_, (ours, theirs))| ours != theirs).map(|(part, _)| self.parts[part].clone()).collect()
    }

    /// Ticks in which every part is sampled once.
    pub fn rotation(&self) -> u64 {
        self.parts.len().div_ceil(DIGESTS_PER_TICK).max(1) as u64
    }

    fn sampled(&self, tick: u64) -> impl Iterator<Item = usize> + use<> {
        ((tick % self.rotation()) as usize..self.parts.len()).step_by(self.rotation() as usize)
    }
}
