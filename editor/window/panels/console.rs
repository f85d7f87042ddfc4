//! Prints, notes and problems. Problems that still stand stay above the history, and go when they are fixed. The
//! history is wrapped into rows of one height whenever it changes, so that only the rows in sight are laid out.

use crate::window::desk::Desk;
use crate::window::engine::{Command, Line, Log, Message, Published};
use crate::window::theme;
use egui::{Align, Button, Color32, Frame, Label, Layout, RichText, ScrollArea, TextStyle, Ui};
use halyard_runtime::Diagnostic;
use halyard_runtime::diagnostic::printable;
use std::sync::Arc;

/// Characters of one print that are laid out. Standard error has the rest.
const LONGEST_PRINT: usize = 2000;
const MOST_STANDING: usize = 20;
/// With fewer points of height than this, a standing problem has one line.
const ROOMY: f32 = 110.0;
const TICK_COLUMNS: usize = 7;
const KINDS: [(&str, Color32); 4] =
    [("Prints", theme::TEXT), ("Notes", theme::NOTE), ("Warnings", theme::WARNING), ("Errors", theme::ERROR)];

#[derive(Clone, Default, PartialEq)]
struct Filter {
    muted: [bool; KINDS.len()],
    search: String,
}

struct Row {
    /// On the first row of a message.
    tick: Option<u64>,
    text: String,
    kind: usize,
    message: Arc<Message>,
}

#[derive(Default)]
pub struct Console {
    /// A problem whose line the user has asked to see.
    pub wanted: Option<Diagnostic>,
    filter: Filter,
    rows: Vec<Row>,
    /// The log, the filter and the width in characters that `rows` was made for.
    wrapped: (Log, Filter, usize),
}

impl Console {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk) {
        ui.horizontal(|ui| self.bar(ui, desk));
        let state = desk.state;
        let standing = state.problems.iter().filter(|problem| !self.filter.muted[kind_of_problem(problem)]);
        let standing: Vec<_> = standing.take(MOST_STANDING).collect();
        if !standing.is_empty() {
            let is_brief = ui.available_height() < ROOMY;
            let area = ScrollArea::vertical().id_salt("problems").min_scrolled_height(0.0);
            area.max_height(ui.available_height() - 20.0).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                for problem in standing {
                    link(plate(ui, problem, is_brief), problem, state, &mut self.wanted);
                }
            });
        }

        let font = TextStyle::Monospace.resolve(ui.style());
        let (letter, height) = ui.fonts_mut(|fonts| (fonts.glyph_width(&font, '0'), fonts.row_height(&font)));
        self.wrap(&state.log, ((ui.available_width() / letter) as usize).saturating_sub(TICK_COLUMNS + 2).max(16));
        (ui.spacing_mut().item_spacing, ui.spacing_mut().interact_size.y) = (egui::vec2(0.0, 2.0), height);
        let area = ScrollArea::vertical().id_salt("history").min_scrolled_height(0.0).auto_shrink(false);
        area.stick_to_bottom(true).show_rows(ui, height, self.rows.len(), |ui, in_sight| {
            for row in &self.rows[in_sight] {
                ui.horizontal(|ui| {
                    let tick = row.tick.map(|tick| tick.to_string()).unwrap_or_default();
                    ui.label(RichText::new(format!("{tick:>5}  ")).monospace().weak());
                    let text = RichText::new(&row.text).monospace().color(KINDS[row.kind].1);
                    let label = ui.add(Label::new(text).extend().selectable(true));
                    if let Message::Problem(problem) = &*row.message {
                        link(label, problem, state, &mut self.wanted);
                    }
                });
            }
        });
    }

    fn bar(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let mut counts = [0; KINDS.len()];
        let said = desk.state.log.lines.iter().map(|line| kind_of(&line.message));
        said.chain(desk.state.problems.iter().map(kind_of_problem)).for_each(|kind| counts[kind] += 1);
        for (((name, color), count), muted) in KINDS.into_iter().zip(counts).zip(&mut self.filter.muted) {
            let text = RichText::new(format!("{name} {count}")).small();
            let text = text.color(if *muted || count == 0 { theme::MUTED } else { color });
            let button = Button::new(if *muted { text.strikethrough() } else { text }).frame_when_inactive(!*muted);
            *muted ^= ui.add(button).on_hover_text("Show or hide these").clicked();
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if ui.add(Button::new(RichText::new("Clear").small()).frame_when_inactive(false)).clicked() {
                desk.link.send(Command::ClearConsole);
            }
            let width = (ui.available_width() - 12.0).clamp(20.0, 170.0);
            theme::search_field(ui, &mut self.filter.search, "Search the console", width);
        });
    }

    fn wrap(&mut self, log: &Log, columns: usize) {
        let (old_log, old_filter, old_columns) = &self.wrapped;
        if Arc::ptr_eq(&old_log.lines, &log.lines) && *old_filter == self.filter && *old_columns == columns {
            return;
        }
        self.wrapped = (log.clone(), self.filter.clone(), columns);
        self.rows.clear();
        let search = self.filter.search.to_lowercase();
        for line in log.lines.iter().filter(|line| !self.filter.muted[kind_of(&line.message)]) {
            let (said, kind, mut tick) = (text_of(line), kind_of(&line.message), Some(line.tick));
            if search.is_empty() || said.to_lowercase().contains(&search) {
                let pieces = said.split('\n').flat_map(|text| broken(text, columns));
                self.rows.extend(pieces.map(|text| Row {
                    tick: tick.take(),
                    text: text.into(),
                    kind,
                    message: line.message.clone(),
                }));
            }
        }
    }
}

