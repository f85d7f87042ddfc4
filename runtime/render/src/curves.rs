//! The centre lines of tubes: a spline for a rope, a helix for a spring, and the loose fibres of a broken end.

use glam::{Vec2, Vec3, vec3};
use std::f32::consts::TAU;

/// A position on a centre line, and its distance along the unstretched material.
pub type CurvePoint = (Vec3, f32);

/// The target for the angle between consecutive segments of a drawn rope, in radians.
const MAX_TURN: f32 = 0.1;
const POINTS_PER_TURN: f32 = 16.0;

/// A unit vector perpendicular to `axis`. It is continuous except near one oblique axis, which scenes are unlikely to
/// use.
pub fn perpendicular(axis: Vec3) -> Vec3 {
    vec3(0.36, 0.48, -0.8).reject_from_normalized(axis).try_normalize().unwrap_or_else(|| axis.any_orthonormal_vector())
}

/// The unit tangent at a point of a line: the bisector of the two segments that meet there.
pub fn tangent_at(line: &[CurvePoint], index: usize) -> Option<Vec3> {
    let [before, here, after] = [index.saturating_sub(1), index, (index + 1).min(line.len() - 1)].map(|at| line[at].0);
    ((here - before).normalize_or_zero() + (after - here).normalize_or_zero()).try_normalize()
}

/// A Hermite spline through `points`. A segment curves only as much as both of its end tangents agree, so a taut rope
/// stays straight up to the kink where a load hangs. Each segment has `steps` subdivisions, or as many as its bend
/// needs.
pub fn spline(points: &[CurvePoint], steps: Option<f32>) -> Vec<CurvePoint> {
    let mut line = Vec::with_capacity(2 * points.len());
    for (index, pair) in points.windows(2).enumerate() {
        let ((start, from), (end, to)) = (pair[0], pair[1]);
        let (chord, length) = (end - start).normalize_and_length();
        let [leaving, arriving] =
            [index, index + 1].map(|at| tangent_at(points, at).map_or(Vec3::ZERO, |it| it - chord));
        let max_bow = 2.0 * leaving.length().min(arriving.length());
        let [leaving, arriving] = [leaving, arriving].map(|bow| bow.clamp_length_max(max_bow));
        let steps = steps.unwrap_or(((leaving.length() + arriving.length()) / MAX_TURN).ceil().clamp(1.0, 12.0));
        line.extend((0..steps as u32).map(|step| {
            let fraction = step as f32 / steps;
            let bow = (leaving * (1.0 - fraction) - arriving * fraction) * (fraction * (1.0 - fraction) * length);
            (start.lerp(end, fraction) + bow, from + (to - from) * fraction)
        }));
    }
    line.extend(points.last());
    line
}

/// A coil with a straight lead at each end. Its number of turns comes from the rest length, so they spread as it
/// stretches.
pub fn helix((start, from): CurvePoint, (end, to): CurvePoint, wire_radius: f32) -> Vec<CurvePoint> {
    let rest_length = (to - from).abs();
    let radius = (0.06 * rest_length).clamp(3.0 * wire_radius, 12.0 * wire_radius);
    let turns = (rest_length / radius).clamp(3.0, 60.0);
    let axis = (end - start).normalize_or(Vec3::Y);
    let side = perpendicular(axis);
    let steps = (turns * POINTS_PER_TURN).ceil();
    let coil = (0..=steps as u32).map(|step| {
        let fraction = step as f32 / steps;
        let around =
            Vec2::from_angle(TAU * turns * fraction) * radius * (3.0 * turns * fraction.min(1.0 - fraction)).min(1.0);
        let along = 0.08 + 0.84 * fraction;
        (start.lerp(end, along) + side * around.x + axis.cross(side) * around.y, from + (to - from) * along)
    });
    [(start, from)].into_iter().chain(coil).chain([(end, to)]).collect()
}

/// The loose strands and yarns at the broken `end` of a rope, each with its radius as a fraction of the rope's.
pub fn frayed_end(
    (end, distance): CurvePoint,
    outward: Vec3,
    radius: f32,
) -> impl Iterator<Item = (Vec<CurvePoint>, f32)> {
    let side = perpendicular(outward);
    (0..11).map(move |index| {
        // Multiples of an irrational number scatter evenly, and identically in every frame.
        let scatter = |step: f32| (index as f32 * step).fract();
        let (turn, fraction) = if index < 3 { (index as f32 / 3.0, 0.55) } else { (scatter(0.618), 0.17) };
        let (length, splay) = (radius * (6.0 + 6.0 * scatter(0.755)), radius * (1.5 + 3.0 * scatter(0.57)));
        let point = |step: u8| {
            let out = f32::from(step) / 5.0;
            let around = Vec2::from_angle(TAU * (turn + 0.15 * out)) * (0.45 * radius + splay * out * out);
            let along = length * out - radius;
            (end + outward * along + side * around.x + outward.cross(side) * around.y, distance + along)
        };
        ((0..=5).map(point).collect(), fraction)
    })
}
