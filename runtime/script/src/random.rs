//! Counter-based random numbers, and value noise. Both hash the scene's seed, so the only state is each script's draw
//! count.

use super::errors::{ScriptResult, fail};
use super::host_state::with_host_state;
use super::maths::number;
use super::meter::MAX_ITEMS;
use super::world::with_staged_world;
use glam::{DVec3, dvec3};
use halyard_core::noise::{hash, to_unit_interval, value_noise};
use rhai::{Array, Dynamic, Engine};
use std::f64::consts::TAU;

pub fn register(engine: &mut Engine) {
    let coordinate = |value: &Dynamic| number(value, "an argument of `noise`");
    engine
        .register_fn("random", || draw("random").map(to_unit_interval))
        .register_fn("random", between)
        .register_fn("random_int", |min: Dynamic, max: Dynamic| {
            integer("random_int", integer_argument(&min)?, integer_argument(&max)?)
        })
        .register_fn("random_direction", direction)
        .register_fn("random_item", item)
        .register_fn("noise", noise)
        .register_fn("noise", move |x: Dynamic| noise(dvec3(coordinate(&x)?, 0.0, 0.0)))
        .register_fn("noise", move |x: Dynamic, y: Dynamic| noise(dvec3(coordinate(&x)?, coordinate(&y)?, 0.0)))
        .register_fn("noise", move |x: Dynamic, y: Dynamic, z: Dynamic| {
            noise(dvec3(coordinate(&x)?, coordinate(&y)?, coordinate(&z)?))
        });
}

fn seed() -> u64 {
    with_staged_world(|staged| staged.world.settings.seed.into())
}

fn draw(function: &str) -> ScriptResult<u64> {
    let seed = seed();
    with_host_state(function, |host_state| {
        host_state.draws += 1;
        Ok(hash(seed, [host_state.stream, host_state.draws]))
    })
}

fn fail_reversed_range<T>(function: &str, min: impl ToString, max: impl ToString) -> ScriptResult<T> {
    let cause = format!("`{function}` has a least of {} above its most of {}", min.to_string(), max.to_string());
    fail(cause, format!("write {function}(least, most)"))
}

fn between(min: Dynamic, max: Dynamic) -> ScriptResult<f64> {
    let (min, max) = (number(&min, "an argument of `random`")?, number(&max, "an argument of `random`")?);
    if min > max {
        return fail_reversed_range("random", min, max);
    }
    let share = to_unit_interval(draw("random")?);
    Ok((min * (1.0 - share) + max * share).clamp(min, max))
}

fn integer_argument(value: &Dynamic) -> ScriptResult<i64> {
    value.as_int().or_else(|_| match number(value, "an argument of `random_int`")? {
        number if number.fract() == 0.0 => Ok(number as i64),
        number => fail(format!("`random_int` takes whole numbers, not {number}"), "round it, or use `random`"),
    })
}

fn integer(function: &str, min: i64, max: i64) -> ScriptResult<i64> {
    if min > max {
        return fail_reversed_range(function, min, max);
    }
    let count = u128::from(max.abs_diff(min)) + 1;
    Ok(min.wrapping_add(((u128::from(draw(function)?) * count) >> 64) as i64))
}

fn item(mut items: Array) -> ScriptResult<Dynamic> {
    if items.is_empty() {
        return fail("`random_item` was given an empty array", format!("give it 1 to {MAX_ITEMS} items"));
    }
    let index = integer("random_item", 0, items.len() as i64 - 1)?;
    Ok(items.swap_remove(index as usize))
}

/// Uniform on the sphere: slices of equal thickness have equal area, so the height is uniform.
fn direction() -> ScriptResult<DVec3> {
    let (height, angle) =
        (2.0 * to_unit_interval(draw("random_direction")?) - 1.0, TAU * to_unit_interval(draw("random_direction")?));
    let radius = (1.0 - height * height).sqrt();
    Ok(dvec3(radius * libm::cos(angle), height, radius * libm::sin(angle)))
}

fn noise(point: DVec3) -> ScriptResult<f64> {
    with_host_state("noise", |_| Ok(()))?;
    Ok(value_noise(seed(), point))
}
