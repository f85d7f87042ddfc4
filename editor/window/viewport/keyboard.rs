//! Passes to scripts the keys that the editor has no use for. Every key that it sends down it also sends up.

use crate::window::desk::Desk;
use crate::window::engine::Change;
use egui::{Event, Key, Ui};
use halyard_runtime::script::key_named;
use halyard_runtime::simulation::Input;

#[derive(Default)]
pub struct Keyboard {
    held: Vec<Key>,
    /// A text field had the keys in the last pass. The Enter that ends typing has already taken its focus away.
    was_taken: bool,
}

impl Keyboard {
    /// Shortcuts have been taken out of the input by now.
    pub fn forward(&mut self, ui: &Ui, desk: &mut Desk) {
        let is_taken = ui.memory(|memory| memory.top_modal_layer().is_some())
            || ui.ctx().text_edit_focused()
            || egui::Popup::is_any_open(ui.ctx());
        let is_free = !std::mem::replace(&mut self.was_taken, is_taken) && !is_taken;
        let is_listening = desk.state.playing && desk.can_edit() && !desk.state.document.settings.scripts.is_empty();
        let mut send = |key: Key, is_down| {
            desk.link.change(Change::Input(Input::Key { key: key.name().into(), is_down }));
        };
        ui.input(|input| {
            // Letters fly the camera while the right button is down.
            let is_open = is_listening && is_free && !input.pointer.secondary_down();
            for event in input.events.iter().filter(|_| is_open) {
                if let &Event::Key { key, pressed: true, repeat: false, modifiers, .. } = event
                    && !(modifiers.command || modifiers.ctrl || modifiers.alt)
                    && key_named(key.name()).is_some()
                {
                    send(key, true);
                    self.held.push(key);
                }
            }
            let is_up = |key: &mut Key| !(input.focused && input.key_down(*key));
            self.held.extract_if(.., is_up).for_each(|key| send(key, false));
        });
    }
}
