//! Renames live entities, which keep their motion, their damage and all that is attached to them.

use super::State;
use super::document::Document;
use crate::hierarchy::{Changes, NewNames};
use std::sync::Arc;

impl State {
    /// `renamed` is the document with nothing but renames applied, so its entities are in the same order.
    pub(super) fn rename(&mut self, renamed: Document) {
        let pairs = self.document.entities().iter().zip(renamed.entities()).filter(|(old, new)| old.name != new.name);
        let names = NewNames(pairs.map(|(old, new)| (old.name.as_str().into(), new.name.as_str().into())).collect());
        // What a script has spawned under one of the new names is replaced, as by any new entity.
        let is_spawned = |name: &&Arc<str>| self.hierarchy.find(name).is_some() && !names.0.contains_key(*name);
        let replaced: Changes = names.0.values().filter(is_spawned).map(|name| (name.clone(), None)).collect();
        self.change_entities(&replaced);

        let mut settings = renamed.merge_settings(&self.document, &self.world.settings);
        settings.rename_tracks(|name| names.get(name));
        self.set_settings(settings.into());
        self.hierarchy.rename(&names, renamed.entities());
        self.document = renamed;
        self.characters.rename(&names);
        self.rigid.rename(&names);
        self.joints.rename(&self.hierarchy);
        self.ropes.rename(&names, &self.hierarchy);
        self.deformables.rename(&names, &self.hierarchy);
        self.grab.iter_mut().for_each(|grab| names.apply(&mut grab.entity));
        for event in &mut self.events.events {
            event.entity = names.get(&event.entity).unwrap_or_else(|| event.entity.clone());
        }
        // Any change sorts the nodes by their new names, and has each system renumber its own.
        let first = self.hierarchy.nodes.first().map(|node| (node.name.clone(), Some(node.spec.clone())));
        self.change_entities(&first.into_iter().collect());
    }
}
