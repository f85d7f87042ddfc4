//! The intermediate form of a mesh during import: each triangle corner has its own optional normal and UV.

use super::attributes::CornerAttributes;
use super::{Mesh, MeshMaterial, MeshPart, MeshVertex, VertexAttributes};
use crate::Material;
use glam::{DVec3, Vec2, Vec3, Vec4, vec2};
use halyard_core::Color;
use std::collections::BTreeMap;

/// The crease angle for generated normals, about 50°. Faces that meet at less are shaded smoothly.
const CREASE_COSINE: f32 = 0.64;
/// Smoothing is quadratic in the number of faces at a vertex, so a vertex with more is shaded flat.
const MAX_SMOOTHED_FACES: usize = 512;

#[derive(Clone, Copy)]
pub struct Corner {
    pub position: u32,
    pub normal: Option<Vec3>,
    pub uv: Option<Vec2>,
    /// An index into the surface's attributes.
    pub attributes: Option<u32>,
    /// A key into the surface's materials. The corners of a face share it.
    pub material: Option<u32>,
}

pub type Face = [Corner; 3];

#[derive(Default)]
pub struct Surface {
    pub positions: Vec<Vec3>,
    pub faces: Vec<Face>,
    pub attributes: Vec<CornerAttributes>,
    pub materials: BTreeMap<u32, MeshMaterial>,
}

/// An undirected edge.
pub fn edge(from: u32, to: u32) -> [u32; 2] {
    [from.min(to), from.max(to)]
}

/// Side `n` runs from corner `n` to the next.
pub fn sides(face: &Face) -> [[u32; 2]; 3] {
    [0, 1, 2].map(|side| edge(face[side].position, face[(side + 1) % 3].position))
}

impl From<&Mesh> for Surface {
    /// Each part gets its own material key, so that converting back gives the same parts.
    fn from(mesh: &Mesh) -> Self {
        let VertexAttributes { colors, slot_uvs } = &*mesh.attributes;
        let attributes = (0..colors.len().max(slot_uvs.len())).map(|vertex| CornerAttributes {
            color: colors.get(vertex).copied().unwrap_or(Vec4::ONE),
            slot_uvs: slot_uvs.get(vertex).copied(),
        });
        let face = |(index, triangle): (u32, &[u32; 3])| {
            let material = Some(mesh.parts.partition_point(|part| part.triangles.end <= index) as u32);
            triangle.map(|vertex| {
                let MeshVertex { position, normal, uv, .. } = mesh.vertices[vertex as usize];
                let attributes = (!mesh.attributes.is_empty()).then_some(vertex);
                Corner { position, normal: Some(normal), uv: Some(uv), attributes, material }
            })
        };
        let material = |(number, part): (u32, &MeshPart)| {
            Some((number, MeshMaterial { material: part.material.clone()?, samplers: part.samplers }))
        };
        Self {
            positions: mesh.positions.clone(),
            faces: (0..).zip(&mesh.triangles).map(face).collect(),
            attributes: attributes.collect(),
            materials: (0..).zip(&mesh.parts).filter_map(material).collect(),
        }
    }
}

impl Surface {
    /// Interpolates a corner at `position`. At a `fraction` of 0.5 the result is bit-identical from either end.
    pub fn corner_between(&mut self, from: Corner, to: Corner, fraction: f32, position: u32) -> Corner {
        let normal = from.normal.zip(to.normal).map(|(from, to)| from * (1.0 - fraction) + to * fraction);
        let uv = from.uv.zip(to.uv).map(|(from, to)| from * (1.0 - fraction) + to * fraction);
        let attributes = self.attributes_between(&from, &to, fraction);
        Corner { position, normal: normal.and_then(Vec3::try_normalize), uv, attributes, material: from.material }
    }

    /// The key of a white material, for faces with vertex colours and no material. Any other would tint them.
    pub fn vertex_color_material(&mut self) -> u32 {
        self.materials.entry(u32::MAX).or_insert_with(|| MeshMaterial {
            material: Material { base_color: Some(Color([0xff; 3])), ..Material::default() },
            samplers: Default::default(),
        });
        u32::MAX
    }

