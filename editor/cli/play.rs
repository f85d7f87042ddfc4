//! `run`.
//!
//! However a run ends, by a failure, a panic or Ctrl-C, it still gives its report and recording.

use super::arguments::Run;
use super::headless::Headless;
use super::params::{self, Setting};
use super::recording::Recorder;
use super::terminal::Terminal;
use super::watch::Watch;
use super::{Stop, inputs};
use halyard_runtime::simulation::replay::Recording;
use halyard_runtime::{Diagnostic, physics};
use std::path::Path;

pub fn run(options: &Run, shaders: Option<&Path>, params: &[Setting], terminal: &Terminal) -> Result<(), Stop> {
    let mut project = inputs::scene(&options.scene, shaders)?;
    params::set(&mut project, params)?;
    let mut recorder = options.record.as_deref().map(|path| Recorder::new(path, &project)).transpose()?;
    let watch = options.watch.then(|| Watch::new(&mut project)).transpose()?;
    let mut headless = Headless::new(terminal, options.json)?;
    let gpu = headless.gpu.clone();
    project.prepare_shaders_with(move |sources| physics::prepare_shaders(&gpu, &sources.shaders));
    let session = headless.play_scene_with(&mut project, options.ticks, watch, &mut |session| {
        recorder.iter_mut().for_each(|recorder| recorder.update(session.recording(), terminal));
        true
    })?;
    headless.doubt_params(session.simulation(), params);
    let saved = recorder.map(|recorder| recorder.finish(session.recording()));
    headless.report(session.simulation());
    // Beside JSON, the problems are the last thing on standard error already.
    if !options.json {
        headless.recall_failure("the run");
    }
    if saved.transpose()?.is_some() {
        project.outside_files_note(session.recording()).iter().for_each(|note| terminal.remark(note));
    }
    headless.verdict()
}

/// Refuses a tick that the recording does not reach. Asked for all of it, returns the damage that will end it early.
pub fn reach(recording: &Recording, path: &Path, tick: Option<u64>) -> Result<Option<Diagnostic>, Stop> {
    match (tick, recording.damage.clone()) {
        (None, damage) => Ok(damage),
        (Some(tick), _) if tick <= recording.ticks() => Ok(None),
        (Some(_), Some(damage)) => Err(damage.into()),
        (Some(tick), None) => {
            let cause = format!("the replay ends at tick {}, before tick {tick}", recording.ticks());
            Err(inputs::about(path, &cause, "ask for an earlier tick"))
        }
    }
}
