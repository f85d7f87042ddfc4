//! Reads Wavefront OBJ: its faces, normals and UVs. Materials, lines and curves are left out.

use super::{Read, check_name, check_size, damaged};
use crate::diagnostic::Diagnostic;
use crate::files;
use crate::mesh::surface::{Corner, Surface};
use crate::scene::MeshSource;
use earcut::Earcut;
use glam::{DVec3, Vec3, vec2};
use obj::{IndexTuple, ObjData, ObjError};
use std::borrow::Cow;
use std::collections::BTreeSet;

pub fn parse(
    bytes: &[u8],
    source: &MeshSource,
    read: &mut Read,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Surface, Diagnostic> {
    if bytes.contains(&0) {
        return Err(damaged("this is not an OBJ file, which is UTF-8 or ASCII text"));
    }
    // Old exporters write names and comments in other encodings, and end lines with a bare CR.
    let text = files::plain(&String::from_utf8_lossy(bytes));
    let at = |line: usize, cause: &str| damaged(cause).at(&text, line + 1, 1);
    let outline = Outline::of(&text, source.node.as_deref());
    check_name(source, outline.names.iter().map(String::as_str))?;
    check_size(outline.triangles)?;
    let data = ObjData::load_buf(outline.geometry.as_bytes()).map_err(|problem| match problem {
        ObjError::ArgumentListFailure { line_number, .. } => at(line_number, "a number is missing or cannot be read"),
        ObjError::ZeroVertexNumber { line_number } => at(line_number, "a face uses vertex 0, but they count from 1"),
        ObjError::MalformedFaceGroup { line_number, .. } => at(line_number, "a corner of this face cannot be read"),
        other => damaged(other.to_string()),
    })?;
    let mut surface =
        Surface { positions: data.position.iter().map(|&at| Vec3::from(at)).collect(), ..Surface::default() };
    if let Some(index) = surface.positions.iter().position(|position| !position.is_finite()) {
        return Err(at(outline.vertex_lines[index], "a vertex is not a finite number"));
    }
    let polygons = data.objects.iter().flat_map(|object| &object.groups).flat_map(|group| &group.polys);
    for (polygon, &line) in polygons.zip(&outline.face_lines) {
        let corners: Result<Vec<_>, _> = polygon.0.iter().map(|&indices| corner(&data, indices)).collect();
        match corners.map_err(|cause| at(line, &cause))?[..] {
            [] | [_] | [_, _] => return Err(at(line, "a face has fewer than three corners")),
            [a, b, c] => surface.faces.push([a, b, c]),
            ref corners => add_polygon(&mut surface, corners),
        }
    }
    for library in &outline.libraries {
        // One line may name one file with spaces, or several files.
        let mut exists = |name: &str| read(&crate::names::beside(&source.path, name)).is_ok();
        if !exists(library) && !library.split(' ').all(exists) {
            let remedy = "the mesh is used without it; put it beside the mesh, or remove the `mtllib` line";
            warnings.push(Diagnostic::warning(format!("the material file `{library}` is missing"), remedy));
        }
    }
    Ok(surface)
}

/// What the parser does not keep: the lines that things are on, and groups that a face is in several of.
#[derive(Default)]
struct Outline {
    /// The vertices and the wanted faces, without comments, each on the line on which it began.
    geometry: String,
    vertex_lines: Vec<usize>,
    face_lines: Vec<usize>,
    triangles: u64,
    names: BTreeSet<String>,
    libraries: BTreeSet<String>,
}

impl Outline {
    fn of(text: &str, wanted: Option<&str>) -> Self {
        let mut outline = Self::default();
        let (mut in_object, mut in_group) = (wanted.is_none(), false);
        let mut lines = text.lines().enumerate();
        while let Some((first, line)) = lines.next() {
            let (mut statement, mut last) = (Cow::from(line.trim()), first);
            while statement.ends_with('\\') && !statement.contains('#') {
                statement.to_mut().pop();
                let Some((index, more)) = lines.next() else { break };
                statement.to_mut().extend([" ", more.trim()]);
                last = index;
            }
            let (keyword, rest) = statement.split_once(char::is_whitespace).unwrap_or((&statement, ""));
            let (name, values) = (rest.trim(), rest.split('#').next().unwrap_or_default());
            let count = || values.split_whitespace().count() as u64;
            match keyword {
                "v" => {
                    outline.vertex_lines.push(first);
                    outline.geometry.extend(["v ", values]);
                }
                "vt" => outline.geometry.extend(["vt ", values, if count() == 1 { " 0" } else { "" }]),
                "vn" => outline.geometry.extend(["vn ", values]),
                "f" if in_object || in_group => {
                    outline.face_lines.push(first);
                    outline.triangles += count().saturating_sub(2);
                    outline.geometry.extend(["f ", values]);
                }
                "o" => {
                    (in_object, in_group) = (wanted.is_none_or(|wanted| wanted == name), false);
                    outline.names.insert(name.into());
                }
                "g" => {
                    let groups = || name.split_whitespace().chain([name]);
                    in_group = groups().any(|group| Some(group) == wanted);
                    outline.names.extend(groups().map(String::from));
                }
                "mtllib" if !name.is_empty() => outline.libraries.extend([name.into()]),
                _ => {}
            }
            outline.geometry.extend((first..=last).map(|_| '\n'));
        }
        outline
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
        material: None,
    })
}

fn add_polygon(surface: &mut Surface, corners: &[Corner]) {
    let start = surface.at(corners[0].position);
    let points: Vec<_> = corners.iter().map(|corner| surface.at(corner.position) - start).collect();
    let spans = || points[1..].windows(2).map(|pair| pair[0].cross(pair[1]));
    let facing = spans().sum::<DVec3>().normalize_or_zero();
    let mut triangles: Vec<u32> = Vec::new();
    // A fan from the first corner is what other programs make of a convex face, so a bent quad folds as it did there.
    if facing != DVec3::ZERO && !spans().all(|span| span.dot(facing) > 0.0) {
        let right = facing.any_orthonormal_vector();
        let flat = points.iter().map(|point| [point.dot(right), point.dot(facing.cross(right))]);
        Earcut::new().earcut(flat, &[], &mut triangles);
    }
    if triangles.is_empty() {
        triangles.extend((2..corners.len() as u32).flat_map(|last| [0, last - 1, last]));
    }
    let mut used = vec![false; corners.len()];
    for &triangle in triangles.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| corners[index as usize]);
        surface.faces.push(if surface.span(&[a, b, c]).dot(facing) < 0.0 { [a, c, b] } else { [a, b, c] });
        triangle.into_iter().for_each(|index| used[index as usize] = true);
    }
    // Ear clipping skips a corner that is in line with its neighbours, which would open a crack.
    for index in (0..corners.len()).filter(|&index| !used[index]) {
        let before = (index + corners.len() - 1) % corners.len();
        let after = (1..corners.len()).map(|step| (index + step) % corners.len()).find(|&other| used[other]);
        surface.faces.push([corners[before], corners[index], corners[after.unwrap_or(0)]]);
    }
}
