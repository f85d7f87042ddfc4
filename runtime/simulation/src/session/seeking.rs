//! Going to any tick of a recording: back to a snapshot, then forward through the recorded inputs.

use super::Snapshots;
use crate::TickOutcome;
use halyard_core::Diagnostic;

/// A run that can go to any recorded tick: a [`Session`](super::Session) or a [`Playback`](crate::replay::Playback).
pub trait Seekable {
    /// The current tick.
    fn tick(&self) -> u64;

    /// The length of the recording.
    fn recorded_ticks(&self) -> u64;

    /// The snapshots that seeks start from.
    fn snapshots(&mut self) -> &mut Snapshots;

    /// Restores the last snapshot at or before `tick`, unless the current state is nearer.
    fn restore_nearest_snapshot(&mut self, tick: u64) -> Result<(), Diagnostic>;

    /// Runs the next tick as it was recorded, or returns `None` at the end.
    fn step_recorded(&mut self) -> Result<Option<TickOutcome>, Diagnostic>;

    /// Goes to `tick`, or to the end of the recording if that is earlier. The outcomes of the ticks on the way are
    /// discarded.
    fn seek(&mut self, tick: u64) -> Result<(), Diagnostic> {
        self.restore_nearest_snapshot(tick)?;
        while self.tick() < tick && self.step_recorded()?.is_some() {}
        Ok(())
    }
}
