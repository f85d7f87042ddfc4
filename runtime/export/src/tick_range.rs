//! The ticks at which an export samples frames.

use super::Format;

/// From `first` to `last` inclusive, in steps of `every`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TickRange {
    pub(super) first: u64,
    pub(super) last: u64,
    pub(super) every: u64,
}

impl TickRange {
    /// Ends at the last whole step of `every` ticks. An OBJ samples only the end, and events use only the two ends.
    pub fn new(format: Format, first: u64, ticks: u64, every: u64) -> Self {
        let every = if matches!(format, Format::Obj | Format::Events) { ticks } else { every }.max(1);
        let last = first.saturating_add(ticks / every * every);
        Self { first: if format == Format::Obj { last } else { first }, last, every }
    }

    pub fn pose(tick: u64) -> Self {
        Self { first: tick, last: tick, every: 1 }
    }

    pub fn first(self) -> u64 {
        self.first
    }

    pub fn last(self) -> u64 {
        self.last
    }

    pub fn frames(self) -> u64 {
        ((self.last - self.first) / self.every).saturating_add(1)
    }

    pub fn has_frame_at(self, tick: u64) -> bool {
        (self.first..=self.last).contains(&tick) && (tick - self.first).is_multiple_of(self.every)
    }
}
