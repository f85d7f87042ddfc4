//! Places ropes between ticks: lays out new ones, and moves others after an end has jumped.
//!
//! A jump gives a rope no velocity. If it can no longer reach, it gets temporary extra length and draws its load in
//! slowly.

use crate::hierarchy::{Hierarchy, Jumps, Node};
use crate::math::precision::DPose;
use crate::rigid::RigidWorld;
use crate::ropes::Ropes;
use crate::ropes::rope::{Rope, Target};
use glam::DVec3;

/// Metres for a rope with one end and no length.
const FREE_LENGTH: f64 = 1.0;
/// Metres. Anything less is rounding.
const MIN_JUMP: f64 = 2e-3;
/// Ropes attached to each other in a cycle are placed repeatedly until they agree, up to this many times.
const MAX_PASSES: usize = 12;

/// Selects a node's pose at the start or at the end of the tick.
pub type PoseOf = fn(&Node) -> DPose;

impl Ropes {
    /// Moves the ropes, by node, that jump along with what they hang from.
    pub fn carry(&mut self, carried: &Jumps) {
        for rope in &mut self.list {
            // One that has not been simulated yet is placed anew from its ends.
            let Some(jump) = carried.get(&rope.node).filter(|_| rope.has_run) else { continue };
            let turn = (jump.to.rotation * jump.from.rotation.inverse()).as_dquat().normalize();
            let carry =
                |point: DVec3| jump.to.translation.as_dvec3() + turn * (point - jump.from.translation.as_dvec3());
            for particle in &mut rope.chain.particles {
                (particle.position, particle.velocity) = (carry(particle.position), turn * particle.velocity);
            }
            rope.attachments.iter_mut().flatten().for_each(|attachment| {
                (attachment.last_position, attachment.force) =
                    (carry(attachment.last_position), turn * attachment.force)
            });
            rope.collision.contacts.clear();
        }
    }

    /// Moves ropes to ends that have jumped. The next tick would too, but a paused scene must show it at once.
    pub fn follow(&mut self, hierarchy: &Hierarchy, rigid: &RigidWorld) {
        self.follow_ends(hierarchy, |node| node.precise_pose, |_| true);
        self.drape(hierarchy, rigid, |node| node.precise_pose);
    }

    pub fn follow_ends(&mut self, hierarchy: &Hierarchy, pose_of: PoseOf, chosen: fn(&Rope) -> bool) {
        let needs_placing = |ropes: &Self, index: usize| {
            let rope = &ropes.list[index];
            let has_jumped = |side: usize| {
                let now = ropes.end_point(rope, side, hierarchy, pose_of);
                rope.attachments[side]
                    .as_ref()
                    .zip(now)
                    .is_some_and(|(attachment, now)| attachment.last_position.distance(now) > MIN_JUMP)
            };
            chosen(rope) && !rope.diverged && (rope.chain.particles.is_empty() || has_jumped(0) || has_jumped(1))
        };
        for _ in 0..MAX_PASSES {
            if !(0..self.list.len()).any(|index| needs_placing(self, index)) {
                return;
            }
            let mut attachment_points = vec![Vec::new(); self.list.len()];
            for target in self.list.iter().flat_map(Rope::targets) {
                if let Some(Target::Rope { index, along }) = target {
                    attachment_points[index].push(along);
                }
            }
            for index in self.supports_first() {
                if needs_placing(self, index) {
                    let ends = [0, 1].map(|side| self.end_point(&self.list[index], side, hierarchy, pose_of));
                    let home = pose_of(&hierarchy.nodes[self.list[index].node]).translation;
                    self.list[index].place(ends, home, &attachment_points[index], self.gravity);
                }
            }
        }
    }

    /// The world position of an attached end's target. A target rope that is not placed yet counts as being at its
    /// entity.
    pub fn end_point(&self, rope: &Rope, side: usize, hierarchy: &Hierarchy, pose_of: PoseOf) -> Option<DVec3> {
        let attachment = rope.attachments[side].as_ref()?;
        Some(match attachment.target {
            Target::Node(node) => pose_of(&hierarchy.nodes[node]).transform_point(attachment.end.offset.as_dvec3()),
            Target::Deformable(node) => rope.tie_point(side, &hierarchy.nodes[node], pose_of)?,
            Target::Rope { index, along } => match &self.list[index] {
                support if support.chain.particles.is_empty() => pose_of(&hierarchy.nodes[support.node]).translation,
                support => support.chain.interpolate(support.chain.locate_along(along)).position,
            },
        })
    }

    /// A topological order, as far as cycles allow: each rope comes after those that it is attached to.
    fn supports_first(&self) -> Vec<usize> {
        let (mut order, mut is_met) = (Vec::new(), vec![false; self.list.len()]);
        let mut stack: Vec<_> = (0..self.list.len()).rev().map(|index| (index, false)).collect();
        while let Some((index, is_ready)) = stack.pop() {
            if is_ready {
                order.push(index);
            } else if !std::mem::replace(&mut is_met[index], true) {
                stack.push((index, true));
                for target in self.list[index].targets() {
                    if let Some(Target::Rope { index, .. }) = target {
                        stack.push((index, false));
                    }
                }
            }
        }
        order
    }
}

impl Rope {
    fn place(&mut self, ends: [Option<DVec3>; 2], home: DVec3, attachment_points: &[f32], gravity: DVec3) {
        let shifts = [0, 1].map(|side| Some(ends[side]? - self.attachments[side].as_ref()?.last_position));
        let is_far = shifts.iter().flatten().any(|shift| shift.length() > 0.1 * self.chain.reference_length());
        if !self.has_run {
            let chord = ends[0].zip(ends[1]).map_or(FREE_LENGTH, |(from, to)| from.distance(to));
            let length = self.material.length.unwrap_or(chord);
            self.chain.discretise(
                length,
                self.material.segment_count(length),
                attachment_points,
                self.material.density,
            );
        }
        if !self.has_run || is_far && !self.damage.is_broken() {
            let supports = if ends == [None; 2] { [Some(home), None] } else { ends };
            self.chain.hang(supports, self.material.axial_stiffness, gravity);
            self.tension_from_shape();
            self.needs_draping = true;
        } else {
            self.chain.shift_ends(shifts);
        }
        // An author cannot know exactly where another rope will hang, so a rope attached to one never starts stretched.
        let is_on_rope = self.targets().iter().any(|target| matches!(target, Some(Target::Rope { .. })));
        if (is_on_rope || self.has_run && !self.material.is_spring) && ends.iter().all(Option::is_some) {
            if self.needs_draping {
                let max =
                    self.chain.particles.iter().map(|particle| particle.mass).sum::<f64>() * gravity.length() * 4.0;
                let strain = max / self.material.axial_stiffness;
                self.chain
                    .segments
                    .iter_mut()
                    .for_each(|segment| segment.stretch = segment.stretch.min(strain * segment.length));
            }
            self.chain.add_extra_length();
        }
        self.tension_from_shape();
        for (side, end) in ends.into_iter().enumerate() {
            let weight = gravity * self.chain.particles[self.chain.end_particle(side)].mass;
            self.attachments[side].iter_mut().zip(end).for_each(|(attachment, end)| {
                (attachment.last_position, attachment.force) = (end, attachment.force + weight)
            });
        }
    }
}
