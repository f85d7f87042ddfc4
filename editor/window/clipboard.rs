//! Duplicates, copies, pastes and deletes the selection, each in one undo step.
//!
//! The clipboard holds a scene's text, so it also passes between scenes and to and from a text editor.

use super::desk::Desk;
use halyard_runtime::scene;
use halyard_runtime::scene::assets;
use halyard_runtime::scene::{Edit, Pasted, Renaming, Scene, Ties};
use std::collections::BTreeSet;

pub fn duplicate(desk: &mut Desk) {
    let label = label("Duplicate", desk);
    let excerpt = whole(desk).excerpt(&selected(desk), Ties::Hanging);
    add(&label, &excerpt, desk);
}

pub fn copy(context: &egui::Context, desk: &Desk) {
    put(context, desk, Ties::Hanging);
}

/// Every tie that goes is copied too, so that pasting puts all back.
pub fn cut(context: &egui::Context, desk: &mut Desk) {
    put(context, desk, Ties::All);
    remove("Cut", desk);
}

pub fn paste(text: &str, desk: &mut Desk) {
    match scene::parse_excerpt(text) {
        Ok(excerpt) => add("Paste", &excerpt, desk),
        Err(mut problem) => {
            problem.cause = format!("the clipboard holds no entities: {}", problem.cause);
            desk.link.report(problem);
        }
    }
}

/// Children go too, and whatever named them is mended or goes.
pub fn delete(desk: &mut Desk) {
    remove("Delete", desk);
}

/// The document with the parts of its prefabs.
pub(super) fn whole(desk: &Desk) -> Scene {
    let (document, files) = (&desk.state.document, &desk.state.frame.world.assets);
    let mut whole = document.expanded(&mut assets::reader(files)).unwrap_or_else(|_| Scene::clone(document));
    Renaming::to_paths().scene(&mut whole);
    whole
}

pub(super) fn selected(desk: &Desk) -> BTreeSet<String> {
    desk.selection.names().iter().map(|name| name.to_string()).collect()
}

fn put(context: &egui::Context, desk: &Desk, ties: Ties) {
    let excerpt = whole(desk).excerpt(&selected(desk), ties);
    if !excerpt.entities.is_empty() {
        context.copy_text(scene::scene_text(&excerpt));
    }
}

fn add(label: &str, excerpt: &Scene, desk: &mut Desk) {
    if !desk.can_edit() || excerpt.entities.is_empty() {
        return;
    }
    let (document, world) = (&desk.state.document, &desk.state.frame.world);
    let authored: BTreeSet<_> = document.entities.iter().map(|entity| entity.name.as_str()).collect();
    let Pasted { edits, roots } =
        document.pasting(excerpt, |name| authored.contains(name) || world.entities.contains_key(name));
    if roots.is_empty() {
        let (cause, remedy) = ("what was copied is tied to entities that this scene lacks", "copy those with it");
        return desk.link.report(halyard_runtime::Diagnostic::error(cause, remedy));
    }
    desk.edit(label, edits);
    desk.selection.set(roots);
}

fn remove(verb: &str, desk: &mut Desk) {
    if !desk.can_edit() {
        return;
    }
    let mut edits = whole(desk).removing(&selected(desk));
    let name = |edit: &Edit| match edit {
        Edit::Remove { entity } => Some(entity.clone()),
        _ => None,
    };
    // A part goes with what places it, and needs no override to say so.
    let gone: BTreeSet<_> = edits.iter().filter_map(name).collect();
    let placer = |part: &str| desk.state.document.placer_of(part);
    edits.retain(|edit| name(edit).and_then(|name| placer(&name)).is_none_or(|placer| !gone.contains(&placer.name)));
    desk.edit(&label(verb, desk), edits);
    desk.selection.clear();
}

fn label(verb: &str, desk: &Desk) -> String {
    match desk.selection.names() {
        [one] => format!("{verb} {one}"),
        many => format!("{verb} {} entities", many.len()),
    }
}
