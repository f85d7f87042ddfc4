//! Speculative contacts between ropes and colliders: any that could close within a round, so that nothing tunnels.
//!
//! A contact is a plane that one point of a rope must stay above. Its forces are warm-started from the last round,
//! which lets static friction hold without creep.

use super::obstacle::{Obstacle, SurfacePoint};
use super::rope_contacts::RopeContact;
use crate::hierarchy::Hierarchy;
use crate::math::broad_phase::BroadPhase;
use crate::math::precision::{narrow_bounds, widen_pose};
use crate::rigid::ROUND_SECONDS;
use crate::rigid::RigidWorld;
use crate::ropes::Ropes;
use crate::ropes::building::MAX_LASHING_LENGTH;
use crate::ropes::chain::{Particle, renumbered};
use crate::ropes::rope::{Rope, Target};
use crate::ropes::solver::body_proxy::dynamic_host;
use crate::{Footprint, TICK_SECONDS};
use glam::DVec3;
use rapier3d_f64::prelude::{Aabb, BoundingVolume};
use std::ops::Range;

/// Metres that a rope may move in a round, beyond what its speed predicts.
pub const MARGIN: f64 = 0.02;
/// Metres of motion that a plane does not follow, since following a tremor would keep it up.
const MIN_LEAD: f64 = 1e-3;
/// Metres across a collider that counts as a block or a spar.
const MAX_SPAR_WIDTH: f64 = 0.6;
/// Metres a round by which a rope that is found inside a collider is pushed out.
pub const DEPENETRATION_PER_ROUND: f64 = 0.001;

#[derive(Clone, Copy)]
pub struct Contact {
    /// The collider's node.
    pub node: usize,
    pub particle: usize,
    /// The position between that particle and the next, from 0 to 1.
    pub fraction: f64,
    pub normal: DVec3,
    /// At the start of the round.
    pub gap: f64,
    /// How far a kinematic surface moves in the round. Zero for a dynamic body.
    pub travel: DVec3,
    pub friction: f64,
    /// The forces on the rope.
    pub normal_force: f64,
    pub friction_force: DVec3,
}

impl Contact {
    fn key(&self) -> (usize, usize, bool) {
        (self.node, self.particle, self.fraction > 0.0)
    }
}

/// A rope's collision state.
#[derive(Clone, Default)]
pub struct ContactCache {
    /// Sorted by collider, then along the rope.
    pub contacts: Vec<Contact>,
    /// With itself, and with the ropes after it in the list.
    pub rope_contacts: Vec<RopeContact>,
    /// The nodes whose colliders it may touch in this tick.
    pub(super) nearby: Vec<usize>,
    /// Bodies that a lashing holds so close to it that it must pass through them.
    pub ignored_bodies: Vec<usize>,
}

impl ContactCache {
    /// Follows one entry of the renumbering of its rope, whose node is `own`.
    pub fn renumber(&mut self, change: (usize, isize), own: usize) {
        self.contacts.iter_mut().for_each(|contact| contact.particle = renumbered(contact.particle, change));
        for RopeContact { contact, segment, .. } in &mut self.rope_contacts {
            contact.particle = renumbered(contact.particle, change);
            *segment = if contact.node == own { renumbered(*segment, change) } else { *segment };
        }
    }

    pub fn add_footprint(&self, footprint: &mut Footprint) {
        footprint.own(&self.contacts);
        footprint.own(&self.rope_contacts);
        footprint.own(&self.nearby);
    }
}

