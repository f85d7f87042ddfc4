//! Adds the files that were imported or dropped on the window, in turn, and offers to copy those from outside the
//! scene's folder into it.

mod copy;

use crate::window::add_menu::files::{self, FileKind, Reader, add_file_as};
use crate::window::context::EditorContext;
use crate::window::engine::Command;
use crate::window::theme;
use copy::Bundle;
use egui::{Context, RichText, ScrollArea, Ui};
use glam::Vec3;
use halyard_runtime::diagnostic::printable;
use halyard_runtime::names;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Copy,
    Link,
    Cancel,
}

struct Offer {
    path: PathBuf,
    read: Option<Reader>,
    bundle: Bundle,
    destinations: Vec<String>,
}

#[derive(Default)]
pub struct Import {
    /// Each with how to read it, if the user has said what it is to be.
    pub waiting: VecDeque<(PathBuf, Option<Reader>)>,
    offer: Option<Offer>,
    is_for_all: bool,
    /// The answer for the rest of the files that came together.
    standing_answer: Option<Answer>,
}

impl Import {
    /// `at` is the camera's target.
    pub fn show(&mut self, context: &Context, editor: &mut EditorContext, at: Vec3) {
        let project = files::folder(editor.state).and_then(|it| it.canonicalize().ok()).filter(|_| editor.can_edit());
        // Each file waits for the last to be in the scene, so that it can be put clear of it.
        if self.offer.is_none() && editor.engine.is_settled(editor.state) {
            match self.waiting.pop_front() {
                Some((path, read)) => self.begin(editor, (&path, read), project.as_deref(), at),
                None => return (self.is_for_all, self.standing_answer) = Default::default(),
            }
            // The Enter that chose the file must not also answer the question.
            return context.request_repaint();
        }
        let Some(answer) = self.standing_answer.or_else(|| self.ask(context)) else { return };
        let Some((Offer { path, read, bundle, .. }, project)) = self.offer.take().zip(project) else { return };
        self.standing_answer = self.is_for_all.then_some(answer);
        context.request_repaint();
        match answer {
            Answer::Cancel => {}
            Answer::Link => add_file_as(editor, &path, read, at),
            Answer::Copy => match bundle.copy_into(&project) {
                Ok(copy) => {
                    editor.engine.send(Command::Note(format!("Copied {} to {}", path.display(), copy.display())));
                    add_file_as(editor, &copy, read, at);
                }
                Err(problem) => editor.engine.report(problem),
            },
        }
    }

    fn begin(
        &mut self,
        editor: &mut EditorContext,
        (path, read): (&Path, Option<Reader>),
        project: Option<&Path>,
        at: Vec3,
    ) {
        let folder = std::path::absolute(path).and_then(|path| path.with_file_name("").canonicalize());
        let real = folder.map_or_else(|_| path.to_owned(), |folder| folder.join(path.file_name().unwrap_or_default()));
        let Some((project, kind)) = project.filter(|it| !real.starts_with(it)).zip(FileKind::on_disk(path)) else {
            return add_file_as(editor, path, read, at);
        };
        match Bundle::read(&real, kind) {
            Ok(bundle) => {
                let places = bundle.destinations(project).into_iter().rev();
                let destinations = places.map(|(path, _)| printable(&path.to_string_lossy())).collect();
                self.offer = Some(Offer { path: real, read, bundle, destinations });
            }
            Err(problem) => {
                let file = problem.file.as_deref().map(|file| path.with_file_name(names::as_paths(file, |_| false)));
                editor.engine.report(problem.in_file(file.as_deref().unwrap_or(path).display().to_string()));
            }
        }
    }

    fn ask(&mut self, context: &Context) -> Option<Answer> {
        let (offer, mut answer) = (self.offer.as_ref()?, None);
        let name = printable(&offer.path.file_name().unwrap_or_default().to_string_lossy());
        let is_dismissed = theme::dialog(context, &format!("Copy {name} into the project?"), 440.0, |ui| {
            ui.weak("It is outside the scene's folder, so the scene would lose it if either were moved. The copy is:");
            ScrollArea::vertical().max_height(160.0).auto_shrink([false, true]).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                offer.destinations.iter().for_each(|path| _ = ui.label(RichText::new(path).monospace()));
            });
            if !self.waiting.is_empty() {
                ui.checkbox(&mut self.is_for_all, format!("Do the same for the other {}", self.waiting.len()));
            }
            theme::dialog_buttons(ui, |ui| answer = buttons(ui));
        });
        answer.or(is_dismissed.then_some(Answer::Cancel))
    }
}

fn buttons(ui: &mut Ui) -> Option<Answer> {
    let is_entered = ui.input(|input| input.key_pressed(egui::Key::Enter)) && ui.memory(|it| it.focused().is_none());
    let clicks = [
        (theme::main_button(ui, "Copy It In").clicked() || is_entered, Answer::Copy),
        (ui.button("Cancel").clicked(), Answer::Cancel),
        (ui.button("Use It Where It Is").clicked(), Answer::Link),
    ];
    clicks.into_iter().find_map(|(is_clicked, answer)| is_clicked.then_some(answer))
}
