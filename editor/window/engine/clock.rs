//! Play and pause, and the fixed-timestep accumulator that decides when the next tick is due.

use halyard_runtime::simulation::session::Pacer;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Default)]
pub struct Transport {
    pub playing: bool,
    /// The fraction of real time that the simulation achieves, when it cannot keep up.
    pub slowed_to: Option<f32>,
}

pub struct TickClock {
    playing: bool,
    pacer: Pacer,
    updated_at: Instant,
    ticks_due: u32,
}

impl TickClock {
    pub fn new(playing: bool) -> Self {
        Self { playing, pacer: Pacer::default(), updated_at: Instant::now(), ticks_due: 0 }
    }

    pub fn is_playing(&self) -> bool {
        self.playing
    }

    pub fn set_playing(&mut self, playing: bool) {
        *self = Self::new(playing);
    }

    /// Discards accumulated time, so that a seek or a restart is not followed by a burst of ticks.
    pub fn reset(&mut self) {
        self.set_playing(self.playing);
    }

    /// `None` if a tick is already due. `slowdown` is the slow-motion factor.
    pub fn until_next_tick(&self, slowdown: u32) -> Option<Duration> {
        (self.ticks_due == 0).then(|| self.pacer.until_next() * slowdown)
    }

    /// Returns whether a tick should run now, and if so counts it as run.
    pub fn take_due_tick(&mut self, slowdown: u32) -> bool {
        if !self.playing {
            return false;
        }
        if self.ticks_due == 0 {
            let since = std::mem::replace(&mut self.updated_at, Instant::now());
            self.ticks_due = self.pacer.due((self.updated_at - since) / slowdown);
        }
        self.ticks_due.checked_sub(1).map(|left| self.ticks_due = left).is_some()
    }

    pub fn transport(&self) -> Transport {
        Transport { playing: self.playing, slowed_to: self.pacer.slowed_to() }
    }
}
