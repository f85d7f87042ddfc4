//! The bending and shear stencil: the neighbours that each particle gathers forces from in `sim/cloth/forces.wgsl`.
//!
//! These forces are explicit, so together they must be soft enough for the longest substep. Bending and shear each get
//! a budget, a fraction of the stiffness at which the highest mode of the mesh would overshoot.

use super::bending::BendingSprings;
use super::fabric::Fabric;
use super::face_mesh::FaceMesh;
use super::grid::Grid;
use super::{bending, shear};
use crate::TICK_SECONDS;
use crate::deformable::solver::Rows;
use crate::deformable::solver::records::{BendingRecord, Neighbour, RestState, ShearRecord};
use crate::deformable::topology::{Adjacency, Elements, Topology};
use glam::{IVec2, UVec2, Vec3};
use std::collections::BTreeMap;

/// An edge shorter than this fraction of the spacing is measured as if it were that long: its strain is mostly rounding.
const MIN_GAUGE_LENGTH: f32 = 0.25;

pub struct Stencil {
    pub fabric: Fabric,
    /// The fewest substeps at which it is stable.
    pub min_substeps: u32,
    /// An intact grid's stiffnesses are here and not in `neighbours`, since all are alike.
    pub bending: BendingRecord,
    pub shear: ShearRecord,
    pub rest_states: Rows<RestState>,
    pub neighbours: Rows<Neighbour>,
}

/// An explicit spring that is not along an edge, as seen from one of its ends.
pub struct Spring {
    pub from: usize,
    pub to: usize,
    pub stiffness: f32,
}

impl Stencil {
    pub fn new(topology: &Topology, fabric: Fabric, min_substeps: u32) -> Self {
        match &topology.elements {
            Elements::Grid(grid) => Self::from_grid(topology, *grid, fabric, min_substeps),
            Elements::Faces(faces) => Self::from_faces(topology, faces, fabric, min_substeps),
            Elements::Tetrahedra(_) => unreachable!("cloth has no tetrahedra"),
        }
    }

    pub fn is_for(&self, fabric: Fabric, min_substeps: u32) -> bool {
        (self.fabric, self.min_substeps) == (fabric, min_substeps)
    }

    fn from_grid(topology: &Topology, grid: Grid, fabric: Fabric, min_substeps: u32) -> Self {
        let dt = TICK_SECONDS / min_substeps as f32;
        let uses_lines = topology.line_grid(fabric.strength.is_some()).is_some();
        let bending = bending::of_grid(grid.spacing(), fabric, dt, uses_lines);
        let shear = shear::of_grid(grid.spacing(), fabric, dt, uses_lines);

        let mut neighbours = Vec::new();
        let mut by_borders = BTreeMap::new();
        let rest_state = |(cell, &position): (UVec2, _)| {
            let borders = [cell, grid.counts - 1 - cell].map(|away| away.cmpeq(UVec2::ZERO).bitmask());
            let (first_neighbour, adjacent_end, end) =
                *by_borders.entry(borders).or_insert_with(|| add_grid_neighbours(grid, cell, &mut neighbours));
            RestState {
                position,
                area: grid.area(cell),
                first_neighbour,
                bend_ends: [0, adjacent_end],
                shear_end: end.into(),
                longest_edge: shear.rest_length,
            }
        };
        let rest_states = Rows::new(grid.cells().zip(&topology.positions).map(rest_state).collect());
        Self { fabric, min_substeps, bending, shear, rest_states, neighbours: neighbours.into() }
    }

    fn from_faces(topology: &Topology, faces: &FaceMesh, fabric: Fabric, min_substeps: u32) -> Self {
        let dt = TICK_SECONDS / min_substeps as f32;
        let adjacency = Adjacency::new(topology.positions.len(), &topology.edges);
        let BendingSprings { along_edges, distant, damping_time } =
            bending::of_faces(topology, faces, &adjacency, fabric, dt);
        let diagonals = shear::diagonals(faces, fabric, dt);

        let (mut distant, mut diagonals) = (distant.iter().peekable(), diagonals.iter().peekable());
        let mut neighbours = Vec::new();
        let rest_state = |(particle, weights): (usize, [Vec3; 2])| {
            let (first, position) = (neighbours.len(), topology.positions[particle]);
            let neighbour = |to: usize, stiffness: f32| Neighbour {
                offset: to as i32 - particle as i32,
                stiffness,
                length: position.distance(topology.positions[to]),
                ..Neighbour::default()
            };
            let is_own = |spring: &&Spring| spring.from == particle;
            let own_distant = std::iter::from_fn(|| distant.next_if(is_own));
            neighbours.extend(own_distant.map(|spring| neighbour(spring.to, spring.stiffness)));
            let distant_end = end_run(&mut neighbours, first);
            neighbours.extend(adjacency.of(particle as u32).iter().map(|&(other, edge)| {
                let delta = topology.positions[other as usize] - position;
                Neighbour {
                    length: delta.length().max(MIN_GAUGE_LENGTH * topology.spacing.min_element()),
                    along_u: weights[0].dot(delta),
                    along_v: weights[1].dot(delta),
                    ..neighbour(other as usize, along_edges[edge as usize])
                }
            }));
            let adjacent_end = end_run(&mut neighbours, first);
            let own_diagonals = std::iter::from_fn(|| diagonals.next_if(is_own));
            neighbours.extend(own_diagonals.map(|spring| neighbour(spring.to, spring.stiffness)));
            let end = end_run(&mut neighbours, first);
            let near = &neighbours[first + usize::from(distant_end)..];
            RestState {
                position,
                area: topology.areas[particle],
                first_neighbour: first as u32,
                bend_ends: [distant_end, adjacent_end],
                shear_end: end.into(),
                longest_edge: near.iter().map(|neighbour| neighbour.length).fold(0.0, f32::max),
            }
        };
        let rest_states = Rows::new(faces.tangent_weights().into_iter().enumerate().map(rest_state).collect());
        let bending = BendingRecord { damping_time, ..BendingRecord::default() };
        Self {
            fabric,
            min_substeps,
            bending,
            shear: ShearRecord::default(),
            rest_states,
            neighbours: neighbours.into(),
        }
    }
}

/// Pads a run of neighbours to a multiple of four, and returns where it ends, counted from `first`.
fn end_run(neighbours: &mut Vec<Neighbour>, first: usize) -> u16 {
    neighbours.resize(first + (neighbours.len() - first).next_multiple_of(4), Neighbour::default());
    (neighbours.len() - first) as u16
}

/// Lists the particles around one of a grid, for edge contacts and for measuring strain.
/// Returns where they start, and where the adjacent and the diagonal ones end.
fn add_grid_neighbours(grid: Grid, cell: UVec2, neighbours: &mut Vec<Neighbour>) -> (u32, u16, u16) {
    let first = neighbours.len();
    let neighbour = |step: (i32, i32)| {
        let step = IVec2::from(step);
        cell.checked_add_signed(step).filter(|other| other.cmplt(grid.counts).all())?;
        let offset = step.y * grid.counts.x as i32 + step.x;
        Some(Neighbour { offset, length: (step.as_vec2() * grid.spacing()).length(), ..Neighbour::default() })
    };
    neighbours.extend([(-1, 0), (1, 0), (0, -1), (0, 1)].into_iter().filter_map(neighbour));
    let adjacent_end = end_run(neighbours, first);
    neighbours.extend([(-1, -1), (1, 1), (1, -1), (-1, 1)].into_iter().filter_map(neighbour));
    (first as u32, adjacent_end, end_run(neighbours, first))
}
