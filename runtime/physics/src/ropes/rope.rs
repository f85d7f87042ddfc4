//! One rope: particles joined by segments. A spring is a rope of one segment that also pushes, with next to no mass.
//!
//! A particle's `distance` names a place in the material, and never decreases along the rope. Where a rope has parted,
//! two particles share a distance, and the segment between them carries nothing.

use super::contacts::Contact;
use super::material::Material;
use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use halyard_scene::End;
use std::sync::Arc;

/// Metres. A shorter rope would be infinitely stiff.
pub const SHORTEST: f64 = 1e-3;
pub const MOST_SEGMENTS: usize = 4096;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Particle {
    pub position: DVec3,
    pub velocity: DVec3,
    pub distance: f64,
    pub mass: f64,
    /// Through this tick: inertia with no weight, a steady force, and newtons of drag for each m/s of its own speed.
    pub inert_mass: f64,
    pub force: DVec3,
    pub drag: f64,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Segment {
    /// Unstretched and as authored; zero where the rope has parted.
    pub length: f64,
    /// Metres that yielding has added.
    pub set: f64,
    /// Metres lent to a rope that was put where it could not reach. They are taken back gently.
    pub give: f64,
    /// Elastic, in metres.
    pub stretch: f64,
    pub tension: f64,
}

impl Segment {
    pub fn is_parted(&self) -> bool {
        self.length == 0.0
    }

    pub fn rest_length(&self) -> f64 {
        self.length + self.set + self.give
    }

    fn scaled(&self, share: f64) -> Self {
        let Self { length, set, give, stretch, tension } = *self;
        Self { length: length * share, set: set * share, give: give * share, stretch: stretch * share, tension }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Node(usize),
    /// By its place in the list of ropes.
    Rope {
        index: usize,
        along: f32,
    },
}

#[derive(Clone)]
pub struct Tie {
    pub end: End,
    pub target: Target,
    /// Where the target was when the rope last followed it. Between ticks, a difference is a jump.
    pub seen: DVec3,
    /// On the target.
    pub force: DVec3,
}

/// A break or a yield that is yet to be told.
#[derive(Clone, Copy)]
pub struct Mishap {
    pub kind: crate::EventKind,
    pub force: f64,
    pub position: DVec3,
}

#[derive(Clone, Default)]
pub struct Rope {
    pub name: Arc<str>,
    pub node: usize,
    pub material: Material,
    /// `from` and `to`.
    pub ties: [Option<Tie>; 2],
    /// Empty only until the rope is first laid.
    pub particles: Vec<Particle>,
    pub segments: Vec<Segment>,
    /// What `along` is a share of. A winch leaves it alone, so what hangs on the rope keeps its place.
    pub laid_length: f64,
    /// The length of the segments that a winch adds.
    pub spacing: f64,
    pub winch_goal: Option<f64>,
    pub contacts: Vec<Contact>,
    /// Nodes whose colliders it may meet in this tick.
    pub nearby: Vec<usize>,
    /// Bodies that are lashed to it so closely that it passes through them.
    pub lashed: Vec<usize>,
    pub damping: super::forces::Damping,
    pub has_riders: bool,
    pub has_run: bool,
    pub needs_draping: bool,
    pub has_yielded: bool,
    pub is_broken: bool,
    /// Rounds for which the recoil from a break is excused.
    pub recoil: u32,
    pub is_set_aside: bool,
    pub mishaps: Vec<Mishap>,
}

impl Rope {
    /// Without any permanent set.
    pub fn authored_length(&self) -> f64 {
        self.particles[self.segments.len()].distance - self.particles[0].distance
    }

    pub fn end_particle(&self, side: usize) -> usize {
        side * self.segments.len()
    }

    /// A particle, and the share of the way from it to the next. The last particle has a share of zero.
    pub fn locate(&self, distance: f64) -> (usize, f64) {
        let index = self.particles.partition_point(|particle| particle.distance <= distance).saturating_sub(1);
        match self.segments.get(index).filter(|segment| !segment.is_parted()) {
            Some(segment) => (index, ((distance - self.particles[index].distance) / segment.length).clamp(0.0, 1.0)),
            None => (index, 0.0),
        }
    }

    pub fn locate_along(&self, along: f32) -> (usize, f64) {
        self.locate(f64::from(along) * self.laid_length)
    }

    pub fn between(&self, (index, share): (usize, f64)) -> Particle {
        let (near, far) = (self.particles[index], self.particles[(index + 1).min(self.segments.len())]);
        Particle {
            position: near.position.lerp(far.position, share),
            velocity: near.velocity.lerp(far.velocity, share),
            distance: near.distance + (far.distance - near.distance) * share,
            ..Particle::default()
        }
    }

    /// Gives the two particles around a place their shares of something.
    pub fn spread(&mut self, along: f32, mut give: impl FnMut(&mut Particle, f64)) {
        let (index, share) = self.locate_along(along);
        self.particles[index..]
            .iter_mut()
            .zip([1.0 - share, share])
            .for_each(|(particle, share)| give(particle, share));
    }

    pub fn span(&self, index: usize) -> DVec3 {
        self.particles[index + 1].position - self.particles[index].position
    }

    pub fn bounds(&self) -> (DVec3, DVec3) {
        let grow = |(min, max): (DVec3, DVec3), at: &Particle| (min.min(at.position), max.max(at.position));
        self.particles.iter().fold((DVec3::INFINITY, DVec3::NEG_INFINITY), grow)
    }

    /// Works out lengths and masses from the particles' distances.
    pub fn measure(&mut self) {
        self.segments.resize(self.particles.len() - 1, Segment::default());
        self.particles[0].mass = 0.0;
        for (index, segment) in self.segments.iter_mut().enumerate() {
            segment.length = self.particles[index + 1].distance - self.particles[index].distance;
            let half = 0.5 * segment.length * self.material.density;
            self.particles[index].mass += half;
            self.particles[index + 1].mass = half;
        }
    }

    /// Adds a particle within a segment.
    pub fn divide(&mut self, index: usize, share: f64) {
        let whole = self.segments[index];
        self.particles.insert(index + 1, self.between((index, share)));
        self.segments.splice(index..=index, [whole.scaled(share), whole.scaled(1.0 - share)]);
        self.measure();
    }

    /// Lends each segment what it lacks to span its particles with no more stretch than it has.
    pub fn ease(&mut self) {
        for index in 0..self.segments.len() {
            let span = self.span(index).length();
            let segment = &mut self.segments[index];
            if !segment.is_parted() {
                segment.give = (span - segment.length - segment.set - segment.stretch).max(0.0);
            }
        }
    }

    /// Takes back some of the give, slowly enough that a load is lifted and not thrown.
    pub fn take_up(&mut self) {
        const MOST_A_TICK: f64 = 0.008;
        let lent: f64 = self.segments.iter().map(|segment| segment.give).sum();
        if lent > 0.0 {
            let kept = (1.0 - (0.03 * lent + 1e-6).min(MOST_A_TICK) / lent).max(0.0);
            self.segments.iter_mut().for_each(|segment| segment.give *= kept);
        }
    }
}
