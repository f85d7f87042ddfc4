//! Where a rope meets a mesh of triangles, which may be concave, open or thin.
//!
//! One plane is enough for a convex shape. Here each triangle in reach offers a plane, nearest first, and one that
//! an earlier plane already guards is dropped. So a flat or convex patch gives one contact, and a corner several.

use super::ROUND_SECONDS;
use super::obstacle::{Obstacle, Probe};
use super::rope::Rope;
use crate::hierarchy::Hierarchy;
use crate::rigid::RigidWorld;
use glam::DVec3;
use rapier3d_f64::parry::query::{PointQuery, RayCast};
use rapier3d_f64::parry::shape::{TriMesh, Triangle};
use rapier3d_f64::prelude::{Aabb, BoundingVolume, Ray};

/// How far, in radii of the rope, the surface may rise through a plane and still count as guarded by it.
const SLACK: f64 = 0.25;
/// The cosine of 18°.
const NEARLY_PARALLEL: f64 = 0.95;
/// Past this many, a particle's planes are drawn in to guard more. Only a fast rope by a fine, curved mesh has so many.
const MANY_PLANES: usize = 12;

impl Rope {
    /// As `touch`, and in the same order.
    pub fn touch_facets(
        &self,
        obstacle: &Obstacle,
        mesh: &TriMesh,
        reach: f64,
        mut report: impl FnMut(usize, f64, Probe),
    ) {
        let facets = Facets { obstacle, mesh, reach, radius: self.material.contact_radius() };
        let mut last: Option<(Probe, Vec<Probe>)> = None;
        for index in self.exposed(obstacle) {
            let here = obstacle.probe(self.particles[index].position);
            let planes = facets.around(here);
            if let Some((before, earlier)) = last.filter(|_| !self.segments[index - 1].is_parted()) {
                for (share, between) in facets.between([before, here], [&earlier, &planes]) {
                    report(index - 1, share.clamp(1e-6, 1.0), between);
                }
            }
            if !(0..2).any(|side| self.ties[side].is_some() && index == self.end_particle(side)) {
                planes.iter().for_each(|&plane| report(index, 0.0, plane));
            }
            last = Some((here, planes));
        }
    }

    /// Where its particles are, if a mesh is near.
    pub fn places_by_meshes(&self, rigid: &RigidWorld) -> Vec<DVec3> {
        let is_mesh = |&node: &usize| rigid.collider(node).is_some_and(|it| it.shape().as_trimesh().is_some());
        let particles = if self.nearby.iter().any(is_mesh) { &self.particles[..] } else { &[] };
        particles.iter().map(|particle| particle.position).collect()
    }

    /// Puts back any particle that a round took from its start through a mesh. A whipped rope can outrun its planes,
    /// and a thin wall has no inside to push it out of later.
    pub fn undo_crossings(&mut self, starts: &[DVec3], round: u32, hierarchy: &Hierarchy, rigid: &RigidWorld) {
        let radius = self.material.contact_radius();
        if self.is_set_aside || starts.len() != self.particles.len() {
            return;
        }
        for &node in &self.nearby {
            let Some(mesh) = rigid.collider(node).and_then(|collider| collider.shape().as_trimesh()) else { continue };
            let at = |round| Some(Obstacle::at(node, hierarchy.nodes[node].pose_after(round), rigid)?.beside(self));
            let (Some(before), Some(after)) = (at(round - 1), at(round)) else { continue };
            let tied = [0, 1].map(|side| self.ties[side].as_ref().map(|_| self.end_particle(side)));
            for index in self.exposed(&after).filter(|&index| !tied.contains(&Some(index))) {
                let (particle, start) = (&mut self.particles[index], starts[index]);
                let ray = Ray::new(before.local(start), after.local(particle.position) - before.local(start));
                // One that stops on the very surface would not know its side.
                let reach = 1.0 + SLACK * radius / ray.dir.length().max(1e-6);
                let hit = mesh.cast_local_ray_and_get_normal(&ray, reach, false);
                let Some(hit) = hit.filter(|_| before.probe(start).distance > 0.0) else { continue };
                let normal = after.pose.rotation * hit.normal;
                // Back along its own way, which is known to be clear.
                let depth = -hit.normal.dot(ray.dir);
                let share = (hit.time_of_impact - radius / depth).clamp(0.0, 1.0);
                particle.position -= after.pose.rotation * ray.dir * (1.0 - share);
                particle.velocity += normal * (depth / ROUND_SECONDS);
            }
        }
    }
}

struct Facets<'a> {
    obstacle: &'a Obstacle<'a>,
    mesh: &'a TriMesh,
    reach: f64,
    /// Of the rope.
    radius: f64,
}

