//! Recordings: a simulation's initial sources, every input, and a checksum of its state after each tick.
//!
//! A recording needs nothing from the project that it was made in.

mod checksum;
mod file;
mod journal;
mod overrides;
mod playback;
mod rebase;
mod track;
mod unpacking;

pub(crate) use checksum::Checksummer;
pub use checksum::TickChecksum;
pub use journal::Journal;
pub use playback::{FrameSource, Playback};
pub(crate) use rebase::rebase_input;
pub(crate) use track::PendingKeyframe;
pub use track::Track;
pub(crate) use unpacking::apply_to_sources;

use crate::view::Camera;
use crate::{Input, Simulation, TickOutcome};
use halyard_core::Diagnostic;
use halyard_core::Severity;
use halyard_gpu::Gpu;
use halyard_physics::Event;
use halyard_scene::Sources;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::mem;
use std::path::PathBuf;

/// A recorded run. Saved to a file, it is a replay.
#[derive(Clone, Debug)]
pub struct Recording {
    /// What the run started from.
    pub start: Start,
    /// One entry for each tick that ran.
    pub timeline: Vec<RecordedTick>,
    /// The inputs applied since the last tick.
    pub last_inputs: Vec<Input>,
    /// In the order of their ticks.
    pub markers: Vec<Marker>,
    /// Coarse keyframes of the motion, which can be shown without simulating.
    pub track: Track,
    /// The last view of the person who recorded it.
    pub camera: Option<Camera>,
    /// What ended the run, if it was a panic or a failed GPU.
    pub crash: Option<String>,
    /// Whether its shader overrides may run. False after loading, since a shader can hang a GPU.
    pub allows_shaders: bool,
    /// Why the timeline ends early, if its file was cut short or damaged.
    pub damage: Option<Diagnostic>,
    /// What it was loaded from. This is never stored.
    pub file: Option<PathBuf>,
}

/// The initial sources of a recording, and where it was made.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Start {
    /// The version of Halyard that recorded it, and the platform.
    pub build: String,
    /// The GPU that it was recorded on.
    pub adapter: String,
    /// How many particles the adapter's buffers could hold, if recorded.
    #[serde(default)]
    pub capacity: Option<u64>,
    /// The scene and its files at tick 0.
    pub sources: Sources,
}

/// One tick of a recording.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedTick {
    /// Applied in order, before the tick.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<Input>,
    /// The checksum of the state after the tick.
    pub after: TickChecksum,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<Event>,
}

/// A user's note on a tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marker {
    pub tick: u64,
    pub note: String,
}

impl Recording {
    /// The file extension of a replay.
    pub const EXTENSION: &str = "halyard";

    pub(crate) fn new(sources: Sources, adapter: String, capacity: u64) -> Self {
        let start = Start { build: this_build(), adapter, capacity: Some(capacity), sources };
        Self { allows_shaders: true, ..Self::starting(start) }
    }

    fn starting(start: Start) -> Self {
        let (timeline, last_inputs, markers, track, camera, crash, damage, file) = Default::default();
        Self { start, timeline, last_inputs, markers, track, camera, crash, allows_shaders: false, damage, file }
    }

    /// Records a tick that has just run. `pending_keyframe` was begun before it.
    pub(crate) fn record_tick(
        &mut self,
        outcome: &TickOutcome,
        simulation: &Simulation,
        pending_keyframe: Option<PendingKeyframe>,
        checksummer: &mut Checksummer,
    ) {
        pending_keyframe.into_iter().for_each(|pending_keyframe| self.track.finish(pending_keyframe));
        // JSON cannot represent the non-finite numbers of a body that diverged.
        let is_finite = |event: &&Event| (event.position + event.force + event.torque.unwrap_or(0.0)).is_finite();
        let events = outcome.events.iter().filter(is_finite).cloned().collect();
        let after = checksummer.observe(outcome, simulation.digests());
        self.timeline.push(RecordedTick { inputs: mem::take(&mut self.last_inputs), after, events });
    }

    /// Plays it again from the start, and fails at the first tick that differs from what was recorded.
    pub fn verify(&self, gpu: &Gpu) -> Result<(), Diagnostic> {
        if let Some(problem) = self.damage.clone().or_else(|| self.withheld_shaders()) {
            return Err(Diagnostic { severity: Severity::Error, ..problem });
        }
        let mut playback = Playback::new(gpu, self.clone())?;
        while !playback.has_explained_divergence() && playback.step()?.is_some() {}
        playback.divergence().cloned().map_or(Ok(()), Err)
    }

    /// Keeps only the first `ticks` ticks, and no input after them.
    pub fn truncate(&mut self, ticks: u64) {
        self.timeline.truncate(ticks as usize);
        self.last_inputs.clear();
        self.track.truncate(ticks);
        self.markers.retain(|marker| marker.tick <= ticks);
    }

    /// Every input, in order.
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.timeline.iter().flat_map(|tick| &tick.inputs).chain(&self.last_inputs)
    }

    /// Every event, in order.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.timeline.iter().flat_map(|tick| &tick.events)
    }

    /// The events of tick `ticks - 1`.
    pub fn events_before(&self, ticks: u64) -> &[Event] {
        let last = ticks.checked_sub(1).and_then(|tick| self.timeline.get(tick as usize));
        last.map_or(&[], |tick| &tick.events)
    }

    /// The names of the shader overrides and their modules, at any tick.
    pub fn changed_shaders(&self) -> BTreeSet<&str> {
        let reloads = self.inputs().filter_map(|input| if let Input::Shaders(new) = input { Some(new) } else { None });
        reloads.chain([&self.start.sources.shaders]).flat_map(|shaders| shaders.keys()).map(String::as_str).collect()
    }

    /// The names of its scripts and assets, at any tick.
    pub fn file_names(&self) -> BTreeSet<&str> {
        let Sources { scripts, assets, .. } = &self.start.sources;
        let mut names: BTreeSet<_> = scripts.files.keys().chain(assets.keys()).collect();
        for input in self.inputs() {
            match input {
                Input::Scripts(scripts) => names.extend(scripts.files.keys()),
                Input::Assets { files, .. } => names.extend(files.keys()),
                _ => {}
            }
        }
        names.into_iter().map(String::as_str).collect()
    }

    /// A warning that it cannot be simulated as recorded, if it has shader overrides that are not allowed to run.
    pub fn withheld_shaders(&self) -> Option<Diagnostic> {
        let names: Vec<_> = self.changed_shaders().into_iter().map(Into::into).collect();
        (!self.allows_shaders && !names.is_empty()).then(|| {
            let names = playback::quoted_list(&names);
            let cause = format!("the sender changed {names}, so the recorded track is shown and not a new run");
            Diagnostic::warning(cause, "a shader can hang a GPU; if you trust the sender, give `--allow-shaders`")
        })
    }

    /// The number of ticks recorded.
    pub fn ticks(&self) -> u64 {
        self.timeline.len() as u64
    }
}

fn this_build() -> String {
    format!("Halyard {} ({} {})", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH)
}
