//! The Code panel's prompts: which text to keep, whether to save before closing, and the name of a new script.

use super::buffer::Buffer;
use super::{Code, new_file};
use crate::window::context::EditorContext;
use crate::window::theme;
use egui::{Context, Frame, Key, TextEdit, Ui};
use halyard_runtime::diagnostic::printable;

/// Whether unsaved code allows the document to close.
#[derive(PartialEq)]
pub enum CloseDecision {
    Proceed,
    Wait,
    Cancel,
}

/// Shown above the text instead of in a dialog, so that the text can be read and copied before answering.
pub fn notices(ui: &mut Ui, buffer: &mut Buffer) {
    if buffer.path().is_none() {
        ui.weak("This file is read-only. To edit it, Save As the example, or branch the replay.");
    }
    if let Some(problem) = &buffer.io_error {
        ui.colored_label(theme::ERROR, printable(&format!("{}; {}", problem.cause, problem.remedy)));
    }
    if buffer.disk_conflict.is_some() {
        Frame::new().fill(theme::WARNING.gamma_multiply(0.12)).corner_radius(4).inner_margin(6).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.colored_label(theme::WARNING, "This file changed on disk, and you have unsaved changes here.");
            ui.horizontal_wrapped(|ui| {
                if ui.button("Load the File").clicked() {
                    buffer.load_disk_version();
                }
                if ui.button("Keep My Text").clicked() {
                    buffer.keep_own_version();
                }
            });
        });
    }
}

impl Code {
    /// Call in every pass.
    pub fn dialogs(&mut self, context: &Context, editor: &mut EditorContext, is_closing: bool) -> CloseDecision {
        self.ask_name(context, editor);
        if !std::mem::replace(&mut self.was_closing, is_closing) && is_closing {
            self.discards_changes = false;
        }
        if is_closing && self.is_modified() && !self.discards_changes {
            self.ask_to_save(context)
        } else {
            CloseDecision::Proceed
        }
    }

    fn ask_to_save(&mut self, context: &Context) -> CloseDecision {
        let modified = self.buffers.iter().filter(|buffer| buffer.is_modified());
        let names: Vec<_> = modified.map(|buffer| printable(&buffer.file.name)).collect();
        let mut decision = CloseDecision::Wait;
        let dismissed = theme::dialog(context, &format!("Save the changes to {}?", names.join(", ")), 400.0, |ui| {
            ui.weak("They will be lost if you don't.");
            theme::dialog_buttons(ui, |ui| {
                if theme::main_button(ui, "Save").clicked() {
                    for buffer in self.buffers.iter_mut().filter(|buffer| buffer.is_modified()) {
                        if !buffer.save() {
                            (self.chosen, decision) = (buffer.file.display_path.clone(), CloseDecision::Cancel);
                            crate::window::action::Action::Code.request(context);
                        }
                    }
                }
                if ui.button("Cancel").clicked() {
                    decision = CloseDecision::Cancel;
                }
                self.discards_changes = ui.button("Don't Save").clicked();
            });
        });
        if dismissed { CloseDecision::Cancel } else { decision }
    }

    fn ask_name(&mut self, context: &Context, editor: &mut EditorContext) {
        let (Some(name), Some(folder)) = (&mut self.new_script_name, &editor.state.document.code.folder) else {
            return;
        };
        let (mut is_chosen, mut is_cancelled) = (false, false);
        let dismissed = theme::dialog(context, "New script", 360.0, |ui| {
            ui.weak("It goes in the scene's folder, and runs after the other scripts.");
            let field = ui.add(TextEdit::singleline(name).hint_text("Type a name").desired_width(f32::INFINITY));
            ui.ctx().accesskit_node_builder(field.id, |node| node.set_label("Script name"));
            field.request_focus();
            theme::dialog_buttons(ui, |ui| {
                let create = ui.add_enabled_ui(!name.trim().is_empty(), |ui| theme::main_button(ui, "Create")).inner;
                is_chosen = create.clicked() || create.enabled() && ui.input(|it| it.key_pressed(Key::Enter));
                is_cancelled = ui.button("Cancel").clicked();
            });
        });
        if is_chosen {
            self.pending_file =
                new_file::script(name, folder, editor).map_err(|problem| editor.engine.report(problem)).ok();
            self.new_script_name = None;
        }
        self.new_script_name.take_if(|_| dismissed || is_cancelled);
    }
}
