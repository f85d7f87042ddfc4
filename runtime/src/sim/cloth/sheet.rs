//! A cloth's geometry: particles, structural edges and triangles. Nothing here depends on the fabric.

use super::patches::Patches;
use crate::scene::{ClothSpec, Pinning};
use crate::sim::solver::Rows;
use crate::sim::solver::records::VertexSource;
use glam::{UVec2, Vec2, Vec3, uvec2, vec2};

#[derive(Clone, Copy, PartialEq)]
pub struct Grid {
    /// Particles each way.
    pub counts: UVec2,
    pub size: Vec2,
}

impl Grid {
    pub fn of(spec: &ClothSpec) -> Self {
        Self { counts: uvec2(spec.columns, spec.rows), size: vec2(spec.width, spec.height) }
    }

    pub fn spacing(&self) -> Vec2 {
        self.size / (self.counts - 1).as_vec2()
    }

    pub fn cells(&self) -> impl Iterator<Item = UVec2> + Clone + use<> {
        let UVec2 { x: columns, y: rows } = self.counts;
        (0..rows).flat_map(move |row| (0..columns).map(move |column| uvec2(column, row)))
    }

    pub fn index(&self, cell: UVec2) -> u32 {
        cell.y * self.counts.x + cell.x
    }

    /// The extent of fabric that a particle stands for: half as much at a border.
    pub fn extent(&self, cell: UVec2) -> Vec2 {
        let on_border = cell.cmpeq(UVec2::ZERO) | cell.cmpeq(self.counts - 1);
        self.spacing() * Vec2::select(on_border, Vec2::splat(0.5), Vec2::ONE)
    }

    pub fn area(&self, cell: UVec2) -> f32 {
        self.extent(cell).element_product()
    }

    pub fn is_pinned(&self, pinning: Pinning, particle: usize) -> bool {
        let cell = uvec2(particle as u32 % self.counts.x, particle as u32 / self.counts.x);
        let at_a_side = cell.x == 0 || cell.x == self.counts.x - 1;
        match pinning {
            Pinning::TopRow => cell.y == 0,
            Pinning::TopCorners => cell.y == 0 && at_a_side,
            Pinning::LeftEdge => cell.x == 0,
            Pinning::AllCorners => at_a_side && (cell.y == 0 || cell.y == self.counts.y - 1),
            Pinning::None => false,
        }
    }

    fn uv(&self, cell: UVec2) -> Vec2 {
        cell.as_vec2() / (self.counts - 1).as_vec2()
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
    pub grid: Grid,
    pub positions: Vec<Vec3>,
    pub areas: Vec<f32>,
    pub edges: Vec<Edge>,
    pub patches: Patches,
    pub vertices: Rows<VertexSource>,
    pub indices: Rows<u32>,
}

impl Sheet {
    pub fn new(grid: Grid) -> Self {
        let position = |cell| ((grid.uv(cell) - vec2(0.5, 0.0)) * grid.size * vec2(1.0, -1.0)).extend(0.0);
        let positions: Vec<_> = grid.cells().map(position).collect();
        let areas: Vec<_> = grid.cells().map(|cell| grid.area(cell)).collect();
        let mut edges = Vec::with_capacity(2 * positions.len());
        // In this order, colouring them greedily takes four colours.
        for (parity, axis) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let starts = grid.cells().filter(|cell| cell[axis] % 2 == parity && cell[axis] + 1 < grid.counts[axis]);
            edges.extend(starts.map(|cell| Edge {
                ends: [grid.index(cell), grid.index(cell + UVec2::AXES[axis])],
                length: grid.spacing()[axis],
                width: grid.extent(cell)[1 - axis],
            }));
        }
        let vertices = grid.cells().map(|cell| VertexSource { particle: grid.index(cell), uv: grid.uv(cell) });
        let quads = grid.cells().filter(|cell| (*cell + 1).cmplt(grid.counts).all());
        let indices = quads.flat_map(|cell| {
            let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|corner| grid.index(cell + UVec2::from(corner)));
            // Alternating diagonals give folds no favoured direction.
            if cell.element_sum() % 2 == 0 { [a, b, c, a, c, d] } else { [a, b, d, b, c, d] }
        });
        Self {
            grid,
            patches: Patches::new(&positions, &areas, &edges),
            vertices: Rows::new(vertices.collect()),
            indices: Rows::new(indices.collect()),
            positions,
            areas,
            edges,
        }
    }

    pub fn area(&self) -> f32 {
        self.grid.size.element_product()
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
