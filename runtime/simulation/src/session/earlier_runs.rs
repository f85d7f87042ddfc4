//! The runs that a branch or a restart replaced. Each stores only the ticks that it does not share with the run that
//! followed it, so a branch costs only the ticks that it discarded.

use crate::replay::{Recording, Track};
use std::mem;

/// Tuning in a loop replaces a run at every iteration, and each has its own track.
const MAX_RUNS: usize = 32;

struct Run {
    shared_ticks: usize,
    /// Its timeline starts after the shared ticks.
    rest: Recording,
}

#[derive(Default)]
pub struct EarlierRuns(Vec<Run>);

impl EarlierRuns {
    /// Stores `current` as an earlier run, and removes from it the ticks from `tick` on.
    pub fn split(&mut self, current: &mut Recording, tick: u64) {
        let mut shared = mem::take(&mut current.timeline);
        let (length, mut timeline) = (shared.len(), shared.split_off(tick as usize));
        let has_every_marker = |run: &Run| current.markers.iter().all(|marker| run.rest.markers.contains(marker));
        match self.0.last_mut() {
            // A branch that ran no tick is merged into the previous run.
            Some(last) if last.shared_ticks == length && has_every_marker(last) => {
                timeline.append(&mut last.rest.timeline);
                (last.shared_ticks, last.rest.timeline) = (shared.len(), timeline);
            }
            _ if length == 0 => {}
            _ => self.0.push(Run { shared_ticks: shared.len(), rest: Recording { timeline, ..current.clone() } }),
        }
        // A run is rebuilt from later ones alone, so the oldest can go.
        self.0.drain(..self.0.len().saturating_sub(MAX_RUNS));
        current.timeline = shared;
    }

    /// The length of each run in ticks, oldest first.
    pub fn lengths(&self) -> Vec<u64> {
        self.0.iter().map(|run| run.shared_ticks as u64 + run.rest.ticks()).collect()
    }

    pub fn last_track(&self) -> Option<&Track> {
        self.0.last().map(|run| &run.rest.track)
    }

    pub fn rebuild(&self, index: usize, current: &Recording) -> Option<Recording> {
        let wanted = self.0.get(index)?;
        let mut timeline = current.timeline.clone();
        for run in self.0[index..].iter().rev() {
            timeline.truncate(run.shared_ticks);
            timeline.extend_from_slice(&run.rest.timeline);
        }
        Some(Recording { timeline, ..wanted.rest.clone() })
    }
}
