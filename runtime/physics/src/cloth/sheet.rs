//! A body's geometry: particles, structural edges and triangles. Nothing here depends on the fabric.

use super::faces::Faces;
use super::grid::Grid;
use super::patches::Patches;
use super::soft::flesh::{Flesh, Mould};
use crate::solver::records::VertexSource;
use crate::solver::{LONGEST_YARN, Rows};
use glam::{Vec2, Vec3, vec2};
use halyard_geometry::mesh::VertexAttributes;
use halyard_scene::{ClothSpec, MeshSource, Pinning, SoftBodySpec};
use std::sync::Arc;

/// Share of the spacing within which a particle counts as lying on a side of the bounds.
const ON_SIDE: f32 = 0.1;

/// What a sheet is made from. Equal patterns give equal sheets.
#[derive(Clone, PartialEq)]
pub enum Pattern {
    Grid(Grid),
    Mesh(MeshSource),
    /// A soft body.
    Mould(Mould),
}

impl Pattern {
    pub fn of(spec: &ClothSpec, solid: Option<&SoftBodySpec>) -> Self {
        match (solid, &spec.mesh) {
            (Some(solid), _) => Self::Mould(Mould::of(solid)),
            (None, Some(mesh)) => Self::Mesh(mesh.clone()),
            (None, None) => Self::Grid(Grid::of(spec)),
        }
    }
}

/// A structural link.
#[derive(Clone, Copy)]
pub struct Edge {
    pub ends: [u32; 2],
    pub length: f32,
    /// Of the strip of fabric that it stands for.
    pub width: f32,
}

impl Edge {
    /// Over the sum of its ends' inverse masses, for fabric of unit density and stiffness.
    pub fn compliance(&self, inverse_areas: f32) -> f32 {
        self.length / (self.width * inverse_areas)
    }
}

pub struct Sheet {
    pub pattern: Pattern,
    /// The sum of `areas`.
    pub area: f32,
    /// Of `positions`.
    pub bounds: [Vec3; 2],
    /// The sides of the patch of fabric that a typical particle stands for.
    pub spacing: Vec2,
    pub pieces: u32,
    /// Of any cloth but a whole grid.
    pub faces: Option<Faces>,
    /// It has been torn or cut, so it is no longer what its pattern gives.
    pub is_split: bool,
    pub positions: Vec<Vec3>,
    pub areas: Vec<f32>,
    pub edges: Vec<Edge>,
    pub patches: Patches,
    pub vertices: Rows<VertexSource>,
    /// Of the drawn vertices. Only the renderer and the exporter read them.
    pub attributes: Arc<VertexAttributes>,
    pub indices: Rows<u32>,
    pub flesh: Option<Flesh>,
}

impl Sheet {
    pub fn new(pattern: Pattern) -> Self {
        match pattern {
            Pattern::Grid(grid) => Self::of_grid(grid),
            Pattern::Mesh(ref source) => Self::of_mesh(pattern.clone(), source.mesh()),
            Pattern::Mould(mould) => Self::of_mould(mould),
        }
    }

    pub fn whole_grid(&self) -> Option<Grid> {
        match (&self.pattern, &self.faces) {
            (Pattern::Grid(grid), None) => Some(*grid),
            _ => None,
        }
    }

    /// Its right and its up. One that lies flat is seen from above, and one that is edge on from +X.
    pub fn axes(&self) -> [Vec3; 2] {
        let size = self.bounds[1] - self.bounds[0];
        match size.to_array().map(|extent| extent < 0.1 * size.z) {
            [_, true, _] if size.y <= size.x => [Vec3::X, Vec3::NEG_Z],
            [true, _, _] => [Vec3::NEG_Z, Vec3::Y],
            _ => [Vec3::X, Vec3::Y],
        }
    }

    /// Which particles `pinning` takes: those on a side of the bounds, or nearest to a corner of them.
    pub fn pinned_by(&self, pinning: Pinning) -> Vec<bool> {
        let [right, up] = self.axes();
        let seen = |at: Vec3| vec2(at.dot(right), at.dot(up));
        let [first, second] = self.bounds.map(seen);
        let (low, high) = (first.min(second), first.max(second));
        let corners = [vec2(low.x, high.y), high, low, vec2(high.x, low.y)];
        // A point, and the axes along which the distance from it counts.
        let places = match pinning {
            Pinning::TopRow => vec![(high, Vec2::Y)],
            Pinning::LeftEdge => vec![(low, Vec2::X)],
            Pinning::TopCorners => corners[..2].iter().map(|&corner| (corner, Vec2::ONE)).collect(),
            Pinning::AllCorners => corners.iter().map(|&corner| (corner, Vec2::ONE)).collect(),
            Pinning::None => Vec::new(),
        };
        let mut pinned = vec![false; self.positions.len()];
        for (place, axes) in places {
            let distances = self.positions.iter().map(|&at| ((seen(at) - place) * axes).length());
            let reach = distances.clone().fold(f32::MAX, f32::min) + ON_SIDE * self.spacing.min_element();
            pinned.iter_mut().zip(distances).for_each(|(pinned, distance)| *pinned |= distance <= reach);
        }
        pinned
    }

    /// Its grid, if its rows and columns are solved as whole yarns. Tearing needs each link on its own.
    pub fn yarns(&self, can_tear: bool) -> Option<Grid> {
        self.whole_grid().filter(|grid| !can_tear && grid.counts.max_element() <= LONGEST_YARN)
    }

    pub fn is_loose(&self, particle: usize) -> bool {
        self.faces.as_ref().is_some_and(|faces| faces.knots[particle].is_loose)
    }
}

/// The edges that meet at each particle.
pub struct Adjacency {
    starts: Vec<u32>,
    /// The other end, and the edge.
    entries: Vec<(u32, u32)>,
}

impl Adjacency {
    pub fn new(particles: usize, edges: &[Edge]) -> Self {
        let mut starts = vec![0; particles + 1];
        edges.iter().flat_map(|edge| edge.ends).for_each(|end| starts[end as usize] += 1);
        for particle in 0..particles {
            starts[particle + 1] += starts[particle];
        }
        let mut entries = vec![(0, 0); 2 * edges.len()];
        for (index, &Edge { ends: [first, second], .. }) in edges.iter().enumerate().rev() {
            for (end, other) in [(first, second), (second, first)] {
                starts[end as usize] -= 1;
                entries[starts[end as usize] as usize] = (other, index as u32);
            }
        }
        Self { starts, entries }
    }

    pub fn of(&self, particle: u32) -> &[(u32, u32)] {
        &self.entries[self.starts[particle as usize] as usize..self.starts[particle as usize + 1] as usize]
    }
}
