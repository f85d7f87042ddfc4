//! The text field that renames a row. Enter or a click elsewhere commits, and Escape cancels.

use crate::window::context::EditorContext;
use crate::window::theme;
use egui::text::{CCursor, CCursorRange};
use egui::{Key, Rect, TextEdit, Tooltip, Ui, UiBuilder};
use halyard_runtime::scene::Edit;
use std::sync::Arc;

pub struct RenameField {
    pub name: Arc<str>,
    typed: String,
    wants_focus: bool,
}

impl RenameField {
    pub fn new(name: &Arc<str>) -> Self {
        Self { name: name.clone(), typed: name.to_string(), wants_focus: true }
    }

    /// Returns whether renaming has ended.
    pub fn show(&mut self, ui: &mut Ui, rect: Rect, editor: &mut EditorContext) -> bool {
        let field = TextEdit::singleline(&mut self.typed).id(ui.make_persistent_id("renaming"));
        let mut shown = field.desired_width(f32::INFINITY).show(&mut ui.new_child(UiBuilder::new().max_rect(rect)));
        let response = &shown.response;
        ui.ctx().accesskit_node_builder(response.id, |node| node.set_label("New name"));
        if std::mem::take(&mut self.wants_focus) {
            let whole = CCursorRange::two(CCursor::new(0), CCursor::new(self.typed.chars().count()));
            shown.state.cursor.set_char_range(Some(whole));
            shown.state.store(ui.ctx(), response.id);
            response.request_focus();
            return false;
        }
        let to = self.typed.trim();
        let is_new = !to.is_empty() && to != &*self.name;
        let is_taken = is_new && (editor.state.frame.world.entities.contains_key(to) || editor.entity(to).is_some());
        if is_taken {
            Tooltip::for_widget(response).show(|ui| ui.colored_label(theme::ERROR, "Another entity has this name"));
        }
        if response.has_focus() {
            return false;
        }
        if is_taken && ui.input(|input| input.key_pressed(Key::Enter)) {
            response.request_focus();
            return false;
        }
        if is_new && !is_taken && !ui.input(|input| input.key_pressed(Key::Escape)) {
            editor.edit("Rename", vec![Edit::Rename { entity: self.name.to_string(), to: to.into() }]);
            if editor.selection.contains(&self.name) {
                editor.selection.toggle(self.name.clone());
                editor.selection.toggle(to);
            }
            if editor.hidden.contains(&self.name) {
                editor.hidden.insert(to.into());
            }
        }
        true
    }
}
