//! `vec3` in scripts. Vectors are always finite: an operation that would give infinity or NaN fails at its line.
//!
//! Functions take vectors by value. Rhai writes back the receiver of a `&mut` method, which would turn
//! `entity.position.length()` into a move.

use super::errors::{ScriptResult, fail, type_of};
use super::maths::{self, finite, number};
use glam::{DVec3, Vec3, dvec3};
use halyard_scene::MAX_COORDINATE;
use rhai::{Dynamic, Engine};

const COMPONENT: &str = "a vector's component";

/// Converts a script's vector to `f32`. `what` names the value in errors.
pub fn narrow(value: &Dynamic, what: &str) -> ScriptResult<Vec3> {
    let Some(vector) = value.read_lock::<DVec3>() else {
        return fail(format!("{what} must be a vector, not {}", type_of(value)), "write vec3(x, y, z)");
    };
    Ok(Vec3::new(maths::narrow(vector.x, what)?, maths::narrow(vector.y, what)?, maths::narrow(vector.z, what)?))
}

/// As [`narrow`], and checks that the point is within the coordinate range of a scene file.
pub fn point(value: &Dynamic, what: &str) -> ScriptResult<Vec3> {
    let point = narrow(value, what)?;
    if point.abs().max_element() <= MAX_COORDINATE {
        return Ok(point);
    }
    fail(format!("{what} is too far away"), format!("keep each of x, y and z within {MAX_COORDINATE:e} m"))
}

pub fn widen(vector: Vec3) -> DVec3 {
    vector.to_array().map(maths::widen).into()
}

/// Normalises a vector, or fails if it has no usable length.
pub fn unit(vector: DVec3, what: &str) -> ScriptResult<DVec3> {
    vector
        .try_normalize()
        .map_or_else(|| fail(format!("{what} has no usable length"), "give a vector that is not zero"), Ok)
}

pub fn checked(vector: DVec3) -> ScriptResult<DVec3> {
    Ok(dvec3(finite(vector.x, COMPONENT)?, finite(vector.y, COMPONENT)?, finite(vector.z, COMPONENT)?))
}

type Binary = fn(DVec3, DVec3) -> DVec3;

const BINARY: &[(&str, Binary)] = &[
    ("+", |a, b| a + b),
    ("-", |a, b| a - b),
    ("*", |a, b| a * b),
    ("/", |a, b| a / b),
    ("cross", DVec3::cross),
    ("min", DVec3::min),
    ("max", DVec3::max),
    ("project", |vector, onto| vector.project_onto_normalized(onto.normalize_or_zero())),
    ("reflect", |vector, normal| vector.reflect(normal.normalize_or_zero())),
];

pub fn register(engine: &mut Engine) {
    engine.register_type_with_name::<DVec3>("vec3").register_fn("vec3", |x: Dynamic, y: Dynamic, z: Dynamic| {
        ScriptResult::Ok(dvec3(number(&x, COMPONENT)?, number(&y, COMPONENT)?, number(&z, COMPONENT)?))
    });
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        engine.register_get(name, move |vector: &mut DVec3| vector[axis]);
        engine.register_set(name, move |vector: &mut DVec3, value: Dynamic| {
            number(&value, COMPONENT).map(|value| vector[axis] = value)
        });
    }
    for &(name, function) in BINARY {
        engine.register_fn(name, move |a: DVec3, b: DVec3| checked(function(a, b)));
    }
    for name in ["to_string", "to_debug", "print", "debug"] {
        engine.register_fn(name, |DVec3 { x, y, z }: DVec3| format!("vec3({x}, {y}, {z})"));
    }
    engine
        .register_fn("*", |vector: DVec3, factor: Dynamic| checked(vector * number(&factor, "a vector's factor")?))
        .register_fn("*", |factor: f64, vector: DVec3| checked(vector * factor))
        .register_fn("*", |factor: i64, vector: DVec3| checked(vector * factor as f64))
        .register_fn("/", |vector: DVec3, divisor: Dynamic| checked(vector / number(&divisor, "a vector's divisor")?))
        .register_fn("-", |vector: DVec3| DVec3::ZERO - vector)
        .register_fn("==", |a: DVec3, b: DVec3| a == b)
        .register_fn("!=", |a: DVec3, b: DVec3| a != b)
        .register_fn("abs", DVec3::abs)
        .register_fn("dot", DVec3::dot)
        .register_fn("distance", DVec3::distance)
        .register_fn("length", DVec3::length)
        .register_get("length", |vector: &mut DVec3| vector.length())
        .register_fn("normalize", DVec3::normalize_or_zero)
        .register_fn("angle_to", |a: DVec3, b: DVec3| libm::atan2(a.cross(b).length(), a.dot(b)).to_degrees())
        .register_fn("limit_length", |vector: DVec3, max_length: Dynamic| {
            checked(vector.clamp_length_max(number(&max_length, "a length")?.max(0.0)))
        })
        .register_fn("move_towards", |from: DVec3, to: DVec3, step: Dynamic| {
            let step = number(&step, "a step")?.max(0.0);
            checked(if from.distance(to) <= step { to } else { from + (to - from).normalize_or_zero() * step })
        })
        .register_fn("lerp", |from: DVec3, to: DVec3, t: Dynamic| {
            let t = number(&t, "an argument of `lerp`")?;
            checked(from * (1.0 - t) + to * t)
        });
}
