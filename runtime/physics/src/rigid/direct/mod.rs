//! Solves again, directly, the islands that rapier's Gauss-Seidel sweeps get wrong, and replaces rapier's result.
//!
//! A sweep passes on only a light body's share of a heavy load, so the heavy one sinks through it. And rapier takes a
//! contact point to ride on its body, so a fast-rolling ball seems to lift off. rapier's contacts are used as they are.
//! Joints' stops and motors are solved here alone.

mod assembly;
mod constraint;
mod islands;
mod newton;

use super::stepping::StepStart;
use super::{set_body_pose, spin};
use assembly::{Assembly, JointPart, Source};
use constraint::ConstraintKind;
use glam::DVec3;
use rapier3d_f64::prelude::{ImpulseJointHandle, PhysicsWorld, RigidBodyHandle};
use std::collections::{BTreeMap, BTreeSet};

/// m/s. When no constraint asks for more than this to close a gap or an overlap, one solve serves for both passes.
const NEGLIGIBLE_BIAS: f64 = 1e-5;

/// What the last step left.
#[derive(Clone, Default)]
pub struct DirectSolver {
    /// Each constraint's impulse, which is the next step's first guess.
    impulses: BTreeMap<Source, DVec3>,
    dt: f64,
    /// By joint, what its stops and its motor did.
    drives: BTreeMap<(u32, u32), DriveLoad>,
    /// The bodies of the solved islands that no rope, cloth or grab keeps awake.
    unloaded: BTreeSet<(u32, u32)>,
}

#[derive(Clone, Copy, Default)]
struct DriveLoad {
    /// Of the stops and of the motor, along the axis.
    forces: [f64; 2],
    /// Linear and angular.
    impulses: [DVec3; 2],
}

impl DirectSolver {
    /// Call after rapier's step, which began at `start`.
    pub fn solve(
        &mut self,
        physics: &mut PhysicsWorld,
        movable: &[RigidBodyHandle],
        loaded: &[RigidBodyHandle],
        start: &StepStart,
    ) {
        let last = std::mem::take(self);
        self.dt = physics.integration_parameters.dt;
        let guess = |source: &Source| {
            last.impulses.get(source).map_or(DVec3::ZERO, |&impulse| impulse * (self.dt / last.dt).min(1.0))
        };
        let islands = islands::ill_conditioned(physics, movable, start);
        let assemblies: Vec<_> = islands.iter().map(|island| Assembly::new(physics, island, start, guess)).collect();
        let islands: Vec<_> = islands.into_iter().map(|island| island.bodies).collect();
        for (bodies, assembly) in islands.iter().zip(assemblies) {
            if self.advance(physics, bodies, assembly, start) && !bodies.iter().any(|body| loaded.contains(body)) {
                self.unloaded.extend(bodies.iter().map(|body| body.into_raw_parts()));
            }
        }
    }

    /// Returns whether the result was finite, and so was used.
    fn advance(
        &mut self,
        physics: &mut PhysicsWorld,
        bodies: &[RigidBodyHandle],
        Assembly { mut system, sources, rebounds }: Assembly,
        start: &StepStart,
    ) -> bool {
        // The first pass moves the bodies. The second leaves out the push that undid overlaps, and adds bounces.
        system.solve();
        let moves = system.velocities.clone();
        let mut change: f64 = 0.0;
        for (constraint, rebound) in system.constraints.iter_mut().zip(rebounds) {
            change = change.max(constraint.retarget_after_move(&moves, rebound));
        }
        if change > NEGLIGIBLE_BIAS {
            system.solve();
        }
        if !moves.iter().chain(&system.velocities).all(|velocity| velocity.is_finite()) {
            return false;
        }
        for (index, &handle) in bodies.iter().enumerate() {
            let before = start.of(handle, &physics.bodies).pose;
            let body = &mut physics.bodies[handle];
            let damped = |block: usize, damping: f64| system.velocities[block] / (1.0 + self.dt * damping);
            body.set_linvel(damped(2 * index, body.linear_damping()), false);
            body.set_angvel(damped(2 * index + 1, body.angular_damping()), false);
            let local_center = body.local_center_of_mass();
            let center = before.transform_point(local_center) + moves[2 * index] * self.dt;
            let pose = spin::turned_about(center, local_center, moves[2 * index + 1] * self.dt, before.rotation);
            set_body_pose(physics, handle, pose);
        }
        for (source, constraint) in sources.iter().zip(&system.constraints) {
            let &Source::Joint { handle, part } = source else { continue };
            let (slot, axis) = match constraint.kind {
                ConstraintKind::Lock { .. } => continue,
                ConstraintKind::Contact { normal, .. } => {
                    (0, if part == JointPart::UpperStop { -normal } else { normal })
                }
                ConstraintKind::Motor { axis, .. } => (1, axis),
            };
            let load = self.drives.entry(handle).or_default();
            load.forces[slot] += constraint.impulse.dot(axis) / self.dt;
            load.impulses[usize::from(constraint.arms.is_none())] += constraint.impulse;
        }
        self.impulses.extend(sources.into_iter().zip(system.constraints.iter().map(|constraint| constraint.impulse)));
        true
    }

    /// The linear and angular impulses on a joint's second body, at the pivot, if the last step solved it here.
    pub fn joint_impulse(&self, joint: ImpulseJointHandle) -> Option<[DVec3; 2]> {
        let handle = joint.into_raw_parts();
        let impulse = |part| self.impulses.get(&Source::Joint { handle, part });
        let locks = [*impulse(JointPart::Linear)?, *impulse(JointPart::Angular)?];
        Some(self.drives.get(&handle).map_or(locks, |drive| [0, 1].map(|row| locks[row] + drive.impulses[row])))
    }

    /// The forces of a joint's stops and of its motor on its second body, along its free axis.
    pub fn drive_forces(&self, joint: ImpulseJointHandle) -> [f64; 2] {
        self.drives.get(&joint.into_raw_parts()).map_or([0.0; 2], |drive| drive.forces)
    }

    /// Whether the last step placed this body, in an island that could sleep.
    pub fn placed_unloaded(&self, body: RigidBodyHandle) -> bool {
        self.unloaded.contains(&body.into_raw_parts())
    }
}
