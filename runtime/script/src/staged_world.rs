//! The world with this tick's script writes applied so far.
//!
//! Each write queues a [`Command`] and is also recorded here, so later reads see it. A hook call works on a clone,
//! which replaces the original only if the call succeeds.

use super::costs::{self, Batch};
use super::host_state::HostState;
use super::keys::Keys;
use super::meter;
use super::poses::PendingPoses;
use glam::Vec3;
use halyard_physics::Command;
use halyard_physics::capacity::Demand;
use halyard_physics::{LiveEntity, Reading, World};
use halyard_scene as scene;
use halyard_scene::{Body, Entity, Pose, Settings, Wind};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Child names by parent name.
type Children = BTreeMap<String, BTreeSet<Arc<str>>>;

#[derive(Clone)]
pub struct StagedWorld {
    pub world: Arc<World>,
    pub wind: Wind,
    pub commands: Vec<Command>,
    pub keys: Arc<Keys>,
    pub plots: Vec<(Arc<str>, f32)>,
    /// The state of the script whose hook is running. `None` while loading.
    pub host_state: Option<HostState>,
    /// The scene's use of GPU buffers, computed on first use in a tick. An upper bound: removals are not subtracted.
    pub demand: Option<Arc<Demand>>,
    /// The metered work of the running script so far in this tick.
    pub work: u64,
    batch: Arc<Batch>,
    poses: PendingPoses,
    written: BTreeMap<(Arc<str>, &'static str), Reading>,
    /// Shared by all clones. Once set, a speculative run ahead of the GPU is invalid, so every use of a reading must
    /// set it.
    took_readings: Arc<AtomicBool>,
    /// Entities spawned in this tick, which have no simulated readings yet.
    just_spawned: BTreeSet<Arc<str>>,
    /// Built on first use in a tick, then kept up to date.
    children: Option<Arc<Children>>,
}

impl StagedWorld {
    pub fn new(world: Arc<World>) -> Self {
        let (commands, poses, written, took_readings, just_spawned, children, keys, plots) = Default::default();
        Self {
            wind: world.wind,
            world,
            commands,
            poses,
            written,
            took_readings,
            just_spawned,
            children,
            keys,
            plots,
            host_state: None,
            demand: None,
            work: 0,
            batch: Arc::default(),
        }
    }

    /// Records a command that a track has given, so that scripts read its effect. It is not queued, nor charged for.
    pub fn show_tracked(&mut self, command: &Command) {
        match command {
            Command::SetWind(wind) => self.wind = *wind,
            Command::SetSettings(settings) => Arc::make_mut(&mut self.world).settings = settings.clone(),
            Command::Update(spec) => {
                let live = Arc::make_mut(&mut self.world).entities.get_mut(spec.name.as_str());
                live.into_iter().for_each(|live| live.spec = spec.clone());
            }
            Command::Place { entity, position, rotation } => {
                let parent = self.world.entities[entity].spec.parent.as_deref();
                let parent = parent.filter(|name| self.world.entities.contains_key(*name)).map(|name| self.pose(name));
                let turned = |degrees: Vec3| match parent {
                    Some(parent) => scene::smallest_degrees(parent.rotation * scene::rotation_from_degrees(degrees)),
                    None => degrees,
                };
                let position = position.map(|local| parent.map_or(local, |parent| parent.transform_point(local)));
                self.set_pose(entity, position, rotation.map(turned));
            }
            _ => unreachable!("tracks give no other commands"),
        }
    }

    /// The metered cost of the clone that each call makes.
    pub fn clone_work(&self) -> u64 {
        (self.poses.len() + self.written.len() + self.just_spawned.len() + self.plots.len()) as u64 * costs::VISIT
    }

    pub fn push(&mut self, command: Command) {
        Arc::make_mut(&mut self.batch).charge(&command, &self.world);
        self.commands.push(command);
    }

