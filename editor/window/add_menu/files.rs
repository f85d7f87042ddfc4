//! Adds a mesh, a prefab or an image from a file, and lists the files in the scene's folder.

use super::loader::Loader;
use super::{Addition, images};
use crate::window::context::EditorContext;
use crate::window::engine::EngineState;
use crate::window::prefabs;
use egui::{ScrollArea, Ui};
use glam::Vec3;
use halyard_runtime::diagnostic::printable;
use halyard_runtime::files::read_text;
use halyard_runtime::scene::MeshSource;
use halyard_runtime::{Diagnostic, names};
use std::path::{Path, PathBuf};

const IMAGES: &[&str] = &["png", "jpg", "jpeg", "hdr"];
const UNSUPPORTED_IMAGES: &[&str] = &["webp", "bmp", "tga", "gif", "tif", "tiff", "exr", "ktx2", "psd", "dds"];
/// Bounds the directory walk, since a scene may be in a home folder.
pub const MAX_ENTRIES: usize = 5000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileKind {
    Prefab,
    Mesh,
    Image,
}

impl FileKind {
    /// `text` reads the file, to tell a canvas from any other script.
    pub fn of(path: &Path, text: impl FnOnce() -> Option<String>) -> Option<Self> {
        let draws = |text: String| text.split("fn draw").skip(1).any(|rest| rest.trim_start().starts_with('('));
        if has_extension(path, MeshSource::EXTENSIONS) {
            Some(Self::Mesh)
        } else if has_extension(path, &["ron"]) {
            Some(Self::Prefab)
        } else {
            let is_canvas = has_extension(path, &["rhai"]) && text().is_some_and(draws);
            (is_canvas || has_extension(path, IMAGES)).then_some(Self::Image)
        }
    }

    pub fn on_disk(path: &Path) -> Option<Self> {
        Self::of(path, || read_text(path).ok().flatten())
    }
}

/// Adds a mesh as a fixed collider or a character, a scene as a prefab, or an image as a texture. The console says why any other
/// file is not added.
pub fn add_file(editor: &mut EditorContext, path: &Path, at: Vec3) {
    add_file_as(editor, path, None, at);
}

/// As [`add_file`], but `read` says what a mesh file is to be.
pub fn add_file_as(editor: &mut EditorContext, path: &Path, read: Option<Reader>, at: Vec3) {
    let name = path_in_scene(editor.state, path);
    let problem = if !editor.can_edit() {
        Diagnostic::error("a replay cannot be changed", "open a scene, and add the file to that")
    } else if let Some(read) = read.filter(|_| has_extension(path, MeshSource::EXTENSIONS)) {
        return add_as(editor, read, &name, at);
    } else if FileKind::on_disk(path).is_some() {
        return add_by_path(editor, &name, at);
    } else if has_extension(path, UNSUPPORTED_IMAGES) {
        Diagnostic::error("this kind of image cannot be read", "save it as a PNG, a JPEG or a Radiance .hdr")
    } else {
        Diagnostic::error("this kind of file cannot be added", "use an OBJ, glTF or GLB mesh, an image, or a RON scene")
    };
    editor.engine.report(problem.in_file(name));
}

/// `path` is as the scene will store it, and names a file of some [`FileKind`].
pub fn add_by_path(editor: &mut EditorContext, path: &str, at: Vec3) {
    match FileKind::of(path.as_ref(), || None).unwrap_or(FileKind::Image) {
        FileKind::Image => {
            let selected = editor.selection.names().to_vec();
            images::assign(editor, path, &selected);
        }
        kind => add_as(editor, reader(kind), path, at),
    }
}

/// One of [`Addition`]'s constructors.
pub type Reader = fn(&str, &mut Loader) -> Result<Addition, Diagnostic>;

fn reader(kind: FileKind) -> Reader {
    if kind == FileKind::Mesh { Addition::of_model } else { Addition::of_prefab }
}

pub fn add_as(editor: &mut EditorContext, read: Reader, path: &str, at: Vec3) {
    match measure_as(editor.state, read, path) {
        Ok(addition) => super::add(editor, &addition, at),
        Err(problem) => editor.engine.report(problem),
    }
}

/// Reads a mesh, a character or a prefab.
pub fn measure(state: &EngineState, kind: FileKind, path: &str) -> Result<Addition, Diagnostic> {
    measure_as(state, reader(kind), path)
}

fn measure_as(state: &EngineState, read: Reader, path: &str) -> Result<Addition, Diagnostic> {
    read(path, &mut Loader::of_scene(state)).map_err(|problem| {
        let file = problem.file.as_deref().map_or(path.into(), |file| names::as_paths(file, |_| false));
        problem.in_file(file)
    })
}

/// The scene's folder. `None` if it has never been saved.
pub fn folder(state: &EngineState) -> Option<PathBuf> {
    Some(std::path::absolute(state.document.path.as_ref()?).ok()?.parent()?.to_owned())
}

/// The path to store in the scene. It is relative where possible, so that the scene can move with its files.
fn path_in_scene(state: &EngineState, path: &Path) -> String {
    let absolute = || std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).display().to_string();
    state.document.path.as_ref().map_or_else(absolute, |scene| prefabs::relative_path(scene, path))
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|wanted| found.eq_ignore_ascii_case(wanted)))
}

/// Fills a menu with the files under the scene's folder that have these extensions, and returns the one clicked.
pub fn file_menu(ui: &mut Ui, state: &EngineState, extensions: &[&str]) -> Option<String> {
    let (id, pass) = (ui.scope_id().with("files"), ui.ctx().cumulative_pass_nr());
    // The folder is read when the menu opens, and not again while it stays open.
    let listed = ui.data(|data| data.get_temp::<(u64, Vec<String>)>(id)).filter(|(last, _)| pass <= last + 1);
    let names = listed.map_or_else(|| list_files(state, extensions), |(_, names)| names);
    let mut chosen = None;
    ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
        for name in &names {
            if ui.button(printable(name)).clicked() {
                chosen = Some(name.clone());
                ui.close();
            }
        }
    });
    if names.is_empty() {
        ui.weak(format!("No .{} file is in the scene's folder", extensions.join(" or .")));
    }
    if extensions == MeshSource::EXTENSIONS {
        ui.weak("Or drop a mesh on the window");
    }
    ui.data_mut(|data| data.insert_temp(id, (pass, names)));
    chosen
}

fn list_files(state: &EngineState, extensions: &[&str]) -> Vec<String> {
    let Some(root) = folder(state) else { return Vec::new() };
    let scene_file = state.document.path.as_ref().map(|path| path_in_scene(state, path));
    let mut names = walk(&root).0;
    names.retain(|name| has_extension(name.as_ref(), extensions) && Some(name) != scene_file.as_ref());
    names.sort();
    names
}

/// The paths from `root` of all under it that is not hidden, and whether that is all of them.
pub fn walk(root: &Path) -> (Vec<String>, bool) {
    let (mut paths, mut next) = (vec![String::new()], 0);
    while next < paths.len() && paths.len() <= MAX_ENTRIES {
        let (folder, entries) = (paths[next].clone(), std::fs::read_dir(root.join(&paths[next])));
        let names = entries.into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok());
        let shown = names.filter(|name| !name.starts_with('.')).take(MAX_ENTRIES + 1 - paths.len());
        paths.extend(shown.map(|name| if folder.is_empty() { name } else { format!("{folder}/{name}") }));
        next += 1;
    }
    let is_complete = paths.len() <= MAX_ENTRIES;
    (paths.split_off(1), is_complete)
}
