//! What scripts do to cloth, ropes, springs, joints and dynamic bodies. Each checks its arguments and leaves a [`Command`].

use super::errors::{Fallible, refuse, refuse_name, type_of};
use super::maths::{self, number};
use super::vector;
use super::world::{EntityHandle, WorldHandle, find, on_stage};
use glam::{DVec3, Vec3};
use halyard_physics::Command;
use halyard_physics::{LiveEntity, Reading};
use halyard_scene::{End, Side};
use rhai::{Dynamic, Engine};
use std::ops::RangeInclusive;

const LENGTH: RangeInclusive<f32> = 1e-3..=1e6;
const LINE: &str = "a rope or a spring";
const DYNAMIC: &str = "a dynamic body";

pub fn register(engine: &mut Engine) {
    engine
        .register_fn("cut", |entity: EntityHandle| cut(&entity, 0.5))
        .register_fn("cut", |entity: EntityHandle, along: Dynamic| {
            let is_cloth = on_stage(|stage| find(stage, &entity.0).map(|(_, live)| is_cloth(live)))?;
            let along =
                if is_cloth { within(&along, "a share of the way down a cloth", 0.0..=1.0) } else { share(&along) };
            cut(&entity, along?)
        })
        .register_fn("cut", cut_along)
        .register_fn("attach", |entity: EntityHandle, side: &str, to: Dynamic| attach(&entity, side, &to, None))
        .register_fn("attach", |entity: EntityHandle, side: &str, to: Dynamic, at: Dynamic| {
            attach(&entity, side, &to, Some(&at))
        })
        .register_fn("detach", |entity: EntityHandle, side: &str| {
            entity.require("detach", LINE, is_line)?;
            let side = side_named(side)?;
            entity.command(|_, entity| Command::Detach { entity, side })
        })
        .register_fn("reset", |entity: EntityHandle| {
            let changes = |live: &LiveEntity| live.spec.deforms() || is_dynamic(live) || is_connection(live);
            entity.require("reset", "a cloth, a soft body, a rope, a spring, a joint or a dynamic body", changes)?;
            entity.command(|_, entity| Command::Reset { entity })
        })
        .register_fn("apply_impulse", |entity: EntityHandle, impulse: Dynamic| strike(&entity, &impulse, None))
        .register_fn("apply_impulse", |entity: EntityHandle, impulse: Dynamic, point: Dynamic| {
            strike(&entity, &impulse, Some(vector::point(&point, "an impulse's point")?))
        })
        .register_fn("blast", blast)
        .register_set("rest_length", |entity: &mut EntityHandle, metres: Dynamic| {
            entity.require("rest_length", LINE, is_line)?;
            let metres = within(&metres, "a rest length", LENGTH)?;
            entity.write("rest_length", Reading::Number(metres), |entity| Command::SetRestLength { entity, metres })
        })
        .register_set("velocity", |entity: &mut EntityHandle, velocity: Dynamic| {
            entity.require("velocity", DYNAMIC, is_dynamic)?;
            let velocity = vector::narrow(&velocity, "a velocity")?;
            entity.write("velocity", Reading::Vector(velocity), |entity| Command::SetVelocity { entity, velocity })
        })
        .register_set("angular_velocity", |entity: &mut EntityHandle, degrees: Dynamic| {
            entity.require("angular_velocity", DYNAMIC, is_dynamic)?;
            let degrees = vector::narrow(&degrees, "an angular velocity")?;
            entity.write("angular_velocity", Reading::Vector(degrees), |entity| Command::SetSpin { entity, degrees })
        });
    for name in ["rest_length", "velocity", "angular_velocity"] {
        engine.register_get(name, move |entity: &mut EntityHandle| entity.reading(name));
    }
}

fn is_dynamic(live: &LiveEntity) -> bool {
    live.spec.is_dynamic()
}

fn is_cloth(live: &LiveEntity) -> bool {
    live.spec.cloth.is_some()
}

fn is_line(live: &LiveEntity) -> bool {
    live.spec.rope.is_some() || live.spec.spring.is_some()
}

