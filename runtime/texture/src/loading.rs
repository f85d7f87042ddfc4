//! Makes the image that a name stands for, once for each version of the files behind it.
//!
//! Nothing here keeps an image alive. Whoever asks for one that someone else still holds is given theirs.

use crate::decoding;
use halyard_core::files;
use halyard_core::files::plain;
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

/// Canvas scripts that draw each other.
const DEEPEST: usize = 16;

static MADE: Mutex<BTreeMap<String, Vec<Weak<Texture>>>> = Mutex::new(BTreeMap::new());

/// `read` is asked for all of the texture's `inputs`, and may be asked for those of other versions.
pub fn load(name: &str, read: Read) -> Arc<Texture> {
    load_within(&names::of(name), read, &[])
}

/// `within` are the canvas scripts that are waiting for it.
fn load_within(name: &str, read: Read, within: &[&str]) -> Arc<Texture> {
    let known: Vec<_> = MADE.lock().get(name).into_iter().flatten().filter_map(Weak::upgrade).collect();
    let mut is_current =
        |(name, digest): (&String, &Option<Arc<str>>)| read(name).ok().as_ref().map(Asset::digest) == digest.as_ref();
    // Why a file is not to be had depends on who asks, and is quick to find out.
    let is_file = |texture: &Texture| texture.inputs.values().any(Option::is_some);
    let is_made = |texture: &Arc<Texture>| is_file(texture) && texture.inputs.iter().all(&mut is_current);
    if let Some(texture) = known.into_iter().find(is_made) {
        return texture;
    }
    let (mut inputs, mut used) = (TextureInputs::new(), Vec::new());
    let mut noting = |name: &str| {
        let file = read(name).map_err(|problem| Diagnostic { file: None, ..problem });
        inputs.insert(name.to_owned(), file.as_ref().ok().map(|file| file.digest().clone()));
        file
    };
    let outcome = match split(name) {
        (model, Some(index)) => embedded(model, index, &mut noting),
        _ if is_canvas(name) => {
            scripts(name, &mut noting).and_then(|sources| draw(name, &sources, read, within, &mut used))
        }
        _ => noting(name).and_then(|file| decoding::decode(file.bytes())),
    };
    inputs.extend(used.iter().flat_map(|texture| texture.inputs.clone()));
    let texture = Arc::new(Texture { outcome: outcome.map(Arc::new), inputs, dependencies: used });
    let mut made = MADE.lock();
    made.retain(|_, versions| {
        versions.retain(|version| version.strong_count() > 0);
        !versions.is_empty()
    });
    // What fails inside a canvas script may do so only for how deep it lies.
    if texture.outcome.is_ok() || within.is_empty() {
        made.entry(name.to_owned()).or_default().push(Arc::downgrade(&texture));
    }
    texture
}

fn embedded(model: &str, index: usize, read: Read) -> Result<Image, Diagnostic> {
    let bytes = mesh::embedded_image(model, index, &mut |name| read(name).map(|file| file.bytes().clone()));
    decoding::decode(&bytes.map_err(|problem| Diagnostic { file: None, location: None, ..problem })?)
}

fn draw(
    name: &str,
    sources: &ScriptSources,
    read: Read,
    within: &[&str],
    used: &mut Vec<Arc<Texture>>,
) -> Result<Image, Diagnostic> {
    let within = [within, &[name]].concat();
    Drawing::record(name, sources)?.paint(&mut |image| {
        if within.contains(&image) {
            let cause = format!("these canvases draw each other: {} -> {image}", within.join(" -> "));
            return Err(Diagnostic::error(cause, "move what they share into a canvas of its own"));
        }
        if within.len() == DEEPEST {
            return Err(Diagnostic::error(format!("canvases are nested past {DEEPEST} deep"), "nest them less deeply"));
        }
        let texture = load_within(image, read, &within);
        used.push(texture.clone());
        texture.outcome.clone().map_err(|problem| {
            let line = problem.place().map(|place| format!("at {place}, ")).unwrap_or_default();
            Diagnostic::error(format!("the image \"{image}\" cannot be used: {line}{}", problem.cause), problem.remedy)
        })
    })
}

/// An import that cannot be read is left out, for the compiler to report at its line.
fn scripts(root: &str, read: Read) -> Result<ScriptSources, Diagnostic> {
    let (mut sources, mut waiting) = (ScriptSources::default(), vec![root.to_owned()]);
    while let Some(name) = waiting.pop() {
        let file = match read(&name) {
            _ if sources.files.contains_key(&name) => continue,
            Err(problem) if name == root => return Err(problem),
            Err(_) => continue,
            Ok(file) if file.bytes().len() as u64 > files::TEXT_LIMIT => return Err(files::too_large().in_file(name)),
            Ok(file) => file,
        };
        let not_text = |_| Diagnostic::error("the file is not UTF-8 text", "save it as UTF-8").in_file(&name);
        let text = plain(str::from_utf8(file.bytes()).map_err(not_text)?);
        waiting.extend(script::imports(&name, &text));
        sources.files.insert(name, text);
    }
    Ok(sources)
}
