//! Reads meshes, prefabs and images that are not in the scene yet, and keeps every file that they needed.

use crate::window::engine::EngineState;
use halyard_runtime::files::read_bytes;
use halyard_runtime::geometry::image;
use halyard_runtime::scene::assets::{Asset, AssetFiles};
use halyard_runtime::scene::{Entity, Renaming, Scene, Texture};
use halyard_runtime::{Diagnostic, names, texture};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

/// When a file was written and how long it is, if it exists.
pub type Stamp = Option<(SystemTime, u64)>;

pub fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok()
}

#[derive(Clone, Default)]
pub struct Loader {
    /// Where relative paths start. A scene that has never been saved has none.
    pub folder: Option<PathBuf>,
    /// The files of the running scene, which for an example exist only in memory.
    pub in_use: Arc<AssetFiles>,
    pub files: AssetFiles,
    /// Every file that was looked for on disk.
    pub stamps: BTreeMap<PathBuf, Stamp>,
}

impl Loader {
    pub fn of_scene(state: &EngineState) -> Self {
        Self { folder: super::files::folder(state), in_use: state.frame.world.assets.clone(), ..Self::default() }
    }

    /// `name` is a canonical name.
    pub fn read(&mut self, name: &str) -> Result<Asset, Diagnostic> {
        if let Some(file) = self.files.get(name) {
            return Ok(file.clone());
        }
        let folder = self.folder.clone().unwrap_or_default();
        let written = names::as_paths(name, |real| folder.join(real).is_dir());
        let path = folder.join(&written);
        let file = if path.is_absolute() {
            self.stamps.insert(path.clone(), stamp(&path));
            read_bytes(&path).map_err(|problem| problem.in_file(&written))?.map(Asset::new)
        } else {
            self.in_use.get(name).cloned()
        };
        let missing = || Diagnostic::error(format!("\"{written}\" is missing"), "put it where that path leads");
        let file = file.ok_or_else(missing)?;
        self.files.insert(name.into(), file.clone());
        Ok(file)
    }

    /// A scene of `entity` alone, under canonical names.
    pub fn scene_of(entity: &Entity) -> Scene {
        let entity = Entity { name: "new".into(), ..entity.clone() }.into();
        let mut scene = Scene { entities: vec![entity], ..Scene::default() };
        Renaming::to_names().scene(&mut scene);
        scene
    }

    /// `entity` and then its prefab's parts, with their meshes loaded.
    pub fn load(&mut self, entity: &Entity) -> Result<Scene, Diagnostic> {
        Self::scene_of(entity).loaded(&mut |name| self.read(name)).map_err(|mut errors| {
            let problem = errors.remove(0).problem;
            let cause = problem.cause.strip_prefix("in \"new\", ").unwrap_or(&problem.cause);
            Diagnostic { cause: names::as_paths(cause, |_| false), ..problem }
        })
    }

    pub fn texture(&mut self, name: &str) -> Arc<Texture> {
        texture::load(name, &mut |file| self.read(file))
    }

    /// Reads the files of a loaded scene's images. One that is missing is left for the scene to warn of.
    pub fn read_images(&mut self, scene: &Scene) {
        let of_meshes = scene.entities.iter().flat_map(|entity| entity.images()).map(|(_, name)| name);
        for name in of_meshes.chain(scene.settings.images().map(|(_, name)| name)).map(names::of) {
            // Which files a canvas or a glTF's image needs is learnt only by loading it.
            if image::is_canvas(&name) || image::split(&name).1.is_some() {
                self.texture(&name);
            } else {
                _ = self.read(&name);
            }
        }
    }
}
