//! The simulation thread's loop: commands, then at most one tick, then publish. Paused, it sleeps until a command.

use super::origin::Origin;
use super::recovery::{EDIT_DELAY, PLAY_DELAY, Recovery};
use super::stage::Stage;
use super::{Command, Log, Mailbox, Message, Published, Timeline};
use crate::undo::UndoableProject;
use crate::window::gliding::Glide;
use halyard_runtime::physics::{Frame, TICK_SECONDS};
use halyard_runtime::project::outputs::InputFiles;
use halyard_runtime::render::Renderer;
use halyard_runtime::simulation::session::Pacer;
use halyard_runtime::{Diagnostic, Gpu, TickOutcome};
use parking_lot::Mutex;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

/// On a software driver, drawing takes the cores that ticks need, so the window is woken less often.
pub const SOFTWARE_REPAINT_DELAY: Duration = Duration::from_millis(80);
/// Events that the timeline marks. The recording has them all.
const MOST_EVENTS: usize = 4096;

pub struct Worker {
    pub mailbox: Arc<Mutex<Mailbox>>,
    pub gpu: Gpu,
    context: egui::Context,
    /// For the file watcher.
    pub commands: mpsc::Sender<Command>,
    pub stage: Stage,
    /// `None` for a replay that the command line named.
    pub origin: Option<Origin>,
    pub recovery: Option<Recovery>,
    /// What will be published next.
    pub state: Published,
    is_timing_passes: bool,
    shows_particles: bool,
    pub frame_is_stale: bool,
    /// Whether play, and not a step or a seek, made the frame stale.
    has_just_played: bool,
    pub renderer: Option<Renderer>,
    /// Ticks before this have had their prints, events and plots told, and are silent when they run again.
    pub told_ticks: u64,
    /// When a seek that is under way last showed how far it had come.
    pub shown_at: Instant,
    pacer: Pacer,
    paced_at: Instant,
    ticks_due: u32,
}

impl Worker {
    pub fn new(gpu: &Gpu, mut stage: Stage, commands: mpsc::Sender<Command>, context: egui::Context) -> Self {
        let state = Published {
            frame: stage.frame(false),
            document: Arc::default(),
            path: None,
            title: String::new(),
            conflict: None,
            refused_saves: 0,
            offers: Vec::new(),
            restored_code: Arc::default(),
            openings: 0,
            undo: None,
            redo: None,
            pass_times: Vec::new(),
            tick_seconds: 0.0,
            playing: false,
            timeline: Timeline::default(),
            slowed_to: None,
            replay_ticks: None,
            replay: Default::default(),
            earlier_runs: Vec::new(),
            modified: false,
            problems: Vec::new(),
            log: Log::default(),
            plots: super::Plots::default(),
            code: Arc::default(),
            input_files: Arc::default(),
            events: Arc::default(),
            revision: 0,
            glide: None,
            share: 1.0,
            commands_done: 0,
            awaits_files: false,
        };
        let mut worker = Self {
            mailbox: Arc::new(Mutex::new(Mailbox { camera: None, published: Arc::new(state.clone()), renderer: None })),
            gpu: gpu.clone(),
            context,
            commands,
            stage,
            origin: None,
            recovery: None,
            state,
            is_timing_passes: false,
            shows_particles: false,
            frame_is_stale: false,
            has_just_played: false,
            renderer: None,
            told_ticks: 0,
            shown_at: Instant::now(),
            pacer: Pacer::default(),
            paced_at: Instant::now(),
            ticks_due: 0,
        };
        worker.introduce();
        worker.publish(true);
        worker
    }

