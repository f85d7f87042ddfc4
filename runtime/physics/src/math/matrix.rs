//! A sparse symmetric system of 3 × 3 blocks, solved by Cholesky factorisation (L D Lᵀ).
//!
//! The elimination order is minimum degree, so a rope takes time linear in its length, and a bridge little more. A
//! pattern depends on its edges alone, so caching one never changes a result.

use glam::{DMat3, DVec3, dvec3};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The symbolic factorisation: which blocks of the factor are not zero, numbered in elimination order.
#[derive(Clone, Default)]
pub struct Pattern {
    /// By block, its position in the elimination order.
    order: Vec<u32>,
    /// Each column's range in `rows`, which ascend within it.
    starts: Vec<u32>,
    rows: Vec<u32>,
    /// For each pair of rows in each column, the entry that eliminating the column updates.
    update_targets: Vec<u32>,
}

impl Pattern {
    pub fn new(count: usize, edges: impl Iterator<Item = [u32; 2]>) -> Self {
        fn connect(neighbours: &mut [Vec<u32>], from: u32, to: u32) {
            if from != to && !neighbours[from as usize].contains(&to) {
                neighbours[from as usize].push(to);
            }
        }
        let mut neighbours = vec![Vec::new(); count];
        for [first, second] in edges {
            connect(&mut neighbours, first, second);
            connect(&mut neighbours, second, first);
        }
        // Ties are first in, first out, so a rope is eliminated from both ends alternately, which the CPU can pipeline.
        let mut queue: BinaryHeap<_> =
            (0..count).map(|block| Reverse((neighbours[block].len(), block, block))).collect();
        let mut stamps: Vec<_> = (0..count).collect();
        let mut clock = count;
        let mut pattern = Self { order: vec![0; count], starts: vec![0], ..Self::default() };
        while let Some(Reverse((_, stamp, block))) = queue.pop() {
            if stamps[block] != stamp {
                continue;
            }
            pattern.order[block] = pattern.starts.len() as u32 - 1;
            let column = std::mem::take(&mut neighbours[block]);
            for &row in &column {
                neighbours[row as usize].retain(|&other| other as usize != block);
                column.iter().for_each(|&other| connect(&mut neighbours, row, other));
                clock += 1;
                stamps[row as usize] = clock;
                queue.push(Reverse((neighbours[row as usize].len(), clock, row as usize)));
            }
            pattern.rows.extend(column);
            pattern.starts.push(pattern.rows.len() as u32);
        }
        pattern.rows.iter_mut().for_each(|row| *row = pattern.order[*row as usize]);
        for column in 0..count {
            let entries = pattern.entries(column);
            pattern.rows[entries].sort_unstable();
        }
        for column in 0..count {
            let entries = pattern.entries(column);
            for lower in entries.clone() {
                for upper in entries.start..lower {
                    pattern.update_targets.push(pattern.entry(pattern.rows[lower], pattern.rows[upper]) as u32);
                }
            }
        }
        pattern
    }

    #[inline]
    fn entries(&self, column: usize) -> std::ops::Range<usize> {
        self.starts[column] as usize..self.starts[column + 1] as usize
    }

    #[inline]
    fn entry(&self, row: u32, column: u32) -> usize {
        let mut entry = self.starts[column as usize] as usize;
        while self.rows[entry] != row {
            entry += 1;
        }
        entry
    }
}

/// The values of one system, whose structure is a [`Pattern`].
#[derive(Clone, Default)]
pub struct Matrix {
    diagonal: Vec<DMat3>,
    below: Vec<DMat3>,
    /// The right-hand side (forces) before the solve, and the solution (steps) after it.
    vector: Vec<DVec3>,
}

impl Matrix {
    /// Every block must then be given to [`Self::set`].
    pub fn clear(&mut self, pattern: &Pattern) {
        self.diagonal.resize(pattern.order.len(), DMat3::ZERO);
        self.vector.resize(pattern.order.len(), DVec3::ZERO);
        self.below.clear();
        self.below.resize(pattern.rows.len(), DMat3::ZERO);
    }

    #[inline]
    pub fn set(&mut self, pattern: &Pattern, block: usize, stiffness: DMat3, force: DVec3) {
        let rank = pattern.order[block] as usize;
        (self.diagonal[rank], self.vector[rank]) = (stiffness, force);
    }

    #[inline]
    pub fn add(&mut self, pattern: &Pattern, block: usize, stiffness: DMat3, force: DVec3) {
        let rank = pattern.order[block] as usize;
        self.diagonal[rank] += stiffness;
        self.vector[rank] += force;
    }

