//! The simulation thread's loop: commands, then at most one tick, then publish. Paused, it sleeps until a command.

use super::stage::Stage;
use super::{Change, Command, Log, Mailbox, Message, Published};
use halyard_runtime::render::Renderer;
use halyard_runtime::replay::Recording;
use halyard_runtime::session::Pacer;
use halyard_runtime::{Diagnostic, Gpu};
use parking_lot::Mutex;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

/// On a software driver, drawing takes the cores that ticks need, so the window is woken less often.
const SOFTWARE_REPAINT_DELAY: Duration = Duration::from_millis(80);

pub struct Worker {
    pub mailbox: Arc<Mutex<Mailbox>>,
    gpu: Gpu,
    context: egui::Context,
    stage: Stage,
    /// What will be published next.
    state: Published,
    frame_is_stale: bool,
    renderer: Option<Renderer>,
    pacer: Pacer,
    paced_at: Instant,
    ticks_due: u32,
}

impl Worker {
    pub fn new(gpu: &Gpu, mut stage: Stage, log: Log, context: egui::Context) -> Self {
        let state = Published {
            frame: stage.simulation().frame(),
            document: Arc::new(match &stage {
                Stage::Live(live) => live.project.scene().clone(),
                Stage::Replay(_) => Default::default(),
            }),
            path: if let Stage::Live(live) = &stage { live.project.path().map(Into::into) } else { None },
            openings: 0,
            undo: None,
            redo: None,
            pass_times: Vec::new(),
            tick_seconds: 0.0,
            playing: true,
            slowed_to: None,
            replay_ticks: if let Stage::Replay(replay) = &stage {
                Some(replay.playback.recording().ticks())
            } else {
                None
            },
            earlier_runs: Vec::new(),
            modified: false,
            problems: Vec::new(),
            log,
            revision: 0,
            commands_done: 0,
        };
        Self {
            mailbox: Arc::new(Mutex::new(Mailbox { published: Arc::new(state.clone()), renderer: None })),
            gpu: gpu.clone(),
            context,
            stage,
            state,
            frame_is_stale: false,
            renderer: None,
            pacer: Pacer::default(),
            paced_at: Instant::now(),
            ticks_due: 0,
        }
    }

    pub fn run(mut self, commands: &mpsc::Receiver<Command>) {
        loop {
            let first = match (self.state.playing, self.ticks_due) {
                (false, _) => commands.recv().ok(),
                (true, 0) => commands.recv_timeout(self.pacer.until_next()).ok(),
                (true, _) => None,
            };
            let mut batch = first.into_iter().chain(commands.try_iter()).collect::<Vec<_>>().into_iter().peekable();
            let commanded = batch.len() > 0;
            while let Some(command) = batch.next() {
                self.state.commands_done += u64::from(!matches!(command, Command::Poll));
                match (command, batch.peek()) {
                    (Command::Quit, _) => return self.close(),
                    // Only the last place that a drag reaches between two ticks matters.
                    (Command::Change(Change::Drag(_)), Some(Command::Change(Change::Drag(_)))) => {}
                    (command, _) => self.obey(command),
                }
            }
            if self.state.playing && self.take_due_tick() {
                self.step();
            }
            if commanded || self.frame_is_stale {
                self.publish(commanded);
            }
        }
    }

    fn close(&mut self) {
        if let Stage::Live(live) = &mut self.stage {
            live.save_on_closing().into_iter().for_each(|saved| self.report(saved));
        }
    }

    fn take_due_tick(&mut self) -> bool {
        if self.ticks_due == 0 {
            let since = std::mem::replace(&mut self.paced_at, Instant::now());
            self.ticks_due = self.pacer.due(self.paced_at - since);
        }
        self.ticks_due.checked_sub(1).map(|left| self.ticks_due = left).is_some()
    }

    fn set_playing(&mut self, playing: bool) {
        self.state.playing = playing;
        (self.pacer, self.paced_at, self.ticks_due) = (Pacer::default(), Instant::now(), 0);
    }

    fn obey(&mut self, command: Command) {
        if let (Command::TogglePlaying | Command::Step | Command::Poll, Stage::Live(live)) = (&command, &mut self.stage)
        {
            self.frame_is_stale = true;
            if let Err(problem) = live.catch_up() {
                self.say(Message::Problem(problem));
            }
        }
        match (command, &mut self.stage) {
            (Command::TogglePlaying, _) => self.set_playing(!self.state.playing),
            (Command::Step, _) => {
                self.set_playing(false);
                self.step();
            }
            (Command::Restart, stage) => {
                let restarted = stage.restart(&self.gpu);
                self.frame_is_stale = true;
                self.set_playing(self.state.playing);
                self.report(restarted);
            }
            (Command::Report(problem), _) => self.report(Err(problem)),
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
                self.frame_is_stale = true;
                if let Err(problem) = live.change(change, self.state.playing) {
                    self.say(Message::Problem(problem));
                }
            }
            (Command::Poll, Stage::Live(live)) => {
                let (files, renderer) = live.reload(&self.gpu);
                self.renderer = renderer.or(self.renderer.take());
                files.iter().for_each(|file| self.say(Message::Note(format!("Reloaded {file}"))));
            }
            _ => {}
        }
    }

    fn step(&mut self) {
        self.frame_is_stale = true;
        match self.stage.step() {
            Ok(Some(outcome)) => {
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

    fn report(&mut self, result: Result<String, Diagnostic>) {
        self.say(result.map_or_else(Message::Problem, Message::Note));
    }

    fn say(&mut self, message: Message) {
        self.state.log.add(self.stage.simulation().world().tick, message);
    }

    fn publish(&mut self, urgent: bool) {
        match self.stage.replayed_renderer(&self.gpu) {
            Ok(renderer) => self.renderer = renderer.or(self.renderer.take()),
            Err(problem) => self.say(Message::Problem(problem)),
        }
        let state = &mut self.state;
        if std::mem::take(&mut self.frame_is_stale) {
            state.frame = self.stage.simulation().frame();
            state.revision += 1;
        }
        let problems = self.stage.problems();
        for new in problems.iter().filter(|problem| !state.problems.contains(problem)) {
            Message::Problem(new.clone()).echo();
        }
        state.problems = problems;
        state.slowed_to = self.pacer.slowed_to();
        if let Stage::Live(live) = &self.stage {
            state.document = Arc::new(live.project.scene().clone());
            state.modified = live.project.is_modified();
            state.earlier_runs = live.earlier.iter().map(Recording::ticks).collect();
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
