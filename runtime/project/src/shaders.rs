//! Gathers shader overrides from a folder: files that bear a built-in's name but not its text, and what they import.
//!
//! Nothing else in the folder is read, so swap files and copies are never mistaken for shaders.

use super::Accept;
use super::document::Document;
use super::folder::Folder;
use super::look::Look;
use super::versions::{Offer, Versions};
use super::watcher::Watcher;
use super::workshop::{Prepare, Workshop};
use halyard_core::Diagnostic;
use halyard_core::files::plain;
use halyard_core::sources::ShaderSources;
use halyard_scene::Scene;
use halyard_scene::{Sources, redaction};
use halyard_shaders::{BUILT_IN, built_in, imports};
use halyard_simulation::Input;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;

#[derive(Default)]
pub struct ShaderFiles {
    pub versions: Versions<ShaderSources>,
    /// From the command line. It outranks the scene's.
    pub chosen: Option<Folder>,
    /// Where the overrides in force were found.
    pub folder: Option<Folder>,
    pub workshop: Option<Workshop>,
}

impl ShaderFiles {
    /// Returns the files that were taken on or given up.
    pub fn reload(
        &mut self,
        document: &Document,
        look: &mut Look,
        watcher: Option<&Watcher>,
        accept: Accept,
    ) -> Vec<String> {
        let mut offer = |sources: &ShaderSources| accept(&Input::Shaders(sources.clone()));
        let old = self.versions.good.clone();
        if let Some(mut verdict) = self.workshop.as_mut().and_then(Workshop::take_verdict) {
            if verdict.good != old
                && let Err(problem) = offer(&verdict.good)
            {
                verdict.problems.push(problem);
                verdict.good = old.clone();
            }
            self.versions = verdict;
        }
        if let Some(whole) = self.read(document, look).filter(|whole| *whole != self.versions.tried)
            && !watcher.is_some_and(|watcher| self.hand_over(&whole, document, watcher))
        {
            judge(&mut self.versions, whole, offer);
        }
        let changed = differing(&old, &self.versions.good);
        changed.into_iter().map(|name| self.shown(&name).unwrap_or(name)).collect()
    }

    /// `None` while the folder is missing.
    fn read(&mut self, document: &Document, look: &mut Look) -> Option<ShaderSources> {
        let named = document.scene.settings.shaders.as_deref().and_then(|name| document.folder.inner(name));
        let folder = self.chosen.clone().or(named);
        let whole = match &folder {
            None => ShaderSources::new(),
            Some(missing) if !missing.path_of("").is_some_and(|path| path.is_dir()) => {
                self.report_missing(missing, document, look);
                return None;
            }
            Some(same) if folder == self.folder => gather(same, &self.versions.good, look),
            Some(other) => gather(other, &ShaderSources::new(), look),
        };
        self.folder = folder;
        Some(whole)
    }

    /// Returns whether the workshop will see to it. A busy one rings when it is done, and the files are read again then.
    fn hand_over(&mut self, whole: &ShaderSources, document: &Document, watcher: &Watcher) -> bool {
        let Some(workshop) = &mut self.workshop else { return false };
        let (mut versions, whole) = (self.versions.clone(), whole.clone());
        let (scene, assets) = (Scene::clone(&document.scene), document.files.good.clone());
        let job = move |prepare: &Prepare| {
            judge(&mut versions, whole, |shaders| {
                prepare(&Sources { scene, assets, shaders: shaders.clone(), ..Sources::default() })
            });
            versions
        };
        workshop.is_busy() || workshop.start(job, watcher.bell())
    }

    /// The file in the folder that stands for a shader, if there is one.
    pub fn shown(&self, name: &str) -> Option<String> {
        let folder = self.folder.as_ref().filter(|_| name.ends_with(".wgsl"))?;
        places(name).find(|place| folder.holds(place)).map(|place| folder.shown(place))
    }

    pub fn path_of(&self, name: &str) -> Option<PathBuf> {
        let folder = self.folder.as_ref()?;
        folder.path_of(places(name).find(|place| folder.holds(place))?)
    }

