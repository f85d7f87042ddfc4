//! The bar that finds and replaces plain text in the visible file.

use super::editing::{self, TextLayout};
use crate::window::theme;
use egui::{Align, Button, Context, Id, Key, Layout, Modifiers, Painter, Response, RichText, TextEdit, Ui};
use std::ops::Range;

/// Right of both fields.
const BUTTONS_WIDTH: f32 = 216.0;

#[derive(Default)]
pub struct Find {
    is_open: bool,
    wanted: String,
    replacement: String,
    matches_case: bool,
    /// In bytes. Empty while the bar is closed.
    matches: Vec<Range<usize>>,
    /// The match that the text's cursor is at the end of.
    current: Option<usize>,
    /// The byte from which a changed search starts.
    anchor: usize,
    /// The text should scroll to the current match.
    has_moved: bool,
}

fn field_id(label: &str) -> Id {
    Id::unique(("code find", label))
}

impl Find {
    pub fn has_focus(context: &Context) -> bool {
        context.memory(|memory| ["Find text", "Replace with"].iter().any(|label| memory.has_focus(field_id(label))))
    }

    /// Looks for what is selected in the text area `id`, if that is within one line.
    pub fn open(&mut self, context: &Context, id: Id, text: &str) {
        let selected = editing::selection(context, id, text).unwrap_or(0..0);
        if !selected.is_empty() && !text[selected.clone()].contains('\n') {
            self.wanted = text[selected.clone()].into();
        }
        (self.is_open, self.anchor) = (true, selected.start);
        editing::select(context, field_id("Find text"), &self.wanted, 0..self.wanted.len());
        context.memory_mut(|memory| memory.request_focus(field_id("Find text")));
    }

