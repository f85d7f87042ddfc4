//! Simulates a recording again, through the same `apply` and `step` that made it, and watches for the first difference.

mod seeking;

use super::{Evidence, Recording, Witness, this_build};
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
pub enum Showing {
    Simulated,
    Recorded,
}

pub struct Playback {
    /// Left out, it is the simulation until that differs from the recording.
    pub preferred: Option<Showing>,
    /// While shaders are withheld the built-in ones run, and nothing that they give is shown or compared.
    withheld: Option<Diagnostic>,
    differs_from: Option<u64>,
    lacks_room: bool,
    simulation: Simulation,
    recording: Recording,
    shaders: ShaderSources,
    witness: Witness,
    played: usize,
    has_taken_inputs: bool,
    snapshots: crate::session::Snapshots,
    divergence: Option<Diagnostic>,
    /// The first tick that differed, while the entity at fault is still sought.
    unexplained: Option<u64>,
}

impl Playback {
    pub fn new(gpu: &Gpu, recording: Recording) -> Result<Self, Diagnostic> {
        let withheld = recording.withheld_shaders();
        let shaders = if withheld.is_some() { ShaderSources::new() } else { recording.start.sources.shaders.clone() };
        let sources = &Sources { shaders, ..recording.start.sources.clone() };
        sources.scene.validate()?;
        Ok(Self {
            simulation: Simulation::with_capacity(gpu, sources, recording.start.capacity.unwrap_or(u64::MAX))?,
            shaders: sources.shaders.clone(),
            preferred: None,
            withheld,
            differs_from: None,
            lacks_room: false,
            recording,
            witness: Witness::default(),
            played: 0,
            has_taken_inputs: false,
            snapshots: Default::default(),
            divergence: None,
            unexplained: None,
        })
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

    /// Applies the inputs that were taken at this tick, once. Left alone, the next step does it.
    /// A frame needs them: an edit made while paused was seen at that tick, as is all that was built before Play.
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

    /// The divergence, if it came of this GPU having less room than the sender's. From there on, nothing that is
    /// simulated is the recorded run.
    pub fn lack_of_room(&self) -> Option<&Diagnostic> {
        self.divergence.as_ref().filter(|_| self.lacks_room)
    }

    /// Why only the recorded track can be shown.
    pub fn withheld_shaders(&self) -> Option<&Diagnostic> {
        self.withheld.as_ref()
    }

    pub fn showing(&self) -> Showing {
        let differs = self.differs_from.is_some_and(|tick| tick < self.played as u64);
        match self.preferred {
            _ if self.withheld.is_some() => Showing::Recorded,
            _ if differs && self.lacks_room => Showing::Recorded,
            Some(preferred) => preferred,
            None if differs && self.recording.track.end().is_some() => Showing::Recorded,
            None => Showing::Simulated,
        }
    }

    pub fn frame(&mut self, copies_particles: bool) -> Frame {
        match self.showing() {
            Showing::Simulated => self.simulation.frame_with(copies_particles),
            Showing::Recorded => {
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
        match (self.simulation.apply(&input), input) {
            (Ok(()), Input::Shaders(shaders)) => self.shaders = shaders,
            (Err(refusal), _) if self.divergence.is_none() => {
                self.diverge(self.played as u64, &format!(", where an input is refused: {}", refusal.cause));
            }
            _ => {}
        }
    }

    fn compare(&mut self, outcome: &TickOutcome, recorded: &Evidence) {
        let observed = self.witness.observe(outcome, self.simulation.digests());
        if self.divergence.is_none() && observed.hash != recorded.hash {
            self.diverge(outcome.tick, "");
            self.unexplained = Some(outcome.tick);
        }
        let Some(first) = self.unexplained else { return };
        let culprits = self.witness.culprits(outcome.tick, &observed, recorded);
        if !culprits.is_empty() {
            let when = if outcome.tick == first { String::new() } else { format!(" (seen at tick {})", outcome.tick) };
            self.diverge(first, &format!(", in {}{when}", listed(&culprits)));
        }
        if !culprits.is_empty() || outcome.tick >= first + self.witness.rotation() {
            self.unexplained = None;
        }
    }

    fn diverge(&mut self, tick: u64, detail: &str) {
        let (start, capacity) = (&self.recording.start, self.simulation.physics().capacity());
        if self.differs_from.replace(tick).is_none() {
            self.lacks_room = capacity.has_refused() && start.capacity != Some(capacity.particles);
        }
        if self.lacks_room {
            let cause = format!(
                "the replay cannot be played from tick {tick}: it needs more than the {} particles that this GPU's buffers hold",
                capacity.particles
            );
            let remedy = format!("play it on a GPU with larger buffers, such as {}", start.adapter);
            self.divergence = Some(Diagnostic::error(cause, remedy));
            return;
        }
        let remedy = format!(
            "it was recorded by {} on {}, and this is {}. If the versions match and the file was not edited, \
             report this with the file",
            start.build,
            start.adapter,
            this_build()
        );
        self.divergence = Some(Diagnostic::error(format!("the replay first differs at tick {tick}{detail}"), remedy));
    }
}

pub(super) fn listed(names: &[Arc<str>]) -> String {
    const SHOWN: usize = 6;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| format!("\"{name}\"")).collect();
    let rest = if names.len() > SHOWN { format!(" and {} more", names.len() - SHOWN) } else { String::new() };
    format!("{}{rest}", shown.join(", "))
}
