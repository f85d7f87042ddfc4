//! Seeking in a replay. Its snapshots are taken as it plays, so the first visit to a tick has to run all the way there.

use super::Playback;
use crate::Input;
use crate::TickOutcome;
use crate::replay::overrides::check_usable;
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

    fn restore_nearest_snapshot(&mut self, tick: u64) -> Result<(), Diagnostic> {
        if self.snapshots.restore(tick, &mut self.simulation, &mut self.checksummer)? {
            (self.played, self.has_taken_inputs, self.unexplained) =
                (self.simulation.world().tick as usize, false, None);
            let inputs = self.recording.timeline[..self.played].iter().flat_map(|tick| &tick.inputs);
            let reloads = inputs.filter_map(|input| if let Input::Shaders(new) = input { Some(new) } else { None });
            let last = reloads.rev().find(|new| self.withheld.is_none() && check_usable(new, &self.unmatched).is_ok());
            self.shaders = last.unwrap_or(&self.initial_shaders).clone();
        }
        Ok(())
    }

    fn step_recorded(&mut self) -> Result<Option<TickOutcome>, Diagnostic> {
        if !self.has_taken_inputs {
            self.snapshots.capture_if_due(&self.simulation, &self.checksummer)?;
        }
        self.step()
    }
}
