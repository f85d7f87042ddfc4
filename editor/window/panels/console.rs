//! Prints, reloads and problems. Problems that still stand stay above the history, and go when they are fixed.

use crate::window::engine::{Command, Line, Link, Message, Published};
use crate::window::theme;
use egui::{Align, Button, Color32, Frame, Label, Layout, RichText, ScrollArea, Ui};
use halyard_runtime::Diagnostic;
use halyard_runtime::diagnostic::printable;

/// Characters of one print that are laid out. Standard error has the rest.
const LONGEST_PRINT: usize = 2000;

pub fn console(ui: &mut Ui, state: &Published, link: &mut Link) {
    ui.horizontal(|ui| {
        theme::title(ui, "Console");
        let errors = state.problems.iter().filter(|problem| problem.is_error()).count();
        if errors > 0 && state.replay_ticks.is_none() {
            let notice = format!("{errors} to fix. The last good version runs, if there is one");
            ui.label(RichText::new(notice).small().color(theme::ERROR));
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if ui.add(Button::new(RichText::new("Clear").small()).frame_when_inactive(false)).clicked() {
                link.send(Command::ClearConsole);
            }
        });
    });
    ui.spacing_mut().item_spacing.y = 3.0;
    ui.spacing_mut().interact_size.y = 14.0;
    if !state.problems.is_empty() {
        let area = ScrollArea::vertical().id_salt("problems").min_scrolled_height(0.0);
        area.max_height(ui.available_height() - 20.0).show(ui, |ui| {
            for problem in &state.problems {
                let plate = Frame::new().fill(color_of(problem).gamma_multiply(0.1)).corner_radius(4).inner_margin(4);
                plate.show(ui, |ui| {
                    ui.set_width(ui.available_width());
                    text(ui, remedy_first(problem), color_of(problem));
                });
            }
        });
    }
    let area = ScrollArea::vertical().id_salt("history").min_scrolled_height(0.0);
    area.auto_shrink(false).stick_to_bottom(true).show(ui, |ui| state.log.lines.iter().for_each(|said| line(ui, said)));
}

fn line(ui: &mut Ui, line: &Line) {
    let (mut said, color) = match &*line.message {
        Message::Print(print) => {
            let shown = &print[..print.floor_char_boundary(LONGEST_PRINT)];
            let cut = if shown.len() < print.len() { "…" } else { "" };
            (shown.lines().map(printable).collect::<Vec<_>>().join("\n") + cut, theme::TEXT)
        }
        Message::Note(note) => (printable(note), theme::NOTE),
        Message::Problem(problem) => (problem.to_string(), color_of(problem)),
    };
    if line.count > 1 {
        said += &format!("  (×{})", line.count);
    }
    ui.horizontal_top(|ui| {
        ui.label(RichText::new(format!("{:>5} ", line.tick)).monospace().weak());
        text(ui, said, color);
    });
}

fn text(ui: &mut Ui, text: String, color: Color32) {
    ui.add(Label::new(RichText::new(text).monospace().color(color)).wrap().selectable(true));
}

/// A short console shows only the first lines, so the excerpt goes last.
fn remedy_first(problem: &Diagnostic) -> String {
    let told = problem.to_string();
    let mut lines: Vec<_> = told.lines().collect();
    lines[1..].rotate_right(1);
    lines.join("\n")
}

fn color_of(problem: &Diagnostic) -> Color32 {
    if problem.is_error() { theme::ERROR } else { theme::WARNING }
}
