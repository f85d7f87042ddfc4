//! Lays a new rope over the colliders that it would otherwise start inside, or that its loads are meant to hang from.
//!
//! The rope stays in the vertical plane through its ends. It takes the shortest way over the top, and any slack sags
//! between the places where it rests. What is a little off, contact puts right.

use super::Ropes;
use super::catenary::{Upright, bisect};
use super::following::PoseOf;
use super::obstacle::Obstacle;
use super::rope::{Rope, Target};
use crate::broad_phase::BroadPhase;
use crate::hierarchy::Hierarchy;
use crate::precision::{DAabb, narrow_bounds};
use crate::rigid::RigidWorld;
use glam::{DVec2, DVec3, dvec2};

const SAMPLES: usize = 96;
/// Metres, for a rope that leaves its `segments` out.
const DRAPED_SPACING: f64 = 0.025;
const MOST_DRAPED_SEGMENTS: usize = 160;

impl Ropes {
    pub(super) fn drape(&mut self, hierarchy: &Hierarchy, rigid: &RigidWorld, pose_of: PoseOf) {
        if !self.list.iter().any(|rope| rope.needs_draping) {
            return;
        }
        let place = |node: usize| Obstacle::at(node, pose_of(&hierarchy.nodes[node]), rigid);
        let obstacles: Vec<_> = (0..hierarchy.nodes.len()).filter_map(place).collect();
        let bounds = |obstacle: &Obstacle| narrow_bounds(obstacle.collider.shape().compute_aabb(&obstacle.pose));
        let tree = BroadPhase::new(obstacles.iter().map(bounds).enumerate().collect());
        for rope in self.list.iter_mut().filter(|rope| rope.needs_draping && !rope.is_set_aside) {
            rope.needs_draping = false;
            let is_loose = |target: &Option<Target>| matches!(target, Some(Target::Node(node)) if hierarchy.nodes[*node].host.is_some());
            let loose_ends = rope.targets().into_iter().filter(is_loose).count();
            let is_near = |obstacle: &&Obstacle| {
                let node = &hierarchy.nodes[obstacle.node];
                rope.meets(obstacle.node, hierarchy)
                    && !(rope.has_riders && node.host.is_some())
                    && obstacle.probe(rope.particles[0].position).distance < rope.authored_length()
            };
            let (start, reach) = (rope.particles[0].position, 1.01 * rope.authored_length());
            let mut found: Vec<_> = tree.meeting(narrow_bounds(DAabb::new(start - reach, start + reach))).collect();
            found.sort_unstable();
            let near: Vec<_> = found
                .into_iter()
                .map(|index| &obstacles[index])
                .filter(is_near)
                .map(|obstacle| obstacle.beside(rope))
                .collect();
            rope.drape(&near.iter().collect::<Vec<_>>(), loose_ends, self.gravity, hierarchy);
        }
        self.follow_ends(hierarchy, pose_of, |rope| !rope.has_run);
    }
}

impl Rope {
    fn drape(&mut self, near: &[&Obstacle], loose_ends: usize, gravity: DVec3, hierarchy: &Hierarchy) {
        let (radius, length) = (self.material.contact_radius(), self.authored_length());
        let (from, to) = (self.particles[0].position, self.particles[self.segments.len()].position);
        if self.ties[1].is_none() {
            return self.heap(near);
        }
        let plane = Upright::through(from, to, gravity);
        let goal = plane.flatten(to);
        let top = |obstacle: &Obstacle, x: f64| {
            let (point, normal) = obstacle.cast(plane.raise(dvec2(x, length)), -plane.up, 2.0 * length)?;
            let point = plane.flatten(point + normal * radius);
            Some(dvec2(point.x.clamp(0.0, goal.x), point.y))
        };
        let skyline = |obstacle: &Obstacle| {
            let (min, max) = obstacle.extent(from, plane.level);
            let (min, max) = (min.max(0.0), max.min(goal.x));
            let places =
                (0..=SAMPLES).filter(|_| min <= max).map(|step| min + (max - min) * step as f64 / SAMPLES as f64);
            places.filter_map(|x| top(obstacle, x)).collect::<Vec<_>>()
        };
        let hull_over =
            |obstacles: &[&Obstacle]| upper_hull(obstacles.iter().flat_map(|one| skyline(one)).collect(), goal);
        let is_clear = |obstacle: &&Obstacle| [from, to].iter().all(|&end| obstacle.probe(end).distance > -radius);
        let (mut under, others): (Vec<_>, Vec<_>) = near.iter().copied().partition(|one| self.entry(one).is_some());
        let mut is_obstructed = !under.is_empty();
        under.retain(is_clear);
        if loose_ends > 0 && length > 1.05 * goal.length() && goal.x > radius {
            // Loads on a slack rope, either side of a bar that it just reaches over, are meant to hang from the bar.
            let is_bar = |obstacle: &&Obstacle| {
                let hull = hull_over(&[obstacle]);
                hierarchy.nodes[obstacle.node].host.is_none()
                    && [from, to].iter().all(|&end| obstacle.probe(end).distance > radius)
                    && [-goal.x, 2.0 * goal.x].iter().all(|&x| top(obstacle, x).is_none())
                    && hull.len() > 2
                    && path_length(&hull) < 1.1 * length
            };
            let with_bars: Vec<_> = others.into_iter().filter(is_bar).chain(under.iter().copied()).collect();
            let least = if loose_ends == 2 { 0.5 } else { 0.8 };
            if with_bars.len() > under.len() && (least..1.1).contains(&(path_length(&hull_over(&with_bars)) / length)) {
                (under, is_obstructed) = (with_bars, true);
            }
        }
        if !is_obstructed {
            return;
        }
        let hull = hull_over(&under);
        if path_length(&hull) > 1.25 * length {
            return;
        }
        // Each place along the hull, with how far it sags for a unit of sag, and the ground beneath it.
        let mut places = Vec::new();
        for edge in hull.windows(2) {
            let width = edge[1].x - edge[0].x;
            let steps = (SAMPLES as f64 * width / goal.x.max(radius)) as usize + 1;
            for share in (0..steps).map(|step| step as f64 / steps as f64) {
                let at = edge[0].lerp(edge[1], share);
                let tops = near.iter().filter_map(|obstacle| top(obstacle, at.x)).map(|top| top.y);
                let ground = tops.filter(|&top| top <= at.y + radius).fold(f64::NEG_INFINITY, f64::max).min(at.y);
                places.push((at, if steps > 3 { width * share * (1.0 - share) } else { 0.0 }, ground));
            }
        }
        let sagged = |sag: f64| {
            let sink = |&(at, depth, ground): &(DVec2, f64, f64)| dvec2(at.x, (at.y - sag * depth).max(ground));
            places.iter().map(sink).chain([goal]).collect::<Vec<_>>()
        };
        let path = sagged(bisect(0.0, 50.0, |sag| path_length(&sagged(sag)) - length));
        if self.material.segments.is_none() && !self.has_run && !self.has_riders && hull.len() > 2 {
            // It has to bend round what it lies on.
            let count = ((length / DRAPED_SPACING) as usize).min(MOST_DRAPED_SEGMENTS).max(self.segments.len());
            self.mesh(length, count, &[]);
        }
        let start = self.particles[0].distance;
        let shares: Vec<_> = self.particles.iter().map(|particle| (particle.distance - start) / length).collect();
        for (particle, point) in self.particles.iter_mut().zip(circumscribe(&path, &shares)) {
            particle.position = plane.raise(point);
        }
        self.relax();
    }

