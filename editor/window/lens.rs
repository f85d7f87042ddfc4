//! Converts between eye space and the points of the viewport, where the pointer is.

use egui::{Event, InputState, Pos2, Rect};
use glam::{Vec2, Vec3};
use halyard_runtime::simulation::view::Camera;

#[derive(Clone, Copy)]
pub struct Lens {
    pub camera: Camera,
    pub rect: Rect,
}

impl Lens {
    /// `None` behind the camera.
    pub fn project(&self, from_eye: Vec3) -> Option<Pos2> {
        let screen = self.camera.project(from_eye, self.rect.aspect_ratio()).filter(|screen| screen.is_finite())?;
        Some(self.rect.center() + egui::vec2(screen.x, -screen.y) * self.rect.size() / 2.0)
    }

    /// The direction through a point, scaled to reach one metre in depth.
    pub fn ray(&self, point: Pos2) -> Vec3 {
        self.camera.ray(self.to_screen(point - self.rect.center()), self.rect.aspect_ratio())
    }

    /// An offset in points, as the camera measures it.
    pub fn to_screen(self, offset: egui::Vec2) -> Vec2 {
        Vec2::new(offset.x / self.rect.width(), -offset.y / self.rect.height()) * 2.0
    }

    pub fn forward(&self) -> Vec3 {
        self.ray(self.rect.center())
    }

    pub fn metres_per_point(&self, from_eye: Vec3) -> f32 {
        let half_height = self.ray(self.rect.center_top()).distance(self.forward());
        from_eye.dot(self.forward()) * half_height * 2.0 / self.rect.height()
    }
}

/// Where a button came up. After a slow picture, the pointer may since have gone far.
pub fn released_at(input: &InputState) -> Option<Pos2> {
    input.events.iter().find_map(|event| match event {
        Event::PointerButton { pos, pressed: false, .. } => Some(*pos),
        _ => None,
    })
}
