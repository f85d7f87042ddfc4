//! Gathers the files behind a scene's images. None can refuse a scene: one that will not do gives a warning, and is
//! passed over for its last good version or else left to the placeholder.

use super::folder::Folder;
use super::look::Look;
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
    /// What each name shows.
    shown: BTreeMap<String, Arc<Texture>>,
    /// What the saved files make of the names that they will not do for. Holding it saves judging them again.
    refused: BTreeMap<String, Arc<Texture>>,
    /// Each with the way to what names the image in the document.
    pub warnings: Vec<(Vec<Step>, Diagnostic)>,
}

impl ImageFiles {
    /// Adds those of the loaded `scene` to `files`, which holds its meshes and prefabs. `good` are the files in force.
    pub fn gather(
        &self,
        scene: &Scene,
        (files, good): (&mut AssetFiles, &AssetFiles),
        (folder, look): (&Folder, &mut Look),
    ) -> Self {
        let (places, mut new, told) = (places(scene), Self::default(), look.problems.len());
        let (is_trusting, mut on_disk, mut passed_over) = (look.is_trusting(), BTreeMap::new(), BTreeSet::new());
        let mut read = |name: &str, passed_over: &BTreeSet<String>| -> Result<Asset, Diagnostic> {
            if let Some(file) = files.get(name).or(good.get(name).filter(|_| passed_over.contains(name))) {
                return Ok(file.clone());
            }
            let mut saved = || {
                let file = look.read_asset(folder, name, good.get(name))?;
                // So that a recording holds one copy of the bytes.
                Ok(good.get(name).filter(|known| **known == file).cloned().unwrap_or(file))
            };
            on_disk.entry(name.to_owned()).or_insert_with(&mut saved).clone()
        };
        // New images are made side by side, and held until the loop has found them.
        let unseen: Vec<_> = places.keys().filter(|name| !self.shown.contains_key(*name)).collect();
        let shared = Mutex::new(|file: &str| read(file, &BTreeSet::new()));
        let _made = parallel::map(&unseen, |name| halyard_texture::load(name, &mut |file| (*shared.lock())(file)));
        // Canvas scripts share files, so passing one over can change what others make.
        loop {
            let count = passed_over.len();
            for name in places.keys() {
                let known = self.shown.get(name);
                let texture = match known.filter(|known| is_trusting && known.outcome.is_err()) {
                    Some(failed) => failed.clone(),
                    None => halyard_texture::load(name, &mut |file| read(file, &passed_over)),
                };
                if texture.outcome.is_err() {
                    new.refused.entry(name.clone()).or_insert_with(|| texture.clone());
                    let is_new = |file: &&String| good.get(*file).map(Asset::digest) != texture.inputs[*file].as_ref();
                    if known.is_some_and(|known| known.outcome.is_ok()) {
                        passed_over.extend(texture.inputs.keys().filter(is_new).cloned());
                    }
                }
                new.shown.insert(name.clone(), texture);
            }
            if passed_over.len() == count {
                break;
            }
        }
        // A file that is no image stays out of replays, since a scene can name any file at all.
        let inputs = new.shown.values().flat_map(|texture| {
            let travels = |file: &&String| texture.outcome.is_ok() || is_canvas(file);
            texture.inputs.iter().filter(|(_, digest)| digest.is_some()).map(|(file, _)| file).filter(travels)
        });
        let gathered: Vec<_> = inputs.filter_map(|file| Some((file.clone(), read(file, &passed_over).ok()?))).collect();
        files.extend(gathered);
        look.problems[told..].iter_mut().for_each(|problem| problem.severity = Severity::Warning);

        for (name, refused) in &new.refused {
            let Err(problem) = &refused.outcome else { continue };
            let is_kept = new.shown[name].outcome.is_ok();
            new.warnings.push((places[name].clone(), warning(name, problem, is_kept, folder)));
        }
        if is_trusting {
            let still_named = self.refused.iter().filter(|(name, _)| places.contains_key(*name));
            new.refused.extend(still_named.map(|(name, texture)| (name.clone(), texture.clone())));
        }
        new
    }

    pub fn names(&self) -> Vec<String> {
        self.shown.keys().cloned().collect()
    }

    /// The canvas scripts and all that they import or draw, whether or not they work.
    pub fn scripts(&self) -> BTreeSet<&String> {
        let inputs = self.shown.values().chain(self.refused.values()).flat_map(|texture| texture.inputs.keys());
        inputs.filter(|name| is_canvas(name)).collect()
    }
}

fn warning(name: &str, problem: &Diagnostic, is_kept: bool, folder: &Folder) -> Diagnostic {
    let result = if is_kept { "keeps its last good version" } else { "is drawn as a placeholder" };
    let cause = format!("the image \"{name}\" {result}: {}", problem.cause);
    let file = problem.file.as_deref().map(|file| folder.shown(file));
    Diagnostic { severity: Severity::Warning, cause, file, ..problem.clone() }
}

/// Each image, with the way to the first value in the document that leads to it.
fn places(scene: &Scene) -> BTreeMap<String, Vec<Step>> {
    let of_entity = |index: usize, fields: &[&'static str]| -> Vec<Step> {
        let fields = fields.iter().chain(&["path"]).map(|&field| field.into());
        ["entities".into(), index.into()].into_iter().chain(fields).collect()
    };
    let prefabs = || scene.entities.iter().enumerate().filter_map(|(index, it)| Some((index, it, it.prefab.as_ref()?)));
    let mut places = BTreeMap::new();
    for (way, name) in scene.settings.images() {
        let material = way[1].name().unwrap_or_default();
        let placer = prefabs().find(|(.., prefab)| is_under(material, &names::of(&prefab.path)));
        places.entry(names::of(name)).or_insert(placer.map_or(way, |(index, ..)| of_entity(index, &["prefab"])));
    }
    for (index, entity) in scene.entities.iter().enumerate() {
        for (fields, name) in entity.images() {
            places.entry(names::of(name)).or_insert_with(|| {
                let placer = prefabs().find(|(_, placer, _)| is_under(&entity.name, &placer.name));
                placer.map_or_else(|| of_entity(index, fields), |(index, ..)| of_entity(index, &["prefab"]))
            });
        }
    }
    // A field that is still being filled in.
    places.remove("");
    places
}