    /// What would hang through a collider lies along its surface instead.
    fn heap(&mut self, near: &[&Obstacle]) {
        let entries = near.iter().filter_map(|obstacle| Some((self.entry(obstacle)?, obstacle)));
        let Some((index, obstacle)) = entries.min_by_key(|(index, _)| *index) else { return };
        let (last, direction) = (self.particles[index], self.span(index).normalize_or_zero());
        let Some((point, normal)) = obstacle.cast(last.position, direction, self.span(index).length()) else { return };
        let aside = direction.reject_from_normalized(normal).try_normalize().unwrap_or(normal.any_orthonormal_vector());
        let landing = point + normal * self.material.contact_radius();
        let landed = last.distance + last.position.distance(landing);
        for particle in &mut self.particles[index + 1..] {
            particle.position = landing + aside * (particle.distance - landed).max(0.0);
        }
        self.relax();
    }

    fn relax(&mut self) {
        self.segments.iter_mut().for_each(|segment| segment.stretch = 0.0);
        self.ease();
        self.tension_from_shape();
    }

    /// The first segment, clear of the knots, that runs inside a collider.
    fn entry(&self, obstacle: &Obstacle) -> Option<usize> {
        self.entry_within(obstacle, self.exposed(obstacle))
    }
}

fn path_length(path: &[DVec2]) -> f64 {
    path.windows(2).map(|edge| edge[0].distance(edge[1])).sum()
}

/// The shortest way from the origin to `goal` over every point (Andrew's monotone chain).
fn upper_hull(mut points: Vec<DVec2>, goal: DVec2) -> Vec<DVec2> {
    points.retain(|point| goal.perp_dot(*point) > 0.0);
    points.sort_by(|a, b| a.x.total_cmp(&b.x));
    let mut hull = vec![DVec2::ZERO];
    for point in points.into_iter().chain([goal]) {
        while let [.., before, last] = hull[..]
            && (last - before).perp_dot(point - before) >= 0.0
        {
            if last.x == before.x && point.x == last.x && point.y < last.y {
                break;
            }
            hull.pop();
        }
        hull.push(point);
    }
    hull
}

/// Points at shares of a path's length, raised so that the straight lines between them cut none of its corners.
fn circumscribe(path: &[DVec2], shares: &[f64]) -> Vec<DVec2> {
    let whole = path_length(path);
    let (mut edge, mut passed) = (0, 0.0);
    let place = |share: &f64| {
        while edge + 2 < path.len() && passed + path[edge].distance(path[edge + 1]) < share * whole {
            passed += path[edge].distance(path[edge + 1]);
            edge += 1;
        }
        (edge, path[edge] + (path[edge + 1] - path[edge]).normalize_or_zero() * (share * whole - passed))
    };
    let placed: Vec<_> = shares.iter().map(place).collect();
    let clearance = |pair: &[(usize, DVec2)]| {
        let outward = (pair[1].1 - pair[0].1).perp().normalize_or_zero();
        let corners = path[pair[0].0 + 1..pair[1].0 + 1].iter();
        outward * corners.map(|corner| outward.dot(*corner - pair[0].1)).fold(0.0, f64::max)
    };
    let lifts: Vec<_> = placed.windows(2).map(clearance).collect();
    let mut points: Vec<_> = placed.iter().map(|(_, point)| *point).collect();
    for (point, pair) in points[1..].iter_mut().zip(lifts.windows(2)) {
        *point += (pair[0] + pair[1]).normalize_or_zero() * pair[0].length().max(pair[1].length());
    }
    points
}
