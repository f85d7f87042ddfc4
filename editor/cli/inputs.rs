//! Opens the files and the GPU that a command needs.

use super::{ExitStatus, Failure};
use crate::window::Opened;
use crate::window::engine::open_example;
use halyard_runtime::project::Project;
use halyard_runtime::simulation::replay::Recording;
use halyard_runtime::{Diagnostic, Gpu};
use std::path::Path;

pub fn demo(shaders: Option<&Path>) -> Result<Project, Failure> {
    Ok(open_example("demo", shaders)?)
}

pub fn scene(path: &Path, shaders: Option<&Path>) -> Result<Project, Failure> {
    if Recording::is_replay(path) {
        return Err(file_error(path, "this is a replay, not a scene", "play it with `halyard replay`"));
    }
    Ok(Project::open_with_shaders(path, shaders)?)
}

pub fn replay(path: &Path, shaders: Option<&Path>, allows_shaders: bool) -> Result<Recording, Failure> {
    if shaders.is_some() {
        return Err(file_error(
            path,
            "a replay plays with the shaders that it was recorded with",
            "leave out `--shaders`",
        ));
    }
    Ok(Recording { allows_shaders, ..Recording::load(path)? })
}

pub fn scene_or_replay(path: &Path, shaders: Option<&Path>, allows_shaders: bool) -> Result<Opened, Failure> {
    Ok(if Recording::is_replay(path) {
        Opened::Replay(replay(path, shaders, allows_shaders)?)
    } else {
        Opened::Project(scene(path, shaders)?)
    })
}

pub fn gpu() -> Result<Gpu, Failure> {
    Gpu::headless().map_err(|problem| ExitStatus::NoAdapter.with_problem(problem))
}

pub fn file_error(path: &Path, cause: &str, remedy: &str) -> Failure {
    Diagnostic::error(cause, remedy).in_file(path.display().to_string()).into()
}
