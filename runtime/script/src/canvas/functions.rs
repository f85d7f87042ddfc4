//! The functions of a canvas, as scripts call them. Each checks its arguments and records one step.

use super::brush::{Brush, numbers};
use super::outline;
use super::sheet::{Canvas, FILTERING, Mark, Pen, STORING, Sheet, Source, Step};
use crate::errors::{Fallible, refuse, refuse_name, type_of};
use crate::meter;
use crate::values::refusal;
use glam::vec2;
use halyard_core::names;
use halyard_geometry::image as texture;
use rhai::{Array, Dynamic, Engine, NativeCallContext as Context};
use tiny_skia::{BlendMode, LineCap, LineJoin, Path, PathBuilder, PathStroker, Rect, Stroke, Transform};

/// Every way to call them, for errors to offer and the manual to hold.
pub const FORMS: &[&str] = &[
    "canvas(width, height)",
    "c.fill(paint)",
    "c.rect(x, y, width, height, paint)",
    "c.rect(x, y, width, height, corner_radius, paint)",
    "c.circle(x, y, radius, paint)",
    "c.ellipse(x, y, x_radius, y_radius, paint)",
    "c.star(x, y, radius, paint)",
    "c.star(x, y, radius, points, inner_radius, degrees, paint)",
    "c.polygon([[x, y], ...], paint)",
    "c.path(data, paint)",
    "c.stroke(data, width, paint)",
    "c.line(x, y, to_x, to_y, width, paint)",
    "c.image(source, x, y)",
    "c.image(source, x, y, width, height)",
    "c.image(source, x, y, width, height, opacity)",
    "c.translate(x, y)",
    "c.rotate(degrees)",
    "c.scale(factor)",
    "c.scale(x_factor, y_factor)",
    "c.blend(mode)",
    "c.save()",
    "c.restore()",
    "c.blur(radius)",
    "c.grain(size, amount)",
    "c.grain(x_size, y_size, amount)",
    "c.normal_map(depth)",
    "c.normal_map(depth, softness)",
    "rgb(red, green, blue)",
    "rgba(red, green, blue, alpha)",
    "grey(level)",
    "mix(colour, other, share)",
    "fade(colour, opacity)",
    "linear_gradient(x, y, to_x, to_y, colours)",
    "radial_gradient(x, y, radius, colours)",
];

const BLENDS: [(&str, BlendMode); 8] = [
    ("normal", BlendMode::SourceOver),
    ("multiply", BlendMode::Multiply),
    ("screen", BlendMode::Screen),
    ("overlay", BlendMode::Overlay),
    ("add", BlendMode::Plus),
    ("lighten", BlendMode::Lighten),
    ("darken", BlendMode::Darken),
    ("erase", BlendMode::DestinationOut),
];

/// The inner radius at which the sides of a five-pointed star are in line.
const PENTAGRAM: f32 = 0.381_966;
/// The work of keeping one point of an outline.
const POINT: u64 = 64;
const STEP_BYTES: u64 = 160;

/// Registers a method whose first arguments are numbers, and whose last may be a paint.
macro_rules! method {
    ($engine:ident, $name:literal, |$at:ident, $($number:ident),* $(; $paint:ident)?| $body:expr) => {
        $engine.register_fn($name, |context: Context, canvas: Canvas $(, $number: Dynamic)* $(, $paint: Dynamic)?| {
            let ($at, [$($number),*]) = (At(&context, canvas), numbers($name, [$(&$number),*])?);
            $body
        });
    };
}

pub fn register(engine: &mut Engine) {
    engine
        .register_type_with_name::<Canvas>("canvas")
        .register_get("width", |canvas: &mut Canvas| i64::from(canvas.size.0))
        .register_get("height", |canvas: &mut Canvas| i64::from(canvas.size.1))
        .register_fn("canvas", |context: Context, width: Dynamic, height: Dynamic| {
            new(&context, numbers("canvas", [&width, &height])?)
        });
    register_shapes(engine);
    register_images(engine);
    register_pen(engine);
    method!(engine, "blur", |at, radius| at.filter(Mark::Blur(radius)));
    method!(engine, "grain", |at, size, amount| at.filter(Mark::Grain { size: [size; 2], amount }));
    method!(engine, "grain", |at, x, y, amount| at.filter(Mark::Grain { size: [x, y], amount }));
    method!(engine, "normal_map", |at, depth| at.normal_map(depth, 0.0));
    method!(engine, "normal_map", |at, depth, softness| at.normal_map(depth, softness));
}

