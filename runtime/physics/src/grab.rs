//! The grab constraint: a force-limited velocity servo that pulls one point of an entity towards a goal.
//!
//! Whatever is anchored or too heavy stays behind. It applies forces only, so a released body keeps its velocity.

use crate::TICK_SECONDS;
use crate::hierarchy::Hierarchy;
use crate::rigid::{BodyLoad, RigidWorld};
use crate::ropes::{RopeLoad, Ropes};
use glam::{DMat3, DVec3, Vec3};
use halyard_core::Diagnostic;
use halyard_core::digest::Digest;
use halyard_scene::MAX_COORDINATE;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The fraction of the distance to the goal that it aims to cover in one tick.
const GAIN_PER_TICK: f32 = 0.35;
/// m/s.
const MAX_SPEED: f32 = 20.0;
/// m/s²: the force limit for each kilogram held.
const MAX_ACCELERATION: f32 = 80.0;
/// The fraction of a held body's angular velocity that remains after a tick.
const SPIN_DAMPING_FACTOR: f64 = 0.9;
/// Kilograms of inertia added to a held rope, so that the force limit is enough to lift the rope's load.
const ROPE_ADDED_MASS: f32 = 8.0;

/// A material point of an entity, which moves with it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Spot")]
pub enum GrabPoint {
    /// In a rigid entity's local space.
    Offset(Vec3),
    /// A fraction of a rope's length.
    Along(f32),
    /// The particles of a cloth or a soft body around this point of its rest pose.
    Rest(Vec3),
}

#[derive(Clone)]
pub struct Grab {
    pub entity: Arc<str>,
    pub point: GrabPoint,
    pub goal: Vec3,
}

impl Grab {
    pub fn new(entity: &str, point: GrabPoint, goal: Vec3) -> Result<Self, Diagnostic> {
        let is_in_range = |point: Vec3| point.abs().cmplt(Vec3::splat(MAX_COORDINATE)).all();
        let is_valid = match point {
            GrabPoint::Offset(local) | GrabPoint::Rest(local) => is_in_range(local),
            GrabPoint::Along(along) => (0.0..=1.0).contains(&along),
        };
        if !(is_valid && is_in_range(goal)) {
            return Err(Diagnostic::error(format!("\"{entity}\" was grabbed at no place"), "grab it again"));
        }
        Ok(Self { entity: entity.into(), point, goal })
    }

    fn target_velocity(&self, position: DVec3) -> Vec3 {
        ((self.goal.as_dvec3() - position).as_vec3() * (GAIN_PER_TICK / TICK_SECONDS)).clamp_length_max(MAX_SPEED)
    }

    /// Damps a dynamic body's spin, and returns the load that brings the held point to the target velocity in one tick.
    pub fn body_load(&self, hierarchy: &Hierarchy, rigid: &mut RigidWorld) -> Option<BodyLoad> {
        let GrabPoint::Offset(offset) = self.point else { return None };
        let held = &hierarchy.nodes[hierarchy.find(&self.entity)?];
        let (node, point, gravity) =
            (held.host?, held.precise_pose.transform_point(offset.as_dvec3()), rigid.physics.gravity);
        let body = rigid.dynamic_body_mut(node).filter(|body| body.is_enabled())?;
        // Damp the rotation about the held point, so that the point's own velocity is unchanged.
        let (arm, lost) = (point - body.center_of_mass(), body.angvel() * (1.0 - SPIN_DAMPING_FACTOR));
        body.set_angvel(body.angvel() - lost, true);
        body.set_linvel(body.linvel() + lost.cross(arm), true);
        let local = &body.mass_properties().local_mprops;
        let axes = *body.rotation() * local.principal_inertia_local_frame;
        let response = |impulse: DVec3| {
            let spin = axes * (local.inv_principal_inertia * (axes.inverse() * arm.cross(impulse)));
            impulse + spin.cross(arm) * body.mass()
        };
        let inverse_mass = DMat3::from_cols(response(DVec3::X), response(DVec3::Y), response(DVec3::Z));
        let change = self.target_velocity(point).as_dvec3() - body.velocity_at_point(point);
        let force = (inverse_mass.inverse() * (change / f64::from(TICK_SECONDS) - gravity))
            .clamp_length_max(MAX_ACCELERATION.into())
            * body.mass();
        force.is_finite().then(|| BodyLoad { node, force, torque: arm.cross(force) })
    }

    pub fn rope_load(&self, hierarchy: &Hierarchy, ropes: &Ropes) -> Option<RopeLoad> {
        let GrabPoint::Along(along) = self.point else { return None };
        let rope = hierarchy.find(&self.entity).filter(|&node| hierarchy.nodes[node].spec.rope.is_some())?;
        let (velocity, mass) = ropes.velocity_and_mass(rope, along)?;
        let (change, added_mass) =
            (self.target_velocity(ropes.point(rope, along)?.as_dvec3()) - velocity, ROPE_ADDED_MASS + mass);
        let force = (change / TICK_SECONDS).clamp_length_max(MAX_ACCELERATION) * added_mass;
        Some(RopeLoad { rope, along, force, added_mass })
    }

    pub fn digest(&self, digest: Digest) -> Digest {
        let digest = match self.point {
            GrabPoint::Offset(point) => digest.word(0).vector(point),
            GrabPoint::Along(along) => digest.word(1).numbers([along]),
            GrabPoint::Rest(point) => digest.word(2).vector(point),
        };
        digest.vector(self.goal)
    }
}
