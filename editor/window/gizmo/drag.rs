//! Turns the pointer's travel into a motion. From any point of view the result is finite, and moving the pointer on
//! never moves the entity back.

use super::Snap;
use super::handles::{Handle, SIZE};
use crate::window::lens::Lens;
use crate::window::placing::rounded;
use egui::{Pos2, Vec2};
use glam::{Quat, Vec3};
use halyard_runtime::scene::Pose;

/// How far foreshortening and perspective may each magnify the pointer's travel.
const MOST_GAIN: f32 = 5.0;

/// From the start of a drag, in the world's space. The turn is about the start.
pub struct Motion {
    pub shift: Vec3,
    pub turn: Quat,
}

pub struct Drag {
    pub handle: Handle,
    lens: Lens,
    start: Pose,
    snapped: Vec3,
    /// The start, in eye space.
    origin: Vec3,
    pressed_at: Pos2,
    pointer: Pos2,
    /// Radians that the pointer has gone round the centre, clockwise.
    circled: f32,
}

impl Drag {
    pub fn new(lens: Lens, handle: Handle, start: Pose, pressed_at: Pos2) -> Self {
        let origin = lens.camera.to_eye(start.translation);
        Self { handle, lens, start, snapped: start.translation, origin, pressed_at, pointer: pressed_at, circled: 0.0 }
    }

    /// Makes `point`, and not the start, land on the steps of snapping.
    pub fn snapping_from(self, point: Vec3) -> Self {
        Self { snapped: point, ..self }
    }

    pub fn follow(&mut self, pointer: Pos2, snap: Option<Snap>) -> Motion {
        if let Handle::Ring(number) = self.handle {
            let degrees = self.turn(self.axis(number), pointer).to_degrees();
            let radians = rounded(degrees, snap.map_or(1.0, |snap| snap.degrees)).to_radians();
            return Motion { shift: Vec3::ZERO, turn: Quat::from_axis_angle(self.axis(number), radians) };
        }
        // Along the world's axes it is the position that snaps; along any others, the distance moved.
        let from = if self.start.rotation == Quat::IDENTITY { self.snapped } else { Vec3::ZERO };
        let (travel, step) = (self.travel(pointer), self.step_metres(snap));
        let shift = (from + travel).map(|metres| rounded(metres, step)) - from;
        let shift = self.start.rotation * Vec3::select(travel.cmpeq(Vec3::ZERO), Vec3::ZERO, shift);
        Motion { shift, turn: Quat::IDENTITY }
    }

    /// How far the handle has gone, along the start's axes. It is exactly 0 along those that the handle holds.
    pub fn travel(&self, pointer: Pos2) -> Vec3 {
        let travel =
            |reach: &dyn Fn(Pos2) -> Vec3| self.start.rotation.inverse() * (reach(pointer) - reach(self.pressed_at));
        match self.handle {
            Handle::Center => travel(&|point| self.lens.ray(point) * self.depth()),
            Handle::Axis(axis) | Handle::Face { axis, .. } => {
                travel(&|point| self.along(self.axis(axis), point)) * Vec3::AXES[axis]
            }
            Handle::Plane(normal) => {
                travel(&|point| self.across(self.axis(normal), point)) * (1.0 - Vec3::AXES[normal])
            }
            Handle::Ring(_) => Vec3::ZERO,
        }
    }

    pub fn step_metres(&self, snap: Option<Snap>) -> f64 {
        // A power of ten near the size of a point: as fine as the hand, and short to read.
        let fine = 10_f64.powf(f64::from(self.lens.metres_per_point(self.origin)).log10().round());
        snap.map_or(fine, |snap| snap.metres)
    }

    fn axis(&self, number: usize) -> Vec3 {
        self.start.rotation * Vec3::AXES[number]
    }

    fn depth(&self) -> f32 {
        self.origin.dot(self.lens.forward())
    }

    fn center(&self) -> Pos2 {
        self.lens.project(self.origin).unwrap_or(self.pressed_at)
    }

    /// The way that a direction runs on screen at the origin; 1 long when it is square to the line of sight.
    fn on_screen(&self, direction: Vec3) -> Vec2 {
        let flattened = direction - self.origin * (direction.dot(self.lens.forward()) / self.depth());
        let seen = self.lens.camera.rotation().inverse() * flattened;
        Vec2::new(seen.x, -seen.y)
    }

    /// The offset along an axis that appears nearest to `point`. That runs to infinity at the axis's vanishing point
    /// and comes back from the other side, so short of there the gain is held.
    fn along(&self, axis: Vec3, point: Pos2) -> Vec3 {
        let seen = self.on_screen(axis);
        let direction = if seen.length() > 0.01 { seen.normalized() } else { Vec2::UP };
        let length = seen.length().max(1.0 / MOST_GAIN);
        let metres = (point - self.center()).dot(direction) * self.lens.metres_per_point(self.origin) / length;
        let perspective = 1.0 - metres * axis.dot(self.lens.forward()) / self.depth();
        axis * metres / perspective.max(1.0 / MOST_GAIN)
    }

