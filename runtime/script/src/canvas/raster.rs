//! Carries out a script's steps. Pixels are premultiplied sRGB until the end, as on a web page's canvas.

use super::sheet::{Canvas, Mark, Pen, Place, STORING, Sheet, Source, Step, Work};
use super::{Images, filters};
use halyard_core::Diagnostic;
use halyard_core::color::encoded;
use halyard_geometry::image::{Image, Pixels};
use std::collections::BTreeMap;
use tiny_skia::{
    ColorU8, FillRule, FilterQuality, Paint, PathBuilder, Pattern, Pixmap, Rect, Shader, SpreadMode, Transform,
};

/// For each pixel that an image covers.
const SAMPLING: u64 = 4;
/// Of all the pixels that are held at once.
const MAX_BYTES: u64 = 600_000_000;
const PIXEL_BYTES: u64 = 4;
/// An image that is drawn, with its halvings.
const SOURCE_PIXEL_BYTES: u64 = 6;
/// A blur works on four floats for each pixel, and a normal map on one and a second canvas.
const BLUR_PIXEL_BYTES: u64 = 16;
const NORMALS_PIXEL_BYTES: u64 = 8;

struct Easel<'a> {
    canvases: Vec<Pixmap>,
    /// Each image that has been drawn, then as many halvings of it as have been needed. Those of a canvas go when it changes.
    files: BTreeMap<&'a str, Vec<Pixmap>>,
    copies: BTreeMap<usize, Vec<Pixmap>>,
    work: Work,
    held_bytes: u64,
}

pub fn paint(sheet: &Sheet, result: Canvas, images: Images) -> Result<Image, (Diagnostic, Place)> {
    let (canvases, files, copies, held_bytes) = Default::default();
    let mut easel = Easel { canvases, files, copies, work: sheet.work, held_bytes };
    for step in &sheet.steps {
        easel.take(step, images).map_err(|problem| (problem, step.place.clone()))?;
        if easel.copies.remove(&step.canvas.index).is_some() {
            easel.held_bytes -= step.canvas.pixels() * SOURCE_PIXEL_BYTES;
        }
    }
    if let Some(made) = sheet.steps.iter().find(|step| step.canvas.index == result.index) {
        easel.hold(result.pixels() * PIXEL_BYTES).map_err(|problem| (problem, made.place.clone()))?;
    }
    let pixels = Pixels::Bytes(filters::straightened(&easel.canvases[result.index]));
    Ok(Image { size: result.size, pixels, is_placeholder: false })
}

