//! The editor's window. The simulation runs on its own thread ([`engine`]), which the window never waits for: panels
//! read the state that it last published, and send it commands.

#![expect(clippy::disallowed_methods, reason = "the window keeps real time, and reaches the simulation only by inputs")]

pub mod action;
pub mod add_menu;
mod arrange;
mod characters;
pub mod clipboard;
pub mod context;
mod dock;
pub mod editor;
pub mod engine;
mod file_workflow;
mod gizmo;
mod help;
mod hierarchy;
mod host;
mod icons;
mod interpolation;
mod keying;
pub mod layout;
mod menus;
mod number_field;
mod painted_map;
mod panels;
mod placement;
mod posed_shape;
pub mod prefabs;
pub mod preferences;
pub mod projection;
mod scene_index;
mod scene_texture;
mod screen;
pub mod selection;
mod start_up;
pub mod theme;
pub mod tools;
pub mod viewport;

use halyard_runtime::Diagnostic;
use halyard_runtime::project::Project;
use halyard_runtime::project::outputs::InputFiles;
use halyard_runtime::simulation::replay::Recording;

pub use host::run;

/// The project or replay that the window shows.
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
