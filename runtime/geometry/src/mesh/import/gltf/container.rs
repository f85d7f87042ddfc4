//! Opens a glTF file, text or binary, and gives the bytes of its buffer views.
//!
//! A buffer is fetched, and a compressed view decoded, when it is first needed. One that holds only animation, or an
//! uncompressed fallback, is never asked for.

use super::meshopt;
use super::schema::{Document, Integer, item};
use crate::mesh::import::{Read, damaged, is_absolute};
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use halyard_core::{Diagnostic, names};
use percent_encoding::percent_decode_str;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Prefixes of the required extensions that do not prevent reading the geometry.
const READABLE_EXTENSIONS: [&str; 8] = [
    "KHR_mesh_quantization",
    "KHR_draco_mesh_compression",
    "KHR_meshopt_compression",
    "EXT_meshopt_compression",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_",
];
/// The limit for all of a file's meshopt views together. The largest allowed mesh needs less.
const MAX_DECODED_BYTES: u64 = 1 << 30;
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// The document, and the binary chunk of a GLB.
pub fn open(bytes: &[u8]) -> Result<(Document, &[u8]), Diagnostic> {
    let is_binary = bytes.starts_with(b"glTF");
    let (json, binary_chunk) = if is_binary { chunks(bytes)? } else { (bytes, None) };
    if !json.trim_ascii_start().starts_with(b"{") {
        return Err(damaged("this is not a glTF file"));
    }
    let text = String::from_utf8_lossy(json);
    let document: Document = serde_json::from_str(text.trim_end_matches('\0')).map_err(|problem| {
        let error = damaged(format!("the file is not valid glTF 2: {problem}"));
        if is_binary { error } else { error.at(&text, problem.line(), problem.column().max(1)) }
    })?;
    let is_readable = |name: &&String| READABLE_EXTENSIONS.iter().any(|start| name.starts_with(start));
    if let Some(name) = document.extensions_required.iter().find(|name| !is_readable(name)) {
        let cause = format!("the file needs the extension `{name}`, which is not supported");
        return Err(Diagnostic::error(cause, "export it again without that extension"));
    }
    Ok((document, binary_chunk.unwrap_or_default()))
}

/// The JSON and the binary chunk of a GLB.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), Diagnostic> {
    let truncated = || damaged(format!("the file is cut short, at {} bytes", bytes.len()));
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(truncated)?;
        Ok::<_, Diagnostic>(u32::from_le_bytes(*word) as usize)
    };
    let chunk = |at: usize| bytes.get(at + 8..).and_then(|rest| rest.get(..word(at).ok()?)).ok_or_else(truncated);
    match word(4)? {
        2 => {}
        version => return Err(Diagnostic::error(format!("this is glTF version {version}"), "export it as glTF 2")),
    }
    let json = chunk(12)?;
    let second = 20 + json.len();
    Ok((json, (second < word(8)?).then(|| chunk(second)).transpose()?))
}

pub struct Buffers<'a, 'r> {
    pub document: &'a Document,
    binary_chunk: &'a [u8],
    path: &'a str,
    read: &'a mut Read<'r>,
    fetched: BTreeMap<Integer, Arc<[u8]>>,
    /// By view.
    decoded: BTreeMap<Integer, Vec<u8>>,
    decoded_bytes: u64,
}

impl<'a, 'r> Buffers<'a, 'r> {
    pub fn new(document: &'a Document, binary_chunk: &'a [u8], path: &'a str, read: &'a mut Read<'r>) -> Self {
        Self {
            document,
            binary_chunk,
            path,
            read,
            fetched: BTreeMap::new(),
            decoded: BTreeMap::new(),
            decoded_bytes: 0,
        }
    }

    pub fn view(&mut self, index: Integer) -> Result<&[u8], Diagnostic> {
        let view = item(&self.document.buffer_views, index, "buffer view")?;
        let Some(compressed) = &view.extensions.meshopt else {
            let bytes = span(self.buffer(view.buffer)?, view.byte_offset.0, view.byte_length.0);
            return bytes.ok_or_else(|| truncated(index));
        };
        if !self.decoded.contains_key(&index) {
            let size = compressed.count.0.saturating_mul(compressed.byte_stride.0);
            self.decoded_bytes = self.decoded_bytes.saturating_add(size);
            if self.decoded_bytes > MAX_DECODED_BYTES {
                let cause =
                    format!("its meshopt data unpacks to more than the limit of {} GB", MAX_DECODED_BYTES >> 30);
                return Err(Diagnostic::error(cause, "simplify the mesh, or export a part of it"));
            }
            let bytes = span(self.buffer(compressed.buffer)?, compressed.byte_offset.0, compressed.byte_length.0);
            let decoded = meshopt::decode(compressed, bytes.ok_or_else(|| truncated(index))?, index)?;
            self.decoded.insert(index, decoded);
        }
        Ok(&self.decoded[&index])
    }

    fn buffer(&mut self, index: Integer) -> Result<&[u8], Diagnostic> {
        let Some(uri) = &item(&self.document.buffers, index, "buffer")?.uri else {
            // Any later buffer without a source is a placeholder that an extension would fill.
            let is_first = self.document.buffers[..index.index()].iter().all(|buffer| buffer.uri.is_some());
            return Ok(if is_first { self.binary_chunk } else { &[] });
        };
        if !self.fetched.contains_key(&index) {
            self.fetched.insert(index, fetch("buffer", uri, self.path, self.read)?);
        }
        Ok(&self.fetched[&index])
    }
}

pub fn span(bytes: &[u8], start: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(start).ok()?..)?.get(..usize::try_from(length).ok()?)
}

pub fn truncated(view: Integer) -> Diagnostic {
    damaged(format!("the data in buffer view {view} is cut short"))
}

pub fn fetch(noun: &str, uri: &str, path: &str, read: &mut Read) -> Result<Arc<[u8]>, Diagnostic> {
    if let Some(data) = uri.strip_prefix("data:") {
        let decoded = data.split_once(";base64,").and_then(|(_, encoded)| BASE64.decode(encoded).ok());
        return decoded.map(Arc::from).ok_or_else(|| damaged(format!("an embedded {noun} is not valid base64")));
    }
    let name = percent_decode_str(uri).decode_utf8_lossy();
    if is_absolute(&name) {
        let cause = format!("the {noun} `{name}` is not named by a relative path");
        return Err(Diagnostic::error(cause, "keep it beside the mesh, or export one .glb file"));
    }
    read(&names::beside(path, &name)).map_err(|problem| {
        let cause = format!("its {noun} `{name}` cannot be read: {}", problem.cause);
        Diagnostic::error(cause, "keep it beside the mesh, or export one .glb file")
    })
}
