//! Checks entities that scripts spawn or change against the scene's rules, the particle budget and the GPU's capacity.

use super::staged_world::StagedWorld;
use super::{costs, meter};
use halyard_core::{Diagnostic, names};
use halyard_physics::capacity;
use halyard_physics::capacity::Demand;
use halyard_scene as scene;
use halyard_scene::Entity;
use halyard_scene::assets;
use std::sync::Arc;

/// Scripts can spawn in every tick, so the total needs its own limit.
const MAX_ENTITIES: usize = 100_000;

/// Validates a new entity, and gives it a unique name if it has none.
pub fn validate_spawn(staged: &mut StagedWorld, mut entity: Entity) -> Result<Arc<Entity>, Diagnostic> {
    let world = &staged.world;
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
    validate_entity(staged, entity, None)
}

/// Checks an entity against the scene's rules and limits, and loads its meshes. `old` is the entity that it replaces.
pub fn validate_entity(
    staged: &mut StagedWorld,
    mut entity: Entity,
    old: Option<&Entity>,
) -> Result<Arc<Entity>, Diagnostic> {
    entity.material = entity.material.map(|written| names::material("", &written));
    let world = &staged.world;
    let check = |entity: &Arc<Entity>| {
        costs::settings(&world.settings);
        let known = |name: &str| Some(&world.entities.get(name)?.spec).inspect(|_| meter::work(costs::REBUILD));
        let others = world.entities.values().map(|live| &live.spec).filter(|other| other.name != entity.name);
        // Charged lazily: the other entities are visited only to word an error.
        let others = others.inspect(|other| costs::entity(other));
        // A running entity's prefab has already been instantiated.
        let placed =
            old.and(entity.prefab.as_ref()).map(|_| Arc::new(Entity { prefab: None, ..Entity::clone(entity) }));
        scene::validate_spawn(placed.as_ref().unwrap_or(entity), &world.settings, known, others)
    };
    let mut entity = Arc::new(entity);
    check(&entity)?;
    if entity.meshes().next().is_some() && old.is_none_or(|old| !old.meshes().eq(entity.meshes())) {
        let loaded = scene::load_entity(&entity, world.settings.particle_budget, &mut assets::reader(&world.assets));
        entity = loaded.map_err(|error| error.problem)?;
        costs::meshes(&entity);
        check(&entity)?;
    } else if entity.maps().next().is_some() {
        let loaded = scene::load_entity(&entity, world.settings.particle_budget, &mut assets::reader(&world.assets));
        entity = loaded.map_err(|error| error.problem)?;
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
        check_gpu_capacity(staged, &entity)?;
    }
    Ok(entity)
}

/// Checks that the GPU buffers can hold the scene with `entity` added, or replacing the entity of the same name.
fn check_gpu_capacity(staged: &mut StagedWorld, entity: &Arc<Entity>) -> Result<(), Diagnostic> {
    let Some(capacity) = &staged.world.capacity else { return Ok(()) };
    let others = staged.world.entities.values().map(|live| &live.spec).filter(|other| other.name != entity.name);
    let demand = Arc::make_mut(staged.demand.get_or_insert_with(|| Demand::of(others.clone().map(|it| &**it)).into()));
    demand.add(entity);
    if demand.surely_fits(capacity.particles) {
        return Ok(());
    }
    staged.demand = None;
    capacity::check(others.chain([entity]), capacity)
}
