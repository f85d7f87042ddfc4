//! What the engine is running: a live project, which is recorded and can be edited, or a read-only replay.

use super::live::LiveRun;
use super::warm_up::PipelineWarmUp;
use super::{Log, Message};
use crate::window::Opened;
use halyard_runtime::physics::{Event, Frame};
use halyard_runtime::render::Renderer;
use halyard_runtime::scene::sources::ShaderSources;
use halyard_runtime::simulation::replay::{FrameSource, Playback, Recording};
use halyard_runtime::simulation::session::Seekable;
use halyard_runtime::simulation::view::Camera;
use halyard_runtime::simulation::{Simulation, TickOutcome};
use halyard_runtime::texture::WorldImages;
use halyard_runtime::{Diagnostic, Gpu};
use std::sync::Arc;

pub enum ActiveRun {
    Live(Box<LiveRun>),
    Replay(Box<ReplayRun>),
}

pub struct ReplayRun {
    pub playback: Playback,
    /// The shaders of the renderer that the window was last given.
    shaders: ShaderSources,
    events: Arc<Vec<Event>>,
}

/// The default value describes a live run.
#[derive(Clone, Default)]
pub struct ReplayStatus {
    /// The length of the replay. `None` in a live run.
    pub ticks: Option<u64>,
    /// The camera of the editor that recorded it.
    pub camera: Option<Camera>,
    /// The replay's changed shaders, while they are not allowed to run.
    pub withheld_shaders: Vec<String>,
    /// Which run is shown, once the simulation has diverged from the recording.
    pub showing: Option<FrameSource>,
    /// All the sender's events, unless what is shown is a run that has diverged from them.
    pub events: Option<Arc<Vec<Event>>>,
}

impl ActiveRun {
    pub fn open(gpu: &Gpu, opened: Opened) -> Result<(Self, Renderer), Diagnostic> {
        match opened {
            Opened::Project(project) => {
                let shaders = project.sources().shaders;
                let (live, renderer) = std::thread::scope(|scope| {
                    let building = scope.spawn(|| Renderer::new(gpu, &shaders));
                    (
                        LiveRun::new(gpu, project.into()),
                        building.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause)),
                    )
                });
                let live = live?;
                let renderer = renderer.map_err(|problem| live.project.locate(problem))?;
                Ok((Self::Live(Box::new(live)), renderer))
            }
            Opened::Replay(recording) => {
                let playback = Playback::new(gpu, recording)?;
                let shaders = playback.shaders().clone();
                let renderer = Renderer::new(gpu, &shaders)?;
                let events = Arc::new(playback.recording().events().cloned().collect());
                Ok((Self::Replay(Box::new(ReplayRun { playback, shaders, events })), renderer))
            }
        }
    }

    pub fn watch(&mut self, gpu: &Gpu, wake: impl Fn() + Send + Sync + 'static, log: &mut Log) {
        let Self::Live(live) = self else { return };
        let (warm_up, watching) = (PipelineWarmUp::new(gpu), live.project.watch(wake));
        live.project.prepare_shaders_with(move |sources| warm_up.prepare(sources));
        let note = match live.project.path() {
            Some(path) => format!("Playing {}. Saved scenes, scripts and shaders take effect at once.", path.display()),
            None => "This scene has no file yet. Save As gives it one.".into(),
        };
        log.add(0, watching.map_or_else(Message::Problem, |()| Message::Note(note)));
    }

    pub fn simulation(&mut self) -> &mut Simulation {
        match self {
            Self::Live(live) => live.session.simulation_mut(),
            Self::Replay(replay) => replay.playback.simulation_mut(),
        }
    }

    pub fn seekable(&mut self) -> &mut dyn Seekable {
        match self {
            Self::Live(live) => &mut live.session,
            Self::Replay(replay) => &mut replay.playback,
        }
    }

    pub fn recording(&self) -> &Recording {
        match self {
            Self::Live(live) => live.session.recording(),
            Self::Replay(replay) => replay.playback.recording(),
        }
    }

    pub fn frame(&mut self, copies_particles: bool) -> Frame {
        let frame = match self {
            Self::Live(live) => live.session.simulation_mut().frame_with(copies_particles),
            Self::Replay(replay) => replay.playback.frame(copies_particles),
        };
        frame.world.prepare_images();
        // Built here, because on the window's thread it would stall a slider drag.
        for terrain in frame.world.entities.values().filter_map(|entity| entity.spec.terrain.as_ref()) {
            std::sync::LazyLock::force(&terrain.geometry().normal_map);
        }
        frame
    }

    pub fn replay_status(&self) -> ReplayStatus {
        let Self::Replay(replay) = self else { return ReplayStatus::default() };
        let (playback, recording) = (&replay.playback, replay.playback.recording());
        let withheld = playback.withheld_shaders().map(|_| recording.changed_shaders());
        let showing = playback.divergence().map(|_| playback.frame_source());
        ReplayStatus {
            ticks: Some(recording.ticks()),
            camera: recording.camera,
            withheld_shaders: withheld.into_iter().flatten().map(Into::into).collect(),
            showing,
            events: (showing != Some(FrameSource::Simulated)).then(|| replay.events.clone()),
        }
    }

    /// `None` at the end of a replay.
    pub fn step(&mut self) -> Result<Option<TickOutcome>, Diagnostic> {
        match self {
            Self::Live(live) => live.step().map(Some),
            Self::Replay(replay) => replay.playback.step_recorded(),
        }
    }

    pub fn restart(&mut self, gpu: &Gpu) -> Result<String, Diagnostic> {
        match self {
            Self::Live(live) => live.restart(gpu),
            Self::Replay(replay) => {
                replay.playback.seek(0)?;
                Ok("Back at the start of the replay.".into())
            }
        }
    }

    /// Builds a new renderer if the replay's shaders have changed.
    pub fn updated_replay_renderer(&mut self, gpu: &Gpu) -> Result<Option<Renderer>, Diagnostic> {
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
            Self::Live(live) => live.problems(),
            Self::Replay(replay) => {
                let notice = replay.playback.divergence().or(replay.playback.withheld_shaders());
                replay.playback.recording().damage.iter().chain(notice).cloned().collect()
            }
        }
    }
}
