//! The Code panel, which edits the scene's scripts and shaders. It only writes files, and the file watcher reloads them
//! as it would for any other editor.

mod buffer;
mod completion;
mod cursor_context;
mod editing;
mod find;
mod highlight;
mod new_file;
mod prompts;
mod recovery;
mod suggestions;
mod text_area;

pub use prompts::CloseDecision;

use crate::window::context::EditorContext;
use crate::window::engine::{EngineState, UnsavedText};
use crate::window::theme;
use buffer::Buffer;
use egui::{Align, Button, ComboBox, Context, Frame, Label, Layout, Panel, RichText, ScrollArea, Sense, Ui};
use find::Find;
use halyard_runtime::Diagnostic;
use halyard_runtime::diagnostic::printable;
use halyard_runtime::project::{CodeFiles, CodeOrigin};
use halyard_shaders::BUILT_IN;
use std::path::PathBuf;
use std::sync::Arc;
use text_area::TextArea;

#[derive(Default)]
pub struct Code {
    /// The project's files in its order, then any with unsaved text that it no longer uses.
    buffers: Vec<Buffer>,
    listed: Arc<CodeFiles>,
    /// The visible file, by the name that diagnostics use.
    chosen: String,
    /// A newly created file, to show once the project lists it.
    pending_file: Option<PathBuf>,
    cursor_target: Option<(usize, usize)>,
    text_area: TextArea,
    /// The name of a new script, while it is being typed.
    new_script_name: Option<String>,
    /// The user chose not to save when closing the document.
    discards_changes: bool,
    was_closing: bool,
    generation: u64,
    /// The unsaved text last sent to the engine for its recovery files.
    backed_up: Vec<UnsavedText>,
    /// The last restored code that was loaded into the buffers.
    restored: Arc<Vec<UnsavedText>>,
}

impl Code {
    /// Call in every pass, whether or not the panel is visible.
    pub fn sync(&mut self, state: &EngineState) {
        if std::mem::replace(&mut self.generation, state.document.generation) != state.document.generation
            && self.discards_changes
        {
            let (backed_up, restored) = (std::mem::take(&mut self.backed_up), self.restored.clone());
            *self = Self { generation: state.document.generation, backed_up, restored, ..Self::default() };
        }
        if !Arc::ptr_eq(&self.listed, &state.document.code) {
            self.listed = state.document.code.clone();
            let chosen_name = self.current().map(|buffer| buffer.file.name.clone());
            let mut old = std::mem::take(&mut self.buffers);
            old.iter_mut().for_each(Buffer::reload);
            for file in &state.document.code.files {
                let kept = old.iter().position(|buffer| buffer.is_of(file)).map(|index| old.remove(index));
                let buffer = self.buffers.push_mut(kept.unwrap_or_else(|| Buffer::open(file.clone())));
                buffer.file.clone_from(file);
            }
            self.buffers.extend(old.into_iter().filter(Buffer::is_modified));
            // A file moves when a replay is branched or an example is saved.
            if self.current().is_none()
                && let Some(moved) = self.buffers.iter().find(|buffer| Some(&buffer.file.name) == chosen_name.as_ref())
            {
                self.chosen.clone_from(&moved.file.display_path);
            }
        }
        let is_awaited =
            |buffer: &&Buffer| self.pending_file.is_some() && buffer.path() == self.pending_file.as_deref();
        if let Some(buffer) = self.buffers.iter().find(is_awaited) {
            (self.chosen, self.pending_file, self.cursor_target) =
                (buffer.file.display_path.clone(), None, Some((1, 1)));
        }
        if self.current().is_none() {
            self.chosen = self.buffers.first().map(|buffer| buffer.file.display_path.clone()).unwrap_or_default();
        }
    }

    pub fn is_modified(&self) -> bool {
        self.buffers.iter().any(Buffer::is_modified)
    }

    pub fn has_focus(&self, context: &Context) -> bool {
        context.memory(|memory| memory.has_focus(text_area::id_of(&self.chosen))) || Find::has_focus(context)
    }

    /// Saves the visible file, unless it is built in.
    pub fn save(&mut self) {
        self.current().map(Buffer::save);
    }

    pub fn go_to(&mut self, problem: &Diagnostic) {
        self.chosen = problem.file.clone().unwrap_or_default();
        let line = self.current().and_then(|buffer| text_area::line_of(problem, &buffer.text));
        self.cursor_target = problem.location.as_ref().map(|at| (line.unwrap_or(at.line), at.column));
    }

    fn current(&mut self) -> Option<&mut Buffer> {
        self.buffers.iter_mut().find(|buffer| buffer.file.display_path == self.chosen)
    }

