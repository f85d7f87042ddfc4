//! Pictures in memory, from files or from canvas scripts. Nothing that is simulated depends on one.

mod decoding;
mod loading;
mod naming;
mod shelf;

pub(crate) use decoding::check_size;
pub(crate) use loading::{Texture, is_canvas};
pub(crate) use naming::{split, visit_path};
pub use shelf::Shelf;

use std::sync::{Arc, LazyLock};

/// The files that can be a texture.
pub const EXTENSIONS: &[&str] = &["png", "jpg", "jpeg", "hdr", "rhai"];

#[derive(Debug, PartialEq)]
pub struct Image {
    pub size: (u32, u32),
    /// Rows from the top.
    pub pixels: Pixels,
    /// Whether it stands in for a file that is missing or damaged.
    pub is_placeholder: bool,
}

#[derive(Debug, PartialEq)]
pub enum Pixels {
    /// RGBA with straight alpha. The slot that uses them says whether they are sRGB.
    Bytes(Vec<[u8; 4]>),
    /// Linear RGB.
    Radiance(Vec<[f32; 3]>),
}

impl Image {
    /// Magenta and black checks.
    pub fn placeholder() -> Arc<Self> {
        static CHECKS: LazyLock<Arc<Image>> = LazyLock::new(|| {
            let check =
                |at: u32| if (at / 8 + at / 512).is_multiple_of(2) { [255, 0, 255, 255] } else { [0, 0, 0, 255] };
            let pixels = Pixels::Bytes((0..64 * 64).map(check).collect());
            Arc::new(Image { size: (64, 64), pixels, is_placeholder: true })
        });
        CHECKS.clone()
    }
}

/// An sRGB value from 0 to 1 as a linear one.
pub(crate) fn decoded(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

/// A linear value as an sRGB byte.
pub(crate) fn encoded(linear: f32) -> u8 {
    let share = if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 };
    (share * 255.0).round() as u8
}
