//! A blast: an impulse on each square metre that faces its centre, fading evenly to nothing at its radius.
//! Nothing shelters anything from it.

use super::precision::DPose;
use super::rigid::BARE_RADIUS;
use super::state::State;
use glam::{DVec3, Vec3};
use halyard_scene::Shape;
use rapier3d_f64::parry::shape::{ConvexPolyhedron, Shape as _};
use std::f32::consts::PI;

impl State {
    /// `strength` is in N·s/m², at the centre.
    pub fn blast(&mut self, center: Vec3, radius: f32, strength: f32) {
        let at = |point: Vec3| {
            let (direction, distance) = (point - center).normalize_and_length();
            (if distance > 0.0 { direction } else { Vec3::Y }, strength * (1.0 - distance / radius).max(0.0))
        };
        for (index, node) in self.hierarchy.nodes.iter().enumerate() {
            let Some(host) = node.host else { continue };
            let is_bare = || host == index && self.rigid.body(host).is_some_and(|body| body.colliders().is_empty());
            let shape = match &node.spec.collider {
                Some(collider) => &collider.shape,
                None if is_bare() => &Shape::Sphere { radius: BARE_RADIUS },
                None => continue,
            };
            let hull = self.rigid.collider(index).and_then(|collider| collider.shape().as_convex_polyhedron());
            let middle = middle(node.precise_pose, hull);
            let (direction, strength) = at(middle.as_vec3());
            let impulse = direction * strength * silhouette(shape, hull, node.pose.rotation.inverse() * direction);
            if impulse != Vec3::ZERO {
                self.rigid.strike(host, impulse, Some(middle));
            }
        }
        self.ropes.blast(|point| {
            let (direction, strength) = at(point);
            direction * strength
        });
        self.deformables.blast(center, radius, strength);
    }
}

/// Of a collider. A mesh may lie anywhere about its origin.
pub fn middle(pose: DPose, hull: Option<&ConvexPolyhedron>) -> DVec3 {
    hull.map_or(pose.translation, |hull| pose.transform_point(hull.mass_properties(1.0).local_com))
}

/// The area that a shape shows along a direction in its own space.
pub fn silhouette(shape: &Shape, hull: Option<&ConvexPolyhedron>, direction: Vec3) -> f32 {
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
