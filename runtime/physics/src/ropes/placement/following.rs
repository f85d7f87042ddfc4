//! Places ropes between ticks: lays out new ones, and moves others after an end has jumped.
//!
//! A jump gives a rope no velocity. If it can no longer reach, it gets temporary extra length and draws its load in
//! slowly.

use crate::hierarchy::{Hierarchy, Jumps, Node};
use crate::math::precision::DPose;
use crate::rigid::RigidWorld;
use crate::ropes::Ropes;
use crate::ropes::rope::{Rope, Target};
use crate::ropes::running::Eyelet;
use glam::DVec3;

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
            for eyelet in &mut rope.eyelets {
                (eyelet.last_position, eyelet.force) = (carry(eyelet.last_position), turn * eyelet.force);
            }
            rope.collision.contacts.clear();
        }
    }

    /// Moves ropes to ends that have jumped. The next tick would too, but a paused scene must show it at once.
    pub fn follow(&mut self, hierarchy: &Hierarchy, rigid: &RigidWorld) {
        self.follow_ends(hierarchy, |node| node.precise_pose, |_| true);
        self.drape(hierarchy, rigid, |node| node.precise_pose);
    }

    pub fn follow_ends(&mut self, hierarchy: &Hierarchy, pose_of: PoseOf, chosen: fn(&Rope) -> bool) {
        let eyelet_point = |eyelet: &Eyelet| pose_of(&hierarchy.nodes[eyelet.node]).transform_point(eyelet.offset);
        let needs_placing = |ropes: &Self, index: usize| {
            let rope = &ropes.list[index];
            let has_jumped = |side: usize| {
                let now = ropes.end_point(rope, side, hierarchy, pose_of);
                rope.attachments[side]
                    .as_ref()
                    .zip(now)
                    .is_some_and(|(attachment, now)| attachment.last_position.distance(now) > MIN_JUMP)
            };
            let has_eyelet_jumped = |eyelet: &Eyelet| eyelet.last_position.distance(eyelet_point(eyelet)) > MIN_JUMP;
            chosen(rope)
                && !rope.diverged
                && (rope.chain.particles.is_empty()
                    || has_jumped(0)
                    || has_jumped(1)
                    || rope.eyelets.iter().any(has_eyelet_jumped))
        };
        let mut knotted = Vec::new();
        for _ in 0..MAX_PASSES {
            if knotted.is_empty() && !(0..self.list.len()).any(|index| needs_placing(self, index)) {
                return;
            }
            let (mut attachment_points, mut is_knotted) =
                (vec![Vec::new(); self.list.len()], vec![false; self.list.len()]);
            for (own, rope) in self.list.iter().enumerate() {
                for target in rope.targets() {
                    if let Some(Target::Rope { index, along }) = target {
                        attachment_points[index].push(along);
                    }
                }
                for (index, along) in rope.knots.iter().flat_map(|knot| [own, knot.rope].into_iter().zip(knot.places)) {
                    attachment_points[index].push(along);
                    is_knotted[index] = true;
                }
            }
            for index in self.supports_first() {
                if needs_placing(self, index) || knotted.binary_search(&index).is_ok() {
                    let rope = &self.list[index];
                    let [from, to] = [0, 1].map(|side| self.end_point(rope, side, hierarchy, pose_of));
                    let eyelets = rope.eyelets.iter().map(|eyelet| Some(eyelet_point(eyelet)));
                    let stops: Vec<_> = [from].into_iter().chain(eyelets).chain([to]).collect();
                    let home = pose_of(&hierarchy.nodes[rope.node]);
                    self.list[index].place(&stops, home, &attachment_points[index], is_knotted[index], self.gravity);
                }
            }
            knotted = self.tie_knots(hierarchy);
            knotted.sort_unstable();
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
    /// `stops` are its start, its eyelets and its end, and `home` is the pose of its own entity.
    fn place(
        &mut self,
        stops: &[Option<DVec3>],
        home: DPose,
        attachment_points: &[f32],
        is_knotted: bool,
        gravity: DVec3,
    ) {
        let ends = [stops[0], stops[stops.len() - 1]];
        let [from, to] = self.attachments.each_ref().map(|it| it.as_ref().map(|attachment| attachment.last_position));
        let lasts = [from].into_iter().chain(self.eyelets.iter().map(|eyelet| Some(eyelet.last_position))).chain([to]);
        let shifts: Vec<_> = stops.iter().zip(lasts).map(|(now, last)| Some((*now)? - last?)).collect();
        let is_far = shifts.iter().flatten().any(|shift| shift.length() > 0.1 * self.chain.reference_length());
        if !self.has_run {
            self.discretise(stops, attachment_points);
        }
        if !self.has_run || is_far && !self.damage.is_broken() {
            let (stiffness, is_clamped, is_new) =
                (self.material.axial_stiffness, self.material.is_clamped, !self.has_run);
            self.chain.for_each_span(|number, span| match [stops[number], stops[number + 1]] {
                [None, None] => span.hang([Some(home.translation), None], stiffness, gravity),
                // Knotted ropes start as they were drawn, since each one's own catenary would part it from the rest.
                [Some(from), Some(to)] if is_knotted && is_new => span.lay_straight(from, to),
                [Some(from), None] if is_clamped && number == 0 => {
                    span.lay_straight(from, from + home.rotation * DVec3::NEG_Y * span.length())
                }
                supports => span.hang(supports, stiffness, gravity),
            });
            self.tension_from_shape();
            self.needs_draping = true;
        } else {
            self.chain.for_each_span(|number, span| span.shift_ends([shifts[number], shifts[number + 1]]));
        }
        for (eyelet, stop) in self.eyelets.iter_mut().zip(stops[1..].iter().flatten()) {
            eyelet.last_position = *stop;
        }
        // An author cannot know exactly where another rope will hang, so a rope attached to one never starts stretched.
        let is_on_rope = self.targets().iter().any(|target| matches!(target, Some(Target::Rope { .. })));
        if (is_on_rope || self.has_run && !self.material.is_spring) && stops.iter().flatten().count() > 1 {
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
