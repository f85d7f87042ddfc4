//! A project with undo and redo. Every change of its scene goes through here, so that none is missing from the history.

mod history;

use halyard_runtime::project::{Accept, Version};
use halyard_runtime::scene::Edit;
use halyard_runtime::simulation::Input;
use halyard_runtime::{Diagnostic, Project, Sources};
use history::{History, Step};
use std::ops::Deref;
use std::path::Path;

const RELOAD: &str = "Reload from disk";

/// Derefs to the project, for reading.
pub struct UndoableProject {
    project: Project,
    history: History,
}

impl From<Project> for UndoableProject {
    /// Unsaved edits that the project already has, such as recovered ones, become the first undo step.
    fn from(project: Project) -> Self {
        let mut history = History::default();
        history.record("Unsaved edits", None, project.saved_scene().clone(), project.scene());
        Self { project, history }
    }
}

impl Deref for UndoableProject {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.project
    }
}

impl UndoableProject {
    /// Applies all the edits or none, as one undo step. Those of one gesture share a step until [`Self::end_gesture`].
    pub fn edit(
        &mut self,
        label: &str,
        edits: Vec<Edit>,
        gesture: Option<u64>,
        accept: Accept,
    ) -> Result<(), Diagnostic> {
        let before = self.project.scene().clone();
        self.project.edit(edits, accept)?;
        self.history.record(label, gesture, before, self.project.scene());
        Ok(())
    }

    pub fn end_gesture(&mut self) {
        self.history.close(self.project.scene());
    }

    /// Reverts the open gesture without adding an undo step.
    pub fn cancel(&mut self, accept: Accept) -> Result<(), Diagnostic> {
        let start = self.history.open.as_ref().map(|(_, step)| step.scene.clone());
        let outcome = start.map_or(Ok(()), |start| self.project.set_scene(start, accept));
        self.end_gesture();
        outcome
    }

    pub fn undo(&mut self, accept: Accept) -> Result<(), Diagnostic> {
        self.end_gesture();
        let Some(step) = self.history.done.back() else { return Ok(()) };
        let current = self.project.scene().clone();
        self.project.set_scene(step.scene.clone(), accept)?;
        self.history.undone.extend(self.history.done.pop_back().map(|step| Step { scene: current, ..step }));
        Ok(())
    }

    pub fn redo(&mut self, accept: Accept) -> Result<(), Diagnostic> {
        self.end_gesture();
        let Some(step) = self.history.undone.last() else { return Ok(()) };
        let current = self.project.scene().clone();
        self.project.set_scene(step.scene.clone(), accept)?;
        self.history.done.extend(self.history.undone.pop().map(|step| Step { scene: current, ..step }));
        Ok(())
    }

    pub fn undo_label(&self) -> Option<&str> {
        let open = self.history.open.as_ref().map(|open| &open.1);
        let open = open.filter(|step| !step.scene.is_same_as(self.project.scene()));
        open.or(self.history.done.back()).map(|step| step.label.as_str())
    }

    pub fn redo_label(&self) -> Option<&str> {
        self.history.undone.last().map(|step| step.label.as_str())
    }

    /// Makes `change` an undo step, if it changes the scene.
    fn as_step<T>(&mut self, label: &str, change: impl FnOnce(&mut Project) -> T) -> T {
        let before = self.project.scene().clone();
        let outcome = change(&mut self.project);
        if !before.is_same_as(self.project.scene()) {
            self.history.record(label, None, before, self.project.scene());
        }
        outcome
    }
}

/// Wrappers of the [`Project`] methods of the same names.
impl UndoableProject {
    pub fn poll(&mut self, accept: impl FnMut(&Input) -> Result<(), Diagnostic>) -> Vec<String> {
        self.as_step(RELOAD, |project| project.poll(accept))
    }

    pub fn resolve(&mut self, preferred: Version, accept: Accept) -> Vec<String> {
        self.as_step(RELOAD, |project| project.resolve(preferred, accept))
    }

    /// Saving first merges changes made on disk, which become an undo step.
    pub fn save(&mut self, accept: Accept) -> Result<(), Diagnostic> {
        self.end_gesture();
        let before = self.project.scene().clone();
        let outcome = self.project.save(accept);
        let paint = self.project.take_saved_paint();
        let merged = paint.as_ref().map_or(self.project.scene(), |paint| &paint.scene);
        if !before.is_same_as(merged) {
            self.history.record(RELOAD, None, before, merged);
        }
        paint.inspect(|paint| self.history.versions_mut().for_each(|version| paint.keep_in(version)));
        outcome
    }

    pub fn save_as(&mut self, path: &Path, accept: Accept) -> Result<(), Diagnostic> {
        let before = self.project.scene().clone();
        self.end_gesture();
        let outcome = self.project.save_as(path, accept);
        let paint = self.project.take_saved_paint();
        paint.iter().for_each(|paint| self.history.versions_mut().for_each(|version| paint.keep_in(version)));
        let relocation = outcome?;
        self.history.versions_mut().for_each(|version| *version = relocation.apply(version));
        if paint.is_none_or(|paint| !paint.scene.is_same_as(&before)) {
            self.history.record(RELOAD, None, relocation.apply(&before), self.project.scene());
        }
        Ok(())
    }

    pub fn lint_edits(&mut self) {
        self.project.lint_edits();
    }

    pub fn watch(&mut self, wake: impl Fn() + Send + Sync + 'static) -> Result<(), Diagnostic> {
        self.project.watch(wake)
    }

    pub fn prepare_shaders_with(
        &mut self,
        prepare: impl Fn(&Sources) -> Result<(), Diagnostic> + Send + Sync + 'static,
    ) {
        self.project.prepare_shaders_with(prepare);
    }
}
