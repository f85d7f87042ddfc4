//! The selected entities as one group to move or rotate.

use super::Tool;
use super::drag::Motion;
use crate::window::characters::NodePart;
use crate::window::context::EditorContext;
use crate::window::engine::{Change, Placement};
use crate::window::placement::placement;
use glam::{Quat, Vec3};
use halyard_runtime::physics::{LiveEntity, World};
use halyard_runtime::scene::Pose;
use halyard_runtime::simulation::view::has_own_position;

pub struct Group<'a> {
    /// Never empty.
    members: Vec<&'a LiveEntity>,
    /// The members' mean position, with the orientation of the handles.
    pub pivot: Pose,
}

impl<'a> Group<'a> {
    pub fn new(editor: &EditorContext<'a>, local: bool) -> Option<Self> {
        Some(Self { pivot: Self::pivot(editor, local)?, members: Self::members(editor) })
    }

    /// In selection order, and without entities whose selected ancestor moves them.
    pub fn members(editor: &EditorContext<'a>) -> Vec<&'a LiveEntity> {
        in_selection_order(editor).filter(is_member(editor)).collect()
    }

    /// Whether the selection has anything to move.
    pub fn exists(editor: &EditorContext) -> bool {
        editor.can_edit() && editor.selected().any(|entity| moves(&editor.state.frame.world, entity))
    }

    /// This is asked for in every pass, so it takes the members in the order that is quickest.
    pub fn pivot(editor: &EditorContext<'a>, local: bool) -> Option<Pose> {
        let lead = in_selection_order(editor).rfind(is_member(editor)).filter(|_| editor.can_edit())?.world_from_local;
        let members = editor.selected().filter(is_member(editor));
        let offsets = members.map(|entity| entity.world_from_local.translation - lead.translation);
        let (sum, count) = offsets.fold((Vec3::ZERO, 0.0), |(sum, count), offset| (sum + offset, count + 1.0));
        Some(Pose::from_parts(lead.translation + sum / count, if local { lead.rotation } else { Quat::IDENTITY }))
    }

    /// The position of the last selected member, which is the one that snaps.
    pub fn lead_position(&self) -> Vec3 {
        self.members[self.members.len() - 1].world_from_local.translation
    }
}

fn moves(world: &World, entity: &LiveEntity) -> bool {
    has_own_position(&entity.spec) && entity.world_from_local.is_finite() && NodePart::of(world, &entity.spec).is_none()
}

fn in_selection_order<'a>(editor: &EditorContext<'a>) -> impl DoubleEndedIterator<Item = &'a LiveEntity> {
    let entities = &editor.state.frame.world.entities;
    editor.selection.names().iter().filter_map(|name| entities.get(name))
}

/// Tells whether a selected entity moves by itself. Siblings tend to come together, so the last answer is kept.
fn is_member<'a>(editor: &EditorContext<'a>) -> impl FnMut(&&'a LiveEntity) -> bool {
    let (world, mut last) = (&editor.state.frame.world, (None, false));
    move |entity| {
        let parent = |entity: &&'a LiveEntity| world.entities.get(entity.spec.parent.as_deref()?);
        if last.0 != entity.spec.parent.as_deref() {
            let mut ancestors = std::iter::successors(parent(entity), parent);
            let is_carried =
                ancestors.any(|ancestor| editor.selection.contains(&ancestor.spec.name) && moves(world, ancestor));
            last = (entity.spec.parent.as_deref(), is_carried);
        }
        moves(world, entity) && !last.1
    }
}

/// A group that is being dragged.
pub struct GroupDrag {
    /// Each member at the start of the drag.
    initial: Vec<(LiveEntity, Placement)>,
    start: Pose,
    pub pivot: Pose,
    sent: Vec<Placement>,
}

impl GroupDrag {
    pub fn new(group: &Group, editor: &EditorContext) -> Self {
        let place = |entity: &&LiveEntity| placement(&editor.state.frame.world, entity, entity.world_from_local);
        let sent: Vec<_> = group.members.iter().map(place).collect();
        let initial = group.members.iter().copied().cloned().zip(sent.clone()).collect();
        Self { initial, start: group.pivot, pivot: group.pivot, sent }
    }

    /// Sends the new transforms to the engine, and returns the lead member's as a caption.
    pub fn update(
        &mut self,
        Motion { translation, rotation }: Motion,
        tool: Tool,
        editor: &mut EditorContext,
    ) -> String {
        let (world, center) = (&editor.state.frame.world, self.start.translation);
        self.pivot.translation = center + translation;
        let present = self.initial.iter().filter(|(_, start)| world.entities.contains_key(start.entity.as_str()));
        let placements = present.map(|(entity, start)| {
            let (from, arm) = (entity.world_from_local, entity.world_from_local.translation - center);
            let pose =
                Pose::from_parts(from.translation + translation + (rotation * arm - arm), rotation * from.rotation);
            let to = placement(world, entity, pose);
            if tool == Tool::Move && rotation == Quat::IDENTITY {
                Placement { rotation: start.rotation, ..to }
            } else {
                to
            }
        });
        let placements: Vec<_> = placements.collect();
        if placements != self.sent && !placements.is_empty() {
            self.sent.clone_from(&placements);
            editor.engine.change(Change::Drag(placements));
        }
        let lead = &self.sent[self.sent.len() - 1];
        let (value, unit) = if tool == Tool::Move { (lead.position, " m") } else { (lead.rotation, "°") };
        format!("{}, {}, {}{unit}", value.x, value.y, value.z)
    }
}
