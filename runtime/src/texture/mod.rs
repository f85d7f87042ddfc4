//! Pictures in memory, from files or from canvas scripts. Nothing that is simulated depends on one.

use crate::sim::World;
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
            let check = |at: u32| if (at / 8 + at / 512) % 2 == 0 { [255, 0, 255, 255] } else { [0, 0, 0, 255] };
            let pixels = Pixels::Bytes((0..64 * 64).map(check).collect());
            Arc::new(Image { size: (64, 64), pixels, is_placeholder: true })
        });
        CHECKS.clone()
    }
}

impl World {
    /// The same `Arc` for as long as the file is unchanged.
    pub fn image(&self, _name: &str) -> Arc<Image> {
        Image::placeholder()
    }
}
