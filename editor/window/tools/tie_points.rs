//! Picks a point that a rope can be tied to: on a solid, a marker, a rope, a cloth or a soft body.
//!
//! A point on cloth or a soft body is named by where that material rests, so it is the same however the body lies.

use super::picking::{self, Hit, ParticleReadback};
use crate::window::context::EditorContext;
use crate::window::projection::Projection;
use egui::Pos2;
use glam::Vec3;
use halyard_runtime::physics::GrabPoint;
use std::collections::BTreeMap;

/// In points. Corners are the usual targets, so they draw the pointer from farther than anything else.
const CORNER_RADIUS: f32 = 14.0;
/// Degrees of cloth around a particle, below which it is a corner. One on a straight edge has 180.
const MAX_CORNER_ANGLE: f32 = 155.0;

/// Only authored entities can be tied to. `except` is a rope to look past.
pub fn any(projection: &Projection, editor: &EditorContext, at: Pos2, except: Option<&str>) -> Option<Hit> {
    let is_authored = |hit: &Hit| editor.entity(&hit.entity).is_some();
    let rigid = picking::rigid_or_ropes(projection, editor, at, |rope| Some(rope) != except).filter(is_authored);
    let Some((soft, is_corner)) = material(projection, editor, at).filter(|(hit, _)| is_authored(hit)) else {
        return rigid;
    };
    let Some(rigid) = rigid else { return Some(soft) };
    let gap = |hit: &Hit| projection.project_world(hit.point).map_or(f32::MAX, |it| it.distance(at));
    let is_marker = editor.entity(&rigid.entity).is_some_and(|entity| !entity.has_surface() && entity.rope.is_none());
    let [soft_depth, rigid_depth] = [&soft, &rigid].map(|hit| picking::depth(projection, hit.point));
    let prefers_soft = match (is_corner, is_marker) {
        (true, true) => gap(&soft) < gap(&rigid),
        (false, true) => false,
        // The corner of a sail is often just behind its spar.
        (true, false) => soft_depth < picking::biased_depth(projection, rigid.point, 0.05),
        (false, false) => soft_depth < rigid_depth,
    };
    Some(if prefers_soft { soft } else { rigid })
}

/// A solid or a marker, for a rope to run through.
pub fn eyelet(projection: &Projection, editor: &EditorContext, at: Pos2) -> Option<Hit> {
    picking::rigid(projection, editor, at).filter(|hit| editor.entity(&hit.entity).is_some())
}

/// The material under a point, and whether it is a corner.
fn material(projection: &Projection, editor: &EditorContext, at: Pos2) -> Option<(Hit, bool)> {
    let (ParticleReadback { surface, positions }, nearest) =
        picking::particle_within(projection, editor, at, CORNER_RADIUS)?;
    let (rest, triangles) = (surface.topology.rest_positions(), surface.topology.triangles());
    let hit = |rest: Vec3, point: Vec3| Hit { entity: surface.entity.clone(), spot: GrabPoint::Rest(rest), point };
    let gap = |index: usize| projection.project_world(positions[index]).map_or(f32::MAX, |it| it.distance(at));
    let is_near: Vec<_> = (0..positions.len()).map(|index| gap(index) < CORNER_RADIUS).collect();
    let corners = angles(rest, &triangles, |index| is_near[index]).into_iter().filter(|it| it.1 < MAX_CORNER_ANGLE);
    if let Some(corner) = picking::min_by_score(corners.map(|(index, _)| (gap(index), index))) {
        return Some((hit(rest[corner], positions[corner]), true));
    }
    let probe = picking::probe(projection, at);
    let struck = triangles.iter().filter_map(|triangle| {
        let triangle = triangle.map(|corner| corner as usize);
        let distance = probe.cast_triangle(triangle.map(|corner| positions[corner]))?;
        let point = probe.at(distance);
        let [a, b, c] = triangle.map(|corner| positions[corner] - point);
        let weights = [b.cross(c), c.cross(a), a.cross(b)].map(Vec3::length);
        let sum: Vec3 = triangle.iter().zip(weights).map(|(&corner, weight)| rest[corner] * weight).sum();
        Some((distance, hit(sum / weights.iter().sum::<f32>(), point)))
    });
    let beside = || (gap(nearest) < picking::PICK_RADIUS).then(|| hit(rest[nearest], positions[nearest]));
    Some((picking::min_by_score(struck).or_else(beside)?, false))
}

/// The degrees of cloth around each particle that is `wanted`.
fn angles(rest: &[Vec3], triangles: &[[u32; 3]], wanted: impl Fn(usize) -> bool) -> BTreeMap<usize, f32> {
    let mut angles = BTreeMap::new();
    for &[a, b, c] in triangles {
        for [own, next, last] in [[a, b, c], [b, c, a], [c, a, b]].map(|it| it.map(|corner| corner as usize)) {
            if wanted(own) {
                let angle = (rest[next] - rest[own]).angle_between(rest[last] - rest[own]);
                *angles.entry(own).or_default() += angle.to_degrees();
            }
        }
    }
    angles
}
