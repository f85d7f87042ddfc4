//! A project and the session that simulates it. Every change is applied to both or to neither.

use super::recorded_drags::RecordedDrags;
use super::refit::Refit;
use super::smoothed_drag::SmoothedDrag;
use super::{Change, Placement, rebase, replays};
use crate::undo::UndoableProject;
use crate::window::keying::{has_transform_track, keyed_moves};
use crate::window::placement::placement;
use halyard_runtime::project::Accept;
use halyard_runtime::render::Renderer;
use halyard_runtime::scene::Edit;
use halyard_runtime::scene::{Entity, Scene};
use halyard_runtime::simulation::session::Session;
use halyard_runtime::simulation::{Input, TickOutcome};
use halyard_runtime::{Diagnostic, Gpu};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

/// The gesture that every [`Change::Drag`] belongs to.
const DRAG_GESTURE: u64 = u64::MAX;

pub struct LiveRun {
    pub project: UndoableProject,
    pub session: Session,
    /// Drags that are already in the document, and that the simulation is still catching up with.
    drags: Vec<SmoothedDrag>,
    recorded_drags: RecordedDrags,
    /// Whether a drag or a slider is still held.
    pub is_gesturing: bool,
    /// For the moves of the open gesture, if it began while paused.
    refit: Option<Refit>,
    /// The open gesture, and the base of its next edits.
    gesture_base: Option<(u64, Scene)>,
    /// Runs whose save failed, as indices into the earlier runs. The current run has the next index.
    unsaved_runs: BTreeSet<usize>,
}

impl LiveRun {
    pub fn new(gpu: &Gpu, project: UndoableProject) -> Result<Self, Diagnostic> {
        let session = Session::new(gpu, project.sources()).map_err(|problem| project.locate(problem))?;
        Ok(Self {
            project,
            session,
            drags: Vec::new(),
            recorded_drags: RecordedDrags::default(),
            is_gesturing: false,
            refit: None,
            gesture_base: None,
            unsaved_runs: BTreeSet::new(),
        })
    }

    pub fn step(&mut self) -> Result<TickOutcome, Diagnostic> {
        let advanced = self.advance_drags();
        let mut outcome = self.session.step()?;
        // Script faults are listed by `problems` instead.
        outcome.problems.retain(|problem| self.session.simulation().script_faults().all(|fault| fault != problem));
        let problems = outcome.problems.into_iter().chain(advanced.err());
        outcome.problems = problems.map(|problem| self.project.locate(problem)).collect();
        outcome.problems.retain(|problem| problem.is_error() || !self.project.problems().contains(problem));
        Ok(outcome)
    }

    /// The active problems: files that failed to load, script faults, and a divergence from the recording.
    pub fn problems(&self) -> Vec<Diagnostic> {
        let dated = |mut fault: Diagnostic| {
            if fault.file.as_ref().is_some_and(|file| self.session.outdated_scripts().contains(file)) {
                fault.cause = format!("in an earlier version of this file: {}", fault.cause);
                fault.remedy = "to play your current files, click Run from Here on the timeline".into();
            }
            self.project.locate(fault)
        };
        let faults = self.session.simulation().script_faults().cloned().map(dated);
        let (faults, mut problems): (Vec<_>, _) = (faults.collect(), self.project.problems());
        // Drop warnings about lines that have already faulted.
        let line = |problem: &Diagnostic| (problem.file.clone(), problem.location.as_ref().map(|at| at.line));
        problems.retain(|problem| problem.is_error() || faults.iter().all(|fault| line(fault) != line(problem)));
        problems.into_iter().chain(faults).chain(self.session.divergence().cloned()).collect()
    }

    pub fn restart(&mut self, gpu: &Gpu) -> Result<String, Diagnostic> {
        let ticks = self.session.recording().ticks();
        if self.session.later_inputs().is_some() {
            self.clear_drags()?;
        }
        self.session.restart(gpu, self.project.sources()).map_err(|problem| self.project.locate(problem))?;
        self.drags.clear();
        self.recorded_drags.end_run();
        if ticks == 0 {
            return Ok("Reset.".into());
        }
        Ok(format!("Reset at tick {ticks}. That run can still be saved, from the File menu."))
    }

