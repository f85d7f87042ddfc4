//! Moving through the recording. A seek runs one tick between looks at the commands, so a newer wish replaces it.

use super::recovery::Recovery;
use super::stage::Stage;
use super::worker::Worker;
use halyard_runtime::simulation::replay::Marker;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How often a long seek shows how far it has come.
const PROGRESS_DELAY: Duration = Duration::from_millis(250);

/// Those that move also pause.
#[derive(Clone, Debug)]
pub enum Travel {
    To(u64),
    By(i64),
    /// To an event or a marker, or else to that end of the recording.
    Previous,
    Next,
    /// Plays this many times slower than real time.
    Slow(u32),
    Loop(Option<Range<u64>>),
    /// Gives a tick a marker with this note, or takes its marker away.
    Mark(u64, Option<String>),
    /// In bytes.
    LimitSnapshots(usize),
}

#[derive(Clone)]
pub struct Timeline {
    /// The length of the recording.
    pub ticks: u64,
    /// The goal of a seek that is under way.
    pub seeking: Option<u64>,
    pub markers: Vec<Marker>,
    pub looped: Option<Range<u64>>,
    pub slowness: u32,
    pub snapshot_bytes: usize,
    pub snapshot_limit_bytes: usize,
}

impl Default for Timeline {
    fn default() -> Self {
        let (ticks, seeking, markers, looped, snapshot_bytes, snapshot_limit_bytes) = Default::default();
        Self { ticks, seeking, markers, looped, slowness: 1, snapshot_bytes, snapshot_limit_bytes }
    }
}

impl Worker {
    pub fn travel(&mut self, travel: Travel) {
        self.describe_timeline();
        let now = self.state.timeline.seeking.unwrap_or(self.stage.seekable().tick());
        // An event shows once its tick has run.
        let events = self.state.events.iter().map(|event| event.tick + 1);
        let stops = events.chain(self.state.timeline.markers.iter().map(|marker| marker.tick));
        let goal = match travel {
            Travel::To(tick) => tick,
            Travel::By(ticks) => now.saturating_add_signed(ticks),
            Travel::Previous => stops.filter(|&stop| stop < now).max().unwrap_or(0),
            Travel::Next => stops.filter(|&stop| stop > now).min().unwrap_or(u64::MAX),
            Travel::Slow(slowness) => {
                self.state.timeline.slowness = slowness.max(1);
                return self.set_playing(self.state.playing);
            }
            Travel::Loop(range) => return self.set_loop(range),
            Travel::Mark(tick, note) => {
                if let Stage::Live(live) = &mut self.stage {
                    live.session.mark(tick, note);
                }
                return;
            }
            Travel::LimitSnapshots(bytes) => return self.stage.seekable().snapshots().limit(bytes),
        };
        self.set_playing(false);
        self.wish_for(goal);
    }

    fn set_loop(&mut self, range: Option<Range<u64>>) {
        let end = self.state.replay_ticks.unwrap_or(u64::MAX);
        let range = range.map(|range| range.start..range.end.min(end)).filter(|range| !range.is_empty());
        match &mut self.stage {
            Stage::Live(live) => live.session.set_loop(range.clone()),
            replay => replay.seekable().snapshots().favour(range.as_ref().map(|range| range.start)),
        }
        self.state.timeline.looped = range;
    }

    fn wish_for(&mut self, tick: u64) {
        if let Stage::Live(live) = &mut self.stage
            && let Err(problem) = live.drop_holds()
        {
            self.changed(Err(problem));
        }
        let goal = tick.min(self.stage.seekable().recorded_ticks());
        if self.state.timeline.seeking.replace(goal).is_none() {
            self.shown_at = Instant::now();
        }
    }

    /// Goes back to the start of the loop from its end, or as soon as something has been authored.
    pub fn go_round(&mut self) {
        let Timeline { looped: Some(range), seeking: None, .. } = &self.state.timeline else { return };
        let is_stale = matches!(&self.stage, Stage::Live(live) if live.session.is_loop_stale() && !live.is_gesturing);
        let tick = self.stage.seekable().tick();
        if self.state.playing && (tick >= range.end || (is_stale && tick > range.start)) {
            self.wish_for(range.start);
        }
    }

    /// Runs at most one tick of the seek, and returns whether it has ended.
    pub fn seek_further(&mut self) -> bool {
        let Some(goal) = self.state.timeline.seeking else { return true };
        let run = self.stage.seekable();
        let stepped = run.leap_towards(goal).and_then(|()| if run.tick() < goal { run.retrace() } else { Ok(None) });
        let has_ended = run.tick() >= goal || !matches!(stepped, Ok(Some(_)));
        if !matches!(stepped, Ok(None)) {
            self.tell(stepped);
        }
        if has_ended {
            self.state.timeline.seeking = None;
            self.set_playing(self.state.playing);
        }
        if has_ended || self.shown_at.elapsed() > PROGRESS_DELAY {
            (self.frame_is_stale, self.shown_at) = (true, Instant::now());
        }
        has_ended
    }

    /// A change must meet the tick that was asked for. A live run has snapshots all along, so this is short.
    pub fn finish_live_seek(&mut self) {
        while matches!(self.stage, Stage::Live(_)) && !self.seek_further() {}
    }

    pub fn follow_branch(&mut self) {
        if let Stage::Live(live) = &mut self.stage
            && let Some(tick) = live.session.take_branch()
        {
            self.forget_from(tick);
        }
    }

    /// The recording has been replaced from `tick` on.
    pub fn forget_from(&mut self, tick: u64) {
        self.told_ticks = tick;
        self.state.plots.cut_back(tick);
        Arc::make_mut(&mut self.state.events).retain(|event| event.tick < tick);
        self.recovery.iter_mut().for_each(Recovery::note_new_run);
    }

    pub fn describe_timeline(&mut self) {
        let timeline = &mut self.state.timeline;
        let recording = self.stage.recording();
        timeline.ticks = recording.ticks();
        timeline.markers.clone_from(&recording.markers);
        let snapshots = self.stage.seekable().snapshots();
        (timeline.snapshot_bytes, timeline.snapshot_limit_bytes) = (snapshots.bytes(), snapshots.limit_bytes());
    }
}
