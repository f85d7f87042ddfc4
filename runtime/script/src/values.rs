//! Carries values between scripts and the scene's fields. They take the forms that `world.spawn` reads.

use super::engine::MAX_DEPTH;
use super::errors::{Fallible, refuse, type_of};
use super::fields::FieldHandle;
use super::maths::{self, number};
use super::world::EntityHandle;
use super::{meter, vector};
use glam::{DVec3, Vec2};
use halyard_core::Diagnostic;
use halyard_scene::fields;
use halyard_scene::fields::{Reflect, Value};
use halyard_scene::{Color, Step};
use rhai::{Array, Dynamic, Map};
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

pub fn refusal<T>(problem: Diagnostic) -> Fallible<T> {
    refuse(problem.cause, problem.remedy)
}

/// The value of a field that has no parts.
pub fn leaf(field: &dyn Reflect) -> Option<Dynamic> {
    Some(match field.value() {
        Value::Absent => Dynamic::UNIT,
        Value::Flag(flag) => flag.into(),
        Value::Count(count) => i64::from(count).into(),
        Value::Number(number) => maths::widen(number).into(),
        Value::Pair(pair) => Dynamic::from_array(pair.to_array().map(|it| maths::widen(it).into()).into()),
        Value::Vector(value) => Dynamic::from(vector::widen(value)),
        Value::Color(color) => String::from(color).into(),
        Value::Text(text) => text.into(),
        Value::Choice(name) => {
            let mut is_bare = true;
            field.parts(&mut |_, _, _| is_bare = false);
            is_bare.then(|| name.into())?
        }
        Value::Group | Value::List(_) => return None,
    })
}

pub fn whole(field: &dyn Reflect) -> Dynamic {
    leaf(field).unwrap_or_else(|| {
        let (mut items, mut named) = (Array::new(), Map::new());
        field.parts(&mut |step, part, _| match step.name() {
            Some(name) => _ = named.insert(name.into(), whole(part)),
            None => items.push(whole(part)),
        });
        match field.value() {
            Value::List(_) => Dynamic::from_array(items),
            Value::Choice(name) => Dynamic::from_map(Map::from([(name.into(), Dynamic::from_map(named))])),
            _ => Dynamic::from_map(named),
        }
    })
}

/// Puts what each handle stands for in its place: a field's contents, or an entity's name.
pub fn without_handles(mut value: Dynamic) -> Fallible<Dynamic> {
    fn resolve(value: &mut Dynamic, depth: usize) -> Fallible<()> {
        if depth > MAX_DEPTH {
            return refuse(format!("this value is nested past the limit of {MAX_DEPTH}"), "flatten it");
        }
        *value = std::mem::take(value).flatten();
        if value.is::<FieldHandle>() {
            *value = value.clone_cast::<FieldHandle>().contents()?;
        } else if value.is::<EntityHandle>() {
            *value = (*value.clone_cast::<EntityHandle>().0).into();
        }
        if let Some(mut items) = value.write_lock::<Array>() {
            return items.iter_mut().try_for_each(|item| resolve(item, depth + 1));
        }
        let named = value.write_lock::<Map>();
        named.map_or(Ok(()), |mut named| named.values_mut().try_for_each(|item| resolve(item, depth + 1)))
    }
    resolve(&mut value, 0).map(|()| value)
}

