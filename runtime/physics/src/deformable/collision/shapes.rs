//! Lists the anchors and colliders that each body needs in a tick, as kinematic shapes for the GPU, and finds which of
//! them are dynamic and so need a proxy.

use super::mesh_colliders::MeshColliders;
use super::shape_bvh;
use crate::TICK_SECONDS;
use crate::deformable::batch::{Environment, Run};
use crate::deformable::body::Deformable;
use crate::deformable::coupling::{Coupling, CouplingTarget, Sleep};
use crate::deformable::garment::WearerMotion;
use crate::deformable::solver::records::{COLLIDER_SLOTS, KinematicShape, NO_INDEX};
use crate::deformable::topology::TopologySource;
use crate::math::broad_phase::BroadPhase;
use crate::math::precision::{DPose, narrow_bounds, widen_bounds};
use glam::{DVec3, Quat, Vec3, vec3};
use halyard_scene::collider_names;
use halyard_scene::{Collider, Pose, Shape};
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use std::collections::{BTreeMap, BTreeSet};

/// Colliders are considered within this many metres beyond a body's own travel.
const MARGIN: f32 = 0.35;
/// The same for the segments of ropes, each of which costs a proxy.
const ROPE_MARGIN: f32 = 0.1;

// The values of `KinematicShape.kind` in `sim/collision/signed_distance.wgsl`.
pub const PLANE: u32 = 0;
const ROUNDED_BOX: u32 = 1;
const CYLINDER: u32 = 2;
pub const MESH: u32 = 3;
pub const BVH_NODE: u32 = 4;

/// Where one body's shapes lie in the list: its anchors, its convex colliders with their BVH, and its mesh colliders.
#[derive(Clone, Copy, Default)]
pub struct ShapeRanges {
    pub first: usize,
    pub colliders: usize,
    pub meshes: usize,
    pub end: usize,
    pub has_ropes: bool,
    /// If it is a garment whose skin moves.
    pub wearer_velocity: Option<Vec3>,
}

#[derive(Clone, Copy)]
pub struct BodyShapes<'a> {
    pub anchors: &'a [KinematicShape],
    pub colliders: &'a [KinematicShape],
    pub has_ropes: bool,
    pub wearer_velocity: Option<Vec3>,
}

impl ShapeRanges {
    pub fn of(self, shapes: &[KinematicShape]) -> BodyShapes<'_> {
        let (anchors, colliders) = (&shapes[self.first..self.colliders], &shapes[self.colliders..self.end]);
        BodyShapes { anchors, colliders, has_ropes: self.has_ropes, wearer_velocity: self.wearer_velocity }
    }
}

pub struct ShapeList<'a> {
    environment: &'a Environment<'a>,
    ticking: bool,
    /// Colliders that move in this tick, with their paths: rapier's broad phase knows only where they end.
    swept: BroadPhase,
    ropes: BroadPhase,
    /// Scratch space, reused from body to body.
    nearby: Vec<usize>,
    proxies: BTreeMap<CouplingTarget, usize>,
    pub couplings: Vec<Coupling>,
    pub shapes: Vec<KinematicShape>,
    /// By body.
    pub wearers: Vec<Option<WearerMotion>>,
    pub has_sharp_colliders: bool,
}

impl<'a> ShapeList<'a> {
    pub fn new(environment: &'a Environment<'a>, run: Run, deformables: usize) -> Self {
        let (hierarchy, ticking) = (environment.hierarchy, run != Run::Measure);
        let bounds = |index: usize| Some((index, environment.rigid.swept_bounds(index, &hierarchy.nodes[index])?));
        let swept = match run {
            Run::Measure => Vec::new(),
            Run::Tick => hierarchy
                .active
                .iter()
                .copied()
                .filter(|&it| hierarchy.nodes[it].has_moved())
                .filter_map(bounds)
                .collect(),
            // Rapier is not stepped, so its broad phase may know nothing of any of them.
            Run::Settle => (0..hierarchy.nodes.len()).filter_map(bounds).collect(),
        };
        let ropes = environment.ropes.swept_bounds().take_while(|_| ticking && deformables > 0);
        Self {
            ropes: BroadPhase::new(ropes.map(|(node, [min, max])| (node, narrow(min, max))).collect()),
            environment,
            ticking,
            swept: BroadPhase::new(swept),
            nearby: Vec::new(),
            proxies: BTreeMap::new(),
            couplings: Vec::new(),
            shapes: Vec::with_capacity(3 * deformables),
            wearers: Vec::with_capacity(deformables),
            has_sharp_colliders: false,
        }
    }

