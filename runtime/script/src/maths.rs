//! Scalar maths for scripts, replacing Rhai's own. Integers are accepted wherever floats are, and every transcendental
//! function uses libm, whose results are the same on every platform.

use super::errors::{ScriptResult, fail, type_of};
use rhai::{Dynamic, Engine};

/// Reads an integer or a float as a finite `f64`. `what` names the value in errors.
pub fn number(value: &Dynamic, what: &str) -> ScriptResult<f64> {
    match value.as_float().or_else(|_| value.as_int().map(|integer| integer as f64)) {
        Ok(number) => finite(number, what),
        Err(_) => fail(format!("{what} must be a number, not {}", type_of(value)), "write one such as 2 or 0.5"),
    }
}

pub fn finite(number: f64, what: &str) -> ScriptResult<f64> {
    if number.is_finite() {
        return Ok(number);
    }
    let shown = if number.is_nan() { "NaN" } else { "infinity" };
    fail(format!("{what} must be finite, not {shown}"), "look for a division by zero, or a root of a negative number")
}

/// Converts to `f32`, and fails if the result is not finite.
pub fn narrow(number: f64, what: &str) -> ScriptResult<f32> {
    match finite(number, what)? as f32 {
        narrowed if narrowed.is_finite() => Ok(narrowed),
        _ => fail(format!("{what} must be finite, and {number:e} is infinity in 32 bits"), "use a smaller number"),
    }
}

/// Converts to `f64` through the shortest decimal form, so that a scene's `0.1` equals a script's `0.1`.
pub fn widen(number: f32) -> f64 {
    number.to_string().parse().expect("a float's own text parses")
}

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

const UNARY: &[(&str, Unary)] = &[
    ("sin", libm::sin),
    ("cos", libm::cos),
    ("tan", libm::tan),
    ("asin", libm::asin),
    ("acos", libm::acos),
    ("atan", libm::atan),
    ("sinh", libm::sinh),
    ("cosh", libm::cosh),
    ("tanh", libm::tanh),
    ("asinh", libm::asinh),
    ("acosh", libm::acosh),
    ("atanh", libm::atanh),
    ("sqrt", libm::sqrt),
    ("cbrt", libm::cbrt),
    ("exp", libm::exp),
    ("ln", libm::log),
    ("log", libm::log10),
    ("floor", libm::floor),
    ("ceil", libm::ceil),
    ("ceiling", libm::ceil),
    ("round", libm::round),
    ("int", libm::trunc),
    ("fraction", f64::fract),
    ("to_radians", f64::to_radians),
    ("to_degrees", f64::to_degrees),
];

const BINARY: &[(&str, Binary)] = &[
    ("atan", libm::atan2),
    ("atan2", libm::atan2),
    ("hypot", libm::hypot),
    ("log", |number, base| libm::log(number) / libm::log(base)),
    ("pow", libm::pow),
    ("**", libm::pow),
];

pub fn register(engine: &mut Engine) {
    for &(name, function) in UNARY {
        engine.register_fn(name, function).register_fn(name, move |x: i64| function(x as f64));
    }
    for &(name, function) in BINARY {
        engine
            .register_fn(name, function)
            .register_fn(name, move |x: f64, y: i64| function(x, y as f64))
            .register_fn(name, move |x: i64, y: f64| function(x as f64, y))
            .register_fn(name, move |x: i64, y: i64| function(x as f64, y as f64));
    }
    engine
        .register_fn("**", integer_power)
        .register_fn("**=", |x: &mut f64, y: f64| *x = libm::pow(*x, y))
        .register_fn("**=", |x: &mut f64, y: i64| *x = libm::pow(*x, y as f64))
        .register_fn("is_nan", |_: i64| false)
        .register_fn("is_finite", |_: i64| true)
        .register_fn("is_infinite", |_: i64| false)
        .register_fn("clamp", clamp)
        .register_fn("smoothstep", smoothstep)
        .register_fn("lerp", lerp);
}

/// An integer if the result fits in one, otherwise a float.
fn integer_power(base: i64, exponent: i64) -> Dynamic {
    let exact = u32::try_from(exponent).ok().and_then(|exponent| base.checked_pow(exponent));
    exact.map_or_else(|| libm::pow(base as f64, exponent as f64).into(), Dynamic::from)
}

fn numbers(values: [&Dynamic; 3], what: &str) -> ScriptResult<[f64; 3]> {
    Ok([number(values[0], what)?, number(values[1], what)?, number(values[2], what)?])
}

fn clamp(value: Dynamic, min: Dynamic, max: Dynamic) -> ScriptResult<Dynamic> {
    let [x, low, high] = numbers([&value, &min, &max], "an argument of `clamp`")?;
    if low > high {
        return fail(format!("`clamp` has a least of {low} above its most of {high}"), "write clamp(x, least, most)");
    }
    Ok(match (value.as_int(), min.as_int(), max.as_int()) {
        (Ok(value), Ok(min), Ok(max)) => value.max(min).min(max).into(),
        _ => x.clamp(low, high).into(),
    })
}

fn smoothstep(from: Dynamic, to: Dynamic, value: Dynamic) -> ScriptResult<f64> {
    let [from, to, x] = numbers([&from, &to, &value], "an argument of `smoothstep`")?;
    let t = if from == to { f64::from(x >= to) } else { ((x - from) / (to - from)).clamp(0.0, 1.0) };
    Ok(t * t * (3.0 - 2.0 * t))
}

fn lerp(from: Dynamic, to: Dynamic, t: Dynamic) -> ScriptResult<f64> {
    let [from, to, t] = numbers([&from, &to, &t], "an argument of `lerp`")?;
    Ok(from * (1.0 - t) + to * t)
}
