//! Converts pointer motion into a translation or a rotation. From any viewpoint the result is finite and monotonic.

use super::Snap;
use super::handles::{Handle, SIZE};
use crate::window::placement::rounded;
use crate::window::projection::Projection;
use egui::{Pos2, Vec2};
use glam::{Quat, Vec3};
use halyard_runtime::scene::Pose;

/// The most that foreshortening and perspective may each amplify pointer motion.
const MAX_GAIN: f32 = 5.0;

/// The world-space motion since the start of a drag. The rotation is about the starting pivot.
pub struct Motion {
    pub translation: Vec3,
    pub rotation: Quat,
}

pub struct Drag {
    pub handle: Handle,
    projection: Projection,
    start: Pose,
    snapped: Vec3,
    /// The starting pivot, in eye space.
    origin: Vec3,
    pressed_at: Pos2,
    pointer: Pos2,
    /// The pointer's accumulated clockwise angle about the centre, in radians.
    swept_angle: f32,
}

impl Drag {
    pub fn new(projection: Projection, handle: Handle, start: Pose, pressed_at: Pos2) -> Self {
        let origin = projection.camera.to_eye(start.translation);
        Self {
            handle,
            projection,
            start,
            snapped: start.translation,
            origin,
            pressed_at,
            pointer: pressed_at,
            swept_angle: 0.0,
        }
    }

    /// Snaps `point` to the grid, instead of the pivot.
    pub fn snapping_from(self, point: Vec3) -> Self {
        Self { snapped: point, ..self }
    }

    pub fn update(&mut self, pointer: Pos2, snap: Option<Snap>) -> Motion {
        if let Handle::Ring(index) = self.handle {
            let degrees = self.angle_about(self.axis(index), pointer).to_degrees();
            let radians = rounded(degrees, snap.map_or(1.0, |snap| snap.degrees)).to_radians();
            return Motion { translation: Vec3::ZERO, rotation: Quat::from_axis_angle(self.axis(index), radians) };
        }
        // Along world axes the position snaps. Along local axes, the distance moved does.
        let from = if self.start.rotation == Quat::IDENTITY { self.snapped } else { Vec3::ZERO };
        let (displacement, step) = (self.displacement(pointer), self.step_metres(snap));
        let translation = (from + displacement).map(|metres| rounded(metres, step)) - from;
        let translation = self.start.rotation * Vec3::select(displacement.cmpeq(Vec3::ZERO), Vec3::ZERO, translation);
        Motion { translation, rotation: Quat::IDENTITY }
    }

    /// The handle's displacement along the pivot's axes. It is exactly 0 on the axes that the handle locks.
    pub fn displacement(&self, pointer: Pos2) -> Vec3 {
        let displacement = |to_world: &dyn Fn(Pos2) -> Vec3| {
            self.start.rotation.inverse() * (to_world(pointer) - to_world(self.pressed_at))
        };
        match self.handle {
            Handle::Center => displacement(&|point| self.projection.unproject(point, self.depth())),
            Handle::Axis(axis) | Handle::Face { axis, .. } => {
                displacement(&|point| self.along(self.axis(axis), point)) * Vec3::AXES[axis]
            }
            Handle::Plane(normal) => {
                displacement(&|point| self.across(self.axis(normal), point)) * (1.0 - Vec3::AXES[normal])
            }
            Handle::Ring(_) => Vec3::ZERO,
        }
    }

    pub fn step_metres(&self, snap: Option<Snap>) -> f64 {
        // Without snapping, round to the power of ten nearest to one screen point, which keeps numbers short.
        let fine = 10_f64.powf(f64::from(self.projection.metres_per_point(self.origin)).log10().round());
        snap.map_or(fine, |snap| snap.metres)
    }

    fn axis(&self, index: usize) -> Vec3 {
        self.start.rotation * Vec3::AXES[index]
    }

    fn depth(&self) -> f32 {
        self.origin.dot(self.projection.forward())
    }

    fn center(&self) -> Pos2 {
        self.projection.project(self.origin).unwrap_or(self.pressed_at)
    }

    /// The screen direction of `direction` at the pivot. Its length is 1 when perpendicular to the line of sight.
    fn on_screen(&self, direction: Vec3) -> Vec2 {
        let flattened = direction - self.projection.ray_to(self.origin) * direction.dot(self.projection.forward());
        let projected = self.projection.camera.rotation().inverse() * flattened;
        Vec2::new(projected.x, -projected.y)
    }

    /// The offset along an axis that projects nearest to `point`. It diverges and changes sign at the axis's vanishing
    /// point, so the gain is clamped before that.
    fn along(&self, axis: Vec3, point: Pos2) -> Vec3 {
        let projected = self.on_screen(axis);
        let direction = if projected.length() > 0.01 { projected.normalized() } else { Vec2::UP };
        let length = projected.length().max(1.0 / MAX_GAIN);
        let metres = (point - self.center()).dot(direction) * self.projection.metres_per_point(self.origin) / length;
        if self.projection.camera.is_orthographic {
            return axis * metres;
        }
        let perspective = 1.0 - metres * axis.dot(self.projection.forward()) / self.depth();
        axis * metres / perspective.max(1.0 / MAX_GAIN)
    }

