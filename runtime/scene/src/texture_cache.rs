//! The textures that a simulation is showing, keyed by name and by the versions of their input files. `halyard-texture`
//! loads them.
//!
//! All the worlds of a run share one cache, so snapshots hold no pixels.

use crate::assets::{Asset, AssetFiles};
use halyard_core::Diagnostic;
use halyard_geometry::image::Image;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

/// The window may still be drawing one world while the next is prepared.
const MAX_VERSIONS: usize = 2;

/// Each file that was asked for, with its digest if it existed.
pub type TextureInputs = BTreeMap<String, Option<Arc<str>>>;

/// An image, with the file versions that it was loaded from.
pub struct Texture {
    /// An error names a file only if it is in a canvas script's text.
    pub outcome: Result<Arc<Image>, Diagnostic>,
    pub inputs: TextureInputs,
    /// The textures that a canvas script drew, held so that an edit of the script does not decode them again.
    pub dependencies: Vec<Arc<Texture>>,
}

impl Texture {
    /// The placeholder if it could not be made.
    pub fn image(&self) -> Arc<Image> {
        self.outcome.clone().unwrap_or_else(|_| Image::placeholder())
    }
}

/// By name as it was written, newest first.
#[derive(Clone, Default)]
pub struct TextureCache(Arc<Mutex<BTreeMap<String, Vec<Arc<Texture>>>>>);

impl fmt::Debug for TextureCache {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.0.lock().keys()).finish()
    }
}

impl TextureCache {
    /// Returns the version that matches `files`. If there is none, calls `load` with the cache unlocked.
    pub fn get_or_load(&self, name: &str, files: &AssetFiles, load: impl FnOnce() -> Arc<Texture>) -> Arc<Image> {
        let is_current = |texture: &&Arc<Texture>| {
            texture.inputs.iter().all(|(name, digest)| files.get(name).map(Asset::digest) == digest.as_ref())
        };
        if let Some(texture) = self.0.lock().get(name).into_iter().flatten().find(is_current) {
            return texture.image();
        }
        let texture = load();
        let mut cache = self.0.lock();
        let versions = cache.entry(name.to_owned()).or_default();
        versions.insert(0, texture.clone());
        versions.truncate(MAX_VERSIONS);
        texture.image()
    }

    /// Drops the textures whose input files have left the scene.
    pub fn evict_unused(&self, files: &AssetFiles) {
        self.0.lock().retain(|_, versions| {
            versions.retain(|it| it.inputs.iter().all(|(name, digest)| digest.is_none() || files.contains_key(name)));
            !versions.is_empty()
        });
    }
}
