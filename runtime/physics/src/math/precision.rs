//! Conversions between f32, in which scenes are authored and drawn, and f64, in which rigid bodies and ropes move.
//!
//! Neighbouring f32 values are 8 mm apart at 100 km from the origin, which is too coarse for a contact or a taut rope.

use halyard_scene::Pose;
use parry3d::bounding_volume::Aabb;
pub use rapier3d_f64::math::Pose as DPose;
pub use rapier3d_f64::prelude::Aabb as DAabb;

/// The rotation is normalised again, since f32's error in its length would scale every distant point.
pub fn widen_pose(pose: Pose) -> DPose {
    DPose::from_parts(pose.translation.as_dvec3(), pose.rotation.as_dquat().normalize())
}

pub fn widen_bounds(bounds: Aabb) -> DAabb {
    DAabb::new(bounds.mins.as_dvec3(), bounds.maxs.as_dvec3())
}

/// Rounds outwards. Unbounded extents, such as a plane's, stay finite.
pub fn narrow_bounds(bounds: DAabb) -> Aabb {
    const MAX: f32 = f32::MAX / 2.0;
    let mins = bounds.mins.as_vec3().map(|min| min.next_down().clamp(-MAX, MAX));
    let maxs = bounds.maxs.as_vec3().map(|max| max.next_up().clamp(-MAX, MAX));
    Aabb::new(mins, maxs)
}
