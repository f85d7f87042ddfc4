//! Finds recorded shader overrides that this version cannot use, because built-in shaders have been renamed since.
//!
//! A file is in use if replacing its text with an invalid one makes some shader fail to compile.

use super::Recording;
use super::playback::quoted_list;
use crate::Input;
use halyard_core::Diagnostic;
use halyard_core::sources::ShaderSources;
use halyard_gpu::shader::check_folder;
use std::sync::Arc;

const STAGE_FOLDERS: [&str; 2] = ["sim/", "render/"];
/// A malformed directive, which fails before any WGSL is parsed.
const INVALID_TEXT: &str = "#invalid\n";

impl Recording {
    /// A warning that names its overrides that match no shader of this version, if it has any and they are allowed to
    /// run. It compiles shaders, but needs no GPU.
    pub fn unmatched_shaders(&self) -> Option<Diagnostic> {
        warning(&self.unmatched_shader_names())
    }

    pub(super) fn unmatched_shader_names(&self) -> Vec<Arc<str>> {
        let is_unmatched = |name: &&str| {
            let reloads = self.inputs().filter_map(|it| if let Input::Shaders(new) = it { Some(new) } else { None });
            let first = [&self.start.sources.shaders].into_iter().chain(reloads).find(|set| set.contains_key(*name));
            let is_imported = |set| check(set).is_ok() && is_used(name, set);
            !is_used(name, &ShaderSources::new()) && !first.is_some_and(is_imported)
        };
        self.changed_shaders()
            .into_iter()
            .filter(|_| self.allows_shaders)
            .filter(is_unmatched)
            .map(Into::into)
            .collect()
    }
}

pub(super) fn warning(unmatched: &[Arc<str>]) -> Option<Diagnostic> {
    (!unmatched.is_empty()).then(|| {
        let cause = format!("the sender changed {}, which this version does not have", quoted_list(unmatched));
        let remedy = "CHANGELOG.md lists the shaders that were renamed: use `--unpack` and rename them, \
                      or play it with the version that recorded it";
        Diagnostic::warning(cause, remedy)
    })
}

/// Whether a set of overrides can run: it has none of the `unmatched` files, and it compiles. If not, the error is the
/// detail to add to the divergence.
pub(super) fn check_usable(overrides: &ShaderSources, unmatched: &[Arc<str>]) -> Result<(), String> {
    if unmatched.iter().any(|name| overrides.contains_key(&**name)) {
        return Err(", where the recorded shaders cannot be used".into());
    }
    check(overrides).map_err(|problem| refusal_detail(&problem))
}

pub(super) fn refusal_detail(problem: &Diagnostic) -> String {
    let file = problem.file.as_ref().map(|file| format!("{file}: ")).unwrap_or_default();
    format!(", where the recorded shaders are refused: {file}{}", problem.cause)
}

/// Whether any shader includes the file `name`, given `overrides` that compile.
fn is_used(name: &str, overrides: &ShaderSources) -> bool {
    let mut invalid = overrides.clone();
    invalid.insert(name.into(), INVALID_TEXT.into());
    check(&invalid).is_err()
}

/// Built-in shaders import only from their own folder, so a folder with no override needs no check.
fn check(overrides: &ShaderSources) -> Result<(), Diagnostic> {
    let has_override = |folder: &&str| overrides.keys().any(|name| name.starts_with(*folder));
    STAGE_FOLDERS.into_iter().filter(has_override).try_for_each(|folder| check_folder(folder, overrides))
}
