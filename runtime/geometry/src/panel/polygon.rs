//! Measures of a polygon, and the test of whether cloth can be cut to it.

use glam::{DVec2, Vec2};

/// The test for crossings compares every pair of sides.
pub const MAX_POLYGON_POINTS: usize = 1000;
/// Of the box's longer side. Points this close are taken to touch.
const TOLERANCE: f64 = 1e-5;

/// Points are counted from 0, and a side has the number of the point that it starts at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PolygonError {
    TooFewPoints,
    TooManyPoints,
    OutsideBox {
        point: usize,
    },
    RepeatedPoint {
        point: usize,
    },
    /// They cross, touch or lie along each other.
    SidesMeet {
        sides: [usize; 2],
    },
}

/// Whether the points make a simple polygon within a grid of this width and height. The last may repeat the first.
pub fn check_polygon(points: &[Vec2], size: Vec2) -> Result<(), PolygonError> {
    let ring: Vec<_> = without_closing_point(points).iter().map(|point| point.as_dvec2()).collect();
    let (count, size) = (ring.len(), size.as_dvec2());
    match count {
        ..3 => return Err(PolygonError::TooFewPoints),
        3..=MAX_POLYGON_POINTS => {}
        _ => return Err(PolygonError::TooManyPoints),
    }
    let tolerance = TOLERANCE * size.max_element();
    let is_in_box = |point: &DVec2| (*point + DVec2::Y * size / 2.0).abs().cmple(size / 2.0 + tolerance).all();
    if let Some(point) = ring.iter().position(|point| !is_in_box(point)) {
        return Err(PolygonError::OutsideBox { point });
    }
    let sides: Vec<_> = sides(&ring).collect();
    if let Some(side) = sides.iter().position(|[from, to]| from.distance(*to) <= tolerance) {
        return Err(PolygonError::RepeatedPoint { point: (side + 1).min(count - 1) });
    }
    first_meeting(&sides, tolerance).map_or(Ok(()), |sides| Err(PolygonError::SidesMeet { sides }))
}

/// The first two sides of a ring that come within `tolerance` of each other, other than at a shared corner.
pub(super) fn first_meeting(sides: &[[DVec2; 2]], tolerance: f64) -> Option<[usize; 2]> {
    let meet = |&[first, second]: &[usize; 2]| {
        let ([a, b], [c, d]) = (sides[first], sides[second]);
        if a.min(b).cmpgt(c.max(d) + tolerance).any() || c.min(d).cmpgt(a.max(b) + tolerance).any() {
            return false;
        }
        let touches = |point, side| distance_to_side(point, side) <= tolerance;
        let straddles = |[from, to]: [DVec2; 2], ends: [DVec2; 2]| {
            (to - from).perp_dot(ends[0] - from) * (to - from).perp_dot(ends[1] - from) < 0.0
        };
        let (shares_b, shares_a) = (second == first + 1, first == 0 && second + 1 == sides.len());
        !shares_b && (touches(b, [c, d]) || touches(c, [a, b]))
            || !shares_a && (touches(a, [c, d]) || touches(d, [a, b]))
            || straddles([a, b], [c, d]) && straddles([c, d], [a, b])
    };
    (0..sides.len()).flat_map(|first| (first + 1..sides.len()).map(move |second| [first, second])).find(meet)
}

pub(super) fn without_closing_point(points: &[Vec2]) -> &[Vec2] {
    match points {
        [first, .., last] if first == last => &points[..points.len() - 1],
        _ => points,
    }
}

pub(super) fn sides(ring: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> {
    (0..ring.len()).map(|index| [ring[index], ring[(index + 1) % ring.len()]])
}

pub(super) fn signed_area(ring: &[DVec2]) -> f64 {
    sides(ring).map(|[from, to]| from.perp_dot(to)).sum::<f64>() / 2.0
}

pub(super) fn distance_to_side(point: DVec2, [from, to]: [DVec2; 2]) -> f64 {
    let fraction = ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
    point.distance(from.lerp(to, fraction))
}
