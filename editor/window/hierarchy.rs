//! Operations on entities together with their descendants: hiding and reparenting.

use super::context::EditorContext;
use super::placement::rounded;
use halyard_runtime::physics::World;
use halyard_runtime::scene::{Edit, Entity, Pose, degrees_from_rotation};
use halyard_runtime::simulation::view::has_own_position;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// `name`, then its ancestors from the nearest.
pub fn self_and_ancestors<'a>(world: &'a World, name: &'a str) -> impl Iterator<Item = &'a str> {
    std::iter::successors(Some(name), |name| world.entities.get(*name)?.spec.parent.as_deref())
}

pub fn set_hidden(editor: &mut EditorContext, names: &BTreeSet<Arc<str>>, hidden: bool) {
    let world = &editor.state.frame.world;
    for name in
        world.entities.keys().filter(|name| self_and_ancestors(world, name).any(|ancestor| names.contains(ancestor)))
    {
        _ = if hidden { editor.hidden.insert(name.clone()) } else { editor.hidden.remove(name) };
    }
}

/// Hides the selection, or shows it if it is all hidden.
pub fn toggle_hidden(editor: &mut EditorContext) {
    let names = editor.selection.members().clone();
    set_hidden(editor, &names, !names.is_subset(editor.hidden));
}

/// Whether `parent` is neither in `names` nor a descendant of one of them.
pub fn can_be_parent(world: &World, parent: &str, names: &BTreeSet<Arc<str>>) -> bool {
    self_and_ancestors(world, parent).all(|ancestor| !names.contains(ancestor))
}

/// Sets the parent and keeps each entity's authored world transform, wherever the simulation has moved it. An entity
/// whose ancestor is also in `names` stays under that ancestor.
pub fn reparent(editor: &mut EditorContext, names: &BTreeSet<Arc<str>>, parent: Option<&str>) {
    let edits = reparented(editor, names, parent).into_iter().map(|entity| Edit::Replace(entity.into())).collect();
    editor.edit(if parent.is_some() { "Set parent" } else { "Clear parent" }, edits);
}

/// The entities that [`reparent`] changes, as it leaves them.
pub fn reparented(editor: &EditorContext, names: &BTreeSet<Arc<str>>, parent: Option<&str>) -> Vec<Entity> {
    let (world, document) = (&editor.state.frame.world, &editor.state.document.scene);
    let authored: BTreeMap<_, _> = document.entities.iter().map(|entity| (entity.name.as_str(), entity)).collect();
    let world_from = |name: &str| {
        let spec = |name| authored.get(name).copied().or(world.entities.get(name).map(|entity| &entity.spec));
        self_and_ancestors(world, name)
            .filter_map(spec)
            .fold(Pose::IDENTITY, |pose, ancestor| ancestor.parent_from_local() * pose)
    };
    let world_from_parent = parent.map_or(Pose::IDENTITY, world_from);
    let roots =
        names.iter().filter(|name| self_and_ancestors(world, name).skip(1).all(|ancestor| !names.contains(ancestor)));
    let moved = roots.filter_map(|name| authored.get(&**name)).filter(|entity| entity.parent.as_deref() != parent);
    let placed = moved.map(|&entity| {
        let mut reparented = Entity { parent: parent.map(Into::into), ..Entity::clone(entity) };
        if has_own_position(entity) {
            let local = world_from_parent.inv_mul(&world_from(&entity.name));
            reparented.position = local.translation.map(|metres| rounded(metres, 1e-5));
            // An unchanged rotation keeps its authored angles.
            if !local.rotation.abs_diff_eq(entity.parent_from_local().rotation, 1e-6) {
                reparented.rotation = degrees_from_rotation(local.rotation).map(|degrees| rounded(degrees, 1e-3));
            }
        }
        reparented
    });
    placed.collect()
}

/// Makes the last entity picked the parent of the rest of the selection.
pub fn parent_to_active(editor: &mut EditorContext) {
    let (Some(parent), mut names) = (editor.selection.active().cloned(), editor.selection.members().clone()) else {
        return;
    };
    self_and_ancestors(&editor.state.frame.world, &parent).for_each(|ancestor| _ = names.remove(ancestor));
    reparent(editor, &names, Some(&parent));
}
