//! Seeking, looping and markers. A seek runs one tick per pass of the worker's loop, so a newer seek can replace it.

use super::InputMark;
use super::active_run::ActiveRun;
use super::recovery::Recovery;
use super::worker::Worker;
use halyard_runtime::simulation::replay::Marker;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How often a long seek publishes a frame.
pub(super) const SEEK_PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

/// Every seek also pauses.
#[derive(Clone, Debug)]
pub enum TimelineCommand {
    /// `u64::MAX` is the end of the recording.
    SeekTo(u64),
    SeekBy(i64),
    /// Seeks to the previous event or marker, or else to the start.
    SeekPrevious,
    /// Seeks to the next event or marker, or else to the end.
    SeekNext,
    /// Plays this many times slower than real time.
    SetSlowdown(u32),
    SetLoop(Option<Range<u64>>),
    /// Gives a tick a marker with this note, or removes its marker.
    SetMarker(u64, Option<String>),
    /// Sets the memory budget for snapshots, in bytes.
    LimitSnapshots(usize),
}

/// The inputs of the replay that the run branched from.
#[derive(Clone)]
pub struct LaterInputs {
    /// Whether they happen when the run reaches their ticks.
    pub is_on: bool,
    /// The length of that replay.
    pub ticks: u64,
    pub marks: Arc<Vec<InputMark>>,
}

#[derive(Clone)]
pub struct Timeline {
    /// The length of the recording.
    pub ticks: u64,
    /// The target of the seek in progress.
    pub seeking: Option<u64>,
    pub markers: Vec<Marker>,
    pub inputs: Arc<Vec<InputMark>>,
    pub later_inputs: Option<LaterInputs>,
    pub looped: Option<Range<u64>>,
    /// The slow-motion factor, which is 1 for real time.
    pub slowdown: u32,
    pub snapshot_bytes: usize,
    pub snapshot_limit_bytes: usize,
    /// The length in ticks of each run that a restart or a branch ended, oldest first.
    pub earlier_runs: Vec<u64>,
    /// Whether this tick runs a script that has since been changed.
    pub has_outdated_scripts: bool,
    /// When the seek in progress started or last published a frame.
    seek_shown_at: Instant,
}

impl Default for Timeline {
    fn default() -> Self {
        Self {
            ticks: 0,
            seeking: None,
            markers: Vec::new(),
            inputs: Arc::default(),
            later_inputs: None,
            looped: None,
            slowdown: 1,
            snapshot_bytes: 0,
            snapshot_limit_bytes: 0,
            earlier_runs: Vec::new(),
            has_outdated_scripts: false,
            seek_shown_at: Instant::now(),
        }
    }
}

impl Timeline {
    pub(super) fn update(&mut self, run: &mut ActiveRun) {
        let recording = run.recording();
        self.ticks = recording.ticks();
        self.markers.clone_from(&recording.markers);
        let snapshots = run.seekable().snapshots();
        (self.snapshot_bytes, self.snapshot_limit_bytes) = (snapshots.bytes(), snapshots.limit_bytes());
        if let ActiveRun::Live(live) = run {
            self.earlier_runs = live.session.earlier_runs();
            self.has_outdated_scripts = !live.session.outdated_scripts().is_empty();
            let later = live.session.later_inputs().into_iter().flat_map(|later| later.markers());
            self.markers.extend(later.filter(|marker| marker.tick > self.ticks).cloned());
        }
    }
}

impl Worker {
    pub fn update_input_marks(&mut self) {
        self.inputs.update(self.run.recording());
        self.state.timeline.inputs = self.inputs.marks.clone();
        let later = if let ActiveRun::Live(live) = &self.run { live.session.later_inputs() } else { None };
        self.state.timeline.later_inputs = later.map(|later| LaterInputs {
            is_on: later.is_on(),
            ticks: later.ticks(),
            marks: self.inputs.later.clone(),
        });
    }

    pub fn handle_timeline(&mut self, command: TimelineCommand) {
        self.state.timeline.update(&mut self.run);
        let now = self.state.timeline.seeking.unwrap_or(self.run.seekable().tick());
        // An event is visible once its tick has run.
        let recorded = self.run.replay_status().events;
        let events = recorded.as_ref().unwrap_or(&self.state.output.events).iter().map(|event| event.tick + 1);
        let stops = events.chain(self.state.timeline.markers.iter().map(|marker| marker.tick));
        let target = match command {
            TimelineCommand::SeekTo(tick) => tick,
            TimelineCommand::SeekBy(ticks) => now.saturating_add_signed(ticks),
            TimelineCommand::SeekPrevious => stops.filter(|&stop| stop < now).max().unwrap_or(0),
            TimelineCommand::SeekNext => stops.filter(|&stop| stop > now).min().unwrap_or(u64::MAX),
            TimelineCommand::SetSlowdown(slowdown) => {
                self.state.timeline.slowdown = slowdown.max(1);
                return self.clock.reset();
            }
            TimelineCommand::SetLoop(range) => return self.set_loop(range),
            TimelineCommand::SetMarker(tick, note) => {
                if let ActiveRun::Live(live) = &mut self.run {
                    live.session.mark(tick, note);
                }
                return;
            }
            TimelineCommand::LimitSnapshots(bytes) => return self.run.seekable().snapshots().limit(bytes),
        };
        self.clock.set_playing(false);
        self.start_seek(target);
    }

