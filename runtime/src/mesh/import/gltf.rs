//! Gathers the triangles of a glTF scene, or of one node and those under it, where the file places them.
//!
//! Transforms are worked in doubles, which glam never hands to SIMD, so they round alike on every processor.

use super::accessors::Arrays;
use super::container::{self, Document, item};
use super::{Read, check_name, check_size, damaged, materials};
use crate::diagnostic::Diagnostic;
use crate::mesh::surface::{Corner, Surface};
use crate::scene::MeshSource;
use glam::{DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, Vec3};
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked::{Invalid, Valid};
use gltf_json::{Mesh, Node};

pub fn parse(bytes: &[u8], source: &MeshSource, read: &mut Read) -> Result<Surface, Diagnostic> {
    let (document, buffers) = container::open(bytes, &source.path, read)?;
    check_name(source, document.nodes.iter().filter_map(|node| node.name.as_deref()))?;
    let arrays = Arrays { document: &document, buffers: &buffers };
    let placed = placed_meshes(&document, source.node.as_deref())?;
    let primitives = || placed.iter().flat_map(|(mesh, place)| mesh.primitives.iter().map(move |part| (part, place)));
    // Nodes can repeat a mesh, so a small file can stand for a vast one.
    let mut triangles: u64 = 0;
    for (primitive, _) in primitives() {
        triangles = triangles.saturating_add(size(&arrays, primitive)?);
        check_size(triangles)?;
    }
    let mut surface = Surface::default();
    for (primitive, scene_from_mesh) in primitives() {
        add(&mut surface, &arrays, primitive, scene_from_mesh)?;
        if let Some(index) = primitive.material.map(|index| index.value())
            && let Some(material) = materials::material(&document, index, &source.path)
        {
            surface.materials.insert(index as u32, material);
        }
    }
    Ok(surface)
}

fn placed_meshes<'a>(document: &'a Document, wanted: Option<&str>) -> Result<Vec<(&'a Mesh, DMat4)>, Diagnostic> {
    let Document { nodes, scenes, meshes, .. } = document;
    if nodes.is_empty() {
        return Ok(meshes.iter().map(|mesh| (mesh, DMat4::IDENTITY)).collect());
    }
    let mut has_parent = vec![false; nodes.len()];
    for child in nodes.iter().flat_map(|node| node.children.iter().flatten()) {
        item(nodes, child.value(), "node")?;
        if std::mem::replace(&mut has_parent[child.value()], true) {
            return Err(damaged(format!("node {child} has two parents, or is in a cycle")));
        }
    }
    let mut starts: Vec<_> = nodes.iter().map(|node| wanted.is_none() || node.name.as_deref() == wanted).collect();
    if wanted.is_none() && !scenes.is_empty() {
        starts.fill(false);
        for root in &item(scenes, document.scene.unwrap_or(0), "scene")?.nodes {
            item(nodes, root.value(), "node")?;
            starts[root.value()] = true;
        }
    }
    let roots = (0..nodes.len()).rev().filter(|&index| !has_parent[index]);
    let mut waiting: Vec<_> = roots.map(|index| (index, DMat4::IDENTITY, false)).collect();
    let (mut placed, mut reached) = (Vec::new(), 0);
    while let Some((index, scene_from_parent, under_start)) = waiting.pop() {
        reached += 1;
        let node = &nodes[index];
        let (scene_from_node, taken) = (scene_from_parent * parent_from_node(node), under_start || starts[index]);
        if let Some(mesh) = node.mesh.filter(|_| taken) {
            // Only its joints move a skinned mesh, and in the bind pose they leave it as it is stored.
            let scene_from_mesh = if node.skin.is_some() { DMat4::IDENTITY } else { scene_from_node };
            placed.push((item(meshes, mesh.value(), "mesh")?, scene_from_mesh));
        }
        waiting.extend(node.children.iter().flatten().rev().map(|child| (child.value(), scene_from_node, taken)));
    }
    if reached < nodes.len() {
        return Err(damaged("the nodes form a cycle, in which one is its own ancestor"));
    }
    Ok(placed)
}

