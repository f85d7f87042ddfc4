//! Drapes a new rope over the colliders that it would otherwise start inside, or that its loads are meant to hang from.
//!
//! The rope stays in the vertical plane through its ends. It follows the upper convex hull of the obstacles, and any
//! slack sags between the points where it rests. Contact corrects the small errors that remain.
//! Where the way over the top is too long, or the rope is tied to the obstacle, it takes the [shortest way round](super::detour).

use super::catenary::{VerticalPlane, bisect};
use super::detour::{length_of, shortest_way};
use super::following::PoseOf;
use crate::hierarchy::Hierarchy;
use crate::math::broad_phase::BroadPhase;
use crate::math::precision::{DAabb, narrow_bounds};
use crate::rigid::RigidWorld;
use crate::ropes::Ropes;
use crate::ropes::collision::obstacle::Obstacle;
use crate::ropes::rope::{Rope, Target};
use glam::{DVec2, DVec3, dvec2};
use halyard_core::Diagnostic;

pub const SAMPLES: usize = 96;
/// Metres, for a rope that leaves its `segments` out.
const DRAPED_SPACING: f64 = 0.025;
const MAX_DRAPED_SEGMENTS: usize = 160;
/// A rope is not laid along a way that is longer than this many times its length.
const MAX_WAY_RATIO: f64 = 1.25;
/// A way counts as longer than a rope, or than another way, only beyond this ratio.
const LENGTH_TOLERANCE: f64 = 1.003;

impl Ropes {
    pub fn drape(&mut self, hierarchy: &Hierarchy, rigid: &RigidWorld, pose_of: PoseOf) {
        if !self.list.iter().any(|rope| rope.needs_draping) {
            return;
        }
        let place = |node: usize| Obstacle::at(node, pose_of(&hierarchy.nodes[node]), rigid);
        let obstacles: Vec<_> = (0..hierarchy.nodes.len()).filter_map(place).collect();
        let bounds = |obstacle: &Obstacle| narrow_bounds(obstacle.collider.shape().compute_aabb(&obstacle.pose));
        let tree = BroadPhase::new(obstacles.iter().map(bounds).enumerate().collect());
        for rope in self.list.iter_mut().filter(|rope| rope.needs_draping && !rope.diverged) {
            rope.needs_draping = false;
            let is_dynamic = |target: &Option<Target>| matches!(target, Some(Target::Node(node)) if hierarchy.nodes[*node].host.is_some());
            let dynamic_ends = rope.targets().into_iter().filter(is_dynamic).count();
            let [from, to] = [0, 1].map(|side| rope.chain.particles[rope.chain.end_particle(side)].position);
            // A rope that hangs double has no room to lie on its own load, and is left to slide out of it.
            let is_doubled =
                VerticalPlane::through(from, to, self.gravity).project(to).x < rope.material.contact_radius();
            let is_load = |host: Option<usize>| {
                let holds = |target| matches!(target, Some(Target::Node(node)) if hierarchy.nodes[node].host == host);
                host.is_some() && rope.targets().into_iter().any(holds)
            };
            let is_near = |obstacle: &&Obstacle| {
                let node = &hierarchy.nodes[obstacle.node];
                rope.collides_with(obstacle.node, hierarchy)
                    && !(is_doubled && is_load(node.host))
                    && !(rope.carries_ropes && node.host.is_some())
                    && obstacle.query_point(rope.chain.particles[0].position).distance < rope.chain.length()
            };
            let (start, reach) = (rope.chain.particles[0].position, 1.01 * rope.chain.length());
            let mut found: Vec<_> = tree.overlapping(narrow_bounds(DAabb::new(start - reach, start + reach))).collect();
            found.sort_unstable();
            let near: Vec<_> = found
                .into_iter()
                .map(|index| &obstacles[index])
                .filter(is_near)
                .map(|obstacle| obstacle.for_rope(rope))
                .collect();
            let near: Vec<_> = near.iter().collect();
            let is_fixed = |node: usize| hierarchy.nodes[node].host.is_none();
            let fixed: Vec<_> =
                near.iter().copied().filter(|it| is_fixed(it.node) && !rope.is_rove_through(it)).collect();
            let stops = [0].into_iter().chain(rope.chain.eyelets.iter().copied()).chain([rope.chain.segments.len()]);
            let straight = length_of(&Vec::from_iter(stops.map(|stop| rope.chain.particles[stop].position)));
            let detour = if rope.eyelets.is_empty() {
                rope.drape([&near, &fixed], dynamic_ends, self.gravity, hierarchy)
            } else {
                rope.drape_spans([&near, &fixed], self.gravity, hierarchy)
            };
            // An end that can move is drawn in instead.
            let is_held = rope.targets().iter().all(|it| matches!(it, Some(Target::Node(node)) if is_fixed(*node)));
            let is_short = straight + detour > LENGTH_TOLERANCE * rope.chain.length().max(straight);
            rope.needed_length = (is_held && is_short && !rope.has_run).then_some(straight + detour);
        }
        self.follow_ends(hierarchy, pose_of, |rope| !rope.has_run);
    }

