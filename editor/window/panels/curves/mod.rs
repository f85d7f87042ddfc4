//! The Curves panel.

use crate::window::context::EditorContext;

#[derive(Default)]
pub struct Curves {}

impl Curves {
    pub fn show(&mut self, _ui: &mut egui::Ui, _editor: &mut EditorContext) {}
}
