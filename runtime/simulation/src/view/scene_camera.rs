//! Converts a scene's camera entities to orbit cameras.

use super::Camera;
use glam::{EulerRot, Vec3};
use halyard_physics::{LiveEntity, World};

/// How far ahead a scene's camera may have its target, which sets its near plane and the reach of haze and shadows.
const FOCUS: [f32; 2] = [1.0, 30.0];

impl Camera {
    /// The scene's first camera, or else a view of the whole scene.
    pub fn initial(world: &World, aspect: f32) -> Self {
        let first = world.cameras().find_map(|name| Self::named(world, name));
        first.unwrap_or_else(|| Self::framing(world, aspect))
    }

    /// `None` if no such entity has a camera, or if its pose is unusable.
    pub fn named(world: &World, name: &str) -> Option<Self> {
        Self::of(world.entities.get(name)?)
    }

    pub fn of(entity: &LiveEntity) -> Option<Self> {
        let (spec, pose) = (entity.spec.camera?, entity.world_from_local);
        let (yaw, tilt, roll) = pose.rotation.normalize().to_euler(EulerRot::YXZ);
        let mut camera = match spec.look_at.filter(|point| point.distance(pose.translation) > 1e-6) {
            Some(point) => Self::look_at(pose.translation, point),
            None => Self { yaw, pitch: -tilt, ..Self::default() },
        };
        (camera.roll, camera.field_of_view) = (roll, spec.field_of_view);
        camera.distance = camera.distance.clamp(FOCUS[0], FOCUS[1]);
        camera.target = pose.translation - camera.rotation() * Vec3::Z * camera.distance;
        camera.is_usable().then_some(camera)
    }
}
