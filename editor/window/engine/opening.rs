//! What the simulation's thread does with files: opening, saving, and taking up the work of an editor that died.
//! Whatever fails leaves the current work as it was.

use super::origin::Origin;
use super::recovery::{Recovery, Rescue, Work};
use super::stage::Stage;
use super::worker::Worker;
use super::{Command, Message, replays};
use crate::window::Opened;
use halyard_runtime::Diagnostic;
use halyard_runtime::project::CodeFiles;
use halyard_runtime::project::outputs::InputFiles;
use halyard_runtime::scene::Edit;
use halyard_runtime::simulation::replay::Recording;
use std::path::Path;
use std::sync::Arc;

impl Worker {
    pub fn open(&mut self, origin: Origin) {
        self.open_with(origin, Vec::new());
    }

    /// Returns whether it worked.
    fn open_with(&mut self, origin: Origin, edits: Vec<Edit>) -> bool {
        // What is being built stays where it was put until Play is pressed.
        let plays = origin != Origin::New && edits.is_empty();
        let staged = origin.open().and_then(|mut opened| {
            if let (Opened::Project(project), false) = (&mut opened, edits.is_empty()) {
                project.restore(edits, &mut |_| Ok(())).map_err(|problem| vec![problem])?;
                project.poll(|_| Ok(()));
            }
            Stage::open(&self.gpu, opened).map_err(|problem| vec![problem])
        });
        let (stage, renderer) = match staged {
            Ok(staged) => staged,
            Err(problems) => {
                problems.into_iter().for_each(|problem| self.say(Message::Problem(problem)));
                return false;
            }
        };
        self.save_owed_runs();
        (self.stage, self.renderer, self.frame_is_stale) = (stage, Some(renderer), true);
        self.state.openings += 1;
        self.forget_from(0);
        self.state.timeline = Default::default();
        self.introduce();
        self.set_playing(plays);
        true
    }

    pub fn allow_shaders(&mut self) {
        let Stage::Replay(replay) = &self.stage else { return };
        let recording = Recording { allows_shaders: true, ..replay.playback.recording().clone() };
        match Stage::open(&self.gpu, Opened::Replay(recording)) {
            Ok((stage, renderer)) => {
                (self.stage, self.renderer, self.frame_is_stale) = (stage, Some(renderer), true);
                self.introduce();
                self.set_playing(true);
            }
            Err(problem) => self.say(Message::Problem(problem)),
        }
    }

    /// Writes the run beside the scene at once, since its user may never start the editor again.
    pub fn save_crash(&mut self, cause: String) {
        let Stage::Live(live) = &mut self.stage else { return };
        live.session.note_crash(cause);
        let saved = live.save_replay(None);
        self.report(saved);
    }

    /// Starts following a stage that has just been opened.
    pub fn introduce(&mut self) {
        let (commands, state) = (self.commands.clone(), &mut self.state);
        self.stage.watch(&self.gpu, move || _ = commands.send(Command::Poll), &mut state.log);
        (state.undo, state.redo, state.conflict, state.replay_ticks, state.modified) = Default::default();
        (state.earlier_runs, state.pass_times) = Default::default();
        let origin = match &self.stage {
            Stage::Live(live) => Some(Origin::of(&live.project)),
            Stage::Replay(replay) => {
                let recording = replay.playback.recording();
                state.document = Arc::new(recording.start.sources.scene.clone());
                state.code = Arc::new(CodeFiles::of(&recording.sources_at(recording.ticks())));
                state.input_files = Arc::new(InputFiles::of_replay(recording));
                state.replay_ticks = Some(recording.ticks());
                state.log.add(0, Message::Note(format!("Playing a replay, which ends at tick {}.", recording.ticks())));
                recording.file.as_deref().map(Origin::file)
            }
        };
        self.name(origin);
    }

    fn name(&mut self, origin: Option<Origin>) {
        self.state.path = origin.as_ref().and_then(Origin::path).map(Into::into);
        self.state.title = origin.as_ref().map_or("Replay".into(), Origin::title);
        self.origin = origin;
    }

    pub fn save(&mut self, new_path: Option<&Path>) {
        let Stage::Live(live) = &mut self.stage else { return };
        let (saved, renderer) = live.reloading(&self.gpu, |project, accept| match new_path {
            Some(path) => project.save_as(path, accept),
            None => project.save(accept),
        });
        self.renderer = renderer.or(self.renderer.take());
        if let (Ok(()), Some(path)) = (&saved, new_path) {
            self.name(Some(Origin::file(path)));
        }
        self.state.refused_saves += u64::from(saved.is_err());
        let shown = self.state.path.clone().unwrap_or_default();
        self.report(saved.map(|()| format!("Saved {}", shown.display())));
        // Edits that are in the file must not be offered again.
        self.keep_work();
    }

    pub fn save_owed_runs(&mut self) {
        if let Stage::Live(live) = &mut self.stage {
            live.save_on_closing().into_iter().for_each(|saved| self.report(saved));
        }
    }

    pub fn keep_work_in(&mut self, folder: &Path) {
        match Recovery::start(folder) {
            Ok(recovery) => self.recovery = Some(recovery),
            Err(problem) => self.say(Message::Problem(problem)),
        }
    }

    /// Returns false if it has a new failure to tell.
    pub fn keep_work(&mut self) -> bool {
        let live = if let Stage::Live(live) = &self.stage { Some(&**live) } else { None };
        let problem = self.recovery.as_mut().and_then(|recovery| recovery.keep(self.origin.as_ref().zip(live)));
        problem.map(|problem| self.say(Message::Problem(problem))).is_none()
    }

    /// The code comes back even if the scene does not open, as it will not while a script on disk has a mistake.
    fn restore(&mut self, number: usize, Work { origin, edits, code }: Work) {
        let is_open = self.open_with(origin, edits);
        if !code.is_empty() {
            self.recovery.iter_mut().for_each(|recovery| recovery.note_code(code.clone()));
            self.state.restored_code = Arc::new(code);
        }
        self.keep_work();
        // The old copy goes only once this editor has its own.
        match self.recovery.as_mut().filter(|recovery| !recovery.is_failing()) {
            Some(recovery) if is_open => recovery.settle(number, Rescue::Edits),
            Some(recovery) => recovery.settle_code(number),
            None => self.recovery.iter_mut().for_each(|recovery| recovery.settle(number, Rescue::Later)),
        }
    }

    pub fn rescue(&mut self, number: usize, rescue: Rescue) {
        let Some(remains) = self.recovery.as_ref().and_then(|recovery| recovery.remains(number)) else { return };
        let is_done = match rescue {
            Rescue::Edits => {
                let work = remains.work.clone();
                return self.restore(number, work);
            }
            Rescue::Recording => {
                let saved: Result<_, Diagnostic> = remains.recording().and_then(|recording| {
                    let path = replays::save(&recording, remains.work.origin.path(), None)?;
                    Ok(format!("Saved the run up to tick {} as {}", recording.ticks(), path.display()))
                });
                let is_saved = saved.is_ok();
                self.report(saved);
                is_saved
            }
            Rescue::Discard | Rescue::Later => true,
        };
        if let Some(recovery) = self.recovery.as_mut().filter(|_| is_done) {
            recovery.settle(number, rescue);
        }
    }
}
