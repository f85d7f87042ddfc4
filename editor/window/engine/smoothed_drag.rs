//! Spreads a gizmo drag over several ticks. The pointer is sampled once per frame, and a slow simulation receives many
//! moves at once, so applying each in a single tick would whip the cloth.

use super::Placement;
use crate::window::placement::placement;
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

    /// The entity's transform for the next tick. The last step is exactly the goal.
    pub fn advance(&mut self, world: &World) -> Option<Placement> {
        let entity = world.entities.get(self.goal.entity.as_str())?;
        let steps = self.ticks_left;
        self.ticks_left = steps.saturating_sub(1);
        if steps <= 1 {
            // A dynamic body must be placed every tick, or it falls while the pointer is still.
            let falls = self.is_held && entity.spec.is_dynamic();
            return (steps == 1 || falls).then(|| self.goal.clone());
        }
        let parent = entity.spec.parent.as_deref().and_then(|parent| world.entities.get(parent));
        let local = Pose::from_parts(self.goal.position, rotation_from_degrees(self.goal.rotation));
        let goal = parent.map_or(local, |parent| parent.world_from_local * local);
        Some(placement(world, entity, entity.world_from_local.lerp(&goal, 1.0 / steps as f32)))
    }
}
