//! Edits of tracks. A change to a field that has a track becomes a key at the playhead, since the track would overrule
//! the field's own value.

mod fields;
mod overruled;
mod selected_key;

pub use fields::{KeyableField, field_of, keyable_fields};
pub use overruled::{OVERRULED, is_overruled};
pub use selected_key::SelectedKey;

use super::context::EditorContext;
use super::engine::EngineState;
use super::placement::angles_near;
use egui::{Color32, Painter, Pos2, Shape, vec2};
use glam::Vec3;
use halyard_runtime::physics::World;
use halyard_runtime::scene::fields::{self as reflection, Reflect};
use halyard_runtime::scene::{Edit, Entity, Key, KeyValue, Settings, Step, Track, rotation_from_degrees};
use std::sync::Arc;

/// Metres and degrees by which the gizmo's rounding can change a part of a transform that it did not move.
const ROUNDING: [f32; 2] = [1e-3, 0.02];

/// What a track animates, which is unique in a scene.
#[derive(Clone, Debug, PartialEq)]
pub struct TrackId {
    pub entity: Option<String>,
    pub field: String,
}

impl TrackId {
    pub fn of(track: &Track) -> Self {
        Self { entity: track.entity.clone(), field: track.field.clone() }
    }

    pub fn at(entity: Option<&str>, path: &[Step]) -> Self {
        let word = |step: &Step| match step {
            Step::Field(name) => name.to_string(),
            Step::Index(index) => index.to_string(),
        };
        Self { entity: entity.map(Into::into), field: path.iter().map(word).collect::<Vec<_>>().join(".") }
    }

    pub fn find<'a>(&self, settings: &'a Settings) -> Option<&'a Track> {
        Some(&settings.tracks[settings.track_index(self.entity.as_deref(), &self.field)?])
    }

    pub fn without_keys(&self) -> Track {
        Track { entity: self.entity.clone(), field: self.field.clone(), keys: Vec::new(), ..Track::default() }
    }

    /// The document's track. If it has none, it gets a copy of a prefab's, or else one with no keys.
    pub fn entry<'a>(&self, settings: &'a mut Settings, world: &World) -> &'a mut Track {
        let found = settings.track_index(self.entity.as_deref(), &self.field);
        let tracks = Arc::make_mut(&mut settings.tracks);
        let index = found.unwrap_or_else(|| {
            let is_of_part = self.entity.as_ref().is_some_and(|name| world.parts.contains_key(name));
            let inherited = self.find(&world.settings).filter(|_| is_of_part).cloned();
            tracks.push(inherited.unwrap_or_else(|| self.without_keys()));
            tracks.len() - 1
        });
        &mut tracks[index]
    }

    /// Gives the track this value at `tick`, or where a repeating one has come round to.
    pub fn set_key(&self, settings: &mut Settings, world: &World, tick: u64, value: KeyValue) {
        let track = self.entry(settings, world);
        let is_past_end = !track.keys.is_empty() && tick as f64 > track.tick_range()[1];
        let tick = if is_past_end { track.wrapped(tick as f64).round() as u64 } else { tick };
        track.insert(Key::on_tick(tick, value));
    }

    /// Removes the key at `tick`, with its track if it is the last, or else adds one with this value.
    pub fn toggle_key(&self, settings: &mut Settings, world: &World, tick: u64, value: KeyValue) {
        match self.find(settings).and_then(|track| track.key_at(tick as f64)) {
            Some(index) => _ = self.entry(settings, world).keys.remove(index),
            None => self.set_key(settings, world, tick, value),
        }
        Arc::make_mut(&mut settings.tracks).retain(|track| !track.keys.is_empty());
    }

    pub fn label(&self) -> String {
        let field = self.field.replace('_', " ");
        self.entity.as_ref().map_or(field.clone(), |entity| format!("{entity} · {field}"))
    }
}

/// The current tick, or the target of a seek in progress.
pub fn playhead(state: &EngineState) -> u64 {
    state.timeline.seeking.unwrap_or(state.frame.world.tick)
}

/// The tracks to show: the document's, or in a replay those in force.
pub fn tracks<'a>(editor: &EditorContext<'a>) -> &'a Settings {
    if editor.can_edit() { &editor.state.document.scene.settings } else { &editor.state.frame.world.settings }
}

/// An authored entity with the values that its tracks give it at `tick`.
pub fn animated(entity: &Arc<Entity>, settings: &Settings, tick: u64) -> Arc<Entity> {
    let mut own = settings.tracks.iter().filter(|track| track.entity.as_ref() == Some(&entity.name)).peekable();
    if own.peek().is_none() {
        return entity.clone();
    }
    entity.at_tick(own, tick as f64).map_or_else(|_| entity.clone(), Arc::new)
}

/// The tracks that hold a position or a rotation: one for each axis if any axis has one, or else one for all. Each comes
/// with its axis.
pub fn transform_tracks(settings: &Settings, entity: &str, field: &str) -> Vec<(TrackId, Option<usize>)> {
    let id = |field: String| TrackId { entity: Some(entity.into()), field };
    let axes: Vec<_> = (0..3).map(|axis| (id(format!("{field}.{}", ["x", "y", "z"][axis])), Some(axis))).collect();
    if axes.iter().any(|(id, _)| id.find(settings).is_some()) { axes } else { vec![(id(field.into()), None)] }
}