/// A map sets the fields that it names and leaves the rest. `written` gains an account of it all, for the hash.
pub fn write(root: &mut dyn Reflect, path: &mut Vec<Step>, value: &Dynamic, written: &mut Vec<u8>) -> Fallible<()> {
    meter::work(8 * meter::OPERATION);
    meter::check()?;
    // These stay in the scene, as the names of materials, entities and files.
    let text = value.as_immutable_string_ref().ok();
    let names = path.last().and_then(Step::name).into_iter().chain(text.as_deref().map(|text| text.as_str()));
    names.into_iter().try_for_each(meter::check_name).or_else(refusal)?;
    let target = fields::find(root, path).or_else(refusal)?;
    let (kind, is_choice) = (target.when_present().unwrap_or_else(|| target.value()), !target.choices().is_empty());
    let named = |map: &Map| map.iter().map(|(key, part)| (Step::Field(key.to_string().into()), part.clone())).collect();
    let (own, parts): (_, Vec<_>) = match (value.read_lock::<Map>(), value.read_lock::<Array>()) {
        (Some(map), _) if is_choice => match map.first_key_value().map(|(name, it)| (name, it.read_lock::<Map>())) {
            Some((name, Some(fields))) if map.len() == 1 => (Value::Choice(name.to_string()), named(&fields)),
            _ => return refuse("this field takes one of its choices", "write it as in `#{ Dynamic: #{ mass: 2 } }`"),
        },
        (Some(map), _) => (Value::Group, named(&map)),
        (_, Some(items)) if items.len() == 2 && matches!(kind, Value::Pair(_)) => {
            (Value::Pair(Vec2::new(narrow(&items[0])?, narrow(&items[1])?)), Vec::new())
        }
        (_, Some(items)) => (Value::List(items.len()), (0..).map(Step::Index).zip(items.iter().cloned()).collect()),
        _ => (plain(value, &kind)?, Vec::new()),
    };
    if matches!(own, Value::List(_)) {
        // Or the new items would inherit from the old.
        fields::set(root, path, &Value::List(0)).or_else(refusal)?;
    }
    fields::set(root, path, &own).or_else(refusal)?;
    account(path, &fields::get(root, path).or_else(refusal)?, written);
    for (step, part) in parts {
        path.push(step);
        write(root, path, &part, written)?;
        path.pop();
    }
    Ok(())
}

fn narrow(value: &Dynamic) -> Fallible<f32> {
    maths::narrow(number(value, "a field")?, "a field")
}

fn plain(value: &Dynamic, kind: &Value) -> Fallible<Value> {
    Ok(if value.is_unit() {
        Value::Absent
    } else if let Ok(flag) = value.as_bool() {
        Value::Flag(flag)
    } else if let Some(count) = value.as_int().ok().and_then(|integer| u32::try_from(integer).ok()) {
        Value::Count(count)
    } else if value.is_int() || value.is_float() {
        Value::Number(narrow(value)?)
    } else if value.is::<DVec3>() {
        Value::Vector(vector::narrow(value, "a field")?)
    } else if !value.is_string() {
        let remedy = "use numbers, text, vectors, entities, arrays and maps";
        return refuse(format!("a field cannot be {}", type_of(value)), remedy);
    } else if matches!(kind, Value::Color(_)) {
        let color = Color::deserialize(StrDeserializer::<Error>::new(&value.to_string()));
        Value::Color(color.or_else(|error| refuse(error.to_string(), "write `#` and six hexadecimal digits"))?)
    } else {
        Value::Text(value.to_string())
    })
}

/// In a form that no platform or version of Rust changes.
fn account(path: &[Step], value: &Value, written: &mut Vec<u8>) {
    for step in path {
        match step {
            Step::Field(name) => written.extend(name.bytes().chain([b'.'])),
            Step::Index(index) => written.extend((*index as u64).to_le_bytes()),
        }
    }
    // A replay gives other names to the files that lie outside the scene's folder.
    if path.last().and_then(Step::name).is_some_and(|field| field == "image" || field.ends_with("_texture")) {
        return;
    }
    // Adding zero drops the sign of a zero, as the digest of the simulation does.
    let bytes = |numbers: &[f32]| numbers.iter().flat_map(|number| (number + 0.0).to_le_bytes()).collect();
    written.extend(match value {
        Value::Absent => Vec::new(),
        Value::Group => vec![b'{'],
        Value::Flag(flag) => vec![u8::from(*flag)],
        Value::Count(count) => count.to_le_bytes().into(),
        Value::List(length) => (*length as u64).to_le_bytes().into(),
        Value::Number(number) => bytes(&[*number]),
        Value::Pair(pair) => bytes(&pair.to_array()),
        Value::Vector(vector) => bytes(&vector.to_array()),
        Value::Color(color) => color.0.into(),
        Value::Text(text) | Value::Choice(text) => text.as_bytes().into(),
    });
}
