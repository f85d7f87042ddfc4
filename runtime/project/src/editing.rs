//! Edits of the document. Each is applied to both the document and the simulation, or to neither.

use super::{Accept, Project};
use halyard_core::Diagnostic;
use halyard_scene::{Edit, Map, Renaming, Scene};
use halyard_simulation::Input;
use std::sync::Arc;

impl Project {
    /// Applies all the edits or none. An edit of a prefab's part becomes an override.
    pub fn edit(&mut self, edits: Vec<Edit>, accept: Accept) -> Result<(), Diagnostic> {
        let (before, mut renames) = (self.document.scene.clone(), Vec::new());
        let mut scene = Scene::clone(&before);
        // Moves are passed on as moves, not overrides, so that a prefab's part is interpolated like any other entity.
        let is_move = |edit: &Edit| matches!(edit, Edit::Move { .. });
        let is_of_part =
            |edit: &Edit| matches!(edit, Edit::Move { entity, .. } if before.instance_containing(entity).is_some());
        let moves = (edits.iter().all(is_move) && edits.iter().any(is_of_part)).then(|| Input::Edits(edits.clone()));
        let folder = &self.document.folder;
        for mut edit in edits {
            Renaming::of_paths(|path| folder.relative(path)).edit(&mut edit);
            match &mut edit {
                Edit::Insert { entity, .. } | Edit::Replace(entity) => {
                    // An entity copied from the simulation has its meshes loaded; a document holds only their paths.
                    Arc::make_mut(entity).meshes_mut().for_each(|source| *source = source.at(source.path.clone()));
                    Arc::make_mut(entity).character.iter_mut().for_each(|it| *it = it.at(it.path.clone()));
                    Arc::make_mut(entity).for_each_map(Map::unload);
                    // A part is compared with its prefab's version, which holds names and not paths.
                    if scene.instance_containing(&entity.name).is_some() {
                        Renaming::to_names().entity(entity);
                    }
                }
                Edit::Rename { entity, to } => renames.push((entity.clone(), to.clone())),
                _ => {}
            }
            let mut edit = scene.authored_edit(edit, &self.document.files.good)?;
            Renaming::new(|name| folder.as_paths(name), |name| folder.as_paths(name)).edit(&mut edit);
            scene.apply(edit)?;
        }
        scene.remove_dangling_tracks(&before);
        self.set_scene(scene.into(), &mut |input| match (input, &moves) {
            (Input::Edits(_), Some(moves)) => accept(moves),
            _ => accept(input),
        })?;
        self.document.renames.extend(renames);
        Ok(())
    }

    /// Brings the warnings in [`Self::problems`] up to date with unsaved edits. Otherwise they are those of the file.
    pub fn lint_edits(&mut self) {
        self.document.lint_edits();
    }

    /// The edits that turn the saved scene into the document.
    pub fn unsaved_edits(&self) -> Vec<Edit> {
        self.document.saved.edits_to(&self.document.scene)
    }

    /// Reapplies [`Self::unsaved_edits`] from an earlier session, allowing for changes to the file since.
    pub fn restore(&mut self, edits: Vec<Edit>, accept: Accept) -> Result<(), Diagnostic> {
        let mut scene = Scene::clone(&self.document.scene);
        for edit in edits {
            let has = |name: &str| scene.entities.iter().any(|entity| entity.name == name);
            let edit = match edit {
                Edit::Insert { entity, .. } if has(&entity.name) => Edit::Replace(entity),
                Edit::Replace(entity) if !has(&entity.name) => Edit::Insert { index: usize::MAX, entity },
                Edit::Remove { entity } | Edit::Move { entity, .. } if !has(&entity) => continue,
                Edit::Rename { entity, to } if !has(&entity) || has(&to) => continue,
                edit => edit,
            };
            scene.apply(edit)?;
        }
        self.edit(self.document.scene.edits_to(&scene), accept)
    }

    /// Replaces the document with another version of it, such as one that [`Self::scene`] gave earlier.
    pub fn set_scene(&mut self, scene: Arc<Scene>, accept: Accept) -> Result<(), Diagnostic> {
        let (old, names) = (self.document.scene.clone(), self.document.files.good.clone());
        let images = self.document.files.images.names();
        self.document.set_scene(scene, accept)?;
        let (old, new) = (&old.settings, &self.document.scene.settings);
        let names_other_files = (&old.scripts, &old.shaders) != (&new.scripts, &new.shaders)
            || !names.keys().eq(self.document.files.good.keys())
            || images != self.document.files.images.names();
        // Any edit may resolve a conflict with the saved scene.
        if let Some(watcher) = self.watcher.as_ref().filter(|_| names_other_files || !self.problems.is_empty()) {
            watcher.wake_now();
            self.awaits_files |= names_other_files;
        }
        Ok(())
    }
}
