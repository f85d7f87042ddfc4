//! The rules for maps. Their files are checked as they are loaded.

use crate::validator::Validator;
use crate::{ClothSpec, Entity, Map, MapSource, Step};
use halyard_core::fields::Field;

/// The validator must be within the cloth.
pub fn check(check: &mut Validator, cloth: &ClothSpec) {
    if cloth.maps().next().is_none() {
        return;
    }
    let entity = Entity { cloth: Some(cloth.clone()), ..Entity::default() };
    for (field, map) in cloth.maps() {
        let Some(metadata) = field.metadata(&entity) else { continue };
        at(check, &field.steps()[1..], &|check| one(check, cloth, map, metadata));
    }
}

fn at(check: &mut Validator, steps: &[Step], rules: &dyn Fn(&mut Validator)) {
    match steps {
        [first, rest @ ..] => check.within(first.clone(), |check| at(check, rest, rules)),
        [] => rules(check),
    }
}

fn one(check: &mut Validator, cloth: &ClothSpec, map: &Map, field: &Field) {
    // One that is not finite has been reported already.
    for (name, value) in [("low", map.low), ("high", map.high)].into_iter().filter(|(_, value)| value.is_finite()) {
        check.within(name, |check| check.in_range(&format!("{}.{name}", field.name), value, &field.valid));
    }
    if map.map.path().is_some_and(|path| path.trim().is_empty()) {
        check.report_field("map", "this map's path is empty", "name a file, as in `Image(\"mask.png\")`");
    }
    if matches!(map.map, MapSource::VertexColor(_)) && cloth.mesh.is_none() {
        let remedy = "give the cloth a `mesh` that has them, or use an `Image` or a `Painted` map";
        check.report_field("map", "a grid has no vertex colours for a map", remedy);
    }
}
