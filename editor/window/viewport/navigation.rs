//! Camera navigation, with Blender's and Godot's bindings. Alt with the left button acts as the middle button.

use crate::window::projection::Projection;
use egui::{CursorIcon, InputState, Key, PointerButton, Response};
use glam::{Vec2, Vec3, vec2};
use halyard_runtime::simulation::view::Camera;

const RADIANS_PER_POINT: f32 = 0.006;
/// Looking around sweeps the whole view, so it is slower than orbiting.
const LOOK_SENSITIVITY: f32 = 0.4;
const ZOOM_PER_POINT: f32 = 0.003;
/// In camera distances per second, so that the speed suits the scale of what was framed.
const FLIGHT_SPEED: f32 = 0.7;
const SPRINT: f32 = 3.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Gesture {
    /// Orbits, or pans with Shift, or zooms with Ctrl.
    Orbit,
    Fly,
}

impl Gesture {
    /// The gesture that a press begins. It lasts until the button comes up, whatever happens to Alt.
    pub fn begun(input: &InputState) -> Option<Self> {
        input.events.iter().find_map(|event| match *event {
            egui::Event::PointerButton { button, pressed: true, modifiers, .. } => match button {
                PointerButton::Middle => Some(Self::Orbit),
                PointerButton::Primary if modifiers.alt => Some(Self::Orbit),
                PointerButton::Secondary => Some(Self::Fly),
                _ => None,
            },
            _ => None,
        })
    }

    pub fn hint(self) -> &'static str {
        match self {
            Self::Orbit => "Orbiting  ·  Shift pans  ·  Ctrl zooms",
            Self::Fly => "W A S D fly  ·  Q down, E up  ·  Shift is faster",
        }
    }

    pub fn follow(self, projection: &mut Projection, response: &Response) {
        let (moved, aspect) = (response.drag_delta(), projection.rect.aspect_ratio());
        let modifiers = response.ctx.input(|input| input.modifiers);
        match self {
            Self::Orbit if modifiers.shift => projection.camera.pan(projection.to_ndc(moved), aspect),
            Self::Orbit if modifiers.command => {
                projection.camera.zoom((-2.0 * moved.y * ZOOM_PER_POINT).exp(), Vec2::ZERO, aspect);
            }
            Self::Orbit => orbit(&mut projection.camera, moved),
            Self::Fly => {
                projection.camera.look_around(radians(moved) * LOOK_SENSITIVITY);
                let is_flying = response.ctx.input(|input| fly(&mut projection.camera, input));
                if is_flying {
                    response.ctx.request_repaint();
                }
                // Flying forwards would change nothing in an orthographic view.
                projection.camera.is_orthographic &= !is_flying && moved == egui::Vec2::ZERO;
            }
        }
        response.ctx.set_cursor_icon(CursorIcon::AllScroll);
    }
}

/// Orbits by a drag. Leaving a view along an axis returns to perspective, as with Blender's auto perspective.
pub fn orbit(camera: &mut Camera, moved: egui::Vec2) {
    let was_aligned = camera.aligned_side().is_some();
    camera.orbit(radians(moved));
    camera.is_orthographic &= !was_aligned || camera.aligned_side().is_some();
}

/// Converts a drag to orbit angles.
fn radians(moved: egui::Vec2) -> Vec2 {
    vec2(-moved.x, moved.y) * RADIANS_PER_POINT
}

/// The wheel and a pinch zoom towards the pointer. Sideways scrolling pans.
pub fn scroll(projection: &mut Projection, response: &Response) {
    let Some(pointer) = response.hover_pos() else { return };
    let (pinch, scrolled) = response.ctx.input(|input| (input.zoom_delta(), input.smooth_scroll_delta));
    let (screen, aspect) = (projection.to_ndc(pointer - projection.rect.center()), projection.rect.aspect_ratio());
    projection.camera.zoom(pinch * (scrolled.y * ZOOM_PER_POINT).exp(), screen, aspect);
    projection.camera.pan(projection.to_ndc(egui::Vec2::X * scrolled.x), aspect);
}

/// Returns whether a key is moving the camera.
fn fly(camera: &mut Camera, input: &InputState) -> bool {
    let axis = |more, less| f32::from(input.key_down(more)) - f32::from(input.key_down(less));
    let ahead = camera.rotation() * Vec3::new(axis(Key::D, Key::A), 0.0, axis(Key::S, Key::W));
    let direction = (ahead + Vec3::Y * axis(Key::E, Key::Q)).normalize_or_zero();
    let speed = FLIGHT_SPEED * camera.distance.max(1.0) * if input.modifiers.shift { SPRINT } else { 1.0 };
    camera.target += direction * speed * input.stable_dt.min(0.1);
    direction != Vec3::ZERO
}
