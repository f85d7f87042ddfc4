//! A body's geometry: particles, structural edges and triangles. Nothing here depends on the fabric.

use super::flesh::{Flesh, Mould};
use super::grid::Grid;
use super::patches::Patches;
use crate::scene::{ClothSpec, Pinning, SoftBodySpec};
use crate::sim::solver::Rows;
use crate::sim::solver::records::VertexSource;
use glam::{Vec2, Vec3};

/// Share of the spacing within which a particle counts as lying on a side of the bounds.
const ON_SIDE: f32 = 0.25;

/// What a sheet is made from. Equal patterns give equal sheets.
#[derive(Clone, PartialEq)]
pub enum Pattern {
    Grid(Grid),
    /// A soft body.
    Mould(Mould),
}

impl Pattern {
    pub fn of(spec: &ClothSpec, solid: Option<&SoftBodySpec>) -> Self {
        solid.map_or_else(|| Self::Grid(Grid::of(spec)), |solid| Self::Mould(Mould::of(solid)))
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
    pub positions: Vec<Vec3>,
    pub areas: Vec<f32>,
    pub edges: Vec<Edge>,
    pub patches: Patches,
    pub vertices: Rows<VertexSource>,
    pub indices: Rows<u32>,
    pub flesh: Option<Flesh>,
}

impl Sheet {
    pub fn new(pattern: Pattern) -> Self {
        match pattern {
            Pattern::Grid(grid) => Self::of_grid(grid),
            Pattern::Mould(mould) => Self::of_mould(mould),
        }
    }

    /// Which particles `pinning` takes: those at the extremes of the bounds.
    pub fn pinned_by(&self, pinning: Pinning) -> Vec<bool> {
        let [low, high] = self.bounds;
        let margin = ON_SIDE * self.spacing.min_element();
        let is_pinned = |at: &Vec3| {
            let (left, right) = (at.x <= low.x + margin, at.x >= high.x - margin);
            let (bottom, top) = (at.y <= low.y + margin, at.y >= high.y - margin);
            match pinning {
                Pinning::TopRow => top,
                Pinning::TopCorners => top && (left || right),
                Pinning::LeftEdge => left,
                Pinning::AllCorners => (top || bottom) && (left || right),
                Pinning::None => false,
            }
        };
        self.positions.iter().map(is_pinned).collect()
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
