//! What scripts and cloth do to ropes between ticks. A node that is no rope or spring is ignored.

use super::Ropes;
use super::rope::{MOST_SEGMENTS, Rope, SHORTEST, Tie};
use crate::hierarchy::Hierarchy;
use crate::rigid::ROUNDS;
use glam::Vec3;
use halyard_scene::{End, Side};

impl Ropes {
    fn alter(&mut self, node: usize) -> Option<&mut Rope> {
        self.index_of(node).map(|index| &mut self.list[index]).filter(|rope| !rope.is_set_aside)
    }

    /// The coming tick reports it as a break.
    pub fn cut(&mut self, node: usize, along: f32) {
        if let Some(rope) = self.alter(node) {
            rope.has_run = true;
            rope.cut(along.into());
            let cuts = rope.take_events(0);
            self.cuts.extend(cuts);
        }
    }

    pub fn attach(&mut self, node: usize, side: Side, end: &End, hierarchy: &Hierarchy) {
        let Some(rope) = self.alter(node) else { return };
        let seen = rope.particles[rope.end_particle(side as usize)].position;
        rope.ties[side as usize] = Some(Tie::new(end.clone(), seen));
        rope.has_run = true;
        self.connect(hierarchy);
    }

    pub fn detach(&mut self, node: usize, side: Side) {
        if let Some(rope) = self.alter(node) {
            rope.ties[side as usize] = None;
            rope.has_run = true;
        }
    }

    /// Pays out or takes in at the `from` end, evenly through the coming tick.
    pub fn set_rest_length(&mut self, node: usize, metres: f32) {
        if let Some(rope) = self.alter(node) {
            let set: f64 = rope.segments.iter().map(|segment| segment.set).sum();
            rope.winch_goal = Some((f64::from(metres) - set).max(SHORTEST));
        }
    }

    /// Makes it whole, ties it as authored and hangs it afresh.
    pub fn reset(&mut self, node: usize, hierarchy: &Hierarchy) {
        let Some(index) = self.index_of(node) else { return };
        let old = &self.list[index];
        self.list[index] = Rope { node, ..Rope::new(old.name.clone(), old.material.clone()) };
        self.connect(hierarchy);
    }

    pub fn blast(&mut self, impulse_per_square_metre: impl Fn(Vec3) -> Vec3) {
        for rope in self.list.iter_mut().filter(|rope| !(rope.is_set_aside || rope.material.is_spring)) {
            let area_per_kg = 2.0 * rope.material.radius / rope.material.density;
            for particle in &mut rope.particles {
                particle.velocity += impulse_per_square_metre(particle.position.as_vec3()).as_dvec3() * area_per_kg;
            }
        }
    }

    /// Strikes a rope between ticks. The last tick's inert masses still count.
    pub fn push(&mut self, rope: usize, along: f32, impulse: Vec3) {
        if let Some(rope) = self.alter(rope) {
            rope.spread(along, |particle, share| {
                particle.velocity += impulse.as_dvec3() * (share / (particle.mass + particle.inert_mass));
            });
        }
    }
}

impl Rope {
    /// Turns the winch through a round. The first segment grows or shrinks, and is divided or joined to the next.
    pub fn winch(&mut self, round: u32) {
        let Some(goal) = self.winch_goal else { return };
        self.winch_goal = Some(goal).filter(|_| round < ROUNDS);
        let mut start = self.particles[0].distance - (goal - self.authored_length()) / f64::from(ROUNDS + 1 - round);
        let count = self.segments.len();
        let is_joinable = |rope: &Self| rope.segments.get(1).is_some_and(|segment| !segment.is_parted());
        while self.particles[1].distance - start < 0.5 * self.spacing && is_joinable(self) {
            let first = self.segments.remove(0);
            self.particles.remove(1);
            let joined = &mut self.segments[0];
            (joined.length, joined.set) = (joined.length + first.length, joined.set + first.set);
            (joined.give, joined.stretch) = (joined.give + first.give, joined.stretch + first.stretch);
        }
        start = start.min(self.particles[1].distance - SHORTEST);
        self.segments[0].stretch *= (self.particles[1].distance - start) / self.segments[0].length;
        self.particles[0].distance = start;
        self.measure();
        while !self.material.is_spring
            && self.segments[0].length > 1.6 * self.spacing
            && self.segments.len() < MOST_SEGMENTS
        {
            self.divide(0, 1.0 - self.spacing / self.segments[0].length);
        }
        let added = self.segments.len() as isize - count as isize;
        self.contacts.retain_mut(|contact| {
            contact.particle.checked_add_signed(added).map(|index| contact.particle = index).is_some()
        });
    }
}
