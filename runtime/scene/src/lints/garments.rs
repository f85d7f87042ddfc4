//! The lints for a character that is not in metres, and for a garment that is not where its character is.

use super::connections::Placements;
use super::meshes::{MAX_LIKELY_SIZE, SCALE_REMEDY};
use crate::Entity;
use crate::validator::Validator;
use glam::Vec3;
use halyard_core::diagnostic::shortened;
use halyard_geometry::character::Model;
use std::collections::BTreeMap;

/// Of the character's size.
const MAX_LIKELY_GAP: f32 = 0.1;

/// Whether it is a part of its character, and so starts there wherever its own entity is.
pub fn is_placed_by_wearer(entity: &Entity, by_name: &BTreeMap<&str, &Entity>) -> bool {
    wearer(entity, by_name).and_then(|wearer| entity.mesh_from(&wearer.name, wearer.character.as_ref()?)).is_some()
}

fn wearer<'a>(entity: &Entity, by_name: &BTreeMap<&str, &'a Entity>) -> Option<&'a Entity> {
    by_name.get(entity.cloth.as_ref()?.skin.as_ref()?.to.as_deref()?).copied()
}

fn rest_bounds(model: &Model) -> Option<[Vec3; 2]> {
    let (rest, union) = (model.posed(&model.rest), |[a, b]: [Vec3; 2], [c, d]: [Vec3; 2]| [a.min(c), b.max(d)]);
    (0..model.meshes.len()).map(|mesh| model.mesh_bounds(mesh, &rest)).reduce(union)
}

pub fn check(check: &mut Validator, entity: &Entity, by_name: &BTreeMap<&str, &Entity>, placements: &Placements) {
    let unscaled = entity.character.as_ref().filter(|it| it.scale == 1.0).and_then(|it| rest_bounds(it.model()));
    if let Some(size) = unscaled.map(|[min, max]| (max - min).max_element()).filter(|&size| size > MAX_LIKELY_SIZE) {
        let cause = format!("the character is about {size:.0} m across, so its file may not be in metres");
        check.report_field("character", cause, SCALE_REMEDY);
    }
    let wearer = wearer(entity, by_name).filter(|_| !is_placed_by_wearer(entity, by_name));
    let Some((wearer, cloth)) = wearer.zip(entity.cloth.as_ref()) else { return };
    let Some(model) = wearer.character.as_ref().map(|character| character.model()) else { return };
    let Some([min, max]) = rest_bounds(model) else { return };
    let [own, theirs] = [entity, wearer].map(|it| placements[it.name.as_str()].world_from_local);
    let middle = theirs.inv_mul(&own).transform_point(cloth.bounds()[0].midpoint(cloth.bounds()[1]));
    let gap = middle.distance(middle.clamp(min, max));
    if gap > MAX_LIKELY_GAP * (max - min).max_element() {
        let name = shortened(&wearer.name);
        let cause = format!("the garment is {gap:.2} m from \"{name}\", and will follow it from there");
        let remedy = format!("give it `parent: \"{name}\"`, and the `position` and `scale` that fit the rest pose");
        check.within("cloth", |check| check.report_field("skin", cause, remedy));
    }
}
