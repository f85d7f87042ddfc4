//! Compiles shaders, and checks that overrides are valid and match the interface that the host binds and dispatches.
//!
//! Each version of a shader is compiled once, by the first thread that asks for it.

mod cache;
mod interface;

pub use cache::Shader;
pub(crate) use cache::ShaderCache;
pub use halyard_shaders::Compiled;

use halyard_core::sources::ShaderSources;
use halyard_core::{Diagnostic, Location, parallel};
use halyard_shaders::{BUILT_IN, ShaderError};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::thread;

/// Cached versions of each shader: the active one, a candidate, and one to revert to.
const MAX_VERSIONS: usize = 3;

type Outcome = Result<Arc<Compiled>, ShaderError>;

static BUILT_IN_COMPILED: [OnceLock<Outcome>; BUILT_IN.len()] = [const { OnceLock::new() }; BUILT_IN.len()];
/// Most recently used first.
static OVERRIDES_COMPILED: Mutex<BTreeMap<String, Vec<Arc<Compiled>>>> = Mutex::new(BTreeMap::new());

/// Compiles a shader such as `sim/wind.wgsl`, and checks it against the built-in one of that name. Needs no GPU.
pub fn compile(name: &str, overrides: &ShaderSources) -> Result<Arc<Compiled>, Diagnostic> {
    let original = original(name).transpose().map_err(to_diagnostic)?;
    if let Some(original) = original.as_ref().filter(|original| original.is_from(overrides)) {
        return Ok(original.clone());
    }
    if let Some(known) =
        OVERRIDES_COMPILED.lock().get_mut(name).and_then(|versions| lru_find(versions, |it| it.is_from(overrides)))
    {
        return Ok(known);
    }
    let compiled = Arc::new(halyard_shaders::compile(name, overrides).map_err(to_diagnostic)?);
    original.map_or(Ok(()), |original| interface::check(&compiled, &original)).map_err(to_diagnostic)?;
    Ok(lru_insert(OVERRIDES_COMPILED.lock().entry(name.to_owned()).or_default(), compiled))
}

/// Starts compiling the built-in shaders in the background, while the program reads its files and opens the GPU.
pub fn compile_ahead() {
    let has_cores_to_spare = thread::available_parallelism().is_ok_and(|cores| cores.get() >= 4);
    // Errors are ignored here: whoever needs a shader compiles it again if necessary, and reports them.
    _ = thread::Builder::new().spawn(move || {
        // Few scenes need every simulation shader, so compile them early only on spare cores.
        if has_cores_to_spare {
            _ = check_folder("sim/", &ShaderSources::new());
        }
        _ = check_folder("render/", &ShaderSources::new());
    });
}

/// Compiles, in parallel, every shader under `sim/` or `render/` that has an entry point. Needs no GPU.
pub fn check_folder(folder: &str, overrides: &ShaderSources) -> Result<(), Diagnostic> {
    let has_entry_point = |text: &str| ["@compute", "@vertex", "@fragment"].iter().any(|stage| text.contains(stage));
    let shaders: Vec<_> =
        BUILT_IN.iter().filter(|(name, text)| name.starts_with(folder) && has_entry_point(text)).collect();
    parallel::try_each(&shaders, |(name, _)| compile(name, overrides).map(drop))
}

fn original(name: &str) -> Option<Outcome> {
    let index = BUILT_IN.iter().position(|(known, _)| *known == name)?;
    Some(
        BUILT_IN_COMPILED[index]
            .get_or_init(|| halyard_shaders::compile(name, &ShaderSources::new()).map(Arc::new))
            .clone(),
    )
}

fn lru_find<T>(versions: &mut [Arc<T>], matches: impl Fn(&T) -> bool) -> Option<Arc<T>> {
    let index = versions.iter().position(|version| matches(version))?;
    versions[..=index].rotate_right(1);
    Some(versions[0].clone())
}

fn lru_insert<T>(versions: &mut Vec<Arc<T>>, newest: Arc<T>) -> Arc<T> {
    versions.insert(0, newest.clone());
    versions.truncate(MAX_VERSIONS);
    newest
}

fn to_diagnostic(error: ShaderError) -> Diagnostic {
    let location = Some(Box::new(Location { line: error.line, column: error.column, excerpt: error.excerpt }));
    Diagnostic { location, ..Diagnostic::error(error.cause, error.remedy).in_file(error.file) }
}
