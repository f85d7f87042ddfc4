//! Sorts a body's colliders into nested boxes, so that each particle tries only those around it.
//!
//! A cluster is a mover too, and stands before its members: see `nearby_colliders` in `sim/begin.wgsl`.

use super::movers::{CLUSTER, PLANE};
use crate::broad_phase::{BroadPhase, Kind};
use crate::solver::records::{Mover, NOBODY, NONE};
use glam::{Mat3, Quat, Vec3};
use parry3d::bounding_volume::Aabb;

/// This many are quicker to try than to sort.
const FEW: usize = 16;

/// Arranges the movers from `first` on. With their clusters they are no more than a particle can number.
pub fn gather(list: &mut Vec<Mover>, first: usize) {
    let count = list.len() - first;
    if count <= FEW {
        return;
    }
    let colliders = list.split_off(first);
    let most = (4 * count / (NONE as usize - count).max(1) + 1).max(FEW / 2);
    let tree = BroadPhase::with_leaves_of(most, colliders.iter().map(bounds).enumerate().collect());
    list.extend(tree.entries.iter().map(|&(kind, bounds)| match kind {
        Kind::Item(number) => colliders[number],
        Kind::Cluster(members) => Mover {
            shape: CLUSTER,
            position: bounds.center(),
            half_size: bounds.half_extents(),
            first_scenery: members as u32,
            proxy: NOBODY,
            ..Mover::default()
        },
    }));
    for cluster in (first..list.len()).rev() {
        let (mut member, end) = (cluster + 1, cluster + list[cluster].first_scenery as usize);
        let [mut speed, mut spin] = [0.0_f32; 2];
        while member <= end {
            let [its_speed, its_spin] = haste(&list[member]);
            (speed, spin) = (speed.max(its_speed), spin.max(its_spin));
            member += 1 + list[member].first_scenery as usize;
        }
        if list[cluster].shape == CLUSTER {
            (list[cluster].velocity.x, list[cluster].spin.x) = (speed, spin);
        }
    }
}

/// As the tick begins.
fn bounds(mover: &Mover) -> Aabb {
    if mover.shape == PLANE {
        return Aabb::new(Vec3::MIN, Vec3::MAX);
    }
    let axes = Mat3::from_quat(Quat::from_array(mover.rotation));
    Aabb::from_half_extents(mover.position - axes * mover.pivot, axes.abs() * mover.half_size + mover.radius)
}

/// The greatest speed of any of its points, and its spin.
fn haste(mover: &Mover) -> [f32; 2] {
    if mover.shape == CLUSTER {
        return [mover.velocity.x, mover.spin.x];
    }
    let (spin, size) = (mover.spin.length(), mover.pivot.length() + mover.half_size.length() + mover.radius);
    [mover.velocity.length() + spin * size, spin]
}
