//! The scene as authored, beside the version of it that is on disk. What differs between them is unsaved work.

use super::Accept;
use super::assets::MeshFiles;
use super::folder::Folder;
use super::look::Look;
use crate::Diagnostic;
use crate::assets;
use crate::scene::{self, Edit, Refusal, Scene, Step};
use crate::sim::Input;
use std::sync::Arc;

pub struct Document {
    pub scene: Scene,
    saved: Scene,
    /// The text of `saved`.
    text: String,
    /// What is doubtful in it.
    pub warnings: Vec<Diagnostic>,
    pub files: MeshFiles,
    pub folder: Folder,
    /// The scene file's name in that folder.
    name: String,
}

impl Document {
    pub fn open(folder: Folder, name: &str, look: &mut Look) -> Result<Self, Vec<Diagnostic>> {
        look.depend_on(&folder, name);
        let missing = || {
            let remedy = "check the path, or start a project with `halyard new DIR`";
            vec![Diagnostic::error("there is no such file", remedy).in_file(folder.shown(name))]
        };
        let text = folder.read(name).map_err(|problem| vec![problem])?.ok_or_else(missing)?;
        let scene = parse(&folder, name, &text)?;
        let (saved, warnings, files) = Default::default();
        let mut document =
            Self { scene: scene.clone(), saved, text: String::new(), warnings, files, folder, name: name.into() };
        if document.take(scene.clone(), Some((scene, text)), look, &mut |_| Ok(())) {
            Ok(document)
        } else {
            Err(std::mem::take(&mut look.problems))
        }
    }

    pub fn shown(&self) -> String {
        self.folder.shown(&self.name)
    }

    pub fn is_modified(&self) -> bool {
        self.scene != self.saved
    }

    pub fn edit(&mut self, edit: Edit) -> Result<Edit, Diagnostic> {
        let mut edited = self.scene.clone();
        let inverse = edited.apply(edit)?;
        edited.validate()?;
        self.scene = edited;
        Ok(inverse)
    }

    /// Points a problem at a value in the scene file.
    pub fn blame(&self, problem: Diagnostic, path: &[Step]) -> Diagnostic {
        scene::point_at(problem.in_file(self.shown()), &self.text, path)
    }

    /// Takes on what changed on disk since the last version there, and returns the files that were new.
    pub fn reload(&mut self, look: &mut Look, accept: Accept) -> Vec<String> {
        let (old_files, mut reloaded) = (self.files.good.clone(), Vec::new());
        let text = look.read(&self.folder, &self.name, Some(&self.text)).filter(|text| *text != self.text);
        match text.map(|text| self.merge(&text).map(|(merged, saved)| (merged, (saved, text)))) {
            Some(Ok((merged, new))) => {
                reloaded.extend(self.take(merged, Some(new), look, accept).then(|| self.shown()))
            }
            Some(Err(problems)) => look.problems.extend(problems),
            None => {}
        }
        if reloaded.is_empty() {
            // The scene that stays in force still follows its meshes.
            self.take(self.scene.clone(), None, look, accept);
        }
        let is_new = |name: &&String| old_files.get(*name) != self.files.good.get(*name);
        reloaded.extend(self.files.good.keys().filter(is_new).map(|name| self.folder.shown(name)));
        reloaded
    }

    /// The scene with the changes of a newly saved text, and the scene of that text.
    fn merge(&self, text: &str) -> Result<(Scene, Scene), Vec<Diagnostic>> {
        let saved = parse(&self.folder, &self.name, text)?;
        let merged = self.scene.with_changes(&self.saved, &saved);
        merged.validate().map_err(|clash| {
            let cause = format!("the saved file does not fit the unsaved edits: {}", clash.cause);
            vec![Diagnostic::error(cause, "undo that edit, or change the file to allow for it").in_file(self.shown())]
        })?;
        Ok((merged, saved))
    }

    /// Goes over to `scene` and its meshes, if they will do. `new` is the saved version, and its text, that it came of.
    fn take(&mut self, scene: Scene, new: Option<(Scene, String)>, look: &mut Look, accept: Accept) -> bool {
        let (edits, mut is_changed) = (self.scene.edits_to(&scene), new.is_some());
        let (is_taken, refusals) = self.files.advance(&scene, (&self.folder, look), |files| {
            is_changed |= files.is_some();
            match files {
                Some(files) => accept(&Input::Assets { files: files.clone(), edits: edits.clone() }),
                None if edits.is_empty() => Ok(()),
                None => accept(&Input::Edits(edits.clone())),
            }
        });
        let (saved, text) = new.as_ref().map_or((&self.saved, &self.text), |(saved, text)| (saved, text));
        for Refusal { entity, path, problem } in refusals {
            let mut problem = if problem.file.is_none() { problem.in_file(self.shown()) } else { problem };
            if let Some(index) = saved.entities.iter().position(|known| known.name == entity) {
                problem = scene::point_at(problem, text, &[&["entities".into(), index.into()], &path[..]].concat());
            }
            if !look.problems.iter().any(|told| told.cause == problem.cause) {
                look.problems.push(problem);
            }
        }
        if is_taken && is_changed {
            let loaded = saved.loaded(&mut assets::reader(&self.files.good));
            self.warnings = scene::warnings(&self.shown(), text, loaded.as_ref().unwrap_or(saved));
            self.scene = scene;
            if let Some(new) = new {
                (self.saved, self.text) = new;
            }
        }
        is_taken
    }
}

fn parse(folder: &Folder, name: &str, text: &str) -> Result<Scene, Vec<Diagnostic>> {
    let mut scene = scene::parse(&folder.shown(name), text)?;
    for path in scene.settings.scripts.iter_mut().chain(&mut scene.settings.shaders) {
        folder.make_relative(path);
    }
    for entity in scene.entities.iter_mut().filter(|it| it.prefab.is_some() || it.meshes().next().is_some()) {
        Arc::make_mut(entity).file_paths_mut(|path| folder.make_relative(path));
    }
    // Two spellings of a path may have become one.
    scene.validate().map_err(|problem| vec![problem.in_file(folder.shown(name))])?;
    Ok(scene)
}
