//! Draws a lattice's boundary onto the surface, while the nodes around give way. Lengths are in cubes of the grid.
//!
//! The worst cell sets the solver's time step, so no move takes a cell below `LEAST_QUALITY`.

use super::solid::Solid;
use super::{Lattice, OPPOSITE_FACES};
use glam::Vec3;

const LEAST_QUALITY: f32 = 0.4;
/// A cell below this pushes its nodes apart.
const EASY_QUALITY: f32 = 0.8;
/// The floor on quality falls over this many rounds, so that the interior has moved before any cell is at the limit.
const FALLING_ROUNDS: u32 = 8;
const ROUNDS: u32 = 16;
/// A node this near the surface is on it.
const ON_SURFACE: f32 = 1e-4;

/// Judges a cell by its least altitude, as a share of the least in the undisturbed grid.
#[derive(Clone, Copy)]
pub struct Gauge {
    /// A cube's sides, in that altitude.
    sides: Vec3,
}

impl Gauge {
    pub fn new(cube_size: Vec3) -> Self {
        Self { sides: cube_size * cube_size.recip().length() }
    }

    /// Negative if the cell is inside out.
    pub fn quality(self, [a, b, c, d]: [Vec3; 4]) -> f32 {
        let (b, c, d) = ((b - a) * self.sides, (c - a) * self.sides, (d - a) * self.sides);
        let (bc, cd, db) = (b.cross(c), c.cross(d), d.cross(b));
        let largest = bc.length_squared().max(cd.length_squared()).max(db.length_squared());
        bc.dot(d) / largest.max((bc + cd + db).length_squared()).max(f32::MIN_POSITIVE).sqrt()
    }
}

pub fn fit(lattice: &mut Lattice, solid: &Solid, gauge: Gauge) {
    let count = lattice.positions.len();
    let mut cells_at = vec![Vec::new(); count];
    for (index, cell) in lattice.cells.iter().enumerate() {
        cell.iter().for_each(|&node| cells_at[node as usize].push(index));
    }
    let mut targets = vec![None; count];
    for &node in lattice.boundary.iter().flatten() {
        targets[node as usize].get_or_insert_with(|| solid.nearest(lattice.positions[node as usize]));
    }
    let qualities = vec![1.0; lattice.cells.len()];
    let mut fitting = Fitting { lattice, gauge, cells_at, qualities, trial: Vec::new() };
    for round in 1..=ROUNDS {
        let still_to_fall = FALLING_ROUNDS.saturating_sub(round) as f32 / FALLING_ROUNDS as f32;
        let floor = LEAST_QUALITY + (EASY_QUALITY - LEAST_QUALITY) * still_to_fall;
        for (node, target) in targets.iter_mut().enumerate() {
            fitting.ease(node, target, solid);
            if let Some(target) = *target {
                fitting.draw(node, target, floor);
            }
        }
    }
}

struct Fitting<'a> {
    lattice: &'a mut Lattice,
    gauge: Gauge,
    cells_at: Vec<Vec<usize>>,
    qualities: Vec<f32>,
    /// The qualities around a node whose move is being tried.
    trial: Vec<f32>,
}

impl Fitting<'_> {
    fn worst(&self, node: usize) -> f32 {
        self.cells_at[node].iter().map(|&cell| self.qualities[cell]).fold(f32::INFINITY, f32::min)
    }

    fn draw(&mut self, node: usize, target: Vec3, floor: f32) {
        let gap = target - self.lattice.positions[node];
        if gap.length() > ON_SURFACE {
            let _moved = [1.0, 0.5, 0.25, 0.1].into_iter().any(|share| self.shift(node, gap * share, floor));
        }
    }

    /// Moves a node away from the faces opposite it in its poor cells. One on the boundary slides along the surface,
    /// and takes its target with it.
    fn ease(&mut self, node: usize, target: &mut Option<Vec3>, solid: &Solid) {
        let worst = self.worst(node);
        if worst >= EASY_QUALITY {
            return;
        }
        let (mut push, mut total) = (Vec3::ZERO, 0.0);
        for &cell in self.cells_at[node].iter().filter(|&&cell| self.qualities[cell] < EASY_QUALITY) {
            let nodes = self.lattice.cells[cell];
            let own = nodes.iter().position(|&other| other as usize == node).unwrap_or(0);
            let [a, b, c] = OPPOSITE_FACES[own].map(|corner| self.lattice.positions[nodes[corner] as usize]);
            let lack = EASY_QUALITY - self.qualities[cell];
            push -= (b - a).cross(c - a).normalize_or_zero() * (lack * lack * lack);
            total += lack * lack;
        }
        for share in [0.6, 0.2] {
            let step = push * (share / total);
            let slid = target.map(|target| solid.nearest(target + step));
            if self.shift(node, slid.zip(*target).map_or(step, |(to, from)| to - from), worst) {
                *target = slid;
                return;
            }
        }
    }

    /// Moves a node, unless that leaves any of its cells below `floor`.
    fn shift(&mut self, node: usize, step: Vec3, floor: f32) -> bool {
        let Lattice { positions, cells, .. } = &mut *self.lattice;
        let before = positions[node];
        positions[node] += step;
        let quality = |&cell: &usize| self.gauge.quality(cells[cell].map(|node| positions[node as usize]));
        self.trial.clear();
        self.trial.extend(self.cells_at[node].iter().map(quality).take_while(|&quality| quality >= floor));
        let allowed = self.trial.len() == self.cells_at[node].len();
        if allowed {
            self.cells_at[node].iter().zip(&self.trial).for_each(|(&cell, &quality)| self.qualities[cell] = quality);
        } else {
            positions[node] = before;
        }
        allowed
    }
}
