//! Where a scene or a replay comes from: a file, a built-in example, or a new unsaved scene.

use crate::window::Opened;
use halyard_runtime::Diagnostic;
use halyard_runtime::project::Project;
use halyard_runtime::simulation::replay::Recording;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// The embedded files, as paths from the repository root with their contents.
const BUILT_IN: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

const NEW_SCENE: &str = "Scene(\n    entities: [\n        (name: \"ground\", collider: (shape: Plane)),\n    ],\n)\n";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    File(PathBuf),
    Example(String),
    New,
}

/// The names of the built-in scenes, such as `rope_bridge`.
pub fn examples() -> impl Iterator<Item = &'static str> {
    let scenes = BUILT_IN.iter().filter_map(|(name, _)| name.strip_prefix("scenes/")?.strip_suffix(".ron"));
    scenes.filter(|name| !name.contains('/'))
}

pub fn open_example(name: &str, shaders: Option<&Path>) -> Result<Project, Vec<Diagnostic>> {
    Project::embedded(&format!("scenes/{name}.ron"), BUILT_IN, shaders)
}

impl Origin {
    /// The path is made absolute, since a file dialog may change the working directory.
    pub fn file(path: &Path) -> Self {
        Self::File(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
    }

    pub fn of(project: &Project) -> Self {
        match (project.path(), project.name().strip_suffix(".ron")) {
            (Some(path), _) => Self::file(path),
            (None, Some(name)) if examples().any(|example| example == name) => Self::Example(name.into()),
            _ => Self::New,
        }
    }

    pub fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    pub fn title(&self) -> String {
        match self {
            Self::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into(),
            Self::Example(name) => format!("{name} (example)"),
            Self::New => "Untitled".into(),
        }
    }

    pub fn open(&self) -> Result<Opened, Vec<Diagnostic>> {
        Ok(Opened::Project(match self {
            Self::File(path) if Recording::is_replay(path) => {
                return Recording::load(path).map(Opened::Replay).map_err(|problem| vec![problem]);
            }
            Self::File(path) => Project::open(path).map_err(|problems| problems.to_vec())?,
            Self::Example(name) => open_example(name, None)?,
            Self::New => Project::embedded("untitled.ron", &[("untitled.ron", NEW_SCENE)], None)?,
        }))
    }
}