    pub fn change(&mut self, change: Change, playing: bool) -> Result<(), Diagnostic> {
        let is_gesture = matches!(change, Change::Drag(_) | Change::Edit { gesture: Some(_), .. });
        if playing || !is_gesture || !self.is_gesturing {
            self.refit = (!playing).then(|| Refit::new(self.project.scene().clone()));
        }
        self.is_gesturing |= is_gesture;
        match change {
            Change::Drag(placements) => {
                let label = match &placements[..] {
                    [only] => format!("Move {}", only.entity),
                    _ => format!("Move {} entities", placements.len()),
                };
                for goal in placements.iter().filter(|_| playing) {
                    let authored = self.authored_placement(&goal.entity);
                    authored.into_iter().for_each(|authored| self.recorded_drags.note_goal(authored, goal.clone()));
                }
                let edits = placements.into_iter().map(move_edit).collect();
                let edits = self.refitted(if playing { edits } else { self.keyed(edits) });
                self.apply_smoothed(playing, |project, accept| project.edit(&label, edits, Some(DRAG_GESTURE), accept))
            }
            Change::Edit { label, mut edits, gesture, base } => {
                if let Some(base) = base {
                    self.finish_drags()?;
                    let next = gesture.map(|gesture| (gesture, rebase::after(&edits, &base)));
                    let last = std::mem::replace(&mut self.gesture_base, next).filter(|last| Some(last.0) == gesture);
                    let (base, world) =
                        (last.as_ref().map_or(&*base, |last| &last.1), self.session.simulation().world());
                    // The simulation's parts lag the document while files are being read.
                    let parts = if self.project.awaits_files() { &Default::default() } else { &*world.parts };
                    edits = rebase::rebased(edits, base, self.project.scene(), parts);
                }
                let edits = self.refitted(self.keyed(edits));
                self.apply_now(|project, accept| project.edit(&label, edits, gesture, accept))
            }
            Change::Input(Input::Edits(edits)) => {
                self.apply_now(|project, accept| project.edit("Edit", edits, None, accept))
            }
            Change::Input(input) => self.apply_now(|_, accept| accept(&input)),
        }
    }

    /// Finds prefab parts too.
    fn authored(&self, name: &str) -> Option<&Arc<Entity>> {
        let own = self.project.scene().entities.iter().find(|entity| entity.name == name);
        own.or_else(|| self.session.simulation().world().parts.get(name))
    }

    /// A prefab's part is known only as the simulation has it, which lags a drag.
    fn authored_placement(&self, name: &str) -> Option<Placement> {
        let is_part = || self.project.scene().instance_containing(name).is_some();
        let dragged = self.drags.iter().find(|drag| drag.goal.entity == name).filter(|_| is_part());
        let of = |entity: &Arc<Entity>| Placement {
            entity: name.into(),
            position: entity.position,
            rotation: entity.rotation,
        };
        dragged.map(|drag| drag.goal.clone()).or_else(|| self.authored(name).map(of))
    }

    fn keyed(&self, edits: Vec<Edit>) -> Vec<Edit> {
        keyed_moves(edits, (&self.project.scene().settings, self.session.simulation().world()), |name| {
            self.authored(name)
        })
    }

    pub fn has_recorded_drag(&self) -> bool {
        !self.is_gesturing && self.recorded_drags.entities(|name| self.authored_placement(name)).next().is_some()
    }

    pub fn keep_drags(&mut self) -> Result<(), Diagnostic> {
        let entities = self.recorded_drags.entities(|name| self.authored_placement(name)).collect();
        self.keep(entities, None)
    }

    /// Ends the open gesture. A drag of an entity that has tracks goes into them, since they would undo it.
    pub fn release(&mut self) -> Result<(), Diagnostic> {
        let settings = &self.session.simulation().world().settings;
        let tracked = self.drags.iter().filter(|drag| drag.is_held && has_transform_track(settings, &drag.goal.entity));
        let kept = self.keep(tracked.map(|drag| drag.goal.entity.clone()).collect(), Some(DRAG_GESTURE));
        self.end_gesture();
        kept
    }

