//! What is done to entities together with their children: hiding them, and giving them another parent.

use super::desk::Desk;
use super::placing::rounded;
use halyard_runtime::physics::World;
use halyard_runtime::scene::{Edit, Entity, Pose, degrees_from_rotation};
use halyard_runtime::simulation::view::has_own_place;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// `name`, then its parent, and so on up.
pub fn lineage<'a>(world: &'a World, name: &'a str) -> impl Iterator<Item = &'a str> {
    std::iter::successors(Some(name), |name| world.entities.get(*name)?.spec.parent.as_deref())
}

pub fn set_hidden(desk: &mut Desk, names: &BTreeSet<Arc<str>>, hidden: bool) {
    let world = &desk.state.frame.world;
    for name in world.entities.keys().filter(|name| lineage(world, name).any(|elder| names.contains(elder))) {
        _ = if hidden { desk.hidden.insert(name.clone()) } else { desk.hidden.remove(name) };
    }
}

/// Hides the selection, or shows it if it is all hidden.
pub fn toggle_hidden(desk: &mut Desk) {
    let names = desk.selection.members().clone();
    set_hidden(desk, &names, !names.is_subset(desk.hidden));
}

/// Whether `parent` is outside the families of `names`.
pub fn can_adopt(world: &World, parent: &str, names: &BTreeSet<Arc<str>>) -> bool {
    lineage(world, parent).all(|elder| !names.contains(elder))
}

/// Keeps each entity where the document puts it in the world, wherever the run has taken it since. One whose ancestor
/// is also among `names` goes along with that ancestor.
pub fn reparent(desk: &mut Desk, names: &BTreeSet<Arc<str>>, parent: Option<&str>) {
    let (world, document) = (&desk.state.frame.world, &desk.state.document);
    let authored: BTreeMap<_, _> = document.entities.iter().map(|entity| (entity.name.as_str(), entity)).collect();
    let world_from = |name: &str| {
        let spec = |name| authored.get(name).copied().or(world.entities.get(name).map(|entity| &entity.spec));
        lineage(world, name).filter_map(spec).fold(Pose::IDENTITY, |pose, elder| elder.parent_from_local() * pose)
    };
    let world_from_parent = parent.map_or(Pose::IDENTITY, world_from);
    let eldest = names.iter().filter(|name| lineage(world, name).skip(1).all(|elder| !names.contains(elder)));
    let moved = eldest.filter_map(|name| authored.get(&**name)).filter(|entity| entity.parent.as_deref() != parent);
    let edits = moved.map(|&entity| {
        let mut adopted = Entity { parent: parent.map(Into::into), ..Entity::clone(entity) };
        if has_own_place(entity) {
            let local = world_from_parent.inv_mul(&world_from(&entity.name));
            adopted.position = local.translation.map(|metres| rounded(metres, 1e-5));
            // The same turn keeps the angles that it was written with.
            if !local.rotation.abs_diff_eq(entity.parent_from_local().rotation, 1e-6) {
                adopted.rotation = degrees_from_rotation(local.rotation).map(|degrees| rounded(degrees, 1e-3));
            }
        }
        Edit::Replace(adopted.into())
    });
    desk.edit(if parent.is_some() { "Set parent" } else { "Clear parent" }, edits.collect());
}

/// Makes the last entity picked the parent of the rest of the selection.
pub fn parent_to_active(desk: &mut Desk) {
    let (Some(parent), mut names) = (desk.selection.active().cloned(), desk.selection.members().clone()) else {
        return;
    };
    lineage(&desk.state.frame.world, &parent).for_each(|elder| _ = names.remove(elder));
    reparent(desk, &names, Some(&parent));
}
