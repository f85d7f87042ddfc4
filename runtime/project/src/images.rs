//! Loads a scene's image files. A bad image never fails the scene: it gives a warning, and is reverted to its last good
//! version or drawn as a placeholder.

use super::folder::Folder;
use super::scan::Scan;
use halyard_core::{Diagnostic, Severity, names, parallel};
use halyard_scene::Texture;
use halyard_scene::assets::{Asset, AssetFiles};
use halyard_scene::{Scene, Step, is_under};
use halyard_texture::is_canvas;
use parking_lot::Mutex;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Default)]
pub struct ImageFiles {
    /// The texture in use for each image name.
    textures: BTreeMap<String, Arc<Texture>>,
    /// The failed loads of the files on disk. Holding them keeps the failures cached.
    refused: BTreeMap<String, Arc<Texture>>,
    /// Each with the path of the scene field that names the image.
    pub warnings: Vec<(Vec<Step>, Diagnostic)>,
}

impl ImageFiles {
    /// Adds the images of the loaded `scene` to `files`, which holds its meshes and prefabs. `good` are the files in
    /// use.
    pub fn gather(
        &self,
        scene: &Scene,
        (files, good): (&mut AssetFiles, &AssetFiles),
        (folder, scan): (&Folder, &mut Scan),
    ) -> Self {
        let (image_fields, mut new, first_problem) = (image_fields(scene), Self::default(), scan.problems.len());
        let (reuses_assets, mut on_disk, mut reverted) = (scan.reuses_assets(), BTreeMap::new(), BTreeSet::new());
        let mut read = |name: &str, reverted: &BTreeSet<String>| -> Result<Asset, Diagnostic> {
            if let Some(file) = files.get(name).or(good.get(name).filter(|_| reverted.contains(name))) {
                return Ok(file.clone());
            }
            let mut saved = || {
                let file = scan.read_asset(folder, name, good.get(name))?;
                // So that a recording holds one copy of the bytes.
                Ok(good.get(name).filter(|known| **known == file).cloned().unwrap_or(file))
            };
            on_disk.entry(name.to_owned()).or_insert_with(&mut saved).clone()
        };
        // Load new images in parallel, and hold them so that the loop below finds them cached.
        let new_names: Vec<_> = image_fields.keys().filter(|name| !self.textures.contains_key(*name)).collect();
        let shared = Mutex::new(|file: &str| read(file, &BTreeSet::new()));
        let _loaded = parallel::map(&new_names, |name| halyard_texture::load(name, &mut |file| (*shared.lock())(file)));
        // Canvas scripts share files, so revert_override one file can change other images. Repeat until nothing more is
        // reverted.
        loop {
            let count = reverted.len();
            for name in image_fields.keys() {
                let known = self.textures.get(name);
                let texture = match known.filter(|known| reuses_assets && known.outcome.is_err()) {
                    Some(failed) => failed.clone(),
                    None => halyard_texture::load(name, &mut |file| read(file, &reverted)),
                };
                if texture.outcome.is_err() {
                    new.refused.entry(name.clone()).or_insert_with(|| texture.clone());
                    let is_new = |file: &&String| good.get(*file).map(Asset::digest) != texture.inputs[*file].as_ref();
                    if known.is_some_and(|known| known.outcome.is_ok()) {
                        reverted.extend(texture.inputs.keys().filter(is_new).cloned());
                    }
                }
                new.textures.insert(name.clone(), texture);
            }
            if reverted.len() == count {
                break;
            }
        }
        // A file that is no image stays out of replays, since a scene can name any file at all.
        let inputs = new.textures.values().flat_map(|texture| {
            let is_recorded = |file: &&String| texture.outcome.is_ok() || is_canvas(file);
            texture.inputs.iter().filter(|(_, digest)| digest.is_some()).map(|(file, _)| file).filter(is_recorded)
        });
        let gathered: Vec<_> = inputs.filter_map(|file| Some((file.clone(), read(file, &reverted).ok()?))).collect();
        files.extend(gathered);
        scan.problems[first_problem..].iter_mut().for_each(|problem| problem.severity = Severity::Warning);

        for (name, refused) in &new.refused {
            let Err(problem) = &refused.outcome else { continue };
            let is_kept = new.textures[name].outcome.is_ok();
            new.warnings.push((image_fields[name].clone(), warning(name, problem, is_kept, folder)));
        }
        if reuses_assets {
            let still_named = self.refused.iter().filter(|(name, _)| image_fields.contains_key(*name));
            new.refused.extend(still_named.map(|(name, texture)| (name.clone(), texture.clone())));
        }
        new
    }

    pub fn names(&self) -> Vec<String> {
        self.textures.keys().cloned().collect()
    }

    /// The canvas scripts and all that they import or draw, whether or not they work.
    pub fn scripts(&self) -> BTreeSet<&String> {
        let inputs = self.textures.values().chain(self.refused.values()).flat_map(|texture| texture.inputs.keys());
        inputs.filter(|name| is_canvas(name)).collect()
    }
}

fn warning(name: &str, problem: &Diagnostic, is_kept: bool, folder: &Folder) -> Diagnostic {
    let result = if is_kept { "keeps its last good version" } else { "is drawn as a placeholder" };
    let cause = format!("the image \"{name}\" {result}: {}", problem.cause);
    let file = problem.file.as_deref().map(|file| folder.display_path(file));
    Diagnostic { severity: Severity::Warning, cause, file, ..problem.clone() }
}

/// Each image, with the path of the first scene field that refers to it.
fn image_fields(scene: &Scene) -> BTreeMap<String, Vec<Step>> {
    let of_entity = |index: usize, fields: &[&'static str]| -> Vec<Step> {
        let fields = fields.iter().chain(&["path"]).map(|&field| field.into());
        ["entities".into(), index.into()].into_iter().chain(fields).collect()
    };
    let prefabs = || scene.entities.iter().enumerate().filter_map(|(index, it)| Some((index, it, it.prefab.as_ref()?)));
    let mut image_fields = BTreeMap::new();
    for (field_path, name) in scene.settings.images() {
        let material = field_path[1].name().unwrap_or_default();
        let instance = prefabs().find(|(.., prefab)| is_under(material, &names::of(&prefab.path)));
        image_fields
            .entry(names::of(name))
            .or_insert(instance.map_or(field_path, |(index, ..)| of_entity(index, &["prefab"])));
    }
    for (index, entity) in scene.entities.iter().enumerate() {
        for (fields, name) in entity.images() {
            image_fields.entry(names::of(name)).or_insert_with(|| {
                let instance = prefabs().find(|(_, instance, _)| is_under(&entity.name, &instance.name));
                instance.map_or_else(|| of_entity(index, fields), |(index, ..)| of_entity(index, &["prefab"]))
            });
        }
    }
    // A field that is still being filled in.
    image_fields.remove("");
    image_fields
}
