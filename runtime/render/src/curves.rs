//! The centre lines that strands are drawn along: a spline for a rope, a helix for a spring, and the tuft at a break.

use glam::{Vec2, Vec3, vec3};
use std::f32::consts::TAU;

/// A place on a centre line, and its unstretched distance along the material.
pub type Station = (Vec3, f32);

/// The most that a drawn rope turns from one station to the next, in radians.
const SMOOTH_TURN: f32 = 0.1;
const STATIONS_PER_COIL: f32 = 16.0;

/// A direction across `axis`. It turns smoothly with it, except about one slanted direction that nothing is built along.
pub fn across(axis: Vec3) -> Vec3 {
    vec3(0.36, 0.48, -0.8).reject_from_normalized(axis).try_normalize().unwrap_or_else(|| axis.any_orthonormal_vector())
}

/// The direction of a line at one of its stations: midway between those of the two stretches that meet there.
pub fn heading(line: &[Station], index: usize) -> Option<Vec3> {
    let [before, here, after] = [index.saturating_sub(1), index, (index + 1).min(line.len() - 1)].map(|at| line[at].0);
    ((here - before).normalize_or_zero() + (after - here).normalize_or_zero()).try_normalize()
}

/// A Hermite spline through `points`. A stretch bows only as far as both of its ends agree, so that a taut rope stays
/// straight up to the kink at which a load hangs. Each stretch takes `steps`, or else as many as its bend needs.
pub fn spline(points: &[Station], steps: Option<f32>) -> Vec<Station> {
    let mut line = Vec::with_capacity(2 * points.len());
    for (index, pair) in points.windows(2).enumerate() {
        let ((start, from), (end, to)) = (pair[0], pair[1]);
        let (chord, length) = (end - start).normalize_and_length();
        let [leaving, arriving] = [index, index + 1].map(|at| heading(points, at).map_or(Vec3::ZERO, |it| it - chord));
        let most = 2.0 * leaving.length().min(arriving.length());
        let [leaving, arriving] = [leaving, arriving].map(|bow| bow.clamp_length_max(most));
        let steps = steps.unwrap_or(((leaving.length() + arriving.length()) / SMOOTH_TURN).ceil().clamp(1.0, 12.0));
        line.extend((0..steps as u32).map(|step| {
            let share = step as f32 / steps;
            let bow = (leaving * (1.0 - share) - arriving * share) * (share * (1.0 - share) * length);
            (start.lerp(end, share) + bow, from + (to - from) * share)
        }));
    }
    line.extend(points.last());
    line
}

/// A coil of `wire` radius with a straight lead at each end. Its turns are counted from the unstretched length, so
/// that they open and close as it works.
pub fn helix((start, from): Station, (end, to): Station, wire: f32) -> Vec<Station> {
    let rest_length = (to - from).abs();
    let radius = (0.06 * rest_length).clamp(3.0 * wire, 12.0 * wire);
    let turns = (rest_length / radius).clamp(3.0, 60.0);
    let axis = (end - start).normalize_or(Vec3::Y);
    let side = across(axis);
    let steps = (turns * STATIONS_PER_COIL).ceil();
    let coil = (0..=steps as u32).map(|step| {
        let share = step as f32 / steps;
        let around = Vec2::from_angle(TAU * turns * share) * radius * (3.0 * turns * share.min(1.0 - share)).min(1.0);
        let along = 0.08 + 0.84 * share;
        (start.lerp(end, along) + side * around.x + axis.cross(side) * around.y, from + (to - from) * along)
    });
    [(start, from)].into_iter().chain(coil).chain([(end, to)]).collect()
}

/// The unlaid strands and loose yarns at the broken `end` of a rope, each with its share of the rope's `radius`.
pub fn tuft((end, distance): Station, outward: Vec3, radius: f32) -> impl Iterator<Item = (Vec<Station>, f32)> {
    let side = across(outward);
    (0..11).map(move |index| {
        // Multiples of an irrational number scatter evenly, and alike in every frame.
        let scatter = |step: f32| (index as f32 * step).fract();
        let (turn, share) = if index < 3 { (index as f32 / 3.0, 0.55) } else { (scatter(0.618), 0.17) };
        let (length, splay) = (radius * (6.0 + 6.0 * scatter(0.755)), radius * (1.5 + 3.0 * scatter(0.57)));
        let station = |step: u8| {
            let out = f32::from(step) / 5.0;
            let around = Vec2::from_angle(TAU * (turn + 0.15 * out)) * (0.45 * radius + splay * out * out);
            let along = length * out - radius;
            (end + outward * along + side * around.x + outward.cross(side) * around.y, distance + along)
        };
        ((0..=5).map(station).collect(), share)
    })
}
