//! Characters in the editor: what their parts stand for, which are shown, and the making of garments.

pub mod garments;
pub mod skeleton;

use super::context::EditorContext;
use super::icons::Icon;
use super::projection::Projection;
use super::tools::picking::{min_by_score, probe};
use super::viewport::with_parts;
use egui::Pos2;
use glam::Vec3;
use halyard_runtime::physics::World;
use halyard_runtime::render::revealed_colliders;
use halyard_runtime::scene::Entity;
use halyard_runtime::simulation::view::PosedCharacter;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The part that stands for one of a model's nodes. Clips place it, so no edit can.
#[derive(Clone, Copy)]
pub struct NodePart<'a> {
    pub character: PosedCharacter<'a>,
    pub node: usize,
}

impl<'a> NodePart<'a> {
    pub fn of(world: &'a World, entity: &Entity) -> Option<Self> {
        let parent = entity.parent.as_deref().filter(|_| !entity.is_dynamic())?;
        let node = entity.name.strip_prefix(parent)?.strip_prefix('/')?;
        let character = PosedCharacter::named(world, parent)?;
        Some(Self { character, node: character.model().node_named(node)? })
    }

    /// The index of the node's mesh among the model's, whether or not it is drawn.
    pub fn mesh(self) -> Option<usize> {
        self.character.model().meshes.iter().position(|mesh| mesh.node == self.node)
    }

    /// The part of the nearest node above it that has one.
    pub fn above(self, world: &'a World) -> Option<&'a str> {
        let mut ancestors = self.character.model().lineage(self.node).skip(1);
        ancestors.find_map(|node| Some(&**world.entities.get_key_value(part_name(self.character, node).as_str())?.0))
    }
}

pub fn part_name(character: PosedCharacter, node: usize) -> String {
    format!("{}/{}", character.name, character.model().nodes[node].name)
}

/// A character's part is called by its name within the character, and anything else by its whole name.
pub fn short_name<'a>(world: &World, name: &'a str) -> &'a str {
    PosedCharacter::containing(world, name).and_then(|character| name.get(character.name.len() + 1..)).unwrap_or(name)
}

pub fn icon(world: &World, entity: &Entity) -> Icon {
    match (Icon::of_entity(entity), NodePart::of(world, entity)) {
        (Icon::Point, Some(part)) if part.mesh().is_some() => Icon::Mesh,
        (Icon::Point, Some(_)) => Icon::Bone,
        (icon, _) => icon,
    }
}

/// The characters that are selected, or that have a selected part.
pub fn selected<'a>(editor: &EditorContext<'a>) -> Vec<PosedCharacter<'a>> {
    let (world, mut seen) = (&editor.state.frame.world, BTreeSet::new());
    let characters = editor.selection.members().iter().filter_map(|name| PosedCharacter::containing(world, name));
    characters.filter(|character| !editor.hidden.contains(character.name) && seen.insert(character.name)).collect()
}

/// The invisible colliders that the selection shows, or with `shows_all` every one.
pub fn shown_colliders<'a>(editor: &EditorContext<'a>, shows_all: bool) -> BTreeSet<&'a Arc<str>> {
    let world = &editor.state.frame.world;
    let mut names = revealed_colliders(world, &with_parts(world, editor.selection.members()));
    let all = world.entities.iter().take_while(|_| shows_all);
    names.extend(all.filter(|(_, entity)| entity.spec.is_invisible()).map(|(name, _)| name));
    names.retain(|name| !editor.hidden.contains(*name));
    names
}

/// The nearest of [`shown_colliders`] under a point of the viewport, and where it is hit.
pub fn collider_at(
    projection: &Projection,
    editor: &EditorContext,
    at: Pos2,
    shows_all: bool,
) -> Option<(Arc<str>, Vec3)> {
    let (world, ray) = (&editor.state.frame.world, probe(projection, at));
    min_by_score(shown_colliders(editor, shows_all).into_iter().filter_map(|name| {
        let distance = ray.cast_solid(&world.entities[name])?;
        Some((distance, (name.clone(), ray.at(distance))))
    }))
}