fn register_shapes(engine: &mut Engine) {
    engine.register_fn("fill", |context: Context, canvas: Canvas, paint: Dynamic| {
        let brush = Brush::of(&paint)?;
        At(&context, canvas).record(canvas.pixels() * brush.cost(), Mark::Fill(brush))
    });
    method!(engine, "circle", |at, x, y, radius; paint| at.shape(ellipse(x, y, radius, radius), &paint));
    method!(engine, "rect", |at, x, y, w, h; paint| at.shape(outline::rectangle([x, y, w, h], 0.0), &paint));
    method!(engine, "rect", |at, x, y, w, h, r; paint| at.shape(outline::rectangle([x, y, w, h], r), &paint));
    method!(engine, "ellipse", |at, x, y, a, b; paint| at.shape(ellipse(x, y, a, b), &paint));
    method!(engine, "star", |at, x, y, radius; paint| {
        at.shape(outline::star(vec2(x, y), [radius, radius * PENTAGRAM], 5, 0.0), &paint)
    });
    method!(engine, "star", |at, x, y, radius, points, inner, degrees; paint| {
        if !(2.0..=1000.0).contains(&points) {
            return refuse(format!("a star has 2 to 1000 points, not {points}"), format!("write `{}`", FORMS[7]));
        }
        at.shape(outline::star(vec2(x, y), [radius, inner], points as u16, degrees), &paint)
    });
    method!(engine, "line", |at, x, y, to_x, to_y, width; paint| {
        let mut path = PathBuilder::new();
        path.move_to(x, y);
        path.line_to(to_x, to_y);
        at.stroke(path.finish(), width, &paint)
    });
    engine.register_fn("polygon", |context: Context, canvas: Canvas, corners: Array, paint: Dynamic| {
        let corner = |corner: &Dynamic| match corner.read_lock::<Array>().as_deref().map(Vec::as_slice) {
            Some([x, y]) => numbers("polygon", [x, y]).map(Into::into),
            _ => refuse("a corner of a polygon is two numbers", "write [[0, 0], [9, 0], [0, 9]]"),
        };
        At(&context, canvas).shape(outline::polygon(corners.iter().map(corner).collect::<Fallible<Vec<_>>>()?), &paint)
    });
    engine.register_fn("path", |context: Context, canvas: Canvas, data: &str, paint: Dynamic| {
        At(&context, canvas).shape(parsed(data)?, &paint)
    });
    engine.register_fn("stroke", |context: Context, canvas: Canvas, data: &str, width: Dynamic, paint: Dynamic| {
        At(&context, canvas).stroke(parsed(data)?, numbers("stroke", [&width])?[0], &paint)
    });
}

fn register_images(engine: &mut Engine) {
    type Any = Dynamic;
    engine.register_fn("image", |context: Context, c: Canvas, source: Any, x: Any, y: Any| {
        At(&context, c).image(source, numbers("image", [&x, &y])?, None, 1.0)
    });
    engine.register_fn("image", |context: Context, c: Canvas, source: Any, x: Any, y: Any, w: Any, h: Any| {
        At(&context, c).image(source, numbers("image", [&x, &y])?, Some(numbers("image", [&w, &h])?), 1.0)
    });
    engine.register_fn(
        "image",
        |context: Context, c: Canvas, source: Any, x: Any, y: Any, w: Any, h: Any, opacity: Any| {
            let [x, y, w, h, opacity] = numbers("image", [&x, &y, &w, &h, &opacity])?;
            At(&context, c).image(source, [x, y], Some([w, h]), opacity.clamp(0.0, 1.0))
        },
    );
}

fn register_pen(engine: &mut Engine) {
    method!(engine, "translate", |at, x, y| at.transform(Transform::from_translate(x, y)));
    method!(engine, "scale", |at, factor| at.transform(Transform::from_scale(factor, factor)));
    method!(engine, "scale", |at, x, y| at.transform(Transform::from_scale(x, y)));
    method!(engine, "rotate", |at, degrees| {
        let (sine, cosine) = libm::sincosf(degrees.to_radians());
        at.transform(Transform::from_row(cosine, sine, -sine, cosine, 0.0, 0.0))
    });
    engine.register_fn("blend", |canvas: Canvas, mode: &str| {
        let Some(&(_, blend)) = BLENDS.iter().find(|known| known.0 == mode) else {
            return refuse_name(format!("there is no blend mode \"{mode:.40}\""), mode, &BLENDS.map(|known| known.0));
        };
        Sheet::pen(canvas, |pen, _| pen.blend = blend);
        Ok(())
    });
    engine.register_fn("save", |canvas: Canvas| {
        meter::retain(meter::OPERATION);
        Sheet::pen(canvas, |pen, saved| saved.push(*pen));
    });
    engine.register_fn("restore", |canvas: Canvas| {
        let restored = Sheet::pen(canvas, |pen, saved| saved.pop().map(|old| *pen = old));
        restored.map_or_else(|| refuse("`restore` has no `save` to go back to", "call `save` first"), Ok)
    });
}

