//! Seeking in a replay. Its snapshots are taken as it plays, so the first visit to a tick has to run all the way there.

use super::Playback;
use crate::Input;
use crate::TickOutcome;
use crate::session::{Seekable, Snapshots};
use halyard_core::Diagnostic;

impl Seekable for Playback {
    fn tick(&self) -> u64 {
        self.played as u64
    }

    fn recorded_ticks(&self) -> u64 {
        self.recording.ticks()
    }

    fn snapshots(&mut self) -> &mut Snapshots {
        &mut self.snapshots
    }

    fn leap_towards(&mut self, tick: u64) -> Result<(), Diagnostic> {
        if self.snapshots.restore(tick, &mut self.simulation, &mut self.witness)? {
            (self.played, self.has_taken_inputs, self.unexplained) =
                (self.simulation.world().tick as usize, false, None);
            let inputs = self.recording.timeline[..self.played].iter().flat_map(|tick| &tick.inputs);
            let last = inputs.rev().find_map(|input| if let Input::Shaders(last) = input { Some(last) } else { None });
            self.shaders = last.unwrap_or(&self.recording.start.sources.shaders).clone();
        }
        Ok(())
    }

    fn retrace(&mut self) -> Result<Option<TickOutcome>, Diagnostic> {
        if !self.has_taken_inputs {
            self.snapshots.offer(&self.simulation, &self.witness)?;
        }
        self.step()
    }
}
