//! Asset files (all but scripts and shaders) held as bytes, and the meshes and prefabs parsed from them.
//!
//! Each version of a file caches its imports, so its users share one mesh for each set of options.

use crate::{CharacterSpec, MapFile, MeshSource, Paint, Scene};
use halyard_core::digest::Digest;
use halyard_core::{Diagnostic, names};
use halyard_geometry::character::Model;
use halyard_geometry::map::GreyImage;
use halyard_geometry::{Imported, mesh};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock, Weak};

/// By canonical name.
pub type AssetFiles = BTreeMap<String, Asset>;

/// Reads a file by its canonical name.
pub type Read<'a> = &'a mut dyn FnMut(&str) -> Result<Asset, Diagnostic>;

/// One version of a file. Only the digest is serialised: a replay stores the bytes once, separately.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Asset {
    digest: Arc<str>,
    #[serde(skip)]
    bytes: Arc<[u8]>,
    #[serde(skip)]
    imports: Arc<Imports<Imported>>,
    #[serde(skip)]
    models: Arc<Imports<Model>>,
    #[serde(skip)]
    prefab: Arc<OnceLock<Result<Arc<Scene>, Diagnostic>>>,
    /// Weak, as an import is.
    #[serde(skip)]
    map: Arc<Mutex<Weak<MapFile>>>,
}

type Imports<T> = Mutex<Vec<Import<T>>>;

struct Import<T> {
    options: MeshSource,
    /// Each file that the import read, with its digest if it existed.
    inputs: Vec<(String, Option<Arc<str>>)>,
    /// Weak, because recordings keep every version of a file and must not keep its meshes alive too.
    outcome: Result<Weak<T>, Diagnostic>,
}

impl Asset {
    pub fn new(bytes: impl Into<Arc<[u8]>>) -> Self {
        let bytes = bytes.into();
        let digest = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(&bytes)).into();
        Self {
            digest,
            bytes,
            imports: Arc::default(),
            models: Arc::default(),
            prefab: Arc::default(),
            map: Arc::default(),
        }
    }

    pub fn bytes(&self) -> &Arc<[u8]> {
        &self.bytes
    }

    pub fn digest(&self) -> &Arc<str> {
        &self.digest
    }
}

impl PartialEq for Asset {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl fmt::Debug for Asset {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} bytes, {}", self.bytes.len(), self.digest)
    }
}

/// Reads from files in memory, which are all that a running simulation has.
pub fn reader(files: &AssetFiles) -> impl FnMut(&str) -> Result<Asset, Diagnostic> {
    |name| {
        let remedy = "a run has only the files that its scene names: use this one in an entity of the scene file";
        let missing = || Diagnostic::error("the file is not one that the scene uses", remedy).in_file(name);
        files.get(name).cloned().ok_or_else(missing)
    }
}

/// The scene in a file, and the length of its text.
pub fn prefab(name: &str, read: Read) -> Result<(Arc<Scene>, usize), Diagnostic> {
    let file = read(name)?;
    let parse = || {
        let text = str::from_utf8(&file.bytes);
        let text = text.map_err(|_| Diagnostic::error("the file is not UTF-8 text", "name a scene's `.ron` file"))?;
        crate::parse(name, text).map(Arc::new).map_err(|mut problems| problems.remove(0))
    };
    Ok((file.prefab.get_or_init(parse).clone()?, file.bytes.len()))
}

/// The contents of a `Painted` map's file, or else of an `Image` map's.
pub fn map_file(path: &str, is_painted: bool, read: Read) -> Result<Arc<MapFile>, Diagnostic> {
    let file = read(&names::of(path))?;
    let mut cached = file.map.lock();
    if let Some(known) = cached.upgrade().filter(|known| matches!(**known, MapFile::Paint(_)) == is_painted) {
        return Ok(known);
    }
    let decoded = Arc::new(match is_painted {
        true => MapFile::Paint(Paint::decode(&file.bytes)?),
        false => MapFile::Image(GreyImage::decode(&file.bytes)?),
    });
    *cached = Arc::downgrade(&decoded);
    Ok(decoded)
}

/// Whether a mesh imported from this file with these options is still alive.
pub fn is_imported(source: &MeshSource, read: Read) -> bool {
    let options = source.options();
    let is_held =
        |it: &Import<Imported>| it.options == options && it.outcome.as_ref().is_ok_and(|it| it.strong_count() > 0);
    read(&options.path).is_ok_and(|file| file.imports.lock().iter().any(is_held))
}

/// Calls `read` for every file that the mesh depends on, even on a cache hit.
pub fn import(source: &MeshSource, read: Read) -> Result<Arc<Imported>, Diagnostic> {
    let options = source.options();
    let imports = read(&options.path)?.imports;
    cached(&imports, &options, read, |read| {
        mesh::import(&options, read).map(|(mesh, warnings)| Imported::new(mesh, warnings))
    })
}

/// The same for a character's model.
pub fn import_model(character: &CharacterSpec, read: Read) -> Result<Arc<Model>, Diagnostic> {
    let mut options = MeshSource::new(&character.path).options();
    options.scale = character.scale;
    let imports = read(&options.path)?.models;
    cached(&imports, &options, read, |read| {
        let mut digest = Digest::default().numbers([options.scale]);
        let mut model = mesh::import_model(&options.path, options.scale, &mut |name| {
            read(name).inspect(|bytes| digest = digest.bytes(bytes))
        })?;
        model.digest = digest.0;
        Ok(model)
    })
}

type ReadBytes<'a> = &'a mut dyn FnMut(&str) -> Result<Arc<[u8]>, Diagnostic>;

fn cached<T>(
    imports: &Imports<T>,
    options: &MeshSource,
    read: Read,
    import: impl FnOnce(ReadBytes) -> Result<T, Diagnostic>,
) -> Result<Arc<T>, Diagnostic> {
    let copy = |import: &Import<T>| (import.inputs.clone(), import.outcome.clone());
    let earlier: Vec<_> = imports.lock().iter().filter(|import| import.options == *options).map(copy).collect();
    for (inputs, outcome) in earlier {
        if inputs.iter().all(|(name, digest)| read(name).ok().map(|file| file.digest) == *digest)
            && let Some(outcome) = outcome.map(|imported| imported.upgrade()).transpose()
        {
            return outcome;
        }
    }
    let mut inputs = Vec::new();
    let outcome = import(&mut |name| {
        let name = names::of(name);
        let file = read(&name);
        inputs.push((name, file.as_ref().ok().map(|file| file.digest.clone())));
        file.map(|file| file.bytes)
    });
    let outcome = outcome.map(Arc::new);
    // A failure to read a file is not cached, since its message depends on the reader.
    if outcome.is_ok() || inputs.iter().all(|(_, digest)| digest.is_some()) {
        let mut imports = imports.lock();
        imports.retain(|import| import.outcome.as_ref().is_ok_and(|imported| imported.strong_count() > 0));
        let outcome = outcome.as_ref().map(Arc::downgrade).map_err(Clone::clone);
        imports.push(Import { options: options.clone(), inputs, outcome });
    }
    outcome
}
