//! The console: prints, notes and problems. Active problems stay above the history until they are fixed. The history is
//! wrapped into rows of equal height whenever it changes, so that only visible rows are laid out.

use crate::window::context::EditorContext;
use crate::window::engine::{Command, EngineState, Line, Log, Message};
use crate::window::theme;
use egui::{Align, Button, Color32, Frame, Label, Layout, RichText, ScrollArea, TextStyle, Ui};
use halyard_runtime::Diagnostic;
use halyard_runtime::diagnostic::printable;
use std::sync::Arc;

/// Longer prints are truncated here. Standard error has the full text.
const MAX_PRINT_BYTES: usize = 2000;
const MAX_ACTIVE_PROBLEMS: usize = 20;
/// Below this panel height, in points, each active problem gets one line.
const MIN_FULL_HEIGHT: f32 = 110.0;
const TICK_COLUMNS: usize = 7;
const KINDS: [(&str, Color32); 4] =
    [("Prints", theme::TEXT), ("Notes", theme::NOTE), ("Warnings", theme::WARNING), ("Errors", theme::ERROR)];

#[derive(Clone, Default, PartialEq)]
struct Filter {
    muted: [bool; KINDS.len()],
    search: String,
}

struct Row {
    /// Set on the first row of a message.
    tick: Option<u64>,
    text: String,
    kind: usize,
    message: Arc<Message>,
}

#[derive(Default)]
pub struct Console {
    /// A problem whose line the user has asked to see.
    pub requested_problem: Option<Diagnostic>,
    filter: Filter,
    rows: Vec<Row>,
    /// The log, filter and width in characters that `rows` was built for.
    wrapped: (Log, Filter, usize),
}

impl Console {
    pub fn show(&mut self, ui: &mut Ui, editor: &mut EditorContext) {
        ui.horizontal(|ui| self.bar(ui, editor));
        let state = editor.state;
        let active = state.problems.iter().filter(|problem| !self.filter.muted[kind_of_problem(problem)]);
        let active: Vec<_> = active.take(MAX_ACTIVE_PROBLEMS).collect();
        if !active.is_empty() {
            let is_brief = ui.available_height() < MIN_FULL_HEIGHT;
            let area = ScrollArea::vertical().id_salt("problems").min_scrolled_height(0.0);
            area.max_height(ui.available_height() - 20.0).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                for problem in active {
                    link_to_source(problem_card(ui, problem, is_brief), problem, state, &mut self.requested_problem);
                }
            });
        }

        let font = TextStyle::Monospace.resolve(ui.style());
        let (letter, height) = ui.fonts_mut(|fonts| (fonts.glyph_width(&font, '0'), fonts.row_height(&font)));
        self.wrap(
            &state.output.log,
            ((ui.available_width() / letter) as usize).saturating_sub(TICK_COLUMNS + 2).max(16),
        );
        (ui.spacing_mut().item_spacing, ui.spacing_mut().interact_size.y) = (egui::vec2(0.0, 2.0), height);
        let area = ScrollArea::vertical().id_salt("history").min_scrolled_height(0.0).auto_shrink(false);
        area.stick_to_bottom(true).show_rows(ui, height, self.rows.len(), |ui, visible| {
            for row in &self.rows[visible] {
                ui.horizontal(|ui| {
                    let tick = row.tick.map(|tick| tick.to_string()).unwrap_or_default();
                    ui.label(RichText::new(format!("{tick:>5}  ")).monospace().weak());
                    let text = RichText::new(&row.text).monospace().color(KINDS[row.kind].1);
                    let label = ui.add(Label::new(text).extend().selectable(true));
                    if let Message::Problem(problem) = &*row.message {
                        link_to_source(label, problem, state, &mut self.requested_problem);
                    }
                });
            }
        });
    }

    fn bar(&mut self, ui: &mut Ui, editor: &mut EditorContext) {
        let mut counts = [0; KINDS.len()];
        let content = editor.state.output.log.lines.iter().map(|line| kind_of(&line.message));
        content.chain(editor.state.problems.iter().map(kind_of_problem)).for_each(|kind| counts[kind] += 1);
        for (((name, color), count), muted) in KINDS.into_iter().zip(counts).zip(&mut self.filter.muted) {
            let text = RichText::new(format!("{name} {count}")).small();
            let text = text.color(if *muted || count == 0 { theme::MUTED } else { color });
            let button = Button::new(if *muted { text.strikethrough() } else { text }).frame_when_inactive(!*muted);
            *muted ^= ui.add(button).on_hover_text("Show or hide these").clicked();
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if ui.add(Button::new(RichText::new("Clear").small()).frame_when_inactive(false)).clicked() {
                editor.engine.send(Command::ClearConsole);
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
            let (content, kind, mut tick) = (text_of(line), kind_of(&line.message), Some(line.tick));
            if search.is_empty() || content.to_lowercase().contains(&search) {
                let pieces = content.split('\n').flat_map(|text| wrap_line(text, columns));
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

/// Wraps `text` to at most `columns` characters, breaking at spaces where possible.
fn wrap_line(text: &str, columns: usize) -> impl Iterator<Item = &str> {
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
    let content = match &*line.message {
        Message::Print(print) => {
            let shown = &print[..print.floor_char_boundary(MAX_PRINT_BYTES)];
            let cut = if shown.len() < print.len() { "…" } else { "" };
            shown.lines().map(printable).collect::<Vec<_>>().join("\n") + cut
        }
        Message::Note(note) => printable(note),
        Message::Problem(problem) => problem.to_string(),
    };
    if line.count > 1 { format!("{content}  (×{})", line.count) } else { content }
}

/// An index into [`KINDS`].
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

/// Makes a click on a script or shader problem open its line.
fn link_to_source(
    label: egui::Response,
    problem: &Diagnostic,
    state: &EngineState,
    requested_problem: &mut Option<Diagnostic>,
) {
    let is_in_code = state.document.code.files.iter().any(|file| problem.file.as_ref() == Some(&file.display_path));
    if is_in_code && label.on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_text("Open this line").clicked() {
        *requested_problem = Some(problem.clone());
    }
}

/// Shows an active problem. The brief form moves the folders and the excerpt to a tooltip.
fn problem_card(ui: &mut Ui, problem: &Diagnostic, is_brief: bool) -> egui::Response {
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
