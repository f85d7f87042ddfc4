//! Removes local folder names from a file as it is read, so that replays do not leak them.
//!
//! A path to a file outside the scene's folder is replaced by one with the same [canonical name](halyard_core::names).
//! A path that is only mentioned, as in a comment, is cut to its file name. Line numbers are preserved. The live run
//! and its replay both use the redacted text, so redaction cannot make them differ. It is idempotent.

mod comments;
mod models;
mod tokens;

pub use comments::without_paths;

use crate::MeshSource;
use halyard_core::names;
use halyard_geometry::image;
use std::borrow::Cow;
use tokens::{Language, rewrite};

/// Whether there is a file or folder of this name.
pub type Exists<'a> = &'a dyn Fn(&str) -> bool;

/// A mesh, prefab, canvas script or any other file that is held as bytes.
pub fn asset(file: &str, bytes: Vec<u8>, exists: Exists) -> Vec<u8> {
    let text = || str::from_utf8(&bytes).ok();
    let redacted = match &*extension(file) {
        _ if bytes.starts_with(b"glTF") => models::glb(file, &bytes),
        "obj" | "mtl" => models::wavefront(file, &bytes),
        "gltf" | "glb" => text().map(|text| models::gltf(file, text).into_bytes()),
        "ron" => text().map(|text| prefab(file, text).into_bytes()),
        "rhai" => text().map(|text| rhai(file, text, true, exists).into_bytes()),
        _ => None,
    };
    redacted.unwrap_or(bytes)
}

/// A scene's script.
pub fn script(file: &str, text: &str, exists: Exists) -> String {
    rhai(file, text, false, exists)
}

pub fn shader(file: &str, text: &str) -> String {
    rewrite(text, Language::Wgsl, |_, path| names::anonymous(file, path))
}

/// Scripts compute with strings, so a literal counts as a path only if it is imported or drawn, or names an existing
/// file. Any other is left alone, and still resolves if it is used as a path.
fn rhai(file: &str, text: &str, is_canvas: bool, exists: Exists) -> String {
    // A canvas script's paths start at its own folder, and those of a scene's script at the scene's.
    let within = if is_canvas { file } else { "" };
    let path = |written: &str, is_drawn: bool| {
        let is_there = |path: &str| is_drawn || exists(image::split(&names::beside(within, path)).0);
        if !comments::is_external_path(written) {
            None
        } else if let Some((prefab, _)) = written.split_once(".ron/") {
            is_there(&format!("{prefab}.ron")).then(|| names::material(within, written))
        } else if is_asset(written) {
            names::anonymous(within, written).filter(|_| is_there(written))
        } else if is_canvas && is_there(&format!("{}/", written.rsplit_once('/')?.0)) {
            // A prefix of a path that the script builds at run time.
            names::anonymous(within, &format!("{written}*"))?.strip_suffix('*').map(str::to_owned)
        } else {
            None
        }
    };
    rewrite(text, Language::Rhai, |before, written| {
        if before.ends_with("import") {
            return names::anonymous(file, &unescaped(written));
        }
        // An entity that is spawned from text has its paths in quotes within the string.
        let piece = |piece: &str| {
            let bare = piece.trim_end_matches(['"', '\\']);
            let new = path(&unescaped(bare), is_canvas && before.ends_with("image("));
            new.map_or_else(|| piece.to_owned(), |new| new + &piece[bare.len()..])
        };
        Some(written.split_inclusive('"').map(piece).collect())
    })
}

fn prefab(file: &str, text: &str) -> String {
    rewrite(text, Language::Ron, |before, written| {
        let (field, written) = (before.strip_suffix(':').unwrap_or_default().trim_end(), unescaped(written));
        if written.contains(".ron/") {
            return Some(names::material(file, &written)).filter(|name| *name != written);
        }
        let is_path = field.ends_with("path") || field.ends_with("shaders") || is_asset(&written);
        names::anonymous(file, &written).filter(|_| is_path && !written.is_empty())
    })
}

/// Converts the escaped backslashes of a string literal to forward slashes.
fn unescaped(written: &str) -> Cow<'_, str> {
    if written.contains("\\\\") { written.replace("\\\\", "/").into() } else { written.into() }
}

fn extension(path: &str) -> String {
    path.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default()
}

fn is_asset(path: &str) -> bool {
    let extension = extension(image::split(path).0);
    [&["ron", crate::Paint::EXTENSION], MeshSource::EXTENSIONS, image::EXTENSIONS]
        .iter()
        .any(|known| known.contains(&&*extension))
}
