//! The scene as authored, beside the version of it that is on disk. What differs between them is unsaved work.

use super::Accept;
use super::folder::Folder;
use super::look::Look;
use crate::Diagnostic;
use crate::scene::{self, Edit, Scene, Step};
use crate::sim::Input;

pub struct Document {
    pub scene: Scene,
    saved: Scene,
    /// The text of `saved`.
    text: String,
    /// What is doubtful in it.
    pub warnings: Vec<Diagnostic>,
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
        let warnings = scene::warnings(&folder.shown(name), &text, &scene);
        Ok(Self { saved: scene.clone(), scene, text, warnings, folder, name: name.to_owned() })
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

    /// Takes on what changed on disk since the last version there, and says whether there was a new one.
    pub fn reload(&mut self, look: &mut Look, accept: Accept) -> Result<bool, Vec<Diagnostic>> {
        let Some(text) = look.read(&self.folder, &self.name, Some(&self.text)).filter(|text| *text != self.text) else {
            return Ok(false);
        };
        let saved = parse(&self.folder, &self.name, &text)?;
        let merged = self.scene.with_changes(&self.saved, &saved);
        merged.validate().map_err(|clash| {
            let cause = format!("the saved file does not fit the unsaved edits: {}", clash.cause);
            vec![Diagnostic::error(cause, "undo that edit, or change the file to allow for it").in_file(self.shown())]
        })?;
        let edits = self.scene.edits_to(&merged);
        if !edits.is_empty() {
            let named =
                |problem: Diagnostic| if problem.file.is_none() { problem.in_file(self.shown()) } else { problem };
            accept(&Input::Edits(edits)).map_err(|problem| vec![named(problem)])?;
        }
        self.warnings = scene::warnings(&self.shown(), &text, &saved);
        (self.scene, self.saved, self.text) = (merged, saved, text);
        Ok(true)
    }
}

fn parse(folder: &Folder, name: &str, text: &str) -> Result<Scene, Vec<Diagnostic>> {
    let mut scene = scene::parse(&folder.shown(name), text)?;
    for path in scene.settings.scripts.iter_mut().chain(&mut scene.settings.shaders) {
        folder.make_relative(path);
    }
    // Two spellings of a path may have become one.
    scene.validate().map_err(|problem| vec![problem.in_file(folder.shown(name))])?;
    Ok(scene)
}
