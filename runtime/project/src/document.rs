//! The scene as authored, beside the version of it that is on disk. What differs between them is unsaved work.

use super::Accept;
use super::assets::SceneAssets;
use super::conflict::{self, Conflict, Version};
use super::folder::Folder;
use super::look::Look;
use halyard_core::Diagnostic;
use halyard_core::files::plain;
use halyard_core::sources::SHADER_FOLDER;
use halyard_scene as scene;
use halyard_scene::assets;
use halyard_scene::{Edit, Refusal, Renaming, Scene, Step};
use halyard_simulation::Input;
use std::sync::Arc;

pub struct Document {
    pub scene: Arc<Scene>,
    pub saved: Arc<Scene>,
    /// The last version that someone else wrote, with its exact text. Every save starts from it, so undoing an edit
    /// brings back the bytes from before it, whatever was saved between.
    pub original: (Arc<Scene>, String),
    /// The exact text that was last read or written.
    spelling: String,
    /// Old and new names, oldest first.
    pub renames: Vec<(String, String)>,
    pub conflict: Option<Conflict>,
    /// The text of `saved`.
    text: String,
    /// What is doubtful in it.
    pub warnings: Vec<Diagnostic>,
    pub files: SceneAssets,
    pub folder: Folder,
    /// The scene file's name in that folder.
    pub name: String,
}

impl Document {
    pub fn open(folder: Folder, name: &str, look: &mut Look) -> Result<Self, Vec<Diagnostic>> {
        look.depend_on(&folder, name);
        let missing = || {
            let remedy = "check the path, or start a project with `halyard new DIR`";
            let remedy = folder.suggestion(name).unwrap_or_else(|| remedy.into());
            vec![Diagnostic::error("there is no such file", remedy).in_file(folder.shown(name))]
        };
        let text = folder.read(name).map_err(|problem| vec![problem])?.ok_or_else(missing)?;
        let scene = Arc::new(parse(&folder, name, &text)?);
        let (saved, original, spelling, renames, conflict, warnings, files) = Default::default();
        let name = name.into();
        let mut document = Self {
            scene: scene.clone(),
            saved,
            original,
            spelling,
            renames,
            conflict,
            text: String::new(),
            warnings,
            files,
            folder,
            name,
        };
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
        !self.scene.is_same_as(&self.saved)
    }

    /// The scene as a simulation is given it, with a name in place of each path that leads out of its folder.
    pub fn scene_for_run(&self) -> Scene {
        let mut scene = Scene::clone(&self.scene);
        Renaming::to_names().scene(&mut scene);
        hide_shader_folder(&mut scene.settings);
        scene
    }

    /// The edits that take a simulation from this scene to `scene`.
    fn edits_for_run(&self, scene: &Scene) -> Vec<Edit> {
        let (mut edits, renaming) = (self.scene.edits_to(scene), Renaming::to_names());
        for edit in &mut edits {
            renaming.edit(edit);
            if let Edit::Settings(settings) = edit {
                hide_shader_folder(settings);
            }
        }
        edits
    }

    /// Goes over to an edited scene, reading the files that it newly names, or fails and changes nothing.
    pub fn go_to(&mut self, scene: Arc<Scene>, accept: Accept) -> Result<(), Diagnostic> {
        let edits = self.edits_for_run(&scene);
        if edits.is_empty() {
            return Ok(());
        }
        scene.validate()?;
        if edits.iter().all(|edit| matches!(edit, Edit::Move { .. })) {
            accept(&Input::Edits(edits))?;
        } else {
            let place = (&self.folder, &mut Look::at_new_files());
            let (is_taken, mut refusals) = self.files.advance(&scene, place, |files| match files {
                Some(files) => accept(&Input::Assets { files: files.clone(), edits: edits.clone() }),
                None => accept(&Input::Edits(edits.clone())),
            });
            if !is_taken {
                return Err(self.folder.explain(refusals.remove(0).problem));
            }
        }
        self.scene = scene;
        Ok(())
    }

