//! Buckles slack rope that lies on a surface.
//!
//! Segments resist only tension, so a rope that falls on its own end, or recoils along itself, would collapse to a
//! point. A real one buckles sideways. This moves particles along the surface and changes no velocity, so it adds no
//! kinetic energy.

use super::contacts::Contact;
use crate::ropes::chain::Chain;
use glam::{DVec2, DVec3};

/// The fraction of its rest length under which a segment counts as bunched.
const BUNCHED_FRACTION: f64 = 0.9;
/// Metres that a particle is moved in a round, at most.
const MAX_STEP: f64 = 0.002;
/// Radians between the directions in which neighbours buckle, which lays a pile in loops.
const BUCKLE_ANGLE: f64 = 0.9;

impl Chain {
    /// `contacts` are the last round's.
    pub fn buckle_slack(&mut self, contacts: &[Contact]) {
        for &Contact { particle, fraction, normal_force, normal, .. } in contacts {
            if normal_force > 0.0 && fraction == 0.0 && particle < self.particles.len() {
                self.buckle(particle, normal, contacts);
            }
        }
    }

    fn buckle(&mut self, index: usize, normal: DVec3, contacts: &[Contact]) {
        let here = self.particles[index].position;
        let neighbours =
            [(index.wrapping_sub(1), index.wrapping_sub(1)), (index, index + 1)].map(|(segment, other)| {
                let segment = self.segments.get(segment).filter(|segment| !segment.is_gap())?;
                Some((self.particles[other].position, segment.rest_length()))
            });
        let (mut direction, mut shortfall) = (DVec3::ZERO, 0.0);
        for (other, rest) in neighbours.into_iter().flatten() {
            let short = (BUNCHED_FRACTION * rest - here.distance(other)).max(0.0);
            direction += (here - other).normalize_or_zero() * short;
            shortfall += short;
        }
        if shortfall < MAX_STEP {
            return;
        }
        // Collinear neighbours give no sideways direction, so one is chosen from the particle's index.
        let (first, second) = normal.any_orthonormal_pair();
        let sideways = DVec2::from(libm::sincos(BUCKLE_ANGLE * index as f64)) * (0.5 * shortfall);
        direction = direction.reject_from_normalized(normal) + first * sideways.x + second * sideways.y;
        let mut moved = here + direction.normalize_or_zero() * MAX_STEP.min(0.25 * shortfall);
        for (other, rest) in neighbours.into_iter().flatten() {
            moved = other + (moved - other).clamp_length_max(rest.max(here.distance(other)));
        }
        let shift = (moved - here).reject_from_normalized(normal);
        let is_blocked =
            |contact: &Contact| contact.particle == index && contact.gap + contact.normal.dot(shift) < -0.1 * MAX_STEP;
        if !contacts.iter().any(|contact| contact.normal != normal && is_blocked(contact)) {
            self.particles[index].position += shift;
        }
    }
}
