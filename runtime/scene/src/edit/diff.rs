//! Diff and three-way merge of scenes. Entities are matched by name, or by their place if only that has changed.

use crate::{Edit, Entity, Scene};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Each rename is a pass over the scene. A version with more new names than this is another scene, and restarts them.
const MAX_RENAMES: usize = 64;

impl Scene {
    /// The edits that turn this scene into `target`, including its order. Unchanged entities get none.
    pub fn edits_to(&self, target: &Scene) -> Vec<Edit> {
        // Fast path: most edits keep the names and their order.
        let pairs = || self.entities.iter().zip(&target.entities).filter(|(old, new)| !Arc::ptr_eq(old, new));
        if self.entities.len() == target.entities.len() && pairs().all(|(old, new)| old.name == new.name) {
            let settings = (self.settings != target.settings).then(|| Edit::Settings(target.settings.clone().into()));
            return settings.into_iter().chain(pairs().filter_map(|(old, new)| replacement(old, new))).collect();
        }
        let (mut renamed, mut edits) = (self.clone(), self.renames_to(target));
        edits.retain(|rename| renamed.apply(rename.clone()).is_ok());
        edits.extend(renamed.edits_by_name(target));
        edits
    }

    /// The entities that have a new name, and are otherwise the same and in the same place.
    fn renames_to(&self, target: &Scene) -> Vec<Edit> {
        let (old, new) = (self.by_name(), target.by_name());
        let pairs = self.entities.iter().zip(&target.entities);
        let pairs = pairs.filter(|(from, to)| !new.contains_key(&*from.name) && !old.contains_key(&*to.name));
        let unnamed = |entity: &Entity| {
            let mut entity = Entity { name: String::new(), material: None, ..entity.clone() };
            entity.rename_references(|_| Some(String::new()));
            entity
        };
        let pairs: Vec<_> = pairs.filter(|(from, to)| unnamed(from) == unnamed(to)).take(MAX_RENAMES + 1).collect();
        let renames = pairs.iter().map(|(from, to)| Edit::Rename { entity: from.name.clone(), to: to.name.clone() });
        renames.filter(|_| pairs.len() <= MAX_RENAMES).collect()
    }

    fn edits_by_name(&self, target: &Scene) -> Vec<Edit> {
        let old = self.by_name();
        let kept = longest_increasing_subsequence(
            target.entities.iter().filter_map(|entity| Some(old.get(entity.name.as_str())?.0)),
        );
        let mut edits = Vec::new();
        if self.settings != target.settings {
            edits.push(Edit::Settings(Box::new(target.settings.clone())));
        }
        let gone = self.entities.iter().enumerate().filter(|(index, _)| !kept.contains(index));
        edits.extend(gone.map(|(_, entity)| Edit::Remove { entity: entity.name.clone() }));
        for (index, entity) in target.entities.iter().enumerate() {
            edits.extend(match old.get(entity.name.as_str()).filter(|(index, _)| kept.contains(index)) {
                None => Some(Edit::Insert { index, entity: entity.clone() }),
                Some((_, before)) => replacement(before, entity),
            });
        }
        edits
    }

    /// Three-way merge: applies the changes from `before` to `after` to this scene, field by field. In a conflict
    /// `after` wins. The result needs validating, since two valid changes can contradict each other.
    pub fn with_changes(&self, before: &Scene, after: &Scene) -> Scene {
        let (ours, old, new) = (self.by_name(), before.by_name(), after.by_name());
        let merge = |entity: &Arc<Entity>| match (ours.get(entity.name.as_str()), old.get(entity.name.as_str())) {
            (Some((_, ours)), Some((_, old))) => Some(merged(*ours, *old, entity)),
            (None, Some((_, old))) if *old == entity => None,
            _ => Some(entity.clone()),
        };
        let mut entities: Vec<_> = after.entities.iter().filter_map(merge).collect();
        for (index, entity) in self.entities.iter().enumerate() {
            if !old.contains_key(entity.name.as_str()) && !new.contains_key(entity.name.as_str()) {
                entities.insert(index.min(entities.len()), entity.clone());
            }
        }
        Scene { settings: merged(&self.settings, &before.settings, &after.settings), entities }
    }

    /// Like `==`, but fast when the two share entities.
    pub fn is_same_as(&self, other: &Scene) -> bool {
        self.entities.len() == other.entities.len()
            && self.entities.iter().zip(&other.entities).all(|(one, other)| Arc::ptr_eq(one, other) || one == other)
            && self.settings == other.settings
    }
}

fn replacement(old: &Arc<Entity>, new: &Arc<Entity>) -> Option<Edit> {
    let (position, rotation) = (new.position, new.rotation);
    if Arc::ptr_eq(old, new) || old == new {
        None
    } else if (Entity { position, rotation, ..Entity::clone(old) }) == **new {
        Some(Edit::Move { entity: new.name.clone(), position, rotation })
    } else {
        Some(Edit::Replace(new.clone()))
    }
}

/// By patience sorting. These indices are already in order; the others have to move.
fn longest_increasing_subsequence(indices: impl Iterator<Item = usize>) -> BTreeSet<usize> {
    let (mut ends, mut previous) = (Vec::new(), BTreeMap::new());
    for index in indices {
        let length = ends.partition_point(|&end| end < index);
        previous.insert(index, ends[..length].last().copied());
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    std::iter::successors(ends.last().copied(), |index| previous[index]).collect()
}

/// Works on the serialised form, so that a new field needs nothing here.
fn merged<T: Clone + PartialEq + Serialize + DeserializeOwned>(ours: &T, before: &T, after: &T) -> T {
    if before == after {
        return ours.clone();
    }
    if ours == before {
        return after.clone();
    }
    let [ours, old, new] = [ours, before, after].map(|version| serde_json::to_value(version).ok());
    let fields = merged_value(ours.as_ref(), old.as_ref(), new.as_ref());
    fields.and_then(|fields| serde_json::from_value(fields).ok()).unwrap_or_else(|| after.clone())
}

fn merged_value(ours: Option<&Value>, before: Option<&Value>, after: Option<&Value>) -> Option<Value> {
    match (ours, before, after) {
        _ if before == after => ours.cloned(),
        (Some(Value::Object(ours)), Some(Value::Object(before)), Some(Value::Object(after))) => {
            let keys: BTreeSet<_> = ours.keys().chain(after.keys()).collect();
            let merge =
                |key: &String| Some((key.clone(), merged_value(ours.get(key), before.get(key), after.get(key))?));
            Some(Value::Object(keys.into_iter().filter_map(merge).collect()))
        }
        _ => after.cloned(),
    }
}
