//! Chooses the moment between the last two ticks that a pass of the interface shows.
//!
//! Every panel is given the same blended frame, so markers and gizmos stay on what they belong to.

use super::engine::Published;
use halyard_runtime::physics::Frame;
use halyard_runtime::render::Blender;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The way from the tick before to the one that is published.
#[derive(Clone)]
pub struct Glide {
    pub earlier: Frame,
    pub began: Instant,
    /// When the next tick is expected, from `began`.
    pub span: Duration,
}

/// `state` as it is to be seen now. Repaints are asked for only until it has reached its own tick.
pub fn present(state: Arc<Published>, blender: &mut Blender, repaint: impl FnOnce()) -> Arc<Published> {
    let Some(glide) = &state.glide else { return state };
    let share = glide.began.elapsed().div_duration_f32(glide.span);
    if share >= 1.0 {
        return state;
    }
    repaint();
    let mut shown = Published::clone(&state);
    (shown.frame, shown.share) = (blender.between(&glide.earlier, &state.frame, share), share);
    shown.into()
}
