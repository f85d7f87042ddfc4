//! Recordings: what a simulation started from, every input that it took, and evidence of its state after each tick.
//!
//! A recording needs nothing from the project that it was made in.

mod evidence;
mod file;
mod journal;
mod playback;

pub use evidence::{Evidence, Witness};
pub use journal::Journal;
pub use playback::Playback;

use crate::sim::Input;
use crate::{Diagnostic, Sources};
use serde::{Deserialize, Serialize};
use std::mem;

#[derive(Clone, Debug)]
pub struct Recording {
    pub start: Start,
    pub timeline: Vec<RecordedTick>,
    /// Those taken since the last tick.
    pub last_inputs: Vec<Input>,
    /// In the order of their ticks.
    pub markers: Vec<Marker>,
    /// Why the timeline ends early, if its file was cut short or damaged.
    pub damage: Option<Diagnostic>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    /// The version of Halyard that recorded it, and the platform.
    pub build: String,
    pub adapter: String,
    pub sources: Sources,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedTick {
    /// Applied in order, before the tick.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<Input>,
    pub after: Evidence,
}

/// A moment that someone pointed out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marker {
    pub tick: u64,
    pub note: String,
}

impl Recording {
    pub const EXTENSION: &str = "halyard";

    pub(crate) fn new(sources: Sources, adapter: String) -> Self {
        Self::starting(Start { build: this_build(), adapter, sources })
    }

    fn starting(start: Start) -> Self {
        Self { start, timeline: Vec::new(), last_inputs: Vec::new(), markers: Vec::new(), damage: None }
    }

    pub(crate) fn end_tick(&mut self, after: Evidence) {
        self.timeline.push(RecordedTick { inputs: mem::take(&mut self.last_inputs), after });
    }

    /// Forgets all that came after the first `ticks` ticks, and the inputs that were taken there.
    pub fn truncate(&mut self, ticks: u64) {
        self.timeline.truncate(ticks as usize);
        self.last_inputs.clear();
        self.markers.retain(|marker| marker.tick <= ticks);
    }

    pub fn ticks(&self) -> u64 {
        self.timeline.len() as u64
    }
}

fn this_build() -> String {
    format!("Halyard {} ({} {})", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH)
}
