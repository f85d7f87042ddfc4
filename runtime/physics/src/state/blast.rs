//! Blasts: an impulse on each square metre that faces the centre, falling linearly to zero at the radius. There is no
//! occlusion.

use super::State;
use crate::air::projected_area::{collider_center, projected_area};
use crate::rigid::POINT_BODY_RADIUS;
use glam::Vec3;
use halyard_scene::Shape;

impl State {
    /// `strength` is in N·s/m², at the centre.
    pub fn blast(&mut self, center: Vec3, radius: f32, strength: f32) {
        let blast_at = |point: Vec3| {
            let (direction, distance) = (point - center).normalize_and_length();
            (if distance > 0.0 { direction } else { Vec3::Y }, strength * (1.0 - distance / radius).max(0.0))
        };
        for (index, node) in self.hierarchy.nodes.iter().enumerate() {
            let Some(host) = node.host else { continue };
            let has_no_collider =
                || host == index && self.rigid.body(host).is_some_and(|body| body.colliders().is_empty());
            let shape = match &node.spec.collider {
                Some(collider) => &collider.shape,
                None if has_no_collider() => &Shape::Sphere { radius: POINT_BODY_RADIUS },
                None => continue,
            };
            let hull = self.rigid.collider(index).and_then(|collider| collider.shape().as_convex_polyhedron());
            let point = collider_center(node.precise_pose, hull);
            let (direction, strength) = blast_at(point.as_vec3());
            let impulse = direction * strength * projected_area(shape, hull, node.pose.rotation.inverse() * direction);
            if impulse != Vec3::ZERO {
                self.rigid.apply_impulse(host, impulse, Some(point));
            }
        }
        self.ropes.blast(|point| {
            let (direction, strength) = blast_at(point);
            direction * strength
        });
        self.deformables.blast(center, radius, strength);
    }
}