    fn set_loop(&mut self, range: Option<Range<u64>>) {
        let end = self.run.replay_status().ticks.unwrap_or(u64::MAX);
        let range = range.map(|range| range.start..range.end.min(end)).filter(|range| !range.is_empty());
        match &mut self.run {
            ActiveRun::Live(live) => live.session.set_loop(range.clone()),
            replay => replay.seekable().snapshots().pin(range.as_ref().map(|range| range.start)),
        }
        self.state.timeline.looped = range;
    }

    fn start_seek(&mut self, tick: u64) {
        if let ActiveRun::Live(live) = &mut self.run
            && let Err(problem) = live.clear_drags()
        {
            self.on_changed(Err(problem));
        }
        // A live run is simulated on to a time that it has not reached, so that a key can be set there.
        let can_go_on = matches!(self.run, ActiveRun::Live(_)) && tick != u64::MAX;
        let target = if can_go_on { tick } else { tick.min(self.run.seekable().recorded_ticks()) };
        if self.state.timeline.seeking.replace(target).is_none() {
            self.state.timeline.seek_shown_at = Instant::now();
        }
    }

    /// Seeks to the start of the loop when playback reaches its end, or as soon as an edit has made the loop stale.
    pub fn wrap_loop(&mut self) {
        let Timeline { looped: Some(range), seeking: None, .. } = &self.state.timeline else { return };
        let is_stale = matches!(&self.run, ActiveRun::Live(live) if live.session.is_loop_stale() && !live.is_gesturing);
        let tick = self.run.seekable().tick();
        if self.clock.is_playing() && (tick >= range.end || (is_stale && tick > range.start)) {
            self.start_seek(range.start);
        }
    }

    /// Runs at most one tick of the seek, and returns whether it has ended.
    pub fn advance_seek(&mut self) -> bool {
        let Some(target) = self.state.timeline.seeking else { return true };
        let stepped = self.run.seekable().restore_nearest_snapshot(target).and_then(|()| {
            let run = self.run.seekable();
            match (run.tick() < target, run.tick() < run.recorded_ticks()) {
                (false, _) => Ok(None),
                (true, true) => run.step_recorded(),
                (true, false) => self.run.step(),
            }
        });
        let has_ended = self.run.seekable().tick() >= target || !matches!(stepped, Ok(Some(_)));
        if !matches!(stepped, Ok(None)) {
            self.on_stepped(stepped);
        }
        let timeline = &mut self.state.timeline;
        if has_ended {
            timeline.seeking = None;
            self.clock.reset();
        }
        if has_ended || timeline.seek_shown_at.elapsed() > SEEK_PROGRESS_INTERVAL {
            timeline.seek_shown_at = Instant::now();
            self.publisher.is_frame_stale = true;
        }
        has_ended
    }

    /// Completes a seek, so that the next command applies at its target.
    pub fn finish_live_seek(&mut self) {
        while matches!(self.run, ActiveRun::Live(_)) && !self.advance_seek() {}
    }

    /// If an edit in the past has branched the run, discards the output of the old branch.
    pub fn handle_branch(&mut self) {
        if let ActiveRun::Live(live) = &mut self.run
            && let Some(tick) = live.session.take_branch()
        {
            // Without play, a branch at tick 0 is a reset and not the next pass of a loop.
            let is_whole = (tick == 0 && !self.clock.is_playing())
                || self.state.timeline.looped.as_ref().is_none_or(|range| self.state.output.ticks() >= range.end);
            let track = live.session.earlier_track().cloned().unwrap_or_default();
            self.takes.end(&self.state.output.plots, track, is_whole);
            self.discard_from(tick);
        }
    }

    /// Call when the recording has been replaced from `tick` on.
    pub fn discard_from(&mut self, tick: u64) {
        self.state.output.truncate(tick);
        self.takes.truncate(tick);
        self.inputs.forget();
        self.recovery.iter_mut().for_each(Recovery::note_new_run);
    }
}
