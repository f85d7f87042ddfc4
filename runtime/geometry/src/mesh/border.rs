//! The border of a surface, as edges that run from corner to corner.

use glam::Vec3;
use std::collections::{BTreeMap, BTreeSet};

/// The cosine of the least turn of the border that is a corner, which is 40°.
const CORNER_COSINE: f32 = 0.766;

/// A polyline along the border. One with no corner is a loop, and ends where it starts.
#[derive(Clone, Debug, PartialEq)]
pub struct BorderEdge {
    pub points: Vec<Vec3>,
    /// Along it, to each point.
    pub distances: Vec<f32>,
}

impl BorderEdge {
    pub fn new(points: Vec<Vec3>) -> Self {
        let mut distances = vec![0.0];
        for (index, pair) in points.windows(2).enumerate() {
            distances.push(distances[index] + pair[0].distance(pair[1]));
        }
        Self { points, distances }
    }

    /// The edges of all the borders of these faces.
    pub fn of_surface(positions: &[Vec3], faces: impl Iterator<Item = [u32; 3]>) -> Vec<Self> {
        let mut uses = BTreeMap::new();
        for [from, to] in faces.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]) {
            *uses.entry([from.min(to), from.max(to)]).or_insert(0) += 1;
        }
        let open = uses.into_iter().filter(|(_, count)| *count == 1);
        let mut left: BTreeSet<_> = open.flat_map(|([a, b], _)| [[a, b], [b, a]]).collect();
        let mut edges = Vec::new();
        while let Some(&[mut at, _]) = left.first() {
            let mut points = vec![positions[at as usize]];
            while let Some(&[_, next]) = left.range([at, 0]..=[at, u32::MAX]).next() {
                left.remove(&[at, next]);
                left.remove(&[next, at]);
                points.push(positions[next as usize]);
                at = next;
            }
            edges.extend(split_at_corners(points));
        }
        edges
    }

    pub fn length(&self) -> f32 {
        self.distances[self.distances.len() - 1]
    }

    pub fn ends(&self) -> [Vec3; 2] {
        [self.points[0], self.points[self.points.len() - 1]]
    }

    pub fn is_loop(&self) -> bool {
        self.ends()[0] == self.ends()[1]
    }

    /// The point at a fraction of its length.
    pub fn at(&self, fraction: f32) -> Vec3 {
        let distance = fraction * self.length();
        let next = self.distances.partition_point(|&it| it <= distance).clamp(1, self.points.len() - 1);
        let [start, end] = [self.distances[next - 1], self.distances[next]];
        self.points[next - 1].lerp(self.points[next], ((distance - start) / (end - start).max(1e-12)).clamp(0.0, 1.0))
    }

    pub fn distance_to(&self, point: Vec3) -> f32 {
        let distance = |pair: &[Vec3]| {
            let span = pair[1] - pair[0];
            let fraction = (point - pair[0]).dot(span) / span.length_squared().max(1e-24);
            point.distance(pair[0] + span * fraction.clamp(0.0, 1.0))
        };
        self.points.windows(2).map(distance).fold(f32::MAX, f32::min)
    }
}

fn split_at_corners(mut points: Vec<Vec3>) -> Vec<BorderEdge> {
    let is_corner = |before: Vec3, at: Vec3, after: Vec3| {
        (at - before).normalize_or_zero().dot((after - at).normalize_or_zero()) < CORNER_COSINE
    };
    let count = points.len() - 1;
    if points[0] == points[count] {
        let is_at_corner = |&at: &usize| is_corner(points[(at + count - 1) % count], points[at], points[at + 1]);
        let first = (0..count).find(is_at_corner).unwrap_or(0);
        points.pop();
        points.rotate_left(first);
        points.push(points[0]);
    }
    let corners = (1..count).filter(|&at| is_corner(points[at - 1], points[at], points[at + 1]));
    let ends: Vec<_> = [0].into_iter().chain(corners).chain([count]).collect();
    ends.windows(2).map(|ends| BorderEdge::new(points[ends[0]..=ends[1]].to_vec())).collect()
}
