//! Timers. They count ticks and hold a name rather than a closure, so that snapshots can store them.

use super::errors::{ScriptResult, fail, fail_with};
use super::host_state::with_host_state;
use super::maths::number;
use super::meter::{self, MAX_ITEMS};
use super::world::{WorldHandle, with_staged_world};
use halyard_physics::TICKS_PER_SECOND;
use rhai::{Dynamic, Engine};

const TICK_RATE: f64 = TICKS_PER_SECOND as f64;
/// In ticks. Keeps 0.1 s at six ticks, whichever way the product rounds.
const TOLERANCE: f64 = 1e-6;

pub fn register(engine: &mut Engine) {
    engine
        .register_fn("every", every)
        .register_fn("start_timer", start)
        .register_fn("stop_timer", |_: WorldHandle, name: &str| {
            with_host_state("stop_timer", |host_state| Ok(_ = host_state.timers_mut().remove(name)))
        })
        .register_fn("time_left", |_: WorldHandle, name: &str| {
            let now = now();
            let left = |due: &u64| due.saturating_sub(now) as f64 / TICK_RATE;
            with_host_state("time_left", |host_state| Ok(host_state.timers.get(name).map_or(0.0, left)))
        });
}

fn now() -> u64 {
    with_staged_world(|staged| staged.world.tick)
}

/// Computed from the absolute tick, so a period that is not a whole number of ticks does not drift.
fn every(_: WorldHandle, seconds: Dynamic) -> ScriptResult<bool> {
    let seconds = number(&seconds, "a period")?;
    if seconds <= 0.0 {
        return fail(format!("a period cannot be {seconds}"), "give seconds above 0; `1 / 2` is 0, so write 0.5");
    }
    let periods = |tick: u64| ((tick as f64 + TOLERANCE) / (seconds * TICK_RATE).max(1.0)).floor();
    Ok(periods(now()) > periods(now().saturating_sub(1)))
}

fn start(_: WorldHandle, name: &str, seconds: Dynamic) -> ScriptResult<()> {
    let seconds = number(&seconds, "a timer's delay")?;
    if seconds < 0.0 {
        return fail(format!("a timer's delay cannot be {seconds}"), "give 0 or more seconds");
    }
    meter::check_name(name).or_else(fail_with)?;
    let due = now().saturating_add(((seconds * TICK_RATE - TOLERANCE).ceil() as u64).max(1));
    with_host_state("start_timer", |host_state| {
        host_state.timers_mut().insert(name.to_owned(), due);
        if host_state.timers.len() > MAX_ITEMS {
            return fail(format!("a script's timers are past the limit of {MAX_ITEMS}"), "use fewer names");
        }
        Ok(())
    })
}
