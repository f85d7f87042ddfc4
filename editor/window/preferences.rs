//! Settings that persist between sessions, one JSON file each. A missing or damaged file is ignored.

use etcetera::BaseStrategy;
use halyard_runtime::files;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::path::PathBuf;

/// The default has no folder, and stores nothing.
#[derive(Clone, Default)]
pub struct Preferences {
    pub folder: Option<PathBuf>,
}

impl Preferences {
    /// In `HALYARD_CONFIG_DIR`, or else in the user's own configuration folder.
    pub fn of_user() -> Self {
        let default = || Some(etcetera::choose_base_strategy().ok()?.config_dir().join("halyard"));
        let chosen = std::env::var_os("HALYARD_CONFIG_DIR").filter(|folder| !folder.is_empty());
        Self { folder: chosen.map(PathBuf::from).or_else(default) }
    }

    pub fn read<T: DeserializeOwned>(&self, file: &str) -> Option<T> {
        serde_json::from_str(&files::read_text(&self.folder.as_ref()?.join(file)).ok()??).ok()
    }

    /// A failure goes only to standard error, since no work is lost by it.
    pub fn write(&self, file: &str, value: &impl Serialize) {
        let (Some(folder), Ok(bytes)) = (&self.folder, serde_json::to_vec_pretty(value)) else { return };
        _ = std::fs::create_dir_all(folder);
        if let Err(problem) = files::write_atomically(&folder.join(file), &bytes) {
            super::engine::Message::Problem(problem).echo();
        }
    }
}
