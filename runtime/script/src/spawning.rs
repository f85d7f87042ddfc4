//! `world.spawn` and `remove`. A map is put into a scene file's words, so that one reader and one set of rules serve both.

use super::errors::{Fallible, refuse, type_of};
use super::stage::Stage;
use super::world::{EntityHandle, WorldHandle, find, on_stage};
use super::{costs, meter};
use glam::DVec3;
use halyard_core::{Diagnostic, names};
use halyard_physics::capacity;
use halyard_physics::capacity::Demand;
use halyard_scene as scene;
use halyard_scene::Entity;
use halyard_scene::assets;
use rhai::{Array, Dynamic, Engine, Map};
use std::sync::Arc;

/// The fields whose value is one of several choices, such as `Fixed` or `Box(...)`.
const CHOICES: [&str; 5] = ["body", "shape", "kind", "pinning", "up"];

/// Scripts may add to a scene in every tick, so the total needs a bound of its own.
const MAX_ENTITIES: usize = 100_000;

pub fn register(engine: &mut Engine) {
    engine
        .register_fn("spawn", |_: WorldHandle, text: &str| spawn(text))
        .register_fn("spawn", |_: WorldHandle, fields: Map| {
            spawn(&fields_text(&super::values::without_handles(fields.into())?.cast())?)
        })
        .register_fn("remove", |entity: EntityHandle| {
            on_stage(|stage| {
                find(stage, &entity.0)?;
                stage.remove(entity.0);
                Ok(()) as Fallible<()>
            })
        });
}

fn spawn(text: &str) -> Fallible<EntityHandle> {
    meter::work_each(text.len(), meter::OPERATION);
    meter::check()?;
    let spawned = scene::parse_entity(text)
        .and_then(|entity| on_stage(|stage| admit(stage, entity).map(|entity| EntityHandle(stage.spawn(entity)))));
    spawned.or_else(|problem| refuse(problem.cause, problem.remedy))
}

fn admit(stage: &mut Stage, mut entity: Entity) -> Result<Arc<Entity>, Diagnostic> {
    let world = &stage.world;
    if world.entities.len() >= MAX_ENTITIES {
        let cause = format!("the scene is at the limit of {MAX_ENTITIES} entities for `spawn`");
        return Err(Diagnostic::error(cause, "remove some first"));
    }
    meter::check_name(&entity.name)?;
    if entity.name.is_empty() {
        let numbers = (world.entities.len()..).inspect(|_| meter::work(costs::VISIT));
        let mut names = numbers.map(|number| format!("spawned {}.{number}", world.tick));
        entity.name = names.find(|name| !world.entities.contains_key(name.as_str())).unwrap_or_default();
    }
    if world.entities.contains_key(entity.name.as_str()) {
        let cause = format!("there is already an entity named \"{}\"", entity.name);
        return Err(Diagnostic::error(cause, "give it another name or none, or remove the other first"));
    }
    vet(stage, entity, None)
}

/// Holds an entity to the scene's rules and limits, and loads its meshes. It may take the place of an `old` one.
pub fn vet(stage: &mut Stage, mut entity: Entity, old: Option<&Entity>) -> Result<Arc<Entity>, Diagnostic> {
    entity.material = entity.material.map(|written| names::material("", &written));
    let world = &stage.world;
    let check = |entity: &Arc<Entity>| {
        costs::settings(&world.settings);
        let known = |name: &str| Some(&world.entities.get(name)?.spec).inspect(|_| meter::work(costs::REBUILD));
        let others = world.entities.values().map(|live| &live.spec).filter(|other| other.name != entity.name);
        // Only a refusal goes through them.
        let others = others.inspect(|other| costs::entity(other));
        // One that is already running has placed its prefab.
        let placed =
            old.and(entity.prefab.as_ref()).map(|_| Arc::new(Entity { prefab: None, ..Entity::clone(entity) }));
        scene::check_newcomer(placed.as_ref().unwrap_or(entity), &world.settings, known, others)
    };
    let mut entity = Arc::new(entity);
    check(&entity)?;
    if entity.meshes().next().is_some() && old.is_none_or(|old| !old.meshes().eq(entity.meshes())) {
        let loaded = scene::load_entity(&entity, world.settings.particle_budget, &mut assets::reader(&world.assets));
        entity = loaded.map_err(|refusal| refusal.problem)?;
        costs::meshes(&entity);
        check(&entity)?;
    }
    let added = entity.particles().saturating_sub(old.map_or(0, Entity::particles));
    let (particles, budget) = (world.particles.saturating_add(added), u64::from(world.settings.particle_budget));
    if added > 0 && particles > budget {
        let cause = format!(
            "\"{}\" brings the scene to {particles} particles, past its `particle_budget` of {budget}",
            entity.name
        );
        return Err(Diagnostic::error(cause, "make it coarser, or remove something first, or raise `particle_budget`"));
    }
    if !Demand::of([&*entity]).is_same_as(&Demand::of(old)) {
        find_room(stage, &entity)?;
    }
    Ok(entity)
}

