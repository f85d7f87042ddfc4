//! Reads Wavefront OBJ: its faces, normals, UVs, vertex colours and materials.

mod mtl;
mod prescan;
mod texture_map;

use super::{ImportLog, Read, check_node_name, check_size, damaged};
use crate::MeshSource;
use crate::mesh::attributes::CornerAttributes;
use crate::mesh::surface::{Corner, Surface};
use earcut::Earcut;
use glam::{Affine2, DVec3, Vec3, Vec4, vec2};
use halyard_core::color::srgb_to_linear;
use halyard_core::{Diagnostic, files};
use obj::{IndexTuple, ObjData, ObjError};
use prescan::Prescan;

pub fn parse(bytes: &[u8], source: &MeshSource, read: &mut Read, log: &mut ImportLog) -> Result<Surface, Diagnostic> {
    if bytes.contains(&0) {
        return Err(damaged("this is not an OBJ file, which is UTF-8 or ASCII text"));
    }
    // Old exporters write names and comments in other encodings, and end lines with a bare CR.
    let text = files::normalize_text(&String::from_utf8_lossy(bytes));
    let at = |line: usize, cause: &str| damaged(cause).at(&text, line + 1, 1);
    let prescan = Prescan::of(&text, source.node.as_deref());
    check_node_name(source, prescan.names.iter().map(String::as_str))?;
    check_size(prescan.triangles)?;
    let data = ObjData::load_buf(prescan.geometry.as_bytes()).map_err(|problem| match problem {
        ObjError::ArgumentListFailure { line_number, .. } => at(line_number, "a number is missing or cannot be read"),
        ObjError::ZeroVertexNumber { line_number } => at(line_number, "a face uses vertex 0, but they count from 1"),
        ObjError::MalformedFaceGroup { line_number, .. } => at(line_number, "a corner of this face cannot be read"),
        other => damaged(other.to_string()),
    })?;
    let mut surface =
        Surface { positions: data.position.iter().map(|&at| Vec3::from(at)).collect(), ..Surface::default() };
    if let Some(index) = surface.positions.iter().position(|position| !position.is_finite()) {
        return Err(at(prescan.vertex_lines[index], "a vertex is not a finite number"));
    }
    let materials = mtl::read(&prescan, (&source.path, &text), read, log);
    surface.attributes = vertex_colors(&prescan.colors);
    let polygons = data.objects.iter().flat_map(|object| &object.groups).flat_map(|group| &group.polys);
    for (polygon, &(line, material)) in polygons.zip(&prescan.faces) {
        let corners: Result<Vec<_>, _> = polygon.0.iter().map(|&indices| corner(&data, indices)).collect();
        let mut corners = corners.map_err(|cause| at(line, &cause))?;
        let is_colored = |corner: &Corner| prescan.colors.get(corner.position as usize).is_some_and(Option::is_some);
        let defined = material.and_then(|number| materials.get(&number));
        let material = material.filter(|_| defined.is_some());
        let material = material.or_else(|| corners.iter().any(is_colored).then(|| surface.vertex_color_material()));
        for corner in &mut corners {
            (corner.material, corner.attributes) = (material, is_colored(corner).then_some(corner.position));
            if let Some(defined) = defined {
                transform_uv(corner, defined.uv_transforms, &mut surface);
            }
        }
        match corners[..] {
            [] | [_] | [_, _] => return Err(at(line, "a face has fewer than three corners")),
            [a, b, c] => surface.faces.push([a, b, c]),
            ref corners => add_polygon(&mut surface, corners),
        }
    }
    surface.materials.extend(materials.into_iter().map(|(number, defined)| (number, defined.material)));
    if prescan.has_smoothing_groups && surface.faces.iter().flatten().any(|corner| corner.normal.is_none()) {
        log.unused.insert("smoothing groups".into());
    }
    log.unused.extend(prescan.unused);
    Ok(surface)
}

