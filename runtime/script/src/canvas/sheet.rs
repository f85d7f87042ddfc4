//! The steps that the canvas script on this thread has asked for, and what they will cost.

use super::brush::Brush;
use crate::errors::Fallible;
use crate::meter;
use halyard_core::Diagnostic;
use rhai::{ImmutableString, Position};
use std::cell::RefCell;
use tiny_skia::{BlendMode, Path, Rect, Transform};

/// In pixels painted. It takes a few seconds.
const MOST_WORK: u64 = 1_000_000_000;
/// For each pixel that is cleared or copied.
pub const STORING: u64 = 2;
/// For each pixel of a step that works in floats.
pub const FILTERING: u64 = 16;

/// A handle: a copy draws on the same pixels.
#[derive(Clone, Copy)]
pub struct Canvas {
    pub index: usize,
    pub size: (u32, u32),
}

impl Canvas {
    pub fn pixels(self) -> u64 {
        u64::from(self.size.0) * u64::from(self.size.1)
    }

    /// The pixels within `bounds`, and the rows that they lie in.
    pub fn covered(self, bounds: Rect, transform: Transform) -> (u64, u64) {
        let whole = Rect::from_xywh(0.0, 0.0, self.size.0 as f32, self.size.1 as f32);
        let placed = tiny_skia::PathBuilder::from_rect(bounds).transform(transform).map(|path| path.bounds());
        let seen = placed.zip(whole).and_then(|(placed, whole)| placed.intersect(&whole));
        let [columns, rows] = seen.map_or([0; 2], |seen| [seen.width(), seen.height()].map(|side| side as u64 + 1));
        (columns * rows, rows)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Pen {
    pub transform: Transform,
    pub blend: BlendMode,
}

pub enum Source {
    File(String),
    Canvas(Canvas),
}

pub enum Mark {
    /// Makes the canvas.
    New,
    Fill(Brush),
    Shape(Path, Brush),
    /// With no size, it has its own.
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

impl Mark {
    pub fn heap_bytes(&self) -> u64 {
        match self {
            Self::Shape(path, _) => 64 + 9 * path.points().len() as u64,
            Self::Image { source: Source::File(name), .. } => name.len() as u64,
            _ => 0,
        }
    }
}

pub type Place = (ImmutableString, Position);

pub struct Step {
    pub canvas: Canvas,
    pub pen: Pen,
    pub mark: Mark,
    pub place: Place,
}

#[derive(Clone, Copy, Default)]
pub struct Work(u64);

impl Work {
    pub fn add(&mut self, pixels: u64) -> Result<(), Diagnostic> {
        self.0 = self.0.saturating_add(pixels);
        if self.0 > MOST_WORK {
            let cause = format!("the drawing went past the limit of {MOST_WORK} pixels of work");
            return Err(Diagnostic::error(cause, "use a smaller canvas, or cover it fewer times"));
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Sheet {
    /// Each canvas with its pen, and those that `save` has put by.
    pub canvases: Vec<(Canvas, Pen, Vec<Pen>)>,
    pub steps: Vec<Step>,
    pub work: Work,
}

thread_local! {
    static CURRENT: RefCell<Sheet> = RefCell::default();
}

impl Sheet {
    /// `work` must not run script code.
    pub fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        CURRENT.with_borrow_mut(work)
    }

    pub fn take() -> Self {
        CURRENT.take()
    }

    pub fn charge(pixels: u64) -> Fallible<()> {
        Self::with(|sheet| sheet.work.add(pixels)).or_else(meter::stop)
    }

    pub fn pen<T>(canvas: Canvas, work: impl FnOnce(&mut Pen, &mut Vec<Pen>) -> T) -> T {
        Self::with(|sheet| {
            let (_, pen, saved) = &mut sheet.canvases[canvas.index];
            work(pen, saved)
        })
    }
}
