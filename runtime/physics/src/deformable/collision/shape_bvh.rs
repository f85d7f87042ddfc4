//! A BVH over a body's convex colliders, so that each particle tests only those near it.
//!
//! The nodes are stored among the shapes in depth-first order. `sim/collision/nearby_colliders.wgsl` walks them.

use super::shapes::{BVH_NODE, PLANE};
use crate::deformable::solver::records::{KinematicShape, NO_INDEX};
use crate::math::broad_phase::{BroadPhase, Kind};
use glam::{Mat3, Quat, Vec3};
use parry3d::bounding_volume::Aabb;

/// Up to this many colliders are quicker to test one by one.
const MAX_UNSORTED: usize = 8;

/// Rearranges the shapes from `first` on into a BVH.
pub fn build(shapes: &mut Vec<KinematicShape>, first: usize) {
    let count = shapes.len() - first;
    if count <= MAX_UNSORTED {
        return;
    }
    let colliders = shapes.split_off(first);
    let tree = BroadPhase::new(colliders.iter().map(bounds).enumerate().collect());
    shapes.extend(tree.entries.iter().map(|&(kind, bounds)| match kind {
        Kind::Item(number) => colliders[number],
        Kind::Cluster(descendants) => KinematicShape {
            kind: BVH_NODE,
            position: bounds.center(),
            half_size: bounds.half_extents(),
            descendant_count: descendants as u32,
            proxy: NO_INDEX,
            ..KinematicShape::default()
        },
    }));
    for node in (first..shapes.len()).rev() {
        let (mut child, end) = (node + 1, node + shapes[node].descendant_count as usize);
        let [mut speed, mut angular_speed] = [0.0_f32; 2];
        while child <= end {
            let [child_speed, child_angular_speed] = max_speeds(&shapes[child]);
            (speed, angular_speed) = (speed.max(child_speed), angular_speed.max(child_angular_speed));
            child += 1 + shapes[child].descendant_count as usize;
        }
        if shapes[node].kind == BVH_NODE {
            (shapes[node].velocity.x, shapes[node].angular_velocity.x) = (speed, angular_speed);
        }
    }
}

/// At the start of the tick.
fn bounds(shape: &KinematicShape) -> Aabb {
    if shape.kind == PLANE {
        return Aabb::new(Vec3::MIN, Vec3::MAX);
    }
    let axes = Mat3::from_quat(Quat::from_array(shape.rotation));
    Aabb::from_half_extents(shape.position - axes * shape.pivot, axes.abs() * shape.half_size + shape.radius)
}

/// The largest speed of any of its points, and its angular speed.
fn max_speeds(shape: &KinematicShape) -> [f32; 2] {
    if shape.kind == BVH_NODE {
        return [shape.velocity.x, shape.angular_velocity.x];
    }
    let (angular_speed, size) =
        (shape.angular_velocity.length(), shape.pivot.length() + shape.half_size.length() + shape.radius);
    [shape.velocity.length() + angular_speed * size, angular_speed]
}
