//! A body's proxy as it moves through the steps of a round. Pairs are a linear and an angular part.
//!
//! Backward Euler's velocity is that of the middle of the step before. When the length of the step changes it is moved
//! to match, or a swinging load would jolt its rope.

use super::body_proxy::{BodyProxy, LastStep};
use crate::rigid::ROUND_SECONDS;
use glam::DVec3;

#[derive(Clone)]
pub struct BodyPath {
    /// As the round began.
    pub proxy: BodyProxy,
    /// Its centre, and its rotation since the round began.
    pose: [DVec3; 2],
    velocity: [DVec3; 2],
    pub last: LastStep,
    /// The mean over the round, so far.
    pub joint_load: [DVec3; 2],
}

impl BodyPath {
    pub fn new(proxy: &BodyProxy) -> Self {
        Self {
            proxy: proxy.clone(),
            pose: [proxy.center, DVec3::ZERO],
            velocity: [proxy.velocity, proxy.spin],
            last: proxy.last_step,
            joint_load: [DVec3::ZERO; 2],
        }
    }

    fn velocity_before(&self, dt: f64) -> [DVec3; 2] {
        let LastStep { acceleration, steady_acceleration, .. } = self.last;
        let acceleration = if dt == ROUND_SECONDS { steady_acceleration } else { acceleration };
        [0, 1].map(|part| self.velocity[part] + acceleration[part] * (0.5 * (self.last.dt - dt)))
    }

    /// Its pose after a step with no force.
    pub fn guess(&self, dt: f64) -> [DVec3; 2] {
        let velocity = self.velocity_before(dt);
        [0, 1].map(|part| self.pose[part] + velocity[part] * dt)
    }

    fn acceleration_for(&self, pose: [DVec3; 2], dt: f64) -> [DVec3; 2] {
        let velocity = self.velocity_before(dt);
        [0, 1].map(|part| ((pose[part] - self.pose[part]) * (1.0 / dt) - velocity[part]) * (1.0 / dt))
    }

    /// The load from ropes and joints that would bring it to `pose` in a step.
    pub fn load_for(&self, pose: [DVec3; 2], dt: f64) -> [DVec3; 2] {
        self.proxy.load_for(self.acceleration_for(pose, dt))
    }

    /// In m/s: what the change of the ropes' force over a step to `pose` is worth in that step.
    pub fn velocity_change(&self, pose: [DVec3; 2], joint_load: [DVec3; 2], dt: f64) -> f64 {
        let change = (self.load_for(pose, dt)[0] - joint_load[0]).distance(self.last.rope_force);
        change * dt / self.proxy.jointed_mass
    }

    pub fn advance(&mut self, pose: [DVec3; 2], joint_load: [DVec3; 2], dt: f64) {
        let acceleration = self.acceleration_for(pose, dt);
        self.velocity = [0, 1].map(|part| (pose[part] - self.pose[part]) * (1.0 / dt));
        let gained = [self.velocity[0] - self.proxy.velocity, self.velocity[1] - self.proxy.spin];
        let lesser = |a: DVec3, b: DVec3| if a.length_squared() < b.length_squared() { a } else { b };
        self.last = LastStep {
            dt,
            acceleration,
            steady_acceleration: [0, 1].map(|part| lesser(acceleration[part], gained[part] * (1.0 / ROUND_SECONDS))),
            rope_force: self.proxy.load_for(acceleration)[0] - joint_load[0],
        };
        self.joint_load = [0, 1].map(|part| self.joint_load[part] + joint_load[part] * (dt / ROUND_SECONDS));
        self.pose = pose;
    }

    /// After the round: the ropes' load with which one step of rapier's reaches the same pose, and the velocity that
    /// it must then be given besides.
    pub fn outcome(&self) -> ([DVec3; 2], [DVec3; 2]) {
        let mean = [self.pose[0] - self.proxy.center, self.pose[1]].map(|moved| moved * (1.0 / ROUND_SECONDS));
        let gained = [mean[0] - self.proxy.velocity, mean[1] - self.proxy.spin];
        let load = self.proxy.load_for(gained.map(|gained| gained * (1.0 / ROUND_SECONDS)));
        ([0, 1].map(|part| load[part] - self.joint_load[part]), [0, 1].map(|part| self.velocity[part] - mean[part]))
    }
}
