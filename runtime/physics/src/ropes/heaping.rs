//! Spreads slack rope that lies on a surface.
//!
//! A segment only pulls, so a rope that falls on its own end, or recoils along itself, would shrink to a point. A real one
//! buckles sideways. This moves particles along the surface and changes no velocity, so it adds no energy of motion.

use super::contacts::Contact;
use super::rope::Rope;
use glam::{DVec2, DVec3};

/// The share of its rest length under which a segment counts as bunched.
const BUNCHED: f64 = 0.9;
/// Metres that a particle is moved in a round, at most.
const STEP: f64 = 0.002;
/// The angle, in radians, between the ways that neighbours buckle. It lays a heap in loops.
const TURN: f64 = 0.9;

impl Rope {
    /// Goes by the last round's contacts.
    pub fn spread_heaps(&mut self) {
        if self.has_riders {
            return;
        }
        for index in 0..self.contacts.len() {
            let Contact { particle, share, push, normal, .. } = self.contacts[index];
            if push > 0.0 && share == 0.0 && particle < self.particles.len() {
                self.buckle(particle, normal);
            }
        }
    }

    fn buckle(&mut self, index: usize, normal: DVec3) {
        let here = self.particles[index].position;
        let neighbours =
            [(index.wrapping_sub(1), index.wrapping_sub(1)), (index, index + 1)].map(|(segment, other)| {
                let segment = self.segments.get(segment).filter(|segment| !segment.is_parted())?;
                Some((self.particles[other].position, segment.rest_length()))
            });
        let (mut way, mut lack) = (DVec3::ZERO, 0.0);
        for (other, rest) in neighbours.into_iter().flatten() {
            let short = (BUNCHED * rest - here.distance(other)).max(0.0);
            way += (here - other).normalize_or_zero() * short;
            lack += short;
        }
        if lack < STEP {
            return;
        }
        // Pushed from both sides in one line, it has no way of its own to go.
        let (first, second) = normal.any_orthonormal_pair();
        let aside = DVec2::from(libm::sincos(TURN * index as f64)) * (0.5 * lack);
        way = way.reject_from_normalized(normal) + first * aside.x + second * aside.y;
        let mut moved = here + way.normalize_or_zero() * STEP.min(0.25 * lack);
        for (other, rest) in neighbours.into_iter().flatten() {
            moved = other + (moved - other).clamp_length_max(rest.max(here.distance(other)));
        }
        let shift = (moved - here).reject_from_normalized(normal);
        let is_blocked =
            |contact: &Contact| contact.particle == index && contact.gap + contact.normal.dot(shift) < -0.1 * STEP;
        if !self.contacts.iter().any(|contact| contact.normal != normal && is_blocked(contact)) {
            self.particles[index].position += shift;
        }
    }
}
