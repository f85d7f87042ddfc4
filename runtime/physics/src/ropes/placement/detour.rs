//! The shortest way for a rope round the colliders between two points, and the laying of a rope along it.
//!
//! Each of a fan of planes through the two points gives a way: the convex hull of the obstacles' section in that plane.

use super::catenary::bisect;
use super::draping::SAMPLES;
use crate::World;
use crate::math::precision::widen_pose;
use crate::ropes::collision::obstacle::Obstacle;
use crate::ropes::material::MIN_CONTACT_RADIUS;
use crate::ropes::rope::Rope;
use glam::{DVec2, DVec3, Vec3, dvec2};
use rapier3d_f64::prelude::ColliderBuilder;

const PLANES: u32 = 24;
/// How many times a way may be pushed out of obstacles before its plane is given up.
const MAX_REFINEMENTS: usize = 12;
/// The share of a rope's radius by which a way must clear a surface.
const MIN_CLEARANCE: f64 = 0.7;
/// Bounds the work of testing an edge that grazes a surface.
const MAX_STEPS: f64 = 400.0;
/// How many points of an edge are pushed out of an obstacle at a time.
const PROBES: usize = 8;

pub fn length_of(path: &[DVec3]) -> f64 {
    path.windows(2).map(|edge| edge[0].distance(edge[1])).sum()
}

/// The corners of the way, with its ends. An obstacle that an end is buried in is ignored.
pub fn shortest_way(ends: [DVec3; 2], obstacles: &[&Obstacle], radius: f64, up: DVec3) -> Option<Vec<DVec3>> {
    // An end on a surface counts as lying on it, so that one clearance holds all along.
    let lift = |end: DVec3, obstacle: &&Obstacle| match obstacle.query_point(end).distance.abs() < radius {
        true => end + obstacle.normal_near(end, radius) * (radius - obstacle.query_point(end).distance),
        false => end,
    };
    let lifted @ [from, to] = ends.map(|end| obstacles.iter().fold(end, lift));
    let (span, along, clearance) = (from.distance(to), (to - from).try_normalize()?, MIN_CLEARANCE * radius);
    let is_clear = |obstacle: &&Obstacle| lifted.iter().all(|&end| obstacle.query_point(end).distance > clearance);
    let obstacles: Vec<_> = obstacles.iter().copied().filter(is_clear).collect();
    let in_line: Vec<_> = obstacles.iter().filter(|it| blocked_part(it, lifted, clearance).is_some()).collect();
    if in_line.is_empty() {
        return Some(ends.into());
    }
    let up = up.reject_from_normalized(along).try_normalize().unwrap_or(along.any_orthonormal_vector());
    let way = |plane: u32| {
        let (sin, cos) = libm::sincos(std::f64::consts::TAU * f64::from(plane) / f64::from(PLANES));
        let outward = up * cos + along.cross(up) * sin;
        let project = |point: DVec3| dvec2((point - from).dot(along), (point - from).dot(outward));
        let to_world = |point: DVec2| from + along * point.x + outward * point.y;
        // Rays find the outline even of an open mesh, which has no inside to be pushed out of.
        let mut points = Vec::new();
        for obstacle in &in_line {
            let ((min, max), height) = (obstacle.extent(from, along), obstacle.extent(from, outward).1.min(1e4) + 1.0);
            let (min, max) = (min.max(0.0), max.min(span));
            let rays = (0..=SAMPLES).map(|step| dvec2(min + (max - min) * step as f64 / SAMPLES as f64, height));
            let hits = rays.filter_map(|origin| obstacle.cast(to_world(origin), -outward, height));
            points.extend(hits.map(|(point, _)| project(point) + DVec2::Y * radius));
        }
        for _ in 0..MAX_REFINEMENTS {
            points = hull(points, span);
            let path: Vec<_> = points.iter().copied().map(to_world).collect();
            for edge in path.windows(2) {
                let normal = (project(edge[1]) - project(edge[0])).perp().normalize_or_zero();
                for obstacle in &obstacles {
                    let Some([first, last]) = blocked_part(obstacle, [edge[0], edge[1]], clearance) else { continue };
                    for probe in (0..=PROBES).map(|step| first.lerp(last, step as f64 / PROBES as f64)) {
                        points.push(project(exit(obstacle, probe, to_world(normal) - from, radius, 2.0 * span)?));
                    }
                }
            }
            if points.len() == path.len() {
                return Some(path);
            }
        }
        None
    };
    (0..PLANES).filter_map(way).min_by(|one, other| length_of(one).total_cmp(&length_of(other)))
}

/// The way from the origin to `span` along x, over every point. It may overhang its ends (Graham's scan).
fn hull(mut points: Vec<DVec2>, span: f64) -> Vec<DVec2> {
    points.retain(|point| point.y > 0.0);
    let cotangent = |point: &DVec2| (point.x - 0.5 * span) / point.y;
    points.sort_by(|one, other| cotangent(one).total_cmp(&cotangent(other)));
    let mut hull = vec![DVec2::ZERO];
    for point in points.into_iter().chain([DVec2::X * span]) {
        while let [.., before, last] = hull[..]
            && (last - before).perp_dot(point - before) >= 0.0
        {
            hull.pop();
        }
        hull.push(point);
    }
    hull
}

/// The first and last points of an edge that are within `clearance` of an obstacle, by sphere tracing.
fn blocked_part(obstacle: &Obstacle, [from, to]: [DVec3; 2], clearance: f64) -> Option<[DVec3; 2]> {
    let (length, mut passed, mut part) = (from.distance(to), 0.0, None::<[DVec3; 2]>);
    while passed < length {
        let point = from.lerp(to, passed / length);
        let distance = obstacle.query_point(point).distance;
        if distance < clearance {
            part = Some([part.map_or(point, |[first, _]| first), point]);
        }
        passed += distance.abs().max(clearance).max(length / MAX_STEPS);
    }
    part
}

