//! Collects what ticks produce: console lines, plots and events. A tick that runs again after a seek adds nothing.

use super::{Log, Message, Plots};
use halyard_runtime::TickOutcome;
use halyard_runtime::physics::Event;
use std::sync::Arc;

/// The most events that the timeline marks. The recording has all of them.
const MAX_EVENTS: usize = 4096;

#[derive(Clone, Default)]
pub struct RunOutput {
    pub log: Log,
    pub plots: Plots,
    /// The breaks, yields and tears of this run, oldest first.
    pub events: Arc<Vec<Event>>,
    /// The first tick whose outcome has not been added.
    next_tick: u64,
}

impl RunOutput {
    /// How many ticks it covers.
    pub fn ticks(&self) -> u64 {
        self.next_tick
    }

    pub(super) fn add(&mut self, outcome: TickOutcome) {
        if outcome.tick < self.next_tick {
            return;
        }
        self.next_tick = outcome.tick + 1;
        if !outcome.events.is_empty() && self.events.len() < MAX_EVENTS {
            Arc::make_mut(&mut self.events).extend_from_slice(&outcome.events);
        }
        self.plots.add(outcome.tick, &outcome.plots);
        let prints = outcome.prints.into_iter().map(|print| Message::Print(print.text));
        let events = outcome.events.iter().map(Message::of_event);
        for message in prints.chain(events).chain(outcome.problems.into_iter().map(Message::Problem)) {
            self.log.add(outcome.tick, message);
        }
    }

    /// Removes the plots and events at and after `tick`. The log is kept.
    pub(super) fn truncate(&mut self, tick: u64) {
        self.next_tick = tick;
        self.plots.truncate(tick);
        Arc::make_mut(&mut self.events).retain(|event| event.tick < tick);
    }
}
