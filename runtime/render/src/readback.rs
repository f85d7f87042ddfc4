//! Headless rendering: draws a frame and reads its pixels back.

use super::{DrawOptions, Renderer, targets};
use halyard_core::Diagnostic;
use halyard_physics::Frame;

impl Renderer {
    /// Draws, and blocks until the image is read back: sRGB RGBA8, top row first, with no padding.
    pub fn pixels(&mut self, frame: &Frame, options: &DrawOptions) -> Result<Vec<u8>, Diagnostic> {
        self.pixels_with_ghost(frame, None, options)
    }

    /// As [`Self::pixels`], drawn by [`Self::draw_with_ghost`].
    pub fn pixels_with_ghost(
        &mut self,
        frame: &Frame,
        ghost: Option<&Frame>,
        options: &DrawOptions,
    ) -> Result<Vec<u8>, Diagnostic> {
        let (gpu, (width, height)) = (self.gpu.clone(), options.size);
        let error = |reason: String| {
            Diagnostic::error(format!("cannot draw {width}x{height} pixels: {reason}"), "ask for another size")
        };
        let limit = gpu.device.limits().max_texture_dimension_2d;
        if width.min(height) == 0 || width.max(height) > limit {
            return Err(error(format!("this GPU draws from 1 to {limit} a side")));
        }
        let drawn = gpu.checked(|| {
            let output = self.draw_with_ghost(frame, ghost, options);
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let copy = targets::copy_to_readback(&gpu.device, &mut encoder, output.texture());
            gpu.submit([encoder.finish()]);
            copy
        });
        let (buffer, stride) = drawn
            .inspect_err(|_| {
                self.lighting.invalidate_sky();
                self.lighting.invalidate_occlusion();
            })
            .map_err(error)?;
        let padded = gpu.read::<u8>(&buffer, buffer.size())?;
        Ok(padded.chunks(stride as usize).flat_map(|row| &row[..width as usize * 4]).copied().collect())
    }
}
