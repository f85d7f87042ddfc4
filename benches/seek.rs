//! Records five minutes of the demo, or the seconds given, and times seeks to seeded ticks of it.
#![expect(clippy::disallowed_methods, reason = "this measures time")]

use halyard_runtime::physics::TICKS_PER_SECOND;
use halyard_runtime::simulation::session::{Seekable, Session};
use halyard_runtime::{Gpu, Project};
use std::error::Error;
use std::time::Instant;

const SEEKS: usize = 200;

fn main() -> Result<(), Box<dyn Error>> {
    let gpu = Gpu::headless()?;
    println!("{}", gpu.description());
    let seconds = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(300_u64);
    let ticks = seconds * u64::from(TICKS_PER_SECOND);
    let project = Project::open("scenes/demo.ron")?;
    let mut session = Session::new(&gpu, project.sources())?;
    let started = Instant::now();
    for _ in 0..ticks {
        session.step()?;
    }
    println!("recorded {ticks} ticks at {:.2?} each", started.elapsed() / ticks.max(1) as u32);
    let kept: Vec<_> = session.snapshots().ticks().chain([ticks]).collect();
    let gap = kept.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(0);
    let megabytes = session.snapshots().bytes() as f64 / 1e6;
    println!("{} snapshots hold {megabytes:.1} MB, at most {gap} ticks apart", kept.len() - 1);

    let (mut seed, mut times) = (6_u64, Vec::new());
    for _ in 0..SEEKS {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let started = Instant::now();
        session.seek((seed >> 33) % (ticks + 1))?;
        session.simulation_mut().frame();
        times.push(started.elapsed());
    }
    if let Some(divergence) = session.divergence() {
        return Err(divergence.clone().into());
    }
    times.sort();
    println!("seek: median {:.1?}, worst {:.1?} of {SEEKS}", times[SEEKS / 2], times[SEEKS - 1]);
    Ok(())
}
