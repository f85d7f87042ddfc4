//! `run` and `render`.
//!
//! However a run ends, by a failure, a panic or Ctrl-C, it still gives its report, recording or picture.

use super::arguments::{Render, Run};
use super::headless::Headless;
use super::params::{self, Setting};
use super::terminal::Terminal;
use super::watch::Watch;
use super::{Stop, inputs};
use crate::window::Opened;
use halyard_runtime::replay::{Recording, Showing};
use halyard_runtime::{Diagnostic, files, render};
use image::ImageEncoder;
use std::path::Path;

pub fn run(options: &Run, shaders: Option<&Path>, params: &[Setting], terminal: &Terminal) -> Result<(), Stop> {
    let mut project = inputs::scene(&options.scene, shaders)?;
    params::set(&mut project, params)?;
    options.record.as_deref().map(inputs::check_replay_target).transpose()?;
    let watch = options.watch.then(|| Watch::new(&mut project)).transpose()?;
    let mut headless = Headless::new(terminal, options.json)?;
    let session = headless.play_scene(&mut project, options.ticks, watch)?;
    headless.doubt_params(session.simulation(), params);
    let saved = options.record.as_deref().map(|path| session.recording().save(path));
    headless.report(session.simulation());
    // Beside JSON, the problems are the last thing on standard error already.
    if !options.json {
        headless.recall_failure("the run");
    }
    saved.transpose()?;
    headless.verdict()
}

pub fn render(
    options: &Render,
    shaders: Option<&Path>,
    allow_shaders: bool,
    params: &[Setting],
    terminal: &Terminal,
) -> Result<(), Stop> {
    let mut opened = inputs::scene_or_replay(&options.file, shaders, allow_shaders)?;
    params::set_in(&mut opened, params)?;
    inputs::check_picture_target(&options.out)?;
    if let Opened::Replay(recording) = &opened {
        reach(recording, &options.file, Some(options.tick))?;
    } else if options.show.is_some() {
        return Err(inputs::about(&options.file, "this is a scene, and `--show` is for replays", "leave it out"));
    }
    let mut camera = options.camera;
    let mut headless = Headless::new(terminal, false)?;
    let (frame, shaders) = match opened {
        Opened::Project(mut project) => {
            let mut session = headless.play_scene(&mut project, options.tick, None)?;
            headless.doubt_params(session.simulation(), params);
            (session.simulation_mut().frame(), project.sources().shaders)
        }
        Opened::Replay(recording) => {
            camera = camera.or(recording.camera);
            let withheld = recording.withheld_shaders().inspect(|withheld| terminal.tell(withheld));
            if withheld.is_some() || options.show == Some(Showing::Recorded) {
                (recording.track.frame(options.tick, &recording.sources_at(options.tick).assets), Default::default())
            } else {
                let mut playback = headless.play_recording(recording, options.tick, false)?;
                playback.preferred = options.show;
                if playback.showing() == Showing::Recorded {
                    terminal.remark("This is the recorded track. `--show simulated` draws this build's own run.");
                }
                (playback.frame(false), playback.shaders().clone())
            }
        }
    };
    let pixels = render::still(&headless.gpu, &frame, &shaders, options.size, camera);
    let pixels = pixels.map_err(|problem| headless.refusal(problem))?;
    let ((width, height), mut png) = (options.size, Vec::new());
    image::codecs::png::PngEncoder::new(&mut png)
        .write_image(&pixels, width, height, image::ExtendedColorType::Rgba8)
        .expect("pixels of a valid size encode into memory");
    files::write_atomically(&options.out, &png)?;
    terminal.say(&format!("Wrote tick {} to {}.", frame.world.tick, options.out.display()));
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