/// In the GPU's buffers, for an entity that takes the place of any of its name.
fn find_room(stage: &mut Stage, entity: &Arc<Entity>) -> Result<(), Diagnostic> {
    let Some(capacity) = &stage.world.capacity else { return Ok(()) };
    let others = stage.world.entities.values().map(|live| &live.spec).filter(|other| other.name != entity.name);
    let demand = Arc::make_mut(stage.demand.get_or_insert_with(|| Demand::of(others.clone().map(|it| &**it)).into()));
    demand.add(entity);
    if demand.surely_fits(capacity.particles) {
        return Ok(());
    }
    stage.demand = None;
    capacity::check(others.chain([entity]), capacity)
}

fn fields_text(fields: &Map) -> Fallible<String> {
    let written = fields.iter().filter(|(_, value)| !value.is_unit()).map(|(field, value)| {
        let text = if CHOICES.contains(&field.as_str()) { choice_text(field, value) } else { value_text(field, value) };
        Ok(format!("{}: {}", word(field)?, text?))
    });
    Ok(format!("({})", written.collect::<Fallible<Vec<_>>>()?.join(", ")))
}

fn choice_text(field: &str, value: &Dynamic) -> Fallible<String> {
    if value.is_string() {
        return word(&value.to_string()).map(str::to_owned);
    }
    if let Some(map) = value.read_lock::<Map>().filter(|map| map.len() == 1)
        && let Some((choice, fields)) = map.first_key_value()
        && let Some(fields) = fields.read_lock::<Map>()
    {
        return Ok(format!("{}{}", word(choice)?, fields_text(&fields)?));
    }
    let remedy = "write it as in `body: \"Kinematic\"` or `body: #{ Dynamic: #{ mass: 2 } }`";
    refuse(format!("`{field}` takes one of its choices"), remedy)
}

fn value_text(field: &str, value: &Dynamic) -> Fallible<String> {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    Ok(if let Some(fields) = value.read_lock::<Map>() {
        fields_text(&fields)?
    } else if let Some(items) = value.read_lock::<Array>() {
        format!("[{}]", items.iter().map(|item| value_text(field, item)).collect::<Fallible<Vec<_>>>()?.join(", "))
    } else if let Some(vector) = value.read_lock::<DVec3>() {
        format!("({:?}, {:?}, {:?})", vector.x, vector.y, vector.z)
    } else if let Ok(number) = value.as_float() {
        format!("{:?}", super::maths::finite(number, &format!("`{field}`"))?)
    } else if value.is_string() {
        quoted(&value.to_string())
    } else if value.is_int() || value.is_bool() {
        value.to_string()
    } else {
        let remedy = "use numbers, text, vectors, entities, arrays and maps";
        return refuse(format!("`{field}` cannot be {}", type_of(value)), remedy);
    })
}

/// Anything but a plain word could be read as more of the entity.
fn word(text: &str) -> Fallible<&str> {
    if text.starts_with(char::is_alphabetic) && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
        return Ok(text);
    }
    refuse(format!("\"{text}\" is no field or choice of an entity"), "use the words of a scene file")
}
