//! Rebases a recording's inputs onto edited sources, so that a recorded bug can be tried against its fix.

use super::unpacking::apply_to_sources;
use super::{RecordedTick, Recording};
use crate::Input;
use halyard_scene::Edit;
use halyard_scene::Sources;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::Arc;

impl Recording {
    /// The initial sources and each tick's inputs that play this run on `edited`. Its shaders, and its edited scripts
    /// and assets, survive recorded reloads. A recorded edit changes only the values that it originally changed.
    pub fn rebase_inputs(&self, edited: &Sources) -> (Sources, Vec<Vec<Input>>) {
        let (opened, built) = (&self.start.sources, self.sources_at(0));
        let (recorded, mut edited) = (self.file_names(), edited.clone());
        let added = edited.scripts.roots.iter().filter(|root| !recorded.contains(root.as_str()));
        edited.scripts.observers = added.cloned().collect();
        let edited = &edited;
        let lacks_what_was_built = edited.scene.is_same_as(&opened.scene) && !built.scene.is_same_as(&opened.scene);
        let Some((first, later)) = self.timeline.split_first().filter(|_| built != *opened && !lacks_what_was_built)
        else {
            return (edited.clone(), rebase_ticks(&self.timeline, opened, edited));
        };
        // Edits made before the first tick are repeated in the same steps, so that an unedited copy gives the same
        // bits.
        let mut setup_inputs: Vec<_> =
            first.inputs.iter().filter(|it| !matches!(it, Input::Shaders(_))).cloned().collect();
        let edits = built.scene.edits_to(&edited.scene);
        if !edits.is_empty() || built.assets != edited.assets {
            setup_inputs.push(Input::Assets { files: edited.assets.clone(), edits });
        }
        setup_inputs.extend((built.scripts != edited.scripts).then(|| Input::Scripts(edited.scripts.clone())));
        let inputs = [setup_inputs].into_iter().chain(rebase_ticks(later, &built, edited)).collect();
        (Sources { shaders: edited.shaders.clone(), ..opened.clone() }, inputs)
    }
}

/// The inputs of `ticks`, rebased from `start` onto `edited`.
fn rebase_ticks(ticks: &[RecordedTick], start: &Sources, edited: &Sources) -> Vec<Vec<Input>> {
    let (mut recorded_sources, mut rebased_sources) = (start.clone(), edited.clone());
    let mut rebase = |recorded: &Input| {
        let mut input = recorded.clone();
        if let Input::Assets { files, .. } = &mut input {
            files.extend(changed(&start.assets, &edited.assets));
        }
        if let Input::Scripts(scripts) = &mut input {
            scripts.files.extend(changed(&start.scripts.files, &edited.scripts.files));
            scripts.roots.retain(|root| edited.scripts.roots.contains(root) || !start.scripts.roots.contains(root));
            let is_added = |root: &&String| !start.scripts.roots.contains(root) && !scripts.roots.contains(root);
            let added: Vec<_> = edited.scripts.roots.iter().filter(is_added).cloned().collect();
            scripts.roots.extend(added);
            scripts.observers.clone_from(&edited.scripts.observers);
        }
        if let Input::Edits(edits) | Input::Assets { edits, .. } = &mut input {
            edits.iter_mut().for_each(|edit| rebase_edit(edit, &recorded_sources, &rebased_sources));
        }
        apply_to_sources(&mut recorded_sources, recorded);
        apply_to_sources(&mut rebased_sources, &input);
        Some(input).filter(|input| !matches!(input, Input::Shaders(_)))
    };
    ticks.iter().map(|tick| tick.inputs.iter().filter_map(&mut rebase).collect()).collect()
}

/// Rebases an input that was made for `base` onto `current`, so that it sets only what it changes in `base`.
pub(crate) fn rebase_input(input: &mut Input, base: &Sources, current: &Sources) {
    if let Input::Assets { files, .. } = input {
        *files = current.assets.clone().into_iter().chain(changed(&base.assets, files)).collect();
    }
    if let Input::Scripts(scripts) = input {
        let (old, new) = (&base.scripts, &current.scripts);
        let is_unchanged = |(name, _): &(&String, _)| old.files.get(*name) == scripts.files.get(*name);
        let kept: Vec<_> = new.files.iter().filter(is_unchanged).map(|(name, it)| (name.clone(), it.clone())).collect();
        scripts.files.extend(kept);
        scripts.roots.retain(|root| new.roots.contains(root) || !old.roots.contains(root));
        let is_added = |root: &&String| !old.roots.contains(root) && !scripts.roots.contains(root);
        let added: Vec<_> = new.roots.iter().filter(is_added).cloned().collect();
        scripts.roots.extend(added);
    }
    if let Input::Edits(edits) | Input::Assets { edits, .. } = input {
        edits.iter_mut().for_each(|edit| rebase_edit(edit, base, current));
    }
}

/// The files of `edited` that are not as they were at the start.
fn changed<T: Clone + PartialEq>(start: &BTreeMap<String, T>, edited: &BTreeMap<String, T>) -> Vec<(String, T)> {
    let differs = |(name, file): &(&String, &T)| start.get(*name) != Some(file);
    edited.iter().filter(differs).map(|(name, file)| (name.clone(), file.clone())).collect()
}

fn rebase_edit(edit: &mut Edit, recorded_sources: &Sources, rebased_sources: &Sources) {
    match edit {
        Edit::Settings(new) => merge_into(&recorded_sources.scene.settings, new, &rebased_sources.scene.settings),
        Edit::Replace(new) => {
            let found = [recorded_sources, rebased_sources]
                .map(|sources| sources.scene.entities.iter().find(|it| it.name == new.name));
            if let [Some(old), Some(edited)] = found {
                merge_into(&**old, Arc::make_mut(new), edited);
            }
        }
        _ => {}
    }
}

/// Three-way merge: gives `new` the values of `edited` wherever it kept those of `old`.
fn merge_into<T: Serialize + DeserializeOwned>(old: &T, new: &mut T, edited: &T) {
    let values = [old, new, edited].map(|value| serde_json::to_value(value).ok());
    let whole = merged(values.each_ref().map(Option::as_ref));
    if let Some(whole) = whole.and_then(|whole| serde_json::from_value(whole).ok()) {
        *new = whole;
    }
}

fn merged(values: [Option<&Value>; 3]) -> Option<Value> {
    match values {
        [old, new, edited] if old == new => edited.cloned(),
        [Some(Value::Object(old)), Some(Value::Object(new)), Some(Value::Object(edited))] => {
            let field = |key: &String| Some((key.clone(), merged([old, new, edited].map(|side| side.get(key)))?));
            Some(Value::Object(new.keys().chain(edited.keys()).filter_map(field).collect()))
        }
        [_, new, _] => new.cloned(),
    }
}