    fn keep(&mut self, entities: Vec<String>, gesture: Option<u64>) -> Result<(), Diagnostic> {
        if entities.is_empty() {
            return Ok(());
        }
        // The tracks take over the ticks that a smoothed drag has left.
        let world = self.session.simulation().world().clone();
        for drag in self.drags.extract_if(.., |drag| entities.contains(&drag.goal.entity)) {
            let Some(live) = world.entities.get(drag.goal.entity.as_str()) else { continue };
            let from = placement(&world, live, live.world_from_local);
            for (tick, to) in (world.tick..).zip(drag.remaining(&from)) {
                self.recorded_drags.record(tick, &from, &to, live.spec.is_dynamic());
            }
        }
        let edits = self.recorded_drags.take_as_tracks(&entities, self.project.scene().settings.clone(), &world);
        self.apply_now(|project, accept| project.edit("Keep drag as a track", edits, gesture, accept))
    }

    fn refitted(&mut self, edits: Vec<Edit>) -> Vec<Edit> {
        match &mut self.refit {
            Some(refit) => refit.extend(edits, self.project.scene()),
            None => edits,
        }
    }

    /// Applies a change to the project and the simulation at once.
    pub fn apply_now(
        &mut self,
        change: impl FnOnce(&mut UndoableProject, Accept) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        self.finish_drags()?;
        self.drags.clear();
        change(&mut self.project, &mut |input| self.session.apply(input))
    }

    /// Applies a change made only of moves. While playing, the simulation follows them over the next ticks.
    fn apply_smoothed(
        &mut self,
        playing: bool,
        change: impl FnOnce(&mut UndoableProject, Accept) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        if !playing || self.session.is_in_past() {
            return self.apply_now(change);
        }
        change(&mut self.project, &mut |input| {
            let edits = match input {
                Input::Edits(edits) if edits.iter().all(|edit| matches!(edit, Edit::Move { .. })) => edits,
                // Cancelling the drag of a prefab part removes an override, which is not a move.
                _ => {
                    self.drags.clear();
                    return self.session.apply(input);
                }
            };
            for edit in edits.iter().cloned() {
                if let Edit::Move { entity, position, rotation } = edit {
                    self.drags.retain(|drag| drag.goal.entity != entity);
                    self.drags.push(SmoothedDrag::new(Placement { entity, position, rotation }));
                }
            }
            Ok(())
        })
    }

    fn end_gesture(&mut self) {
        self.project.end_gesture();
        (self.is_gesturing, self.gesture_base) = (false, None);
        self.drags.iter_mut().for_each(|drag| drag.is_held = false);
    }

    pub fn cancel(&mut self, playing: bool) -> Result<(), Diagnostic> {
        let is_drag = self.drags.iter().any(|drag| drag.is_held);
        let cancelled = self.apply_smoothed(playing && is_drag, |project, accept| project.cancel(accept));
        self.end_gesture();
        cancelled
    }

    /// Completes smoothed drags at once, so that the simulation agrees with the document.
    pub fn finish_drags(&mut self) -> Result<(), Diagnostic> {
        let goals = self.drags.extract_if(.., |drag| !drag.has_arrived()).map(|drag| drag.goal).collect();
        self.send_drags(goals)
    }

    /// Call before a seek, after which a drag that is still held would branch the run.
    pub fn clear_drags(&mut self) -> Result<(), Diagnostic> {
        self.apply_now(|_, _| Ok(()))
    }

    fn advance_drags(&mut self) -> Result<(), Diagnostic> {
        let world = self.session.simulation().world();
        let next: Vec<_> = self.drags.iter_mut().filter_map(|drag| drag.advance(world)).collect();
        for (to, live) in next.iter().filter_map(|to| Some((to, world.entities.get(to.entity.as_str())?))) {
            let from = placement(world, live, live.world_from_local);
            self.recorded_drags.record(world.tick, &from, to, live.spec.is_dynamic());
        }
        self.send_drags(next)
    }

