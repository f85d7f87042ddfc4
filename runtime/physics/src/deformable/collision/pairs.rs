//! The broad phase among cloths and soft bodies: which pairs may touch in a tick, including a body with itself.

use crate::deformable::body::Deformable;
use crate::deformable::solver::records::CollisionPair;
use crate::math::broad_phase::BroadPhase;
use glam::{Vec3, vec3};

/// In metres. Layers need some room between them to be told apart.
const MIN_SEPARATION: f32 = 2e-4;
/// Two bodies are paired within this many metres beyond their own travel.
const MARGIN: f32 = 0.1;
/// Of its separation from itself: how far a substep's collisions may take a particle from its predicted path.
const PATH_MARGIN: f32 = 0.25;

impl Deformable {
    /// Whether its `colliders` allow an entity.
    pub fn collides_with(&self, name: &str) -> bool {
        self.spec().colliders().is_none_or(|names| names.iter().any(|listed| listed == name))
    }

    /// Between its own layers. A fold cannot be rounder than its particles are apart.
    fn own_separation(&self) -> f32 {
        self.spec().thickness().max(MIN_SEPARATION).min(self.topology.spacing.min_element())
    }

    pub fn path_margin(&self) -> f32 {
        PATH_MARGIN * self.own_separation()
    }
}

/// Sorted, and each with the lower index first.
pub fn find(bodies: &[Deformable]) -> Vec<[usize; 2]> {
    let present = || bodies.iter().enumerate().filter(|(_, body)| !body.diverged);
    let mut pairs: Vec<_> = present().filter(|(_, it)| it.spec().self_collision()).map(|(it, _)| [it; 2]).collect();
    let sociable = present().filter(|(_, body)| body.spec().colliders().is_none_or(|names| !names.is_empty()));
    let bounds: Vec<_> = sociable.map(|(index, body)| (index, body.swept_bounds(MARGIN))).collect();
    let tree = BroadPhase::new(bounds.clone());
    for (index, bounds) in bounds {
        let (body, later) = (&bodies[index], tree.overlapping(bounds).filter(|&other| other > index));
        let meets = |other: &Deformable| body.collides_with(&other.name) && other.collides_with(&body.name);
        pairs.extend(later.filter(|&other| meets(&bodies[other])).map(|other| [index, other]));
    }
    pairs.sort_unstable();
    pairs
}

pub fn record(indices: [usize; 2], bodies: &[Deformable]) -> CollisionPair {
    let [first, second] = indices.map(|index| &bodies[index]);
    let separation = match indices[0] == indices[1] {
        true => first.own_separation(),
        false => first.spec().thickness().midpoint(second.spec().thickness()).max(MIN_SEPARATION),
    };
    let origin_offset = second.origin - first.origin;
    // Bodies with one centre may part in any direction that is no plane of symmetry.
    let (away, any) = (first.center() - second.center() - origin_offset, vec3(0.36, 0.8, 0.48));
    CollisionPair {
        origin_offset,
        separation,
        away: (away + separation * any).normalize_or(Vec3::Y),
        friction: first.friction().midpoint(second.friction()),
        bodies: indices.map(|index| index as u32),
        reach: separation - first.path_margin() - second.path_margin(),
        ..CollisionPair::default()
    }
}
