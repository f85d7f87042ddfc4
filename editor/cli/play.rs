//! `run`, `replay` and `render`: the commands that simulate with no window.
//!
//! However a run ends, by a failure or by Ctrl-C, it still gives its report, recording or picture.

use super::arguments::{Render, Replay, Run};
use super::params::{self, Setting};
use super::terminal::Terminal;
use super::watch::Watch;
use super::{Status, Stop, inputs, summary};
use crate::window::Opened;
use halyard_runtime::project::Project;
use halyard_runtime::replay::{Playback, Recording};
use halyard_runtime::report::Report;
use halyard_runtime::session::Session;
use halyard_runtime::sim::{Simulation, TickOutcome};
use halyard_runtime::{Diagnostic, Gpu, files, render, script};
use image::ImageEncoder;
use signal_hook::consts::{SIGINT, SIGTERM};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub fn run(options: &Run, shaders: Option<&Path>, params: &[Setting], terminal: &Terminal) -> Result<(), Stop> {
    let mut project = inputs::scene(&options.scene, shaders)?;
    params::set(&mut project, params)?;
    options.record.as_deref().map(inputs::check_replay_target).transpose()?;
    let watch = options.watch.then(|| Watch::new(&mut project)).transpose()?;
    let mut headless = Headless::new(terminal, options.json)?;
    let session = headless.play_scene(&mut project, options.ticks, watch)?;
    headless.doubt_params(session.simulation(), params);
    let saved = options.record.as_deref().map(|path| session.recording().save(path));
    headless.report(session.simulation());
    // Beside JSON, the problems are the last thing on standard error already.
    if !options.json {
        headless.recall_failure("the run");
    }
    saved.transpose()?;
    headless.verdict()
}

pub fn replay(options: &Replay, shaders: Option<&Path>, terminal: &Terminal) -> Result<(), Stop> {
    let recording = inputs::replay(&options.file, shaders)?;
    let ticks = options.to_tick.unwrap_or(recording.ticks());
    let damage = reach(&recording, &options.file, options.to_tick)?;
    let mut headless = Headless::new(terminal, options.json)?;
    let playback = headless.play_recording(recording, ticks, options.verify)?;
    headless.report(playback.simulation());
    let is_verified = options.verify && playback.divergence().is_none();
    if is_verified {
        headless.announce(&format!("verified: {} ticks match the recording", playback.simulation().world().tick));
    }
    match playback.divergence().filter(|_| options.verify) {
        Some(divergence) => headless.announce(&format!("failed: {}", divergence.cause)),
        None => headless.recall_failure(if is_verified { "the recorded run itself" } else { "the run" }),
    }
    damage.map_or(headless.verdict(), |damage| Err(damage.into()))
}

pub fn render(options: &Render, shaders: Option<&Path>, params: &[Setting], terminal: &Terminal) -> Result<(), Stop> {
    let mut opened = inputs::scene_or_replay(&options.file, shaders)?;
    params::set_in(&mut opened, params)?;
    inputs::check_picture_target(&options.out)?;
    if let Opened::Replay(recording) = &opened {
        reach(recording, &options.file, Some(options.tick))?;
    }
    let mut headless = Headless::new(terminal, false)?;
    let (frame, shaders) = match opened {
        Opened::Project(mut project) => {
            let mut session = headless.play_scene(&mut project, options.tick, None)?;
            headless.doubt_params(session.simulation(), params);
            (session.simulation_mut().frame(), project.sources().shaders)
        }
        Opened::Replay(recording) => {
            let mut playback = headless.play_recording(recording, options.tick, false)?;
            (playback.simulation_mut().frame(), playback.shaders().clone())
        }
    };
    let pixels = render::still(&headless.gpu, &frame, &shaders, options.size, options.camera);
    let pixels = pixels.map_err(|problem| headless.refusal(problem))?;
    let ((width, height), mut png) = (options.size, Vec::new());
    image::codecs::png::PngEncoder::new(&mut png)
        .write_image(&pixels, width, height, image::ExtendedColorType::Rgba8)
        .expect("pixels of a valid size encode into memory");
    files::write_atomically(&options.out, &png)?;
    terminal.say(&format!("Wrote tick {} to {}.", frame.world.tick, options.out.display()));
    headless.verdict()
}

/// Refuses a tick that the recording does not reach. Asked for all of it, returns the damage that will end it early.
fn reach(recording: &Recording, path: &Path, tick: Option<u64>) -> Result<Option<Diagnostic>, Stop> {
    match (tick, recording.damage.clone()) {
        (None, damage) => Ok(damage),
        (Some(tick), _) if tick <= recording.ticks() => Ok(None),
        (Some(_), Some(damage)) => Err(damage.into()),
        (Some(tick), None) => {
            let cause = format!("the replay ends at tick {}, before tick {tick}", recording.ticks());
            Err(inputs::about(path, &cause, "ask for an earlier tick"))
        }
    }
}

/// Follows a run tick by tick, and tells what happens as it happens.
struct Headless<'a> {
    gpu: Gpu,
    terminal: &'a Terminal,
    is_json: bool,
    report: Report,
    /// The tick and the cause of the first thing that failed the run.
    failure: Option<(u64, String)>,
    /// Once anything has been edited in play, a script's fault is a bad save, which a run outlives.
    was_edited: bool,
    interrupted: Arc<AtomicBool>,
}

