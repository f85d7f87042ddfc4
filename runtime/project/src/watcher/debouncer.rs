//! The file events that make up a save, and when they are taken to have ended.

use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{Event, EventKind};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A save is over when its files have been still for this long.
const QUIET: Duration = Duration::from_millis(20);
/// The same, where the system has said that each was closed or moved into place. Another file may be about to follow.
const QUIET_WHEN_WHOLE: Duration = Duration::from_millis(2);
/// A file that is never still is read this often all the same.
const LONGEST: Duration = Duration::from_millis(500);

pub struct Debouncer {
    first: Instant,
    last: Instant,
    /// Each place that was touched, and whether its writer is known to have finished.
    places: BTreeMap<PathBuf, bool>,
    /// Whether other places may have changed too.
    is_vague: bool,
}

impl Debouncer {
    pub fn new(now: Instant) -> Self {
        Self { first: now, last: now, places: BTreeMap::new(), is_vague: false }
    }

    pub fn add(&mut self, now: Instant, event: &Event, matters: impl Fn(&Path) -> bool) {
        self.last = now;
        for path in event.paths.iter().filter(|path| matters(path)) {
            let is_whole = self.places.entry(path.clone()).or_default();
            *is_whole = match event.kind {
                EventKind::Access(AccessKind::Close(AccessMode::Write)) => true,
                EventKind::Modify(ModifyKind::Name(RenameMode::To | RenameMode::Both)) => {
                    event.paths.last() == Some(path)
                }
                EventKind::Modify(ModifyKind::Metadata(_)) => *is_whole,
                _ => false,
            };
        }
    }

    pub fn add_unknown(&mut self, now: Instant) {
        (self.last, self.is_vague) = (now, true);
    }

    pub fn end(&self) -> Instant {
        let is_whole = !self.is_vague && self.places.values().all(|is_whole| *is_whole);
        (self.last + if is_whole { QUIET_WHEN_WHOLE } else { QUIET }).min(self.first + LONGEST)
    }

    /// The places that were touched, if all are plain files and so the way to every file is as it was.
    pub fn plain_files(self) -> Option<Vec<PathBuf>> {
        let is_plain = |path: &PathBuf| path.symlink_metadata().is_ok_and(|about| about.is_file());
        (!self.is_vague && self.places.keys().all(is_plain)).then(|| self.places.into_keys().collect())
    }
}
