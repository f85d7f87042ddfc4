//! Writes a replay file incrementally. The first write replaces the file atomically, and later ones append what is new.
//! Between calls it is a complete replay; a kill during one loses only that call's ticks.

use super::Recording;
use super::file::Encoder;
use halyard_core::Diagnostic;
use halyard_core::files::{PendingFile, cannot_write};
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

#[derive(Default)]
pub struct Journal {
    encoder: Encoder,
    /// Held open, so that nothing is appended to another file that has taken its name. `None` until the first write.
    file: Option<File>,
    /// The chunk that ends the file, and its offset. The next write goes over it.
    end: Vec<u8>,
    end_offset: u64,
}

impl Journal {
    /// Brings the file up to date. Pass the same path and recording each time. After a failure or a branch, the whole
    /// file is rewritten.
    pub fn sync(&mut self, recording: &Recording, path: &Path) -> Result<(), Diagnostic> {
        if !self.encoder.can_continue(recording) {
            *self = Self::default();
        }
        self.write(recording, path).map_err(|problem| {
            *self = Self::default();
            problem.in_file(path.display().to_string())
        })
    }

    fn write(&mut self, recording: &Recording, path: &Path) -> Result<(), Diagnostic> {
        let (mut bytes, end) = self.encoder.encode_new(recording)?;
        let body_length = bytes.len() as u64;
        bytes.extend(&end);
        match &self.file {
            None => self.file = PendingFile::write(path, |file| file.write_all(&bytes))?.commit()?,
            Some(file) => replace_tail(file, self.end_offset, &bytes).map_err(|error| {
                // On a full disk the old end still fits, and leaves a complete replay.
                _ = replace_tail(file, self.end_offset, &self.end);
                cannot_write(path, &error)
            })?,
        }
        (self.end, self.end_offset) = (end, self.end_offset + body_length);
        Ok(())
    }
}

/// Truncates last, so that the file is never without an end between two system calls.
fn replace_tail(mut file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.write_all(bytes)?;
    file.set_len(offset + bytes.len() as u64)
}
