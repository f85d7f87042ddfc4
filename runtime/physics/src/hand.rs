//! A hand that holds one thing and hauls it towards a goal. Its force is limited, so whatever is tied down or too
//! heavy stays behind. It sets no positions, so what it lets go of keeps its speed.

use super::TICK_SECONDS;
use super::hierarchy::Hierarchy;
use super::rigid::{BodyLoad, RigidWorld};
use super::ropes::{RopeLoad, Ropes};
use glam::{DMat3, DVec3, Vec3};
use halyard_core::Diagnostic;
use halyard_core::digest::Digest;
use halyard_scene::MAX_COORDINATE;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The share of the way to the goal that it sets out to cover in a tick.
const EAGERNESS: f32 = 0.35;
/// m/s.
const FASTEST: f32 = 20.0;
/// Newtons for each kilogram held.
const STRENGTH: f32 = 80.0;
/// The share of a held body's spin that outlasts a tick.
const SPIN_KEPT: f64 = 0.9;
/// Kilograms that the hand adds to a rope, without which it could not lift the rope's load.
const FIST_MASS: f32 = 8.0;

/// A place that stays with an entity however it moves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Spot {
    /// In a solid's own space.
    Offset(Vec3),
    /// A share of a rope's length.
    Along(f32),
    /// The particles of a cloth or a soft body around this point of its rest pose.
    Rest(Vec3),
}

#[derive(Clone)]
pub struct Hand {
    pub entity: Arc<str>,
    pub spot: Spot,
    pub goal: Vec3,
}

impl Hand {
    pub fn new(entity: &str, spot: Spot, goal: Vec3) -> Result<Self, Diagnostic> {
        let is_near = |point: Vec3| point.abs().cmplt(Vec3::splat(MAX_COORDINATE)).all();
        let is_sound = match spot {
            Spot::Offset(point) | Spot::Rest(point) => is_near(point),
            Spot::Along(along) => (0.0..=1.0).contains(&along),
        };
        if !(is_sound && is_near(goal)) {
            return Err(Diagnostic::error(format!("\"{entity}\" was grabbed at no place"), "grab it again"));
        }
        Ok(Self { entity: entity.into(), spot, goal })
    }

    fn wanted_velocity(&self, position: DVec3) -> Vec3 {
        ((self.goal.as_dvec3() - position).as_vec3() * (EAGERNESS / TICK_SECONDS)).clamp_length_max(FASTEST)
    }

    /// Steadies a dynamic body, and gives the load that brings its held point to the wanted velocity in a tick.
    pub fn haul_body(&self, hierarchy: &Hierarchy, rigid: &mut RigidWorld) -> Option<BodyLoad> {
        let Spot::Offset(offset) = self.spot else { return None };
        let held = &hierarchy.nodes[hierarchy.find(&self.entity)?];
        let (node, point, gravity) =
            (held.host?, held.precise_pose.transform_point(offset.as_dvec3()), rigid.physics.gravity);
        let body = rigid.dynamic_body_mut(node).filter(|body| body.is_enabled())?;
        // About the held point, as a wrist would.
        let (arm, lost) = (point - body.center_of_mass(), body.angvel() * (1.0 - SPIN_KEPT));
        body.set_angvel(body.angvel() - lost, true);
        body.set_linvel(body.linvel() + lost.cross(arm), true);
        let local = &body.mass_properties().local_mprops;
        let axes = *body.rotation() * local.principal_inertia_local_frame;
        let answer = |impulse: DVec3| {
            let spin = axes * (local.inv_principal_inertia * (axes.inverse() * arm.cross(impulse)));
            impulse + spin.cross(arm) * body.mass()
        };
        let mobility = DMat3::from_cols(answer(DVec3::X), answer(DVec3::Y), answer(DVec3::Z));
        let change = self.wanted_velocity(point).as_dvec3() - body.velocity_at_point(point);
        let force = (mobility.inverse() * (change / f64::from(TICK_SECONDS) - gravity))
            .clamp_length_max(STRENGTH.into())
            * body.mass();
        force.is_finite().then(|| BodyLoad { node, force, torque: arm.cross(force) })
    }

    pub fn haul_rope(&self, hierarchy: &Hierarchy, ropes: &Ropes) -> Option<RopeLoad> {
        let Spot::Along(along) = self.spot else { return None };
        let rope = hierarchy.find(&self.entity).filter(|&node| hierarchy.nodes[node].spec.rope.is_some())?;
        let (velocity, mass) = ropes.velocity_and_mass(rope, along)?;
        let (change, inert_mass) =
            (self.wanted_velocity(ropes.point(rope, along)?.as_dvec3()) - velocity, FIST_MASS + mass);
        let force = (change / TICK_SECONDS).clamp_length_max(STRENGTH) * inert_mass;
        Some(RopeLoad { rope, along, force, inert_mass })
    }

    pub fn digest(&self, digest: Digest) -> Digest {
        let digest = match self.spot {
            Spot::Offset(point) => digest.word(0).vector(point),
            Spot::Along(along) => digest.word(1).numbers([along]),
            Spot::Rest(point) => digest.word(2).vector(point),
        };
        digest.vector(self.goal)
    }
}
