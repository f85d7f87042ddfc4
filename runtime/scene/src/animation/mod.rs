//! What tracks do: [`curve`] gives a track's value at a time, and [`target`] finds the field that takes it.

mod curve;
mod target;

use crate::{Entity, Scene, Settings, Track};
use halyard_core::Diagnostic;
use std::collections::BTreeMap;
use std::sync::Arc;

impl Settings {
    /// The tracks of each entity that has any, in the order in which they apply.
    pub fn tracks_by_entity(&self) -> BTreeMap<&str, Vec<&Track>> {
        let mut grouped = BTreeMap::<_, Vec<_>>::new();
        for track in self.tracks.iter() {
            track.entity.iter().for_each(|entity| grouped.entry(entity.as_str()).or_default().push(track));
        }
        grouped
    }

    pub fn track_index(&self, entity: Option<&str>, field: &str) -> Option<usize> {
        self.tracks.iter().position(|track| track.entity.as_deref() == entity && track.field == field)
    }

    /// These settings with the values that their own tracks give them after `tick` ticks.
    pub fn at_tick(&self, tick: f64) -> Self {
        let mut settings = self.clone();
        for track in self.tracks.iter().filter(|track| track.entity.is_none()) {
            // Validation has found the field.
            _ = track.set_in_settings(&mut settings, track.sample(tick));
        }
        settings
    }

    /// Gives tracks the entities that `renamed` has new names for.
    pub fn rename_tracks(&mut self, renamed: impl Fn(&str) -> Option<String>) {
        if self.tracks.iter().any(|track| track.entity.as_deref().and_then(&renamed).is_some()) {
            for entity in Arc::make_mut(&mut self.tracks).iter_mut().flat_map(|track| &mut track.entity) {
                *entity = renamed(entity).unwrap_or_else(|| entity.clone());
            }
        }
    }
}

impl Entity {
    /// This entity with the values that `tracks` give it after `tick` ticks. The result is not validated.
    pub fn at_tick<'a>(&self, tracks: impl IntoIterator<Item = &'a Track>, tick: f64) -> Result<Self, Diagnostic> {
        let mut entity = self.clone();
        for track in tracks.into_iter().filter(|track| track.acts_on(self, tick)) {
            track.set_in(&mut entity, track.sample(tick))?;
        }
        Ok(entity)
    }
}

impl Track {
    /// Whether it gives its entity's position or rotation, or a component of one.
    pub fn is_transform(&self) -> bool {
        self.entity.is_some() && matches!(self.field.split('.').next(), Some("position" | "rotation"))
    }

    /// False before the first key and after the last for the transform of a dynamic body, which is then left to fall.
    pub fn acts_on(&self, entity: &Entity, tick: f64) -> bool {
        !(entity.is_dynamic() && self.is_transform()) || self.spans(tick)
    }
}

impl Scene {
    /// Drops the tracks of fields that are gone, as when a component has been removed.
    pub fn remove_dangling_tracks(&mut self, before: &Scene) {
        if before.settings.tracks.is_empty() {
            return;
        }
        let by_name = self.by_name();
        // A new track is left for validation to refuse.
        let is_new = |track: &Track| before.settings.track_index(track.entity.as_deref(), &track.field).is_none();
        let is_kept = |track: &&Track| match track.entity.as_deref().map(|name| by_name.get(name)) {
            Some(Some((_, entity))) => track.find_in(&***entity).is_ok() || is_new(track),
            Some(None) => true,
            None => track.field.contains('/') || track.find_in_settings(&self.settings).is_ok() || is_new(track),
        };
        if !self.settings.tracks.iter().all(|track| is_kept(&track)) {
            self.settings.tracks = Arc::new(self.settings.tracks.iter().filter(is_kept).cloned().collect());
        }
    }
}