/// One entry per vertex, up to the last coloured one. The file's colours are sRGB, from 0 to 1 or from 0 to 255.
fn vertex_colors(written: &[Option<Vec4>]) -> Vec<CornerAttributes> {
    let channels = || written.iter().flatten().flat_map(|color| color.truncate().to_array());
    let are_bytes = channels().any(|channel| channel >= 2.0) && channels().all(|channel| channel.fract() == 0.0);
    let white = if are_bytes { 255.0 } else { 1.0 };
    let linear = |color: Vec4| {
        (color.truncate() / white).map(srgb_to_linear).extend(if color.w > 1.0 { color.w / white } else { color.w })
    };
    written.iter().map(|color| CornerAttributes { color: color.map_or(Vec4::ONE, linear), slot_uvs: None }).collect()
}

/// Applies the offset and scale of each of a material's maps.
fn transform_uv(corner: &mut Corner, [base_color, others @ ..]: [Affine2; 5], surface: &mut Surface) {
    let Some(uv) = corner.uv else { return };
    corner.uv = Some(base_color.transform_point2(uv));
    if others != [base_color; 4] {
        let color = surface.color(corner);
        let slot_uvs = Some(others.map(|transform| transform.transform_point2(uv)));
        corner.attributes = Some(surface.attributes.len() as u32);
        surface.attributes.push(CornerAttributes { color, slot_uvs });
    }
}

fn corner(data: &ObjData, IndexTuple(position, uv, normal): IndexTuple) -> Result<Corner, String> {
    fn item<T: Copy>(list: &[T], index: usize, noun: &str) -> Result<T, String> {
        list.get(index)
            .copied()
            .ok_or_else(|| format!("a face uses a {noun} that is not among the file's {}", list.len()))
    }
    item(&data.position, position, "vertex")?;
    let uv = uv.map(|index| item(&data.texture, index, "UV")).transpose()?;
    let normal = normal.map(|index| item(&data.normal, index, "normal")).transpose()?;
    Ok(Corner {
        position: position as u32,
        normal: normal.map(Vec3::from),
        uv: uv.map(|[u, v]| vec2(u, 1.0 - v)),
        attributes: None,
        material: None,
    })
}

fn add_polygon(surface: &mut Surface, corners: &[Corner]) {
    let start = surface.at(corners[0].position);
    let points: Vec<_> = corners.iter().map(|corner| surface.at(corner.position) - start).collect();
    let fan_normals = || points[1..].windows(2).map(|pair| pair[0].cross(pair[1]));
    let face_normal = fan_normals().sum::<DVec3>().normalize_or_zero();
    let mut triangles: Vec<u32> = Vec::new();
    // Convex faces use a fan from the first corner, as other programs do, so that a non-planar quad folds the same way.
    // Concave faces use ear clipping.
    if face_normal != DVec3::ZERO && !fan_normals().all(|area_normal| area_normal.dot(face_normal) > 0.0) {
        let right = face_normal.any_orthonormal_vector();
        let flat = points.iter().map(|point| [point.dot(right), point.dot(face_normal.cross(right))]);
        Earcut::new().earcut(flat, &[], &mut triangles);
    }
    if triangles.is_empty() {
        triangles.extend((2..corners.len() as u32).flat_map(|last| [0, last - 1, last]));
    }
    let mut used = vec![false; corners.len()];
    for &triangle in triangles.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| corners[index as usize]);
        surface.faces.push(if surface.area_normal(&[a, b, c]).dot(face_normal) < 0.0 { [a, c, b] } else { [a, b, c] });
        triangle.into_iter().for_each(|index| used[index as usize] = true);
    }
    // Ear clipping skips collinear corners, which would leave T-junctions. Mesh repair removes these slivers.
    for index in (0..corners.len()).filter(|&index| !used[index]) {
        let before = (index + corners.len() - 1) % corners.len();
        let after = (1..corners.len()).map(|step| (index + step) % corners.len()).find(|&other| used[other]);
        surface.faces.push([corners[before], corners[index], corners[after.unwrap_or(0)]]);
    }
}