impl<'a> Easel<'a> {
    fn take(&mut self, Step { canvas, pen, mark, .. }: &'a Step, images: Images) -> Result<(), Diagnostic> {
        match mark {
            Mark::New => {
                self.hold(canvas.pixels() * PIXEL_BYTES)?;
                self.canvases.push(filters::blank(canvas.size));
            }
            Mark::Blur(_) => self.find_room(canvas.pixels() * BLUR_PIXEL_BYTES)?,
            Mark::Normals { .. } => self.find_room(canvas.pixels() * NORMALS_PIXEL_BYTES)?,
            _ => {}
        }
        let target = &mut self.canvases[canvas.index];
        match mark {
            Mark::New => {}
            Mark::Fill(brush) => {
                let mut shader = Shader::clone(&brush.0);
                shader.transform(pen.transform);
                if let Some(whole) = Rect::from_xywh(0.0, 0.0, canvas.size.0 as f32, canvas.size.1 as f32) {
                    let paint = Paint { anti_alias: false, ..loaded(shader, pen) };
                    target.fill_rect(whole, &paint, Transform::identity(), None);
                }
            }
            Mark::Shape(path, brush) => {
                target.fill_path(path, &loaded(Shader::clone(&brush.0), pen), FillRule::Winding, pen.transform, None);
            }
            Mark::Blur(radius) => filters::blur(target, *radius),
            Mark::Grain { size, amount } => filters::grain(target, *size, *amount),
            Mark::Normals { heights, depth, softness } => {
                self.canvases[canvas.index] = filters::normals(&self.canvases[heights.index], *depth, *softness);
            }
            Mark::Image { source, corner: [x, y], size, opacity } => {
                self.fetch(source, images)?;
                let levels = match source {
                    Source::File(name) => self.files.get_mut(name.as_str()),
                    Source::Canvas(source) => self.copies.get_mut(&source.index),
                };
                let levels = levels.expect("it has just been fetched");
                let sides = |image: &Pixmap| [image.width() as f32, image.height() as f32];
                let [width, height] = size.unwrap_or(sides(&levels[0]));
                let (right, bottom) = (x + width, y + height);
                let Some(place) = Rect::from_ltrb(x.min(right), y.min(bottom), x.max(right), y.max(bottom)) else {
                    return Ok(());
                };
                self.work.add(canvas.covered(place, pen.transform).0 * SAMPLING)?;
                let Transform { sx, kx, ky, sy, .. } = pen.transform;
                let image =
                    level_for(levels, [place.width() * libm::hypotf(sx, ky), place.height() * libm::hypotf(kx, sy)]);
                let [columns, rows] = sides(image);
                let fitted = Transform::from_row(width / columns, 0.0, 0.0, height / rows, *x, *y);
                let pattern = Pattern::new(image.as_ref(), SpreadMode::Pad, FilterQuality::Bilinear, *opacity, fitted);
                let (path, paint) = (PathBuilder::from_rect(place), loaded(pattern, pen));
                self.canvases[canvas.index].fill_path(&path, &paint, FillRule::Winding, pen.transform, None);
            }
        }
        Ok(())
    }

    fn find_room(&self, bytes: u64) -> Result<(), Diagnostic> {
        if self.held_bytes + bytes > MAX_BYTES {
            let cause = format!("the drawing went past the limit of {MAX_BYTES} bytes of pixels");
            return Err(Diagnostic::error(cause, "use fewer or smaller canvases and images"));
        }
        Ok(())
    }

    fn hold(&mut self, bytes: u64) -> Result<(), Diagnostic> {
        self.find_room(bytes).map(|()| self.held_bytes += bytes)
    }

    fn fetch(&mut self, source: &'a Source, images: Images) -> Result<(), Diagnostic> {
        match source {
            Source::File(name) if !self.files.contains_key(name.as_str()) => {
                let image = images(name)?;
                let pixels = u64::from(image.size.0) * u64::from(image.size.1);
                self.work.add(pixels * STORING)?;
                self.hold(pixels * SOURCE_PIXEL_BYTES)?;
                self.files.insert(name, vec![premultiplied(&image)]);
            }
            Source::Canvas(canvas) if !self.copies.contains_key(&canvas.index) => {
                self.work.add(canvas.pixels() * STORING)?;
                self.hold(canvas.pixels() * SOURCE_PIXEL_BYTES)?;
                self.copies.insert(canvas.index, vec![self.canvases[canvas.index].clone()]);
            }
            _ => {}
        }
        Ok(())
    }
}

fn loaded<'a>(shader: Shader<'a>, pen: &Pen) -> Paint<'a> {
    // The faster pipeline rounds each blend the same way, which darkens what is built of many faint strokes.
    Paint { shader, blend_mode: pen.blend, anti_alias: true, force_hq_pipeline: true }
}

/// The smallest halving that still has as many pixels as it will cover, so that sampling it misses none.
fn level_for(levels: &mut Vec<Pixmap>, [width, height]: [f32; 2]) -> &Pixmap {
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
                let [red, green, blue] = pixels[index].map(encoded);
                [red, green, blue, 255]
            }
        };
        *pixel = ColorU8::from_rgba(red, green, blue, alpha).premultiply();
    }
    pixmap
}
