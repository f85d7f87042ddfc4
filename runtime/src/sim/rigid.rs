//! Rigid bodies, on rapier. Each node has a [`Part`] at the same index.
//!
//! A collider under a dynamic body is a part of that body. Whatever else is moved from outside is kinematic while it
//! moves, so that it pushes and drags what it touches.

use super::TICK_SECONDS;
use super::hierarchy::{Hierarchy, Jumps, Node};
use super::solids::shape_of;
use crate::scene::{self, Body, Shape};
use glam::Vec3;
use rapier3d::prelude::*;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// rapier steps in a tick.
pub const ROUNDS: u32 = 4;
pub const ROUND_SECONDS: f32 = TICK_SECONDS / ROUNDS as f32;
/// A body with no collider turns like a ball of this radius.
pub const BARE_RADIUS: f32 = 0.1;
/// The most that a blow leaves a body with, in m/s and rad/s.
const FASTEST: f32 = 1e6;
/// Extra sweeps of rapier's solver, in which contacts and joints come to agree.
const JOINT_SWEEPS: usize = 16;

/// The share of rapier's sleeping speeds for a body that a joint lets move. They would stop a slow pendulum in mid-swing.
const LIGHT_SLEEP: f32 = 0.01;

/// Ticks for which rapier runs on after any change: one to take it in, and one to see driven bodies stop.
const SETTLING_TICKS: u8 = 2;

/// How joints hold a node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Joined {
    No,
    Rigidly,
    Movably,
}

/// Linear and angular velocity.
pub type Motion = (Vec3, Vec3);

#[derive(Clone, Default)]
struct Part {
    name: Arc<str>,
    /// What the handles were built from.
    body_spec: Body,
    collider_spec: Option<scene::Collider>,
    /// Whether the collider is a mesh's hull.
    is_hull: bool,
    body: Option<RigidBodyHandle>,
    collider: Option<ColliderHandle>,
}

impl Part {
    /// The same for all parts whose colliders are made of one mesh in one way.
    fn mesh_key(&self) -> Option<(usize, bool)> {
        let Shape::Mesh(source) = &self.collider_spec.as_ref()?.shape else { return None };
        Some((Arc::as_ptr(source.mesh()).addr(), self.is_hull))
    }
}

/// A force through a body's centre of mass, and a torque.
#[derive(Clone, Copy)]
pub struct BodyLoad {
    pub node: usize,
    pub force: Vec3,
    pub torque: Vec3,
}

pub struct RigidWorld {
    pub physics: PhysicsWorld,
    parts: Vec<Part>,
    nodes_by_collider: BTreeMap<u32, usize>,
    /// Bodies that forces were added to in the last round.
    loaded: Vec<RigidBodyHandle>,
    /// Ticks, this one included, in which a step could still change anything.
    restless: u8,
}

impl Default for RigidWorld {
    fn default() -> Self {
        let mut physics = PhysicsWorld::new();
        physics.integration_parameters.dt = ROUND_SECONDS;
        physics.integration_parameters.num_solver_iterations = 1;
        physics.integration_parameters.normalized_allowed_linear_error = 0.001;
        Self { physics, parts: Vec::new(), nodes_by_collider: BTreeMap::new(), loaded: Vec::new(), restless: 0 }
    }
}

impl Clone for RigidWorld {
    fn clone(&self) -> Self {
        let from = &self.physics;
        // The pipelines hold only scratch space.
        let physics = PhysicsWorld {
            gravity: from.gravity,
            integration_parameters: from.integration_parameters,
            islands: from.islands.clone(),
            broad_phase: from.broad_phase.clone(),
            narrow_phase: from.narrow_phase.clone(),
            bodies: from.bodies.clone(),
            colliders: from.colliders.clone(),
            impulse_joints: from.impulse_joints.clone(),
            ..PhysicsWorld::new()
        };
        Self {
            physics,
            parts: self.parts.clone(),
            nodes_by_collider: self.nodes_by_collider.clone(),
            loaded: self.loaded.clone(),
            restless: self.restless,
        }
    }
}

impl RigidWorld {
    pub fn set_gravity(&mut self, gravity: Vec3) {
        if std::mem::replace(&mut self.physics.gravity, gravity) != gravity {
            self.physics.wake_up_all(true);
        }
    }

