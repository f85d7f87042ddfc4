//! Speculative scripts: runs the next tick's scripts while the GPU works on this one.
//!
//! They run on a copy, which is used only if the GPU's results changed nothing that they could have seen. So this
//! changes no result, and is no part of a snapshot.

use halyard_physics::{Physics, ScriptView};
use halyard_script::{ScriptOutput, Scripts};

/// Ticks to wait after a discarded run, since the next is likely to be discarded too.
const BACKOFF_TICKS: u32 = 60;

#[derive(Default)]
pub struct Speculation {
    run: Option<SpeculativeRun>,
    backoff_ticks: u32,
}

struct SpeculativeRun {
    scripts: Scripts,
    output: ScriptOutput,
    assumed: ScriptView,
}

impl Speculation {
    /// Call while a tick is submitted.
    pub fn run_ahead(&mut self, scripts: &Scripts, physics: &mut Physics) {
        self.backoff_ticks = self.backoff_ticks.saturating_sub(1);
        if self.backoff_ticks == 0 && !scripts.is_empty() {
            let mut scripts = scripts.clone();
            let output = physics.preview(|world, events| scripts.run(world, events));
            self.run = Some(SpeculativeRun { scripts, output, assumed: physics.script_view() });
        }
    }

    /// Call whenever anything but a tick changes the state.
    pub fn discard(&mut self) {
        self.run = None;
    }

    /// Runs the scripts before a tick, or commits the speculative run if its assumptions held.
    pub fn run_scripts(&mut self, scripts: &mut Scripts, physics: &mut Physics) -> ScriptOutput {
        if let Some(run) = self.run.take() {
            if !run.output.took_readings && run.assumed == physics.script_view() {
                physics.take_events();
                *scripts = run.scripts;
                return run.output;
            }
            self.backoff_ticks = BACKOFF_TICKS;
        }
        let events = physics.take_events();
        scripts.run(physics.world(), &events)
    }
}
