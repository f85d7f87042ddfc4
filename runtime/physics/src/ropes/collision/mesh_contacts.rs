//! Contacts between a rope and a triangle mesh, which may be concave, open or thin.
//!
//! One plane is enough for a convex shape. Here each triangle in reach gives a candidate plane, nearest first, and one
//! that lies behind an earlier plane is dropped. So a flat or convex patch gives one contact, and a corner several.

use super::obstacle::{Obstacle, SurfacePoint};
use crate::hierarchy::Hierarchy;
use crate::rigid::ROUND_SECONDS;
use crate::rigid::RigidWorld;
use crate::ropes::rope::Rope;
use glam::DVec3;
use rapier3d_f64::parry::query::{PointQuery, RayCast};
use rapier3d_f64::parry::shape::{TriMesh, Triangle};
use rapier3d_f64::prelude::{Aabb, BoundingVolume, Ray};

/// How far, in rope radii, the surface may rise through a plane and still count as covered by it.
const PLANE_TOLERANCE: f64 = 0.25;
/// The cosine of 18°.
const NEARLY_PARALLEL: f64 = 0.95;
/// Beyond this many, a particle's planes are moved closer to cover more. Only a fast rope by a fine, curved mesh has so
/// many.
const PLANE_BUDGET: usize = 12;

impl Rope {
    /// [`Self::find_near_points`] for a mesh. It reports in the same order.
    pub fn find_near_mesh_points(
        &self,
        obstacle: &Obstacle,
        mesh: &TriMesh,
        reach: f64,
        mut report: impl FnMut(usize, f64, SurfacePoint),
    ) {
        let query = MeshQuery { obstacle, mesh, reach, radius: self.material.contact_radius() };
        let mut last: Option<(SurfacePoint, Vec<SurfacePoint>)> = None;
        for index in self.collidable_particles(obstacle) {
            let here = obstacle.query_point(self.chain.particles[index].position);
            let planes = query.particle_planes(here);
            if let Some((before, earlier)) = last.filter(|_| !self.chain.segments[index - 1].is_gap()) {
                for (fraction, nearest) in query.segment_planes([before, here], [&earlier, &planes]) {
                    report(index - 1, fraction.clamp(1e-6, 1.0), nearest);
                }
            }
            if !(0..2).any(|side| self.attachments[side].is_some() && index == self.chain.end_particle(side)) {
                planes.iter().for_each(|&plane| report(index, 0.0, plane));
            }
            last = Some((here, planes));
        }
    }

    /// The particles' positions if a mesh is near, or else nothing.
    pub fn positions_near_meshes(&self, rigid: &RigidWorld) -> Vec<DVec3> {
        let is_mesh = |&node: &usize| rigid.collider(node).is_some_and(|it| it.shape().as_trimesh().is_some());
        let particles = if self.collision.nearby.iter().any(is_mesh) { &self.chain.particles[..] } else { &[] };
        particles.iter().map(|particle| particle.position).collect()
    }