    pub fn add(&mut self, index: usize, deformable: &Deformable, mesh_colliders: &mut MeshColliders) -> ShapeRanges {
        let first = self.shapes.len();
        self.add_anchors(index, deformable);
        let wearer = deformable.follow_wearer(self.environment, self.ticking, &mut self.shapes);
        let wearer_velocity = wearer.as_ref().filter(|wearer| !wearer.is_still()).map(|wearer| wearer.velocity);
        self.wearers.push(wearer);
        let (colliders, mut meshes, mut has_ropes) = (self.shapes.len(), Vec::new(), false);
        if self.ticking && !deformable.diverged {
            self.add_ropes(index, deformable);
            has_ropes = self.shapes.len() > colliders;
            meshes = self.add_colliders(index, deformable, mesh_colliders);
            let is_garment = deformable.worn().is_some();
            self.has_sharp_colliders |= is_garment || self.shapes.len() - colliders > COLLIDER_SLOTS;
            if !is_garment {
                shape_bvh::build(&mut self.shapes, colliders);
            }
        }
        self.shapes.extend(&meshes);
        ShapeRanges {
            first,
            colliders,
            meshes: self.shapes.len() - meshes.len(),
            end: self.shapes.len(),
            has_ropes,
            wearer_velocity,
        }
    }

    fn add_anchors(&mut self, index: usize, deformable: &Deformable) {
        for anchor in &deformable.attachments.anchors {
            let node = anchor.node.filter(|_| anchor.holds_pins);
            let start = anchor
                .dynamic_pin
                .as_ref()
                .filter(|_| self.ticking)
                .map_or(anchor.anchor_from_body, |dynamic_pin| dynamic_pin.start);
            let moving =
                node.map(|node| self.moving_frame(index, deformable, node, [start, anchor.anchor_from_body], true));
            self.shapes.push(moving.unwrap_or(KinematicShape { proxy: NO_INDEX, ..KinematicShape::default() }));
        }
        for (number, attachment) in deformable.attachments.rope_attachments.iter().enumerate() {
            let end = attachment
                .target_position(self.environment.ropes)
                .filter(|_| self.ticking)
                .unwrap_or(attachment.position);
            let poses = [attachment.position, end].map(|position| Pose::from_translation(position - deformable.origin));
            let proxy = self.couple(
                CouplingTarget::RopeAttachment { deformable: index, attachment: number },
                index,
                deformable,
                true,
            );
            self.shapes.push(KinematicShape {
                pivot: attachment.rest_position,
                proxy,
                ..moving_between(poses, Vec3::ZERO)
            });
        }
    }

