//! Times saves in a copy of the examples. `files` gives the delay until each is live, and the work that it costs the
//! simulating thread. `shaders` gives the longest waits for a frame and a tick while the playing editor reloads one.
//! With no argument it does both.
#![expect(clippy::disallowed_methods, reason = "this measures time")]

mod examples;
mod offscreen;

use halyard_editor::window::engine::Message;
use halyard_runtime::simulation::session::Session;
use halyard_runtime::{Gpu, Project};
use offscreen::Offscreen;
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant, SystemTime};
use std::{env, fs, thread};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const SAVES: usize = 30;
const PATIENCE: Duration = Duration::from_secs(120);
const FRAME: Duration = Duration::from_micros(16_667);
/// Frames that are watched after a reload, since a driver may finish a pipeline only when it is first used.
const LATER_FRAMES: usize = 20;

fn open(scene: &Path, shaders: Option<&Path>) -> Outcome<Project> {
    Ok(Project::open_with_shaders(scene, shaders).map_err(|mut all| all.remove(0))?)
}

/// Each save puts another number after the first `mark` in `file`.
fn files(gpu: &Gpu, folder: &Path, [scene, file, mark]: [&str; 3]) -> Outcome<()> {
    let (mut project, path) = (open(&folder.join(scene), None)?, folder.join(file));
    let (mut session, text) = (Session::new(gpu, project.sources())?, fs::read_to_string(&path)?);
    let (wake, wakes) = mpsc::channel();
    project.watch(move || _ = wake.send(()))?;
    session.step()?;
    let (mut delays, mut costs) = (Vec::new(), Vec::new());
    for round in 0..SAVES {
        thread::sleep(Duration::from_millis(40));
        // An alarm left over from earlier would let the next poll skip the watcher.
        project.poll(|input| session.apply(input));
        fs::write(&path, text.replacen(mark, &format!("{mark}{round:02}1"), 1))?;
        let (saved, mut cost, mut is_live) = (Instant::now(), Duration::ZERO, false);
        while !is_live {
            wakes.recv_timeout(PATIENCE)?;
            let woken = Instant::now();
            is_live = !project.poll(|input| session.apply(input)).is_empty();
            cost += woken.elapsed();
        }
        delays.push(saved.elapsed());
        costs.push(cost);
    }
    let [delay, cost] = [delays, costs].map(|mut times| {
        times.sort();
        format!("{:.1?} (worst {:.1?})", times[SAVES / 2], times[SAVES - 1])
    });
    println!("{file} in {scene}: live after {delay}, of which the simulating thread works {cost}");
    Ok(fs::write(path, text)?)
}

/// Paints at 60 Hz until the console has told of a reload, if one `is_awaited`, and for some frames more.
fn play(gpu: &Gpu, window: &mut Offscreen, is_awaited: bool) -> Outcome<String> {
    let last_line = |window: &Offscreen| {
        window.editor.engine.latest().0.output.log.lines.back().map(|line| (Arc::clone(&line.message), line.count))
    };
    let (started, before, mut live) = (Instant::now(), last_line(window), (!is_awaited).then_some(Duration::ZERO));
    let (mut tick, mut ticked, mut frames_left) = (0, started, LATER_FRAMES);
    let (mut frame_gap, mut tick_gap) = (Duration::ZERO, Duration::ZERO);
    while frames_left > 0 {
        let began = Instant::now();
        window.pass(Vec::new());
        let (finished, finish) = mpsc::channel();
        gpu.queue.on_submitted_work_done(move || _ = finished.send(()));
        // A poll that blocks would hold up the simulation.
        while finish.recv_timeout(Duration::from_micros(250)).is_err() {
            gpu.device.poll(wgpu::PollType::Poll)?;
        }
        thread::sleep(FRAME.saturating_sub(began.elapsed()));
        (frame_gap, tick_gap) = (frame_gap.max(began.elapsed()), tick_gap.max(ticked.elapsed()));
        let state = window.editor.engine.latest().0;
        if std::mem::replace(&mut tick, state.frame.world.tick) != tick {
            ticked = Instant::now();
        }
        let news = last_line(window).filter(|line| Some(line) != before.as_ref());
        if news.is_some_and(|(said, _)| matches!(&*said, Message::Note(note) if note.starts_with("Reloaded"))) {
            live.get_or_insert(started.elapsed());
        }
        if !state.problems.is_empty() || started.elapsed() > PATIENCE {
            return Err(format!("the shader was not reloaded: {:?}", state.problems).into());
        }
        frames_left -= usize::from(live.is_some());
    }
    let live =
        live.filter(|_| is_awaited).map(|live| format!("; live after {} ms", live.as_millis())).unwrap_or_default();
    Ok(format!(
        "at most {} ms between frames and {} ms between new ticks{live}",
        frame_gap.as_millis(),
        tick_gap.as_millis()
    ))
}

fn shaders(gpu: &Gpu, folder: &Path) -> Outcome<()> {
    let overrides = folder.join("shaders");
    ["sim", "render"].into_iter().try_for_each(|part| fs::create_dir_all(overrides.join(part)))?;
    let mut window = Offscreen::open(gpu, open(&folder.join("scenes/demo.ron"), Some(&overrides))?)?;
    play(gpu, &mut window, false)?;
    println!("the demo, with no save: {}", play(gpu, &mut window, false)?);
    // The first override in a folder puts counters in the loops of all its shaders, so each file is saved twice.
    for name in ["sim/wind.wgsl", "sim/wind.wgsl", "render/surface.wgsl", "render/surface.wgsl"] {
        let text = halyard_shaders::built_in(name).ok_or(name)?;
        // A driver would find in its cache any shader whose code it has seen, so a number in the code changes.
        let salt = SystemTime::UNIX_EPOCH.elapsed()?.subsec_micros();
        let edited = if name.starts_with("sim/") {
            let wrapper = format!("fn wind_at(at: vec3f) -> vec3f {{ return usual(at) * 1.{salt:06}; }}");
            text.replace("fn wind_at(", "fn usual(") + wrapper.as_str()
        } else {
            text.replace("return vec4f(", &format!("return 1.{salt:06} * vec4f("))
        };
        fs::write(overrides.join(name), edited)?;
        println!("{name}: {}", play(gpu, &mut window, true)?);
    }
    Ok(())
}

fn main() -> Outcome<()> {
    let (gpu, folder) = (Gpu::headless()?, examples::copied()?);
    println!("{}", gpu.description());
    let is_asked = |part: &str| env::args().any(|argument| argument == part);
    if !is_asked("shaders") {
        files(&gpu, folder.path(), ["scenes/demo.ron", "scenes/demo.ron", "turbulence: 0.6"])?;
        files(&gpu, folder.path(), ["scenes/demo.ron", "scripts/breeze.rhai", "peak = 3.2"])?;
        files(&gpu, folder.path(), ["scenes/market.ron", "scripts/market.rhai", "gusts * 0.6"])?;
    }
    if !is_asked("files") {
        shaders(&gpu, folder.path())?;
    }
    Ok(())
}
