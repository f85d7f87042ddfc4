//! The simulation thread's loop: handle commands, run at most one tick, publish. It sleeps while paused.

use super::active_run::ActiveRun;
use super::clock::TickClock;
use super::input_marks::InputMarks;
use super::look_ahead::LookAhead;
use super::origin::Origin;
use super::publisher::Publisher;
use super::recovery::{EDIT_DELAY, PLAY_DELAY, Recovery};
use super::renames::stale_names;
use super::takes::Takes;
use super::{Command, EngineState, Log, Message, TimelineCommand};
use crate::undo::UndoableProject;
use halyard_runtime::physics::PassTime;
use halyard_runtime::{Diagnostic, Gpu, TickOutcome};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::{Duration, Instant};

/// The cost of the last tick.
#[derive(Clone, Default)]
pub struct TickProfile {
    pub tick_seconds: f32,
    pub pass_times: Vec<PassTime>,
    times_passes: bool,
}

pub struct Worker {
    pub gpu: Gpu,
    /// Lets the file watcher wake this thread.
    pub commands: mpsc::Sender<Command>,
    pub run: ActiveRun,
    /// `None` for a replay with no file.
    pub origin: Option<Origin>,
    pub recovery: Option<Recovery>,
    pub clock: TickClock,
    pub publisher: Publisher,
    pub takes: Takes,
    pub inputs: InputMarks,
    pub look_ahead: LookAhead,
    /// The state that will be published next.
    pub state: EngineState,
}

impl Worker {
    pub fn new(gpu: &Gpu, mut run: ActiveRun, commands: mpsc::Sender<Command>, context: egui::Context) -> Self {
        let state = EngineState::new(run.frame(false));
        let (clock, publisher) = (TickClock::new(false), Publisher::new(gpu, &state, context));
        let (origin, recovery, takes, inputs, look_ahead) = Default::default();
        let gpu = gpu.clone();
        let mut worker =
            Self { gpu, commands, run, origin, recovery, clock, publisher, takes, inputs, look_ahead, state };
        worker.on_opened();
        worker.publish(true);
        worker
    }

    /// The body of the thread.
    pub fn main(mut self, commands: &mpsc::Receiver<Command>) {
        let outcome = catch_unwind(AssertUnwindSafe(|| self.run_loop(commands)));
        match (&outcome, self.gpu.health()) {
            (Err(panic), _) => self.save_crash(crate::panic_cause(&**panic)),
            (_, Err(failure)) => self.save_crash(failure.cause),
            (Ok(Command::CloseAfterCrash), _) => self.save_crash("the editor's window crashed".into()),
            _ => {}
        }
        match self.recovery.take() {
            Some(recovery) if matches!(outcome, Ok(Command::Quit)) && self.gpu.health().is_ok() => recovery.remove(),
            recovery => {
                self.recovery = recovery;
                self.autosave();
            }
        }
        self.retry_failed_saves();
    }

    /// Returns the command that ended the loop.
    fn run_loop(&mut self, commands: &mpsc::Receiver<Command>) -> Command {
        loop {
            let first = self.idle_time().and_then(|timeout| commands.recv_timeout(timeout).ok());
            let mut batch = first.into_iter().chain(commands.try_iter()).collect::<Vec<_>>().into_iter().peekable();
            let mut is_urgent = batch.len() > 0;
            if is_urgent || self.state.timeline.seeking.is_some() {
                self.publisher.begin_work();
            }
            if is_urgent {
                self.return_to_playhead();
            }
            if let (ActiveRun::Live(live), Some(camera)) = (&mut self.run, self.publisher.mailbox.lock().camera) {
                live.session.set_camera(camera);
            }
            while let Some(command) = batch.next() {
                self.state.commands_done += u64::from(!matches!(command, Command::Poll));
                match (command, batch.peek_mut()) {
                    (last @ (Command::Quit | Command::Close | Command::CloseAfterCrash), _) => return last,
                    (Command::Change(change), Some(Command::Change(next))) if next.supersedes(&change) => {
                        next.take_over(change)
                    }
                    (command, _) => self.handle(command),
                }
                self.handle_branch();
            }
            self.wrap_loop();
            if self.state.timeline.seeking.is_some() {
                is_urgent |= self.advance_seek();
            } else if self.clock.take_due_tick(self.state.timeline.slowdown) {
                if !is_urgent {
                    self.publisher.begin_work();
                }
                self.step();
                self.publisher.has_just_played = true;
            } else if !is_urgent && self.can_look_ahead() {
                is_urgent = self.advance_look_ahead();
            }
            if let Some(recovery) = &mut self.recovery {
                if is_urgent || self.publisher.is_frame_stale {
                    let is_dragging = matches!(&self.run, ActiveRun::Live(live) if live.is_gesturing);
                    recovery.note_change(if is_urgent && !is_dragging { EDIT_DELAY } else { PLAY_DELAY });
                }
                if recovery.until_due() == Some(Duration::ZERO) {
                    is_urgent |= !self.autosave();
                }
            }
            if is_urgent || self.publisher.is_frame_stale {
                self.publish(is_urgent);
            }
        }
    }