    /// Copy-on-write. The first change in each call pays for a copy, since the original is kept in case the call fails.
    fn world_mut(&mut self) -> &mut World {
        if Arc::strong_count(&self.world) > 1 {
            meter::work_each(self.world.entities.len(), costs::REBUILD);
        }
        Arc::make_mut(&mut self.world)
    }

    pub fn set_settings(&mut self, settings: Arc<Settings>) {
        self.world_mut().settings = settings.clone();
        self.commands.pop_if(|last| matches!(last, Command::SetSettings(_)));
        self.push(Command::SetSettings(settings));
    }

    /// Replaces the spec of the entity with the same name.
    pub fn replace_spec(&mut self, spec: Arc<Entity>) {
        let Some((name, live)) = self.world.entities.get_key_value(spec.name.as_str()) else { return };
        if (&live.spec.parent, live.spec.body) != (&spec.parent, spec.body) {
            let (name, parent) = (name.clone(), live.spec.parent.clone());
            let subtree = self.subtree(name.clone());
            self.poses.resolve(&self.world, subtree);
            self.reparent(&name, parent.as_deref(), spec.parent.as_deref());
        }
        let world = self.world_mut();
        let Some(live) = world.entities.get_mut(spec.name.as_str()) else { return };
        let old = std::mem::replace(&mut live.spec, spec.clone());
        world.particles = (world.particles + spec.particles()).saturating_sub(old.particles());
        if old.collider.as_ref().map(|it| &it.shape) != spec.collider.as_ref().map(|it| &it.shape)
            || old.terrain != spec.terrain
        {
            Arc::make_mut(&mut world.collider_shapes).remove(spec.name.as_str());
        }
        self.commands.pop_if(|last| matches!(last, Command::Update(earlier) if earlier.name == spec.name));
        self.push(Command::Update(spec));
    }

    /// Starts the clip that a character's new spec names.
    pub fn play(&mut self, spec: Arc<Entity>, fade_seconds: f32) {
        self.world_mut().entities.get_mut(spec.name.as_str()).into_iter().for_each(|live| live.spec = spec.clone());
        self.push(Command::Play { entity: spec, fade_seconds });
    }

    pub fn reading(&self, entity: &Arc<str>, name: &str) -> Option<Reading> {
        self.took_readings.store(true, Ordering::Relaxed);
        let mut written = self.written.range((entity.clone(), "")..).take_while(|((other, _), _)| other == entity);
        let written = written.find(|((_, known), _)| *known == name).map(|(_, reading)| *reading);
        written.or_else(|| self.world.entities.get(entity)?.reading(name))
    }

    pub fn took_readings(&self) -> bool {
        self.took_readings.load(Ordering::Relaxed)
    }

    pub fn set_reading(&mut self, entity: Arc<str>, name: &'static str, reading: Reading) {
        self.written.insert((entity, name), reading);
    }

    pub fn is_just_spawned(&self, entity: &str) -> bool {
        self.just_spawned.contains(entity)
    }

    /// The name and mass of the dynamic body that the entity is, or is part of.
    pub fn dynamic_body_of(&self, entity: &str) -> Option<(Arc<str>, f32)> {
        self.self_and_ancestors(entity).find_map(|(name, live)| match live.spec.body {
            Body::Dynamic(body) => Some((name.clone(), body.mass)),
            Body::Fixed | Body::Kinematic => None,
        })
    }

    /// An entity, then its ancestors.
    pub fn self_and_ancestors(&self, entity: &str) -> impl Iterator<Item = (&Arc<str>, &LiveEntity)> {
        let entities = &self.world.entities;
        std::iter::successors(entities.get_key_value(entity), |(_, live)| {
            meter::work(costs::VISIT);
            entities.get_key_value(live.spec.parent.as_deref()?)
        })
    }

