//! `world`, `world.wind` and `world["name"]` in scripts. Each is a handle that reads and writes the current [`Stage`].
//!
//! A new command is a variant of [`Command`] and one `register_fn`, here or in `actions`. A new reading needs nothing.

use super::call::with_call;
use super::errors::{Fallible, add_brackets, is_method_of, refuse, refuse_name};
use super::maths::{self, number};
use super::stage::Stage;
use super::{costs, fields, meter, vector};
use glam::Vec3;
use halyard_physics::Command;
use halyard_physics::{Contact, Event, LiveEntity, Reading};
use halyard_scene::Wind;
use rhai::{Dynamic, Engine, Map};
use std::sync::Arc;

#[derive(Clone)]
pub struct WorldHandle;

#[derive(Clone)]
struct WindHandle;

/// A name, which may outlive its entity in a script's `this`.
#[derive(Clone)]
pub struct EntityHandle(pub Arc<str>);

pub fn register(engine: &mut Engine) {
    register_world(engine);
    register_wind(engine);
    register_entity(engine);
    register_commands(engine);
}

pub fn event_map(event: &Event) -> Dynamic {
    let mut map = Map::from([
        ("tick".into(), (event.tick as i64).into()),
        ("kind".into(), event.kind.name().into()),
        ("entity".into(), event.entity.as_str().into()),
        ("force".into(), maths::widen(event.force).into()),
        ("position".into(), Dynamic::from(vector::widen(event.position))),
    ]);
    map.extend(event.torque.map(|torque| ("torque".into(), maths::widen(torque).into())));
    Dynamic::from_map(map)
}

pub fn contact_map(contact: &Contact) -> Dynamic {
    Dynamic::from_map(Map::from([
        ("tick".into(), (contact.tick as i64).into()),
        ("kind".into(), "contact".into()),
        ("entity".into(), (*contact.entity).into()),
        ("other".into(), (*contact.other).into()),
        ("position".into(), Dynamic::from(vector::widen(contact.position))),
        ("normal".into(), Dynamic::from(vector::widen(contact.normal))),
        ("speed".into(), maths::widen(contact.speed).into()),
    ]))
}

pub fn on_stage<T>(work: impl FnOnce(&mut Stage) -> T) -> T {
    with_call(|call| work(&mut call.stage))
}

pub fn find<'a>(stage: &'a Stage, name: &str) -> Fallible<(&'a Arc<str>, &'a LiveEntity)> {
    let entities = &stage.world.entities;
    meter::work(name.len() as u64);
    entities.get_key_value(name).map(Ok).unwrap_or_else(|| {
        let known: Vec<_> = entities.keys().map(|name| &**name).collect();
        refuse_name(format!("there is no entity named \"{name}\""), name, &known)
    })
}

fn register_world(engine: &mut Engine) {
    engine
        .register_type_with_name::<WorldHandle>("world")
        .register_get("tick", |_: &mut WorldHandle| on_stage(|stage| stage.world.tick as i64))
        .register_get("time", |_: &mut WorldHandle| on_stage(|stage| stage.world.time()))
        .register_get("particles", |_: &mut WorldHandle| on_stage(|stage| stage.world.particles as i64))
        .register_get("particle_budget", |_: &mut WorldHandle| {
            on_stage(|stage| i64::from(stage.world.settings.particle_budget))
        })
        .register_get("wind", |_: &mut WorldHandle| WindHandle)
        // Rhai writes a handle back after assigning through it.
        .register_set("wind", |_: &mut WorldHandle, _: WindHandle| {})
        .register_indexer_get(|_: &mut WorldHandle, name: &str| {
            let is_entity = on_stage(|stage| stage.world.entities.contains_key(name));
            if !is_entity && let Some(setting) = fields::of_world(name) {
                return setting.get();
            }
            on_stage(|stage| match find(stage, name) {
                Err(error) if meter::check().is_err() => Err(error),
                // `world.name` comes here too.
                Err(_) if is_method_of::<WorldHandle>(name) => refuse(
                    format!("there is no entity named \"{name}\", but `world` has such a method"),
                    add_brackets(name),
                ),
                Err(_) if let Some(likely) = super::review::meant_of_world(name, &stage.world) => {
                    refuse(format!("`world` has no `{name}`"), format!("did you mean `{likely}`?"))
                }
                found => found.map(|(name, _)| Dynamic::from(EntityHandle(name.clone()))),
            })
        })
        .register_fn("contains", |_: WorldHandle, name: &str| {
            on_stage(|stage| stage.world.entities.contains_key(name))
        });
}