    /// Whether the file holds nothing that the document has not taken. If only its line ends or its byte order mark
    /// have changed, saving follows them.
    pub fn catch_up_with_spelling(&mut self) -> Result<bool, Diagnostic> {
        let bytes = self.folder.read_bytes(&self.name).map_err(|problem| problem.in_file(self.shown()))?;
        let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
        let is_current = plain(&text) == self.text;
        if is_current && text != self.spelling {
            self.spelling = text.to_string();
            self.original = (self.saved.clone(), text.to_string());
        }
        Ok(is_current || text.trim().is_empty())
    }

    pub fn mark_saved(&mut self, text: String) {
        (self.saved, self.text, self.spelling) = (self.scene.clone(), plain(&text), text);
        self.warnings = self.doubts(&self.saved, &self.text);
    }

    fn doubts(&self, saved: &Scene, text: &str) -> Vec<Diagnostic> {
        let loaded = saved.loaded(&mut assets::reader(&self.files.good));
        scene::warnings(&self.shown(), text, loaded.as_ref().unwrap_or(saved))
    }

    fn image_warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.files.images.warnings.iter().map(|(way, problem)| match problem.file {
            Some(_) => problem.clone(),
            None => self.blame(problem.clone(), way),
        })
    }

    /// Points a problem at a value in the scene file.
    pub fn blame(&self, problem: Diagnostic, path: &[Step]) -> Diagnostic {
        scene::point_at(problem.in_file(self.shown()), &self.text, path)
    }

    /// Takes on what changed on disk since the last version there, and returns the files that were new.
    pub fn reload(&mut self, look: &mut Look, preferred: Option<Version>, accept: Accept) -> Vec<String> {
        self.conflict = None;
        let (old_files, mut reloaded) = (self.files.good.clone(), Vec::new());
        let text = look.read(&self.folder, &self.name, Some(&self.text)).filter(|text| *text != self.text);
        match text.map(|text| self.merge(&text, preferred).map(|(merged, saved)| (merged, (saved, text)))) {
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
    fn merge(&mut self, text: &str, preferred: Option<Version>) -> Result<(Arc<Scene>, Arc<Scene>), Vec<Diagnostic>> {
        let saved = parse(&self.folder, &self.name, text)?;
        let merged = conflict::merge(&self.saved, &self.scene, &saved, preferred).map_err(|conflict| {
            let places = conflict.differences.iter().take(3).map(|difference| difference.place.as_str());
            let why = conflict.broken_rule.clone();
            let why = why.unwrap_or_else(|| format!("both change {}", places.collect::<Vec<_>>().join(", ")));
            self.conflict = Some(conflict);
            let cause = format!("the saved file does not fit the unsaved edits: {why}");
            vec![Diagnostic::error(cause, "choose which to keep, or undo that edit").in_file(self.shown())]
        })?;
        Ok((merged.into(), saved.into()))
    }

    /// Goes over to `scene` and its meshes, if they will do. `new` is the saved version, and its text, that it came of.
    fn take(&mut self, scene: Arc<Scene>, new: Option<(Arc<Scene>, String)>, look: &mut Look, accept: Accept) -> bool {
        let (edits, mut is_changed) = (self.edits_for_run(&scene), new.is_some());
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
            self.warnings = self.doubts(saved, text);
            self.scene = scene;
            if let Some(new) = new {
                (self.original, self.spelling) = (new.clone(), String::new());
                (self.saved, self.text) = new;
                // The text has just been read, and saving looks again.
                _ = self.catch_up_with_spelling();
            }
        }
        if is_taken {
            look.problems.extend(self.image_warnings());
        }
        is_taken
    }
}

fn hide_shader_folder(settings: &mut scene::Settings) {
    settings.shaders.iter_mut().for_each(|folder| *folder = SHADER_FOLDER.into());
}

pub fn parse(folder: &Folder, name: &str, text: &str) -> Result<Scene, Vec<Diagnostic>> {
    let mut scene = scene::parse(&folder.shown(name), text)?;
    Renaming::of_paths(|path| folder.relative(path)).scene(&mut scene);
    // Two spellings of a path may have become one.
    scene.validate().map_err(|problem| vec![problem.in_file(folder.shown(name))])?;
    Ok(scene)
}
