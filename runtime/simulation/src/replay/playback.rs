//! Simulates a recording again, through the same `apply` and `step` that made it, and watches for the first difference.

mod seeking;

use super::{Checksummer, Recording, Start, TickChecksum, overrides, this_build};
use crate::{Input, Simulation, TickOutcome};
use halyard_core::Diagnostic;
use halyard_core::sources::ShaderSources;
use halyard_gpu::Gpu;
use halyard_physics::Frame;
use halyard_scene::Sources;
use std::mem;
use std::sync::Arc;

/// Where the frames of a replay come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameSource {
    Simulated,
    Recorded,
}

/// Plays a [`Recording`], and compares each tick with its recorded checksum.
pub struct Playback {
    /// If `None`, frames are simulated until the run diverges, and come from the recorded track after that.
    pub preferred: Option<FrameSource>,
    /// Set while shader overrides are not allowed. The built-in shaders then run, and their results are neither shown
    /// nor compared.
    withheld: Option<Diagnostic>,
    /// Overrides that match no shader of this version. A set of overrides that has one is not applied.
    unmatched: Vec<Arc<str>>,
    differs_from: Option<u64>,
    exceeds_capacity: bool,
    simulation: Simulation,
    recording: Recording,
    initial_shaders: ShaderSources,
    shaders: ShaderSources,
    checksummer: Checksummer,
    played: usize,
    has_taken_inputs: bool,
    snapshots: crate::session::Snapshots,
    divergence: Option<Diagnostic>,
    /// The first tick that differed, until the entity that differs is identified.
    unexplained: Option<u64>,
}

impl Playback {
    /// Starts at tick 0. Shader overrides that this version cannot use give a divergence, not an error, so that the
    /// recorded track can still be shown.
    pub fn new(gpu: &Gpu, recording: Recording) -> Result<Self, Diagnostic> {
        let (withheld, unmatched) = (recording.withheld_shaders(), recording.unmatched_shader_names());
        let Start { sources, capacity, .. } = &recording.start;
        sources.scene.validate()?;
        let start = |shaders: ShaderSources| {
            let sources = Sources { shaders, ..sources.clone() };
            Simulation::with_capacity(gpu, &sources, capacity.unwrap_or(u64::MAX)).map(|it| (it, sources.shaders))
        };
        let overridden = (withheld.is_none() && !sources.shaders.is_empty()).then(|| {
            overrides::check_usable(&sources.shaders, &unmatched)?;
            start(sources.shaders.clone()).map_err(|problem| overrides::refusal_detail(&problem))
        });
        let ((simulation, shaders), refusal) = match overridden {
            Some(Ok(started)) => (started, None),
            other => (start(ShaderSources::new())?, other.and_then(Result::err)),
        };
        let mut playback = Self {
            simulation,
            initial_shaders: shaders.clone(),
            shaders,
            unmatched,
            preferred: None,
            withheld,
            differs_from: None,
            exceeds_capacity: false,
            recording,
            checksummer: Checksummer::default(),
            played: 0,
            has_taken_inputs: false,
            snapshots: Default::default(),
            divergence: None,
            unexplained: None,
        };
        if let Some(detail) = refusal {
            playback.diverge(0, &detail);
        }
        Ok(playback)
    }

    /// Runs the next tick. At the end, applies any inputs that followed the last one and returns `None`.
    pub fn step(&mut self) -> Result<Option<TickOutcome>, Diagnostic> {
        self.take_inputs();
        let Some(recorded) = self.recording.timeline.get(self.played).cloned() else { return Ok(None) };
        let mut outcome = self.simulation.step()?;
        if self.withheld.is_some() {
            outcome = TickOutcome { tick: outcome.tick, events: recorded.events, ..TickOutcome::default() };
        } else {
            self.compare(&outcome, &recorded.after);
        }
        (self.played, self.has_taken_inputs) = (self.played + 1, false);
        Ok(Some(outcome))
    }

    /// Applies the inputs recorded at this tick, once; otherwise the next step does. Call it before taking a frame,
    /// since edits made while paused or before the first tick were visible at this tick.
    pub fn take_inputs(&mut self) {
        if !mem::replace(&mut self.has_taken_inputs, true) {
            let next = self.recording.timeline.get(self.played);
            next.map_or(&self.recording.last_inputs, |tick| &tick.inputs)
                .clone()
                .into_iter()
                .for_each(|input| self.apply(input));
        }
    }

    /// The first difference from the recording. In a large scene it names an entity only some ticks later.
    pub fn divergence(&self) -> Option<&Diagnostic> {
        self.divergence.as_ref()
    }

    /// Whether there is a divergence, and further ticks would tell no more about it.
    pub fn has_explained_divergence(&self) -> bool {
        self.divergence.is_some() && self.unexplained.is_none()
    }

    /// The divergence, if it is because this GPU holds fewer particles than the recording needs. From there on, the
    /// simulation is not the recorded run.
    pub fn capacity_error(&self) -> Option<&Diagnostic> {
        self.divergence.as_ref().filter(|_| self.exceeds_capacity)
    }

