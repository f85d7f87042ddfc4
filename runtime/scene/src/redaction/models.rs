//! Redacts the paths in OBJ, MTL and glTF files.

use super::comments::{file_name, is_external_path, without_paths};
use super::tokens::{Language, rewrite};
use halyard_core::names;
use halyard_geometry::image;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use std::cell::Cell;

const URI: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'"');

/// `None` if nothing is to change, or if the file is damaged.
pub fn glb(file: &str, bytes: &[u8]) -> Option<Vec<u8>> {
    let length = u32::from_le_bytes(*bytes.get(12..)?.first_chunk()?) as usize;
    let (old, rest) = bytes.get(20..)?.split_at_checked(length)?;
    let mut json = Some(gltf(file, str::from_utf8(old).ok()?).into_bytes()).filter(|json| json != old)?;
    json.resize(json.len().next_multiple_of(4), b' ');
    let [whole, length] = [20 + json.len() + rest.len(), json.len()].map(|size| (size as u32).to_le_bytes());
    Some([&bytes[..8], &whole, &length, &bytes[16..20], &json, rest].concat())
}

pub fn gltf(file: &str, json: &str) -> String {
    let last_string = Cell::new(String::new());
    rewrite(json, Language::Json, |before, written| {
        if written.starts_with("data:") {
            return None;
        }
        let key = Some(last_string.replace(written.to_owned())).filter(|_| before.trim() == ":");
        let text: String = serde_json::from_str(&format!("\"{written}\"")).ok()?;
        if key.as_deref() == Some("uri") {
            let path = percent_decode_str(&text).decode_utf8_lossy();
            return Some(utf8_percent_encode(&names::anonymous(file, &path)?, URI).to_string());
        }
        // Node names must be kept, since scenes select by them. Exporters put paths in image names and in notes on the
        // source file.
        let extension = super::extension(file_name(&text));
        let is_file = if key.as_deref() == Some("name") {
            image::EXTENSIONS.contains(&&*extension)
        } else {
            !extension.is_empty()
        };
        let quoted = serde_json::to_string(file_name(&text)).ok().filter(|_| is_file && is_external_path(&text))?;
        Some(quoted[1..quoted.len() - 1].to_owned())
    })
}

/// `None` if nothing is to change.
pub fn wavefront(file: &str, bytes: &[u8]) -> Option<Vec<u8>> {
    let (mut new, mut copied, mut end) = (Vec::new(), 0, 0);
    for line in bytes.split_inclusive(|&byte| byte == b'\n' || byte == b'\r') {
        end += line.len();
        let is_geometry = matches!(line.first(), Some(b'v' | b'f' | b'o' | b'g')) && !line.contains(&b'#');
        if is_geometry || !line.iter().any(|byte| b"/\\".contains(byte)) {
            continue;
        }
        let old = String::from_utf8_lossy(line);
        let redacted = statement(file, &old);
        if redacted != old {
            new.extend_from_slice(&bytes[copied..end - line.len()]);
            new.extend_from_slice(redacted.as_bytes());
            copied = end;
        }
    }
    (copied > 0).then(|| [&new, &bytes[copied..]].concat())
}

fn statement(file: &str, line: &str) -> String {
    let keyword = line.trim_start_matches('\u{feff}').split_whitespace().next().unwrap_or_default().to_lowercase();
    if keyword == "mtllib" {
        // It may list several, and each may have spaces.
        return line.split_inclusive(".mtl ").map(|part| with_last_path(file, part)).collect();
    }
    let is_map = keyword.starts_with("map_") || ["bump", "disp", "decal", "refl", "norm"].contains(&&*keyword);
    if is_map { with_last_path(file, line) } else { without_paths(line) }
}

/// Redacts the path that runs from the first external-looking word to the end of `text`.
fn with_last_path(file: &str, text: &str) -> String {
    let is_kept = |word: &&str| !is_external_path(word.trim_start_matches('"'));
    let (before, rest) =
        text.split_at(text.split_inclusive(char::is_whitespace).take_while(is_kept).map(str::len).sum());
    let path = rest.trim_end().trim_matches('"');
    match names::anonymous(file, path).filter(|_| !path.is_empty()) {
        Some(new) => format!("{before}{}", rest.replacen(path, &new, 1)),
        None => text.to_owned(),
    }
}
