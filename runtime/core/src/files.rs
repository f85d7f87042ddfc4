//! Size-limited reading and atomic writing of user files.

mod atomic;

pub use atomic::{PendingFile, cannot_write, folder_of, resolve_symlinks, write_atomically};

use crate::Diagnostic;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

/// The size limit of a scene, script or shader.
pub const MAX_TEXT_BYTES: u64 = 64 << 20;

/// The size limit of a mesh or an image.
const MAX_ASSET_BYTES: u64 = 2 << 30;

pub fn too_large() -> Diagnostic {
    let cause = format!("the file is larger than the limit of {} MB", MAX_TEXT_BYTES >> 20);
    Diagnostic::error(cause, "check that it is the right file, or make it smaller")
}

fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Strips the byte order mark and converts line endings to `\n`.
pub fn normalize_text(text: &str) -> String {
    let text = without_bom(text);
    if text.as_bytes().contains(&b'\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() }
}

/// The [normalized](normalize_text) text of a file, or `None` if it does not exist.
pub fn read_text(path: &Path) -> Result<Option<String>, Diagnostic> {
    let fail = |problem: Diagnostic| Err(problem.in_file(path.display().to_string()));
    let mut text = String::new();
    let read = match fs::metadata(path) {
        // Opening a pipe or a device could block indefinitely.
        Ok(metadata) if !metadata.is_file() => {
            return fail(Diagnostic::error("this is not a file", "name a text file"));
        }
        Ok(metadata) if metadata.len() > MAX_TEXT_BYTES => return fail(too_large()),
        _ => File::open(path).and_then(|file| file.take(MAX_TEXT_BYTES).read_to_string(&mut text)),
    };
    let Err(error) = read else { return Ok(Some(normalize_text(&text))) };
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Ok(None),
        io::ErrorKind::InvalidData => fail(Diagnostic::error("the file is not UTF-8 text", "save it as UTF-8")),
        _ => fail(Diagnostic::error(format!("cannot read the file: {error}"), "check its path and permissions")),
    }
}

/// The bytes of an asset, or `None` if there is no such file.
pub fn read_bytes(path: &Path) -> Result<Option<Vec<u8>>, Diagnostic> {
    let mut bytes = Vec::new();
    // Prefabs and canvas scripts are assets too.
    let is_text = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron") || it.eq_ignore_ascii_case("rhai"));
    let read = match fs::metadata(path) {
        Ok(metadata) if !metadata.is_file() => return Err(Diagnostic::error("this is not a file", "name a file")),
        Ok(metadata) if is_text && metadata.len() > MAX_TEXT_BYTES => return Err(too_large()),
        Ok(metadata) if metadata.len() > MAX_ASSET_BYTES => {
            let cause = format!("the file is larger than the limit of {} GB", MAX_ASSET_BYTES >> 30);
            return Err(Diagnostic::error(cause, "check that it is the right file, or make it smaller"));
        }
        _ => File::open(path).and_then(|file| file.take(MAX_ASSET_BYTES).read_to_end(&mut bytes)),
    };
    match read {
        Ok(_) => Ok(Some(bytes)),
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        Err(error) => {
            Err(Diagnostic::error(format!("cannot read the file: {error}"), "check its path and permissions"))
        }
    }
}
