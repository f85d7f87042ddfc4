//! The row of keys under the timeline's ruler: those of the selection's tracks, or with nothing selected, of all tracks.

use super::seconds;
use crate::window::action::Action;
use crate::window::context::EditorContext;
use crate::window::keying::{self, SelectedKey, TrackId, paint_key};
use crate::window::theme;
use egui::{Align2, Button, CursorIcon, FontId, Rangef, Response, Sense, Ui, pos2, remap, vec2};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::scene::Track;
use std::collections::BTreeMap;

pub const HEIGHT: f32 = 16.0;
const RADIUS: f32 = 5.0;
const MAX_TOOLTIP_LINES: usize = 8;

/// The tick of the last key of any track.
pub fn last_tick(editor: &EditorContext) -> u64 {
    keying::tracks(editor).tracks.iter().map(|track| track.tick_range()[1].ceil() as u64).max().unwrap_or(0)
}

/// `span` is the number of ticks across it.
pub fn show(ui: &mut Ui, editor: &mut EditorContext, selected: &mut SelectedKey, (span, height): (u64, f32)) {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width().max(20.0), height), Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Slider, true, "Keys"));
    let (ticks, places) = (Rangef::new(0.0, span as f32), rect.x_range().shrink(RADIUS));
    let x = |tick: u64| remap(tick as f32, ticks, places);
    let is_shown = |track: &&Track| {
        editor.selection.names().is_empty() || track.entity.as_ref().is_some_and(|it| editor.selection.contains(it))
    };
    let mut by_tick = BTreeMap::<u64, Vec<(&Track, usize)>>::new();
    for track in keying::tracks(editor).tracks.iter().filter(is_shown) {
        for (index, key) in track.keys.iter().enumerate() {
            by_tick.entry(key.tick().round() as u64).or_default().push((track, index));
        }
    }
    let nearest = |at: f32| {
        let distance = |tick: u64| (x(tick) - at).abs();
        let near = by_tick.iter().filter(|(tick, _)| distance(**tick) <= RADIUS + 1.0);
        near.min_by(|one, other| distance(*one.0).total_cmp(&distance(*other.0)))
    };

    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 4, theme::BACKDROP);
    if by_tick.is_empty() && editor.can_edit() {
        let owner = if editor.selection.names().is_empty() { "the wind's strength" } else { "the selection" };
        let hint = format!("{} adds a key for {owner}", Action::AddKey.keys(ui.ctx()));
        // It keeps to the half that the playhead is not in.
        let (at, side) = match x(keying::playhead(editor.state)) < rect.center().x {
            true => (rect.right_center() - vec2(8.0, 0.0), Align2::RIGHT_CENTER),
            false => (rect.left_center() + vec2(8.0, 0.0), Align2::LEFT_CENTER),
        };
        painter.text(at, side, hint, FontId::proportional(10.5), theme::MUTED);
    }
    painter.vline(x(keying::playhead(editor.state)), rect.y_range(), (2.0, theme::ACCENT));
    for (&tick, keys) in &by_tick {
        let is_selected = keys.iter().any(|(track, index)| selected.index_in(&TrackId::of(track)) == Some(*index));
        let fill = if is_selected { theme::TEXT } else { theme::NOTE };
        paint_key(&painter, pos2(x(tick), rect.center().y), RADIUS, fill, theme::BACKDROP);
    }

    if !editor.can_edit() {
        return;
    }
    if let Some(at) = response.hover_pos().filter(|_| ui.input(|input| input.pointer.any_pressed())) {
        let keys = nearest(at.x).into_iter().flat_map(|(_, keys)| keys);
        selected.select(keys.map(|(track, index)| (TrackId::of(track), *index)).collect());
    }
    let dragged_to = response.interact_pointer_pos().filter(|_| response.dragged() && !selected.is_empty());
    if let Some(at) = dragged_to.filter(|_| response.drag_delta().x != 0.0 || response.drag_started()) {
        selected.move_to(ui, editor, Some(remap(places.clamp(at.x), places, ticks).into()), None);
    }
    menu(&response, editor, selected);
    if let Some((&tick, keys)) = response.hover_pos().and_then(|at| nearest(at.x)) {
        ui.ctx().set_cursor_icon(CursorIcon::ResizeHorizontal);
        response.on_hover_ui_at_pointer(|ui| {
            ui.label(format!("Key at {}", seconds(tick)));
            keys.iter()
                .take(MAX_TOOLTIP_LINES)
                .for_each(|(track, _)| _ = ui.weak(printable(&TrackId::of(track).label())));
        });
    }
}

fn menu(response: &Response, editor: &mut EditorContext, selected: &mut SelectedKey) {
    response.context_menu(|ui| {
        if ui.add(Button::new("Add Key at the Playhead").shortcut_text(Action::AddKey.keys(ui.ctx()))).clicked() {
            Action::AddKey.request(ui.ctx());
        }
        if ui.add_enabled(!selected.is_empty(), Button::new("Delete Key")).clicked() {
            selected.delete(editor);
        }
        if ui.button("Show the Curves").clicked() {
            Action::Curves.request(ui.ctx());
        }
    });
}
