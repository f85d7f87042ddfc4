//! The images that a run is showing.
//!
//! All the worlds of a run share one shelf, so however many a recording keeps, they keep only what is on it.

use super::{Image, Texture};
use crate::assets::{self, Asset, AssetFiles};
use crate::sim::World;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

/// The window may still be drawing one world while the next is made ready.
const VERSIONS: usize = 2;

/// By name as it was written, newest first.
#[derive(Clone, Default)]
pub struct Shelf(Arc<Mutex<BTreeMap<String, Vec<Arc<Texture>>>>>);

impl fmt::Debug for Shelf {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.0.lock().keys()).finish()
    }
}

impl Shelf {
    /// Lets go of what was made of files that have left the scene.
    pub fn tidy(&self, files: &AssetFiles) {
        self.0.lock().retain(|_, versions| {
            versions.retain(|it| it.inputs.iter().all(|(name, digest)| digest.is_none() || files.contains_key(name)));
            !versions.is_empty()
        });
    }
}

impl World {
    /// The same `Arc` for as long as its files are unchanged, and the placeholder if they will not do.
    pub fn image(&self, name: &str) -> Arc<Image> {
        let is_current = |texture: &&Arc<Texture>| {
            texture.inputs.iter().all(|(name, digest)| self.assets.get(name).map(Asset::digest) == digest.as_ref())
        };
        if let Some(texture) = self.shelf.0.lock().get(name).into_iter().flatten().find(is_current) {
            return texture.image();
        }
        let texture = Texture::load(name, &mut assets::reader(&self.assets));
        let mut shelf = self.shelf.0.lock();
        let versions = shelf.entry(name.to_owned()).or_default();
        versions.insert(0, texture.clone());
        versions.truncate(VERSIONS);
        texture.image()
    }

    /// Makes every image that it names, so that the thread which draws it need not.
    pub fn prepare_images(&self) {
        let of_meshes = self.entities.values().flat_map(|entity| entity.spec.images()).map(|(_, name)| name);
        let of_materials =
            self.settings.materials.values().flat_map(|material| material.images()).map(|(_, name)| name);
        of_meshes.chain(of_materials).chain(self.settings.sky.image.as_deref()).for_each(|name| drop(self.image(name)));
    }
}
