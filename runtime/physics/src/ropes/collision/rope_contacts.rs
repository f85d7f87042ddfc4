//! Speculative contacts between segments, of two ropes or of one. They join the ropes' islands, and are solved with them.
//!
//! Segments that already overlap when they are first found, as at a shared hook, are left to pass.

use super::contacts::{Contact, DEPENETRATION_PER_ROUND, MARGIN};
use super::segment_tree::SegmentTree;
use crate::TICK_SECONDS;
use crate::math::broad_phase::BroadPhase;
use crate::math::precision::narrow_bounds;
use crate::rigid::ROUND_SECONDS;
use crate::ropes::Ropes;
use crate::ropes::chain::{Chain, Particle};
use crate::ropes::rope::Rope;
use glam::DVec3;
use rapier3d_f64::parry::query::details::closest_points_segment_segment_with_locations_nD;
use rapier3d_f64::prelude::{Aabb, BoundingVolume};
use std::cell::OnceCell;
use std::f64::consts::PI;

/// Of the sum of their radii: the overlap of a new contact that counts as a tie.
const TIE_OVERLAP: f64 = 0.1;
/// The same for one beside an older contact, where a tie may be what holds the segments together.
const HELD_OVERLAP: f64 = 0.5;
/// Radians. A rope whose segments all lie within this of one direction cannot touch itself.
const MAX_OPEN_SPREAD: f64 = 1.2;
/// Radians by which the directions of two knotted ropes must differ, for them to meet only at their knot.
const MIN_KNOT_ANGLE: f64 = 0.1;
/// Steps of conservative advancement, after which two segments are assumed to meet.
const MAX_ADVANCES: usize = 8;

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

/// The directions of a rope's segments: an axis, and the greatest angle from it.
#[derive(Clone, Copy)]
struct Cone(DVec3, f64);

impl Cone {
    fn of(chain: &Chain) -> Self {
        let axis = (chain.particles[chain.segments.len()].position - chain.particles[0].position).normalize_or_zero();
        let cosines = (0..chain.segments.len()).map(|index| chain.span(index).normalize_or_zero().dot(axis));
        Self(axis, libm::acos(cosines.fold(1.0, f64::min).max(-1.0)))
    }

    /// Whether two curves in these cones, which share a point, can share no other.
    fn diverges_from(self, other: Self) -> bool {
        libm::acos(self.0.dot(other.0).abs().min(1.0)) > self.1 + other.1 + MIN_KNOT_ANGLE
    }
}

impl Ropes {
    /// The broad phase: lists the pairs of ropes that may touch in this tick. Each is paired with itself too.
    pub fn find_nearby_ropes(&mut self) {
        let swept = |(index, rope): (usize, &Rope)| {
            let (min, max) = rope.chain.bounds();
            let reach = rope.reach() + 1.5 * rope.chain.top_speed() * f64::from(TICK_SECONDS);
            (index, narrow_bounds(Aabb::new(min, max).loosened(reach)))
        };
        let bounds: Vec<_> = self.list.iter().enumerate().filter(|(_, rope)| rope.collides()).map(swept).collect();
        let (tree, list) = (BroadPhase::new(bounds.clone()), &self.list);
        let meet = |one: &Rope, other: &Rope| one.material.collides_with(&other.name);
        self.nearby_ropes.clear();
        for (index, bounds) in bounds {
            let later = tree.overlapping(bounds).filter(|&other| other > index);
            let later = later.filter(|&other| meet(&list[index], &list[other]) && meet(&list[other], &list[index]));
            self.nearby_ropes.extend(later.chain([index]).map(|other| [index, other]));
        }
        self.nearby_ropes.sort_unstable();
    }

    pub fn find_rope_contacts(&mut self) {
        let list = &self.list;
        let shapes: Vec<_> = list.iter().map(|_| (OnceCell::new(), OnceCell::new())).collect();
        let cone = |index: usize| *shapes[index].0.get_or_init(|| Cone::of(&list[index].chain));
        let tree =
            |index: usize| shapes[index].1.get_or_init(|| SegmentTree::new(&list[index].chain, list[index].reach()));
        let knots = |from: usize, to: usize| list[from].knots.iter().any(|it| it.rope == to && it.gap == DVec3::ZERO);
        let mut found = vec![Vec::new(); list.len()];
        for &[index, other] in self.nearby_ropes.iter().filter(|pair| pair.iter().all(|&it| !list[it].diverged)) {
            let mut report = |own: usize, theirs: usize| {
                found[index].extend(list[index].contact_with(own, (other, &list[other], theirs)));
            };
            if index == other {
                if cone(index).1 > MAX_OPEN_SPREAD {
                    tree(index).own_overlaps(&mut report);
                }
            } else if !((knots(index, other) || knots(other, index)) && cone(index).diverges_from(cone(other))) {
                tree(index).overlaps_with(tree(other), &mut report);
            }
        }
        for (rope, mut found) in self.list.iter_mut().zip(found) {
            found.sort_unstable_by_key(RopeContact::key);
            rope.collision.rope_contacts = found;
        }
    }
}

