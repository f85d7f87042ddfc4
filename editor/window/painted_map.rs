//! A field of a cloth as a map that can be painted. Whatever the field was, the map starts with the same values.

use halyard_runtime::physics::TopologyView;
use halyard_runtime::scene::fields::Field;
use halyard_runtime::scene::{Entity, Map, MapSource, Mappable, MappableField, Paint};

#[derive(Clone)]
pub struct PaintedMap {
    pub low: f32,
    pub high: f32,
    /// By particle of the intact cloth.
    pub fractions: Vec<f32>,
    surface: Paint,
}

impl PaintedMap {
    /// `live` is the running entity, whose maps are loaded. `None` if it has no such field.
    pub fn of(field: &MappableField, live: &Entity, view: &TopologyView) -> Option<Self> {
        let (metadata, mut surface) = (field.metadata(live)?, view.blank_paint());
        let count = (0..view.rest_positions().len()).map(|particle| view.original(particle) + 1).max()?;
        let warp = live.cloth.as_ref()?.stretch_stiffness.as_ref().filter(|_| metadata.name == "weft_stiffness");
        let implied = live.with_implied_values();
        let values = match (field.of(live).or(warp), automatic_values(field, view)) {
            (Some(Mappable::Map(map)), _) => {
                surface.is_from_vertex_colors = map.is_from_vertex_colors();
                return Some(Self { low: map.low, high: map.high, fractions: view.fractions_of(map), surface });
            }
            (None, Some(values)) => values,
            _ => vec![field.of(&implied).map(Mappable::max).or(metadata.typical).unwrap_or_default(); count],
        };
        let [low, high] = first_range(metadata, &values);
        let mut map = Self { low, high, fractions: Vec::new(), surface };
        map.fractions = values.iter().map(|&value| map.fraction_of(value)).collect();
        Some(map)
    }

    pub fn fraction_of(&self, value: f32) -> f32 {
        if self.low == self.high { 0.0 } else { (value - self.low) / (self.high - self.low) }
    }

    pub fn value_at(&self, fraction: f32) -> f32 {
        self.low * (1.0 - fraction) + self.high * fraction
    }

    /// Widens the range if `value` is outside it, and keeps what is painted.
    pub fn include(&mut self, value: f32) {
        if (self.low.min(self.high)..=self.low.max(self.high)).contains(&value) {
            return;
        }
        let values: Vec<_> = self.fractions.iter().map(|&fraction| self.value_at(fraction)).collect();
        let is_past_low = if self.low <= self.high { value < self.low } else { value > self.low };
        *(if is_past_low { &mut self.low } else { &mut self.high }) = value;
        self.fractions = values.into_iter().map(|value| self.fraction_of(value)).collect();
    }

    /// The value that most of the cloth has, if there is one.
    pub fn median(&self) -> f32 {
        let mut sorted = self.fractions.clone();
        self.value_at(*sorted.select_nth_unstable_by(self.fractions.len() / 2, f32::total_cmp).1)
    }

    /// Makes it the field's value in an authored entity. Its file is written when the scene is saved.
    pub fn write_to(&self, field: &MappableField, entity: &mut Entity) {
        let source = match field.of(entity).and_then(Mappable::map).map(|map| &map.map) {
            Some(MapSource::Painted(path)) if !path.is_empty() => path.clone(),
            _ => {
                let stem = format!("{}-{}", entity.name, field.path.rsplit('.').next().unwrap_or_default());
                let stem = stem.replace(|letter: char| !letter.is_alphanumeric() && letter != '_', "-");
                format!("{stem}.{}", Paint::EXTENSION)
            }
        };
        let mut map = Map::new(MapSource::Painted(source), self.low, self.high);
        map.paint = Some(self.surface.with_fractions(&self.fractions));
        field.set(entity, map.into());
    }
}

/// For an unset field whose values the simulation picks for itself: those values, by particle of the intact cloth. A new
/// map starts from them.
fn automatic_values(field: &MappableField, view: &TopologyView) -> Option<Vec<f32>> {
    view.automatic_max_distances().filter(|_| field.path == "cloth.skin.max_distance")
}

/// A range with room to paint in. A plain number is one of its ends, so it stays exact.
fn first_range(field: &Field, values: &[f32]) -> [f32; 2] {
    let [least, most] = values.iter().fold([f32::MAX, f32::MIN], |[least, most], &it| [least.min(it), most.max(it)]);
    let slider_end = field.slider.as_ref().map_or(1.0, |slider| *slider.end());
    let range = match field.name {
        _ if most <= 0.0 => [least, slider_end],
        "tear_strength" => [least / 20.0, most],
        "bending_stiffness" => [least, most * 100.0],
        _ if field.is_logarithmic => [least, most * 10.0],
        _ => [least.min(0.0), most],
    };
    // The new end is rounded, since it is written in the scene.
    let rounded =
        |end: f32| if end == least || end == most { end } else { format!("{end:.2e}").parse().unwrap_or(end) };
    range.map(|end| rounded(end).clamp(*field.valid.start(), *field.valid.end()))
}
