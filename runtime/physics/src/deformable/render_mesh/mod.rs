//! A mesh that is drawn in a cloth's place, and is never simulated.
//!
//! Each of its positions is bound to the closest point of the cloth at rest, by barycentric coordinates and an offset.
//! `sim/cloth/render_mesh.wgsl` carries it from there. A tear or a cut keeps the cloth's triangles, their order and their
//! rest positions, so one binding serves for the cloth's whole life; [`tears`] parts the mesh where the cloth has parted.

mod tears;

use super::solver::Rows;
use super::solver::records::RenderVertex;
use super::topology::Topology;
use crate::Footprint;
use halyard_geometry::mesh::{ClosestPoint, MeshVertex, TriangleBvh, VertexAttributes};
use halyard_scene::MeshSource;
use std::sync::{Arc, OnceLock};

pub struct RenderMesh {
    binding: Arc<Binding>,
    /// The mesh's own, and then the copies that tears need.
    pub vertices: Rows<RenderVertex>,
    pub attributes: Arc<VertexAttributes>,
    /// The mesh's triangles, in its own order.
    pub indices: Rows<u32>,
}

struct Binding {
    source: MeshSource,
    /// By position of the mesh, so that its seams and hard edges stay shut.
    points: Vec<ClosestPoint>,
    /// Found at the first tear.
    paths: OnceLock<tears::Paths>,
}

fn bvh_of(topology: &Topology) -> TriangleBvh {
    TriangleBvh::new(topology.positions.clone(), topology.surface_triangles()).expect("a cloth has triangles")
}

impl RenderMesh {
    pub fn new(source: &MeshSource, topology: &Topology) -> Self {
        let bvh = bvh_of(topology);
        let points = source.mesh().positions.iter().map(|&position| bvh.closest(position)).collect();
        Self::bound(Binding { source: source.clone(), points, paths: OnceLock::new() }.into(), topology)
    }

    pub fn source(&self) -> &MeshSource {
        &self.binding.source
    }

    /// On the same cloth after a tear, a cut or a reset.
    pub fn rebuilt_for(&self, topology: &Topology) -> Self {
        Self::bound(self.binding.clone(), topology)
    }

    fn bound(binding: Arc<Binding>, topology: &Topology) -> Self {
        let (mesh, triangles) = (binding.source.mesh(), topology.surface_triangles());
        let record = |vertex: &MeshVertex, point: &ClosestPoint| RenderVertex {
            corners: triangles[point.triangle as usize],
            handedness: vertex.handedness,
            weights: point.barycentric,
            u: vertex.uv.x,
            offset: point.offset,
            v: vertex.uv.y,
            normal: vertex.normal,
            tangent: vertex.tangent,
            ..RenderVertex::default()
        };
        let own = mesh.vertices.iter().map(|vertex| record(vertex, &binding.points[vertex.position as usize]));
        let (mut vertices, mut indices) = (Vec::from_iter(own), mesh.triangles.concat());
        let mut attributes = mesh.attributes.clone();
        if topology.is_split {
            let mut originals: Vec<_> = (0..vertices.len() as u32).collect();
            for copy in tears::copies(&binding, topology, &triangles) {
                copy.corners.iter().for_each(|&corner| indices[corner] = vertices.len() as u32);
                vertices.push(record(&mesh.vertices[copy.vertex as usize], &copy.point));
                originals.push(copy.vertex);
            }
            attributes = attributes.picked(&originals).into();
        }
        Self { binding, vertices: vertices.into(), attributes, indices: indices.into() }
    }

    pub fn add_footprint(&self, footprint: &mut Footprint) {
        footprint.share(&self.binding, size_of_val(&self.binding.points[..]));
        footprint.share(
            &self.attributes,
            size_of_val(&self.attributes.colors[..]) + size_of_val(&self.attributes.slot_uvs[..]),
        );
        footprint.share_rows(&self.vertices);
        footprint.share_rows(&self.indices);
    }
}
