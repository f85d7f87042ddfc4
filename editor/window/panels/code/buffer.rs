//! The text of one file in the Code panel. Neither unsaved text nor another program's save is overwritten without
//! asking.

use crate::window::engine::UnsavedText;
use halyard_runtime::project::{CodeFile, CodeOrigin};
use halyard_runtime::{Diagnostic, files};
use std::path::Path;

pub struct Buffer {
    pub file: CodeFile,
    pub text: String,
    /// The file's contents when `text` last matched it.
    base: String,
    /// Contents that another program saved while there were unsaved changes here.
    pub disk_conflict: Option<String>,
    /// Why the file could not be read or written.
    pub io_error: Option<Diagnostic>,
}

impl Buffer {
    pub fn open(file: CodeFile) -> Self {
        let text = if let CodeOrigin::BuiltIn(text) = &file.origin { text.clone() } else { String::new() };
        let mut buffer = Self { file, base: text.clone(), text, disk_conflict: None, io_error: None };
        buffer.reload();
        buffer
    }

    pub fn path(&self) -> Option<&Path> {
        if let CodeOrigin::Disk(path) = &self.file.origin { Some(path) } else { None }
    }

    /// A file on disk is identified by its path, since its other names depend on how the scene was opened.
    pub fn is_of(&self, file: &CodeFile) -> bool {
        self.file == *file || self.path().is_some() && self.file.origin == file.origin
    }

    pub fn unsaved(&self) -> Option<UnsavedText> {
        let path = self.path().filter(|_| self.is_modified())?.to_owned();
        Some(UnsavedText { path, name: self.file.name.clone(), base: self.base.clone(), text: self.text.clone() })
    }

    /// If the file has changed since the text was typed, the user is asked which to keep.
    pub fn restore(&mut self, unsaved: &UnsavedText) {
        (self.base, self.text) = (unsaved.base.clone(), unsaved.text.clone());
        self.reload();
    }

    pub fn is_modified(&self) -> bool {
        self.text != self.base
    }

    /// Reloads from disk. If the file was deleted, its text stays here and can be saved again.
    pub fn reload(&mut self) {
        let Some(read) = self.path().map(files::read_text) else { return };
        (self.disk_conflict, self.io_error) = (None, None);
        match read {
            Ok(Some(found)) if !self.is_modified() || found == self.text => {
                (self.text, self.base) = (found.clone(), found);
            }
            Ok(found) => self.disk_conflict = found.filter(|found| *found != self.base),
            Err(problem) => self.io_error = Some(problem),
        }
    }

    pub fn load_disk_version(&mut self) {
        self.text = self.disk_conflict.take().unwrap_or_else(|| self.base.clone());
        self.base.clone_from(&self.text);
    }

    pub fn keep_own_version(&mut self) {
        if let Some(disk_conflict) = self.disk_conflict.take() {
            self.base = disk_conflict;
        }
    }

    /// Returns whether the file now holds the text. If not, `disk_conflict` or `io_error` says why.
    pub fn save(&mut self) -> bool {
        self.reload();
        let Some(path) = self.path().filter(|_| self.disk_conflict.is_none() && self.io_error.is_none()) else {
            return false;
        };
        let old = std::fs::read_to_string(path).ok();
        if self.is_modified() || old.is_none() {
            // Pasted text can bring its own line endings.
            let text = files::normalize_text(&self.text);
            self.io_error =
                files::write_atomically(path, with_encoding_of(&old.unwrap_or_default(), &text).as_bytes()).err();
            if self.io_error.is_none() {
                (self.base, self.text) = (text.clone(), text);
            }
        }
        self.io_error.is_none()
    }
}

/// `text` with the byte order mark and the line endings that `old` has.
fn with_encoding_of(old: &str, text: &str) -> String {
    let mark = if old.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let newline = ["\r\n", "\r"].into_iter().find(|newline| old.contains(newline)).unwrap_or("\n");
    format!("{mark}{}", text.replace('\n', newline))
}
