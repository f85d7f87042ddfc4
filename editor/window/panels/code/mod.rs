//! Edits the scene's scripts and shaders. It only writes files, as any other editor would, and the reload that follows
//! is the ordinary one.

mod buffer;
mod colors;
mod page;
mod questions;
mod recovery;
mod starting;

pub use questions::Parting;

use crate::window::desk::Desk;
use crate::window::engine::{Published, UnsavedText};
use crate::window::theme;
use buffer::Buffer;
use egui::{Align, Button, ComboBox, Context, Frame, Label, Layout, Panel, RichText, ScrollArea, Sense, Ui};
use halyard_runtime::Diagnostic;
use halyard_runtime::diagnostic::printable;
use halyard_runtime::project::{CodeFiles, Home};
use halyard_shaders::BUILT_IN;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Default)]
pub struct Code {
    /// The project's files in its order, then any with unsaved text that it no longer uses.
    buffers: Vec<Buffer>,
    listed: Arc<CodeFiles>,
    /// The file in sight, as problems name it.
    chosen: String,
    /// A file that has just been started, to be shown once the project lists it.
    awaited: Option<PathBuf>,
    goal: Option<(usize, usize)>,
    /// The name of a new script, while it is being typed.
    naming: Option<String>,
    /// The user is leaving, and has chosen not to save.
    is_given_up: bool,
    was_leaving: bool,
    openings: u64,
    /// What the engine was last given for the recovery files.
    backed_up: Vec<UnsavedText>,
    /// The last of [`Published::restored_code`] that was taken up.
    restored: Arc<Vec<UnsavedText>>,
}

impl Code {
    /// To be called in every pass, in sight or not.
    pub fn follow(&mut self, state: &Published) {
        if std::mem::replace(&mut self.openings, state.openings) != state.openings && self.is_given_up {
            let (backed_up, restored) = (std::mem::take(&mut self.backed_up), self.restored.clone());
            *self = Self { openings: state.openings, backed_up, restored, ..Self::default() };
        }
        if !Arc::ptr_eq(&self.listed, &state.code) {
            self.listed = state.code.clone();
            let mut old = std::mem::take(&mut self.buffers);
            old.iter_mut().for_each(Buffer::look);
            for file in &state.code.files {
                let kept = old.iter().position(|buffer| buffer.is_of(file)).map(|index| old.remove(index));
                let buffer = self.buffers.push_mut(kept.unwrap_or_else(|| Buffer::open(file.clone())));
                buffer.file.clone_from(file);
            }
            self.buffers.extend(old.into_iter().filter(Buffer::is_modified));
        }
        let is_awaited = |buffer: &&Buffer| self.awaited.is_some() && buffer.path() == self.awaited.as_deref();
        if let Some(buffer) = self.buffers.iter().find(is_awaited) {
            (self.chosen, self.awaited, self.goal) = (buffer.file.shown.clone(), None, Some((1, 1)));
        }
        if self.current().is_none() {
            self.chosen = self.buffers.first().map(|buffer| buffer.file.shown.clone()).unwrap_or_default();
        }
    }

    pub fn is_modified(&self) -> bool {
        self.buffers.iter().any(Buffer::is_modified)
    }

    pub fn has_focus(&self, context: &Context) -> bool {
        context.memory(|memory| memory.has_focus(page::id_of(&self.chosen)))
    }

    /// Saves the file in sight, unless it is built in.
    pub fn save(&mut self) {
        self.current().map(Buffer::save);
    }

    pub fn go_to(&mut self, problem: &Diagnostic) {
        self.chosen = problem.file.clone().unwrap_or_default();
        let line = self.current().and_then(|buffer| page::line_of(problem, &buffer.text));
        self.goal = problem.location.as_ref().map(|at| (line.unwrap_or(at.line), at.column));
    }