fn is_connection(live: &LiveEntity) -> bool {
    is_line(live) || live.spec.joint.is_some()
}

fn within(value: &Dynamic, what: &str, range: RangeInclusive<f32>) -> Fallible<f32> {
    let value = maths::narrow(number(value, what)?, what)?;
    if range.contains(&value) {
        return Ok(value);
    }
    refuse(format!("{what} cannot be {value}"), format!("keep it from {} to {}", range.start(), range.end()))
}

fn share(value: &Dynamic) -> Fallible<f32> {
    within(value, "a share of a rope's length", 0.0..=1.0)
}

fn side_named(name: &str) -> Fallible<Side> {
    match name {
        "from" => Ok(Side::From),
        "to" => Ok(Side::To),
        _ => refuse_name(format!("there is no end named \"{name}\""), name, &["from", "to"]),
    }
}

fn cut(entity: &EntityHandle, along: f32) -> Fallible<()> {
    entity.require("cut", "a cloth, a rope, a spring or a joint", |live| is_cloth(live) || is_connection(live))?;
    entity.command(|_, entity| Command::Cut { entity, along })
}

fn cut_along(entity: EntityHandle, from: Dynamic, to: Dynamic) -> Fallible<()> {
    entity.require("cut(from, to)", "a cloth", is_cloth)?;
    let line = [vector::point(&from, "the start of a cut")?, vector::point(&to, "the end of a cut")?];
    entity.command(|_, entity| Command::CutAlong { entity, line })
}

fn attach(entity: &EntityHandle, side: &str, to: &Dynamic, at: Option<&Dynamic>) -> Fallible<()> {
    entity.require("attach", LINE, is_line)?;
    let side = side_named(side)?;
    if !to.is::<EntityHandle>() && !to.is_string() {
        return refuse(format!("an end cannot be tied to {}", type_of(to)), "give an entity, or its name");
    }
    let name = to.read_lock::<EntityHandle>().map_or_else(|| to.to_string(), |holder| holder.0.to_string());
    let holder = on_stage(|stage| find(stage, &name).map(|(_, live)| live.spec.clone()))?;
    if *name == *entity.0 {
        return refuse(format!("\"{name}\" cannot be tied to itself"), "name another entity");
    }
    let (offset, along) = match (at, holder.rope.is_some()) {
        (Some(along), true) if !along.is::<DVec3>() => (Vec3::ZERO, Some(share(along)?)),
        (_, true) => {
            let remedy = format!("give a share of its length, as in attach(\"to\", \"{name}\", 0.5)");
            return refuse(format!("\"{name}\" is a rope, so the knot needs a place along it"), remedy);
        }
        (Some(offset), false) => (vector::point(offset, "an end's offset")?, None),
        (None, false) => (Vec3::ZERO, None),
    };
    entity.command(|_, entity| Command::Attach { entity, side, end: End { entity: name, offset, along } })
}

fn strike(entity: &EntityHandle, impulse: &Dynamic, point: Option<Vec3>) -> Fallible<()> {
    let host = on_stage(|stage| stage.host(&entity.0));
    entity.require("apply_impulse", "a dynamic body, or a part of one", |_| host.is_some())?;
    let impulse = vector::narrow(impulse, "an impulse")?;
    entity.command(|stage, entity| {
        if let Some((host, mass)) = host
            && let Some(Reading::Vector(velocity)) = stage.reading(&host, "velocity")
            && (velocity + impulse / mass).is_finite()
        {
            stage.write(host, "velocity", Reading::Vector(velocity + impulse / mass));
        }
        Command::Strike { entity, impulse, point }
    })
}

fn blast(_: WorldHandle, center: Dynamic, radius: Dynamic, strength: Dynamic) -> Fallible<()> {
    let center = vector::point(&center, "a blast's centre")?;
    let radius = within(&radius, "a blast's radius", LENGTH)?;
    let strength = within(&strength, "a blast's strength", -1e9..=1e9)?;
    on_stage(|stage| stage.push(Command::Blast { center, radius, strength }));
    Ok(())
}
