//! Gives every file a name that stays inside the scene's folder, so that a replay tells nothing of its sender's
//! folders, and an unpacked one names nothing of its receiver's.
//!
//! A file from elsewhere moves to `outside/`, and whatever names it follows. No two files get one name, a name never
//! changes once given, and nothing that is simulated depends on one.

mod texts;

pub use texts::without_paths;

use super::track::{Actor, Form};
use crate::Sources;
use crate::assets::{Asset, AssetFiles};
use crate::files::normalised;
use crate::scene::{Edit, Entity, Settings, Shape};
use crate::sim::Input;
use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::Arc;
use texts::Language;

pub const SHADER_FOLDER: &str = "shaders";

#[derive(Default)]
pub struct Names {
    given: BTreeMap<String, String>,
    taken: BTreeSet<String>,
    /// By old name and digest.
    assets: BTreeMap<(String, Arc<str>), Asset>,
}

/// Whether a name leads to a place under its folder on every system.
pub fn stays_inside(name: &str) -> bool {
    let is_plain = |part: &str| !part.trim_matches(['.', ' ']).is_empty() && !part.contains([':', '\\', '\0']);
    name.split('/').all(is_plain)
}

impl Names {
    pub fn sources(&mut self, sources: &mut Sources) {
        self.scripts(&mut sources.scripts.roots, &mut sources.scripts.files);
        self.texts(&mut sources.shaders, Language::Wgsl);
        self.assets(&mut sources.assets);
        self.settings(&mut sources.scene.settings);
        sources.scene.entities.iter_mut().for_each(|entity| self.entity(entity));
    }

    pub fn input(&mut self, input: &mut Input) {
        match input {
            Input::Edits(edits) => self.edits(edits),
            Input::Assets { files, edits } => {
                self.assets(files);
                self.edits(edits);
            }
            Input::Scripts(scripts) => self.scripts(&mut scripts.roots, &mut scripts.files),
            Input::Shaders(shaders) => self.texts(shaders, Language::Wgsl),
            _ => {}
        }
    }

    pub(super) fn actor(&mut self, mut actor: Actor) -> Actor {
        if let Form::Solid(Shape::Mesh(source)) = &mut actor.form {
            source.path = self.file(&source.path);
        }
        actor.material.file_paths_mut(|path| *path = self.file(path));
        actor
    }

    fn file(&mut self, path: &str) -> String {
        let old = normalised(path);
        if let Some(new) = self.given.get(&old) {
            return new.clone();
        }
        let own = old.rsplit('/').next().unwrap_or_default().replace([':', '\0'], "_");
        let own = if stays_inside(&own) { own } else { "file".into() };
        let first = if stays_inside(&old) { old.clone() } else { format!("outside/{own}") };
        let mut candidates = [first].into_iter().chain((2..).map(|number| format!("outside/{number}-{own}")));
        let new = candidates.find(|name| self.taken.insert(name.clone())).expect("there is no last number");
        self.given.insert(old, new.clone());
        new
    }

    /// A prefab's materials are named after its file.
    fn material(&mut self, name: &str) -> String {
        match name.split_once(".ron/") {
            Some((prefab, own)) => format!("{}/{own}", self.file(&format!("{prefab}.ron"))),
            None => name.to_owned(),
        }
    }

    fn edits(&mut self, edits: &mut [Edit]) {
        for edit in edits {
            match edit {
                Edit::Insert { entity, .. } | Edit::Replace(entity) => self.entity(entity),
                Edit::Settings(settings) => self.settings(settings),
                _ => {}
            }
        }
    }

    fn settings(&mut self, settings: &mut Settings) {
        let shaders = settings.shaders.take();
        crate::project::paths::of_settings(settings, &mut |path| *path = self.file(path));
        settings.shaders = shaders.map(|_| SHADER_FOLDER.into());
        let materials = mem::take(&mut settings.materials).into_iter();
        settings.materials = materials.map(|(name, material)| (self.material(&name), material)).collect();
    }

    fn entity(&mut self, entity: &mut Arc<Entity>) {
        crate::project::paths::of_entity(entity, &mut |path| *path = self.file(path));
        let entity = Arc::make_mut(entity);
        entity.material.iter_mut().for_each(|name| *name = self.material(name));
        for written in entity.prefab.iter_mut().flat_map(|prefab| prefab.overrides.values_mut()) {
            written.0 = self.text("scene.ron", &written.0, Language::Ron);
        }
    }

    fn scripts(&mut self, roots: &mut [String], files: &mut BTreeMap<String, String>) {
        roots.iter_mut().for_each(|root| *root = self.file(root));
        self.texts(files, Language::Rhai);
    }

    fn texts(&mut self, files: &mut BTreeMap<String, String>, language: Language) {
        *files = files.iter().map(|(name, text)| (self.file(name), self.text(name, text, language))).collect();
    }

    fn assets(&mut self, files: &mut AssetFiles) {
        for (name, asset) in mem::take(files) {
            let (new_name, version) = (self.file(&name), (name.clone(), asset.digest().clone()));
            let known = self.assets.get(&version).cloned();
            let new = known.unwrap_or_else(|| {
                self.contents(&name, asset.bytes()).filter(|new| **new != **asset.bytes()).map_or(asset, Asset::new)
            });
            self.assets.insert(version, new.clone());
            files.insert(new_name, new);
        }
    }
}
