//! A replay file that keeps up with its recording. Only what is new is written, and whenever the process dies the
//! file holds every tick up to the last call.

use super::Recording;
use super::file::Encoder;
use crate::Diagnostic;
use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

#[derive(Default)]
pub struct Journal {
    encoder: Encoder,
    /// Where the chunk that ends the file starts.
    settled_bytes: u64,
}

impl Journal {
    /// Each call is given the same file and recording. After a failure or a branch, the file is started again.
    pub fn keep(&mut self, recording: &Recording, path: &Path) -> Result<(), Diagnostic> {
        if !self.encoder.can_follow(recording) {
            *self = Self::default();
        }
        let kept = self.encoder.catch_up(recording).and_then(|(body, end)| {
            let written = File::options().write(true).create(true).truncate(false).open(path).and_then(|mut file| {
                file.set_len(self.settled_bytes)?;
                file.seek(SeekFrom::End(0))?;
                self.settled_bytes += body.len() as u64;
                file.write_all(&[body, end].concat())
            });
            let remedy = "check that its folder can be written to and has room";
            written.map_err(|error| Diagnostic::error(format!("cannot write the file: {error}"), remedy))
        });
        kept.inspect_err(|_| *self = Self::default()).map_err(|problem| problem.in_file(path.display().to_string()))
    }
}
