//! Copies a mesh, a prefab or an image into the project, with the files that it needs. They keep their places relative
//! to each other, so no file is rewritten, and none is ever replaced.

use crate::window::add_menu::Addition;
use crate::window::add_menu::files::FileKind;
use crate::window::add_menu::loader::Loader;
use halyard_runtime::files::{cannot_write, read_bytes, write_atomically};
use halyard_runtime::scene::assets::Asset;
use halyard_runtime::scene::{Entity, MeshSource, PrefabSpec};
use halyard_runtime::{Diagnostic, names};
use std::path::{Component, Path, PathBuf};

pub struct Bundle {
    kind: FileKind,
    /// The file that was chosen.
    main: PathBuf,
    /// By their paths from the nearest folder that holds them all.
    files: Vec<(PathBuf, Asset)>,
}

impl Bundle {
    /// `path` is absolute.
    pub fn read(path: &Path, kind: FileKind) -> Result<Self, Diagnostic> {
        let (folder, name) = (path.with_file_name(""), path.file_name().unwrap_or_default().to_string_lossy());
        let mut loader = Loader { folder: Some(folder.clone()), ..Loader::default() };
        let entity = match kind {
            FileKind::Mesh => Some(Entity { mesh: Some(MeshSource::new(&name)), ..Entity::default() }),
            FileKind::Prefab => Some(Entity { prefab: Some(PrefabSpec::new(&name)), ..Entity::default() }),
            FileKind::Image => loader.texture(&name).outcome.clone().map(|_| None)?,
        };
        if let Some(entity) = entity {
            let scene = loader.load(&entity)?;
            loader.read_images(&scene);
        }
        if kind == FileKind::Mesh {
            // A character's clips may be in files of their own. Any problem is reported when it is added.
            _ = Addition::of_model(&name, &mut loader);
        }
        // A file that is named by an absolute path would still be read from there, so it is not copied.
        let written =
            loader.files.into_iter().map(|(name, file)| (PathBuf::from(names::as_paths(&name, |_| false)), file));
        let relative = written.filter(|(path, _)| path.is_relative());
        let files: Vec<_> = relative.map(|(path, file)| (without_parent_steps(&folder.join(path)), file)).collect();
        let root =
            folder.ancestors().find(|root| files.iter().all(|(path, _)| path.starts_with(root))).unwrap_or(&folder);
        let from_root = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
        let files = files.iter().map(|(path, file)| (from_root(path), file.clone())).collect();
        Ok(Self { kind, main: from_root(path), files })
    }

    /// Where each file goes, from the project's folder, with the chosen one last. It takes the first name, of `rock`,
    /// `rock-2` and so on, at which no different file is in the way.
    pub fn destinations(&self, project: &Path) -> Vec<(PathBuf, &Asset)> {
        let folder = Path::new(match self.kind {
            FileKind::Mesh => "meshes",
            FileKind::Prefab => "prefabs",
            FileKind::Image => "textures",
        });
        let stem = self.main.file_stem().unwrap_or_default().to_string_lossy();
        let extension = self.main.extension().unwrap_or_default().to_string_lossy();
        let mut files: Vec<_> = self.files.iter().collect();
        files.sort_by_key(|(path, _)| *path == self.main);
        let attempt = |number: u32| -> Vec<_> {
            let stem = if number == 1 { stem.to_string() } else { format!("{stem}-{number}") };
            let place = |path: &Path| match files.len() {
                1 => folder.join(format!("{stem}.{extension}")),
                _ => folder.join(&stem).join(path),
            };
            files.iter().map(|(path, file)| (place(path), file)).collect()
        };
        let is_free = |(path, file): &(PathBuf, &Asset)| {
            let path = project.join(path);
            path.symlink_metadata().is_err() || read_bytes(&path).is_ok_and(|old| old.as_deref() == Some(file.bytes()))
        };
        (1..).map(attempt).find(|places| places.iter().all(is_free)).unwrap_or_default()
    }

    /// Returns the copy of the chosen file.
    pub fn copy_into(&self, project: &Path) -> Result<PathBuf, Diagnostic> {
        let mut last = PathBuf::new();
        for (path, file) in self.destinations(project) {
            last = project.join(path);
            if !last.exists() {
                std::fs::create_dir_all(last.with_file_name("")).map_err(|error| cannot_write(&last, &error))?;
                write_atomically(&last, file.bytes())?;
            }
        }
        Ok(last)
    }
}

fn without_parent_steps(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir { _ = plain.pop() } else { plain.push(part) }
    }
    plain
}
