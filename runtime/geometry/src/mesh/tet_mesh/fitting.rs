//! Moves a tet mesh's boundary nodes onto the surface, and relaxes the nodes around them. Lengths are in grid cubes.
//!
//! The worst tetrahedron sets the solver's time step, so no move takes one below `MIN_QUALITY`.

use super::solid::SolidQuery;
use super::{OPPOSITE_FACES, TetMesh};
use glam::Vec3;

const MIN_QUALITY: f32 = 0.4;
/// The nodes of a tetrahedron below this quality are relaxed.
const TARGET_QUALITY: f32 = 0.8;
/// The quality floor falls to `MIN_QUALITY` over this many rounds, so that the interior moves before any tetrahedron
/// reaches the limit.
const RAMP_ROUNDS: u32 = 8;
const ROUNDS: u32 = 16;
/// A node within this distance of the surface is not moved closer.
const SURFACE_TOLERANCE: f32 = 1e-4;

/// Measures a tetrahedron by its smallest altitude, relative to the smallest in the undeformed grid.
#[derive(Clone, Copy)]
pub struct QualityMetric {
    /// The sides of a cube, in units of that altitude.
    sides: Vec3,
}

impl QualityMetric {
    pub fn new(cube_size: Vec3) -> Self {
        Self { sides: cube_size * cube_size.recip().length() }
    }

    /// Negative if the tetrahedron is inverted.
    pub fn quality(self, [a, b, c, d]: [Vec3; 4]) -> f32 {
        let (b, c, d) = ((b - a) * self.sides, (c - a) * self.sides, (d - a) * self.sides);
        let (bc, cd, db) = (b.cross(c), c.cross(d), d.cross(b));
        let largest = bc.length_squared().max(cd.length_squared()).max(db.length_squared());
        bc.dot(d) / largest.max((bc + cd + db).length_squared()).max(f32::MIN_POSITIVE).sqrt()
    }
}

pub fn fit(tet_mesh: &mut TetMesh, solid: &SolidQuery, metric: QualityMetric) {
    let count = tet_mesh.positions.len();
    let mut tets_at = vec![Vec::new(); count];
    for (index, tet) in tet_mesh.tets.iter().enumerate() {
        tet.iter().for_each(|&node| tets_at[node as usize].push(index));
    }
    let mut targets = vec![None; count];
    for &node in tet_mesh.boundary.iter().flatten() {
        targets[node as usize].get_or_insert_with(|| solid.nearest(tet_mesh.positions[node as usize]));
    }
    let qualities = vec![1.0; tet_mesh.tets.len()];
    let mut fitting = Fitting { tet_mesh, metric, tets_at, qualities, trial: Vec::new() };
    for round in 1..=ROUNDS {
        let ramp = RAMP_ROUNDS.saturating_sub(round) as f32 / RAMP_ROUNDS as f32;
        let floor = MIN_QUALITY + (TARGET_QUALITY - MIN_QUALITY) * ramp;
        for (node, target) in targets.iter_mut().enumerate() {
            fitting.relax(node, target, solid);
            if let Some(target) = *target {
                fitting.move_towards(node, target, floor);
            }
        }
    }
}

struct Fitting<'a> {
    tet_mesh: &'a mut TetMesh,
    metric: QualityMetric,
    tets_at: Vec<Vec<usize>>,
    qualities: Vec<f32>,
    /// Scratch: the qualities around a node during a trial move.
    trial: Vec<f32>,
}

impl Fitting<'_> {
    fn worst(&self, node: usize) -> f32 {
        self.tets_at[node].iter().map(|&tet| self.qualities[tet]).fold(f32::INFINITY, f32::min)
    }

    fn move_towards(&mut self, node: usize, target: Vec3, floor: f32) {
        let gap = target - self.tet_mesh.positions[node];
        if gap.length() > SURFACE_TOLERANCE {
            let _moved = [1.0, 0.5, 0.25, 0.1].into_iter().any(|fraction| self.try_move(node, gap * fraction, floor));
        }
    }

    /// Moves a node away from the opposite faces of its low-quality tetrahedra. A boundary node slides along the
    /// surface, and its target moves with it.
    fn relax(&mut self, node: usize, target: &mut Option<Vec3>, solid: &SolidQuery) {
        let worst = self.worst(node);
        if worst >= TARGET_QUALITY {
            return;
        }
        let (mut push, mut total) = (Vec3::ZERO, 0.0);
        for &tet in self.tets_at[node].iter().filter(|&&tet| self.qualities[tet] < TARGET_QUALITY) {
            let nodes = self.tet_mesh.tets[tet];
            let own = nodes.iter().position(|&other| other as usize == node).unwrap_or(0);
            let [a, b, c] = OPPOSITE_FACES[own].map(|corner| self.tet_mesh.positions[nodes[corner] as usize]);
            let deficit = TARGET_QUALITY - self.qualities[tet];
            push -= (b - a).cross(c - a).normalize_or_zero() * (deficit * deficit * deficit);
            total += deficit * deficit;
        }
        for fraction in [0.6, 0.2] {
            let step = push * (fraction / total);
            let slid = target.map(|target| solid.nearest(target + step));
            if self.try_move(node, slid.zip(*target).map_or(step, |(to, from)| to - from), worst) {
                *target = slid;
                return;
            }
        }
    }

    /// Moves a node, unless that takes any of its tetrahedra below `floor`.
    fn try_move(&mut self, node: usize, step: Vec3, floor: f32) -> bool {
        let TetMesh { positions, tets, .. } = &mut *self.tet_mesh;
        let before = positions[node];
        positions[node] += step;
        let quality = |&tet: &usize| self.metric.quality(tets[tet].map(|node| positions[node as usize]));
        self.trial.clear();
        self.trial.extend(self.tets_at[node].iter().map(quality).take_while(|&quality| quality >= floor));
        let allowed = self.trial.len() == self.tets_at[node].len();
        if allowed {
            self.tets_at[node].iter().zip(&self.trial).for_each(|(&tet, &quality)| self.qualities[tet] = quality);
        } else {
            positions[node] = before;
        }
        allowed
    }
}
