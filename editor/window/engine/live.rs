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

pub struct Live {
    pub project: Project,
    pub session: Session,
    /// A drag that the document has taken and the simulation is following.
    hold: Option<Hold>,
    /// Every run that a restart ended, so that pressing Reset twice loses nothing.
    pub earlier: Vec<Recording>,
}

impl Live {
    pub fn new(gpu: &Gpu, project: Project) -> Result<Self, Diagnostic> {
        let session = Session::new(gpu, project.sources()).map_err(|problem| project.locate(problem))?;
        Ok(Self { project, session, hold: None, earlier: Vec::new() })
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
        if !matches!((&change, &self.hold), (Change::Drag(to), Some(hold)) if playing && to.entity == hold.goal.entity)
        {
            self.catch_up()?;
            self.hold = None;
        }
        match change {
            Change::Drag(to) if playing => {
                self.project.edit(moved(to.clone()))?;
                self.hold = Some(Hold::new(to));
                Ok(())
            }
            Change::Drag(to) | Change::Jump(to) => self.edit(moved(to)),
            Change::Material(name, material) => {
                let mut settings = Box::new(self.project.scene().settings.clone());
                settings.materials.insert(name, material);
                self.edit(Edit::Settings(settings))
            }
            Change::ReleasePins(entity) => self.session.apply(&Input::ReleasePins { entity }),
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
            _ = before.map(|spec| self.project.edit(Edit::Replace(spec)));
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

    pub fn save_replay(&self, earlier: Option<usize>) -> Result<String, Diagnostic> {
        let recording = earlier.and_then(|index| self.earlier.get(index)).unwrap_or(self.session.recording());
        let path = replays::save(recording, self.project.path())?;
        Ok(format!("Saved the run up to tick {} as {}", recording.ticks(), path.display()))
    }
}

fn moved(Placement { entity, position, rotation }: Placement) -> Edit {
    Edit::Move { entity, position, rotation }
}
