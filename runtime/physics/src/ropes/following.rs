//! Keeps ropes on their ends between ticks: lays new ones, and brings others after an end that jumped.
//!
//! A jump gives a rope no speed. If it can no longer reach, it is lent the difference and draws its load in gently.

use super::Ropes;
use super::rope::{Rope, Target};
use crate::hierarchy::{Hierarchy, Jumps, Node};
use crate::precision::DPose;
use glam::DVec3;

/// Metres for a rope with one end and no length.
const FREE_LENGTH: f64 = 1.0;
/// Metres. Anything less is rounding.
const LEAST_JUMP: f64 = 2e-3;
/// Ropes that name each other in a cycle are laid again until they agree.
const MOST_PASSES: usize = 12;

/// Which of a node's poses is the present one.
pub type PoseOf = fn(&Node) -> DPose;

impl Ropes {
    /// Moves the ropes, by node, that jump along with what they hang from.
    pub fn carry(&mut self, carried: &Jumps) {
        for rope in &mut self.list {
            // One that has not run is laid afresh from its ends.
            let Some(jump) = carried.get(&rope.node).filter(|_| rope.has_run) else { continue };
            let turn = (jump.to.rotation * jump.from.rotation.inverse()).as_dquat().normalize();
            let carry =
                |point: DVec3| jump.to.translation.as_dvec3() + turn * (point - jump.from.translation.as_dvec3());
            for particle in &mut rope.particles {
                (particle.position, particle.velocity) = (carry(particle.position), turn * particle.velocity);
            }
            rope.ties.iter_mut().flatten().for_each(|tie| (tie.seen, tie.force) = (carry(tie.seen), turn * tie.force));
            rope.contacts.clear();
        }
    }

    /// Brings ropes after ends that have jumped. The next tick would too, but a paused scene shows it at once.
    pub fn follow(&mut self, hierarchy: &Hierarchy, rigid: &crate::rigid::RigidWorld) {
        self.follow_ends(hierarchy, |node| node.precise_pose, |_| true);
        self.drape(hierarchy, rigid, |node| node.precise_pose);
    }

    pub(super) fn follow_ends(&mut self, hierarchy: &Hierarchy, pose_of: PoseOf, chosen: fn(&Rope) -> bool) {
        let is_astray = |ropes: &Self, index: usize| {
            let rope = &ropes.list[index];
            let has_jumped = |side: usize| {
                let now = ropes.end_point(rope, side, hierarchy, pose_of);
                rope.ties[side].as_ref().zip(now).is_some_and(|(tie, now)| tie.seen.distance(now) > LEAST_JUMP)
            };
            chosen(rope) && !rope.is_set_aside && (rope.particles.is_empty() || has_jumped(0) || has_jumped(1))
        };
        for _ in 0..MOST_PASSES {
            if !(0..self.list.len()).any(|index| is_astray(self, index)) {
                return;
            }
            let mut stations = vec![Vec::new(); self.list.len()];
            for target in self.list.iter().flat_map(Rope::targets) {
                if let Some(Target::Rope { index, along }) = target {
                    stations[index].push(along);
                }
            }
            for index in self.ridden_first() {
                if is_astray(self, index) {
                    let ends = [0, 1].map(|side| self.end_point(&self.list[index], side, hierarchy, pose_of));
                    let home = pose_of(&hierarchy.nodes[self.list[index].node]).translation;
                    self.list[index].go_to(ends, home, &stations[index], self.gravity);
                }
            }
        }
    }

    /// Where a tied end belongs. A rope that is not laid yet is taken to be at its entity.
    pub(super) fn end_point(&self, rope: &Rope, side: usize, hierarchy: &Hierarchy, pose_of: PoseOf) -> Option<DVec3> {
        let tie = rope.ties[side].as_ref()?;
        Some(match tie.target {
            Target::Node(node) => pose_of(&hierarchy.nodes[node]).transform_point(tie.end.offset.as_dvec3()),
            Target::Rope { index, along } => match &self.list[index] {
                ridden if ridden.particles.is_empty() => pose_of(&hierarchy.nodes[ridden.node]).translation,
                ridden => ridden.between(ridden.locate_along(along)).position,
            },
        })
    }

    /// Every rope after those that it is tied to, as far as cycles allow.
    fn ridden_first(&self) -> Vec<usize> {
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
    fn go_to(&mut self, ends: [Option<DVec3>; 2], home: DVec3, stations: &[f32], gravity: DVec3) {
        let shifts = [0, 1].map(|side| Some(ends[side]? - self.ties[side].as_ref()?.seen));
        let is_far = shifts.iter().flatten().any(|shift| shift.length() > 0.1 * self.laid_length);
        if !self.has_run {
            let chord = ends[0].zip(ends[1]).map_or(FREE_LENGTH, |(from, to)| from.distance(to));
            let length = self.material.length.unwrap_or(chord);
            self.mesh(length, self.material.segment_count(length), stations);
        }
        if !self.has_run || is_far && !self.is_broken {
            self.hang(if ends == [None; 2] { [Some(home), None] } else { ends }, gravity);
            self.needs_draping = true;
        } else {
            self.shear(shifts);
        }
        // Nobody can know to the millimetre where another rope will hang, so a tie to one never starts stretched.
        let rides = self.targets().iter().any(|target| matches!(target, Some(Target::Rope { .. })));
        if (rides || self.has_run && !self.material.is_spring) && ends.iter().all(Option::is_some) {
            if self.needs_draping {
                let most = self.particles.iter().map(|particle| particle.mass).sum::<f64>() * gravity.length() * 4.0;
                let strain = most / self.material.rigidity;
                self.segments
                    .iter_mut()
                    .for_each(|segment| segment.stretch = segment.stretch.min(strain * segment.length));
            }
            self.ease();
        }
        self.tension_from_shape();
        for (side, end) in ends.into_iter().enumerate() {
            let weight = gravity * self.particles[self.end_particle(side)].mass;
            self.ties[side]
                .iter_mut()
                .zip(end)
                .for_each(|(tie, end)| (tie.seen, tie.force) = (end, tie.force + weight));
        }
    }

    /// Shifts the ends, and the rest in proportion. A piece that hangs from one end goes with it whole.
    fn shear(&mut self, shifts: [Option<DVec3>; 2]) {
        let (start, length) = (self.particles[0].distance, self.authored_length());
        let first_gap = self.segments.iter().position(|segment| segment.is_parted());
        let last_gap = self.segments.iter().rposition(|segment| segment.is_parted());
        for (index, particle) in self.particles.iter_mut().enumerate() {
            let shift = match (first_gap.zip(last_gap), shifts) {
                (None, [Some(from), Some(to)]) => Some(from.lerp(to, (particle.distance - start) / length)),
                (None, [from, to]) => from.or(to),
                (Some((first, _)), [from, _]) if index <= first => from,
                (Some((_, last)), [_, to]) => to.filter(|_| index > last),
            };
            particle.position += shift.unwrap_or_default();
        }
    }
}
