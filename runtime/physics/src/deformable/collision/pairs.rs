//! The broad phase among cloths and soft bodies: which pairs may touch in a tick, including a body with itself, and how
//! often their BVHs are queried.

use super::primitives::is_coarse;
use crate::TICK_SECONDS;
use crate::deformable::body::{Deformable, Kind};
use crate::deformable::solver::records::{CollisionPair, KinematicShape, MAX_PAIRS};
use crate::deformable::substeps::{ContactDemand, ContactSurface};
use crate::math::broad_phase::BroadPhase;

/// In metres. Layers need some room between them to be told apart.
pub const MIN_SEPARATION: f32 = 0.002;
/// Two bodies are paired within this many metres beyond their own travel.
const MARGIN: f32 = 0.1;
/// The speed, in m/s, that a body at rest may gain in a tick.
const MIN_SPEED: f32 = 0.3;
/// How far the fastest particle may travel between queries.
const THICKNESSES_PER_QUERY: f32 = 3.0;
const MAX_QUERIES_PER_TICK: u32 = 16;

/// For each body, the indices of those that it may touch.
pub fn find(bodies: &[Deformable]) -> Vec<Vec<usize>> {
    let mut paired = vec![Vec::new(); bodies.len()];
    if !bodies.iter().any(|body| body.spec().self_collision()) {
        return paired;
    }
    let present = bodies.iter().enumerate().filter(|(_, body)| !body.diverged);
    let mut sorted: Vec<_> = present.map(|(index, body)| (index, body.swept_bounds(MARGIN))).collect();
    sorted.sort_by(|(_, first), (_, second)| first.mins.x.total_cmp(&second.mins.x));
    let tree = BroadPhase::new(sorted.iter().map(|(_, bounds)| *bounds).enumerate().collect());
    for (rank, (index, bounds)) in sorted.iter().enumerate() {
        let mut later: Vec<_> = tree.overlapping(*bounds).filter(|&other| other >= rank).collect();
        later.sort_unstable();
        for (other, _) in later.into_iter().map(|rank| &sorted[rank]) {
            let is_enabled = bodies[*index].spec().self_collision() || bodies[*other].spec().self_collision();
            let has_room = [*index, *other].iter().all(|&body| paired[body].len() < MAX_PAIRS);
            if is_enabled && has_room {
                paired[*index].push(*other);
                paired[*other].extend((other != index).then_some(*index));
            }
        }
    }
    paired
}

pub fn record(body: &Deformable, other_index: usize, other: &Deformable) -> CollisionPair {
    CollisionPair {
        origin_offset: other.origin - body.origin,
        body: other_index as u32,
        separation: body.spec().thickness().midpoint(other.spec().thickness()).max(MIN_SEPARATION),
        friction: body.friction().midpoint(other.friction()),
        ..CollisionPair::default()
    }
}

/// How far the fastest thing nearby may knock anything off its predicted path in `seconds`.
pub fn query_margin<'a>(
    body: &'a Deformable,
    others: impl Iterator<Item = &'a Deformable>,
    shapes: &[KinematicShape],
    seconds: f32,
) -> f32 {
    let speeds = others.chain([body]).map(Deformable::max_speed);
    let max_speed = speeds.chain(shapes.iter().map(|shape| shape.velocity.length())).fold(MIN_SPEED, f32::max);
    (0.5 * max_speed * seconds).min(2.0 * body.topology.spacing.max_element())
}

/// The substeps for which a list of candidates stays valid.
pub fn query_interval(body: &Deformable, substeps: u32) -> u32 {
    let allowed = THICKNESSES_PER_QUERY * body.spec().thickness().max(MIN_SEPARATION);
    let travel = body.max_speed() * TICK_SECONDS;
    substeps.div_ceil(((travel / allowed).ceil() as u32).clamp(1, MAX_QUERIES_PER_TICK))
}

pub fn contact_demand(body: &Deformable) -> ContactDemand {
    let surface = match body.kind {
        Kind::SoftBody(_) => ContactSurface::SoftBody,
        Kind::Cloth(_) if is_coarse(body) => ContactSurface::CoarseCloth,
        Kind::Cloth(_) => ContactSurface::FineCloth,
    };
    ContactDemand { surface, max_speed: body.max_speed(), thickness: body.spec().thickness() }
}
