//! The canvas API for scripts. Each function checks its arguments, then records a draw command or changes the draw
//! state.

use super::brush::{Brush, numbers};
use super::display_list::{COPY_WORK, Canvas, DisplayList, DrawCommand, DrawState, FILTER_WORK, Operation, Source};
use super::outline;
use crate::errors::{ScriptResult, fail, fail_unknown_name, fail_with, type_of};
use crate::meter;
use glam::vec2;
use halyard_core::names;
use halyard_geometry::image as texture;
use rhai::{Array, Dynamic, Engine, NativeCallContext as Context};
use tiny_skia::{BlendMode, LineCap, LineJoin, Path, PathBuilder, PathStroker, Stroke, Transform};

/// Every call signature, for error messages to suggest and the manual to list.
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

/// The ratio of inner to outer radius at which the edges of a five-pointed star are collinear.
const PENTAGRAM_RATIO: f32 = 0.381_966;
/// The work of storing one point of a path.
const POINT_WORK: u64 = 64;
const COMMAND_BYTES: u64 = 160;

/// Registers a method whose first arguments are numbers, and whose last may be a paint.
macro_rules! method {
    ($engine:ident, $name:literal, |$call:ident, $($number:ident),* $(; $paint:ident)?| $body:expr) => {
        $engine.register_fn($name, |context: Context, canvas: Canvas $(, $number: Dynamic)* $(, $paint: Dynamic)?| {
            let ($call, [$($number),*]) = (CanvasCall(&context, canvas), numbers($name, [$(&$number),*])?);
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
            new_canvas(&context, numbers("canvas", [&width, &height])?)
        });
    register_shapes(engine);
    register_images(engine);
    register_pen(engine);
    method!(engine, "blur", |call, radius| call.filter(Operation::Blur(radius)));
    method!(engine, "grain", |call, size, amount| call.filter(Operation::Grain { size: [size; 2], amount }));
    method!(engine, "grain", |call, x, y, amount| call.filter(Operation::Grain { size: [x, y], amount }));
    method!(engine, "normal_map", |call, depth| call.normal_map(depth, 0.0));
    method!(engine, "normal_map", |call, depth, softness| call.normal_map(depth, softness));
}

fn register_shapes(engine: &mut Engine) {
    engine.register_fn("fill", |context: Context, canvas: Canvas, paint: Dynamic| {
        let brush = Brush::of(&paint)?;
        CanvasCall(&context, canvas).record(canvas.pixels() * brush.cost(), Operation::Fill(brush))
    });
    method!(engine, "circle", |call, x, y, radius; paint| call.shape(outline::ellipse(x, y, radius, radius), &paint));
    method!(engine, "rect", |call, x, y, w, h; paint| call.shape(outline::rectangle([x, y, w, h], 0.0), &paint));
    method!(engine, "rect", |call, x, y, w, h, r; paint| call.shape(outline::rectangle([x, y, w, h], r), &paint));
    method!(engine, "ellipse", |call, x, y, a, b; paint| call.shape(outline::ellipse(x, y, a, b), &paint));
    method!(engine, "star", |call, x, y, radius; paint| {
        call.shape(outline::star(vec2(x, y), [radius, radius * PENTAGRAM_RATIO], 5, 0.0), &paint)
    });
    method!(engine, "star", |call, x, y, radius, points, inner, degrees; paint| {
        if !(2.0..=1000.0).contains(&points) {
            return fail(format!("a star has 2 to 1000 points, not {points}"), format!("write `{}`", FORMS[7]));
        }
        call.shape(outline::star(vec2(x, y), [radius, inner], points as u16, degrees), &paint)
    });
    method!(engine, "line", |call, x, y, to_x, to_y, width; paint| {
        let mut path = PathBuilder::new();
        path.move_to(x, y);
        path.line_to(to_x, to_y);
        call.stroke(path.finish(), width, &paint)
    });
    engine.register_fn("polygon", |context: Context, canvas: Canvas, corners: Array, paint: Dynamic| {
        let corner = |corner: &Dynamic| match corner.read_lock::<Array>().as_deref().map(Vec::as_slice) {
            Some([x, y]) => numbers("polygon", [x, y]).map(Into::into),
            _ => fail("a corner of a polygon is two numbers", "write [[0, 0], [9, 0], [0, 9]]"),
        };
        CanvasCall(&context, canvas)
            .shape(outline::polygon(corners.iter().map(corner).collect::<ScriptResult<Vec<_>>>()?), &paint)
    });
    engine.register_fn("path", |context: Context, canvas: Canvas, data: &str, paint: Dynamic| {
        CanvasCall(&context, canvas).shape(parse_path(data)?, &paint)
    });
    engine.register_fn("stroke", |context: Context, canvas: Canvas, data: &str, width: Dynamic, paint: Dynamic| {
        CanvasCall(&context, canvas).stroke(parse_path(data)?, numbers("stroke", [&width])?[0], &paint)
    });
}

fn register_images(engine: &mut Engine) {
    type Any = Dynamic;
    engine.register_fn("image", |context: Context, c: Canvas, source: Any, x: Any, y: Any| {
        CanvasCall(&context, c).image(source, numbers("image", [&x, &y])?, None, 1.0)
    });
    engine.register_fn("image", |context: Context, c: Canvas, source: Any, x: Any, y: Any, w: Any, h: Any| {
        CanvasCall(&context, c).image(source, numbers("image", [&x, &y])?, Some(numbers("image", [&w, &h])?), 1.0)
    });
    engine.register_fn(
        "image",
        |context: Context, c: Canvas, source: Any, x: Any, y: Any, w: Any, h: Any, opacity: Any| {
            let [x, y, w, h, opacity] = numbers("image", [&x, &y, &w, &h, &opacity])?;
            CanvasCall(&context, c).image(source, [x, y], Some([w, h]), opacity.clamp(0.0, 1.0))
        },
    );
}

fn register_pen(engine: &mut Engine) {
    method!(engine, "translate", |call, x, y| call.transform(Transform::from_translate(x, y)));
    method!(engine, "scale", |call, factor| call.transform(Transform::from_scale(factor, factor)));
    method!(engine, "scale", |call, x, y| call.transform(Transform::from_scale(x, y)));
    method!(engine, "rotate", |call, degrees| {
        let (sine, cosine) = libm::sincosf(degrees.to_radians());
        call.transform(Transform::from_row(cosine, sine, -sine, cosine, 0.0, 0.0))
    });
    engine.register_fn("blend", |canvas: Canvas, mode: &str| {
        let Some(&(_, blend)) = BLENDS.iter().find(|known| known.0 == mode) else {
            return fail_unknown_name(
                format!("there is no blend mode \"{mode:.40}\""),
                mode,
                &BLENDS.map(|known| known.0),
            );
        };
        DisplayList::with_state(canvas, |state, _| state.blend = blend);
        Ok(())
    });
    engine.register_fn("save", |canvas: Canvas| {
        meter::retain(meter::OPERATION);
        DisplayList::with_state(canvas, |state, saved| saved.push(*state));
    });
    engine.register_fn("restore", |canvas: Canvas| {
        let restored = DisplayList::with_state(canvas, |state, saved| saved.pop().map(|old| *state = old));
        restored.map_or_else(|| fail("`restore` has no `save` to go back to", "call `save` first"), Ok)
    });
}

fn parse_path(data: &str) -> ScriptResult<Option<Path>> {
    DisplayList::charge(data.len() as u64 * 8)?;
    let remedy = "write it as SVG does, such as \"M 0 0 L 9 0 L 0 9 Z\"";
    outline::parse(data).or_else(|why| fail(format!("the path cannot be read: {why}"), remedy))
}

fn new_canvas(context: &Context, size: [f32; 2]) -> ScriptResult<Canvas> {
    let size = (size[0].round() as u32, size[1].round() as u32);
    texture::check_size(size, 4).or_else(fail_with)?;
    let canvas = Canvas { index: DisplayList::with(|display_list| display_list.canvases.len()), size };
    DisplayList::with(|display_list| display_list.canvases.push((canvas, DrawState::default(), Vec::new())));
    CanvasCall(context, canvas).record(canvas.pixels() * COPY_WORK, Operation::New)?;
    Ok(canvas)
}

/// A call of one of a canvas's methods.
struct CanvasCall<'a>(&'a Context<'a>, Canvas);

impl CanvasCall<'_> {
    fn state(&self) -> DrawState {
        DisplayList::with_state(self.1, |state, _| *state)
    }

    fn file(&self) -> &str {
        self.0.global_runtime_state().source().unwrap_or_default()
    }

    fn record(&self, work: u64, operation: Operation) -> ScriptResult<()> {
        DisplayList::charge(work + POINT_WORK)?;
        meter::retain(COMMAND_BYTES + operation.heap_bytes());
        let command = DrawCommand {
            canvas: self.1,
            state: self.state(),
            operation,
            location: (self.file().into(), self.0.call_position()),
        };
        DisplayList::with(|display_list| display_list.commands.push(command));
        Ok(())
    }

    fn transform(&self, local: Transform) -> ScriptResult<()> {
        let combined = self.state().transform.pre_concat(local);
        if [combined.sx, combined.kx, combined.ky, combined.sy, combined.tx, combined.ty]
            .iter()
            .any(|part| part.abs() > 1e6)
        {
            return fail("the canvas is moved or scaled past a million", "undo each change with `save` and `restore`");
        }
        DisplayList::with_state(self.1, |state, _| state.transform = combined);
        Ok(())
    }

    fn shape(&self, path: Option<Path>, paint: &Dynamic) -> ScriptResult<()> {
        let brush = Brush::of(paint)?;
        let Some(path) = path else { return Ok(()) };
        let (pixels, rows) = self.1.covered(path.bounds(), self.state().transform);
        let (points, work) = (path.points().len() as u64, pixels * brush.cost());
        // The quadratic term covers the rasteriser re-sorting edges that cross.
        self.record(work + points * (POINT_WORK + rows + points / 16), Operation::Shape(path, brush))
    }

    fn stroke(&self, path: Option<Path>, width: f32, paint: &Dynamic) -> ScriptResult<()> {
        let stroke = Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
        let resolution_scale = PathStroker::compute_resolution_scale(&self.state().transform);
        let outline = path.and_then(|path| path.stroke(&stroke, resolution_scale));
        meter::work_each(outline.as_ref().map_or(0, |outline| outline.points().len()), meter::OPERATION);
        self.shape(outline, paint)
    }

    /// The covered pixels are charged during rasterisation, when the image's size is known.
    fn image(&self, source: Dynamic, corner: [f32; 2], size: Option<[f32; 2]>, opacity: f32) -> ScriptResult<()> {
        let source = match (source.clone().try_cast(), source.as_immutable_string_ref()) {
            (Some(canvas), _) => Source::Canvas(canvas),
            (_, Ok(path)) => Source::File(names::beside(self.file(), &path)),
            _ => return fail(format!("an image cannot be {}", type_of(&source)), "give a file's path, or a canvas"),
        };
        let name = if let Source::File(name) = &source { name.len() as u64 } else { 0 };
        self.record(name * 8, Operation::Image { source, corner, size, opacity })
    }

    fn filter(&self, operation: Operation) -> ScriptResult<()> {
        self.record(self.1.pixels() * FILTER_WORK, operation)
    }

    fn normal_map(&self, depth: f32, softness: f32) -> ScriptResult<Canvas> {
        let map = new_canvas(self.0, [self.1.size.0 as f32, self.1.size.1 as f32])?;
        CanvasCall(self.0, map).filter(Operation::Normals { heights: self.1, depth, softness })?;
        Ok(map)
    }
}
