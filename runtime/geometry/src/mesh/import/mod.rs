//! Reads a user's mesh file, mends it and divides it. No bytes, however damaged, cause a panic.

mod gltf;
mod wavefront;

pub use gltf::embedded_image;

use super::Mesh;
use super::surface::Surface;
use crate::image;
use crate::{MeshSource, UpAxis};
use glam::{Vec3, vec3};
use halyard_core::diagnostic::{Diagnostic, closest};
use halyard_core::names;
use std::collections::BTreeSet;
use std::sync::Arc;

/// A closed mesh with this many has four million positions, and takes about 2 GB to import.
const MOST_TRIANGLES: u64 = 8_000_000;
/// In metres. Past this, squares and cubes of lengths would come near the limits of a float.
const FARTHEST: f32 = 1e9;
const MOST_NAMES_LISTED: usize = 20;

/// Gives a file by its name relative to the scene.
type Read<'a> = dyn FnMut(&str) -> Result<Arc<[u8]>, Diagnostic> + 'a;

/// What the user is told about a file that opens.
#[derive(Default)]
struct Notes {
    /// What it holds that has no effect on the mesh. One warning lists them all.
    unused: BTreeSet<String>,
    warnings: Vec<Diagnostic>,
    causes: BTreeSet<String>,
}

