//! The files last opened or saved, newest first.

use crate::window::preferences::Preferences;
use std::path::{Path, PathBuf};

const FILE: &str = "recent.json";
const MAX_FILES: usize = 10;

pub struct Recent {
    pub paths: Vec<PathBuf>,
    preferences: Preferences,
    last_added: Option<PathBuf>,
}

impl Recent {
    pub fn load(preferences: &Preferences) -> Self {
        let mut paths: Vec<PathBuf> = preferences.read(FILE).unwrap_or_default();
        paths.truncate(MAX_FILES);
        Self { paths, preferences: preferences.clone(), last_added: None }
    }

    pub fn note(&mut self, open: Option<&Path>) {
        let Some(open) = open.filter(|_| open != self.last_added.as_deref()) else { return };
        self.last_added = Some(open.into());
        // JSON cannot hold a path that is not Unicode.
        let Some(path) = std::path::absolute(open).ok().filter(|path| path.to_str().is_some()) else { return };
        // Another editor may have added to the file.
        if let Some(paths) = self.preferences.read(FILE) {
            self.paths = paths;
        }
        self.paths.retain(|other| *other != path);
        self.paths.insert(0, path);
        self.paths.truncate(MAX_FILES);
        self.preferences.write(FILE, &self.paths);
    }
}
