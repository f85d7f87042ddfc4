//! Rasterises a display list with tiny-skia. Pixels are premultiplied sRGB until the end, as in an HTML canvas.

use super::display_list::{COPY_WORK, Canvas, DisplayList, DrawCommand, DrawState, Operation, Source, Work};
use super::{ImageLoader, filters};
use crate::trace::SourceLocation;
use halyard_core::Diagnostic;
use halyard_core::color::linear_to_srgb;
use halyard_geometry::image::{Image, Pixels};
use std::collections::BTreeMap;
use tiny_skia::{
    ColorU8, FillRule, FilterQuality, Paint, PathBuilder, Pattern, Pixmap, Rect, Shader, SpreadMode, Transform,
};

/// The work per pixel that an image covers.
const SAMPLE_WORK: u64 = 4;
/// The limit on all pixel buffers alive at once.
const MAX_BYTES: u64 = 600_000_000;
const PIXEL_BYTES: u64 = 4;
/// A source image with its mip chain.
const SOURCE_PIXEL_BYTES: u64 = 6;
/// A blur works on four floats for each pixel, and a normal map on one and a second canvas.
const BLUR_PIXEL_BYTES: u64 = 16;
const NORMALS_PIXEL_BYTES: u64 = 8;

struct Rasterizer<'a> {
    canvases: Vec<Pixmap>,
    /// The mip chain of each source image, extended on demand. A canvas's chain is dropped when the canvas changes.
    file_mips: BTreeMap<&'a str, Vec<Pixmap>>,
    canvas_mips: BTreeMap<usize, Vec<Pixmap>>,
    work: Work,
    reserved_bytes: u64,
}

pub fn paint(
    display_list: &DisplayList,
    result: Canvas,
    images: ImageLoader,
) -> Result<Image, (Diagnostic, SourceLocation)> {
    let (canvases, file_mips, canvas_mips, reserved_bytes) = Default::default();
    let mut rasterizer = Rasterizer { canvases, file_mips, canvas_mips, work: display_list.work, reserved_bytes };
    for command in &display_list.commands {
        rasterizer.execute(command, images).map_err(|problem| (problem, command.location.clone()))?;
        if rasterizer.canvas_mips.remove(&command.canvas.index).is_some() {
            rasterizer.reserved_bytes -= command.canvas.pixels() * SOURCE_PIXEL_BYTES;
        }
    }
    if let Some(creation) = display_list.commands.iter().find(|command| command.canvas.index == result.index) {
        rasterizer.reserve(result.pixels() * PIXEL_BYTES).map_err(|problem| (problem, creation.location.clone()))?;
    }
    let pixels = Pixels::Bytes(filters::unpremultiplied(&rasterizer.canvases[result.index]));
    Ok(Image { size: result.size, pixels, is_placeholder: false })
}

impl<'a> Rasterizer<'a> {
    fn execute(
        &mut self,
        DrawCommand { canvas, state, operation, .. }: &'a DrawCommand,
        images: ImageLoader,
    ) -> Result<(), Diagnostic> {
        match operation {
            Operation::New => {
                self.reserve(canvas.pixels() * PIXEL_BYTES)?;
                self.canvases.push(filters::blank(canvas.size));
            }
            Operation::Blur(_) => self.check_memory(canvas.pixels() * BLUR_PIXEL_BYTES)?,
            Operation::Normals { .. } => self.check_memory(canvas.pixels() * NORMALS_PIXEL_BYTES)?,
            _ => {}
        }
        let target = &mut self.canvases[canvas.index];
        match operation {
            Operation::New => {}
            Operation::Fill(brush) => {
                let mut shader = Shader::clone(&brush.0);
                shader.transform(state.transform);
                if let Some(whole) = Rect::from_xywh(0.0, 0.0, canvas.size.0 as f32, canvas.size.1 as f32) {
                    let paint = Paint { anti_alias: false, ..paint_with(shader, state) };
                    target.fill_rect(whole, &paint, Transform::identity(), None);
                }
            }
            Operation::Shape(path, brush) => {
                target.fill_path(
                    path,
                    &paint_with(Shader::clone(&brush.0), state),
                    FillRule::Winding,
                    state.transform,
                    None,
                );
            }
            Operation::Blur(radius) => filters::blur(target, *radius),
            Operation::Grain { size, amount } => filters::grain(target, *size, *amount),
            Operation::Normals { heights, depth, softness } => {
                self.canvases[canvas.index] = filters::normals(&self.canvases[heights.index], *depth, *softness);
            }
            Operation::Image { source, corner: [x, y], size, opacity } => {
                self.fetch(source, images)?;
                let levels = match source {
                    Source::File(name) => self.file_mips.get_mut(name.as_str()),
                    Source::Canvas(source) => self.canvas_mips.get_mut(&source.index),
                };
                let levels = levels.expect("it has just been fetched");
                let sides = |image: &Pixmap| [image.width() as f32, image.height() as f32];
                let [width, height] = size.unwrap_or(sides(&levels[0]));
                let (right, bottom) = (x + width, y + height);
                let Some(destination) = Rect::from_ltrb(x.min(right), y.min(bottom), x.max(right), y.max(bottom))
                else {
                    return Ok(());
                };
                self.work.add(canvas.covered(destination, state.transform).0 * SAMPLE_WORK)?;
                let Transform { sx, kx, ky, sy, .. } = state.transform;
                let image = mip_level_for(
                    levels,
                    [destination.width() * libm::hypotf(sx, ky), destination.height() * libm::hypotf(kx, sy)],
                );
                let [columns, rows] = sides(image);
                let fitted = Transform::from_row(width / columns, 0.0, 0.0, height / rows, *x, *y);
                let pattern = Pattern::new(image.as_ref(), SpreadMode::Pad, FilterQuality::Bilinear, *opacity, fitted);
                let (path, paint) = (PathBuilder::from_rect(destination), paint_with(pattern, state));
                self.canvases[canvas.index].fill_path(&path, &paint, FillRule::Winding, state.transform, None);
            }
        }
        Ok(())
    }