/// Pieces of at most `columns` characters, which end at a space where there is one.
fn broken(text: &str, columns: usize) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let Some((limit, _)) = text.char_indices().nth(columns) else { return Some(text) };
        let (piece, after) = text.split_at(text[..limit].rfind(' ').map_or(limit, |space| space + 1));
        rest = Some(after);
        Some(piece)
    })
}

fn text_of(line: &Line) -> String {
    let said = match &*line.message {
        Message::Print(print) => {
            let shown = &print[..print.floor_char_boundary(LONGEST_PRINT)];
            let cut = if shown.len() < print.len() { "…" } else { "" };
            shown.lines().map(printable).collect::<Vec<_>>().join("\n") + cut
        }
        Message::Note(note) => printable(note),
        Message::Problem(problem) => problem.to_string(),
    };
    if line.count > 1 { format!("{said}  (×{})", line.count) } else { said }
}

/// A place in [`KINDS`].
fn kind_of(message: &Message) -> usize {
    match message {
        Message::Print(_) => 0,
        Message::Note(_) => 1,
        Message::Problem(problem) => kind_of_problem(problem),
    }
}

fn kind_of_problem(problem: &Diagnostic) -> usize {
    2 + usize::from(problem.is_error())
}

/// Makes a click on a problem in a script or a shader ask for its line.
fn link(label: egui::Response, problem: &Diagnostic, state: &Published, wanted: &mut Option<Diagnostic>) {
    let is_in_code = state.code.files.iter().any(|file| problem.file.as_ref() == Some(&file.shown));
    if is_in_code && label.on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_text("Open this line").clicked() {
        *wanted = Some(problem.clone());
    }
}

/// A brief one leaves out the folders and the excerpt, which its tooltip has.
fn plate(ui: &mut Ui, problem: &Diagnostic, is_brief: bool) -> egui::Response {
    let color = KINDS[kind_of_problem(problem)].1;
    let frame = Frame::new().fill(color.gamma_multiply(0.1)).corner_radius(4);
    let shown = frame.inner_margin(egui::Margin::symmetric(4, if is_brief { 1 } else { 4 })).show(ui, |ui| {
        ui.set_width(ui.available_width());
        let label = |text: String| Label::new(RichText::new(text).monospace().color(color)).selectable(true);
        if !is_brief {
            return ui.add(label(problem.to_string()).wrap());
        }
        let place = problem.place().unwrap_or_default();
        let name = place.rsplit(['/', '\\']).next().unwrap_or_default();
        let gap = if name.is_empty() { "" } else { ": " };
        let line = label(printable(&format!("{name}{gap}{}; {}", problem.cause, problem.remedy)));
        let line = ui.add(line.truncate().show_tooltip_when_elided(false));
        line.on_hover_text(RichText::new(problem.to_string()).monospace())
    });
    shown.inner
}
