//! Turns a recording back into a project. Nothing is written outside the given folder, and no file is replaced.

use super::Recording;
use crate::Input;
use halyard_core::sources::{SHADER_FOLDER, UNPACKED_MARKER};
use halyard_core::{Diagnostic, names};
use halyard_scene as scene;
use halyard_scene::Sources;
use halyard_scene::{Edit, Renaming};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Component, Path, PathBuf};

const SCENE: &str = "scene.ron";
const MARK_TEXT: &str =
    "This folder was unpacked from a replay. While this file is here, its scenes read nothing outside it.\n";

impl Recording {
    /// The scene and its files after `ticks` ticks, including the edits made before the next tick.
    pub fn sources_at(&self, ticks: u64) -> Sources {
        let mut sources = self.start.sources.clone();
        let inputs = self.timeline.iter().map(|tick| &tick.inputs).chain([&self.last_inputs]);
        inputs.take(ticks.saturating_add(1) as usize).flatten().for_each(|input| apply_to_sources(&mut sources, input));
        sources
    }

    /// Writes the project as it was after `ticks` ticks, all or nothing, and returns its scene file. Shader overrides
    /// are always written, but the scene uses them only if they are allowed.
    pub fn unpack(&self, ticks: u64, folder: &Path) -> Result<PathBuf, Diagnostic> {
        let Sources { mut scene, scripts, shaders, assets } = self.sources_at(ticks);
        // A file that Halyard did not write may hold any path where a name should be.
        Renaming::to_names().scene(&mut scene);
        scene.settings.shaders = (self.allows_shaders && !shaders.is_empty()).then(|| SHADER_FOLDER.into());
        // A script that was still empty is listed in the scene, but is not among the sources.
        let mut files: BTreeMap<_, _> = scene.settings.scripts.iter().map(|name| (names::of(name), &[][..])).collect();
        files.extend(assets.iter().map(|(name, asset)| (names::of(name), &**asset.bytes())));
        files.extend(scripts.files.iter().map(|(name, text)| (names::of(name), text.as_bytes())));
        files.extend(
            shaders.iter().map(|(name, text)| (format!("{SHADER_FOLDER}/{}", names::of(name)), text.as_bytes())),
        );
        files.insert(UNPACKED_MARKER.into(), MARK_TEXT.as_bytes());
        let mut files = Vec::from_iter(files);
        let mut names = [SCENE.to_owned()].into_iter().chain((2..).map(|number| format!("scene-{number}.ron")));
        let name = names.find(|name| files.iter().all(|(taken, _)| taken != name)).unwrap_or_default();
        let text = scene::scene_text(&scene);
        files.push((name.clone(), text.as_bytes()));

        files.iter().try_for_each(|(name, _)| check_free(folder, name))?;
        for (done, (name, bytes)) in files.iter().enumerate() {
            let path = folder.join(name);
            create(&path, bytes).map_err(|error| {
                files[..done].iter().for_each(|(name, _)| _ = fs::remove_file(folder.join(name)));
                let remedy = "name an empty folder that can be written to and has room";
                Diagnostic::error(format!("cannot write the file: {error}"), remedy).in_file(path.display().to_string())
            })?;
        }
        Ok(folder.join(name))
    }
}

/// Changes `sources` as `input` changed the simulation's.
pub(crate) fn apply_to_sources(sources: &mut Sources, input: &Input) {
    let edits = match input.clone() {
        Input::Edits(edits) => edits,
        Input::Drag { entity, position, rotation } => vec![Edit::Move { entity, position, rotation }],
        Input::Assets { files, edits } => {
            sources.assets = files;
            edits
        }
        Input::Scripts(scripts) => return sources.scripts = scripts,
        Input::Shaders(shaders) => return sources.shaders = shaders,
        _ => return,
    };
    for edit in edits {
        _ = sources.scene.authored_edit(edit, &sources.assets).and_then(|edit| sources.scene.apply(edit));
    }
}

fn check_free(folder: &Path, name: &str) -> Result<(), Diagnostic> {
    // Windows drops dots and spaces from the end of a name, and takes a colon for a drive or a stream.
    let is_odd = |part: &str| part.trim_matches(['.', ' ']).is_empty() || cfg!(windows) && part.contains(':');
    if name.split('/').any(is_odd) || !Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(Diagnostic::error(format!("\"{name}\" is no name for a file"), "ask for the replay again"));
    }
    // A link on the way could lead out of the folder.
    for (depth, part) in Path::new(name).ancestors().filter(|part| !part.as_os_str().is_empty()).enumerate() {
        let path = folder.join(part);
        if path.symlink_metadata().is_ok_and(|found| depth == 0 || !found.is_dir()) {
            let problem = Diagnostic::error("this file already exists", "unpack to a new or empty folder");
            return Err(problem.in_file(path.display().to_string()));
        }
    }
    Ok(())
}

fn create(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    File::create_new(path)?.write_all(bytes).inspect_err(|_| _ = fs::remove_file(path))
}
