//! The world poses that scripts have set in this tick.
//!
//! Descendants of a moved entity are resolved lazily, by replaying their ancestors' moves, so the cost of a move does
//! not depend on the size of the subtree.

use super::{costs, meter};
use glam::Vec3;
use halyard_physics::{LiveEntity, World};
use halyard_scene::Pose;
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Copy)]
struct PoseEntry {
    /// The pose includes all moves up to this sequence number.
    sequence: usize,
    pose: Pose,
    /// The Euler angles as the script wrote them, kept because many triples give the same rotation.
    degrees: Option<Vec3>,
}

#[derive(Clone, Default)]
pub struct PendingPoses {
    poses: BTreeMap<Arc<str>, PoseEntry>,
    /// Each entity's moves: the sequence number, and the poses before and after.
    moves: BTreeMap<Arc<str>, Vec<(usize, [Pose; 2])>>,
    sequence: usize,
}

impl PendingPoses {
    /// An upper bound on the number of stored poses and moves.
    pub fn len(&self) -> usize {
        self.poses.len() + self.sequence
    }

    /// An entity's world pose, with its Euler angles if a script set them and no ancestor has moved since.
    pub fn get(&self, world: &World, entity: &str) -> (Pose, Option<Vec3>) {
        let live = &world.entities[entity];
        let own = self.poses.get(entity).copied();
        let PoseEntry { sequence, pose, degrees } =
            own.unwrap_or(PoseEntry { sequence: 0, pose: live.world_from_local, degrees: None });
        if sequence == self.sequence {
            return (pose, degrees);
        }
        let mut ancestor_moves = Vec::new();
        let mut ancestor = followed_parent(world, live);
        while let Some((name, live)) = ancestor {
            let moves = self.moves.get(name).map_or(&[][..], Vec::as_slice);
            ancestor_moves.extend(&moves[moves.partition_point(|(number, _)| *number <= sequence)..]);
            ancestor = followed_parent(world, live);
            meter::work(costs::VISIT);
        }
        meter::work_each(ancestor_moves.len(), costs::VISIT);
        ancestor_moves.sort_unstable_by_key(|(number, _): &&(usize, [Pose; 2])| *number);
        let moved = ancestor_moves.iter().fold(pose, |pose, (_, [before, after])| *after * (before.inverse() * pose));
        (moved, degrees.filter(|_| ancestor_moves.is_empty()))
    }

    /// Moves an entity, and implicitly the descendants that follow it.
    pub fn record_move(&mut self, entity: &Arc<str>, [before, after]: [Pose; 2], degrees: Option<Vec3>) {
        self.sequence += 1;
        self.moves.entry(entity.clone()).or_default().push((self.sequence, [before, after]));
        self.insert(entity.clone(), after, degrees);
    }

    /// Stores one entity's pose as of all moves so far.
    pub fn insert(&mut self, entity: Arc<str>, pose: Pose, degrees: Option<Vec3>) {
        self.poses.insert(entity, PoseEntry { sequence: self.sequence, pose, degrees });
    }

    /// Resolves and stores the poses of `entities`. Call it before their ancestry changes.
    pub fn resolve(&mut self, world: &World, entities: Vec<Arc<str>>) {
        for entity in entities {
            let (pose, degrees) = self.get(world, &entity);
            self.insert(entity, pose, degrees);
        }
    }

    pub fn remove(&mut self, entity: &str) {
        self.poses.remove(entity);
        self.moves.remove(entity);
    }
}

/// The parent, unless the entity is a dynamic body, which does not follow its parent.
fn followed_parent<'a>(world: &'a World, live: &LiveEntity) -> Option<(&'a Arc<str>, &'a LiveEntity)> {
    let parent = live.spec.parent.as_deref().filter(|_| !live.spec.is_dynamic())?;
    world.entities.get_key_value(parent)
}
