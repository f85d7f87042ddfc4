//! A soft body's topology: its cells, the tetrahedra that they are made of, and the surface that is embedded in those.
//! Nothing here depends on the material.

use super::cells::{Cells, volume_and_derivatives};
use crate::deformable::pieces::Pieces;
use crate::deformable::solver::records::{Cell, Neighbour, RestState, SkinVertex};
use crate::deformable::solver::{ElementTables, Rows};
use crate::deformable::topology::{Elements, Topology, TopologySource};
use glam::{Vec2, Vec3};
use halyard_core::digest::Digest;
use halyard_geometry::mesh::{Mesh, TetMesh};
use halyard_scene::{Shape, SoftBodySpec};
use std::ops::Range;

#[derive(Clone, PartialEq)]
pub struct FemMeshSource {
    shape: Shape,
    cell_size: f32,
}

impl FemMeshSource {
    pub fn of(spec: &SoftBodySpec) -> Self {
        Self { shape: spec.shape.clone(), cell_size: spec.cell_size() }
    }

    /// The same for equal sources, and seldom for others.
    pub fn digest(&self) -> Digest {
        self.shape.bounds().into_iter().flatten().fold(Digest::default().numbers([self.cell_size]), Digest::vector)
    }
}

pub struct FemMesh {
    pub tables: ElementTables,
    pub tets: Vec<[u32; 4]>,
    pub boundary: Vec<[u32; 3]>,
    /// The skin's triangles for each part of the authored mesh, which is coarser.
    pub parts: Vec<Range<u32>>,
    /// As in [`Cells`].
    pub frequency_bounds: [f32; 2],
}

/// Sums over the tetrahedra around one particle, each weighted by its volume.
#[derive(Clone, Default)]
struct Node {
    volume: f32,
    /// By particle, this one first. Its own gradients sum to its outward area.
    gradients: Vec<(u32, Vec3)>,
    on_surface: Vec<u32>,
}

fn nodes_of(tet_mesh: &TetMesh) -> Vec<Node> {
    let node = |own| Node { gradients: vec![(own, Vec3::ZERO)], ..Node::default() };
    let mut nodes: Vec<_> = (0..tet_mesh.positions.len() as u32).map(node).collect();
    for &corners in &tet_mesh.tets {
        let (volume, derivatives) = volume_and_derivatives(corners.map(|corner| tet_mesh.positions[corner as usize]));
        for own in corners {
            let node = &mut nodes[own as usize];
            node.volume += volume;
            for (other, derivative) in corners.into_iter().zip(derivatives) {
                match node.gradients.iter_mut().find(|(known, _)| *known == other) {
                    Some((_, sum)) => *sum += derivative,
                    None => node.gradients.push((other, derivative)),
                }
            }
        }
    }
    for &[a, b, c] in &tet_mesh.boundary {
        for (own, other) in [(a, b), (b, c), (c, a)] {
            let known = &mut nodes[own as usize].on_surface;
            if !known.contains(&other) {
                known.push(other);
            }
        }
    }
    nodes
}

fn add_neighbours(
    own: usize,
    node: &Node,
    positions: &[Vec3],
    volume: f32,
    neighbours: &mut Vec<Neighbour>,
) -> RestState {
    let first = neighbours.len();
    let offset = |other: u32| other as i32 - own as i32;
    let length = |other: u32| positions[own].distance(positions[other as usize]);
    neighbours.extend(node.on_surface.iter().map(|&other| Neighbour {
        offset: offset(other),
        length: length(other),
        ..Neighbour::default()
    }));
    neighbours.extend(node.gradients.iter().map(|&(other, sum)| {
        let [length, along_u, along_v] = (sum / if other as usize == own { volume } else { node.volume }).to_array();
        Neighbour { offset: offset(other), length, along_u, along_v }
    }));
    RestState {
        position: positions[own],
        area: volume,
        first_neighbour: first as u32,
        run_ends: [node.on_surface.len() as u16, (neighbours.len() - first) as u16],
        piece: 0,
        longest_edge: node.on_surface.iter().map(|&other| length(other)).fold(0.0, f32::max),
    }
}

fn skin_of(mesh: &Mesh, tet_mesh: &TetMesh) -> Vec<SkinVertex> {
    let skin = mesh.vertices.iter().map(|vertex| {
        let (cell, [_, weights @ ..]) = tet_mesh.embedding[vertex.position as usize];
        SkinVertex {
            corners: tet_mesh.tets[cell as usize],
            weights: weights.into(),
            handedness: vertex.handedness,
            normal: vertex.normal,
            u: vertex.uv.x,
            tangent: vertex.tangent,
            v: vertex.uv.y,
        }
    });
    skin.collect()
}

impl Topology {
    /// Its `areas` are volumes, and it has no `edges`.
    pub fn from_tet_source(source: FemMeshSource) -> Self {
        let mesh =
            Mesh::of_shape(&source.shape, source.cell_size / SoftBodySpec::SURFACE_EDGES_PER_CELL).unwrap_or_default();
        let tet_mesh = TetMesh::fill(&mesh, source.cell_size);
        let Cells { list, mut volumes, frequency_bounds } = Cells::of(&tet_mesh);
        // The cells only approximate the shape, so their volumes are scaled to add up to its true volume.
        let volume = if let Shape::Mesh(source) = &source.shape { source.solid_volume() } else { mesh.volume().abs() };
        let scale = (f64::from(volume) / volumes.iter().copied().map(f64::from).sum::<f64>()) as f32;
        volumes.iter_mut().for_each(|volume| *volume *= scale);
        let pieces = Pieces::new(&volumes, list.iter().flat_map(|cell| cell.corners.map(|it| [it, cell.corners[0]])));

        let mut neighbours = Vec::new();
        let rest = |(own, node)| RestState {
            piece: pieces.of(own),
            ..add_neighbours(own, node, &tet_mesh.positions, volumes[own], &mut neighbours)
        };
        let tables = ElementTables {
            cells: Rows::new(list.into_iter().map(|cell| Cell { volume: cell.volume * scale, ..cell }).collect()),
            skin_vertices: skin_of(&mesh, &tet_mesh).into(),
            rest_states: Rows::new(nodes_of(&tet_mesh).iter().enumerate().map(rest).collect()),
            neighbours: neighbours.into(),
            ..ElementTables::default()
        };
        let parts = mesh.parts.iter().map(|part| part.triangles.clone()).collect();
        let fem_mesh = FemMesh { tables, tets: tet_mesh.tets, boundary: tet_mesh.boundary, parts, frequency_bounds };
        Self {
            area: volume,
            bounds: mesh.bounds(),
            spacing: Vec2::splat(source.cell_size),
            pieces,
            source: TopologySource::SoftBody(source),
            positions: tet_mesh.positions,
            areas: volumes,
            edges: Vec::new(),
            vertices: Rows::default(),
            attributes: mesh.attributes.clone(),
            indices: Rows::new(mesh.triangles.concat()),
            is_split: false,
            elements: Elements::Tetrahedra(fem_mesh),
        }
    }
}
