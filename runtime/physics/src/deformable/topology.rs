//! What is derived from a body's shape: particles at rest, edges and triangles. Nothing here depends on the material.
//! A topology is immutable, and is shared between bodies and snapshots. A tear or a cut makes a new one.

use super::cloth::face_mesh::FaceMesh;
use super::cloth::grid::Grid;
use super::pieces::Pieces;
use super::soft_body::fem_mesh::{FemMesh, FemMeshSource};
use super::solver::Rows;
use super::solver::records::VertexSource;
use super::spec::Spec;
use glam::{Vec2, Vec3, vec2};
use halyard_geometry::mesh::{VertexAttributes, points_holding};
use halyard_scene::{ClothSpec, MeshSource, Panel, PinBox, Pinning};
use std::cell::LazyCell;
use std::sync::Arc;

/// A particle within this fraction of the spacing from a side of the bounds counts as lying on it.
const PIN_TOLERANCE: f32 = 0.1;

/// What a topology is built from. Equal sources give equal topologies.
#[derive(Clone, PartialEq)]
pub enum TopologySource {
    Grid(Grid),
    Mesh(MeshSource),
    Panel(Panel),
    SoftBody(FemMeshSource),
}

impl TopologySource {
    pub fn of(spec: Spec) -> Self {
        match spec {
            Spec::Cloth(ClothSpec { mesh: Some(mesh), .. }) => Self::Mesh(mesh.clone()),
            Spec::Cloth(spec) => spec.panel().map_or_else(|| Self::Grid(Grid::of(spec)), Self::Panel),
            Spec::SoftBody(spec) => Self::SoftBody(FemMeshSource::of(spec)),
        }
    }
}

/// An edge of cloth.
#[derive(Clone, Copy)]
pub struct Edge {
    pub ends: [u32; 2],
    pub length: f32,
    /// Of the strip of fabric that it represents.
    pub width: f32,
}

impl Edge {
    /// Its compliance over the sum of its ends' inverse masses, for fabric of unit density and stiffness.
    pub fn compliance(&self, inverse_areas: f32) -> f32 {
        self.length / (self.width * inverse_areas)
    }
}

/// What a body's particles are the corners of.
pub enum Elements {
    /// Cloth that is an intact grid, whose faces are implicit.
    Grid(Grid),
    /// Any other cloth.
    Faces(FaceMesh),
    Tetrahedra(FemMesh),
}

pub struct Topology {
    pub source: TopologySource,
    /// The sum of `areas`. Both are volumes in a soft body, so that times the density they are always masses.
    pub area: f32,
    /// Of `positions`.
    pub bounds: [Vec3; 2],
    /// The size of the fabric that a typical particle represents, or a soft body's cell size.
    pub spacing: Vec2,
    pub pieces: Pieces,
    pub elements: Elements,
    /// It has been torn or cut, so it is no longer what its source gives.
    pub is_split: bool,
    pub positions: Vec<Vec3>,
    pub areas: Vec<f32>,
    /// These two are empty in a soft body.
    pub edges: Vec<Edge>,
    pub vertices: Rows<VertexSource>,
    /// Of the drawn vertices. Only the renderer and the exporter read them.
    pub attributes: Arc<VertexAttributes>,
    pub indices: Rows<u32>,
}

impl Topology {
    pub fn new(source: TopologySource) -> Self {
        match source {
            TopologySource::Grid(grid) => Self::from_grid(grid),
            TopologySource::Mesh(ref mesh) => Self::from_mesh(source.clone(), mesh.mesh()),
            TopologySource::Panel(ref panel) => Self::from_mesh(source.clone(), &panel.mesh()),
            TopologySource::SoftBody(source) => Self::from_tet_source(source),
        }
    }

    pub fn intact_grid(&self) -> Option<Grid> {
        if let Elements::Grid(grid) = self.elements { Some(grid) } else { None }
    }

