//! Finds where ropes touch colliders, or could before a round is over, so that nothing passes through between rounds.
//!
//! A contact is a plane that one point of a rope must stay above. It keeps its forces from round to round, which is
//! what lets friction hold without creeping.

use super::building::LASHING;
use super::obstacle::{Obstacle, Probe};
use super::rope::{Rope, Target};
use super::{ROUND_SECONDS, Ropes};
use crate::TICK_SECONDS;
use crate::broad_phase::BroadPhase;
use crate::hierarchy::Hierarchy;
use crate::precision::{narrow_bounds, widen_pose};
use crate::rigid::RigidWorld;
use glam::DVec3;
use rapier3d_f64::prelude::{Aabb, BoundingVolume};
use std::ops::Range;

/// Metres that a rope may move in a round, beyond what its speed foretells.
const MARGIN: f64 = 0.02;
/// Metres a round by which a rope that is found inside a collider is pushed out.
const RECOVERY: f64 = 0.001;

#[derive(Clone, Copy)]
pub struct Contact {
    /// Of the collider.
    pub node: usize,
    pub particle: usize,
    /// Of the way to the next particle.
    pub share: f64,
    pub normal: DVec3,
    /// When the round begins.
    pub gap: f64,
    /// How far the surface moves in the round, unless it is of a dynamic body.
    pub travel: DVec3,
    pub friction: f64,
    /// The forces on the rope: along the normal, and along the surface.
    pub push: f64,
    pub grip: DVec3,
}

impl Contact {
    fn key(&self) -> (usize, usize, bool) {
        (self.node, self.particle, self.share > 0.0)
    }
}

impl Ropes {
    /// Lists the colliders that each rope may meet in this tick.
    pub(super) fn find_nearby(&mut self, hierarchy: &Hierarchy, rigid: &RigidWorld) {
        // rapier's broad phase is as of its last step: it knows neither what is new nor where things are going.
        let everything = std::mem::take(&mut self.colliders_changed);
        let mut unlisted = Vec::new();
        let travel_of = |node: usize| surface_speed(node, hierarchy, rigid) * f64::from(TICK_SECONDS);
        for &index in &hierarchy.lively {
            let Some(collider) = rigid.collider(index) else { continue };
            let (node, travel) = (&hierarchy.nodes[index], travel_of(index));
            let has_jumped = !collider.position().translation.abs_diff_eq(node.precise_start.translation, MARGIN)
                || collider.position().rotation.dot(node.precise_start.rotation).abs() < 0.9999;
            if everything || has_jumped || travel > MARGIN {
                unlisted
                    .push((index, narrow_bounds(collider.shape().compute_aabb(&node.precise_start).loosened(travel))));
            }
        }
        let unlisted = BroadPhase::new(unlisted);
        for rope in &mut self.list {
            let mut nearby = std::mem::take(&mut rope.nearby);
            nearby.clear();
            if rope.collides() {
                let (min, max) = rope.bounds();
                let travel = 1.5 * rope.top_speed() * f64::from(TICK_SECONDS);
                let reach = rope.material.contact_radius() + 2.0 * MARGIN + travel;
                let bounds = Aabb::new(min - reach, max + reach);
                nearby.extend(rigid.colliders_in(bounds));
                nearby.extend(unlisted.meeting(narrow_bounds(bounds)));
                nearby.sort_unstable();
                nearby.dedup();
                // A plane's bounds hold everything.
                let is_close = |node: usize| {
                    let obstacle = Obstacle::at(node, hierarchy.nodes[node].precise_start, rigid);
                    let reach = 0.5 * min.distance(max) + reach + travel_of(node);
                    obstacle.is_some_and(|obstacle| obstacle.probe(0.5 * (min + max)).distance < reach)
                };
                let is_threaded = |node: usize| {
                    let obstacle = Obstacle::at(node, hierarchy.nodes[node].precise_start, rigid);
                    obstacle.is_some_and(|obstacle| rope.is_threaded_through(&obstacle, hierarchy))
                };
                nearby.retain(|&node| rope.meets(node, hierarchy) && is_close(node) && !is_threaded(node));
            }
            rope.nearby = nearby;
        }
    }
}

