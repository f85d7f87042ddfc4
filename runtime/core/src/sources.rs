//! The text of a project's scripts and shaders, held in memory.
//!
//! Files go by their [names](crate::names). Text is redacted, and has no byte order mark.

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// What a scene in a run calls its shader folder, wherever that is.
pub const SHADER_FOLDER: &str = "shaders";

/// The file that marks a folder as unpacked from a replay. A scene under that folder reads nothing outside it.
pub const UNPACKED_MARK: &str = "halyard-unpacked.txt";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScriptSources {
    /// The scripts whose hooks run, in order.
    pub roots: Vec<String>,
    /// The text of those scripts and of everything that they import.
    pub files: BTreeMap<String, String>,
    /// The roots that were added to a recorded run to check it. What they remember is left out of the hash.
    #[serde(skip)]
    pub observers: BTreeSet<String>,
}

/// Replacements for built-in shaders, and modules that they import, by names such as `sim/solve.wgsl`.
pub type ShaderSources = BTreeMap<String, String>;
