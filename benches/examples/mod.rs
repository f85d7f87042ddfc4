//! The example scenes and scripts, in a temporary folder where they can be edited.

use std::path::Path;
use std::{fs, io};
use tempfile::TempDir;

pub fn copied() -> io::Result<TempDir> {
    let folder = tempfile::tempdir()?;
    ["scenes", "scripts"].into_iter().try_for_each(|part| copy(part.as_ref(), &folder.path().join(part)))?;
    Ok(folder)
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy(&from, &to)? } else { _ = fs::copy(from, to)? }
    }
    Ok(())
}
