//! Loads a texture by name, once for each version of its input files.
//!
//! The cache holds only weak references: a texture is shared while someone holds it, and freed afterwards.

use crate::decode;
use halyard_core::files::{self, normalize_text};
use halyard_core::sources::ScriptSources;
use halyard_core::{Diagnostic, names};
use halyard_geometry::image::{Image, is_canvas, split};
use halyard_geometry::mesh;
use halyard_scene::assets::{Asset, Read};
use halyard_scene::{Texture, TextureInputs};
use halyard_script as script;
use halyard_script::Drawing;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

/// The nesting limit for canvas scripts that draw each other.
const MAX_DEPTH: usize = 16;

static LIVE_TEXTURES: Mutex<BTreeMap<String, Vec<Weak<Texture>>>> = Mutex::new(BTreeMap::new());

/// `read` is called for all of the texture's `inputs`, and may be called for those of other cached versions.
pub fn load(name: &str, read: Read) -> Arc<Texture> {
    load_nested(&names::of(name), read, &[])
}

/// `ancestors` are the canvas scripts that are being drawn, outermost first.
fn load_nested(name: &str, read: Read, ancestors: &[&str]) -> Arc<Texture> {
    let known: Vec<_> = LIVE_TEXTURES.lock().get(name).into_iter().flatten().filter_map(Weak::upgrade).collect();
    let mut is_current =
        |(name, digest): (&String, &Option<Arc<str>>)| read(name).ok().as_ref().map(Asset::digest) == digest.as_ref();
    // A failure to read any file is not reused: its message depends on the reader, and it is cheap to repeat.
    let has_any_file = |texture: &Texture| texture.inputs.values().any(Option::is_some);
    let is_reusable = |texture: &Arc<Texture>| has_any_file(texture) && texture.inputs.iter().all(&mut is_current);
    if let Some(texture) = known.into_iter().find(is_reusable) {
        return texture;
    }
    let (mut inputs, mut used) = (TextureInputs::new(), Vec::new());
    let mut read_and_record = |name: &str| {
        let file = read(name).map_err(|problem| Diagnostic { file: None, ..problem });
        inputs.insert(name.to_owned(), file.as_ref().ok().map(|file| file.digest().clone()));
        file
    };
    let outcome = match split(name) {
        (model, Some(index)) => embedded(model, index, &mut read_and_record),
        _ if is_canvas(name) => {
            scripts(name, &mut read_and_record).and_then(|sources| draw(name, &sources, read, ancestors, &mut used))
        }
        _ => read_and_record(name).and_then(|file| decode::decode(file.bytes())),
    };
    inputs.extend(used.iter().flat_map(|texture| texture.inputs.clone()));
    let texture = Arc::new(Texture { outcome: outcome.map(Arc::new), inputs, dependencies: used });
    let mut live = LIVE_TEXTURES.lock();
    live.retain(|_, versions| {
        versions.retain(|version| version.strong_count() > 0);
        !versions.is_empty()
    });
    // A nested failure is not cached, since it may be due only to the nesting depth.
    if texture.outcome.is_ok() || ancestors.is_empty() {
        live.entry(name.to_owned()).or_default().push(Arc::downgrade(&texture));
    }
    texture
}

fn embedded(model: &str, index: usize, read: Read) -> Result<Image, Diagnostic> {
    let bytes = mesh::embedded_image(model, index, &mut |name| read(name).map(|file| file.bytes().clone()));
    decode::decode(&bytes.map_err(|problem| Diagnostic { file: None, location: None, ..problem })?)
}

fn draw(
    name: &str,
    sources: &ScriptSources,
    read: Read,
    ancestors: &[&str],
    used: &mut Vec<Arc<Texture>>,
) -> Result<Image, Diagnostic> {
    let ancestors = [ancestors, &[name]].concat();
    Drawing::record(name, sources)?.paint(&mut |image| {
        if ancestors.contains(&image) {
            let cause = format!("these canvases draw each other: {} -> {image}", ancestors.join(" -> "));
            return Err(Diagnostic::error(cause, "move what they share into a canvas of its own"));
        }
        if ancestors.len() == MAX_DEPTH {
            return Err(Diagnostic::error(
                format!("canvases are nested past {MAX_DEPTH} deep"),
                "nest them less deeply",
            ));
        }
        let texture = load_nested(image, read, &ancestors);
        used.push(texture.clone());
        texture.outcome.clone().map_err(|problem| {
            let line = problem.place().map(|place| format!("at {place}, ")).unwrap_or_default();
            Diagnostic::error(format!("the image \"{image}\" cannot be used: {line}{}", problem.cause), problem.remedy)
        })
    })
}

/// Reads a script and its transitive imports. An unreadable import is skipped, for the compiler to report at its line.
fn scripts(root: &str, read: Read) -> Result<ScriptSources, Diagnostic> {
    let (mut sources, mut pending) = (ScriptSources::default(), vec![root.to_owned()]);
    while let Some(name) = pending.pop() {
        let file = match read(&name) {
            _ if sources.files.contains_key(&name) => continue,
            Err(problem) if name == root => return Err(problem),
            Err(_) => continue,
            Ok(file) if file.bytes().len() as u64 > files::MAX_TEXT_BYTES => {
                return Err(files::too_large().in_file(name));
            }
            Ok(file) => file,
        };
        let not_text = |_| Diagnostic::error("the file is not UTF-8 text", "save it as UTF-8").in_file(&name);
        let text = normalize_text(str::from_utf8(file.bytes()).map_err(not_text)?);
        pending.extend(script::imports(&name, &text));
        sources.files.insert(name, text);
    }
    Ok(sources)
}
