//! Solves each island of ropes and bodies for one round: builds its system, steps it, and writes the results back.

use super::body_path::BodyPath;
use super::islands::Islands;
use super::joint_constraint::JointConstraint;
use super::newton::System;
use super::step_control::StepControl;
use crate::hierarchy::Hierarchy;
use crate::math::matrix::Pattern;
use crate::rigid::{BodyLoad, ROUND_SECONDS, RigidWorld};
use crate::ropes::Ropes;
use crate::ropes::forces::Damping;
use glam::DVec3;

/// Metres from the origin, beyond which a rope has diverged.
const MAX_COORDINATE: f64 = 1e15;

/// Contacts that rapier solves jolt a body between rounds. Stretching that is under this many times as fast is their
/// effect, and shorter steps, which know nothing of those contacts, would not make it truer.
const DISTURBANCE_FACTOR: f64 = 4.0;

/// A sparsity pattern, with the ropes' block ranges and the couplings that it was built for.
#[derive(Clone, Default)]
pub struct CachedPattern {
    shape: Vec<[u32; 2]>,
    pattern: Pattern,
}

impl CachedPattern {
    /// `shape` is the range of each rope's particles, a marker with the number of blocks, and then the other couplings.
    fn update(&mut self, shape: &[[u32; 2]], ropes: usize) {
        if self.shape != shape {
            let chains =
                shape[..ropes].iter().flat_map(|&[first, end]| (first + 1..end).map(|block| [block - 1, block]));
            let edges = chains.chain(shape[ropes + 1..].iter().copied());
            *self = Self { pattern: Pattern::new(shape[ropes][1] as usize, edges), shape: shape.to_vec() };
        }
    }
}

impl Ropes {
    pub fn solve_islands(&mut self, round: u32, hierarchy: &Hierarchy, rigid: &mut RigidWorld) {
        let Islands { bodies, sorted, joints } = self.find_islands(hierarchy, rigid);
        // Each member's first block in its island's system.
        let mut blocks = vec![0; self.list.len() + bodies.len()];
        let mut joints = joints.iter().peekable();
        let (mut system, mut shape, mut ropes) = (std::mem::take(&mut self.system), Vec::new(), Vec::new());
        self.patterns.resize_with(self.list.len(), CachedPattern::default);
        for island in sorted.chunk_by(|a, b| a.0 == b.0) {
            let (rope_count, mut count) = (self.list.len(), 0);
            ropes.clear();
            ropes.extend(island.iter().map(|&(_, member)| member).take_while(|&member| member < rope_count));
            let others = || island[ropes.len()..].iter().map(|&(_, member)| (member, bodies[member - rope_count]));
            system.begin_round();
            shape.clear();
            for &index in &ropes {
                let rope = &mut self.list[index];
                rope.damping = Damping::of(rope, self.gravity, hierarchy, &self.bodies);
                shape.push([count as u32, (count + rope.chain.particles.len()) as u32]);
                (blocks[index], count) = (count, count + rope.block_count());
            }
            for (member, node) in others() {
                (blocks[member], count) = (count, count + 2);
                system.bodies.push(BodyPath::new(&self.bodies[&node]));
            }
            shape.push([u32::MAX, count as u32]);
            for &index in &ropes {
                self.list[index].add_edges(blocks[index], &mut shape);
                self.add_constraints(index, round, &blocks, hierarchy, rigid, &mut system.constraints);
            }
            while let Some(jointed) = joints.next_if(|jointed| jointed.island == island[0].0) {
                let Some(joint) = rigid.physics.impulse_joints.get(jointed.handle) else { continue };
                let ends = [joint.body1(), joint.body2()].map(|body| &rigid.physics.bodies[body]);
                system.joints.push(JointConstraint::new(
                    &joint.data,
                    ends,
                    jointed.ends.map(|member| Some(blocks[member?])),
                ));
            }
            system.constraints.iter().for_each(|constraint| constraint.separation.edges(&mut shape));
            system.joints.iter().for_each(|joint| joint.edges(&mut shape));
            self.patterns[ropes[0]].update(&shape, ropes.len());

            if self.step_island(&mut system, &ropes, &blocks) {
                system.constraints.iter().for_each(|constraint| self.list[constraint.rope].store_force(constraint));
                others().zip(&system.bodies).for_each(|((_, node), path)| self.load_body(node, path, rigid));
            } else {
                for &index in &ropes {
                    self.list[index].mark_diverged();
                    self.diverged.push(self.list[index].node);
                }
            }
        }
        self.system = system;
    }

    /// Takes an island through the round. Returns false if it has diverged.
    fn step_island(&mut self, system: &mut System, ropes: &[usize], blocks: &[usize]) -> bool {
        let last = system.bodies.iter().map(|body| body.last.dt).fold(ROUND_SECONDS, f64::min);
        let mut control = StepControl::new(last, self.patterns[ropes[0]].shape[ropes.len()][1] as usize);
        let mass: f64 = system.bodies.iter().map(|body| body.proxy.mass).sum();
        while let Some((dt, progress)) = control.next_step() {
            system.begin_step(ropes.iter().map(|&index| &self.list[index]), self.gravity, dt, progress);
            system.solve(&self.patterns[ropes[0]].pattern, dt);
            if !system.positions.iter().all(|position| position.abs().cmplt(DVec3::splat(MAX_COORDINATE)).all()) {
                return false;
            }
            let solved: Vec<_> = system.body_poses().into_iter().zip(system.joint_loads()).collect();
            let weighted = system.bodies.iter().zip(&solved).map(|(body, &(pose, joint_load))| {
                let change = body.velocity_change(pose, joint_load, dt);
                change * change * body.proxy.jointed_mass / mass
            });
            let stretch_rate = || {
                let mut tensions = system.elements.iter().map(|element| element.tension);
                let rates = ropes.iter().map(|&index| self.list[index].stretch_rate(&mut tensions, dt).abs());
                let jolts = system.bodies.iter().map(|body| body.proxy.disturbance * dt / body.proxy.jointed_mass);
                rates.fold(0.0, f64::max) - DISTURBANCE_FACTOR * jolts.fold(0.0, f64::max)
            };
            if !control.accepts(dt, weighted.sum::<f64>().sqrt(), stretch_rate) {
                if dt == ROUND_SECONDS {
                    ropes.iter().for_each(|&index| self.list[index].forget_drift());
                    system.measure_misfits(ropes.iter().map(|&index| &self.list[index]));
                }
                continue;
            }
            let mut tensions = system.elements.iter().map(|element| element.tension);
            let mut travels = system.slides.iter().map(|slide| slide.travel(&system.positions));
            for &index in ropes {
                self.list[index].advance(&system.positions[blocks[index]..], &mut tensions, &mut travels, dt);
            }
            system.bodies.iter_mut().zip(solved).for_each(|(body, (pose, load))| body.advance(pose, load, dt));
            system.constraints.iter_mut().for_each(|constraint| constraint.end_step());
        }
        true
    }

    fn load_body(&mut self, node: usize, path: &BodyPath, rigid: &mut RigidWorld) {
        let ([force, torque], velocity_gain) = path.outcome();
        if let Some(proxy) = self.bodies.get_mut(&node) {
            (proxy.predicted_load, proxy.last_step) = (path.joint_load, path.last);
            proxy.velocity_gain = (path.last.dt < ROUND_SECONDS).then_some(velocity_gain);
        }
        // Rounding errors must not wake a body that a rope only passes close to.
        if force.abs().max(torque.abs()).max_element() > 1e-4 * path.proxy.mass {
            rigid.load(&BodyLoad { node, force, torque });
        }
    }
}
