//! A soft body's geometry, as `sim/solid.wgsl` reads it: cells, the links of each particle, and the skin that they
//! carry. Nothing here depends on the material.

use crate::cloth::patches::Patches;
use crate::cloth::sheet::{Pattern, Sheet};
use crate::solver::Rows;
use crate::solver::records::{Cell, Link, Padded, Rest, SkinVertex};
use glam::{Mat3, Vec2, Vec3};
use halyard_core::UnionFind;
use halyard_core::digest::Digest;
use halyard_geometry::mesh::{Mesh, TetMesh};
use halyard_scene::{Shape, SoftBodySpec};
use std::ops::Range;

#[derive(Clone, PartialEq)]
pub struct Mould {
    shape: Shape,
    cell_size: f32,
}

impl Mould {
    pub fn of(spec: &SoftBodySpec) -> Self {
        Self { shape: spec.shape.clone(), cell_size: spec.cell_size() }
    }

    /// The same for equal moulds, and seldom for others.
    pub fn digest(&self) -> Digest {
        self.shape.bounds().into_iter().flatten().fold(Digest::default().numbers([self.cell_size]), Digest::vector)
    }
}

pub struct Flesh {
    pub cells: Rows<Cell>,
    pub skins: Rows<SkinVertex>,
    pub rests: Rows<Rest>,
    pub links: Rows<Link>,
    pub boundary: Vec<[u32; 3]>,
    /// The skin's triangles for each part of its mesh, which has fewer.
    pub parts: Vec<Range<u32>>,
    /// No vibration's angular frequency, squared, is above twice the shear modulus times the first of these plus
    /// Lamé's other modulus times the second, over the density.
    pub quickness: [f32; 2],
}

/// A cell's volume, and the gradients of its corners' barycentric weights.
fn measure(positions: &[Vec3], corners: [u32; 4]) -> (f32, [Vec3; 4]) {
    let [first, others @ ..] = corners.map(|corner| positions[corner as usize]);
    let [a, b, c] = others.map(|other| other - first);
    let determinant = a.cross(b).dot(c);
    let [second, third, fourth] = [b.cross(c), c.cross(a), a.cross(b)].map(|side| side / determinant);
    (determinant / 6.0, [-(second + third + fourth), second, third, fourth])
}

/// What the cells around one particle add up to, each weighted by its volume.
#[derive(Clone, Default)]
struct Node {
    volume: f32,
    quickness: Vec2,
    /// By particle, this one first. Its own gradients sum to its outward area.
    gradients: Vec<(u32, Vec3)>,
    on_surface: Vec<u32>,
}

fn nodes_of(lattice: &TetMesh) -> Vec<Node> {
    let node = |own| Node { gradients: vec![(own, Vec3::ZERO)], ..Node::default() };
    let mut nodes: Vec<_> = (0..lattice.positions.len() as u32).map(node).collect();
    for &corners in &lattice.tets {
        let (volume, gradients) = measure(&lattice.positions, corners);
        let spread: Mat3 = gradients.iter().map(|&g| Mat3::from_cols(g * g.x, g * g.y, g * g.z)).sum();
        // The norm of this matrix bounds its greatest eigenvalue, and a corner has a quarter of the cell's mass.
        let norm = spread.to_cols_array().iter().map(|entry| entry * entry).sum::<f32>().sqrt();
        let quickness = 4.0 * Vec2::new(norm, spread.diagonal().element_sum());
        for own in corners {
            let node = &mut nodes[own as usize];
            node.volume += volume;
            node.quickness += quickness * volume;
            for (other, gradient) in corners.into_iter().zip(gradients) {
                match node.gradients.iter_mut().find(|(known, _)| *known == other) {
                    Some((_, sum)) => *sum += gradient * volume,
                    None => node.gradients.push((other, gradient * volume)),
                }
            }
        }
    }
    for &[a, b, c] in &lattice.boundary {
        for (own, other) in [(a, b), (b, c), (c, a)] {
            let known = &mut nodes[own as usize].on_surface;
            if !known.contains(&other) {
                known.push(other);
            }
        }
    }
    nodes
}

