//! A cache of the mesh colliders that cloths and soft bodies have come near, with their BVHs, in the GPU's format.

use crate::deformable::solver::records::Padded;
use crate::deformable::solver::{Rows, bvh};
use crate::hierarchy::Hierarchy;
use halyard_geometry::mesh::Mesh;
use halyard_scene::{Collider, Shape};
use rapier3d_f64::parry::shape::ConvexPolyhedron;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Clone)]
struct Prepared {
    /// Holding it keeps its address unique.
    _mesh: Arc<Mesh>,
    number: u32,
    triangles: u32,
}

#[derive(Clone, Default)]
pub struct MeshColliders {
    /// By the mesh's address, and whether its convex hull is used.
    prepared: BTreeMap<(usize, bool), Prepared>,
    pub list: Vec<Rows<Padded>>,
    /// How often it has been cleared, after which an index may mean another mesh.
    pub generation: u64,
}

impl MeshColliders {
    /// Returns the mesh's index in the list, and its count of triangles.
    pub fn prepare(&mut self, mesh: &Arc<Mesh>, hull: Option<&ConvexPolyhedron>) -> (u32, u32) {
        let prepared = self.prepared.entry((Arc::as_ptr(mesh) as usize, hull.is_some())).or_insert_with(|| {
            let (positions, triangles) = match hull.map(ConvexPolyhedron::to_trimesh) {
                Some((corners, faces)) => (corners.iter().map(|corner| corner.as_vec3()).collect(), faces),
                None => (mesh.positions.clone(), mesh.faces().collect()),
            };
            self.list.push(bvh::mesh_collider(&positions, triangles.iter().copied()).into());
            Prepared { _mesh: mesh.clone(), number: self.list.len() as u32 - 1, triangles: triangles.len() as u32 }
        });
        (prepared.number, prepared.triangles)
    }

    /// Clears the cache if any of its meshes has left the scene.
    pub fn prune(&mut self, hierarchy: &Hierarchy) {
        let shapes = hierarchy.nodes.iter().filter_map(|node| node.spec.solid());
        let address = |solid: Cow<Collider>| match &solid.shape {
            Shape::Mesh(source) => Some(Arc::as_ptr(source.mesh()) as usize),
            _ => None,
        };
        let used: BTreeSet<_> = shapes.filter_map(address).collect();
        if !self.prepared.keys().all(|(address, _)| used.contains(address)) {
            *self = Self { generation: self.generation + 1, ..Self::default() };
        }
    }
}
