//! The orientation gizmo in the viewport's corner. A click on an axis looks along it, and a drag orbits.

use super::navigation;
use crate::window::theme;
use egui::{Align2, Color32, FontId, Rect, Sense, Ui, WidgetInfo, vec2};
use glam::Vec3;
use halyard_runtime::simulation::view::Camera;

const ARM: f32 = 30.0;
const KNOB: f32 = 8.5;
/// By axis: the view from its positive end, and from its negative one.
const VIEWS: [[&str; 2]; 3] = [["Right view", "Left view"], ["Top view", "Bottom view"], ["Front view", "Back view"]];

/// Turns the camera to look from `side` of its target.
pub fn look_from(camera: &mut Camera, side: Vec3) {
    // Adding zero clears a negative zero, which would turn the view from below half round.
    let Camera { yaw, pitch, .. } = Camera::look_at(side + 0.0, Vec3::ZERO);
    (camera.yaw, camera.pitch) = (yaw, pitch);
}

pub fn show(ui: &Ui, view: Rect, camera: &mut Camera) {
    let (radius, before) = (ARM + KNOB + 3.0, *camera);
    let center = view.right_top() + vec2(-radius - 10.0, radius + 10.0);
    let (painter, square) = (ui.painter_at(view), |at, half: f32| Rect::from_center_size(at, vec2(half, half) * 2.0));
    let disc = ui.interact(square(center, radius), ui.scope_id().with("compass"), Sense::DRAG);
    let shade = if disc.contains_pointer() || disc.dragged() { 0.6 } else { 0.3 };
    painter.circle_filled(center, radius, theme::BACKDROP.gamma_multiply(shade));
    camera.orbit(navigation::radians(disc.drag_delta()));

    let camera_from_world = before.rotation().inverse();
    let mut ends = [0, 1, 2].map(|axis| [(axis, 0, Vec3::AXES[axis]), (axis, 1, -Vec3::AXES[axis])]).concat();
    ends.sort_by(|a, b| (camera_from_world * a.2).z.total_cmp(&(camera_from_world * b.2).z));
    for (axis, end, side) in ends {
        let (in_view, name) = (camera_from_world * side, VIEWS[axis][end]);
        let at = center + vec2(in_view.x, -in_view.y) * ARM;
        let knob = ui.interact(square(at, KNOB), ui.scope_id().with(name), Sense::CLICK).on_hover_text(name);
        knob.widget_info(|| WidgetInfo::labeled(egui::Role::Button, true, name));
        // Paler than the gizmo, which should draw the eye first.
        let color = theme::AXES[axis].lerp_to_gamma(Color32::WHITE, if knob.hovered() { 0.6 } else { 0.15 });
        if end == 0 {
            painter.line_segment([center, at], (2.0, color));
            painter.circle_filled(at, KNOB, color);
            painter.text(at, Align2::CENTER_CENTER, &"XYZ"[axis..=axis], FontId::proportional(11.0), Color32::BLACK);
        } else {
            painter.circle(at, KNOB - 2.0, color.gamma_multiply(0.3), (1.2, color));
        }
        if knob.clicked() {
            // The end that faces the camera hides its opposite.
            look_from(camera, if in_view.z > 0.9999 { -side } else { side });
        }
    }
    if *camera != before {
        ui.ctx().request_repaint();
    }
}
