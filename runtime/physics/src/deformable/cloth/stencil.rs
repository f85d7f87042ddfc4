//! The tables through which a cloth's particles act on each other. They follow from its topology, its grain and its maps,
//! and not from stiffnesses that are plain numbers, so those can change in any tick at no cost.

use super::face_mesh::FaceMesh;
use super::grain::{self, WovenTriangle};
use super::grid::Grid;
use super::material_maps::{Factors, MaterialMaps};
use super::patches::Patches;
use super::triangles::{self, FrequencyBounds};
use super::{PARALLEL_TRIANGLES, yarns};
use crate::deformable::solver::records::{Neighbour, RestState};
use crate::deformable::solver::{ElementTables, MAX_LINE_LENGTH};
use crate::deformable::topology::{Adjacency, Elements, Topology};
use glam::{IVec2, UVec2, Vec3};
use halyard_core::parallel;
use halyard_core::sorting::bucket_sort;
use halyard_scene::{ClothSpec, RestShape};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

/// An edge shorter than this fraction of the spacing is measured as if it were that long: its strain is mostly rounding.
const MIN_GAUGE_LENGTH: f32 = 0.25;

/// What a stencil is built from, beside a topology.
#[derive(Clone, Copy, PartialEq)]
pub struct StencilSource {
    /// In degrees.
    pub grain: f32,
    rest_shape: RestShape,
    /// An intact grid's rows and columns are its threads, and the line solver can take them.
    suits_lines: bool,
    /// Even an intact grid may at times be solved by its triangles.
    pub needs_triangles: bool,
    /// A cloth that is tearing has no use for yarns, which are the slowest table to build.
    pub is_tearing: bool,
}

impl StencilSource {
    /// Gas presses on triangles, so a grid that `is_closed` by seams is solved by those.
    pub fn of(spec: &ClothSpec, is_closed: bool) -> Self {
        let is_closed_grid = is_closed && spec.mesh.is_none() && spec.panel().is_none();
        let suits_lines = spec.grain % 90.0 == 0.0
            && spec.columns.max(spec.rows) <= MAX_LINE_LENGTH
            && !MaterialMaps::are_in(spec)
            && !is_closed_grid;
        let needs_triangles = !suits_lines || spec.tear_strength.is_some();
        Self { grain: spec.grain, rest_shape: spec.rest_shape, suits_lines, needs_triangles, is_tearing: false }
    }

    pub fn with_tearing(self, is_tearing: bool) -> Self {
        Self { is_tearing, ..self }
    }
}

pub struct Stencil {
    pub source: StencilSource,
    pub maps: Option<Arc<MaterialMaps>>,
    /// Of those maps.
    pub factors: Option<Factors>,
    /// By piece, the sum of [`Factors::mass_areas`]. Empty with no maps.
    pub piece_mass_areas: Vec<f32>,
    pub tables: ElementTables,
    pub has_lines: bool,
    /// Of its triangles.
    pub bounds: FrequencyBounds,
    /// See [`Self::max_length`]. Empty if all edges follow threads.
    pub max_lengths: Vec<f32>,
    /// At rest, with diagonals.
    pub longest_edge: f32,
}

