//! Paints for shapes: a solid colour, written as hexadecimal text as in a scene file, or a gradient.

use crate::errors::{ScriptResult, fail, type_of};
use crate::maths::number;
use rhai::{Array, Dynamic, Engine};
use std::sync::Arc;
use tiny_skia::{Color, GradientStop, LinearGradient, Point, RadialGradient, Shader, SpreadMode, Transform};

const COLOR_REMEDY: &str = "write it as \"#b02020\", as \"#b0202080\" with alpha, or as rgb(0.7, 0.1, 0.1)";
/// Larger coordinates are off any canvas, and would overflow the rasteriser's integers.
pub const MAX_COORDINATE: f64 = 1e6;
const MAX_STOPS: usize = 64;

#[derive(Clone)]
pub struct Brush(pub Arc<Shader<'static>>);

impl Brush {
    pub fn of(value: &Dynamic) -> ScriptResult<Self> {
        match value.read_lock::<Self>() {
            Some(gradient) => Ok(Self::clone(&gradient)),
            None => Ok(Self(Shader::SolidColor(color(value)?).into())),
        }
    }

    /// The work per pixel.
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

/// Reads numeric arguments, within [`MAX_COORDINATE`].
pub fn numbers<const COUNT: usize>(function: &str, values: [&Dynamic; COUNT]) -> ScriptResult<[f32; COUNT]> {
    let mut numbers = [0.0; COUNT];
    for (slot, value) in numbers.iter_mut().zip(values) {
        *slot = match number(value, "") {
            Ok(number) if number.abs() <= MAX_COORDINATE => number as f32,
            Ok(number) => return fail(format!("`{function}` was given {number:e}"), "stay within a million"),
            Err(_) => number(value, &format!("an argument of `{function}`"))? as f32,
        };
    }
    Ok(numbers)
}

fn channels(value: &Dynamic) -> ScriptResult<[u8; 4]> {
    let Ok(text) = value.as_immutable_string_ref() else {
        return fail(format!("a colour must be text, not {}", type_of(value)), COLOR_REMEDY);
    };
    let digits =
        text.strip_prefix('#').and_then(|hex| hex.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect());
    let digits: Vec<u8> = digits.unwrap_or_default();
    let mut channels = [255; 4];
    match digits.len() {
        3 | 4 => channels.iter_mut().zip(digits).for_each(|(channel, digit)| *channel = digit * 17),
        6 | 8 => {
            channels.iter_mut().zip(digits.chunks(2)).for_each(|(channel, pair)| *channel = pair[0] * 16 + pair[1])
        }
        _ => return fail(format!("\"{:.40}\" is not a colour", text.as_str()), COLOR_REMEDY),
    }
    Ok(channels)
}

fn color(value: &Dynamic) -> ScriptResult<Color> {
    channels(value).map(|[red, green, blue, alpha]| Color::from_rgba8(red, green, blue, alpha))
}

fn text(unit_channels: [f32; 4]) -> String {
    format!("#{:08x}", u32::from_be_bytes(unit_channels.map(|fraction| (fraction * 255.0).round() as u8)))
}

fn unit_channels(value: &Dynamic) -> ScriptResult<[f32; 4]> {
    Ok(channels(value)?.map(|channel| f32::from(channel) / 255.0))
}

fn rgba(red: Dynamic, green: Dynamic, blue: Dynamic, alpha: Dynamic) -> ScriptResult<String> {
    let unit_channels = numbers("rgb", [&red, &green, &blue, &alpha])?;
    // Noise may overshoot 1 a little, but a value this large means that the script assumes a range of 0 to 255.
    match unit_channels.iter().find(|fraction| **fraction > 8.0) {
        Some(fraction) => {
            fail(format!("the parts of a colour run from 0 to 1, not to {fraction}"), "divide them by 255.0")
        }
        None => Ok(text(unit_channels)),
    }
}

fn mix(from: Dynamic, to: Dynamic, fraction: Dynamic) -> ScriptResult<String> {
    let (from, to, fraction) =
        (unit_channels(&from)?, unit_channels(&to)?, numbers("mix", [&fraction])?[0].clamp(0.0, 1.0));
    Ok(text([0, 1, 2, 3].map(|channel| from[channel] + (to[channel] - from[channel]) * fraction)))
}

fn fade(color: Dynamic, opacity: Dynamic) -> ScriptResult<String> {
    let [red, green, blue, alpha] = unit_channels(&color)?;
    Ok(text([red, green, blue, alpha * numbers("fade", [&opacity])?[0]]))
}

/// Each stop is a colour, spaced evenly, or `[offset, colour]`.
fn stops(written: &Array) -> ScriptResult<Vec<GradientStop>> {
    if !(2..=MAX_STOPS).contains(&written.len()) {
        let cause = format!("a gradient has 2 to {MAX_STOPS} colours, not {}", written.len());
        return fail(cause, "write [\"#000000\", \"#ffffff\"], or [[0, \"#000000\"], [0.8, \"#ffffff\"]]");
    }
    // The meter cannot see inside a gradient.
    crate::meter::retain(128 + 20 * written.len() as u64);
    let stop = |(index, stop): (usize, &Dynamic)| match stop.read_lock::<Array>().as_deref().map(Vec::as_slice) {
        Some([fraction, written]) => Ok(GradientStop::new(numbers("gradient", [fraction])?[0], color(written)?)),
        _ => Ok(GradientStop::new(index as f32 / (written.len() - 1) as f32, color(stop)?)),
    };
    written.iter().enumerate().map(stop).collect()
}

fn linear(x: Dynamic, y: Dynamic, to_x: Dynamic, to_y: Dynamic, colors: Array) -> ScriptResult<Brush> {
    let [x, y, to_x, to_y] = numbers("linear_gradient", [&x, &y, &to_x, &to_y])?;
    let (from, to) = (Point::from_xy(x, y), Point::from_xy(to_x, to_y));
    gradient(LinearGradient::new(from, to, stops(&colors)?, SpreadMode::Pad, Transform::identity()))
}

fn radial(x: Dynamic, y: Dynamic, radius: Dynamic, colors: Array) -> ScriptResult<Brush> {
    let [x, y, radius] = numbers("radial_gradient", [&x, &y, &radius])?;
    let center = Point::from_xy(x, y);
    gradient(RadialGradient::new(center, center, radius, stops(&colors)?, SpreadMode::Pad, Transform::identity()))
}

fn gradient(shader: Option<Shader<'static>>) -> ScriptResult<Brush> {
    let empty = || fail("the gradient has no extent", "give it two different ends, or a radius above 0");
    shader.map_or_else(empty, |shader| Ok(Brush(shader.into())))
}