fn parent_from_node(node: &Node) -> DMat4 {
    if let Some(matrix) = node.matrix {
        return DMat4::from_cols_array(&matrix.map(f64::from));
    }
    let rotation = DVec4::from(node.rotation.unwrap_or_default().0.map(f64::from)).normalize_or(DVec4::W);
    let [scale, translation] =
        [node.scale.unwrap_or([1.0; 3]), node.translation.unwrap_or_default()].map(|part| Vec3::from(part).as_dvec3());
    DMat4::from_scale_rotation_translation(scale, DQuat::from_vec4(rotation), translation)
}

/// In triangles, where any three vertices count as one too, since they take as much memory.
fn size(arrays: &Arrays, primitive: &Primitive) -> Result<u64, Diagnostic> {
    let Some(&positions) = primitive.attributes.get(&Valid(Semantic::Positions)) else { return Ok(0) };
    let (vertices, corners) = (arrays.count(positions)?, arrays.count(primitive.indices.unwrap_or(positions))?);
    Ok(match primitive.mode {
        Valid(Mode::Triangles) => corners.max(vertices) / 3,
        Valid(Mode::TriangleStrip | Mode::TriangleFan) => corners.max(vertices / 3),
        Valid(_) => 0,
        Invalid => return Err(damaged("a primitive has an unknown mode")),
    })
}

fn add(
    surface: &mut Surface,
    arrays: &Arrays,
    primitive: &Primitive,
    scene_from_mesh: &DMat4,
) -> Result<(), Diagnostic> {
    let attribute = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
    let (Some(positions), Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan))) =
        (attribute(Semantic::Positions), primitive.mode)
    else {
        return Ok(());
    };
    let (normals, uvs) = (attribute(Semantic::Normals), attribute(Semantic::TexCoords(0)));
    let count = arrays.count(positions)?;
    for other in normals.into_iter().chain(uvs) {
        if arrays.count(other)? != count {
            return Err(damaged(format!("accessor {other} does not have one element for each of {count} vertices")));
        }
    }
    let (normals, uvs) = (normals.map(|at| arrays.read(at)).transpose()?, uvs.map(|at| arrays.read(at)).transpose()?);
    let first = surface.positions.len();
    for position in arrays.read(positions)? {
        let position = (*scene_from_mesh * DVec3::from(position).extend(1.0)).truncate().as_vec3();
        if !position.is_finite() {
            return Err(damaged("a vertex, or the transform of its node, is not a finite number"));
        }
        surface.positions.push(position);
    }
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = DMat3::from_mat4(*scene_from_mesh);
    let is_mirrored = x.cross(y).dot(z) < 0.0;
    // The cofactors turn normals as the inverse transpose does, and exist even for a flattened mesh.
    let turn_normal = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * if is_mirrored { -1.0 } else { 1.0 };
    let corner = |index: usize| Corner {
        position: (first + index) as u32,
        normal: normals.as_ref().map(|normals| (turn_normal * DVec3::from(normals[index])).as_vec3()),
        uv: uvs.as_ref().map(|uvs| DVec2::from(uvs[index]).as_vec2()),
        material: primitive.material.map(|index| index.value() as u32),
    };
    let indices: Vec<usize> = match primitive.indices {
        Some(indices) => arrays.read(indices)?.into_iter().map(|[index]| index as usize).collect(),
        None => (0..count as usize).collect(),
    };
    if let Some(index) = indices.iter().find(|&&index| index as u64 >= count) {
        return Err(damaged(format!("a triangle uses vertex {index}, but there are only {count}")));
    }
    let faces = triangles(mode, &indices)?.into_iter().map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
    surface.faces.extend(faces.map(|face| face.map(corner)));
    Ok(())
}

fn triangles(mode: Mode, indices: &[usize]) -> Result<Vec<[usize; 3]>, Diagnostic> {
    let runs = indices.windows(3);
    Ok(match (mode, indices.as_chunks()) {
        (Mode::TriangleFan, _) => runs.map(|run| [indices[0], run[1], run[2]]).collect(),
        // Strips are joined by repeating a vertex, which is no fault to report.
        (Mode::TriangleStrip, _) => runs
            .enumerate()
            .map(|(step, run)| [run[0], run[1 + step % 2], run[2 - step % 2]])
            .filter(|[a, b, c]| a != b && b != c && c != a)
            .collect(),
        (_, (whole, [])) => whole.to_vec(),
        _ => return Err(damaged(format!("{} corners do not make whole triangles", indices.len()))),
    })
}