    /// A warning for each new rope that is too short for any way round the colliders between its ends.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        let warning = |rope: &mut Rope| {
            let needed = (100.0 * rope.needed_length.take()?).ceil() / 100.0;
            let (name, length) = (&rope.name, rope.chain.length());
            Some(Diagnostic::warning(
                format!(
                    "\"{name}\" is {length:.2} m long, but needs {needed:.2} m to get round the colliders in its way"
                ),
                "lengthen it, move an end, or leave those out of its `colliders`",
            ))
        };
        self.list.iter_mut().filter_map(warning).collect()
    }
}

impl Rope {
    /// Drapes each span between its eyelets as a rope of its own.
    fn drape_spans(&mut self, obstacles: [&[&Obstacle]; 2], gravity: DVec3, hierarchy: &Hierarchy) -> f64 {
        let (mut part, last) = (Self { has_run: true, eyelets: Vec::new(), ..self.clone() }, self.eyelets.len());
        let (ends, mut detour) = (self.attachments.clone(), 0.0);
        self.chain.for_each_span(|number, span| {
            part.attachments[1] = ends[usize::from(number == last)].clone();
            std::mem::swap(&mut part.chain, span);
            detour += part.drape(obstacles, 0, gravity, hierarchy);
            std::mem::swap(&mut part.chain, span);
        });
        detour
    }

    /// `fixed` are those of `near` that it may go round. Returns the metres that they add to the straight line.
    fn drape(
        &mut self,
        [near, fixed]: [&[&Obstacle]; 2],
        dynamic_ends: usize,
        gravity: DVec3,
        hierarchy: &Hierarchy,
    ) -> f64 {
        let (radius, length) = (self.material.contact_radius(), self.chain.length());
        let (from, to) = (self.chain.particles[0].position, self.chain.particles[self.chain.segments.len()].position);
        if self.attachments[1].is_none() {
            self.lay_along_surface(near);
            return 0.0;
        }
        let plane = VerticalPlane::through(from, to, gravity);
        let goal = plane.project(to);
        let top = |obstacle: &Obstacle, x: f64| {
            let (point, normal) = obstacle.cast(plane.to_world(dvec2(x, length)), -plane.up, 2.0 * length)?;
            let point = plane.project(point + normal * radius);
            Some(dvec2(point.x.clamp(0.0, goal.x), point.y))
        };
        let skyline = |obstacle: &Obstacle| {
            let (min, max) = obstacle.extent(from, plane.horizontal);
            let (min, max) = (min.max(0.0), max.min(goal.x));
            let samples =
                (0..=SAMPLES).filter(|_| min <= max).map(|step| min + (max - min) * step as f64 / SAMPLES as f64);
            samples.filter_map(|x| top(obstacle, x)).collect::<Vec<_>>()
        };
        let hull_over =
            |obstacles: &[&Obstacle]| upper_hull(obstacles.iter().flat_map(|one| skyline(one)).collect(), goal);
        let is_clear =
            |obstacle: &&Obstacle| [from, to].iter().all(|&end| obstacle.query_point(end).distance > -radius);
        let (mut under, others): (Vec<_>, Vec<_>) = near.iter().copied().partition(|one| self.entry(one).is_some());
        let mut is_obstructed = !under.is_empty();
        under.retain(is_clear);
        if dynamic_ends > 0 && length > 1.05 * goal.length() && goal.x > radius {
            // Loads on a slack rope, either side of a bar that it just reaches over, are meant to hang from the bar.
            let is_bar = |obstacle: &&Obstacle| {
                let hull = hull_over(&[obstacle]);
                hierarchy.nodes[obstacle.node].host.is_none()
                    && [from, to].iter().all(|&end| obstacle.query_point(end).distance > radius)
                    && [-goal.x, 2.0 * goal.x].iter().all(|&x| top(obstacle, x).is_none())
                    && hull.len() > 2
                    && path_length(&hull) < 1.1 * length
            };
            let with_bars: Vec<_> = others.into_iter().filter(is_bar).chain(under.iter().copied()).collect();
            let min = if dynamic_ends == 2 { 0.5 } else { 0.8 };
            if with_bars.len() > under.len() && (min..1.1).contains(&(path_length(&hull_over(&with_bars)) / length)) {
                (under, is_obstructed) = (with_bars, true);
            }
        }
        if !is_obstructed {
            return 0.0;
        }
        let hull = hull_over(&under);
        let (over, straight) = (path_length(&hull), goal.length());
        let is_fixed = |obstacle: &&Obstacle| fixed.iter().any(|it| it.node == obstacle.node);
        let mut detour = if under.iter().all(is_fixed) { over - straight } else { 0.0 };
        // Loads are drawn up to a bar that their rope does not quite reach over.
        let is_too_long = over > length * if dynamic_ends > 0 { MAX_WAY_RATIO } else { 1.0 };
        let is_tied_to =
            |obstacle: &&Obstacle| [from, to].iter().any(|&end| obstacle.query_point(end).distance < radius);
        // The way over the top would scrape up the face that it is tied to.
        let starts_on_obstacle = under.iter().filter(|it| is_fixed(it)).any(is_tied_to);
        if over > LENGTH_TOLERANCE * straight
            && under.iter().any(is_fixed)
            && (is_too_long || starts_on_obstacle)
            && let Some(way) = shortest_way([from, to], fixed, radius, plane.up)
        {
            let round = length_of(&way);
            if starts_on_obstacle || LENGTH_TOLERANCE * round < over {
                detour = round - straight;
                if round <= MAX_WAY_RATIO * length {
                    self.refine(way.len() > 2);
                    self.lay_along(&way, [from, to], near, -plane.up);
                    self.relax();
                    return detour;
                }
            }
        }
        if over > MAX_WAY_RATIO * length {
            return detour;
        }
        // Samples along the hull: the point, its drop for a unit of sag, and the height of the ground beneath it.
        let mut samples = Vec::new();
        for edge in hull.windows(2) {
            let width = edge[1].x - edge[0].x;
            let steps = (SAMPLES as f64 * width / goal.x.max(radius)) as usize + 1;
            for fraction in (0..steps).map(|step| step as f64 / steps as f64) {
                let at = edge[0].lerp(edge[1], fraction);
                let tops = near.iter().filter_map(|obstacle| top(obstacle, at.x)).map(|top| top.y);
                let ground = tops.filter(|&top| top <= at.y + radius).fold(f64::NEG_INFINITY, f64::max).min(at.y);
                samples.push((at, if steps > 3 { width * fraction * (1.0 - fraction) } else { 0.0 }, ground));
            }
        }
        let sagged = |sag: f64| {
            let sink = |&(at, depth, ground): &(DVec2, f64, f64)| dvec2(at.x, (at.y - sag * depth).max(ground));
            samples.iter().map(sink).chain([goal]).collect::<Vec<_>>()
        };
        let path = sagged(bisect(0.0, 50.0, |sag| path_length(&sagged(sag)) - length));
        self.refine(hull.len() > 2);
        let start = self.chain.particles[0].distance;
        let fractions: Vec<_> =
            self.chain.particles.iter().map(|particle| (particle.distance - start) / length).collect();
        for (particle, point) in self.chain.particles.iter_mut().zip(circumscribe(&path, &fractions)) {
            particle.position = plane.to_world(point);
        }
        self.relax();
        detour
    }

