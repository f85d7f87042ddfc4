//! Runs the next tick's scripts while the GPU works on this one.
//!
//! They run on a copy, and it is used only if the GPU's answer changed nothing that they could have seen. So this
//! changes no result, and is no part of a snapshot.

use super::state::State;
use crate::script::{ScriptOutput, Scripts};
use std::sync::Arc;

/// Ticks to let pass after a run that was of no use, since the next is likely to go the same way.
const REST: u32 = 60;

#[derive(Default)]
pub struct Foresight {
    ahead: Option<Ahead>,
    resting: u32,
}

struct Ahead {
    scripts: Scripts,
    output: ScriptOutput,
    premises: Premises,
}

/// All that the GPU's answer can change for scripts, besides readings.
#[derive(PartialEq)]
struct Premises {
    particles: u64,
    events: usize,
    /// Of the dynamic bodies, to the bit.
    poses: Vec<([u32; 3], [u32; 4])>,
}

impl Premises {
    fn of(state: &State) -> Self {
        let poses = state.hierarchy.bodies.iter().map(|&body| &state.hierarchy.nodes[body].pose);
        let poses = poses
            .map(|pose| (pose.translation.to_array().map(f32::to_bits), pose.rotation.to_array().map(f32::to_bits)));
        Self { particles: state.world.particles, events: state.news.events.len(), poses: poses.collect() }
    }
}

impl Foresight {
    /// To be called once the CPU's share of a tick is done.
    pub fn look_ahead(&mut self, state: &mut State) {
        state.publish_places();
        self.resting = self.resting.saturating_sub(1);
        if self.resting > 0 || state.scripts.is_empty() {
            return;
        }
        let (now, mut scripts) = ((state.world.tick, state.world.wind_field), state.scripts.clone());
        state.close_tick();
        let output = scripts.run(&state.world, &state.news);
        let world = Arc::make_mut(&mut state.world);
        (world.tick, world.wind_field) = now;
        self.ahead = Some(Ahead { scripts, output, premises: Premises::of(state) });
    }

    /// To be called whenever anything but a tick changes the state.
    pub fn forget(&mut self) {
        self.ahead = None;
    }

    /// Runs the scripts before a tick, unless that has been done.
    pub fn run_scripts(&mut self, state: &mut State) -> ScriptOutput {
        if let Some(Ahead { scripts, output, premises }) = self.ahead.take() {
            if !output.took_readings && premises == Premises::of(state) {
                (state.scripts, state.news) = (scripts, Default::default());
                return output;
            }
            self.resting = REST;
        }
        state.scripts.run(&state.world, &std::mem::take(&mut state.news))
    }
}
