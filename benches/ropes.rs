//! Times whole ticks of a bridge of ropes and rigid bodies, which all run on one core.
#![expect(clippy::disallowed_methods, reason = "this measures time")]

#[path = "../tests/ropes/bridge_scene.rs"]
mod bridge_scene;

use halyard_runtime::{Gpu, Simulation, Sources, scene};
use std::error::Error;
use std::time::Instant;

const WARM_UP: usize = 120;
const TICKS: usize = 300;
/// Every run gives the same bits, so a tick's least time over them is its cost on an idle machine.
const RUNS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let gpu = Gpu::headless()?;
    let scene = scene::parse("bridge", &bridge_scene::bridge(80.0, 1e6)).map_err(|mut problems| problems.remove(0))?;
    let sources = Sources { scene, ..Sources::default() };
    let mut times = [f64::INFINITY; TICKS];
    for _ in 0..RUNS {
        let mut simulation = Simulation::new(&gpu, &sources)?;
        for time in &mut times {
            let start = Instant::now();
            simulation.step()?;
            *time = time.min(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    let times = &mut times[WARM_UP..];
    times.sort_by(f64::total_cmp);
    let (median, slow) = (times[times.len() / 2], times[times.len() * 99 / 100]);
    println!("median {median:.3} ms, 99th percentile {slow:.3} ms");
    Ok(())
}
