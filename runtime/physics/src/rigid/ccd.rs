//! Continuous collision detection by conservative advancement (Mirtich): a step ends before any pair can tunnel.
//!
//! rapier's speculative contacts stop a pair that starts within `PREDICTION_DISTANCE`. So a step is safe if each pair
//! closes by less than its gap, or than `MAX_APPROACH`, whichever is more. The second bound also keeps the step of an
//! impact short, so that what is struck cannot be sent through something else before it is looked at again.

use super::separation::{Convex, Separation, can_collide, for_each_piece};
use super::{PREDICTION_DISTANCE, ROUND_SECONDS, RigidWorld, SLOP, collider_pose, is_awake_dynamic, spin, velocities};
use crate::math::broad_phase::BroadPhase;
use crate::math::precision::{DAabb, narrow_bounds};
use glam::DVec3;
use rapier3d_f64::prelude::*;

/// Metres.
const MAX_APPROACH: f64 = PREDICTION_DISTANCE - 2.0 * SLOP;
/// Metres. It replaces the infinite radius of a plane.
const MAX_RADIUS: f64 = 1e9;

/// A collider, and bounds on its motion through the rest of the round.
#[derive(Clone, Copy)]
struct Sweep<'a> {
    handle: ColliderHandle,
    body: RigidBodyHandle,
    convex: Convex<'a>,
    velocity: DVec3,
    /// What forces could add to the velocity.
    gain: DVec3,
    spin: DVec3,
    /// From the centre of mass to the collider's origin.
    offset: f64,
    /// The part of the spin that changes the space which the shape fills: none of a ball's, nor a wheel's on its axle.
    tumble: DVec3,
    /// About the collider's origin.
    radius: f64,
}

impl<'a> Sweep<'a> {
    fn new(physics: &'a PhysicsWorld, handle: ColliderHandle, dt: f64) -> Option<Self> {
        let collider = physics.colliders.get(handle)?;
        let body = &physics.bodies[collider.parent()?];
        let (shape, pose) = (collider.shape(), collider_pose(collider, body));
        let ((velocity, spin), (gain, spin_gain)) = (velocities(body, dt), gains(physics, body, dt));
        let spin = spin + spin_gain;
        let tumble = match shape.shape_type() {
            ShapeType::Ball => DVec3::ZERO,
            ShapeType::Capsule | ShapeType::Cylinder | ShapeType::HalfSpace => {
                spin.reject_from_normalized(pose.rotation * DVec3::Y)
            }
            _ => spin,
        };
        let bounds = shape.compute_local_aabb();
        let radius = bounds.mins.abs().max(bounds.maxs.abs()).length().min(MAX_RADIUS);
        let offset = pose.translation.distance(body.position().transform_point(body.local_center_of_mass()));
        let convex = Convex { shape, pose };
        Some(Self { handle, body: collider.parent()?, convex, velocity, gain, spin, offset, tumble, radius })
    }

    /// The most that rotation moves its surface in any direction, in m/s.
    fn turning_speed(&self) -> f64 {
        self.spin.length() * self.offset + self.tumble.length() * self.radius
    }

    /// The most that rotation moves its surface along `normal`, in m/s.
    fn turning_speed_along(&self, normal: DVec3) -> f64 {
        self.spin.cross(normal).length() * self.offset + self.tumble.cross(normal).length() * self.radius
    }

    fn speed(&self) -> f64 {
        self.velocity.length() + self.gain.length() + self.turning_speed()
    }

    /// Holds the collider while its centre of mass moves by up to `travel`, and a further `margin` in any direction.
    fn bounds(&self, travel: DVec3, margin: f64, dt: f64) -> DAabb {
        let start = self.convex.shape.compute_aabb(&self.convex.pose);
        let turning = (self.turning_speed() * dt).min(2.0 * (self.offset + self.radius));
        let swept = DAabb::new(start.mins + travel.min(DVec3::ZERO), start.maxs + travel.max(DVec3::ZERO));
        let margin = turning + self.gain.length() * dt + margin;
        DAabb::new(swept.mins - margin, swept.maxs + margin)
    }

