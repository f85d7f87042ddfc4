//! Times a start, from before the process exists until its first picture is finished: the editor on the demo, and
//! `halyard render` of it. The first run of each fills the driver's cache of shaders, and is told apart.
#![expect(clippy::disallowed_methods, reason = "this measures time")]

mod offscreen;

use halyard_editor::window::engine::open_example;
use halyard_runtime::Gpu;
use halyard_runtime::gpu::shader;
use offscreen::Offscreen;
use std::env;
use std::error::Error;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;

const WARM_RUNS: usize = 5;

/// Says one line when the picture is finished, as `render` does.
fn editor() -> Result<(), Box<dyn Error>> {
    let mut last = Instant::now();
    let mut lap = || std::mem::replace(&mut last, Instant::now()).elapsed().as_millis();
    shader::compile_ahead();
    let (project, reading) = (open_example("demo", None).map_err(|mut all| all.remove(0))?, lap());
    let (gpu, device) = (Gpu::headless()?, lap());
    let (mut window, building) = (Offscreen::open(&gpu, project)?, lap());
    window.pass(Vec::new());
    gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
    println!("files {reading}, device {device}, simulation and pipelines {building}, frame {} ms", lap());
    Ok(gpu.health()?)
}

/// Runs this program again. Returns the milliseconds until its first line, and that line.
fn time(arguments: &[&str]) -> Result<(u128, String), Box<dyn Error>> {
    let (started, mut line) = (Instant::now(), String::new());
    let mut command = Command::new(env::current_exe()?);
    let mut child = command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    BufReader::new(child.stdout.as_mut().ok_or("no output")?).read_line(&mut line)?;
    let taken = started.elapsed().as_millis();
    if child.wait()?.success() { Ok((taken, line)) } else { Err(format!("{arguments:?} failed").into()) }
}

fn main() -> Result<std::process::ExitCode, Box<dyn Error>> {
    match env::args().nth(1).as_deref() {
        Some("render") => return Ok(halyard_editor::cli::main()),
        Some("editor") => editor()?,
        _ => {
            let folder = tempfile::tempdir()?;
            let picture = folder.path().join("demo.png").display().to_string();
            for arguments in [&["editor"][..], &["render", "scenes/demo.ron", "--tick", "0", "--out", &picture]] {
                let (first, _) = time(arguments)?;
                let mut warm = (0..WARM_RUNS).map(|_| time(arguments)).collect::<Result<Vec<_>, _>>()?;
                warm.sort();
                let ((median, line), (worst, _)) = (&warm[WARM_RUNS / 2], &warm[WARM_RUNS - 1]);
                print!("{}: first {first} ms; warm median {median} ms, worst {worst} ms\n    {line}", arguments[0]);
            }
            println!("{}", Gpu::headless()?.description());
        }
    }
    Ok(std::process::ExitCode::SUCCESS)
}
