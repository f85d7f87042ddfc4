//! Reading and writing users' files.

mod writing;

pub use writing::write_atomically;
pub use writing::{Draft, cannot_write, folder_of, resolve_symlinks};

use crate::Diagnostic;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

/// Bytes in a scene, script or shader.
pub const TEXT_LIMIT: u64 = 64 << 20;

/// Bytes in a mesh or an image.
const ASSET_LIMIT: u64 = 2 << 30;

pub fn too_large() -> Diagnostic {
    let cause = format!("the file is larger than the limit of {} MB", TEXT_LIMIT >> 20);
    Diagnostic::error(cause, "check that it is the right file, or make it smaller")
}

/// Text without its byte order mark.
fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The one form of a source's text, whichever editor saved it.
pub fn plain(text: &str) -> String {
    let text = without_mark(text);
    if text.as_bytes().contains(&b'\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() }
}

/// The [`plain`] text of a source file, or `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>, Diagnostic> {
    let blame = |problem: Diagnostic| Err(problem.in_file(path.display().to_string()));
    let mut text = String::new();
    let read = match fs::metadata(path) {
        // Opening a pipe or a device could wait for ever.
        Ok(about) if !about.is_file() => return blame(Diagnostic::error("this is not a file", "name a text file")),
        Ok(about) if about.len() > TEXT_LIMIT => return blame(too_large()),
        _ => File::open(path).and_then(|file| file.take(TEXT_LIMIT).read_to_string(&mut text)),
    };
    let Err(error) = read else { return Ok(Some(plain(&text))) };
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Ok(None),
        io::ErrorKind::InvalidData => blame(Diagnostic::error("the file is not UTF-8 text", "save it as UTF-8")),
        _ => blame(Diagnostic::error(format!("cannot read the file: {error}"), "check its path and permissions")),
    }
}

/// The bytes of an asset, or `None` if there is no such file.
pub fn read_bytes(path: &Path) -> Result<Option<Vec<u8>>, Diagnostic> {
    let mut bytes = Vec::new();
    // Prefabs and canvas scripts are assets too.
    let is_text = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("ron") || it.eq_ignore_ascii_case("rhai"));
    let read = match fs::metadata(path) {
        Ok(about) if !about.is_file() => return Err(Diagnostic::error("this is not a file", "name a file")),
        Ok(about) if is_text && about.len() > TEXT_LIMIT => return Err(too_large()),
        Ok(about) if about.len() > ASSET_LIMIT => {
            let cause = format!("the file is larger than the limit of {} GB", ASSET_LIMIT >> 30);
            return Err(Diagnostic::error(cause, "check that it is the right file, or make it smaller"));
        }
        _ => File::open(path).and_then(|file| file.take(ASSET_LIMIT).read_to_end(&mut bytes)),
    };
    match read {
        Ok(_) => Ok(Some(bytes)),
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        Err(error) => {
            Err(Diagnostic::error(format!("cannot read the file: {error}"), "check its path and permissions"))
        }
    }
}
