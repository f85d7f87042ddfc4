//! Lets a body sleep only once it has stayed in one place.
//!
//! rapier takes anything under 0.1 m/s to be at rest, which stops a ball that has just begun to roll. Here its timer is
//! restarted whenever the body strays from where it last did. A steady drift adds up, however slow, and jitter does not.

use super::{RigidWorld, is_awake_dynamic};
use crate::TICK_SECONDS;
use crate::math::precision::DPose;
use rapier3d_f64::prelude::RigidBodyActivation;

/// Metres, and radians, that a body may stray in rapier's half second and still sleep.
const MAX_SHIFT: f64 = 2e-5;
const MAX_TURN: f64 = 1e-4;

/// Where a body has stayed, and for how long.
#[derive(Clone, Copy, Default)]
pub struct Rest {
    pose: DPose,
    seconds: f64,
}

impl Rest {
    fn has_strayed(&self, pose: &DPose) -> bool {
        let turn = 2.0 * (pose.rotation * self.pose.rotation.inverse()).xyz().length();
        pose.translation.distance(self.pose.translation) > MAX_SHIFT || turn > MAX_TURN
    }
}

impl RigidWorld {
    /// Call once a tick, with the nodes of the dynamic bodies.
    pub(super) fn update_sleep(&mut self, nodes: &[usize], diverged: &mut Vec<usize>) {
        let mut rested = Vec::new();
        for &node in nodes {
            let part = &mut self.parts[node];
            let Some(handle) = part.body else { continue };
            let body = &self.physics.bodies[handle];
            if !is_awake_dynamic(body) {
                part.rest.seconds = 0.0;
            } else if part.rest.has_strayed(body.position()) {
                part.rest = Rest { pose: *body.position(), seconds: 0.0 };
                self.physics.wake_up(handle, true);
            } else {
                part.rest.seconds += f64::from(TICK_SECONDS);
                if part.rest.seconds >= RigidBodyActivation::default_time_until_sleep() {
                    rested.push(handle);
                }
            }
        }
        // rapier restarts the timers around any body whose pose was set, as the direct solver sets them. So those
        // changes are applied now, and the timers are restored afterwards.
        if rested.iter().any(|&handle| self.direct.placed_unloaded(handle)) {
            self.apply_changes(diverged);
            for handle in rested {
                let activation = self.physics.bodies[handle].activation_mut();
                activation.time_since_can_sleep = activation.time_until_sleep;
            }
        }
    }
}