impl Notes {
    /// A fault that a file repeats is reported once.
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

/// The mesh, with warnings such as what was mended. Every problem names its file.
pub fn import(source: &MeshSource, read: &mut Read) -> Result<(Mesh, Vec<Diagnostic>), Diagnostic> {
    let named = |problem: Diagnostic| if problem.file.is_some() { problem } else { problem.in_file(&source.path) };
    let mut notes = Notes::default();
    let surface = parse(source, read, &mut notes).map_err(named)?;
    let mut warnings = notes.into_warnings();
    let mesh = prepare(surface, source, &mut warnings).map_err(named)?;
    Ok((mesh, warnings.into_iter().map(named).collect()))
}

fn parse(source: &MeshSource, read: &mut Read, notes: &mut Notes) -> Result<Surface, Diagnostic> {
    let extension = source.path.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    let Some(extension @ ("obj" | "gltf" | "glb")) = extension.as_deref() else {
        return Err(Diagnostic::error(
            "this is not a kind of mesh file that can be read",
            "export it as .obj, .gltf or .glb",
        ));
    };
    let bytes = read(&source.path)?;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    if bytes.trim_ascii().is_empty() {
        return Err(damaged("the file is empty"));
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(Diagnostic::error("this is a Git LFS pointer, not the mesh itself", "run `git lfs pull`"));
    }
    match extension {
        "obj" => wavefront::parse(bytes, source, read, notes),
        _ => gltf::parse(bytes, source, read, notes),
    }
}

fn prepare(mut surface: Surface, source: &MeshSource, warnings: &mut Vec<Diagnostic>) -> Result<Mesh, Diagnostic> {
    if surface.faces.is_empty() {
        let part = source.node.as_ref().map_or("the file".into(), |name| format!("`{name}`"));
        return Err(Diagnostic::error(format!("{part} has no triangles"), "export faces, not only points or lines"));
    }
    let unusable = place(&mut surface, source)?;
    let unusable_attributes = surface.repair_attributes();
    surface.weld();
    let (flat, repeated) = (surface.drop_flat_faces(), surface.drop_repeated_faces());
    if surface.faces.is_empty() {
        return Err(Diagnostic::error("no triangle has any area", "check the mesh, and its `scale`"));
    }
    let mends = [
        ("dropped", flat, "triangle", " of no area"),
        ("dropped", repeated, "repeated triangle", ""),
        ("turned over", surface.wind_alike(), "triangle", " that faced the wrong way"),
        ("replaced the normal or UV of", unusable, "corner", " where it was not a number"),
        ("replaced the colour or second UV of", unusable_attributes, "corner", " where it was not a number"),
    ];
    let made = mends.into_iter().filter(|mend| mend.1 > 0);
    let said: Vec<_> = made.map(|(verb, count, noun, rest)| format!("{verb} {}{rest}", counted(count, noun))).collect();
    if !said.is_empty() {
        let remedy = "the file is unchanged; clean the mesh up and export it again to be rid of this warning";
        warnings.push(Diagnostic::warning(format!("mended the mesh: {}", said.join(", ")), remedy));
    }
    subdivide(&mut surface, source.subdivide)?;
    Ok(surface.into_mesh())
}

/// Scales the surface and stands it upright. Returns how many corners had a normal or UV that was not finite.
fn place(surface: &mut Surface, source: &MeshSource) -> Result<usize, Diagnostic> {
    let upright = |vector: Vec3| match source.up {
        UpAxis::Y => vector,
        UpAxis::Z => vec3(vector.x, vector.z, -vector.y),
    };
    // Adding zero turns -0 into 0.
    surface.positions.iter_mut().for_each(|position| *position = upright(*position) * source.scale + 0.0);
    let mut unusable = 0;
    for corner in surface.faces.iter_mut().flatten() {
        if !surface.positions[corner.position as usize].abs().cmple(Vec3::splat(FARTHEST)).all() {
            let cause = "a vertex is more than a million kilometres from the origin";
            return Err(Diagnostic::error(cause, "check the mesh, and its `scale`"));
        }
        let (normal, uv) = (corner.normal.filter(|normal| normal.is_finite()), corner.uv.filter(|uv| uv.is_finite()));
        unusable += usize::from(normal.is_some() != corner.normal.is_some() || uv.is_some() != corner.uv.is_some());
        corner.normal = normal.and_then(|normal| upright(normal).as_dvec3().try_normalize()).map(|unit| unit.as_vec3());
        corner.uv = uv;
    }
    Ok(unusable)
}

fn subdivide(surface: &mut Surface, times: u32) -> Result<(), Diagnostic> {
    let count = surface.faces.len() as u64;
    let most = (MOST_TRIANGLES / count).max(1).ilog(4);
    if times > most {
        let cause = format!("`subdivide: {times}` takes its {count} triangles past the limit of {MOST_TRIANGLES}");
        return Err(Diagnostic::error(cause, format!("each step makes four times as many; use {most} or less")));
    }
    if times > 0 {
        // Normals come from the coarse faces, so that the mesh is shaded as it was.
        surface.complete();
    }
    for _ in 0..times {
        surface.halve_edges_over(0.0);
    }
    Ok(())
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// Whether a name starts from a root, a drive or a URI scheme.
fn is_absolute(name: &str) -> bool {
    name.contains(':') || name.starts_with(['/', '\\'])
}

/// Exporters of OBJ often write a path on the artist's own computer. Such a file is looked for by its last name.
fn portable(name: &str) -> &str {
    if is_absolute(name) { name.rsplit(['/', '\\', ':']).next().unwrap_or_default() } else { name }
}

/// The name from the scene's folder of an image that `file` refers to. A model may come from anyone, so it cannot
/// have a script run, or any other kind of file read, by calling it a texture.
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
    if triangles > MOST_TRIANGLES {
        let cause = format!("the mesh is larger than the limit of {MOST_TRIANGLES} triangles");
        return Err(Diagnostic::error(cause, "simplify it, or take one part of it with `node`"));
    }
    Ok(())
}

/// Refuses a `node` that is not among the file's names.
fn check_name<'a>(source: &MeshSource, names: impl IntoIterator<Item = &'a str>) -> Result<(), Diagnostic> {
    let Some(wanted) = source.node.as_deref() else { return Ok(()) };
    let mut names: Vec<_> = names.into_iter().filter(|name| !name.is_empty()).collect();
    if names.contains(&wanted) {
        return Ok(());
    }
    names.sort_unstable();
    names.dedup();
    let listed: Vec<_> = names.iter().take(MOST_NAMES_LISTED).map(|name| format!("`{name}`")).collect();
    let known = match names.len() - listed.len() {
        _ if names.is_empty() => "nothing in it has a name, so leave `node` out".into(),
        0 => format!("the file has {}", listed.join(", ")),
        more => format!("the file has {} and {more} more", listed.join(", ")),
    };
    let guess = closest(wanted, names).map_or(String::new(), |name| format!("did you mean `{name}`? "));
    Err(Diagnostic::error(format!("there is no node or object named `{wanted}`"), format!("{guess}{known}")))
}
