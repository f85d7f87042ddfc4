//! Plays a scene on a device of our own: `cargo run -p halyard-runtime --example embed scenes/demo.ron [TICKS]`.

use halyard_runtime::{Gpu, Project, Vertex, wgpu};
use std::process::ExitCode;

fn main() -> ExitCode {
    play().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn play() -> Result<(), Box<dyn std::error::Error>> {
    // A game has these already. All that Halyard asks of them is its limits.
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let descriptor = wgpu::DeviceDescriptor { required_limits: Gpu::required_limits(&adapter), ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
    let gpu = Gpu::new(&adapter, &device, &queue)?;

    let scene = std::env::args_os().nth(1).ok_or("name a scene file")?;
    let project = Project::open(scene)?;
    project.warnings().iter().for_each(|warning| eprintln!("{warning}"));
    let mut simulation = project.start(&gpu)?;

    let ticks = std::env::args().nth(2).map_or(Ok(60), |ticks| ticks.parse::<u32>())?;
    for _ in 0..ticks {
        // `step()` does both halves. Between them a game is free to do its own work, while the GPU does the cloth's.
        simulation.submit()?;
        let outcome = simulation.finish()?;
        outcome.problems.iter().for_each(|problem| eprintln!("{problem}"));
        outcome.events.iter().for_each(|event| println!("{:?} of {} at {} N", event.kind, event.entity, event.force));
    }
    println!("tick {}, hash {:016x}", simulation.tick(), simulation.hash());

    // With `Vertex::LAYOUT` in a pipeline, bind these two buffers, and hold `surfaces` until the draw is submitted.
    let surfaces = simulation.frame().surfaces.ok_or("the scene has no cloth or soft body")?;
    let (vertices, indices) = (surfaces.vertex_buffer(), surfaces.index_buffer());
    println!("room for {} vertices and {} indices", vertices.size() / Vertex::LAYOUT.array_stride, indices.size() / 4);
    for surface in &surfaces.list {
        // The vertex shader adds `origin` to each position.
        let (name, origin) = (&surface.entity, surface.origin);
        println!("{name}: draw_indexed({:?}, {}, 0..1) from {origin}", surface.indices, surface.base_vertex);
    }
    Ok(())
}
