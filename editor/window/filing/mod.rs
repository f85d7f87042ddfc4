//! Opening, saving and leaving. Nothing is left until the engine has answered every command and shown no unsaved
//! work, or the user has given that work up; so a save that fails loses nothing.

mod chooser;
mod export;
mod recent;

pub use chooser::Purpose;

use super::desk::Desk;
use super::engine::{Command, Message, Published};
use super::preferences::Preferences;
use super::{prefabs, theme};
use chooser::{Choice, Chooser};
use egui::{Context, Key, RichText};
use export::Export;
use halyard_runtime::Gpu;
use halyard_runtime::diagnostic::printable;
use recent::Recent;
use std::path::{Path, PathBuf};

/// What would end the present document.
#[derive(Clone)]
pub enum Leaving {
    Quit,
    New,
    Open(PathBuf),
    Example(&'static str),
}

/// A command that the engine has yet to answer.
enum Awaited {
    Save(Option<PathBuf>),
    Opening { before: u64 },
}

pub struct Filing {
    pub recent: Recent,
    pub export: Export,
    /// The window may close.
    pub has_quit: bool,
    leaving: Option<Leaving>,
    awaited: Option<Awaited>,
    chooser: Option<Chooser>,
    /// A heading, and what went wrong.
    failure: Option<(&'static str, String)>,
}

pub fn document_name(state: &Published) -> String {
    printable(&state.title)
}

impl Filing {
    pub fn new(gpu: &Gpu, preferences: &Preferences) -> Self {
        let (recent, export) = (Recent::load(preferences), Export::new(gpu));
        Self { recent, export, has_quit: false, leaving: None, awaited: None, chooser: None, failure: None }
    }

    pub fn leave(&mut self, leaving: Leaving) {
        (self.leaving, self.chooser, self.failure) = (Some(leaving), None, None);
        self.export.close();
    }

    pub fn is_leaving(&self) -> bool {
        self.leaving.is_some()
    }

    pub fn stay(&mut self) {
        self.leaving = None;
    }

    pub fn choose(&mut self, purpose: Purpose, state: &Published) {
        let near = state.path.as_ref().or(self.recent.paths.first());
        self.chooser = Some(Chooser::new(purpose, near.map(PathBuf::as_path), state.path.is_some()));
    }

    pub fn save(&mut self, desk: &mut Desk) {
        if desk.state.path.is_none() {
            self.choose(Purpose::SaveAs, desk.state);
        } else {
            desk.link.send(Command::Save);
            self.awaited = Some(Awaited::Save(None));
        }
    }

    /// Opens a scene or a replay. Returns any other file, for the scene to take in.
    pub fn take_dropped(&mut self, path: PathBuf) -> Option<PathBuf> {
        if !Purpose::Open.accepts(&path) {
            return Some(path);
        }
        self.leave(Leaving::Open(path));
        None
    }

    /// Shows whichever dialog is due. Returns a file that was chosen for import.
    pub fn show(&mut self, context: &Context, desk: &mut Desk) -> Option<PathBuf> {
        self.recent.note(desk.state.path.as_deref());
        let settled = desk.link.is_settled(desk.state);
        if let Some(awaited) = self.awaited.take_if(|_| settled) {
            self.check(&awaited, desk.state);
        }
        if self.failure.is_some() {
            self.show_failure(context);
        } else if let Some(chooser) = &mut self.chooser {
            let (purpose, choice) = (chooser.purpose, chooser.show(context)?);
            self.chooser = None;
            context.request_repaint();
            match (choice, purpose) {
                (Choice::Cancelled, _) | (_, Purpose::Export(_)) => self.leaving = None,
                (Choice::File(path), Purpose::Import) => return Some(path),
                (Choice::File(path), Purpose::Prefab) => prefabs::save_selection(&path, desk),
                (Choice::File(path), Purpose::Open) => self.leave(Leaving::Open(path)),
                (Choice::File(path), Purpose::SaveAs) => {
                    desk.link.send(Command::SaveAs(path.clone()));
                    self.awaited = Some(Awaited::Save(Some(path)));
                }
            }
        } else if matches!(self.leaving, Some(Leaving::Quit)) && self.export.is_running() {
            self.wait_for_export(context);
        } else if self.leaving.is_some() && self.awaited.is_none() {
            match (desk.state.modified, settled) {
                (true, _) => self.ask(context, desk),
                (false, true) => self.go(desk),
                (false, false) => {}
            }
        }
        None
    }

    fn check(&mut self, awaited: &Awaited, state: &Published) {
        let name = |path: &Option<PathBuf>| path.as_deref().and_then(Path::file_name).map(ToOwned::to_owned);
        let heading = match awaited {
            Awaited::Save(to) if state.modified || (to.is_some() && name(to) != name(&state.path)) => "Not saved",
            Awaited::Opening { before } if state.openings == *before => "Not opened",
            _ => return,
        };
        self.leaving = None;
        if let Some(Message::Problem(problem)) = state.log.lines.back().map(|line| &*line.message) {
            self.failure = Some((heading, problem.to_string()));
        }
    }

    fn go(&mut self, desk: &mut Desk) {
        let Some(leaving) = self.leaving.take() else { return };
        desk.link.send(match leaving {
            Leaving::Quit => {
                desk.link.confirm_quit();
                return self.has_quit = true;
            }
            Leaving::New => Command::New,
            Leaving::Open(path) => Command::Open(path),
            Leaving::Example(name) => Command::OpenExample(name),
        });
        self.awaited = Some(Awaited::Opening { before: desk.state.openings });
    }

    fn ask(&mut self, context: &Context, desk: &mut Desk) {
        let heading = format!("Save the changes to {}?", document_name(desk.state));
        let dismissed = theme::dialog(context, &heading, 400.0, |ui| {
            ui.weak("They will be lost if you don't.");
            theme::dialog_buttons(ui, |ui| {
                let entered = ui.input(|input| input.key_pressed(Key::Enter)) && ui.memory(|it| it.focused().is_none());
                if theme::main_button(ui, "Save").clicked() || entered {
                    self.save(desk);
                }
                if ui.button("Cancel").clicked() {
                    self.leaving = None;
                }
                if ui.button("Don't Save").clicked() {
                    self.go(desk);
                }
            });
        });
        self.leaving.take_if(|_| dismissed);
    }

    fn wait_for_export(&mut self, context: &Context) {
        let dismissed = theme::dialog(context, "An export is under way", 400.0, |ui| {
            ui.weak("Halyard will quit when it has finished.");
            theme::dialog_buttons(ui, |ui| {
                if theme::main_button(ui, "Don't Quit").clicked() {
                    self.leaving = None;
                }
                if ui.button("Stop It and Quit").clicked() {
                    self.export.cancel();
                }
            });
        });
        self.leaving.take_if(|_| dismissed);
    }

    fn show_failure(&mut self, context: &Context) {
        let Some((heading, told)) = &self.failure else { return };
        let mut read = false;
        let dismissed = theme::dialog(context, heading, 520.0, |ui| {
            ui.add(egui::Label::new(RichText::new(told).monospace().color(theme::ERROR)).wrap().selectable(true));
            ui.weak("Your scene is still open, as it was.");
            theme::dialog_buttons(ui, |ui| read = theme::main_button(ui, "OK").clicked());
        });
        self.failure.take_if(|_| read || dismissed);
    }
}