impl Rope {
    fn collides(&self) -> bool {
        let is_lashing = self.ties.iter().all(Option::is_some) && !self.is_broken && self.authored_length() < LASHING;
        !(self.is_set_aside || self.material.is_spring || is_lashing)
    }

    pub fn meets(&self, node: usize, hierarchy: &Hierarchy) -> bool {
        let body = hierarchy.nodes[node].host.unwrap_or(node);
        self.collides() && self.material.meets(&hierarchy.nodes[node].name) && !self.lashed.contains(&body)
    }

    fn top_speed(&self) -> f64 {
        self.particles.iter().map(|particle| particle.velocity.length_squared()).fold(0.0, f64::max).sqrt()
    }

    /// N/m. A rope at a tenth of strain sinks in by a millimetre at most.
    pub fn contact_stiffness(&self) -> f64 {
        (200.0 * self.material.rigidity).clamp(2e6, 1e8)
    }

    /// The particles that a collider acts on: all but those by a knot that is on it or in it.
    pub fn exposed(&self, obstacle: &Obstacle) -> Range<usize> {
        self.clear_of_knots(obstacle, [true; 2])
    }

    /// Whether it runs right through a dynamic body that it is tied to, as when a jumper starts at the anchor.
    /// Contact would make a stopper knot of the particle on the far side, so the rope is left to slide out.
    fn is_threaded_through(&self, obstacle: &Obstacle, hierarchy: &Hierarchy) -> bool {
        let host = hierarchy.nodes[obstacle.node].host;
        let is_on_host = |target| matches!(target, Some(Target::Node(node)) if hierarchy.nodes[node].host == host);
        let sides = self.targets().map(is_on_host);
        host.is_some()
            && sides != [false; 2]
            && self.entry_within(obstacle, self.clear_of_knots(obstacle, sides)).is_some()
    }

    /// The first segment among some particles that runs inside a collider.
    pub fn entry_within(&self, obstacle: &Obstacle, particles: Range<usize>) -> Option<usize> {
        let first = particles.start.saturating_sub(1);
        let mut far = obstacle.probe(self.particles[first].position);
        (first..particles.end.saturating_sub(1)).find(|&index| {
            let near = std::mem::replace(&mut far, obstacle.probe(self.particles[index + 1].position));
            let span = far.point - near.point;
            let could_cut = index >= particles.start
                && !self.segments[index].is_parted()
                && near.distance + far.distance < span.length();
            far.distance < 0.0 || could_cut && (near.distance < 0.0 || obstacle.cast(near.point, span, 1.0).is_some())
        })
    }

    fn clear_of_knots(&self, obstacle: &Obstacle, sides: [bool; 2]) -> Range<usize> {
        let radius = self.material.contact_radius();
        let spared = [0, 1].map(|side| {
            let end = &self.particles[self.end_particle(side)];
            let distance =
                self.ties[side].as_ref().filter(|_| sides[side]).map(|_| obstacle.probe(end.position).distance);
            distance.filter(|&distance| distance < 2.0 * radius).map_or(0, |distance| {
                let reach = 4.0 * radius + 2.0 * (-distance).max(0.0);
                self.particles.iter().filter(|particle| (particle.distance - end.distance).abs() <= reach).count()
            })
        });
        spared[0]..self.particles.len() - spared[1]
    }

