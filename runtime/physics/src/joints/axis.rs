//! The free axis of a hinge or a slider: how far along it the joint is, and its limits and motor for the solvers.

use super::joint::Joint;
use crate::Reading;
use crate::rigid::RigidWorld;
use crate::rigid::drive::{Drive, Motor};
use glam::DVec3;
use halyard_scene::JointKind;
use std::f64::consts::TAU;

impl Joint {
    /// Follows the `to` end's motion along the axis. A step turns a hinge by far less than half a turn, so whole turns
    /// add up.
    pub fn measure_position(&mut self, rigid: &RigidWorld) {
        let Some(joint) = self.handle().and_then(|handle| rigid.physics.impulse_joints.get(handle)) else { return };
        let from = rigid.physics.bodies[joint.body1()].position() * joint.data.local_frame1;
        let to = rigid.physics.bodies[joint.body2()].position() * joint.data.local_frame2;
        match self.spec.kind {
            JointKind::Hinge { .. } => {
                let turn = from.rotation.inverse() * to.rotation;
                let angle = 2.0 * libm::atan2(turn.x, turn.w);
                self.position = angle + TAU * ((self.position - angle) / TAU).round();
            }
            JointKind::Slider { .. } => {
                self.position = (to.translation - from.translation).dot(from.rotation * DVec3::X);
            }
            JointKind::Fixed | JointKind::Ball => {}
        }
    }

    pub fn position_reading(&self) -> Option<(&'static str, Reading)> {
        match self.spec.kind {
            JointKind::Hinge { .. } => Some(("angle", Reading::Number(self.position.to_degrees() as f32))),
            JointKind::Slider { .. } => Some(("travel", Reading::Number(self.position as f32))),
            JointKind::Fixed | JointKind::Ball => None,
        }
    }

    pub fn has_drive(&self) -> bool {
        self.spec.limits.is_some() || self.spec.motor.is_some()
    }

    /// Gives the solvers its limits and motor, from where it is now. `forces` are those of the stops and the motor in
    /// the step just taken, or `None` to keep the last.
    pub fn store_drive(&self, forces: Option<[f64; 2]>, rigid: &mut RigidWorld) {
        let joints = &mut rigid.physics.impulse_joints;
        let Some(handle) = self.handle() else { return };
        let old = joints.get(handle).and_then(|joint| Drive::of(&joint.data));
        let [stop_force, motor_force] = forces.or(old.map(|old| [old.stop_force, old.motor_force])).unwrap_or_default();
        let is_hinge = matches!(self.spec.kind, JointKind::Hinge { .. });
        let in_si = |value: f32| if is_hinge { f64::from(value).to_radians() } else { f64::from(value) };
        let stops = self.spec.limits.map_or([f32::NEG_INFINITY, f32::INFINITY], |limits| [limits.least, limits.most]);
        let motor = self.spec.motor.map(|motor| Motor {
            speed: in_si(motor.speed),
            max_force: motor.max_force.map_or(f64::INFINITY, f64::from),
        });
        let room = stops.map(|stop| in_si(stop) - self.position);
        let drive = self.has_drive().then_some(Drive { room, motor, stop_force, motor_force });
        if drive != old
            && let Some(joint) = joints.get_mut(handle, false)
        {
            Drive::store(drive, &mut joint.data);
        }
    }
}
