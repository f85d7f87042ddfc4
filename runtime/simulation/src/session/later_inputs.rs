//! A session that branched from a replay, in which the replay's later inputs still happen at their ticks.
//!
//! They act on the run, as scripts do, and never reach the project. So the run has two authors, neither of whom saw the
//! other's changes: each input is rebased onto the run as it stands, and sets only the values that it changed.
//! Where both changed a value or a file, the project's holds, since that is the fix being tried.

use super::{Seekable, Session, branching};
use crate::Input;
use crate::replay::{Marker, Playback, Recording, apply_to_sources, rebase_input};
use halyard_core::Diagnostic;
use halyard_gpu::Gpu;
use halyard_scene::{Edit, Sources};
use std::collections::BTreeMap;
use std::mem;

/// The inputs of the replay that a session branched from.
pub struct LaterInputs {
    by_tick: BTreeMap<u64, Vec<RecordedInput>>,
    markers: Vec<Marker>,
    ticks: u64,
    is_on: bool,
    /// The project's sources, which have only the session's own changes.
    authored: Sources,
    /// For each tick that has such changes, the project's sources before them.
    authored_before: BTreeMap<u64, Sources>,
}

#[derive(Clone)]
struct RecordedInput {
    input: Input,
    /// The parts of the sender's sources that it replaced.
    replaced: Option<Box<Sources>>,
}

impl LaterInputs {
    fn new(replay: &Recording, authored: Sources) -> Self {
        let (mut sources, mut by_tick) = (replay.start.sources.clone(), BTreeMap::<_, Vec<_>>::new());
        let inputs = replay.timeline.iter().map(|tick| &tick.inputs).chain([&replay.last_inputs]);
        for (tick, inputs) in (0..).zip(inputs) {
            for input in inputs.iter().filter(|input| !matches!(input, Input::Shaders(_))) {
                let replaced = replaced_by(input, &sources).map(Box::new);
                by_tick.entry(tick).or_default().push(RecordedInput { input: input.clone(), replaced });
                apply_to_sources(&mut sources, input);
            }
        }
        let (markers, ticks) = (replay.markers.clone(), replay.ticks());
        Self { by_tick, markers, ticks, is_on: true, authored, authored_before: BTreeMap::new() }
    }

    /// The inputs that follow `tick`, each with its own tick.
    pub fn after(&self, tick: u64) -> impl Iterator<Item = (u64, &Input)> {
        self.by_tick.range(tick + 1..).flat_map(|(&tick, inputs)| inputs.iter().map(move |it| (tick, &it.input)))
    }

    /// The replay's markers. The session takes each over when it reaches its tick.
    pub fn markers(&self) -> &[Marker] {
        &self.markers
    }

    /// The length of the replay.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Whether they happen.
    pub fn is_on(&self) -> bool {
        self.is_on
    }

    pub(super) fn has(&self, tick: u64, input: &Input) -> bool {
        self.by_tick.get(&tick).is_some_and(|inputs| inputs.iter().any(|recorded| recorded.input == *input))
    }

    /// Call when the recording is cut at `tick`, where it then has every change of the project.
    pub(super) fn note_branch(&mut self, tick: u64) {
        if let Some((_, before)) = self.authored_before.split_off(&(tick + 1)).pop_first() {
            self.authored_before.entry(tick).or_insert(before);
        }
    }

    pub(super) fn note_authored(&mut self, tick: u64, input: &Input) {
        if branching::is_authoring(input) {
            self.authored_before.entry(tick).or_insert_with(|| self.authored.clone());
            apply_to_sources(&mut self.authored, input);
        }
    }

