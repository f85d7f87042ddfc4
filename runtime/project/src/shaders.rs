//! Loads shader overrides from a folder: files with a built-in shader's name but other text, and the modules that they
//! import.
//!
//! Any other `.wgsl` file where an override could be is reported, so that an override never silently stops applying.

mod unused;

use super::Accept;
use super::compile_worker::{CompileWorker, Prepare};
use super::document::Document;
use super::folder::Folder;
use super::scan::Scan;
use super::versions::{Update, Versions};
use super::watcher::Watcher;
use halyard_core::Diagnostic;
use halyard_core::files::normalize_text;
use halyard_core::sources::ShaderSources;
use halyard_scene::Scene;
use halyard_scene::{Sources, redaction};
use halyard_shaders::{BUILT_IN, built_in, imports};
use halyard_simulation::Input;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// The subfolders that hold the built-in shaders.
const STAGE_FOLDERS: [&str; 2] = ["sim/", "render/"];

#[derive(Default)]
pub struct ShaderFiles {
    pub versions: Versions<ShaderSources>,
    /// The folder given on the command line, which takes precedence over the scene's.
    pub cli_folder: Option<Folder>,
    /// Where the overrides in force were found.
    pub folder: Option<Folder>,
    pub worker: Option<CompileWorker>,
}

impl ShaderFiles {
    /// Returns the overrides that were added, changed or removed.
    pub fn reload(
        &mut self,
        document: &Document,
        scan: &mut Scan,
        watcher: Option<&Watcher>,
        accept: Accept,
    ) -> Vec<String> {
        let mut offer = |sources: &ShaderSources| accept(&Input::Shaders(sources.clone()));
        let old = self.versions.good.clone();
        if let Some(mut result) = self.worker.as_mut().and_then(CompileWorker::take_result) {
            if result.good != old
                && let Err(problem) = offer(&result.good)
            {
                result.problems.push(problem);
                result.good = old.clone();
            }
            self.versions = result;
        }
        if let Some(on_disk) = self.read(document, scan) {
            if on_disk != self.versions.attempted
                && !watcher.is_some_and(|watcher| self.compile_in_background(&on_disk, document, watcher))
            {
                validate_and_update(&mut self.versions, on_disk.clone(), offer);
            }
            if let Some(folder) = &self.folder {
                unused::report(folder, &on_disk, &self.versions.good, scan);
            }
        }
        let changed = changed_names(&old, &self.versions.good);
        changed.into_iter().map(|name| self.display_path(&name).unwrap_or(name)).collect()
    }

    /// `None` while the folder is missing.
    fn read(&mut self, document: &Document, scan: &mut Scan) -> Option<ShaderSources> {
        let named = document.scene.settings.shaders.as_deref().and_then(|name| document.folder.subfolder(name));
        let folder = self.cli_folder.clone().or(named);
        let on_disk = match &folder {
            None => ShaderSources::new(),
            Some(missing) if !missing.path_of("").is_some_and(|path| path.is_dir()) => {
                self.report_missing(missing, document, scan);
                return None;
            }
            Some(same) if folder == self.folder => gather(same, &self.versions.good, scan),
            Some(other) => gather(other, &ShaderSources::new(), scan),
        };
        self.folder = folder;
        Some(on_disk)
    }

    /// Returns whether the worker will handle these sources. A busy worker wakes the project when it is done, and the
    /// files are read again then.
    fn compile_in_background(&mut self, on_disk: &ShaderSources, document: &Document, watcher: &Watcher) -> bool {
        let Some(worker) = &mut self.worker else { return false };
        let (mut versions, on_disk) = (self.versions.clone(), on_disk.clone());
        let (scene, assets) = (Scene::clone(&document.scene), document.files.good.clone());
        let job = move |prepare: &Prepare| {
            validate_and_update(&mut versions, on_disk, |shaders| {
                prepare(&Sources { scene, assets, shaders: shaders.clone(), ..Sources::default() })
            });
            versions
        };
        worker.is_busy() || worker.start(job, watcher.waker())
    }

    /// The path of the file that provides a shader, if the folder has one.
    pub fn display_path(&self, name: &str) -> Option<String> {
        let folder = self.folder.as_ref().filter(|_| name.ends_with(".wgsl"))?;
        locations(name).find(|location| folder.contains(location)).map(|location| folder.display_path(location))
    }

