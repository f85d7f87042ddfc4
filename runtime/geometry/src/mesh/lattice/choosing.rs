//! Chooses the cells of the grid that stand for a solid.
//!
//! The bulk is every cell with a node deep inside, as in Molino, Bridson, Teran and Fedkiw, "A crystalline, red green
//! strategy for meshing highly deformable objects with tetrahedra": such a cell is not flattened when its other nodes
//! go to the surface. Sharp edges and thin parts are added to that, and then whatever joins it all up.

use super::fitting::Gauge;
use super::grid::{CELLS_PER_CUBE, Grid, block};
use super::solid::{QUARTERS, Solid};
use glam::{IVec3, Vec3};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A node this far inside, in cubes, is deep.
const DEEP: f32 = 0.45;
/// Surface that is farther than this from any cell, in cubes, gets its own. Fitting closes the gap further.
const REACH: f32 = 0.65;
/// A cell that keeps this quality with all of its nodes on the surface fills a sharp edge or a thin wall.
const SOUND_QUALITY: f32 = 0.55;
/// A bridge would sooner take this many cells inside the solid than one outside.
const OUTSIDE_COST: u32 = 3;

/// Whether each cell of the grid is kept. At least one is.
pub fn choose(grid: Grid, solid: &Solid, gauge: Gauge) -> Vec<bool> {
    let mut touched = vec![false; grid.cube_count()];
    for_each_scrap(solid, |[a, b, c]| {
        for cube in block(grid.cube_at(a.min(b).min(c)), grid.cube_at(a.max(b).max(c))) {
            touched[grid.cube_index(cube)] = true;
        }
    });
    let mut choice = Choice { grid, solid, touched, kept: Vec::new() };
    choice.keep_bulk();
    choice.keep_edges(gauge);
    choice.keep_thin_parts();
    choice.join();
    choice.kept
}

/// Visits the surface in triangles whose sides are at most half a cube.
fn for_each_scrap(solid: &Solid, mut visit: impl FnMut([Vec3; 3])) {
    let mut waiting = Vec::new();
    for triangle in solid.triangles() {
        waiting.push(triangle);
        while let Some(scrap) = waiting.pop() {
            let lengths = Vec3::from([0, 1, 2].map(|side| scrap[side].distance(scrap[(side + 1) % 3])));
            let [a, b, c] = [0, 1, 2].map(|step| scrap[(lengths.max_position() + step) % 3]);
            let middle = a.midpoint(b);
            if lengths.max_element() > 0.5 && middle != a && middle != b {
                waiting.extend([[a, middle, c], [middle, b, c]]);
            } else {
                visit(scrap);
            }
        }
    }
}

struct Choice<'a> {
    grid: Grid,
    solid: &'a Solid,
    /// The cubes that the surface may pass through.
    touched: Vec<bool>,
    kept: Vec<bool>,
}

impl Choice<'_> {
    fn is_inside(&self, cell: usize) -> bool {
        self.solid.holds(self.grid.nodes(cell).into_iter().sum())
    }

    fn is_deep(&self, node: IVec3) -> bool {
        let (grid, solid, point) = (self.grid, self.solid, node.as_vec3());
        // The second test is for a surface that is buried where pieces overlap.
        solid.holds(node * QUARTERS)
            && (!grid.cubes(node - 1, node).any(|cube| self.touched[grid.cube_index(cube)])
                || block(IVec3::NEG_ONE, IVec3::ONE).all(|way| solid.holds(node * QUARTERS + way * 2))
                || solid.nearest(point).distance(point) > DEEP)
    }

    fn keep_bulk(&mut self) {
        let grid = self.grid;
        let deep: Vec<_> = block(IVec3::ZERO, grid.counts).map(|node| self.is_deep(node)).collect();
        let cells = 0..grid.cube_count() * CELLS_PER_CUBE;
        self.kept = cells.map(|cell| grid.nodes(cell).iter().any(|&node| deep[grid.node_index(node)])).collect();
    }

    /// Keeps the other cells that are mostly inside, except for those that would lie flat on the bulk.
    fn keep_edges(&mut self, gauge: Gauge) {
        let grid = self.grid;
        let mut in_bulk = vec![false; grid.node_count()];
        for node in (0..self.kept.len()).filter(|&cell| self.kept[cell]).flat_map(|cell| grid.nodes(cell)) {
            in_bulk[grid.node_index(node)] = true;
        }
        for cell in 0..self.kept.len() {
            if !self.kept[cell] && self.is_inside(cell) {
                let nodes = grid.nodes(cell);
                self.kept[cell] = nodes.iter().filter(|&&node| in_bulk[grid.node_index(node)]).count() <= 1
                    || gauge.quality(nodes.map(|node| self.solid.nearest(node.as_vec3()))) >= SOUND_QUALITY;
            }
        }
    }

    fn keep_thin_parts(&mut self) {
        let (grid, before) = (self.grid, self.kept.clone());
        let ways = block(IVec3::NEG_ONE, IVec3::ONE).map(|way| way.as_vec3().normalize_or_zero() * REACH);
        let ways: Vec<_> = ways.collect();
        for_each_scrap(self.solid, |scrap| {
            for point in scrap {
                let cell = grid.cell_at(point);
                self.kept[cell] = self.kept[cell] || !ways.iter().any(|&way| before[grid.cell_at(point + way)]);
            }
        });
    }

    /// Numbers the face-connected pieces of what is kept. Returns each cell's, and how many there are.
    fn pieces(&self) -> (Vec<Option<u32>>, u32) {
        let (mut pieces, mut count, mut waiting) = (vec![None; self.kept.len()], 0, Vec::new());
        for seed in 0..self.kept.len() {
            if !self.kept[seed] || pieces[seed].is_some() {
                continue;
            }
            waiting.push(seed);
            while let Some(cell) = waiting.pop() {
                if self.kept[cell] && pieces[cell].replace(count).is_none() {
                    waiting.extend(self.grid.neighbours(cell));
                }
            }
            count += 1;
        }
        (pieces, count)
    }

    /// Grows all pieces at once through the solid and along its surface, and keeps the path wherever two first meet.
    fn join(&mut self) {
        let (mut pieces, count) = self.pieces();
        if count == 1 {
            return;
        }
        let mut merged: Vec<u32> = (0..count).collect();
        let mut came_from = vec![0; self.kept.len()];
        let kept = (0..self.kept.len()).filter(|&cell| self.kept[cell]);
        let mut front: BinaryHeap<_> = kept.map(|cell| Reverse((0, cell))).collect();
        while let Some(Reverse((cost, cell))) = front.pop() {
            for next in self.grid.neighbours(cell) {
                if let (Some(own), Some(other)) = (pieces[cell], pieces[next]) {
                    let [own, other] = [own, other].map(|piece| root(&mut merged, piece));
                    if own != other {
                        merged[own as usize] = other;
                        for mut step in [cell, next] {
                            while !std::mem::replace(&mut self.kept[step], true) {
                                step = came_from[step];
                            }
                        }
                    }
                } else if self.touched[next / CELLS_PER_CUBE] || self.is_inside(next) {
                    (pieces[next], came_from[next]) = (pieces[cell], cell);
                    front.push(Reverse((cost + if self.is_inside(next) { 1 } else { OUTSIDE_COST }, next)));
                }
            }
        }
    }
}

fn root(merged: &mut [u32], mut piece: u32) -> u32 {
    while merged[piece as usize] != piece {
        merged[piece as usize] = merged[merged[piece as usize] as usize];
        piece = merged[piece as usize];
    }
    piece
}