    fn send_drags(&mut self, placements: Vec<Placement>) -> Result<(), Diagnostic> {
        let mut inputs = placements.into_iter().map(|Placement { entity, position, rotation }| Input::Drag {
            entity,
            position,
            rotation,
        });
        inputs.try_for_each(|input| self.session.apply(&input)).inspect_err(|_| self.drags.clear())
    }

    /// Runs `work`, which may reload files. Also returns a new renderer if shaders were reloaded.
    pub fn with_reload<T>(
        &mut self,
        gpu: &Gpu,
        work: impl FnOnce(&mut UndoableProject, Accept) -> T,
    ) -> (T, Option<Renderer>) {
        let mut renderer = None;
        let outcome = work(&mut self.project, &mut |input| {
            let built = if let Input::Shaders(shaders) = input { Some(Renderer::new(gpu, shaders)?) } else { None };
            self.session.apply(input)?;
            renderer = built.or(renderer.take());
            Ok(())
        });
        (outcome, renderer)
    }

    pub fn save_replay(&mut self, earlier: Option<usize>) -> Result<String, Diagnostic> {
        self.save_run(earlier.unwrap_or(self.session.earlier_runs().len()), None)
    }

    /// Tries again to save the runs whose saving failed.
    pub fn retry_failed_saves(&mut self) -> Vec<Result<String, Diagnostic>> {
        let unsaved_runs = self.unsaved_runs.clone();
        let save = |run| self.save_run(run, None).or_else(|_| self.save_run(run, Some(&std::env::temp_dir())));
        unsaved_runs.into_iter().map(save).collect()
    }

    fn save_run(&mut self, run: usize, folder: Option<&Path>) -> Result<String, Diagnostic> {
        self.unsaved_runs.insert(run);
        let earlier = self.session.earlier_run(run);
        let recording = earlier.as_ref().unwrap_or(self.session.recording());
        let path = replays::save(recording, self.project.path(), folder)?;
        self.unsaved_runs.remove(&run);
        let note = self.project.outside_files_note(recording).map(|note| format!("\n{note}")).unwrap_or_default();
        Ok(format!("Saved the run up to tick {} as {}{note}", recording.ticks(), path.display()))
    }
}

fn move_edit(Placement { entity, position, rotation }: Placement) -> Edit {
    Edit::Move { entity, position, rotation }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::Vec3;
    use halyard_runtime::simulation::replay::Recording;
    use std::fs;

    #[test]
    fn closing_saves_runs_whose_saving_failed_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let (scene, replays) = (folder.path().join("scene.ron"), folder.path().join("replays"));
        fs::write(&scene, r#"Scene(entities: [(name: "hook")])"#).unwrap();
        let gpu = Gpu::headless().unwrap();
        let mut live = LiveRun::new(&gpu, halyard_runtime::Project::open(&scene).unwrap().into()).unwrap();
        let closed = |live: &mut LiveRun| -> Vec<_> {
            let path = |message: String| message.split_once(" as ").unwrap().1.to_owned();
            live.retry_failed_saves().into_iter().map(|saved| path(saved.unwrap())).collect()
        };
        live.step().unwrap();
        assert_eq!(closed(&mut live), [""; 0]);

        fs::write(&replays, "in the way").unwrap();
        live.save_replay(None).unwrap_err();
        live.restart(&gpu).unwrap();
        let [retried] = &closed(&mut live)[..] else { panic!("one run was to be saved") };
        assert_eq!(Recording::load(retried.as_ref()).unwrap().ticks(), 1);
        [Path::new(retried), &replays].into_iter().for_each(|file| fs::remove_file(file).unwrap());

        let to = Placement { entity: "hook".into(), position: Vec3::Y, rotation: Vec3::ZERO };
        live.change(Change::Drag(vec![to]), true).unwrap();
        assert_eq!(closed(&mut live), [""; 0]);
    }
}
