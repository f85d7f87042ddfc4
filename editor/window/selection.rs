//! The names of the selected entities, in the order that they were picked. No name is there twice.

use halyard_runtime::physics::{LiveEntity, World};
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    ordered: Vec<Arc<str>>,
    members: BTreeSet<Arc<str>>,
    /// Entities that the engine has yet to add. They take over once it has, unless the user selects something first.
    pub awaited: Vec<Arc<str>>,
}

impl Selection {
    pub fn names(&self) -> &[Arc<str>] {
        &self.ordered
    }

    /// The same names, sorted.
    pub fn members(&self) -> &BTreeSet<Arc<str>> {
        &self.members
    }

    /// The last one picked, which the inspector shows.
    pub fn active(&self) -> Option<&Arc<str>> {
        self.ordered.last()
    }

    pub fn is_empty(&self) -> bool {
        self.ordered.is_empty()
    }

    pub fn contains(&self, name: &str) -> bool {
        self.members.contains(name)
    }

    pub fn only(&mut self, name: impl Into<Arc<str>>) {
        self.set([name]);
    }

    pub fn toggle(&mut self, name: impl Into<Arc<str>>) {
        let name = name.into();
        self.awaited.clear();
        if self.members.remove(&name) {
            self.ordered.retain(|other| *other != name);
        } else {
            self.extend([name]);
        }
    }

    pub fn set(&mut self, names: impl IntoIterator<Item = impl Into<Arc<str>>>) {
        self.clear();
        self.extend(names);
    }

    pub fn extend(&mut self, names: impl IntoIterator<Item = impl Into<Arc<str>>>) {
        self.awaited.clear();
        self.ordered.extend(names.into_iter().map(Into::into).filter(|name| self.members.insert(name.clone())));
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&str) -> bool) {
        self.ordered.retain(|name| keep(name) || !self.members.remove(name));
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }
}

/// The entities that have these names, in the order of their names. Both are sorted, so many names are found by one
/// merge, which is far quicker than a search for each.
pub fn live_entities<'a>(world: &'a World, names: &BTreeSet<Arc<str>>) -> impl Iterator<Item = &'a LiveEntity> {
    let (merges, mut entities) = (names.len() * 16 > world.entities.len(), world.entities.iter().peekable());
    names.iter().filter_map(move |name| {
        if !merges {
            return world.entities.get(name);
        }
        while entities.next_if(|(other, _)| *other < name).is_some() {}
        entities.next_if(|(other, _)| *other == name).map(|(_, entity)| entity)
    })
}
