//! What is being run: a project, which records itself and takes changes, or a replay, which only plays.

use super::{Change, Log, Message, Placement, replays};
use crate::window::Opened;
use halyard_runtime::project::Project;
use halyard_runtime::render::Renderer;
use halyard_runtime::replay::{Playback, Recording};
use halyard_runtime::scene::Edit;
use halyard_runtime::session::Session;
use halyard_runtime::sim::{Input, Simulation, TickOutcome};
use halyard_runtime::sources::ShaderSources;
use halyard_runtime::{Diagnostic, Gpu};

pub enum Stage {
    Live(Box<Live>),
    Replay(Box<Replay>),
}

pub struct Live {
    pub project: Project,
    session: Session,
    /// The run that the last restart ended.
    pub previous: Option<Recording>,
}

pub struct Replay {
    pub playback: Playback,
    /// Those that the window was last given a renderer for.
    shaders: ShaderSources,
}

impl Stage {
    pub fn open(gpu: &Gpu, opened: Opened) -> Result<(Self, Renderer), Diagnostic> {
        match opened {
            Opened::Project(project) => {
                let sources = project.sources();
                let renderer = Renderer::new(gpu, &sources.shaders).map_err(|problem| project.locate(problem))?;
                let session = Session::new(gpu, sources).map_err(|problem| project.locate(problem))?;
                Ok((Self::Live(Box::new(Live { project, session, previous: None })), renderer))
            }
            Opened::Replay(recording) => {
                let playback = Playback::new(gpu, recording)?;
                let shaders = playback.shaders().clone();
                let renderer = Renderer::new(gpu, &shaders)?;
                Ok((Self::Replay(Box::new(Replay { playback, shaders })), renderer))
            }
        }
    }

    pub fn watch(&mut self, wake: impl Fn() + Send + Sync + 'static, log: &mut Log) {
        let Self::Live(live) = self else { return };
        let watching = live.project.watch(wake);
        let note = match live.project.path() {
            Some(path) => format!("Playing {}. Saved scenes, scripts and shaders take effect at once.", path.display()),
            None => "Playing the built-in demo. `halyard new DIR` writes a project to edit.".into(),
        };
        log.add(0, watching.map_or_else(Message::Problem, |()| Message::Note(note)));
    }

    pub fn simulation(&mut self) -> &mut Simulation {
        match self {
            Self::Live(live) => live.session.simulation_mut(),
            Self::Replay(replay) => replay.playback.simulation_mut(),
        }
    }

    /// `None` at the end of a replay.
    pub fn step(&mut self) -> Result<Option<TickOutcome>, Diagnostic> {
        match self {
            Self::Live(live) => {
                let mut outcome = live.session.step()?;
                outcome.problems = outcome.problems.into_iter().map(|problem| live.project.locate(problem)).collect();
                Ok(Some(outcome))
            }
            Self::Replay(replay) => replay.playback.step(),
        }
    }

    pub fn restart(&mut self, gpu: &Gpu) -> Result<String, Diagnostic> {
        match self {
            Self::Live(live) => {
                let fresh =
                    Session::new(gpu, live.project.sources()).map_err(|problem| live.project.locate(problem))?;
                let ended = std::mem::replace(&mut live.session, fresh);
                let ticks = ended.recording().ticks();
                if ticks == 0 {
                    return Ok("Reset.".into());
                }
                let replaced = live.previous.replace(ended.recording().clone());
                let instead = if replaced.is_some() { ", in place of the run before" } else { "" };
                Ok(format!("Reset. Save Previous Run keeps the last {ticks} ticks{instead}."))
            }
            Self::Replay(replay) => {
                replay.playback = Playback::new(gpu, replay.playback.recording().clone())?;
                Ok("Back at the start of the replay.".into())
            }
        }
    }

    /// A renderer for the shaders that a replay has just come to, if it has.
    pub fn replayed_renderer(&mut self, gpu: &Gpu) -> Result<Option<Renderer>, Diagnostic> {
        match self {
            Self::Replay(replay) if replay.shaders != *replay.playback.shaders() => {
                replay.shaders = replay.playback.shaders().clone();
                Renderer::new(gpu, &replay.shaders).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub fn problems(&self) -> Vec<Diagnostic> {
        match self {
            Self::Live(live) => live.project.problems(),
            Self::Replay(replay) => {
                replay.playback.recording().damage.iter().chain(replay.playback.divergence()).cloned().collect()
            }
        }
    }
}

impl Live {
    pub fn change(&mut self, change: Change, playing: bool) -> Result<(), Diagnostic> {
        let moved = |Placement { entity, position, rotation }| Edit::Move { entity, position, rotation };
        match change {
            Change::Drag(to) if playing => {
                let Placement { entity, position, rotation } = to.clone();
                self.edit(moved(to), Some(Input::Drag { entity, position, rotation }))
            }
            Change::Drag(to) | Change::Jump(to) => self.edit(moved(to), None),
            Change::Material(name, material) => {
                let mut settings = Box::new(self.project.scene().settings.clone());
                settings.materials.insert(name, material);
                self.edit(Edit::Settings(settings), None)
            }
            Change::ReleasePins(entity) => self.session.apply(&Input::ReleasePins { entity }),
            Change::Reset(entity) => self.session.apply(&Input::Reset { entity }),
        }
    }

    /// Changes the document and the simulation, or neither. The simulation gets `input`, or else the edit itself.
    fn edit(&mut self, edit: Edit, input: Option<Input>) -> Result<(), Diagnostic> {
        let input = input.unwrap_or_else(|| Input::Edits(vec![edit.clone()]));
        let inverse = self.project.edit(edit)?;
        self.session.apply(&input).inspect_err(|_| _ = self.project.edit(inverse))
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

    pub fn save_replay(&self, previous: bool) -> Result<String, Diagnostic> {
        let recording = self.previous.as_ref().filter(|_| previous).unwrap_or(self.session.recording());
        let path = replays::save(recording, self.project.path())?;
        Ok(format!("Saved a replay of {} ticks to {}", recording.ticks(), path.display()))
    }
}
