//! Where something lands when it is dragged onto a surface.

use super::Addition;
use super::free_spot::floor_height;
use crate::window::gizmo::facing;
use crate::window::placement::rounded;
use crate::window::posed_shape::PosedShape;
use glam::{Quat, Vec3};
use halyard_runtime::physics::World;
use halyard_runtime::scene::{Entity, Pose, Shape, smallest_degrees};

/// The least upward part of the normal of something that counts as ground.
const MIN_GROUND_NORMAL: f32 = 0.5;
/// In metres: how far off a wall or a ceiling a cloth, a soft body or a lamp starts.
const STANDOFF: f32 = 0.05;
/// In metres. An origin this near the top of the bounds is what the thing hangs by.
const HANGING_TOLERANCE: f32 = 0.1;

impl Addition {
    /// On the ground it stands at `point`, as it would from the Add menu. On a wall it turns to face out, and on a wall
    /// or a ceiling it touches the surface, but stays above the floor.
    pub fn landed(&self, world: &World, point: Vec3, normal: Vec3) -> Entity {
        let (entity, [min, max]) = (&self.entity, self.extent);
        let turn = facing(Vec3::Z, normal);
        let rotation = turn * entity.parent_from_local().rotation;
        let center = rotation * min.midpoint(max);
        let bounds = PosedShape {
            pose: Pose::from_parts(center, rotation),
            shape: Some(Shape::Box { size: max - min }),
            margin: 0.0,
        };
        let position = if normal.y >= MIN_GROUND_NORMAL {
            let position = point + turn * entity.position;
            // A fixed thing beds into a slope, but one that moves must not start inside it.
            let sunk = bounds.reach(-normal) - (position - point).dot(normal);
            let moves = entity.is_dynamic() || entity.deforms();
            position + Vec3::Y * if moves { sunk.max(0.0) / normal.y } else { 0.0 }
        } else {
            let grip = if self.deforms && bounds.reach(Vec3::Y) < HANGING_TOLERANCE { Vec3::ZERO } else { center };
            let standoff = if entity.deforms() || entity.light.is_some() { STANDOFF } else { 0.0 };
            let position = point - grip.reject_from_normalized(normal) + normal * (bounds.reach(-normal) + standoff);
            let floor = floor_height(world, position.x, position.z).filter(|height| *height <= point.y);
            let lowest = floor.map_or(f32::MIN, |height| height + bounds.reach(Vec3::NEG_Y) + standoff);
            position.with_y(position.y.max(lowest))
        };
        let turned = smallest_degrees(rotation).map(|degrees| rounded(degrees, 0.01));
        let rotation = if turn == Quat::IDENTITY { entity.rotation } else { turned };
        Entity { position: position.map(|metres| rounded(metres, 0.001)), rotation, ..entity.clone() }
    }
}
