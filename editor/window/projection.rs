//! Converts between 3D and viewport coordinates, which are egui points.

use egui::{Event, InputState, Pos2, Rect};
use glam::{Vec2, Vec3};
use halyard_runtime::simulation::view::Camera;

#[derive(Clone, Copy)]
pub struct Projection {
    pub camera: Camera,
    pub rect: Rect,
}

impl Projection {
    /// Projects a point in eye space. `None` behind the camera.
    pub fn project(&self, from_eye: Vec3) -> Option<Pos2> {
        let screen = self.camera.project(from_eye, self.rect.aspect_ratio()).filter(|screen| screen.is_finite())?;
        Some(self.rect.center() + egui::vec2(screen.x, -screen.y) * self.rect.size() / 2.0)
    }

    /// Projects a point in world space. `None` behind the camera.
    pub fn project_world(&self, point: Vec3) -> Option<Pos2> {
        self.project(self.camera.to_eye(point))
    }

    /// The direction of the ray through `point`, scaled to a depth of one metre. Only in perspective does it start at
    /// the eye.
    pub fn ray(&self, point: Pos2) -> Vec3 {
        self.camera.ray(self.to_ndc(point - self.rect.center()), self.rect.aspect_ratio())
    }

    /// The point in eye space that appears at `point` and is `depth` ahead of the eye.
    pub fn unproject(&self, point: Pos2, depth: f32) -> Vec3 {
        self.camera.unproject(self.to_ndc(point - self.rect.center()), depth, self.rect.aspect_ratio())
    }

    /// The direction in which a point in eye space is seen, scaled to a depth of one metre.
    pub fn ray_to(&self, from_eye: Vec3) -> Vec3 {
        if self.camera.is_orthographic { self.forward() } else { from_eye / from_eye.dot(self.forward()) }
    }

    /// Converts an offset in points to normalized device coordinates.
    pub fn to_ndc(self, offset: egui::Vec2) -> Vec2 {
        Vec2::new(offset.x / self.rect.width(), -offset.y / self.rect.height()) * 2.0
    }

    pub fn forward(&self) -> Vec3 {
        self.camera.forward()
    }

    /// See [`Camera::apparent_depth`].
    pub fn apparent_depth(&self, from_eye: Vec3) -> f32 {
        self.camera.apparent_depth(from_eye.dot(self.forward()))
    }

    pub fn metres_per_point(&self, from_eye: Vec3) -> f32 {
        self.apparent_depth(from_eye) * self.camera.half_extent(1.0).y * 2.0 / self.rect.height()
    }
}

/// Where a button was released in this pass. After a slow frame, the pointer may have moved far since.
pub fn released_at(input: &InputState) -> Option<Pos2> {
    input.events.iter().find_map(|event| match event {
        Event::PointerButton { pos, pressed: false, .. } => Some(*pos),
        _ => None,
    })
}