    pub fn run(mut self, commands: &mpsc::Receiver<Command>) {
        let outcome = catch_unwind(AssertUnwindSafe(|| self.serve(commands)));
        match (&outcome, self.gpu.health()) {
            (Err(panic), _) => self.save_crash(crate::panic_cause(&**panic)),
            (_, Err(failure)) => self.save_crash(failure.cause),
            (Ok(Command::Abandon), _) => self.save_crash("the editor's window crashed".into()),
            _ => {}
        }
        match self.recovery.take() {
            Some(recovery) if matches!(outcome, Ok(Command::Quit)) && self.gpu.health().is_ok() => recovery.remove(),
            recovery => {
                self.recovery = recovery;
                self.keep_work();
            }
        }
        self.save_owed_runs();
    }

    /// Returns the command that ended it.
    fn serve(&mut self, commands: &mpsc::Receiver<Command>) -> Command {
        loop {
            let until_kept = self.recovery.as_ref().and_then(Recovery::until_due);
            let first = match (self.state.playing, self.ticks_due) {
                _ if self.state.timeline.seeking.is_some() => None,
                (false, _) => commands.recv_timeout(until_kept.unwrap_or(Duration::MAX)).ok(),
                (true, 0) => commands.recv_timeout(self.pacer.until_next() * self.state.timeline.slowness).ok(),
                (true, _) => None,
            };
            let mut batch = first.into_iter().chain(commands.try_iter()).collect::<Vec<_>>().into_iter().peekable();
            let mut commanded = batch.len() > 0;
            if let (Stage::Live(live), Some(camera)) = (&mut self.stage, self.mailbox.lock().camera) {
                live.session.note_camera(camera);
            }
            while let Some(command) = batch.next() {
                self.state.commands_done += u64::from(!matches!(command, Command::Poll));
                match (command, batch.peek()) {
                    (last @ (Command::Quit | Command::Close | Command::Abandon), _) => return last,
                    (Command::Change(change), Some(Command::Change(next))) if next.replaces(&change) => {}
                    (command, _) => self.obey(command),
                }
                self.follow_branch();
            }
            self.go_round();
            if self.state.timeline.seeking.is_some() {
                commanded |= self.seek_further();
            } else if self.state.playing && self.take_due_tick() {
                self.step();
                self.has_just_played = true;
            }
            if let Some(recovery) = &mut self.recovery {
                if commanded || self.frame_is_stale {
                    let is_dragging = matches!(&self.stage, Stage::Live(live) if live.is_gesturing);
                    recovery.note_change(if commanded && !is_dragging { EDIT_DELAY } else { PLAY_DELAY });
                }
                if recovery.until_due() == Some(Duration::ZERO) {
                    commanded |= !self.keep_work();
                }
            }
            if commanded || self.frame_is_stale {
                self.publish(commanded);
            }
        }
    }

    fn take_due_tick(&mut self) -> bool {
        if self.ticks_due == 0 {
            let since = std::mem::replace(&mut self.paced_at, Instant::now());
            self.ticks_due = self.pacer.due((self.paced_at - since) / self.state.timeline.slowness);
        }
        self.ticks_due.checked_sub(1).map(|left| self.ticks_due = left).is_some()
    }

    pub fn set_playing(&mut self, playing: bool) {
        self.state.playing = playing;
        (self.pacer, self.paced_at, self.ticks_due) = (Pacer::default(), Instant::now(), 0);
    }

