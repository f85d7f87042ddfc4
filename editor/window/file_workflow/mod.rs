//! The workflow of opening, saving and closing documents. A document is closed only after the engine has processed
//! every command and reports no unsaved changes, or the user has discarded them, so a failed save loses nothing.

mod export;
mod file_dialog;
mod import;
mod recent;

pub use file_dialog::Purpose;

use super::add_menu::Addition;
use super::context::EditorContext;
use super::engine::{Command, EngineState, Message};
use super::preferences::Preferences;
use super::{prefabs, theme};
use egui::{Context, Key, RichText};
use export::Export;
use file_dialog::{Choice, FileDialog};
use halyard_runtime::Gpu;
use halyard_runtime::diagnostic::printable;
use import::Import;
use recent::Recent;
use std::path::{Path, PathBuf};

/// Why the current document is to be closed.
#[derive(Clone)]
pub enum CloseReason {
    Quit,
    New,
    Open(PathBuf),
    Example(&'static str),
}

/// A command whose result has not been checked yet.
enum PendingCommand {
    Save(Option<PathBuf>),
    Opening { before: u64 },
}

pub struct FileWorkflow {
    pub recent: Recent,
    pub export: Export,
    pub import: Import,
    /// The window may close.
    pub has_quit: bool,
    pending_close: Option<CloseReason>,
    pending_command: Option<PendingCommand>,
    dialog: Option<FileDialog>,
    /// A heading, and what went wrong.
    failure: Option<(&'static str, String)>,
}

pub fn document_name(state: &EngineState) -> String {
    printable(&state.document.title)
}

impl FileWorkflow {
    pub fn new(gpu: &Gpu, preferences: &Preferences) -> Self {
        let (recent, export) = (Recent::load(preferences), Export::new(gpu));
        Self {
            recent,
            export,
            import: Import::default(),
            has_quit: false,
            pending_close: None,
            pending_command: None,
            dialog: None,
            failure: None,
        }
    }

    pub fn request_close(&mut self, reason: CloseReason) {
        (self.pending_close, self.dialog, self.failure) = (Some(reason), None, None);
        self.export.close();
    }

    pub fn is_closing(&self) -> bool {
        self.pending_close.is_some()
    }

    pub fn cancel_close(&mut self) {
        self.pending_close = None;
    }

    pub fn choose(&mut self, purpose: Purpose, state: &EngineState) {
        let near = state.document.path.as_ref().or(self.recent.paths.first());
        self.dialog = Some(FileDialog::new(purpose, near.map(PathBuf::as_path), state.document.path.is_some()));
    }

    pub fn save(&mut self, editor: &mut EditorContext) {
        if editor.state.document.path.is_none() {
            self.choose(Purpose::SaveAs, editor.state);
        } else {
            editor.engine.send(Command::Save);
            self.pending_command = Some(PendingCommand::Save(None));
        }
    }

    /// Opens a scene or a replay. Any other file is imported.
    pub fn take_dropped(&mut self, path: PathBuf) {
        if Purpose::Open.accepts(&path) {
            self.request_close(CloseReason::Open(path));
        } else {
            self.import.waiting.push_back((path, None));
        }
    }

