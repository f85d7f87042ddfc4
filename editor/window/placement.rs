//! Converts a world pose to the numbers stored in a scene file: rounded, and unchanged where nothing moved.

use crate::window::engine::Placement;
use glam::{Vec3, vec3};
use halyard_runtime::physics::{LiveEntity, World};
use halyard_runtime::scene::{Pose, degrees_from_rotation};

const METRES_STEP: f64 = 1e-4;
const DEGREES_STEP: f64 = 0.01;

/// Rounds to a multiple of `step`. It uses f64 so that the result is the f32 nearest to the decimal, and never returns
/// -0.
pub fn rounded(value: f32, step: f64) -> f32 {
    ((f64::from(value) / step).round() * step) as f32 + 0.0
}

pub fn placement(world: &World, entity: &LiveEntity, world_from_local: Pose) -> Placement {
    let spec = &entity.spec;
    let parent = spec.parent.as_deref().and_then(|parent| world.entities.get(parent));
    let local = parent.map_or(world_from_local, |parent| parent.world_from_local.inv_mul(&world_from_local));
    // A parent far from the origin adds its rounding error to the local position.
    let rounding = 2.0 * f32::EPSILON * world_from_local.translation.abs().max_element();
    // A body at rest has settled a little from where it was authored.
    let (metres, degrees) = if spec.is_dynamic() { (1e-3, 0.05) } else { (1e-5, 5e-3) };
    Placement {
        entity: spec.name.clone(),
        position: round_changed(local.translation, spec.position, rounding + metres, METRES_STEP),
        rotation: round_changed(
            angles_near(degrees_from_rotation(local.rotation), spec.rotation),
            spec.rotation,
            degrees,
            DEGREES_STEP,
        ),
    }
}

fn round_changed(value: Vec3, authored: Vec3, tolerance: f32, step: f64) -> Vec3 {
    Vec3::select(
        (value - authored).abs().cmple(Vec3::splat(tolerance)),
        authored,
        value.map(|part| rounded(part, step)),
    )
}

/// Among equivalent Euler angles, those nearest to `near`: (0, 100, 0) and not (180, 80, 180).
pub fn angles_near(degrees: Vec3, near: Vec3) -> Vec3 {
    let unwound = |angles: Vec3| angles - ((angles - near) / 360.0).round() * 360.0;
    let (plain, flipped) = (unwound(degrees), unwound(vec3(degrees.x + 180.0, 180.0 - degrees.y, degrees.z + 180.0)));
    if plain.distance_squared(near) <= flipped.distance_squared(near) { plain } else { flipped }
}

#[cfg(test)]
mod tests {
    use super::*;
    use halyard_runtime::scene::{Entity, rotation_from_degrees};

    #[test]
    fn a_child_keeps_the_numbers_that_a_drag_did_not_change() {
        let live = |spec: Entity, parent: Pose| LiveEntity {
            world_from_local: parent * spec.parent_from_local(),
            spec: spec.into(),
            readings: Vec::new(),
        };
        let mast = Entity { position: vec3(2000.0, 300.0, 0.0), rotation: Vec3::Y * 33.0, ..Entity::default() };
        let mast = live(mast, Pose::IDENTITY);
        let (position, rotation) = (vec3(0.123_456, 1.0, 0.7), Vec3::Y * 40.0);
        let flag = live(
            Entity { parent: Some("mast".into()), position, rotation, ..Entity::default() },
            mast.world_from_local,
        );
        let world = World { entities: [("mast".into(), mast)].into(), ..World::default() };

        let from = flag.world_from_local;
        let to =
            Pose::from_parts(from.translation + Vec3::Y * 0.5, rotation_from_degrees(Vec3::Y * 60.0) * from.rotation);
        let placed = placement(&world, &flag, to);
        assert_eq!((placed.position, placed.rotation), (vec3(0.123_456, 1.5, 0.7), Vec3::Y * 100.0));
    }
}
