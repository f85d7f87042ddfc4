//! The world as this tick's scripts have left it so far. Writes become commands, and are noted so that reads see them.

use crate::scene::{self, Body, Pose, Wind};
use crate::sim::World;
use glam::{Quat, Vec3, vec3};
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

/// What a script asks of the simulation. The entity exists, and every number is finite.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    SetWind(Wind),
    /// Goes there through the tick, and drags what is pinned to it.
    Move {
        entity: Arc<str>,
        world_from_local: Pose,
    },
    /// Jumps there, and carries what hangs from it alone.
    Teleport {
        entity: Arc<str>,
        world_from_local: Pose,
    },
    ReleasePins {
        entity: Arc<str>,
    },
    Reset {
        entity: Arc<str>,
    },
}

type Followers = BTreeMap<String, Vec<Arc<str>>>;

#[derive(Clone)]
pub struct Stage {
    pub world: Arc<World>,
    pub wind: Wind,
    pub commands: Vec<Command>,
    /// With the angles as they were written, if they were, since many triples give one rotation.
    placed: BTreeMap<Arc<str>, (Pose, Option<Vec3>)>,
    /// By parent, the children that go where it goes. Found at a tick's first move.
    followers: Arc<OnceLock<Followers>>,
}

impl Stage {
    pub fn new(world: Arc<World>) -> Self {
        Self { wind: world.wind, world, commands: Vec::new(), placed: BTreeMap::new(), followers: Arc::default() }
    }

    pub fn pose(&self, entity: &str) -> Pose {
        self.placed.get(entity).map_or_else(|| self.world.entities[entity].world_from_local, |(pose, _)| *pose)
    }

    pub fn degrees(&self, entity: &str) -> Vec3 {
        self.written_degrees(entity).unwrap_or_else(|| {
            let (rotation, authored) = (self.pose(entity).rotation, self.world.entities[entity].spec.rotation);
            if scene::rotation_from_degrees(authored) == rotation { authored } else { plainest_degrees(rotation) }
        })
    }

    fn written_degrees(&self, entity: &str) -> Option<Vec3> {
        self.placed.get(entity)?.1
    }

    /// Notes a new position or rotation, and returns the whole pose.
    pub fn place(&mut self, entity: &Arc<str>, position: Option<Vec3>, degrees: Option<Vec3>) -> Pose {
        let before = self.pose(entity);
        let rotation = degrees.map_or(before.rotation, scene::rotation_from_degrees);
        let after = Pose::from_parts(position.unwrap_or(before.translation), rotation);
        self.placed.insert(entity.clone(), (after, degrees.or(self.written_degrees(entity))));

        let followers = self.followers.clone();
        let followers = followers.get_or_init(|| find_followers(&self.world));
        let mut parents = vec![entity];
        while let Some(parent) = parents.pop() {
            for child in followers.get(&**parent).into_iter().flatten() {
                self.placed.insert(child.clone(), (after * (before.inverse() * self.pose(child)), None));
                parents.push(child);
            }
        }
        after
    }
}

fn find_followers(world: &World) -> Followers {
    let mut followers = Followers::new();
    for (name, entity) in &world.entities {
        if let (Some(parent), Body::Fixed | Body::Kinematic) = (&entity.spec.parent, entity.spec.body) {
            followers.entry(parent.clone()).or_default().push(name.clone());
        }
    }
    followers
}

/// Of the two triples of angles that give `rotation`, the smaller. So a turn about Y reads (0, 120, 0) and not
/// (180, 60, 180), and `rotation.y += 1` keeps turning past a right angle.
pub fn plainest_degrees(rotation: Quat) -> Vec3 {
    let first = scene::degrees_from_rotation(rotation);
    let opposite = |angle: f32| if angle > 0.0 { angle - 180.0 } else { angle + 180.0 };
    let second = vec3(opposite(first.x), -opposite(first.y), opposite(first.z));
    // Adding zero clears a negative zero.
    Vec3::ZERO + if second.abs().element_sum() < first.abs().element_sum() { second } else { first }
}
