//! One stroke. Each particle goes towards its target by the most that the brush has covered it, so the result depends on
//! the path alone, and not on the frame rate or the speed of the hand.

use super::canvas::Canvas;
use super::settings::{Mode, Settings};
use crate::window::painted_map::PaintedMap;
use glam::Vec3;

/// The fraction of the radius within which the brush has its full strength.
const CORE: f32 = 0.5;

/// A point of the cloth.
#[derive(Clone, Copy)]
pub struct Spot {
    pub rest: Vec3,
    pub world: Vec3,
}

pub struct Stroke {
    pub mode: Mode,
    pub before: PaintedMap,
    starts: Vec<f32>,
    targets: Vec<f32>,
    coverage: Vec<f32>,
    pub first: Option<Spot>,
    pub last: Option<Spot>,
}

impl Stroke {
    pub fn begin(canvas: &mut Canvas, mode: Mode, value: f32, radius: f32) -> Self {
        let (before, count) = (canvas.map.clone(), canvas.positions.len());
        let targets = if mode == Mode::Smooth {
            canvas.smoothed(radius)
        } else {
            canvas.map.include(value);
            vec![canvas.map.fraction_of(value); count]
        };
        let starts = canvas.map.fractions.clone();
        Self { mode, before, starts, targets, coverage: vec![0.0; count], first: None, last: None }
    }

    pub fn fill(&mut self, canvas: &mut Canvas, strength: f32) {
        self.coverage.fill(1.0);
        self.apply(canvas, strength);
    }

    pub fn extend_to(&mut self, spot: Spot, canvas: &mut Canvas, settings: &Settings) {
        let first = *self.first.get_or_insert(spot);
        // Across the edge of a fold, the pointer jumps to a distant part of the cloth, and paints nothing in between.
        let is_near =
            |last: &Spot| last.rest.distance(spot.rest) < 1.5 * last.world.distance(spot.world) + settings.radius;
        let from = self.last.replace(spot).filter(is_near).unwrap_or(spot).rest;
        for (coverage, &position) in self.coverage.iter_mut().zip(&canvas.positions) {
            let twin = settings.mirror.map_or(position, |axis| canvas.mirrored(position, axis));
            *coverage = match self.mode {
                Mode::Gradient => {
                    // Each half takes the gradient of the half in which the stroke ends.
                    let own = if twin.distance(spot.rest) < position.distance(spot.rest) { twin } else { position };
                    along([first.rest, spot.rest], own)
                }
                Mode::Paint | Mode::Smooth => {
                    let gap = |point: Vec3| from.lerp(spot.rest, along([from, spot.rest], point)).distance(point);
                    coverage.max(falloff(gap(position).min(gap(twin)) / settings.radius))
                }
            };
        }
        self.apply(canvas, settings.strength);
    }

    fn apply(&self, canvas: &mut Canvas, strength: f32) {
        for (particle, fraction) in canvas.map.fractions.iter_mut().enumerate() {
            let weight = self.coverage[particle] * strength;
            *fraction = self.starts[particle] * (1.0 - weight) + self.targets[particle] * weight;
        }
    }
}

/// The fraction of a segment that is nearest to a point.
fn along([from, to]: [Vec3; 2], point: Vec3) -> f32 {
    ((point - from).dot(to - from) / from.distance_squared(to).max(1e-12)).clamp(0.0, 1.0)
}

/// At a distance in radii.
fn falloff(distance: f32) -> f32 {
    let inside = ((1.0 - distance) / (1.0 - CORE)).clamp(0.0, 1.0);
    inside * inside * (3.0 - 2.0 * inside)
}
