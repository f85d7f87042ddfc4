//! Opens what the command line names, and refuses at once what could not be written at the end of a long run.

use super::{Status, Stop};
use crate::window::Opened;
use crate::window::engine::open_example;
use halyard_runtime::project::Project;
use halyard_runtime::replay::Recording;
use halyard_runtime::{Diagnostic, Gpu};
use std::path::Path;

pub fn demo(shaders: Option<&Path>) -> Result<Project, Stop> {
    Ok(open_example("demo", shaders)?)
}

pub fn scene(path: &Path, shaders: Option<&Path>) -> Result<Project, Stop> {
    if Recording::is_replay(path) {
        return Err(about(path, "this is a replay, not a scene", "play it with `halyard replay`"));
    }
    Ok(Project::open_with_shaders(path, shaders)?)
}

pub fn replay(path: &Path, shaders: Option<&Path>, allows_shaders: bool) -> Result<Recording, Stop> {
    if shaders.is_some() {
        return Err(about(path, "a replay plays with the shaders that it was recorded with", "leave out `--shaders`"));
    }
    Ok(Recording { allows_shaders, ..Recording::load(path)? })
}

pub fn scene_or_replay(path: &Path, shaders: Option<&Path>, allows_shaders: bool) -> Result<Opened, Stop> {
    Ok(if Recording::is_replay(path) {
        Opened::Replay(replay(path, shaders, allows_shaders)?)
    } else {
        Opened::Project(scene(path, shaders)?)
    })
}

pub fn gpu() -> Result<Gpu, Stop> {
    Gpu::headless().map_err(|problem| Status::NoAdapter.because(problem))
}

pub fn check_replay_target(path: &Path) -> Result<(), Stop> {
    if path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) && !Recording::is_replay(path) {
        let remedy = format!("record to another name, such as run.{}", Recording::EXTENSION);
        return Err(about(path, "this file is not a replay, and recording would overwrite it", &remedy));
    }
    check_target(path)
}

pub fn check_picture_target(path: &Path) -> Result<(), Stop> {
    check_picture_name(path).and_then(|()| check_target(path))
}

pub fn check_picture_name(path: &Path) -> Result<(), Stop> {
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return Err(about(path, "pictures are written as PNG", "end the name with .png"));
    }
    Ok(())
}

fn check_target(path: &Path) -> Result<(), Stop> {
    if path.is_dir() {
        return Err(about(path, "this is a folder", "name a file in it"));
    }
    if path.parent().is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        return Err(about(path, "the folder of this file does not exist", "create it first"));
    }
    Ok(())
}

pub fn about(path: &Path, cause: &str, remedy: &str) -> Stop {
    Diagnostic::error(cause, remedy).in_file(path.display().to_string()).into()
}