type WindField = fn(&mut Wind) -> &mut f32;

/// Each with whether it may be negative.
const WIND_FIELDS: [(&str, WindField, bool); 4] = [
    ("strength", |wind| &mut wind.strength, true),
    ("gust_strength", |wind| &mut wind.gust_strength, false),
    ("gust_frequency", |wind| &mut wind.gust_frequency, false),
    ("turbulence", |wind| &mut wind.turbulence, false),
];

fn change_wind(change: impl FnOnce(&mut Wind)) {
    on_stage(|stage| {
        change(&mut stage.wind);
        stage.commands.pop_if(|last| matches!(last, Command::SetWind(_)));
        stage.push(Command::SetWind(stage.wind));
    });
}

fn register_wind(engine: &mut Engine) {
    engine.register_type_with_name::<WindHandle>("the wind");
    engine.register_fn("wind_at", |_: WorldHandle, position: Dynamic| -> Fallible<_> {
        let point = vector::point(&position, "the position for `wind_at`")?;
        let (mut air, wind) = on_stage(|stage| {
            meter::work_each(stage.world.entities.len(), costs::VISIT / 4);
            (stage.world.air(), stage.wind)
        });
        air.wind = wind;
        Ok(vector::widen(air.wind_at(point)))
    });
    for (name, field, is_signed) in WIND_FIELDS {
        let what = format!("the wind's {name}");
        engine.register_get(name, move |_: &mut WindHandle| on_stage(|stage| maths::widen(*field(&mut stage.wind))));
        engine.register_set(name, move |_: &mut WindHandle, value: Dynamic| {
            let value = maths::narrow(number(&value, &what)?, &what)?;
            if value < 0.0 && !is_signed {
                return refuse(format!("{what} cannot be negative, and is {value}"), "write max(0, ...) around it");
            }
            change_wind(|wind| *field(wind) = value);
            Ok(())
        });
    }
    engine
        .register_get("direction", |_: &mut WindHandle| on_stage(|stage| vector::widen(stage.wind.direction)))
        .register_set("direction", |_: &mut WindHandle, value: Dynamic| {
            let direction = vector::narrow(&value, "the wind's direction")?;
            if direction.try_normalize().is_none() {
                return refuse("the wind's direction has no usable length", "for still air, set its strength to 0");
            }
            change_wind(|wind| wind.direction = direction);
            Ok(())
        })
        .register_indexer_get(|_: &mut WindHandle, name: &str| unknown_wind_field::<Dynamic>(name))
        .register_indexer_set(|_: &mut WindHandle, name: &str, _: Dynamic| unknown_wind_field::<()>(name));
}

fn unknown_wind_field<T>(name: &str) -> Fallible<T> {
    let known: Vec<_> = WIND_FIELDS.iter().map(|field| field.0).chain(["direction"]).collect();
    refuse_name(format!("the wind has no `{name}`"), name, &known)
}

impl EntityHandle {
    fn read<T>(&self, read: impl FnOnce(&Stage, &LiveEntity) -> Fallible<T>) -> Fallible<T> {
        on_stage(|stage| read(stage, find(stage, &self.0)?.1))
    }

    pub fn command(&self, make: impl FnOnce(&mut Stage, Arc<str>) -> Command) -> Fallible<()> {
        on_stage(|stage| {
            find(stage, &self.0)?;
            let command = make(stage, self.0.clone());
            stage.push(command);
            Ok(())
        })
    }

    /// Leaves a command that sets a reading, which reads back from now on.
    pub fn write(&self, name: &'static str, value: Reading, make: impl FnOnce(Arc<str>) -> Command) -> Fallible<()> {
        self.command(|stage, entity| {
            stage.write(entity.clone(), name, value);
            make(entity)
        })
    }

