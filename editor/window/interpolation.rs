//! Interpolates between the last two ticks, so that motion is smooth at any frame rate and in slow motion.
//!
//! Every panel gets the same blended frame, so markers and gizmos stay on their entities.

use super::engine::EngineState;
use halyard_runtime::physics::Frame;
use halyard_runtime::render::FrameInterpolator;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The interval from the previous tick to the published one.
#[derive(Clone)]
pub struct Interpolation {
    pub previous: Frame,
    pub start: Instant,
    /// The expected time until the next tick.
    pub duration: Duration,
}

/// Returns `state` blended to the current time. Calls `repaint` until the blend has reached the published tick.
pub fn interpolate(
    state: Arc<EngineState>,
    blender: &mut FrameInterpolator,
    repaint: impl FnOnce(),
) -> Arc<EngineState> {
    let Some(interpolation) = &state.presentation.interpolation else { return state };
    let blend = interpolation.start.elapsed().div_duration_f32(interpolation.duration);
    if blend >= 1.0 {
        return state;
    }
    repaint();
    let mut blended = EngineState::clone(&state);
    blended.frame = blender.interpolate(&interpolation.previous, &state.frame, blend);
    blended.presentation.blend = blend;
    blended.into()
}
