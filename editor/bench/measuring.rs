//! Measures a scene in Halyard, in two runs. The first is timed and nothing else. The second repeats it bit for bit,
//! as their hashes must show, while the passes are timed and the stretch is read.

use super::baselines::Stage;
use super::gauge::{Gauge, Link, Rule, Stretch};
use super::results::{Count, Measurement, Memory, PassCost, Times};
use super::{Progress, Span, compute, timed};
use halyard_runtime::physics::{Figure, Frame, PassTime, Reading, Surface, Surfaces, World};
use halyard_runtime::{Diagnostic, Gpu, Simulation, Sources, TickOutcome};
use std::time::Instant;

/// Seconds into a run after which its cost is told, if it has [`LONG_WAIT`] more to go.
const FORECAST_AFTER: f64 = 2.0;
const LONG_WAIT: f64 = 30.0;

/// Also returns the scene as it starts, for the baselines. `load_ms` leaves out the reading of files.
pub fn measure(
    gpu: &Gpu,
    name: &str,
    sources: &Sources,
    span: Span,
    progress: &dyn Progress,
) -> Result<(Measurement, Stage), Diagnostic> {
    progress.begin(2 * span.ticks);
    let timing = Timing::of(gpu, sources, span, progress)?;

    let mut simulation = Simulation::new(gpu, sources)?;
    let stage = Stage::of(&simulation.frame(), !sources.scripts.roots.is_empty());
    let mut profile = Profile::new(gpu);
    for tick in 0..span.ticks {
        simulation.time_passes(tick >= span.warm_up);
        sound(simulation.step()?)?;
        if tick >= span.warm_up {
            profile.note(&mut simulation)?;
        }
        progress.advance()?;
    }
    if simulation.hash() != timing.hash {
        let cause = "two runs of this scene ended with different hashes, so its stretch is not that of the timed run";
        return Err(Diagnostic::error(cause, "look for a race in an edited shader, or report this"));
    }

    let (particles, rule) = (simulation.world().particles, Rule::for_largest_body(profile.largest_body));
    let measured_ticks = (span.ticks - span.warm_up) as f64;
    let mean = |pass: &PassCost| PassCost {
        name: pass.name,
        dispatches: pass.dispatches / measured_ticks,
        gpu_ms: pass.gpu_ms / measured_ticks,
    };
    let (warm_up, ticks) = timing.ticks.split_at(span.warm_up as usize);
    let can_time = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    let measurement = Measurement {
        name: name.into(),
        particles,
        links: profile.gauge.link_count(),
        load_ms: timing.load_ms,
        warm_up_ms: warm_up.iter().fold(0.0, |sum, tick| sum + tick),
        tick_ms: Times::of(ticks),
        vertices_ms: Times::of(&timing.vertices[span.warm_up as usize..]),
        stretch: profile.stretch,
        stretch_rule: rule,
        holds: rule.holds(profile.stretch),
        substeps: Count::of(&profile.substeps),
        dispatches: can_time.then(|| Count::of(&profile.dispatches)),
        passes: profile.passes.iter().map(mean).collect(),
        memory: Memory {
            gpu_bytes: timing.gpu_bytes,
            gpu_bytes_per_particle: (particles > 0).then(|| timing.gpu_bytes as f64 / particles as f64),
            process_bytes: timing.process_bytes,
        },
        hash: format!("{:016x}", timing.hash),
        baselines: Vec::new(),
    };
    Ok((measurement, stage))
}

/// The time of a scene that has blown up, or whose script has stopped, would mislead.
fn sound(outcome: TickOutcome) -> Result<(), Diagnostic> {
    outcome.problems.into_iter().find(Diagnostic::is_error).map_or(Ok(()), Err)
}

/// The first run, in milliseconds.
struct Timing {
    load_ms: f64,
    ticks: Vec<f64>,
    vertices: Vec<f64>,
    gpu_bytes: u64,
    process_bytes: Option<usize>,
    hash: u64,
}

