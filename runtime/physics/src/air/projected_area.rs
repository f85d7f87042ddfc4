//! The centroid and the projected area of a collider, for drag and blasts.

use crate::math::precision::DPose;
use glam::{DVec3, Vec3};
use halyard_scene::Shape;
use rapier3d_f64::parry::shape::{ConvexPolyhedron, Shape as _};
use std::f32::consts::PI;

/// The collider's centroid in the world. That of a mesh may be far from its origin.
pub fn collider_center(pose: DPose, hull: Option<&ConvexPolyhedron>) -> DVec3 {
    hull.map_or(pose.translation, |hull| pose.transform_point(hull.mass_properties(1.0).local_com))
}

/// The area of a shape projected along a unit direction in its own space.
pub fn projected_area(shape: &Shape, hull: Option<&ConvexPolyhedron>, direction: Vec3) -> f32 {
    let across = direction.with_y(0.0).length();
    match *shape {
        Shape::Plane => 0.0,
        Shape::Mesh(ref source) => hull.map_or(source.mesh().area() / 4.0, |hull| {
            let (corners, faces) = hull.to_trimesh();
            let faces = faces.iter().map(|face| face.map(|corner| corners[corner as usize].as_vec3()));
            // Its front and its back each cover the silhouette once.
            faces.map(|[a, b, c]| (b - a).cross(c - a).dot(direction).abs()).sum::<f32>() / 4.0
        }),
        Shape::Sphere { radius } => PI * radius * radius,
        Shape::Box { size } => direction.abs().dot(Vec3::new(size.y * size.z, size.x * size.z, size.x * size.y)),
        Shape::Capsule { radius, height } => PI * radius * radius + 2.0 * radius * (height - 2.0 * radius) * across,
        Shape::Cylinder { radius, height } => PI * radius * radius * direction.y.abs() + 2.0 * radius * height * across,
    }
}
