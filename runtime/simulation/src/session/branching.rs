//! Branching: an input in the past replaces the recorded future. No work is lost: the latest scene, scripts and shaders
//! are carried over, and the old future is kept, with its markers, as an earlier run.

use super::{Seekable, Session};
use crate::Input;
use halyard_core::Diagnostic;
use std::collections::{BTreeMap, BTreeSet};
use std::mem;

/// Whether it changes what was authored, rather than acting on the run.
pub fn is_authoring(input: &Input) -> bool {
    matches!(input, Input::Edits(_) | Input::Drag { .. } | Input::Assets { .. } | Input::Scripts(_) | Input::Shaders(_))
}

impl Session {
    /// In the past, ends the recording at the current tick, and goes on with the latest scene, scripts and shaders.
    pub fn branch_here(&mut self) -> Result<(), Diagnostic> {
        if self.is_in_past() { self.branch(None) } else { Ok(()) }
    }

    /// The script files in force at this tick that the recording later changes or drops.
    pub fn outdated_scripts(&self) -> Vec<String> {
        let mut future = (self.tick() + 1..=self.recording.ticks()).flat_map(|tick| self.inputs_at(tick));
        let Some(Input::Scripts(latest)) = future.rfind(|input| matches!(input, Input::Scripts(_))) else {
            return Vec::new();
        };
        let files = self.simulation.scripts().sources().files.iter();
        files.filter(|(name, text)| latest.files.get(*name) != Some(text)).map(|(name, _)| name.clone()).collect()
    }

    /// Ends the recording at the current tick, and applies `input` there. If anything is refused, nothing changes.
    pub(super) fn branch(&mut self, input: Option<&Input>) -> Result<(), Diagnostic> {
        let tick = self.tick();
        let loop_range = self.loop_range.clone().filter(|range| tick < range.end);
        let mut inputs = match &self.later {
            Some(later) => self.later_authoring(later, input),
            None => self.latest_sources().into_iter().chain(input.cloned()).collect(),
        };
        if loop_range.is_none() {
            let end = inputs.len() - usize::from(input.is_some());
            inputs.splice(end..end, self.releases());
        }
        let before = self.simulation.snapshot()?;
        if let Err(refusal) = inputs.iter().try_for_each(|input| self.simulation.apply(input)) {
            return self.simulation.restore(&before).and(Err(refusal));
        }

        let mut queued = BTreeMap::new();
        if let Some(range) = &loop_range {
            queued = mem::take(&mut self.queued);
            for later in tick + 1..=self.recording.ticks().min(range.end - 1) {
                let is_from_replay = |input| self.later.as_ref().is_some_and(|it| it.has(later, input));
                let actions = self.inputs_at(later).iter().filter(|it| !is_authoring(it) && !is_from_replay(it));
                actions.for_each(|action| queued.entry(later).or_insert_with(Vec::new).push(action.clone()));
            }
        }
        let taken = self.inputs_at(tick).to_vec();
        self.earlier.split(&mut self.recording, tick);
        self.recording.truncate(tick);
        self.recording.last_inputs = [taken, inputs].concat();
        self.snapshots.remove_from(tick);
        self.later.iter_mut().for_each(|later| later.note_branch(tick));
        self.branched_at = Some(self.branched_at.map_or(tick, |earlier| earlier.min(tick)));
        (self.queued, self.latest, self.divergence) = (queued, None, None);
        Ok(())
    }

    /// The inputs that bring the scene, assets, scripts and shaders of this tick to those at the end of the recording.
    fn latest_sources(&self) -> Vec<Input> {
        let future = || (self.tick() + 1..=self.recording.ticks()).flat_map(|tick| self.inputs_at(tick)).rev();
        let mut inputs = Vec::new();
        if let Some(latest) = &self.latest {
            let edits = self.simulation.document().edits_to(latest);
            match future().find(|input| matches!(input, Input::Assets { .. })) {
                Some(Input::Assets { files, .. }) => inputs.push(Input::Assets { files: files.clone(), edits }),
                _ => inputs.extend((!edits.is_empty()).then_some(Input::Edits(edits))),
            }
        }
        inputs.extend(future().find(|input| matches!(input, Input::Scripts(_))).cloned());
        inputs.extend(future().find(|input| matches!(input, Input::Shaders(_))).cloned());
        inputs
    }

    /// Inputs that release the grab and the keys held at this tick, whose recorded releases are about to be discarded.
    /// Those that a replay's later inputs will release stay held.
    pub(super) fn releases(&self) -> Vec<Input> {
        let (mut is_grabbing, mut keys) = (false, BTreeSet::new());
        for input in (0..=self.tick()).flat_map(|tick| self.inputs_at(tick)) {
            match input {
                Input::Grab { .. } => is_grabbing = true,
                Input::Release => is_grabbing = false,
                Input::Key { key, is_down: true } => _ = keys.insert(key),
                Input::Key { key, is_down: false } => _ = keys.remove(key),
                _ => {}
            }
        }
        let keys = keys.into_iter().map(|key| Input::Key { key: key.clone(), is_down: false });
        let later = self.later.as_ref().filter(|later| later.is_on());
        let is_due = |release: &Input| later.is_some_and(|it| it.after(self.tick()).any(|(_, input)| input == release));
        keys.chain(is_grabbing.then_some(Input::Release)).filter(|release| !is_due(release)).collect()
    }
}