    /// Leaves out what is too far from its origin to meet `other`, such as the far reaches of a tilting plane.
    fn clipped_to(self, other: &Sweep, travel: f64) -> Self {
        let distance = self.convex.pose.translation.distance(other.convex.pose.translation);
        Self { radius: self.radius.min(distance + other.radius + 2.0 * (self.offset + other.offset) + travel), ..self }
    }
}

/// What gravity and the loads on a body add to its velocities in `dt`.
fn gains(physics: &PhysicsWorld, body: &RigidBody, dt: f64) -> (DVec3, DVec3) {
    if !is_awake_dynamic(body) {
        return (DVec3::ZERO, DVec3::ZERO);
    }
    let mass = body.mass_properties();
    let acceleration = physics.gravity + body.user_force() * mass.local_mprops.inv_mass;
    (acceleration * dt, mass.effective_world_inv_inertia * body.user_torque() * dt)
}

impl RigidWorld {
    /// The longest step, up to `left` seconds, in which nothing can pass through anything else.
    ///
    /// It wakes what lies in the way of a fast body, since rapier leaves a sleeper out of the step that first touches it.
    pub(super) fn max_safe_dt(&mut self, left: f64) -> f64 {
        let physics = &self.physics;
        let (mut safe, mut fast, mut sleepers) = (left, Vec::new(), Vec::new());
        // A pair of which neither is fast cannot close by `MAX_APPROACH`.
        let is_fast = |speed: f64| speed * ROUND_SECONDS > MAX_APPROACH / 2.0;
        for &handle in &self.movable {
            let body = &physics.bodies[handle];
            if is_awake_dynamic(body) {
                safe = safe.min(spin::max_safe_dt(physics, handle, left));
            } else if body.is_dynamic() {
                continue;
            }
            let ((velocity, spin), (gain, spin_gain)) = (velocities(body, left), gains(physics, body, left));
            let turning = (spin + spin_gain).length() * body.mass_properties().max_extent();
            if !body.is_dynamic() || is_fast(velocity.length() + gain.length() + turning) {
                let sweeps = body.colliders().iter().filter_map(|&collider| Sweep::new(physics, collider, left));
                fast.extend(sweeps.filter(|sweep| is_fast(sweep.speed())));
            }
        }
        for (_, joint) in physics.impulse_joints.iter() {
            safe = safe.min(MAX_APPROACH / joint_slip(physics, joint, left));
        }
        fast.sort_unstable_by_key(|sweep| sweep.handle.into_raw_parts());
        let bounds: Vec<_> = fast.iter().map(|it| it.bounds(it.velocity * left, MAX_APPROACH, left)).collect();
        let tree = BroadPhase::new(bounds.iter().copied().map(narrow_bounds).enumerate().collect());
        for (index, (sweep, &bounds)) in fast.iter().zip(&bounds).enumerate() {
            let is_slow = |handle: &ColliderHandle| {
                fast.binary_search_by_key(&handle.into_raw_parts(), |sweep| sweep.handle.into_raw_parts()).is_err()
            };
            let near = physics.intersect_aabb_conservative(bounds, QueryFilter::default()).map(|(handle, _)| handle);
            let slow = near.filter(is_slow).filter_map(|handle| Sweep::new(physics, handle, left));
            let others =
                tree.overlapping(narrow_bounds(bounds)).filter(|&other| other > index).map(|other| fast[other]);
            for other in slow.chain(others).filter(|other| can_collide(physics, [sweep.body, other.body])) {
                let body = &physics.bodies[other.body];
                sleepers.extend((body.is_dynamic() && body.is_sleeping()).then_some(other.body));
                // Only a body that is not dynamic can be a mesh of triangles.
                let pair = if physics.bodies[sweep.body].is_dynamic() { [*sweep, other] } else { [other, *sweep] };
                safe = safe.min(max_pair_dt(pair, left));
            }
        }
        sleepers.into_iter().for_each(|body| self.physics.wake_up(body, true));
        safe
    }
}

