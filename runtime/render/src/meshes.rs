//! The GPU cache of imported meshes. Each is uploaded when first drawn, and freed once its `Mesh` is dropped.

use halyard_geometry::mesh::{Mesh, MeshVertex};
use halyard_physics::Vertex;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use wgpu::util::{BufferInitDescriptor, DeviceExt};

/// Vertices and indices.
pub type MeshBuffers = [wgpu::Buffer; 2];

/// Keyed by address, which the `Weak` keeps from being reused.
#[derive(Default)]
pub struct MeshCache(Mutex<BTreeMap<usize, (Weak<Mesh>, MeshBuffers)>>);

impl MeshCache {
    /// `None` if the mesh exceeds the device's buffer size.
    pub fn buffers(&self, device: &wgpu::Device, mesh: &Arc<Mesh>) -> Option<MeshBuffers> {
        let bytes = (mesh.vertices.len() * size_of::<Vertex>()).max(size_of_val(&mesh.triangles[..]));
        (bytes as u64 <= device.limits().max_buffer_size).then(|| {
            let upload = || (Arc::downgrade(mesh), upload(device, mesh));
            self.0.lock().entry(Arc::as_ptr(mesh).addr()).or_insert_with(upload).1.clone()
        })
    }

    pub fn free_unused(&self) {
        self.0.lock().retain(|_, (mesh, _)| mesh.strong_count() > 0);
    }
}

/// Converts a mesh's vertices to the format that the solver writes.
pub fn mesh_vertices(mesh: &Mesh) -> Vec<Vertex> {
    let vertex = |&MeshVertex { position, normal, tangent, handedness, uv }: &MeshVertex| Vertex {
        position: mesh.positions[position as usize],
        u: uv.x,
        normal,
        v: uv.y,
        tangent,
        handedness,
    };
    mesh.vertices.iter().map(vertex).collect()
}

fn upload(device: &wgpu::Device, mesh: &Mesh) -> MeshBuffers {
    let vertices = mesh_vertices(mesh);
    let upload =
        |contents, usage| device.create_buffer_init(&BufferInitDescriptor { label: Some("mesh"), contents, usage });
    [
        upload(bytemuck::cast_slice(&vertices), wgpu::BufferUsages::VERTEX),
        upload(bytemuck::cast_slice(&mesh.triangles), wgpu::BufferUsages::INDEX),
    ]
}
