//! Ends that keep their direction. A clamp is the half of a bend that lies between the end's fitting and the first
//! segment, which is a spring from that segment's far particle to where it would be if it were straight.

use super::rope::{Rope, Target};
use crate::hierarchy::Hierarchy;
use glam::DVec3;

/// A rope that is no longer than this many times the distance between its ends leaves them along that line.
const TAUT_RATIO: f64 = 1.001;

pub struct Clamp {
    pub particle: usize,
    /// From the end to that particle's place, in the space of the entity that holds it.
    pub reach: DVec3,
    pub stiffness: f64,
}

impl Rope {
    /// Gives each clamped end that has no direction yet the one that it has now.
    pub fn set_clamps(&mut self, hierarchy: &Hierarchy) {
        let (chain, last) = (&self.chain, self.chain.segments.len());
        let chord = chain.particles[last].position - chain.particles[0].position;
        let is_straight = chain.length() <= TAUT_RATIO * chord.length();
        let directions = if is_straight { [chord, -chord] } else { [chain.span(0), -chain.span(last - 1)] };
        for (attachment, direction) in self.attachments.iter_mut().zip(directions) {
            let Some(attachment) = attachment else { continue };
            let Target::Node(node) = attachment.target else { continue };
            let present = || (hierarchy.nodes[node].precise_start.rotation.inverse() * direction).try_normalize();
            attachment.direction = if self.material.is_clamped { attachment.direction.or_else(present) } else { None };
        }
    }

    pub fn clamp(&self, side: usize) -> Option<Clamp> {
        let (direction, last) = (self.attachments[side].as_ref()?.direction?, self.chain.segments.len() - 1);
        let (segment, particle) = [(0, 1), (last, last)][side];
        let length = self.chain.segments[segment].rest_length();
        let stiffness = 2.0 * self.material.bending_stiffness / (length * length * length);
        Some(Clamp { particle, reach: direction * length, stiffness })
    }
}
