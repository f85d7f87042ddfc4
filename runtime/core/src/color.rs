//! sRGB colours, and the sRGB transfer function.

use crate::diagnostic::shortened;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use std::fmt;

/// An sRGB colour, written `"#rrggbb"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(into = "String")]
pub struct Color(pub [u8; 3]);

impl From<Color> for String {
    fn from(Color([red, green, blue]): Color) -> Self {
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}

impl<'de> Deserialize<'de> for Color {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(HexVisitor)
    }
}

struct HexVisitor;

const EXPECTED: &str = "a colour such as \"#b02020\"";

impl<'de> Visitor<'de> for HexVisitor {
    type Value = Color;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(EXPECTED)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Color, E> {
        let digits = text.strip_prefix('#').filter(|hex| hex.len() == 6 && hex.bytes().all(|b| b.is_ascii_hexdigit()));
        let value = digits.and_then(|hex| u32::from_str_radix(hex, 16).ok());
        let invalid = || E::custom(format!("\"{}\" is not {EXPECTED}", shortened(text)));
        let [_, rgb @ ..] = value.ok_or_else(invalid)?.to_be_bytes();
        Ok(Color(rgb))
    }

    /// Rejects numbers, because `(1, 1, 1)` is white on a 0-1 scale and black on a 0-255 one.
    fn visit_seq<A: SeqAccess<'de>>(self, mut numbers: A) -> Result<Color, A::Error> {
        let mut rgb = [0.0_f32; 3];
        for channel in &mut rgb {
            *channel = numbers.next_element()?.ok_or_else(|| de::Error::custom(format!("this is not {EXPECTED}")))?;
        }
        let scale = if rgb.iter().all(|&channel| channel <= 1.0) { 255.0 } else { 1.0 };
        let suggestion = String::from(Color(rgb.map(|channel| (channel * scale).round() as u8)));
        Err(de::Error::custom(format!("a colour is written in hexadecimal, where this one is \"{suggestion}\"")))
    }
}

/// Converts an sRGB value in [0, 1] to linear.
pub fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

/// Converts a linear value to an sRGB byte.
pub fn linear_to_srgb(linear: f32) -> u8 {
    let srgb = if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 };
    (srgb * 255.0).round() as u8
}
