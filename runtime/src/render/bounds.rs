//! Where things are now, for framing the camera and fitting the shadow map.

use crate::scene::Shape;
use crate::sim::{LiveEntity, Reading};
use glam::{BVec3, Mat3, Vec3, vec3};

/// A finite box along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub fn around(center: Vec3, half_size: Vec3) -> Self {
        Self { min: center - half_size, max: center + half_size }
    }

    /// What is drawn of an entity. A plane has no bounds, nor has an entity with nothing to draw.
    pub fn of(entity: &LiveEntity) -> Option<Self> {
        let pose = entity.world_from_local;
        let half_size = entity.spec.collider.as_ref().and_then(|collider| match collider.shape {
            Shape::Plane => None,
            Shape::Sphere { radius } => Some(Vec3::splat(radius)),
            Shape::Box { size } => Some(Mat3::from_quat(pose.rotation).abs() * size / 2.0),
            Shape::Capsule { radius, height } | Shape::Cylinder { radius, height } => {
                Some(Mat3::from_quat(pose.rotation).abs() * vec3(radius, height / 2.0, radius))
            }
        });
        let particles = match (entity.reading("min"), entity.reading("max")) {
            (Some(Reading::Vector(min)), Some(Reading::Vector(max))) => Some(Self { min, max }),
            _ => None,
        };
        let shape = half_size.map(|half_size| Self::around(pose.translation, half_size));
        shape.into_iter().chain(particles).filter(|part| (part.max - part.min).is_finite()).reduce(Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn center(self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|bits| {
            Vec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), self.max, self.min)
        })
    }
}
