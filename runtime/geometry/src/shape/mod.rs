//! The shapes of colliders and soft bodies.

pub mod overlap;
mod tessellation;

use crate::MeshSource;
use glam::{Vec3, vec3};
use halyard_core::choice;
use halyard_core::fields::field::SIZE;

choice! {
    /// Sizes are full extents, centred on the entity.
    pub enum Shape {
        /// Solid below local y = 0.
        Plane,
        Sphere {
            /// The sphere's radius.
            radius: f32 = 0.25 => length();
        },
        Box {
            /// The full length of each side.
            size: Vec3 = Vec3::splat(0.5) => unit("m"), valid(SIZE);
        },
        Capsule {
            /// The radius of the shaft and the caps.
            radius: f32 = 0.2 => length();
            /// The length along local Y, including the caps.
            height: f32 = 1.0 => length();
        },
        Cylinder {
            /// The cylinder's radius.
            radius: f32 = 0.25 => length();
            /// The length along local Y.
            height: f32 = 1.0 => length();
        },
        /// Keeps the origin of its file.
        Mesh(source: MeshSource),
    }
}

impl Shape {
    /// The minimum and maximum corners in local space, or `None` for a plane.
    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        let half_size = match *self {
            Self::Plane => return None,
            Self::Mesh(ref source) => return Some(source.bounds()),
            Self::Sphere { radius } => Vec3::splat(radius),
            Self::Box { size } => size / 2.0,
            Self::Capsule { radius, height } | Self::Cylinder { radius, height } => vec3(radius, height / 2.0, radius),
        };
        Some([-half_size, half_size])
    }
}
