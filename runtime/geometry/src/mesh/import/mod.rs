//! Imports OBJ and glTF files: parse, scale, repair, then subdivide. Malformed input never causes a panic.

mod gltf;
mod wavefront;

pub use gltf::embedded_image;

use super::Mesh;
use super::surface::Surface;
use crate::character::Model;
use crate::{MeshSource, UpAxis, image};
use glam::{Vec3, vec3};
use halyard_core::diagnostic::closest;
use halyard_core::{Diagnostic, names};
use std::collections::BTreeSet;
use std::sync::Arc;

/// A closed mesh with this many has four million positions, and takes about 2 GB to import.
const MAX_TRIANGLES: u64 = 8_000_000;
/// In metres. Past this, squares and cubes of lengths would come near the limits of a float.
const MAX_VERTEX_COORDINATE: f32 = 1e9;
const MAX_NAMES_LISTED: usize = 20;

/// Reads a file by its name relative to the scene.
type Read<'a> = dyn FnMut(&str) -> Result<Arc<[u8]>, Diagnostic> + 'a;

/// The warnings of a successful import.
#[derive(Default)]
struct ImportLog {
    /// Features of the file that were ignored. One warning lists them all.
    unused: BTreeSet<String>,
    warnings: Vec<Diagnostic>,
    causes: BTreeSet<String>,
}

impl ImportLog {
    /// Repeated warnings are reported once.
    fn warn(&mut self, warning: Diagnostic) {
        if self.causes.insert(warning.cause.clone()) {
            self.warnings.push(warning);
        }
    }

    fn into_warnings(mut self) -> Vec<Diagnostic> {
        if !self.unused.is_empty() {
            let cause = format!("these parts of the file are not used: {}", Vec::from_iter(self.unused).join(", "));
            let remedy = "the rest is read; export the mesh without them to be rid of this warning";
            self.warnings.push(Diagnostic::warning(cause, remedy));
        }
        self.warnings
    }
}

/// Returns the mesh and its warnings, such as the repairs made. Every diagnostic names its file.
pub fn import(source: &MeshSource, read: &mut Read) -> Result<(Mesh, Vec<Diagnostic>), Diagnostic> {
    let named = |problem: Diagnostic| if problem.file.is_some() { problem } else { problem.in_file(&source.path) };
    let mut log = ImportLog::default();
    let surface = parse(source, read, &mut log).map_err(named)?;
    let mut warnings = log.into_warnings();
    let mesh = prepare(surface, source, &mut warnings).map_err(named)?;
    Ok((mesh, warnings.into_iter().map(named).collect()))
}

/// Imports a glTF file with its skins and clips. Every diagnostic names its file.
pub fn import_model(path: &str, scale: f32, read: &mut Read) -> Result<Model, Diagnostic> {
    let named = |problem: Diagnostic| if problem.file.is_some() { problem } else { problem.in_file(path) };
    if !has_extension(path, &["gltf", "glb"]) {
        return Err(named(Diagnostic::error("a character must be a glTF file", "export it as .glb or .gltf")));
    }
    let (bytes, mut log) = (read(path).map_err(named)?, ImportLog::default());
    let model =
        contents(&bytes).and_then(|bytes| gltf::parse_character(bytes, path, scale, read, &mut log)).map_err(named)?;
    Ok(Model { warnings: log.into_warnings().into_iter().map(named).collect(), ..model })
}

fn contents(bytes: &[u8]) -> Result<&[u8], Diagnostic> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if bytes.trim_ascii().is_empty() {
        return Err(damaged("the file is empty"));
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(Diagnostic::error("this is a Git LFS pointer, not the mesh itself", "run `git lfs pull`"));
    }
    Ok(bytes)
}

fn parse(source: &MeshSource, read: &mut Read, log: &mut ImportLog) -> Result<Surface, Diagnostic> {
    let extension = source.path.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    let Some(extension @ ("obj" | "gltf" | "glb")) = extension.as_deref() else {
        return Err(Diagnostic::error(
            "this is not a kind of mesh file that can be read",
            "export it as .obj, .gltf or .glb",
        ));
    };
    let bytes = read(&source.path)?;
    let bytes = contents(&bytes)?;
    match extension {
        "obj" => wavefront::parse(bytes, source, read, log),
        _ => gltf::parse(bytes, source, read, log),
    }
}

fn prepare(mut surface: Surface, source: &MeshSource, warnings: &mut Vec<Diagnostic>) -> Result<Mesh, Diagnostic> {
    if surface.faces.is_empty() {
        let part = source.node.as_ref().map_or("the file".into(), |name| format!("`{name}`"));
        return Err(Diagnostic::error(format!("{part} has no triangles"), "export faces, not only points or lines"));
    }
    let non_finite = apply_scale_and_up_axis(&mut surface, source)?;
    let non_finite_attributes = surface.repair_attributes();
    surface.weld();
    let (degenerate, duplicates) = (surface.remove_degenerate_faces(), surface.remove_duplicate_faces());
    if surface.faces.is_empty() {
        return Err(Diagnostic::error("no triangle has any area", "check the mesh, and its `scale`"));
    }
    let repairs = [
        ("dropped", degenerate, "triangle", " of no area"),
        ("dropped", duplicates, "repeated triangle", ""),
        ("turned over", surface.orient_faces(), "triangle", " that faced the wrong way"),
        ("replaced the normal or UV of", non_finite, "corner", " where it was not a number"),
        ("replaced the colour or second UV of", non_finite_attributes, "corner", " where it was not a number"),
    ];
    let made = repairs.into_iter().filter(|repair| repair.1 > 0);
    let descriptions: Vec<_> =
        made.map(|(verb, count, noun, rest)| format!("{verb} {}{rest}", pluralize(count, noun))).collect();
    if !descriptions.is_empty() {
        let remedy = "the file is unchanged; clean the mesh up and export it again to be rid of this warning";
        warnings.push(Diagnostic::warning(format!("mended the mesh: {}", descriptions.join(", ")), remedy));
    }
    subdivide(&mut surface, source.subdivide)?;
    Ok(surface.into_mesh())
}

