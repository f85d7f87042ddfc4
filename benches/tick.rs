//! Times whole ticks of scenes: scripts, bodies, solver, readback and vertices. Arguments are scene files.
#![expect(clippy::disallowed_methods, reason = "this measures time")]

use halyard_runtime::sim::{PassTime, Reading};
use halyard_runtime::{Gpu, Project, Simulation};
use std::error::Error;
use std::path::Path;
use std::time::Instant;

const WARM_UP: usize = 120;
const TICKS: usize = 600;

fn main() -> Result<(), Box<dyn Error>> {
    let gpu = Gpu::headless()?;
    println!("{}", gpu.description());
    let mut scenes: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    if scenes.is_empty() {
        scenes.push("scenes/curtain.ron".into());
    }
    for scene in scenes {
        let project = Project::open(Path::new(&scene), None).map_err(|mut problems| problems.remove(0))?;
        let mut simulation = Simulation::new(&gpu, &project.sources())?;
        let (mut times, mut strain) = (Vec::new(), 0.0_f32);
        for _ in 0..TICKS {
            let start = Instant::now();
            simulation.step()?;
            let frame = simulation.frame();
            times.push(start.elapsed().as_secs_f64() * 1e3);
            for entity in frame.world.entities.values() {
                if let Some(Reading::Number(reading)) = entity.reading("max_strain") {
                    strain = strain.max(reading);
                }
            }
        }
        let times = &mut times[WARM_UP..];
        times.sort_by(f64::total_cmp);
        let (median, slow) = (times[times.len() / 2], times[times.len() * 99 / 100]);
        let (percent, hash) = (strain * 100.0, simulation.hash());
        println!(
            "{scene}: median {median:.3} ms, 99th percentile {slow:.3} ms, worst strain {percent:.2}%, {hash:016x}"
        );
        simulation.time_passes(true);
        simulation.step()?;
        for PassTime { name, dispatches, seconds } in simulation.pass_times() {
            println!("    {name}: {dispatches} × {:.1} µs", seconds * 1e6 / f64::from(*dispatches));
        }
    }
    Ok(())
}
