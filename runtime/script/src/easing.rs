//! Easing curves from (0, 0) to (1, 1). Each is defined by its ease-in form; ease-out and ease-in-out are reflections
//! of it.

use super::errors::{ScriptResult, fail, fail_unknown_name};
use super::maths::number;
use rhai::{Dynamic, Engine};
use std::f64::consts::{FRAC_PI_2, PI};

type Curve = fn(f64) -> f64;

const CUBIC: Curve = |x| x * x * x;

const CURVES: [(&str, Curve); 7] = [
    ("quadratic", |x| x * x),
    ("cubic", CUBIC),
    ("sine", |x| 1.0 - libm::cos(x * FRAC_PI_2)),
    ("exponential", |x| (libm::exp2(10.0 * x) - 1.0) / 1023.0),
    ("back", |x| x * x * (2.7 * x - 1.7)),
    ("elastic", |x| x * x * x * x * libm::cos(6.0 * PI * (1.0 - x))),
    ("bounce", |x| x * x * libm::cos(3.5 * PI * (1.0 - x)).abs()),
];

type Form = fn(Curve, f64) -> f64;

const FORMS: [(&str, Form); 3] = [
    ("ease_in", |curve, x| curve(x)),
    ("ease_out", |curve, x| 1.0 - curve(1.0 - x)),
    ("ease_in_out", |curve, x| if x < 0.5 { curve(2.0 * x) / 2.0 } else { 1.0 - curve(2.0 - 2.0 * x) / 2.0 }),
];

pub fn register(engine: &mut Engine) {
    for (name, form) in FORMS {
        engine.register_fn(name, move |t: Dynamic| ease(form, CUBIC, &t));
        engine.register_fn(name, move |t: Dynamic, curve: &str| ease(form, named(curve)?, &t));
    }
    engine.register_fn("remap", remap);
}

fn ease(form: Form, curve: Curve, t: &Dynamic) -> ScriptResult<f64> {
    Ok(match number(t, "the share to ease")? {
        ..=0.0 => 0.0,
        1.0.. => 1.0,
        t => form(curve, t),
    })
}

fn named(name: &str) -> ScriptResult<Curve> {
    match CURVES.iter().find(|curve| curve.0 == name) {
        Some(curve) => Ok(curve.1),
        None => fail_unknown_name(format!("there is no curve named \"{name}\""), name, &CURVES.map(|curve| curve.0)),
    }
}

fn remap(x: Dynamic, from: Dynamic, to: Dynamic, new_from: Dynamic, new_to: Dynamic) -> ScriptResult<f64> {
    let [x, from, to, new_from, new_to] =
        [x, from, to, new_from, new_to].map(|it| number(&it, "an argument of `remap`"));
    let (from, to) = (from?, to?);
    if from == to {
        return fail(format!("`remap` cannot start from the empty range {from} to {to}"), "give it two different ends");
    }
    let t = ((x? - from) / (to - from)).clamp(0.0, 1.0);
    Ok(new_from? * (1.0 - t) + new_to? * t)
}
