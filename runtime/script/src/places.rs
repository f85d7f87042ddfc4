//! Where this tick's scripts have put entities. What is under a moved one is worked out only when it is asked for, so
//! a move costs the same however much it carries.

use super::{costs, meter};
use glam::Vec3;
use halyard_physics::{LiveEntity, World};
use halyard_scene::Pose;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Copy)]
struct Place {
    /// Moves up to this one are already in the pose.
    turn: usize,
    pose: Pose,
    /// As they were written, if they were, since many triples give one rotation.
    degrees: Option<Vec3>,
}

#[derive(Clone, Default)]
pub struct Places {
    places: BTreeMap<Arc<str>, Place>,
    /// By entity, each of its moves: its turn, and the poses before and after.
    moves: BTreeMap<Arc<str>, Vec<(usize, [Pose; 2])>>,
    turn: usize,
}

impl Places {
    /// How many places and moves it holds, at most.
    pub fn len(&self) -> usize {
        self.places.len() + self.turn
    }

    /// An entity's world pose, with its angles if they were written and nothing has carried it since.
    pub fn of(&self, world: &World, entity: &str) -> (Pose, Option<Vec3>) {
        let live = &world.entities[entity];
        let own = self.places.get(entity).copied();
        let Place { turn, pose, degrees } =
            own.unwrap_or(Place { turn: 0, pose: live.world_from_local, degrees: None });
        if turn == self.turn {
            return (pose, degrees);
        }
        let mut carrying = Vec::new();
        let mut above = leader(world, live);
        while let Some((name, live)) = above {
            let moves = self.moves.get(name).map_or(&[][..], Vec::as_slice);
            carrying.extend(&moves[moves.partition_point(|(made, _)| *made <= turn)..]);
            above = leader(world, live);
            meter::work(costs::VISIT);
        }
        meter::work_each(carrying.len(), costs::VISIT);
        carrying.sort_unstable_by_key(|(made, _): &&(usize, [Pose; 2])| *made);
        let carried = carrying.iter().fold(pose, |pose, (_, [before, after])| *after * (before.inverse() * pose));
        (carried, degrees.filter(|_| carrying.is_empty()))
    }

    /// Moves an entity, with all that follows it.
    pub fn shift(&mut self, entity: &Arc<str>, [before, after]: [Pose; 2], degrees: Option<Vec3>) {
        self.turn += 1;
        self.moves.entry(entity.clone()).or_default().push((self.turn, [before, after]));
        self.note(entity.clone(), after, degrees);
    }

    /// Says where one entity is after all the moves so far.
    pub fn note(&mut self, entity: Arc<str>, pose: Pose, degrees: Option<Vec3>) {
        self.places.insert(entity, Place { turn: self.turn, pose, degrees });
    }

    /// Works out where entities are, before they come to follow something else.
    pub fn settle(&mut self, world: &World, entities: Vec<Arc<str>>) {
        for entity in entities {
            let (pose, degrees) = self.of(world, &entity);
            self.note(entity, pose, degrees);
        }
    }

    pub fn forget(&mut self, entity: &str) {
        self.places.remove(entity);
        self.moves.remove(entity);
    }
}

/// The parent, if the entity goes where that goes.
fn leader<'a>(world: &'a World, live: &LiveEntity) -> Option<(&'a Arc<str>, &'a LiveEntity)> {
    let parent = live.spec.parent.as_deref().filter(|_| !live.spec.is_dynamic())?;
    world.entities.get_key_value(parent)
}
