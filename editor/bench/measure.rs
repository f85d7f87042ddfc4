//! Measures a scene in Halyard, in two runs. The first is only timed. The second repeats it with GPU pass timing and
//! stretch measurement on, and must end on the same hash.

use super::baselines::BaselineScene;
use super::meter::{Edge, Stretch, StretchMeter, StretchRule};
use super::results::{Count, Measurement, Memory, PassCost, Times};
use super::{Progress, RunLength, compute, timed};
use halyard_runtime::physics::{Frame, PassTime, Reading, Surface, Surfaces, TopologyView, World};
use halyard_runtime::{Diagnostic, Gpu, Simulation, Sources, TickOutcome};
use std::time::Instant;

/// After this many seconds, a run with more than [`LONG_WAIT`] seconds left prints an estimate.
const FORECAST_AFTER: f64 = 2.0;
const LONG_WAIT: f64 = 30.0;

/// Also returns the initial scene, for the baselines. `load_ms` excludes reading files.
pub fn measure(
    gpu: &Gpu,
    name: &str,
    sources: &Sources,
    length: RunLength,
    progress: &dyn Progress,
) -> Result<(Measurement, BaselineScene), Diagnostic> {
    progress.begin(2 * length.ticks);
    let timing = Timing::of(gpu, sources, length, progress)?;

    let mut simulation = Simulation::new(gpu, sources)?;
    let scene = BaselineScene::of(&simulation.frame(), !sources.scripts.roots.is_empty());
    let mut profile = Profile::new(gpu);
    for tick in 0..length.ticks {
        simulation.time_passes(tick >= length.warm_up);
        check_outcome(simulation.step()?)?;
        if tick >= length.warm_up {
            profile.record_tick(&mut simulation)?;
        }
        progress.advance()?;
    }
    if simulation.hash() != timing.hash {
        let cause = "two runs of this scene ended with different hashes, so its stretch is not that of the timed run";
        return Err(Diagnostic::error(cause, "look for a race in an edited shader, or report this"));
    }

    let (particles, rule) = (simulation.world().particles, StretchRule::for_largest_body(profile.largest_body));
    let measured_ticks = (length.ticks - length.warm_up) as f64;
    let mean = |pass: &PassCost| PassCost {
        name: pass.name,
        dispatches: pass.dispatches / measured_ticks,
        gpu_ms: pass.gpu_ms / measured_ticks,
    };
    let (warm_up, ticks) = timing.ticks.split_at(length.warm_up as usize);
    let can_time = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    let measurement = Measurement {
        name: name.into(),
        particles,
        links: profile.meter.edge_count(),
        load_ms: timing.load_ms,
        warm_up_ms: warm_up.iter().fold(0.0, |sum, tick| sum + tick),
        tick_ms: Times::of(ticks),
        vertices_ms: Times::of(&timing.vertices[length.warm_up as usize..]),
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
    Ok((measurement, scene))
}

/// Fails on any error, since the timing of a diverged scene or a stopped script would mislead.
fn check_outcome(outcome: TickOutcome) -> Result<(), Diagnostic> {
    outcome.problems.into_iter().find(Diagnostic::is_error).map_or(Ok(()), Err)
}

/// The results of the timed run. Times are in milliseconds.
struct Timing {
    load_ms: f64,
    ticks: Vec<f64>,
    vertices: Vec<f64>,
    gpu_bytes: u64,
    process_bytes: Option<usize>,
    hash: u64,
}

impl Timing {
    fn of(gpu: &Gpu, sources: &Sources, length: RunLength, progress: &dyn Progress) -> Result<Self, Diagnostic> {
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
        for tick in 0..length.ticks {
            let (outcome, step_ms) = timed(|| simulation.step());
            let (drawn, vertices_ms) = timed(|| draw(&mut simulation));
            check_outcome(outcome?).and(drawn)?;
            ticks.push(step_ms + vertices_ms);
            vertices.push(vertices_ms);
            // Use recent ticks: the first one builds pipelines, and later ones get slower as the wind picks up.
            if !is_forecast && tick > 1 && start.elapsed().as_secs_f64() > FORECAST_AFTER {
                let recent_ms = Times::of(&ticks[ticks.len().saturating_sub(9)..]).median;
                is_forecast = forecast(recent_ms, 2 * length.ticks - tick - 1, progress);
            }
            progress.advance()?;
        }
        let process_bytes = memory_stats::memory_stats().map(|memory| memory.physical_mem);
        Ok(Self { load_ms, ticks, vertices, gpu_bytes: simulation.gpu_bytes(), process_bytes, hash: simulation.hash() })
    }
}

/// Prints the remaining time if it is long, and returns whether it did.
fn forecast(tick_ms: f64, ticks_left: u64, progress: &dyn Progress) -> bool {
    let seconds = tick_ms * ticks_left as f64 / 1e3;
    if seconds > LONG_WAIT {
        let wait = if seconds < 120.0 { format!("{seconds:.0} s") } else { format!("{:.0} minutes", seconds / 60.0) };
        progress
            .print_note(&format!("  at {tick_ms:.0} ms a tick, this has about {wait} to go; `--ticks` shortens it"));
    }
    seconds > LONG_WAIT
}

/// The results of the instrumented run.
struct Profile {
    meter: StretchMeter,
    /// The bodies whose edges the meter has, each with its first particle. Tears and scripts change them.
    bodies: Vec<(u32, TopologyView)>,
    largest_body: usize,
    stretch: Stretch,
    substeps: Vec<u32>,
    dispatches: Vec<u32>,
    /// Totals per pass, in the order that the passes first ran.
    passes: Vec<PassCost>,
}

impl Profile {
    fn new(gpu: &Gpu) -> Self {
        let (bodies, largest_body, stretch, substeps, dispatches, passes) = Default::default();
        Self { meter: StretchMeter::new(gpu), bodies, largest_body, stretch, substeps, dispatches, passes }
    }

    fn record_tick(&mut self, simulation: &mut Simulation) -> Result<(), Diagnostic> {
        self.dispatches.push(simulation.pass_times().iter().map(|pass| pass.dispatches).sum());
        for &PassTime { name, dispatches, seconds, .. } in simulation.pass_times() {
            let index = self.passes.iter().position(|pass| pass.name == name).unwrap_or_else(|| {
                self.passes.push(PassCost { name, dispatches: 0.0, gpu_ms: 0.0 });
                self.passes.len() - 1
            });
            self.passes[index].dispatches += f64::from(dispatches);
            self.passes[index].gpu_ms += seconds * 1e3;
        }
        let Frame { world, surfaces, .. } = simulation.frame_with(true);
        let substeps = world.entities.values().filter_map(|entity| match entity.reading("substeps")? {
            Reading::Count(count) => Some(count),
            _ => None,
        });
        self.substeps.push(substeps.max().unwrap_or(0));
        if let Some(Surfaces { particles: Some(particles), list, .. }) = &surfaces {
            self.update_edges(&world, list);
            self.stretch = self.stretch.max(self.meter.read(particles, Surfaces::PARTICLE_BYTES)?);
        }
        Ok(())
    }

    /// Soft bodies are meant to deform, so their edges are measured only in scenes with no cloth.
    fn update_edges(&mut self, world: &World, surfaces: &[Surface]) {
        let is_cloth =
            |surface: &Surface| world.entities.get(&surface.entity).is_some_and(|it| it.spec.cloth.is_some());
        let has_cloth = surfaces.iter().any(is_cloth);
        let measured = surfaces.iter().filter(|surface| is_cloth(surface) == has_cloth);
        let bodies: Vec<_> = measured.map(|surface| (surface.first_particle, surface.topology.clone())).collect();
        if bodies != self.bodies {
            let mut edges = Vec::new();
            for (first, figure) in &bodies {
                let rest = figure.rest_positions();
                edges.extend(Edge::of_body(figure, *first));
                self.largest_body = self.largest_body.max(rest.len());
            }
            self.meter.set_edges(&edges);
            self.bodies = bodies;
        }
    }
}
