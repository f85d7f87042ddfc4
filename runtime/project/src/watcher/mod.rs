//! Tells a project when to read its files again. The implementation needs the `watch` feature.

#[cfg(feature = "watch")]
mod debouncer;
#[cfg(feature = "watch")]
mod system;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;
#[cfg(feature = "watch")]
pub use system::SystemWatcher;

/// A watched path with this file name stands for every shader file in its folder, and for new subfolders.
pub const ANY_SHADER: &str = "*.wgsl";

/// Whether `path` is named like a shader, and not like an editor's swap, lock or backup file.
pub fn is_shader_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wgsl"))
        && path.file_name().is_some_and(|name| !name.to_string_lossy().starts_with(['.', '#']))
}

/// What may have changed.
#[cfg_attr(not(feature = "watch"), expect(dead_code, reason = "only a watcher can name the paths"))]
pub enum FileChanges {
    /// Only these of the watched paths.
    Only(BTreeSet<PathBuf>),
    Anything,
}

pub type Watcher = Box<dyn FileWatcher>;

pub trait FileWatcher: Send + Sync {
    /// What has changed since the last call, if anything may have.
    fn take_changes(&self) -> Option<FileChanges>;

    /// A callback with which another thread wakes the project, though no file changed.
    fn waker(&self) -> Box<dyn FnOnce() + Send>;

    /// Replaces the set of watched paths.
    fn follow(&self, paths: BTreeSet<PathBuf>);

    /// Schedules a full scan.
    fn wake_at(&self, time: Instant);

    fn wake_now(&self);
}