impl Timing {
    fn of(gpu: &Gpu, sources: &Sources, span: Span, progress: &dyn Progress) -> Result<Self, Diagnostic> {
        let draw = |simulation: &mut Simulation| {
            let _frame = simulation.frame();
            compute::finish(gpu)
        };
        let (loaded, load_ms) = timed(|| {
            let mut simulation = Simulation::new(gpu, sources)?;
            draw(&mut simulation).map(|()| simulation)
        });
        let (mut simulation, mut ticks, mut vertices) = (loaded?, Vec::new(), Vec::new());
        let (start, mut is_forecast) = (Instant::now(), false);
        for tick in 0..span.ticks {
            let (outcome, step_ms) = timed(|| simulation.step());
            let (drawn, vertices_ms) = timed(|| draw(&mut simulation));
            sound(outcome?).and(drawn)?;
            ticks.push(step_ms + vertices_ms);
            vertices.push(vertices_ms);
            // The first tick also builds the pipelines, and ticks grow dearer as the wind takes hold.
            if !is_forecast && tick > 1 && start.elapsed().as_secs_f64() > FORECAST_AFTER {
                let lately = Times::of(&ticks[ticks.len().saturating_sub(9)..]).median;
                is_forecast = forecast(lately, 2 * span.ticks - tick - 1, progress);
            }
            progress.advance()?;
        }
        let process_bytes = memory_stats::memory_stats().map(|memory| memory.physical_mem);
        Ok(Self { load_ms, ticks, vertices, gpu_bytes: simulation.gpu_bytes(), process_bytes, hash: simulation.hash() })
    }
}

/// Returns whether the wait was long enough to tell.
fn forecast(tick_ms: f64, ticks_left: u64, progress: &dyn Progress) -> bool {
    let seconds = tick_ms * ticks_left as f64 / 1e3;
    if seconds > LONG_WAIT {
        let wait = if seconds < 120.0 { format!("{seconds:.0} s") } else { format!("{:.0} minutes", seconds / 60.0) };
        progress.remark(&format!("  at {tick_ms:.0} ms a tick, this has about {wait} to go; `--ticks` shortens it"));
    }
    seconds > LONG_WAIT
}

/// The second run.
struct Profile {
    gauge: Gauge,
    /// What the gauge is fitted to, by first particle. Tears and scripts change it.
    bodies: Vec<(u32, Figure)>,
    largest_body: usize,
    stretch: Stretch,
    substeps: Vec<u32>,
    dispatches: Vec<u32>,
    /// Sums, in the order in which they first ran.
    passes: Vec<PassCost>,
}

impl Profile {
    fn new(gpu: &Gpu) -> Self {
        let (bodies, largest_body, stretch, substeps, dispatches, passes) = Default::default();
        Self { gauge: Gauge::new(gpu), bodies, largest_body, stretch, substeps, dispatches, passes }
    }

    fn note(&mut self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        self.dispatches.push(simulation.pass_times().iter().map(|pass| pass.dispatches).sum());
        for &PassTime { name, dispatches, seconds, .. } in simulation.pass_times() {
            let place = self.passes.iter().position(|pass| pass.name == name).unwrap_or_else(|| {
                self.passes.push(PassCost { name, dispatches: 0.0, gpu_ms: 0.0 });
                self.passes.len() - 1
            });
            self.passes[place].dispatches += f64::from(dispatches);
            self.passes[place].gpu_ms += seconds * 1e3;
        }
        let Frame { world, surfaces, .. } = simulation.frame_with(true);
        let substeps = world.entities.values().filter_map(|entity| match entity.reading("substeps")? {
            Reading::Count(count) => Some(count),
            _ => None,
        });
        self.substeps.push(substeps.max().unwrap_or(0));
        if let Some(Surfaces { particles: Some(particles), list, .. }) = &surfaces {
            self.fit(&world, list);
            self.stretch = self.stretch.max(self.gauge.read(particles, Surfaces::PARTICLE_BYTES)?);
        }
        Ok(())
    }

    /// A soft body is meant to give, so its edges count only where there is no cloth.
    fn fit(&mut self, world: &World, surfaces: &[Surface]) {
        let is_cloth =
            |surface: &Surface| world.entities.get(&surface.entity).is_some_and(|it| it.spec.cloth.is_some());
        let has_cloth = surfaces.iter().any(is_cloth);
        let gauged = surfaces.iter().filter(|surface| is_cloth(surface) == has_cloth);
        let bodies: Vec<_> = gauged.map(|surface| (surface.first_particle, surface.figure.clone())).collect();
        if bodies != self.bodies {
            let mut links = Vec::new();
            for (first, figure) in &bodies {
                let rest = figure.rest_positions();
                links.extend(Link::along(figure.edges(), rest, *first));
                self.largest_body = self.largest_body.max(rest.len());
            }
            self.gauge.fit(&links);
            self.bodies = bodies;
        }
    }
}
