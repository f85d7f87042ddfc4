//! The shortcuts dialog. Its keys come from the same table as the menus.

use super::action::TABLE;
use super::theme;
use egui::{Align, Context, Layout, RichText, ScrollArea, Ui};

const POINTER: [(&str, &str); 10] = [
    ("Pick", "Click, or drag a box"),
    ("Pick more", "Shift+click"),
    ("Orbit", "Middle or Alt drag"),
    ("Pan", "Shift+middle drag"),
    ("Zoom", "Scroll or pinch"),
    ("Fly", "Right button, W A S D Q E"),
    ("Snap a drag", "Ctrl"),
    ("Snap to surfaces", "Hold Shift"),
    ("Snap to vertices", "Hold V"),
    ("Cancel a drag", "Escape"),
];

/// Returns whether it was closed.
pub fn show(context: &Context) -> bool {
    let bound = TABLE.iter().filter(|row| !row.2.is_empty());
    let keys = bound.map(|&(action, label, _)| (label.trim_end_matches('…'), action.keys(context)));
    let rows: Vec<_> = POINTER.into_iter().map(|(what, how)| (what, how.to_owned())).chain(keys).collect();
    let (available, mut closed) = (context.content_rect().size(), false);
    let dismissed = theme::dialog(context, "Shortcuts", (available.x - 80.0).min(880.0), |ui| {
        ScrollArea::vertical().max_height(available.y - 170.0).min_scrolled_height(available.y - 170.0).show(
            ui,
            |ui| {
                ui.spacing_mut().item_spacing = egui::vec2(28.0, 3.0);
                ui.columns(3, |columns| {
                    for (ui, rows) in columns.iter_mut().zip(rows.chunks(rows.len().div_ceil(3))) {
                        rows.iter().for_each(|(what, how)| row(ui, what, how));
                    }
                });
            },
        );
        theme::dialog_buttons(ui, |ui| closed = theme::main_button(ui, "Close").clicked());
    });
    closed || dismissed
}

fn row(ui: &mut Ui, what: &str, how: &str) {
    ui.horizontal(|ui| {
        ui.label(what);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(RichText::new(how).color(theme::NOTE)));
    });
}
