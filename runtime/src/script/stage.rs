//! The world as this tick's scripts have left it so far. Writes become commands, and are noted so that reads see them.

use super::keys::Keys;
use super::ledger::Ledger;
use crate::scene::{self, Body, End, Entity, Pose, Settings, Side, Wind};
use crate::sim::{LiveEntity, PinOrder, Reading, World};
use glam::{Quat, Vec3, vec3};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

/// What a script asks of the simulation. The entity exists, and every number is finite.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    SetWind(Wind),
    /// They are valid.
    SetSettings(Arc<Settings>),
    /// New fields for the entity of the same name. They are valid.
    Revise(Arc<Entity>),
    /// For the particle whose rest position is nearest to `spot`.
    Pin {
        entity: Arc<str>,
        spot: Vec3,
        order: PinOrder,
    },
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
    Cut {
        entity: Arc<str>,
        along: f32,
    },
    /// Cuts a cloth between two world points.
    CutAlong {
        entity: Arc<str>,
        line: [Vec3; 2],
    },
    /// Cuts a cloth where it passes through a triangle in the world.
    Slash {
        entity: Arc<str>,
        blade: [Vec3; 3],
    },
    Attach {
        entity: Arc<str>,
        side: Side,
        end: End,
    },
    Detach {
        entity: Arc<str>,
        side: Side,
    },
    SetRestLength {
        entity: Arc<str>,
        metres: f32,
    },
    /// An impulse at a world point, or else through the centre of mass.
    Strike {
        entity: Arc<str>,
        impulse: Vec3,
        point: Option<Vec3>,
    },
    SetVelocity {
        entity: Arc<str>,
        velocity: Vec3,
    },
    SetSpin {
        entity: Arc<str>,
        degrees: Vec3,
    },
    Blast {
        center: Vec3,
        radius: f32,
        strength: f32,
    },
    /// The entity is valid, and its name is free.
    Spawn(Arc<Entity>),
    Remove {
        entity: Arc<str>,
    },
}

type Followers = BTreeMap<String, Vec<Arc<str>>>;

#[derive(Clone)]
pub struct Stage {
    pub world: Arc<World>,
    pub wind: Wind,
    pub commands: Vec<Command>,
    pub keys: Arc<Keys>,
    pub plots: Vec<(Arc<str>, f32)>,
    /// That of the script whose hook is running.
    pub ledger: Option<Ledger>,
    /// With the angles as they were written, if they were, since many triples give one rotation.
    placed: BTreeMap<Arc<str>, (Pose, Option<Vec3>)>,
    written: BTreeMap<(Arc<str>, &'static str), Reading>,
    /// Spawned in this tick, and so not yet measured.
    newborn: BTreeSet<Arc<str>>,
    /// By parent, the children that go where it goes. Found at a tick's first move.
    followers: Arc<OnceLock<Followers>>,
}

impl Stage {
    pub fn new(world: Arc<World>) -> Self {
        let (commands, placed, written, newborn, followers, keys, plots) = Default::default();
        Self { wind: world.wind, world, commands, placed, written, newborn, followers, keys, plots, ledger: None }
    }

    pub fn settle(&mut self, settings: Arc<Settings>) {
        Arc::make_mut(&mut self.world).settings = settings.clone();
        self.commands.pop_if(|last| matches!(last, Command::SetSettings(_)));
        self.commands.push(Command::SetSettings(settings));
    }

    /// Gives new fields to the entity of the same name.
    pub fn revise(&mut self, spec: Arc<Entity>) {
        let world = Arc::make_mut(&mut self.world);
        let Some(live) = world.entities.get_mut(spec.name.as_str()) else { return };
        let old = std::mem::replace(&mut live.spec, spec.clone());
        world.particles = (world.particles + spec.particles()).saturating_sub(old.particles());
        if old.collider.as_ref().map(|it| &it.shape) != spec.collider.as_ref().map(|it| &it.shape)
            || old.terrain != spec.terrain
        {
            Arc::make_mut(&mut world.solids).remove(spec.name.as_str());
        }
        if (&old.parent, old.body) != (&spec.parent, spec.body) {
            self.followers = Arc::default();
        }
        self.commands.pop_if(|last| matches!(last, Command::Revise(earlier) if earlier.name == spec.name));
        self.commands.push(Command::Revise(spec));
    }

    pub fn reading(&self, entity: &Arc<str>, name: &str) -> Option<Reading> {
        let mut written = self.written.range((entity.clone(), "")..).take_while(|((other, _), _)| other == entity);
        let written = written.find(|((_, known), _)| *known == name).map(|(_, reading)| *reading);
        written.or_else(|| self.world.entities.get(entity)?.reading(name))
    }

    pub fn write(&mut self, entity: Arc<str>, name: &'static str, reading: Reading) {
        self.written.insert((entity, name), reading);
    }

    pub fn is_newborn(&self, entity: &str) -> bool {
        self.newborn.contains(entity)
    }

    /// The dynamic body that an entity is, or is a part of, and its mass.
    pub fn host(&self, entity: &str) -> Option<(Arc<str>, f32)> {
        self.lineage(entity).find_map(|(name, live)| match live.spec.body {
            Body::Dynamic(body) => Some((name.clone(), body.mass)),
            Body::Fixed | Body::Kinematic => None,
        })
    }

    /// An entity, then its ancestors.
    pub fn lineage(&self, entity: &str) -> impl Iterator<Item = (&Arc<str>, &LiveEntity)> {
        let entities = &self.world.entities;
        std::iter::successors(entities.get_key_value(entity), |(_, live)| {
            entities.get_key_value(live.spec.parent.as_deref()?)
        })
    }

    /// Returns its name.
    pub fn spawn(&mut self, spec: Arc<Entity>) -> Arc<str> {
        let name: Arc<str> = spec.name.as_str().into();
        let parent = spec.parent.as_deref().map_or(Pose::IDENTITY, |parent| self.pose(parent));
        let mut readings = vec![("particles", Reading::Count(spec.particles() as u32))];
        if let Body::Dynamic(body) = spec.body {
            readings.extend([("velocity", Reading::Vector(body.velocity)), ("mass", Reading::Number(body.mass))]);
            readings.push(("angular_velocity", Reading::Vector(Vec3::ZERO)));
        }
        let world = Arc::make_mut(&mut self.world);
        world.particles += spec.particles();
        let live = LiveEntity { spec: spec.clone(), world_from_local: parent * spec.parent_from_local(), readings };
        world.entities.insert(name.clone(), live);
        self.newborn.insert(name.clone());
        self.followers = Arc::default();
        self.commands.push(Command::Spawn(spec));
        name
    }

    /// Removes an entity with all its descendants.
    pub fn remove(&mut self, entity: Arc<str>) {
        let mut doomed = vec![entity];
        while let Some(entity) = doomed.pop() {
            let world = Arc::make_mut(&mut self.world);
            if let Some(Reading::Count(count)) = world.entities.remove(&entity).and_then(|e| e.reading("particles")) {
                world.particles = world.particles.saturating_sub(count.into());
            }
            let children = world.entities.iter().filter(|(_, live)| live.spec.parent.as_deref() == Some(&entity));
            doomed.extend(children.map(|(name, _)| name.clone()));
            Arc::make_mut(&mut world.solids).remove(&entity);
            self.placed.remove(&entity);
            self.written.retain(|(name, _), _| *name != entity);
            self.commands.push(Command::Remove { entity });
        }
        self.followers = Arc::default();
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
