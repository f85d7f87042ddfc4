//! What the window knows of the open scene or replay and its files.

use super::origin::Origin;
use crate::undo::UndoableProject;
use crate::window::scene_index::SceneIndex;
use halyard_runtime::project::outputs::InputFiles;
use halyard_runtime::project::{CodeFiles, Conflict};
use halyard_runtime::scene::Scene;
use halyard_runtime::simulation::replay::Recording;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct DocumentState {
    /// As authored, with unsaved edits. Its meshes are not loaded, unlike those in the frame's world.
    pub scene: Arc<Scene>,
    pub index: SceneIndex,
    /// The scene or replay file. A new scene and an example have none until they are saved.
    pub path: Option<PathBuf>,
    pub title: String,
    /// Incremented whenever another scene or replay is opened.
    pub generation: u64,
    /// Whether the scene differs from its file.
    pub modified: bool,
    /// The labels of the next undo and redo steps.
    pub undo: Option<String>,
    pub redo: Option<String>,
    /// Whether a drag during play could be kept as a track.
    pub has_recorded_drag: bool,
    pub conflict: Option<Conflict>,
    pub failed_saves: u64,
    pub code: Arc<CodeFiles>,
    pub scripts_read_keys: bool,
    /// The files that an export or a prefab must not overwrite.
    pub input_files: Arc<InputFiles>,
    /// Whether an edit refers to files that have not been read yet.
    pub(super) awaits_files: bool,
}

impl DocumentState {
    pub(super) fn set_origin(&mut self, origin: Option<&Origin>) {
        self.path = origin.and_then(Origin::path).map(Into::into);
        self.title = origin.map_or("Replay".into(), Origin::title);
    }

    pub(super) fn update_from_project(&mut self, project: &UndoableProject) {
        // The project rebuilds its list of code files whenever it checks the disk.
        if !Arc::ptr_eq(&self.code, project.code()) {
            self.code = project.code().clone();
            self.input_files = Arc::new(InputFiles::of_project(project));
            let reads_keys = |text: &String| ["key_down", "key_pressed", "on_key"].iter().any(|it| text.contains(it));
            self.scripts_read_keys = project.sources().scripts.files.values().any(reads_keys);
        }
        self.scene = project.scene().clone();
        self.undo = project.undo_label().map(Into::into);
        self.redo = project.redo_label().map(Into::into);
        self.conflict = project.conflict().cloned();
        self.modified = project.is_modified();
        self.awaits_files = project.awaits_files();
    }

    /// A replay never changes, so this is needed only when it is opened.
    pub(super) fn update_from_replay(&mut self, recording: &Recording) {
        self.scene = Arc::new(recording.start.sources.scene.clone());
        self.code = Arc::new(CodeFiles::of(&recording.sources_at(recording.ticks())));
        self.input_files = Arc::new(InputFiles::of_replay(recording));
        (self.has_recorded_drag, self.scripts_read_keys) = (false, false);
        (self.undo, self.redo, self.conflict, self.modified, self.awaits_files) = Default::default();
    }
}
