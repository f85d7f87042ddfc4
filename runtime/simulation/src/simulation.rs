//! The simulation step: inputs between ticks, then scripts, then physics.

use crate::speculation::Speculation;
use crate::{Input, Print, TickOutcome};
use halyard_core::Diagnostic;
use halyard_gpu::Gpu;
use halyard_physics::{Footprint, Frame, PassTime, Physics, PhysicsSnapshot, PhysicsTick, World};
use halyard_scene::{Scene, Sources};
use halyard_script::{ScriptOutput, Scripts};
use std::fmt;
use std::sync::Arc;

/// A running scene. The same sources and the same calls give the same bits.
pub struct Simulation {
    gpu: Gpu,
    physics: Physics,
    scripts: Scripts,
    speculation: Speculation,
    submitted: Option<Submitted>,
}

/// A tick between [`Simulation::submit`] and [`Simulation::finish`].
enum Submitted {
    /// With the world from before it, which is what readers see meanwhile.
    Running(Box<RunningTick>, Arc<World>),
    /// A frame was asked for, which completed it.
    Completed(Result<TickOutcome, Diagnostic>),
}

struct RunningTick {
    physics: PhysicsTick,
    scripts: ScriptOutput,
}

/// All of a [`Simulation`] at one moment, with the scene, scripts and shaders then in force.
#[derive(Clone)]
pub struct Snapshot {
    gpu: Gpu,
    physics: PhysicsSnapshot,
    scripts: Scripts,
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Simulation").field("tick", &self.tick()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Snapshot").field("tick", &self.physics.tick()).finish_non_exhaustive()
    }
}

impl Snapshot {
    pub(crate) fn footprint(&self) -> Footprint {
        let mut footprint = self.physics.footprint();
        footprint.own_bytes += self.scripts.bytes();
        footprint
    }
}

impl Simulation {
    /// Starts `sources` at tick 0. A scene that was built in code becomes sources by `into`.
    pub fn new(gpu: &Gpu, sources: &Sources) -> Result<Self, Diagnostic> {
        Self::with_capacity(gpu, sources, u64::MAX)
    }

    /// The same, as on a GPU whose buffers hold at most `max_particles`.
    pub(crate) fn with_capacity(gpu: &Gpu, sources: &Sources, max_particles: u64) -> Result<Self, Diagnostic> {
        let error_guard = gpu.error_guard();
        let scripts = Scripts::new(&sources.scripts)?;
        let physics = Physics::new(gpu, sources, max_particles)?;
        let mut simulation =
            Self { gpu: gpu.clone(), physics, scripts, speculation: Speculation::default(), submitted: None };
        simulation.physics.flush()?;
        simulation.publish();
        error_guard.finish().map(|()| simulation)
    }

    /// Applies an input whole, or refuses it and changes nothing. [`Control`](crate::Control) has a call for each
    /// common one.
    pub fn apply(&mut self, input: &Input) -> Result<(), Diagnostic> {
        self.check_between_ticks()?;
        let error_guard = self.gpu.error_guard();
        self.speculation.discard();
        input.apply(&mut self.physics, &mut self.scripts)?;
        self.physics.flush()?;
        self.publish();
        error_guard.finish()
    }

    /// Runs one tick and waits for it. Fails only if the GPU does, or if a submitted tick is unfinished. What goes wrong
    /// in the scene is in the outcome.
    pub fn step(&mut self) -> Result<TickOutcome, Diagnostic> {
        self.check_between_ticks()?;
        let running = self.begin()?;
        self.complete(running)
    }

    /// The first half of [`Self::step`]: does a tick's CPU work and submits its GPU work, without waiting for that.
    ///
    /// Until [`Self::finish`], readings are of the tick before, and whatever would change the simulation is refused.
    pub fn submit(&mut self) -> Result<(), Diagnostic> {
        self.check_between_ticks()?;
        let before = self.physics.world().clone();
        self.submitted = Some(Submitted::Running(self.begin()?.into(), before));
        Ok(())
    }

    /// Whether the GPU is done with the submitted tick, or there is none. It polls the device.
    pub fn is_ready(&self) -> bool {
        !matches!(&self.submitted, Some(Submitted::Running(running, _)) if !running.physics.is_ready())
    }

    /// The second half of [`Self::step`]. It waits for the GPU unless [`Self::is_ready`].
    pub fn finish(&mut self) -> Result<TickOutcome, Diagnostic> {
        match self.submitted.take() {
            Some(Submitted::Running(running, _)) => self.complete(*running),
            Some(Submitted::Completed(outcome)) => outcome,
            None => Err(Diagnostic::error("no tick has been submitted", "call `submit` before `finish`")),
        }
    }

