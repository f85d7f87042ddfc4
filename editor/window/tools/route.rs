//! The way that a rope takes from its start, through its eyelets, to its end: its length and a preview of it.

use glam::Vec3;
use halyard_runtime::physics::World;
use halyard_runtime::scene::RopeSpec;

const CURVE_STEPS: u16 = 24;

pub fn length(points: &[Vec3]) -> f32 {
    points.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
}

/// `points`, and between them the corners of the colliders that `rope` must go round.
pub fn round_colliders(world: &World, points: &[Vec3], rope: &RopeSpec) -> Vec<Vec3> {
    // Which of them it meets is its author's choice.
    if rope.colliders.is_some() {
        return points.into();
    }
    let radius = (rope.area / std::f32::consts::PI).sqrt();
    let legs = points.windows(2).flat_map(|leg| world.rope_route([leg[0], leg[1]], radius).into_iter().skip(1));
    points.first().copied().into_iter().chain(legs).collect()
}

/// How far the middle of a rope hangs below its chord, taking it for a parabola.
pub fn sag(span: f32, length: f32) -> f32 {
    (3.0 / 8.0 * length * (length - span).max(0.0)).sqrt().min(length / 2.0)
}

/// Roughly how a rope of `rope_length` hangs, with its slack shared among the legs.
pub fn curve(points: &[Vec3], rope_length: f32) -> Vec<Vec3> {
    let ratio = rope_length / length(points).max(1e-6);
    let leg = |leg: &[Vec3]| {
        let (from, to) = (leg[0], leg[1]);
        let sag = sag(from.distance(to), from.distance(to) * ratio);
        let fractions = (0..=CURVE_STEPS).map(|step| f32::from(step) / f32::from(CURVE_STEPS));
        fractions.map(move |it| from.lerp(to, it) - Vec3::Y * (4.0 * sag * it * (1.0 - it)))
    };
    points.windows(2).flat_map(leg).collect()
}
