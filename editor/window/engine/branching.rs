//! Turns the open replay into a live run at its current tick.
//!
//! The replay is unpacked into a new folder, as `halyard replay --unpack` does, and that project is opened. So it
//! replaces no file, reads nothing outside that folder, and uses the sender's shaders only if they were allowed.

use super::Message;
use super::active_run::ActiveRun;
use super::worker::Worker;
use crate::window::Opened;
use halyard_runtime::simulation::replay::Recording;
use halyard_runtime::simulation::session::Seekable;
use halyard_runtime::{Diagnostic, Project, Session};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{fs, mem};

impl Worker {
    /// A failure leaves the replay open, and no folder behind.
    pub fn branch_replay(&mut self) {
        while !self.advance_seek() {}
        let ActiveRun::Replay(replay) = &self.run else { return };
        let branched = new_folder(replay.playback.recording())
            .and_then(|folder| self.branch_into(&folder).inspect_err(|_| _ = fs::remove_dir_all(&folder)));
        if let Err(problem) = branched {
            self.log(Message::Problem(problem));
        }
    }

    fn branch_into(&mut self, folder: &Path) -> Result<(), Diagnostic> {
        let ActiveRun::Replay(replay) = &self.run else { return Ok(()) };
        let (playback, recording, tick) = (&replay.playback, replay.playback.recording(), replay.playback.tick());
        let project = Project::open(recording.unpack(tick, folder)?).map_err(|problems| problems[0].clone())?;
        let (authored, track) = (project.sources(), recording.track.clone());
        let (mut run, renderer) = ActiveRun::open(&self.gpu, Opened::Project(project))?;
        let why_repeated = match (playback.withheld_shaders(), playback.divergence()) {
            (Some(_), _) => Some("The sender's shaders stay off"),
            (_, Some(_)) => Some("The run here differs from the sender's"),
            _ => None,
        };
        let mut refusals = Vec::new();
        if let (Some(_), ActiveRun::Live(live)) = (why_repeated, &mut run) {
            (live.session, refusals) = Session::repeating(&self.gpu, recording, authored.clone())?;
        }

        self.inputs.keep_as_later(recording);
        if let (ActiveRun::Replay(replay), ActiveRun::Live(live)) = (mem::replace(&mut self.run, run), &mut self.run) {
            if why_repeated.is_none() {
                live.session = Session::continuing(replay.playback, authored);
            }
            live.session.set_loop(self.state.timeline.looped.clone());
        }
        self.takes.end(&self.state.output.plots, track, true);
        let now = self.run.seekable().tick();
        self.discard_from(now);
        self.state.timeline.seeking = (now < tick).then_some(tick);
        self.adopt_run(renderer, false);
        self.log(Message::Note(format!("Branched at tick {tick}. The replay's files are now in {}", folder.display())));
        if let Some(why) = why_repeated {
            self.log(Message::Note(format!("{why}, so the branch is simulated again from tick 0.")));
        }
        refusals.into_iter().for_each(|refusal| self.log(Message::Problem(refusal)));
        Ok(())
    }
}

/// Makes `NAME-branch` beside the replay, or in the system's temporary folder if that cannot be written to.
fn new_folder(recording: &Recording) -> Result<PathBuf, Diagnostic> {
    let file = recording.file.as_deref().and_then(|file| std::path::absolute(file).ok());
    let stem = file.as_deref().and_then(Path::file_stem).map_or("replay".into(), |stem| stem.to_string_lossy());
    let beside = file.as_deref().and_then(Path::parent).and_then(|parent| create_numbered(parent, &stem).ok());
    beside.map_or_else(|| create_numbered(&std::env::temp_dir(), &stem), Ok).map_err(|error| {
        let cause = format!("cannot make a folder for the branch: {error}");
        Diagnostic::error(cause, "copy the replay to a folder that you can write to, and open it there")
    })
}

fn create_numbered(parent: &Path, stem: &str) -> io::Result<PathBuf> {
    let (mut folder, mut number) = (parent.join(format!("{stem}-branch")), 1);
    loop {
        match fs::create_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            created => return created.map(|()| folder),
        }
        folder = parent.join(format!("{stem}-branch-{number}"));
    }
}
