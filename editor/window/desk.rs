//! What every panel works with for one pass: the published state, the selection, and the way to the engine.

use super::engine::{Change, Link, Published};
use super::selection::Selection;
use halyard_runtime::scene::{Edit, Entity, fresh_name};
use std::collections::BTreeSet;
use std::sync::Arc;

pub struct Desk<'a> {
    pub state: &'a Published,
    pub selection: &'a mut Selection,
    /// Entities left out of the picture. They still take part in the run, and the file knows nothing of it.
    pub hidden: &'a mut BTreeSet<Arc<str>>,
    pub link: &'a mut Link,
}

impl<'a> Desk<'a> {
    /// Makes one undo step of `edits`, which apply whole or not at all.
    pub fn edit(&mut self, label: &str, edits: Vec<Edit>) {
        if !edits.is_empty() {
            self.link.change(Change::Edit { label: label.into(), edits, gesture: None });
        }
    }

    /// False in a replay.
    pub fn can_edit(&self) -> bool {
        self.state.replay_ticks.is_none()
    }

    /// As authored. A part of a prefab is found, and one that a script spawned is not.
    pub fn entity(&self, name: &str) -> Option<&'a Arc<Entity>> {
        let Published { document, frame, .. } = self.state;
        let part = || frame.world.parts.get(name).filter(|_| document.placer_of(name).is_some());
        document.entities.iter().find(|entity| entity.name == name).or_else(part)
    }

    /// `stem` if nothing has that name, or else the first free one of `stem 2`, `stem 3` and so on.
    pub fn free_name(&self, stem: &str) -> String {
        let authored = self.state.document.entities.iter().map(|entity| entity.name.as_str());
        let alike: BTreeSet<_> = authored.collect();
        // What is being added is selected before the engine has published it.
        let is_taken = |name: &str| {
            alike.contains(name) || self.state.frame.world.entities.contains_key(name) || self.selection.contains(name)
        };
        fresh_name(stem, &mut Default::default(), is_taken)
    }
}
