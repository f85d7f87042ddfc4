//! Changes to ropes between ticks, by commands and by cloth. A node that is not a rope or a spring is ignored.

use super::Ropes;
use super::rope::{Attachment, Rope};
use crate::hierarchy::Hierarchy;
use glam::Vec3;
use halyard_scene::{End, Side};

impl Ropes {
    fn rope_mut(&mut self, node: usize) -> Option<&mut Rope> {
        self.index_of(node).map(|index| &mut self.list[index]).filter(|rope| !rope.diverged)
    }

    /// The coming tick reports it as a break.
    pub fn cut(&mut self, node: usize, along: f32) {
        if let Some(rope) = self.rope_mut(node) {
            rope.has_run = true;
            rope.cut(along.into());
            let cuts = rope.damage.take_events(&rope.name, 0);
            self.cuts.extend(cuts);
        }
    }

    pub fn attach(&mut self, node: usize, side: Side, end: &End, hierarchy: &Hierarchy) {
        let Some(rope) = self.rope_mut(node) else { return };
        let last_position = rope.chain.particles[rope.chain.end_particle(side as usize)].position;
        rope.attachments[side as usize] = Some(Attachment::new(end.clone(), last_position));
        rope.has_run = true;
        self.connect(hierarchy);
    }

    pub fn detach(&mut self, node: usize, side: Side) {
        if let Some(rope) = self.rope_mut(node) {
            rope.attachments[side as usize] = None;
            rope.has_run = true;
        }
    }

    /// Pays out or takes in at the `from` end, evenly through the coming tick.
    pub fn set_rest_length(&mut self, node: usize, metres: f32) {
        if let Some(rope) = self.rope_mut(node) {
            rope.winch.set_rest_length(metres, &rope.chain);
        }
    }

    /// Rebuilds the rope as authored.
    pub fn reset(&mut self, node: usize, hierarchy: &Hierarchy) {
        let Some(index) = self.index_of(node) else { return };
        let old = &self.list[index];
        self.list[index] = Rope { node, ..Rope::new(old.name.clone(), old.material.clone()) };
        self.connect(hierarchy);
    }

    pub fn blast(&mut self, impulse_per_square_metre: impl Fn(Vec3) -> Vec3) {
        for rope in self.list.iter_mut().filter(|rope| !(rope.diverged || rope.material.is_spring)) {
            let area_per_kg = 2.0 * rope.material.radius / rope.material.density;
            for particle in &mut rope.chain.particles {
                particle.velocity += impulse_per_square_metre(particle.position.as_vec3()).as_dvec3() * area_per_kg;
            }
        }
    }

    /// Applies an impulse between ticks. The last tick's added masses still count.
    pub fn apply_impulse(&mut self, rope: usize, along: f32, impulse: Vec3) {
        if let Some(rope) = self.rope_mut(rope) {
            rope.chain.distribute(along, |particle, fraction| {
                particle.velocity += impulse.as_dvec3() * (fraction / (particle.mass + particle.added_mass));
            });
        }
    }
}
