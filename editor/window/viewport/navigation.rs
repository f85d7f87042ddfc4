//! Moves the camera, on Blender's and Godot's buttons. Alt and the left button stand in for the middle one.

use crate::window::lens::Lens;
use egui::{CursorIcon, InputState, Key, PointerButton, Response};
use glam::{Vec2, Vec3, vec2};
use halyard_runtime::simulation::view::Camera;

const RADIANS_PER_POINT: f32 = 0.006;
/// Turning the head sweeps the whole picture, so it is slower than an orbit.
const LOOK_SHARE: f32 = 0.4;
const ZOOM_PER_POINT: f32 = 0.003;
/// Camera distances a second, so that flight suits the scale of what was framed.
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

    pub fn follow(self, lens: &mut Lens, response: &Response) {
        let (moved, aspect) = (response.drag_delta(), lens.rect.aspect_ratio());
        let modifiers = response.ctx.input(|input| input.modifiers);
        match self {
            Self::Orbit if modifiers.shift => lens.camera.pan(lens.to_screen(moved), aspect),
            Self::Orbit if modifiers.command => {
                lens.camera.zoom((-2.0 * moved.y * ZOOM_PER_POINT).exp(), Vec2::ZERO, aspect);
            }
            Self::Orbit => lens.camera.orbit(radians(moved)),
            Self::Fly => {
                lens.camera.look_around(radians(moved) * LOOK_SHARE);
                if response.ctx.input(|input| fly(&mut lens.camera, input)) {
                    response.ctx.request_repaint();
                }
            }
        }
        response.ctx.set_cursor_icon(CursorIcon::AllScroll);
    }
}

/// The orbit that a drag makes.
pub fn radians(moved: egui::Vec2) -> Vec2 {
    vec2(-moved.x, moved.y) * RADIANS_PER_POINT
}

/// The wheel and a pinch zoom towards the pointer. Sideways scrolling pans.
pub fn scroll(lens: &mut Lens, response: &Response) {
    let Some(pointer) = response.hover_pos() else { return };
    let (pinch, scrolled) = response.ctx.input(|input| (input.zoom_delta(), input.smooth_scroll_delta));
    let (screen, aspect) = (lens.to_screen(pointer - lens.rect.center()), lens.rect.aspect_ratio());
    lens.camera.zoom(pinch * (scrolled.y * ZOOM_PER_POINT).exp(), screen, aspect);
    lens.camera.pan(lens.to_screen(egui::Vec2::X * scrolled.x), aspect);
}

/// Returns whether a key is moving the camera.
fn fly(camera: &mut Camera, input: &InputState) -> bool {
    let way = |more, less| f32::from(input.key_down(more)) - f32::from(input.key_down(less));
    let ahead = camera.rotation() * Vec3::new(way(Key::D, Key::A), 0.0, way(Key::S, Key::W));
    let direction = (ahead + Vec3::Y * way(Key::E, Key::Q)).normalize_or_zero();
    let speed = FLIGHT_SPEED * camera.distance.max(1.0) * if input.modifiers.shift { SPRINT } else { 1.0 };
    camera.target += direction * speed * input.stable_dt.min(0.1);
    direction != Vec3::ZERO
}