impl Ropes {
    /// The broad phase: lists the colliders that each rope may touch in this tick.
    pub fn find_nearby(&mut self, hierarchy: &Hierarchy, rigid: &RigidWorld) {
        // rapier's broad phase dates from its last step, so it misses new, jumped and fast colliders. Those get a tree
        // here.
        let list_all = std::mem::take(&mut self.colliders_changed);
        let mut unlisted = Vec::new();
        let travel_of = |node: usize| surface_speed(node, hierarchy, rigid) * f64::from(TICK_SECONDS);
        for &index in &hierarchy.active {
            let Some(collider) = rigid.collider(index) else { continue };
            let (node, travel) = (&hierarchy.nodes[index], travel_of(index));
            let has_jumped = !collider.position().translation.abs_diff_eq(node.precise_start.translation, MARGIN)
                || collider.position().rotation.dot(node.precise_start.rotation).abs() < 0.9999;
            if list_all || has_jumped || travel > MARGIN {
                unlisted
                    .push((index, narrow_bounds(collider.shape().compute_aabb(&node.precise_start).loosened(travel))));
            }
        }
        let unlisted = BroadPhase::new(unlisted);
        for rope in &mut self.list {
            let mut nearby = std::mem::take(&mut rope.collision.nearby);
            nearby.clear();
            if rope.collides() {
                let (min, max) = rope.chain.bounds();
                let travel = 1.5 * rope.chain.top_speed() * f64::from(TICK_SECONDS);
                let reach = rope.material.contact_radius() + 2.0 * MARGIN + travel;
                let bounds = Aabb::new(min - reach, max + reach);
                nearby.extend(rigid.colliders_in(bounds));
                nearby.extend(unlisted.overlapping(narrow_bounds(bounds)));
                nearby.sort_unstable();
                nearby.dedup();
                // Bounds are not enough: a plane's contain everything.
                let is_close = |node: usize| {
                    let obstacle = Obstacle::at(node, hierarchy.nodes[node].precise_start, rigid);
                    let reach = 0.5 * min.distance(max) + reach + travel_of(node);
                    obstacle.is_some_and(|obstacle| obstacle.query_point(0.5 * (min + max)).distance < reach)
                };
                let is_threaded = |node: usize| {
                    let obstacle = Obstacle::at(node, hierarchy.nodes[node].precise_start, rigid);
                    obstacle.is_some_and(|it| rope.is_threaded_through(&it, hierarchy) || rope.is_rove_through(&it))
                };
                nearby.retain(|&node| rope.collides_with(node, hierarchy) && is_close(node) && !is_threaded(node));
            }
            rope.collision.nearby = nearby;
        }
    }
}

impl Rope {
    pub fn collides(&self) -> bool {
        let is_lashing = self.attachments.iter().all(Option::is_some)
            && !self.damage.is_broken()
            && self.chain.length() < MAX_LASHING_LENGTH;
        !(self.diverged || self.material.is_spring || is_lashing)
    }

    pub fn collides_with(&self, node: usize, hierarchy: &Hierarchy) -> bool {
        let body = hierarchy.nodes[node].host.unwrap_or(node);
        self.collides()
            && self.material.collides_with(&hierarchy.nodes[node].name)
            && !self.collision.ignored_bodies.contains(&body)
    }

    /// N/m. A rope at a tenth of strain sinks in by a millimetre at most.
    pub fn contact_stiffness(&self) -> f64 {
        (200.0 * self.material.axial_stiffness).clamp(2e6, 1e8)
    }

    /// The particles that a collider acts on: all but those near an attachment that lies on or inside it.
    pub fn collidable_particles(&self, obstacle: &Obstacle) -> Range<usize> {
        self.clear_of_attachments(obstacle, [true; 2])
    }

    /// Whether it passes through a dynamic body that it is attached to, as when a bungee jumper starts at the anchor.
    /// Contact would trap the particle on the far side, so the rope is left to slide out.
    fn is_threaded_through(&self, obstacle: &Obstacle, hierarchy: &Hierarchy) -> bool {
        let host = hierarchy.nodes[obstacle.node].host;
        let is_on_host = |target| matches!(target, Some(Target::Node(node)) if hierarchy.nodes[node].host == host);
        let sides = self.targets().map(is_on_host);
        host.is_some()
            && sides != [false; 2]
            && self.first_penetration_in(obstacle, self.clear_of_attachments(obstacle, sides)).is_some()
    }

    /// Whether a collider is the block or the spar of one of its eyelets. Its particles would catch on the way in.
    pub fn is_rove_through(&self, obstacle: &Obstacle) -> bool {
        let size = || obstacle.collider.shape().compute_local_aabb().extents();
        let is_slender = || size().to_array().into_iter().filter(|&side| side > MAX_SPAR_WIDTH).count() < 2;
        !self.near_eyelets(obstacle).is_empty() && is_slender()
    }

    /// The first segment among some particles that runs inside a collider.
    pub fn first_penetration_in(&self, obstacle: &Obstacle, particles: Range<usize>) -> Option<usize> {
        let first = particles.start.saturating_sub(1);
        let mut far = obstacle.query_point(self.chain.particles[first].position);
        (first..particles.end.saturating_sub(1)).find(|&index| {
            let near = std::mem::replace(&mut far, obstacle.query_point(self.chain.particles[index + 1].position));
            let span = far.point - near.point;
            let could_cut = index >= particles.start
                && !self.chain.segments[index].is_gap()
                && near.distance + far.distance < span.length();
            far.distance < 0.0 || could_cut && (near.distance < 0.0 || obstacle.cast(near.point, span, 1.0).is_some())
        })
    }

