//! Selects the grid tetrahedra that approximate a solid.
//!
//! The bulk is every tetrahedron with a node deep inside, as in Molino, Bridson, Teran and Fedkiw, "A crystalline, red
//! green strategy for meshing highly deformable objects with tetrahedra": it is not flattened when its other nodes move
//! to the surface. More are then added for sharp features and thin parts, and to connect the components.

use super::fitting::QualityMetric;
use super::grid::{Grid, TETS_PER_CUBE, points_in_box};
use super::solid::{SCANLINES_PER_CUBE, SolidQuery};
use glam::{IVec3, Vec3};
use halyard_core::UnionFind;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A node at least this far inside, in cubes, is deep.
const DEEP_DISTANCE: f32 = 0.45;
/// A surface point farther than this from any kept tetrahedron, in cubes, gets its own. Fitting narrows the gap.
const MAX_SURFACE_GAP: f32 = 0.65;
/// A tetrahedron with this quality after projecting all its nodes to the surface fills a sharp edge or a thin wall.
const MIN_FEATURE_QUALITY: f32 = 0.55;
/// The path cost of a tetrahedron outside the solid when connecting components. One inside costs 1.
const OUTSIDE_COST: u32 = 3;

/// Whether each tetrahedron of the grid is kept. At least one is.
pub fn select(grid: Grid, solid: &SolidQuery, metric: QualityMetric) -> Vec<bool> {
    let mut touched = vec![false; grid.cube_count()];
    for_each_fragment(solid, |[a, b, c]| {
        for cube in points_in_box(grid.cube_at(a.min(b).min(c)), grid.cube_at(a.max(b).max(c))) {
            touched[grid.cube_index(cube)] = true;
        }
    });
    let mut selection = Selection { grid, solid, touched, kept: Vec::new() };
    selection.keep_bulk();
    selection.keep_sharp_features(metric);
    selection.keep_thin_parts();
    selection.connect_components();
    selection.kept
}

/// Visits the surface in triangles whose sides are at most half a cube.
fn for_each_fragment(solid: &SolidQuery, mut visit: impl FnMut([Vec3; 3])) {
    let mut pending = Vec::new();
    for triangle in solid.triangles() {
        pending.push(triangle);
        while let Some(fragment) = pending.pop() {
            let lengths = Vec3::from([0, 1, 2].map(|side| fragment[side].distance(fragment[(side + 1) % 3])));
            let [a, b, c] = [0, 1, 2].map(|step| fragment[(lengths.max_position() + step) % 3]);
            let middle = a.midpoint(b);
            if lengths.max_element() > 0.5 && middle != a && middle != b {
                pending.extend([[a, middle, c], [middle, b, c]]);
            } else {
                visit(fragment);
            }
        }
    }
}

struct Selection<'a> {
    grid: Grid,
    solid: &'a SolidQuery,
    /// The cubes that the surface may pass through.
    touched: Vec<bool>,
    kept: Vec<bool>,
}

impl Selection<'_> {
    fn is_inside(&self, tet: usize) -> bool {
        self.solid.contains(self.grid.nodes(tet).into_iter().sum())
    }

    fn is_deep(&self, node: IVec3) -> bool {
        let (grid, solid, point) = (self.grid, self.solid, node.as_vec3());
        // The second test ignores interior surfaces, where components overlap.
        solid.contains(node * SCANLINES_PER_CUBE)
            && (!grid.cubes(node - 1, node).any(|cube| self.touched[grid.cube_index(cube)])
                || points_in_box(IVec3::NEG_ONE, IVec3::ONE)
                    .all(|direction| solid.contains(node * SCANLINES_PER_CUBE + direction * 2))
                || solid.nearest(point).distance(point) > DEEP_DISTANCE)
    }

    fn keep_bulk(&mut self) {
        let grid = self.grid;
        let deep: Vec<_> = points_in_box(IVec3::ZERO, grid.counts).map(|node| self.is_deep(node)).collect();
        let tets = 0..grid.cube_count() * TETS_PER_CUBE;
        self.kept = tets.map(|tet| grid.nodes(tet).iter().any(|&node| deep[grid.node_index(node)])).collect();
    }

    /// Keeps the other tetrahedra whose centres are inside, except those that fitting would flatten against the bulk.
    fn keep_sharp_features(&mut self, metric: QualityMetric) {
        let grid = self.grid;
        let mut in_bulk = vec![false; grid.node_count()];
        for node in (0..self.kept.len()).filter(|&tet| self.kept[tet]).flat_map(|tet| grid.nodes(tet)) {
            in_bulk[grid.node_index(node)] = true;
        }
        for tet in 0..self.kept.len() {
            if !self.kept[tet] && self.is_inside(tet) {
                let nodes = grid.nodes(tet);
                self.kept[tet] = nodes.iter().filter(|&&node| in_bulk[grid.node_index(node)]).count() <= 1
                    || metric.quality(nodes.map(|node| self.solid.nearest(node.as_vec3()))) >= MIN_FEATURE_QUALITY;
            }
        }
    }

    fn keep_thin_parts(&mut self) {
        let (grid, before) = (self.grid, self.kept.clone());
        let directions = points_in_box(IVec3::NEG_ONE, IVec3::ONE)
            .map(|direction| direction.as_vec3().normalize_or_zero() * MAX_SURFACE_GAP);
        let directions: Vec<_> = directions.collect();
        for_each_fragment(self.solid, |fragment| {
            for point in fragment {
                let tet = grid.tet_at(point);
                self.kept[tet] =
                    self.kept[tet] || !directions.iter().any(|&direction| before[grid.tet_at(point + direction)]);
            }
        });
    }

    /// Labels the face-connected components of the kept tetrahedra. Returns the labels and their count.
    fn components(&self) -> (Vec<Option<u32>>, u32) {
        let (mut components, mut count, mut pending) = (vec![None; self.kept.len()], 0, Vec::new());
        for seed in 0..self.kept.len() {
            if !self.kept[seed] || components[seed].is_some() {
                continue;
            }
            pending.push(seed);
            while let Some(tet) = pending.pop() {
                if self.kept[tet] && components[tet].replace(count).is_none() {
                    pending.extend(self.grid.neighbours(tet));
                }
            }
            count += 1;
        }
        (components, count)
    }

    /// Multi-source Dijkstra through the solid and along its surface. Keeps the path wherever two components first
    /// meet.
    fn connect_components(&mut self) {
        let (mut components, count) = self.components();
        if count == 1 {
            return;
        }
        let mut merged = UnionFind::new(count as usize);
        let mut came_from = vec![0; self.kept.len()];
        let kept = (0..self.kept.len()).filter(|&tet| self.kept[tet]);
        let mut front: BinaryHeap<_> = kept.map(|tet| Reverse((0, tet))).collect();
        while let Some(Reverse((cost, tet))) = front.pop() {
            for next in self.grid.neighbours(tet) {
                if let (Some(own), Some(other)) = (components[tet], components[next]) {
                    let [own, other] = [own, other].map(|component| merged.find(component as usize));
                    if own != other {
                        merged.union(own, other);
                        for mut step in [tet, next] {
                            while !std::mem::replace(&mut self.kept[step], true) {
                                step = came_from[step];
                            }
                        }
                    }
                } else if self.touched[next / TETS_PER_CUBE] || self.is_inside(next) {
                    (components[next], came_from[next]) = (components[tet], tet);
                    front.push(Reverse((cost + if self.is_inside(next) { 1 } else { OUTSIDE_COST }, next)));
                }
            }
        }
    }
}
