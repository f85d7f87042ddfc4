//! Rope that runs through eyelets and into a winch.
//!
//! Each has a particle that stays where it is, while its material coordinate changes. The segments beside it grow and
//! shrink, and are split and merged between rounds, so no particle ever has to pass through.

use super::chain::{Chain, MIN_LENGTH};
use super::rope::Rope;
use super::solver::slide::Law;
use crate::hierarchy::Hierarchy;
use crate::rigid::ROUND_SECONDS;
use glam::DVec3;
use halyard_scene::RopeSpec;

/// Of the chain's spacing: the lengths between which a segment beside a sliding particle is kept.
const MIN_SPAN: f64 = 0.5;
const MAX_SPAN: f64 = 1.6;
/// Metres of rope that stay between an eyelet and the next one, or the rope's end.
pub const STOP_LENGTH: f64 = 0.01;

#[derive(Clone, Default)]
pub struct Eyelet {
    /// Its place in the spec's `through`.
    pub number: usize,
    pub node: usize,
    pub offset: DVec3,
    pub friction: f64,
    /// Where it was when the rope last followed it. A difference between ticks is a jump.
    pub last_position: DVec3,
    /// On the eyelet.
    pub force: DVec3,
    /// Of its material coordinate, in m/s.
    pub speed: f64,
}

impl Rope {
    /// Brings the eyelets in line with the spec. The rope leaves those whose entity is gone.
    pub fn connect_eyelets(&mut self, hierarchy: &Hierarchy) {
        for index in (0..self.eyelets.len()).rev() {
            let (spec, eyelet) = (&self.material.through[self.eyelets[index].number], &mut self.eyelets[index]);
            (eyelet.offset, eyelet.friction) = (spec.offset.as_dvec3(), spec.friction.into());
            match hierarchy.find(&spec.entity) {
                Some(node) => eyelet.node = node,
                None => self.leave_eyelet(index),
            }
        }
    }

    fn leave_eyelet(&mut self, index: usize) {
        self.eyelets.remove(index);
        if index < self.chain.eyelets.len() {
            self.chain.eyelets.remove(index);
        }
    }

    /// In order along the rope.
    pub fn sliding_particles(&self) -> impl Iterator<Item = usize> {
        self.winch.is_turning().then_some(0).into_iter().chain(self.chain.eyelets.iter().copied())
    }

    /// Each sliding particle, its law in a step of `dt` seconds, and its last speed.
    pub fn slides(&self, dt: f64) -> impl Iterator<Item = (usize, Law, f64)> {
        let eyelets = self.eyelets.iter().map(|eyelet| (Law::Eyelet { friction: eyelet.friction }, eyelet.speed));
        let laws = self.winch.slide(&self.chain, &self.material, dt).into_iter().chain(eyelets);
        self.sliding_particles().zip(laws).map(|(particle, (law, speed))| (particle, law, speed))
    }

    /// For a segment between an eyelet and the next one or the rope's end: the gain of length at which they meet.
    pub fn stop_of(&self, segment: usize) -> Option<f64> {
        let (ends, chain) = ([segment, segment + 1], &self.chain);
        let is_eyelet = |particle: &usize| chain.eyelets.contains(particle);
        let is_end = |&particle: &usize| particle == 0 || particle == chain.segments.len();
        (ends.iter().any(is_eyelet) && ends.iter().all(|it| is_eyelet(it) || is_end(it)))
            .then(|| STOP_LENGTH - chain.segments[segment].length)
    }

