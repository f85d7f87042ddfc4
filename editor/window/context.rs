//! What every panel works with during one egui pass: the engine's state, the selection, and the handle for commands.

use super::engine::{Change, EngineHandle, EngineState};
use super::selection::{Selection, live_entities};
use halyard_runtime::physics::LiveEntity;
use halyard_runtime::scene::{Edit, Entity, Renaming, Scene, fresh_name};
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
        self.edit_in_gesture(label, edits, None);
    }

    /// As [`Self::edit`], but the edits of one gesture share an undo step.
    pub fn edit_in_gesture(&mut self, label: &str, edits: Vec<Edit>, gesture: Option<u64>) {
        if edits.is_empty() {
            return;
        }
        let replaced = |edit: &Edit| match edit {
            Edit::Replace(entity) => self.written_entity(&entity.name),
            _ => None,
        };
        let settings = self.state.document.scene.settings.clone();
        let base = Some(Arc::new(Scene { settings, entities: edits.iter().filter_map(replaced).collect() }));
        self.engine.change(Change::Edit { label: label.into(), edits, gesture, base });
    }

    /// False in a replay.
    pub fn can_edit(&self) -> bool {
        self.state.replay.ticks.is_none()
    }

    /// The authored entity. Finds the parts of prefabs and characters, but not entities that a script spawned.
    pub fn entity(&self, name: &str) -> Option<&'a Arc<Entity>> {
        let document = &self.state.document;
        let authored = |name: &str| document.index.find(&document.scene, name);
        let is_instance = |(end, _)| authored(&name[..end]).is_some_and(|it| it.has_parts());
        let part = || self.state.frame.world.parts.get(name).filter(|_| name.match_indices('/').any(is_instance));
        authored(name).or_else(part)
    }

    /// As [`Self::entity`], with a part's files named as the scene would write them.
    pub fn written_entity(&self, name: &str) -> Option<Arc<Entity>> {
        let (document, mut entity) = (&self.state.document, self.entity(name)?.clone());
        if document.index.find(&document.scene, name).is_none() {
            Renaming::to_paths().entity(&mut entity);
        }
        Some(entity)
    }

    /// The selected entities as they are simulated, in the order of their names.
    pub fn selected(&self) -> impl Iterator<Item = &'a LiveEntity> {
        live_entities(&self.state.frame.world, self.selection.members())
    }

    /// `stem` if nothing has that name, or else the first free one of `stem 2`, `stem 3` and so on.
    pub fn free_name(&self, stem: &str) -> String {
        // A new entity is selected before the engine has published it.
        let is_taken = |name: &str| {
            self.entity(name).is_some()
                || self.state.frame.world.entities.contains_key(name)
                || self.selection.contains(name)
        };
        fresh_name(stem, &mut Default::default(), is_taken)
    }
}