    /// Moves back any particle that passed through a mesh in this round. A whipping rope can outrun its planes, and a
    /// thin wall has no inside to push it out of later.
    pub fn undo_crossings(&mut self, starts: &[DVec3], round: u32, hierarchy: &Hierarchy, rigid: &RigidWorld) {
        let radius = self.material.contact_radius();
        if self.diverged || starts.len() != self.chain.particles.len() {
            return;
        }
        for &node in &self.collision.nearby {
            let Some(mesh) = rigid.collider(node).and_then(|collider| collider.shape().as_trimesh()) else { continue };
            let at = |round| Some(Obstacle::at(node, hierarchy.nodes[node].pose_after(round), rigid)?.for_rope(self));
            let (Some(before), Some(after)) = (at(round - 1), at(round)) else { continue };
            let tied = [0, 1].map(|side| self.attachments[side].as_ref().map(|_| self.chain.end_particle(side)));
            let excluded = self.near_eyelets(&after);
            for index in self.collidable_particles(&after).filter(|&index| !tied.contains(&Some(index))) {
                let (particle, start) = (&mut self.chain.particles[index], starts[index]);
                if excluded.iter().any(|range| range.contains(&particle.distance)) {
                    continue;
                }
                let ray = Ray::new(before.local(start), after.local(particle.position) - before.local(start));
                // Cast a little further: a particle that stops exactly on the surface would have no side.
                let reach = 1.0 + PLANE_TOLERANCE * radius / ray.dir.length().max(1e-6);
                let hit = mesh.cast_local_ray_and_get_normal(&ray, reach, false);
                let Some(hit) = hit.filter(|_| before.query_point(start).distance > 0.0) else { continue };
                let normal = after.pose.rotation * hit.normal;
                // Back along its own path, which is known to be clear.
                let depth = -hit.normal.dot(ray.dir);
                let fraction = (hit.time_of_impact - radius / depth).clamp(0.0, 1.0);
                particle.position -= after.pose.rotation * ray.dir * (1.0 - fraction);
                particle.velocity += normal * (depth / ROUND_SECONDS);
            }
        }
    }
}

struct MeshQuery<'a> {
    obstacle: &'a Obstacle<'a>,
    mesh: &'a TriMesh,
    reach: f64,
    /// The rope's contact radius.
    radius: f64,
}

