//! What an export's name asks for, the files that go beside it, and whether all of them may be written.

use super::blame;
use crate::Diagnostic;
use crate::assets::AssetFiles;
use crate::files::Draft;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Opens each text file of an export, and so tells it from a user's own.
pub const SIGNATURE: &str = "# Exported by Halyard";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Obj,
    Glb,
    Pc2,
    Events,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self, Diagnostic> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("obj") => Ok(Self::Obj),
            Some("glb") => Ok(Self::Glb),
            Some("pc2") => Ok(Self::Pc2),
            Some("json") => Ok(Self::Events),
            _ => {
                let remedy =
                    "end it with .obj (a pose), .glb (a pose or a range), .pc2 (a point cache) or .json (events)";
                Err(blame(path, Diagnostic::error("this name does not say what to export", remedy)))
            }
        }
    }
}

/// A file that an export may be written to.
#[derive(Clone, Debug)]
pub struct Target {
    pub(super) path: PathBuf,
    pub(super) format: Format,
}

impl Target {
    /// Refuses, with no GPU and before any tick is run, what could not be written at the end. `assets` are those of the
    /// scene or replay in the file `source`, and none of them may be replaced.
    pub fn new(out: &Path, source: Option<&Path>, assets: &AssetFiles) -> Result<Self, Diagnostic> {
        let format = Format::of(out)?;
        let companions = match format {
            Format::Obj => vec![library_of(out)],
            Format::Pc2 => vec![base_mesh_of(out), library_of(out)],
            Format::Glb | Format::Events => Vec::new(),
        };
        let pictures = (0..).map(|number| picture_of(out, number));
        let pictures = pictures.take_while(|path| !companions.is_empty() && path.exists());

        // A scene and its mesh often share a name, and one slip would bake the result over the original.
        let folder = source.and_then(Path::parent).unwrap_or(Path::new(""));
        let used: BTreeSet<_> = assets.keys().filter_map(|name| folder.join(name).canonicalize().ok()).collect();
        let mut written = [out.to_owned()].into_iter().chain(companions.clone()).chain(pictures);
        if let Some(original) = written.find(|path| path.canonicalize().is_ok_and(|real| used.contains(&real))) {
            let cause = "the scene is made from this file, and the export would overwrite it";
            return Err(blame(&original, Diagnostic::error(cause, "export under another name")));
        }
        // The user did not name these.
        if let Some(taken) = companions.iter().find(|path| path.exists() && !is_exported(path)) {
            let cause = "the export needs this name, and would overwrite a file that Halyard did not export";
            return Err(blame(taken, Diagnostic::error(cause, "export under another name, or move this file")));
        }
        Draft::write(out, |_| Ok(()))?;
        Ok(Self { path: out.to_owned(), format })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn format(&self) -> Format {
        self.format
    }
}

fn is_exported(path: &Path) -> bool {
    let mut start = [0; SIGNATURE.len()];
    let mut read = || File::open(path).and_then(|mut file| file.read_exact(&mut start));
    path.is_file() && read().is_ok() && start == SIGNATURE.as_bytes()
}

pub fn base_mesh_of(out: &Path) -> PathBuf {
    out.with_extension("obj")
}

pub fn library_of(out: &Path) -> PathBuf {
    beside(out, ".mtl")
}

pub fn picture_of(out: &Path, number: usize) -> PathBuf {
    beside(out, &format!(".texture{}.png", number + 1))
}

/// A file that an OBJ can name: `ending` after the stem of `out`.
pub fn beside(out: &Path, ending: &str) -> PathBuf {
    out.with_file_name(word(&out.file_stem().unwrap_or_default().to_string_lossy()) + ending)
}

/// A name as OBJ can hold it. That has no quoting, and gives a meaning to spaces, `#`, `\` and a leading `-`.
pub fn word(name: &str) -> String {
    let is_special =
        |at: usize, it: char| it.is_whitespace() || it.is_control() || "#\\\"".contains(it) || (at, it) == (0, '-');
    name.char_indices().map(|(at, it)| if is_special(at, it) { '_' } else { it }).collect()
}
