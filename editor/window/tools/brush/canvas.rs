//! The map under the brush, with the rest shape that strokes are measured on. Measuring there keeps paint off the other
//! layers of a fold, and makes a stroke the same however the cloth moves.

use crate::window::painted_map::PaintedMap;
use glam::Vec3;
use halyard_runtime::physics::TopologyView;
use halyard_runtime::scene::{ClothSpec, Entity, MappableField};
use std::sync::Arc;

/// The most rounds of averaging in one stroke of Smooth.
const MAX_SMOOTHING_ROUNDS: f32 = 40.0;

pub struct Canvas {
    pub entity: Arc<str>,
    pub field: &'static MappableField,
    pub map: PaintedMap,
    /// These two are of the intact cloth.
    pub positions: Vec<Vec3>,
    edges: Vec<[usize; 2]>,
    pub bounds: [Vec3; 2],
    /// The running cloth that it was read from.
    source: Option<ClothSpec>,
}

impl Canvas {
    pub fn new(field: &'static MappableField, authored: &Entity, live: &Entity, view: &TopologyView) -> Option<Self> {
        let mut map = PaintedMap::of(field, live, view)?;
        // A track or a script may have moved the range, which a stroke must not keep.
        if let Some(own) = field.of(authored).and_then(|it| it.map()) {
            (map.low, map.high) = (own.low, own.high);
        }
        let mut positions = vec![Vec3::ZERO; map.fractions.len()];
        for (particle, &position) in view.rest_positions().iter().enumerate() {
            *positions.get_mut(view.original(particle))? = position;
        }
        Some(Self {
            entity: live.name.as_str().into(),
            field,
            map,
            edges: view.edges().into_iter().map(|ends| ends.map(|end| view.original(end as usize))).collect(),
            bounds: positions.iter().fold([Vec3::MAX, Vec3::MIN], |[min, max], &at| [min.min(at), max.max(at)]),
            positions,
            source: live.cloth.clone(),
        })
    }

    /// Whether it is a max distance whose range reaches 0, which pins.
    pub fn can_pin(&self) -> bool {
        self.field.path == "cloth.skin.max_distance" && self.map.low.min(self.map.high) == 0.0
    }

    pub fn is_current(&self, live: &Entity) -> bool {
        self.source == live.cloth
    }

    /// It no longer shows the running cloth, so it is read again.
    pub fn invalidate(&mut self) {
        self.source = None;
    }

    /// Across the middle of the rest shape.
    pub fn mirrored(&self, mut point: Vec3, axis: usize) -> Vec3 {
        point[axis] = self.bounds[0][axis] + self.bounds[1][axis] - point[axis];
        point
    }

    /// The fractions, blurred over about half of `radius`.
    pub fn smoothed(&self, radius: f32) -> Vec<f32> {
        let length = |&[from, to]: &[usize; 2]| self.positions[from].distance(self.positions[to]);
        let edges_across = radius * self.edges.len() as f32 / self.edges.iter().map(length).sum::<f32>();
        let mut fractions = self.map.fractions.clone();
        for _ in 0..(edges_across * edges_across / 2.0).clamp(2.0, MAX_SMOOTHING_ROUNDS) as u32 {
            let mut sums: Vec<_> = fractions.iter().map(|&own| (own, 1.0)).collect();
            for (own, other) in self.edges.iter().flat_map(|&[from, to]| [(from, to), (to, from)]) {
                sums[own] = (sums[own].0 + fractions[other], sums[own].1 + 1.0);
            }
            fractions = sums.into_iter().map(|(sum, count)| sum / count).collect();
        }
        fractions
    }
}
