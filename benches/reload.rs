//! Times a save from the moment that it is written until the project offers it as an input.
#![expect(clippy::disallowed_methods, reason = "this measures time")]

use halyard_runtime::Project;
use std::error::Error;
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fs, thread};

const SAVES: usize = 50;

fn scene(round: usize) -> String {
    let flags: String = (0..100).map(|flag| format!("(name: \"flag {flag}\", cloth: (rows: 8)),\n")).collect();
    format!("Scene(scripts: [\"wind.rhai\"], shaders: \".\", wind: (strength: {round}), entities: [{flags}])")
}

fn script(round: usize) -> String {
    format!("fn tick(world) {{ world.wind.strength = {round} * sin(world.time); }}")
}

fn solver(round: usize) -> String {
    format!("{}\nconst SAVE = {round};", halyard_shaders::built_in("sim/solve.wgsl").unwrap_or_default())
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let files = [("scene.ron", scene as fn(usize) -> String), ("wind.rhai", script), ("solve.wgsl", solver)];
    for (name, text) in &files[..2] {
        fs::write(folder.path().join(name), text(0))?;
    }
    let mut project = Project::open(&folder.path().join("scene.ron"), None).map_err(|mut all| all.remove(0))?;
    let (wake, wakes) = mpsc::channel();
    project.watch(move || _ = wake.send(()))?;
    for (name, text) in files {
        let mut delays = Vec::new();
        for round in 1..=SAVES {
            thread::sleep(Duration::from_millis(60));
            // An alarm left over from earlier would let the next poll skip the watcher.
            project.poll(|_| Ok(()));
            fs::write(folder.path().join(name), text(round))?;
            let saved = Instant::now();
            while project.poll(|_| Ok(())).is_empty() {
                wakes.recv_timeout(Duration::from_secs(10))?;
            }
            delays.push(saved.elapsed());
        }
        delays.sort();
        println!("{name:<10}  median {:.1?}, worst {:.1?} of {SAVES} saves", delays[SAVES / 2], delays[SAVES - 1]);
    }
    Ok(())
}
