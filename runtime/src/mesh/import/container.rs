//! Opens a glTF file, text or binary, and fetches its buffers.

use super::{Read, damaged};
use crate::diagnostic::Diagnostic;
use crate::names;
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use gltf_json::{Accessor, Buffer, Index, Mesh, Node, buffer};
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::Value;
use std::sync::Arc;

/// A required extension whose name starts with one of these leaves the triangles readable.
const HARMLESS_EXTENSIONS: [&str; 5] =
    ["KHR_mesh_quantization", "KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_"];
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub type Buffers = Vec<Arc<[u8]>>;

/// Only the parts that hold geometry have types, so that a fault in a material or an animation stops nothing.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    pub accessors: Vec<Accessor>,
    pub buffers: Vec<Buffer>,
    pub buffer_views: Vec<buffer::View>,
    pub meshes: Vec<Mesh>,
    pub nodes: Vec<Node>,
    pub scene: Option<usize>,
    pub scenes: Vec<Scene>,
    pub materials: Value,
    pub textures: Value,
    pub images: Value,
    extensions_required: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub nodes: Vec<Index<Node>>,
}

pub fn item<'a, T>(list: &'a [T], index: usize, noun: &str) -> Result<&'a T, Diagnostic> {
    list.get(index).ok_or_else(|| damaged(format!("{noun} {index} is used, but the file has only {}", list.len())))
}

/// The document, and the bytes of each of its buffers.
pub fn open(bytes: &[u8], path: &str, read: &mut Read) -> Result<(Document, Buffers), Diagnostic> {
    let is_binary = bytes.starts_with(b"glTF");
    let (json, attached) = if is_binary { chunks(bytes)? } else { (bytes, None) };
    if !json.trim_ascii_start().starts_with(b"{") {
        return Err(damaged("this is not a glTF file"));
    }
    let text = String::from_utf8_lossy(json);
    let document: Document = serde_json::from_str(text.trim_end_matches('\0')).map_err(|problem| {
        let error = damaged(format!("the file is not valid glTF 2: {problem}"));
        if is_binary { error } else { error.at(&text, problem.line(), problem.column().max(1)) }
    })?;
    let is_harmless = |name: &&String| HARMLESS_EXTENSIONS.iter().any(|start| name.starts_with(start));
    if let Some(name) = document.extensions_required.iter().find(|name| !is_harmless(name)) {
        let cause = format!("the file needs the extension `{name}`, which is not supported");
        return Err(Diagnostic::error(cause, "export it again without compression or other extensions"));
    }
    let mut attached = attached;
    let mut buffers = Vec::new();
    for buffer in &document.buffers {
        buffers.push(match buffer.uri.as_deref() {
            // Any other buffer without a source is a placeholder that an extension would fill.
            None => attached.take().unwrap_or_default().into(),
            Some(uri) => fetch("buffer", uri, path, read)?,
        });
    }
    Ok((document, buffers))
}

/// The JSON and the binary chunk of a GLB.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Diagnostic> {
    let cut_short = || damaged(format!("the file is cut short, at {} bytes", bytes.len()));
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(cut_short)?;
        Ok::<_, Diagnostic>(u32::from_le_bytes(*word) as usize)
    };
    let chunk = |at: usize| bytes.get(at + 8..).and_then(|rest| rest.get(..word(at).ok()?)).ok_or_else(cut_short);
    match word(4)? {
        2 => {}
        version => return Err(Diagnostic::error(format!("this is glTF version {version}"), "export it as glTF 2")),
    }
    let json = chunk(12)?;
    let second = 20 + json.len();
    Ok((json, (second < word(8)?).then(|| chunk(second)).transpose()?))
}

pub fn fetch(noun: &str, uri: &str, path: &str, read: &mut Read) -> Result<Arc<[u8]>, Diagnostic> {
    if let Some(data) = uri.strip_prefix("data:") {
        let decoded = data.split_once(";base64,").and_then(|(_, encoded)| BASE64.decode(encoded).ok());
        return decoded.map(Arc::from).ok_or_else(|| damaged(format!("an embedded {noun} is not valid base64")));
    }
    let name = percent_decode_str(uri).decode_utf8_lossy();
    if name.contains(':') || name.starts_with(['/', '\\']) {
        let cause = format!("the {noun} `{name}` is not named by a relative path");
        return Err(Diagnostic::error(cause, "keep it beside the mesh, or export one .glb file"));
    }
    read(&names::beside(path, &name)).map_err(|problem| {
        let cause = format!("its {noun} `{name}` cannot be read: {}", problem.cause);
        Diagnostic::error(cause, "keep it beside the mesh, or export one .glb file")
    })
}
