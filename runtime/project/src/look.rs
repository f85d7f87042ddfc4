//! One look at a project's files. Each is read once, and one that is in the middle of a save reads as it last was.
//!
//! Editors empty, move or delete a file before they write it, so such a lapse is no news until it has lasted.

use super::folder::Folder;
use halyard_core::Diagnostic;
use halyard_scene::assets::Asset;
use halyard_scene::redaction;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// The longest that a save is taken to last.
const PATIENCE: Duration = Duration::from_secs(3);

/// Since when each file has been empty or missing.
pub type Lapses = BTreeMap<String, Instant>;

pub struct Look {
    now: Instant,
    earlier: Lapses,
    /// Whether assets that are in force are taken to be as they were.
    is_trusting: bool,
    texts: BTreeMap<String, Option<String>>,
    pub lapses: Lapses,
    /// Every path whose change would change what was seen, whether or not it exists.
    pub paths: BTreeSet<PathBuf>,
    pub problems: Vec<Diagnostic>,
}

impl Look {
    #[expect(clippy::disallowed_methods, reason = "the clock decides only when an input is offered")]
    pub fn after(earlier: Lapses) -> Self {
        let (texts, lapses, paths, problems) = Default::default();
        Self { now: Instant::now(), earlier, is_trusting: false, texts, lapses, paths, problems }
    }

    /// For an edit, which must not wait for every mesh to be read again.
    pub fn at_new_files() -> Self {
        Self { is_trusting: true, ..Self::after(Lapses::new()) }
    }

    pub fn is_trusting(&self) -> bool {
        self.is_trusting
    }

    pub fn depend_on(&mut self, folder: &Folder, name: &str) {
        self.paths.extend(folder.path_of(name));
    }

    /// A file's text, or else `last`, the version in force.
    pub fn read(&mut self, folder: &Folder, name: &str, last: Option<&str>) -> Option<String> {
        let shown = folder.shown(name);
        if let Some(text) = self.texts.get(&shown) {
            return text.clone();
        }
        self.depend_on(folder, name);
        let kept = || last.map(str::to_owned);
        let text = match (folder.read(name), last) {
            (Ok(Some(text)), Some(last)) if text.trim().is_empty() && !last.trim().is_empty() => {
                self.warn_if_lasting(
                    &shown,
                    "the file is empty",
                    "save it again; to turn it off, leave a comment in it",
                );
                kept()
            }
            (Ok(None), Some(_)) => {
                self.warn_if_lasting(&shown, "the file is gone", "put it back");
                kept()
            }
            (Ok(text), _) => text,
            (Err(problem), _) => {
                self.problems.push(problem);
                kept()
            }
        };
        self.texts.insert(shown, text.clone());
        text
    }

    /// A file's redacted bytes, or else `last`, the version in force.
    pub fn read_asset(&mut self, folder: &Folder, name: &str, last: Option<&Asset>) -> Result<Asset, Diagnostic> {
        if let Some(last) = last.filter(|_| self.is_trusting) {
            return Ok(last.clone());
        }
        self.depend_on(folder, name);
        let shown = folder.shown(name);
        match (folder.read_bytes(name), last) {
            (Ok(Some(bytes)), Some(last)) if bytes.is_empty() && !last.bytes().is_empty() => {
                self.warn_if_lasting(&shown, "the file is empty", "save it again");
                Ok(last.clone())
            }
            (Ok(Some(bytes)), _) => Ok(Asset::new(redaction::asset(name, bytes, &|name| folder.holds(name)))),
            (Ok(None), Some(last)) => {
                self.warn_if_lasting(&shown, "the file is gone", "put it back");
                Ok(last.clone())
            }
            (Ok(None), None) => {
                let remedy = "put it there, or correct the path, which starts at the file that names it";
                let remedy = folder.suggestion(name).unwrap_or_else(|| remedy.into());
                Err(Diagnostic::error("there is no such file", remedy).in_file(name))
            }
            (Err(problem), Some(last)) => {
                self.problems.push(problem.in_file(shown));
                Ok(last.clone())
            }
            (Err(problem), None) => Err(problem.in_file(name)),
        }
    }

    /// Whether the file could not be read, and that has been said.
    pub fn blames(&self, shown: &str) -> bool {
        self.problems.iter().any(|problem| problem.file.as_deref() == Some(shown))
    }

    /// Notes a lapse, and says whether it has gone on for longer than a save does.
    pub fn has_lasted(&mut self, shown: &str) -> bool {
        let since = self.earlier.get(shown).copied().unwrap_or(self.now);
        self.lapses.insert(shown.to_owned(), since);
        self.now >= since + PATIENCE
    }

    pub fn warn_if_lasting(&mut self, shown: &str, cause: &str, remedy: &str) {
        if self.has_lasted(shown) {
            let cause = format!("{cause}, so the last version stays in use");
            self.problems.push(Diagnostic::warning(cause, remedy).in_file(shown));
        }
    }

    /// When the next lapse will have lasted.
    pub fn next_due(&self) -> Option<Instant> {
        self.lapses.values().map(|since| *since + PATIENCE).filter(|due| *due > self.now).min()
    }
}
