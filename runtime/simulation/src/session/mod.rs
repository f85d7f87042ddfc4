//! A simulation that records itself, and can seek to any tick of its recording.
//!
//! At tick `n`, `n` ticks have run and the inputs recorded at `n` have been applied. Before the end of the recording, a
//! step follows the recording and a new input branches. So the recording is always one linear run that leads to the
//! simulated state.

mod branching;
mod earlier_runs;
mod later_inputs;
mod pacer;
mod seeking;
mod snapshots;

pub use later_inputs::LaterInputs;
pub use pacer::Pacer;
pub use seeking::Seekable;
pub use snapshots::Snapshots;

use crate::replay::{Checksummer, Marker, Recording, Track};
use crate::{Input, Simulation, TickOutcome};
use earlier_runs::EarlierRuns;
use halyard_core::Diagnostic;
use halyard_gpu::Gpu;
use halyard_scene::Scene;
use halyard_scene::Sources;
use std::collections::BTreeMap;
use std::mem;
use std::ops::Range;

/// A simulation that records itself. [`Control`](crate::Control) changes it, and [`Seekable`] takes it back in time.
pub struct Session {
    simulation: Simulation,
    recording: Recording,
    checksummer: Checksummer,
    /// The track keyframe being captured during the running tick.
    pending_keyframe: Option<crate::replay::PendingKeyframe>,
    snapshots: Snapshots,
    earlier: EarlierRuns,
    /// The document at the end of the recording, saved when seeking away from there.
    latest: Option<Scene>,
    loop_range: Option<Range<u64>>,
    is_loop_stale: bool,
    /// Cuts, grabs and keys from the previous iteration of a loop, by the tick at which to apply them again.
    queued: BTreeMap<u64, Vec<Input>>,
    later: Option<LaterInputs>,
    branched_at: Option<u64>,
    divergence: Option<Diagnostic>,
}

impl Session {
    /// Starts `sources` at tick 0, with an empty recording.
    pub fn new(gpu: &Gpu, sources: Sources) -> Result<Self, Diagnostic> {
        let simulation = Simulation::new(gpu, &sources)?;
        let recording = Recording::new(sources, gpu.description(), simulation.physics().capacity().particles);
        Ok(Self::of(simulation, recording))
    }

    fn of(simulation: Simulation, recording: Recording) -> Self {
        Self {
            recording,
            simulation,
            checksummer: Checksummer::default(),
            pending_keyframe: None,
            snapshots: Snapshots::default(),
            earlier: EarlierRuns::default(),
            latest: None,
            loop_range: None,
            is_loop_stale: false,
            queued: BTreeMap::new(),
            later: None,
            branched_at: None,
            divergence: None,
        }
    }

    /// Turns snapshots off, for a run that only goes forward. A seek then simulates from tick 0.
    pub fn without_snapshots(mut self) -> Self {
        self.snapshots.limit(0);
        self
    }

    /// Starts again from `sources`, and keeps this run as an earlier one. A session that branched from a replay
    /// starts from the replay's tick 0 instead, with the changes made since.
    pub fn restart(&mut self, gpu: &Gpu, sources: Sources) -> Result<(), Diagnostic> {
        if self.later.is_some() {
            self.seek(0)?;
            return if self.is_in_past() { self.branch(None) } else { Ok(()) };
        }
        let mut ended = mem::replace(self, Self::new(gpu, sources)?);
        ended.earlier.split(&mut ended.recording, 0);
        self.snapshots.limit(ended.snapshots.limit_bytes());
        (self.earlier, self.branched_at) = (ended.earlier, Some(0));
        self.set_loop(ended.loop_range);
        Ok(())
    }

    /// Applies and records an input. A refused input changes nothing, and is not recorded. In the past, an accepted
    /// input starts a branch, which first takes the scene, scripts and shaders from the end of the recording.
    pub fn apply(&mut self, input: &Input) -> Result<(), Diagnostic> {
        if !self.is_in_past() {
            let rebased = self.rebased(input);
            self.simulation.apply(&rebased)?;
            self.recording.last_inputs.push(rebased);
        } else if !matches!(input, Input::Release | Input::Key { is_down: false, .. }) {
            self.branch(Some(input))?;
        }
        if let Some(later) = &mut self.later {
            later.note_authored(self.simulation.tick(), input);
        }
        let is_past_loop_start = self.loop_range.as_ref().is_some_and(|range| self.tick() > range.start);
        self.is_loop_stale |= is_past_loop_start && branching::is_authoring(input);
        Ok(())
    }

    /// Runs one tick and records it. In the past, it follows the recording.
    pub fn step(&mut self) -> Result<TickOutcome, Diagnostic> {
        self.simulation.check_between_ticks()?;
        let is_at_loop_start = self.loop_range.as_ref().is_some_and(|range| self.tick() == range.start);
        if is_at_loop_start && mem::take(&mut self.is_loop_stale) && self.is_in_past() {
            self.branch(None)?;
        }
        if let Some(outcome) = self.step_recorded()? {
            return Ok(outcome);
        }
        self.prepare_tick()?;
        let outcome = self.simulation.step()?;
        self.record_tick(outcome)
    }

    /// As [`Simulation::submit`]. It is refused in the past, where only [`Self::step`] follows the recording.
    pub fn submit(&mut self) -> Result<(), Diagnostic> {
        self.simulation.check_between_ticks()?;
        if self.is_in_past() {
            return Err(Diagnostic::error("a recorded tick cannot be submitted", "call `step`, or seek to the end"));
        }
        self.prepare_tick()?;
        self.simulation.submit()
    }

