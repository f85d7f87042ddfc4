//! Script functions on cloth, ropes, springs, joints and dynamic bodies. Each checks its arguments and queues a
//! [`Command`].

use super::errors::{ScriptResult, fail, fail_unknown_name, type_of};
use super::maths::{self, number};
use super::vector;
use super::world::{EntityHandle, WorldHandle, entity_name, find, with_staged_world};
use glam::{DVec3, Vec3};
use halyard_core::diagnostic::shortened;
use halyard_physics::Command;
use halyard_physics::{LiveEntity, Reading};
use halyard_scene::{End, Entity, Side, names_remedy};
use rhai::{Dynamic, Engine};
use std::ops::RangeInclusive;

const LENGTH_RANGE: RangeInclusive<f32> = 1e-3..=1e6;
const ROPE_OR_SPRING: &str = "a rope or a spring";
const DYNAMIC: &str = "a dynamic body";

pub fn register(engine: &mut Engine) {
    engine
        .register_fn("cut", |entity: EntityHandle| cut(&entity, 0.5))
        .register_fn("cut", |entity: EntityHandle, along: Dynamic| {
            let is_cloth = with_staged_world(|staged| find(staged, &entity.0).map(|(_, live)| is_cloth(live)))?;
            let along = if is_cloth {
                number_in_range(&along, "a share of the way down a cloth", 0.0..=1.0)
            } else {
                rope_fraction(&along)
            };
            cut(&entity, along?)
        })
        .register_fn("cut", cut_along)
        .register_fn("attach", |entity: EntityHandle, side: &str, to: Dynamic| attach(&entity, side, &to, None))
        .register_fn("attach", |entity: EntityHandle, side: &str, to: Dynamic, at: Dynamic| {
            attach(&entity, side, &to, Some(&at))
        })
        .register_fn("detach", |entity: EntityHandle, side: &str| {
            entity.require("detach", ROPE_OR_SPRING, is_rope_or_spring)?;
            let side = side_named(side)?;
            entity.command(|_, entity| Command::Detach { entity, side })
        })
        .register_fn("reset", |entity: EntityHandle| {
            let changes = |live: &LiveEntity| live.spec.deforms() || is_dynamic(live) || is_connection(live);
            entity.require(
                "reset",
                "a cloth, a soft body, a rope, a spring, a joint, a seam or a dynamic body",
                changes,
            )?;
            entity.command(|_, entity| Command::Reset { entity })
        })
        .register_fn("apply_impulse", |entity: EntityHandle, impulse: Dynamic| apply_impulse(&entity, &impulse, None))
        .register_fn("apply_impulse", |entity: EntityHandle, impulse: Dynamic, point: Dynamic| {
            apply_impulse(&entity, &impulse, Some(vector::point(&point, "an impulse's point")?))
        })
        .register_fn("play", |entity: EntityHandle, clip: &str| play(&entity, clip, 0.0))
        .register_fn("play", |entity: EntityHandle, clip: &str, seconds: Dynamic| {
            play(&entity, clip, number_in_range(&seconds, "the seconds of a fade", 0.0..=1e6)?)
        })
        .register_fn("blast", blast)
        .register_set("rest_length", |entity: &mut EntityHandle, metres: Dynamic| {
            entity.require("rest_length", ROPE_OR_SPRING, is_rope_or_spring)?;
            let metres = number_in_range(&metres, "a rest length", LENGTH_RANGE)?;
            entity
                .set_reading("rest_length", Reading::Number(metres), |entity| Command::SetRestLength { entity, metres })
        })
        .register_set("velocity", |entity: &mut EntityHandle, velocity: Dynamic| {
            entity.require("velocity", DYNAMIC, is_dynamic)?;
            let velocity = vector::narrow(&velocity, "a velocity")?;
            entity
                .set_reading("velocity", Reading::Vector(velocity), |entity| Command::SetVelocity { entity, velocity })
        })
        .register_set("angular_velocity", |entity: &mut EntityHandle, degrees: Dynamic| {
            entity.require("angular_velocity", DYNAMIC, is_dynamic)?;
            let degrees = vector::narrow(&degrees, "an angular velocity")?;
            entity.set_reading("angular_velocity", Reading::Vector(degrees), |entity| Command::SetSpin {
                entity,
                degrees,
            })
        });
    for name in ["rest_length", "velocity", "angular_velocity"] {
        engine.register_get(name, move |entity: &mut EntityHandle| entity.reading(name));
    }
}

fn play(entity: &EntityHandle, clip: &str, fade_seconds: f32) -> ScriptResult<()> {
    entity.require("play", "a character", |live| live.spec.character.is_some())?;
    with_staged_world(|staged| {
        let mut spec = Entity::clone(&find(staged, &entity.0)?.1.spec);
        let Some(character) = &mut spec.character else { return Ok(()) };
        if character.model().clip_named(clip).is_none() {
            let clips = character.model().clips.iter().map(|clip| clip.name.as_str());
            return fail(
                format!("\"{}\" has no clip named \"{}\"", entity.0, shortened(clip)),
                names_remedy(clip, clips),
            );
        }
        character.clip = Some(clip.into());
        staged.play(spec.into(), fade_seconds);
        Ok(())
    })
}