    /// How long the thread may wait for a command. `None` if it has work to do now.
    fn idle_time(&self) -> Option<Duration> {
        if self.state.timeline.seeking.is_some() || self.can_look_ahead() {
            None
        } else if self.clock.is_playing() {
            self.clock.until_next_tick(self.state.timeline.slowdown)
        } else {
            Some(self.recovery.as_ref().and_then(Recovery::until_due).unwrap_or(Duration::MAX))
        }
    }

    fn handle(&mut self, command: Command) {
        use Command::{Poll, Resolve, Save, SaveAs, Step, TogglePlaying};
        if !matches!(command, Command::Timeline(_) | Command::BackUpCode(_)) {
            self.finish_live_seek();
        }
        if let (TogglePlaying | Step | Poll | Save | SaveAs(_) | Resolve(_), ActiveRun::Live(live)) =
            (&command, &mut self.run)
        {
            let finished = live.finish_drags();
            self.on_changed(finished);
        }
        match (command, &mut self.run) {
            (Command::TogglePlaying, _) => self.clock.set_playing(!self.clock.is_playing()),
            (Command::Timeline(command), _) => self.handle_timeline(command),
            (Command::Step, _) if self.state.timeline.seeking.is_some() => {
                self.handle_timeline(TimelineCommand::SeekBy(1));
            }
            (Command::Step, _) => {
                self.clock.set_playing(false);
                self.step();
            }
            (Command::Restart, run) => {
                let restarted = run.restart(&self.gpu);
                self.state.timeline.seeking = None;
                self.publisher.is_frame_stale = true;
                self.clock.reset();
                self.log_result(restarted);
            }
            (Command::Report(problem), _) => self.log(Message::Problem(problem)),
            (Command::Note(note), _) => self.log(Message::Note(note)),
            (Command::CopyRecording(to), run) => _ = to.send(run.recording().clone()),
            (Command::ClearConsole, _) => self.state.output.log = Log::default(),
            (Command::EndGesture, ActiveRun::Live(live)) => {
                let ended = live.release();
                self.on_changed(ended);
            }
            (Command::RunFromHere, ActiveRun::Live(live)) => {
                let branched = live.session.branch_here();
                self.clock.set_playing(branched.is_ok());
                self.on_changed(branched);
            }
            (Command::KeepDrags, ActiveRun::Live(live)) => {
                let kept = live.keep_drags();
                self.on_changed(kept);
            }
            (Command::SaveReplay, ActiveRun::Live(live)) => {
                let saved = live.save_replay(None);
                self.log_result(saved);
            }
            (Command::SaveEarlierRun(index), ActiveRun::Live(live)) => {
                let saved = live.save_replay(Some(index));
                self.log_result(saved);
            }
            (Command::Change(change), ActiveRun::Live(live)) => {
                let renames = change.renames();
                let changed = live.change(change, self.clock.is_playing());
                let renames = renames.iter().filter(|_| changed.is_ok());
                let stale: Vec<_> = renames.flat_map(|(old, new)| stale_names(&live.project, old, new)).collect();
                stale.into_iter().for_each(|warning| self.log(Message::Problem(warning)));
                self.on_changed(changed);
            }
            (Command::RepeatLaterInputs(is_on), ActiveRun::Live(live)) => {
                let changed = live.session.set_later_inputs(is_on);
                self.on_changed(changed);
            }
            (command @ (Command::CancelGesture | Command::Undo | Command::Redo), ActiveRun::Live(live)) => {
                let changed = match command {
                    Command::Undo => live.apply_now(UndoableProject::undo),
                    Command::Redo => live.apply_now(UndoableProject::redo),
                    _ => live.cancel(self.clock.is_playing()),
                };
                self.on_changed(changed);
            }
            (command @ (Command::Poll | Command::Resolve(_)), ActiveRun::Live(live)) => {
                let (files, renderer) = live.with_reload(&self.gpu, |project, accept| match command {
                    Command::Resolve(version) => project.resolve(version, accept),
                    _ => project.poll(accept),
                });
                self.publisher.queue_renderer(renderer);
                files.iter().for_each(|file| self.log(Message::Note(format!("Reloaded {file}"))));
            }
            (Command::AllowShaders, _) => self.allow_shaders(),
            (Command::BranchReplay, _) => self.branch_replay(),
            (Command::LookAhead, _) => self.look_ahead.is_wanted = true,
            (Command::PlotReading(key, is_plotted), _) => self.takes.set_plotted(key, is_plotted),
            (Command::ShowGhost(is_on), _) => {
                self.state.takes.shows_ghost = is_on;
                self.publisher.is_frame_stale = true;
            }
            (Command::Show(showing), run) => {
                if let ActiveRun::Replay(replay) = run {
                    replay.playback.preferred = Some(showing);
                    self.publisher.is_frame_stale = true;
                }
            }
            (Command::Save, _) => self.save(None),
            (Command::SaveAs(path), _) => self.save(Some(&path)),
            (Command::Open(path), _) => self.open(Origin::file(&path)),
            (Command::New, _) => self.open(Origin::New),
            (Command::OpenExample(name), _) => self.open(Origin::Example(name.into())),
            (Command::TimePasses(is_on), _) => self.state.profile.times_passes = is_on,
            (Command::ShowParticles(is_on), _) => {
                self.publisher.includes_particles = is_on;
                self.publisher.is_frame_stale = true;
            }
            (Command::StartRecovery(folder), _) => self.start_recovery(&folder),
            (Command::Recover(number, choice), _) => self.recover(number, choice),
            (Command::BackUpCode(code), _) => self.recovery.iter_mut().for_each(|it| it.note_code(code.clone())),
            (Command::Quit | Command::Close | Command::CloseAfterCrash, _) | (_, ActiveRun::Replay(_)) => {}
        }
    }

