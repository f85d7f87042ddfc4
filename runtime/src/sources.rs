//! Everything that a simulation starts from, held in memory. Nothing past this point reads a file, so a replay that
//! stores these needs no project.
//!
//! File names are relative to the scene's folder, with forward slashes. Text has no byte order mark.

use crate::assets::AssetFiles;
use crate::scene::Scene;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A valid scene with its scripts, shaders and meshes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Sources {
    pub scene: Scene,
    pub scripts: ScriptSources,
    pub shaders: ShaderSources,
    pub assets: AssetFiles,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScriptSources {
    /// The scripts whose hooks run, in order.
    pub roots: Vec<String>,
    /// The text of those scripts and of everything that they import.
    pub files: BTreeMap<String, String>,
}

/// Replacements for built-in shaders, and modules that they import, by names such as `sim/solve.wgsl`.
pub type ShaderSources = BTreeMap<String, String>;
