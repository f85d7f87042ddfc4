//! Groups the file events of one save, and decides when the save has ended.

use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{Event, EventKind};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A save has ended when there has been no event for this long.
const QUIET_PERIOD: Duration = Duration::from_millis(20);
/// The quiet period once every file has been closed or renamed into place. It is not zero, since another file may
/// follow.
const QUIET_PERIOD_AFTER_CLOSE: Duration = Duration::from_millis(2);
/// A file that changes continuously is still read this often.
const MAX_DELAY: Duration = Duration::from_millis(500);

pub struct Debouncer {
    first: Instant,
    last: Instant,
    /// Each changed path, and whether its writer is known to have finished.
    paths: BTreeMap<PathBuf, bool>,
    /// Whether other paths may have changed too.
    has_unknown_changes: bool,
}

impl Debouncer {
    pub fn new(now: Instant) -> Self {
        Self { first: now, last: now, paths: BTreeMap::new(), has_unknown_changes: false }
    }

    pub fn add(&mut self, now: Instant, event: &Event, is_watched: impl Fn(&Path) -> bool) {
        self.last = now;
        for path in event.paths.iter().filter(|path| is_watched(path)) {
            let is_complete = self.paths.entry(path.clone()).or_default();
            *is_complete = match event.kind {
                EventKind::Access(AccessKind::Close(AccessMode::Write)) => true,
                EventKind::Modify(ModifyKind::Name(RenameMode::To | RenameMode::Both)) => {
                    event.paths.last() == Some(path)
                }
                EventKind::Modify(ModifyKind::Metadata(_)) => *is_complete,
                _ => false,
            };
        }
    }

    pub fn add_unknown(&mut self, now: Instant) {
        (self.last, self.has_unknown_changes) = (now, true);
    }

    pub fn deadline(&self) -> Instant {
        let is_complete = !self.has_unknown_changes && self.paths.values().all(|is_complete| *is_complete);
        (self.last + if is_complete { QUIET_PERIOD_AFTER_CLOSE } else { QUIET_PERIOD }).min(self.first + MAX_DELAY)
    }

    /// The changed paths, if all are regular files. Then no folder or symlink changed, and the watches are still valid.
    pub fn plain_files(self) -> Option<Vec<PathBuf>> {
        let is_plain = |path: &PathBuf| path.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
        (!self.has_unknown_changes && self.paths.keys().all(is_plain)).then(|| self.paths.into_keys().collect())
    }
}
