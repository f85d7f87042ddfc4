//! Copies of the dynamic bodies that ropes act on. A solve moves the copy, and rapier is given the force that it took.
//!
//! Contacts are rapier's. What they did to a body is measured after each round, and a running mean of it
//! acts on the copy, so that a rope knows of the load on a plank.

use super::ROUND_SECONDS;
use crate::hierarchy::Hierarchy;
use crate::rigid::{RigidWorld, inertia_at};
use glam::{DMat3, DVec3};
use rapier3d_f64::prelude::RigidBody;

/// The share of each round's measurement that goes into the running mean.
const FEEDBACK: f64 = 0.02;

#[derive(Clone, Default)]
pub struct BodyCopy {
    pub mass: f64,
    /// With all that is jointed to it.
    pub jointed_mass: f64,
    pub inertia: DMat3,
    pub center: DVec3,
    pub velocity: DVec3,
    pub spin: DVec3,
    /// The running means of what rapier adds.
    pub felt_force: DVec3,
    pub felt_torque: DVec3,
    /// Weight, cloth, and the running means.
    pub force: DVec3,
    pub torque: DVec3,
    /// The force and torque that the last solve knew of, besides weight: from ropes, cloth and braces.
    pub foreseen: [DVec3; 2],
    /// Its place among this round's ropes and bodies.
    pub member: Option<usize>,
}

/// The body that moves a node, and that body's own node, unless it is fixed or moved from outside.
pub fn free_body<'a>(node: usize, hierarchy: &Hierarchy, rigid: &'a RigidWorld) -> Option<(usize, &'a RigidBody)> {
    let host = hierarchy.nodes[node].host?;
    rigid.body(host).filter(|body| body.is_dynamic() && body.is_enabled()).map(|body| (host, body))
}

impl BodyCopy {
    pub fn read(&mut self, body: &RigidBody, gravity: DVec3) {
        self.mass = body.mass();
        self.jointed_mass = self.mass;
        self.inertia = inertia_at(body, body.position());
        self.center = body.position().transform_point(body.local_center_of_mass());
        (self.velocity, self.spin) = (body.linvel(), body.angvel());
        self.force = gravity * self.mass + body.user_force() + self.felt_force;
        self.foreseen = [DVec3::ZERO; 2];
        self.torque = body.user_torque() + self.felt_torque;
    }

    /// Takes in what rapier did beyond what was foreseen.
    pub fn feel(&mut self, body: &RigidBody, gravity: DVec3) {
        let undamped = |damping: f64| 1.0 + ROUND_SECONDS * damping;
        let gained = body.linvel() * undamped(body.linear_damping()) - self.velocity;
        let spun = body.angvel() * undamped(body.angular_damping()) - self.spin;
        let force = (gained / ROUND_SECONDS - gravity) * self.mass - self.foreseen[0];
        let torque = self.inertia * spun / ROUND_SECONDS - self.foreseen[1];
        // A load's inertia comes back late, which feeds a bounce unless the share is below the ratio of the masses.
        let weight = self.mass * gravity.length().max(1.0);
        let share = FEEDBACK.min(0.25 * weight / self.felt_force.length().max(weight));
        if force.is_finite() && torque.is_finite() {
            self.felt_force += (force - self.felt_force) * share;
            self.felt_torque += (torque - self.felt_torque) * share;
        }
    }
}
