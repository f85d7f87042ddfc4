//! Compiles shaders for the host: an override must be valid, and must still fit the code that binds and runs it.
//!
//! A version of a shader is compiled once, by whichever thread first asks for it.

mod interface;
mod loading;

pub use halyard_shaders::Compiled;
pub use loading::{Loaded, Shader};

use halyard_core::sources::ShaderSources;
use halyard_core::{Diagnostic, Location, parallel};
use halyard_shaders::{BUILT_IN, ShaderError};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::thread;

/// Of one shader: the one in force, the one being tried, and one to go back to.
const KEPT_VERSIONS: usize = 3;

type Outcome = Result<Arc<Compiled>, ShaderError>;

static ORIGINALS: [OnceLock<Outcome>; BUILT_IN.len()] = [const { OnceLock::new() }; BUILT_IN.len()];
/// Most recently used first.
static EDITED: Mutex<BTreeMap<String, Vec<Arc<Compiled>>>> = Mutex::new(BTreeMap::new());

/// Compiles a shader such as `sim/solve.wgsl`, and checks it against the built-in one of that name. Needs no GPU.
pub fn compile(name: &str, overrides: &ShaderSources) -> Result<Arc<Compiled>, Diagnostic> {
    let original = original(name).transpose().map_err(diagnose)?;
    if let Some(original) = original.as_ref().filter(|original| original.is_from(overrides)) {
        return Ok(original.clone());
    }
    if let Some(known) = EDITED.lock().get_mut(name).and_then(|versions| recall(versions, |it| it.is_from(overrides))) {
        return Ok(known);
    }
    let compiled = Arc::new(halyard_shaders::compile(name, overrides).map_err(diagnose)?);
    original.map_or(Ok(()), |original| interface::check(&compiled, &original)).map_err(diagnose)?;
    Ok(keep(EDITED.lock().entry(name.to_owned()).or_default(), compiled))
}

/// Starts compiling the built-in shaders on other threads, for a program that has files to read and a GPU to open first.
pub fn compile_ahead() {
    let has_cores_to_spare = thread::available_parallelism().is_ok_and(|cores| cores.get() >= 4);
    // Whoever needs a shader meets its errors, and compiles it if no thread has.
    _ = thread::Builder::new().spawn(move || {
        // Few scenes need all of the simulation's.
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
    Some(ORIGINALS[index].get_or_init(|| halyard_shaders::compile(name, &ShaderSources::new()).map(Arc::new)).clone())
}

fn recall<T>(versions: &mut [Arc<T>], is_it: impl Fn(&T) -> bool) -> Option<Arc<T>> {
    let place = versions.iter().position(|version| is_it(version))?;
    versions[..=place].rotate_right(1);
    Some(versions[0].clone())
}

fn keep<T>(versions: &mut Vec<Arc<T>>, newest: Arc<T>) -> Arc<T> {
    versions.insert(0, newest.clone());
    versions.truncate(KEPT_VERSIONS);
    newest
}

fn diagnose(error: ShaderError) -> Diagnostic {
    let location = Some(Box::new(Location { line: error.line, column: error.column, excerpt: error.excerpt }));
    Diagnostic { location, ..Diagnostic::error(error.cause, error.remedy).in_file(error.file) }
}
