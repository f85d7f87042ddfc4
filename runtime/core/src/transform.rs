//! Rigid transforms, and the Euler angles in which scenes give rotations: degrees about X, then Y, then Z.

pub use glamx::{DPose3 as DPose, Pose3 as Pose};

use glam::{EulerRot, Quat, Vec3};

/// The largest coordinate, in metres, that a scene or a script may use.
pub const MAX_COORDINATE: f32 = 1e7;

pub fn rotation_from_degrees(degrees: Vec3) -> Quat {
    let [x, y, z] = degrees.to_array().map(f32::to_radians);
    Quat::from_euler(EulerRot::XYZEx, x, y, z)
}

pub fn degrees_from_rotation(rotation: Quat) -> Vec3 {
    Vec3::from(rotation.to_euler(EulerRot::XYZEx)).map(f32::to_degrees)
}

/// The smaller of the two sets of Euler angles that give `rotation`. A turn about Y then reads (0, 120, 0) rather than
/// (180, 60, 180), and `rotation.y += 1` keeps turning past 90°.
pub fn smallest_degrees(rotation: Quat) -> Vec3 {
    let first = degrees_from_rotation(rotation);
    let opposite = |angle: f32| if angle > 0.0 { angle - 180.0 } else { angle + 180.0 };
    let second = Vec3::new(opposite(first.x), -opposite(first.y), opposite(first.z));
    // Adding zero clears a negative zero.
    Vec3::ZERO + if second.abs().element_sum() < first.abs().element_sum() { second } else { first }
}
