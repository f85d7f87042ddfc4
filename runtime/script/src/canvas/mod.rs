//! Scripts that draw a texture. They share the language, limits and maths of scene scripts, but have no `world`.
//!
//! Running a script only records a display list, with the source location and cost of each command. Pixels are
//! allocated and images are loaded only after the script has finished within its limits.

mod brush;
mod display_list;
mod filters;
mod functions;
mod outline;
mod raster;

pub use functions::FORMS;

use super::call::Call;
use super::host_state::HostState;
use super::meter::Limit;
use super::program::{self, Files};
use super::staged_world::StagedWorld;
use super::{easing, engine, errors, maths, random, trace, vector};
use display_list::{Canvas, DisplayList};
use halyard_core::Diagnostic;
use halyard_core::sources::ScriptSources;
use halyard_geometry::image::Image;
use rhai::{Dynamic, Engine, EvalAltResult, Scope};
use std::sync::{Arc, LazyLock};

const EXAMPLE: &str = "write `fn draw() { let c = canvas(256, 256); c.fill(\"#b02020\"); c }`";

static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let mut engine = engine::sandboxed();
    maths::register(&mut engine);
    vector::register(&mut engine);
    random::register(&mut engine);
    easing::register(&mut engine);
    trace::register(&mut engine);
    brush::register(&mut engine);
    functions::register(&mut engine);
    engine
});

/// A recorded drawing that has not been rasterised yet.
pub struct Drawing {
    display_list: DisplayList,
    result: Canvas,
    files: Arc<Files>,
}

/// Loads an image by its path relative to the scene's folder.
pub type ImageLoader<'a> = &'a mut dyn FnMut(&str) -> Result<Arc<Image>, Diagnostic>;

impl Drawing {
    /// Runs the `draw` function of the script `root`.
    pub fn record(root: &str, sources: &ScriptSources) -> Result<Self, Diagnostic> {
        engine::with_large_stack(|| {
            let files = Arc::new(program::compile(root, sources)?);
            let file = &files[root];
            let Some(draw) = file.ast.iter_fn_def().find(|it| it.name == "draw" && it.params.is_empty()) else {
                return Err(Diagnostic::error("the canvas script has no `fn draw()`", EXAMPLE).in_file(root));
            };
            let (_, display_list, result) = run(root, &files);
            let result = result.map_err(|error| explain(&error, root, &files))?;
            let kind = errors::type_of(&result);
            let result = result.try_cast::<Canvas>().ok_or_else(|| {
                let cause = format!("`draw` must return a canvas, not {kind}");
                let problem = Diagnostic::error(cause, "end it with the canvas's name, as in `c`");
                errors::locate(problem, root, &file.text, draw.body.end_position())
            })?;
            Ok(Self { display_list, result, files: files.clone() })
        })
    }

    pub fn paint(self, images: ImageLoader) -> Result<Image, Diagnostic> {
        raster::paint(&self.display_list, self.result, images).map_err(|(problem, (file, position))| {
            errors::locate(problem, &file, self.files.get(file.as_str()).map_or("", |file| &file.text), position)
        })
    }
}

fn run(root: &str, files: &Arc<Files>) -> (Call, DisplayList, Result<Dynamic, Box<EvalAltResult>>) {
    let mut staged = StagedWorld::new(Arc::default());
    // The random stream ignores the file name, so that a colour map and a height map that share code match.
    staged.host_state = Some(HostState::default());
    let draw = || ENGINE.call_fn(&mut Scope::new(), &files[root].runnable, "draw", ());
    let (call, result) = Call::new(files.clone(), staged).run(draw);
    (call, DisplayList::take(), result)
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
