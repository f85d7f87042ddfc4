//! Spaces particles along an outline, about a cell apart. Lengths are in cells.
//!
//! Each corner gets a particle. A curve that is traced more finely than the grid is resampled by arc length, since a
//! particle at each of its points would make slivers.

use super::polygon;
use glam::DVec2;

/// The cosine of the least turn that makes a corner, 25°.
const CORNER_COSINE: f64 = 0.906;
/// A gentler turn gets a particle only if the sides next to it are both this long.
const MIN_SIDE: f64 = 0.6;

/// In the order of `ring`. The points that `marks` lists get a particle too.
pub fn particles(ring: &[DVec2], marks: impl Iterator<Item = usize>) -> Vec<DVec2> {
    let is_kept = |&index: &usize| {
        let [before, after] = sides_at(ring, index);
        is_corner(ring, index) || before.length().min(after.length()) >= MIN_SIDE
    };
    let mut kept: Vec<_> = marks.collect();
    // Marks are for a convex curve, which no resampling can make cross itself.
    if !kept.is_empty() {
        return resampled(ring, &kept);
    }
    kept.extend((0..ring.len()).filter(is_kept));
    if kept.is_empty() {
        kept.push(0);
    }
    let border = resampled(ring, &kept);
    let is_simple = || {
        let sides: Vec<_> = polygon::sides(&border).collect();
        polygon::signed_area(&border) > 0.0 && polygon::first_meeting(&sides, 1e-6).is_none()
    };
    // Cutting across a curve can close a neck that is narrower than a cell.
    if kept.len() == ring.len() || is_simple() { border } else { resampled(ring, &Vec::from_iter(0..ring.len())) }
}

/// `ring` must have a positive area.
pub fn is_convex_corner(ring: &[DVec2], index: usize) -> bool {
    let [before, after] = sides_at(ring, index);
    is_corner(ring, index) && before.perp_dot(after) > 0.0
}

fn is_corner(ring: &[DVec2], index: usize) -> bool {
    let [before, after] = sides_at(ring, index);
    before.normalize().dot(after.normalize()) < CORNER_COSINE
}

fn sides_at(ring: &[DVec2], index: usize) -> [DVec2; 2] {
    [ring[index] - ring[(index + ring.len() - 1) % ring.len()], ring[(index + 1) % ring.len()] - ring[index]]
}

/// Divides the run from each kept point to the next into equal lengths.
fn resampled(ring: &[DVec2], kept: &[usize]) -> Vec<DVec2> {
    let mut border = Vec::new();
    for (run, &first) in kept.iter().enumerate() {
        let end = kept.get(run + 1).copied().unwrap_or(kept[0] + ring.len());
        let sides = (first..end).map(|index| [ring[index % ring.len()], ring[(index + 1) % ring.len()]]);
        let length: f64 = sides.clone().map(|[from, to]| from.distance(to)).sum();
        let count = length.round().max(1.0);
        let (mut placed, mut start) = (0.0, 0.0);
        for [from, to] in sides {
            let side = from.distance(to);
            while placed < count && placed * length / count < start + side {
                border.push(from + (to - from) * ((placed * length / count - start) / side));
                placed += 1.0;
            }
            start += side;
        }
    }
    border
}