    pub fn show(&mut self, ui: &mut Ui, id: Id, text: &mut String, can_edit: bool) {
        if !self.is_open {
            return self.matches.clear();
        }
        let context = &ui.ctx().clone();
        let (is_entered, is_escaped, is_backward) =
            ui.input(|input| (input.key_pressed(Key::Enter), input.key_pressed(Key::Escape), input.modifiers.shift));
        ui.horizontal(|ui| {
            let field = field(ui, &mut self.wanted, "Find text");
            let case = ui.selectable_label(self.matches_case, "Aa").on_hover_text("Match case").clicked();
            self.matches_case ^= case;
            let selected = self.search(context, id, text);
            let has_matches = !self.matches.is_empty();
            let mut button = |symbol: &str, label: &str, help: &str| {
                let button = ui.add_enabled(has_matches, Button::new(symbol));
                context.accesskit_node_builder(button.id, |node| node.set_label(label));
                button.on_hover_text(format!("{label} ({help})")).clicked()
            };
            let (previous, next) = (button("⏶", "Previous match", "Shift+Enter"), button("⏷", "Next match", "Enter"));
            let is_entered = is_entered && field.has_focus();
            if previous || is_entered && is_backward {
                let before = self.matches.iter().rposition(|found| found.start < selected.start);
                self.go_to(context, id, text, before.or(self.matches.len().checked_sub(1)));
            } else if next || is_entered {
                self.go_to_first_from(context, id, text, selected.end);
            } else if field.changed() || case {
                self.go_to_first_from(context, id, text, self.anchor);
            }
            ui.label(match (self.current, self.matches.len()) {
                (_, 0) if self.wanted.is_empty() => RichText::new(""),
                (_, 0) => RichText::new("None").color(theme::WARNING),
                (Some(index), count) => RichText::new(format!("{} of {count}", index + 1)).weak(),
                (None, count) => RichText::new(format!("{count} found")).weak(),
            });
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let close = ui.add(Button::new("×").frame_when_inactive(false));
                context.accesskit_node_builder(close.id, |node| node.set_label("Close the search"));
                self.is_open &= !(close.clicked() || is_escaped && field.lost_focus());
            });
        });
        if can_edit {
            ui.horizontal(|ui| {
                let field = field(ui, &mut self.replacement, "Replace with");
                self.is_open &= !(is_escaped && field.lost_focus());
                let mut button = |label| ui.add_enabled(!self.matches.is_empty(), Button::new(label)).clicked();
                let (one, all) = (button("Replace") || is_entered && field.has_focus(), button("Replace All"));
                if one || all {
                    self.replace(context, id, text, all);
                }
            });
        }
        if !self.is_open {
            editing::return_focus(context, id);
        }
    }

    /// Finds the matches again, and returns the text's selection.
    fn search(&mut self, context: &Context, id: Id, text: &str) -> Range<usize> {
        // Folding only ASCII keeps every byte in its place.
        let fold = |text: &str| if self.matches_case { text.to_owned() } else { text.to_ascii_lowercase() };
        let (folded, wanted) = (fold(text), fold(&self.wanted));
        let found = folded.match_indices(&wanted).filter(|_| !wanted.is_empty());
        self.matches = found.map(|(start, _)| start..start + wanted.len()).collect();
        let selected = editing::selection(context, id, text).unwrap_or(0..0);
        // Without the keyboard, egui shrinks a selection to its end.
        self.current = self.matches.iter().position(|found| found.end == selected.end);
        self.current.map_or(selected, |index| self.matches[index].clone())
    }

    /// Wraps round at the end.
    fn go_to_first_from(&mut self, context: &Context, id: Id, text: &str, byte: usize) {
        self.go_to(context, id, text, self.matches.iter().position(|found| found.start >= byte).or(Some(0)));
    }

    fn go_to(&mut self, context: &Context, id: Id, text: &str, index: Option<usize>) {
        if let Some(found) = index.and_then(|index| self.matches.get(index)) {
            editing::select(context, id, text, found.clone());
            (self.current, self.anchor, self.has_moved) = (index, found.start, true);
        }
    }

    /// Replacing one match selects the next. With none selected, it only does that.
    fn replace(&mut self, context: &Context, id: Id, text: &mut String, is_all: bool) {
        let replaced =
            if is_all { &self.matches[..] } else { self.current.map_or(&[][..], |at| &self.matches[at..=at]) };
        if !replaced.is_empty() {
            let (mut new, mut end) = (String::new(), 0);
            for found in replaced {
                new.extend([&text[end..found.start], &self.replacement]);
                end = found.end;
            }
            let cursor = new.len();
            new += &text[end..];
            editing::replace(context, id, text, new, cursor..cursor);
        }
        let cursor = editing::selection(context, id, text).map_or(0, |selected| selected.end);
        self.search(context, id, text);
        if is_all {
            // So that Ctrl+Z undoes this, and not an edit of the scene.
            editing::return_focus(context, id);
        } else {
            self.go_to_first_from(context, id, text, cursor);
        }
    }

    /// Highlights the matches in sight. Call inside the text's scroll area, which it scrolls to a new match.
    pub fn paint(&mut self, ui: &Ui, painter: &Painter, layout: &TextLayout, text: &str) {
        let clip = painter.clip_rect();
        let [top, bottom] = [clip.left_top(), clip.right_bottom()].map(|corner| layout.byte_at(text, corner));
        for (index, found) in self.matches.iter().enumerate().filter(|(_, it)| it.end >= top && it.start <= bottom) {
            let opacity = if Some(index) == self.current { 0.4 } else { 0.16 };
            painter.rect_filled(layout.rect_of(text, found.clone()), 2, theme::ACCENT.gamma_multiply(opacity));
        }
        let current = self.current.and_then(|index| self.matches.get(index));
        if let Some(found) = current.filter(|_| std::mem::take(&mut self.has_moved)) {
            ui.scroll_to_rect(layout.rect_of(text, found.clone()).expand(30.0), None);
        }
    }
}

fn field(ui: &mut Ui, text: &mut String, label: &str) -> Response {
    let width = (ui.available_width() - BUTTONS_WIDTH).max(60.0);
    let field = TextEdit::singleline(text).id(field_id(label)).hint_text(label).return_key(None);
    let field = ui.add(field.desired_width(width));
    ui.ctx().accesskit_node_builder(field.id, |node| node.set_label(label));
    field
}

/// Takes Ctrl+F and Ctrl+H from the input.
pub fn is_requested(ui: &Ui) -> bool {
    ui.input_mut(|input| [Key::F, Key::H].into_iter().any(|key| input.consume_key(Modifiers::COMMAND, key)))
}
