//! Times opening a scene of 5,000 entities, and a pass of the whole interface over it, tessellation included. Drawing
//! the scene is not the panels' cost, so the camera stays still and the run is paused.
#![expect(clippy::disallowed_methods, reason = "this measures time")]

mod offscreen;

use halyard_editor::window::engine::Command;
use halyard_runtime::{Gpu, Project};
use offscreen::Offscreen;
use std::error::Error;
use std::time::{Duration, Instant};
use std::{fs, thread};

const STALLS: usize = 1000;
const FRAMES: usize = 200;

/// Each stall is a bare point with four posts.
fn scene() -> String {
    let mut entities = String::new();
    for stall in 0..STALLS {
        entities +=
            format!("(name: \"stall {stall}\", position: ({}, 0, {})),\n", stall % 40 * 4, stall / 40 * 4).as_str();
        for post in 0..4 {
            let (place, shape) = (format!("({}, 1, {})", post % 2, post / 2), "Box(size: (0.1, 1, 0.1))");
            let names = format!("name: \"post {stall} {post}\", parent: \"stall {stall}\"");
            entities += format!("({names}, position: {place}, collider: (shape: {shape})),\n").as_str();
        }
    }
    format!("Scene(entities: [\n{entities}])")
}

/// How long this thread has run, which leaves out the time that other programs took its core. Linux only.
fn thread_time() -> Option<Duration> {
    let statistics = fs::read_to_string("/proc/thread-self/schedstat").ok()?;
    statistics.split(' ').next()?.parse().ok().map(Duration::from_nanos)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (folder, gpu) = (tempfile::tempdir()?, Gpu::headless()?);
    let path = folder.path().join("scene.ron");
    fs::write(&path, scene())?;
    let frame = |window: &mut Offscreen, number: usize| {
        let started = Instant::now();
        // The pointer runs down the outliner, and then down the viewport.
        let x = if number < FRAMES / 2 { 100.0 } else { 700.0 };
        window.pass(vec![egui::Event::PointerMoved(egui::pos2(x, 120.0 + (number % (FRAMES / 2)) as f32 * 5.0))]);
        started.elapsed()
    };

    let started = Instant::now();
    let mut window = Offscreen::open(&gpu, Project::open(&path)?)?;
    frame(&mut window, 0);
    println!("{} entities on {}", STALLS * 5, gpu.description());
    println!("open, to the first frame  {} ms", started.elapsed().as_millis());

    window.editor.engine.send(Command::TogglePlaying);
    while !window.editor.engine.is_settled(&window.editor.engine.latest().0) {
        thread::sleep(Duration::from_millis(5));
    }
    let names: Vec<_> = window.editor.engine.latest().0.frame.world.entities.keys().cloned().collect();
    for (case, count) in [("none", 0), ("one", 1), ("all", names.len())] {
        window.editor.selection.set(names.iter().rev().take(count).cloned());
        frame(&mut window, 0);
        // A software driver would otherwise still be drawing on these cores.
        gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        let before = thread_time();
        let mut times: Vec<_> = (0..FRAMES).map(|number| frame(&mut window, number)).collect();
        let mean = thread_time().zip(before).map(|(now, before)| (now - before) / FRAMES as u32);
        times.sort();
        println!(
            "a frame, {case:<4} selected    median {:.2?}, 99th {:.2?}{}",
            times[FRAMES / 2],
            times[FRAMES * 99 / 100],
            mean.map(|mean| format!(", mean CPU time {mean:.2?}")).unwrap_or_default()
        );
    }
    Ok(())
}
