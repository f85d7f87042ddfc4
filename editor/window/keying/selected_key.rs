//! The key that is selected on the timeline or in the Curves panel, and the edits that move or delete it.

use super::TrackId;
use crate::window::context::EditorContext;
use crate::window::engine::Command;
use egui::Ui;
use halyard_runtime::scene::{Edit, Key, KeyValue, Settings};
use std::sync::Arc;

/// Only one key is dragged at a time.
const GESTURE: u64 = u64::MAX - 2;

#[derive(Default)]
pub struct SelectedKey {
    /// Each track with the index of its key. On the timeline, keys at one time are selected together.
    keys: Vec<(TrackId, usize)>,
    is_dragging: bool,
    /// Escape ended a drag, and the button is still down.
    is_cancelled: bool,
    /// A panel of keys had the press of this pass.
    is_claimed: bool,
}

impl SelectedKey {
    pub fn select(&mut self, keys: Vec<(TrackId, usize)>) {
        (self.keys, self.is_claimed) = (keys, true);
    }

    /// Keeps the selection through a press on a control that acts on it.
    pub fn claim_press(&mut self) {
        self.is_claimed = true;
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub fn index_in(&self, track: &TrackId) -> Option<usize> {
        self.keys.iter().find(|(id, _)| id == track).map(|(_, index)| *index)
    }

    /// Call once a pass, after the panels. A press anywhere else clears the selection, so that Delete means the entities
    /// again.
    pub fn end_pass(&mut self, ui: &Ui, editor: &mut EditorContext) {
        let (is_pressed, is_down) = ui.input(|input| (input.pointer.any_pressed(), input.pointer.any_down()));
        if !std::mem::take(&mut self.is_claimed) && is_pressed && !egui::Popup::is_any_open(ui.ctx()) {
            self.keys.clear();
        }
        if self.is_dragging && ui.input(|input| input.key_pressed(egui::Key::Escape)) {
            editor.engine.send(Command::CancelGesture);
            (self.is_dragging, self.is_cancelled) = (false, true);
        }
        if !is_down {
            self.is_cancelled = false;
            if std::mem::take(&mut self.is_dragging) {
                editor.engine.send(Command::EndGesture);
            }
        }
    }

    /// Moves the keys to a tick, or as near as their neighbours allow, and gives them a value if there is one. While the
    /// button is down, it is all one undo step.
    pub fn move_to(&mut self, ui: &Ui, editor: &mut EditorContext, tick: Option<f64>, value: Option<KeyValue>) {
        let mut settings = editor.state.document.scene.settings.clone();
        let (mut earliest, mut latest) = (0.0_f64, f64::from(u32::MAX));
        for (keys, index) in self.found(&mut settings) {
            earliest = earliest.max(keys[..index].last().map_or(0.0, |before| before.tick().floor() + 1.0));
            latest = latest.min(keys.get(index + 1).map_or(latest, |after| after.tick().ceil() - 1.0));
        }
        let tick = tick.filter(|_| earliest <= latest).map(|tick| tick.round().clamp(earliest, latest) as u64);
        for (keys, index) in self.found(&mut settings) {
            let value = value.unwrap_or(keys[index].value);
            keys[index] = tick.map_or(Key { value, ..keys[index] }, |tick| Key::on_tick(tick, value));
        }
        if !self.is_cancelled {
            self.is_dragging |= ui.input(|input| input.pointer.any_down());
            let (edits, gesture) = (vec![Edit::Settings(settings.into())], self.is_dragging.then_some(GESTURE));
            editor.edit_in_gesture("Move key", edits, gesture);
        }
    }

    /// A track goes with its last key.
    pub fn delete(&mut self, editor: &mut EditorContext) {
        let mut settings = editor.state.document.scene.settings.clone();
        self.found(&mut settings).for_each(|(keys, index)| _ = keys.remove(index));
        Arc::make_mut(&mut settings.tracks).retain(|track| !track.keys.is_empty());
        self.keys.clear();
        editor.edit("Delete key", vec![Edit::Settings(settings.into())]);
    }

    /// Those that still exist, since an undo may have removed some.
    fn found<'a>(&self, settings: &'a mut Settings) -> impl Iterator<Item = (&'a mut Vec<Key>, usize)> {
        Arc::make_mut(&mut settings.tracks).iter_mut().filter_map(|track| {
            let index = self.index_in(&TrackId::of(track)).filter(|&index| index < track.keys.len())?;
            Some((&mut track.keys, index))
        })
    }
}