/// The point where a ray gets `radius` clear of an obstacle, if it does within `reach`.
fn exit(obstacle: &Obstacle, origin: DVec3, direction: DVec3, radius: f64, reach: f64) -> Option<DVec3> {
    let gap = |travel: f64| obstacle.query_point(origin + direction * travel).distance - radius;
    let (mut inside, mut outside) = (0.0, 0.0);
    while gap(outside) < 0.0 {
        (inside, outside) = (outside, Some(2.0 * outside + radius).filter(|_| outside < reach)?);
    }
    while outside - inside > 0.05 * radius {
        let middle = 0.5 * (inside + outside);
        *(if gap(middle) < 0.0 { &mut inside } else { &mut outside }) = middle;
    }
    Some(origin + direction * outside)
}

impl World {
    /// The shortest way between two points for a rope of this radius, round the colliders that are not dynamic. It is
    /// the straight line if there is none.
    pub fn rope_route(&self, ends: [Vec3; 2], radius: f32) -> Vec<Vec3> {
        let (ends, radius) = (ends.map(|end| end.as_dvec3()), f64::from(radius).max(MIN_CONTACT_RADIUS));
        let (middle, reach) = (ends[0].midpoint(ends[1]), ends[0].distance(ends[1]));
        let solids = self.collider_shapes.iter().filter_map(|(name, shape)| {
            let live = self.entities.get(name).filter(|live| !live.spec.is_dynamic())?;
            let pose = widen_pose(live.world_from_local);
            let bounds = shape.compute_aabb(&pose);
            let is_near = middle.max(bounds.mins).min(bounds.maxs).distance(middle) < reach;
            is_near.then(|| (pose, ColliderBuilder::new(shape.clone()).build()))
        });
        let solids: Vec<_> = solids.collect();
        let obstacles = solids.iter().enumerate().map(|(index, (pose, collider))| {
            Obstacle::new(index, *pose, collider).hollow_around([ends[0], middle, ends[1]])
        });
        let obstacles: Vec<_> = obstacles.collect();
        let way = shortest_way(ends, &Vec::from_iter(&obstacles), radius, -self.settings.gravity.as_dvec3());
        way.unwrap_or(ends.into()).iter().map(|point| point.as_vec3()).collect()
    }
}

impl Rope {
    /// Puts its particles along `way`. Slack sags between the corners, as far as what is beneath allows.
    pub(super) fn lay_along(&mut self, way: &[DVec3], ends: [DVec3; 2], near: &[&Obstacle], down: DVec3) {
        let (radius, length, whole) = (self.material.contact_radius(), self.chain.length(), length_of(way));
        // Each is a point, its drop for a unit of sag, and the most that it can drop.
        let mut samples = Vec::new();
        for edge in way.windows(2) {
            let width = edge[0].distance(edge[1]);
            let steps = (SAMPLES as f64 * width / whole) as usize + 1;
            for fraction in (0..steps).map(|step| step as f64 / steps as f64) {
                let at = edge[0].lerp(edge[1], fraction);
                let beneath = near.iter().filter_map(|obstacle| obstacle.cast(at, down, length));
                let room = beneath.map(|(point, _)| (point.distance(at) - radius).max(0.0)).fold(length, f64::min);
                samples.push((at, if steps > 3 { width * fraction * (1.0 - fraction) } else { 0.0 }, room));
            }
        }
        let sagged = |sag: f64| {
            let sink = |&(at, depth, room): &(DVec3, f64, f64)| at + down * (sag * depth).min(room);
            samples.iter().map(sink).chain(way.last().copied()).collect::<Vec<_>>()
        };
        let path = sagged(bisect(0.0, 50.0, |sag| length_of(&sagged(sag)) - length));

        let (start, scale) = (self.chain.particles[0].distance, length_of(&path) / length);
        let (mut edge, mut passed, mut placed) = (0, 0.0, Vec::new());
        for particle in &self.chain.particles {
            let goal = (particle.distance - start) * scale;
            while edge + 2 < path.len() && passed + path[edge].distance(path[edge + 1]) < goal {
                passed += path[edge].distance(path[edge + 1]);
                edge += 1;
            }
            placed.push((edge, path[edge] + (path[edge + 1] - path[edge]).normalize_or_zero() * (goal - passed)));
        }
        // A segment that would cut a corner is moved out to it.
        let shift = |pair: &[(usize, DVec3)]| {
            let direction = (pair[1].1 - pair[0].1).normalize_or_zero();
            let corners = path[pair[0].0 + 1..pair[1].0 + 1].iter();
            let offsets = corners.map(|corner| (*corner - pair[0].1) - direction * direction.dot(*corner - pair[0].1));
            offsets.max_by(|one, other| one.length().total_cmp(&other.length())).unwrap_or_default()
        };
        let shifts: Vec<_> = placed.windows(2).map(shift).collect();
        self.chain.particles.iter_mut().zip(placed).for_each(|(particle, (_, point))| particle.position = point);
        for (particle, pair) in self.chain.particles[1..].iter_mut().zip(shifts.windows(2)) {
            particle.position += (pair[0] + pair[1]).normalize_or_zero() * pair[0].length().max(pair[1].length());
        }
        for (side, end) in ends.into_iter().enumerate() {
            let particle = self.chain.end_particle(side);
            self.chain.particles[particle].position = end;
        }
    }
}
