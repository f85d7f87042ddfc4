//! A project and the session that runs it. Every change reaches both or neither.

use super::hold::Hold;
use super::{Change, Placement, replays};
use crate::undo::UndoableProject;
use halyard_runtime::project::Accept;
use halyard_runtime::render::Renderer;
use halyard_runtime::scene::Edit;
use halyard_runtime::simulation::session::Session;
use halyard_runtime::simulation::{Input, TickOutcome};
use halyard_runtime::{Diagnostic, Gpu};
use std::collections::BTreeSet;
use std::path::Path;

/// The gesture that every [`Change::Drag`] belongs to.
const DRAG: u64 = u64::MAX;

pub struct Live {
    pub project: UndoableProject,
    pub session: Session,
    /// Drags that the document has taken and the simulation is following.
    holds: Vec<Hold>,
    /// Whether a drag or a slider is still held.
    pub is_gesturing: bool,
    /// Runs that were to be saved and could not be, by their place among the earlier runs; the current one comes next.
    owed: BTreeSet<usize>,
}

impl Live {
    pub fn new(gpu: &Gpu, project: UndoableProject) -> Result<Self, Diagnostic> {
        let session = Session::new(gpu, project.sources()).map_err(|problem| project.locate(problem))?;
        Ok(Self { project, session, holds: Vec::new(), is_gesturing: false, owed: BTreeSet::new() })
    }

    pub fn step(&mut self) -> Result<TickOutcome, Diagnostic> {
        let followed = self.follow_holds();
        let mut outcome = self.session.step()?;
        // These are shown among the standing problems instead.
        outcome.problems.retain(|problem| self.session.simulation().script_faults().all(|fault| fault != problem));
        let problems = outcome.problems.into_iter().chain(followed.err());
        outcome.problems = problems.map(|problem| self.project.locate(problem)).collect();
        outcome.problems.retain(|problem| problem.is_error() || !self.project.problems().contains(problem));
        Ok(outcome)
    }

    /// What is wrong now: files that were refused, and scripts that failed as they ran.
    pub fn problems(&self) -> Vec<Diagnostic> {
        let faults = self.session.simulation().script_faults().map(|fault| self.project.locate(fault.clone()));
        let (faults, mut problems): (Vec<_>, _) = (faults.collect(), self.project.problems());
        // A line that has failed needs no warning that it might.
        let line = |problem: &Diagnostic| (problem.file.clone(), problem.location.as_ref().map(|at| at.line));
        problems.retain(|problem| problem.is_error() || faults.iter().all(|fault| line(fault) != line(problem)));
        problems.into_iter().chain(faults).chain(self.session.divergence().cloned()).collect()
    }

    pub fn restart(&mut self, gpu: &Gpu) -> Result<String, Diagnostic> {
        let ticks = self.session.recording().ticks();
        self.session.restart(gpu, self.project.sources()).map_err(|problem| self.project.locate(problem))?;
        self.holds.clear();
        if ticks == 0 {
            return Ok("Reset.".into());
        }
        Ok(format!("Reset at tick {ticks}. That run can still be saved, from the File menu."))
    }

    pub fn change(&mut self, change: Change, playing: bool) -> Result<(), Diagnostic> {
        self.is_gesturing |= matches!(change, Change::Drag(_) | Change::Edit { gesture: Some(_), .. });
        match change {
            Change::Drag(places) => {
                let label = match &places[..] {
                    [only] => format!("Move {}", only.entity),
                    _ => format!("Move {} entities", places.len()),
                };
                let edits = places.into_iter().map(moved).collect();
                self.gliding(playing, |project, accept| project.edit(&label, edits, Some(DRAG), accept))
            }
            Change::Edit { label, edits, gesture } => {
                self.jumping(|project, accept| project.edit(&label, edits, gesture, accept))
            }
            Change::Input(Input::Edits(edits)) => {
                self.jumping(|project, accept| project.edit("Edit", edits, None, accept))
            }
            Change::Input(input) => self.jumping(|_, accept| accept(&input)),
        }
    }

    /// Changes the project, and the simulation at once.
    pub fn jumping(
        &mut self,
        change: impl FnOnce(&mut UndoableProject, Accept) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        self.catch_up()?;
        self.holds.clear();
        change(&mut self.project, &mut |input| self.session.apply(input))
    }

