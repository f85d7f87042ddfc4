//! Spreads a gizmo drag over several ticks. The pointer is sampled once per frame, and a slow simulation receives many
//! moves at once, so applying each in a single tick would whip the cloth.

use super::Placement;
use crate::window::keying::has_transform_track;
use crate::window::placement::{angles_near, placement};
use glam::Vec3;
use halyard_runtime::physics::World;
use halyard_runtime::scene::{Pose, rotation_from_degrees};

/// Short enough that dragging still feels direct.
const SMOOTHING_TICKS: u32 = 8;

pub struct SmoothedDrag {
    pub goal: Placement,
    /// Whether the mouse button is still down.
    pub is_held: bool,
    ticks_left: u32,
}

impl SmoothedDrag {
    pub fn new(goal: Placement) -> Self {
        Self { goal, is_held: true, ticks_left: SMOOTHING_TICKS }
    }

    pub fn has_arrived(&self) -> bool {
        self.ticks_left == 0
    }

    /// The transforms that are still to come after `from`, one for each tick.
    pub fn remaining(&self, from: &Placement) -> impl Iterator<Item = Placement> {
        (1..=self.ticks_left).map(|step| {
            let fraction = step as f32 / self.ticks_left as f32;
            let between = |from: Vec3, to: Vec3| if step == self.ticks_left { to } else { from.lerp(to, fraction) };
            Placement {
                entity: from.entity.clone(),
                position: between(from.position, self.goal.position),
                rotation: between(from.rotation, angles_near(self.goal.rotation, from.rotation)),
            }
        })
    }

    /// The entity's transform for the next tick. The last step is exactly the goal.
    pub fn advance(&mut self, world: &World) -> Option<Placement> {
        let entity = world.entities.get(self.goal.entity.as_str())?;
        let steps = self.ticks_left;
        self.ticks_left = steps.saturating_sub(1);
        if steps <= 1 {
            // While the pointer is still, a dynamic body would fall, and a tracked entity would follow its track.
            let would_leave = entity.spec.is_dynamic() || has_transform_track(&world.settings, &self.goal.entity);
            return (steps == 1 || self.is_held && would_leave).then(|| self.goal.clone());
        }
        let parent = entity.spec.parent.as_deref().and_then(|parent| world.entities.get(parent));
        let local = Pose::from_parts(self.goal.position, rotation_from_degrees(self.goal.rotation));
        let goal = parent.map_or(local, |parent| parent.world_from_local * local);
        Some(placement(world, entity, entity.world_from_local.lerp(&goal, 1.0 / steps as f32)))
    }
}
