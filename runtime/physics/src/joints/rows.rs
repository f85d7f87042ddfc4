//! A joint's constraint rows as rapier's solver builds them: one for each locked axis.
//!
//! rapier reports impulses along rows that it has orthogonalised (Gram-Schmidt). Turning those back into a force and a
//! torque takes the same rows, in the same order.

use crate::rigid::{ROUND_SECONDS, velocities};
use glam::{DMat3, DVec3};
use rapier3d_f64::prelude::{GenericJoint, RigidBody};
use rapier3d_f64::utils::RotationOps;
use std::ops::{Add, Mul};

/// A linear part and an angular one: a force and a torque, or a velocity and a spin.
#[derive(Clone, Copy, Default)]
pub struct SpatialVector {
    pub linear: DVec3,
    pub angular: DVec3,
}

impl SpatialVector {
    pub fn dot(self, other: Self) -> f64 {
        self.linear.dot(other.linear) + self.angular.dot(other.angular)
    }
}

impl Add for SpatialVector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }
}

impl Mul<f64> for SpatialVector {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { linear: self.linear * factor, angular: self.angular * factor }
    }
}

#[derive(Clone, Copy)]
pub struct Row {
    /// rapier's index of the axis: three linear, then three angular.
    pub axis: usize,
    /// The impulse on each body, about its centre of mass, for a unit impulse along the row.
    pub jacobian: [SpatialVector; 2],
    /// The resulting change of each body's velocity: M⁻¹ Jᵀ.
    pub response: [SpatialVector; 2],
    /// The resulting speed along the row: J M⁻¹ Jᵀ.
    pub inverse_mass: f64,
}

impl Row {
    pub fn speed(&self, motions: [SpatialVector; 2]) -> f64 {
        self.jacobian[0].dot(motions[0]) + self.jacobian[1].dot(motions[1])
    }
}

pub struct Rows {
    pub list: Vec<Row>,
    /// From the second body's centre of mass to the pivot.
    arm: DVec3,
}

impl Rows {
    pub fn new(joint: &GenericJoint, bodies: [&RigidBody; 2]) -> Self {
        let frames = [bodies[0].position() * joint.local_frame1, bodies[1].position() * joint.local_frame2];
        let [from, to] = frames.map(|frame| frame.rotation);
        let turning = from.diff_conj1_2_tr(&to) * 1.0_f64.copysign(from.dot(to));
        let arms = bodies.map(|body| frames[1].translation - center(body));
        let inverses = bodies.map(InverseMass::of);
        let mut list: Vec<Row> = Vec::with_capacity(6);
        for axis in [3, 4, 5, 0, 1, 2].into_iter().filter(|axis| joint.locked_axes.bits() & (1 << axis) != 0) {
            let about = |arm: DVec3| match axis {
                3.. => SpatialVector { linear: DVec3::ZERO, angular: turning.col(axis - 3) },
                _ => {
                    let linear = from * DVec3::AXES[axis];
                    SpatialVector { linear, angular: arm.cross(linear) }
                }
            };
            let mut jacobian = [about(arms[0]), about(arms[1]) * -1.0];
            for earlier in &list {
                let overlap = earlier.response[0].dot(jacobian[0]) + earlier.response[1].dot(jacobian[1]);
                jacobian =
                    [0, 1].map(|side| jacobian[side] + earlier.jacobian[side] * (-overlap / earlier.inverse_mass));
            }
            let response = [0, 1].map(|side| inverses[side].times(jacobian[side]));
            let inverse_mass = jacobian[0].dot(response[0]) + jacobian[1].dot(response[1]);
            if inverse_mass > 0.0 {
                list.push(Row { axis, jacobian, response, inverse_mass });
            }
        }
        Self { list, arm: arms[1] }
    }

    /// The force, and the torque about the pivot, that a step's impulses along the rows come to over a round.
    pub fn load(&self, impulse: impl Fn(&Row) -> f64) -> SpatialVector {
        let sum = self.list.iter().fold(SpatialVector::default(), |sum, row| sum + row.jacobian[1] * impulse(row));
        SpatialVector { angular: sum.angular - self.arm.cross(sum.linear), ..sum } * ROUND_SECONDS.recip()
    }
}

/// A body's unconstrained velocity at the end of a step.
pub fn free_motion(body: &RigidBody, gravity: DVec3, dt: f64) -> SpatialVector {
    let (linear, angular) = velocities(body, dt);
    let fall = if body.is_dynamic() { gravity * dt } else { DVec3::ZERO };
    let load = SpatialVector { linear: body.user_force(), angular: body.user_torque() };
    SpatialVector { linear: linear + fall, angular } + InverseMass::of(body).times(load) * dt
}

fn center(body: &RigidBody) -> DVec3 {
    body.position().transform_point(body.local_center_of_mass())
}

struct InverseMass {
    linear: f64,
    angular: DMat3,
}

impl InverseMass {
    fn of(body: &RigidBody) -> Self {
        if !body.is_dynamic() {
            return Self { linear: 0.0, angular: DMat3::ZERO };
        }
        let mass = &body.mass_properties().local_mprops;
        let axes = DMat3::from_quat(*body.rotation() * mass.principal_inertia_local_frame);
        let angular = axes * DMat3::from_diagonal(mass.inv_principal_inertia) * axes.transpose();
        Self { linear: mass.inv_mass, angular }
    }

    fn times(&self, impulse: SpatialVector) -> SpatialVector {
        SpatialVector { linear: impulse.linear * self.linear, angular: self.angular * impulse.angular }
    }
}
