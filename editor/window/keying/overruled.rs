//! Finds the tracks that scripts overrule, by comparing the value in force with the track's.

use crate::window::engine::EngineState;
use crate::window::placement::placement;
use halyard_runtime::scene::fields::Reflect;
use halyard_runtime::scene::{Entity, Settings, Track, rotation_from_degrees};

pub const OVERRULED: &str = "A script overrules this track";

/// Whether a script has given the field of a track in force another value in the tick that is shown.
pub fn is_overruled(track: &Track, state: &EngineState) -> bool {
    let world = &state.frame.world;
    let tick = world.tick as f64;
    if world.tick == 0 || world.settings.scripts.is_empty() || track.param().is_some() {
        return false;
    }
    let Some(name) = track.entity.as_deref() else {
        return differs(track, tick, Settings { wind: world.wind, ..Settings::clone(&world.settings) });
    };
    let Some(live) = world.entities.get(name) else { return false };
    if !track.is_transform() {
        return differs(track, tick, Entity::clone(&live.spec));
    }
    // In play, poses are interpolated between ticks.
    if state.transport.playing || live.spec.is_dynamic() || world.dragged.contains(name) {
        return false;
    }
    let placed = placement(world, live, live.world_from_local);
    let now = Entity { position: placed.position, rotation: placed.rotation, ..Entity::clone(&live.spec) };
    let own = world.settings.tracks.iter().filter(|it| it.entity == track.entity && it.is_transform());
    now.at_tick(own, tick).is_ok_and(|wanted| match track.field.starts_with("position") {
        true => wanted.position.distance(now.position) > 0.01,
        false => rotation_from_degrees(wanted.rotation).angle_between(rotation_from_degrees(now.rotation)) > 0.01,
    })
}

/// The track's value is written and read back, since a count rounds it.
fn differs(track: &Track, tick: f64, mut root: impl Reflect) -> bool {
    let now = track.find_in(&root).ok();
    track.set_in(&mut root, track.sample(tick)).is_ok() && track.find_in(&root).ok() != now
}