impl Facets<'_> {
    /// The planes that a particle must stay above. Every triangle in reach lies behind one of them.
    fn around(&self, here: Probe) -> Vec<Probe> {
        if here.distance >= self.reach {
            return Vec::new();
        }
        if here.distance < 1e-6 {
            return vec![here];
        }
        let point = self.obstacle.local(here.point);
        let offered = self.near(Aabb::new(point, point)).filter_map(|triangle| {
            let nearest = triangle.project_local_point(point, true).point;
            Some((self.plane(here.point, point - nearest)?, triangle))
        });
        let mut offered: Vec<_> = offered.collect();
        offered.sort_by(|a, b| a.0.distance.total_cmp(&b.0.distance));
        let mut planes: Vec<Probe> = Vec::new();
        for (nearest, triangle) in offered {
            let corners = triangle.vertices().map(|corner| self.obstacle.pose.rotation * (corner - point));
            let rise = |plane: &Probe| {
                corners.iter().map(|&corner| plane.normal.dot(corner)).fold(f64::MIN, f64::max) + plane.distance
            };
            if planes.iter().any(|plane| rise(plane) < SLACK * self.radius) {
                continue;
            }
            let is_crowded = planes.len() >= MANY_PLANES;
            let has_room = |plane: &&mut Probe| is_crowded && rise(plane) < 0.5 * (plane.distance - self.radius);
            if let Some(plane) = planes.iter_mut().filter(has_room).min_by(|a, b| rise(a).total_cmp(&rise(b))) {
                plane.distance -= rise(plane);
                continue;
            }
            // A ramp that starts in a floor is met by its face. Its foot would stand in the way like a wall.
            let is_ramp = planes.iter().any(|plane| self.guards(plane, &nearest));
            let face = triangle
                .normal()
                .filter(|_| is_ramp)
                .and_then(|normal| self.plane(here.point, normal * normal.dot(point - triangle.a)));
            let mut plane = face.filter(|face| face.distance > (1.0 - SLACK) * self.radius).unwrap_or(nearest);
            // Two planes that are nearly one would wedge a sliding particle, so the second is set back as a last resort.
            if planes.iter().any(|other| other.normal.dot(plane.normal) > NEARLY_PARALLEL) {
                plane.distance += SLACK * self.radius;
            }
            planes.push(plane);
        }
        planes
    }

    /// The edges that a segment comes near between its ends, each with the share of the way along it.
    fn between(&self, ends: [Probe; 2], planes: [&[Probe]; 2]) -> Vec<(f64, Probe)> {
        let span = ends[1].point - ends[0].point;
        if ends[0].distance + ends[1].distance - span.length() > 2.0 * self.reach {
            return Vec::new();
        }
        let [from, to] = ends.map(|end| self.obstacle.local(end.point));
        let triangles: Vec<_> = self.near(Aabb::new(from.min(to), from.max(to))).collect();
        let ray = Ray::new(from, to - from);
        if ends.iter().any(|end| end.distance < 0.0) || triangles.iter().any(|one| one.intersects_local_ray(&ray, 1.0))
        {
            // It is already through. Only a solid has a way out.
            let way_out = self.obstacle.probe_between(ends, self.reach);
            return way_out.filter(|(_, probe)| probe.distance < 0.0).into_iter().collect();
        }
        // A segment that slopes away from the plane of one end is nearest to it at that end.
        let is_guarded = |plane: &Probe| {
            planes.iter().zip([span, -span]).any(|(planes, away)| {
                let guards = |end: &Probe| end.normal.dot(away) > -1e-3 * span.length() && self.guards(end, plane);
                planes.iter().any(guards)
            })
        };
        let edges = triangles.iter().flat_map(|one| [[one.a, one.b], [one.b, one.c], [one.c, one.a]]);
        let offered = edges.filter_map(|edge| {
            let (share, away) = closest([from, to], edge)?;
            Some((share, self.plane(ends[0].point + span * share, away).filter(|plane| !is_guarded(plane))?))
        });
        let mut offered: Vec<_> = offered.collect();
        offered.sort_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
        let mut kept = Vec::new();
        for (share, plane) in offered {
            if kept.len() < MANY_PLANES && !kept.iter().any(|(_, kept)| self.guards(kept, &plane)) {
                kept.push((share, plane));
            }
        }
        kept
    }

    fn near(&self, bounds: Aabb) -> impl Iterator<Item = Triangle> {
        let found: Vec<_> = self.mesh.bvh().intersect_aabb(&bounds.loosened(self.reach)).collect();
        found.into_iter().map(|index| self.mesh.triangle(index))
    }

    /// `away` leads from the surface to `point`, in the mesh's space.
    fn plane(&self, point: DVec3, away: DVec3) -> Option<Probe> {
        let (normal, distance) = (self.obstacle.pose.rotation * away).normalize_and_length();
        (1e-7..self.reach).contains(&distance).then_some(Probe { point, distance, normal })
    }

    fn guards(&self, plane: &Probe, other: &Probe) -> bool {
        let foot = |probe: &Probe| probe.point - probe.normal * probe.distance;
        plane.normal.dot(foot(other) - foot(plane)) < SLACK * self.radius
    }
}

/// Where a segment is nearest to an edge, if that is between its ends, and the way from the edge to there.
fn closest([from, to]: [DVec3; 2], [start, end]: [DVec3; 2]) -> Option<(f64, DVec3)> {
    let span = to - from;
    let direction = span.try_normalize()?;
    // Seen along the segment, it is a point.
    let [offset, run] = [start - from, end - start].map(|vector| vector.reject_from_normalized(direction));
    let along = if run.length_squared() > 1e-18 { -offset.dot(run) / run.length_squared() } else { 0.5 };
    let nearest = start.lerp(end, along.clamp(0.0, 1.0));
    let share = (nearest - from).dot(span) / span.length_squared();
    (0.0 < share && share < 1.0).then(|| (share, from + span * share - nearest))
}
