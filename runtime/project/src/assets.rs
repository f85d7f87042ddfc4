//! Gathers the files behind a scene's meshes and images. A saved file that will not do is passed over for its last
//! good version.

use super::folder::Folder;
use super::images::ImageFiles;
use super::look::Look;
use halyard_core::Diagnostic;
use halyard_scene::assets::{Asset, AssetFiles};
use halyard_scene::{Refusal, Scene};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct SceneAssets {
    pub good: AssetFiles,
    /// The scene with the meshes of `good`. It keeps them in memory for the simulation to find.
    pub loaded: Scene,
    pub images: ImageFiles,
    /// What was last on disk, which remembers why it was refused.
    tried: AssetFiles,
}

impl SceneAssets {
    /// Takes on `scene` with as many saved files as it and `accept` allow, or fails and changes nothing.
    /// `accept` is given the files if they are new. Also returns why anything was passed over.
    pub fn advance(
        &mut self,
        scene: &Scene,
        (folder, look): (&Folder, &mut Look),
        mut accept: impl FnMut(Option<&AssetFiles>) -> Result<(), Diagnostic>,
    ) -> (bool, Vec<Refusal>) {
        let (mut on_disk, mut passed_over, mut refusals) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
        let is_taken = loop {
            let mut files = AssetFiles::new();
            let mut read = |name: &str| {
                let saved = on_disk.entry(name.to_owned()).or_insert_with(|| self.read(folder, look, name)).clone();
                let file = if passed_over.contains(name) { self.good[name].clone() } else { saved? };
                files.insert(name.to_owned(), file.clone());
                Ok(file)
            };
            let loaded = scene.loaded(&mut read);
            let mut suspects = BTreeSet::new();
            let by_name = scene.by_name();
            for refusal in loaded.as_ref().err().into_iter().flatten() {
                let entities = vec![by_name[refusal.entity.as_str()].1.clone()];
                let alone = Scene { settings: scene.settings.clone(), entities };
                let mut noting = |name: &str| {
                    suspects.insert(name.to_owned());
                    read(name)
                };
                for entity in &alone.expanded(&mut noting).unwrap_or(alone).entities {
                    _ = halyard_scene::load_entity(entity, scene.settings.particle_budget, &mut noting);
                }
            }
            let unplaced = |problem| vec![Refusal { entity: String::new(), path: Vec::new(), problem }];
            match loaded.and_then(|loaded| {
                let mut all = files.clone();
                let images = self.images.gather(&loaded, (&mut all, &self.good), (folder, look));
                accept((all != self.good).then_some(&all)).map(|()| (all, loaded, images)).map_err(unplaced)
            }) {
                Ok(taken) => {
                    (self.good, self.loaded, self.images) = taken;
                    break true;
                }
                Err(found) => refusals.extend(found),
            }
            files.retain(|name, file| self.good.get(name).is_some_and(|good| good != file));
            // A limit is passed at one entity, but any file may be what grew.
            if files.keys().any(|name| suspects.contains(name)) {
                files.retain(|name, _| suspects.contains(name));
            }
            if files.is_empty() {
                break false;
            }
            passed_over.extend(files.into_keys());
        };
        self.tried = on_disk.into_iter().filter_map(|(name, file)| Some((name, file.ok()?))).collect();
        (is_taken, refusals)
    }

    fn read(&self, folder: &Folder, look: &mut Look, name: &str) -> Result<Asset, Diagnostic> {
        let good = self.good.get(name);
        let file = look.read_asset(folder, name, good)?;
        Ok(good.into_iter().chain(self.tried.get(name)).find(|known| **known == file).cloned().unwrap_or(file))
    }
}
