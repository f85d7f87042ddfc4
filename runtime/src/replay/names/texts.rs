//! Finds the paths inside scripts, shaders, prefabs and meshes. Those that name a file follow it, and those that only
//! mention one lose their folders. Lines keep their numbers.

use super::Names;
use crate::files::{beside, normalised};
use crate::scene::MeshSource;
use crate::script::imported_name;
use crate::texture;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

const URI: &AsciiSet = &CONTROLS.add(b' ').add(b'%');

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Rhai,
    Canvas,
    Wgsl,
    Ron,
    Gltf,
}

impl Names {
    /// `None` for a file that holds no paths.
    pub(super) fn contents(&mut self, file: &str, bytes: &[u8]) -> Option<Vec<u8>> {
        if bytes.starts_with(b"glTF") {
            let length = u32::from_le_bytes(*bytes.get(12..)?.first_chunk()?) as usize;
            let (json, rest) = bytes.get(20..)?.split_at_checked(length)?;
            let mut json = self.text(file, str::from_utf8(json).ok()?, Language::Gltf).into_bytes();
            json.resize(json.len().next_multiple_of(4), b' ');
            let [whole, length] = [20 + json.len() + rest.len(), json.len()].map(|size| (size as u32).to_le_bytes());
            return Some([&bytes[..8], &whole, &length, &bytes[16..20], &json, rest].concat());
        }
        let language = match &*file.rsplit('.').next()?.to_lowercase() {
            "obj" | "mtl" => return Some(self.wavefront(file, bytes)),
            "gltf" => Language::Gltf,
            "ron" => Language::Ron,
            "rhai" => Language::Canvas,
            _ => return None,
        };
        Some(self.text(file, &String::from_utf8_lossy(bytes), language).into_bytes())
    }

    pub(super) fn text(&mut self, file: &str, text: &str, language: Language) -> String {
        let (mut new, mut rest) = (String::with_capacity(text.len()), text);
        while let Some(start) = rest.find(['"', '`', '\'', '/']) {
            let (code, token) = rest.split_at(start);
            new.push_str(code);
            let length = if token.starts_with("//") || token.starts_with("/*") {
                let length = token[2..].find(if token.starts_with("//") { "\n" } else { "*/" });
                let length = length.map_or(token.len(), |length| length + 2);
                new.extend([&token[..2], &without_paths(&token[2..length])]);
                length
            } else {
                let is_raw = code.ends_with(['r', '#']);
                let length = closing(token, is_raw).map_or(1, |end| end + 1);
                let inner = token.get(1..length - 1);
                match inner.and_then(|inner| self.literal(file, &new, inner, language)) {
                    Some(inner) => new.extend([&token[..1], &inner, &token[..1]]),
                    None => new.push_str(&token[..length]),
                }
                length
            };
            rest = &token[length..];
        }
        new + rest
    }

    /// What stands between the quotes of a string that follows `before`, if that is to change.
    fn literal(&mut self, file: &str, before: &str, written: &str, language: Language) -> Option<String> {
        let key = before.trim_end_matches(|it: char| it.is_whitespace() || ":\"#".contains(it));
        let key = key.strip_suffix('r').map_or(key, |key| key.trim_end_matches([' ', ':']));
        let path = || written.replace("\\\\", "/").replace("\\/", "/");
        match language {
            Language::Rhai | Language::Canvas if key.ends_with("import") => {
                let new = self.followed(file, &path(), &imported_name(file, &path()))?;
                Some(new.strip_suffix(".rhai").filter(|_| !written.ends_with(".rhai")).unwrap_or(&new).to_owned())
            }
            // A script may compute with its other strings, so only the files that it could spawn are touched.
            Language::Rhai => {
                let is_asset = |word: &str| {
                    let extension = word.rsplit('.').next().unwrap_or_default().to_lowercase();
                    extension == "ron" || MeshSource::EXTENSIONS.contains(&&*extension) || is_image(word)
                };
                let renamed = |piece: &str| {
                    let path = piece.trim_end_matches(['"', '\\']);
                    let is_moved = leads_away(path) && is_asset(path);
                    if is_moved { self.file(path) + &piece[path.len()..] } else { piece.to_owned() }
                };
                Some(written.split_inclusive('"').map(renamed).collect())
            }
            Language::Canvas if is_image(written) => self.image(file, &path()),
            // The start of a path that the script puts together.
            Language::Canvas if leads_away(written) => {
                let whole = self.image(file, &format!("{}*", path()))?;
                Some(whole.trim_end_matches('*').to_owned())
            }
            Language::Canvas => None,
            Language::Ron if key.ends_with("_texture") || key.ends_with("Some(") && is_image(written) => {
                self.image(file, &path())
            }
            Language::Wgsl => self.followed(file, written, &beside(file, written)),
            Language::Ron if key.ends_with("path") => {
                let target = if is_absolute(&path()) { normalised(&path()) } else { beside(file, &path()) };
                self.followed(file, &path(), &target)
            }
            Language::Ron if written.contains(".ron/") => Some(self.material(written)),
            Language::Gltf if written.starts_with("data:") => None,
            Language::Gltf if key.ends_with("uri") => {
                let path = percent_decode_str(&path()).decode_utf8_lossy().into_owned();
                let target = if is_absolute(&path) { normalised(&path) } else { beside(file, &path) };
                Some(utf8_percent_encode(&self.followed(file, &path, &target)?, URI).to_string())
            }
            Language::Ron | Language::Gltf => leads_away(written).then(|| own_name(&path()).to_owned()),
        }
    }