    /// Marks the frame stale after an attempted change, and logs the error if it failed.
    pub fn on_changed(&mut self, outcome: Result<(), Diagnostic>) {
        self.publisher.is_frame_stale = true;
        if let Err(problem) = outcome {
            self.log(Message::Problem(problem));
        }
    }

    fn step(&mut self) {
        self.publisher.is_frame_stale = true;
        self.run.simulation().time_passes(self.state.profile.times_passes);
        let started = Instant::now();
        let stepped = self.run.step();
        self.state.profile.tick_seconds = started.elapsed().as_secs_f32();
        self.state.profile.pass_times = self.run.simulation().pass_times().to_vec();
        self.handle_branch();
        self.on_stepped(stepped);
    }

    /// Collects a tick's output. An error, or `None` at the end of a replay, pauses.
    pub fn on_stepped(&mut self, stepped: Result<Option<TickOutcome>, Diagnostic>) {
        match stepped {
            Ok(Some(outcome)) => {
                if !matches!(&self.run, ActiveRun::Replay(replay) if replay.playback.withheld_shaders().is_some()) {
                    self.takes.add(self.run.simulation().world());
                }
                self.state.output.add(outcome);
            }
            ended => {
                self.clock.set_playing(false);
                self.log_result(ended.map(|_| "The replay has ended. Reset goes back to its start.".into()));
            }
        }
    }

    /// Each line of a success is a note of its own.
    pub fn log_result(&mut self, result: Result<String, Diagnostic>) {
        match result {
            Ok(text) => text.lines().for_each(|line| self.log(Message::Note(line.into()))),
            Err(problem) => self.log(Message::Problem(problem)),
        }
    }

    pub fn log(&mut self, message: Message) {
        self.state.output.log.add(self.run.simulation().world().tick, message);
    }
}
