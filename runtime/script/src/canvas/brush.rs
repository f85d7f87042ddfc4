//! What a shape is painted with: a colour, which is text as in a scene file, or a gradient.

use crate::errors::{Fallible, refuse, type_of};
use crate::maths::number;
use rhai::{Array, Dynamic, Engine};
use std::sync::Arc;
use tiny_skia::{Color, GradientStop, LinearGradient, Point, RadialGradient, Shader, SpreadMode, Transform};

const FORM: &str = "write it as \"#b02020\", as \"#b0202080\" with alpha, or as rgb(0.7, 0.1, 0.1)";
const MOST_STOPS: usize = 64;

#[derive(Clone)]
pub struct Brush(pub Arc<Shader<'static>>);

impl Brush {
    pub fn of(value: &Dynamic) -> Fallible<Self> {
        match value.read_lock::<Self>() {
            Some(gradient) => Ok(Self::clone(&gradient)),
            None => Ok(Self(Shader::SolidColor(color(value)?).into())),
        }
    }

    /// For each pixel.
    pub fn cost(&self) -> u64 {
        if matches!(*self.0, Shader::SolidColor(_)) { 1 } else { 4 }
    }
}

pub fn register(engine: &mut Engine) {
    engine
        .register_type_with_name::<Brush>("gradient")
        .register_fn("rgb", |red: Dynamic, green: Dynamic, blue: Dynamic| rgba(red, green, blue, 1.0.into()))
        .register_fn("rgba", rgba)
        .register_fn("grey", |level: Dynamic| rgba(level.clone(), level.clone(), level, 1.0.into()))
        .register_fn("mix", mix)
        .register_fn("fade", fade)
        .register_fn("linear_gradient", linear)
        .register_fn("radial_gradient", radial);
}

/// Coordinates past a million are no use on any canvas, and are past what the rasteriser's integers hold.
pub fn numbers<const COUNT: usize>(function: &str, values: [&Dynamic; COUNT]) -> Fallible<[f32; COUNT]> {
    let mut numbers = [0.0; COUNT];
    for (slot, value) in numbers.iter_mut().zip(values) {
        *slot = match number(value, "") {
            Ok(number) if number.abs() <= 1e6 => number as f32,
            Ok(number) => return refuse(format!("`{function}` was given {number:e}"), "stay within a million"),
            Err(_) => number(value, &format!("an argument of `{function}`"))? as f32,
        };
    }
    Ok(numbers)
}

fn parts(value: &Dynamic) -> Fallible<[u8; 4]> {
    let Ok(text) = value.as_immutable_string_ref() else {
        return refuse(format!("a colour must be text, not {}", type_of(value)), FORM);
    };
    let digits =
        text.strip_prefix('#').and_then(|hex| hex.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect());
    let digits: Vec<u8> = digits.unwrap_or_default();
    let mut parts = [255; 4];
    match digits.len() {
        3 | 4 => parts.iter_mut().zip(digits).for_each(|(part, digit)| *part = digit * 17),
        6 | 8 => parts.iter_mut().zip(digits.chunks(2)).for_each(|(part, pair)| *part = pair[0] * 16 + pair[1]),
        _ => return refuse(format!("\"{:.40}\" is not a colour", text.as_str()), FORM),
    }
    Ok(parts)
}

fn color(value: &Dynamic) -> Fallible<Color> {
    parts(value).map(|[red, green, blue, alpha]| Color::from_rgba8(red, green, blue, alpha))
}

fn text(shares: [f32; 4]) -> String {
    format!("#{:08x}", u32::from_be_bytes(shares.map(|share| (share * 255.0).round() as u8)))
}

fn shares(value: &Dynamic) -> Fallible<[f32; 4]> {
    Ok(parts(value)?.map(|part| f32::from(part) / 255.0))
}

fn rgba(red: Dynamic, green: Dynamic, blue: Dynamic, alpha: Dynamic) -> Fallible<String> {
    let shares = numbers("rgb", [&red, &green, &blue, &alpha])?;
    // Noise may overshoot a little, but only someone who counts to 255 goes this far.
    match shares.iter().find(|share| **share > 8.0) {
        Some(share) => refuse(format!("the parts of a colour run from 0 to 1, not to {share}"), "divide them by 255.0"),
        None => Ok(text(shares)),
    }
}

fn mix(from: Dynamic, to: Dynamic, share: Dynamic) -> Fallible<String> {
    let (from, to, share) = (shares(&from)?, shares(&to)?, numbers("mix", [&share])?[0].clamp(0.0, 1.0));
    Ok(text([0, 1, 2, 3].map(|part| from[part] + (to[part] - from[part]) * share)))
}

fn fade(color: Dynamic, opacity: Dynamic) -> Fallible<String> {
    let [red, green, blue, alpha] = shares(&color)?;
    Ok(text([red, green, blue, alpha * numbers("fade", [&opacity])?[0]]))
}

/// Each is a colour, spread evenly, or `[share, colour]`.
fn stops(written: &Array) -> Fallible<Vec<GradientStop>> {
    if !(2..=MOST_STOPS).contains(&written.len()) {
        let cause = format!("a gradient has 2 to {MOST_STOPS} colours, not {}", written.len());
        return refuse(cause, "write [\"#000000\", \"#ffffff\"], or [[0, \"#000000\"], [0.8, \"#ffffff\"]]");
    }
    // The meter cannot see inside a gradient.
    crate::meter::retain(128 + 20 * written.len() as u64);
    let stop = |(index, stop): (usize, &Dynamic)| match stop.read_lock::<Array>().as_deref().map(Vec::as_slice) {
        Some([share, written]) => Ok(GradientStop::new(numbers("gradient", [share])?[0], color(written)?)),
        _ => Ok(GradientStop::new(index as f32 / (written.len() - 1) as f32, color(stop)?)),
    };
    written.iter().enumerate().map(stop).collect()
}

fn linear(x: Dynamic, y: Dynamic, to_x: Dynamic, to_y: Dynamic, colors: Array) -> Fallible<Brush> {
    let [x, y, to_x, to_y] = numbers("linear_gradient", [&x, &y, &to_x, &to_y])?;
    let (from, to) = (Point::from_xy(x, y), Point::from_xy(to_x, to_y));
    gradient(LinearGradient::new(from, to, stops(&colors)?, SpreadMode::Pad, Transform::identity()))
}

fn radial(x: Dynamic, y: Dynamic, radius: Dynamic, colors: Array) -> Fallible<Brush> {
    let [x, y, radius] = numbers("radial_gradient", [&x, &y, &radius])?;
    let center = Point::from_xy(x, y);
    gradient(RadialGradient::new(center, center, radius, stops(&colors)?, SpreadMode::Pad, Transform::identity()))
}

fn gradient(shader: Option<Shader<'static>>) -> Fallible<Brush> {
    let empty = || refuse("the gradient has no extent", "give it two different ends, or a radius above 0");
    shader.map_or_else(empty, |shader| Ok(Brush(shader.into())))
}
