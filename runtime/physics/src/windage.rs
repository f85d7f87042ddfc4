//! The air's drag on rigid bodies: on each collider's silhouette, at its middle. No collider shelters another.
//!
//! Unless a body says otherwise, it meets the air only if it is light and the scene has some wind. Everything else
//! moves as in a vacuum, to the bit.

use super::blast::{middle, silhouette};
use super::hierarchy::Hierarchy;
use super::precision::widen_pose;
use super::rigid::{ROUND_SECONDS, RigidWorld};
use super::wind::Air;
use glam::{DVec3, Vec3};
use halyard_scene::{Body, Shape};
use std::collections::BTreeMap;

/// kg for each square metre of its broadest side. A beach ball has 0.5, a football 11 and a full crate hundreds.
const LIGHT: f32 = 5.0;
/// The share of its weight that wakes a body. A ball rolls for little more.
const WAKING: f64 = 0.02;
/// The most of its speed through the air that a body loses in a round, which keeps the lightest stable.
const MOST_LOSS: f64 = 0.5;
/// m/s. A faster wind would overflow.
const FASTEST_WIND: f32 = 1e4;

/// One collider, through one tick.
struct Vane {
    /// In its body's space.
    middle: DVec3,
    wind: DVec3,
    /// Newtons at 1 m/s.
    drag: f64,
}

/// By the node of their body.
pub struct Windage(BTreeMap<usize, Vec<Vane>>);

impl Windage {
    pub fn new(air: &Air, hierarchy: &Hierarchy, rigid: &RigidWorld) -> Self {
        if hierarchy.bodies.is_empty() {
            return Self(BTreeMap::new());
        }
        let parts = || {
            let nodes = hierarchy.lively.iter().map(|&index| (index, &hierarchy.nodes[index]));
            nodes.filter_map(|(index, node)| Some((index, node, node.host?, &node.spec.collider.as_ref()?.shape)))
        };
        let mut areas = Vec::new();
        if air.stirs() {
            areas.resize(hierarchy.nodes.len(), 0.0);
            parts().for_each(|(_, _, host, shape)| areas[host] += broadest_side(shape));
        }
        let mut vanes = BTreeMap::<_, Vec<_>>::new();
        for (index, node, host, shape) in parts() {
            let Body::Dynamic(spec) = hierarchy.nodes[host].spec.body else { continue };
            let is_light = areas.get(host).is_some_and(|area| spec.mass < LIGHT * area);
            let response = spec.wind_response.unwrap_or(f32::from(is_light));
            let Some(body) = rigid.body(host).filter(|_| response > 0.0 && air.density > 0.0) else { continue };
            let hull = rigid.collider(index).and_then(|collider| collider.shape().as_convex_polyhedron());
            let (pose, point) = (body.position(), middle(*body.position() * widen_pose(node.host_from_local), hull));
            let wind = (air.velocity_at(point) * f64::from(response)).clamp_length_max(FASTEST_WIND.into());
            let heading = (wind - body.velocity_at_point(point)).normalize_or(DVec3::Y).as_vec3();
            let area =
                silhouette(shape, hull, (pose.rotation.as_quat() * node.host_from_local.rotation).inverse() * heading);
            let drag = 0.5 * air.density * drag_coefficient(shape) * area;
            let vane = Vane { middle: pose.inverse_transform_point(point), wind, drag: drag.into() };
            vanes.entry(host).or_default().push(vane);
        }
        Self(vanes)
    }

    /// Gives a round's impulses. Unlike forces, they let a body that the wind cannot shift fall asleep.
    pub fn blow(&self, rigid: &mut RigidWorld) {
        let gravity = rigid.physics.gravity.length();
        for (&host, vanes) in &self.0 {
            let Some(body) = rigid.body(host).filter(|body| body.is_dynamic()) else { continue };
            let (mut force, mut torque, mut loss) = (DVec3::ZERO, DVec3::ZERO, 0.0);
            for vane in vanes {
                let point = body.position().transform_point(vane.middle);
                let (arm, airflow) = (point - body.center_of_mass(), vane.wind - body.velocity_at_point(point));
                let (heading, speed) = airflow.normalize_and_length();
                let lever = arm.cross(heading);
                let turning = lever.dot(body.mass_properties().effective_world_inv_inertia * lever);
                let push = airflow * (vane.drag * speed);
                (force, torque) = (force + push, torque + arm.cross(push));
                loss += vane.drag * speed * (body.mass().recip() + turning) * ROUND_SECONDS;
            }
            let seconds = ROUND_SECONDS * MOST_LOSS / f64::max(loss, MOST_LOSS);
            let is_asleep = body.is_sleeping();
            let is_felt = !is_asleep || force.length() > WAKING * body.mass() * gravity;
            if is_felt
                && (force + torque).is_finite()
                && let Some(body) = rigid.body_mut(host)
            {
                body.apply_impulse(force * seconds, is_asleep);
                body.apply_torque_impulse(torque * seconds, is_asleep);
            }
        }
    }
}

/// In m². That of a mesh is its bounding box's.
fn broadest_side(shape: &Shape) -> f32 {
    let bounded = |[least, most]: [Vec3; 2]| Shape::Box { size: most - least };
    let shape = if let Shape::Mesh(source) = shape { &bounded(source.bounds()) } else { shape };
    Vec3::AXES.into_iter().map(|axis| silhouette(shape, None, axis)).fold(0.0, f32::max)
}

fn drag_coefficient(shape: &Shape) -> f32 {
    match shape {
        Shape::Sphere { .. } => 0.47,
        Shape::Capsule { .. } | Shape::Cylinder { .. } => 0.8,
        Shape::Box { .. } | Shape::Mesh(_) | Shape::Plane => 1.05,
    }
}
