//! Duplicates, copies, pastes and deletes the selection, each in one undo step.
//!
//! The clipboard holds a scene's text, so it also passes between scenes and to and from a text editor.

use super::context::EditorContext;
use halyard_runtime::scene;
use halyard_runtime::scene::assets;
use halyard_runtime::scene::{Edit, IncludeConnections, Pasted, Renaming, Scene};
use std::collections::BTreeSet;

pub fn duplicate(editor: &mut EditorContext) {
    let label = label("Duplicate", editor);
    let excerpt = expanded_scene(editor).excerpt(&selected(editor), IncludeConnections::Hanging);
    add(&label, &excerpt, editor);
}

pub fn copy(context: &egui::Context, editor: &EditorContext) {
    copy_to_clipboard(context, editor, IncludeConnections::Hanging);
}

/// Copies every connection that is removed too, so that pasting restores all of them.
pub fn cut(context: &egui::Context, editor: &mut EditorContext) {
    copy_to_clipboard(context, editor, IncludeConnections::All);
    remove("Cut", editor);
}

pub fn paste(text: &str, editor: &mut EditorContext) {
    match scene::parse_excerpt(text) {
        Ok(excerpt) => add("Paste", &excerpt, editor),
        Err(mut problem) => {
            problem.cause = format!("the clipboard holds no entities: {}", problem.cause);
            editor.engine.report(problem);
        }
    }
}

/// Also deletes children. Entities that refer to a deleted one are updated or deleted.
pub fn delete(editor: &mut EditorContext) {
    remove("Delete", editor);
}

/// The scene with its prefabs expanded.
pub(super) fn expanded_scene(editor: &EditorContext) -> Scene {
    let (document, files) = (&editor.state.document.scene, &editor.state.frame.world.assets);
    let mut expanded_scene = document.expanded(&mut assets::reader(files)).unwrap_or_else(|_| Scene::clone(document));
    Renaming::to_paths().scene(&mut expanded_scene);
    expanded_scene
}

pub(super) fn selected(editor: &EditorContext) -> BTreeSet<String> {
    editor.selection.names().iter().map(|name| name.to_string()).collect()
}

fn copy_to_clipboard(context: &egui::Context, editor: &EditorContext, ties: IncludeConnections) {
    let excerpt = expanded_scene(editor).excerpt(&selected(editor), ties);
    if !excerpt.entities.is_empty() {
        context.copy_text(scene::scene_text(&excerpt));
    }
}

fn add(label: &str, excerpt: &Scene, editor: &mut EditorContext) {
    if !editor.can_edit() || excerpt.entities.is_empty() {
        return;
    }
    let (document, world) = (&editor.state.document.scene, &editor.state.frame.world);
    let authored: BTreeSet<_> = document.entities.iter().map(|entity| entity.name.as_str()).collect();
    let Pasted { edits, roots } =
        document.paste_edits(excerpt, |name| authored.contains(name) || world.entities.contains_key(name));
    if roots.is_empty() {
        let (cause, remedy) = ("what was copied is tied to entities that this scene lacks", "copy those with it");
        return editor.engine.report(halyard_runtime::Diagnostic::error(cause, remedy));
    }
    editor.edit(label, edits);
    editor.selection.set(roots);
}

fn remove(verb: &str, editor: &mut EditorContext) {
    if !editor.can_edit() {
        return;
    }
    let mut edits = expanded_scene(editor).removal_edits(&selected(editor));
    let name = |edit: &Edit| match edit {
        Edit::Remove { entity } => Some(entity.clone()),
        _ => None,
    };
    // Removing a prefab instance removes its parts, so they need no overrides.
    let removed: BTreeSet<_> = edits.iter().filter_map(name).collect();
    let instance = |part: &str| editor.state.document.scene.instance_containing(part);
    edits.retain(|edit| {
        name(edit).and_then(|name| instance(&name)).is_none_or(|instance| !removed.contains(&instance.name))
    });
    editor.edit(&label(verb, editor), edits);
    editor.selection.clear();
}

fn label(verb: &str, editor: &EditorContext) -> String {
    match editor.selection.names() {
        [one] => format!("{verb} {one}"),
        many => format!("{verb} {} entities", many.len()),
    }
}