    /// Where the ray through `point` meets a plane, with the range held short of the plane's horizon.
    fn across(&self, normal: Vec3, point: Pos2) -> Vec3 {
        let ray = self.lens.ray(point);
        let nearness = ray.dot(normal) / self.origin.dot(normal) * self.depth();
        (ray * self.depth() / nearness.max(1.0 / MOST_GAIN)).reject_from_normalized(normal)
    }

    /// Radians about `axis`. A ring that faces the camera is circled; one seen from its edge is rolled.
    fn turn(&mut self, axis: Vec3, pointer: Pos2) -> f32 {
        let to_eye = -self.origin.normalize();
        let facing = axis.dot(to_eye);
        if facing.abs() < 0.5 {
            return (pointer - self.pressed_at).dot(self.on_screen(axis.cross(to_eye)).normalized()) / SIZE;
        }
        let (from, to) = (self.pointer - self.center(), pointer - self.center());
        // The angle leaps about near the centre.
        if to.length() > 6.0 {
            self.circled += (from.x * to.y - from.y * to.x).atan2(from.dot(to));
            self.pointer = pointer;
        }
        -facing.signum() * self.circled
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use egui::{Rect, pos2, vec2};
    use glam::vec3;
    use halyard_runtime::simulation::view::Camera;

    fn lens(yaw: f32, pitch: f32) -> Lens {
        let camera = Camera { target: Vec3::ZERO, yaw, pitch, distance: 8.0, ..Camera::default() };
        Lens { camera, rect: Rect::from_min_size(pos2(200.0, 40.0), vec2(900.0, 600.0)) }
    }

    fn seen_at(lens: &Lens, point: Vec3) -> Pos2 {
        lens.project(lens.camera.to_eye(point)).unwrap()
    }

    #[test]
    fn the_grabbed_point_stays_under_the_pointer() {
        let (lens, start) = (lens(0.6, 0.5), Pose::from_translation(vec3(1.0, 0.5, -1.0)));
        for (handle, grip, shift) in [
            (Handle::Axis(0), Vec3::X * 0.4, Vec3::X * 1.5),
            (Handle::Axis(2), Vec3::Z * 0.4, Vec3::Z * -2.0),
            (Handle::Plane(1), vec3(0.3, 0.0, 0.3), vec3(-1.0, 0.0, 2.0)),
        ] {
            let mut drag = Drag::new(lens, handle, start, seen_at(&lens, start.translation + grip));
            let moved = drag.follow(seen_at(&lens, start.translation + grip + shift), None);
            assert_eq!(moved.shift, shift, "{handle:?}");
        }
    }

    #[test]
    fn a_drag_along_the_line_of_sight_is_finite_and_never_reverses() {
        for (yaw, pitch) in [(0.0, 0.0), (0.001, 0.0), (0.02, 0.03), (0.0, 0.2), (3.1, -0.05), (0.4, 0.2)] {
            let lens = lens(yaw, pitch);
            for (handle, way) in [(Handle::Axis(2), vec2(0.3, 1.0)), (Handle::Plane(1), vec2(0.0, 1.0))] {
                let mut drag = Drag::new(lens, handle, Pose::IDENTITY, lens.rect.center());
                let path = (-300..300).map(|step| lens.rect.center() + way * 5.0 * step as f32);
                let depths: Vec<_> = path.map(|point| drag.follow(point, None).shift.z).collect();
                assert!(depths.iter().all(|z| z.abs() < 1000.0), "{handle:?} from {yaw}, {pitch}");
                assert!(depths.is_sorted() || depths.iter().rev().is_sorted(), "{handle:?} from {yaw}, {pitch}");
            }
        }
    }

    #[test]
    fn snapping_rounds_the_dragged_axis_alone() {
        let (lens, start) = (lens(0.4, 0.2), Pose::from_translation(vec3(1.0, 0.37, -0.123)));
        let mut drag = Drag::new(lens, Handle::Axis(0), start, seen_at(&lens, start.translation));
        let moved = drag.follow(seen_at(&lens, vec3(1.13, 0.37, -0.123)), Some(Snap::default()));
        assert_eq!(start.translation + moved.shift, vec3(1.25, 0.37, -0.123));
    }

    #[test]
    fn rings_turn_the_way_that_the_pointer_goes() {
        let lens = lens(0.0, 0.0);
        let turned = |ring, from: Vec2, to: Vec2| {
            let center = lens.rect.center();
            Drag::new(lens, Handle::Ring(ring), Pose::IDENTITY, center + from).follow(center + to, None).turn
        };
        assert!((turned(2, Vec2::RIGHT * SIZE, Vec2::UP * SIZE) * Vec3::X).abs_diff_eq(Vec3::Y, 1e-5));
        assert!((turned(1, Vec2::ZERO, Vec2::RIGHT * 40.0) * Vec3::Z).x > 0.4);
    }
}
