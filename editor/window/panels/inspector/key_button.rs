//! The diamond beside a field that a track can animate. It adds a key at the playhead, or removes the one there.

use super::form::Form;
use super::request::{Operation, Subject};
use crate::window::keying::{OVERRULED, TrackId, is_overruled, paint_key, playhead};
use crate::window::theme;
use egui::{Color32, Rect, RichText, Role, Sense, Ui, WidgetInfo, vec2};
use halyard_runtime::scene::Track;

pub const SIZE: f32 = 13.0;

impl Form<'_> {
    /// `control` is where the field's value is shown.
    pub fn key_button(&mut self, ui: &mut Ui, name: &str, control: Rect) {
        let id = TrackId::at(self.entity, &self.path);
        let is_fixed = id.entity.is_none() && Track::FIXED_SETTINGS.contains(&id.field.as_str());
        if self.subject == Subject::Materials || is_fixed {
            return;
        }
        let rect = Rect::from_center_size(control.left_center() - vec2(SIZE / 2.0 + 1.0, 0.0), vec2(SIZE, SIZE));
        let response = ui.interact(rect, ui.auto_id_with("key"), Sense::click());
        let label = format!("Key {}", name.to_lowercase());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), &label));
        let track = id.find(&self.state.document.scene.settings);
        let (fill, edge, tooltip) = match track.map(|track| track.key_at(playhead(self.state) as f64)) {
            Some(Some(_)) => (theme::NOTE, theme::NOTE, "Remove the key at the playhead"),
            Some(None) => (Color32::TRANSPARENT, theme::NOTE, "Add a key at the playhead. Changing the value does too"),
            None => (Color32::TRANSPARENT, theme::RAISED, "Animate this: add its first key at the playhead"),
        };
        ui.painter().rect_filled(rect, 0, theme::PANEL);
        paint_key(ui.painter(), rect.center(), 4.0, fill, if response.hovered() { theme::ACCENT } else { edge });
        if response.on_hover_text(tooltip).clicked() {
            self.request(label, Operation::ToggleKey);
        }
        let own = self.state.frame.world.settings.tracks.iter().filter(|track| track.entity == id.entity);
        if own.filter(|track| track.path().0 == self.path).any(|track| is_overruled(track, self.state)) {
            ui.label(RichText::new(OVERRULED).small().color(theme::WARNING));
        }
    }
}