    pub fn find_contacts(&mut self, round: u32, hierarchy: &Hierarchy, rigid: &RigidWorld) {
        if self.nearby.is_empty() {
            return self.contacts.clear();
        }
        let (radius, speed, stiffness) = (self.material.contact_radius(), self.top_speed(), self.contact_stiffness());
        let mut found = Vec::with_capacity(self.contacts.len());
        let mut is_taken = vec![false; self.contacts.len()];
        for &index in &self.nearby {
            let node = &hierarchy.nodes[index];
            let (pose, next) = match super::bodies::free_body(index, hierarchy, rigid) {
                Some((_, body)) => (*body.position() * widen_pose(node.host_from_local), None),
                None => (node.pose_after(round - 1), node.has_moved().then(|| node.pose_after(round))),
            };
            let Some(obstacle) = Obstacle::at(index, pose, rigid).map(|obstacle| obstacle.beside(self)) else {
                continue;
            };
            let reach = radius + MARGIN + 1.5 * (speed + surface_speed(index, hierarchy, rigid)) * ROUND_SECONDS;
            let friction = 0.5 * (self.material.friction + obstacle.collider.friction());
            self.touch(&obstacle, reach, |particle, share, Probe { point, distance, normal }| {
                let local = pose.inverse_transform_point(point - normal * distance);
                let travel = next.map_or(DVec3::ZERO, |next| next.transform_point(local) - pose.transform_point(local));
                let (gap, grip) = (distance - radius, DVec3::ZERO);
                let mut contact =
                    Contact { node: index, particle, share, normal, gap, travel, friction, push: 0.0, grip };
                // A mesh can touch one place with several planes. Each takes over from the one most like it.
                let first = self.contacts.partition_point(|old| old.key() < contact.key());
                let olds = (first..self.contacts.len()).take_while(|&old| self.contacts[old].key() == contact.key());
                let likeness = |old: &usize| self.contacts[*old].normal.dot(normal);
                let best = olds.max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
                if let Some(old) = best.filter(|&old| !is_taken[old]) {
                    is_taken[old] = true;
                    contact.push = self.contacts[old].push;
                    contact.grip = self.contacts[old].grip.reject_from_normalized(normal);
                }
                contact.gap = gap.max(-RECOVERY - contact.push / stiffness);
                found.push(contact);
            });
        }
        self.contacts = found;
    }

    /// Reports each particle, and each place between two, that is within `reach`.
    fn touch(&self, obstacle: &Obstacle, reach: f64, mut report: impl FnMut(usize, f64, Probe)) {
        if let Some(mesh) = obstacle.collider.shape().as_trimesh() {
            return self.touch_facets(obstacle, mesh, reach, report);
        }
        let exposed = self.exposed(obstacle);
        let probe = |index: usize| obstacle.probe(self.particles[index].position);
        let (mut index, mut known) = (exposed.start, None);
        while index < exposed.end {
            let here = known.take().unwrap_or_else(|| probe(index));
            let is_tied = (0..2).any(|side| self.ties[side].is_some() && index == self.end_particle(side));
            if here.distance < reach && !is_tied {
                report(index, 0.0, here);
            }
            let clear = (here.distance - reach).max(0.0);
            let is_clear =
                |particle: &&super::rope::Particle| particle.position.distance_squared(here.point) < clear * clear;
            let skipped = self.particles[index + 1..exposed.end].iter().take_while(is_clear).count();
            if skipped == 0 && index + 1 < exposed.end && !self.segments[index].is_parted() {
                let next = *known.insert(probe(index + 1));
                if let Some((share, between)) = obstacle.probe_between([here, next], reach) {
                    report(index, share.clamp(1e-6, 1.0), between);
                }
            }
            index += skipped.max(1);
        }
    }
}

/// A bound on the speed of any point of a collider, in m/s.
fn surface_speed(index: usize, hierarchy: &Hierarchy, rigid: &RigidWorld) -> f64 {
    /// Metres from its origin beyond which a plane is not expected to meet ropes.
    const WIDEST: f64 = 20.0;
    let node = &hierarchy.nodes[index];
    let (speed, spin) = match super::bodies::free_body(index, hierarchy, rigid) {
        Some((_, body)) => (body.velocity_at_point(node.precise_start.translation).length(), body.angvel().length()),
        None if node.has_moved() => {
            let turn = 2.0 * (node.precise_pose.rotation * node.precise_start.rotation.inverse()).xyz().length();
            (
                node.precise_start.translation.distance(node.precise_pose.translation) / f64::from(TICK_SECONDS),
                turn / f64::from(TICK_SECONDS),
            )
        }
        None => return 0.0,
    };
    let bounds = rigid.collider(index).map(|collider| collider.shape().compute_local_aabb());
    let size = bounds.map_or(0.0, |bounds| bounds.mins.abs().max(bounds.maxs.abs()).length().min(WIDEST));
    speed + spin * size
}