    fn report_missing(&self, folder: &Folder, document: &Document, look: &mut Look) {
        look.depend_on(folder, "");
        let shown = folder.shown("");
        if self.folder.as_ref() == Some(folder) {
            return look.warn_if_lasting(&shown, "the shader folder is gone", "put it back");
        }
        let cause = format!("there is no shader folder \"{shown}\"");
        let problem = Diagnostic::error(cause, "correct the path, or fill that folder with `halyard shaders DIR`");
        look.problems.push(if self.chosen.is_some() { problem } else { document.blame(problem, &["shaders".into()]) });
    }
}

fn judge(
    versions: &mut Versions<ShaderSources>,
    whole: ShaderSources,
    accept: impl FnOnce(&ShaderSources) -> Result<(), Diagnostic>,
) {
    // A new module is harmless until something imports it, so it needs no turn of its own.
    let with = |good: &ShaderSources, taken: &BTreeSet<&str>| {
        let is_new_module = |name: &str| built_in(name).is_none() && !good.contains_key(name);
        let is_taken = |name: &str| taken.contains(name) || is_new_module(name);
        let newest = |name: &str| whole.get(name).or(module(good, name)).cloned();
        with_imports(|name| if is_taken(name) { newest(name) } else { good.get(name).cloned() })
    };
    let offer = Offer { changed: differing(&versions.good, &whole), whole: whole.clone() };
    versions.advance(offer, with, check, accept);
}

/// Built-in shaders import only from their own folder, so a folder with no override needs no check.
fn check(overrides: &ShaderSources) -> Result<(), Diagnostic> {
    let touches = |folder| overrides.keys().any(|name| name.starts_with(folder));
    ["sim/", "render/"]
        .into_iter()
        .filter(|folder| touches(*folder))
        .try_for_each(|folder| halyard_gpu::shader::check_folder(folder, overrides))
}

fn differing(old: &ShaderSources, new: &ShaderSources) -> Vec<String> {
    let names: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    names.into_iter().filter(|name| old.get(*name) != new.get(*name)).cloned().collect()
}

/// A file that is no override, which an older version of its importer may still need.
fn module<'a>(sources: &'a ShaderSources, name: &str) -> Option<&'a String> {
    sources.get(name).filter(|_| built_in(name).is_none())
}

fn bare(name: &str) -> &str {
    name.strip_prefix("sim/").or(name.strip_prefix("render/")).unwrap_or(name)
}

/// The bare names that a simulation shader and a render shader share.
static AMBIGUOUS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
    let mut seen = BTreeSet::new();
    BUILT_IN.iter().map(|(name, _)| bare(name)).filter(|file| !seen.insert(*file)).collect()
});

/// Where in the folder a shader may be, best first.
fn places(name: &str) -> impl Iterator<Item = &str> {
    [name].into_iter().chain(Some(bare(name)).filter(|file| !AMBIGUOUS.contains(*file)))
}

fn gather(folder: &Folder, good: &ShaderSources, look: &mut Look) -> ShaderSources {
    for file in &*AMBIGUOUS {
        look.depend_on(folder, file);
        if folder.holds(file) {
            let cause = "this file is ignored, because a simulation shader and a render shader both have its name";
            let problem = Diagnostic::warning(cause, "move it into `sim/` or `render/` in the same folder");
            look.problems.push(problem.in_file(folder.shown(file)));
        }
    }
    with_imports(|name| {
        places(name).for_each(|place| look.depend_on(folder, place));
        let last = good.get(name).map(String::as_str);
        let Some(place) = places(name).find(|place| folder.holds(place)) else {
            // Deleting an override is how one goes back to the built-in, but it is also how some editors save.
            return last.filter(|_| !look.has_lasted(&folder.shown(name))).map(str::to_owned);
        };
        let original = built_in(name).map(plain);
        let text = look.read(folder, place, last.or(original.as_deref()));
        text.filter(|text| original.as_ref() != Some(text)).map(|text| redaction::shader(name, &text))
    })
}

/// Asks for every built-in's name, and then for whatever the answers import.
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
