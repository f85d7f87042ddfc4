//! The orientation gizmo in the viewport's corner. A click on an axis looks along it, and a drag orbits. The button
//! under it names the view, and switches between perspective and orthographic.

use super::navigation;
use crate::window::action::Action;
use crate::window::theme;
use egui::{Align2, Color32, FontId, Pos2, Rect, Sense, Ui, WidgetInfo, vec2};
use glam::Vec3;
use halyard_runtime::simulation::view::Camera;

const ARM: f32 = 30.0;
const KNOB: f32 = 8.5;
/// By axis: the view from its positive end, and from its negative one.
const VIEWS: [[&str; 2]; 3] = [["Right view", "Left view"], ["Top view", "Bottom view"], ["Front view", "Back view"]];

/// Turns the camera to look from `side` of its target, orthographically.
pub fn look_from(camera: &mut Camera, side: Vec3) {
    // Adding zero clears a negative zero, which would turn the view from below half round.
    let Camera { yaw, pitch, .. } = Camera::look_at(side + 0.0, Vec3::ZERO);
    (camera.yaw, camera.pitch, camera.roll, camera.is_orthographic) = (yaw, pitch, 0.0, true);
}

pub fn show(ui: &Ui, view: Rect, camera: &mut Camera) {
    let (radius, before) = (ARM + KNOB + 3.0, *camera);
    let center = view.right_top() + vec2(-radius - 10.0, radius + 10.0);
    let (painter, square) = (ui.painter_at(view), |at, half: f32| Rect::from_center_size(at, vec2(half, half) * 2.0));
    let disc = ui.interact(square(center, radius), ui.scope_id().with("compass"), Sense::DRAG);
    let shade = if disc.contains_pointer() || disc.dragged() { 0.6 } else { 0.3 };
    painter.circle_filled(center, radius, theme::BACKDROP.gamma_multiply(shade));
    navigation::orbit(camera, disc.drag_delta());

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
            look_from(camera, if in_view.z > 0.9999 && before.is_orthographic { -side } else { side });
        }
    }
    projection_button(ui, view, Pos2::new(view.right() - 10.0, center.y + radius + 6.0), camera);
    if *camera != before {
        ui.ctx().request_repaint();
    }
}

/// Such as "Top, orthographic".
fn view_name(camera: &Camera) -> String {
    let side =
        camera.aligned_side().map(|side| VIEWS[side.abs().max_position()][usize::from(side.min_element() < 0.0)]);
    match (side.map(|name| name.trim_end_matches(" view")), camera.is_orthographic) {
        (Some(side), true) => format!("{side}, orthographic"),
        (Some(side), false) => format!("{side}, perspective"),
        (None, true) => "Orthographic".into(),
        (None, false) => "Perspective".into(),
    }
}

fn projection_button(ui: &Ui, view: Rect, right_top: Pos2, camera: &mut Camera) {
    let (painter, name, padding) = (ui.painter_at(view), view_name(camera), vec2(7.0, 4.0));
    let galley = painter.layout_no_wrap(name.clone(), FontId::proportional(12.0), theme::TEXT);
    let rect = Align2::RIGHT_TOP.anchor_size(right_top, galley.size() + 2.0 * padding);
    let other = if camera.is_orthographic { "perspective" } else { "orthographic" };
    let button = ui.interact(rect, ui.scope_id().with("projection"), Sense::CLICK);
    let button = button.on_hover_text(format!("Switch to {other} ({})", Action::ToggleOrthographic.keys(ui.ctx())));
    button.widget_info(|| WidgetInfo::labeled(egui::Role::Button, true, &name));
    painter.rect_filled(rect, 4, theme::BACKDROP.gamma_multiply(if button.hovered() { 1.0 } else { 0.7 }));
    painter.galley(rect.min + padding, galley, theme::TEXT);
    if let Some(metres) = camera.grid_spacing() {
        let (length, unit) = if metres < 0.5 { (1000.0 * metres, "mm") } else { (metres, "m") };
        let at = rect.right_bottom() + vec2(-padding.x, 2.0 * padding.y);
        theme::caption(&painter, at, Align2::RIGHT_TOP, &format!("Grid {length:.0} {unit}"));
    }
    camera.is_orthographic ^= button.clicked();
}