    fn image(&mut self, file: &str, written: &str) -> Option<String> {
        let (path, index) = written.split_at(texture::split(written).0.len());
        let target = if is_absolute(path) { normalised(path) } else { beside(file, path) };
        Some(self.followed(file, path, &target)? + index)
    }

    /// How `file` must now write the way to `target`, unless `written` still does so with no detour.
    fn followed(&mut self, file: &str, written: &str, target: &str) -> Option<String> {
        let (from, to) = (self.file(file), self.file(target));
        if from == file && to == target && !written.contains("..") {
            return None;
        }
        let [from, to] = [&from, &to].map(|name| name.split('/').collect::<Vec<_>>());
        let folders = from[..from.len() - 1].iter().zip(&to[..to.len() - 1]);
        let shared = folders.take_while(|(one, other)| one == other).count();
        Some(["../".repeat(from.len() - 1 - shared), to[shared..].join("/")].concat())
    }

    fn wavefront(&mut self, file: &str, bytes: &[u8]) -> Vec<u8> {
        let mut new = Vec::with_capacity(bytes.len());
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            let is_geometry = matches!(line.first(), Some(b'v' | b'f' | b'o' | b'g')) && !line.contains(&b'#');
            if is_geometry || !line.iter().any(|byte| b"/\\".contains(byte)) && !line.starts_with(b"mtllib") {
                new.extend_from_slice(line);
                continue;
            }
            let line = String::from_utf8_lossy(line);
            let library = line.trim().strip_prefix("mtllib").map(str::trim).filter(|path| !path.is_empty());
            let followed = library.and_then(|path| self.followed(file, path, &beside(file, path)));
            new.extend(followed.map_or_else(|| without_paths(&line), |path| format!("mtllib {path}\n")).bytes());
        }
        new
    }
}

/// Where the string that `token` opens is closed.
fn closing(token: &str, is_raw: bool) -> Option<usize> {
    let (bytes, mut at) = (token.as_bytes(), 1);
    while bytes[0] != b'/' && *bytes.get(at)? != bytes[0] {
        at += if bytes[at] == b'\\' && !is_raw && bytes[0] != b'`' { 2 } else { 1 };
    }
    (bytes[0] != b'/').then_some(at)
}

fn is_image(name: &str) -> bool {
    let (file, index) = texture::split(name);
    let extension = file.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map(|(_, it)| it.to_lowercase());
    index.is_some() || extension.is_some_and(|extension| texture::EXTENSIONS.contains(&&*extension))
}

fn is_absolute(path: &str) -> bool {
    let has_drive = matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
    has_drive || path.starts_with(['/', '\\']) || path.starts_with("file:")
}

fn leads_away(path: &str) -> bool {
    let is_rooted = is_absolute(path) && path.trim_start_matches(['/', '\\']).contains(['/', '\\']);
    is_rooted || path.starts_with("~/") || path.contains("../") || path.contains("..\\")
}

fn own_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// Prose in which each path that leads out of the project is cut down to its last name.
pub fn without_paths(text: &str) -> String {
    let mut new = String::with_capacity(text.len());
    for mut phrase in text.split_inclusive(['\n', '"', '\'', '`', '(', ')', '=', ',', '<', '>']) {
        // A folder's name may have spaces, so a path runs to the phrase's last slash.
        while let Some(word) = phrase.split_inclusive(char::is_whitespace).next() {
            let is_path = leads_away(word);
            new.push_str(if is_path { own_name(phrase) } else { word });
            phrase = if is_path { "" } else { &phrase[word.len()..] };
        }
    }
    new
}
