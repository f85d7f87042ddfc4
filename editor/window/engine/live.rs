//! A project and the session that runs it. Every change reaches both or neither.

use super::hold::Hold;
use super::{Change, Placement, replays};
use halyard_runtime::project::Project;
use halyard_runtime::render::Renderer;
use halyard_runtime::replay::Recording;
use halyard_runtime::scene::Edit;
use halyard_runtime::session::Session;
use halyard_runtime::sim::{Input, TickOutcome};
use halyard_runtime::{Diagnostic, Gpu};
use std::collections::BTreeSet;
use std::path::Path;

pub struct Live {
    pub project: Project,
    pub session: Session,
    /// A drag that the document has taken and the simulation is following.
    hold: Option<Hold>,
    /// Every run that a restart ended, so that pressing Reset twice loses nothing.
    pub earlier: Vec<Recording>,
    /// Runs that were to be saved and could not be, by their place in `earlier`; the current one comes next.
    owed: BTreeSet<usize>,
    /// Whether the document has been edited since the current run was last saved.
    has_unsaved_edits: bool,
}

impl Live {
    pub fn new(gpu: &Gpu, project: Project) -> Result<Self, Diagnostic> {
        let session = Session::new(gpu, project.sources()).map_err(|problem| project.locate(problem))?;
        Ok(Self { project, session, hold: None, earlier: Vec::new(), owed: BTreeSet::new(), has_unsaved_edits: false })
    }

    pub fn step(&mut self) -> Result<TickOutcome, Diagnostic> {
        let followed = self.follow_hold();
        let mut outcome = self.session.step()?;
        // These are shown among the standing problems instead.
        outcome.problems.retain(|problem| self.session.simulation().script_faults().all(|fault| fault != problem));
        let problems = outcome.problems.into_iter().chain(followed.err());
        outcome.problems = problems.map(|problem| self.project.locate(problem)).collect();
        Ok(outcome)
    }

    /// What is wrong now: files that were refused, and scripts that failed as they ran.
    pub fn problems(&self) -> Vec<Diagnostic> {
        let faults = self.session.simulation().script_faults().map(|fault| self.project.locate(fault.clone()));
        self.project.problems().into_iter().chain(faults).collect()
    }

    pub fn restart(&mut self, gpu: &Gpu) -> Result<String, Diagnostic> {
        let fresh = Session::new(gpu, self.project.sources()).map_err(|problem| self.project.locate(problem))?;
        let ended = std::mem::replace(&mut self.session, fresh);
        self.hold = None;
        let ticks = ended.recording().ticks();
        if ticks == 0 {
            return Ok("Reset.".into());
        }
        self.earlier.push(ended.recording().clone());
        Ok(format!("Reset at tick {ticks}. That run can still be saved, from Earlier Runs."))
    }

    pub fn change(&mut self, change: Change, playing: bool) -> Result<(), Diagnostic> {
        if !matches!((&change, &self.hold), (Change::Drag(to), Some(hold)) if playing && to.len() == 1 && to[0].entity == hold.goal.entity)
        {
            self.catch_up()?;
            self.hold = None;
        }
        self.has_unsaved_edits |= matches!(change, Change::Drag(_) | Change::Jump(_) | Change::Material(..));
        match change {
            Change::Edit { edits, .. } => edits.into_iter().try_for_each(|edit| self.edit(edit)),
            Change::Input(input) => self.session.apply(&input),
            Change::Drag(mut to) if playing && to.len() == 1 => {
                let to = to.remove(0);
                self.project.edit(moved(to.clone()))?;
                self.hold = Some(Hold::new(to));
                Ok(())
            }
            Change::Drag(to) => to.into_iter().try_for_each(|to| self.edit(moved(to))),
            Change::Jump(to) => self.edit(moved(to)),
            Change::Material(name, material) => {
                let mut settings = Box::new(self.project.scene().settings.clone());
                settings.materials.insert(name, material);
                self.edit(Edit::Settings(settings))
            }
            Change::ReleasePins(entity) => self.session.apply(&Input::ReleasePins { entity }),
            Change::Cut(entity) => self.session.apply(&Input::Cut { entity }),
            Change::Reset(entity) => self.session.apply(&Input::Reset { entity }),
        }
    }

