//! Measures how shapes overlap, for warnings about a scene's start and for fitting garments.

use super::Shape;
use crate::mesh::{Mesh, WindingNumber};
use glam::{Vec3, Vec3Swizzles, vec2};
use parry3d::bounding_volume::Aabb;
use parry3d::math::Pose;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::query::{PointQuery, intersection_test};
use parry3d::shape::TriMesh;

/// A shape that can say how deep a point lies in it.
pub struct Solid<'a> {
    shape: &'a Shape,
    mesh: Option<(WindingNumber, TriangleSurface)>,
}

impl<'a> Solid<'a> {
    pub fn new(shape: &'a Shape) -> Self {
        let of_mesh = |mesh: &Mesh| {
            let corners = mesh.faces().map(|face| face.map(|corner| mesh.positions[corner as usize]));
            Some((WindingNumber::new(corners), TriangleSurface::new(mesh.positions.clone(), mesh.faces().collect())?))
        };
        Self { shape, mesh: if let Shape::Mesh(source) = shape { of_mesh(source.mesh()) } else { None } }
    }

    /// In metres, for a point in its own space. It is not positive outside.
    pub fn depth(&self, point: Vec3) -> f32 {
        match *self.shape {
            Shape::Plane => -point.y,
            Shape::Sphere { radius } => radius - point.length(),
            Shape::Box { size } => (size / 2.0 - point.abs()).min_element(),
            Shape::Capsule { radius, height } => {
                radius - vec2(point.xz().length(), (point.y.abs() + radius - height / 2.0).max(0.0)).length()
            }
            Shape::Cylinder { radius, height } => (radius - point.xz().length()).min(height / 2.0 - point.y.abs()),
            Shape::Mesh(_) => match &self.mesh {
                Some((inside, surface)) if inside.contains(point) => {
                    surface.0.project_local_point(point, false).point.distance(point)
                }
                _ => 0.0,
            },
        }
    }
}

pub struct TriangleSurface(TriMesh);

impl TriangleSurface {
    /// `None` if there is no triangle.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Option<Self> {
        TriMesh::new(positions, triangles).ok().map(Self)
    }

    /// Both must be in one space.
    pub fn crosses(&self, other: &Self) -> bool {
        intersection_test(&Pose::IDENTITY, &self.0, &Pose::IDENTITY, &other.0).is_ok_and(|found| found.intersecting)
    }
}

/// Finds which of some boxes overlap another. Each is its minimum and maximum corner.
pub struct BoxTree(Bvh);

impl BoxTree {
    pub fn new(boxes: impl Iterator<Item = [Vec3; 2]>) -> Self {
        let boxes: Vec<_> = boxes.map(|[min, max]| Aabb::new(min, max)).collect();
        Self(Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes))
    }

    /// In order.
    pub fn overlapping(&self, [min, max]: [Vec3; 2]) -> Vec<usize> {
        let bounds = Aabb::new(min, max);
        let mut found: Vec<_> = self.0.intersect_aabb(&bounds).map(|index| index as usize).collect();
        found.sort_unstable();
        found
    }
}
