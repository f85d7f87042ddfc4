//! Random numbers and noise. Both are hashes of the scene's seed, so the only state is a script's count of draws.

use super::errors::{Fallible, refuse};
use super::ledger::with_ledger;
use super::maths::number;
use super::meter::MAX_ITEMS;
use super::world::on_stage;
use glam::{DVec3, dvec3};
use halyard_core::noise::{hash, share, value_noise};
use rhai::{Array, Dynamic, Engine};
use std::f64::consts::TAU;

pub fn register(engine: &mut Engine) {
    let along = |value: &Dynamic| number(value, "an argument of `noise`");
    engine
        .register_fn("random", || draw("random").map(share))
        .register_fn("random", between)
        .register_fn("random_int", |least: Dynamic, most: Dynamic| integer("random_int", whole(&least)?, whole(&most)?))
        .register_fn("random_direction", direction)
        .register_fn("random_item", item)
        .register_fn("noise", noise)
        .register_fn("noise", move |x: Dynamic| noise(dvec3(along(&x)?, 0.0, 0.0)))
        .register_fn("noise", move |x: Dynamic, y: Dynamic| noise(dvec3(along(&x)?, along(&y)?, 0.0)))
        .register_fn("noise", move |x: Dynamic, y: Dynamic, z: Dynamic| {
            noise(dvec3(along(&x)?, along(&y)?, along(&z)?))
        });
}

fn seed() -> u64 {
    on_stage(|stage| stage.world.settings.seed.into())
}

fn draw(function: &str) -> Fallible<u64> {
    let seed = seed();
    with_ledger(function, |ledger| {
        ledger.draws += 1;
        Ok(hash(seed, [ledger.stream, ledger.draws]))
    })
}

fn backwards<T>(function: &str, least: impl ToString, most: impl ToString) -> Fallible<T> {
    let cause = format!("`{function}` has a least of {} above its most of {}", least.to_string(), most.to_string());
    refuse(cause, format!("write {function}(least, most)"))
}

fn between(least: Dynamic, most: Dynamic) -> Fallible<f64> {
    let (least, most) = (number(&least, "an argument of `random`")?, number(&most, "an argument of `random`")?);
    if least > most {
        return backwards("random", least, most);
    }
    let share = share(draw("random")?);
    Ok((least * (1.0 - share) + most * share).clamp(least, most))
}

fn whole(value: &Dynamic) -> Fallible<i64> {
    value.as_int().or_else(|_| match number(value, "an argument of `random_int`")? {
        number if number.fract() == 0.0 => Ok(number as i64),
        number => refuse(format!("`random_int` takes whole numbers, not {number}"), "round it, or use `random`"),
    })
}

fn integer(function: &str, least: i64, most: i64) -> Fallible<i64> {
    if least > most {
        return backwards(function, least, most);
    }
    let count = u128::from(most.abs_diff(least)) + 1;
    Ok(least.wrapping_add(((u128::from(draw(function)?) * count) >> 64) as i64))
}

fn item(mut items: Array) -> Fallible<Dynamic> {
    if items.is_empty() {
        return refuse("`random_item` was given an empty array", format!("give it 1 to {MAX_ITEMS} items"));
    }
    let index = integer("random_item", 0, items.len() as i64 - 1)?;
    Ok(items.swap_remove(index as usize))
}

/// Slices of a sphere that are equally thick have equal areas.
fn direction() -> Fallible<DVec3> {
    let (height, angle) = (2.0 * share(draw("random_direction")?) - 1.0, TAU * share(draw("random_direction")?));
    let radius = (1.0 - height * height).sqrt();
    Ok(dvec3(radius * libm::cos(angle), height, radius * libm::sin(angle)))
}

fn noise(point: DVec3) -> Fallible<f64> {
    with_ledger("noise", |_| Ok(()))?;
    Ok(value_noise(seed(), point))
}
