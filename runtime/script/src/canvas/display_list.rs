//! The draw commands that the canvas script on this thread has recorded, and their total cost.

use super::brush::Brush;
use crate::errors::ScriptResult;
use crate::meter;
use crate::trace::SourceLocation;
use halyard_core::Diagnostic;
use std::cell::RefCell;
use tiny_skia::{BlendMode, Path, Rect, Transform};

/// In pixels painted. This much takes a few seconds.
const MAX_WORK: u64 = 1_000_000_000;
/// The work per pixel that is cleared or copied.
pub const COPY_WORK: u64 = 2;
/// The work per pixel of a floating-point filter.
pub const FILTER_WORK: u64 = 16;

/// A handle: copies refer to the same pixels.
#[derive(Clone, Copy)]
pub struct Canvas {
    pub index: usize,
    pub size: (u32, u32),
}

impl Canvas {
    pub fn pixels(self) -> u64 {
        u64::from(self.size.0) * u64::from(self.size.1)
    }

    /// How many pixels and rows of the canvas the transformed `bounds` cover.
    pub fn covered(self, bounds: Rect, transform: Transform) -> (u64, u64) {
        let whole = Rect::from_xywh(0.0, 0.0, self.size.0 as f32, self.size.1 as f32);
        let placed = tiny_skia::PathBuilder::from_rect(bounds).transform(transform).map(|path| path.bounds());
        let visible = placed.zip(whole).and_then(|(placed, whole)| placed.intersect(&whole));
        let [columns, rows] =
            visible.map_or([0; 2], |visible| [visible.width(), visible.height()].map(|side| side as u64 + 1));
        (columns * rows, rows)
    }
}

#[derive(Clone, Copy, Default)]
pub struct DrawState {
    pub transform: Transform,
    pub blend: BlendMode,
}

pub enum Source {
    File(String),
    Canvas(Canvas),
}

pub enum Operation {
    /// Allocates the canvas.
    New,
    Fill(Brush),
    Shape(Path, Brush),
    /// `size` defaults to the source's own.
    Image {
        source: Source,
        corner: [f32; 2],
        size: Option<[f32; 2]>,
        opacity: f32,
    },
    Blur(f32),
    Grain {
        size: [f32; 2],
        amount: f32,
    },
    Normals {
        heights: Canvas,
        depth: f32,
        softness: f32,
    },
}

impl Operation {
    pub fn heap_bytes(&self) -> u64 {
        match self {
            Self::Shape(path, _) => 64 + 9 * path.points().len() as u64,
            Self::Image { source: Source::File(name), .. } => name.len() as u64,
            _ => 0,
        }
    }
}

pub struct DrawCommand {
    pub canvas: Canvas,
    pub state: DrawState,
    pub operation: Operation,
    pub location: SourceLocation,
}

#[derive(Clone, Copy, Default)]
pub struct Work(u64);

impl Work {
    pub fn add(&mut self, pixels: u64) -> Result<(), Diagnostic> {
        self.0 = self.0.saturating_add(pixels);
        if self.0 > MAX_WORK {
            let cause = format!("the drawing went past the limit of {MAX_WORK} pixels of work");
            return Err(Diagnostic::error(cause, "use a smaller canvas, or cover it fewer times"));
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct DisplayList {
    /// Each canvas with its current draw state and the stack that `save` pushes to.
    pub canvases: Vec<(Canvas, DrawState, Vec<DrawState>)>,
    pub commands: Vec<DrawCommand>,
    pub work: Work,
}

thread_local! {
    static CURRENT: RefCell<DisplayList> = RefCell::default();
}

impl DisplayList {
    /// `work` must not run script code.
    pub fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        CURRENT.with_borrow_mut(work)
    }

    pub fn take() -> Self {
        CURRENT.take()
    }

    pub fn charge(pixels: u64) -> ScriptResult<()> {
        Self::with(|display_list| display_list.work.add(pixels)).or_else(meter::stop)
    }

    pub fn with_state<T>(canvas: Canvas, work: impl FnOnce(&mut DrawState, &mut Vec<DrawState>) -> T) -> T {
        Self::with(|display_list| {
            let (_, state, saved) = &mut display_list.canvases[canvas.index];
            work(state, saved)
        })
    }
}