    /// Refuses `action` unless the entity is of the `kind` that `fits` tests for.
    pub fn require(&self, action: &str, kind: &str, fits: impl FnOnce(&LiveEntity) -> bool) -> Fallible<()> {
        if self.read(|_, entity| Ok(fits(entity)))? {
            return Ok(());
        }
        refuse(format!("`{action}` does nothing to \"{}\"", self.0), format!("call it on {kind}"))
    }

    fn move_to(&self, position: Option<Vec3>, degrees: Option<Vec3>) -> Fallible<()> {
        self.command(|stage, entity| Command::Move {
            world_from_local: stage.place(&entity, position, degrees),
            entity,
        })
    }

    fn teleport(&self, position: &Dynamic, degrees: Option<Vec3>) -> Fallible<()> {
        let position = Some(vector::point(position, "a position")?);
        self.command(|stage, entity| Command::Teleport {
            world_from_local: stage.place(&entity, position, degrees),
            entity,
        })
    }

    pub fn reading(&mut self, name: &str) -> Fallible<Dynamic> {
        if let Some(field) = fields::of_entity(&self.0, name) {
            return field.get();
        }
        self.read(|stage, entity| match stage.reading(&self.0, name) {
            Some(Reading::Number(number)) => Ok(maths::widen(number).into()),
            Some(Reading::Count(count)) => Ok(i64::from(count).into()),
            Some(Reading::Flag(flag)) => Ok(flag.into()),
            Some(Reading::Vector(value)) => Ok(Dynamic::from(vector::widen(value))),
            Some(other) => unreachable!("scripts have no form for {other:?}"),
            None if is_method_of::<Self>(name) => {
                refuse(format!("`{name}` is a method, not a reading"), add_brackets(name))
            }
            None if stage.is_newborn(&self.0) => {
                let cause = format!("\"{}\" has only just been spawned, and has no `{name}`", self.0);
                refuse(cause, "read it in a later tick")
            }
            None => {
                let readings = entity.readings.iter().map(|(name, _)| *name);
                let known: Vec<_> = ["name", "position", "rotation"].into_iter().chain(readings).collect();
                let fields = fields::names_in(&*entity.spec).into_iter().filter(|field| !known.contains(field));
                let known: Vec<_> = known.iter().copied().chain(fields).collect();
                refuse_name(format!("\"{}\" has no `{name}`", self.0), name, &known)
            }
        })
    }
}

fn register_entity(engine: &mut Engine) {
    for name in ["to_string", "to_debug", "print", "debug"] {
        engine.register_fn(name, |entity: EntityHandle| entity.0.to_string());
    }
    engine
        .register_type_with_name::<EntityHandle>("entity")
        .register_fn("==", |a: EntityHandle, b: EntityHandle| a.0 == b.0)
        .register_fn("!=", |a: EntityHandle, b: EntityHandle| a.0 != b.0)
        .register_get("name", |entity: &mut EntityHandle| {
            meter::allocate(entity.0.len() as u64);
            entity.0.to_string()
        })
        .register_get("position", |entity: &mut EntityHandle| {
            entity.read(|stage, _| Ok(vector::widen(stage.pose(&entity.0).translation)))
        })
        .register_get("rotation", |entity: &mut EntityHandle| {
            entity.read(|stage, _| Ok(vector::widen(stage.degrees(&entity.0))))
        })
        // Rhai tries the indexer for any property that has no getter.
        .register_indexer_get(EntityHandle::reading);
}

fn register_commands(engine: &mut Engine) {
    engine
        .register_set("position", |entity: &mut EntityHandle, position: Dynamic| {
            entity.move_to(Some(vector::point(&position, "a position")?), None)
        })
        .register_set("rotation", |entity: &mut EntityHandle, degrees: Dynamic| {
            entity.move_to(None, Some(vector::narrow(&degrees, "a rotation")?))
        })
        .register_fn("teleport", |entity: EntityHandle, position: Dynamic| entity.teleport(&position, None))
        .register_fn("teleport", |entity: EntityHandle, position: Dynamic, degrees: Dynamic| {
            entity.teleport(&position, Some(vector::narrow(&degrees, "a rotation")?))
        })
        .register_fn("release_pins", |entity: EntityHandle| {
            entity.require("release_pins", "a cloth or a soft body", |live| live.spec.deforms())?;
            entity.command(|_, entity| Command::ReleasePins { entity })
        });
}
