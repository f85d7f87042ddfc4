//! Scripts that draw a texture. They have the language, the limits and the maths of a scene's scripts, and no world.
//!
//! A script only records its steps, each with its place and its cost. Pixels are allocated and images are read once it
//! has ended within its limits.

mod brush;
mod filters;
mod functions;
mod outline;
mod raster;
mod sheet;

pub use functions::FORMS;

use super::call::Call;
use super::ledger::Ledger;
use super::meter::Limit;
use super::program::{self, Files};
use super::stage::Stage;
use super::{chance, easing, engine, errors, maths, trace, vector};
use halyard_core::Diagnostic;
use halyard_core::sources::ScriptSources;
use halyard_geometry::image::Image;
use rhai::{Dynamic, Engine, EvalAltResult, Scope};
use sheet::{Canvas, Sheet};
use std::sync::{Arc, LazyLock};

const EXAMPLE: &str = "write `fn draw() { let c = canvas(256, 256); c.fill(\"#b02020\"); c }`";

static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let mut engine = engine::confined();
    maths::register(&mut engine);
    vector::register(&mut engine);
    chance::register(&mut engine);
    easing::register(&mut engine);
    trace::register(&mut engine);
    brush::register(&mut engine);
    functions::register(&mut engine);
    engine
});

/// What a script asked for, before any of it is done.
pub struct Drawing {
    sheet: Sheet,
    result: Canvas,
    files: Arc<Files>,
}

/// Gives an image by its name from the scene's folder.
pub type Images<'a> = &'a mut dyn FnMut(&str) -> Result<Arc<Image>, Diagnostic>;

impl Drawing {
    /// Runs the `draw` of the script `root`.
    pub fn record(root: &str, sources: &ScriptSources) -> Result<Self, Diagnostic> {
        engine::with_room(|| {
            let files = Arc::new(program::compile(root, sources)?);
            let file = &files[root];
            let Some(draw) = file.ast.iter_fn_def().find(|it| it.name == "draw" && it.params.is_empty()) else {
                return Err(Diagnostic::error("the canvas script has no `fn draw()`", EXAMPLE).in_file(root));
            };
            let (_, sheet, result) = run(root, &files);
            let result = result.map_err(|error| explain(&error, root, &files))?;
            let kind = errors::type_of(&result);
            let result = result.try_cast::<Canvas>().ok_or_else(|| {
                let cause = format!("`draw` must return a canvas, not {kind}");
                let problem = Diagnostic::error(cause, "end it with the canvas's name, as in `c`");
                errors::place(problem, root, &file.text, draw.body.end_position())
            })?;
            Ok(Self { sheet, result, files: files.clone() })
        })
    }

    pub fn paint(self, images: Images) -> Result<Image, Diagnostic> {
        raster::paint(&self.sheet, self.result, images).map_err(|(problem, (file, position))| {
            errors::place(problem, &file, self.files.get(file.as_str()).map_or("", |file| &file.text), position)
        })
    }
}

fn run(root: &str, files: &Arc<Files>) -> (Call, Sheet, Result<Dynamic, Box<EvalAltResult>>) {
    let mut stage = Stage::new(Arc::default());
    // Not by the file's name, so that a colour map and a height map which share their code match.
    stage.ledger = Some(Ledger::default());
    let draw = || ENGINE.call_fn(&mut Scope::new(), &files[root].runnable, "draw", ());
    let (call, result) = Call::new(files.clone(), stage).during(draw);
    (call, Sheet::take(), result)
}

fn explain(error: &EvalAltResult, root: &str, files: &Arc<Files>) -> Diagnostic {
    let retrace = || run(root, &Arc::new(trace::instrumented(files))).0.trace;
    let mut problem = errors::explain(&ENGINE, error, root, files, retrace).problem;
    match error.unwrap_inner() {
        _ if matches!(Limit::of(error), Some(Limit::Operations)) => {
            problem.remedy = "make this loop end, or draw a small canvas once and repeat it with `image`".into();
        }
        EvalAltResult::ErrorFunctionNotFound(signature, _) => {
            let name = signature.split(' ').next();
            let forms = FORMS.iter().filter(|form| form.trim_start_matches("c.").split('(').next() == name);
            let forms: Vec<_> = forms.copied().collect();
            if !forms.is_empty() {
                problem.remedy = format!("write `{}`", forms.join("` or `"));
            }
        }
        _ => {}
    }
    problem
}
