//! Point, segment and ray queries against one posed collider.

use crate::math::precision::DPose;
use crate::rigid::RigidWorld;
use crate::ropes::rope::Rope;
use glam::DVec3;
use rapier3d_f64::prelude::{Collider, Ray};

#[derive(Clone, Copy)]
pub struct Obstacle<'a> {
    pub node: usize,
    pub pose: DPose,
    pub collider: &'a Collider,
    /// A closed mesh that the rope is in, as in a room: only its walls are solid.
    is_hollow: bool,
}

/// A point, with its signed distance from the surface (negative inside) and the outward normal.
#[derive(Clone, Copy)]
pub struct SurfacePoint {
    pub point: DVec3,
    pub distance: f64,
    pub normal: DVec3,
}

impl<'a> Obstacle<'a> {
    pub fn at(node: usize, pose: DPose, rigid: &'a RigidWorld) -> Option<Self> {
        Some(Self::new(node, pose, rigid.collider(node)?))
    }

    pub fn new(node: usize, pose: DPose, collider: &'a Collider) -> Self {
        Self { node, pose, collider, is_hollow: false }
    }

    /// Treats a closed mesh as hollow if the rope is inside it.
    pub fn for_rope(self, rope: &Rope) -> Self {
        let last = rope.chain.particles.len() - 1;
        self.hollow_around([0, last / 2, last].map(|index| rope.chain.particles[index].position))
    }

    /// Treats a closed mesh as hollow if all these points are inside it.
    pub fn hollow_around(self, points: [DVec3; 3]) -> Self {
        let is_inside = |point: DVec3| self.query_point(point).distance < 0.0;
        Self { is_hollow: self.collider.shape().as_trimesh().is_some() && points.into_iter().all(is_inside), ..self }
    }

    pub fn local(&self, point: DVec3) -> DVec3 {
        self.pose.rotation.inverse() * (point - self.pose.translation)
    }

    pub fn query_point(&self, point: DVec3) -> SurfacePoint {
        let local = self.local(point);
        let nearest = self.collider.shape().project_local_point(local, false);
        let sign = if nearest.is_inside && !self.is_hollow { -1.0 } else { 1.0 };
        let away = self.pose.rotation * (local - nearest.point);
        let distance = away.length();
        // On the surface itself, the collider's own up is right for a floor, and as good a guess as any elsewhere.
        let normal = if distance > 1e-7 { away * (sign / distance) } else { self.pose.rotation * DVec3::Y };
        SurfacePoint { point, distance: distance * sign, normal }
    }

    /// The outward normal by central differences over `step`, which holds on the surface itself too.
    pub fn normal_near(&self, point: DVec3, step: f64) -> DVec3 {
        let [ahead, behind] =
            [step, -step].map(|step| DVec3::AXES.map(|axis| self.query_point(point + axis * step).distance));
        (DVec3::from(ahead) - DVec3::from(behind)).normalize_or(self.query_point(point).normal)
    }

    /// A segment's nearest point, if that is between its ends, with its fraction along the segment.
    ///
    /// Distance from a convex shape is convex along a line, so the intersection of two tangents bounds its minimum from
    /// below.
    pub fn query_segment(&self, ends: [SurfacePoint; 2], reach: f64) -> Option<(f64, SurfacePoint)> {
        let span = ends[1].point - ends[0].point;
        let slope = |sample: &SurfacePoint| sample.normal.dot(span);
        let min_slope = 1e-3 * span.length();
        if slope(&ends[0]) > -min_slope || slope(&ends[1]) < min_slope {
            return None;
        }
        let (mut near, mut far) = ((0.0, ends[0]), (1.0, ends[1]));
        for step in 0..12 {
            let (down, up) = (slope(&near.1), slope(&far.1));
            let fraction = (far.1.distance - near.1.distance + down * near.0 - up * far.0) / (down - up);
            let fraction = fraction.max(near.0).min(far.0);
            let bound = near.1.distance + down * (fraction - near.0);
            if bound > reach {
                return None;
            }
            let sample = self.query_point(ends[0].point + span * fraction);
            if sample.distance - bound < 1e-6 || step == 11 {
                // Use the blend of the two normals that is perpendicular to the segment. It is valid at an edge, and
                // inside one.
                let blend = (near.1.normal * up - far.1.normal * down) / (up - down);
                let size = blend.length();
                let distance = if sample.distance < 0.0 { sample.distance / size } else { sample.distance };
                return (size > 0.1)
                    .then(|| (fraction, SurfacePoint { point: sample.point, distance, normal: blend / size }));
            }
            *(if slope(&sample) < 0.0 { &mut near } else { &mut far }) = (fraction, sample);
        }
        None
    }

    /// The point and normal where a ray from outside first meets it, within `reach` times `direction`.
    pub fn cast(&self, origin: DVec3, direction: DVec3, reach: f64) -> Option<(DVec3, DVec3)> {
        let ray = Ray::new(origin, direction);
        let hit = self.collider.shape().cast_ray_and_get_normal(&self.pose, &ray, reach, true)?;
        (hit.time_of_impact > 0.0).then(|| (origin + direction * hit.time_of_impact, hit.normal))
    }

    /// Bounds on how far it lies from `origin` along a unit direction.
    pub fn extent(&self, origin: DVec3, direction: DVec3) -> (f64, f64) {
        let bounds = self.collider.shape().compute_local_aabb();
        let (min, max) = (bounds.mins, bounds.maxs);
        let local = self.pose.rotation.inverse() * direction;
        let middle = (self.pose.translation - origin).dot(direction) + (0.5 * (min + max)).dot(local);
        let half = (0.5 * (max - min)).dot(local.abs());
        (middle - half, middle + half)
    }
}
