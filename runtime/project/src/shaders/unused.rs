//! Reports the `.wgsl` files in the override folder that have no effect, such as an override of a renamed shader.
//!
//! The folder may be the scene's own, so only its top level and the trees under `sim/` and `render/` are searched.

use super::{STAGE_FOLDERS, locations};
use crate::folder::Folder;
use crate::scan::Scan;
use crate::watcher::{ANY_SHADER, is_shader_file};
use halyard_core::Diagnostic;
use halyard_core::diagnostic::closest;
use halyard_core::sources::ShaderSources;
use halyard_shaders::{BUILT_IN, imports};
use std::collections::BTreeSet;

/// `on_disk` are the overrides and modules just read, and `good` those in use.
pub fn report(folder: &Folder, on_disk: &ShaderSources, good: &ShaderSources, scan: &mut Scan) {
    let names = names_in_use(folder, on_disk, good);
    let provider = |name| locations(name).find(|location| folder.contains(location));
    // Canonical paths, since a file may be reached through a symlink or in another letter case.
    let canonical = |file: &str| folder.path_of(file)?.canonicalize().ok();
    let used: BTreeSet<_> = names.iter().filter_map(|name| canonical(provider(name)?)).collect();
    for file in list_shader_files(folder, scan) {
        if canonical(&file).is_none_or(|path| used.contains(&path)) {
            continue;
        }
        scan.depend_on(folder, &file);
        let shadowed = names.iter().find(|name| locations(name).any(|location| location == file));
        let problem = if let Some(name) = shadowed {
            let cause = format!("this file is ignored, because \"{name}\" in the same folder takes precedence");
            Diagnostic::warning(cause, "delete one of the two")
        } else {
            unmatched(&file)
        };
        scan.problems.push(problem.in_file(folder.display_path(&file)));
    }
}

fn unmatched(file: &str) -> Diagnostic {
    let cause = format!("\"{file}\" matches no built-in shader and no override imports it, so it would have no effect");
    let suggestion = closest_built_in(file).map(|name| format!("did you mean \"{name}\"? ")).unwrap_or_default();
    let remedy = "rename it, import it or remove it; CHANGELOG.md lists the shaders that were renamed";
    Diagnostic::error(cause, format!("{suggestion}{remedy}"))
}

/// Compares file stems, since a shader may have moved to another subfolder. The file's own stage is tried first.
fn closest_built_in(file: &str) -> Option<&'static str> {
    fn stem(name: &str) -> &str {
        name.rsplit('/').next().unwrap_or(name).trim_end_matches(".wgsl")
    }
    let stage = STAGE_FOLDERS.into_iter().find(|stage| file.starts_with(stage));
    stage.into_iter().chain([""]).find_map(|prefix| {
        let mut names = BUILT_IN.iter().map(|(name, _)| *name).filter(|name| name.starts_with(prefix));
        let best = closest(stem(file), names.clone().map(stem))?;
        names.find(|name| stem(name) == best)
    })
}

/// The built-in shaders and every module that an override imports, whether or not that override compiles.
fn names_in_use(folder: &Folder, on_disk: &ShaderSources, good: &ShaderSources) -> BTreeSet<String> {
    let mut names: BTreeSet<_> = BUILT_IN.iter().map(|(name, _)| (*name).to_owned()).collect();
    names.extend(on_disk.keys().chain(good.keys()).cloned());
    let unaccepted = on_disk.iter().filter(|(name, text)| good.get(*name) != Some(text));
    let mut pending: Vec<_> = unaccepted.flat_map(|(name, text)| lenient_imports(name, text)).collect();
    while let Some(name) = pending.pop() {
        if names.insert(name.clone())
            && let Some(text) = locations(&name).find_map(|location| folder.read(location).ok()?)
        {
            pending.extend(lenient_imports(&name, &text));
        }
    }
    names
}

/// Parses each line alone, since [`imports`] finds nothing in a file with an unclosed comment or a malformed directive.
fn lenient_imports(name: &str, text: &str) -> Vec<String> {
    let directives = text.lines().filter(|line| line.trim_start().starts_with('#'));
    let paths = directives.filter_map(|line| line.split('"').nth(1));
    paths.flat_map(|path| imports(name, &format!("#import \"{path}\""))).collect()
}

/// Also makes the scan depend on each folder searched, so that the watcher notices a new file.
fn list_shader_files(folder: &Folder, scan: &mut Scan) -> BTreeSet<String> {
    let (mut files, mut visited) = (BTreeSet::new(), BTreeSet::new());
    let mut pending: Vec<_> = STAGE_FOLDERS.into_iter().chain([""]).map(str::to_owned).collect();
    while let Some(prefix) = pending.pop() {
        let Some(path) = folder.path_of(&prefix).and_then(|path| path.canonicalize().ok()) else { continue };
        // Symlinks may form a loop.
        if !visited.insert(path.clone()) {
            continue;
        }
        scan.depend_on(folder, &format!("{prefix}{ANY_SHADER}"));
        for entry in path.read_dir().into_iter().flatten().flatten() {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            if is_shader_file(&path) && path.is_file() {
                files.insert(format!("{prefix}{name}"));
            } else if !prefix.is_empty() && !name.starts_with(['.', '#']) && path.is_dir() {
                pending.push(format!("{prefix}{name}/"));
            }
        }
    }
    files
}