    /// Builds, changes and removes bodies and colliders to match the nodes. The others are left alone.
    /// `joined` marks the nodes that need a body, with or without a collider, for a joint to hold.
    pub fn match_nodes(&mut self, nodes: &[Node], joined: &[Joined]) {
        let mut old: BTreeMap<_, _> = self.parts.drain(..).map(|part| (part.name.clone(), part)).collect();
        let part_for =
            |node: &Node| old.remove(&node.name).unwrap_or(Part { name: node.name.clone(), ..Part::default() });
        let mut parts: Vec<_> = nodes.iter().map(part_for).collect();
        let mut reshaped = BTreeSet::new();
        for mut gone in old.into_values() {
            self.remove_collider(&mut gone, &mut reshaped);
            gone.body.map(|body| self.physics.remove_body(body));
        }
        let mut held = vec![Joined::No; nodes.len()];
        for (index, (part, node)) in parts.iter_mut().zip(nodes).enumerate() {
            self.match_body(part, node, joined[index] != Joined::No, &mut reshaped);
            node.host.inspect(|&host| held[host] = held[host].max(joined[index]));
        }
        for (body, held) in parts.iter().zip(held).filter_map(|(part, held)| Some((part.body?, held))) {
            self.suit_joints(body, held);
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
                    .position(node.host_from_local)
                    .friction(spec.friction)
                    .restitution(spec.restitution);
                part.collider = Some(self.physics.insert_collider(collider, Some(body)));
                reshaped.insert(body.into_raw_parts());
            }
        }
        for part in &parts {
            if let (Some(body), Body::Dynamic(dynamic)) = (part.body, part.body_spec)
                && reshaped.contains(&body.into_raw_parts())
            {
                self.spread_mass(body, dynamic.mass);
            }
        }
        let colliders =
            parts.iter().enumerate().filter_map(|(index, part)| Some((part.collider?.into_raw_parts().0, index)));
        self.nodes_by_collider = colliders.collect();
        self.parts = parts;
        self.restless = SETTLING_TICKS;
    }

    fn suit_joints(&mut self, handle: RigidBodyHandle, joined: Joined) {
        let sweeps = if joined == Joined::No { 0 } else { JOINT_SWEEPS };
        let share = if joined == Joined::Movably { LIGHT_SLEEP } else { 1.0 };
        let speed = RigidBodyActivation::default_normalized_linear_threshold() * share;
        let body = &self.physics.bodies[handle];
        if (body.additional_pgs_iterations(), body.activation().normalized_linear_threshold) != (sweeps, speed) {
            let body = &mut self.physics.bodies[handle];
            body.set_additional_pgs_iterations(sweeps);
            body.activation_mut().normalized_linear_threshold = speed;
            body.activation_mut().angular_threshold = RigidBodyActivation::default_angular_threshold() * share;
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
        let handle =
            *part.body.get_or_insert_with(|| self.physics.insert_body(RigidBodyBuilder::fixed().pose(node.pose)));
        reshaped.insert(handle.into_raw_parts());
        let body = &mut self.physics.bodies[handle];
        body.set_enabled(true);
        let Body::Dynamic(dynamic) = node.spec.body else {
            return body.set_body_type(RigidBodyType::Fixed, true);
        };
        body.set_body_type(RigidBodyType::Dynamic, true);
        body.set_linear_damping(dynamic.linear_damping);
        body.set_angular_damping(dynamic.angular_damping);
        body.enable_ccd(true);
        if !matches!(was, Some(Body::Dynamic(old)) if old.velocity == dynamic.velocity) {
            body.set_linvel(dynamic.velocity, true);
        }
    }

    /// Gives a body its mass, spread evenly through its colliders.
    fn spread_mass(&mut self, handle: RigidBodyHandle, mass: f32) {
        let PhysicsWorld { bodies, colliders, .. } = &mut self.physics;
        let body = &mut bodies[handle];
        let volume: f32 = body.colliders().iter().map(|&collider| colliders[collider].volume()).sum();
        let bare_mass = if volume > 0.0 { 0.0 } else { mass };
        for &collider in body.colliders() {
            colliders[collider].set_density(if volume > 0.0 { mass / volume } else { 0.0 });
        }
        let inertia = Vec3::splat(0.4 * bare_mass * BARE_RADIUS * BARE_RADIUS);
        body.set_additional_mass_properties(MassProperties::new(Vec3::ZERO, bare_mass, inertia), true);
        body.recompute_mass_properties_from_colliders(colliders);
    }

    /// Jumped bodies keep their motion, turned as they were.
    pub fn jump(&mut self, jumps: &Jumps) {
        for (&index, jump) in jumps {
            let Some(body) = self.body_mut(index) else { continue };
            let turn = jump.to.rotation * jump.from.rotation.inverse();
            body.set_enabled(true);
            body.set_position(jump.to, true);
            body.set_linvel(turn * body.linvel(), true);
            body.set_angvel(turn * body.angvel(), true);
        }
    }

    pub fn set_motion(&mut self, index: usize, velocity: Vec3) {
        if let Some(body) = self.body_mut(index) {
            body.set_linvel(velocity, true);
            body.set_angvel(Vec3::ZERO, true);
        }
    }

    /// An impulse at a world point, or else through the centre of mass.
    pub fn strike(&mut self, index: usize, impulse: Vec3, point: Option<Vec3>) {
        if let Some(body) = self.body_mut(index) {
            body.apply_impulse_at_point(impulse, point.unwrap_or(body.center_of_mass()), true);
            // A huge impulse on a speck overflows, and ropes read a body before rapier can set it aside.
            let tamed =
                |speeds: Vec3| speeds.map(|speed| if speed.is_nan() { 0.0 } else { speed.clamp(-FASTEST, FASTEST) });
            body.set_linvel(tamed(body.linvel()), true);
            body.set_angvel(tamed(body.angvel()), true);
        }
    }

    /// Gives a collider the friction and bounce of `spec`, whose shape it already has.
    pub fn resurface(&mut self, index: usize, spec: &scene::Collider) {
        let Some(handle) = self.parts[index].collider else { return };
        self.restless = SETTLING_TICKS;
        self.parts[index].collider_spec = Some(spec.clone());
        self.physics.colliders[handle].set_friction(spec.friction);
        self.physics.colliders[handle].set_restitution(spec.restitution);
        // What friction held still may now slide.
        let touching = self.physics.narrow_phase.contact_pairs_with(handle);
        let touching = touching.flat_map(|pair| [pair.collider1, pair.collider2]);
        let bodies: Vec<_> = touching.filter_map(|collider| self.physics.colliders.get(collider)?.parent()).collect();
        bodies.into_iter().for_each(|body| self.physics.wake_up(body, true));
    }

    pub fn wake(&mut self, index: usize) {
        self.handle(index).inspect(|&body| self.physics.wake_up(body, true));
    }

    /// Sets where driven bodies must be after `round`, counted from 1, and replaces all forces with `loads`.
    pub fn begin_round(&mut self, round: u32, nodes: &[Node], driven: &[(usize, RigidBodyHandle)], loads: &[BodyLoad]) {
        for &(index, handle) in driven {
            self.physics.bodies[handle].set_next_kinematic_position(nodes[index].pose_after(round));
        }
        for handle in std::mem::take(&mut self.loaded) {
            if let Some(body) = self.physics.bodies.get_mut(handle) {
                body.reset_forces(true);
                body.reset_torques(true);
            }
        }
        loads.iter().for_each(|load| self.load(load));
    }

    /// Adds to what acts on a body in this round, and keeps it awake.
    pub fn load(&mut self, load: &BodyLoad) {
        let Some(handle) = self.parts[load.node].body else { return };
        self.physics.bodies[handle].add_force(load.force, true);
        self.physics.bodies[handle].add_torque(load.torque, true);
        self.loaded.push(handle);
    }

    /// Whether this tick's steps can be left out, since nothing is dynamic and nothing has lately moved.
    pub fn is_still(&self) -> bool {
        self.restless == 0
    }

    /// Adds the nodes whose bodies went non-finite, and were set aside, to `blown_up`.
    pub fn step_round(&mut self, blown_up: &mut Vec<usize>) {
        self.physics.step();
        for &handle in self.physics.quarantine().bodies() {
            blown_up.extend(self.parts.iter().position(|part| part.body == Some(handle)));
        }
    }

    pub fn end_tick(&mut self, hierarchy: &mut Hierarchy) {
        for &index in &hierarchy.bodies {
            let node = &mut hierarchy.nodes[index];
            let Some(handle) = self.parts[index].body else { continue };
            node.pose = *self.physics.bodies[handle].position();
            if node.steered_to.take().is_some() {
                self.physics.bodies[handle].set_body_type(RigidBodyType::Dynamic, true);
                self.set_motion(index, Vec3::ZERO);
            }
        }
        hierarchy.follow_hosts();
        self.restless = self.restless.saturating_sub(1);
    }

    /// Makes kinematic, and returns, the bodies that are moved from outside in this tick.
    pub fn take_hold(&mut self, hierarchy: &Hierarchy) -> Vec<(usize, RigidBodyHandle)> {
        let mut driven = Vec::new();
        for &index in &hierarchy.lively {
            let (node, part) = (&hierarchy.nodes[index], &self.parts[index]);
            if let Some(collider) = part.collider
                && self.physics.colliders[collider].position_wrt_parent() != Some(&node.host_from_local)
            {
                self.physics.colliders[collider].set_position_wrt_parent(node.host_from_local);
            }
            let Some(handle) = part.body else { continue };
            if node.steered_to.is_some() || !node.is_dynamic() && node.has_moved() {
                self.physics.bodies[handle].set_body_type(RigidBodyType::KinematicPositionBased, true);
                driven.push((index, handle));
            }
        }
        if !driven.is_empty() || !hierarchy.bodies.is_empty() {
            self.restless = SETTLING_TICKS;
        }
        driven
    }

    /// Fills in `motions`, by node, for the dynamic bodies. It stays empty if there are none.
    pub fn note_motions(&self, hierarchy: &Hierarchy, motions: &mut Vec<Motion>) {
        for &index in &hierarchy.bodies {
            motions.resize(self.parts.len(), Motion::default());
            motions[index] = self.motion(index).unwrap_or_default();
        }
    }

    /// The pairs of colliders that the last step found touching or about to, with their nodes.
    pub fn contacts(&self) -> impl Iterator<Item = ([usize; 2], &ContactPair)> {
        let node = |collider: ColliderHandle| self.nodes_by_collider.get(&collider.into_raw_parts().0).copied();
        let near = self.physics.contact_pairs().filter(|pair| pair.has_any_active_contact());
        near.filter_map(move |pair| Some(([node(pair.collider1)?, node(pair.collider2)?], pair)))
    }

    /// Of a dynamic body.
    pub fn motion(&self, index: usize) -> Option<Motion> {
        let body = &self.physics.bodies[self.parts[index].body?];
        body.is_dynamic().then(|| (body.linvel(), body.angvel()))
    }

    /// The nodes whose colliders may touch a box, as of the last step.
    pub fn colliders_in(&self, bounds: Aabb) -> impl Iterator<Item = usize> {
        let found = self.physics.intersect_aabb_conservative(bounds, QueryFilter::default());
        found.filter_map(|(handle, _)| self.nodes_by_collider.get(&handle.into_raw_parts().0).copied())
    }

    /// Bounds of a node's collider over the whole tick.
    pub fn swept_bounds(&self, index: usize, node: &Node) -> Option<Aabb> {
        Some(self.physics.colliders[self.parts[index].collider?].shape().compute_swept_aabb(&node.start, &node.pose))
    }

    /// A node's own body. That of a part of a dynamic body is its host's.
    pub fn body(&self, index: usize) -> Option<&RigidBody> {
        self.physics.bodies.get(self.parts[index].body?)
    }

    pub fn collider(&self, index: usize) -> Option<&Collider> {
        self.physics.colliders.get(self.parts[index].collider?)
    }

    pub fn handle(&self, index: usize) -> Option<RigidBodyHandle> {
        self.parts[index].body
    }

    pub fn dynamic_body_mut(&mut self, index: usize) -> Option<&mut RigidBody> {
        self.motion(index).and_then(|_| self.body_mut(index))
    }

    pub fn body_mut(&mut self, index: usize) -> Option<&mut RigidBody> {
        let handle = self.parts[index].body?;
        self.restless = SETTLING_TICKS;
        self.physics.bodies.get_mut(handle)
    }
}
