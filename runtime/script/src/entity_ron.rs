//! Writes a script's map as an entity in RON, so that `world.spawn` shares the scene file's parser and rules.

use super::errors::{ScriptResult, fail, type_of};
use glam::DVec3;
use rhai::{Array, Dynamic, Map};

/// The fields that hold an enum, such as `Fixed` or `Box(...)`.
const ENUM_FIELDS: [&str; 5] = ["body", "shape", "kind", "pinning", "up"];

pub fn struct_ron(fields: &Map) -> ScriptResult<String> {
    let written = fields.iter().filter(|(_, value)| !value.is_unit()).map(|(field, value)| {
        let text =
            if ENUM_FIELDS.contains(&field.as_str()) { variant_ron(field, value) } else { value_ron(field, value) };
        Ok(format!("{}: {}", identifier(field)?, text?))
    });
    Ok(format!("({})", written.collect::<ScriptResult<Vec<_>>>()?.join(", ")))
}

fn variant_ron(field: &str, value: &Dynamic) -> ScriptResult<String> {
    if value.is_string() {
        return identifier(&value.to_string()).map(str::to_owned);
    }
    if let Some(map) = value.read_lock::<Map>().filter(|map| map.len() == 1)
        && let Some((variant, fields)) = map.first_key_value()
        && let Some(fields) = fields.read_lock::<Map>()
    {
        return Ok(format!("{}{}", identifier(variant)?, struct_ron(&fields)?));
    }
    let remedy = "write it as in `body: \"Kinematic\"` or `body: #{ Dynamic: #{ mass: 2 } }`";
    fail(format!("`{field}` takes one of its choices"), remedy)
}

fn value_ron(field: &str, value: &Dynamic) -> ScriptResult<String> {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    Ok(if let Some(fields) = value.read_lock::<Map>() {
        struct_ron(&fields)?
    } else if let Some(items) = value.read_lock::<Array>() {
        format!("[{}]", items.iter().map(|item| value_ron(field, item)).collect::<ScriptResult<Vec<_>>>()?.join(", "))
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
        return fail(format!("`{field}` cannot be {}", type_of(value)), remedy);
    })
}

/// Accepts only an identifier, since anything else could inject RON syntax.
fn identifier(text: &str) -> ScriptResult<&str> {
    if text.starts_with(char::is_alphabetic) && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
        return Ok(text);
    }
    fail(format!("\"{text}\" is no field or choice of an entity"), "use the words of a scene file")
}
