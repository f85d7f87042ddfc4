//! Rebases edits on to the document as it is now, by a three-way merge.
//!
//! The window replaces whole entities and settings, starting from the last state that it saw. Commands that were still
//! queued then, such as an undo, may have changed other fields since.

use glam::Vec3;
use halyard_runtime::scene::{Edit, Entity, Renaming, Scene};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Keeps of `edits` only what they change in `base`. `parts` are those of the prefabs and characters of `current`.
pub fn rebased(
    mut edits: Vec<Edit>,
    base: &Scene,
    current: &Scene,
    parts: &BTreeMap<String, Arc<Entity>>,
) -> Vec<Edit> {
    let (before, now) = (base.by_name(), current.by_name());
    let written_part = |name: &str| {
        let mut part = parts.get(name)?.clone();
        Renaming::to_paths().entity(&mut part);
        Some(part)
    };
    for edit in &mut edits {
        match edit {
            Edit::Replace(edited) => {
                let name = edited.name.as_str();
                let ours = now.get(name).map(|(_, entity)| Arc::clone(entity)).or_else(|| written_part(name));
                if let Some((ours, &(_, old))) = ours.zip(before.get(name)).filter(|(ours, (_, old))| ours != *old) {
                    *edited = merged_entity(&ours, old, edited);
                }
            }
            Edit::Settings(edited) if current.settings != base.settings => {
                let [ours, old, new] = [&current.settings, &base.settings, &**edited]
                    .map(|settings| Scene { settings: settings.clone(), entities: Vec::new() });
                **edited = ours.with_changes(&old, &new).settings;
            }
            _ => {}
        }
    }
    edits
}

/// The base of a gesture's next step: what its last step asked for. So a drag that returns to its start is a change.
pub fn after(edits: &[Edit], base: &Scene) -> Scene {
    let mut next = Scene { settings: base.settings.clone(), entities: Vec::new() };
    for edit in edits {
        match edit {
            Edit::Replace(entity) => next.entities.push(entity.clone()),
            Edit::Settings(settings) => next.settings.clone_from(settings),
            _ => {}
        }
    }
    next
}

fn merged_entity(ours: &Arc<Entity>, old: &Arc<Entity>, new: &Arc<Entity>) -> Arc<Entity> {
    let alone = |entity: &Arc<Entity>| Scene { entities: vec![entity.clone()], ..Scene::default() };
    let merged = alone(ours).with_changes(&alone(old), &alone(new)).entities.remove(0);
    // That merge takes a vector whole, and these are edited an axis at a time.
    let by_axis = |of: fn(&Entity) -> Vec3| Vec3::select(of(old).cmpeq(of(new)), of(ours), of(new));
    let (position, rotation) = (by_axis(|it| it.position), by_axis(|it| it.rotation));
    Arc::new(Entity { position, rotation, ..Arc::unwrap_or_clone(merged) })
}