    /// The ranges of material that a collider leaves alone, around the eyelets that lie on or inside it.
    pub fn near_eyelets(&self, obstacle: &Obstacle) -> Vec<Range<f64>> {
        let around = |&particle: &usize| {
            let Particle { position, distance, .. } = self.chain.particles[particle];
            let reach = self.clearance(obstacle.query_point(position).distance)? + 2.0 * self.chain.spacing();
            Some(distance - reach..distance + reach)
        };
        self.chain.eyelets.iter().filter_map(around).collect()
    }

    /// The metres of rope that must pass through a collider, from a point that is held at this signed distance from it.
    fn clearance(&self, distance: f64) -> Option<f64> {
        let radius = self.material.contact_radius();
        (distance < 2.0 * radius).then(|| 4.0 * radius + 2.0 * (-distance).max(0.0))
    }

    fn clear_of_attachments(&self, obstacle: &Obstacle, sides: [bool; 2]) -> Range<usize> {
        let excluded = [0, 1].map(|side| {
            let end = &self.chain.particles[self.chain.end_particle(side)];
            let distance = self.attachments[side]
                .as_ref()
                .filter(|_| sides[side])
                .map(|_| obstacle.query_point(end.position).distance);
            distance.and_then(|distance| self.clearance(distance)).map_or(0, |reach| {
                self.chain.particles.iter().filter(|particle| (particle.distance - end.distance).abs() <= reach).count()
            })
        });
        excluded[0]..self.chain.particles.len() - excluded[1]
    }

    pub fn find_contacts(&mut self, round: u32, hierarchy: &Hierarchy, rigid: &RigidWorld) {
        if self.collision.nearby.is_empty() {
            return self.collision.contacts.clear();
        }
        let (radius, speed, stiffness) =
            (self.material.contact_radius(), self.chain.top_speed(), self.contact_stiffness());
        let mut found = Vec::with_capacity(self.collision.contacts.len());
        let mut is_matched = vec![false; self.collision.contacts.len()];
        for &index in &self.collision.nearby {
            let node = &hierarchy.nodes[index];
            let (pose, next) = match dynamic_host(index, hierarchy, rigid) {
                Some((_, body)) => (*body.position() * widen_pose(node.host_from_local), None),
                None => (node.pose_after(round - 1), node.has_moved().then(|| node.pose_after(round))),
            };
            let Some(obstacle) = Obstacle::at(index, pose, rigid).map(|obstacle| obstacle.for_rope(self)) else {
                continue;
            };
            let reach = radius + MARGIN + 1.5 * (speed + surface_speed(index, hierarchy, rigid)) * ROUND_SECONDS;
            let friction = 0.5 * (self.material.friction + obstacle.collider.friction());
            let drift = match dynamic_host(index, hierarchy, rigid) {
                Some((_, body)) => body.velocity_at_point(pose.translation) * ROUND_SECONDS,
                None => next.map_or(DVec3::ZERO, |next| next.translation - pose.translation),
            };
            let (points, excluded) = (self.contact_points(&obstacle, drift), self.near_eyelets(&obstacle));
            self.find_near_points(
                &obstacle,
                &points,
                reach,
                |particle, fraction, SurfacePoint { point, distance, normal }| {
                    let now = self.chain.interpolate((particle, fraction));
                    if excluded.iter().any(|range| range.contains(&now.distance)) {
                        return;
                    }
                    let local = pose.inverse_transform_point(point - normal * distance);
                    let travel =
                        next.map_or(DVec3::ZERO, |next| next.transform_point(local) - pose.transform_point(local));
                    let (gap, friction_force) = (distance - radius, DVec3::ZERO);
                    let mut contact = Contact {
                        node: index,
                        particle,
                        fraction,
                        normal,
                        gap,
                        travel,
                        friction,
                        normal_force: 0.0,
                        friction_force,
                    };
                    // A mesh can give one point several planes. Each is warm-started from the old one with the closest
                    // normal.
                    let first = self.collision.contacts.partition_point(|old| old.key() < contact.key());
                    let olds = (first..self.collision.contacts.len())
                        .take_while(|&old| self.collision.contacts[old].key() == contact.key());
                    let alignment = |old: &usize| self.collision.contacts[*old].normal.dot(normal);
                    let best = olds.max_by(|a, b| alignment(a).total_cmp(&alignment(b)));
                    if let Some(old) = best.filter(|&old| !is_matched[old]) {
                        is_matched[old] = true;
                        contact.normal_force = self.collision.contacts[old].normal_force;
                        contact.friction_force =
                            self.collision.contacts[old].friction_force.reject_from_normalized(normal);
                    }
                    let lead = normal.dot(point - now.position);
                    contact.gap = gap.max(-DEPENETRATION_PER_ROUND - contact.normal_force / stiffness) - lead;
                    found.push(contact);
                },
            );
        }
        self.collision.contacts = found;
    }