fn add_links(own: usize, node: &Node, positions: &[Vec3], volume: f32, links: &mut Vec<Link>) -> Rest {
    let first = links.len();
    let offset = |other: u32| other as i32 - own as i32;
    links.extend(node.gradients.iter().map(|&(other, sum)| {
        let [length, along_u, along_v] = (sum / if other as usize == own { volume } else { node.volume }).to_array();
        Link { offset: offset(other), length, along_u, along_v, ..Link::default() }
    }));
    let length = |other: u32| positions[own].distance(positions[other as usize]);
    links.extend(node.on_surface.iter().map(|&other| Link {
        offset: offset(other),
        length: length(other),
        ..Link::default()
    }));
    let end = (links.len() - first) as u16;
    Rest {
        position: positions[own],
        area: volume,
        first_link: first as u32,
        run_ends: [node.gradients.len() as u16, end, end, 0],
        longest_edge: node.on_surface.iter().map(|&other| length(other)).fold(0.0, f32::max),
    }
}

fn skin_of(mesh: &Mesh, lattice: &TetMesh) -> Vec<SkinVertex> {
    let skin = mesh.vertices.iter().map(|vertex| {
        let (cell, [_, weights @ ..]) = lattice.embedding[vertex.position as usize];
        SkinVertex {
            corners: lattice.tets[cell as usize],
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

fn count_pieces(lattice: &TetMesh) -> u32 {
    let mut groups = UnionFind::new(lattice.positions.len());
    for [first, others @ ..] in &lattice.tets {
        others.iter().for_each(|&other| groups.union(*first as usize, other as usize));
    }
    (0..lattice.positions.len()).filter(|&particle| groups.find(particle) == particle).count() as u32
}

impl Sheet {
    /// Its `areas` are volumes, and it has no structural links.
    pub fn of_mould(mould: Mould) -> Self {
        let mesh =
            Mesh::of_shape(&mould.shape, mould.cell_size / SoftBodySpec::SURFACE_EDGES_PER_CELL).unwrap_or_default();
        let lattice = TetMesh::fill(&mesh, mould.cell_size);
        let nodes = nodes_of(&lattice);
        // The cells only approach the shape, so they share out its true volume.
        let volume = mesh.volume().abs();
        let scale = (f64::from(volume) / nodes.iter().map(|node| f64::from(node.volume)).sum::<f64>()) as f32;
        let volumes: Vec<_> = nodes.iter().map(|node| node.volume * scale).collect();

        let cell = |&corners: &[u32; 4]| {
            let (volume, [_, gradients @ ..]) = measure(&lattice.positions, corners);
            let shares = corners.map(|corner| 4.0 * volume / nodes[corner as usize].volume);
            Cell { corners, shares, gradients: gradients.map(|gradient| Padded(gradient, 4.0 * volume * scale)) }
        };
        let mut links = Vec::new();
        let rest = |(own, node)| add_links(own, node, &lattice.positions, volumes[own], &mut links);
        let flesh = Flesh {
            cells: Rows::new(lattice.tets.iter().map(cell).collect()),
            skins: skin_of(&mesh, &lattice).into(),
            rests: Rows::new(nodes.iter().enumerate().map(rest).collect()),
            links: links.into(),
            boundary: lattice.boundary.clone(),
            parts: mesh.parts.iter().map(|part| part.triangles.clone()).collect(),
            quickness: nodes.iter().map(|node| node.quickness / node.volume).fold(Vec2::ZERO, Vec2::max).into(),
        };
        Self {
            area: volume,
            bounds: mesh.bounds(),
            spacing: Vec2::splat(mould.cell_size),
            pieces: count_pieces(&lattice),
            pattern: Pattern::Mould(mould),
            positions: lattice.positions,
            areas: volumes,
            edges: Vec::new(),
            patches: Patches::default(),
            vertices: Rows::default(),
            attributes: mesh.attributes.clone(),
            indices: Rows::new(mesh.triangles.concat()),
            faces: None,
            is_split: false,
            flesh: Some(flesh),
        }
    }
}
