//! The scene being edited and its last saved version. Their difference is the unsaved work.

use super::Accept;
use super::assets::SceneAssets;
use super::conflict::{self, Conflict, Version};
use super::folder::Folder;
use super::scan::Scan;
use halyard_core::Diagnostic;
use halyard_core::files::normalize_text;
use halyard_core::sources::SHADER_FOLDER;
use halyard_scene as scene;
use halyard_scene::assets;
use halyard_scene::{Edit, EntityError, Renaming, Scene, Step};
use halyard_simulation::Input;
use std::sync::Arc;

pub struct Document {
    pub scene: Arc<Scene>,
    pub saved: Arc<Scene>,
    /// The last version written by another program, with its exact text. Every save is splice_scene_text into this text, so
    /// undoing an edit restores the original bytes even after a save.
    pub original: (Arc<Scene>, String),
    /// The text last read or written, with its line endings and byte order mark.
    raw_text: String,
    /// Old and new names, oldest first.
    pub renames: Vec<(String, String)>,
    pub conflict: Option<Conflict>,
    /// The text of `saved`, normalised.
    text: String,
    /// Lints of `linted`, which is the saved scene unless an editor has asked for those of its edits.
    pub warnings: Vec<Diagnostic>,
    linted: Arc<Scene>,
    pub files: SceneAssets,
    pub folder: Folder,
    /// The scene file's name in that folder.
    pub name: String,
}

impl Document {
    pub fn open(folder: Folder, name: &str, scan: &mut Scan) -> Result<Self, Vec<Diagnostic>> {
        scan.depend_on(&folder, name);
        let missing = || {
            let remedy = "check the path, or start a project with `halyard new DIR`";
            let remedy = folder.suggestion(name).unwrap_or_else(|| remedy.into());
            vec![Diagnostic::error("there is no such file", remedy).in_file(folder.display_path(name))]
        };
        let text = folder.read(name).map_err(|problem| vec![problem])?.ok_or_else(missing)?;
        let scene = Arc::new(parse(&folder, name, &text)?);
        let (saved, original, raw_text, renames, conflict, warnings, files) = Default::default();
        let name = name.into();
        let mut document = Self {
            scene: scene.clone(),
            saved,
            original,
            raw_text,
            renames,
            conflict,
            text: String::new(),
            warnings,
            linted: scene.clone(),
            files,
            folder,
            name,
        };
        if document.try_adopt(scene.clone(), Some((scene, text)), scan, &mut |_| Ok(())) {
            Ok(document)
        } else {
            Err(std::mem::take(&mut scan.problems))
        }
    }

    pub fn display_path(&self) -> String {
        self.folder.display_path(&self.name)
    }

    pub fn is_modified(&self) -> bool {
        !self.scene.is_same_as(&self.saved)
    }

    /// The scene to simulate: paths that leave its folder are replaced by anonymous names.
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

    /// Switches to an edited scene and reads any new files that it refers to, or fails and changes nothing.
    pub fn set_scene(&mut self, scene: Arc<Scene>, accept: Accept) -> Result<(), Diagnostic> {
        let edits = self.edits_for_run(&scene);
        if edits.is_empty() {
            return Ok(());
        }
        scene.validate()?;
        if edits.iter().all(|edit| matches!(edit, Edit::Move { .. })) {
            accept(&Input::Edits(edits))?;
        } else {
            let place = (&self.folder, &mut Scan::new_files_only());
            let (is_accepted, mut refusals) = self.files.advance(&scene, place, |files| match files {
                Some(files) => accept(&Input::Assets { files: files.clone(), edits: edits.clone() }),
                None => accept(&Input::Edits(edits.clone())),
            });
            if !is_accepted {
                return Err(self.folder.with_user_paths(refusals.remove(0).problem));
            }
        }
        self.scene = scene;
        Ok(())
    }

    /// Returns whether the file has no unmerged changes. If only its line endings or byte order mark changed, later
    /// saves use the new ones.
    pub fn sync_raw_text(&mut self) -> Result<bool, Diagnostic> {
        let bytes = self.folder.read_bytes(&self.name).map_err(|problem| problem.in_file(self.display_path()))?;
        let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
        let is_current = normalize_text(&text) == self.text;
        if is_current && text != self.raw_text {
            self.raw_text = text.to_string();
            self.original = (self.saved.clone(), text.to_string());
        }
        Ok(is_current || text.trim().is_empty())
    }

    pub fn mark_saved(&mut self, text: String) {
        (self.saved, self.text, self.raw_text) = (self.scene.clone(), normalize_text(&text), text);
        (self.warnings, self.linted) = (self.lint(&self.saved, &self.text), self.saved.clone());
    }

    /// Unsaved edits are in no text, so their warnings name the entity but no line.
    pub fn lint_edits(&mut self) {
        let linted = std::mem::replace(&mut self.linted, self.scene.clone());
        if Arc::ptr_eq(&linted, &self.scene) || linted.is_same_as(&self.scene) {
            return;
        }
        self.warnings = match self.is_modified() {
            true => self.lint(&self.scene, "").into_iter().map(|it| Diagnostic { location: None, ..it }).collect(),
            false => self.lint(&self.saved, &self.text),
        };
    }