pub fn component(vector: Vec3, axis: Option<usize>) -> KeyValue {
    axis.map_or(KeyValue::Vector(vector), |axis| KeyValue::Number(vector[axis]))
}

pub fn has_transform_track(settings: &Settings, entity: &str) -> bool {
    settings.tracks.iter().any(|track| track.is_transform() && track.entity.as_deref() == Some(entity))
}

/// Adds keys at the playhead for where the selection now is, or with nothing selected for the wind's strength.
pub fn key_selection(editor: &mut EditorContext) {
    let (world, tick) = (&editor.state.frame.world, playhead(editor.state));
    let mut settings = editor.state.document.scene.settings.clone();
    let authored: Vec<_> = editor.selection.names().iter().filter_map(|name| editor.entity(name)).collect();
    for entity in &authored {
        let shown = animated(entity, &world.settings, tick);
        for (field, value) in [("position", shown.position), ("rotation", shown.rotation)] {
            for (id, axis) in transform_tracks(&world.settings, &entity.name, field) {
                id.set_key(&mut settings, world, tick, component(value, axis));
            }
        }
    }
    if editor.selection.names().is_empty() {
        let strength = KeyValue::Number(settings.at_tick(tick as f64).wind.strength);
        TrackId { entity: None, field: "wind.strength".into() }.set_key(&mut settings, world, tick, strength);
    }
    editor.edit("Add key", vec![Edit::Settings(settings.into())]);
}

/// Replaces what moves change in tracked positions and rotations with keys at the current tick. `authored` finds an
/// entity in the document, whose settings these are.
pub fn keyed_moves<'a>(
    mut edits: Vec<Edit>,
    (settings, world): (&Settings, &World),
    authored: impl Fn(&str) -> Option<&'a Arc<Entity>>,
) -> Vec<Edit> {
    if world.settings.tracks.is_empty() || edits.iter().any(|edit| matches!(edit, Edit::Settings(_))) {
        return edits;
    }
    let (mut keyed, tracks) = (settings.clone(), world.settings.tracks_by_entity());
    for edit in &mut edits {
        let Edit::Move { entity: name, position, rotation } = edit else { continue };
        let Some(entity) = authored(name).filter(|_| tracks.contains_key(name.as_str())) else { continue };
        let shown = animated(entity, &world.settings, world.tick);
        let is_turned = rotation_from_degrees(*rotation).angle_between(rotation_from_degrees(shown.rotation)) > 1e-3;
        *rotation = if is_turned { angles_near(*rotation, shown.rotation) } else { shown.rotation };
        let parts = [
            ("position", position, shown.position, entity.position),
            ("rotation", rotation, shown.rotation, entity.rotation),
        ];
        for ((field, wanted, shown, own), rounding) in parts.into_iter().zip(ROUNDING) {
            for (id, axis) in transform_tracks(&world.settings, name, field) {
                if !id.find(&world.settings).is_some_and(|track| track.acts_on(entity, world.tick as f64)) {
                    continue;
                }
                let [value, old] = [*wanted, shown].map(|vector| component(vector, axis));
                if !value.components().abs_diff_eq(old.components(), rounding) {
                    id.set_key(&mut keyed, world, world.tick, value);
                }
                axis.map_or(0..3, |axis| axis..axis + 1).for_each(|axis| wanted[axis] = own[axis]);
            }
        }
    }
    edits.extend((keyed != *settings).then(|| Edit::Settings(keyed.into())));
    edits
}

/// Gives the tracked fields of `edited` their `authored` values again, and returns keys for those in which it differs
/// from `shown`. These are three versions of the entity named `owner`, or of the settings.
pub fn take_tracked_changes(
    edited: &mut dyn Reflect,
    [shown, authored]: [&dyn Reflect; 2],
    owner: Option<&str>,
    tracks: &[Track],
) -> Vec<(TrackId, KeyValue)> {
    let own = || tracks.iter().filter(|track| track.entity.as_deref() == owner && track.param().is_none());
    let change = |track: &Track| {
        let is_set = reflection::get(edited, &track.path().0).is_ok_and(|value| KeyValue::of(&value).is_some());
        let value = track.find_in(edited).ok().filter(|value| is_set && track.find_in(shown).ok() != Some(*value))?;
        Some((TrackId::of(track), value))
    };
    let changes = own().filter_map(change).collect();
    for track in own() {
        // The edit may have removed the field.
        _ = match track.path() {
            (_, Some(_)) => track.find_in(authored).and_then(|value| track.set_in(edited, value)),
            (path, None) => reflection::get(authored, &path).and_then(|value| reflection::set(edited, &path, &value)),
        };
    }
    changes
}

pub fn paint_key(painter: &Painter, at: Pos2, radius: f32, fill: Color32, edge: Color32) {
    let corners = [vec2(0.0, -radius), vec2(radius, 0.0), vec2(0.0, radius), vec2(-radius, 0.0)];
    painter.add(Shape::convex_polygon(corners.map(|corner| at + corner).into(), fill, (1.0, edge)));
}
