//! Arranges the selection: drop to the floor, align, distribute and repeat. Each is one undo step, and children go with
//! their parents.

mod align;
mod drop;
mod repeat;

pub use drop::drop_to_floor;
pub use repeat::Repeat;

use super::action::Action;
use super::context::EditorContext;
use super::gizmo::Group;
use super::hierarchy::self_and_ancestors;
use super::menus;
use super::placement::placement;
use super::posed_shape::{self, PosedShape};
use egui::Ui;
use glam::Vec3;
use halyard_runtime::physics::LiveEntity;
use halyard_runtime::scene::{Edit, Pose};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// A selected entity, and the shapes of all that moves with it.
pub struct Assembly<'a> {
    pub root: &'a LiveEntity,
    pub shapes: Vec<PosedShape>,
}

pub struct Assemblies<'a> {
    /// In the order of selection.
    pub moving: Vec<Assembly<'a>>,
    /// Their roots and all descendants.
    pub names: BTreeSet<Arc<str>>,
}

impl<'a> Assemblies<'a> {
    pub fn of_selection(editor: &EditorContext<'a>) -> Self {
        let (world, roots) = (&editor.state.frame.world, Group::members(editor));
        let indices: BTreeMap<_, _> = roots.iter().enumerate().map(|(index, it)| (&*it.spec.name, index)).collect();
        let (mut shapes, mut names) = (vec![Vec::new(); roots.len()], BTreeSet::new());
        for (name, entity) in &world.entities {
            if let Some(&index) = self_and_ancestors(world, name).find_map(|ancestor| indices.get(ancestor)) {
                shapes[index].extend(PosedShape::of(&entity.spec, entity.world_from_local));
                names.insert(name.clone());
            }
        }
        let assembly = |(root, shapes)| Assembly { root, shapes: posed_shape::without_points(shapes) };
        Self { moving: roots.into_iter().zip(shapes).map(assembly).collect(), names }
    }
}

pub fn menu(ui: &mut Ui, editor: &mut EditorContext) {
    menus::items(ui, editor, &[Action::Drop, Action::Repeat]);
    ui.separator();
    align::menu(ui, editor);
}

/// Moves each entity by its offset in the world.
fn shift<'a>(editor: &mut EditorContext, label: &str, offsets: impl IntoIterator<Item = (&'a LiveEntity, Vec3)>) {
    let world = &editor.state.frame.world;
    let edits = offsets.into_iter().filter_map(|(entity, offset)| {
        let from = entity.world_from_local;
        let to = placement(world, entity, Pose::from_parts(from.translation + offset, from.rotation));
        let is_moved = to.position != placement(world, entity, from).position;
        is_moved.then_some(Edit::Move { entity: to.entity, position: to.position, rotation: to.rotation })
    });
    editor.edit(label, edits.collect());
}
