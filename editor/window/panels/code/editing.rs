//! Reads and changes the text area's text and selection from outside it. Places are in bytes; egui's are in characters.

use egui::text::{CCursor, CCursorRange};
use egui::{Context, Galley, Id, Pos2, Rect, TextEdit};
use std::ops::Range;
use std::sync::Arc;

/// Where the text was drawn.
pub struct TextLayout {
    pub galley: Arc<Galley>,
    pub origin: Pos2,
}

impl TextLayout {
    /// `bytes` are on one line.
    pub fn rect_of(&self, text: &str, bytes: Range<usize>) -> Rect {
        let [start, end] = [bytes.start, bytes.end].map(|byte| self.galley.pos_from_cursor(cursor_at(text, byte)));
        start.union(end).translate(self.origin.to_vec2())
    }

    pub fn byte_at(&self, text: &str, point: Pos2) -> usize {
        byte_of(text, self.galley.cursor_from_pos(point - self.origin))
    }
}

fn cursor_at(text: &str, byte: usize) -> CCursor {
    CCursor::new(text[..text.floor_char_boundary(byte)].chars().count())
}

fn byte_of(text: &str, cursor: CCursor) -> usize {
    text.char_indices().nth(cursor.index.into()).map_or(text.len(), |(byte, _)| byte)
}

pub fn selection(context: &Context, id: Id, text: &str) -> Option<Range<usize>> {
    let range = TextEdit::load_state(context, id)?.cursor.char_range()?;
    let [start, end] = range.sorted_cursors().map(|cursor| byte_of(text, cursor));
    Some(start..end)
}

pub fn select(context: &Context, id: Id, text: &str, bytes: Range<usize>) {
    let mut state = TextEdit::load_state(context, id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(cursor_at(text, bytes.start), cursor_at(text, bytes.end))));
    state.store(context, id);
}

/// Replaces the text as one step of the text area's undo.
pub fn replace(context: &Context, id: Id, text: &mut String, new: String, selected: Range<usize>) {
    let mut state = TextEdit::load_state(context, id).unwrap_or_default();
    let mut undoer = state.undoer();
    undoer.add_undo(&(state.cursor.char_range().unwrap_or_default(), std::mem::replace(text, new)));
    state.set_undoer(undoer);
    state.store(context, id);
    select(context, id, text, selected);
}

/// Gives the text area the keyboard once the click that took it away is over. See [`take_returned_focus`].
pub fn return_focus(context: &Context, id: Id) {
    context.data_mut(|data| data.insert_temp(id.with("returning"), true));
    context.request_repaint();
}

/// Call in every pass, before anything that may call [`return_focus`].
pub fn take_returned_focus(context: &Context, id: Id) {
    if context.data_mut(|data| data.remove_temp::<bool>(id.with("returning"))).is_some() {
        context.memory_mut(|memory| memory.request_focus(id));
    }
}
