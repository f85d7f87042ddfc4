//! What the code panel asks: whose text to keep, whether to save before leaving, and a new script's name.

use super::buffer::Buffer;
use super::{Code, starting};
use crate::window::desk::Desk;
use crate::window::theme;
use egui::{Context, Frame, Key, TextEdit, Ui};
use halyard_runtime::diagnostic::printable;

/// What unsaved code has to say to quitting, or to opening another scene.
#[derive(PartialEq)]
pub enum Parting {
    Go,
    Wait,
    Stay,
}

/// These stand above the text and not in a dialog, so that it can be read and copied before answering.
pub fn notices(ui: &mut Ui, buffer: &mut Buffer) {
    if buffer.path().is_none() {
        ui.weak(
            "This file is read-only. To edit it, Save As the example, or run `halyard replay --unpack` on the replay.",
        );
    }
    if let Some(problem) = &buffer.trouble {
        ui.colored_label(theme::ERROR, printable(&format!("{}; {}", problem.cause, problem.remedy)));
    }
    if buffer.rival.is_some() {
        Frame::new().fill(theme::WARNING.gamma_multiply(0.12)).corner_radius(4).inner_margin(6).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.colored_label(theme::WARNING, "This file changed on disk, and you have unsaved changes here.");
            ui.horizontal_wrapped(|ui| {
                if ui.button("Load the File").clicked() {
                    buffer.take_rival();
                }
                if ui.button("Keep My Text").clicked() {
                    buffer.overrule_rival();
                }
            });
        });
    }
}

impl Code {
    /// To be called in every pass.
    pub fn dialogs(&mut self, context: &Context, desk: &mut Desk, is_leaving: bool) -> Parting {
        self.ask_name(context, desk);
        if !std::mem::replace(&mut self.was_leaving, is_leaving) && is_leaving {
            self.is_given_up = false;
        }
        if is_leaving && self.is_modified() && !self.is_given_up { self.ask_to_save(context) } else { Parting::Go }
    }

    fn ask_to_save(&mut self, context: &Context) -> Parting {
        let modified = self.buffers.iter().filter(|buffer| buffer.is_modified());
        let names: Vec<_> = modified.map(|buffer| printable(&buffer.file.name)).collect();
        let mut parting = Parting::Wait;
        let dismissed = theme::dialog(context, &format!("Save the changes to {}?", names.join(", ")), 400.0, |ui| {
            ui.weak("They will be lost if you don't.");
            theme::dialog_buttons(ui, |ui| {
                if theme::main_button(ui, "Save").clicked() {
                    for buffer in self.buffers.iter_mut().filter(|buffer| buffer.is_modified()) {
                        if !buffer.save() {
                            (self.chosen, parting) = (buffer.file.shown.clone(), Parting::Stay);
                            crate::window::action::Action::Code.request(context);
                        }
                    }
                }
                if ui.button("Cancel").clicked() {
                    parting = Parting::Stay;
                }
                self.is_given_up = ui.button("Don't Save").clicked();
            });
        });
        if dismissed { Parting::Stay } else { parting }
    }

    fn ask_name(&mut self, context: &Context, desk: &mut Desk) {
        let (Some(name), Some(folder)) = (&mut self.naming, &desk.state.code.folder) else { return };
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
            self.awaited = starting::script(name, folder, desk).map_err(|problem| desk.link.report(problem)).ok();
            self.naming = None;
        }
        self.naming.take_if(|_| dismissed || is_cancelled);
    }
}
