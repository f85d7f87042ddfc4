//! Builds rapier's bodies and colliders from the nodes, and keeps them matched through edits.

use super::shapes::shape_of;
use super::sleep::Rest;
use super::{POINT_BODY_RADIUS, RigidWorld, SETTLING_TICKS};
use crate::hierarchy::{NewNames, Node};
use crate::math::precision::widen_pose;
use glam::DVec3;
use halyard_scene as scene;
use halyard_scene::{Body, Shape};
use rapier3d_f64::prelude::*;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Extra iterations of rapier's solver, for contacts and joints to converge together.
const JOINT_ITERATIONS: usize = 16;

#[derive(Clone, Default)]
pub struct Part {
    name: Arc<str>,
    /// What the handles were built from.
    body_spec: Body,
    collider_spec: Option<scene::Collider>,
    /// Whether the collider is a mesh's hull.
    is_hull: bool,
    pub body: Option<RigidBodyHandle>,
    pub collider: Option<ColliderHandle>,
    pub rest: Rest,
}

impl Part {
    /// The same for all parts whose colliders are made of one mesh in one way.
    fn mesh_key(&self) -> Option<(usize, bool)> {
        let Shape::Mesh(source) = &self.collider_spec.as_ref()?.shape else { return None };
        Some((Arc::as_ptr(source.mesh()).addr(), self.is_hull))
    }
}

impl RigidWorld {
    /// Builds, changes and removes bodies and colliders to match the nodes. The others are left alone.
    /// `joined` marks the nodes that need a body, with or without a collider, for a joint to hold.
    pub fn match_nodes(&mut self, nodes: &[Node], joined: &[bool]) {
        let mut old: BTreeMap<_, _> = self.parts.drain(..).map(|part| (part.name.clone(), part)).collect();
        let part_for =
            |node: &Node| old.remove(&node.name).unwrap_or(Part { name: node.name.clone(), ..Part::default() });
        let mut parts: Vec<_> = nodes.iter().map(part_for).collect();
        let mut reshaped = BTreeSet::new();
        for mut gone in old.into_values() {
            self.remove_collider(&mut gone, &mut reshaped);
            gone.body.map(|body| self.physics.remove_body(body));
        }
        let mut held = vec![false; nodes.len()];
        for (index, (part, node)) in parts.iter_mut().zip(nodes).enumerate() {
            self.match_body(part, node, joined[index], &mut reshaped);
            node.host.inspect(|&host| held[host] |= joined[index]);
        }
        for (body, held) in parts.iter().zip(held).filter_map(|(part, held)| Some((part.body?, held))) {
            self.set_joint_iterations(body, held);
        }
        // A hull or a tree of triangles is costly, so colliders of one mesh share it.
        let built = parts.iter().filter_map(|part| {
            Some((part.mesh_key()?, self.physics.colliders.get(part.collider?)?.shared_shape().clone()))
        });
        let mut built: BTreeMap<_, _> = built.collect();
        for (index, node) in nodes.iter().enumerate() {
            let body = parts[node.host.unwrap_or(index)].body;
            let part = &mut parts[index];
            let attached_to = part.collider.and_then(|handle| self.physics.colliders.get(handle)?.parent());
            let solid = node.spec.solid().map(Cow::into_owned);
            let is_mesh = matches!(solid, Some(scene::Collider { shape: Shape::Mesh(_), .. }));
            let was_hull = std::mem::replace(&mut part.is_hull, is_mesh && node.host.is_some());
            let is_same = part.collider_spec == solid && was_hull == part.is_hull;
            if is_same && (part.collider_spec.is_none() || attached_to == body) {
                continue;
            }
            self.remove_collider(part, &mut reshaped);
            part.collider_spec = solid;
            if let (Some(spec), Some(body)) = (&part.collider_spec, body) {
                let build = || shape_of(&spec.shape, part.is_hull);
                let shape = part.mesh_key().map_or_else(build, |key| built.entry(key).or_insert_with(build).clone());
                // Open triangles have no volume to take a mass from.
                let density = if is_mesh && !part.is_hull { 0.0 } else { 1.0 };
                let collider = ColliderBuilder::new(shape)
                    .density(density)
                    .position(widen_pose(node.host_from_local))
                    .friction(spec.friction.into())
                    .restitution(spec.restitution.into());
                part.collider = Some(self.physics.insert_collider(collider, Some(body)));
                reshaped.insert(body.into_raw_parts());
            }
        }
        for part in &parts {
            if let (Some(body), Body::Dynamic(dynamic)) = (part.body, part.body_spec)
                && reshaped.contains(&body.into_raw_parts())
            {
                self.distribute_mass(body, dynamic.mass.into());
            }
        }
        let colliders =
            parts.iter().enumerate().filter_map(|(index, part)| Some((part.collider?.into_raw_parts().0, index)));
        self.nodes_by_collider = colliders.collect();
        self.parts = parts;
        self.is_broad_phase_stale = true;
        self.settling_ticks = SETTLING_TICKS;
    }

