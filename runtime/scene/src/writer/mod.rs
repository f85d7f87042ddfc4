//! Writes scenes as RON. Defaults are omitted, and an existing file's text is changed as little as possible.

mod brackets;
mod defaults;
mod splice;
mod style;
mod value;

use crate::syntax::Node;
use crate::{Entity, Scene};
use defaults::with_defaults_marked;
use splice::Splicer;
use style::Style;
use value::{Form, Value};

/// Formatted RON that [`crate::parse_entity`] reads back.
pub fn entity_text(entity: &Entity) -> String {
    Style::DEFAULT.value(&with_defaults_marked(entity), "", 0)
}

/// An entity on one line, with every field.
pub(crate) fn full_text(entity: &Entity) -> String {
    Style::flat(&Value::of(entity))
}

/// An entity on one line, with defaults omitted.
pub(crate) fn short_text(entity: &Entity) -> String {
    Style::flat(&with_defaults_marked(entity))
}

/// The text of a new scene file.
pub fn scene_text(scene: &Scene) -> String {
    splice_scene_text("Scene(\n    entities: [],\n)\n", &Scene::default(), scene, &[])
}

/// Edits `text`, which parses as `old`, so that it parses as `new`. A renamed entity keeps its position and comments if
/// `renames` has its old and new names, oldest rename first.
pub fn splice_scene_text(text: &str, old: &Scene, new: &Scene, renames: &[(String, String)]) -> String {
    if old == new {
        return text.to_owned();
    }
    if let Some(rest) = text.strip_prefix('\u{feff}') {
        return format!("\u{feff}{}", splice_scene_text(rest, old, new, renames));
    }
    if text.matches('\r').count() > text.matches("\r\n").count() {
        let newline = if text.contains('\n') { Style::of(text).newline } else { "\r" };
        return splice_scene_text(&halyard_core::files::normalize_text(text), old, new, renames).replace('\n', newline);
    }
    let Ok(root) = Node::parse(text) else { return scene_text(new) };
    let middle = Splicer { text, style: Style::of(text) }.scene(&root, old, new, renames);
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

/// Lists the differing values. The order of entities is ignored.
pub fn differences(ours: &Scene, theirs: &Scene) -> Vec<Difference> {
    let mut found = Vec::new();
    compare("", Some(&with_defaults_marked(&ours.settings)), Some(&with_defaults_marked(&theirs.settings)), &mut found);
    let (mine, other) = (ours.by_name(), theirs.by_name());
    for name in mine.keys().chain(other.keys().filter(|name| !mine.contains_key(*name))) {
        let versions = [&mine, &other].map(|side| side.get(name).map(|found| &**found.1));
        if versions[0] != versions[1] {
            let [ours, theirs] = versions.map(|entity| entity.map(with_defaults_marked));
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
            let [ours, theirs] = [ours, theirs].map(|side| side.map_or("deleted".into(), Style::flat));
            found.push(Difference { place: place.into(), ours, theirs });
        }
    }
}