    fn current(&mut self) -> Option<&mut Buffer> {
        self.buffers.iter_mut().find(|buffer| buffer.file.shown == self.chosen)
    }

    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        ui.horizontal(|ui| self.bar(ui, desk));
        let Some(buffer) = self.current() else {
            ui.weak("This scene has no scripts.");
            return;
        };
        questions::notices(ui, buffer);
        let is_here = |problem: &&Diagnostic| problem.file.as_ref() == Some(&self.chosen);
        let problems: Vec<_> = desk.state.problems.iter().filter(is_here).collect();
        if !problems.is_empty() {
            let foot = Panel::bottom("code problems").resizable(false).show_separator_line(false);
            foot.frame(Frame::new().inner_margin(4)).show(ui, |ui| self.problems(ui, &problems));
        }
        let goal = self.goal.take();
        if let Some(buffer) = self.current() {
            page::show(ui, buffer, &problems, goal);
        }
    }

    fn problems(&mut self, ui: &mut Ui, problems: &[&Diagnostic]) {
        const LISTED: usize = 3;
        for problem in problems.iter().take(LISTED) {
            let line = problem.location.as_ref().map(|at| format!("Line {}: ", at.line)).unwrap_or_default();
            let told = printable(&format!("{line}{}; {}", problem.cause, problem.remedy));
            let label = Label::new(RichText::new(told).size(12.5).color(page::color_of(problem))).wrap();
            if ui.add(label.sense(Sense::click())).on_hover_cursor(egui::CursorIcon::PointingHand).clicked() {
                self.go_to(problem);
            }
        }
        if problems.len() > LISTED {
            ui.weak(format!("and {} more in the console", problems.len() - LISTED));
        }
    }

    fn bar(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let state = desk.state;
        let title = |buffer: &Buffer| {
            let text = format!("{}{}", if buffer.is_modified() { "*" } else { "" }, printable(&buffer.file.name));
            let own = state.problems.iter().filter(|problem| problem.file.as_ref() == Some(&buffer.file.shown));
            RichText::new(text).color(own.max_by_key(|problem| problem.is_error()).map_or(theme::TEXT, page::color_of))
        };
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let is_modified = self.current().is_some_and(|buffer| buffer.is_modified());
            if ui.add_enabled(is_modified, Button::new("Save File")).clicked() {
                self.save();
            }
            let new = ui.add_enabled_ui(state.code.folder.is_some(), |ui| {
                ui.menu_button("New File", |ui| self.new_menu(ui, desk)).response
            });
            new.inner.on_disabled_hover_text("The scene needs a file of its own first: File > Save As");
            let Some(current) = self.current().map(|buffer| title(buffer)) else { return };
            let files = ComboBox::from_id_salt("code files").width(ui.available_width().max(40.0)).truncate();
            let shown = files.height(400.0).selected_text(current).show_ui(ui, |ui| {
                for buffer in &self.buffers {
                    ui.selectable_value(&mut self.chosen, buffer.file.shown.clone(), title(buffer));
                }
            });
            ui.ctx().accesskit_node_builder(shown.response.id, |node| node.set_label("Code files"));
        });
    }

    fn new_menu(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let Some(folder) = &desk.state.code.folder else { return };
        if ui.button("Script…").clicked() {
            self.naming = Some(String::new());
        }
        ui.menu_button("Override a Shader", |ui| {
            ScrollArea::vertical().max_height(420.0).show(ui, |ui| {
                for (name, text) in BUILT_IN.iter().filter(|(name, _)| !name.starts_with("exact/")) {
                    if ui.button(*name).clicked() {
                        let known = self.listed.files.iter().find(|file| file.name == *name).map(|file| &file.home);
                        let started = match known {
                            Some(Home::Disk(path)) => Ok(path.clone()),
                            _ => starting::shader(name, text, folder, desk),
                        };
                        self.awaited = started.map_err(|problem| desk.link.report(problem)).ok();
                    }
                }
            });
        });
    }
}
