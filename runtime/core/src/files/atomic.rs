//! Atomic writes: the new contents go to a temporary file in the same folder, which is then renamed over the old one.
//!
//! On Linux the temporary file has no name until it is complete (`O_TMPFILE`), so a killed process leaves nothing.
//! Elsewhere it is a hidden file. Its writer holds a lock on it, which the system releases however the process ends,
//! and the next process to write in that folder removes any that are unlocked.

use crate::Diagnostic;
use parking_lot::Mutex;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::{NamedTempFile, TempPath};

const TEMPORARY_PREFIX: &str = ".halyard-";
const TEMPORARY_SUFFIX: &str = ".partial";
/// The limit that Linux uses.
const MAX_SYMLINKS: usize = 40;
const RENAME_RETRIES: u32 = 20;
const RENAME_RETRY_DELAY: Duration = Duration::from_millis(50);

/// Replaces a file completely or not at all, even if the process dies. Symlinks and permissions are preserved.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    PendingFile::write(path, |file| file.write_all(bytes))?.commit().map(drop)
}

/// A file's new contents, fully written beside it but not yet renamed into place. Dropping it discards them.
pub struct PendingFile {
    /// `None` while the file has no name.
    temporary: Option<TempPath>,
    /// `None` once closed.
    file: Option<File>,
    /// As the user gave it, for messages.
    display_path: PathBuf,
    /// With symlinks followed.
    target: PathBuf,
}

impl PendingFile {
    pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Self, Diagnostic> {
        let target = resolve_symlinks(path);
        let (file, temporary) = write_beside(&target, fill).map_err(|error| cannot_write(path, &error))?;
        Ok(Self { temporary, file: Some(file), display_path: path.to_owned(), target })
    }

    /// Frees the file descriptor, for a caller with more pending files than a process may have open.
    pub fn close(&mut self) -> Result<(), Diagnostic> {
        self.temporary = Some(self.take_name().map_err(|error| cannot_write(&self.display_path, &error))?);
        self.file = None;
        Ok(())
    }

    /// Renames it over the target. Unless it was closed, returns the file, still open for writing.
    pub fn commit(mut self) -> Result<Option<File>, Diagnostic> {
        let renamed = self.take_name().and_then(|temporary| rename(temporary, &self.target));
        renamed.map_err(|error| cannot_write(&self.display_path, &error))?;
        // On Windows a lock would keep readers out.
        Ok(self.file.inspect(|file| _ = file.unlock()))
    }

    /// `linkat` cannot replace a file, so even an unnamed file briefly needs a temporary name.
    fn take_name(&mut self) -> io::Result<TempPath> {
        if let Some(temporary) = self.temporary.take() {
            return Ok(temporary);
        }
        let file = self.file.as_ref().expect("a closed file has a name");
        Ok(with_temporary_name(folder_of(&self.target), |path| unnamed::link(file, path))?.into_temp_path())
    }
}

fn write_beside(
    target: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<(File, Option<TempPath>)> {
    let old = fs::metadata(target).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("something that is not a file has that name"));
    }
    let folder = folder_of(target);
    static CLEANED_FOLDERS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    // Once for each folder, or a sequence of frames would take quadratic time.
    if CLEANED_FOLDERS.lock().insert(folder.to_owned()) {
        remove_abandoned(folder);
    }
    let (file, temporary) = match unnamed::create(folder) {
        Ok(file) => {
            _ = file.lock();
            (file, None)
        }
        Err(_) => create_hidden(folder).map(|(file, temporary)| (file, Some(temporary)))?,
    };
    let mut buffered = io::BufWriter::new(&file);
    fill(&mut buffered)?;
    buffered.into_inner()?;
    if let Some(old) = old {
        file.set_permissions(old.permissions())?;
    }
    file.sync_all()?;
    Ok((file, temporary))
}

fn with_temporary_name<T>(folder: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(TEMPORARY_PREFIX).suffix(TEMPORARY_SUFFIX).make_in(folder, make)
}

