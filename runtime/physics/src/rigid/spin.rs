//! Corrects rapier for fast rotation: the gyroscopic term, the angle turned in a step, and the step length that these
//! need.

use super::{ROUND_SECONDS, is_awake_dynamic, set_body_pose};
use crate::math::precision::DPose;
use glam::{DQuat, DVec3};
use rapier3d_f64::prelude::{PhysicsWorld, RigidBody, RigidBodyHandle, RigidBodySet};

/// Radians that a body which can precess, or is jointed, should turn in a step.
const MAX_STEP_ANGLE: f64 = 0.5;
/// The shortest step that spin alone asks for.
const MIN_DT: f64 = ROUND_SECONDS / 32.0;
/// Radians in a step below which rapier's linearised turn is within 0.02% of the true one.
const LINEAR_ANGLE: f64 = 0.05;
/// Each at least halves the error of the midpoint rule's solution, and does far better at ordinary rates.
const MAX_MIDPOINT_ITERATIONS: usize = 32;

/// Whether its three moments of inertia are alike, so that it cannot precess.
fn is_isotropic(body: &RigidBody) -> bool {
    let inverse = body.mass_properties().local_mprops.inv_principal_inertia;
    inverse.max_element() - inverse.min_element() <= 1e-9 * inverse.max_element()
}

/// The longest step that follows a dynamic body's spin.
pub fn max_safe_dt(physics: &PhysicsWorld, handle: RigidBodyHandle, left: f64) -> f64 {
    let body = &physics.bodies[handle];
    let rate = body.angvel().length();
    let is_free = || is_isotropic(body) && physics.impulse_joints.attached_joints(handle).next().is_none();
    if rate * left <= MAX_STEP_ANGLE || is_free() { left } else { (MAX_STEP_ANGLE / rate).max(MIN_DT) }
}

/// Advances Euler's torque-free equations by the implicit midpoint rule, which conserves both the energy and the size
/// of the angular momentum.
pub fn precess(bodies: &mut RigidBodySet, handle: RigidBodyHandle, dt: f64) {
    let body = &bodies[handle];
    if !is_awake_dynamic(body) || body.angvel() == DVec3::ZERO || is_isotropic(body) {
        return;
    }
    let local = &body.mass_properties().local_mprops;
    let (axes, moments) = (*body.rotation() * local.principal_inertia_local_frame, local.principal_inertia());
    let start = axes.inverse() * body.angvel();
    // The iteration converges only for a radian or so. Past 7,000 rad/s, the wobble is slowed but the spin is kept.
    let half_step = 0.5 * dt.min(start.length().recip());
    let mut middle = start;
    for _ in 0..MAX_MIDPOINT_ITERATIONS {
        let next = start + local.inv_principal_inertia * (moments * middle).cross(middle) * half_step;
        if std::mem::replace(&mut middle, next).distance_squared(next) <= 1e-20 * start.length_squared() {
            break;
        }
    }
    bodies[handle].set_angvel(axes * (2.0 * middle - start), false);
}

/// rapier turns a body by 2 atan(θ / 2) where it should by θ, and so never by more than half a turn. This adds the rest.
pub fn complete_turn(physics: &mut PhysicsWorld, handle: RigidBodyHandle, before: &DPose) {
    let body = &physics.bodies[handle];
    let linearised = *body.rotation() * before.rotation.inverse();
    let turn = linearised.xyz() * (2.0 / linearised.w);
    if turn.length_squared() > LINEAR_ANGLE * LINEAR_ANGLE && turn.is_finite() {
        let center = body.position().transform_point(body.local_center_of_mass());
        let pose = turned_about(center, body.local_center_of_mass(), turn, before.rotation);
        set_body_pose(physics, handle, pose);
    }
}

/// The pose that has its local centre of mass at `center`, and is turned from `rotation` by the vector `turn`.
pub fn turned_about(center: DVec3, local_center: DVec3, turn: DVec3, rotation: DQuat) -> DPose {
    let rotation = (DQuat::from_scaled_axis(turn) * rotation).normalize();
    DPose::from_parts(center - rotation * local_center, rotation)
}
