//! The closest point of a set of triangles, found through a BVH.

use glam::Vec3;
use parry3d::query::PointQueryWithLocation;
use parry3d::shape::TriMesh;

pub struct TriangleBvh(TriMesh);

#[derive(Clone, Copy)]
pub struct ClosestPoint {
    pub triangle: u32,
    pub barycentric: Vec3,
    /// From it to the point that it is closest to.
    pub offset: Vec3,
}

impl TriangleBvh {
    /// `None` if there are no triangles.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Option<Self> {
        TriMesh::new(positions, triangles).ok().map(Self)
    }

    pub fn closest(&self, to: Vec3) -> ClosestPoint {
        self.closest_on(self.0.project_local_point_and_get_location(to, false).1.0, to)
    }

    /// On one triangle alone.
    pub fn closest_on(&self, triangle: u32, to: Vec3) -> ClosestPoint {
        let corners = self.0.triangle(triangle);
        let found = corners.project_local_point_and_get_location(to, false).1.barycentric_coordinates();
        let barycentric = found.map(Vec3::from).filter(|it| it.is_finite()).unwrap_or(Vec3::splat(1.0 / 3.0));
        let on = corners.a * barycentric.x + corners.b * barycentric.y + corners.c * barycentric.z;
        ClosestPoint { triangle, barycentric, offset: to - on }
    }
}