impl Stencil {
    pub fn new(topology: &Topology, source: StencilSource, maps: Option<Arc<MaterialMaps>>) -> Self {
        let has_lines = source.suits_lines && topology.intact_grid().is_some();
        let (tables, bounds, max_lengths, piece_mass_areas) = Default::default();
        let factors = maps.as_ref().map(|maps| maps.factors(topology));
        let mut stencil = Self {
            source,
            maps,
            factors: None,
            piece_mass_areas,
            tables,
            has_lines,
            bounds,
            max_lengths,
            longest_edge: 0.0,
        };
        let faces = match &topology.elements {
            Elements::Grid(grid) => {
                source.needs_triangles.then(|| Cow::Owned(FaceMesh::from_grid(*grid, &topology.positions)))
            }
            Elements::Faces(faces) => Some(Cow::Borrowed(faces)),
            Elements::Tetrahedra(_) => unreachable!("cloth has no tetrahedra"),
        };
        let woven = faces.as_ref().map(|faces| grain::weave(faces, source.grain)).unwrap_or_default();
        let (grid, is_large) = (topology.intact_grid().filter(|_| has_lines), woven.len() > PARALLEL_TRIANGLES);
        let triangles = || {
            (!woven.is_empty()).then(|| triangles::build(&woven, &topology.areas, source.rest_shape, factors.as_ref()))
        };
        let yarns = || {
            (grid.is_none() && !source.is_tearing)
                .then(|| yarns::lay(&woven, topology.positions.len(), topology.mean_area(), factors.as_ref()))
                .flatten()
        };
        let neighbours = || match (grid, &faces) {
            (None, Some(faces)) => stencil.add_face_mesh(topology, faces, &woven, factors.as_ref()),
            _ => grid.into_iter().for_each(|grid| stencil.add_grid(topology, grid)),
        };
        let (triangles, (yarns, ())) =
            parallel::join(is_large, triangles, || parallel::join(is_large, yarns, neighbours));
        let ((triangles, bounds), yarns) = (triangles.unwrap_or_default(), yarns.unwrap_or_default());
        (stencil.tables.triangles, stencil.bounds) = (triangles.into(), bounds);
        (stencil.tables.yarn_nodes, stencil.tables.yarn_ends) = (yarns.nodes.into(), yarns.ends);
        stencil.longest_edge = stencil.tables.rest_states.iter().map(|it| it.longest_edge).fold(0.0, f32::max);
        if let Some(factors) = &factors {
            let mut sums = vec![0.0; topology.pieces.counts.len()];
            for (particle, &area) in factors.mass_areas.iter().enumerate() {
                sums[topology.pieces.of(particle) as usize] += f64::from(area);
            }
            stencil.piece_mass_areas = sums.into_iter().map(|sum| sum as f32).collect();
        }
        Self { factors, ..stencil }
    }

    /// The longest that an edge can be with no thread stretched.
    pub fn max_length(&self, topology: &Topology, edge: usize) -> f32 {
        self.max_lengths.get(edge).copied().unwrap_or(topology.edges[edge].length)
    }

    fn add_patches(&mut self, Patches { starts, words, constraints }: Patches) {
        (self.tables.patch_starts, self.tables.patch_words, self.tables.patch_constraints) =
            (starts, words, constraints);
    }

    /// Particles that are alike in which borders they lie on share their entries.
    fn add_grid(&mut self, topology: &Topology, grid: Grid) {
        self.add_patches(Patches::from_grid(grid));
        let (mut neighbours, mut by_borders) = (Vec::new(), BTreeMap::new());
        let rest_state = |(cell, &position): (UVec2, _)| {
            let borders = [cell, grid.counts - 1 - cell].map(|away| away.cmpeq(UVec2::ZERO).bitmask());
            let (first_neighbour, run_ends) = *by_borders.entry(borders).or_insert_with(|| {
                let neighbour = |step: (i32, i32)| {
                    let step = IVec2::from(step);
                    cell.checked_add_signed(step).filter(|other| other.cmplt(grid.counts).all())?;
                    let offset = step.y * grid.counts.x as i32 + step.x;
                    Some(Neighbour {
                        offset,
                        length: (step.as_vec2() * grid.spacing()).length(),
                        ..Neighbour::default()
                    })
                };
                let adjacent = [(-1, 0), (1, 0), (0, -1), (0, 1)].into_iter().filter_map(neighbour);
                add_runs(
                    &mut neighbours,
                    adjacent,
                    [(-1, -1), (1, 1), (1, -1), (-1, 1)].into_iter().filter_map(neighbour),
                )
            });
            let longest_edge = grid.spacing().length();
            RestState { position, area: grid.area(cell), first_neighbour, run_ends, piece: 0, longest_edge }
        };
        self.tables.rest_states = grid.cells().zip(&topology.positions).map(rest_state).collect::<Vec<_>>().into();
        self.tables.neighbours = neighbours.into();
    }

