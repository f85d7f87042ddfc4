//! Tells a project when to read its files again. The implementation needs the `watch` feature.

#[cfg(feature = "watch")]
mod debouncer;
#[cfg(feature = "watch")]
mod system;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;
#[cfg(feature = "watch")]
pub use system::SystemWatcher;

/// What may have changed.
#[cfg_attr(not(feature = "watch"), expect(dead_code, reason = "only a watcher can name the paths"))]
pub enum FileChanges {
    /// Of the followed paths.
    Only(BTreeSet<PathBuf>),
    Anything,
}

pub type Watcher = Box<dyn FileWatcher>;

pub trait FileWatcher: Send + Sync {
    /// What has changed since the last call, if anything may have.
    fn take_alarm(&self) -> Option<FileChanges>;

    /// A callback by which another thread raises the alarm, with no file changed.
    fn bell(&self) -> Box<dyn FnOnce() + Send>;

    /// Replaces the set of watched paths.
    fn follow(&self, paths: BTreeSet<PathBuf>);

    fn alarm_at(&self, time: Instant);

    fn alarm_now(&self);
}
