//! Runs the unplayed ticks of a paused replay, so that its plots cover the whole run.
//!
//! It uses the replay's own simulation, whose snapshots then make every seek quick. No frame is published meanwhile,
//! and the simulation goes back to the playhead before any command is handled.

use super::active_run::ActiveRun;
use super::timeline::SEEK_PROGRESS_INTERVAL;
use super::worker::Worker;
use std::time::Instant;

#[derive(Default)]
pub struct LookAhead {
    pub is_wanted: bool,
    /// Set while the simulation is ahead: the playhead's tick, and when progress was last published.
    away: Option<(u64, Instant)>,
}

impl LookAhead {
    pub fn is_away(&self) -> bool {
        self.away.is_some()
    }
}

impl Worker {
    pub fn can_look_ahead(&self) -> bool {
        let ActiveRun::Replay(replay) = &self.run else { return false };
        self.look_ahead.is_wanted
            && !self.clock.is_playing()
            && replay.playback.withheld_shaders().is_none()
            && self.state.output.ticks() < replay.playback.recording().ticks()
    }

    /// Runs one tick, and returns whether to publish.
    pub fn advance_look_ahead(&mut self) -> bool {
        let (run, target) = (self.run.seekable(), self.state.output.ticks());
        let (_, shown_at) = self.look_ahead.away.get_or_insert((run.tick(), Instant::now()));
        let is_due = shown_at.elapsed() > SEEK_PROGRESS_INTERVAL;
        if is_due {
            *shown_at = Instant::now();
        }
        let stepped = run.restore_nearest_snapshot(target).and_then(|()| run.step_recorded());
        self.look_ahead.is_wanted = matches!(stepped, Ok(Some(_)));
        self.on_stepped(stepped);
        if !self.can_look_ahead() {
            self.return_to_playhead();
        }
        is_due || !self.look_ahead.is_away()
    }

    pub fn return_to_playhead(&mut self) {
        if let Some((tick, _)) = self.look_ahead.away.take() {
            let sought = self.run.seekable().seek(tick);
            self.on_changed(sought);
        }
    }
}
