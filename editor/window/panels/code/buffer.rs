//! One file's text as it is being edited. Neither what is typed here nor what another program saved is ever replaced
//! without asking.

use crate::window::engine::UnsavedText;
use halyard_runtime::project::{CodeFile, Home};
use halyard_runtime::{Diagnostic, files};
use std::path::Path;

pub struct Buffer {
    pub file: CodeFile,
    pub text: String,
    /// What was on disk when `text` last agreed with it.
    base: String,
    /// What another program has saved since, while there were changes here.
    pub rival: Option<String>,
    /// Why the file could not be read or written.
    pub trouble: Option<Diagnostic>,
}

impl Buffer {
    pub fn open(file: CodeFile) -> Self {
        let text = if let Home::BuiltIn(text) = &file.home { text.clone() } else { String::new() };
        let mut buffer = Self { file, base: text.clone(), text, rival: None, trouble: None };
        buffer.look();
        buffer
    }

    pub fn path(&self) -> Option<&Path> {
        if let Home::Disk(path) = &self.file.home { Some(path) } else { None }
    }

    /// A file on disk is known by its path, since its other names change with the way that the scene was opened.
    pub fn is_of(&self, file: &CodeFile) -> bool {
        self.file == *file || self.path().is_some() && self.file.home == file.home
    }

    pub fn unsaved(&self) -> Option<UnsavedText> {
        let path = self.path().filter(|_| self.is_modified())?.to_owned();
        Some(UnsavedText { path, name: self.file.name.clone(), base: self.base.clone(), text: self.text.clone() })
    }

    /// If the file has changed since the text was typed, the user is asked which to keep.
    pub fn restore(&mut self, unsaved: &UnsavedText) {
        (self.base, self.text) = (unsaved.base.clone(), unsaved.text.clone());
        self.look();
    }

    pub fn is_modified(&self) -> bool {
        self.text != self.base
    }

    /// Takes up what is on disk. A file that has gone leaves its text here, from where it can be saved again.
    pub fn look(&mut self) {
        let Some(read) = self.path().map(files::read_text) else { return };
        (self.rival, self.trouble) = (None, None);
        match read {
            Ok(Some(found)) if !self.is_modified() || found == self.text => {
                (self.text, self.base) = (found.clone(), found);
            }
            Ok(found) => self.rival = found.filter(|found| *found != self.base),
            Err(problem) => self.trouble = Some(problem),
        }
    }

    pub fn take_rival(&mut self) {
        self.text = self.rival.take().unwrap_or_else(|| self.base.clone());
        self.base.clone_from(&self.text);
    }

    pub fn overrule_rival(&mut self) {
        if let Some(rival) = self.rival.take() {
            self.base = rival;
        }
    }

    /// Returns whether the file now holds the text. If not, `rival` or `trouble` says why.
    pub fn save(&mut self) -> bool {
        self.look();
        let Some(path) = self.path().filter(|_| self.rival.is_none() && self.trouble.is_none()) else { return false };
        let old = std::fs::read_to_string(path).ok();
        if self.is_modified() || old.is_none() {
            // Pasted text can bring its own line endings.
            let text = files::plain(&self.text);
            self.trouble = files::write_atomically(path, in_form_of(&old.unwrap_or_default(), &text).as_bytes()).err();
            if self.trouble.is_none() {
                (self.base, self.text) = (text.clone(), text);
            }
        }
        self.trouble.is_none()
    }
}

/// `text` with the byte order mark and the line endings that `old` has.
fn in_form_of(old: &str, text: &str) -> String {
    let mark = if old.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let newline = ["\r\n", "\r"].into_iter().find(|newline| old.contains(newline)).unwrap_or("\n");
    format!("{mark}{}", text.replace('\n', newline))
}