    pub fn show(&mut self, ui: &mut Ui, editor: &mut EditorContext) {
        if (self.has_focus(ui.ctx()) || ui.rect_contains_pointer(ui.max_rect())) && find::is_requested(ui) {
            self.open_find(ui.ctx());
        }
        ui.horizontal(|ui| self.bar(ui, editor));
        let Some(buffer) = self.current() else {
            ui.weak("This scene has no scripts.");
            return;
        };
        prompts::notices(ui, buffer);
        let is_here = |problem: &&Diagnostic| problem.file.as_ref() == Some(&self.chosen);
        let problems: Vec<_> = editor.state.problems.iter().filter(is_here).collect();
        if !problems.is_empty() {
            let footer = Panel::bottom("code problems").resizable(false).show_separator_line(false);
            footer.frame(Frame::new().inner_margin(4)).show(ui, |ui| self.problems(ui, &problems));
        }
        let cursor_target = self.cursor_target.take();
        if let Some(buffer) = self.buffers.iter_mut().find(|buffer| buffer.file.display_path == self.chosen) {
            self.text_area.show(ui, buffer, &problems, cursor_target, &editor.state.frame.world);
        }
    }

    fn open_find(&mut self, context: &Context) {
        if let Some(buffer) = self.buffers.iter().find(|buffer| buffer.file.display_path == self.chosen) {
            self.text_area.find.open(context, text_area::id_of(&self.chosen), &buffer.text);
        }
    }

    fn problems(&mut self, ui: &mut Ui, problems: &[&Diagnostic]) {
        const MAX_LISTED: usize = 3;
        for problem in problems.iter().take(MAX_LISTED) {
            let line = problem.location.as_ref().map(|at| format!("Line {}: ", at.line)).unwrap_or_default();
            let text = printable(&format!("{line}{}; {}", problem.cause, problem.remedy));
            let label = Label::new(RichText::new(text).size(12.5).color(text_area::color_of(problem))).wrap();
            if ui.add(label.sense(Sense::click())).on_hover_cursor(egui::CursorIcon::PointingHand).clicked() {
                self.go_to(problem);
            }
        }
        if problems.len() > MAX_LISTED {
            ui.weak(format!("and {} more in the console", problems.len() - MAX_LISTED));
        }
    }

    fn bar(&mut self, ui: &mut Ui, editor: &mut EditorContext) {
        let state = editor.state;
        let title = |buffer: &Buffer| {
            let text = format!("{}{}", if buffer.is_modified() { "*" } else { "" }, printable(&buffer.file.name));
            let problems =
                state.problems.iter().filter(|problem| problem.file.as_ref() == Some(&buffer.file.display_path));
            RichText::new(text)
                .color(problems.max_by_key(|problem| problem.is_error()).map_or(theme::TEXT, text_area::color_of))
        };
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let is_modified = self.current().is_some_and(|buffer| buffer.is_modified());
            if ui.add_enabled(is_modified, Button::new("Save File")).clicked() {
                self.save();
            }
            let new = ui.add_enabled_ui(state.document.code.folder.is_some(), |ui| {
                ui.menu_button("New File", |ui| self.new_menu(ui, editor)).response
            });
            new.inner.on_disabled_hover_text("The scene needs a file of its own first: File > Save As");
            let Some(current) = self.current().map(|buffer| title(buffer)) else { return };
            if ui.button("Find").on_hover_text("Find and replace (Ctrl+F)").clicked() {
                self.open_find(ui.ctx());
            }
            let files = ComboBox::from_id_salt("code files").width(ui.available_width().max(40.0)).truncate();
            let shown = files.height(400.0).selected_text(current).show_ui(ui, |ui| {
                for buffer in &self.buffers {
                    ui.selectable_value(&mut self.chosen, buffer.file.display_path.clone(), title(buffer));
                }
            });
            ui.ctx().accesskit_node_builder(shown.response.id, |node| node.set_label("Code files"));
        });
    }

    fn new_menu(&mut self, ui: &mut Ui, editor: &mut EditorContext) {
        let Some(folder) = &editor.state.document.code.folder else { return };
        if ui.button("Script…").clicked() {
            self.new_script_name = Some(String::new());
        }
        ui.menu_button("Override a Shader", |ui| {
            ScrollArea::vertical().max_height(420.0).show(ui, |ui| {
                let listed = BUILT_IN.iter().filter(|(name, _)| !name.starts_with("exact/"));
                let (stable, others): (Vec<&(_, _)>, Vec<&(_, _)>) =
                    listed.partition(|(name, _)| halyard_shaders::STABLE.contains(name));
                for (index, (name, text)) in stable.into_iter().chain(others).enumerate() {
                    if index == halyard_shaders::STABLE.len() {
                        ui.separator();
                        ui.weak("These may change in any release");
                    }
                    if ui.button(*name).clicked() {
                        let known = self.listed.files.iter().find(|file| file.name == *name).map(|file| &file.origin);
                        let started = match known {
                            Some(CodeOrigin::Disk(path)) => Ok(path.clone()),
                            _ => new_file::shader(name, text, folder, editor),
                        };
                        self.pending_file = started.map_err(|problem| editor.engine.report(problem)).ok();
                    }
                }
            });
        });
    }
}