    /// Changes the project by moves alone, which the simulation follows over the next ticks if it is playing.
    fn gliding(
        &mut self,
        playing: bool,
        change: impl FnOnce(&mut UndoableProject, Accept) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        if !playing || self.session.is_in_past() {
            return self.jumping(change);
        }
        change(&mut self.project, &mut |input| {
            let edits = match input {
                Input::Edits(edits) if edits.iter().all(|edit| matches!(edit, Edit::Move { .. })) => edits,
                // Giving up the drag of a prefab's part takes back an override.
                _ => {
                    self.holds.clear();
                    return self.session.apply(input);
                }
            };
            for edit in edits.iter().cloned() {
                if let Edit::Move { entity, position, rotation } = edit {
                    self.holds.retain(|hold| hold.goal.entity != entity);
                    self.holds.push(Hold::new(Placement { entity, position, rotation }));
                }
            }
            Ok(())
        })
    }

    pub fn let_go(&mut self) {
        self.project.end_gesture();
        self.is_gesturing = false;
        self.holds.iter_mut().for_each(|hold| hold.gripped = false);
    }

    pub fn cancel(&mut self, playing: bool) -> Result<(), Diagnostic> {
        let is_drag = self.holds.iter().any(|hold| hold.gripped);
        let cancelled = self.gliding(playing && is_drag, |project, accept| project.cancel(accept));
        self.let_go();
        cancelled
    }

    /// Ends glides at once, so that the simulation agrees with the document before anything else happens.
    pub fn catch_up(&mut self) -> Result<(), Diagnostic> {
        let goals = self.holds.extract_if(.., |hold| !hold.has_arrived()).map(|hold| hold.goal).collect();
        self.drag(goals)
    }

    /// Before a seek, after which a hand that still grips would branch the run.
    pub fn drop_holds(&mut self) -> Result<(), Diagnostic> {
        self.jumping(|_, _| Ok(()))
    }

    fn follow_holds(&mut self) -> Result<(), Diagnostic> {
        let world = self.session.simulation().world();
        let next = self.holds.iter_mut().filter_map(|hold| hold.advance(world)).collect();
        self.drag(next)
    }

    fn drag(&mut self, places: Vec<Placement>) -> Result<(), Diagnostic> {
        let mut inputs = places.into_iter().map(|Placement { entity, position, rotation }| Input::Drag {
            entity,
            position,
            rotation,
        });
        inputs.try_for_each(|input| self.session.apply(&input)).inspect_err(|_| self.holds.clear())
    }

    /// Does something that may take up changes on disk. Also returns a new renderer if shaders were among them.
    pub fn reloading<T>(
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
    pub fn save_on_closing(&mut self) -> Vec<Result<String, Diagnostic>> {
        let owed = self.owed.clone();
        let save = |run| self.save_run(run, None).or_else(|_| self.save_run(run, Some(&std::env::temp_dir())));
        owed.into_iter().map(save).collect()
    }

    fn save_run(&mut self, run: usize, folder: Option<&Path>) -> Result<String, Diagnostic> {
        self.owed.insert(run);
        let earlier = self.session.earlier_run(run);
        let recording = earlier.as_ref().unwrap_or(self.session.recording());
        let path = replays::save(recording, self.project.path(), folder)?;
        self.owed.remove(&run);
        let note = self.project.outside_files_note(recording).map(|note| format!("\n{note}")).unwrap_or_default();
        Ok(format!("Saved the run up to tick {} as {}{note}", recording.ticks(), path.display()))
    }
}

fn moved(Placement { entity, position, rotation }: Placement) -> Edit {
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
        let mut live = Live::new(&gpu, halyard_runtime::Project::open(&scene).unwrap().into()).unwrap();
        let closed = |live: &mut Live| -> Vec<_> {
            let path = |said: String| said.split_once(" as ").unwrap().1.to_owned();
            live.save_on_closing().into_iter().map(|saved| path(saved.unwrap())).collect()
        };
        live.step().unwrap();
        assert_eq!(closed(&mut live), [""; 0]);

        fs::write(&replays, "in the way").unwrap();
        live.save_replay(None).unwrap_err();
        live.restart(&gpu).unwrap();
        let [rescued] = &closed(&mut live)[..] else { panic!("one run was to be saved") };
        assert_eq!(Recording::load(rescued.as_ref()).unwrap().ticks(), 1);
        [Path::new(rescued), &replays].into_iter().for_each(|file| fs::remove_file(file).unwrap());

        let to = Placement { entity: "hook".into(), position: Vec3::Y, rotation: Vec3::ZERO };
        live.change(Change::Drag(vec![to]), true).unwrap();
        assert_eq!(closed(&mut live), [""; 0]);
    }
}
