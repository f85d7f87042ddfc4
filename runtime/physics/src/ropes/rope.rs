//! One rope, and the attachments at its ends. A spring is a nearly massless rope of one segment that can also push.

use super::chain::Chain;
use super::collision::contacts::ContactCache;
use super::coupling::CouplingState;
use super::damage::Damage;
use super::forces::Damping;
use super::knots::Knot;
use super::material::Material;
use super::running::Eyelet;
use super::winch::Winch;
use crate::air::probe::Probe;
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
    /// For a clamped end: the way in which the rope leaves, in the target's space.
    pub direction: Option<DVec3>,
}

impl Attachment {
    /// The target is a placeholder until [`super::Ropes::connect`] resolves it.
    pub fn new(end: End, last_position: DVec3) -> Self {
        Self { end, target: Target::Node(0), last_position, force: DVec3::ZERO, direction: None }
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
    /// Those that it still runs through, one for each of the chain's.
    pub eyelets: Vec<Eyelet>,
    pub knots: Vec<Knot>,
    pub collision: ContactCache,
    pub coupling: CouplingState,
    pub damage: Damage,
    pub winch: Winch,
    /// Of its shelter from the wind.
    pub probes: Vec<Probe>,
    /// For the current round.
    pub damping: Damping,
    /// The greatest anywhere in it during this tick, or since it last parted.
    pub peak_tension: f64,
    /// Other ropes are attached along it.
    pub carries_ropes: bool,
    /// It has been simulated or changed by a command, so an edit must keep its state.
    pub has_run: bool,
    pub needs_draping: bool,
    /// The length of its way round obstacles, if it is too short for that and this has not been reported.
    pub needed_length: Option<f64>,
    pub diverged: bool,
}

impl Rope {
    pub fn new(name: Arc<str>, material: Material) -> Self {
        let attachments = material.ends.clone().map(|end| Some(Attachment::new(end?, DVec3::ZERO)));
        let eyelets = (0..material.through.len()).map(|number| Eyelet { number, ..Eyelet::default() }).collect();
        Self { name, material, attachments, eyelets, ..Self::default() }
    }

    pub fn targets(&self) -> [Option<Target>; 2] {
        self.attachments.each_ref().map(|attachment| attachment.as_ref().map(|attachment| attachment.target))
    }

    pub fn can_keep_state(&self, material: &Material) -> bool {
        let is_remeshed = self.material.segments != material.segments;
        let [route, new_route] = [&self.material, material].map(|it| it.through.iter().map(|eyelet| &eyelet.entity));
        self.has_run
            && route.eq(new_route)
            && !self.diverged
            && self.material.is_spring == material.is_spring
            && !(is_remeshed && (self.damage.is_broken() || !self.eyelets.is_empty()))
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
            let stops = [0].into_iter().chain(self.chain.eyelets.iter().copied()).chain([self.chain.segments.len()]);
            let stops: Vec<_> = stops.map(|particle| self.chain.particles[particle].position).collect();
            let chord = stops.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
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
        self.peak_tension = 0.0;
    }

    /// The segments that take part in a solve.
    pub fn loaded_segments(&self) -> impl Iterator<Item = usize> {
        (0..self.chain.segments.len()).filter(|&index| !self.chain.segments[index].is_gap())
    }

    /// Kelvin-Voigt damping: a segment's stretch relaxes gradually towards what its tension gives.
    fn stretch_after(&self, index: usize, tension: f64, lag: f64) -> f64 {
        let segment = &self.chain.segments[index];
        tension * segment.length * (1.0 - lag) / self.material.axial_stiffness + segment.stretch * lag
    }

    /// In m/s, in a step that gives its segments these tensions.
    pub fn stretch_rate(&self, tensions: &mut impl Iterator<Item = f64>, dt: f64) -> f64 {
        let lag = self.damping.lag(dt);
        let gain = |(index, tension)| self.stretch_after(index, tension, lag) - self.chain.segments[index].stretch;
        self.loaded_segments().zip(tensions).map(gain).sum::<f64>() / dt
    }

    /// Takes the results of a step of `dt` seconds: positions, then tensions by segment and travels by slide.
    pub fn advance(
        &mut self,
        positions: &[DVec3],
        tensions: &mut impl Iterator<Item = f64>,
        travels: &mut impl Iterator<Item = f64>,
        dt: f64,
    ) {
        for (particle, &position) in self.chain.particles.iter_mut().zip(positions) {
            (particle.velocity, particle.position) = ((position - particle.position) * (1.0 / dt), position);
        }
        self.slide(travels, dt);
        let lag = self.damping.lag(dt);
        // The damping that a tied rope is given in short steps is no load of its own.
        let bears_damping = dt == ROUND_SECONDS || !self.is_tied_to_material();
        for index in 0..self.chain.segments.len() {
            let Some(tension) = self.chain.is_whole(index).then(|| tensions.next()).flatten() else { continue };
            let stretch = self.stretch_after(index, tension, lag);
            let segment = &mut self.chain.segments[index];
            let elastic = self.material.axial_stiffness * stretch / segment.length;
            let tension = if bears_damping { tension } else { elastic };
            (segment.stretch, segment.tension) = (stretch, tension);
            self.peak_tension = self.peak_tension.max(tension);
        }
        self.damage.update(&mut self.chain, &self.material, dt);
    }

    /// It keeps its last finite shape, and exerts no force.
    pub fn mark_diverged(&mut self) {
        self.diverged = true;
        self.collision.contacts.clear();
        self.chain.segments.iter_mut().for_each(|segment| (segment.tension, segment.stretch) = (0.0, 0.0));
        self.attachments.iter_mut().flatten().for_each(|attachment| attachment.force = DVec3::ZERO);
        self.peak_tension = 0.0;
    }

    /// Turns its winch and draws its knots together, for a round that is counted from 1.
    pub fn begin_round(&mut self, round: u32) {
        self.knots.iter_mut().for_each(Knot::close);
        self.winch.begin_round(round, &self.chain, &self.material);
        self.feed();
        for change in std::mem::take(&mut self.chain.renumbering) {
            self.collision.renumber(change, self.node);
            self.coupling.renumber(change);
        }
    }

    pub fn end_round(&mut self) {
        if self.damage.end_round(&mut self.chain, &self.material, &self.damping) {
            self.after_break();
        }
    }

    /// Cuts it at a fraction of its length, unless it is already broken there.
    pub fn cut(&mut self, along: f64) {
        if self.damage.cut(&mut self.chain, &self.material, &self.damping, along) {
            self.after_break();
        }
    }

    fn after_break(&mut self) {
        self.peak_tension = 0.0;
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