fn is_dynamic(live: &LiveEntity) -> bool {
    live.spec.is_dynamic()
}

fn is_cloth(live: &LiveEntity) -> bool {
    live.spec.cloth.is_some()
}

fn is_rope_or_spring(live: &LiveEntity) -> bool {
    live.spec.rope.is_some() || live.spec.spring.is_some()
}

fn is_connection(live: &LiveEntity) -> bool {
    is_rope_or_spring(live) || live.spec.joint.is_some() || live.spec.seam.is_some()
}

fn number_in_range(value: &Dynamic, what: &str, range: RangeInclusive<f32>) -> ScriptResult<f32> {
    let value = maths::narrow(number(value, what)?, what)?;
    if range.contains(&value) {
        return Ok(value);
    }
    fail(format!("{what} cannot be {value}"), format!("keep it from {} to {}", range.start(), range.end()))
}

fn rope_fraction(value: &Dynamic) -> ScriptResult<f32> {
    number_in_range(value, "a share of a rope's length", 0.0..=1.0)
}

fn side_named(name: &str) -> ScriptResult<Side> {
    match name {
        "from" => Ok(Side::From),
        "to" => Ok(Side::To),
        _ => fail_unknown_name(format!("there is no end named \"{name}\""), name, &["from", "to"]),
    }
}

fn cut(entity: &EntityHandle, along: f32) -> ScriptResult<()> {
    entity
        .require("cut", "a cloth, a seam, a rope, a spring or a joint", |live| is_cloth(live) || is_connection(live))?;
    entity.command(|_, entity| Command::Cut { entity, along })
}

fn cut_along(entity: EntityHandle, from: Dynamic, to: Dynamic) -> ScriptResult<()> {
    entity.require("cut(from, to)", "a cloth", is_cloth)?;
    let line = [vector::point(&from, "the start of a cut")?, vector::point(&to, "the end of a cut")?];
    entity.command(|_, entity| Command::CutAlong { entity, line })
}

fn attach(entity: &EntityHandle, side: &str, to: &Dynamic, at: Option<&Dynamic>) -> ScriptResult<()> {
    entity.require("attach", ROPE_OR_SPRING, is_rope_or_spring)?;
    let side = side_named(side)?;
    let Some(name) = entity_name(to) else {
        return fail(format!("an end cannot be tied to {}", type_of(to)), "give an entity, or its name");
    };
    let target = with_staged_world(|staged| find(staged, &name).map(|(_, live)| live.spec.clone()))?;
    if *name == *entity.0 {
        return fail(format!("\"{name}\" cannot be tied to itself"), "name another entity");
    }
    let (offset, along) = match (at, target.rope.is_some()) {
        (Some(along), true) if !along.is::<DVec3>() => (Vec3::ZERO, Some(rope_fraction(along)?)),
        (_, true) => {
            let remedy = format!("give a share of its length, as in attach(\"to\", \"{name}\", 0.5)");
            return fail(format!("\"{name}\" is a rope, so the knot needs a place along it"), remedy);
        }
        (Some(offset), false) => (vector::point(offset, "an end's offset")?, None),
        (None, false) => (Vec3::ZERO, None),
    };
    entity.command(|_, entity| Command::Attach { entity, side, end: End { entity: name, offset, along } })
}

fn apply_impulse(entity: &EntityHandle, impulse: &Dynamic, point: Option<Vec3>) -> ScriptResult<()> {
    let body = with_staged_world(|staged| staged.dynamic_body_of(&entity.0));
    entity.require("apply_impulse", "a dynamic body, or a part of one", |_| body.is_some())?;
    let impulse = vector::narrow(impulse, "an impulse")?;
    entity.command(|staged, entity| {
        if let Some((body, mass)) = body
            && let Some(Reading::Vector(velocity)) = staged.reading(&body, "velocity")
            && (velocity + impulse / mass).is_finite()
        {
            staged.set_reading(body, "velocity", Reading::Vector(velocity + impulse / mass));
        }
        Command::ApplyImpulse { entity, impulse, point }
    })
}

fn blast(_: WorldHandle, center: Dynamic, radius: Dynamic, strength: Dynamic) -> ScriptResult<()> {
    let center = vector::point(&center, "a blast's centre")?;
    let radius = number_in_range(&radius, "a blast's radius", LENGTH_RANGE)?;
    let strength = number_in_range(&strength, "a blast's strength", -1e9..=1e9)?;
    with_staged_world(|staged| staged.push(Command::Blast { center, radius, strength }));
    Ok(())
}
