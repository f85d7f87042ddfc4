//! Prefab commands: save the selection as a prefab, unpack an instance, and revert overrides.

use super::clipboard::{expanded_scene, selected};
use super::context::EditorContext;
use halyard_runtime::scene;
use halyard_runtime::scene::{Renaming, Scene};
use halyard_runtime::{Diagnostic, files, names};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

/// Whether the selection holds a prefab or a part of one.
pub fn is_selected(editor: &EditorContext) -> bool {
    !selected_instances(editor).is_empty()
}

/// Replaces the selected prefab instances with ordinary entities.
pub fn unpack(editor: &mut EditorContext) {
    let (mut document, mut edits) = (Scene::clone(&editor.state.document.scene), Vec::new());
    for instance in selected_instances(editor).iter().filter_map(|name| editor.entity(name)) {
        match document.unpack_prefab(instance, &editor.state.frame.world.assets) {
            Ok(more) => edits.extend(more.into_iter().filter(|edit| document.apply(edit.clone()).is_ok())),
            Err(problem) => return editor.engine.report(problem),
        }
    }
    editor.edit("Unpack prefab", edits);
}

/// Removes the overrides of the selected parts, and of all parts of the selected instances.
pub fn revert(editor: &mut EditorContext) {
    let (mut document, mut edits) = (Scene::clone(&editor.state.document.scene), Vec::new());
    for name in editor.selection.names() {
        edits.extend(document.revert_override(name, None).filter(|edit| document.apply(edit.clone()).is_ok()));
    }
    editor.edit("Revert overrides", edits);
}

/// Writes the selection to `file`, and replaces it with an instance of that prefab.
pub fn save_selection(file: &Path, editor: &mut EditorContext) {
    if let Err(problem) = pack(file, editor) {
        editor.engine.report(problem);
    }
}

fn pack(file: &Path, editor: &mut EditorContext) -> Result<(), Diagnostic> {
    let (document, world) = (&editor.state.document.scene, &editor.state.frame.world);
    let unsaved = || Diagnostic::error("a prefab is found from the scene's folder, and it has none", "save the scene");
    let scene_file = editor.state.document.path.as_deref().ok_or_else(unsaved)?;
    let path = relative_path(scene_file, file);
    if path == relative_path(scene_file, scene_file) || world.assets.contains_key(&names::of(&path)) {
        return Err(Diagnostic::error(format!("\"{path}\" is in use in this scene"), "choose another name"));
    }
    editor.state.document.input_files.check_named(file, "ron")?;
    let instance_or_self =
        |name: String| document.instance_containing(&name).map_or(name, |instance| instance.name.clone());
    let names: BTreeSet<_> = selected(editor).into_iter().map(instance_or_self).collect();
    let (stem, taken) = (file.file_stem().unwrap_or_default().to_string_lossy(), expanded_scene(editor));
    let is_taken = |name: &str| taken.entities.iter().any(|it| it.name == name || scene::is_under(&it.name, name));
    let instance = scene::fresh_name(&stem, &mut BTreeMap::new(), is_taken);

    let (mut packed, edits) = document.pack_prefab(&names, &instance, &path);
    if packed.entities.is_empty() {
        return Err(Diagnostic::error("nothing selected stands on its own", "select what the ropes are tied to, too"));
    }
    Renaming::of_paths(|path| relative_path(file, &scene_file.with_file_name("").join(path))).scene(&mut packed);
    files::write_atomically(file, scene::scene_text(&packed).as_bytes())?;
    editor.edit("Save selection as prefab", edits);
    editor.selection.only(instance);
    Ok(())
}

fn selected_instances(editor: &EditorContext) -> BTreeSet<String> {
    let document = &editor.state.document.scene;
    let named =
        editor.selection.names().iter().filter_map(|name| document.instance_containing(name).or(editor.entity(name)));
    named.filter(|entity| entity.prefab.is_some()).map(|entity| entity.name.clone()).collect()
}

/// The path of `to`, relative to the folder of the file `from`.
pub fn relative_path(from: &Path, to: &Path) -> String {
    let canonical_folder = |file: &Path| {
        let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
        file.with_file_name("").canonicalize().unwrap_or_else(|_| file.with_file_name(""))
    };
    let (start, end) = (canonical_folder(from), canonical_folder(to).join(to.file_name().unwrap_or_default()));
    let shared = start.components().zip(end.components()).take_while(|(a, b)| a == b).count();
    // There is no relative path between two Windows drives.
    if shared == 0 {
        return end.display().to_string();
    }
    let parts = start.components().skip(shared).map(|_| Component::ParentDir).chain(end.components().skip(shared));
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}