    /// Moves the material by each sliding particle's travel in a step.
    pub fn slide(&mut self, travels: &mut impl Iterator<Item = f64>, dt: f64) {
        let moves: Vec<_> = self.sliding_particles().zip(travels).collect();
        if moves.is_empty() {
            return;
        }
        let particles = &mut self.chain.particles;
        moves.iter().for_each(|&(particle, travel)| particles[particle].distance += travel);
        // A sudden run can use up a segment before it has been merged.
        for &(particle, _) in moves.iter().rev() {
            particles[particle].distance =
                particles[particle].distance.min(particles[particle + 1].distance - MIN_LENGTH);
        }
        for &(particle, _) in moves.iter().filter(|(particle, _)| *particle > 0) {
            let room = particles[particle + 1].distance - particles[particle - 1].distance;
            let least = particles[particle - 1].distance + MIN_LENGTH.min(0.5 * room);
            particles[particle].distance = particles[particle].distance.max(least);
        }
        self.chain.update_lengths(self.material.density);
        let (of_winch, of_eyelets) = moves.split_at(moves.len() - self.eyelets.len());
        of_winch.iter().for_each(|&(_, travel)| self.winch.advance(travel, dt));
        self.eyelets.iter_mut().zip(of_eyelets).for_each(|(eyelet, (_, travel))| eyelet.speed = travel / dt);
    }

    /// Prepares the segments beside each sliding particle for a round. A broken end runs out of an eyelet.
    pub fn feed(&mut self) {
        if self.material.is_spring {
            return;
        }
        if self.winch.is_turning() {
            self.chain.feed(0, self.winch.speed, self.material.density);
        }
        for index in (0..self.eyelets.len()).rev() {
            let speed = self.eyelets[index].speed;
            self.chain.feed(self.chain.eyelets[index], speed, self.material.density);
            if self.chain.has_run_out(self.chain.eyelets[index], speed) {
                self.leave_eyelet(index);
            }
        }
    }
}

impl Chain {
    /// The least length, for the coming round, of a segment that loses material at this speed.
    fn min_span(&self, speed: f64) -> f64 {
        MIN_SPAN * self.spacing() + 2.0 * speed.max(0.0) * ROUND_SECONDS
    }

    fn is_removable(&self, particle: usize) -> bool {
        self.is_whole(particle.wrapping_sub(1)) && self.is_whole(particle) && !self.eyelets.contains(&particle)
    }

    /// `speed` is that of the particle's material coordinate.
    fn feed(&mut self, mut at: usize, speed: f64, density: f64) {
        let excess = (MAX_SPAN - MIN_SPAN) * self.spacing();
        let is_long = |chain: &Self, segment: usize, speed: f64| {
            chain.segments[segment].length > chain.min_span(speed) + excess
                && chain.segments.len() < RopeSpec::MAX_SEGMENTS
        };
        // The material beside the particle moves past it, which interpolating the velocities would leave out.
        let flow =
            |chain: &Self, segment: usize, share: f64| chain.span(segment).normalize_or_zero() * (-speed * share);
        while self.segments[at].length < self.min_span(speed) && self.is_whole(at) && self.is_removable(at + 1) {
            self.merge_at(at + 1, density);
        }
        while is_long(self, at, speed) {
            let share = self.spacing() / self.segments[at].length;
            let flow = flow(self, at, share);
            self.subdivide(at, 1.0 - share, density);
            self.particles[at + 1].velocity += flow;
        }
        while at > 0 && self.segments[at - 1].length < self.min_span(-speed) && self.is_removable(at - 1) {
            self.merge_at(at - 1, density);
            at -= 1;
        }
        while at > 0 && is_long(self, at - 1, -speed) {
            let share = self.spacing() / self.segments[at - 1].length;
            let flow = flow(self, at - 1, share);
            self.subdivide(at - 1, share, density);
            self.particles[at].velocity += flow;
            at += 1;
        }
    }

    fn has_run_out(&self, at: usize, speed: f64) -> bool {
        let is_gap = |segment: usize| self.segments.get(segment).is_some_and(|segment| segment.is_gap());
        [(at, at + 1, speed), (at - 1, at.wrapping_sub(2), -speed)].into_iter().any(|(near, far, speed)| {
            is_gap(near) || (is_gap(far) && self.segments[near].length < self.min_span(speed))
        })
    }
}
