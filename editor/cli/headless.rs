//! Follows a run that has no window, and tells what happens as it happens.

use super::params::{self, Setting};
use super::terminal::Terminal;
use super::watch::Watch;
use super::{Status, Stop, inputs, summary};
use halyard_runtime::project::Project;
use halyard_runtime::simulation::replay::{Playback, Recording};
use halyard_runtime::simulation::report::Report;
use halyard_runtime::simulation::session::Session;
use halyard_runtime::simulation::{Input, Simulation, TickOutcome};
use halyard_runtime::{Diagnostic, Gpu, Sources, script};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Sees the state before the first tick and after each. Returns whether to go on.
type Visit<'a, T> = &'a mut dyn FnMut(&mut T) -> bool;

pub struct Headless<'a> {
    pub gpu: Gpu,
    terminal: &'a Terminal,
    is_json: bool,
    report: Report,
    /// The tick and the cause of the first thing that failed the run.
    failure: Option<(u64, String)>,
    /// Once anything has been edited in play, a script's fault is a bad save, which a run outlives.
    was_edited: bool,
    interrupted: Arc<AtomicBool>,
}

/// A flag that Ctrl-C sets.
pub fn catch_interrupts() -> Arc<AtomicBool> {
    let interrupted = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        // In this order, the first signal sets the flag and a second ends the process. Without them, the first does.
        _ = signal_hook::flag::register_conditional_default(signal, interrupted.clone());
        _ = signal_hook::flag::register(signal, interrupted.clone());
    }
    interrupted
}

impl<'a> Headless<'a> {
    pub fn new(terminal: &'a Terminal, is_json: bool) -> Result<Self, Stop> {
        let (gpu, interrupted) = (inputs::gpu()?, catch_interrupts());
        Ok(Self { gpu, terminal, is_json, report: Report::default(), failure: None, was_edited: false, interrupted })
    }

    pub fn play_scene_with(
        &mut self,
        project: &mut Project,
        ticks: u64,
        mut watch: Option<Watch>,
        visit: Visit<Session>,
    ) -> Result<Session, Stop> {
        let session = Session::new(&self.gpu, project.sources()).map(Session::without_snapshots);
        let mut session = session.map_err(|problem| self.refusal(project.locate(problem)))?;
        project.problems().into_iter().for_each(|warning| self.tell(0, warning));
        self.terminal.begin_progress(ticks);
        self.outlive(&mut session, |this, session| this.play_ticks(project, session, ticks, &mut watch, visit));
        self.terminal.end_progress();
        Ok(session)
    }