impl<'a> Headless<'a> {
    fn new(terminal: &'a Terminal, is_json: bool) -> Result<Self, Stop> {
        let (gpu, interrupted) = (inputs::gpu()?, Arc::new(AtomicBool::new(false)));
        for signal in [SIGINT, SIGTERM] {
            // In this order, the first signal sets the flag and a second ends the process. Without them, the first does.
            _ = signal_hook::flag::register_conditional_default(signal, interrupted.clone());
            _ = signal_hook::flag::register(signal, interrupted.clone());
        }
        Ok(Self { gpu, terminal, is_json, report: Report::default(), failure: None, was_edited: false, interrupted })
    }

    fn play_scene(&mut self, project: &mut Project, ticks: u64, mut watch: Option<Watch>) -> Result<Session, Stop> {
        let session = Session::new(&self.gpu, project.sources()).map(Session::without_snapshots);
        let mut session = session.map_err(|problem| self.refusal(project.locate(problem)))?;
        project.problems().into_iter().for_each(|warning| self.tell(0, warning));
        self.terminal.begin_progress(ticks);
        for tick in 0..ticks {
            if let Some(watch) = &mut watch {
                watch.wait_for_tick(self.terminal);
                for problem in watch.reload(project, &mut session, self.terminal) {
                    self.tell(tick, problem);
                }
                self.was_edited |= !session.recording().last_inputs.is_empty();
            }
            let mut stepped = session.step();
            if let Ok(outcome) = &mut stepped {
                // The project has already warned of misspelt hooks.
                outcome
                    .problems
                    .retain(|it| it.is_error() || !project.problems().contains(&project.locate(it.clone())));
            }
            if !self.follow(tick, stepped, |problem| project.locate(problem)) {
                break;
            }
        }
        self.terminal.end_progress();
        Ok(session)
    }

    fn play_recording(&mut self, recording: Recording, ticks: u64, verify: bool) -> Result<Playback, Stop> {
        let mut playback = Playback::new(&self.gpu, recording).map_err(|problem| self.refusal(problem))?;
        self.terminal.begin_progress(ticks);
        for tick in 0..ticks {
            self.was_edited |= !playback.recording().timeline[tick as usize].inputs.is_empty();
            let Some(stepped) = playback.step().transpose() else { break };
            if !self.follow(tick, stepped, |problem| problem) || verify && playback.has_explained_divergence() {
                break;
            }
        }
        self.terminal.end_progress();
        if let Some(divergence) = playback.divergence().cloned() {
            let tick = playback.simulation().world().tick;
            if verify {
                self.fail(tick, divergence);
            } else {
                self.tell(tick, Diagnostic::warning(divergence.cause, divergence.remedy));
            }
        }
        Ok(playback)
    }

    /// Returns whether to go on.
    fn follow(
        &mut self,
        tick: u64,
        stepped: Result<TickOutcome, Diagnostic>,
        locate: impl Fn(Diagnostic) -> Diagnostic,
    ) -> bool {
        let ending = match stepped {
            Ok(mut outcome) => {
                for line in outcome.prints.iter().flat_map(|print| print.text.split('\n')) {
                    self.announce(&format!("[{tick}] {line}"));
                }
                for problem in outcome.problems.drain(..) {
                    if problem.is_error() && !(self.was_edited && script::is_fault(&problem)) {
                        self.fail(tick, locate(problem));
                    } else {
                        self.tell(tick, locate(problem));
                    }
                }
                self.report.note(outcome);
                self.terminal.advance_progress();
                if !self.interrupted.load(Ordering::Relaxed) {
                    return true;
                }
                Diagnostic::error(format!("interrupted after {} ticks", tick + 1), "the results cover those ticks")
            }
            Err(problem) => problem,
        };
        self.fail(tick, ending);
        false
    }

    fn doubt_params(&mut self, simulation: &Simulation, params: &[Setting]) {
        let world = simulation.world();
        params::warnings(world, params).into_iter().for_each(|warning| self.tell(world.tick, warning));
    }

    fn fail(&mut self, tick: u64, problem: Diagnostic) {
        self.failure.get_or_insert_with(|| (tick, problem.cause.clone()));
        self.tell(tick, problem);
    }

    /// The problem itself has scrolled away behind the report.
    fn recall_failure(&self, of_what: &str) {
        if let Some((tick, cause)) = &self.failure {
            self.announce(&format!("failed: {of_what} went wrong at tick {tick}, so the exit status is 1: {cause}"));
        }
    }

    fn tell(&mut self, tick: u64, problem: Diagnostic) {
        self.terminal.tell(&problem);
        self.report.note_problem(tick, problem);
    }

    /// JSON must stand alone on standard output.
    fn announce(&self, line: &str) {
        if self.is_json { self.terminal.remark(line) } else { self.terminal.say(line) }
    }

    fn report(&mut self, simulation: &Simulation) {
        let report = std::mem::take(&mut self.report).concluded(simulation, self.gpu.description());
        if self.is_json {
            self.terminal.output(&serde_json::to_string_pretty(&report).expect("a report has only text for keys"));
        } else {
            summary::lines(&report).iter().for_each(|line| self.terminal.say(line));
        }
    }

    /// What a healthy GPU refuses is the fault of the input.
    fn refusal(&self, problem: Diagnostic) -> Stop {
        if self.gpu.health().is_ok() { Status::BadInput } else { Status::Failed }.because(problem)
    }

    fn verdict(&self) -> Result<(), Stop> {
        if self.failure.is_some() { Err(Stop { status: Status::Failed, problems: Vec::new() }) } else { Ok(()) }
    }
}