/// How fast a joint is being pulled apart, in m/s. Like an impact, that changes velocities within a step.
fn joint_slip(physics: &PhysicsWorld, joint: &ImpulseJoint, dt: f64) -> f64 {
    let bodies = [joint.body1(), joint.body2()].map(|handle| &physics.bodies[handle]);
    let motions = bodies.map(|body| velocities(body, dt));
    if motions == [(DVec3::ZERO, DVec3::ZERO); 2] || !bodies.iter().any(|body| body.is_dynamic()) {
        return 0.0;
    }
    let pivot = bodies[1].position().transform_point(joint.data.local_frame2.translation);
    let arms = bodies.map(|body| pivot - body.center_of_mass());
    let [first, second] = [0, 1].map(|side| motions[side].0 + motions[side].1.cross(arms[side]));
    let frame_from_world = (*bodies[0].rotation() * joint.data.local_frame1.rotation).inverse();
    let locked = |slip: DVec3, first_bit: u8| {
        let mask = [0, 1, 2].map(|axis| f64::from(joint.data.locked_axes.bits() >> (first_bit + axis) & 1));
        (frame_from_world * slip * DVec3::from(mask)).length()
    };
    let reach = |side: usize| arms[side].length() + bodies[side].mass_properties().max_extent();
    let reach = (0..2).filter(|&side| bodies[side].is_dynamic()).map(reach).fold(0.0, f64::max);
    locked(second - first, 0) + locked(motions[1].1 - motions[0].1, 3) * reach
}

/// The longest safe step for one pair, up to `left` seconds. The mover is convex.
fn max_pair_dt([mover, obstacle]: [Sweep; 2], left: f64) -> f64 {
    let (velocity, gain) = (mover.velocity - obstacle.velocity, mover.gain - obstacle.gain);
    let travel = (velocity.length() + gain.length()) * left;
    let (mover, obstacle) = (mover.clipped_to(&obstacle, travel), obstacle.clipped_to(&mover, travel));
    let reach = travel + (mover.turning_speed() + obstacle.turning_speed()) * left;
    if reach * ROUND_SECONDS <= MAX_APPROACH * left || !reach.is_finite() {
        return left;
    }
    let linear_closing = |normal: DVec3| (velocity.dot(normal) + gain.dot(normal).max(0.0)).max(0.0);
    let limit = |Separation { normal, gap }| {
        let closing = linear_closing(normal) + mover.turning_speed_along(normal) + obstacle.turning_speed_along(normal);
        (gap - SLOP).max(MAX_APPROACH) / closing
    };
    // A mesh that spins about a triangle's normal still sweeps that triangle across the mover.
    let bounds = mover.bounds(velocity * left, obstacle.turning_speed() * left + SLOP, left);
    let mut safe = left;
    for_each_piece(&mover.convex, (obstacle.convex.shape, obstacle.convex.pose), &bounds, |piece, face| {
        let by_face = face.map_or(0.0, limit);
        if by_face >= safe {
            return;
        }
        let Some(nearest) = mover.convex.separation(piece, reach + PREDICTION_DISTANCE) else { return };
        safe = safe.min(limit(nearest).max(by_face));
        // A speculative contact would deflect what only passes close by. It stays idle if the step leaves a gap that one
        // more such step would not close.
        let arrival = nearest.gap / linear_closing(nearest.normal);
        let idle = if nearest.gap < 2.0 * PREDICTION_DISTANCE { 0.45 * arrival } else { arrival };
        if nearest.gap > SLOP && idle < safe {
            let arrived = Convex { pose: mover.convex.pose.append_translation(velocity * arrival), ..mover.convex };
            if arrived.separation(piece, SLOP).is_none() {
                safe = idle;
            }
        }
    });
    safe
}
