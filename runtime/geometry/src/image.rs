//! Decoded images, and the syntax of image names. The simulation never depends on an image.

use halyard_core::Diagnostic;
use std::sync::{Arc, LazyLock};

pub const MAX_DIMENSION: u32 = 16_384;
pub const MAX_BYTES: u64 = 2 << 30;

/// File extensions accepted as textures.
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
    /// RGBA with straight alpha. The material slot decides whether they are sRGB.
    Bytes(Vec<[u8; 4]>),
    /// Linear RGB.
    Radiance(Vec<[f32; 3]>),
}

impl Image {
    /// A magenta and black checkerboard.
    pub fn placeholder() -> Arc<Self> {
        static CHECKERBOARD: LazyLock<Arc<Image>> = LazyLock::new(|| {
            let check =
                |at: u32| if (at / 8 + at / 512).is_multiple_of(2) { [255, 0, 255, 255] } else { [0, 0, 0, 255] };
            let pixels = Pixels::Bytes((0..64 * 64).map(check).collect());
            Arc::new(Image { size: (64, 64), pixels, is_placeholder: true })
        });
        CHECKERBOARD.clone()
    }
}

/// Splits a name such as `model.glb#2` into the file and the index of an embedded glTF image.
pub fn split(name: &str) -> (&str, Option<usize>) {
    let is_model = |file: &str| [".glb", ".gltf"].iter().any(|ending| file.to_ascii_lowercase().ends_with(ending));
    match name.rsplit_once('#').map(|(file, index)| (file, index.parse())) {
        Some((file, Ok(index))) if is_model(file) => (file, Some(index)),
        _ => (name, None),
    }
}

/// Calls `visit` on the path part of a name, keeping any `#index` suffix.
pub fn visit_path(name: &mut String, visit: &mut dyn FnMut(&mut String)) {
    let index = name.split_off(split(name).0.len());
    visit(name);
    name.push_str(&index);
}

pub fn is_canvas(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("rhai"))
}

pub fn check_size((width, height): (u32, u32), bytes_per_pixel: u8) -> Result<(), Diagnostic> {
    let excess = if width.min(height) == 0 {
        return Err(Diagnostic::error(format!("it is {width} × {height} pixels"), "make it at least 1 × 1"));
    } else if width.max(height) > MAX_DIMENSION {
        format!("past the limit of {MAX_DIMENSION} a side")
    } else if u64::from(width) * u64::from(height) * u64::from(bytes_per_pixel) > MAX_BYTES {
        format!("which unpack to more than the limit of {} GB", MAX_BYTES >> 30)
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(format!("it is {width} × {height} pixels, {excess}"), "make it smaller"))
}