    fn lint(&self, saved: &Scene, text: &str) -> Vec<Diagnostic> {
        let loaded = saved.loaded(&mut assets::reader(&self.files.good));
        scene::warnings(&self.display_path(), text, loaded.as_ref().unwrap_or(saved))
    }

    fn image_warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.files.images.warnings.iter().map(|(field_path, problem)| match problem.file {
            Some(_) => problem.clone(),
            None => self.point_at(problem.clone(), field_path),
        })
    }

    /// Points a problem at a value in the scene file.
    pub fn point_at(&self, problem: Diagnostic, path: &[Step]) -> Diagnostic {
        scene::point_at(problem.in_file(self.display_path()), &self.text, path)
    }

    /// Merges changes on disk into the document, and returns the files reloaded.
    pub fn reload(&mut self, scan: &mut Scan, preferred: Option<Version>, accept: Accept) -> Vec<String> {
        self.conflict = None;
        let (old_files, mut reloaded) = (self.files.good.clone(), Vec::new());
        let text = scan.read(&self.folder, &self.name, Some(&self.text)).filter(|text| *text != self.text);
        match text.map(|text| self.merge(&text, preferred).map(|(merged, saved)| (merged, (saved, text)))) {
            Some(Ok((merged, new))) => {
                reloaded.extend(self.try_adopt(merged, Some(new), scan, accept).then(|| self.display_path()))
            }
            Some(Err(problems)) => scan.problems.extend(problems),
            None => {}
        }
        if reloaded.is_empty() {
            // The scene is unchanged, but its assets may have changed.
            self.try_adopt(self.scene.clone(), None, scan, accept);
        }
        let is_new = |name: &&String| old_files.get(*name) != self.files.good.get(*name);
        reloaded.extend(self.files.good.keys().filter(is_new).map(|name| self.folder.display_path(name)));
        reloaded
    }

    /// Returns the document merged with a newly saved text, and the scene parsed from that text.
    fn merge(&mut self, text: &str, preferred: Option<Version>) -> Result<(Arc<Scene>, Arc<Scene>), Vec<Diagnostic>> {
        let saved = parse(&self.folder, &self.name, text)?;
        let merged = conflict::merge(&self.saved, &self.scene, &saved, preferred).map_err(|conflict| {
            let places = conflict.differences.iter().take(3).map(|difference| difference.place.as_str());
            let why = conflict.broken_rule.clone();
            let why = why.unwrap_or_else(|| format!("both change {}", places.collect::<Vec<_>>().join(", ")));
            self.conflict = Some(conflict);
            let cause = format!("the saved file does not fit the unsaved edits: {why}");
            vec![Diagnostic::error(cause, "choose which to keep, or undo that edit").in_file(self.display_path())]
        })?;
        Ok((merged.into(), saved.into()))
    }

    /// Switches to `scene` and its assets if they load and are accepted. `new` is the saved scene and text that it was
    /// merged from.
    fn try_adopt(
        &mut self,
        scene: Arc<Scene>,
        new: Option<(Arc<Scene>, String)>,
        scan: &mut Scan,
        accept: Accept,
    ) -> bool {
        let (edits, mut is_changed) = (self.edits_for_run(&scene), new.is_some());
        let (is_accepted, refusals) = self.files.advance(&scene, (&self.folder, scan), |files| {
            is_changed |= files.is_some();
            match files {
                Some(files) => accept(&Input::Assets { files: files.clone(), edits: edits.clone() }),
                None if edits.is_empty() => Ok(()),
                None => accept(&Input::Edits(edits.clone())),
            }
        });
        let (saved, text) = new.as_ref().map_or((&self.saved, &self.text), |(saved, text)| (saved, text));
        for EntityError { entity, path, problem } in refusals {
            let mut problem = if problem.file.is_none() { problem.in_file(self.display_path()) } else { problem };
            if let Some(index) = saved.entities.iter().position(|known| known.name == entity) {
                problem = scene::point_at(problem, text, &[&["entities".into(), index.into()], &path[..]].concat());
            } else if entity.is_empty() && !path.is_empty() {
                problem = scene::point_at(problem, text, &path);
            }
            if !scan.problems.iter().any(|reported| reported.cause == problem.cause) {
                scan.problems.push(problem);
            }
        }
        if is_accepted && is_changed {
            (self.warnings, self.linted) = (self.lint(saved, text), saved.clone());
            self.scene = scene;
            if let Some(new) = new {
                (self.original, self.raw_text) = (new.clone(), String::new());
                (self.saved, self.text) = new;
                // An error can be ignored: the text has just been read, and saving checks again.
                _ = self.sync_raw_text();
            }
        }
        if is_accepted {
            scan.problems.extend(self.image_warnings());
        }
        is_accepted
    }
}

fn hide_shader_folder(settings: &mut scene::Settings) {
    settings.shaders.iter_mut().for_each(|folder| *folder = SHADER_FOLDER.into());
}

pub fn parse(folder: &Folder, name: &str, text: &str) -> Result<Scene, Vec<Diagnostic>> {
    let mut scene = scene::parse(&folder.display_path(name), text)?;
    Renaming::of_paths(|path| folder.relative(path)).scene(&mut scene);
    // Two spellings of a path may have become one.
    scene.validate().map_err(|problem| vec![problem.in_file(folder.display_path(name))])?;
    Ok(scene)
}
