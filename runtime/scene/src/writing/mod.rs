//! Scenes as text, as a person would write them: defaults left out, and an existing text changed as little as can be.

mod brackets;
mod defaults;
mod manner;
mod splicing;
mod value;

use super::syntax::Node;
use super::{Entity, Scene};
use defaults::tidy;
use manner::Manner;
use splicing::Splicer;
use value::{Form, Value};

/// Tidy RON that [`super::parse_entity`] reads back.
pub fn entity_text(entity: &Entity) -> String {
    Manner::USUAL.value(&tidy(entity), "", 0)
}

/// The same on one line, with every field written.
pub(super) fn full_text(entity: &Entity) -> String {
    Manner::flat(&Value::of(entity))
}

/// The same on one line, with defaults left out.
pub(super) fn short_text(entity: &Entity) -> String {
    Manner::flat(&tidy(entity))
}

/// A whole file for a scene that has none.
pub fn scene_text(scene: &Scene) -> String {
    spliced("Scene(\n    entities: [],\n)\n", &Scene::default(), scene, &[])
}

/// `text`, which reads as `old`, changed to read as `new`. An entity that was renamed keeps its place and its
/// comments if `renames` has its old and new names, oldest first.
pub fn spliced(text: &str, old: &Scene, new: &Scene, renames: &[(String, String)]) -> String {
    if old == new {
        return text.to_owned();
    }
    if let Some(rest) = text.strip_prefix('\u{feff}') {
        return format!("\u{feff}{}", spliced(rest, old, new, renames));
    }
    if text.matches('\r').count() > text.matches("\r\n").count() {
        let newline = if text.contains('\n') { Manner::of(text).newline } else { "\r" };
        return spliced(&halyard_core::files::plain(text), old, new, renames).replace('\n', newline);
    }
    let Ok(root) = Node::parse(text) else { return scene_text(new) };
    let middle = Splicer { text, manner: Manner::of(text) }.scene(&root, old, new, renames);
    [&text[..root.span.start], &middle, &text[root.span.end..]].concat()
}

/// A value that two versions of a scene disagree on.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// Such as `hook: position`.
    pub place: String,
    pub ours: String,
    pub theirs: String,
}

/// The order of entities is not counted.
pub fn differences(ours: &Scene, theirs: &Scene) -> Vec<Difference> {
    let mut found = Vec::new();
    compare("", Some(&tidy(&ours.settings)), Some(&tidy(&theirs.settings)), &mut found);
    let (mine, other) = (ours.by_name(), theirs.by_name());
    for name in mine.keys().chain(other.keys().filter(|name| !mine.contains_key(*name))) {
        let versions = [&mine, &other].map(|side| side.get(name).map(|found| &**found.1));
        if versions[0] != versions[1] {
            let [ours, theirs] = versions.map(|entity| entity.map(tidy));
            compare(name, ours.as_ref(), theirs.as_ref(), &mut found);
        }
    }
    found
}

fn compare(place: &str, ours: Option<&Value>, theirs: Option<&Value>, found: &mut Vec<Difference>) {
    match (ours, theirs) {
        _ if ours == theirs => {}
        (Some(Value::Group(ours)), Some(Value::Group(theirs)))
            if matches!(ours.form, Form::Fields(_) | Form::Map) && ours.variant == theirs.variant =>
        {
            for item in ours.items.iter().chain(theirs.items.iter().filter(|item| ours.get(&item.key).is_none())) {
                let [ours, theirs] = [ours, theirs].map(|side| side.get(&item.key).map(|item| &item.value));
                let place = if place.is_empty() { item.key.clone() } else { format!("{place}: {}", item.key) };
                compare(&place, ours, theirs, found);
            }
        }
        _ => {
            let [ours, theirs] = [ours, theirs].map(|side| side.map_or("deleted".into(), Manner::flat));
            found.push(Difference { place: place.into(), ours, theirs });
        }
    }
}
