//! The worker's file commands: opening, saving and crash recovery. A failure leaves the current document unchanged.

use super::active_run::ActiveRun;
use super::origin::Origin;
use super::recovery::{Recovery, RecoveryChoice, UnsavedWork};
use super::worker::Worker;
use super::{Command, Message, Timeline, replays};
use crate::window::Opened;
use halyard_runtime::Diagnostic;
use halyard_runtime::render::Renderer;
use halyard_runtime::scene::Edit;
use halyard_runtime::simulation::replay::Recording;
use std::path::Path;
use std::sync::Arc;

impl Worker {
    pub fn open(&mut self, origin: Origin) {
        self.open_with_edits(origin, Vec::new());
    }

    /// Returns whether it succeeded.
    fn open_with_edits(&mut self, origin: Origin, edits: Vec<Edit>) -> bool {
        // A new or recovered scene is still being built, so it opens paused.
        let plays = origin != Origin::New && edits.is_empty();
        let opened = origin.open().and_then(|mut opened| {
            if let (Opened::Project(project), false) = (&mut opened, edits.is_empty()) {
                project.restore(edits, &mut |_| Ok(())).map_err(|problem| vec![problem])?;
                project.poll(|_| Ok(()));
            }
            ActiveRun::open(&self.gpu, opened).map_err(|problem| vec![problem])
        });
        let (run, renderer) = match opened {
            Ok(opened) => opened,
            Err(problems) => {
                problems.into_iter().for_each(|problem| self.log(Message::Problem(problem)));
                return false;
            }
        };
        // Notes stay, since they say where things were saved.
        Arc::make_mut(&mut self.state.output.log.lines).retain(|line| matches!(*line.message, Message::Note(_)));
        self.retry_failed_saves();
        self.state.document.generation += 1;
        self.state.timeline = Timeline::default();
        (self.takes, self.inputs, self.look_ahead) = Default::default();
        self.replace_run(run, renderer, plays);
        true
    }

    pub fn allow_shaders(&mut self) {
        let ActiveRun::Replay(replay) = &self.run else { return };
        let recording = Recording { allows_shaders: true, ..replay.playback.recording().clone() };
        match ActiveRun::open(&self.gpu, Opened::Replay(recording)) {
            Ok((run, renderer)) => self.replace_run(run, renderer, true),
            Err(problem) => self.log(Message::Problem(problem)),
        }
    }

    fn replace_run(&mut self, run: ActiveRun, renderer: Renderer, plays: bool) {
        self.run = run;
        self.discard_from(0);
        self.adopt_run(renderer, plays);
    }

    /// Call once the run has been replaced.
    pub fn adopt_run(&mut self, renderer: Renderer, plays: bool) {
        self.publisher.queue_renderer(Some(renderer));
        self.publisher.is_frame_stale = true;
        self.on_opened();
        self.clock.set_playing(plays);
    }

    /// Saves the run as a replay at once, since the user may never start the editor again to recover it.
    pub fn save_crash(&mut self, cause: String) {
        let ActiveRun::Live(live) = &mut self.run else { return };
        live.session.set_crash(cause);
        let saved = live.save_replay(None);
        self.log_result(saved);
    }

    /// Starts watching the files of a run that has just been opened, and updates the state to describe it.
    pub fn on_opened(&mut self) {
        let (commands, state) = (self.commands.clone(), &mut self.state);
        self.run.watch(&self.gpu, move || _ = commands.send(Command::Poll), &mut state.output.log);
        state.profile.pass_times.clear();
        let origin = match &self.run {
            ActiveRun::Live(live) => Some(Origin::of(&live.project)),
            ActiveRun::Replay(replay) => {
                let recording = replay.playback.recording();
                state.document.update_from_replay(recording);
                let note = format!("Playing a replay, which ends at tick {}.", recording.ticks());
                state.output.log.add(0, Message::Note(note));
                recording.file.as_deref().map(Origin::file)
            }
        };
        self.set_origin(origin);
    }

    fn set_origin(&mut self, origin: Option<Origin>) {
        self.state.document.set_origin(origin.as_ref());
        self.origin = origin;
    }

    pub fn save(&mut self, new_path: Option<&Path>) {
        let ActiveRun::Live(live) = &mut self.run else { return };
        let (saved, renderer) = live.with_reload(&self.gpu, |project, accept| match new_path {
            Some(path) => project.save_as(path, accept),
            None => project.save(accept),
        });
        self.publisher.queue_renderer(renderer);
        if let (Ok(()), Some(path)) = (&saved, new_path) {
            self.set_origin(Some(Origin::file(path)));
        }
        self.state.document.failed_saves += u64::from(saved.is_err());
        let path = self.state.document.path.clone().unwrap_or_default();
        self.log_result(saved.map(|()| format!("Saved {}", path.display())));
        // Edits that are now in the file must not be offered for recovery.
        self.autosave();
    }

    pub fn retry_failed_saves(&mut self) {
        if let ActiveRun::Live(live) = &mut self.run {
            live.retry_failed_saves().into_iter().for_each(|saved| self.log_result(saved));
        }
    }

    pub fn start_recovery(&mut self, folder: &Path) {
        match Recovery::start(folder) {
            Ok(recovery) => self.recovery = Some(recovery),
            Err(problem) => self.log(Message::Problem(problem)),
        }
    }

    /// Returns false if it logged a new failure.
    pub fn autosave(&mut self) -> bool {
        let live = if let ActiveRun::Live(live) = &self.run { Some(&**live) } else { None };
        let problem = self.recovery.as_mut().and_then(|recovery| recovery.autosave(self.origin.as_ref().zip(live)));
        problem.map(|problem| self.log(Message::Problem(problem))).is_none()
    }

    /// The code is restored even if the scene fails to open, as it does while a script on disk has an error.
    fn restore(&mut self, number: usize, UnsavedWork { origin, edits, code }: UnsavedWork) {
        let is_open = self.open_with_edits(origin, edits);
        if !code.is_empty() {
            self.recovery.iter_mut().for_each(|recovery| recovery.note_code(code.clone()));
            self.state.recovery.restored_code = Arc::new(code);
        }
        self.autosave();
        // Delete the old autosave only once this editor has written its own.
        match self.recovery.as_mut().filter(|recovery| !recovery.is_failing()) {
            Some(recovery) if is_open => recovery.resolve(number, RecoveryChoice::RestoreEdits),
            Some(recovery) => recovery.resolve_code(number),
            None => self.recovery.iter_mut().for_each(|recovery| recovery.resolve(number, RecoveryChoice::Later)),
        }
    }

    pub fn recover(&mut self, number: usize, choice: RecoveryChoice) {
        let Some(orphan) = self.recovery.as_ref().and_then(|recovery| recovery.orphan(number)) else { return };
        let is_done = match choice {
            RecoveryChoice::RestoreEdits => {
                let work = orphan.work.clone();
                return self.restore(number, work);
            }
            RecoveryChoice::SaveRecording => {
                let saved: Result<_, Diagnostic> = orphan.recording().and_then(|recording| {
                    let path = replays::save(&recording, orphan.work.origin.path(), None)?;
                    Ok(format!("Saved the run up to tick {} as {}", recording.ticks(), path.display()))
                });
                let is_saved = saved.is_ok();
                self.log_result(saved);
                is_saved
            }
            RecoveryChoice::Discard | RecoveryChoice::Later => true,
        };
        if let Some(recovery) = self.recovery.as_mut().filter(|_| is_done) {
            recovery.resolve(number, choice);
        }
    }
}
