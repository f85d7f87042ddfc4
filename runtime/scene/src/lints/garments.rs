//! The lint for a garment that is not where its character is.

use super::connections::Placements;
use crate::Entity;
use crate::validator::Validator;
use glam::Vec3;
use halyard_core::diagnostic::shortened;
use std::collections::BTreeMap;

/// Of the character's size.
const MAX_LIKELY_GAP: f32 = 0.15;

/// Whether it is a part of its character, and so starts there wherever its own entity is.
pub fn is_placed_by_wearer(entity: &Entity, by_name: &BTreeMap<&str, &Entity>) -> bool {
    wearer(entity, by_name).and_then(|wearer| entity.mesh_from(&wearer.name, wearer.character.as_ref()?)).is_some()
}

fn wearer<'a>(entity: &Entity, by_name: &BTreeMap<&str, &'a Entity>) -> Option<&'a Entity> {
    by_name.get(entity.cloth.as_ref()?.skin.as_ref()?.to.as_deref()?).copied()
}

pub fn check(check: &mut Validator, entity: &Entity, by_name: &BTreeMap<&str, &Entity>, placements: &Placements) {
    let wearer = wearer(entity, by_name).filter(|_| !is_placed_by_wearer(entity, by_name));
    let Some((wearer, cloth)) = wearer.zip(entity.cloth.as_ref()) else { return };
    let Some(model) = wearer.character.as_ref().map(|character| character.model()) else { return };
    let (rest, union) = (model.posed(&model.rest), |[a, b]: [Vec3; 2], [c, d]: [Vec3; 2]| [a.min(c), b.max(d)]);
    let Some([min, max]) = (0..model.meshes.len()).map(|mesh| model.mesh_bounds(mesh, &rest)).reduce(union) else {
        return;
    };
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
