//! The editor's window. The simulation runs on a thread of its own (`engine`), which the window never waits for:
//! panels read what that thread last published, and send it commands.

#![expect(clippy::disallowed_methods, reason = "the window keeps real time, and reaches the simulation only by inputs")]

pub mod action;
pub mod adding;
pub mod clipboard;
pub mod desk;
mod dock;
pub mod editor;
pub mod engine;
mod family;
mod filing;
mod gizmo;
mod gliding;
mod help;
mod host;
mod icons;
pub mod layout;
pub mod lens;
mod menus;
mod panels;
mod picture;
mod placing;
pub mod prefabs;
pub mod preferences;
mod screen;
pub mod selection;
pub mod theme;
pub mod tools;
pub mod viewport;

use halyard_runtime::Diagnostic;
use halyard_runtime::project::Project;
use halyard_runtime::project::outputs::InputFiles;
use halyard_runtime::simulation::replay::Recording;

pub use host::run;

/// What the window shows.
#[expect(clippy::large_enum_variant, reason = "there is one, moved once")]
pub enum Opened {
    Project(Project),
    Replay(Recording),
}

impl Opened {
    pub fn input_files(&self) -> InputFiles {
        match self {
            Self::Project(project) => InputFiles::of_project(project),
            Self::Replay(recording) => InputFiles::of_replay(recording),
        }
    }
}

#[derive(Debug)]
pub enum WindowError {
    NoDisplay(Diagnostic),
    NoAdapter(Diagnostic),
    BadInput(Diagnostic),
    Failed(Diagnostic),
}
