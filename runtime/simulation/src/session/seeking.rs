//! Going to any tick of a recording: back to a snapshot, then forward through the recorded inputs.

use super::Snapshots;
use crate::TickOutcome;
use halyard_core::Diagnostic;

pub trait Seekable {
    fn tick(&self) -> u64;

    fn recorded_ticks(&self) -> u64;

    fn snapshots(&mut self) -> &mut Snapshots;

    /// Restores the best snapshot from which to reach `tick`, if that saves running.
    fn leap_towards(&mut self, tick: u64) -> Result<(), Diagnostic>;

    /// Runs the next tick as it was recorded, or returns `None` at the end.
    fn retrace(&mut self) -> Result<Option<TickOutcome>, Diagnostic>;

    /// Stops at the end of the recording. What the ticks on the way have to tell is not told again.
    fn seek(&mut self, tick: u64) -> Result<(), Diagnostic> {
        self.leap_towards(tick)?;
        while self.tick() < tick && self.retrace()?.is_some() {}
        Ok(())
    }
}