    /// Makes a recorded input leave alone the files and values that the project has changed.
    fn keep_fix(&self, input: &mut Input, mut current: Sources) {
        let (Some(old), new) = (self.authored_before.values().next(), &self.authored) else { return };
        if let Input::Scripts(scripts) = input {
            current.scripts.files.retain(|name, _| old.scripts.files.get(name) != new.scripts.files.get(name));
            return scripts.files.append(&mut current.scripts.files);
        }
        if let Input::Assets { files, .. } = input {
            current.assets.retain(|name, _| old.assets.get(name) != new.assets.get(name));
            files.append(&mut current.assets);
        }
        apply_to_sources(&mut current, input);
        let (Input::Edits(edits) | Input::Assets { edits, .. }) = input else { return };
        let mut fix = old.scene.edits_to(&new.scene);
        let remains = |name: &str| current.scene.entities.iter().any(|entity| entity.name == name);
        fix.retain(|own| {
            !matches!(own, Edit::Insert { .. })
                && entity_of(own).is_none_or(remains)
                && edits.iter().any(|edit| entity_of(edit) == entity_of(own))
        });
        let mut fix = Input::Edits(fix);
        rebase_input(&mut fix, old, &current);
        if let Input::Edits(fix) = fix {
            edits.extend(fix);
        }
    }
}

/// `None` for an edit of the scene as a whole.
fn entity_of(edit: &Edit) -> Option<&str> {
    match edit {
        Edit::Insert { entity, .. } | Edit::Replace(entity) => Some(&entity.name),
        Edit::Remove { entity }
        | Edit::Move { entity, .. }
        | Edit::Rename { entity, .. }
        | Edit::Reorder { entity, .. } => Some(entity),
        Edit::Settings(_) => None,
    }
}

fn replaced_by(input: &Input, sources: &Sources) -> Option<Sources> {
    let edits = match input {
        Input::Edits(edits) | Input::Assets { edits, .. } => edits,
        Input::Scripts(_) => return Some(Sources { scripts: sources.scripts.clone(), ..Sources::default() }),
        _ => return None,
    };
    let mut scene = sources.scene.clone();
    scene.entities.retain(|old| edits.iter().any(|edit| matches!(edit, Edit::Replace(new) if new.name == old.name)));
    scene.entities.shrink_to_fit();
    let assets = if matches!(input, Input::Assets { .. }) { sources.assets.clone() } else { BTreeMap::new() };
    Some(Sources { scene, assets, ..Sources::default() })
}

impl Session {
    /// Continues a replay from its current tick, as a run of the project whose sources are `authored`. This takes over
    /// its simulation and snapshots, so it must not have diverged or withheld shaders: see [`Self::repeating`].
    pub fn continuing(playback: Playback, authored: Sources) -> Self {
        let (simulation, mut recording, checksummer, mut snapshots) = playback.into_parts();
        let (tick, later) = (simulation.tick(), LaterInputs::new(&recording, authored));
        let taken = recording.timeline.get(tick as usize).map_or(&recording.last_inputs, |it| &it.inputs).clone();
        recording.truncate(tick);
        (recording.last_inputs, recording.allows_shaders) = (taken, true);
        (recording.crash, recording.damage, recording.file) = (None, None, None);
        snapshots.remove_from(tick);
        snapshots.note_taken_before_inputs();
        Self { checksummer, snapshots, later: Some(later), ..Self::of(simulation, recording) }
    }

    /// Starts a replay's run again at tick 0, with the shaders of `authored`. Stepping repeats its inputs. Also returns
    /// a warning for each input of tick 0 that was refused.
    pub fn repeating(gpu: &Gpu, replay: &Recording, authored: Sources) -> Result<(Self, Vec<Diagnostic>), Diagnostic> {
        let start = Sources { shaders: authored.shaders.clone(), ..replay.start.sources.clone() };
        let mut session = Self { later: Some(LaterInputs::new(replay, authored)), ..Self::new(gpu, start)? };
        let refusals = session.take_later_inputs();
        Ok((session, refusals))
    }

    /// `None` unless this session branched from a replay.
    pub fn later_inputs(&self) -> Option<&LaterInputs> {
        self.later.as_ref()
    }