    pub fn rename(&mut self, names: &NewNames) {
        self.parts.iter_mut().for_each(|part| names.apply(&mut part.name));
    }

    fn set_joint_iterations(&mut self, handle: RigidBodyHandle, is_joined: bool) {
        let iterations = if is_joined { JOINT_ITERATIONS } else { 0 };
        if self.physics.bodies[handle].additional_pgs_iterations() != iterations {
            self.physics.bodies[handle].set_additional_pgs_iterations(iterations);
        }
    }

    fn remove_collider(&mut self, part: &mut Part, reshaped: &mut BTreeSet<(u32, u32)>) {
        let body =
            part.collider.take().and_then(|handle| self.physics.colliders.get(handle)?.parent().zip(Some(handle)));
        if let Some((body, collider)) = body {
            self.physics.remove_collider(collider);
            reshaped.insert(body.into_raw_parts());
        }
    }

    fn match_body(&mut self, part: &mut Part, node: &Node, is_joined: bool, reshaped: &mut BTreeSet<(u32, u32)>) {
        if !node.is_dynamic() && (node.host.is_some() || !node.spec.is_solid() && !is_joined) {
            part.body.take().map(|body| self.physics.remove_body(body));
            return;
        }
        let was = part.body.map(|_| part.body_spec);
        if was == Some(node.spec.body) {
            return;
        }
        part.body_spec = node.spec.body;
        // rapier would otherwise cap spin, and its gyroscopic term adds energy: `spin` integrates that instead.
        let builder = || RigidBodyBuilder::fixed().allow_fast_rotation(true).gyroscopic_forces_enabled(false);
        let handle = *part.body.get_or_insert_with(|| self.physics.insert_body(builder().pose(node.precise_pose)));
        reshaped.insert(handle.into_raw_parts());
        let body = &mut self.physics.bodies[handle];
        body.set_enabled(true);
        let Body::Dynamic(dynamic) = node.spec.body else {
            return body.set_body_type(RigidBodyType::Fixed, true);
        };
        body.set_body_type(RigidBodyType::Dynamic, true);
        body.set_linear_damping(dynamic.linear_damping.into());
        body.set_angular_damping(dynamic.angular_damping.into());
        if !matches!(was, Some(Body::Dynamic(old)) if old.velocity == dynamic.velocity) {
            body.set_linvel(dynamic.velocity.as_dvec3(), true);
        }
    }

    /// Gives a body its mass, spread evenly through its colliders.
    fn distribute_mass(&mut self, handle: RigidBodyHandle, mass: f64) {
        let PhysicsWorld { bodies, colliders, .. } = &mut self.physics;
        let body = &mut bodies[handle];
        let volume: f64 = body.colliders().iter().map(|&collider| colliders[collider].volume()).sum();
        let point_mass = if volume > 0.0 { 0.0 } else { mass };
        for &collider in body.colliders() {
            colliders[collider].set_density(if volume > 0.0 { mass / volume } else { 0.0 });
        }
        let inertia = DVec3::splat(0.4 * point_mass * f64::from(POINT_BODY_RADIUS * POINT_BODY_RADIUS));
        body.set_additional_mass_properties(MassProperties::new(DVec3::ZERO, point_mass, inertia), true);
        body.recompute_mass_properties_from_colliders(colliders);
    }

    /// Gives a collider the friction and restitution of `spec`, whose shape it already has.
    pub fn set_surface(&mut self, index: usize, spec: &scene::Collider) {
        let Some(handle) = self.parts[index].collider else { return };
        self.settling_ticks = SETTLING_TICKS;
        self.parts[index].collider_spec = Some(spec.clone());
        self.physics.colliders[handle].set_friction(spec.friction.into());
        self.physics.colliders[handle].set_restitution(spec.restitution.into());
        // What friction held still may now slide.
        let touching = self.physics.narrow_phase.contact_pairs_with(handle);
        let touching = touching.flat_map(|pair| [pair.collider1, pair.collider2]);
        let bodies: Vec<_> = touching.filter_map(|collider| self.physics.colliders.get(collider)?.parent()).collect();
        bodies.into_iter().for_each(|body| self.physics.wake_up(body, true));
    }
}
