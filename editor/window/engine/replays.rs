//! Names and writes the replays that the editor saves. No existing file is ever replaced.

use halyard_runtime::Diagnostic;
use halyard_runtime::simulation::replay::Recording;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Writes a new file in `folder`. The default is `replays/` beside the scene, or the current folder if the scene has no
/// file.
pub fn save(recording: &Recording, scene: Option<&Path>, folder: Option<&Path>) -> Result<PathBuf, Diagnostic> {
    let default = || scene.map_or(".".into(), |scene| scene.with_file_name("replays"));
    let folder = folder.map_or_else(default, Path::to_owned);
    let name = scene.and_then(Path::file_stem).map_or("demo".into(), |stem| stem.to_string_lossy());
    // Windows allows no colon in a file's name.
    let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string().replace(':', "");
    let path = reserve(&folder, &format!("{name}-{time}")).map_err(|error| {
        Diagnostic::error(
            format!("cannot save a replay in this folder: {error}"),
            "make the folder writable and save again; the recording is kept",
        )
        .in_file(folder.display().to_string())
    })?;
    recording.save(&path).inspect_err(|_| _ = fs::remove_file(&path))?;
    Ok(path)
}

/// Atomically creates an empty file under an unused name, so that another editor cannot take it.
fn reserve(folder: &Path, stem: &str) -> io::Result<PathBuf> {
    let folder = std::path::absolute(folder)?;
    fs::create_dir_all(&folder)?;
    let (mut path, mut number) = (folder.join(format!("{stem}.{}", Recording::EXTENSION)), 1);
    loop {
        match fs::File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            created => return created.map(|_| path),
        }
        path = folder.join(format!("{stem}-{number}.{}", Recording::EXTENSION));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn saves_within_one_second_get_files_of_their_own() {
        let folder = tempfile::tempdir().unwrap();
        let first = super::reserve(folder.path(), "scene").unwrap();
        std::fs::write(&first, "kept").unwrap();
        assert_ne!(super::reserve(folder.path(), "scene").unwrap(), first);
        assert_eq!(std::fs::read_to_string(first).unwrap(), "kept");
    }
}
