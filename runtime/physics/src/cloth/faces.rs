//! Cloth of any shape, as a list of faces: the triangles of a mesh, or the quads of a grid that has been split.

use super::grid::Grid;
use glam::{UVec2, Vec3};
use halyard_geometry::mesh::{Mesh, MeshVertex};
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Corner {
    pub particle: u32,
    /// Into [`Faces::looks`].
    pub look: u32,
}

/// What has become of the fabric around a particle.
#[derive(Clone, Copy, PartialEq)]
pub enum Rim {
    Whole,
    Torn,
    /// With the way from the particle to where the blade passed, at rest.
    Cut(Vec3),
}

/// A particle.
#[derive(Clone, Copy)]
pub struct Knot {
    pub position: Vec3,
    /// Its number before anything was split.
    pub original: u32,
    pub rim: Rim,
    /// It was torn from its pin, and no pin takes it again.
    pub is_loose: bool,
}

/// The side of a face from one corner to the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Side {
    /// The lower particle first.
    pub ends: [u32; 2],
    pub corner: usize,
}

#[derive(Clone)]
pub struct Faces {
    /// Corners to a face: three or four.
    pub order: usize,
    /// Face by face, anticlockwise. A quad is drawn with the diagonal from its first.
    pub corners: Vec<Corner>,
    pub knots: Vec<Knot>,
    pub looks: Arc<[MeshVertex]>,
    /// Sorted, so that those of one edge lie together.
    sides: Vec<Side>,
}

impl Faces {
    pub fn new(order: usize, corners: Vec<Corner>, knots: Vec<Knot>, looks: Arc<[MeshVertex]>) -> Self {
        let mut faces = Self { order, corners, knots, looks, sides: Vec::new() };
        let side = |corner: usize| {
            let [from, to] = [corner, faces.next(corner)].map(|corner| faces.corners[corner].particle);
            Side { ends: [from.min(to), from.max(to)], corner }
        };
        faces.sides = (0..faces.corners.len()).map(side).collect();
        faces.sides.sort_unstable();
        faces
    }

    pub fn of_mesh(mesh: &Mesh) -> Self {
        let corner = |&look: &u32| Corner { particle: mesh.vertices[look as usize].position, look };
        let corners = mesh.triangles.as_flattened().iter().map(corner).collect();
        Self::new(3, corners, whole_knots(&mesh.positions), mesh.vertices.as_slice().into())
    }

    pub fn of_grid(grid: Grid, positions: &[Vec3]) -> Self {
        let look = |cell: UVec2| MeshVertex {
            position: grid.index(cell),
            normal: Vec3::Z,
            tangent: Vec3::X,
            handedness: 1.0,
            uv: grid.uv(cell),
        };
        let corners = grid.quads().flatten().map(|particle| Corner { particle, look: particle }).collect();
        Self::new(4, corners, whole_knots(positions), grid.cells().map(look).collect())
    }

    /// Each face's corners.
    pub fn iter(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let order = self.order;
        (0..self.corners.len()).step_by(order).map(move |first| first..first + order)
    }

    /// For each edge, the sides that lie along it.
    pub fn edges(&self) -> impl Iterator<Item = &[Side]> {
        self.sides.chunk_by(|a, b| a.ends == b.ends)
    }

    /// The corner `steps` further round the same face.
    pub fn onward(&self, corner: usize, steps: usize) -> usize {
        corner - corner % self.order + (corner + steps) % self.order
    }

    pub fn next(&self, corner: usize) -> usize {
        self.onward(corner, 1)
    }

    pub fn previous(&self, corner: usize) -> usize {
        self.onward(corner, self.order - 1)
    }

    /// The corners at a side's ends, in the order of its `ends`.
    pub fn corners_of(&self, side: &Side) -> [usize; 2] {
        let (corner, next) = (side.corner, self.next(side.corner));
        if self.corners[corner].particle == side.ends[0] { [corner, next] } else { [next, corner] }
    }

    pub fn particle(&self, corner: usize) -> usize {
        self.corners[corner].particle as usize
    }

    /// At rest.
    pub fn position(&self, corner: usize) -> Vec3 {
        self.knots[self.particle(corner)].position
    }

    /// The normal of a corner's face, times its area.
    pub fn vector_area(&self, corner: usize) -> Vec3 {
        let [a, b, c, d] = [0, 1, 2, self.order - 1].map(|steps| self.position(self.onward(corner, steps)));
        (c - a).cross(d - b) / 2.0
    }

    /// The corners of the triangles that are drawn.
    pub fn triangles(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        self.iter().flat_map(|face| (face.start + 2..face.end).map(move |last| [face.start, last - 1, last]))
    }

    /// For each particle, two vectors. Their dot products with the rest offset to a neighbour are that neighbour's
    /// weights in a least-squares fit of the surface's two tangents.
    pub fn slopes(&self) -> Vec<[Vec3; 2]> {
        let mut normals = vec![Vec3::ZERO; self.knots.len()];
        for corner in 0..self.corners.len() {
            let (sum, normal) = (&mut normals[self.particle(corner)], self.vector_area(corner));
            // Faces that are folded back, or wound the other way, must not cancel.
            *sum += if sum.dot(normal) < 0.0 { -normal } else { normal };
        }
        let plane = |normal: &Vec3| normal.normalize_or(Vec3::Z).any_orthonormal_pair();
        let planes: Vec<_> = normals.iter().map(plane).collect();
        let mut moments = vec![glam::DVec3::ZERO; self.knots.len()];
        for ends in self.edges().map(|sides| sides[0].ends.map(|end| end as usize)) {
            let apart = self.knots[ends[1]].position - self.knots[ends[0]].position;
            for end in ends {
                let [u, v] = [planes[end].0, planes[end].1].map(|axis| f64::from(axis.dot(apart)));
                moments[end] += glam::dvec3(u * u, u * v, v * v);
            }
        }
        let slope = |((along_u, along_v), moment): ((Vec3, Vec3), glam::DVec3)| {
            // This keeps the fit finite where all the neighbours lie in a line.
            let floor = 1e-5 * (moment.x + moment.z) + 1e-24;
            let [uu, uv, vv] = [moment.x + floor, moment.y, moment.z + floor];
            let [uu, uv, vv] = [uu, uv, vv].map(|entry| (entry / (uu * vv - uv * uv)) as f32);
            [along_u * vv - along_v * uv, along_v * uu - along_u * uv]
        };
        planes.into_iter().zip(moments).map(slope).collect()
    }
}

fn whole_knots(positions: &[Vec3]) -> Vec<Knot> {
    let knot = |(original, &position)| Knot { position, original, rim: Rim::Whole, is_loose: false };
    (0..).zip(positions).map(knot).collect()
}

/// Three numbers from -1 to 1 that look random, and depend on `seed` alone.
pub fn scatter(seed: u32) -> Vec3 {
    let bits = xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes());
    Vec3::from([0, 16, 32].map(|shift| f32::from((bits >> shift) as i16) / 32768.0))
}
