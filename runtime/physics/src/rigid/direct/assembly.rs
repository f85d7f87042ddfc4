//! Turns an island's bodies, contacts and joints, as they stood when the step began, into a system to solve.

use super::constraint::{Constraint, ConstraintKind};
use super::islands::Island;
use super::newton::System;
use crate::math::matrix::axial;
use crate::rigid::drive::Drive;
use crate::rigid::stepping::StepStart;
use crate::rigid::{ROUND_SECONDS, inertia_at};
use glam::{DMat3, DVec3};
use rapier3d_f64::geometry::NEW_CONTACT_BIT;
use rapier3d_f64::prelude::*;

/// 1/s. A fifth of an overlap, or of a joint's gap, is undone in a round.
const RECOVERY_RATE: f64 = 0.2 / ROUND_SECONDS;
/// Metres of overlap that are left alone, so that what rests needs no correction.
const ALLOWED_OVERLAP: f64 = 5e-5;

/// Names a constraint from one step to the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Contact { colliders: [(u32, u32); 2], point: usize },
    Joint { handle: (u32, u32), part: JointPart },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum JointPart {
    Linear,
    Angular,
    LowerStop,
    UpperStop,
    Motor,
}

pub struct Assembly {
    pub system: System,
    /// By constraint.
    pub sources: Vec<Source>,
    /// By constraint, the separating speed that restitution gives a contact if it is an impact.
    pub rebounds: Vec<f64>,
}

struct Assembler<'a> {
    physics: &'a PhysicsWorld,
    /// In the order of their handles.
    members: &'a [RigidBodyHandle],
    start: &'a StepStart,
}

impl Assembly {
    /// `guess` gives the impulse that a constraint had in the last step.
    pub fn new(physics: &PhysicsWorld, island: &Island, start: &StepStart, guess: impl Fn(&Source) -> DVec3) -> Self {
        let dt = physics.integration_parameters.dt;
        let (mut masses, mut momenta, mut velocities) = (Vec::new(), Vec::new(), Vec::new());
        for &handle in &island.bodies {
            let (body, state) = (&physics.bodies[handle], start.of(handle, &physics.bodies));
            let (mass, inertia, (velocity, spin)) = (body.mass(), inertia_at(body, &state.pose), state.motion);
            masses.extend([DMat3::from_diagonal(DVec3::splat(mass)), inertia]);
            let force = physics.gravity * mass + body.user_force();
            momenta.extend([velocity * mass + force * dt, inertia * spin + body.user_torque() * dt]);
            velocities.extend([velocity, spin]);
        }
        let assembler = Assembler { physics, members: &island.bodies, start };
        let (mut constraints, mut sources, mut rebounds) = (Vec::new(), Vec::new(), Vec::new());
        for pair in &island.pairs {
            let colliders = [pair.collider1, pair.collider2].map(|handle| handle.into_raw_parts());
            let manifolds = pair.solver_manifolds().iter();
            let points = manifolds.flat_map(|it| it.data.solver_contacts.iter().map(move |contact| (it, contact)));
            for (point, (manifold, contact)) in points.enumerate() {
                let Some(mut constraint) = assembler.contact(manifold, contact) else { continue };
                let source = Source::Contact { colliders, point };
                constraint.warm_start(guess(&source));
                let approach = -constraint.velocity(&velocities).dot(manifold.data.normal);
                // Gravity alone brings a resting body on this fast.
                let is_impact = approach > 2.0 * physics.gravity.length() * ROUND_SECONDS;
                rebounds.push(if is_impact { manifold.data.restitution * approach } else { 0.0 });
                constraints.push(constraint);
                sources.push(source);
            }
        }
        for (handle, joint) in &island.joints {
            for (part, mut constraint) in assembler.joint(joint) {
                let source = Source::Joint { handle: handle.into_raw_parts(), part };
                constraint.warm_start(guess(&source));
                rebounds.push(0.0);
                constraints.push(constraint);
                sources.push(source);
            }
        }
        Self { system: System::new(masses, momenta, velocities, constraints), sources, rebounds }
    }
}