    /// Where each particle's plane is sought, for an obstacle that moves by `drift` in the round.
    ///
    /// The segments pull as they lie at the end of the round. If the planes of a rope that runs round a bar were those
    /// of its start, they would lean against the motion, and act as friction. So they are sought where it is heading.
    fn contact_points(&self, obstacle: &Obstacle, drift: DVec3) -> Vec<DVec3> {
        let mut points: Vec<_> = self.chain.particles.iter().map(|particle| particle.position).collect();
        let olds = || self.collision.contacts.iter().filter(|old| old.node == obstacle.node);
        if obstacle.collider.shape().as_trimesh().is_some() || olds().all(|old| old.normal_force == 0.0) {
            return points;
        }
        let mut last = None;
        for index in
            olds().flat_map(|old| [old.particle, old.particle + 1]).filter(|&it| it < self.chain.particles.len())
        {
            let motion = self.chain.particles[index].velocity * ROUND_SECONDS - drift;
            if last.is_none_or(|last| index > last) && motion.length_squared() > MIN_LEAD * MIN_LEAD {
                let along = motion.reject_from_normalized(obstacle.query_point(points[index]).normal);
                points[index] += along - along.clamp_length_max(MIN_LEAD);
                last = Some(index);
            }
        }
        points
    }

    /// Reports each of the particles' `points`, and each segment's nearest inner point, that is within `reach` of the obstacle.
    fn find_near_points(
        &self,
        obstacle: &Obstacle,
        points: &[DVec3],
        reach: f64,
        mut report: impl FnMut(usize, f64, SurfacePoint),
    ) {
        if let Some(mesh) = obstacle.collider.shape().as_trimesh() {
            return self.find_near_mesh_points(obstacle, mesh, reach, report);
        }
        let collidable_particles = self.collidable_particles(obstacle);
        let query_point = |index: usize| obstacle.query_point(points[index]);
        let (mut index, mut known) = (collidable_particles.start, None);
        while index < collidable_particles.end {
            let here = known.take().unwrap_or_else(|| query_point(index));
            let is_tied = (0..2).any(|side| self.attachments[side].is_some() && index == self.chain.end_particle(side));
            if here.distance < reach && !is_tied && !self.chain.eyelets.contains(&index) {
                report(index, 0.0, here);
            }
            let clear = (here.distance - reach).max(0.0);
            let is_clear = |point: &&DVec3| point.distance_squared(here.point) < clear * clear;
            let skipped = points[index + 1..collidable_particles.end].iter().take_while(is_clear).count();
            if skipped == 0 && index + 1 < collidable_particles.end && !self.chain.segments[index].is_gap() {
                let next = *known.insert(query_point(index + 1));
                if let Some((fraction, nearest)) = obstacle.query_segment([here, next], reach) {
                    report(index, fraction.clamp(1e-6, 1.0), nearest);
                }
            }
            index += skipped.max(1);
        }
    }
}

/// A bound on the speed of any point of a collider, in m/s.
fn surface_speed(index: usize, hierarchy: &Hierarchy, rigid: &RigidWorld) -> f64 {
    /// Metres from its origin beyond which a plane is not expected to meet ropes.
    const MAX_RADIUS: f64 = 20.0;
    let node = &hierarchy.nodes[index];
    let (speed, spin) = match dynamic_host(index, hierarchy, rigid) {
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
    let size = bounds.map_or(0.0, |bounds| bounds.mins.abs().max(bounds.maxs.abs()).length().min(MAX_RADIUS));
    speed + spin * size
}