    /// Returns the new entity's name.
    pub fn spawn(&mut self, spec: Arc<Entity>) -> Arc<str> {
        let name: Arc<str> = spec.name.as_str().into();
        let parent = spec.parent.as_deref().map_or(Pose::IDENTITY, |parent| self.pose(parent));
        let mut readings = vec![("particles", Reading::Count(spec.particles() as u32))];
        if let Body::Dynamic(body) = spec.body {
            readings.extend([("velocity", Reading::Vector(body.velocity)), ("mass", Reading::Number(body.mass))]);
            readings.push(("angular_velocity", Reading::Vector(Vec3::ZERO)));
        }
        let world = self.world_mut();
        world.particles += spec.particles();
        let world_from_local = parent * spec.parent_from_local();
        world.entities.insert(name.clone(), LiveEntity { spec: spec.clone(), world_from_local, readings });
        self.poses.insert(name.clone(), world_from_local, None);
        self.just_spawned.insert(name.clone());
        self.reparent(&name, None, spec.parent.as_deref());
        self.push(Command::Spawn(spec));
        name
    }

    /// Removes an entity with all its descendants.
    pub fn remove(&mut self, entity: Arc<str>) {
        self.took_readings.store(true, Ordering::Relaxed);
        for entity in self.subtree(entity) {
            let world = self.world_mut();
            let Some(live) = world.entities.remove(&entity) else { continue };
            if let Some(Reading::Count(count)) = live.reading("particles") {
                world.particles = world.particles.saturating_sub(count.into());
            }
            Arc::make_mut(&mut world.collider_shapes).remove(&entity);
            self.reparent(&entity, live.spec.parent.as_deref(), None);
            self.poses.remove(&entity);
            let own = self.written.range((entity.clone(), "")..).take_while(|((other, _), _)| *other == entity);
            own.map(|(key, _)| key.clone()).collect::<Vec<_>>().iter().for_each(|key| _ = self.written.remove(key));
            self.push(Command::Remove { entity });
        }
    }

    /// An entity, then its descendants.
    fn subtree(&mut self, entity: Arc<str>) -> Vec<Arc<str>> {
        let children = self.children.get_or_insert_with(|| Arc::new(find_children(&self.world)));
        let (mut subtree, mut pending) = (Vec::new(), vec![entity]);
        while let Some(entity) = pending.pop() {
            pending.extend(children.get(&*entity).into_iter().flatten().cloned());
            subtree.push(entity);
            meter::work(costs::VISIT);
        }
        subtree
    }

    fn reparent(&mut self, entity: &Arc<str>, old: Option<&str>, new: Option<&str>) {
        let Some(children) = self.children.as_mut().filter(|_| old != new).map(Arc::make_mut) else { return };
        old.and_then(|old| children.get_mut(old)).map(|siblings| siblings.remove(entity));
        new.map(|new| children.entry(new.to_owned()).or_default().insert(entity.clone()));
    }

    pub fn pose(&self, entity: &str) -> Pose {
        self.poses.get(&self.world, entity).0
    }

    pub fn degrees(&self, entity: &str) -> Vec3 {
        let (Pose { rotation, .. }, written) = self.poses.get(&self.world, entity);
        written.unwrap_or_else(|| {
            let authored = self.world.entities[entity].spec.rotation;
            if scene::rotation_from_degrees(authored) == rotation {
                authored
            } else {
                scene::smallest_degrees(rotation)
            }
        })
    }

    /// Records a new position, rotation or both, and returns the resulting pose.
    pub fn set_pose(&mut self, entity: &Arc<str>, position: Option<Vec3>, degrees: Option<Vec3>) -> Pose {
        let (before, written) = self.poses.get(&self.world, entity);
        let rotation = degrees.map_or(before.rotation, scene::rotation_from_degrees);
        let after = Pose::from_parts(position.unwrap_or(before.translation), rotation);
        self.poses.record_move(entity, [before, after], degrees.or(written));
        after
    }
}

fn find_children(world: &World) -> Children {
    let mut children = Children::new();
    for (name, entity) in &world.entities {
        if let Some(parent) = &entity.spec.parent {
            children.entry(parent.clone()).or_default().insert(name.clone());
        }
    }
    children
}
