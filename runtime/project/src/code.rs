//! Lists a project's scripts and shaders for a code editor.

use super::Project;
use halyard_core::files::normalize_text;
use halyard_core::names;
use halyard_scene::Sources;
use halyard_shaders::BUILT_IN;
use halyard_texture::is_canvas;
use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub struct CodeFile {
    /// The path that diagnostics use for it.
    pub display_path: String,
    /// As the scene or an import names it.
    pub name: String,
    pub origin: CodeOrigin,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CodeOrigin {
    Disk(PathBuf),
    /// Not on disk, so the text is held here.
    BuiltIn(String),
}

/// Rebuilt at every scan, so a new instance means that any of the files may have changed.
#[derive(Debug, Default)]
pub struct CodeFiles {
    /// The scene's scripts in order, what they import, canvas scripts, then shaders, whether or not they compile.
    pub files: Vec<CodeFile>,
    /// `None` while the scene has no file.
    pub folder: Option<PathBuf>,
    pub shader_folder: Option<PathBuf>,
}

impl CodeFiles {
    /// The read-only files of a replay.
    pub fn of(sources: &Sources) -> Self {
        let file = |(name, text): (&String, &String)| CodeFile {
            display_path: name.clone(),
            name: name.clone(),
            origin: CodeOrigin::BuiltIn(text.clone()),
        };
        let canvases =
            sources.assets.iter().filter(|(name, _)| is_canvas(name) && !sources.scripts.files.contains_key(*name));
        let canvases =
            canvases.map(|(name, script)| file((name, &normalize_text(&String::from_utf8_lossy(script.bytes())))));
        let files = sources.scripts.files.iter().map(file).chain(canvases).chain(sources.shaders.iter().map(file));
        Self { files: files.collect(), ..Self::default() }
    }
}

impl Project {
    pub(super) fn list_code(&self) -> CodeFiles {
        let (folder, scripts) = (&self.document.folder, &self.scripts.versions);
        let listed = self.document.scene.settings.scripts.iter().map(|written| names::of(written));
        let names = listed.chain(scripts.attempted.files.keys().chain(scripts.good.files.keys()).cloned());
        let (mut seen, mut files) = (BTreeSet::new(), Vec::new());
        let names = names.chain(self.document.files.images.scripts().into_iter().cloned());
        for name in names.filter(|name| seen.insert(name.clone())) {
            let built_in = || CodeOrigin::BuiltIn(folder.read(&name).ok().flatten().unwrap_or_default());
            let origin = folder.path_of(&name).map_or_else(built_in, CodeOrigin::Disk);
            files.push(CodeFile { display_path: folder.display_path(&name), name: folder.as_paths(&name), origin });
        }
        let modules = self.shaders.versions.attempted.keys().map(String::as_str);
        for name in BTreeSet::from_iter(BUILT_IN.iter().map(|(name, _)| *name).chain(modules)) {
            if let (Some(display_path), Some(path)) = (self.shaders.display_path(name), self.shaders.path_of(name)) {
                files.push(CodeFile { display_path, name: name.into(), origin: CodeOrigin::Disk(path) });
            }
        }
        let shader_folder = self.shaders.folder.as_ref().and_then(|folder| folder.path_of(""));
        CodeFiles { files, folder: folder.path_of(""), shader_folder }
    }
}
