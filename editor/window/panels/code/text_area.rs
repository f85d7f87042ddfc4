//! The text area, with line numbers and problem markers. Lines never wrap, so each row is one line.

use super::buffer::Buffer;
use super::completion::{Completion, hover_help};
use super::editing::{self, TextLayout};
use super::find::Find;
use super::highlight::{FONT, highlighted};
use crate::window::theme;
use egui::{
    Align, Align2, Color32, EventFilter, Frame, Id, Key, Margin, Rect, Response, ScrollArea, TextBuffer, TextEdit, Ui,
    pos2,
};
use halyard_runtime::Diagnostic;
use halyard_runtime::diagnostic::printable;
use halyard_runtime::physics::World;

const INDENT: &str = "    ";

pub fn id_of(shown: &str) -> Id {
    Id::unique(("code", shown))
}

pub fn color_of(problem: &Diagnostic) -> Color32 {
    if problem.is_error() { theme::ERROR } else { theme::WARNING }
}

#[derive(Default)]
pub struct TextArea {
    pub find: Find,
    completion: Completion,
}

impl TextArea {
    /// `cursor_target` is a line and a column to move the cursor to, both counted from 1.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        buffer: &mut Buffer,
        problems: &[&Diagnostic],
        cursor_target: Option<(usize, usize)>,
        world: &World,
    ) {
        let (id, is_shader) = (id_of(&buffer.file.display_path), buffer.file.name.ends_with(".wgsl"));
        let can_edit = buffer.path().is_some();
        editing::take_returned_focus(ui.ctx(), id);
        self.find.show(ui, id, &mut buffer.text, can_edit);
        if ui.memory(|memory| memory.has_focus(id)) {
            self.completion.take_keys(ui, id, &mut buffer.text);
            indent_typing(ui, id, &buffer.text);
        }
        let area_rect = ui.available_rect_before_wrap();
        let digits = (buffer.text.lines().count() + 1).to_string().len().max(2);
        let gutter = Rect::from_min_size(area_rect.min, egui::vec2(14.0 + 7.6 * digits as f32, area_rect.height()));
        let text_rect = area_rect.with_min_x(gutter.right());
        ui.painter().rect_filled(area_rect, 4, theme::BACKDROP);

        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _: f32| {
            let job = highlighted(ui.ctx(), text.as_str(), is_shader);
            ui.fonts_mut(|fonts| fonts.layout_job(job))
        };
        let mut inner = ui.new_child(egui::UiBuilder::new().max_rect(text_rect));
        // The bars stay in sight, or a long line would look cut off.
        let scroll = &mut inner.spacing_mut().scroll;
        (scroll.floating_width, scroll.dormant_handle_opacity, scroll.dormant_background_opacity) = (6.0, 0.5, 0.3);
        let area = ScrollArea::both().id_salt(&buffer.file.display_path).auto_shrink(false).min_scrolled_height(0.0);
        let shown = area.show(&mut inner, |ui| {
            let mut fixed;
            let text: &mut dyn TextBuffer = if can_edit {
                &mut buffer.text
            } else {
                fixed = buffer.text.as_str();
                &mut fixed
            };
            let edit = TextEdit::multiline(text).id(id).code_editor().frame(Frame::new().inner_margin(Margin::same(4)));
            let output = edit.desired_width(f32::INFINITY).min_size(text_rect.size()).layouter(&mut layouter).show(ui);
            ui.ctx().accesskit_node_builder(id, |node| node.set_label("Code text"));
            let (layout, text) = (TextLayout { galley: output.galley, origin: output.galley_pos }, &buffer.text);
            if let Some((line, column)) = cursor_target {
                let mut lines = text.split('\n');
                let before: usize = lines.by_ref().take(line.saturating_sub(1)).map(|line| line.len() + 1).sum();
                let letters = lines.next().unwrap_or_default().chars().take(column.saturating_sub(1));
                let at = before + letters.map(char::len_utf8).sum::<usize>();
                editing::select(ui.ctx(), id, text, at..at);
                ui.memory_mut(|memory| memory.request_focus(id));
                ui.scroll_to_rect(layout.rect_of(text, at..at).with_min_x(layout.origin.x - 4.0), None::<Align>);
            }
            self.find.paint(ui, ui.painter(), &layout, text);
            (Response::clone(&output.response), layout)
        });
        let (response, layout) = shown.inner;
        paint_gutter(ui, id, (area_rect, gutter), &layout, problems);
        if !is_shader && can_edit {
            self.completion.show(ui, (&response, &layout), &mut buffer.text, world);
        }
        if self.completion.is_open() {
            // Escape closes the list, and must leave the keyboard with the text.
            let filter = EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(id, filter));
        } else if !is_shader {
            hover_help(&response, &layout, &buffer.text, world);
        }
        ui.advance_cursor_after_rect(area_rect);
    }
}