    /// Adds a capsule for each segment that is near, but for those of a rope that the body is pinned to.
    fn add_ropes(&mut self, index: usize, deformable: &Deformable) {
        let (Environment { ropes, hierarchy, .. }, bounds) = (self.environment, deformable.swept_bounds(ROPE_MARGIN));
        let is_pinned_to = |node| deformable.attachments.rope_attachments.iter().any(|it| it.node == Some(node));
        let meets = |&node: &usize| deformable.collides_with(&hierarchy.nodes[node].name) && !is_pinned_to(node);
        let mut near: Vec<_> = self.ropes.overlapping(bounds).filter(meets).collect();
        near.sort_unstable();
        for node in near {
            for path in ropes.segment_paths(node, &deformable.name) {
                let points = path.ends.as_flattened().iter();
                let (min, max) = points.fold((DVec3::MAX, DVec3::MIN), |(min, max), &at| (min.min(at), max.max(at)));
                if !narrow(min, max).intersects(&bounds) {
                    continue;
                }
                let ends = path.ends.map(|ends| ends.map(|end| (end - deformable.origin.as_dvec3()).as_vec3()));
                let [before, after] = ends.map(|[from, to]| (to - from).normalize_or(Vec3::Y));
                let start = Quat::from_rotation_arc(Vec3::Y, before);
                let rotations = [start, Quat::from_rotation_arc(before, after) * start];
                let poses = [0, 1].map(|at| Pose::from_parts(ends[at][0].midpoint(ends[at][1]), rotations[at]));
                let target = CouplingTarget::RopeSegment { rope: node, segment: path.index };
                let proxy = self.couple(target, index, deformable, false);
                self.shapes.push(KinematicShape {
                    kind: ROUNDED_BOX,
                    half_size: Vec3::Y * ends.iter().map(|[from, to]| 0.5 * from.distance(*to)).fold(0.0, f32::max),
                    radius: path.radius,
                    friction: path.friction.midpoint(deformable.friction()),
                    proxy,
                    ..moving_between(poses, Vec3::ZERO)
                });
            }
        }
    }

    /// Adds the convex colliders that are near, and returns the mesh colliders.
    fn add_colliders(
        &mut self,
        index: usize,
        deformable: &Deformable,
        mesh_colliders: &mut MeshColliders,
    ) -> Vec<KinematicShape> {
        let (mut meshes, mut nearby) = (Vec::new(), std::mem::take(&mut self.nearby));
        self.find_nearby(deformable, &mut nearby);
        let wearer_parts = deformable.worn().map_or(0..0, |(garment, _)| garment.wearer_parts.clone());
        nearby.sort_by_key(|node| wearer_parts.contains(node));
        for &node in &nearby {
            let Some(collider) = &self.environment.hierarchy.nodes[node].spec.solid() else { continue };
            let moving = with_collider_shape(
                self.moving_frame(index, deformable, node, [Pose::IDENTITY; 2], false),
                collider,
                deformable.friction(),
            );
            let moving = KinematicShape { is_of_wearer: wearer_parts.contains(&node).into(), ..moving };
            if let Shape::Mesh(source) = &collider.shape {
                let hull = self.environment.rigid.collider(node).and_then(|rigid| rigid.shape().as_convex_polyhedron());
                let (mesh_offset, triangle_count) = mesh_colliders.prepare(source.mesh(), hull);
                meshes.extend((triangle_count > 0).then_some(KinematicShape { mesh_offset, triangle_count, ..moving }));
            } else {
                // As `is_round` in `sim/collision/shape_contacts.wgsl`. Only a grid's longest edge is known here.
                let thickness = deformable.spec().clearance();
                let is_round = matches!(deformable.topology.source, TopologySource::Grid(_))
                    && deformable.topology.spacing.length_squared() < 2.0 * thickness * (moving.radius + thickness);
                self.has_sharp_colliders |= collider.shape != Shape::Plane && !is_round;
                self.shapes.push(moving);
            }
        }
        self.nearby = nearby;
        meshes
    }

    /// Node indices, in order.
    fn find_nearby(&self, deformable: &Deformable, found: &mut Vec<usize>) {
        found.clear();
        if deformable.spec().colliders().is_some_and(<[String]>::is_empty) {
            return;
        }
        let bounds = deformable.swept_bounds(MARGIN);
        found.extend(self.environment.rigid.colliders_in(widen_bounds(bounds)));
        found.extend(self.swept.overlapping(bounds));
        found.sort_unstable();
        found.dedup();
        found.retain(|&node| !deformable.attachments.slides_on(node));
        if let Some(names) = deformable.spec().colliders().filter(|_| !found.is_empty()) {
            let names: BTreeSet<_> = names.iter().map(String::as_str).collect();
            let is_named = |node: &usize| {
                collider_names(&self.environment.hierarchy.nodes[*node].name).any(|it| names.contains(it))
            };
            found.retain(is_named);
        }
    }

