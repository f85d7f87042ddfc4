//! A soft body's tetrahedral mesh, as `sim/soft_body/tetrahedra.wgsl` reads it, and the surface that is embedded in it.
//! Nothing here depends on the material.

use crate::deformable::cloth::patches::Patches;
use crate::deformable::solver::Rows;
use crate::deformable::solver::records::{Neighbour, RestState, SkinVertex, Tet};
use crate::deformable::topology::{Elements, Topology, TopologySource};
use glam::{Mat3, Vec2, Vec3};
use halyard_core::UnionFind;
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
    pub tets: Rows<Tet>,
    pub skin_vertices: Rows<SkinVertex>,
    pub rest_states: Rows<RestState>,
    pub neighbours: Rows<Neighbour>,
    pub boundary: Vec<[u32; 3]>,
    /// The skin's triangles for each part of the authored mesh, which is coarser.
    pub parts: Vec<Range<u32>>,
    /// With these as [a, b], every vibration has ω² ≤ (2 μ a + λ b) / density, for the Lamé parameters μ and λ.
    pub frequency_bounds: [f32; 2],
}

/// A tetrahedron's volume, and the gradients of its corners' barycentric weights.
fn volume_and_gradients(positions: &[Vec3], corners: [u32; 4]) -> (f32, [Vec3; 4]) {
    let [first, others @ ..] = corners.map(|corner| positions[corner as usize]);
    let [a, b, c] = others.map(|other| other - first);
    let determinant = a.cross(b).dot(c);
    let [second, third, fourth] = [b.cross(c), c.cross(a), a.cross(b)].map(|side| side / determinant);
    (determinant / 6.0, [-(second + third + fourth), second, third, fourth])
}

/// Sums over the tetrahedra around one particle, each weighted by its volume.
#[derive(Clone, Default)]
struct Node {
    volume: f32,
    frequency_bounds: Vec2,
    /// By particle, this one first. Its own gradients sum to its outward area.
    gradients: Vec<(u32, Vec3)>,
    on_surface: Vec<u32>,
}

fn nodes_of(tet_mesh: &TetMesh) -> Vec<Node> {
    let node = |own| Node { gradients: vec![(own, Vec3::ZERO)], ..Node::default() };
    let mut nodes: Vec<_> = (0..tet_mesh.positions.len() as u32).map(node).collect();
    for &corners in &tet_mesh.tets {
        let (volume, gradients) = volume_and_gradients(&tet_mesh.positions, corners);
        let gradient_matrix: Mat3 = gradients.iter().map(|&g| Mat3::from_cols(g * g.x, g * g.y, g * g.z)).sum();
        // The Frobenius norm bounds the largest eigenvalue, and a corner has a quarter of the tetrahedron's mass.
        let norm = gradient_matrix.to_cols_array().iter().map(|entry| entry * entry).sum::<f32>().sqrt();
        let frequency_bounds = 4.0 * Vec2::new(norm, gradient_matrix.diagonal().element_sum());
        for own in corners {
            let node = &mut nodes[own as usize];
            node.volume += volume;
            node.frequency_bounds += frequency_bounds * volume;
            for (other, gradient) in corners.into_iter().zip(gradients) {
                match node.gradients.iter_mut().find(|(known, _)| *known == other) {
                    Some((_, sum)) => *sum += gradient * volume,
                    None => node.gradients.push((other, gradient * volume)),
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
    neighbours.extend(node.gradients.iter().map(|&(other, sum)| {
        let [length, along_u, along_v] = (sum / if other as usize == own { volume } else { node.volume }).to_array();
        Neighbour { offset: offset(other), length, along_u, along_v, ..Neighbour::default() }
    }));
    let length = |other: u32| positions[own].distance(positions[other as usize]);
    neighbours.extend(node.on_surface.iter().map(|&other| Neighbour {
        offset: offset(other),
        length: length(other),
        ..Neighbour::default()
    }));
    let end = (neighbours.len() - first) as u16;
    RestState {
        position: positions[own],
        area: volume,
        first_neighbour: first as u32,
        bend_ends: [node.gradients.len() as u16, end],
        shear_end: end.into(),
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

fn count_pieces(tet_mesh: &TetMesh) -> u32 {
    let mut groups = UnionFind::new(tet_mesh.positions.len());
    for [first, others @ ..] in &tet_mesh.tets {
        others.iter().for_each(|&other| groups.union(*first as usize, other as usize));
    }
    (0..tet_mesh.positions.len()).filter(|&particle| groups.find(particle) == particle).count() as u32
}

impl Topology {
    /// Its `areas` are volumes, and it has no distance constraints.
    pub fn from_tet_source(source: FemMeshSource) -> Self {
        let mesh =
            Mesh::of_shape(&source.shape, source.cell_size / SoftBodySpec::SURFACE_EDGES_PER_CELL).unwrap_or_default();
        let tet_mesh = TetMesh::fill(&mesh, source.cell_size);
        let nodes = nodes_of(&tet_mesh);
        // The tetrahedra only approximate the shape, so their volumes are scaled to add up to its true volume.
        let volume = mesh.volume().abs();
        let scale = (f64::from(volume) / nodes.iter().map(|node| f64::from(node.volume)).sum::<f64>()) as f32;
        let volumes: Vec<_> = nodes.iter().map(|node| node.volume * scale).collect();

        let tet = |&corners: &[u32; 4]| {
            let (volume, [_, gradient_1, gradient_2, gradient_3]) = volume_and_gradients(&tet_mesh.positions, corners);
            let volume_ratios = corners.map(|corner| 4.0 * volume / nodes[corner as usize].volume);
            Tet {
                corners,
                volume_ratios,
                gradient_1,
                volume: 4.0 * volume * scale,
                gradient_2,
                gradient_3,
                ..Tet::default()
            }
        };
        let mut neighbours = Vec::new();
        let rest = |(own, node)| add_neighbours(own, node, &tet_mesh.positions, volumes[own], &mut neighbours);
        let fem_mesh = FemMesh {
            tets: Rows::new(tet_mesh.tets.iter().map(tet).collect()),
            skin_vertices: skin_of(&mesh, &tet_mesh).into(),
            rest_states: Rows::new(nodes.iter().enumerate().map(rest).collect()),
            neighbours: neighbours.into(),
            boundary: tet_mesh.boundary.clone(),
            parts: mesh.parts.iter().map(|part| part.triangles.clone()).collect(),
            frequency_bounds: nodes
                .iter()
                .map(|node| node.frequency_bounds / node.volume)
                .fold(Vec2::ZERO, Vec2::max)
                .into(),
        };
        Self {
            area: volume,
            bounds: mesh.bounds(),
            spacing: Vec2::splat(source.cell_size),
            pieces: count_pieces(&tet_mesh),
            source: TopologySource::SoftBody(source),
            positions: tet_mesh.positions,
            areas: volumes,
            edges: Vec::new(),
            patches: Patches::default(),
            vertices: Rows::default(),
            attributes: mesh.attributes.clone(),
            indices: Rows::new(mesh.triangles.concat()),
            is_split: false,
            elements: Elements::Tetrahedra(fem_mesh),
        }
    }
}
