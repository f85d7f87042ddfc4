//! The selected entities as one thing to move or rotate.

use super::Tool;
use super::drag::Motion;
use crate::window::desk::Desk;
use crate::window::engine::{Change, Placement};
use crate::window::placing::placement;
use glam::{Quat, Vec3};
use halyard_runtime::physics::LiveEntity;
use halyard_runtime::scene::Pose;
use halyard_runtime::simulation::view::has_own_place;

pub struct Group<'a> {
    /// Never empty, in the order picked, and without those that a selected ancestor carries.
    members: Vec<&'a LiveEntity>,
    /// At their mean position, with the axes of the handles.
    pub pivot: Pose,
}

impl<'a> Group<'a> {
    pub fn new(desk: &Desk<'a>, local: bool) -> Option<Self> {
        let entities = &desk.state.frame.world.entities;
        let moves = |entity: &LiveEntity| has_own_place(&entity.spec) && entity.world_from_local.is_finite();
        let parent = |entity: &&'a LiveEntity| entities.get(entity.spec.parent.as_deref()?);
        let is_carried = |entity: &&'a LiveEntity| {
            let mut ancestors = std::iter::successors(parent(entity), parent);
            ancestors.any(|ancestor| desk.selection.contains(&ancestor.spec.name) && moves(ancestor))
        };
        let selected = desk.selection.names().iter().filter_map(|name| entities.get(name));
        let members: Vec<_> = selected.filter(|entity| moves(entity) && !is_carried(entity)).collect();
        let lead = members.last().filter(|_| desk.can_edit())?.world_from_local;
        let offsets = members.iter().map(|entity| entity.world_from_local.translation - lead.translation);
        let middle = lead.translation + offsets.sum::<Vec3>() / members.len() as f32;
        let pivot = Pose::from_parts(middle, if local { lead.rotation } else { Quat::IDENTITY });
        Some(Self { members, pivot })
    }

    /// Of the last picked, which is the one that lands on the steps of snapping.
    pub fn lead_position(&self) -> Vec3 {
        self.members[self.members.len() - 1].world_from_local.translation
    }
}

/// A group in the hand.
pub struct Moving {
    /// Each member as the drag found it.
    found: Vec<(LiveEntity, Placement)>,
    start: Pose,
    pub pivot: Pose,
    sent: Vec<Placement>,
}

impl Moving {
    pub fn new(group: &Group, desk: &Desk) -> Self {
        let place = |entity: &&LiveEntity| placement(&desk.state.frame.world, entity, entity.world_from_local);
        let sent: Vec<_> = group.members.iter().map(place).collect();
        let found = group.members.iter().copied().cloned().zip(sent.clone()).collect();
        Self { found, start: group.pivot, pivot: group.pivot, sent }
    }

    /// Returns the lead's numbers.
    pub fn follow(&mut self, Motion { shift, turn }: Motion, tool: Tool, desk: &mut Desk) -> String {
        let (world, center) = (&desk.state.frame.world, self.start.translation);
        self.pivot.translation = center + shift;
        let present = self.found.iter().filter(|(_, start)| world.entities.contains_key(start.entity.as_str()));
        let placements = present.map(|(entity, start)| {
            let (from, arm) = (entity.world_from_local, entity.world_from_local.translation - center);
            let pose = Pose::from_parts(from.translation + shift + (turn * arm - arm), turn * from.rotation);
            let to = placement(world, entity, pose);
            if tool == Tool::Move { Placement { rotation: start.rotation, ..to } } else { to }
        });
        let placements: Vec<_> = placements.collect();
        if placements != self.sent && !placements.is_empty() {
            self.sent.clone_from(&placements);
            desk.link.change(Change::Drag(placements));
        }
        let lead = &self.sent[self.sent.len() - 1];
        let (value, unit) = if tool == Tool::Move { (lead.position, " m") } else { (lead.rotation, "°") };
        format!("{}, {}, {}{unit}", value.x, value.y, value.z)
    }
}