    fn check_memory(&self, bytes: u64) -> Result<(), Diagnostic> {
        if self.reserved_bytes + bytes > MAX_BYTES {
            let cause = format!("the drawing went past the limit of {MAX_BYTES} bytes of pixels");
            return Err(Diagnostic::error(cause, "use fewer or smaller canvases and images"));
        }
        Ok(())
    }

    fn reserve(&mut self, bytes: u64) -> Result<(), Diagnostic> {
        self.check_memory(bytes).map(|()| self.reserved_bytes += bytes)
    }

    fn fetch(&mut self, source: &'a Source, images: ImageLoader) -> Result<(), Diagnostic> {
        match source {
            Source::File(name) if !self.file_mips.contains_key(name.as_str()) => {
                let image = images(name)?;
                let pixels = u64::from(image.size.0) * u64::from(image.size.1);
                self.work.add(pixels * COPY_WORK)?;
                self.reserve(pixels * SOURCE_PIXEL_BYTES)?;
                self.file_mips.insert(name, vec![premultiplied(&image)]);
            }
            Source::Canvas(canvas) if !self.canvas_mips.contains_key(&canvas.index) => {
                self.work.add(canvas.pixels() * COPY_WORK)?;
                self.reserve(canvas.pixels() * SOURCE_PIXEL_BYTES)?;
                self.canvas_mips.insert(canvas.index, vec![self.canvases[canvas.index].clone()]);
            }
            _ => {}
        }
        Ok(())
    }
}

fn paint_with<'a>(shader: Shader<'a>, state: &DrawState) -> Paint<'a> {
    // The low-precision pipeline has a rounding bias, which darkens areas built from many faint strokes.
    Paint { shader, blend_mode: state.blend, anti_alias: true, force_hq_pipeline: true }
}

/// The smallest mip level that is at least as large as the destination, so that bilinear sampling skips no texel.
fn mip_level_for(levels: &mut Vec<Pixmap>, [width, height]: [f32; 2]) -> &Pixmap {
    let mut level = 0;
    while levels[level].width() as f32 >= 2.0 * width.max(1.0) && levels[level].height() as f32 >= 2.0 * height.max(1.0)
    {
        level += 1;
        if level == levels.len() {
            levels.push(filters::halved(&levels[level - 1]));
        }
    }
    &levels[level]
}

fn premultiplied(image: &Image) -> Pixmap {
    let mut pixmap = filters::blank(image.size);
    for (index, pixel) in pixmap.pixels_mut().iter_mut().enumerate() {
        let [red, green, blue, alpha] = match &image.pixels {
            Pixels::Bytes(pixels) => pixels[index],
            Pixels::Radiance(pixels) => {
                let [red, green, blue] = pixels[index].map(linear_to_srgb);
                [red, green, blue, 255]
            }
        };
        *pixel = ColorU8::from_rgba(red, green, blue, alpha).premultiply();
    }
    pixmap
}