    /// Gives a new rope shorter segments, if it has corners to bend round.
    fn refine(&mut self, has_corners: bool) {
        if self.material.segments.is_none() && !self.has_run && !self.carries_ropes && has_corners {
            let length = self.chain.length();
            let count = ((length / DRAPED_SPACING) as usize).min(MAX_DRAPED_SEGMENTS).max(self.chain.segments.len());
            self.chain.discretise(length, count, &[], self.material.density);
        }
    }

    /// For a rope with a free end: lays the part that would hang through a collider along its surface.
    fn lay_along_surface(&mut self, near: &[&Obstacle]) {
        let entries = near.iter().filter_map(|obstacle| Some((self.entry(obstacle)?, obstacle)));
        let Some((index, obstacle)) = entries.min_by_key(|(index, _)| *index) else { return };
        let (last, direction) = (self.chain.particles[index], self.chain.span(index).normalize_or_zero());
        let Some((point, normal)) = obstacle.cast(last.position, direction, self.chain.span(index).length()) else {
            return;
        };
        let aside = direction.reject_from_normalized(normal).try_normalize().unwrap_or(normal.any_orthonormal_vector());
        let landing = point + normal * self.material.contact_radius();
        let landed = last.distance + last.position.distance(landing);
        for particle in &mut self.chain.particles[index + 1..] {
            particle.position = landing + aside * (particle.distance - landed).max(0.0);
        }
        self.relax();
    }

    fn relax(&mut self) {
        self.chain.segments.iter_mut().for_each(|segment| segment.stretch = 0.0);
        self.chain.add_extra_length();
        self.tension_from_shape();
    }

    /// The first segment, away from the attachments, that is inside a collider.
    fn entry(&self, obstacle: &Obstacle) -> Option<usize> {
        self.first_penetration_in(obstacle, self.collidable_particles(obstacle))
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

/// Points at fractions of a path's length, raised so that the straight lines between them cut none of its corners.
fn circumscribe(path: &[DVec2], fractions: &[f64]) -> Vec<DVec2> {
    let whole = path_length(path);
    let (mut edge, mut passed) = (0, 0.0);
    let place = |fraction: &f64| {
        while edge + 2 < path.len() && passed + path[edge].distance(path[edge + 1]) < fraction * whole {
            passed += path[edge].distance(path[edge + 1]);
            edge += 1;
        }
        (edge, path[edge] + (path[edge + 1] - path[edge]).normalize_or_zero() * (fraction * whole - passed))
    };
    let placed: Vec<_> = fractions.iter().map(place).collect();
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
