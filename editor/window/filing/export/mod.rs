//! Exporting from the editor: what and which ticks, then where, then a card that shows the progress. Only the first two
//! are modal. One export runs at a time, and its outcome goes to the console.

mod form;
mod job;

use super::chooser::{Choice, Chooser, Purpose};
use crate::window::desk::Desk;
use crate::window::engine::{Command, Published};
use crate::window::theme;
use egui::{Align, Align2, Area, Context, Frame, Id, Label, Layout, Order, ProgressBar, Ui, vec2};
use form::{Answers, Form, Kind};
use halyard_runtime::Gpu;
use halyard_runtime::diagnostic::printable;
use halyard_runtime::export::Target;
use job::{Job, Subject};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

const PROGRESS_DELAY: Duration = Duration::from_millis(250);
/// A software driver paints on the cores that the export needs, and all but stops it meanwhile.
const SOFTWARE_PROGRESS_DELAY: Duration = Duration::from_secs(2);

pub struct Export {
    gpu: Gpu,
    form: Option<Form>,
    /// In front of the form, which comes back if it is cancelled.
    chooser: Option<Chooser>,
    job: Option<Job>,
    answers: Option<Answers>,
    /// The last file written, and the [`Published::openings`] that it came from.
    last_file: Option<(PathBuf, u64)>,
}

impl Export {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), form: None, chooser: None, job: None, answers: None, last_file: None }
    }

    pub fn is_running(&self) -> bool {
        self.job.is_some()
    }

    pub fn open(&mut self, state: &Published) {
        if !self.is_running() {
            self.form = Some(Form::new(self.answers, state));
        }
    }

    pub fn close(&mut self) {
        (self.form, self.chooser) = (None, None);
    }

    pub fn cancel(&self) {
        self.job.iter().for_each(Job::cancel);
    }

    /// Returns whether an export has just ended or been refused.
    pub fn show(&mut self, context: &Context, desk: &mut Desk) -> bool {
        if let Some(path) = self.ask(context, desk) {
            self.start(&path, desk);
            if !self.is_running() {
                return true;
            }
        }
        if let Some(job) = self.job.take_if(|job| job.has_ended()) {
            job.outcome().into_iter().for_each(|told| desk.link.send(told.map_or_else(Command::Report, Command::Note)));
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
    fn ask(&mut self, context: &Context, desk: &Desk) -> Option<PathBuf> {
        let form = self.form.as_mut()?;
        let Some(chooser) = &mut self.chooser else {
            if form.show(context)? {
                let earlier = self.last_file.as_ref().filter(|(_, openings)| *openings == desk.state.openings);
                let near = earlier.map(|(path, _)| path).or(desk.state.path.as_ref());
                self.chooser = Some(Chooser::new(Purpose::Export(form.extensions()), near.map(PathBuf::as_path), true));
            } else {
                self.form = None;
            }
            context.request_repaint();
            return None;
        };
        let choice = chooser.show(context)?;
        self.chooser = None;
        context.request_repaint();
        if let Choice::File(path) = choice { Some(path) } else { None }
    }

    fn start(&mut self, path: &Path, desk: &mut Desk) {
        let Some(form) = self.form.take() else { return };
        let target = match Target::new(path, desk.state.input_files.clone()) {
            Ok(target) => target,
            Err(problem) => return desk.link.report(problem),
        };
        (self.answers, self.last_file) = (Some(form.answers()), Some((path.into(), desk.state.openings)));
        let subject = if form.kind == Kind::Pose {
            Subject::Pose(form.pose)
        } else {
            let (sender, recording) = mpsc::channel();
            desk.link.send(Command::CopyRecording(sender));
            Subject::Run { recording, span: form.span(), showing: desk.state.replay.showing }
        };
        self.job = Job::start(&self.gpu, subject, target).map_err(|problem| desk.link.report(problem)).ok();
    }
}

fn progress(ui: &mut Ui, job: &Job) {
    ui.set_width(300.0);
    ui.spacing_mut().item_spacing.y = 8.0;
    let name = printable(&job.path.file_name().unwrap_or_default().to_string_lossy());
    ui.add(Label::new(format!("Exporting {name}")).truncate());
    let (share, doing) = job.progress();
    let bar = ui.add(ProgressBar::new(share).fill(theme::ACCENT).desired_height(6.0));
    ui.ctx().accesskit_node_builder(bar.id, |node| node.set_label("Progress of the export"));
    ui.horizontal(|ui| {
        ui.weak(doing);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if ui.add_enabled(job.can_cancel(), egui::Button::new("Cancel")).clicked() {
                job.cancel();
            }
        });
    });
}