    pub fn at(&self, position: u32) -> DVec3 {
        self.positions[position as usize].as_dvec3()
    }

    pub fn points(&self, face: &Face) -> [DVec3; 3] {
        face.map(|corner| self.at(corner.position))
    }

    /// The face's normal, scaled by twice its area.
    pub fn area_normal(&self, face: &Face) -> DVec3 {
        let [a, b, c] = self.points(face);
        (b - a).cross(c - a)
    }

    pub fn bounds<'a>(&self, faces: impl IntoIterator<Item = &'a Face>) -> [DVec3; 2] {
        let points = faces.into_iter().flat_map(|face| self.points(face));
        points.fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[min, max], at| [min.min(at), max.max(at)])
    }

    /// Gives a normal and a UV to each corner that lacks one.
    pub fn fill_missing_attributes(&mut self) {
        let face_normals: Vec<_> =
            self.faces.iter().map(|face| self.area_normal(face).normalize_or(DVec3::Y).as_vec3()).collect();
        if self.faces.iter().flatten().any(|corner| corner.normal.is_none()) {
            self.smooth_normals(&face_normals);
        }
        self.project_uvs(&face_normals);
    }

    fn smooth_normals(&mut self, face_normals: &[Vec3]) {
        let mut corners = Vec::with_capacity(self.faces.len() * 3);
        for (index, face) in self.faces.iter().enumerate() {
            let points = self.points(face);
            for corner in 0..3 {
                let [next, last] = [1, 2].map(|step| points[(corner + step) % 3] - points[corner]);
                let angle = libm::atan2(next.cross(last).length(), next.dot(last)) as f32;
                corners.push((face[corner].position, index, corner, angle));
            }
        }
        corners.sort_by_key(|&(position, ..)| position);
        for fan in corners.chunk_by(|a, b| a.0 == b.0) {
            let smoothed = if fan.len() > MAX_SMOOTHED_FACES { &[] } else { fan };
            for &(_, face, corner, _) in fan {
                let similar =
                    smoothed.iter().filter(|other| face_normals[other.1].dot(face_normals[face]) > CREASE_COSINE);
                let sum: Vec3 = similar.map(|&(_, other, _, angle)| face_normals[other] * angle).sum();
                self.faces[face][corner].normal.get_or_insert(sum.normalize_or(face_normals[face]));
            }
        }
    }

    /// Box projection: each face is projected along its dominant axis.
    fn project_uvs(&mut self, face_normals: &[Vec3]) {
        let [min, max] = self.bounds(&self.faces).map(|corner| corner.as_vec3());
        let longest = (max - min).max_element();
        for (face, face_normal) in self.faces.iter_mut().zip(face_normals) {
            if face.iter().all(|corner| corner.uv.is_some()) {
                continue;
            }
            for corner in face {
                let position = self.positions[corner.position as usize];
                let (from_min, from_top) = ((position - min) / longest, (max.y - position.y) / longest);
                corner.uv = Some(match face_normal.abs().max_position() {
                    0 => vec2(from_min.z, from_top),
                    1 => vec2(from_min.x, from_min.z),
                    _ => vec2(from_min.x, from_top),
                });
            }
        }
    }

    /// Deduplicates corners into vertices, in order of first use, and computes tangents.
    pub fn into_mesh(self) -> Mesh {
        self.into_mesh_with_sources().0
    }

    /// Also returns, for each of the mesh's positions, which of the surface's it is.
    pub fn into_mesh_with_sources(mut self) -> (Mesh, Vec<u32>) {
        self.fill_missing_attributes();
        let (mut mesh, mut sources) = (Mesh::default(), Vec::new());
        let mut renumbered = vec![None; self.positions.len()];
        let (mut shared, mut materials) = (BTreeMap::new(), Vec::new());
        let corners = || self.faces.iter().flatten();
        let has_colors = corners().any(|corner| self.color(corner) != Vec4::ONE);
        let has_slot_uvs = corners().any(|corner| self.slot_uvs(corner) != [corner.uv.unwrap_or_default(); 4]);
        let (mut attributes, mut attribute_ids) = (VertexAttributes::default(), BTreeMap::new());
        for face in self.faces.iter().filter(|face| self.area_normal(face) != DVec3::ZERO) {
            let (tangent, handedness) = self.tangent(face);
            let triangle = face.map(|corner| {
                let position = *renumbered[corner.position as usize].get_or_insert_with(|| {
                    mesh.positions.push(self.positions[corner.position as usize]);
                    sources.push(corner.position);
                    mesh.positions.len() as u32 - 1
                });
                // Adding zero turns -0 into 0.
                let (normal, uv) = (corner.normal.unwrap_or(Vec3::Y) + 0.0, corner.uv.unwrap_or_default() + 0.0);
                let shading_key = [normal.x, normal.y, normal.z, uv.x, uv.y, handedness].map(f32::to_bits);
                let (color, slot_uvs) = (self.color(&corner) + 0.0, self.slot_uvs(&corner).map(|uv| uv + 0.0));
                // The key holds an id rather than the attributes, so it stays small for meshes that have none.
                let id = (has_colors || has_slot_uvs).then(|| {
                    let bits: ([u32; 4], [u32; 8]) = (bytemuck::cast(color), bytemuck::cast(slot_uvs));
                    let next = attribute_ids.len() as u32;
                    *attribute_ids.entry(bits).or_insert(next)
                });
                let vertex = *shared.entry((position, shading_key, id)).or_insert_with(|| {
                    attributes.colors.extend(has_colors.then_some(color));
                    attributes.slot_uvs.extend(has_slot_uvs.then_some(slot_uvs));
                    mesh.vertices.push(MeshVertex { position, normal, tangent: Vec3::ZERO, handedness, uv });
                    mesh.vertices.len() as u32 - 1
                });
                mesh.vertices[vertex as usize].tangent += tangent;
                vertex
            });
            mesh.triangles.push(triangle);
            materials.push(face[0].material);
        }
        mesh.attributes = attributes.into();
        // Triangles keep their order, on which the simulation depends, so a material may have several runs.
        for run in materials.chunk_by(|a, b| a == b).filter(|_| !self.materials.is_empty()) {
            let start = mesh.parts.last().map_or(0, |part| part.triangles.end);
            let material = run[0].and_then(|index| self.materials.get(&index));
            mesh.parts.push(MeshPart {
                triangles: start..start + run.len() as u32,
                material: material.map(|it| it.material.clone()),
                samplers: material.map(|it| it.samplers).unwrap_or_default(),
            });
        }
        for MeshVertex { normal, tangent, .. } in &mut mesh.vertices {
            let projected = Some(tangent.reject_from_normalized(*normal)).filter(|projected| projected.length() > 1e-3);
            *tangent = projected.map_or_else(|| normal.any_orthonormal_vector(), Vec3::normalize);
        }
        (mesh, sources)
    }

    /// The direction of increasing u in the normal map, and the handedness.
    fn tangent(&self, face: &Face) -> (Vec3, f32) {
        let [a, b, c] = self.points(face);
        let [uv_a, uv_b, uv_c] = face.map(|corner| self.slot_uvs(&corner)).map(|[_, normal, ..]| normal.as_dvec2());
        let (to_b, to_c) = (uv_b - uv_a, uv_c - uv_a);
        // As v runs down, a texture that is not mirrored turns clockwise.
        let handedness = if to_b.perp_dot(to_c) > 0.0 { -1.0 } else { 1.0 };
        let along_u = ((c - a) * to_b.y - (b - a) * to_c.y) * handedness;
        (along_u.normalize_or_zero().as_vec3(), handedness as f32)
    }
}