    fn add_face_mesh(
        &mut self,
        topology: &Topology,
        faces: &FaceMesh,
        woven: &[WovenTriangle],
        factors: Option<&Factors>,
    ) {
        let (positions, spacing) = (&topology.positions, topology.spacing.min_element());
        let adjacency = Adjacency::new(positions.len(), &topology.edges);
        self.max_lengths = max_lengths(topology, &adjacency, woven);
        self.add_patches(Patches::new(positions, &topology.edges, &adjacency, &self.max_lengths));

        let quad_corners = (0..faces.corners.len()).filter(|_| faces.corners_per_face == 4);
        let mut diagonals: Vec<_> =
            quad_corners.map(|it| [it, faces.corner_after(it, 2)].map(|it| faces.particle(it))).collect();
        bucket_sort(&mut diagonals, |&[from, _]| from as u32);
        let (mut diagonals, mut neighbours) = (diagonals.into_iter().peekable(), Vec::new());
        let rest_state = |(particle, weights): (usize, [Vec3; 2])| {
            let position = positions[particle];
            let neighbour = |to: usize| Neighbour { offset: to as i32 - particle as i32, ..Neighbour::default() };
            let adjacent = adjacency.of(particle as u32).iter().map(|&(other, edge)| {
                let [along_u, along_v] = weights.map(|weight| weight.dot(positions[other as usize] - position));
                let length = self.max_lengths[edge as usize].max(MIN_GAUGE_LENGTH * spacing);
                Neighbour { length, along_u, along_v, ..neighbour(other as usize) }
            });
            let across = std::iter::from_fn(|| diagonals.next_if(|[from, _]| *from == particle));
            let area = factors.map_or(&topology.areas, |factors| &factors.mass_areas)[particle];
            // For `sim/cloth/particle_maps.wgsl`.
            neighbours.extend(factors.map(|factors| Neighbour {
                along_u: topology.areas[particle] / area,
                along_v: factors.wind_response[particle],
                ..Neighbour::default()
            }));
            let (first_neighbour, run_ends) = add_runs(&mut neighbours, adjacent, across.map(|[_, to]| neighbour(to)));
            let distance =
                |it: &Neighbour| position.distance(positions[particle.wrapping_add_signed(it.offset as isize)]);
            let longest_edge = neighbours[first_neighbour as usize..].iter().map(distance).fold(0.0, f32::max);
            let piece = topology.pieces.of(particle);
            RestState { position, area, first_neighbour, run_ends, piece, longest_edge }
        };
        let rest_states: Vec<_> = faces.tangent_weights().into_iter().enumerate().map(rest_state).collect();
        (self.tables.rest_states, self.tables.neighbours) = (rest_states.into(), neighbours.into());
    }
}

/// Appends a particle's two runs of neighbours. Returns where they start, and where each ends from there.
fn add_runs(
    neighbours: &mut Vec<Neighbour>,
    adjacent: impl Iterator<Item = Neighbour>,
    diagonal: impl Iterator<Item = Neighbour>,
) -> (u32, [u16; 2]) {
    let first = neighbours.len();
    neighbours.extend(adjacent);
    let adjacent_end = neighbours.len() - first;
    neighbours.extend(diagonal);
    (first as u32, [adjacent_end as u16, (neighbours.len() - first) as u16])
}

fn max_lengths(topology: &Topology, adjacency: &Adjacency, woven: &[WovenTriangle]) -> Vec<f32> {
    let mut lengths: Vec<_> = topology.edges.iter().map(|edge| edge.length).collect();
    for triangle in woven {
        let axes = triangle.axes();
        for [from, to] in [[0, 1], [1, 2], [2, 0]] {
            let mut around = adjacency.of(triangle.particles[from]).iter();
            if let Some(&(_, edge)) = around.find(|(other, _)| *other == triangle.particles[to]) {
                let length = &mut lengths[edge as usize];
                *length = length.max(grain::max_length(triangle.positions[to] - triangle.positions[from], axes));
            }
        }
    }
    lengths
}
