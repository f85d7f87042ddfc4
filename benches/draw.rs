//! Times whole pictures at 1920 × 1080, from the call to the GPU's last pixel. Arguments are scene files.
#![expect(clippy::disallowed_methods, reason = "this measures time")]

use halyard_runtime::render::{DrawOptions, Renderer};
use halyard_runtime::simulation::view::Camera;
use halyard_runtime::{Gpu, Project, Simulation};
use std::error::Error;
use std::time::Instant;

const SIZE: (u32, u32) = (1920, 1080);
const TICKS: usize = 120;

fn main() -> Result<(), Box<dyn Error>> {
    let gpu = Gpu::headless()?;
    println!("{}", gpu.description());
    let (warm_up, pictures) = if gpu.is_software() { (1, 5) } else { (60, 300) };
    let mut scenes: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    if scenes.is_empty() {
        scenes.push("scenes/market.ron".into());
    }
    for scene in scenes {
        let sources = Project::open(&scene)?.sources();
        let mut simulation = Simulation::new(&gpu, &sources)?;
        for _ in 0..TICKS {
            simulation.step()?;
        }
        let frame = simulation.frame();
        let shot = DrawOptions::new(Camera::initial(&frame.world, SIZE.0 as f32 / SIZE.1 as f32), SIZE);
        let mut renderer = Renderer::new(&gpu, &sources.shaders)?;
        let (mut whole, mut on_cpu) = (Vec::new(), Vec::new());
        for _ in 0..warm_up + pictures {
            let start = Instant::now();
            renderer.draw(&frame, &shot);
            on_cpu.push(start.elapsed().as_secs_f64() * 1e3);
            gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
            whole.push(start.elapsed().as_secs_f64() * 1e3);
        }
        gpu.health()?;
        let [(median, slow), (cpu, _)] = [whole, on_cpu].map(|mut times| {
            let times = &mut times[warm_up..];
            times.sort_by(f64::total_cmp);
            (times[pictures / 2], times[pictures * 99 / 100])
        });
        let entities = &frame.world.entities;
        let lights = entities.values().filter(|entity| entity.spec.light.is_some()).count();
        println!(
            "{scene}: {} entities, {lights} lights: median {median:.3} ms, of which {cpu:.3} ms ({:.0}%) on the CPU; \
             99th percentile {slow:.3} ms",
            entities.len(),
            100.0 * cpu / median
        );
    }
    Ok(())
}
