//! Times opening a scene of 5,000 entities, and a pass of the whole interface over it, tessellation included. Drawing
//! the scene is not the panels' cost, so the camera stays still and the run is paused.
#![expect(clippy::disallowed_methods, reason = "this measures time")]

use halyard_editor::window::editor::Editor;
use halyard_editor::window::engine::{Command, Link};
use halyard_editor::window::preferences::Preferences;
use halyard_editor::window::{Opened, theme};
use halyard_runtime::{Gpu, Project};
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

fn main() -> Result<(), Box<dyn Error>> {
    let (folder, gpu, context) = (tempfile::tempdir()?, Gpu::headless()?, egui::Context::default());
    theme::install(&context);
    let path = folder.path().join("scene.ron");
    fs::write(&path, scene())?;
    let mut textures = egui_wgpu::Renderer::new(&gpu.device, wgpu::TextureFormat::Rgba8Unorm, Default::default());
    let mut frame = |editor: &mut Editor, number: usize| {
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1600.0, 1000.0)));
        // The pointer runs down the outliner.
        let events = vec![egui::Event::PointerMoved(egui::pos2(100.0, 120.0 + number as f32 * 3.0))];
        let (input, started) = (egui::RawInput { screen_rect, events, ..Default::default() }, Instant::now());
        let mut output = context.run_ui(input, |ui| editor.show(ui, &mut textures));
        output.textures_delta.clear();
        std::hint::black_box(context.tessellate(output.shapes, output.pixels_per_point));
        started.elapsed()
    };

    let started = Instant::now();
    let project = Project::open(&path, None).map_err(|mut all| all.remove(0))?;
    let (link, renderer) = Link::start(&gpu, Opened::Project(project), &context)?;
    let mut editor = Editor::new(&gpu, link, renderer, &Preferences::default());
    frame(&mut editor, 0);
    println!("{} entities on {}", STALLS * 5, gpu.description());
    println!("open, to the first frame  {} ms", started.elapsed().as_millis());

    editor.link.send(Command::TogglePlaying);
    while !editor.link.is_settled(&editor.link.latest().0) {
        thread::sleep(Duration::from_millis(5));
    }
    let names: Vec<_> = editor.link.latest().0.frame.world.entities.keys().cloned().collect();
    for (case, count) in [("none", 0), ("one", 1), ("all", names.len())] {
        editor.selection.set(names.iter().rev().take(count).cloned());
        frame(&mut editor, 0);
        // A software driver would otherwise still be drawing on these cores.
        gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        let mut times: Vec<_> = (0..FRAMES).map(|number| frame(&mut editor, number)).collect();
        times.sort();
        println!(
            "a frame, {case:<4} selected    median {:.2?}, 99th {:.2?}",
            times[FRAMES / 2],
            times[FRAMES * 99 / 100]
        );
    }
    Ok(())
}