impl MeshQuery<'_> {
    /// The planes that a particle must stay above. Every triangle in reach lies behind one of them.
    fn particle_planes(&self, here: SurfacePoint) -> Vec<SurfacePoint> {
        if here.distance >= self.reach {
            return Vec::new();
        }
        if here.distance < 1e-6 {
            return vec![here];
        }
        let point = self.obstacle.local(here.point);
        let candidates = self.near(Aabb::new(point, point)).filter_map(|triangle| {
            let nearest = triangle.project_local_point(point, true).point;
            Some((self.plane(here.point, point - nearest)?, triangle))
        });
        let mut candidates: Vec<_> = candidates.collect();
        candidates.sort_by(|a, b| a.0.distance.total_cmp(&b.0.distance));
        let mut planes: Vec<SurfacePoint> = Vec::new();
        for (nearest, triangle) in candidates {
            let corners = triangle.vertices().map(|corner| self.obstacle.pose.rotation * (corner - point));
            let rise = |plane: &SurfacePoint| {
                corners.iter().map(|&corner| plane.normal.dot(corner)).fold(f64::MIN, f64::max) + plane.distance
            };
            if planes.iter().any(|plane| rise(plane) < PLANE_TOLERANCE * self.radius) {
                continue;
            }
            let is_crowded = planes.len() >= PLANE_BUDGET;
            let has_room = |plane: &&mut SurfacePoint| is_crowded && rise(plane) < 0.5 * (plane.distance - self.radius);
            if let Some(plane) = planes.iter_mut().filter(has_room).min_by(|a, b| rise(a).total_cmp(&rise(b))) {
                plane.distance -= rise(plane);
                continue;
            }
            // For a ramp that rises from a floor, use its face. The plane at its foot would block like a wall.
            let is_ramp = planes.iter().any(|plane| self.covers(plane, &nearest));
            let face = triangle
                .normal()
                .filter(|_| is_ramp)
                .and_then(|normal| self.plane(here.point, normal * normal.dot(point - triangle.a)));
            let mut plane =
                face.filter(|face| face.distance > (1.0 - PLANE_TOLERANCE) * self.radius).unwrap_or(nearest);
            // Two planes that are nearly one would wedge a sliding particle, so the second is set back as a last resort.
            if planes.iter().any(|other| other.normal.dot(plane.normal) > NEARLY_PARALLEL) {
                plane.distance += PLANE_TOLERANCE * self.radius;
            }
            planes.push(plane);
        }
        planes
    }

    /// The edges that a segment comes near between its ends, each with the fraction of the way along it.
    fn segment_planes(&self, ends: [SurfacePoint; 2], planes: [&[SurfacePoint]; 2]) -> Vec<(f64, SurfacePoint)> {
        let span = ends[1].point - ends[0].point;
        if ends[0].distance + ends[1].distance - span.length() > 2.0 * self.reach {
            return Vec::new();
        }
        let [from, to] = ends.map(|end| self.obstacle.local(end.point));
        let triangles: Vec<_> = self.near(Aabb::new(from.min(to), from.max(to))).collect();
        let ray = Ray::new(from, to - from);
        if ends.iter().any(|end| end.distance < 0.0) || triangles.iter().any(|one| one.intersects_local_ray(&ray, 1.0))
        {
            // It already penetrates. Only a closed mesh defines a direction out.
            let way_out = self.obstacle.query_segment(ends, self.reach);
            return way_out.filter(|(_, sample)| sample.distance < 0.0).into_iter().collect();
        }
        // A segment that slopes away from the plane of one end is nearest to it at that end.
        let is_covered = |plane: &SurfacePoint| {
            planes.iter().zip([span, -span]).any(|(planes, away)| {
                let covers =
                    |end: &SurfacePoint| end.normal.dot(away) > -1e-3 * span.length() && self.covers(end, plane);
                planes.iter().any(covers)
            })
        };
        let edges = triangles.iter().flat_map(|one| [[one.a, one.b], [one.b, one.c], [one.c, one.a]]);
        let candidates = edges.filter_map(|edge| {
            let (fraction, away) = closest([from, to], edge)?;
            Some((fraction, self.plane(ends[0].point + span * fraction, away).filter(|plane| !is_covered(plane))?))
        });
        let mut candidates: Vec<_> = candidates.collect();
        candidates.sort_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
        let mut kept = Vec::new();
        for (fraction, plane) in candidates {
            if kept.len() < PLANE_BUDGET && !kept.iter().any(|(_, kept)| self.covers(kept, &plane)) {
                kept.push((fraction, plane));
            }
        }
        kept
    }

    fn near(&self, bounds: Aabb) -> impl Iterator<Item = Triangle> {
        let found: Vec<_> = self.mesh.bvh().intersect_aabb(&bounds.loosened(self.reach)).collect();
        found.into_iter().map(|index| self.mesh.triangle(index))
    }

    /// `away` leads from the surface to `point`, in the mesh's space.
    fn plane(&self, point: DVec3, away: DVec3) -> Option<SurfacePoint> {
        let (normal, distance) = (self.obstacle.pose.rotation * away).normalize_and_length();
        (1e-7..self.reach).contains(&distance).then_some(SurfacePoint { point, distance, normal })
    }

    fn covers(&self, plane: &SurfacePoint, other: &SurfacePoint) -> bool {
        let foot = |sample: &SurfacePoint| sample.point - sample.normal * sample.distance;
        plane.normal.dot(foot(other) - foot(plane)) < PLANE_TOLERANCE * self.radius
    }
}

/// The fraction along a segment that is nearest to an edge, if between its ends, and the vector from the edge to there.
fn closest([from, to]: [DVec3; 2], [start, end]: [DVec3; 2]) -> Option<(f64, DVec3)> {
    let span = to - from;
    let direction = span.try_normalize()?;
    // Projected along its own direction, the segment is a point.
    let [offset, run] = [start - from, end - start].map(|vector| vector.reject_from_normalized(direction));
    let along = if run.length_squared() > 1e-18 { -offset.dot(run) / run.length_squared() } else { 0.5 };
    let nearest = start.lerp(end, along.clamp(0.0, 1.0));
    let fraction = (nearest - from).dot(span) / span.length_squared();
    (0.0 < fraction && fraction < 1.0).then(|| (fraction, from + span * fraction - nearest))
}