/// The fractions along two segments at which they are nearest, and the vector from the second to the first there.
pub fn nearest([a, b, c, d]: [DVec3; 4]) -> ([f64; 2], DVec3) {
    let (own, theirs) = closest_points_segment_segment_with_locations_nD((&a, &b), (&c, &d));
    let fractions = [own, theirs].map(|location| location.barycentric_coordinates()[1]);
    (fractions, a.lerp(b, fractions[0]) - c.lerp(d, fractions[1]))
}

/// Whether two segments that are `distance` apart come within `reach` in a round, by conservative advancement. A plane
/// between two that only fly past each other would stop them.
fn may_meet(ends: [&Particle; 4], mut distance: f64, reach: f64) -> bool {
    let pairs = [(0, 2), (0, 3), (1, 2), (1, 3)];
    let speed = pairs.map(|(a, b)| ends[a].velocity.distance_squared(ends[b].velocity)).into_iter().fold(0.0, f64::max);
    let mut time = 0.0;
    for _ in 0..MAX_ADVANCES {
        if distance < reach {
            return true;
        }
        time += (distance - 0.75 * reach) / speed.sqrt();
        if time > ROUND_SECONDS {
            return false;
        }
        distance = nearest(ends.map(|end| end.position + end.velocity * time)).1.length();
    }
    true
}

impl Rope {
    /// How far from its axis it may touch something in a round, beyond what its velocity predicts.
    fn reach(&self) -> f64 {
        self.material.contact_radius() + 0.5 * MARGIN
    }

    /// Whether a point of a segment is the nearest part of the rope around it to something in `direction`. A particle
    /// counts as the start of the segment after it.
    fn is_nearest(&self, index: usize, fraction: f64, direction: DVec3) -> bool {
        match fraction {
            0.0 => !self.chain.is_whole(index.wrapping_sub(1)) || self.chain.span(index - 1).dot(direction) >= 0.0,
            1.0 => !self.chain.is_whole(index + 1),
            _ => true,
        }
    }

    /// Whether a point of a segment is all but at a tied end or an eyelet, where no contact could move it.
    fn is_held_at(&self, index: usize, fraction: f64) -> bool {
        let particle = index + usize::from(fraction > 0.5);
        let is_end = |side: usize| self.attachments[side].is_some() && particle == self.chain.end_particle(side);
        fraction.min(1.0 - fraction) < 0.1 && (is_end(0) || is_end(1) || self.chain.eyelets.contains(&particle))
    }

    /// As ropes slide, a contact passes from one segment to the next.
    fn last_contact(&self, [rope, index, segment]: [usize; 3]) -> Option<Contact> {
        let olds = &self.collision.rope_contacts;
        let olds = &olds[olds.partition_point(|old| old.key() < [rope, index.saturating_sub(1), 0])..];
        let near = olds.iter().take_while(|old| old.key() < [rope, index + 2, 0]);
        let same = near.filter(|old| old.segment.abs_diff(segment) <= 1);
        same.min_by_key(|old| old.key() != [rope, index, segment]).map(|old| old.contact)
    }

    fn contact_with(&self, index: usize, (rope, other, segment): (usize, &Self, usize)) -> Option<RopeContact> {
        let (own, theirs) = (&self.chain.particles[index..], &other.chain.particles[segment..]);
        let (ends, is_self) = ([&own[0], &own[1], &theirs[0], &theirs[1]], self.node == other.node);
        if is_self && segment == index + 1 {
            return None;
        }
        let ([fraction, other_fraction], delta) = nearest(ends.map(|end| end.position));
        let radii = self.material.contact_radius() + other.material.contact_radius();
        let (normal, gap) = (delta.try_normalize()?, delta.length() - radii);
        let between = other.chain.interpolate((segment, other_fraction)).distance
            - self.chain.interpolate((index, fraction)).distance;
        // The tightest turn that a rope can make is round itself.
        let is_neighbour = is_self && between < 0.5 * PI * radii;
        let is_immovable = self.is_held_at(index, fraction) && other.is_held_at(segment, other_fraction);
        let is_wanted = !(is_neighbour || is_immovable)
            && self.is_nearest(index, fraction, -normal)
            && other.is_nearest(segment, other_fraction, normal)
            && may_meet(ends, delta.length(), self.reach() + other.reach());
        let old = is_wanted.then(|| self.last_contact([rope, index, segment]))?;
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
        let has_hold = |rope: &Self, index: usize| rope.is_held_at(index, 0.0) || rope.is_held_at(index, 1.0);
        let may_be_tied =
            has_hold(self, index) || has_hold(other, segment) || (self.carries_ropes && other.carries_ropes);
        let is_new_tie = old.is_none() && gap < -TIE_OVERLAP * radii;
        (!(is_new_tie || may_be_tied && gap < -HELD_OVERLAP * radii)).then_some(RopeContact {
            contact,
            rope,
            segment,
            fraction: other_fraction,
        })
    }
}
