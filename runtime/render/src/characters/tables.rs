//! Lays all the meshes of a model out as one, for `render/skinning.wgsl`.
//!
//! Triangles are grouped by material, so that a character takes about one draw call for each material, however many
//! meshes it has.

use crate::mesh_vertices;
use glam::{Vec3, Vec4};
use halyard_geometry::character::{Model, SkinnedMesh};
use halyard_geometry::mesh::VertexAttributes;
use halyard_physics::Vertex;
use std::ops::Range;

/// `Influence` of `render/skinning.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Influence {
    pub bone: u32,
    pub weight: f32,
}

/// `Displacement` of `render/skinning.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Displacement {
    pub position: Vec3,
    pub weight_index: u32,
    pub normal: Vec3,
    padding: u32,
}

/// The triangles that one mesh has of one material.
pub struct Segment {
    pub mesh: usize,
    /// Among the mesh's parts, or 0 if it has none.
    pub part: usize,
    pub indices: Range<u32>,
}

#[derive(Default)]
pub struct SkinTables {
    pub vertices: Vec<Vertex>,
    pub attributes: VertexAttributes,
    pub starts: Vec<[u32; 2]>,
    pub influences: Vec<Influence>,
    /// Only those that are not zero.
    pub displacements: Vec<Displacement>,
    pub indices: Vec<u32>,
    /// In the order of `indices`.
    pub segments: Vec<Segment>,
}

impl SkinTables {
    pub fn of(model: &Model) -> Self {
        let mut tables = Self { starts: vec![[0; 2]], attributes: merged_attributes(model), ..Self::default() };
        let (mut materials, mut pieces) = (Vec::new(), Vec::new());
        for (index, skinned) in model.meshes.iter().enumerate() {
            let (mesh, first_vertex) = (&skinned.mesh, tables.vertices.len() as u32);
            tables.add_vertices(skinned, model.nodes[skinned.node].weights.start);
            for part in 0..mesh.parts.len().max(1) {
                let own = mesh.parts.get(part);
                let material = own.map(|own| (&own.material, own.samplers));
                let order = materials.iter().position(|known| *known == material).unwrap_or(materials.len());
                materials.extend((order == materials.len()).then_some(material));
                let triangles = own.map_or(0..mesh.triangles.len() as u32, |own| own.triangles.clone());
                let triangles = &mesh.triangles[triangles.start as usize..triangles.end as usize];
                pieces.push((order, index, part, triangles, first_vertex));
            }
        }
        pieces.sort_by_key(|(order, ..)| *order);
        for (_, mesh, part, triangles, first_vertex) in pieces {
            let start = tables.indices.len() as u32;
            tables.indices.extend(triangles.as_flattened().iter().map(|vertex| first_vertex + vertex));
            tables.segments.push(Segment { mesh, part, indices: start..tables.indices.len() as u32 });
        }
        tables
    }

    fn add_vertices(&mut self, skinned: &SkinnedMesh, first_weight: usize) {
        self.vertices.extend(mesh_vertices(&skinned.mesh));
        for at in skinned.mesh.vertices.iter().map(|vertex| vertex.position as usize) {
            let influences = skinned.influences_of(at).iter();
            self.influences.extend(influences.map(|it| Influence { bone: it.bone, weight: it.weight }));
            for (weight_index, target) in (first_weight as u32..).zip(&skinned.morph_targets) {
                let (position, normal) = (target.positions[at], target.normals[at]);
                if [position, normal] != [Vec3::ZERO; 2] {
                    self.displacements.push(Displacement { position, weight_index, normal, padding: 0 });
                }
            }
            self.starts.push([self.influences.len() as u32, self.displacements.len() as u32]);
        }
    }
}

/// If one mesh has colours or UVs for each slot, the others get those that change nothing.
fn merged_attributes(model: &Model) -> VertexAttributes {
    let meshes = || model.meshes.iter().map(|skinned| &*skinned.mesh);
    let mut merged = VertexAttributes::default();
    if meshes().any(|mesh| !mesh.attributes.colors.is_empty()) {
        for mesh in meshes() {
            let color = |vertex| mesh.attributes.colors.get(vertex).copied().unwrap_or(Vec4::ONE);
            merged.colors.extend((0..mesh.vertices.len()).map(color));
        }
    }
    if meshes().any(|mesh| !mesh.attributes.slot_uvs.is_empty()) {
        for mesh in meshes() {
            let uvs = |at: usize| mesh.attributes.slot_uvs.get(at).copied().unwrap_or([mesh.vertices[at].uv; 4]);
            merged.slot_uvs.extend((0..mesh.vertices.len()).map(uvs));
        }
    }
    merged
}
