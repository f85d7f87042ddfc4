//! The stops and the motor on the free axis of a hinge or a slider. Units are radians and N·m, or metres and N.
//!
//! Only the direct solver enforces them. rapier's own limits give under a heavy load and cannot pass half a turn. A
//! drive travels in the fields of rapier's joint, with the axes left disabled, so every solver of that joint finds it.

use rapier3d_f64::prelude::{GenericJoint, JointAxesMask};

const HAS_DRIVE: u128 = 1;
const HAS_MOTOR: u128 = 2;

#[derive(Clone, Copy, PartialEq)]
pub struct Motor {
    pub speed: f64,
    pub max_force: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Drive {
    /// From where the joint is to each stop, so the first is negative between them. Infinite if it has none.
    pub room: [f64; 2],
    pub motor: Option<Motor>,
    /// What the stops and the motor put on the second body in the last step.
    pub stop_force: f64,
    pub motor_force: f64,
}

impl Drive {
    pub fn of(joint: &GenericJoint) -> Option<Self> {
        let (limits, motor) = (&joint.limits[free_axis(joint)], &joint.motors[free_axis(joint)]);
        (joint.user_data & HAS_DRIVE != 0).then(|| Self {
            room: [limits.min, limits.max],
            motor: (joint.user_data & HAS_MOTOR != 0)
                .then_some(Motor { speed: motor.target_vel, max_force: motor.max_force }),
            stop_force: limits.impulse,
            motor_force: motor.impulse,
        })
    }

    pub fn store(drive: Option<Self>, joint: &mut GenericJoint) {
        joint.user_data = drive.map_or(0, |drive| HAS_DRIVE | drive.motor.map_or(0, |_| HAS_MOTOR));
        let (Some(drive), axis) = (drive, free_axis(joint)) else { return };
        let (limits, motor) = (&mut joint.limits[axis], &mut joint.motors[axis]);
        ([limits.min, limits.max], limits.impulse, motor.impulse) = (drive.room, drive.stop_force, drive.motor_force);
        if let Some(Motor { speed, max_force }) = drive.motor {
            (motor.target_vel, motor.max_force) = (speed, max_force);
        }
    }

    /// Whether the free axis of a hinge or a slider is one of rotation. Either way it is X of the joint's frames.
    pub fn is_angular(joint: &GenericJoint) -> bool {
        !joint.locked_axes.contains(JointAxesMask::ANG_X)
    }

    /// The speed to which it held the axis in the last step, unless the axis was free or the motor stalled.
    pub fn held_speed(&self, dt: f64) -> Option<f64> {
        if self.stop_force != 0.0 {
            return Some(0.0);
        }
        let motor = self.motor.filter(|motor| self.motor_force.abs() < motor.max_force * (1.0 - 1e-9))?;
        Some(motor.speed.clamp(self.room[0].min(0.0) / dt, self.room[1].max(0.0) / dt))
    }
}

/// rapier's index of the axis: three linear, then three angular.
fn free_axis(joint: &GenericJoint) -> usize {
    if Drive::is_angular(joint) { 3 } else { 0 }
}
