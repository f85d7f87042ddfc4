//! Spreads a gizmo's moves over ticks. The pointer is sampled once a picture, and a slow simulation sees many of its
//! moves at once, so taking each in a single tick would crack the cloth like a whip.

use super::Placement;
use crate::window::placing::placement;
use halyard_runtime::physics::World;
use halyard_runtime::scene::{Pose, rotation_from_degrees};

/// Short enough to feel direct.
const GLIDE_TICKS: u32 = 8;

pub struct Hold {
    pub goal: Placement,
    /// Whether the button is still down.
    pub gripped: bool,
    ticks_left: u32,
}

impl Hold {
    pub fn new(goal: Placement) -> Self {
        Self { goal, gripped: true, ticks_left: GLIDE_TICKS }
    }

    pub fn has_arrived(&self) -> bool {
        self.ticks_left == 0
    }

    /// Where the entity goes in the coming tick. The last stage is exactly the goal.
    pub fn advance(&mut self, world: &World) -> Option<Placement> {
        let entity = world.entities.get(self.goal.entity.as_str())?;
        let stages = self.ticks_left;
        self.ticks_left = stages.saturating_sub(1);
        if stages <= 1 {
            // A dynamic body would fall out of a hand that keeps still.
            let falls = self.gripped && entity.spec.is_dynamic();
            return (stages == 1 || falls).then(|| self.goal.clone());
        }
        let parent = entity.spec.parent.as_deref().and_then(|parent| world.entities.get(parent));
        let local = Pose::from_parts(self.goal.position, rotation_from_degrees(self.goal.rotation));
        let goal = parent.map_or(local, |parent| parent.world_from_local * local);
        Some(placement(world, entity, entity.world_from_local.lerp(&goal, 1.0 / stages as f32)))
    }
}
