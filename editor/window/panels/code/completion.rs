//! The list of completions under the cursor, and the help for the name under the pointer.

use super::cursor_context::{Expected, expected, is_in_word};
use super::editing::{self, TextLayout};
use super::highlight::FONT;
use super::suggestions::{Suggestion, suggestions};
use crate::window::theme;
use egui::{Align2, Area, Button, Event, Frame, Id, Key, Modifiers, Order, Rect, Response, RichText, Ui, vec2};
use halyard_runtime::diagnostic::printable;
use halyard_runtime::physics::World;

const MAX_ROWS: usize = 8;
const WIDTH: f32 = 320.0;
/// The room that the list and its help may need.
const MAX_HEIGHT: f32 = 300.0;

#[derive(Default)]
pub struct Completion {
    list: Option<List>,
    is_requested: bool,
    /// Where the list was last drawn.
    rect: Option<Rect>,
}

struct List {
    /// The bytes at which the name starts, and the cursor stands.
    start: usize,
    cursor: usize,
    is_in_string: bool,
    /// Never empty.
    matches: Vec<Suggestion>,
    chosen: usize,
}

impl Completion {
    pub fn is_open(&self) -> bool {
        self.list.is_some()
    }

    /// Call before the text is shown, while it has the keyboard.
    pub fn take_keys(&mut self, ui: &Ui, id: Id, text: &mut String) {
        self.is_requested = ui.input_mut(|input| input.consume_key(Modifiers::CTRL, Key::Space));
        if self.is_requested {
            ui.input_mut(|input| input.events.retain(|event| !matches!(event, Event::Text(text) if text == " ")));
        }
        // The list does not fit text that is typed in this pass, so such a pass's keys are left to the text.
        let is_typing = ui.input(|input| input.events.iter().any(|event| matches!(event, Event::Text(_))));
        let Some(list) = self.list.as_mut().filter(|_| !is_typing) else { return };
        let pressed = |key| ui.input_mut(|input| input.modifiers.is_none() && input.consume_key(Modifiers::NONE, key));
        let count = list.matches.len();
        list.chosen =
            (list.chosen + count + usize::from(pressed(Key::ArrowDown)) - usize::from(pressed(Key::ArrowUp))) % count;
        let chosen = &list.matches[list.chosen];
        let is_typed = text.get(list.start..list.cursor) == Some(&chosen.name) && chosen.ending.0.is_empty();
        if pressed(Key::Tab) || !is_typed && pressed(Key::Enter) {
            self.accept(ui, id, text);
        } else if pressed(Key::Escape) {
            self.list = None;
        }
    }

    /// Call after the text is shown. Typing opens the list, and moving the cursor closes it.
    pub fn show(&mut self, ui: &Ui, (response, layout): (&Response, &TextLayout), text: &mut String, world: &World) {
        let cursor = editing::selection(ui.ctx(), response.id, text).filter(|it| it.is_empty()).map(|it| it.start);
        let has_typed = response.changed() && ui.input(|it| it.events.iter().any(|it| matches!(it, Event::Text(_))));
        let is_requested = std::mem::take(&mut self.is_requested);
        if is_requested || has_typed || response.changed() && self.is_open() {
            self.list = cursor.and_then(|cursor| List::at(text, cursor, world, is_requested));
        }
        // A click on the list takes the keyboard from the text.
        let is_hovered = self.rect.take().zip(ui.ctx().pointer_interact_pos()).is_some_and(|(it, at)| it.contains(at));
        self.list.take_if(|list| Some(list.cursor) != cursor || !(response.has_focus() || is_hovered));
        let Some(list) = &mut self.list else { return };

        let name = layout.rect_of(text, list.start..list.cursor);
        let (pivot, at) = match name.bottom() + MAX_HEIGHT < ui.ctx().content_rect().bottom() {
            true => (Align2::LEFT_TOP, name.left_bottom() + vec2(-10.0, 2.0)),
            false => (Align2::LEFT_BOTTOM, name.left_top() - vec2(10.0, 2.0)),
        };
        let area = Area::new(Id::unique("completions")).order(Order::Foreground).fade_in(false);
        let shown = area
            .pivot(pivot)
            .fixed_pos(at)
            .show(ui.ctx(), |ui| Frame::popup(ui.style()).inner_margin(4).show(ui, |ui| list.show(ui)).inner);
        self.rect = Some(shown.response.rect);
        if shown.inner {
            self.accept(ui, response.id, text);
            editing::return_focus(ui.ctx(), response.id);
        }
    }

