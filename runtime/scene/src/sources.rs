//! Everything that a simulation starts from, held in memory. The layers above read no file while they run, so a replay
//! that stores these needs no project.

pub use halyard_core::sources::*;

use crate::Scene;
use crate::assets::AssetFiles;
use serde::{Deserialize, Serialize};

/// A valid scene with its scripts, shaders and meshes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sources {
    pub scene: Scene,
    pub scripts: ScriptSources,
    pub shaders: ShaderSources,
    pub assets: AssetFiles,
}

impl From<Scene> for Sources {
    /// For a scene that names no file.
    fn from(scene: Scene) -> Self {
        Self { scene, ..Self::default() }
    }
}