    /// As [`Simulation::finish`].
    pub fn finish(&mut self) -> Result<TickOutcome, Diagnostic> {
        let outcome = self.simulation.finish()?;
        self.record_tick(outcome)
    }

    /// As [`Simulation::frame`].
    pub fn frame(&mut self) -> halyard_physics::Frame {
        self.simulation.frame()
    }

    fn prepare_tick(&mut self) -> Result<(), Diagnostic> {
        self.snapshots.capture_if_due(&self.simulation, &self.checksummer)?;
        self.pending_keyframe = self.recording.track.begin(&self.simulation);
        Ok(())
    }

    fn record_tick(&mut self, mut outcome: TickOutcome) -> Result<TickOutcome, Diagnostic> {
        self.recording.record_tick(&outcome, &self.simulation, self.pending_keyframe.take(), &mut self.checksummer);
        self.latest = None;
        outcome.problems.extend(self.take_later_inputs());
        for action in self.queued.remove(&self.tick()).unwrap_or_default() {
            self.apply(&action)?;
        }
        Ok(outcome)
    }

    /// Whether the current tick is before the end of the recording.
    pub fn is_in_past(&self) -> bool {
        self.tick() < self.recording.ticks()
    }

    /// Sets the range of ticks to loop over. Once the scene, a script or a shader has changed, the next step from its
    /// start branches, and repeats its cuts, grabs and keys. Seeking back to the start is left to the caller.
    pub fn set_loop(&mut self, range: Option<Range<u64>>) {
        self.snapshots.pin(range.as_ref().map(|range| range.start));
        if range.is_none() {
            self.is_loop_stale = false;
            self.queued.clear();
        }
        self.loop_range = range;
    }

    /// Whether the scene, a script or a shader has changed since the loop last started.
    pub fn is_loop_stale(&self) -> bool {
        self.is_loop_stale
    }

    /// The earliest tick from which the recording has been replaced since the last call.
    pub fn take_branch(&mut self) -> Option<u64> {
        self.branched_at.take()
    }

    /// The lengths of the runs that branches and restarts have left behind, oldest first.
    pub fn earlier_runs(&self) -> Vec<u64> {
        self.earlier.lengths()
    }

    /// The recording of one of the [`Self::earlier_runs`].
    pub fn earlier_run(&self, index: usize) -> Option<Recording> {
        self.earlier.rebuild(index, &self.recording)
    }

    /// The coarse keyframes of the last of the [`Self::earlier_runs`].
    pub fn earlier_track(&self) -> Option<&Track> {
        self.earlier.last_track()
    }

    /// Sets the marker at `tick`, or removes it if `note` is `None`.
    pub fn mark(&mut self, tick: u64, note: Option<String>) {
        let markers = &mut self.recording.markers;
        markers.retain(|marker| marker.tick != tick);
        markers.extend(note.map(|note| Marker { tick, note }));
        markers.sort_by_key(|marker| marker.tick);
    }

    /// Set if a tick that was run again came out differently.
    pub fn divergence(&self) -> Option<&Diagnostic> {
        self.divergence.as_ref()
    }

    /// The simulation, for reading.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// For frames and snapshots. A change made through this is not recorded, so the replay would differ.
    pub fn simulation_mut(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    /// The run so far, which [`Recording::save`] writes as a replay.
    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    /// Sets the camera that the replay opens with.
    pub fn set_camera(&mut self, camera: crate::view::Camera) {
        self.recording.camera = Some(camera);
    }

    /// Records that the run ended in a panic or a GPU failure.
    pub fn set_crash(&mut self, cause: String) {
        self.recording.crash = Some(cause);
    }

    fn inputs_at(&self, tick: u64) -> &[Input] {
        self.recording.timeline.get(tick as usize).map_or(&self.recording.last_inputs, |tick| &tick.inputs)
    }
}

impl Seekable for Session {
    fn tick(&self) -> u64 {
        self.simulation.world().tick
    }

    fn recorded_ticks(&self) -> u64 {
        self.recording.ticks()
    }

    fn snapshots(&mut self) -> &mut Snapshots {
        &mut self.snapshots
    }

    fn restore_nearest_snapshot(&mut self, tick: u64) -> Result<(), Diagnostic> {
        if !self.is_in_past() {
            self.latest = Some(self.simulation.document().clone());
        }
        let is_restored = self.snapshots.restore(tick, &mut self.simulation, &mut self.checksummer)?;
        if is_restored && self.snapshots.lacks_inputs(self.tick()) {
            self.inputs_at(self.tick()).to_vec().iter().try_for_each(|input| self.simulation.apply(input))?;
        }
        Ok(())
    }

    fn step_recorded(&mut self) -> Result<Option<TickOutcome>, Diagnostic> {
        let Some(recorded) = self.recording.timeline.get(self.tick() as usize) else { return Ok(None) };
        self.snapshots.capture_if_due(&self.simulation, &self.checksummer)?;
        let outcome = self.simulation.step()?;
        if self.checksummer.observe(&outcome, self.simulation.digests()).hash != recorded.after.hash {
            self.divergence.get_or_insert_with(|| {
                let cause = format!("tick {} came out differently when it was run again", outcome.tick);
                Diagnostic::error(
                    cause,
                    "look for a race in an edited shader; if there is none, report this with a replay",
                )
            });
        }
        for input in self.inputs_at(self.tick()).to_vec() {
            self.simulation.apply(&input)?;
        }
        Ok(Some(outcome))
    }
}
