//! The sign that the simulation thread is busy, or has yet to do what was asked.

use crate::window::engine::{EngineHandle, EngineState, MIN_BUSY_TIME};
use crate::window::theme;
use egui::{Align2, Context, FontId, Id, LayerId, Order, Pos2, Vec2, vec2};
use std::f32::consts::TAU;
use std::time::Duration;

/// For a command such as Save. A shorter wait would only make its sign flicker.
const MIN_SIGNED_WAIT: Duration = Duration::from_millis(200);
/// The spinner turns in steps, since on a software driver drawing slows the work that it waits for.
const SPINNER_STEP: Duration = Duration::from_millis(250);
const SPINNER_DOTS: u32 = 8;
const SPINNER_WIDTH: f32 = 20.0;

pub fn busy_sign(context: &Context, state: &EngineState, engine: &EngineHandle) {
    if let Some(text) = text(context, state, engine) {
        paint_sign(context, text, context.content_rect().center_top() + vec2(0.0, 8.0));
    }
}

/// A spinner and some text, centred under `top`.
pub fn paint_sign(context: &Context, text: String, top: Pos2) {
    // Painted, since egui leaves a new area unseen for one pass.
    let painter = context.layer_painter(LayerId::new(Order::Foreground, Id::unique("busy")));
    let galley = painter.layout_no_wrap(text, FontId::proportional(13.5), theme::BACKDROP);
    let size = galley.size() + vec2(SPINNER_WIDTH, 0.0);
    let rect = Align2::CENTER_TOP.anchor_size(top, size);
    painter.rect_filled(rect.expand2(vec2(10.0, 3.0)), 4, theme::WARNING);
    painter.galley(rect.min + vec2(SPINNER_WIDTH, 0.0), galley, theme::BACKDROP);
    let first = (context.input(|input| input.time) / SPINNER_STEP.as_secs_f64()) as u32 % SPINNER_DOTS;
    for dot in 1..=SPINNER_DOTS {
        let turns = |dots: u32| dots as f32 / SPINNER_DOTS as f32;
        let center = rect.left_center() + vec2(6.0, 0.0) + 5.5 * Vec2::angled(TAU * turns(first + dot));
        painter.circle_filled(center, 1.6, theme::BACKDROP.gamma_multiply(turns(dot)));
    }
    context.request_repaint_after(SPINNER_STEP);
}

/// `None` while there is no wait, or only a short one so far.
fn text(context: &Context, state: &EngineState, engine: &EngineHandle) -> Option<String> {
    // On a software driver the next pass may come only after a slow tick, so the last tick stands for the next.
    let tick_seconds = if state.transport.playing { state.profile.tick_seconds } else { 0.0 };
    let has_lasted = |waited: Duration, least: Duration| {
        if waited < least {
            context.request_repaint_after(least - waited);
        }
        waited >= least
    };
    if let Some((activity, waited)) = engine.awaited(state)
        && (tick_seconds > MIN_SIGNED_WAIT.as_secs_f32() / 2.0 || has_lasted(waited, MIN_SIGNED_WAIT))
    {
        return Some(format!("{activity}{}…", if state.transport.playing { " after this tick" } else { "" }));
    }
    let is_busy = tick_seconds > MIN_BUSY_TIME.as_secs_f32() || has_lasted(engine.busy_time()?, MIN_BUSY_TIME);
    is_busy.then(|| "Simulating…".into())
}
