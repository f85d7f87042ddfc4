//! Takes in a new version of the document and of its asset files.

use crate::World;
use crate::capacity;
use crate::hierarchy::Changes;
use crate::state::State;
use halyard_core::Diagnostic;
use halyard_scene::assets::{self, AssetFiles};
use halyard_scene::{self as scene, Edit, Scene};
use std::collections::BTreeSet;
use std::sync::Arc;

impl State {
    /// Applies edits to the document, with these asset files, whole or not at all.
    pub fn edit(&mut self, edits: &[Edit], files: Arc<AssetFiles>) -> Result<(), Diagnostic> {
        let mut scene = self.document.clone();
        edits.iter().try_for_each(|edit| scene.apply(scene.authored_edit(edit.clone(), &files)?).map(drop))?;
        self.load(scene, files)
    }

    /// Validates a document, loads its prefabs and meshes, and goes over to it.
    pub fn load(&mut self, mut document: Scene, files: Arc<AssetFiles>) -> Result<(), Diagnostic> {
        document.validate()?;
        let scene = document.loaded(&mut assets::reader(&files)).map_err(|mut refusals| refusals.remove(0).problem)?;
        document.entities = scene.entities[..document.entities.len()].into();
        let authored: BTreeSet<_> = scene.entities.iter().chain(&self.authored.entities).map(|e| &e.name).collect();
        let live = self.hierarchy.nodes.iter().map(|node| &node.spec);
        let (mut spawned, mut reloaded) = (Vec::new(), Changes::new());
        for old in live.filter(|spawned| !authored.contains(&spawned.name)) {
            // What a script spawned keeps its mesh if the file has left the scene, or no longer suits it.
            let new = scene::load_entity(old, scene.settings.particle_budget, &mut assets::reader(&files));
            let new = new.ok().filter(|new| !Arc::ptr_eq(new, old) && new != old && scene::has_valid_meshes(new));
            reloaded.extend(new.iter().map(|new| (new.name.as_str().into(), Some(new.clone()))));
            spawned.push(new.unwrap_or_else(|| old.clone()));
        }
        capacity::check(spawned.iter().chain(&scene.entities), self.capacity())?;
        self.world.textures.evict_unused(&files);
        Arc::make_mut(&mut self.world).assets = files;
        self.change_entities(&reloaded);
        self.adopt(scene);
        self.document = document;
        self.follow_mesh_materials();
        Ok(())
    }

    /// A file whose materials alone have changed makes no edit, so that nothing simulated is disturbed.
    fn follow_mesh_materials(&mut self) {
        let World { assets, settings, .. } = &*self.world;
        let hierarchy = &mut self.hierarchy;
        for index in 0..hierarchy.nodes.len() {
            let Some(node) = hierarchy.nodes.get(index).filter(|node| node.spec.meshes().next().is_some()) else {
                continue;
            };
            let looks_other = |new: &Arc<scene::Entity>| {
                new.meshes().zip(node.spec.meshes()).any(|((_, new), (_, old))| new.mesh().parts != old.mesh().parts)
            };
            let new = scene::load_entity(&node.spec, settings.particle_budget, &mut assets::reader(assets)).ok();
            if let Some(new) = new.filter(|new| looks_other(new) && *new == node.spec) {
                hierarchy.retouch(index, new);
            }
        }
    }
}