/// Returns the number of corners that had a non-finite normal or UV.
fn apply_scale_and_up_axis(surface: &mut Surface, source: &MeshSource) -> Result<usize, Diagnostic> {
    let upright = |vector: Vec3| match source.up {
        UpAxis::Y => vector,
        UpAxis::Z => vec3(vector.x, vector.z, -vector.y),
    };
    // Adding zero turns -0 into 0.
    surface.positions.iter_mut().for_each(|position| *position = upright(*position) * source.scale + 0.0);
    let mut non_finite = 0;
    for corner in surface.faces.iter_mut().flatten() {
        if !surface.positions[corner.position as usize].abs().cmple(Vec3::splat(MAX_VERTEX_COORDINATE)).all() {
            let cause = "a vertex is more than a million kilometres from the origin";
            return Err(Diagnostic::error(cause, "check the mesh, and its `scale`"));
        }
        let (normal, uv) = (corner.normal.filter(|normal| normal.is_finite()), corner.uv.filter(|uv| uv.is_finite()));
        non_finite += usize::from(normal.is_some() != corner.normal.is_some() || uv.is_some() != corner.uv.is_some());
        corner.normal = normal.and_then(|normal| upright(normal).as_dvec3().try_normalize()).map(|unit| unit.as_vec3());
        corner.uv = uv;
    }
    Ok(non_finite)
}

fn subdivide(surface: &mut Surface, times: u32) -> Result<(), Diagnostic> {
    let count = surface.faces.len() as u64;
    let max_times = (MAX_TRIANGLES / count).max(1).ilog(4);
    if times > max_times {
        let cause = format!("`subdivide: {times}` takes its {count} triangles past the limit of {MAX_TRIANGLES}");
        return Err(Diagnostic::error(cause, format!("each step makes four times as many; use {max_times} or less")));
    }
    if times > 0 {
        // Compute normals from the coarse faces, so that subdivision does not change the shading.
        surface.fill_missing_attributes();
    }
    for _ in 0..times {
        surface.split_edges_longer_than(0.0);
    }
    Ok(())
}

fn pluralize(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// Whether a name starts from a root, a drive or a URI scheme.
fn is_absolute(name: &str) -> bool {
    name.contains(':') || name.starts_with(['/', '\\'])
}

/// OBJ exporters often write absolute paths from the artist's computer. Only the file name of such a path is used.
fn strip_absolute_folder(name: &str) -> &str {
    if is_absolute(name) { name.rsplit(['/', '\\', ':']).next().unwrap_or_default() } else { name }
}

/// Resolves an image that `file` refers to. Models are untrusted, so only image extensions are accepted: a model must
/// not run a script or read another kind of file by calling it a texture.
fn image_beside(file: &str, written: &str) -> Result<String, Diagnostic> {
    if !has_extension(written, image::EXTENSIONS) || image::is_canvas(written) {
        let cause = format!("the texture `{written}` is not read, since it is not a .png, .jpg, .jpeg or .hdr file");
        return Err(Diagnostic::warning(cause, "save it as a PNG or a JPEG, and name that instead"));
    }
    Ok(names::beside(file, written))
}

fn damaged(cause: impl Into<String>) -> Diagnostic {
    Diagnostic::error(cause, "export the mesh again")
}

fn check_size(triangles: u64) -> Result<(), Diagnostic> {
    if triangles > MAX_TRIANGLES {
        let cause = format!("the mesh is larger than the limit of {MAX_TRIANGLES} triangles");
        return Err(Diagnostic::error(cause, "simplify it, or take one part of it with `node`"));
    }
    Ok(())
}

/// Fails if `node` is not among the file's names.
fn check_node_name<'a>(source: &MeshSource, names: impl IntoIterator<Item = &'a str>) -> Result<(), Diagnostic> {
    let Some(wanted) = source.node.as_deref() else { return Ok(()) };
    let mut names: Vec<_> = names.into_iter().filter(|name| !name.is_empty()).collect();
    if names.contains(&wanted) {
        return Ok(());
    }
    names.sort_unstable();
    names.dedup();
    let listed: Vec<_> = names.iter().take(MAX_NAMES_LISTED).map(|name| format!("`{name}`")).collect();
    let known = match names.len() - listed.len() {
        _ if names.is_empty() => "nothing in it has a name, so leave `node` out".into(),
        0 => format!("the file has {}", listed.join(", ")),
        more => format!("the file has {} and {more} more", listed.join(", ")),
    };
    let guess = closest(wanted, names).map_or(String::new(), |name| format!("did you mean `{name}`? "));
    Err(Diagnostic::error(format!("there is no node or object named `{wanted}`"), format!("{guess}{known}")))
}
