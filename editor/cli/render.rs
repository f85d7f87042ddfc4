//! `render`: writes one image of a scene or a replay, or a numbered sequence.
//!
//! A run that ends early, by a failure or Ctrl-C, keeps the frames already written. A single image then shows the last
//! tick.

use super::arguments::{Render, Viewpoint};
use super::headless::Headless;
use super::params::{self, ParamOverride};
use super::run::check_tick_is_recorded;
use super::terminal::Terminal;
use super::{Failure, inputs};
use crate::window::Opened;
use halyard_runtime::diagnostic::closest;
use halyard_runtime::physics::{Frame, World};
use halyard_runtime::project::outputs::{InputFiles, Signature, check_writable, numbers_in_use};
use halyard_runtime::render::{DrawOptions, Renderer};
use halyard_runtime::scene::sources::ShaderSources;
use halyard_runtime::simulation::replay::{FrameSource, Playback, Recording};
use halyard_runtime::simulation::view::Camera;
use halyard_runtime::{Diagnostic, Gpu, files};
use image::ImageEncoder;
use std::path::{Path, PathBuf};

pub fn render(
    options: &Render,
    shaders: Option<&Path>,
    allow_shaders: bool,
    params: &[ParamOverride],
    terminal: &Terminal,
) -> Result<(), Failure> {
    halyard_runtime::gpu::shader::compile_ahead();
    let mut opened = inputs::scene_or_replay(&options.file, shaders, allow_shaders)?;
    params::set_in(&mut opened, params)?;
    let last = options.last_tick();
    if let Opened::Replay(recording) = &opened {
        check_tick_is_recorded(recording, &options.file, Some(last))?;
    } else if options.show.is_some() {
        return Err(inputs::file_error(&options.file, "this is a scene, and `--show` is for replays", "leave it out"));
    }
    let input_files = opened.input_files();
    prepare_target(options, &input_files)?;
    let mut headless = Headless::new(terminal, false)?;
    let mut writer = FrameWriter::new(options, input_files, &headless.gpu);
    match opened {
        Opened::Project(mut project) => {
            let shaders = project.sources().shaders;
            let mut session = headless.play_scene_with(&mut project, last, None, &mut |session| {
                !writer.wants(session.simulation().world().tick)
                    || writer.add(&session.simulation_mut().frame(), &shaders)
            })?;
            headless.warn_of_unused_params(session.simulation(), params);
            if writer.needs_final_image() {
                writer.add(&session.simulation_mut().frame(), &shaders);
            }
        }
        Opened::Replay(recording) => render_replay(recording, &mut writer, &mut headless, terminal)?,
    }
    let report = writer.report();
    report.inspect(|line| terminal.print_line(line));
    writer.problem.map_or_else(|| headless.exit_result(), |problem| Err(headless.failure_from(problem)))
}

fn render_replay(
    recording: Recording,
    writer: &mut FrameWriter,
    headless: &mut Headless,
    terminal: &Terminal,
) -> Result<(), Failure> {
    let (options, last) = (writer.options, writer.options.last_tick());
    writer.recorded_camera = recording.camera;
    let withheld = recording.withheld_shaders().inspect(|withheld| terminal.print_problem(withheld));
    if withheld.is_some() || options.show == Some(FrameSource::Recorded) {
        terminal.begin_progress(last - options.tick + 1);
        for tick in options.tick..=last {
            let frame = || recording.track.frame(tick, &recording.sources_at(tick).assets);
            if writer.wants(tick) && !writer.add(&frame(), &ShaderSources::new()) || !headless.advance(tick) {
                break;
            }
        }
        terminal.end_progress();
        return Ok(());
    }
    let mut has_shown_track = false;
    let mut add = |writer: &mut FrameWriter, playback: &mut Playback| {
        playback.preferred = options.show;
        playback.take_inputs();
        has_shown_track |= playback.frame_source() == FrameSource::Recorded;
        writer.add(&playback.frame(false), playback.shaders())
    };
    let mut playback = headless.play_recording_with(recording, last, false, &mut |playback| {
        !writer.wants(playback.simulation().world().tick) || add(writer, playback)
    })?;
    if writer.needs_final_image() {
        add(writer, &mut playback);
    }
    if has_shown_track {
        terminal.print_note("This is the recorded track. `--show simulated` draws this build's own run.");
    }
    Ok(())
}

/// Checks that the output can be written, and creates the folder of a sequence.
fn prepare_target(options: &Render, input_files: &InputFiles) -> Result<(), Failure> {
    let out = &options.out;
    if !out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        return Err(inputs::file_error(out, "pictures are written as PNG", "end the name with .png"));
    }
    if options.ticks.is_none() {
        return Ok(input_files.check_named(out, "png")?);
    }
    let Some((prefix, _, suffix)) = options.pattern() else {
        let remedy = "mark the place of the frame's number with #, as in frames/f_####.png";
        return Err(inputs::file_error(out, "every frame of the range would have this one name", remedy));
    };
    let made = out.parent().map_or(Ok(()), std::fs::create_dir_all);
    made.map_err(|error| inputs::file_error(out, &format!("cannot make its folder: {error}"), "choose another"))?;
    let (first, last) = (options.tick / options.every, options.last_tick() / options.every);
    // The last name is the longest, which the file system may refuse.
    for number in numbers_in_use(out, &prefix, &suffix).range(first..=last).chain([&last]) {
        input_files.check_derived(&options.file_at(number * options.every), Signature::Frame)?;
    }
    Ok(check_writable(&options.file_at(options.tick))?)
}