fn ellipse(x: f32, y: f32, across: f32, down: f32) -> Option<Path> {
    PathBuilder::from_oval(Rect::from_ltrb(x - across, y - down, x + across, y + down)?)
}

fn parsed(data: &str) -> Fallible<Option<Path>> {
    Sheet::charge(data.len() as u64 * 8)?;
    let remedy = "write it as SVG does, such as \"M 0 0 L 9 0 L 0 9 Z\"";
    outline::parse(data).or_else(|why| refuse(format!("the path cannot be read: {why}"), remedy))
}

fn new(context: &Context, size: [f32; 2]) -> Fallible<Canvas> {
    let size = (size[0].round() as u32, size[1].round() as u32);
    texture::check_size(size, 4).or_else(refusal)?;
    let canvas = Canvas { index: Sheet::with(|sheet| sheet.canvases.len()), size };
    Sheet::with(|sheet| sheet.canvases.push((canvas, Pen::default(), Vec::new())));
    At(context, canvas).record(canvas.pixels() * STORING, Mark::New)?;
    Ok(canvas)
}

/// A call of one of a canvas's methods.
struct At<'a>(&'a Context<'a>, Canvas);

impl At<'_> {
    fn pen(&self) -> Pen {
        Sheet::pen(self.1, |pen, _| *pen)
    }

    fn file(&self) -> &str {
        self.0.global_runtime_state().source().unwrap_or_default()
    }

    fn record(&self, work: u64, mark: Mark) -> Fallible<()> {
        Sheet::charge(work + POINT)?;
        meter::retain(STEP_BYTES + mark.heap_bytes());
        let step = Step { canvas: self.1, pen: self.pen(), mark, place: (self.file().into(), self.0.call_position()) };
        Sheet::with(|sheet| sheet.steps.push(step));
        Ok(())
    }

    fn transform(&self, step: Transform) -> Fallible<()> {
        let whole = self.pen().transform.pre_concat(step);
        if [whole.sx, whole.kx, whole.ky, whole.sy, whole.tx, whole.ty].iter().any(|part| part.abs() > 1e6) {
            return refuse(
                "the canvas is moved or scaled past a million",
                "undo each change with `save` and `restore`",
            );
        }
        Sheet::pen(self.1, |pen, _| pen.transform = whole);
        Ok(())
    }

    fn shape(&self, path: Option<Path>, paint: &Dynamic) -> Fallible<()> {
        let brush = Brush::of(paint)?;
        let Some(path) = path else { return Ok(()) };
        let (pixels, rows) = self.1.covered(path.bounds(), self.pen().transform);
        let (points, work) = (path.points().len() as u64, pixels * brush.cost());
        // Edges that cross are sorted past each other.
        self.record(work + points * (POINT + rows + points / 16), Mark::Shape(path, brush))
    }

    fn stroke(&self, path: Option<Path>, width: f32, paint: &Dynamic) -> Fallible<()> {
        let stroke = Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
        let fineness = PathStroker::compute_resolution_scale(&self.pen().transform);
        let outline = path.and_then(|path| path.stroke(&stroke, fineness));
        meter::work_each(outline.as_ref().map_or(0, |outline| outline.points().len()), meter::OPERATION);
        self.shape(outline, paint)
    }

    /// What it covers is charged when its size is known.
    fn image(&self, source: Dynamic, corner: [f32; 2], size: Option<[f32; 2]>, opacity: f32) -> Fallible<()> {
        let source = match (source.clone().try_cast(), source.as_immutable_string_ref()) {
            (Some(canvas), _) => Source::Canvas(canvas),
            (_, Ok(path)) => Source::File(names::beside(self.file(), &path)),
            _ => return refuse(format!("an image cannot be {}", type_of(&source)), "give a file's path, or a canvas"),
        };
        let name = if let Source::File(name) = &source { name.len() as u64 } else { 0 };
        self.record(name * 8, Mark::Image { source, corner, size, opacity })
    }

    fn filter(&self, mark: Mark) -> Fallible<()> {
        self.record(self.1.pixels() * FILTERING, mark)
    }

    fn normal_map(&self, depth: f32, softness: f32) -> Fallible<Canvas> {
        let map = new(self.0, [self.1.size.0 as f32, self.1.size.1 as f32])?;
        At(self.0, map).filter(Mark::Normals { heights: self.1, depth, softness })?;
        Ok(map)
    }
}
