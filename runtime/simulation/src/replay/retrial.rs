//! What a recording's user did, made to fit other sources, so that a bug can be tried against its fix.

use super::unpacking::follow;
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
    /// What to start from, and the inputs of each tick, to play this run on `edited`. Its shaders, and the scripts and
    /// assets that were edited, stay in force through recorded reloads. A recorded edit changes only the values that it
    /// changed then.
    pub fn retrial(&self, edited: &Sources) -> (Sources, Vec<Vec<Input>>) {
        let (opened, built) = (&self.start.sources, self.sources_at(0));
        let (recorded, mut edited) = (self.file_names(), edited.clone());
        let added = edited.scripts.roots.iter().filter(|root| !recorded.contains(root.as_str()));
        edited.scripts.observers = added.cloned().collect();
        let edited = &edited;
        let lacks_what_was_built = edited.scene.is_same_as(&opened.scene) && !built.scene.is_same_as(&opened.scene);
        let Some((first, later)) = self.timeline.split_first().filter(|_| built != *opened && !lacks_what_was_built)
        else {
            return (edited.clone(), fitted(&self.timeline, opened, edited));
        };
        // What was built before Play is built again in the same steps, so that an untouched copy gives the same bits.
        let mut building: Vec<_> = first.inputs.iter().filter(|it| !matches!(it, Input::Shaders(_))).cloned().collect();
        let edits = built.scene.edits_to(&edited.scene);
        if !edits.is_empty() || built.assets != edited.assets {
            building.push(Input::Assets { files: edited.assets.clone(), edits });
        }
        building.extend((built.scripts != edited.scripts).then(|| Input::Scripts(edited.scripts.clone())));
        let inputs = [building].into_iter().chain(fitted(later, &built, edited)).collect();
        (Sources { shaders: edited.shaders.clone(), ..opened.clone() }, inputs)
    }
}

/// The inputs of `ticks`, which followed `start`, made to follow `edited`.
fn fitted(ticks: &[RecordedTick], start: &Sources, edited: &Sources) -> Vec<Vec<Input>> {
    let (mut then, mut now) = (start.clone(), edited.clone());
    let mut fitted = |recorded: &Input| {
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
            edits.iter_mut().for_each(|edit| fit(edit, &then, &now));
        }
        follow(&mut then, recorded);
        follow(&mut now, &input);
        Some(input).filter(|input| !matches!(input, Input::Shaders(_)))
    };
    ticks.iter().map(|tick| tick.inputs.iter().filter_map(&mut fitted).collect()).collect()
}

/// The files of `edited` that are not as they were at the start.
fn changed<T: Clone + PartialEq>(start: &BTreeMap<String, T>, edited: &BTreeMap<String, T>) -> Vec<(String, T)> {
    let differs = |(name, file): &(&String, &T)| start.get(*name) != Some(file);
    edited.iter().filter(differs).map(|(name, file)| (name.clone(), file.clone())).collect()
}

fn fit(edit: &mut Edit, then: &Sources, now: &Sources) {
    match edit {
        Edit::Settings(new) => carry_over(&then.scene.settings, new, &now.scene.settings),
        Edit::Replace(new) => {
            let found = [then, now].map(|sources| sources.scene.entities.iter().find(|it| it.name == new.name));
            if let [Some(old), Some(edited)] = found {
                carry_over(&**old, Arc::make_mut(new), edited);
            }
        }
        _ => {}
    }
}

/// Gives `new` the values of `edited` wherever it kept those of `old`.
fn carry_over<T: Serialize + DeserializeOwned>(old: &T, new: &mut T, edited: &T) {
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
