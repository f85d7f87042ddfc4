//! One rope, and the attachments at its ends. A spring is a nearly massless rope of one segment that can also push.

use super::chain::Chain;
use super::collision::contacts::ContactCache;
use super::coupling::CouplingState;
use super::damage::Damage;
use super::forces::Damping;
use super::material::Material;
use super::winch::Winch;
use crate::rigid::ROUND_SECONDS;
use glam::DVec3;
use halyard_scene::End;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Node(usize),
    /// The material of a cloth or a soft body, by its node. The rope solve leaves such an end free; see [`super::ties`].
    Deformable(usize),
    /// A point on another rope, by that rope's index in the list.
    Rope {
        index: usize,
        along: f32,
    },
}

#[derive(Clone)]
pub struct Attachment {
    pub end: End,
    pub target: Target,
    /// The target's position when the rope last followed it. A difference between ticks is a jump.
    pub last_position: DVec3,
    /// On the target.
    pub force: DVec3,
}

impl Attachment {
    /// The target is a placeholder until [`super::Ropes::connect`] resolves it.
    pub fn new(end: End, last_position: DVec3) -> Self {
        Self { end, target: Target::Node(0), last_position, force: DVec3::ZERO }
    }
}

#[derive(Clone, Default)]
pub struct Rope {
    pub name: Arc<str>,
    pub node: usize,
    pub material: Material,
    pub chain: Chain,
    /// At `from` and `to`.
    pub attachments: [Option<Attachment>; 2],
    pub collision: ContactCache,
    pub coupling: CouplingState,
    pub damage: Damage,
    pub winch: Winch,
    /// For the current round.
    pub damping: Damping,
    /// Other ropes are attached along it.
    pub carries_ropes: bool,
    /// It has been simulated or changed by a command, so an edit must keep its state.
    pub has_run: bool,
    pub needs_draping: bool,
    pub diverged: bool,
}

impl Rope {
    pub fn new(name: Arc<str>, material: Material) -> Self {
        let attachments = material.ends.clone().map(|end| Some(Attachment::new(end?, DVec3::ZERO)));
        Self { name, material, attachments, ..Self::default() }
    }

    pub fn targets(&self) -> [Option<Target>; 2] {
        self.attachments.each_ref().map(|attachment| attachment.as_ref().map(|attachment| attachment.target))
    }

    pub fn can_keep_state(&self, material: &Material) -> bool {
        let is_remeshed = self.material.segments != material.segments;
        self.has_run
            && !self.diverged
            && self.material.is_spring == material.is_spring
            && !(is_remeshed && self.damage.is_broken())
    }

    pub fn with_material(mut self, material: Material) -> Self {
        let old = std::mem::replace(&mut self.material, material);
        for side in (0..2).filter(|&side| old.ends[side] != self.material.ends[side]) {
            let last_position = self.chain.particles[self.chain.end_particle(side)].position;
            self.attachments[side] = self.material.ends[side].clone().map(|end| Attachment::new(end, last_position));
        }
        if old.segments != self.material.segments {
            self.chain.resample(self.material.segment_count(self.chain.length()), self.material.density);
            self.collision.contacts.clear();
        }
        if old.length != self.material.length {
            let chord =
                self.chain.particles[0].position.distance(self.chain.particles[self.chain.segments.len()].position);
            self.chain.rescale(self.material.length.unwrap_or(chord), self.material.density);
            if !self.material.is_spring {
                self.chain.add_extra_length();
            }
        }
        self.chain.update_lengths(self.material.density);
        self
    }

    /// Recomputes the tensions and the forces on the ends from the positions alone, and forgets the contacts.
    pub fn tension_from_shape(&mut self) {
        let min = if self.material.is_spring { f64::NEG_INFINITY } else { 0.0 };
        for index in 0..self.chain.segments.len() {
            let span = self.chain.span(index).length();
            let segment = &mut self.chain.segments[index];
            if !segment.is_gap() {
                segment.stretch = (span - segment.rest_length()).max(min);
                segment.tension = segment.stretch * self.material.axial_stiffness / segment.length;
            }
        }
        for (side, index, sign) in [(0, 0, 1.0), (1, self.chain.segments.len() - 1, -1.0)] {
            let force = self.chain.span(index).normalize_or_zero() * self.chain.segments[index].tension * sign;
            self.attachments[side].iter_mut().for_each(|attachment| attachment.force = force);
        }
        self.collision.contacts.clear();
    }

    /// Moves the particles to their solved positions, and stores the solved tensions.
    pub fn advance(&mut self, positions: &[DVec3], tensions: impl Iterator<Item = f64>) {
        for (particle, &position) in self.chain.particles.iter_mut().zip(positions) {
            (particle.velocity, particle.position) = ((position - particle.position) * (1.0 / ROUND_SECONDS), position);
        }
        let lag = self.damping.lag();
        let compliance = (1.0 - lag) / self.material.axial_stiffness;
        for (segment, tension) in self.chain.segments.iter_mut().filter(|segment| !segment.is_gap()).zip(tensions) {
            // Kelvin-Voigt damping: the stretch relaxes gradually towards what the tension gives.
            segment.stretch = tension * segment.length * compliance + segment.stretch * lag;
            segment.tension = tension;
        }
    }

    /// It keeps its last finite shape, and exerts no force.
    pub fn mark_diverged(&mut self) {
        self.diverged = true;
        self.collision.contacts.clear();
        self.chain.segments.iter_mut().for_each(|segment| (segment.tension, segment.stretch) = (0.0, 0.0));
        self.attachments.iter_mut().flatten().for_each(|attachment| attachment.force = DVec3::ZERO);
    }

    pub fn turn_winch(&mut self, round: u32) {
        if let Some(added) = self.winch.turn(round, &mut self.chain, &self.material) {
            self.collision.shift_particles(added);
        }
    }

    /// Yields and breaks as the last round's stretch demands.
    pub fn update_damage(&mut self) {
        if self.damage.update(&mut self.chain, &self.material, self.carries_ropes) {
            self.after_break();
        }
    }

    /// Cuts it at a fraction of its length, unless it is already broken there.
    pub fn cut(&mut self, along: f64) {
        if self.damage.cut(&mut self.chain, &self.material, along) {
            self.after_break();
        }
    }

    fn after_break(&mut self) {
        self.collision.contacts.clear();
        if self.material.is_spring {
            // Its halves have no inertia to speak of, so they contract at once.
            let count = self.chain.segments.len();
            for (segment, tip, end) in [(0, 1, 0), (count - 1, count - 1, count)] {
                let (end, rest) = (self.chain.particles[end], self.chain.segments[segment].rest_length());
                let tip = &mut self.chain.particles[tip];
                tip.position = end.position + (tip.position - end.position).normalize_or_zero() * rest;
                tip.velocity = end.velocity;
            }
            self.tension_from_shape();
        }
    }
}
