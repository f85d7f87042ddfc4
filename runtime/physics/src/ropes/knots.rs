//! Knots between ropes that cross, as in a net. One is tied where the straight lines between the ropes' ends pass
//! nearest. If the ropes are apart there, they are drawn together gently.

use super::Ropes;
use super::collision::rope_contacts::nearest;
use crate::hierarchy::Hierarchy;
use crate::rigid::ROUND_SECONDS;
use glam::DVec3;
use std::sync::Arc;

/// In m/s.
const CLOSING_SPEED: f64 = 0.5;

#[derive(Clone)]
pub struct Knot {
    pub name: Arc<str>,
    /// The other rope's index in the list.
    pub rope: usize,
    /// As fractions of this rope's length, and of the other's.
    pub places: [f32; 2],
    /// From the other rope to this one: what is still to be closed.
    pub gap: DVec3,
}

impl Knot {
    pub fn close(&mut self) {
        self.gap = self.gap.move_towards(DVec3::ZERO, CLOSING_SPEED * ROUND_SECONDS);
    }
}

impl Ropes {
    /// Renumbers the knots, and unties those that are no longer listed or whose rope is gone.
    pub(super) fn connect_knots(&mut self, hierarchy: &Hierarchy) {
        for index in 0..self.list.len() {
            let mut knots = std::mem::take(&mut self.list[index].knots);
            knots.retain_mut(|knot| {
                let other = hierarchy.find(&knot.name).and_then(|node| self.index_of(node));
                let is_listed = self.list[index].material.knots.iter().any(|name| **name == *knot.name);
                other.filter(|_| is_listed).map(|other| knot.rope = other).is_some()
            });
            self.list[index].knots = knots;
        }
    }

    /// Ties the knots that are missing, and again those between ropes that have not run. Returns the ropes that have
    /// not run and whose knots have moved, which need a particle at each.
    pub(super) fn tie_knots(&mut self, hierarchy: &Hierarchy) -> Vec<usize> {
        let ends = |ropes: &Self, index: usize| {
            let particles = &ropes.list[index].chain.particles;
            Some([particles.first()?.position, particles.last()?.position])
        };
        let mut moved = Vec::new();
        for index in 0..self.list.len() {
            let rope = &self.list[index];
            let tie = |name: &String| {
                let other = self.index_of(hierarchy.find(name)?)?;
                let old = rope.knots.iter().find(|knot| knot.rope == other);
                if rope.has_run && self.list[other].has_run && old.is_some() {
                    return old.cloned();
                }
                let ([a, b], [c, d]) = (ends(self, index)?, ends(self, other)?);
                let places = nearest([a, b, c, d]).0.map(|fraction| fraction as f32);
                if old.is_none_or(|old| old.places != places) {
                    moved.extend([index, other].into_iter().filter(|&it| !self.list[it].has_run));
                }
                let [here, there] = [(index, places[0]), (other, places[1])].map(|(rope, along)| {
                    let chain = &self.list[rope].chain;
                    chain.interpolate(chain.locate_along(along)).position
                });
                Some(Knot { name: self.list[other].name.clone(), rope: other, places, gap: here - there })
            };
            self.list[index].knots = rope.material.knots.iter().filter_map(tie).collect();
        }
        moved
    }
}