    /// Chooses whether the replay's inputs happen from this tick on. In the past, this branches.
    pub fn set_later_inputs(&mut self, is_on: bool) -> Result<(), Diagnostic> {
        let Some(later) = &mut self.later else { return Ok(()) };
        match (mem::replace(&mut later.is_on, is_on) == is_on, self.is_in_past()) {
            (true, _) => Ok(()),
            (false, true) => self.branch(None),
            (false, false) => self.releases().iter().try_for_each(|release| self.apply(release)),
        }
    }

    /// Applies and records the replay's inputs of this tick, and returns a warning for each that was refused.
    pub(super) fn take_later_inputs(&mut self) -> Vec<Diagnostic> {
        let (tick, mut refusals) = (self.tick(), Vec::new());
        let Some(later) = &self.later else { return refusals };
        self.recording.markers.extend(later.markers.iter().find(|marker| marker.tick == tick).cloned());
        let due = later.by_tick.get(&tick).filter(|_| later.is_on).cloned().unwrap_or_default();
        for RecordedInput { mut input, replaced } in due {
            if let Some(replaced) = replaced {
                let current = self.current_sources();
                rebase_input(&mut input, &replaced, &current);
                self.later.iter().for_each(|later| later.keep_fix(&mut input, current.clone()));
            }
            match self.simulation.apply(&input) {
                Ok(()) => self.recording.last_inputs.push(input),
                Err(refusal) => refusals.push(Diagnostic::warning(
                    format!("an input of the replay was left out: {}", refusal.cause),
                    "undo the edit that it does not fit, or turn the later inputs off",
                )),
            }
        }
        refusals
    }

    /// An input from the project, rebased onto the run.
    pub(super) fn rebased(&self, input: &Input) -> Input {
        let mut input = input.clone();
        if let (Some(later), Input::Edits(_) | Input::Assets { .. } | Input::Scripts(_)) = (&self.later, &input) {
            rebase_input(&mut input, &later.authored, &self.current_sources());
        }
        input
    }

    /// The inputs that give this tick the project's later changes and then `input`, without the replay's.
    pub(super) fn later_authoring(&self, later: &LaterInputs, input: Option<&Input>) -> Vec<Input> {
        let old = later.authored_before.range(self.tick() + 1..).next().map_or(&later.authored, |(_, old)| old);
        let (new, mut current) = (&later.authored, self.current_sources());
        // The fix of an entity that the replay has yet to add is applied when it does.
        let mut edits = old.scene.edits_to(&new.scene);
        let has = |name: &str| current.scene.entities.iter().any(|entity| entity.name == name);
        edits.retain(|edit| matches!(edit, Edit::Insert { .. }) || entity_of(edit).is_none_or(has));
        let scene = match old.assets == new.assets {
            true => (!edits.is_empty()).then_some(Input::Edits(edits)),
            false => Some(Input::Assets { files: new.assets.clone(), edits }),
        };
        let scripts = (old.scripts != new.scripts).then(|| Input::Scripts(new.scripts.clone()));
        let shaders = (old.shaders != new.shaders).then(|| Input::Shaders(new.shaders.clone()));
        let carried = [scene, scripts, shaders].into_iter().flatten().map(|input| (input, old));
        let rebase = |(mut input, base): (Input, &Sources)| {
            rebase_input(&mut input, base, &current);
            apply_to_sources(&mut current, &input);
            input
        };
        carried.chain(input.map(|input| (input.clone(), new))).map(rebase).collect()
    }

    /// The scene, assets and scripts in force at this tick.
    fn current_sources(&self) -> Sources {
        let inputs = (0..=self.tick()).flat_map(|tick| self.inputs_at(tick));
        let reload = inputs.rev().find_map(|input| if let Input::Scripts(new) = input { Some(new) } else { None });
        Sources {
            scene: self.simulation.document().clone(),
            scripts: reload.unwrap_or(&self.recording.start.sources.scripts).clone(),
            assets: BTreeMap::clone(&self.simulation.world().assets),
            ..Sources::default()
        }
    }
}
