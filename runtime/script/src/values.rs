//! Converts between script values and reflected scene fields, in the same forms that `world.spawn` accepts.

use super::engine::MAX_DEPTH;
use super::errors::{ScriptResult, fail, fail_with, type_of};
use super::fields::FieldHandle;
use super::maths::{self, number};
use super::world::EntityHandle;
use super::{meter, vector};
use glam::{DVec3, Vec2};
use halyard_scene::fields;
use halyard_scene::fields::{Reflect, Value};
use halyard_scene::{Color, Step};
use rhai::{Array, Dynamic, Map};
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

/// The value of a field, or `None` if it has subfields.
pub fn leaf_value(field: &dyn Reflect) -> Option<Dynamic> {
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
            let mut is_unit_variant = true;
            field.parts(&mut |_, _, _| is_unit_variant = false);
            is_unit_variant.then(|| name.into())?
        }
        Value::Group | Value::List(_) => return None,
    })
}

pub fn deep_copy(field: &dyn Reflect) -> Dynamic {
    leaf_value(field).unwrap_or_else(|| {
        let (mut items, mut named) = (Array::new(), Map::new());
        field.parts(&mut |step, part, _| match step.name() {
            Some(name) => _ = named.insert(name.into(), deep_copy(part)),
            None => items.push(deep_copy(part)),
        });
        match field.value() {
            Value::List(_) => Dynamic::from_array(items),
            Value::Choice(name) => Dynamic::from_map(Map::from([(name.into(), Dynamic::from_map(named))])),
            _ => Dynamic::from_map(named),
        }
    })
}

/// Replaces each handle with what it refers to: a field's contents, or an entity's name.
pub fn resolve_handles(mut value: Dynamic) -> ScriptResult<Dynamic> {
    fn resolve(value: &mut Dynamic, depth: usize) -> ScriptResult<()> {
        if depth > MAX_DEPTH {
            return fail(format!("this value is nested past the limit of {MAX_DEPTH}"), "flatten it");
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

/// Writes `value` at `path`. A map sets only the fields that it names. Each write is appended to `change_log`, which
/// goes into the state hash.
pub fn write(
    root: &mut dyn Reflect,
    path: &mut Vec<Step>,
    value: &Dynamic,
    change_log: &mut Vec<u8>,
) -> ScriptResult<()> {
    meter::work(8 * meter::OPERATION);
    meter::check()?;
    // These outlive the call, as names of materials, entities and files, so their length is limited.
    let text = value.as_immutable_string_ref().ok();
    let names = path.last().and_then(Step::name).into_iter().chain(text.as_deref().map(|text| text.as_str()));
    names.into_iter().try_for_each(meter::check_name).or_else(fail_with)?;
    let target = fields::find(root, path).or_else(fail_with)?;
    let (kind, is_choice) = (target.when_present().unwrap_or_else(|| target.value()), !target.choices().is_empty());
    let named = |map: &Map| map.iter().map(|(key, part)| (Step::Field(key.to_string().into()), part.clone())).collect();
    let (own, parts): (_, Vec<_>) = match (value.read_lock::<Map>(), value.read_lock::<Array>()) {
        (Some(map), _) if is_choice => match map.first_key_value().map(|(name, it)| (name, it.read_lock::<Map>())) {
            Some((name, Some(fields))) if map.len() == 1 => (Value::Choice(name.to_string()), named(&fields)),
            _ => return fail("this field takes one of its choices", "write it as in `#{ Dynamic: #{ mass: 2 } }`"),
        },
        (Some(map), _) => (Value::Group, named(&map)),
        (_, Some(items)) if items.len() == 2 && matches!(kind, Value::Pair(_)) => {
            (Value::Pair(Vec2::new(narrow(&items[0])?, narrow(&items[1])?)), Vec::new())
        }
        (_, Some(items)) => (Value::List(items.len()), (0..).map(Step::Index).zip(items.iter().cloned()).collect()),
        _ => (scalar(value, &kind)?, Vec::new()),
    };
    if matches!(own, Value::List(_)) {
        // Clear the list first, or new items would inherit fields from old ones.
        fields::set(root, path, &Value::List(0)).or_else(fail_with)?;
    }
    fields::set(root, path, &own).or_else(fail_with)?;
    log_write(path, &fields::get(root, path).or_else(fail_with)?, change_log);
    for (step, part) in parts {
        path.push(step);
        write(root, path, &part, change_log)?;
        path.pop();
    }
    Ok(())
}

fn narrow(value: &Dynamic) -> ScriptResult<f32> {
    maths::narrow(number(value, "a field")?, "a field")
}

fn scalar(value: &Dynamic, kind: &Value) -> ScriptResult<Value> {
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
        return fail(format!("a field cannot be {}", type_of(value)), remedy);
    } else if matches!(kind, Value::Color(_)) {
        let color = Color::deserialize(StrDeserializer::<Error>::new(&value.to_string()));
        Value::Color(color.or_else(|error| fail(error.to_string(), "write `#` and six hexadecimal digits"))?)
    } else {
        Value::Text(value.to_string())
    })
}

/// Encodes one write in a form that is independent of the platform and the Rust version.
fn log_write(path: &[Step], value: &Value, change_log: &mut Vec<u8>) {
    for step in path {
        match step {
            Step::Field(name) => change_log.extend(name.bytes().chain([b'.'])),
            Step::Index(index) => change_log.extend((*index as u64).to_le_bytes()),
        }
    }
    // A replay renames files outside the scene's folder, so file names must not be hashed.
    if path.last().and_then(Step::name).is_some_and(|field| field == "image" || field.ends_with("_texture")) {
        return;
    }
    // Adding zero turns -0.0 into 0.0, as the simulation's digest does.
    let bytes = |numbers: &[f32]| numbers.iter().flat_map(|number| (number + 0.0).to_le_bytes()).collect();
    change_log.extend(match value {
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
