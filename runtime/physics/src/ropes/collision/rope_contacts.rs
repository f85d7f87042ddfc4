//! Speculative contacts between the segments of two ropes. They join the ropes' islands, and are solved with them.
//!
//! Segments that already overlap when they are first found, as at a knot or a shared hook, are left to pass.

use super::contacts::{Contact, DEPENETRATION_PER_ROUND, MARGIN};
use crate::TICK_SECONDS;
use crate::math::broad_phase::BroadPhase;
use crate::math::precision::narrow_bounds;
use crate::rigid::ROUND_SECONDS;
use crate::ropes::Ropes;
use crate::ropes::rope::Rope;
use glam::DVec3;
use rapier3d_f64::parry::query::details::closest_points_segment_segment_with_locations_nD;
use rapier3d_f64::prelude::{Aabb, BoundingVolume};

/// Of the sum of their radii: the overlap of a new contact that counts as a knot.
const KNOT_OVERLAP: f64 = 0.1;

#[derive(Clone, Copy)]
pub struct RopeContact {
    /// On the rope that holds it, which is the earlier in the list.
    pub contact: Contact,
    /// The other's index in the list, its segment, and the fraction along that.
    pub rope: usize,
    pub segment: usize,
    pub fraction: f64,
}

impl RopeContact {
    fn key(&self) -> [usize; 3] {
        [self.rope, self.contact.particle, self.segment]
    }
}

impl Ropes {
    /// The broad phase: lists the pairs of ropes that may touch in this tick.
    pub fn find_nearby_ropes(&mut self) {
        let swept = |(index, rope): (usize, &Rope)| {
            let (min, max) = rope.chain.bounds();
            (index, narrow_bounds(Aabb::new(min, max).loosened(rope.reach(TICK_SECONDS.into()))))
        };
        let bounds: Vec<_> = self.list.iter().enumerate().filter(|(_, rope)| rope.collides()).map(swept).collect();
        let (tree, list) = (BroadPhase::new(bounds.clone()), &self.list);
        let meets = |one: &Rope, other: &Rope| one.material.collides_with(&other.name);
        self.nearby_ropes.clear();
        for (index, bounds) in bounds {
            let later = tree.overlapping(bounds).filter(|&other| other > index);
            let later = later.filter(|&other| meets(&list[index], &list[other]) && meets(&list[other], &list[index]));
            self.nearby_ropes.extend(later.map(|other| [index, other]));
        }
        self.nearby_ropes.sort_unstable();
    }

    pub fn find_rope_contacts(&mut self) {
        let mut pairs = self.nearby_ropes.chunk_by(|a, b| a[0] == b[0]).peekable();
        for index in 0..self.list.len() {
            let others = pairs.next_if(|pairs| pairs[0][0] == index).unwrap_or_default();
            let mut found = Vec::new();
            for &[_, other] in others.iter().filter(|pair| pair.iter().all(|&it| !self.list[it].diverged)) {
                self.list[index].add_contacts_with(other, &self.list[other], &mut found);
            }
            found.sort_unstable_by_key(RopeContact::key);
            self.list[index].collision.rope_contacts = found;
        }
    }
}

impl Rope {
    /// How far from its axis it may touch something in some seconds.
    fn reach(&self, seconds: f64) -> f64 {
        self.material.contact_radius() + 0.5 * MARGIN + 1.5 * self.chain.top_speed() * seconds
    }

    fn segment_bounds(&self, index: usize, reach: f64) -> Aabb {
        let [start, end] = [index, index + 1].map(|end| self.chain.particles[end].position);
        Aabb::new(start.min(end) - reach, start.max(end) + reach)
    }

    /// Whether a point of a segment is the nearest part of the rope around it to something in `direction`. A particle
    /// counts as the start of the segment after it.
    fn is_nearest(&self, index: usize, fraction: f64, direction: DVec3) -> bool {
        let is_joined = |other: usize| self.chain.segments.get(other).is_some_and(|segment| !segment.is_gap());
        match fraction {
            0.0 => !is_joined(index.wrapping_sub(1)) || self.chain.span(index - 1).dot(direction) >= 0.0,
            1.0 => !is_joined(index + 1),
            _ => true,
        }
    }

    fn add_contacts_with(&self, number: usize, other: &Self, found: &mut Vec<RopeContact>) {
        let reach = self.reach(ROUND_SECONDS) + other.reach(ROUND_SECONDS);
        let near = |rope: &Self, to: &Self| {
            let (min, max) = to.chain.bounds();
            let segments = (0..rope.chain.segments.len()).filter(|&index| !rope.chain.segments[index].is_gap());
            segments.filter(|&index| rope.segment_bounds(index, reach).intersects(&Aabb::new(min, max))).collect()
        };
        let (own, theirs): (Vec<_>, Vec<_>) = (near(self, other), near(other, self));
        let tree =
            BroadPhase::new(theirs.iter().map(|&it| (it, narrow_bounds(other.segment_bounds(it, 0.0)))).collect());
        for index in own {
            let segments = tree.overlapping(narrow_bounds(self.segment_bounds(index, reach)));
            found.extend(segments.filter_map(|segment| self.contact_with(index, (number, other, segment), reach)));
        }
    }

    fn contact_with(
        &self,
        index: usize,
        (rope, other, segment): (usize, &Self, usize),
        reach: f64,
    ) -> Option<RopeContact> {
        let ends = |rope: &Self, first: usize| [first, first + 1].map(|end| rope.chain.particles[end].position);
        let ([a, b], [c, d]) = (ends(self, index), ends(other, segment));
        let (own, theirs) = closest_points_segment_segment_with_locations_nD((&a, &b), (&c, &d));
        let [fraction, other_fraction] = [own, theirs].map(|location| location.barycentric_coordinates()[1]);
        let delta = a.lerp(b, fraction) - c.lerp(d, other_fraction);
        let (normal, radii) =
            (delta.try_normalize()?, self.material.contact_radius() + other.material.contact_radius());
        let (gap, olds) = (delta.length() - radii, &self.collision.rope_contacts);
        // As ropes slide, a contact passes from one segment to the next.
        let is_same = |old: &&RopeContact| {
            old.rope == rope && old.contact.particle.abs_diff(index) <= 1 && old.segment.abs_diff(segment) <= 1
        };
        let old =
            olds.iter().filter(is_same).min_by_key(|old| old.key() != [rope, index, segment]).map(|it| it.contact);
        let is_wanted = delta.length() < reach
            && (old.is_some() || gap > -KNOT_OVERLAP * radii)
            && self.is_nearest(index, fraction, -normal)
            && other.is_nearest(segment, other_fraction, normal);
        let (normal_force, friction_force) = old.map_or((0.0, DVec3::ZERO), |it| (it.normal_force, it.friction_force));
        let contact = Contact {
            node: other.node,
            particle: index,
            fraction,
            normal,
            gap: gap.max(-DEPENETRATION_PER_ROUND - normal_force / self.contact_stiffness()),
            travel: DVec3::ZERO,
            friction: self.material.friction.midpoint(other.material.friction),
            normal_force,
            friction_force: friction_force.reject_from_normalized(normal),
        };
        is_wanted.then_some(RopeContact { contact, rope, segment, fraction: other_fraction })
    }
}