impl Render {
    fn last_tick(&self) -> u64 {
        self.tick.saturating_add(self.ticks.map_or(0, |ticks| (ticks - 1) / self.every * self.every))
    }

    /// Splits a sequence's name at its last run of `#`, into the prefix, the number of digits and the suffix.
    fn pattern(&self) -> Option<(String, usize, String)> {
        let name = self.out.file_name().filter(|_| self.ticks.is_some())?.to_string_lossy();
        let (marked, suffix) = name.rsplit_once('#')?;
        let prefix = marked.trim_end_matches('#');
        Some((prefix.into(), marked.len() - prefix.len() + 1, suffix.into()))
    }

    /// In a range, the number rises by one from frame to frame.
    fn file_at(&self, tick: u64) -> PathBuf {
        let Some((prefix, digits, suffix)) = self.pattern() else { return self.out.clone() };
        self.out.with_file_name(format!("{prefix}{:0digits$}{suffix}", tick / self.every))
    }
}

/// Renders frames and writes them as PNG files, reusing one renderer.
struct FrameWriter<'a> {
    options: &'a Render,
    input_files: InputFiles,
    gpu: Gpu,
    renderer: Option<(ShaderSources, Renderer)>,
    recorded_camera: Option<Camera>,
    /// The camera of the last frame.
    camera: Option<Camera>,
    /// How many frames are written, and the tick of the last.
    written: Option<(u64, u64)>,
    problem: Option<Diagnostic>,
}

impl<'a> FrameWriter<'a> {
    fn new(options: &'a Render, input_files: InputFiles, gpu: &Gpu) -> Self {
        let (renderer, recorded_camera, camera, written, problem) = Default::default();
        Self { options, input_files, gpu: gpu.clone(), renderer, recorded_camera, camera, written, problem }
    }

    fn wants(&self, tick: u64) -> bool {
        tick.checked_sub(self.options.tick).is_some_and(|since| since.is_multiple_of(self.options.every))
    }

    fn needs_final_image(&self) -> bool {
        self.options.ticks.is_none() && self.written.is_none() && self.problem.is_none()
    }

    /// Returns whether to continue.
    fn add(&mut self, frame: &Frame, shaders: &ShaderSources) -> bool {
        self.problem = self.write(frame, shaders).err();
        self.problem.is_none()
    }

    fn write(&mut self, frame: &Frame, shaders: &ShaderSources) -> Result<(), Diagnostic> {
        let (size, camera) = (self.options.size, self.choose_camera(&frame.world)?);
        self.camera = Some(camera);
        // A replay can change its shaders as it goes.
        let cached = self.renderer.take().filter(|(built_from, _)| built_from == shaders);
        let (_, renderer) = self.renderer.insert(match cached {
            Some(cached) => cached,
            None => (shaders.clone(), Renderer::new(&self.gpu, shaders)?),
        });
        let (pixels, mut png) = (renderer.pixels(frame, &DrawOptions::new(camera, size))?, Vec::new());
        image::codecs::png::PngEncoder::new(&mut png)
            .write_image(&pixels, size.0, size.1, image::ExtendedColorType::Rgba8)
            .expect("pixels of a valid size encode into memory");
        Signature::Frame.add_to_png(&mut png);
        let path = self.options.file_at(frame.world.tick);
        if self.options.ticks.is_some() {
            // A file may have appeared since the run began.
            self.input_files.check_derived(&path, Signature::Frame)?;
        }
        files::write_atomically(&path, &png)?;
        self.written = Some((self.written.map_or(0, |(count, _)| count) + 1, frame.world.tick));
        Ok(())
    }

    /// An automatic view is computed once. If a camera entity is removed, its last view is kept.
    fn choose_camera(&self, world: &World) -> Result<Camera, Diagnostic> {
        let (width, height) = self.options.size;
        match &self.options.camera {
            Some(Viewpoint::Placed(camera)) => Ok(*camera),
            Some(Viewpoint::Named(name)) => {
                Camera::named(world, name).or(self.camera).ok_or_else(|| no_such_camera(world, name))
            }
            None => {
                let scene_camera = || world.cameras().find_map(|name| Camera::named(world, name));
                let known = self.recorded_camera.or_else(scene_camera).or(self.camera);
                Ok(known.unwrap_or_else(|| Camera::framing(world, width as f32 / height as f32)))
            }
        }
    }

    fn report(&self) -> Option<String> {
        let ((count, last), first) = (self.written?, self.options.tick);
        let [from, to] = [first, last].map(|tick| self.options.file_at(tick).display().to_string());
        Some(match count {
            1 => format!("Wrote tick {last} to {to}."),
            _ => format!("Wrote {count} frames, of ticks {first} to {last}, to {from} … {to}."),
        })
    }
}

fn no_such_camera(world: &World, name: &str) -> Diagnostic {
    let names: Vec<&str> = world.cameras().map(|name| &**name).collect();
    let remedy = match closest(name, names.iter().copied()).or(names.first().copied()) {
        Some(other) if other != name => format!("did you mean \"{other}\"?"),
        _ => "give an entity `camera: ()`, or write the eye and then its target, like 4,2,6:0,1,0".into(),
    };
    Diagnostic::error(format!("`--camera` names \"{name}\", and tick {} has no such camera", world.tick), remedy)
}
