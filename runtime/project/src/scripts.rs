//! Gathers the scripts that a scene lists, with everything that they import.

use super::Accept;
use super::document::Document;
use super::scan::Scan;
use super::versions::{Update, Versions};
use halyard_core::sources::ScriptSources;
use halyard_core::{Diagnostic, names};
use halyard_scene::redaction;
use halyard_script as script;
use halyard_simulation::Input;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct ScriptFiles {
    pub versions: Versions<ScriptSources>,
    /// Static analysis of the good version.
    pub review: script::ScriptLints,
}

impl ScriptFiles {
    /// Returns the files reloaded.
    pub fn reload(&mut self, document: &Document, scan: &mut Scan, accept: Accept) -> Vec<String> {
        let (good, folder) = (&self.versions.good, &document.folder);
        let read = |scan: &mut Scan, name: &str, good: &ScriptSources| {
            let text = scan.read(folder, name, good.files.get(name).map(String::as_str))?;
            Some(redaction::script(name, &text, &|name| folder.contains(name)))
        };
        let mut roots = Vec::new();
        for (index, written) in document.scene.settings.scripts.iter().enumerate() {
            let name = names::of(written);
            if let Some(text) = read(scan, &name, good) {
                // Only a script that never had any text reads as empty. It is added, and its `start` runs, once it has
                // some.
                roots.extend((!text.trim().is_empty()).then_some(name));
            } else if !scan.has_problem_in(&folder.display_path(&name)) {
                let cause = format!("there is no script \"{written}\"");
                let remedy = "create it, or correct the path, which starts at the scene's folder";
                let problem = Diagnostic::error(cause, folder.suggestion(&name).unwrap_or_else(|| remedy.into()));
                scan.problems.push(document.point_at(problem, &["scripts".into(), index.into()]));
            }
        }
        let on_disk = gather(roots.clone(), |name| read(scan, name, good));
        let edited =
            on_disk.files.keys().filter(|name| good.files.get(*name).is_some_and(|old| *old != on_disk.files[*name]));
        let changed = edited.chain(roots.iter().filter(|root| !good.roots.contains(root))).cloned().collect();

        let with = |good: &ScriptSources, taken: &BTreeSet<&str>| {
            let running = roots.iter().filter(|root| good.roots.contains(root) || taken.contains(root.as_str()));
            gather(running.cloned().collect(), |name| match good.files.get(name) {
                Some(old) if !taken.contains(name) => Some(old.clone()),
                _ => read(scan, name, good),
            })
        };
        let offer = |sources: &ScriptSources| accept(&Input::Scripts(sources.clone()));
        let Some(old) = self.versions.advance(Update { on_disk, changed }, with, script::check, offer) else {
            return Vec::new();
        };
        self.review = script::ScriptLints::of(&self.versions.good);
        let new = self.versions.good.files.iter().filter(|(name, text)| old.files.get(*name) != Some(text));
        new.map(|(name, _)| folder.display_path(name)).collect()
    }

    pub fn knows(&self, name: &str) -> bool {
        self.versions.good.files.contains_key(name) || self.versions.attempted.files.contains_key(name)
    }
}

/// An import that cannot be read is left out, for the check to report at its line.
fn gather(roots: Vec<String>, mut read: impl FnMut(&str) -> Option<String>) -> ScriptSources {
    let mut waiting = roots.clone();
    let mut sources = ScriptSources { roots, ..ScriptSources::default() };
    while let Some(name) = waiting.pop() {
        if !sources.files.contains_key(&name)
            && let Some(text) = read(&name)
        {
            waiting.extend(script::imports(&name, &text));
            sources.files.insert(name, text);
        }
    }
    sources
}
