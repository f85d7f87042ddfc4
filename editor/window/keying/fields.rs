//! The fields that a track can animate, found by reflection.

use halyard_runtime::scene::fields::{self, Field, Reflect};
use halyard_runtime::scene::{KeyValue, Step, Track};

/// A field that can have a track, or a group that holds some.
pub struct KeyableField {
    pub name: String,
    /// As a track names it.
    pub path: String,
    /// `None` for a group.
    pub value: Option<KeyValue>,
    pub parts: Vec<KeyableField>,
}

pub fn keyable_fields(whole: &dyn Reflect, within: &str) -> Vec<KeyableField> {
    let mut found = Vec::new();
    whole.parts(&mut |step, part, _| {
        let name = match step {
            Step::Field(name) => name.into_owned(),
            Step::Index(index) => index.to_string(),
        };
        let path = if within.is_empty() { name.clone() } else { format!("{within}.{name}") };
        if !Track::FIXED_SETTINGS.contains(&path.as_str()) {
            let field =
                KeyableField { value: KeyValue::of(&part.value()), parts: keyable_fields(part, &path), name, path };
            found.extend((field.value.is_some() || !field.parts.is_empty()).then_some(field));
        }
    });
    found
}

/// The unit and the range of a track's field in its entity, or in the settings.
pub fn field_of(track: &Track, root: &dyn Reflect) -> Field {
    let (path, mut found) = (track.path().0, None);
    if let Some((last, parents)) = path.split_last()
        && let Ok(parent) = fields::find(root, parents)
    {
        parent.parts(&mut |step, _, field| found = found.or(field.filter(|_| step == *last)));
    }
    found.cloned().unwrap_or(Field::new("key", ""))
}
