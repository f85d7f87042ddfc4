//! Saves the document. The text must parse back to the same scene, and unmerged changes on disk are never overwritten.

use super::folder::Folder;
use super::{Accept, Project, document};
use crate::outputs::InputFiles;
use halyard_core::files::{read_bytes, write_atomically};
use halyard_core::{Diagnostic, names};
use halyard_scene::{Renaming, Scene, splice_scene_text};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// How [`Project::save_as`] changed the paths in the scene: the old folder, the new one, and where built-in files went.
pub struct Relocation(Option<(Folder, Folder, String)>);

impl Relocation {
    /// Rewrites the paths of another version of the scene, such as one kept for undo, in the same way.
    pub fn apply(&self, scene: &Arc<Scene>) -> Arc<Scene> {
        let Some((from, to, prefix)) = &self.0 else { return scene.clone() };
        let moved_path = |path: &str| match from.path_of(path) {
            Some(whole) => to.relative(&whole.to_string_lossy()),
            None => exported(prefix, path),
        };
        let moved_material = |name: &str| match name.split_once(".ron/") {
            Some((prefab, own)) => format!("{}/{own}", moved_path(&format!("{prefab}.ron"))),
            None => name.to_owned(),
        };
        let mut scene = Scene::clone(scene);
        Renaming::new(moved_path, moved_material).scene(&mut scene);
        Arc::new(scene)
    }
}

impl Project {
    /// Writes the scene to its file. Changes on disk are merged first, and passed to `accept`.
    pub fn save(&mut self, accept: Accept) -> Result<(), Diagnostic> {
        let Some(path) = self.document.folder.path_of(&self.document.name) else {
            return Err(Diagnostic::error("this scene has no file yet", "use Save As"));
        };
        self.rescan(None, accept);
        let is_current = self.document.sync_raw_text()?;
        if !is_current {
            let remedy = match self.conflict() {
                Some(_) => "choose which to keep, or use Save As",
                None => "mend the file's mistakes, or use Save As",
            };
            let cause = "not saved: the file has changes of its own that could not be merged";
            return Err(Diagnostic::error(cause, remedy).in_file(self.document.display_path()));
        }
        self.save_paint(None, accept)?;
        let text = self.text_for(&self.document.scene, &self.document.folder)?;
        if read_bytes(&path)?.is_none_or(|bytes| bytes != text.as_bytes()) {
            write_atomically(&path, text.as_bytes())?;
        }
        self.document.mark_saved(text);
        Ok(())
    }

    /// Writes the scene to a new file, and rewrites its paths to refer to the same files. An embedded scene's files are
    /// written beside it.
    pub fn save_as(&mut self, path: &Path, accept: Accept) -> Result<Relocation, Diagnostic> {
        let (folder, name) = super::split(path)?;
        let real = |path: Option<PathBuf>| path.and_then(|path| path.canonicalize().ok());
        let here = &self.document.folder;
        let is_same =
            |old: &str, new: &str| real(here.path_of(old)).is_some_and(|old| Some(old) == real(folder.path_of(new)));
        if is_same(&self.document.name, name) {
            return self.save(accept).map(|()| Relocation(None));
        }
        InputFiles::of_project(self).check_named(path, "ron")?;
        here.check_move(&folder, &self.unrelocated_paths())?;
        let is_same_folder = is_same("", "");
        let prefix = self.write_built_in_files(&folder, name)?;
        let here = here.clone();
        self.save_paint(Some(&folder), accept)?;
        let relocation = Relocation((!is_same_folder).then(|| (here.clone(), folder.clone(), prefix)));
        let scene = relocation.apply(&self.document.scene);
        let text = self.text_for(&scene, &folder)?;
        write_atomically(path, text.as_bytes())?;

        self.document.folder = folder.clone();
        self.set_scene(scene, accept).inspect_err(|_| self.document.folder = here.clone())?;
        (self.path, self.document.name) = (Some(path.to_owned()), name.to_owned());
        self.document.mark_saved(text);
        self.rescan(None, accept);
        Ok(relocation)
    }

    /// The project's paths, less the scripts that only the scene names. Save As rewrites the scene, but no other file.
    fn unrelocated_paths(&self) -> BTreeSet<PathBuf> {
        let (scripts, files) = (&self.scripts.versions, &self.document.files);
        let texts = scripts.good.files.iter().chain(&scripts.attempted.files);
        let mut shared: BTreeSet<_> = texts.flat_map(|(name, text)| halyard_script::imports(name, text)).collect();
        shared.extend(files.good.keys().chain(files.images.scripts()).cloned());
        let mut paths = self.paths.clone();
        for root in scripts.good.roots.iter().filter(|root| !shared.contains(*root)) {
            self.document.folder.path_of(root).iter().for_each(|path| _ = paths.remove(path));
        }
        paths
    }

    fn text_for(&self, scene: &Scene, folder: &Folder) -> Result<String, Diagnostic> {
        let (original, text) = &self.document.original;
        let text = splice_scene_text(text, original, scene, &self.document.renames);
        let why = match document::parse(folder, &self.document.name, &text) {
            Ok(read) if read == *scene => return Ok(text),
            Ok(_) => "it would not read back as the same scene".into(),
            Err(mut problems) => problems.remove(0).cause,
        };
        Err(Diagnostic::error(format!("not saved: {why}"), "undo the last edits; the file is as it was")
            .in_file(self.document.display_path()))
    }

    /// Writes the embedded files beside the scene, or in a new subfolder if different files have their names. Returns
    /// the path prefix used.
    fn write_built_in_files(&self, folder: &Folder, scene: &str) -> Result<String, Diagnostic> {
        let here = &self.document.folder;
        let names = self.scripts.versions.good.files.keys().chain(self.document.files.good.keys());
        let built_in = names.filter(|name| here.path_of(name).is_none());
        let files: Vec<_> = built_in.filter_map(|name| Some((name, here.read_bytes(name).ok()??))).collect();
        let stem = scene.rsplit_once('.').map_or(scene, |split| split.0);
        let is_free = |prefix: &String| {
            files.iter().all(|(name, bytes)| {
                let name = exported(prefix, name);
                !folder.contains(&name) || folder.read_bytes(&name).is_ok_and(|old| old.as_ref() == Some(bytes))
            })
        };
        let numbered = (2..).map(|number| format!("{stem}-files-{number}/"));
        let mut prefixes = [String::new(), format!("{stem}-files/")].into_iter().chain(numbered);
        let prefix = prefixes.find(is_free).unwrap_or_default();
        for (name, bytes) in files {
            if let Some(path) = folder.path_of(&exported(&prefix, name)).filter(|path| !path.exists()) {
                // If the folder cannot be made, writing says so.
                _ = path.parent().map(std::fs::create_dir_all);
                write_atomically(&path, &bytes)?;
            }
        }
        Ok(prefix)
    }
}

/// The name of a built-in file once it is written out, which is never above the scene's folder.
fn exported(prefix: &str, name: &str) -> String {
    format!("{prefix}{}", names::as_paths(&names::tidy(name), |_| false).trim_start_matches("../"))
}
