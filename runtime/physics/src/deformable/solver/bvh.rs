//! Builds the implicit 4-ary BVHs that `sim/collision/bvh.wgsl` traverses, by median splits.

use super::records::Padded;
use glam::Vec3;

/// The count of nodes in each level, from the leaves up to the root.
pub fn levels(leaves: u32) -> impl Iterator<Item = u32> {
    std::iter::successors((leaves > 0).then_some(leaves), |&count| (count > 1).then(|| count.div_ceil(4)))
}

/// Orders items, each with its centre, so that every aligned run of a power of two of them lies close together.
pub fn sort<T: Copy + Ord>(mut placed: Vec<(Vec3, T)>) -> Vec<T> {
    split(&mut placed);
    placed.into_iter().map(|(_, item)| item).collect()
}

pub fn sort_triangles(positions: &[Vec3], triangles: impl Iterator<Item = [u32; 3]>) -> Vec<[u32; 3]> {
    let centroid = |corners: [u32; 3]| corners.iter().map(|&corner| positions[corner as usize]).sum();
    sort(triangles.map(|corners| (centroid(corners), corners)).collect())
}

fn split<T: Copy + Ord>(placed: &mut [(Vec3, T)]) {
    if placed.len() <= 4 {
        return placed.sort_unstable_by_key(|(_, item)| *item);
    }
    let [min, max] = bounds_of(placed.iter().map(|(center, _)| *center));
    let (axis, half) = ((max - min).max_position(), placed.len().next_power_of_two() / 2);
    placed.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]).then(a.1.cmp(&b.1)));
    let (first, second) = placed.split_at_mut(half);
    split(first);
    split(second);
}

fn bounds_of(points: impl Iterator<Item = Vec3>) -> [Vec3; 2] {
    points.fold([Vec3::MAX, Vec3::MIN], |[min, max], point| [min.min(point), max.max(point)])
}

/// A rigid mesh's BVH and triangles, as `sim/collision/mesh_bvh.wgsl` reads them.
pub fn mesh_collider(positions: &[Vec3], triangles: impl Iterator<Item = [u32; 3]>) -> Vec<Padded> {
    let triangles = sort_triangles(positions, triangles).into_iter();
    let corners: Vec<_> = triangles.flatten().map(|corner| positions[corner as usize]).collect();
    let level_above = |points: &[Vec3], each: usize| -> Vec<Vec3> {
        points.chunks(4 * each).flat_map(|points| bounds_of(points.iter().copied())).collect()
    };
    let boxes =
        std::iter::successors(Some(level_above(&corners, 3)), |level| (level.len() > 2).then(|| level_above(level, 2)));
    let sides = corners.as_chunks().0.iter().flat_map(|&[first, second, third]| [first, second - first, third - first]);
    boxes.flatten().chain(sides).map(|point| Padded(point, 0.0)).collect()
}
