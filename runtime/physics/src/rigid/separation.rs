//! The planes that separate two colliders, and the use of them to move a body without passing it through another.

use super::{RigidWorld, SLOP, collider_pose, set_body_pose, spin};
use crate::math::precision::{DAabb, DPose};
use glam::DVec3;
use rapier3d_f64::parry::query;
use rapier3d_f64::parry::shape::{Shape, Triangle};
use rapier3d_f64::prelude::{BoundingVolume, Collider, PhysicsWorld, QueryFilter, RigidBodyHandle};

/// A convex shape in the world.
#[derive(Clone, Copy)]
pub struct Convex<'a> {
    pub shape: &'a dyn Shape,
    pub pose: DPose,
}

/// Two convex shapes cannot meet until they have closed `gap` along `normal`, which leads from the first to the second.
#[derive(Clone, Copy)]
pub struct Separation {
    pub normal: DVec3,
    /// Negative if they overlap.
    pub gap: f64,
}

impl Convex<'_> {
    /// Along the line between the nearest points, if those are within `reach`.
    pub fn separation(&self, other: &Convex, reach: f64) -> Option<Separation> {
        let contact = query::contact(&self.pose, self.shape, &other.pose, other.shape, reach).ok()??;
        Some(Separation { normal: contact.normal1, gap: contact.dist })
    }

    /// Along a triangle's normal, if this lies to one side of it. Seen so, the seams of a flat mesh are no obstacle.
    fn separation_from_face(&self, triangle: &Triangle, pose: &DPose) -> Option<Separation> {
        let (shape, corner) = (self.shape.as_support_map()?, pose.transform_point(triangle.a));
        let face = pose.rotation * triangle.normal()?;
        let along = |normal| Separation { normal, gap: (corner - shape.support_point(&self.pose, normal)).dot(normal) };
        [face, -face].into_iter().map(along).find(|separation| separation.gap > -SLOP)
    }
}

/// Visits each convex piece of an obstacle: itself, or the triangles of a mesh that meet `bounds`. A triangle comes with
/// the separation of its face from `mover`.
pub fn for_each_piece(
    mover: &Convex,
    (shape, pose): (&dyn Shape, DPose),
    bounds: &DAabb,
    mut visit: impl FnMut(&Convex, Option<Separation>),
) {
    let Some(mesh) = shape.as_trimesh() else { return visit(&Convex { shape, pose }, None) };
    for index in mesh.bvh().intersect_aabb(&bounds.transform_by(&pose.inverse())) {
        let triangle = mesh.triangle(index);
        visit(&Convex { shape: &triangle, pose }, mover.separation_from_face(&triangle, &pose));
    }
}

/// Whether rapier makes contacts between two bodies. Those that share a joint pass through each other.
pub fn can_collide(physics: &PhysicsWorld, [first, second]: [RigidBodyHandle; 2]) -> bool {
    let bodies = [first, second].map(|handle| &physics.bodies[handle]);
    first != second
        && bodies.iter().any(|body| body.is_dynamic())
        && bodies.iter().all(|body| body.is_enabled())
        && physics.impulse_joints.joints_between(first, second).next().is_none()
}

impl RigidWorld {
    /// Turns a body about its centre of mass and shifts it, between ticks, sliding along any collider that is in the
    /// way. Returns its new pose.
    pub fn displace(&mut self, index: usize, mut shift: DVec3, turn: DVec3) -> Option<DPose> {
        let handle = self.handle(index)?;
        let body = &self.physics.bodies[handle];
        for &collider in body.colliders() {
            if shift.length() > 0.01 * SLOP && shift.is_finite() {
                shift = slide(&self.physics, handle, &self.physics.colliders[collider], shift);
            }
        }
        let center = body.position().transform_point(body.local_center_of_mass());
        let pose = spin::turned_about(center + shift, body.local_center_of_mass(), turn, *body.rotation());
        set_body_pose(&mut self.physics, handle, pose);
        self.physics.wake_up(handle, true);
        Some(pose)
    }
}

/// The part of `shift` that takes a collider no more than `SLOP` into any other.
fn slide(physics: &PhysicsWorld, body: RigidBodyHandle, collider: &Collider, mut shift: DVec3) -> DVec3 {
    let mover = Convex { shape: collider.shape(), pose: collider_pose(collider, &physics.bodies[body]) };
    let bounds = mover.shape.compute_aabb(&mover.pose).loosened(shift.length());
    let room = |separation: &Separation| (separation.gap + SLOP).max(0.0);
    let mut planes = Vec::new();
    for (_, other) in physics.intersect_aabb_conservative(bounds, QueryFilter::default()) {
        let Some(parent) = other.parent().filter(|&parent| can_collide(physics, [body, parent])) else { continue };
        let obstacle = (other.shape(), collider_pose(other, &physics.bodies[parent]));
        for_each_piece(&mover, obstacle, &bounds, |piece, face| {
            let clear_face = face.filter(|face| shift.dot(face.normal) <= room(face));
            planes.extend(clear_face.or_else(|| mover.separation(piece, shift.length())));
        });
    }
    planes.sort_by(|first, second| first.gap.total_cmp(&second.gap));
    for plane in &planes {
        shift -= plane.normal * (shift.dot(plane.normal) - room(plane)).max(0.0);
    }
    // In a wedge, sliding along one plane can lead back into another.
    let fraction = |plane: &Separation| (room(plane) + 1e-9) / shift.dot(plane.normal).max(0.0);
    shift * planes.iter().map(fraction).fold(1.0, f64::min)
}