    /// Changes the document and the simulation, or neither.
    fn edit(&mut self, edit: Edit) -> Result<(), Diagnostic> {
        let inverse = self.project.edit(edit.clone())?;
        self.session.apply(&Input::Edits(vec![edit])).inspect_err(|_| _ = self.project.edit(inverse))
    }

    pub fn let_go(&mut self) {
        self.hold.iter_mut().for_each(|hold| hold.gripped = false);
    }

    /// Ends a glide at once, so that the simulation agrees with the document before anything else happens.
    pub fn catch_up(&mut self) -> Result<(), Diagnostic> {
        self.hold.take_if(|hold| !hold.has_arrived()).map_or(Ok(()), |hold| self.drag(hold.goal))
    }

    fn follow_hold(&mut self) -> Result<(), Diagnostic> {
        let next = self.hold.as_mut().and_then(|hold| hold.advance(self.session.simulation().world()));
        next.map_or(Ok(()), |next| self.drag(next))
    }

    /// If the simulation refuses, the document goes back to where the simulation has the entity.
    fn drag(&mut self, Placement { entity, position, rotation }: Placement) -> Result<(), Diagnostic> {
        let before = self.session.simulation().world().entities.get(entity.as_str()).map(|live| live.spec.clone());
        self.session.apply(&Input::Drag { entity, position, rotation }).inspect_err(|_| {
            self.hold = None;
            _ = before.map(|spec| {
                self.project.edit(Edit::Move {
                    entity: spec.name.clone(),
                    position: spec.position,
                    rotation: spec.rotation,
                })
            });
        })
    }

    /// Takes up what changed on disk. Returns the files reloaded, and a new renderer if shaders were among them.
    pub fn reload(&mut self, gpu: &Gpu) -> (Vec<String>, Option<Renderer>) {
        let mut renderer = None;
        let files = self.project.poll(|input| {
            let built = if let Input::Shaders(shaders) = input { Some(Renderer::new(gpu, shaders)?) } else { None };
            self.session.apply(input)?;
            renderer = built.or(renderer.take());
            Ok(())
        });
        (files, renderer)
    }

    pub fn save_replay(&mut self, earlier: Option<usize>) -> Result<String, Diagnostic> {
        self.save_run(earlier.unwrap_or(self.earlier.len()), None)
    }

    /// Saves what would otherwise be lost: runs whose saving failed, and edits that are in no file.
    pub fn save_on_closing(&mut self) -> Vec<Result<String, Diagnostic>> {
        _ = self.catch_up();
        if self.has_unsaved_edits && self.project.is_modified() && self.project.path().is_some() {
            self.owed.insert(self.earlier.len());
        }
        let owed = self.owed.clone();
        let save = |run| self.save_run(run, None).or_else(|_| self.save_run(run, Some(&std::env::temp_dir())));
        owed.into_iter().map(save).collect()
    }

    fn save_run(&mut self, run: usize, folder: Option<&Path>) -> Result<String, Diagnostic> {
        self.owed.insert(run);
        let recording = self.earlier.get(run).unwrap_or(self.session.recording());
        let path = replays::save(recording, self.project.path(), folder)?;
        self.owed.remove(&run);
        self.has_unsaved_edits &= run < self.earlier.len();
        Ok(format!("Saved the run up to tick {} as {}", recording.ticks(), path.display()))
    }
}

fn moved(Placement { entity, position, rotation }: Placement) -> Edit {
    Edit::Move { entity, position, rotation }
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::Vec3;
    use std::fs;

    #[test]
    fn closing_saves_edits_and_runs_whose_saving_failed_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let (scene, replays) = (folder.path().join("scene.ron"), folder.path().join("replays"));
        fs::write(&scene, r#"Scene(entities: [(name: "hook")])"#).unwrap();
        let gpu = Gpu::headless().unwrap();
        let mut live = Live::new(&gpu, Project::open(&scene, None).unwrap()).unwrap();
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
        live.change(Change::Jump(to.clone()), true).unwrap();
        let [edited] = &closed(&mut live)[..] else { panic!("one run holds the edit") };
        assert_eq!(Recording::load(edited.as_ref()).unwrap().last_inputs, [Input::Edits(vec![moved(to)])]);
        assert_eq!(closed(&mut live), [""; 0]);
    }
}
