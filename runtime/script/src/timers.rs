//! Timers. They count ticks, and hold a name in place of a closure, so a snapshot can keep them.

use super::errors::{Fallible, refuse};
use super::ledger::with_ledger;
use super::maths::number;
use super::meter::{self, MAX_ITEMS};
use super::values::refusal;
use super::world::{WorldHandle, on_stage};
use halyard_physics::TICKS_PER_SECOND;
use rhai::{Dynamic, Engine};

const RATE: f64 = TICKS_PER_SECOND as f64;
/// Of a tick. It keeps 0.1 s at six ticks, whichever way its product rounds.
const SLACK: f64 = 1e-6;

pub fn register(engine: &mut Engine) {
    engine
        .register_fn("every", every)
        .register_fn("start_timer", start)
        .register_fn("stop_timer", |_: WorldHandle, name: &str| {
            with_ledger("stop_timer", |ledger| Ok(_ = ledger.timers_mut().remove(name)))
        })
        .register_fn("time_left", |_: WorldHandle, name: &str| {
            let now = now();
            let left = |due: &u64| due.saturating_sub(now) as f64 / RATE;
            with_ledger("time_left", |ledger| Ok(ledger.timers.get(name).map_or(0.0, left)))
        });
}

fn now() -> u64 {
    on_stage(|stage| stage.world.tick)
}

/// It goes by the run's own time, so that a period which is no whole number of ticks does not drift.
fn every(_: WorldHandle, seconds: Dynamic) -> Fallible<bool> {
    let seconds = number(&seconds, "a period")?;
    if seconds <= 0.0 {
        return refuse(format!("a period cannot be {seconds}"), "give seconds above 0; `1 / 2` is 0, so write 0.5");
    }
    let periods = |tick: u64| ((tick as f64 + SLACK) / (seconds * RATE).max(1.0)).floor();
    Ok(periods(now()) > periods(now().saturating_sub(1)))
}

fn start(_: WorldHandle, name: &str, seconds: Dynamic) -> Fallible<()> {
    let seconds = number(&seconds, "a timer's delay")?;
    if seconds < 0.0 {
        return refuse(format!("a timer's delay cannot be {seconds}"), "give 0 or more seconds");
    }
    meter::check_name(name).or_else(refusal)?;
    let due = now().saturating_add(((seconds * RATE - SLACK).ceil() as u64).max(1));
    with_ledger("start_timer", |ledger| {
        ledger.timers_mut().insert(name.to_owned(), due);
        if ledger.timers.len() > MAX_ITEMS {
            return refuse(format!("a script's timers are past the limit of {MAX_ITEMS}"), "use fewer names");
        }
        Ok(())
    })
}
