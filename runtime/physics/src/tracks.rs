//! Turns a scene's tracks into the commands of one tick.
//!
//! They depend on the published world alone, so tracks have no state of their own, and scripts can be shown their
//! effect before they are carried out.

use crate::{Command, World, capacity};
use halyard_core::Diagnostic;
use halyard_scene::{self as scene, Entity, Settings, Track, assets};
use std::sync::Arc;

/// The commands that give each field its value for the end of the coming tick, and any problems with those values.
pub fn track_commands(world: &World) -> (Vec<Command>, Vec<Diagnostic>) {
    let (mut commands, mut problems, tick) = (Vec::new(), Vec::new(), world.tick as f64 + 1.0);
    if world.settings.tracks.iter().any(|track| track.entity.is_none()) {
        let mut settings = Settings { wind: world.wind, ..Settings::clone(&world.settings) }.at_tick(tick);
        let wind = std::mem::replace(&mut settings.wind, world.settings.wind);
        commands.extend((wind != world.wind).then_some(Command::SetWind(wind)));
        commands.extend((settings != *world.settings).then(|| Command::SetSettings(settings.into())));
    }
    // Moves go last, so that they do not split the batch of updates.
    let mut moves = Vec::new();
    for (name, tracks) in world.settings.tracks_by_entity() {
        // A script may have removed it.
        let Some((name, live)) = world.entities.get_key_value(name) else { continue };
        let (transforms, others): (Vec<_>, Vec<_>) = tracks.into_iter().partition(|track| track.is_transform());
        let at = |tick: f64| animated(&live.spec, &others, tick, world);
        match at(tick) {
            Ok(spec) => commands.extend((!Arc::ptr_eq(&spec, &live.spec)).then_some(Command::Update(spec))),
            // Reported as it begins, unless it is only for an instant, as when a direction passes through zero.
            Err(problem) if (world.tick == 0 || at(tick - 1.0).is_ok()) && at(tick + 1.0).is_err() => {
                let cause = format!("from tick {tick}, \"{name}\" cannot follow its tracks: {}", problem.cause);
                problems.push(Diagnostic::error(cause, problem.remedy));
            }
            Err(_) => {}
        }
        if !world.dragged.contains(name) {
            moves.extend(placement(name, &live.spec, &transforms, tick));
        }
    }
    commands.append(&mut moves);
    (commands, problems)
}

/// `spec` with the values of `tracks`, validated and with its meshes loaded. It is the same `Arc` if none differs.
pub(crate) fn animated(
    spec: &Arc<Entity>,
    tracks: &[&Track],
    tick: f64,
    world: &World,
) -> Result<Arc<Entity>, Diagnostic> {
    if tracks.is_empty() {
        return Ok(spec.clone());
    }
    let animated = spec.at_tick(tracks.iter().copied(), tick)?;
    if animated == **spec {
        return Ok(spec.clone());
    }
    let mut animated = Arc::new(animated);
    if tracks.iter().all(|track| track.is_transform()) {
        return Ok(animated);
    }
    let others = || world.entities.values().map(|live| &live.spec).filter(|other| other.name != spec.name);
    let find = |name: &str| Some(&world.entities.get(name)?.spec);
    let instance = Arc::new(Entity { prefab: None, ..Entity::clone(&animated) });
    scene::validate_spawn(&instance, &world.settings, find, others())?;
    let loaded = scene::load_entity(&animated, world.settings.particle_budget, &mut assets::reader(&world.assets));
    animated = loaded.map_err(|error| error.problem)?;
    if animated.particles() > spec.particles() {
        let particles = world.particles + animated.particles() - spec.particles();
        if particles > u64::from(world.settings.particle_budget) {
            let cause = format!("the scene would have {particles} particles, past its `particle_budget`");
            return Err(Diagnostic::error(cause, "lower its keys, or raise `particle_budget`"));
        }
        world.capacity.iter().try_for_each(|limit| capacity::check(others().chain([&animated]), limit))?;
    }
    Ok(animated)
}

fn placement(name: &Arc<str>, spec: &Entity, tracks: &[&Track], tick: f64) -> Option<Command> {
    let sets = |field: &str| tracks.iter().any(|track| track.field.starts_with(field) && track.acts_on(spec, tick));
    let (sets_position, sets_rotation) = (sets("position"), sets("rotation"));
    if !(sets_position || sets_rotation) {
        return None;
    }
    let Entity { position, rotation, .. } = spec.at_tick(tracks.iter().copied(), tick).ok()?;
    let (position, rotation) = (sets_position.then_some(position), sets_rotation.then_some(rotation));
    Some(Command::Place { entity: name.clone(), position, rotation })
}
