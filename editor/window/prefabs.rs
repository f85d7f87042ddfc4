//! What the editor does with prefabs: makes one of the selection, unpacks one, and reverts overrides.

use super::clipboard::{selected, whole};
use super::desk::Desk;
use halyard_runtime::scene;
use halyard_runtime::scene::{Renaming, Scene};
use halyard_runtime::{Diagnostic, files, names};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

/// Whether the selection holds a prefab or a part of one.
pub fn is_selected(desk: &Desk) -> bool {
    !placers(desk).is_empty()
}

/// Makes ordinary entities of the selected prefabs.
pub fn unpack(desk: &mut Desk) {
    let (mut document, mut edits) = (Scene::clone(&desk.state.document), Vec::new());
    for placer in placers(desk).iter().filter_map(|name| desk.entity(name)) {
        match document.unpacking(placer, &desk.state.frame.world.assets) {
            Ok(more) => edits.extend(more.into_iter().filter(|edit| document.apply(edit.clone()).is_ok())),
            Err(problem) => return desk.link.report(problem),
        }
    }
    desk.edit("Unpack prefab", edits);
}

/// Makes the selected parts, and all parts of the selected prefabs, as their files have them.
pub fn revert(desk: &mut Desk) {
    let (mut document, mut edits) = (Scene::clone(&desk.state.document), Vec::new());
    for name in desk.selection.names() {
        edits.extend(document.reverting(name, None).filter(|edit| document.apply(edit.clone()).is_ok()));
    }
    desk.edit("Revert overrides", edits);
}

/// Writes the selection to `file`, and places that file in its stead.
pub fn save_selection(file: &Path, desk: &mut Desk) {
    if let Err(problem) = pack(file, desk) {
        desk.link.report(problem);
    }
}

fn pack(file: &Path, desk: &mut Desk) -> Result<(), Diagnostic> {
    let (document, world) = (&desk.state.document, &desk.state.frame.world);
    let unsaved = || Diagnostic::error("a prefab is found from the scene's folder, and it has none", "save the scene");
    let scene_file = desk.state.path.as_deref().ok_or_else(unsaved)?;
    let path = way(scene_file, file);
    if path == way(scene_file, scene_file) || world.assets.contains_key(&names::of(&path)) {
        return Err(Diagnostic::error(format!("\"{path}\" is in use in this scene"), "choose another name"));
    }
    desk.state.input_files.check_named(file, "ron")?;
    let placer_or_self = |name: String| document.placer_of(&name).map_or(name, |placer| placer.name.clone());
    let names: BTreeSet<_> = selected(desk).into_iter().map(placer_or_self).collect();
    let (stem, taken) = (file.file_stem().unwrap_or_default().to_string_lossy(), whole(desk));
    let is_taken = |name: &str| taken.entities.iter().any(|it| it.name == name || scene::is_under(&it.name, name));
    let placer = scene::fresh_name(&stem, &mut BTreeMap::new(), is_taken);

    let (mut packed, edits) = document.packing(&names, &placer, &path);
    if packed.entities.is_empty() {
        return Err(Diagnostic::error("nothing selected stands on its own", "select what the ropes are tied to, too"));
    }
    Renaming::of_paths(|path| way(file, &scene_file.with_file_name("").join(path))).scene(&mut packed);
    files::write_atomically(file, scene::scene_text(&packed).as_bytes())?;
    desk.edit("Save selection as prefab", edits);
    desk.selection.only(placer);
    Ok(())
}

fn placers(desk: &Desk) -> BTreeSet<String> {
    let document = &desk.state.document;
    let named = desk.selection.names().iter().filter_map(|name| document.placer_of(name).or(desk.entity(name)));
    named.filter(|entity| entity.prefab.is_some()).map(|entity| entity.name.clone()).collect()
}

/// How the file `from` names the file `to`.
pub fn way(from: &Path, to: &Path) -> String {
    let real = |file: &Path| {
        let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
        file.with_file_name("").canonicalize().unwrap_or_else(|_| file.with_file_name(""))
    };
    let (start, end) = (real(from), real(to).join(to.file_name().unwrap_or_default()));
    let shared = start.components().zip(end.components()).take_while(|(a, b)| a == b).count();
    // Between two Windows drives there is no relative way.
    if shared == 0 {
        return end.display().to_string();
    }
    let way = start.components().skip(shared).map(|_| Component::ParentDir).chain(end.components().skip(shared));
    way.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}