    pub fn path_of(&self, name: &str) -> Option<PathBuf> {
        let folder = self.folder.as_ref()?;
        folder.path_of(locations(name).find(|location| folder.contains(location))?)
    }

    fn report_missing(&self, folder: &Folder, document: &Document, scan: &mut Scan) {
        scan.depend_on(folder, "");
        let display_path = folder.display_path("");
        if self.folder.as_ref() == Some(folder) {
            return scan.warn_if_overdue(&display_path, "the shader folder is gone", "put it back");
        }
        let cause = format!("there is no shader folder \"{display_path}\"");
        let problem = Diagnostic::error(cause, "correct the path, or fill that folder with `halyard shaders DIR`");
        scan.problems.push(if self.cli_folder.is_some() {
            problem
        } else {
            document.point_at(problem, &["shaders".into()])
        });
    }
}

fn validate_and_update(
    versions: &mut Versions<ShaderSources>,
    on_disk: ShaderSources,
    accept: impl FnOnce(&ShaderSources) -> Result<(), Diagnostic>,
) {
    // A new module has no effect until something imports it, so it is included in every candidate.
    let with = |good: &ShaderSources, taken: &BTreeSet<&str>| {
        let is_new_module = |name: &str| built_in(name).is_none() && !good.contains_key(name);
        let is_accepted = |name: &str| taken.contains(name) || is_new_module(name);
        let newest = |name: &str| on_disk.get(name).or(module(good, name)).cloned();
        with_imports(|name| if is_accepted(name) { newest(name) } else { good.get(name).cloned() })
    };
    let offer = Update { changed: changed_names(&versions.good, &on_disk), on_disk: on_disk.clone() };
    versions.advance(offer, with, check, accept);
}

/// Built-in shaders import only from their own folder, so a folder with no override needs no check.
fn check(overrides: &ShaderSources) -> Result<(), Diagnostic> {
    let touches = |folder| overrides.keys().any(|name| name.starts_with(folder));
    STAGE_FOLDERS
        .into_iter()
        .filter(|folder| touches(*folder))
        .try_for_each(|folder| halyard_gpu::shader::check_folder(folder, overrides))
}

fn changed_names(old: &ShaderSources, new: &ShaderSources) -> Vec<String> {
    let names: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    names.into_iter().filter(|name| old.get(*name) != new.get(*name)).cloned().collect()
}

/// The text of an imported module, which an older version of its importer may still need. `None` for an override.
fn module<'a>(sources: &'a ShaderSources, name: &str) -> Option<&'a String> {
    sources.get(name).filter(|_| built_in(name).is_none())
}

/// A name without its `sim/` or `render/`, so that `wind.wgsl` alone can override `sim/wind.wgsl`.
fn bare_name(name: &str) -> &str {
    name.strip_prefix("sim/").or(name.strip_prefix("render/")).unwrap_or(name)
}

/// The paths in the folder at which a shader may be, in order of precedence.
fn locations(name: &str) -> impl Iterator<Item = &str> {
    [name, bare_name(name)].into_iter()
}

fn gather(folder: &Folder, good: &ShaderSources, scan: &mut Scan) -> ShaderSources {
    with_imports(|name| {
        locations(name).for_each(|location| scan.depend_on(folder, location));
        let last = good.get(name).map(String::as_str);
        let Some(location) = locations(name).find(|location| folder.contains(location)) else {
            // Deleting an override is how one goes back to the built-in, but it is also how some editors save.
            return last.filter(|_| !scan.is_overdue(&folder.display_path(name))).map(str::to_owned);
        };
        let original = built_in(name).map(normalize_text);
        let text = scan.read(folder, location, last.or(original.as_deref()));
        text.filter(|text| original.as_ref() != Some(text)).map(|text| redaction::shader(name, &text))
    })
}

/// Collects `text_of` every built-in shader's name, and of everything that those texts import, transitively.
fn with_imports(mut text_of: impl FnMut(&str) -> Option<String>) -> ShaderSources {
    let mut found = ShaderSources::new();
    let mut waiting: Vec<String> = BUILT_IN.iter().map(|(name, _)| (*name).to_owned()).collect();
    let mut asked: BTreeSet<String> = waiting.iter().cloned().collect();
    while let Some(name) = waiting.pop() {
        let Some(text) = text_of(&name) else { continue };
        waiting.extend(imports(&name, &text).into_iter().filter(|imported| asked.insert(imported.clone())));
        found.insert(name, text);
    }
    found
}
