//! The scripts and shaders of a project, as an editor of their text needs them.

use super::Project;
use halyard_core::files::plain;
use halyard_core::names;
use halyard_scene::Sources;
use halyard_shaders::BUILT_IN;
use halyard_texture::is_canvas;
use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub struct CodeFile {
    /// As problems name it.
    pub shown: String,
    /// As the scene or an import names it.
    pub name: String,
    pub home: Home,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Home {
    Disk(PathBuf),
    /// With its text.
    BuiltIn(String),
}

/// Made anew whenever the project looks at the disk, so a new one means that any of the files may have changed.
#[derive(Debug, Default)]
pub struct CodeFiles {
    /// The scene's scripts in order, what they import, canvas scripts, then shaders, whether or not they compile.
    pub files: Vec<CodeFile>,
    /// `None` while the scene has no file.
    pub folder: Option<PathBuf>,
    pub shader_folder: Option<PathBuf>,
}

impl CodeFiles {
    /// Those of a replay, which can only be read.
    pub fn of(sources: &Sources) -> Self {
        let file = |(name, text): (&String, &String)| CodeFile {
            shown: name.clone(),
            name: name.clone(),
            home: Home::BuiltIn(text.clone()),
        };
        let canvases =
            sources.assets.iter().filter(|(name, _)| is_canvas(name) && !sources.scripts.files.contains_key(*name));
        let canvases = canvases.map(|(name, script)| file((name, &plain(&String::from_utf8_lossy(script.bytes())))));
        let files = sources.scripts.files.iter().map(file).chain(canvases).chain(sources.shaders.iter().map(file));
        Self { files: files.collect(), ..Self::default() }
    }
}

impl Project {
    pub(super) fn list_code(&self) -> CodeFiles {
        let (folder, scripts) = (&self.document.folder, &self.scripts.versions);
        let listed = self.document.scene.settings.scripts.iter().map(|written| names::of(written));
        let names = listed.chain(scripts.tried.files.keys().chain(scripts.good.files.keys()).cloned());
        let (mut seen, mut files) = (BTreeSet::new(), Vec::new());
        let names = names.chain(self.document.files.images.scripts().into_iter().cloned());
        for name in names.filter(|name| seen.insert(name.clone())) {
            let built_in = || Home::BuiltIn(folder.read(&name).ok().flatten().unwrap_or_default());
            let home = folder.path_of(&name).map_or_else(built_in, Home::Disk);
            files.push(CodeFile { shown: folder.shown(&name), name: folder.as_paths(&name), home });
        }
        let modules = self.shaders.versions.tried.keys().map(String::as_str);
        for name in BTreeSet::from_iter(BUILT_IN.iter().map(|(name, _)| *name).chain(modules)) {
            if let (Some(shown), Some(path)) = (self.shaders.shown(name), self.shaders.path_of(name)) {
                files.push(CodeFile { shown, name: name.into(), home: Home::Disk(path) });
            }
        }
        let shader_folder = self.shaders.folder.as_ref().and_then(|folder| folder.path_of(""));
        CodeFiles { files, folder: folder.path_of(""), shader_folder }
    }
}