fn create_hidden(folder: &Path) -> io::Result<(File, TempPath)> {
    let create = |path: &Path| {
        // Uses default permissions: those of a temporary file would hide the result from other users.
        let file = File::create_new(path)?;
        // Where locks do not work, `remove_abandoned` cannot take one either.
        _ = file.lock();
        // Another process may have removed it before it was locked. This error makes `tempfile` try a new name.
        if path.exists() { Ok(file) } else { Err(ErrorKind::AlreadyExists.into()) }
    };
    with_temporary_name(folder, create).map(NamedTempFile::into_parts)
}

/// Removes the temporary files of processes that died while writing.
fn remove_abandoned(folder: &Path) {
    let is_temporary = |name: &str| name.starts_with(TEMPORARY_PREFIX) && name.ends_with(TEMPORARY_SUFFIX);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_temporary)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::open(entry.path())
            && file.try_lock_shared().is_ok()
        {
            _ = fs::remove_file(entry.path());
        }
    }
}

fn rename(mut temporary: TempPath, target: &Path) -> io::Result<()> {
    // Windows refuses while a virus scanner or an indexer has either file open.
    let retries = if cfg!(windows) { RENAME_RETRIES } else { 0 };
    for _ in 0..retries {
        let Err(failure) = temporary.persist(target) else { return Ok(()) };
        temporary = failure.path;
        std::thread::sleep(RENAME_RETRY_DELAY);
    }
    Ok(temporary.persist(target)?)
}

#[cfg(target_os = "linux")]
mod unnamed {
    use rustix::fs::{AtFlags, CWD, Mode, OFlags};
    use std::os::fd::AsRawFd;
    use std::{fs::File, io, path::Path};

    /// Fails on a file system without `O_TMPFILE`, and where there is no `/proc` to link the file from.
    pub fn create(folder: &Path) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666))?);
        std::fs::metadata(proc_path(&file)).map(|_| file)
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, proc_path(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn proc_path(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::{fs::File, io, path::Path};

    pub fn create(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// The file that a write to `path` reaches, whether or not it exists yet.
pub fn resolve_symlinks(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_SYMLINKS).last().unwrap_or_default()
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
    let remedy = "check that its folder exists, can be written to and has room";
    Diagnostic::error(format!("cannot write the file: {error}"), remedy).in_file(path.display().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(folder: &Path) -> usize {
        fs::read_dir(folder).unwrap().count()
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_file_has_no_name_while_it_is_written() {
        let folder = tempfile::tempdir().unwrap();
        let pending = PendingFile::write(&folder.path().join("a"), |file| file.write_all(b"new")).unwrap();
        assert_eq!(count(folder.path()), 0);
        pending.commit().unwrap();
        assert_eq!((count(folder.path()), fs::read(folder.path().join("a")).unwrap()), (1, b"new".into()));
    }

    #[test]
    fn a_hidden_file_is_removed_only_once_its_writer_is_gone() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(".halyard-notes"), "mine").unwrap();
        let (file, temporary) = create_hidden(folder.path()).unwrap();
        let temporary = temporary.keep().unwrap();
        remove_abandoned(folder.path());
        assert!(temporary.exists());
        drop(file);
        write_atomically(&folder.path().join("a"), b"new").unwrap();
        assert!(!temporary.exists() && count(folder.path()) == 2);
    }

    #[test]
    fn a_closed_pending_file_can_still_be_committed_or_dropped() {
        let folder = tempfile::tempdir().unwrap();
        let [committed, dropped] = ["a", "b"].map(|name| {
            let mut pending = PendingFile::write(&folder.path().join(name), |file| file.write_all(b"new")).unwrap();
            pending.close().unwrap();
            pending
        });
        drop(dropped);
        committed.commit().unwrap();
        assert_eq!((count(folder.path()), fs::read(folder.path().join("a")).unwrap()), (1, b"new".into()));
    }
}
