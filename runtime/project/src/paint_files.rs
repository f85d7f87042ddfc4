//! Saves unsaved paint. A file is written over only if it is the painted map that this scene last loaded, and nothing
//! else in the scene reads it. Otherwise the paint goes to a new file, and its map is pointed there.

use super::folder::Folder;
use super::{Accept, Project};
use halyard_core::files::{read_bytes, write_atomically};
use halyard_core::{Diagnostic, names};
use halyard_scene::{Edit, Entity, MapSource, Paint, Renaming, Scene};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

/// What a save did with unsaved paint.
pub struct SavedPaint {
    /// The scene just before its paint moved into files, which is no edit.
    pub scene: Arc<Scene>,
    /// By name, what the files that were written over held.
    replaced: BTreeMap<String, Paint>,
}

impl SavedPaint {
    /// Gives an earlier version of the scene, such as one kept for undo, the paint that its files no longer hold.
    pub fn keep_in(&self, scene: &mut Arc<Scene>) {
        for index in 0..scene.entities.len() {
            let entity = scene.entities[index].clone();
            for (field, map) in entity.maps().filter(|(_, map)| map.paint.is_none()) {
                let Some(old) = map.map.path().and_then(|path| self.replaced.get(&names::of(path))) else { continue };
                if let Some(map) = field.map_mut(Arc::make_mut(&mut Arc::make_mut(scene).entities[index])) {
                    map.paint = Some(old.clone());
                }
            }
        }
    }
}

impl Project {
    /// Set by a save that wrote paint, even if it then failed.
    pub fn take_saved_paint(&mut self) -> Option<SavedPaint> {
        self.saved_paint.take()
    }

    /// With a `new_folder`, for Save As, the files go there, and those of the old scene are left as they are.
    pub(crate) fn save_paint(&mut self, new_folder: Option<&Folder>, accept: Accept) -> Result<(), Diagnostic> {
        let (scene, mut edits) = (self.document.scene.clone(), Vec::new());
        let is_unsaved = |entity: &Arc<Entity>| entity.maps().any(|(_, map)| map.unsaved_paint().is_some());
        let is_overridden =
            |part: &&Arc<Entity>| scene.override_of(&part.name).is_some_and(|it| it.0.contains("paint:"));
        // A move does not load the scene again, so the loaded parts may be where they were before it.
        let parts: Vec<_> = match self.document.files.loaded.entities.iter().any(is_unsaved) {
            true => scene.loaded(&mut halyard_scene::assets::reader(&self.document.files.good)).unwrap_or_default(),
            false => return Ok(()),
        }
        .entities;
        self.saved_paint = Some(SavedPaint { scene: scene.clone(), replaced: BTreeMap::new() });
        for entity in scene.entities.iter().chain(parts.iter().filter(is_overridden)).filter(|it| is_unsaved(it)) {
            let (mut saved, is_part) = (entity.clone(), scene.instance_containing(&entity.name).is_some());
            if is_part {
                Renaming::to_paths().entity(&mut saved);
            }
            for (field, map) in saved.clone().maps() {
                let Some((paint, path)) = map.unsaved_paint().zip(map.map.path()) else { continue };
                let path = self.write_paint(paint, path, new_folder, !is_part)?;
                if let Some(map) = field.map_mut(Arc::make_mut(&mut saved)) {
                    (map.map, map.paint) = (MapSource::Painted(path), None);
                }
            }
            edits.push(Edit::Replace(saved));
        }
        self.edit(edits, accept)
    }

    /// Returns the path of the file that now holds it.
    fn write_paint(
        &mut self,
        paint: &Paint,
        path: &str,
        new_folder: Option<&Folder>,
        may_replace: bool,
    ) -> Result<String, Diagnostic> {
        let (files, bytes) = (&self.document.files, paint.encode());
        let file_name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);
        let stem = stem.rsplit_once('-').filter(|(_, end)| end.parse::<u32>().is_ok()).map_or(stem, |(stem, _)| stem);
        let folder = new_folder.unwrap_or(&self.document.folder);
        let known = files.last_paint.get(&names::of(path)).filter(|_| may_replace && new_folder.is_none());
        // Only a file that has been loaded is written outside the scene's folder.
        let fresh = (1..).map(|number| match number {
            1 => format!("{stem}.{}", Paint::EXTENSION),
            _ => format!("{stem}-{number}.{}", Paint::EXTENSION),
        });
        for candidate in known.map(|_| path.to_owned()).into_iter().chain(fresh) {
            let (Some(target), name) = (folder.path_of(&candidate), names::of(&candidate)) else { break };
            let written = if new_folder.is_some() { target.to_string_lossy().into_owned() } else { candidate.clone() };
            let found = if is_taken(&target) { Some(read_bytes(&target).ok().flatten()) } else { None };
            let own = known.filter(|_| candidate == path).map(|known| &**known.bytes());
            match found {
                Some(Some(found)) if found == bytes => return Ok(written),
                _ if new_folder.is_none() && files.good.contains_key(&name) => continue,
                Some(found) if own.is_none() || found.as_deref() != own => continue,
                _ => write_atomically(&target, &bytes)?,
            }
            if let Some((saved, old)) = self.saved_paint.as_mut().zip(own.and_then(|own| Paint::decode(own).ok())) {
                saved.replaced.insert(name, old);
            }
            return Ok(written);
        }
        Err(Diagnostic::error("this scene has no folder for its painted maps yet", "use Save As"))
    }
}

/// A link counts even if it leads nowhere.
fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
