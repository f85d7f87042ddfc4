//! Where a rope meets a mesh of triangles, which may be concave, open or thin.
//!
//! One plane is enough for a convex shape. Here each triangle in reach offers a plane, nearest first, and one that
//! an earlier plane already guards is dropped. So a flat or convex patch gives one contact, and a corner several.

use super::ROUND_SECONDS;
use super::obstacle::{Obstacle, Probe};
use super::rope::Rope;
use glam::DVec3;
use rapier3d::parry::query::{PointQuery, RayCast};
use rapier3d::parry::shape::{TriMesh, Triangle};
use rapier3d::prelude::{Aabb, BoundingVolume, Ray};

/// For a particle, and for a segment.
const MOST_PLANES: usize = 6;

impl Rope {
    /// As `touch`, and in the same order.
    pub fn touch_facets(
        &self,
        obstacle: &Obstacle,
        mesh: &TriMesh,
        reach: f64,
        mut report: impl FnMut(usize, f64, Probe),
    ) {
        let facets = Facets { obstacle, mesh, reach, slack: 0.25 * self.material.contact_radius() };
        let mut last: Option<(Probe, Vec<Probe>)> = None;
        for index in self.exposed(obstacle) {
            let particle = &self.particles[index];
            let here = obstacle.probe(particle.position);
            let planes = facets.around(here, particle.velocity * (1.5 * ROUND_SECONDS));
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
}

struct Facets<'a> {
    obstacle: &'a Obstacle<'a>,
    mesh: &'a TriMesh,
    reach: f64,
    /// Metres by which the surface may rise through a plane and still count as guarded by it.
    slack: f64,
}

impl Facets<'_> {
    /// The planes that a particle must stay above, if it goes about as far as `travel`.
    fn around(&self, here: Probe, travel: DVec3) -> Vec<Probe> {
        if here.distance >= self.reach {
            return Vec::new();
        }
        if here.distance < 1e-6 {
            return vec![here];
        }
        let point = self.obstacle.local(here.point);
        let plane_of = |triangle: Triangle| {
            let nearest = triangle.project_local_point(point, true).point;
            self.plane(here.point, (point - nearest).as_dvec3())
        };
        let offered = self.near(Aabb::new(point, point)).filter_map(plane_of);
        let mut planes = self.unguarded(offered.collect(), |plane| *plane);
        if planes.len() == MOST_PLANES {
            // Near triangles must not crowd out the one that it is heading for.
            let ray = Ray::new(point, self.obstacle.local(here.point + travel) - point);
            let hit = self.mesh.cast_local_ray_and_get_normal(&ray, 1.0, false);
            let height = hit.map(|hit| hit.normal * hit.normal.dot(-ray.dir * hit.time_of_impact));
            planes.extend(height.and_then(|height| self.plane(here.point, height.as_dvec3())));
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
            let (share, away) = closest([from, to].map(DVec3::from), edge.map(DVec3::from))?;
            Some((share, self.plane(ends[0].point + span * share, away).filter(|plane| !is_guarded(plane))?))
        });
        self.unguarded(offered.collect(), |(_, plane)| *plane)
    }

    fn near(&self, bounds: Aabb) -> impl Iterator<Item = Triangle> {
        let found: Vec<_> = self.mesh.bvh().intersect_aabb(&bounds.loosened(self.reach as f32)).collect();
        found.into_iter().map(|index| self.mesh.triangle(index))
    }

    /// `away` leads from the surface to `point`, in the mesh's space.
    fn plane(&self, point: DVec3, away: DVec3) -> Option<Probe> {
        let (normal, distance) = (self.obstacle.pose.rotation.as_dquat() * away).normalize_and_length();
        (1e-7..self.reach).contains(&distance).then_some(Probe { point, distance, normal })
    }

    fn guards(&self, plane: &Probe, other: &Probe) -> bool {
        let foot = |probe: &Probe| probe.point - probe.normal * probe.distance;
        plane.normal.dot(foot(other) - foot(plane)) < self.slack
    }

    fn unguarded<T>(&self, mut offered: Vec<T>, plane: impl Fn(&T) -> Probe) -> Vec<T> {
        offered.sort_by(|a, b| plane(a).distance.total_cmp(&plane(b).distance));
        let mut kept = Vec::new();
        for offer in offered {
            if kept.len() < MOST_PLANES && !kept.iter().any(|kept| self.guards(&plane(kept), &plane(&offer))) {
                kept.push(offer);
            }
        }
        kept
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
