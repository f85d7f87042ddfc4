//! An intact rectangular grid of cloth, whose regularity makes it quick to build and small to store.

use crate::deformable::pieces::Pieces;
use crate::deformable::solver::Rows;
use crate::deformable::solver::records::VertexSource;
use crate::deformable::topology::{Edge, Elements, Topology, TopologySource};
use glam::{UVec2, Vec2, uvec2, vec2};
use halyard_scene::ClothSpec;

#[derive(Clone, Copy, PartialEq)]
pub struct Grid {
    /// Columns and rows of particles.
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

    /// The size of the fabric that a particle represents, which is halved at a border.
    pub fn extent(&self, cell: UVec2) -> Vec2 {
        let on_border = cell.cmpeq(UVec2::ZERO) | cell.cmpeq(self.counts - 1);
        self.spacing() * Vec2::select(on_border, Vec2::splat(0.5), Vec2::ONE)
    }

    pub fn area(&self, cell: UVec2) -> f32 {
        self.extent(cell).element_product()
    }

    /// The edge from a particle to the next along an axis.
    pub fn edge(&self, cell: UVec2, axis: usize) -> Edge {
        let ends = [self.index(cell), self.index(cell + UVec2::AXES[axis])];
        Edge { ends, length: self.spacing()[axis], width: self.extent(cell)[1 - axis] }
    }

    /// The particles of each quad, anticlockwise from the diagonal that it is drawn with.
    pub fn quads(self) -> impl Iterator<Item = [u32; 4]> {
        self.cells()
            .filter(move |cell| (*cell + 1).cmplt(self.counts).all())
            .map(move |cell| Self::corners(cell).map(|it| self.index(it)))
    }

    /// Of one quad, in that order.
    pub fn corners(cell: UVec2) -> [UVec2; 4] {
        let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|corner| cell + UVec2::from(corner));
        // Alternating diagonals give folds no favoured direction.
        if cell.element_sum().is_multiple_of(2) { [a, b, c, d] } else { [b, c, d, a] }
    }

    pub fn uv(&self, cell: UVec2) -> Vec2 {
        cell.as_vec2() / (self.counts - 1).as_vec2()
    }
}

impl Topology {
    pub fn from_grid(grid: Grid) -> Self {
        let position = |cell| ((grid.uv(cell) - vec2(0.5, 0.0)) * grid.size * vec2(1.0, -1.0)).extend(0.0);
        let positions: Vec<_> = grid.cells().map(position).collect();
        let areas: Vec<_> = grid.cells().map(|cell| grid.area(cell)).collect();
        let mut edges = Vec::with_capacity(2 * positions.len());
        for (parity, axis) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let starts = grid.cells().filter(|cell| cell[axis] % 2 == parity && cell[axis] + 1 < grid.counts[axis]);
            edges.extend(starts.map(|cell| grid.edge(cell, axis)));
        }
        let vertices = grid.cells().map(|cell| VertexSource::flat(grid.index(cell), grid.uv(cell)));
        let indices = grid.quads().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]);
        let last = position(grid.counts - 1);
        Self {
            source: TopologySource::Grid(grid),
            area: grid.size.element_product(),
            bounds: [positions[0].min(last), positions[0].max(last)],
            spacing: grid.spacing(),
            pieces: Pieces::whole(positions.len(), grid.size.element_product()),
            elements: Elements::Grid(grid),
            is_split: false,
            vertices: Rows::new(vertices.collect()),
            indices: Rows::new(indices.collect()),
            attributes: Default::default(),
            positions,
            areas,
            edges,
        }
    }
}
