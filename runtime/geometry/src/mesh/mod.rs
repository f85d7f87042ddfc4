//! Triangle meshes: import, repair, subdivision and tetrahedral meshing.
//!
//! The same bytes give the same mesh, bit for bit, on every platform.

mod attributes;
mod border;
mod closest;
mod holding;
mod import;
mod parts;
mod repair;
mod source;
mod subdivision;
pub(crate) mod surface;
mod tet_mesh;
mod winding;
mod winding_number;

pub use attributes::VertexAttributes;
pub use border::BorderEdge;
pub use closest::{ClosestPoint, TriangleBvh};
pub use holding::points_holding;
pub use import::{embedded_image, import, import_model};
pub use parts::{DrawnPart, Filter, MeshMaterial, MeshPart, Sampler, Samplers, Wrap};
pub use source::{Imported, MeshSource, UpAxis};
pub use tet_mesh::{Cube, TetMesh};
pub(crate) use winding_number::WindingNumber;

use glam::{DVec3, Vec2, Vec3};
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// Welded, scaled and Y up. Every one is used.
    pub positions: Vec<Vec3>,
    /// Split at UV seams, hard normals and changes of colour.
    pub vertices: Vec<MeshVertex>,
    pub attributes: Arc<VertexAttributes>,
    /// Indices into `vertices`. None is degenerate or repeated. Winding is anticlockwise, and consistent if orientable.
    pub triangles: Vec<[u32; 3]>,
    /// Consecutive ranges that cover the triangles. Empty if the file has no materials.
    pub parts: Vec<MeshPart>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MeshVertex {
    pub position: u32,
    pub normal: Vec3,
    /// The direction of increasing u in the normal map.
    pub tangent: Vec3,
    /// `normal.cross(tangent) * handedness` points up the texture, as in glTF.
    pub handedness: f32,
    /// v runs down, as in glTF.
    pub uv: Vec2,
}

impl Mesh {
    /// The triangles, as indices into `positions`.
    pub fn faces(&self) -> impl Iterator<Item = [u32; 3]> + '_ {
        self.triangles.iter().map(|triangle| triangle.map(|vertex| self.vertices[vertex as usize].position))
    }

    /// Whether the two are equal apart from their materials.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        let later_parts = |mesh: &Self| Vec::from_iter(mesh.parts.iter().skip(1).map(|part| part.triangles.start));
        (&self.positions, &self.vertices, &self.triangles) == (&other.positions, &other.vertices, &other.triangles)
            && self.attributes == other.attributes
            && later_parts(self) == later_parts(other)
    }

    pub fn area(&self) -> f32 {
        (self.corners().map(|[a, b, c]| (b - a).cross(c - a).length()).sum::<f64>() / 2.0) as f32
    }

    /// Meaningful only for a closed mesh.
    pub fn volume(&self) -> f32 {
        let apex = self.positions.first().map_or(DVec3::ZERO, |position| position.as_dvec3());
        (self.corners().map(|[a, b, c]| (b - a).cross(c - a).dot(a - apex)).sum::<f64>() / 6.0) as f32
    }

    /// The minimum and maximum corners.
    pub fn bounds(&self) -> [Vec3; 2] {
        let first = self.positions.first().copied().unwrap_or_default();
        self.positions.iter().fold([first; 2], |[min, max], &at| [min.min(at), max.max(at)])
    }

    /// Edges at which an odd number of triangles meet. A closed mesh has none.
    pub fn open_edges(&self) -> usize {
        let sides = self.faces().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
        let mut edges: Vec<_> = sides.map(|[from, to]| [from.min(to), from.max(to)]).collect();
        edges.sort_unstable();
        edges.chunk_by(|a, b| a == b).filter(|sharing| sharing.len() % 2 == 1).count()
    }

    fn corners(&self) -> impl Iterator<Item = [DVec3; 3]> + '_ {
        self.faces().map(|face| face.map(|position| self.positions[position as usize].as_dvec3()))
    }
}