    /// Shows whichever dialog is due.
    pub fn show(&mut self, context: &Context, editor: &mut EditorContext) {
        self.recent.note(editor.state.document.path.as_deref());
        let settled = editor.engine.is_settled(editor.state);
        if let Some(pending_command) = self.pending_command.take_if(|_| settled) {
            self.check_result(&pending_command, editor.state);
        }
        if self.failure.is_some() {
            self.show_failure(context);
        } else if let Some(dialog) = &mut self.dialog {
            let (purpose, Some(choice)) = (dialog.purpose, dialog.show(context)) else { return };
            self.dialog = None;
            context.request_repaint();
            match (choice, purpose) {
                (Choice::Cancelled, _) | (_, Purpose::Export(_)) => self.pending_close = None,
                (Choice::File(path), Purpose::Import) => self.import.waiting.push_back((path, None)),
                (Choice::File(path), Purpose::ImportMesh) => {
                    self.import.waiting.push_back((path, Some(Addition::of_mesh)))
                }
                (Choice::File(path), Purpose::ImportCharacter) => {
                    self.import.waiting.push_back((path, Some(Addition::of_character)))
                }
                (Choice::File(path), Purpose::Prefab) => prefabs::save_selection(&path, editor),
                (Choice::File(path), Purpose::Open) => self.request_close(CloseReason::Open(path)),
                (Choice::File(path), Purpose::SaveAs) => {
                    editor.engine.send(Command::SaveAs(path.clone()));
                    self.pending_command = Some(PendingCommand::Save(Some(path)));
                }
            }
        } else if matches!(self.pending_close, Some(CloseReason::Quit)) && self.export.is_running() {
            self.wait_for_export(context);
        } else if self.pending_close.is_some() && self.pending_command.is_none() {
            match (editor.state.document.modified, settled) {
                (true, _) => self.ask_to_save(context, editor),
                (false, true) => self.close_document(editor),
                (false, false) => {}
            }
        }
    }

    fn check_result(&mut self, pending_command: &PendingCommand, state: &EngineState) {
        let name = |path: &Option<PathBuf>| path.as_deref().and_then(Path::file_name).map(ToOwned::to_owned);
        let heading = match pending_command {
            PendingCommand::Save(to)
                if state.document.modified || (to.is_some() && name(to) != name(&state.document.path)) =>
            {
                "Not saved"
            }
            PendingCommand::Opening { before } if state.document.generation == *before => "Not opened",
            _ => return,
        };
        self.pending_close = None;
        if let Some(Message::Problem(problem)) = state.output.log.lines.back().map(|line| &*line.message) {
            self.failure = Some((heading, problem.to_string()));
        }
    }

    fn close_document(&mut self, editor: &mut EditorContext) {
        let Some(reason) = self.pending_close.take() else { return };
        editor.engine.send(match reason {
            CloseReason::Quit => {
                editor.engine.confirm_quit();
                return self.has_quit = true;
            }
            CloseReason::New => Command::New,
            CloseReason::Open(path) => Command::Open(path),
            CloseReason::Example(name) => Command::OpenExample(name),
        });
        self.pending_command = Some(PendingCommand::Opening { before: editor.state.document.generation });
    }

    fn ask_to_save(&mut self, context: &Context, editor: &mut EditorContext) {
        let heading = format!("Save the changes to {}?", document_name(editor.state));
        let dismissed = theme::dialog(context, &heading, 400.0, |ui| {
            ui.weak("They will be lost if you don't.");
            theme::dialog_buttons(ui, |ui| {
                let entered = ui.input(|input| input.key_pressed(Key::Enter)) && ui.memory(|it| it.focused().is_none());
                if theme::main_button(ui, "Save").clicked() || entered {
                    self.save(editor);
                }
                if ui.button("Cancel").clicked() {
                    self.pending_close = None;
                }
                if ui.button("Don't Save").clicked() {
                    self.close_document(editor);
                }
            });
        });
        self.pending_close.take_if(|_| dismissed);
    }

    fn wait_for_export(&mut self, context: &Context) {
        let dismissed = theme::dialog(context, "An export is under way", 400.0, |ui| {
            ui.weak("Halyard will quit when it has finished.");
            theme::dialog_buttons(ui, |ui| {
                if theme::main_button(ui, "Don't Quit").clicked() {
                    self.pending_close = None;
                }
                if ui.button("Stop It and Quit").clicked() {
                    self.export.cancel();
                }
            });
        });
        self.pending_close.take_if(|_| dismissed);
    }

    fn show_failure(&mut self, context: &Context) {
        let Some((heading, message)) = &self.failure else { return };
        let mut acknowledged = false;
        let dismissed = theme::dialog(context, heading, 520.0, |ui| {
            ui.add(egui::Label::new(RichText::new(message).monospace().color(theme::ERROR)).wrap().selectable(true));
            ui.weak("Your scene is still open, as it was.");
            theme::dialog_buttons(ui, |ui| acknowledged = theme::main_button(ui, "OK").clicked());
        });
        self.failure.take_if(|_| acknowledged || dismissed);
    }
}
