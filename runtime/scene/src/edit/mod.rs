//! Invertible edits: the only way that a scene changes, whether by a gizmo, a panel or a reloaded file.

mod clipboard;
mod diff;
mod removal;
mod renaming;

pub use clipboard::{IncludeConnections, Pasted, fresh_name, parse_excerpt};
pub use renaming::Renaming;

use crate::{Entity, Scene, Settings, is_under};
use glam::Vec3;
use halyard_core::Diagnostic;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    Insert {
        index: usize,
        entity: Arc<Entity>,
    },
    Remove {
        entity: String,
    },
    /// Replaces the entity of the same name.
    Replace(Arc<Entity>),
    /// Sets the transform, in the parent's space.
    Move {
        entity: String,
        position: Vec3,
        rotation: Vec3,
    },
    Settings(Box<Settings>),
    /// Also updates references to the entity.
    Rename {
        entity: String,
        to: String,
    },
    /// `index` is its place in the list afterwards.
    Reorder {
        entity: String,
        index: usize,
    },
}

impl Scene {
    /// Applies an edit whole and returns its inverse, or fails and changes nothing. Values are not validated.
    pub fn apply(&mut self, edit: Edit) -> Result<Edit, Diagnostic> {
        Ok(match edit {
            Edit::Insert { index, entity } => {
                let name = entity.name.clone();
                self.entities.insert(index.min(self.entities.len()), entity);
                Edit::Remove { entity: name }
            }
            Edit::Remove { entity } => {
                let index = self.index_of(&entity)?;
                Edit::Insert { index, entity: self.entities.remove(index) }
            }
            Edit::Replace(entity) => {
                let index = self.index_of(&entity.name)?;
                Edit::Replace(mem::replace(&mut self.entities[index], entity))
            }
            Edit::Move { entity, position, rotation } => {
                let index = self.index_of(&entity)?;
                let placed = Arc::make_mut(&mut self.entities[index]);
                let position = mem::replace(&mut placed.position, position);
                Edit::Move { entity, position, rotation: mem::replace(&mut placed.rotation, rotation) }
            }
            Edit::Settings(settings) => Edit::Settings(Box::new(mem::replace(&mut self.settings, *settings))),
            Edit::Rename { entity, to } => {
                self.rename(&entity, &to)?;
                Edit::Rename { entity: to, to: entity }
            }
            Edit::Reorder { entity, index } => {
                let from = self.index_of(&entity)?;
                let moved = self.entities.remove(from);
                self.entities.insert(index.min(self.entities.len()), moved);
                Edit::Reorder { entity, index: from }
            }
        })
    }

    fn rename(&mut self, from: &str, to: &str) -> Result<(), Diagnostic> {
        let index = self.index_of(from)?;
        if from == to {
            return Ok(());
        }
        if self.index_of(to).is_ok() {
            return Err(Diagnostic::error(format!("an entity is already named \"{to}\""), "choose another name"));
        }
        // A material is linked to the entity by name, so rename or pin it to keep the entity's appearance.
        let materials = &mut self.settings.materials;
        if self.entities[index].material.is_none() && materials.contains_key(from) {
            if materials.contains_key(to) || self.entities.iter().any(|other| other.material.as_deref() == Some(from)) {
                Arc::make_mut(&mut self.entities[index]).material = Some(from.into());
            } else if let Some(own) = materials.remove(from) {
                materials.insert(to.into(), own);
                let prefix = format!("materials.{from}.");
                for track in Arc::make_mut(&mut self.settings.tracks).iter_mut().filter(|it| it.entity.is_none()) {
                    if let Some(field) = track.field.strip_prefix(&prefix) {
                        track.field = format!("materials.{to}.{field}");
                    }
                }
            }
        }
        Arc::make_mut(&mut self.entities[index]).name = to.into();
        let has_parts = self.entities[index].has_parts();
        let own: BTreeSet<_> = self.entities.iter().map(|it| it.name.clone()).filter(|it| is_under(it, from)).collect();
        let follows = |name: &str| name == from || has_parts && is_under(name, from) && !own.contains(name);
        let renamed = |name: &str| follows(name).then(|| format!("{to}{}", &name[from.len()..]));
        self.settings.rename_tracks(renamed);
        for entity in &mut self.entities {
            let mut following = Entity::clone(entity);
            following.rename_references(renamed);
            if following != **entity {
                *entity = following.into();
            }
        }
        Ok(())
    }

    fn index_of(&self, name: &str) -> Result<usize, Diagnostic> {
        let found = self.entities.iter().position(|entity| entity.name == name);
        found.ok_or_else(|| Diagnostic::error(format!("there is no entity named \"{name}\""), "add it first"))
    }
}
