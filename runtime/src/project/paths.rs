//! Every place where a scene names a file. The meshes that it passes are unloaded, as a document's are.

use crate::scene::{Entity, Scene, Settings};
use crate::texture;
use std::sync::Arc;

type Visit<'a> = &'a mut dyn FnMut(&mut String);

pub fn of_scene(scene: &mut Scene, visit: Visit) {
    of_settings(&mut scene.settings, visit);
    scene.entities.iter_mut().for_each(|entity| of_entity(entity, visit));
}

pub fn of_settings(settings: &mut Settings, visit: Visit) {
    settings.scripts.iter_mut().chain(&mut settings.shaders).for_each(&mut *visit);
    settings.sky.image.iter_mut().for_each(|name| texture::visit_path(name, visit));
    settings.materials.values_mut().for_each(|material| material.file_paths_mut(&mut *visit));
}

pub fn of_entity(entity: &mut Arc<Entity>, visit: Visit) {
    if entity.meshes().next().is_none() && entity.prefab.is_none() {
        return;
    }
    let entity = Arc::make_mut(entity);
    for source in entity.meshes_mut() {
        let mut path = source.path.clone();
        visit(&mut path);
        *source = source.options();
        source.path = path;
    }
    entity.prefab.iter_mut().for_each(|prefab| visit(&mut prefab.path));
}