    fn begin(&mut self) -> Result<RunningTick, Diagnostic> {
        let error_guard = self.gpu.error_guard();
        let mut scripts = self.speculation.run_scripts(&mut self.scripts, &mut self.physics);
        self.physics.report(scripts.problems.drain(..));
        self.physics.execute(scripts.commands.drain(..));
        self.physics.flush()?;
        let physics = self.physics.submit_tick()?;
        if physics.uses_gpu() {
            self.speculation.run_ahead(&self.scripts, &mut self.physics);
        }
        error_guard.finish().map(|()| RunningTick { physics, scripts })
    }

    fn complete(&mut self, running: RunningTick) -> Result<TickOutcome, Diagnostic> {
        let (error_guard, tick) = (self.gpu.error_guard(), self.physics.world().tick);
        self.physics.finish_tick(running.physics)?;
        error_guard.finish()?;
        self.publish();
        Ok(TickOutcome {
            tick,
            hash: self.physics.hash(),
            events: self.physics.events().events.clone(),
            prints: running.scripts.prints.into_iter().map(|text| Print { tick, text }).collect(),
            plots: running.scripts.plots,
            problems: self.physics.take_problems(),
        })
    }

    fn publish(&mut self) {
        let params = self.scripts.params(&self.physics.world().settings);
        self.physics.publish(params, self.scripts.digest());
    }

    pub(crate) fn check_between_ticks(&self) -> Result<(), Diagnostic> {
        match self.submitted {
            Some(_) => Err(Diagnostic::error("a submitted tick is unfinished", "call `finish` first")),
            None => Ok(()),
        }
    }

    /// A hash of the whole simulated state.
    pub fn hash(&self) -> u64 {
        self.physics.hash()
    }

    /// Every entity with its pose and readings, and the settings in force.
    pub fn world(&self) -> &Arc<World> {
        match &self.submitted {
            Some(Submitted::Running(_, before)) => before,
            _ => self.physics.world(),
        }
    }

    /// The scene as edits have left it. Play and scripts never write to it.
    pub fn document(&self) -> &Scene {
        self.physics.document()
    }

    pub(crate) fn physics(&self) -> &Physics {
        &self.physics
    }

    pub(crate) fn scripts(&self) -> &Scripts {
        &self.scripts
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Script run-time errors. Each remains until its script is reloaded.
    pub fn script_faults(&self) -> impl Iterator<Item = &Diagnostic> {
        self.scripts.faults()
    }

    /// The named hashes that [`Self::hash`] combines: one for each entity, then the wind and the scripts.
    pub fn digests(&self) -> &[(Arc<str>, u64)] {
        self.physics.digests()
    }

    /// What there is to draw of this moment. Work that is submitted later sees the vertices written.
    ///
    /// It waits only if a submitted tick is unfinished, and then shows that tick. [`Self::finish`] still gives its outcome.
    pub fn frame(&mut self) -> Frame {
        self.frame_with(false)
    }

    /// The same, with a copy of the particles on the GPU if overlays or tools want one.
    pub fn frame_with(&mut self, copies_particles: bool) -> Frame {
        if self.submitted.is_some() {
            self.submitted = Some(Submitted::Completed(self.finish()));
        }
        let _error_guard = self.gpu.error_guard();
        self.physics.frame(copies_particles)
    }

    /// Starts or stops timing the GPU's passes, if the adapter can. While they are timed, [`Self::submit`] waits.
    pub fn time_passes(&mut self, is_on: bool) {
        self.physics.time_passes(is_on);
    }

    /// The GPU time of each pass in the last tick, while timing is on.
    pub fn pass_times(&self) -> &[PassTime] {
        self.physics.pass_times()
    }

    /// The GPU memory used by cloths and soft bodies.
    pub fn gpu_bytes(&self) -> u64 {
        self.physics.gpu_bytes()
    }

    /// Saves this moment in memory. It waits for a copy of every particle.
    pub fn snapshot(&self) -> Result<Snapshot, Diagnostic> {
        self.check_between_ticks()?;
        let error_guard = self.gpu.error_guard();
        let physics = self.physics.snapshot()?;
        error_guard.finish().map(|()| Snapshot { gpu: self.gpu.clone(), physics, scripts: self.scripts.clone() })
    }

    /// Goes back, or forward, to a moment saved on the same [`Gpu`].
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Diagnostic> {
        self.check_between_ticks()?;
        if !self.gpu.is(&snapshot.gpu) {
            let remedy = "start both simulations from one `Gpu`, or from clones of it";
            return Err(Diagnostic::error("this snapshot was saved on another `Gpu`", remedy));
        }
        let error_guard = self.gpu.error_guard();
        self.physics.restore(&snapshot.physics)?;
        self.scripts = snapshot.scripts.clone();
        self.speculation.discard();
        error_guard.finish()
    }
}