    /// Adds a block at `row` and `column`, and its transpose across the diagonal.
    #[inline]
    pub fn couple(&mut self, pattern: &Pattern, row: usize, column: usize, stiffness: DMat3) {
        let (row, column) = (pattern.order[row], pattern.order[column]);
        match row.cmp(&column) {
            std::cmp::Ordering::Greater => self.below[pattern.entry(row, column)] += stiffness,
            std::cmp::Ordering::Less => self.below[pattern.entry(column, row)] += stiffness.transpose(),
            std::cmp::Ordering::Equal => self.diagonal[row as usize] += stiffness + stiffness.transpose(),
        }
    }

    /// Pivots are factored, never inverted: an inverse would square the ratio of stiffness to mass in the error.
    pub fn solve(&mut self, pattern: &Pattern) {
        let mut update_targets = pattern.update_targets.iter();
        for column in 0..self.diagonal.len() {
            let DMat3 { x_axis: x, y_axis: y, z_axis: z } = self.diagonal[column];
            let inv_x = 1.0 / x.x;
            let (yx, zx) = (x.y * inv_x, x.z * inv_x);
            let inv_y = 1.0 / (y.y - yx * x.y);
            let reduced = y.z - zx * x.y;
            let zy = reduced * inv_y;
            let inv_pivots = dvec3(inv_x, inv_y, 1.0 / (z.z - zx * x.z - zy * reduced));
            (self.diagonal[column].x_axis, self.diagonal[column].y_axis) = (inv_pivots, dvec3(yx, zx, zy));
            let mut force = self.vector[column];
            force.y -= yx * force.x;
            force.z -= zx * force.x + zy * force.y;
            self.vector[column] = force;
            let entries = pattern.entries(column);
            for entry in entries.clone() {
                let mut block = self.below[entry];
                block.y_axis -= block.x_axis * yx;
                block.z_axis -= block.x_axis * zx + block.y_axis * zy;
                self.below[entry] = block;
                let scaled = DMat3::from_cols(
                    block.x_axis * inv_pivots.x,
                    block.y_axis * inv_pivots.y,
                    block.z_axis * inv_pivots.z,
                );
                let row = pattern.rows[entry] as usize;
                self.diagonal[row] -= scaled * block.transpose();
                self.vector[row] -= scaled * force;
                // An update always lands in a later column.
                let (own, later) = self.below.split_at_mut(entries.end);
                for (upper, &target) in own[entries.start..entry].iter().zip(&mut update_targets) {
                    subtract_outer(&mut later[target as usize - entries.end], &scaled, upper);
                }
            }
        }
        for column in (0..self.diagonal.len()).rev() {
            let mut step = self.vector[column];
            for entry in pattern.entries(column) {
                step -= self.below[entry].transpose() * self.vector[pattern.rows[entry] as usize];
            }
            let DMat3 { x_axis: inv_pivots, y_axis: lower, .. } = self.diagonal[column];
            step *= inv_pivots;
            step.y -= lower.z * step.z;
            step.x -= lower.x * step.y + lower.y * step.z;
            self.vector[column] = step;
        }
    }

    #[inline]
    pub fn step(&self, pattern: &Pattern, block: usize) -> DVec3 {
        self.vector[pattern.order[block] as usize]
    }
}

/// Subtracts `left` times the transpose of `right`. Nearly all of a large factorisation is spent here.
#[inline(always)]
fn subtract_outer(target: &mut DMat3, left: &DMat3, right: &DMat3) {
    let [x, y, z] = [right.x_axis, right.y_axis, right.z_axis];
    target.x_axis -= left.x_axis * x.x + left.y_axis * y.x + left.z_axis * z.x;
    target.y_axis -= left.x_axis * x.y + left.y_axis * y.y + left.z_axis * z.y;
    target.z_axis -= left.x_axis * x.z + left.y_axis * y.z + left.z_axis * z.z;
}

/// A stiffness of `along` in a unit direction, and of `across` perpendicular to it.
#[inline]
pub fn axial(direction: DVec3, along: f64, across: f64) -> DMat3 {
    let extra = direction * (along - across);
    let mut block = DMat3::from_cols(extra * direction.x, extra * direction.y, extra * direction.z);
    block.x_axis.x += across;
    block.y_axis.y += across;
    block.z_axis.z += across;
    block
}

#[inline]
pub fn isotropic(stiffness: f64) -> DMat3 {
    DMat3::from_diagonal(DVec3::splat(stiffness))
}

/// The matrix that takes a vector to `arm` × that vector.
#[inline]
pub fn cross_matrix(arm: DVec3) -> DMat3 {
    DMat3::from_cols(dvec3(0.0, arm.z, -arm.y), dvec3(-arm.z, 0.0, arm.x), dvec3(arm.y, -arm.x, 0.0))
}