    /// Why only the recorded track can be shown.
    pub fn withheld_shaders(&self) -> Option<&Diagnostic> {
        self.withheld.as_ref()
    }

    pub fn frame_source(&self) -> FrameSource {
        let differs = self.differs_from.is_some_and(|tick| tick < self.played as u64);
        match self.preferred {
            _ if self.withheld.is_some() => FrameSource::Recorded,
            _ if differs && self.exceeds_capacity => FrameSource::Recorded,
            Some(preferred) => preferred,
            None if differs && self.recording.track.end().is_some() => FrameSource::Recorded,
            None => FrameSource::Simulated,
        }
    }

    pub fn frame(&mut self, copies_particles: bool) -> Frame {
        match self.frame_source() {
            FrameSource::Simulated => self.simulation.frame_with(copies_particles),
            FrameSource::Recorded => {
                let simulated = self.simulation.world();
                let mut frame = self.recording.track.frame(self.played as u64, &simulated.assets);
                std::sync::Arc::make_mut(&mut frame.world).textures = simulated.textures.clone();
                frame
            }
        }
    }

    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    pub fn simulation_mut(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    /// Its state, with the inputs of this tick applied, for a session to continue from.
    pub(crate) fn into_parts(mut self) -> (Simulation, Recording, Checksummer, crate::session::Snapshots) {
        self.take_inputs();
        (self.simulation, self.recording, self.checksummer, self.snapshots)
    }

    /// The overrides in force at this tick.
    pub fn shaders(&self) -> &ShaderSources {
        static NONE: ShaderSources = ShaderSources::new();
        if self.withheld.is_some() { &NONE } else { &self.shaders }
    }

    fn apply(&mut self, input: Input) {
        if self.withheld.is_some() {
            _ = (!matches!(input, Input::Shaders(_))).then(|| self.simulation.apply(&input));
            return;
        }
        if let Input::Shaders(shaders) = &input
            && let Err(detail) = overrides::check_usable(shaders, &self.unmatched)
        {
            if self.divergence.is_none() {
                self.diverge(self.played as u64, &detail);
            }
            return;
        }
        match (self.simulation.apply(&input), input) {
            (Ok(()), Input::Shaders(shaders)) => self.shaders = shaders,
            (Err(refusal), _) if self.divergence.is_none() => {
                self.diverge(self.played as u64, &format!(", where an input is refused: {}", refusal.cause));
            }
            _ => {}
        }
    }

    fn compare(&mut self, outcome: &TickOutcome, recorded: &TickChecksum) {
        let observed = self.checksummer.observe(outcome, self.simulation.digests());
        if self.divergence.is_none() && observed.hash != recorded.hash {
            self.diverge(outcome.tick, "");
            self.unexplained = Some(outcome.tick);
        }
        let Some(first) = self.unexplained else { return };
        let differing_parts = self.checksummer.differing_parts(outcome.tick, &observed, recorded);
        if !differing_parts.is_empty() {
            let when = if outcome.tick == first { String::new() } else { format!(" (seen at tick {})", outcome.tick) };
            self.diverge(first, &format!(", in {}{when}", quoted_list(&differing_parts)));
        }
        if !differing_parts.is_empty() || outcome.tick >= first + self.checksummer.sampling_period() {
            self.unexplained = None;
        }
    }

    fn diverge(&mut self, tick: u64, detail: &str) {
        let (start, capacity) = (&self.recording.start, self.simulation.physics().capacity());
        if self.differs_from.replace(tick).is_none() {
            self.exceeds_capacity = capacity.has_refused() && start.capacity != Some(capacity.particles);
        }
        if self.exceeds_capacity {
            let cause = format!(
                "the replay cannot be played from tick {tick}: it needs more than the {} particles that this GPU's buffers hold",
                capacity.particles
            );
            let remedy = format!("play it on a GPU with larger buffers, such as {}", start.adapter);
            self.divergence = Some(Diagnostic::error(cause, remedy));
            return;
        }
        let cause = format!("the replay first differs at tick {tick}{detail}");
        if let Some(unmatched) = overrides::warning(&self.unmatched) {
            self.divergence = Some(Diagnostic::error(format!("{cause}; {}", unmatched.cause), unmatched.remedy));
            return;
        }
        let remedy = format!(
            "it was recorded by {} on {}, and this is {}. If the versions match and the file was not edited, \
             report this with the file",
            start.build,
            start.adapter,
            this_build()
        );
        self.divergence = Some(Diagnostic::error(cause, remedy));
    }
}

pub(super) fn quoted_list(names: &[Arc<str>]) -> String {
    const SHOWN: usize = 6;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| format!("\"{name}\"")).collect();
    let rest = if names.len() > SHOWN { format!(" and {} more", names.len() - SHOWN) } else { String::new() };
    format!("{}{rest}", shown.join(", "))
}