    /// The motion of a frame that is given in a node's space at the start and the end of the tick. It rotates about the
    /// centre of mass of a dynamic body, and otherwise about the node.
    fn moving_frame(
        &mut self,
        index: usize,
        deformable: &Deformable,
        node: usize,
        frames: [Pose; 2],
        is_pinned: bool,
    ) -> KinematicShape {
        let node = &self.environment.hierarchy.nodes[node];
        let host = node
            .host
            .and_then(|host| Some((host, self.environment.rigid.body(host).filter(|body| body.is_enabled())?)));
        let center = host.map_or(Vec3::ZERO, |(_, body)| {
            node.host_from_local.inverse_transform_point(body.local_center_of_mass().as_vec3())
        });
        let poses = [if self.ticking { node.precise_start } else { node.precise_pose }, node.precise_pose];
        let relative_to_origin = |pose: DPose| Pose::from(pose.append_translation(-deformable.origin.as_dvec3()));
        let poses = [0, 1].map(|end| relative_to_origin(poses[end]) * frames[end]);
        let proxy = host
            .map_or(NO_INDEX, |(host, _)| self.couple(CouplingTarget::RigidBody(host), index, deformable, is_pinned));
        KinematicShape { proxy, ..moving_between(poses, frames[1].inverse_transform_point(center)) }
    }

    fn couple(&mut self, target: CouplingTarget, index: usize, deformable: &Deformable, is_pinned: bool) -> u32 {
        if !self.ticking || deformable.diverged {
            return NO_INDEX;
        }
        let proxy = *self.proxies.entry(target).or_insert(self.couplings.len());
        if proxy == self.couplings.len() {
            self.couplings.push(Coupling { target, deformables: Vec::new(), is_pinned_to: false, sleep: Sleep::Awake });
        }
        let coupling = &mut self.couplings[proxy];
        coupling.is_pinned_to |= is_pinned;
        if coupling.deformables.last() != Some(&index) {
            coupling.deformables.push(index);
        }
        proxy as u32
    }
}

fn narrow(min: DVec3, max: DVec3) -> Aabb {
    narrow_bounds(rapier3d_f64::prelude::Aabb::new(min, max))
}

fn moving_between([start, end]: [Pose; 2], pivot: Vec3) -> KinematicShape {
    let end_rotation = if start.rotation.dot(end.rotation) < 0.0 { -end.rotation } else { end.rotation };
    let rotation_vector = if end_rotation == start.rotation {
        Vec3::ZERO
    } else {
        (end_rotation * start.rotation.inverse()).to_scaled_axis()
    };
    KinematicShape {
        position: start.transform_point(pivot),
        rotation: start.rotation.to_array(),
        end_rotation: end_rotation.to_array(),
        velocity: (end.transform_point(pivot) - start.transform_point(pivot)) / TICK_SECONDS,
        angular_velocity: rotation_vector / TICK_SECONDS,
        pivot,
        ..KinematicShape::default()
    }
}

fn with_collider_shape(motion: KinematicShape, collider: &Collider, friction: f32) -> KinematicShape {
    let (kind, half_size, radius) = match collider.shape {
        Shape::Plane => (PLANE, Vec3::ZERO, 0.0),
        Shape::Mesh(_) => (MESH, Vec3::ZERO, 0.0),
        Shape::Sphere { radius } => (ROUNDED_BOX, Vec3::ZERO, radius),
        Shape::Box { size } => (ROUNDED_BOX, size / 2.0, 0.0),
        Shape::Capsule { radius, height } => (ROUNDED_BOX, Vec3::Y * (height / 2.0 - radius), radius),
        Shape::Cylinder { radius, height } => (CYLINDER, vec3(radius, height / 2.0, radius), 0.0),
    };
    KinematicShape { kind, half_size, radius, friction: (friction + collider.friction) / 2.0, ..motion }
}
