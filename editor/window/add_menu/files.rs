//! Adds a mesh, a prefab or an image from a file, and lists the files in the scene's folder.

use super::free_spot::place_with_extent;
use super::images;
use crate::window::context::EditorContext;
use crate::window::engine::{Command, EngineState};
use crate::window::prefabs;
use egui::{ScrollArea, Ui};
use glam::{Vec3, vec3};
use halyard_runtime::Diagnostic;
use halyard_runtime::diagnostic::printable;
use halyard_runtime::files::{read_bytes, read_text};
use halyard_runtime::geometry::mesh;
use halyard_runtime::scene::{Collider, Entity, MeshSource, PrefabSpec, Shape};
use std::path::{Path, PathBuf};

const IMAGES: &[&str] = &["png", "jpg", "jpeg", "hdr"];
const UNSUPPORTED_IMAGES: &[&str] = &["webp", "bmp", "tga", "gif", "tif", "tiff", "exr", "ktx2", "psd", "dds"];
/// Bounds the directory walk, since a scene may be in a home folder.
const MAX_ENTRIES: usize = 2000;
/// A prefab's size is not known until it has been loaded.
const PREFAB_EXTENT: [Vec3; 2] = [vec3(-0.5, 0.0, -0.5), vec3(0.5, 1.0, 0.5)];

/// Adds a mesh as a fixed collider, a scene as a prefab, or an image as a texture. The console says why any other
/// file is not added.
pub fn add_file(editor: &mut EditorContext, path: &Path, at: Vec3) {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = path_in_scene(editor.state, path);
    let outcome = if !editor.can_edit() {
        Err(Diagnostic::error("a replay cannot be changed", "open a scene, and add the file to that"))
    } else if has_extension(path, MeshSource::EXTENSIONS) {
        mesh_entity(editor, path, &name)
    } else if has_extension(path, &["ron"]) {
        Ok((Entity { prefab: Some(PrefabSpec::new(&name)), ..Entity::default() }, PREFAB_EXTENT))
    } else if has_extension(path, IMAGES) || is_canvas(path) {
        let Err(problem) = images::assign(editor, path, &name) else { return };
        Err(problem)
    } else if has_extension(path, UNSUPPORTED_IMAGES) {
        Err(Diagnostic::error("this kind of image cannot be read", "save it as a PNG, a JPEG or a Radiance .hdr"))
    } else {
        Err(Diagnostic::error(
            "this kind of file cannot be added",
            "use an OBJ, glTF or GLB mesh, an image, or a RON scene",
        ))
    };
    match outcome {
        Ok((entity, extent)) => place_with_extent(editor, &stem, entity, extent, at),
        Err(problem) => editor.engine.send(Command::Report(problem.in_file(name))),
    }
}

fn is_canvas(path: &Path) -> bool {
    has_extension(path, &["rhai"]) && read_text(path).ok().flatten().is_some_and(|text| text.contains("fn draw"))
}

/// Returns the entity and the bounds of its mesh.
fn mesh_entity(editor: &mut EditorContext, path: &Path, name: &str) -> Result<(Entity, [Vec3; 2]), Diagnostic> {
    let mut read = |file: &str| {
        let missing = || Diagnostic::error(format!("\"{file}\" is missing"), "put it beside the mesh");
        Ok(read_bytes(&path.with_file_name(file))?.ok_or_else(missing)?.into())
    };
    let unscaled = MeshSource::new(&path.file_name().unwrap_or_default().to_string_lossy());
    let (mesh, warnings) = mesh::import(&unscaled, &mut read)?;
    warnings.into_iter().for_each(|warning| editor.engine.report(warning));
    let [min, max] = mesh.bounds();
    let size = (max - min).max_element();
    let mut source = MeshSource::new(name);
    if let Some(scale) = guess_unit_scale(size) {
        source.scale = scale;
        let cause = format!("in metres this mesh would be {size} m long, so it has been given a scale of {scale}");
        let note = Diagnostic::warning(cause, "if it really is that size, reset Scale in the inspector");
        editor.engine.send(Command::Report(note.in_file(name)));
    }
    let position = -vec3((min.x + max.x) / 2.0, min.y, (min.z + max.z) / 2.0) * source.scale;
    let extent = [min, max].map(|corner| corner * source.scale);
    let collider = Some(Collider { shape: Shape::Mesh(source), ..Collider::default() });
    Ok((Entity { position, collider, ..Entity::default() }, extent))
}

/// If `size` suggests units other than metres, returns the power of ten that brings it to between 0.3 and 3.
fn guess_unit_scale(size: f32) -> Option<f32> {
    let scales = [1e-5, 1e-4, 0.001, 0.01, 0.1, 10.0, 100.0, 1e3, 1e4];
    scales.into_iter().find(|scale| !(0.02..=30.0).contains(&size) && (0.3..3.0).contains(&(size * scale)))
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

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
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
    let (mut paths, mut next) = (vec![root], 0);
    while next < paths.len() && paths.len() < MAX_ENTRIES {
        let entries = std::fs::read_dir(&paths[next]).into_iter().flatten().flatten().take(MAX_ENTRIES);
        let shown = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
        paths.extend(shown.map(|entry| entry.path()));
        next += 1;
    }
    let wanted = paths.iter().filter(|path| has_extension(path, extensions));
    let mut names: Vec<_> =
        wanted.map(|path| path_in_scene(state, path)).filter(|it| Some(it) != scene_file.as_ref()).collect();
    names.sort();
    names
}
