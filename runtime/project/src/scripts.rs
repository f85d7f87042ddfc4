//! Gathers the scripts that a scene lists, with everything that they import.

use super::Accept;
use super::document::Document;
use super::look::Look;
use super::versions::{Offer, Versions};
use halyard_core::sources::ScriptSources;
use halyard_core::{Diagnostic, names};
use halyard_scene::redaction;
use halyard_script as script;
use halyard_simulation::Input;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct ScriptFiles {
    pub versions: Versions<ScriptSources>,
    /// Of the good version.
    pub review: script::Review,
}

impl ScriptFiles {
    /// Returns the files that were taken on.
    pub fn reload(&mut self, document: &Document, look: &mut Look, accept: Accept) -> Vec<String> {
        let (good, folder) = (&self.versions.good, &document.folder);
        let read = |look: &mut Look, name: &str, good: &ScriptSources| {
            let text = look.read(folder, name, good.files.get(name).map(String::as_str))?;
            Some(redaction::script(name, &text, &|name| folder.holds(name)))
        };
        let mut roots = Vec::new();
        for (index, written) in document.scene.settings.scripts.iter().enumerate() {
            let name = names::of(written);
            if let Some(text) = read(look, &name, good) {
                // Only a script that never had any text reads as empty. It joins in, `start` and all, once it has.
                roots.extend((!text.trim().is_empty()).then_some(name));
            } else if !look.blames(&folder.shown(&name)) {
                let cause = format!("there is no script \"{written}\"");
                let remedy = "create it, or correct the path, which starts at the scene's folder";
                let problem = Diagnostic::error(cause, folder.suggestion(&name).unwrap_or_else(|| remedy.into()));
                look.problems.push(document.blame(problem, &["scripts".into(), index.into()]));
            }
        }
        let whole = gather(roots.clone(), |name| read(look, name, good));
        let edited =
            whole.files.keys().filter(|name| good.files.get(*name).is_some_and(|old| *old != whole.files[*name]));
        let changed = edited.chain(roots.iter().filter(|root| !good.roots.contains(root))).cloned().collect();

        let with = |good: &ScriptSources, taken: &BTreeSet<&str>| {
            let running = roots.iter().filter(|root| good.roots.contains(root) || taken.contains(root.as_str()));
            gather(running.cloned().collect(), |name| match good.files.get(name) {
                Some(old) if !taken.contains(name) => Some(old.clone()),
                _ => read(look, name, good),
            })
        };
        let offer = |sources: &ScriptSources| accept(&Input::Scripts(sources.clone()));
        let Some(old) = self.versions.advance(Offer { whole, changed }, with, script::check, offer) else {
            return Vec::new();
        };
        self.review = script::Review::of(&self.versions.good);
        let new = self.versions.good.files.iter().filter(|(name, text)| old.files.get(*name) != Some(text));
        new.map(|(name, _)| folder.shown(name)).collect()
    }

    pub fn knows(&self, name: &str) -> bool {
        self.versions.good.files.contains_key(name) || self.versions.tried.files.contains_key(name)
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
