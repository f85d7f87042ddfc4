//! The anchors and colliders that each cloth meets in a tick, as the GPU sees them.

use super::batch::Surroundings;
use super::clusters;
use super::coupling::{Coupling, Partner};
use super::scenery::Scenery;
use super::sheet::Pattern;
use super::state::ClothState;
use crate::TICK_SECONDS;
use crate::broad_phase::BroadPhase;
use crate::precision::{DPose, widen_bounds};
use crate::solver::records::{Mover, NOBODY, NONE};
use glam::{Vec3, vec3};
use halyard_scene::{Collider, Pose, Shape};
use std::collections::{BTreeMap, BTreeSet};

/// Metres around a cloth's own travel in which colliders are considered.
const MARGIN: f32 = 0.35;

// The values of `Mover.shape` in `sim/shapes.wgsl`.
pub const PLANE: u32 = 0;
const ROUNDED_BOX: u32 = 1;
const CYLINDER: u32 = 2;
const MESH: u32 = 3;
pub const CLUSTER: u32 = 4;

pub struct Movers<'a> {
    around: &'a Surroundings<'a>,
    ticking: bool,
    /// Colliders that move in this tick, with their paths: rapier's broad phase knows only where they end.
    swept: BroadPhase,
    /// Room for one cloth's colliders after another's.
    nearby: Vec<usize>,
    proxies: BTreeMap<Partner, usize>,
    pub couplings: Vec<Coupling>,
    pub list: Vec<Mover>,
    pub has_sharp_colliders: bool,
}

impl<'a> Movers<'a> {
    pub fn new(around: &'a Surroundings<'a>, ticking: bool, cloths: usize) -> Self {
        let moved = around.hierarchy.lively.iter().map(|&index| (index, &around.hierarchy.nodes[index]));
        let moved = moved.filter(|(_, node)| ticking && node.has_moved());
        let swept = moved.filter_map(|(index, node)| Some((index, around.rigid.swept_bounds(index, node)?))).collect();
        Self {
            around,
            ticking,
            swept: BroadPhase::new(swept),
            nearby: Vec::new(),
            proxies: BTreeMap::new(),
            couplings: Vec::new(),
            list: Vec::with_capacity(3 * cloths),
            has_sharp_colliders: false,
        }
    }

    pub fn add_anchors(&mut self, index: usize, cloth: &ClothState) {
        for anchor in &cloth.moorings.anchors {
            let node = anchor.node.filter(|_| anchor.holds_pins);
            let start =
                anchor.tack.as_ref().filter(|_| self.ticking).map_or(anchor.anchor_from_cloth, |tack| tack.start);
            let mover = node.map(|node| self.follow(index, cloth, node, [start, anchor.anchor_from_cloth], true));
            self.list.push(mover.unwrap_or_default());
        }
        for (number, peg) in cloth.moorings.pegs.iter().enumerate() {
            let end = peg.place(self.around.ropes).filter(|_| self.ticking).unwrap_or(peg.position);
            let poses = [peg.position, end].map(|position| Pose::from_translation(position - cloth.origin));
            let proxy = self.couple(Partner::Peg { cloth: index, peg: number }, index, cloth, true);
            self.list.push(Mover { pivot: peg.rest_position, proxy, ..between(poses, Vec3::ZERO) });
        }
    }

    /// Meshes go last. Returns how many they are.
    pub fn add_colliders(&mut self, index: usize, cloth: &ClothState, scenery: &mut Scenery) -> usize {
        let (first, mut meshes, mut nearby) = (self.list.len(), Vec::new(), std::mem::take(&mut self.nearby));
        self.find_nearby(cloth, &mut nearby);
        for &node in nearby.iter().take(NONE as usize) {
            let Some(collider) = &self.around.hierarchy.nodes[node].spec.solid() else { continue };
            let mover =
                shaped(self.follow(index, cloth, node, [Pose::IDENTITY; 2], false), collider, cloth.spec.friction);
            if let Shape::Mesh(source) = &collider.shape {
                let hull = self.around.rigid.collider(node).and_then(|rigid| rigid.shape().as_convex_polyhedron());
                let (first_scenery, triangle_count) = scenery.prepare(source.mesh(), hull);
                meshes.extend((triangle_count > 0).then_some(Mover { first_scenery, triangle_count, ..mover }));
            } else {
                // As `is_round` in `sim/contacts.wgsl`. Only a grid's longest edge is known here.
                let thickness = cloth.spec.thickness;
                let is_round = matches!(cloth.sheet.pattern, Pattern::Grid(_))
                    && cloth.sheet.spacing.length_squared() < 2.0 * thickness * (mover.radius + thickness);
                self.has_sharp_colliders |= collider.shape != Shape::Plane && !is_round;
                self.list.push(mover);
            }
        }
        self.nearby = nearby;
        clusters::gather(&mut self.list, first);
        self.list.extend(&meshes);
        meshes.len()
    }

