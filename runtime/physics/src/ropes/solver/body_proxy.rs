//! Proxies of the dynamic bodies that ropes act on. The rope solve moves the proxy, and rapier is given the force that
//! this took.
//!
//! rapier solves the bodies' contacts. Their effect is measured after each round, and its moving average acts on the
//! proxy, so that a rope feels the load standing on a plank.

use crate::hierarchy::Hierarchy;
use crate::rigid::ROUND_SECONDS;
use crate::rigid::{RigidWorld, inertia_at};
use glam::{DMat3, DVec3};
use rapier3d_f64::prelude::RigidBody;

/// The weight of each round's measurement in the exponential moving average.
const SMOOTHING: f64 = 0.02;

/// A body's last step in a rope solve.
#[derive(Clone, Copy)]
pub struct LastStep {
    pub dt: f64,
    /// Linear and angular.
    pub acceleration: [DVec3; 2],
    /// The same, or the mean over its round if that is less, which leaves out any ringing.
    pub steady_acceleration: [DVec3; 2],
    pub rope_force: DVec3,
}

impl Default for LastStep {
    fn default() -> Self {
        let none = [DVec3::ZERO; 2];
        Self { dt: ROUND_SECONDS, acceleration: none, steady_acceleration: none, rope_force: DVec3::ZERO }
    }
}

#[derive(Clone, Default)]
pub struct BodyProxy {
    pub mass: f64,
    /// Its mass plus that of every body jointed to it.
    pub jointed_mass: f64,
    pub inertia: DMat3,
    pub center: DVec3,
    pub velocity: DVec3,
    pub spin: DVec3,
    /// Moving averages of the force and the torque that rapier adds.
    pub contact_force: DVec3,
    pub contact_torque: DVec3,
    /// The external load: weight, cloth, and the moving averages.
    pub force: DVec3,
    pub torque: DVec3,
    /// The force and torque that the last solve accounted for, besides weight: from ropes, cloth and joints.
    pub predicted_load: [DVec3; 2],
    /// Newtons that the solve did not foresee: the last round's error in the contact force, and this one's change of load.
    pub disturbance: f64,
    pub last_step: LastStep,
    /// After a round of several steps: the velocity and spin that rapier's one step leaves out.
    pub velocity_gain: Option<[DVec3; 2]>,
    /// Its index among this round's island members.
    pub member: Option<usize>,
}

/// The dynamic body that a node belongs to, with that body's node. `None` if it is fixed, kinematic or disabled.
pub fn dynamic_host<'a>(node: usize, hierarchy: &Hierarchy, rigid: &'a RigidWorld) -> Option<(usize, &'a RigidBody)> {
    let host = hierarchy.nodes[node].host?;
    rigid.body(host).filter(|body| body.is_dynamic() && body.is_enabled()).map(|body| (host, body))
}

impl BodyProxy {
    pub fn read(&mut self, body: &RigidBody, gravity: DVec3) {
        self.mass = body.mass();
        self.jointed_mass = self.mass;
        self.inertia = inertia_at(body, body.position());
        self.center = body.position().transform_point(body.local_center_of_mass());
        (self.velocity, self.spin) = (body.linvel(), body.angvel());
        let last = std::mem::replace(&mut self.force, gravity * self.mass + body.user_force() + self.contact_force);
        self.disturbance += last.distance(self.force);
        self.predicted_load = [DVec3::ZERO; 2];
        self.torque = body.user_torque() + self.contact_torque;
    }

    /// The force and torque, besides the external load, that give it a linear and an angular acceleration.
    pub fn load_for(&self, acceleration: [DVec3; 2]) -> [DVec3; 2] {
        [acceleration[0] * self.mass - self.force, self.inertia * acceleration[1] - self.torque]
    }

    /// Adds to the moving averages whatever rapier did beyond the predicted load.
    pub fn measure_contact_load(&mut self, body: &RigidBody, gravity: DVec3) {
        let undamped = |damping: f64| 1.0 + ROUND_SECONDS * damping;
        let gained = body.linvel() * undamped(body.linear_damping()) - self.velocity;
        let spun = body.angvel() * undamped(body.angular_damping()) - self.spin;
        let force = (gained / ROUND_SECONDS - gravity) * self.mass - self.predicted_load[0];
        let torque = self.inertia * spun / ROUND_SECONDS - self.predicted_load[1];
        // A load's inertia is fed back a round late, which is unstable unless the weight is below the ratio of the
        // masses.
        let weight = self.mass * gravity.length().max(1.0);
        let fraction = SMOOTHING.min(0.25 * weight / self.contact_force.length().max(weight));
        if force.is_finite() && torque.is_finite() {
            self.disturbance = force.distance(self.contact_force);
            self.contact_force += (force - self.contact_force) * fraction;
            self.contact_torque += (torque - self.contact_torque) * fraction;
        }
    }
}
