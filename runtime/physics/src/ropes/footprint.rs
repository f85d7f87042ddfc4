//! The memory that ropes take.

use super::Ropes;
use super::solver::body_proxy::BodyProxy;
use crate::Footprint;
use glam::DMat3;

/// A particle's inertia, its blocks of the matrix, and its part of the cached pattern.
const SOLVER_BYTES_PER_PARTICLE: usize = 6 * size_of::<DMat3>();

impl Ropes {
    pub fn add_footprint(&self, footprint: &mut Footprint) {
        footprint.own(&self.list);
        footprint.own(&self.names);
        footprint.own(&self.patterns);
        footprint.own(&self.system.elements);
        footprint.own(&self.system.bodies);
        footprint.own(&self.system.constraints);
        footprint.own(&self.system.joints);
        footprint.own_bytes += 2 * self.bodies.len() * size_of::<BodyProxy>();
        for rope in &self.list {
            footprint.own(&rope.chain.particles);
            footprint.own(&rope.chain.segments);
            footprint.own(&rope.eyelets);
            footprint.own(&rope.knots);
            rope.collision.add_footprint(footprint);
            footprint.own_bytes += rope.chain.particles.len() * SOLVER_BYTES_PER_PARTICLE;
        }
    }
}
