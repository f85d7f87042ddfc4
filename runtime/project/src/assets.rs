//! Loads a scene's mesh, prefab and image files. A file that fails to load is reverted to its last good version.

use super::folder::Folder;
use super::images::ImageFiles;
use super::scan::Scan;
use halyard_core::{Diagnostic, names};
use halyard_scene::assets::{Asset, AssetFiles};
use halyard_scene::{EntityError, Scene};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct SceneAssets {
    pub good: AssetFiles,
    /// The scene with the meshes of `good` loaded. Holding it keeps them cached for the simulation.
    pub loaded: Scene,
    pub images: ImageFiles,
    /// The version of each painted map that was last loaded. Unsaved paint takes its file out of `good`.
    pub last_paint: AssetFiles,
    /// The files last read from disk. Holding them keeps their load errors cached.
    attempted: AssetFiles,
}

impl SceneAssets {
    /// Loads `scene` with as many changed files as load and are accepted, or fails and changes nothing. `accept` is
    /// given the files if they changed. Returns whether it succeeded, and why any file was reverted.
    pub fn advance(
        &mut self,
        scene: &Scene,
        (folder, scan): (&Folder, &mut Scan),
        mut accept: impl FnMut(Option<&AssetFiles>) -> Result<(), Diagnostic>,
    ) -> (bool, Vec<EntityError>) {
        let (mut on_disk, mut reverted, mut refusals) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
        let is_accepted = loop {
            let mut files = AssetFiles::new();
            let mut read = |name: &str| {
                let saved = on_disk.entry(name.to_owned()).or_insert_with(|| self.read(folder, scan, name)).clone();
                let file = if reverted.contains(name) { self.good[name].clone() } else { saved? };
                files.insert(name.to_owned(), file.clone());
                Ok(file)
            };
            let loaded = scene.loaded(&mut read);
            let mut suspects = BTreeSet::new();
            let by_name = scene.by_name();
            for refusal in loaded.as_ref().err().into_iter().flatten() {
                let entities = by_name.get(refusal.entity.as_str()).map(|(_, it)| (*it).clone()).into_iter().collect();
                let alone = Scene { settings: scene.settings.clone(), entities };
                let mut read_suspect = |name: &str| {
                    suspects.insert(name.to_owned());
                    read(name)
                };
                for entity in &alone.expanded(&mut read_suspect).unwrap_or(alone).entities {
                    _ = halyard_scene::load_entity(entity, scene.settings.particle_budget, &mut read_suspect);
                }
            }
            let without_entity = |problem| vec![EntityError { entity: String::new(), path: Vec::new(), problem }];
            match loaded.and_then(|loaded| {
                let mut all = files.clone();
                let images = self.images.gather(&loaded, (&mut all, &self.good), (folder, scan));
                accept((all != self.good).then_some(&all)).map(|()| (all, loaded, images)).map_err(without_entity)
            }) {
                Ok(taken) => {
                    (self.good, self.loaded, self.images) = taken;
                    let maps = self.loaded.entities.iter().flat_map(|entity| entity.maps());
                    let saved = maps.filter(|(_, map)| map.paint.is_none() && map.painted().is_some());
                    let names = saved.filter_map(|(_, map)| map.map.path()).map(|path| names::of(path));
                    self.last_paint
                        .extend(names.filter_map(|name| Some((name.clone(), self.good.get(&name)?.clone()))));
                    break true;
                }
                Err(found) => refusals.extend(found),
            }
            files.retain(|name, file| self.good.get(name).is_some_and(|good| good != file));
            // A scene-wide limit is reported at one entity, but any changed file may be the cause. So revert that
            // entity's files if any changed, and otherwise all.
            if files.keys().any(|name| suspects.contains(name)) {
                files.retain(|name, _| suspects.contains(name));
            }
            if files.is_empty() {
                break false;
            }
            reverted.extend(files.into_keys());
        };
        self.attempted = on_disk.into_iter().filter_map(|(name, file)| Some((name, file.ok()?))).collect();
        (is_accepted, refusals)
    }

    fn read(&self, folder: &Folder, scan: &mut Scan, name: &str) -> Result<Asset, Diagnostic> {
        let good = self.good.get(name);
        let file = scan.read_asset(folder, name, good)?;
        Ok(good.into_iter().chain(self.attempted.get(name)).find(|known| **known == file).cloned().unwrap_or(file))
    }
}
