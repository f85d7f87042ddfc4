//! What every panel works with during one egui pass: the engine's state, the selection, and the handle for commands.

use super::engine::{Change, EngineHandle, EngineState};
use super::selection::Selection;
use halyard_runtime::scene::{Edit, Entity, fresh_name};
use std::collections::BTreeSet;
use std::sync::Arc;

pub struct EditorContext<'a> {
    pub state: &'a EngineState,
    pub selection: &'a mut Selection,
    /// Entities that are not drawn. They are still simulated, and hiding is not saved.
    pub hidden: &'a mut BTreeSet<Arc<str>>,
    pub engine: &'a mut EngineHandle,
}

impl<'a> EditorContext<'a> {
    /// Makes one undo step of `edits`, which apply whole or not at all.
    pub fn edit(&mut self, label: &str, edits: Vec<Edit>) {
        if !edits.is_empty() {
            self.engine.change(Change::Edit { label: label.into(), edits, gesture: None });
        }
    }

    /// False in a replay.
    pub fn can_edit(&self) -> bool {
        self.state.replay.ticks.is_none()
    }

    /// The authored entity. Finds prefab parts, but not entities that a script spawned.
    pub fn entity(&self, name: &str) -> Option<&'a Arc<Entity>> {
        let (document, frame) = (&self.state.document.scene, &self.state.frame);
        let part = || frame.world.parts.get(name).filter(|_| document.instance_containing(name).is_some());
        document.entities.iter().find(|entity| entity.name == name).or_else(part)
    }

    /// `stem` if nothing has that name, or else the first free one of `stem 2`, `stem 3` and so on.
    pub fn free_name(&self, stem: &str) -> String {
        let authored = self.state.document.scene.entities.iter().map(|entity| entity.name.as_str());
        let authored: BTreeSet<_> = authored.collect();
        // A new entity is selected before the engine has published it.
        let is_taken = |name: &str| {
            authored.contains(name)
                || self.state.frame.world.entities.contains_key(name)
                || self.selection.contains(name)
        };
        fresh_name(stem, &mut Default::default(), is_taken)
    }
}
