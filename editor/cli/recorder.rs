//! `run --record`: writes the replay incrementally, so that a killed process loses only its last moments.

use super::terminal::Terminal;
use halyard_runtime::project::outputs::InputFiles;
use halyard_runtime::simulation::replay::{Journal, Recording};
use halyard_runtime::{Diagnostic, Project};
use std::path::Path;
use std::time::{Duration, Instant};

/// The file is brought up to date after half a second of simulated or of real time, whichever comes first.
const MAX_UNWRITTEN_TICKS: u64 = 30;
const MAX_UNWRITTEN_TIME: Duration = Duration::from_millis(500);

pub struct Recorder<'a> {
    path: &'a Path,
    /// `None` once a write has failed.
    journal: Option<Journal>,
    /// The tick count and the time of the last write.
    written: Option<(u64, Instant)>,
}

impl<'a> Recorder<'a> {
    /// Fails if `path` must not be written. An existing recording is kept until the first tick has run.
    pub fn new(path: &'a Path, project: &Project) -> Result<Self, Diagnostic> {
        InputFiles::of_project(project).check_named(path, Recording::EXTENSION)?;
        Ok(Self { path, journal: Some(Journal::default()), written: None })
    }

    /// Call after each tick. A failure does not stop the run, since [`Self::finish`] may still succeed.
    #[expect(clippy::disallowed_methods, reason = "the clock decides when the file is written, not what it holds")]
    pub fn update(&mut self, recording: &Recording, terminal: &Terminal) {
        let ticks = recording.ticks();
        let is_due =
            |(tick, time): (u64, Instant)| ticks >= tick + MAX_UNWRITTEN_TICKS || time.elapsed() >= MAX_UNWRITTEN_TIME;
        let Some(journal) = self.journal.as_mut().filter(|_| ticks > 0 && self.written.is_none_or(is_due)) else {
            return;
        };
        if let Err(problem) = journal.sync(recording, self.path) {
            let cause = format!("the recording is not written again until the run ends: {}", problem.cause);
            terminal
                .print_problem(&Diagnostic::warning(cause, problem.remedy).in_file(self.path.display().to_string()));
            self.journal = None;
        }
        self.written = Some((ticks, Instant::now()));
    }

    /// Rewrites the whole file, which compresses better and makes its bytes independent of timing.
    pub fn finish(self, recording: &Recording) -> Result<(), Diagnostic> {
        // The last ticks are appended first, in case the disk has no room for a second copy.
        if let Some(mut journal) = self.journal.filter(|_| self.written.is_some()) {
            _ = journal.sync(recording, self.path);
        }
        recording.save(self.path)
    }
}