impl Assembler<'_> {
    fn center(&self, handle: RigidBodyHandle) -> DVec3 {
        let bodies = &self.physics.bodies;
        self.start.of(handle, bodies).pose.transform_point(bodies[handle].local_center_of_mass())
    }

    /// On the second body's motion relative to the first's: at `arms` from their centres of mass, or else of rotation.
    fn between(
        &self,
        ends: [RigidBodyHandle; 2],
        arms: Option<[DVec3; 2]>,
        kind: ConstraintKind,
        target: DVec3,
    ) -> Constraint {
        let members = ends
            .map(|end| self.members.binary_search_by_key(&end.into_raw_parts(), |member| member.into_raw_parts()).ok());
        let mut driven = DVec3::ZERO;
        for (side, sign) in [(0, -1.0), (1, 1.0)].into_iter().filter(|&(side, _)| members[side].is_none()) {
            let (velocity, spin) = self.start.of(ends[side], &self.physics.bodies).motion;
            driven += arms.map_or(spin, |arms| velocity + spin.cross(arms[side])) * sign;
        }
        Constraint { members, arms, driven, kind, target, impulse: DVec3::ZERO }
    }

    fn contact(&self, manifold: &ContactManifold, contact: &SolverContact) -> Option<Constraint> {
        let (data, bodies) = (&manifold.data, &self.physics.bodies);
        let ends = [data.rigid_body1?, data.rigid_body2?];
        let frozen = &manifold.points.get((contact.contact_id[0] & !NEW_CONTACT_BIT) as usize)?.data;
        // rapier keeps the side of a body that cannot be pushed in world space, and the other about its centre of mass.
        let place = |end: RigidBodyHandle, is_in_world: bool, anchor: DVec3, arm: DVec3| {
            let (center, rotation) = (self.center(end), self.start.of(end, bodies).pose.rotation);
            if is_in_world { (anchor, arm - center) } else { (center + rotation * anchor, arm) }
        };
        let (first, first_arm) = place(ends[0], data.relative_dominance > 0, contact.anchor1, frozen.solver_dp1);
        let (second, second_arm) = place(ends[1], data.relative_dominance < 0, contact.anchor2, frozen.solver_dp2);
        let (gap, parameters) = ((second - first).dot(data.normal), &self.physics.integration_parameters);
        let recovery = (RECOVERY_RATE * (-gap - ALLOWED_OVERLAP)).clamp(0.0, parameters.max_corrective_velocity());
        let target = data.normal * (recovery - gap.max(0.0) / parameters.dt);
        let kind = ConstraintKind::Contact { normal: data.normal, friction: data.friction };
        Some(self.between(ends, Some([first_arm, second_arm]), kind, target))
    }

    fn joint(&self, joint: &ImpulseJoint) -> Vec<(JointPart, Constraint)> {
        let ends = [joint.body1(), joint.body2()];
        let poses = ends.map(|end| self.start.of(end, &self.physics.bodies).pose);
        let frames = [poses[0] * joint.data.local_frame1, poses[1] * joint.data.local_frame2];
        let axes = DMat3::from_quat(frames[0].rotation);
        let [linear, angular]: [DMat3; 2] = [0, 3].map(|first_bit| {
            let locked = (0..3).filter(|axis| joint.data.locked_axes.bits() >> (first_bit + axis) & 1 == 1);
            locked.map(|axis| axial(axes.col(axis), 1.0, 0.0)).sum()
        });
        let bend = if joint.data.locked_axes.contains(JointAxesMask::ANG_X) {
            let turn = frames[1].rotation * frames[0].rotation.inverse();
            turn.xyz() * 2.0_f64.copysign(turn.w)
        } else {
            axes.x_axis.cross(frames[1].rotation * DVec3::X)
        };
        let (pivot, gap) = (frames[1].translation, frames[1].translation - frames[0].translation);
        let arms = ends.map(|end| pivot - self.center(end));
        let locks = [(JointPart::Linear, Some(arms), linear, gap), (JointPart::Angular, None, angular, bend)];
        let mut parts = Vec::from(locks.map(|(part, arms, axes, error)| {
            (part, self.between(ends, arms, ConstraintKind::Lock { axes }, axes * error * -RECOVERY_RATE))
        }));
        if let Some(drive) = Drive::of(&joint.data) {
            let arms = (!Drive::is_angular(&joint.data)).then_some(arms);
            let rows = self.drive(&drive, axes.x_axis);
            parts.extend(rows.map(|(part, kind, target)| (part, self.between(ends, arms, kind, target))));
        }
        parts
    }

    /// A stop is a contact with no friction. A motor eases off at a stop, so the two never fight.
    fn drive(&self, drive: &Drive, axis: DVec3) -> impl Iterator<Item = (JointPart, ConstraintKind, DVec3)> {
        let parameters = &self.physics.integration_parameters;
        let min_speed = |gap: f64| {
            (RECOVERY_RATE * -gap).clamp(0.0, parameters.max_corrective_velocity()) - gap.max(0.0) / parameters.dt
        };
        let (lower, upper) = (min_speed(-drive.room[0]), min_speed(drive.room[1]));
        let stops = [(JointPart::LowerStop, axis, lower), (JointPart::UpperStop, -axis, upper)];
        let stops = stops.into_iter().filter(|stop| stop.2.is_finite());
        let motor = drive.motor.map(|motor| {
            let speed = motor.speed.max(lower).min(-upper);
            let final_speed = if speed == motor.speed { speed } else { 0.0 };
            let kind = ConstraintKind::Motor { axis, max_impulse: motor.max_force * parameters.dt, final_speed };
            (JointPart::Motor, kind, axis * speed)
        });
        stops
            .map(|(part, normal, speed)| (part, ConstraintKind::Contact { normal, friction: 0.0 }, normal * speed))
            .chain(motor)
    }
}
