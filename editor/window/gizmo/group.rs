//! The selected entities as one group to move or rotate.

use super::Tool;
use super::drag::Motion;
use crate::window::context::EditorContext;
use crate::window::engine::{Change, Placement};
use crate::window::placement::placement;
use glam::{Quat, Vec3};
use halyard_runtime::physics::LiveEntity;
use halyard_runtime::scene::Pose;
use halyard_runtime::simulation::view::has_own_position;

pub struct Group<'a> {
    /// Never empty, in selection order, and without entities whose selected ancestor moves them.
    members: Vec<&'a LiveEntity>,
    /// The members' mean position, with the orientation of the handles.
    pub pivot: Pose,
}

impl<'a> Group<'a> {
    pub fn new(editor: &EditorContext<'a>, local: bool) -> Option<Self> {
        let entities = &editor.state.frame.world.entities;
        let moves = |entity: &LiveEntity| has_own_position(&entity.spec) && entity.world_from_local.is_finite();
        let parent = |entity: &&'a LiveEntity| entities.get(entity.spec.parent.as_deref()?);
        let is_carried = |entity: &&'a LiveEntity| {
            let mut ancestors = std::iter::successors(parent(entity), parent);
            ancestors.any(|ancestor| editor.selection.contains(&ancestor.spec.name) && moves(ancestor))
        };
        let selected = editor.selection.names().iter().filter_map(|name| entities.get(name));
        let members: Vec<_> = selected.filter(|entity| moves(entity) && !is_carried(entity)).collect();
        let lead = members.last().filter(|_| editor.can_edit())?.world_from_local;
        let offsets = members.iter().map(|entity| entity.world_from_local.translation - lead.translation);
        let middle = lead.translation + offsets.sum::<Vec3>() / members.len() as f32;
        let pivot = Pose::from_parts(middle, if local { lead.rotation } else { Quat::IDENTITY });
        Some(Self { members, pivot })
    }

    /// The position of the last selected member, which is the one that snaps.
    pub fn lead_position(&self) -> Vec3 {
        self.members[self.members.len() - 1].world_from_local.translation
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
            if tool == Tool::Move { Placement { rotation: start.rotation, ..to } } else { to }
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