/// Line numbers, and a band across each line that has a problem.
fn paint_gutter(ui: &Ui, id: Id, (area_rect, gutter): (Rect, Rect), layout: &TextLayout, problems: &[&Diagnostic]) {
    let TextLayout { galley, origin } = layout;
    let painter = ui.painter_at(area_rect);
    for (index, row) in galley.rows.iter().enumerate() {
        let rect = row.rect().translate(origin.to_vec2());
        if !area_rect.y_range().intersects(rect.y_range()) {
            continue;
        }
        let is_here = |problem: &&&Diagnostic| line_of(problem, galley.text()) == Some(index + 1);
        let problem = problems.iter().filter(is_here).max_by_key(|problem| problem.is_error());
        let color = problem.map_or(theme::MUTED.gamma_multiply(0.6), |problem| color_of(problem));
        painter.text(pos2(gutter.right() - 6.0, rect.top()), Align2::RIGHT_TOP, index + 1, FONT, color);
        if let Some(problem) = problem {
            let band = Rect::from_x_y_ranges(area_rect.x_range(), rect.y_range());
            painter.rect_filled(band, 0, color.gamma_multiply(0.14));
            painter.rect_filled(band.with_max_x(area_rect.left() + 3.0), 0, color);
            let number = ui.interact(band.with_max_x(gutter.right()), id.with(index), egui::Sense::hover());
            number.on_hover_text(format!("{}\n{}", printable(&problem.cause), printable(&problem.remedy)));
        }
    }
}

/// Problems refer to the saved text, so a marker finds its line by content, and disappears when that line is edited.
pub fn line_of(problem: &Diagnostic, text: &str) -> Option<usize> {
    let at = problem.location.as_ref()?;
    let same = text.split('\n').zip(1_usize..).filter(|(line, _)| *line == at.excerpt);
    same.map(|(_, number)| number).min_by_key(|number| number.abs_diff(at.line))
}

/// Makes Tab type spaces, and Enter keep the indent.
fn indent_typing(ui: &Ui, id: Id, text: &str) {
    let Some(range) = TextEdit::load_state(ui.ctx(), id).and_then(|state| state.cursor.char_range()) else { return };
    let before: String = text.chars().take(range.sorted_cursors()[0].index.into()).collect();
    let line = before.rsplit('\n').next().unwrap_or_default();
    let deeper = if line.ends_with(['{', '(', '[']) { INDENT } else { "" };
    let indent = format!("{}{deeper}", &line[..line.len() - line.trim_start().len()]);
    ui.input_mut(|input| {
        for event in std::mem::take(&mut input.events) {
            let key = match event {
                egui::Event::Key { key, pressed: true, modifiers, .. } if modifiers.is_none() => Some(key),
                _ => None,
            };
            input.events.push(if key == Some(Key::Tab) { egui::Event::Text(INDENT.into()) } else { event });
            if key == Some(Key::Enter) && !indent.is_empty() {
                input.events.push(egui::Event::Text(indent.clone()));
            }
        }
    });
}
