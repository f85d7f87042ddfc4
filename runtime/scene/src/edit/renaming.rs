//! Rewrites every file path in a scene, and the material names that contain a prefab's path.

use crate::{Edit, Entity, Scene, Settings};
use halyard_core::names;
use halyard_geometry::image;
use std::mem;
use std::sync::Arc;

/// The fields of an override that hold a path: by name, and as the first value of a mesh, a `shape` or a `map`.
const PATH_FIELDS: [&str; 5] = ["path", "mesh", "render_mesh", "shape", "map"];

type Rename<'a> = Box<dyn Fn(&str) -> String + 'a>;

/// A mapping of file paths and material names. An unaffected entity keeps its `Arc`, and a mesh whose path changes is
/// unloaded.
pub struct Renaming<'a> {
    path: Rename<'a>,
    material: Rename<'a>,
}

impl<'a> Renaming<'a> {
    pub fn new(path: impl Fn(&str) -> String + 'a, material: impl Fn(&str) -> String + 'a) -> Self {
        let path = move |old: &str| if old.is_empty() { String::new() } else { path(old) };
        Self { path: Box::new(path), material: Box::new(material) }
    }

    pub fn of_paths(path: impl Fn(&str) -> String + 'a) -> Self {
        Self::new(path, str::to_owned)
    }

    /// Replaces each path that leads outside the scene's folder with its [canonical name](names), for a simulation.
    pub fn to_names() -> Self {
        Self::new(|path| names::anonymous("", path).unwrap_or_else(|| path.into()), |name| names::material("", name))
    }

    /// The inverse of [`Self::to_names`], for display.
    pub fn to_paths() -> Self {
        let path = |name: &str| names::as_paths(name, |_| false);
        Self::new(path, path)
    }

    pub fn scene(&self, scene: &mut Scene) {
        self.settings(&mut scene.settings);
        scene.entities.iter_mut().for_each(|entity| self.entity(entity));
    }

    pub fn edit(&self, edit: &mut Edit) {
        match edit {
            Edit::Insert { entity, .. } | Edit::Replace(entity) => self.entity(entity),
            Edit::Settings(settings) => self.settings(settings),
            Edit::Remove { .. } | Edit::Move { .. } | Edit::Rename { .. } | Edit::Reorder { .. } => {}
        }
    }

    /// If a material's new name is taken, it replaces the material of that name.
    pub fn settings(&self, settings: &mut Settings) {
        let rename = &mut |path: &mut String| *path = (self.path)(path);
        settings.scripts.iter_mut().chain(&mut settings.shaders).for_each(&mut *rename);
        settings.sky.image.iter_mut().for_each(|name| image::visit_path(name, rename));
        for (old, mut material) in mem::take(&mut settings.materials) {
            material.file_paths_mut(&mut *rename);
            let new = (self.material)(&old);
            if new != old || !settings.materials.contains_key(&new) {
                settings.materials.insert(new, material);
            }
        }
    }

    pub fn entity(&self, entity: &mut Arc<Entity>) {
        let changed = |rename: &Rename, old: &str| Some(rename(old)).filter(|new| new != old);
        if let Some(new) = entity.material.as_deref().and_then(|old| changed(&self.material, old)) {
            Arc::make_mut(entity).material = Some(new);
        }
        if entity.meshes().any(|(_, source)| changed(&self.path, &source.path).is_some()) {
            Arc::make_mut(entity).meshes_mut().for_each(|source| *source = source.at((self.path)(&source.path)));
        }
        if entity.maps().filter_map(|(_, map)| map.map.path()).any(|path| changed(&self.path, path).is_some()) {
            Arc::make_mut(entity)
                .for_each_map(|map| map.map.path_mut().into_iter().for_each(|it| *it = (self.path)(it)));
        }
        if !entity.has_parts() {
            return;
        }
        let mut renamed = Entity::clone(entity);
        renamed.prefab.iter_mut().for_each(|prefab| prefab.path = (self.path)(&prefab.path));
        if let Some(character) = &mut renamed.character {
            changed(&self.path, &character.path).into_iter().for_each(|path| *character = character.at(path));
        }
        for written in renamed.overrides_mut().into_iter().flat_map(|overrides| overrides.values_mut()) {
            written.rename(&PATH_FIELDS, &|old| changed(&self.path, old));
            written.rename(&["material"], &|old| changed(&self.material, old));
        }
        if renamed != **entity {
            *entity = renamed.into();
        }
    }
}
