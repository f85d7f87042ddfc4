//! Describes one tick to the GPU: each cloth's settings, and the anchors and colliders that it meets.

use super::state::ClothState;
use crate::scene::{Collider, Pose, Settings, Shape, Wind};
use crate::sim::TICK_SECONDS;
use crate::sim::hierarchy::{Hierarchy, Node};
use crate::sim::rigid::RigidWorld;
use crate::sim::solver::records::{BodyRecord, Mover, NONE};
use crate::sim::solver::{Batch, MOST_SUBSTEPS};
use crate::sim::wind::{self, WindField};
use glam::{Vec3, vec3};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};

/// Metres around a cloth's own travel in which colliders are considered.
const MARGIN: f32 = 0.5;
/// Stands for a ground that nothing reaches.
const NO_GROUND: f32 = -1e12;

pub struct Surroundings<'a> {
    pub settings: &'a Settings,
    pub wind: &'a Wind,
    pub wind_field: &'a WindField,
    pub hierarchy: &'a Hierarchy,
    pub rigid: &'a RigidWorld,
}

/// With `ticking` false no time passes: the GPU only carries out jumps and resets, and measures.
pub fn batch(cloths: &[ClothState], around: &Surroundings, ticking: bool) -> Batch {
    let nodes = &around.hierarchy.nodes;
    // rapier's broad phase knows only where these ended the tick.
    let moved = nodes.iter().enumerate().filter(|(_, node)| ticking && node.has_moved());
    let swept: Vec<_> =
        moved.filter_map(|(index, node)| Some((index, around.rigid.swept_bounds(index, node)?))).collect();
    let mut movers = Vec::new();
    let body = |cloth: &ClothState| {
        let first_mover = movers.len();
        let is_running = ticking && !cloth.set_aside;
        movers.extend(cloth.anchors.iter().map(|anchor| {
            let Some(node) = around.hierarchy.find(&anchor.entity).map(|index| &nodes[index]) else {
                return Mover::default();
            };
            let poses = [if ticking { node.start } else { node.pose }, node.pose];
            mover(poses.map(|pose| pose.append_translation(-cloth.origin) * anchor.anchor_from_cloth))
        }));
        if is_running {
            let colliders =
                nearby(cloth, around, &swept).into_iter().take((NONE as usize).saturating_sub(cloth.anchors.len()));
            movers.extend(
                colliders
                    .filter_map(|index| Some(collider(cloth, &nodes[index], nodes[index].spec.collider.as_ref()?))),
            );
        }
        BodyRecord {
            first_mover: first_mover as u32,
            mover_count: (movers.len() - first_mover) as u32,
            ..record(cloth, around, is_running)
        }
    };
    let bodies = cloths.iter().map(body).collect();
    Batch { bodies, movers, wind: wind::record(around.wind, around.settings.air_density) }
}

fn record(cloth: &ClothState, around: &Surroundings, is_running: bool) -> BodyRecord {
    let (spec, fabric) = (&cloth.spec, &cloth.weave.fabric);
    let substeps = cloth.substeps.count().min(MOST_SUBSTEPS);
    let step = TICK_SECONDS / substeps as f32;
    let phase = around.wind_field.phase_at(around.wind, cloth.origin);
    BodyRecord {
        gravity: spec.gravity.unwrap_or(around.settings.gravity),
        kept: libm::powf(spec.damping, 240.0 * step),
        carry_rotation: cloth.carry.rotation.to_array(),
        carry_shift: cloth.carry.translation,
        flags: cloth.flags,
        broad_eddies: phase.broad_eddies,
        gust_phase: phase.gust,
        fine_eddies: phase.fine_eddies,
        wind_response: spec.wind_response,
        tiling: spec.texture_tiling,
        step,
        rate: 1.0 / step,
        substeps: if is_running { substeps } else { 0 },
        density: fabric.density,
        compliance: fabric.density / (fabric.stretch * step * step),
        reach: fabric.reach(spec.strain_limit),
        strain_limit: spec.strain_limit,
        bend_delay: cloth.weave.bend_delay,
        thickness: spec.thickness,
        friction: spec.friction,
        ground: spec.ground_height.map_or(NO_GROUND, |height| height - cloth.origin.y),
        anchor_count: cloth.anchors.len() as u32,
        ..BodyRecord::default()
    }
}

/// Node indices, in order.
fn nearby(cloth: &ClothState, around: &Surroundings, swept: &[(usize, Aabb)]) -> Vec<usize> {
    let reach = MARGIN + cloth.spec.thickness + 2.0 * cloth.summary.speed_squared.sqrt() * TICK_SECONDS;
    let bounds = Aabb::new(cloth.origin + cloth.summary.low, cloth.origin + cloth.summary.high).loosened(reach);
    let mut found: Vec<_> = around.rigid.colliders_in(bounds).collect();
    found.extend(swept.iter().filter(|(_, path)| path.intersects(&bounds)).map(|(index, _)| index));
    found.sort_unstable();
    found.dedup();
    if let Some(names) = &cloth.spec.colliders {
        found.retain(|&index| names.iter().any(|name| **name == *around.hierarchy.nodes[index].name));
    }
    found
}

fn mover([start, end]: [Pose; 2]) -> Mover {
    let end_rotation = if start.rotation.dot(end.rotation) < 0.0 { -end.rotation } else { end.rotation };
    let turn = if end_rotation == start.rotation {
        Vec3::ZERO
    } else {
        (end_rotation * start.rotation.inverse()).to_scaled_axis()
    };
    Mover {
        position: start.translation,
        rotation: start.rotation.to_array(),
        end_rotation: end_rotation.to_array(),
        velocity: (end.translation - start.translation) / TICK_SECONDS,
        spin: turn / TICK_SECONDS,
        ..Mover::default()
    }
}

fn collider(cloth: &ClothState, node: &Node, collider: &Collider) -> Mover {
    // The values of `Mover.shape` in `sim/shapes.wgsl`.
    const PLANE: u32 = 0;
    const ROUNDED_BOX: u32 = 1;
    const CYLINDER: u32 = 2;
    let (shape, half_size, radius) = match collider.shape {
        Shape::Plane => (PLANE, Vec3::ZERO, 0.0),
        Shape::Sphere { radius } => (ROUNDED_BOX, Vec3::ZERO, radius),
        Shape::Box { size } => (ROUNDED_BOX, size / 2.0, 0.0),
        Shape::Capsule { radius, height } => (ROUNDED_BOX, Vec3::Y * (height / 2.0 - radius), radius),
        Shape::Cylinder { radius, height } => (CYLINDER, vec3(radius, height / 2.0, radius), 0.0),
    };
    let motion = mover([node.start, node.pose].map(|pose| pose.append_translation(-cloth.origin)));
    Mover { shape, half_size, radius, friction: (cloth.spec.friction + collider.friction) / 2.0, ..motion }
}