    fn obey(&mut self, command: Command) {
        use Command::{Poll, Resolve, Save, SaveAs, Step, TogglePlaying};
        if !matches!(command, Command::Travel(_) | Command::KeepCode(_)) {
            self.finish_live_seek();
        }
        if let (TogglePlaying | Step | Poll | Save | SaveAs(_) | Resolve(_), Stage::Live(live)) =
            (&command, &mut self.stage)
        {
            let caught_up = live.catch_up();
            self.changed(caught_up);
        }
        match (command, &mut self.stage) {
            (Command::TogglePlaying, _) => self.set_playing(!self.state.playing),
            (Command::Travel(travel), _) => self.travel(travel),
            (Command::Step, _) if self.state.timeline.seeking.is_some() => self.travel(super::Travel::By(1)),
            (Command::Step, _) => {
                self.set_playing(false);
                self.step();
            }
            (Command::Restart, stage) => {
                let restarted = stage.restart(&self.gpu);
                self.state.timeline.seeking = None;
                self.frame_is_stale = true;
                self.set_playing(self.state.playing);
                self.report(restarted);
            }
            (Command::Report(problem), _) => self.report(Err(problem)),
            (Command::Note(note), _) => self.report(Ok(note)),
            (Command::CopyRecording(to), stage) => _ = to.send(stage.recording().clone()),
            (Command::ClearConsole, _) => self.state.log = Log::default(),
            (Command::LetGo, Stage::Live(live)) => live.let_go(),
            (Command::SaveReplay, Stage::Live(live)) => {
                let saved = live.save_replay(None);
                self.report(saved);
            }
            (Command::SaveEarlierRun(index), Stage::Live(live)) => {
                let saved = live.save_replay(Some(index));
                self.report(saved);
            }
            (Command::Change(change), Stage::Live(live)) => {
                let changed = live.change(change, self.state.playing);
                self.changed(changed);
            }
            (command @ (Command::Cancel | Command::Undo | Command::Redo), Stage::Live(live)) => {
                let changed = match command {
                    Command::Undo => live.jumping(UndoableProject::undo),
                    Command::Redo => live.jumping(UndoableProject::redo),
                    _ => live.cancel(self.state.playing),
                };
                self.changed(changed);
            }
            (command @ (Command::Poll | Command::Resolve(_)), Stage::Live(live)) => {
                let (files, renderer) = live.reloading(&self.gpu, |project, accept| match command {
                    Command::Resolve(version) => project.resolve(version, accept),
                    _ => project.poll(accept),
                });
                self.renderer = renderer.or(self.renderer.take());
                files.iter().for_each(|file| self.say(Message::Note(format!("Reloaded {file}"))));
            }
            (Command::AllowShaders, _) => self.allow_shaders(),
            (Command::Show(showing), stage) => {
                if let Stage::Replay(replay) = stage {
                    (replay.playback.preferred, self.frame_is_stale) = (Some(showing), true);
                }
            }
            (Command::Save, _) => self.save(None),
            (Command::SaveAs(path), _) => self.save(Some(&path)),
            (Command::Open(path), _) => self.open(Origin::file(&path)),
            (Command::New, _) => self.open(Origin::New),
            (Command::OpenExample(name), _) => self.open(Origin::Example(name.into())),
            (Command::TimePasses(is_on), _) => self.is_timing_passes = is_on,
            (Command::ShowParticles(is_on), _) => (self.shows_particles, self.frame_is_stale) = (is_on, true),
            (Command::KeepWorkIn(folder), _) => self.keep_work_in(&folder),
            (Command::Rescue(number, rescue), _) => self.rescue(number, rescue),
            (Command::KeepCode(code), _) => self.recovery.iter_mut().for_each(|it| it.note_code(code.clone())),
            (Command::Quit | Command::Close | Command::Abandon, _) | (_, Stage::Replay(_)) => {}
        }
    }

    pub fn changed(&mut self, outcome: Result<(), Diagnostic>) {
        self.frame_is_stale = true;
        if let Err(problem) = outcome {
            self.say(Message::Problem(problem));
        }
    }

    fn step(&mut self) {
        self.frame_is_stale = true;
        self.stage.simulation().time_passes(self.is_timing_passes);
        let started = Instant::now();
        let stepped = self.stage.step();
        self.state.tick_seconds = started.elapsed().as_secs_f32();
        self.state.pass_times = self.stage.simulation().pass_times().to_vec();
        self.follow_branch();
        self.tell(stepped);
    }