    /// The intersection of the ray through `point` with a plane, clamped short of the plane's horizon.
    fn across(&self, normal: Vec3, point: Pos2) -> Vec3 {
        let ray = self.projection.ray(point);
        if self.projection.camera.is_orthographic {
            let (start, facing) = (self.projection.unproject(point, self.depth()) - self.origin, ray.dot(normal));
            let facing = facing.abs().max(1.0 / MAX_GAIN).copysign(facing);
            return (start - ray * (start.dot(normal) / facing)).reject_from_normalized(normal);
        }
        let nearness = ray.dot(normal) / self.origin.dot(normal) * self.depth();
        (ray * self.depth() / nearness.max(1.0 / MAX_GAIN)).reject_from_normalized(normal)
    }

    /// The angle about `axis`, in radians. A ring that faces the camera is dragged in a circle, and an edge-on one in a
    /// line.
    fn angle_about(&mut self, axis: Vec3, pointer: Pos2) -> f32 {
        let to_eye = -self.projection.ray_to(self.origin).normalize();
        let facing = axis.dot(to_eye);
        if facing.abs() < 0.5 {
            return (pointer - self.pressed_at).dot(self.on_screen(axis.cross(to_eye)).normalized()) / SIZE;
        }
        let (from, to) = (self.pointer - self.center(), pointer - self.center());
        // The angle is unstable near the centre.
        if to.length() > 6.0 {
            self.swept_angle += (from.x * to.y - from.y * to.x).atan2(from.dot(to));
            self.pointer = pointer;
        }
        -facing.signum() * self.swept_angle
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use egui::{Rect, pos2, vec2};
    use glam::vec3;
    use halyard_runtime::simulation::view::Camera;

    fn projection(yaw: f32, pitch: f32) -> Projection {
        let camera = Camera { target: Vec3::ZERO, yaw, pitch, distance: 8.0, ..Camera::default() };
        Projection { camera, rect: Rect::from_min_size(pos2(200.0, 40.0), vec2(900.0, 600.0)) }
    }

    fn screen_point(projection: &Projection, point: Vec3) -> Pos2 {
        projection.project(projection.camera.to_eye(point)).unwrap()
    }

    #[test]
    fn the_grabbed_point_stays_under_the_pointer() {
        let (projection, start) = (projection(0.6, 0.5), Pose::from_translation(vec3(1.0, 0.5, -1.0)));
        for (handle, grip, translation) in [
            (Handle::Axis(0), Vec3::X * 0.4, Vec3::X * 1.5),
            (Handle::Axis(2), Vec3::Z * 0.4, Vec3::Z * -2.0),
            (Handle::Plane(1), vec3(0.3, 0.0, 0.3), vec3(-1.0, 0.0, 2.0)),
        ] {
            let mut drag = Drag::new(projection, handle, start, screen_point(&projection, start.translation + grip));
            let moved = drag.update(screen_point(&projection, start.translation + grip + translation), None);
            assert_eq!(moved.translation, translation, "{handle:?}");
        }
    }

    #[test]
    fn a_drag_along_the_line_of_sight_is_finite_and_never_reverses() {
        for (yaw, pitch) in [(0.0, 0.0), (0.001, 0.0), (0.02, 0.03), (0.0, 0.2), (3.1, -0.05), (0.4, 0.2)] {
            let projection = projection(yaw, pitch);
            for (handle, direction) in [(Handle::Axis(2), vec2(0.3, 1.0)), (Handle::Plane(1), vec2(0.0, 1.0))] {
                let mut drag = Drag::new(projection, handle, Pose::IDENTITY, projection.rect.center());
                let path = (-300..300).map(|step| projection.rect.center() + direction * 5.0 * step as f32);
                let depths: Vec<_> = path.map(|point| drag.update(point, None).translation.z).collect();
                assert!(depths.iter().all(|z| z.abs() < 1000.0), "{handle:?} from {yaw}, {pitch}");
                assert!(depths.is_sorted() || depths.iter().rev().is_sorted(), "{handle:?} from {yaw}, {pitch}");
            }
        }
    }

    #[test]
    fn snapping_rounds_the_dragged_axis_alone() {
        let (projection, start) = (projection(0.4, 0.2), Pose::from_translation(vec3(1.0, 0.37, -0.123)));
        let mut drag = Drag::new(projection, Handle::Axis(0), start, screen_point(&projection, start.translation));
        let moved = drag.update(screen_point(&projection, vec3(1.13, 0.37, -0.123)), Some(Snap::default()));
        assert_eq!(start.translation + moved.translation, vec3(1.25, 0.37, -0.123));
    }

    #[test]
    fn rings_turn_the_way_that_the_pointer_goes() {
        let projection = projection(0.0, 0.0);
        let turned = |ring, from: Vec2, to: Vec2| {
            let center = projection.rect.center();
            Drag::new(projection, Handle::Ring(ring), Pose::IDENTITY, center + from).update(center + to, None).rotation
        };
        assert!((turned(2, Vec2::RIGHT * SIZE, Vec2::UP * SIZE) * Vec3::X).abs_diff_eq(Vec3::Y, 1e-5));
        assert!((turned(1, Vec2::ZERO, Vec2::RIGHT * 40.0) * Vec3::Z).x > 0.4);
    }
}
