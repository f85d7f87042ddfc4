//! One scan of a project's files. Each text file is read once, and a file that is being saved reads as its last
//! version.
//!
//! Editors truncate, move or delete a file before they write it, so an empty or missing file is reported only after
//! [`MAX_SAVE_DURATION`].

use super::folder::Folder;
use halyard_core::Diagnostic;
use halyard_scene::assets::Asset;
use halyard_scene::redaction;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// How long a file may be empty or missing before that is reported.
const MAX_SAVE_DURATION: Duration = Duration::from_secs(3);

/// The files that are empty or missing, presumably in mid-save, and when each was first found so.
pub type PendingSaves = BTreeMap<String, Instant>;

pub struct Scan {
    now: Instant,
    previous: PendingSaves,
    /// Whether assets that are already loaded are assumed unchanged, and not read.
    reuses_assets: bool,
    texts: BTreeMap<String, Option<String>>,
    pub pending_saves: PendingSaves,
    /// Every path that the result depends on, whether or not it exists.
    pub paths: BTreeSet<PathBuf>,
    pub problems: Vec<Diagnostic>,
}

impl Scan {
    #[expect(clippy::disallowed_methods, reason = "the clock decides only when an input is offered")]
    pub fn new(previous: PendingSaves) -> Self {
        let (texts, pending_saves, paths, problems) = Default::default();
        Self { now: Instant::now(), previous, reuses_assets: false, texts, pending_saves, paths, problems }
    }

    /// A scan that skips loaded assets, so that an edit does not wait for every mesh to be read again.
    pub fn new_files_only() -> Self {
        Self { reuses_assets: true, ..Self::new(PendingSaves::new()) }
    }

    pub fn reuses_assets(&self) -> bool {
        self.reuses_assets
    }

    pub fn depend_on(&mut self, folder: &Folder, name: &str) {
        self.paths.extend(folder.path_of(name));
    }

    /// A file's text. Falls back to `last`, the version in use, if the file is empty, missing or unreadable.
    pub fn read(&mut self, folder: &Folder, name: &str, last: Option<&str>) -> Option<String> {
        let display_path = folder.display_path(name);
        if let Some(text) = self.texts.get(&display_path) {
            return text.clone();
        }
        self.depend_on(folder, name);
        let kept = || last.map(str::to_owned);
        let text = match (folder.read(name), last) {
            (Ok(Some(text)), Some(last)) if text.trim().is_empty() && !last.trim().is_empty() => {
                self.warn_if_overdue(
                    &display_path,
                    "the file is empty",
                    "save it again; to turn it off, leave a comment in it",
                );
                kept()
            }
            (Ok(None), Some(_)) => {
                self.warn_if_overdue(&display_path, "the file is gone", "put it back");
                kept()
            }
            (Ok(text), _) => text,
            (Err(problem), _) => {
                self.problems.push(problem);
                kept()
            }
        };
        self.texts.insert(display_path, text.clone());
        text
    }

    /// A file's redacted bytes, with the same fallback as [`Self::read`].
    pub fn read_asset(&mut self, folder: &Folder, name: &str, last: Option<&Asset>) -> Result<Asset, Diagnostic> {
        if let Some(last) = last.filter(|_| self.reuses_assets) {
            return Ok(last.clone());
        }
        self.depend_on(folder, name);
        let display_path = folder.display_path(name);
        match (folder.read_bytes(name), last) {
            (Ok(Some(bytes)), Some(last)) if bytes.is_empty() && !last.bytes().is_empty() => {
                self.warn_if_overdue(&display_path, "the file is empty", "save it again");
                Ok(last.clone())
            }
            (Ok(Some(bytes)), _) => Ok(Asset::new(redaction::asset(name, bytes, &|name| folder.contains(name)))),
            (Ok(None), Some(last)) => {
                self.warn_if_overdue(&display_path, "the file is gone", "put it back");
                Ok(last.clone())
            }
            (Ok(None), None) => {
                let remedy = "put it there, or correct the path, which starts at the file that names it";
                let remedy = folder.suggestion(name).unwrap_or_else(|| remedy.into());
                Err(Diagnostic::error("there is no such file", remedy).in_file(name))
            }
            (Err(problem), Some(last)) => {
                self.problems.push(problem.in_file(display_path));
                Ok(last.clone())
            }
            (Err(problem), None) => Err(problem.in_file(name)),
        }
    }

    /// Whether this scan has already reported a problem in the file.
    pub fn has_problem_in(&self, display_path: &str) -> bool {
        self.problems.iter().any(|problem| problem.file.as_deref() == Some(display_path))
    }

    /// Records that a file is empty or missing, and returns whether it has been so for longer than a save takes.
    pub fn is_overdue(&mut self, display_path: &str) -> bool {
        let since = self.previous.get(display_path).copied().unwrap_or(self.now);
        self.pending_saves.insert(display_path.to_owned(), since);
        self.now >= since + MAX_SAVE_DURATION
    }

    pub fn warn_if_overdue(&mut self, display_path: &str, cause: &str, remedy: &str) {
        if self.is_overdue(display_path) {
            let cause = format!("{cause}, so the last version stays in use");
            self.problems.push(Diagnostic::warning(cause, remedy).in_file(display_path));
        }
    }

    /// When the next pending save becomes overdue.
    pub fn next_deadline(&self) -> Option<Instant> {
        self.pending_saves.values().map(|since| *since + MAX_SAVE_DURATION).filter(|due| *due > self.now).min()
    }
}
