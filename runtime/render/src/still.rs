//! Pictures that are read back, with no window.

use super::{Renderer, Shot, targets};
use halyard_core::Diagnostic;
use halyard_physics::Frame;

impl Renderer {
    /// Draws, and waits for the rows of sRGB RGBA8.
    pub fn pixels(&mut self, frame: &Frame, shot: &Shot) -> Result<Vec<u8>, Diagnostic> {
        let (gpu, (width, height)) = (self.gpu.clone(), shot.size);
        let cannot = |reason: String| {
            Diagnostic::error(format!("cannot draw {width}x{height} pixels: {reason}"), "ask for another size")
        };
        let limit = gpu.device.limits().max_texture_dimension_2d;
        if width.min(height) == 0 || width.max(height) > limit {
            return Err(cannot(format!("this GPU draws from 1 to {limit} a side")));
        }
        let drawn = gpu.checked(|| {
            let picture = self.draw(frame, shot);
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let copy = targets::copy_out(&gpu.device, &mut encoder, picture.texture());
            gpu.submit([encoder.finish()]);
            copy
        });
        let (buffer, stride) = drawn.inspect_err(|_| self.lighting.forget_sky()).map_err(cannot)?;
        let padded = gpu.read::<u8>(&buffer, buffer.size())?;
        Ok(padded.chunks(stride as usize).flat_map(|row| &row[..width as usize * 4]).copied().collect())
    }
}
