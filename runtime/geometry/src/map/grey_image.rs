//! An image as data: one level for each pixel, with no transfer function.

use crate::image::{MAX_BYTES, check_size};
use glam::{Vec2, uvec2};
use halyard_core::Diagnostic;
use image::codecs::png::PngDecoder;
use image::{ImageDecoder, ImageError, Limits};
use std::io::Cursor;

#[derive(PartialEq)]
pub struct GreyImage {
    size: (u32, u32),
    /// Rows from the top.
    levels: Vec<u16>,
}

impl GreyImage {
    /// Only PNG is read, since JPEG decoders round differently from one processor to another.
    pub fn decode(bytes: &[u8]) -> Result<Self, Diagnostic> {
        if !bytes.starts_with(b"\x89PNG") {
            return Err(Diagnostic::error("the file is not a PNG", "save it as a PNG, of 8 or 16 bits"));
        }
        let damaged = |error: ImageError| {
            Diagnostic::error(format!("the file is damaged: {}", error.to_string().trim_end()), "export it again")
        };
        let mut limits = Limits::no_limits();
        limits.max_alloc = Some(MAX_BYTES);
        let decoder = PngDecoder::with_limits(Cursor::new(bytes), limits).map_err(damaged)?;
        let (size, color) = (decoder.dimensions(), decoder.color_type());
        check_size(size, color.bytes_per_pixel())?;
        let mut pixels = vec![0; decoder.total_bytes() as usize];
        decoder.read_image(&mut pixels).map_err(damaged)?;
        let width = usize::from(color.bytes_per_pixel() / color.channel_count());
        let channels = if color.has_color() { 3 } else { 1 };
        let level = |pixel: &[u8]| {
            // A byte twice over is the same fraction of 16 bits.
            let channel = |bytes: &[u8]| usize::from(u16::from_ne_bytes([bytes[0], bytes[width - 1]]));
            (pixel.chunks(width).take(channels).map(channel).sum::<usize>() / channels) as u16
        };
        Ok(Self { size, levels: pixels.chunks(color.bytes_per_pixel().into()).map(level).collect() })
    }

    /// Bilinear. It repeats outside the unit square, but opposite edges do not blend.
    pub fn sample(&self, uv: Vec2) -> f32 {
        let size = uvec2(self.size.0, self.size.1);
        let uv = uv.map(|it| if (-1e-4..=1.0001).contains(&it) { it } else { it - it.floor() });
        let at = (uv * size.as_vec2() - 0.5).clamp(Vec2::ZERO, (size - 1).as_vec2());
        let (first, within) = (at.as_uvec2(), at - at.floor());
        let last = (first + 1).min(size - 1);
        let level = |x: u32, y: u32| f32::from(self.levels[y as usize * size.x as usize + x as usize]);
        let [above, below] =
            [first.y, last.y].map(|y| level(first.x, y) + (level(last.x, y) - level(first.x, y)) * within.x);
        (above + (below - above) * within.y) / f32::from(u16::MAX)
    }
}
