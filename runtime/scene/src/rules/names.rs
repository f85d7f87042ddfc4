//! Resolves references between entities, and finds parent cycles.

use crate::collider_names;
use crate::validator::Validator;
use crate::{Entity, Scene, names_remedy};
use halyard_core::diagnostic::{closest, shortened};
use std::collections::{BTreeMap, BTreeSet};

pub struct Names<'a> {
    pub scene: &'a Scene,
    /// The first entity of each name.
    pub indices: BTreeMap<&'a str, usize>,
    /// Prefab instances that are not yet expanded.
    pub instances: BTreeSet<&'a str>,
}

impl<'a> Names<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let mut indices = BTreeMap::new();
        for (index, entity) in scene.entities.iter().enumerate() {
            indices.entry(entity.name.as_str()).or_insert(index);
        }
        Self { scene, indices, instances: BTreeSet::new() }
    }

    pub fn get(&self, name: &str) -> Option<&Entity> {
        self.indices.get(name).map(|&index| &*self.scene.entities[index])
    }

    /// Reports a name that no entity has.
    pub fn find(&self, check: &mut Validator, name: &str) -> Option<&Entity> {
        let found = self.get(name);
        if found.is_none() && !name.match_indices('/').any(|(at, _)| self.instances.contains(&name[..at])) {
            let character = |(at, _)| Some((at, self.get(&name[..at])?.character.as_ref()?));
            match name.rmatch_indices('/').find_map(character) {
                Some((at, character)) => {
                    let (owner, joint) = (shortened(&name[..at]), &name[at + 1..]);
                    let joints =
                        character.model().nodes.iter().map(|node| node.name.as_str()).filter(|it| *it != joint);
                    let cause = format!("\"{owner}\" has no joint or node named \"{}\"", shortened(joint));
                    check.report(cause, names_remedy(joint, joints));
                }
                // Its joints are not known yet.
                None if let Some(owner) =
                    self.instances.iter().find(|it| self.get(it).is_some_and(|it| it.character.is_some()))
                    && !name.contains('/')
                    && closest(&shortened(name), self.indices.keys().copied()).is_none() =>
                {
                    let (owner, name) = (shortened(owner), shortened(name));
                    let remedy = format!("add that entity to the scene. If it is a joint, write \"{owner}/{name}\"");
                    check.report(format!("there is no entity named \"{name}\""), remedy);
                }
                None => check.unknown("entity", name, self.indices.keys().copied()),
            }
        }
        found
    }

    /// Checks a `colliders` field.
    pub fn colliders(&self, check: &mut Validator, listed: Option<&[String]>) {
        check.each("colliders", listed.unwrap_or_default(), |check, name| {
            let has_parts_that_collide =
                || self.scene.entities.iter().any(|part| collider_names(&part.name).skip(1).any(|owner| owner == name));
            if self.find(check, name).is_some_and(|entity| !entity.collides() && !has_parts_that_collide()) {
                let cause = format!("\"{}\" has no collider, cloth, soft body or rope", shortened(name));
                check.report(cause, "give it one, or take it off this list");
            }
        });
    }

    /// One member of each cycle of parents. Every entity is walked through once.
    pub fn cycles(&self) -> BTreeSet<usize> {
        let entities = &self.scene.entities;
        let mut reached_from = vec![None; entities.len()];
        let mut members = BTreeSet::new();
        for start in 0..entities.len() {
            let mut next = Some(start);
            while let Some(index) = next.filter(|&index| reached_from[index].is_none()) {
                reached_from[index] = Some(start);
                next = entities[index].parent.as_deref().and_then(|parent| self.indices.get(parent).copied());
            }
            members.extend(next.filter(|&index| reached_from[index] == Some(start)));
        }
        members
    }
}