    /// Node indices, in order.
    fn find_nearby(&self, cloth: &ClothState, found: &mut Vec<usize>) {
        found.clear();
        if cloth.spec.colliders.as_ref().is_some_and(Vec::is_empty) {
            return;
        }
        let bounds = cloth.reach(MARGIN);
        found.extend(self.around.rigid.colliders_in(widen_bounds(bounds)));
        found.extend(self.swept.meeting(bounds));
        found.sort_unstable();
        found.dedup();
        if let Some(names) = cloth.spec.colliders.as_ref().filter(|_| !found.is_empty()) {
            let named: BTreeSet<_> = names.iter().filter_map(|name| self.around.hierarchy.find(name)).collect();
            found.retain(|index| named.contains(index));
        }
    }

    /// A frame in a node's space, at the start and the end of the tick. It turns about the centre of mass of a dynamic
    /// body, and otherwise about the node.
    fn follow(&mut self, index: usize, cloth: &ClothState, node: usize, frames: [Pose; 2], pins: bool) -> Mover {
        let node = &self.around.hierarchy.nodes[node];
        let host =
            node.host.and_then(|host| Some((host, self.around.rigid.body(host).filter(|body| body.is_enabled())?)));
        let centre = host.map_or(Vec3::ZERO, |(_, body)| {
            node.host_from_local.inverse_transform_point(body.local_center_of_mass().as_vec3())
        });
        let poses = [if self.ticking { node.precise_start } else { node.precise_pose }, node.precise_pose];
        let near_cloth = |pose: DPose| Pose::from(pose.append_translation(-cloth.origin.as_dvec3()));
        let poses = [0, 1].map(|end| near_cloth(poses[end]) * frames[end]);
        let proxy = host.map_or(NOBODY, |(host, _)| self.couple(Partner::Body(host), index, cloth, pins));
        Mover { proxy, ..between(poses, frames[1].inverse_transform_point(centre)) }
    }

    fn couple(&mut self, partner: Partner, index: usize, cloth: &ClothState, pins: bool) -> u32 {
        if !self.ticking || cloth.set_aside {
            return NOBODY;
        }
        let proxy = *self.proxies.entry(partner).or_insert(self.couplings.len());
        if proxy == self.couplings.len() {
            self.couplings.push(Coupling { partner, cloths: Vec::new(), is_pinned_to: false });
        }
        let coupling = &mut self.couplings[proxy];
        coupling.is_pinned_to |= pins;
        if coupling.cloths.last() != Some(&index) {
            coupling.cloths.push(index);
        }
        proxy as u32
    }
}

fn between([start, end]: [Pose; 2], pivot: Vec3) -> Mover {
    let end_rotation = if start.rotation.dot(end.rotation) < 0.0 { -end.rotation } else { end.rotation };
    let turn = if end_rotation == start.rotation {
        Vec3::ZERO
    } else {
        (end_rotation * start.rotation.inverse()).to_scaled_axis()
    };
    Mover {
        position: start.transform_point(pivot),
        rotation: start.rotation.to_array(),
        end_rotation: end_rotation.to_array(),
        velocity: (end.transform_point(pivot) - start.transform_point(pivot)) / TICK_SECONDS,
        spin: turn / TICK_SECONDS,
        pivot,
        ..Mover::default()
    }
}

fn shaped(motion: Mover, collider: &Collider, friction: f32) -> Mover {
    let (shape, half_size, radius) = match collider.shape {
        Shape::Plane => (PLANE, Vec3::ZERO, 0.0),
        Shape::Mesh(_) => (MESH, Vec3::ZERO, 0.0),
        Shape::Sphere { radius } => (ROUNDED_BOX, Vec3::ZERO, radius),
        Shape::Box { size } => (ROUNDED_BOX, size / 2.0, 0.0),
        Shape::Capsule { radius, height } => (ROUNDED_BOX, Vec3::Y * (height / 2.0 - radius), radius),
        Shape::Cylinder { radius, height } => (CYLINDER, vec3(radius, height / 2.0, radius), 0.0),
    };
    Mover { shape, half_size, radius, friction: (friction + collider.friction) / 2.0, ..motion }
}