    fn accept(&mut self, ui: &Ui, id: Id, text: &mut String) {
        let Some(List { start, cursor, is_in_string, matches, chosen }) = self.list.take() else { return };
        // The file may have been reloaded since the list was made.
        let (Some(before), Some(after)) = (text.get(..start), text.get(cursor..)) else { return };
        let Suggestion { name, ending, .. } = &matches[chosen];
        let (name, (opening, closing), end) = if is_in_string {
            let rest_of_name = after.find(['"', '\n', ']', ')', ';']).filter(|&at| after[at..].starts_with('"'));
            let quote = if before.ends_with("[\"") && !after.starts_with(']') { "\"]" } else { "\"" };
            let name = name.replace('\\', "\\\\").replace('"', "\\\"");
            (name, (if rest_of_name.is_some() { "" } else { quote }, ""), cursor + rest_of_name.unwrap_or(0))
        } else {
            let rest = after.trim_start_matches(is_in_word);
            let ending = if rest.starts_with('(') { ("", "") } else { (ending.0.as_str(), ending.1) };
            (name.clone(), ending, text.len() - rest.len())
        };
        let cursor = start + name.len() + opening.len();
        let new = format!("{before}{name}{opening}{closing}{}", &text[end..]);
        editing::replace(ui.ctx(), id, text, new, cursor..cursor);
    }
}

impl List {
    fn at(text: &str, cursor: usize, world: &World, is_requested: bool) -> Option<Self> {
        let (start, expected) = expected(&text[..cursor], world)?;
        let typed = text[start..cursor].to_lowercase();
        let opens_unasked = match expected {
            Expected::Name => !typed.is_empty(),
            Expected::Entity { is_certain } => is_certain,
            Expected::Hook | Expected::Member(_) | Expected::Param => true,
        };
        if !opens_unasked && !is_requested {
            return None;
        }
        // The whole name, then its start, then the start of a later word in it.
        let rank = |name: &str| {
            let name = name.to_lowercase();
            let starts_word = name.split(['_', ' ', '/']).any(|word| word.starts_with(&typed));
            [name == typed, name.starts_with(&typed), starts_word].into_iter().position(|is_so| is_so)
        };
        // Without what is being typed, which would otherwise suggest itself.
        let mut matches = suggestions(&expected, &[&text[..start], &text[cursor..]].concat(), world);
        matches.retain(|suggestion| rank(&suggestion.name).is_some());
        matches.sort_by_cached_key(|suggestion| rank(&suggestion.name));
        let is_in_string = matches!(expected, Expected::Entity { .. } | Expected::Param);
        (!matches.is_empty()).then_some(Self { start, cursor, is_in_string, matches, chosen: 0 })
    }

    /// Returns whether a row was clicked.
    fn show(&mut self, ui: &mut Ui) -> bool {
        ui.set_width(WIDTH);
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().button_padding = vec2(6.0, 1.0);
        let (first, mut is_clicked) = ((self.chosen + 1).saturating_sub(MAX_ROWS), false);
        for (index, suggestion) in self.matches.iter().enumerate().skip(first).take(MAX_ROWS) {
            let row = Button::selectable(index == self.chosen, RichText::new(printable(&suggestion.name)).font(FONT));
            let row = row.right_text(RichText::new(suggestion.kind).small().color(theme::MUTED)).truncate();
            if ui.add(row.min_size(vec2(WIDTH, 18.0))).clicked() {
                (self.chosen, is_clicked) = (index, true);
            }
        }
        Frame::new().inner_margin(egui::Margin::symmetric(6, 2)).show(ui, |ui| {
            if self.matches.len() > first + MAX_ROWS {
                ui.label(RichText::new(format!("and {} more", self.matches.len() - first - MAX_ROWS)).small().weak());
            }
            if self.matches[self.chosen].has_help() {
                ui.separator();
                self.matches[self.chosen].show_help(ui);
            }
        });
        is_clicked
    }
}

/// Gives the text's `response` a tooltip, if the pointer is on a name that has help.
pub fn hover_help(response: &Response, layout: &TextLayout, text: &str, world: &World) -> Option<()> {
    let pointer = response.hover_pos()?;
    let at = layout.byte_at(text, pointer);
    let (start, expected) = expected(&text[..at], world)?;
    let is_in_string = matches!(expected, Expected::Entity { .. } | Expected::Param);
    let length = text[at..].find(|letter| if is_in_string { letter == '"' } else { !is_in_word(letter) });
    let name = start..length.map_or(text.len(), |length| at + length);
    layout.rect_of(text, name.clone()).contains(pointer).then_some(())?;
    let found =
        suggestions(&expected, text, world).into_iter().find(|it| it.name == text[name.clone()] && it.has_help())?;
    response.clone().on_hover_ui_at_pointer(|ui| {
        ui.set_max_width(400.0);
        found.show_help(ui);
    });
    Some(())
}
