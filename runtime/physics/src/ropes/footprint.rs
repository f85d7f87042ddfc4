//! The memory that ropes take.

use super::Ropes;
use super::bodies::BodyCopy;
use crate::Footprint;
use glam::DMat3;

/// For each particle of an island: its inertia, its blocks of the matrix, and its part of the plan.
const SOLVING_BYTES: usize = 6 * size_of::<DMat3>();

impl Ropes {
    pub fn weigh(&self, footprint: &mut Footprint) {
        footprint.own(&self.list);
        footprint.own(&self.names);
        footprint.own(&self.plans);
        footprint.own(&self.system.elements);
        footprint.own(&self.system.bodies);
        footprint.own(&self.system.links);
        footprint.own(&self.system.braces);
        footprint.own_bytes += 2 * self.bodies.len() * size_of::<BodyCopy>();
        for rope in &self.list {
            footprint.own(&rope.particles);
            footprint.own(&rope.segments);
            footprint.own(&rope.contacts);
            footprint.own(&rope.nearby);
            footprint.own_bytes += rope.particles.len() * SOLVING_BYTES;
        }
    }
}