    /// A panic or a failed GPU ends `work` and is noted in the recording, which stays whole up to the last tick.
    fn outlive(&mut self, session: &mut Session, work: impl FnOnce(&mut Self, &mut Session)) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(self, session))) {
            let cause = crate::panic_cause(&*panic);
            let problem = Diagnostic::error(&cause, "report this with the file that `halyard run --record` writes");
            self.fail(session.recording().ticks(), problem);
            session.note_crash(cause);
        } else if let Err(failure) = self.gpu.health() {
            session.note_crash(failure.cause);
        }
    }

    fn play_ticks(
        &mut self,
        project: &mut Project,
        session: &mut Session,
        ticks: u64,
        watch: &mut Option<Watch>,
        visit: Visit<Session>,
    ) {
        if !visit(session) {
            return;
        }
        for tick in 0..ticks {
            if let Some(watch) = watch {
                watch.wait_for_tick(self.terminal);
                for problem in watch.reload(project, session, self.terminal) {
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
            if !self.follow(tick, stepped, |problem| project.locate(problem)) || !visit(session) {
                break;
            }
        }
    }

    /// Runs `sources` for as many ticks as `inputs` has. An input that no longer fits is passed over.
    pub fn play_inputs(
        &mut self,
        sources: &Sources,
        inputs: &[Vec<Input>],
        locate: impl Fn(Diagnostic) -> Diagnostic,
    ) -> Result<Simulation, Stop> {
        let mut simulation = Simulation::new(&self.gpu, sources).map_err(|problem| self.refusal(locate(problem)))?;
        let mut told = std::collections::BTreeSet::new();
        self.terminal.begin_progress(inputs.len() as u64);
        for (tick, inputs) in (0..).zip(inputs) {
            let refusals = inputs.iter().filter_map(|input| simulation.apply(input).err());
            for refusal in refusals.filter(|refusal| told.insert(refusal.cause.clone())) {
                let cause = format!("an input of tick {tick} is passed over: {}", refusal.cause);
                self.tell(tick, Diagnostic::warning(cause, "keep the entities that the recording acts on"));
            }
            if !self.follow(tick, simulation.step(), &locate) {
                break;
            }
        }
        self.terminal.end_progress();
        Ok(simulation)
    }

    pub fn play_recording(&mut self, recording: Recording, ticks: u64, verify: bool) -> Result<Playback, Stop> {
        self.play_recording_with(recording, ticks, verify, &mut |_| true)
    }

    pub fn play_recording_with(
        &mut self,
        recording: Recording,
        ticks: u64,
        verify: bool,
        visit: Visit<Playback>,
    ) -> Result<Playback, Stop> {
        let mut playback = Playback::new(&self.gpu, recording).map_err(|problem| self.refusal(problem))?;
        self.terminal.begin_progress(ticks);
        let ticks = if visit(&mut playback) { ticks } else { 0 };
        for tick in 0..ticks {
            self.was_edited |= !playback.recording().timeline[tick as usize].inputs.is_empty();
            let Some(stepped) = playback.step().transpose() else { break };
            if let Some(refusal) = playback.lack_of_room() {
                self.terminal.end_progress();
                return Err(self.refusal(refusal.clone()));
            }
            let goes_on = self.follow(tick, stepped, |problem| problem) && visit(&mut playback);
            if !goes_on || verify && playback.has_explained_divergence() {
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
        match stepped {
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
                self.advance(tick)
            }
            Err(problem) => {
                self.fail(tick, problem);
                false
            }
        }
    }

    /// Counts a tick as done. Returns whether to go on, which after Ctrl-C it is not.
    pub fn advance(&mut self, tick: u64) -> bool {
        self.terminal.advance_progress();
        let is_interrupted = self.interrupted.load(Ordering::Relaxed);
        if is_interrupted {
            let cause = format!("interrupted after {} ticks", tick + 1);
            self.fail(tick, Diagnostic::error(cause, "any results cover those ticks"));
        }
        !is_interrupted
    }

    pub fn doubt_params(&mut self, simulation: &Simulation, params: &[Setting]) {
        let world = simulation.world();
        params::warnings(world, params).into_iter().for_each(|warning| self.tell(world.tick, warning));
    }

    fn fail(&mut self, tick: u64, problem: Diagnostic) {
        self.failure.get_or_insert_with(|| (tick, problem.cause.clone()));
        self.tell(tick, problem);
    }

    /// The problem itself has scrolled away behind the report.
    pub fn recall_failure(&self, of_what: &str) {
        if let Some((tick, cause)) = &self.failure {
            self.announce(&format!("failed: {of_what} went wrong at tick {tick}, so the exit status is 1: {cause}"));
        }
    }

    fn tell(&mut self, tick: u64, problem: Diagnostic) {
        self.terminal.tell(&problem);
        self.report.note_problem(tick, problem);
    }

    /// JSON must stand alone on standard output.
    pub fn announce(&self, line: &str) {
        if self.is_json { self.terminal.remark(line) } else { self.terminal.say(line) }
    }

    pub fn report(&mut self, simulation: &Simulation) {
        let report = std::mem::take(&mut self.report).concluded(simulation, self.gpu.description());
        if self.is_json {
            self.terminal.output(&serde_json::to_string_pretty(&report).expect("a report has only text for keys"));
        } else {
            summary::lines(&report).iter().for_each(|line| self.terminal.say(line));
        }
    }

    /// What a healthy GPU refuses is the fault of the input.
    pub fn refusal(&self, problem: Diagnostic) -> Stop {
        if self.gpu.health().is_ok() { Status::BadInput } else { Status::Failed }.because(problem)
    }

    pub fn verdict(&self) -> Result<(), Stop> {
        if self.failure.is_some() { Err(Stop { status: Status::Failed, problems: Vec::new() }) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_or_a_lost_device_fails_the_run_and_leaves_its_recording() {
        for (loses_device, cause) in [(false, "a bug in solver.rs"), (true, "the GPU failed")] {
            let (terminal, folder) = (Terminal::default(), tempfile::tempdir().unwrap());
            let gpu = Gpu::headless().unwrap();
            let mut session = Session::new(&gpu, Sources::default()).unwrap();
            let (report, failure, interrupted) = Default::default();
            let mut headless =
                Headless { gpu, terminal: &terminal, is_json: false, report, failure, was_edited: false, interrupted };
            headless.outlive(&mut session, |this, session| {
                (0..3).for_each(|_| drop(session.step()));
                assert!(loses_device, "a bug in /home/someone/solver.rs");
                this.gpu.device.destroy();
                _ = this.gpu.device.poll(wgpu::PollType::wait_indefinitely());
            });
            assert!(loses_device || headless.verdict().is_err());
            session.recording().save(&folder.path().join("crash.halyard")).unwrap();
            let saved = Recording::load(&folder.path().join("crash.halyard")).unwrap();
            assert!(saved.ticks() == 3 && saved.crash.as_ref().unwrap().contains(cause), "{:?}", saved.crash);
        }
    }
}
