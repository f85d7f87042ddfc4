//! The text of a project's scripts and shaders, held in memory.
//!
//! Files are keyed by [canonical name](crate::names). Text is redacted, and has no byte order mark.

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The name of the shader override folder within a simulation, whatever its real path.
pub const SHADER_FOLDER: &str = "shaders";

/// The file that marks a folder as unpacked from a replay. A scene under that folder reads nothing outside it.
pub const UNPACKED_MARKER: &str = "halyard-unpacked.txt";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScriptSources {
    /// The scripts whose hooks run, in order.
    pub roots: Vec<String>,
    /// The text of those scripts and of everything that they import.
    pub files: BTreeMap<String, String>,
    /// The roots that were added to a replay to check it. Their state is excluded from the hash.
    #[serde(skip)]
    pub observers: BTreeSet<String>,
}

/// Replacements for built-in shaders, and modules that they import, by names such as `sim/wind.wgsl`.
pub type ShaderSources = BTreeMap<String, String>;