    pub fn tell(&mut self, stepped: Result<Option<TickOutcome>, Diagnostic>) {
        match stepped {
            Ok(Some(outcome)) if outcome.tick < self.told_ticks => {}
            Ok(Some(outcome)) => {
                self.told_ticks = outcome.tick + 1;
                if !outcome.events.is_empty() && self.state.events.len() < MOST_EVENTS {
                    Arc::make_mut(&mut self.state.events).extend_from_slice(&outcome.events);
                }
                self.state.plots.add(outcome.tick, &outcome.plots);
                let prints = outcome.prints.into_iter().map(|print| Message::Print(print.text));
                for message in prints
                    .chain(outcome.events.iter().map(Message::of_event))
                    .chain(outcome.problems.into_iter().map(Message::Problem))
                {
                    self.state.log.add(outcome.tick, message);
                }
            }
            ended => {
                self.set_playing(false);
                self.report(ended.map(|_| "The replay has ended. Reset goes back to its start.".into()));
            }
        }
    }

    pub fn report(&mut self, result: Result<String, Diagnostic>) {
        self.say(result.map_or_else(Message::Problem, Message::Note));
    }

    pub fn say(&mut self, message: Message) {
        self.state.log.add(self.stage.simulation().world().tick, message);
    }

    /// An edit between two ticks leaves the glide under way as it is.
    fn glide_from(&mut self, earlier: Frame) -> Option<Glide> {
        let is_same_tick = self.state.frame.world.tick == earlier.world.tick;
        if !std::mem::take(&mut self.has_just_played) {
            return self.state.glide.take().filter(|_| is_same_tick);
        }
        let period = TICK_SECONDS * self.state.timeline.slowness as f32;
        let lags = self.pacer.slowed_to().is_some() || self.state.tick_seconds > period;
        let span = Duration::from_secs_f32(period.max(self.state.tick_seconds));
        (!(lags && self.gpu.is_software())).then(|| Glide { earlier, began: Instant::now(), span })
    }

    fn publish(&mut self, urgent: bool) {
        match self.stage.replayed_renderer(&self.gpu) {
            Ok(renderer) => self.renderer = renderer.or(self.renderer.take()),
            Err(problem) => self.say(Message::Problem(problem)),
        }
        self.describe_timeline();
        if std::mem::take(&mut self.frame_is_stale) {
            let earlier = std::mem::replace(&mut self.state.frame, self.stage.frame(self.shows_particles));
            self.state.glide = self.glide_from(earlier);
            self.state.revision += 1;
        }
        let state = &mut self.state;
        state.glide.take_if(|_| !state.playing || state.timeline.seeking.is_some());
        let problems = self.stage.problems();
        for new in problems.iter().filter(|problem| !state.problems.contains(problem)) {
            Message::Problem(new.clone()).echo();
        }
        state.problems = problems;
        state.replay = self.stage.replay_status();
        state.awaits_files = matches!(&self.stage, Stage::Live(live) if live.project.awaits_files());
        state.offers = self.recovery.as_ref().map(Recovery::offers).unwrap_or_default();
        state.slowed_to = self.pacer.slowed_to();
        if let Stage::Live(live) = &self.stage {
            // The list of code is made anew whenever the project has looked at the disk.
            if !Arc::ptr_eq(&state.code, live.project.code()) {
                state.code = live.project.code().clone();
                state.input_files = Arc::new(InputFiles::of_project(&live.project));
            }
            state.document = live.project.scene().clone();
            state.undo = live.project.undo_label().map(Into::into);
            state.redo = live.project.redo_label().map(Into::into);
            state.conflict = live.project.conflict().cloned();
            state.modified = live.project.is_modified();
            state.earlier_runs = live.session.earlier_runs();
        }

        let published = Arc::new(state.clone());
        let mut mailbox = self.mailbox.lock();
        mailbox.published = published;
        mailbox.renderer = self.renderer.take().or(mailbox.renderer.take());
        drop(mailbox);
        let patient = self.gpu.is_software() && !urgent;
        self.context.request_repaint_after(if patient { SOFTWARE_REPAINT_DELAY } else { Duration::ZERO });
    }
}
