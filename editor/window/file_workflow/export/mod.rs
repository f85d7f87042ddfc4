//! File > Export: a modal form, a modal file dialog, then a progress card. One export runs at a time, and its outcome
//! goes to the console.

mod form;
mod job;

use super::file_dialog::{Choice, FileDialog, Purpose};
use crate::window::context::EditorContext;
use crate::window::engine::{Command, EngineState};
use crate::window::theme;
use egui::{Align, Align2, Area, Context, Frame, Id, Label, Layout, Order, ProgressBar, Ui, vec2};
use form::{Form, Kind, LastChoices};
use halyard_runtime::Gpu;
use halyard_runtime::diagnostic::printable;
use halyard_runtime::export::Target;
use job::{Job, Subject};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

const PROGRESS_DELAY: Duration = Duration::from_millis(250);
/// A software driver paints on the cores that the export needs, and nearly stops it while it does.
const SOFTWARE_PROGRESS_DELAY: Duration = Duration::from_secs(2);

pub struct Export {
    gpu: Gpu,
    form: Option<Form>,
    /// Replaces the form while it is open. Cancelling it returns to the form.
    dialog: Option<FileDialog>,
    job: Option<Job>,
    choices: Option<LastChoices>,
    /// The last file written, and the document generation that it came from.
    last_file: Option<(PathBuf, u64)>,
}

impl Export {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), form: None, dialog: None, job: None, choices: None, last_file: None }
    }

    pub fn is_running(&self) -> bool {
        self.job.is_some()
    }

    pub fn open(&mut self, state: &EngineState) {
        if !self.is_running() {
            self.form = Some(Form::new(self.choices, state));
        }
    }

    pub fn close(&mut self) {
        (self.form, self.dialog) = (None, None);
    }

    pub fn cancel(&self) {
        self.job.iter().for_each(Job::cancel);
    }

    /// Returns whether an export has just ended or failed to start.
    pub fn show(&mut self, context: &Context, editor: &mut EditorContext) -> bool {
        if let Some(path) = self.show_dialogs(context, editor) {
            self.start(&path, editor);
            if !self.is_running() {
                return true;
            }
        }
        if let Some(job) = self.job.take_if(|job| job.has_ended()) {
            job.outcome()
                .into_iter()
                .for_each(|line| editor.engine.send(line.map_or_else(Command::Report, Command::Note)));
            return true;
        }
        if let Some(job) = &self.job {
            let area = Area::new(Id::unique("exporting")).order(Order::Foreground);
            area.anchor(Align2::RIGHT_BOTTOM, vec2(-14.0, -14.0)).show(context, |ui| {
                Frame::popup(ui.style()).inner_margin(12).corner_radius(8).show(ui, |ui| progress(ui, job));
            });
            context.request_repaint_after(if self.gpu.is_software() {
                SOFTWARE_PROGRESS_DELAY
            } else {
                PROGRESS_DELAY
            });
        }
        false
    }

    /// Returns the file to write, once it has been chosen.
    fn show_dialogs(&mut self, context: &Context, editor: &EditorContext) -> Option<PathBuf> {
        let form = self.form.as_mut()?;
        let Some(dialog) = &mut self.dialog else {
            if form.show(context)? {
                let earlier =
                    self.last_file.as_ref().filter(|(_, generation)| *generation == editor.state.document.generation);
                let near = earlier.map(|(path, _)| path).or(editor.state.document.path.as_ref());
                self.dialog =
                    Some(FileDialog::new(Purpose::Export(form.extensions()), near.map(PathBuf::as_path), true));
            } else {
                self.form = None;
            }
            context.request_repaint();
            return None;
        };
        let choice = dialog.show(context)?;
        self.dialog = None;
        context.request_repaint();
        if let Choice::File(path) = choice { Some(path) } else { None }
    }

    fn start(&mut self, path: &Path, editor: &mut EditorContext) {
        let Some(form) = self.form.take() else { return };
        let target = match Target::new(path, editor.state.document.input_files.clone()) {
            Ok(target) => target,
            Err(problem) => return editor.engine.report(problem),
        };
        (self.choices, self.last_file) = (Some(form.choices()), Some((path.into(), editor.state.document.generation)));
        let subject = if form.kind == Kind::Pose {
            Subject::Pose(form.pose)
        } else {
            let (sender, recording) = mpsc::channel();
            editor.engine.send(Command::CopyRecording(sender));
            Subject::Run { recording, span: form.span(), showing: editor.state.replay.showing }
        };
        self.job = Job::start(&self.gpu, subject, target).map_err(|problem| editor.engine.report(problem)).ok();
    }
}

fn progress(ui: &mut Ui, job: &Job) {
    ui.set_width(300.0);
    ui.spacing_mut().item_spacing.y = 8.0;
    let name = printable(&job.path.file_name().unwrap_or_default().to_string_lossy());
    ui.add(Label::new(format!("Exporting {name}")).truncate());
    let (fraction, status) = job.progress();
    let bar = ui.add(ProgressBar::new(fraction).fill(theme::ACCENT).desired_height(6.0));
    ui.ctx().accesskit_node_builder(bar.id, |node| node.set_label("Progress of the export"));
    ui.horizontal(|ui| {
        ui.weak(status);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if ui.add_enabled(job.can_cancel(), egui::Button::new("Cancel")).clicked() {
                job.cancel();
            }
        });
    });
}