    pub fn face_mesh(&self) -> Option<&FaceMesh> {
        if let Elements::Faces(faces) = &self.elements { Some(faces) } else { None }
    }

    pub fn fem_mesh(&self) -> Option<&FemMesh> {
        if let Elements::Tetrahedra(mesh) = &self.elements { Some(mesh) } else { None }
    }

    /// Of a particle.
    pub fn mean_area(&self) -> f32 {
        self.area / self.positions.len() as f32
    }

    /// The triangles that collide, as indices of particles.
    pub fn surface_triangles(&self) -> Vec<[u32; 3]> {
        let particle = |vertex: u32| self.vertices[vertex as usize].particle;
        match self.fem_mesh() {
            Some(mesh) => mesh.boundary.clone(),
            None => self.indices.as_chunks().0.iter().map(|corners| corners.map(particle)).collect(),
        }
    }

    /// To a point of the rest pose.
    pub fn nearest_particle(&self, point: Vec3) -> Option<usize> {
        let distances = self.positions.iter().map(|position| position.distance_squared(point));
        Some(distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?.0)
    }

    /// Its right and up directions. A body that lies flat is seen from above, and one that is edge on from +X.
    pub fn axes(&self) -> [Vec3; 2] {
        let size = self.bounds[1] - self.bounds[0];
        match size.to_array().map(|extent| extent < 0.1 * size.z) {
            [_, true, _] if size.y <= size.x => [Vec3::X, Vec3::NEG_Z],
            [true, _, _] => [Vec3::NEG_Z, Vec3::Y],
            _ => [Vec3::X, Vec3::Y],
        }
    }

    /// Which particles `pinning` selects: those on a side of the bounds, or nearest to a corner of them.
    pub fn pinned_by(&self, pinning: Pinning) -> Vec<bool> {
        if let TopologySource::Panel(panel) = &self.source {
            return pinning.on_panel(panel, &self.positions);
        }
        let [right, up] = self.axes();
        let project = |at: Vec3| vec2(at.dot(right), at.dot(up));
        let [first, second] = self.bounds.map(project);
        let (lower, upper) = (first.min(second), first.max(second));
        let corners = [vec2(lower.x, upper.y), upper, lower, vec2(upper.x, lower.y)];
        // A point, and the axes along which the distance from it counts.
        let places = match pinning {
            Pinning::TopRow => vec![(upper, Vec2::Y)],
            Pinning::LeftEdge => vec![(lower, Vec2::X)],
            Pinning::TopCorners => corners[..2].iter().map(|&corner| (corner, Vec2::ONE)).collect(),
            Pinning::AllCorners => corners.iter().map(|&corner| (corner, Vec2::ONE)).collect(),
            Pinning::None => Vec::new(),
        };
        let mut pinned = vec![false; self.positions.len()];
        for (place, axes) in places {
            let distances = self.positions.iter().map(|&at| ((project(at) - place) * axes).length());
            let max_distance = distances.clone().fold(f32::MAX, f32::min) + PIN_TOLERANCE * self.spacing.min_element();
            pinned.iter_mut().zip(distances).for_each(|(pinned, distance)| *pinned |= distance <= max_distance);
        }
        pinned
    }

    /// For each box, whether it holds each particle.
    pub fn held_by(&self, boxes: &[PinBox]) -> Vec<Vec<bool>> {
        let triangles = LazyCell::new(|| self.surface_triangles());
        let held = |pins: &PinBox| match self.fem_mesh() {
            Some(mesh) => points_holding(pins.bounds(), &self.positions, &mesh.tets),
            None => points_holding(pins.bounds(), &self.positions, &triangles),
        };
        boxes.iter().map(held).collect()
    }

    pub fn is_torn_from_pin(&self, particle: usize) -> bool {
        self.face_mesh().is_some_and(|faces| faces.rest_particles[particle].is_torn_from_pin)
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
