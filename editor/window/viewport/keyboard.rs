//! Forwards to scripts the keys that the editor does not use. Every key press that it sends is followed by a release.

use crate::window::context::EditorContext;
use crate::window::engine::Change;
use egui::{Event, Key, Ui};
use halyard_runtime::script::key_named;
use halyard_runtime::simulation::Input;

#[derive(Default)]
pub struct Keyboard {
    held: Vec<Key>,
    /// A text field had the keyboard in the last pass. The Enter that ends typing has already removed its focus.
    was_taken: bool,
}

impl Keyboard {
    /// Call after shortcuts have been removed from the input.
    pub fn forward(&mut self, ui: &Ui, editor: &mut EditorContext) {
        let is_taken = ui.memory(|memory| memory.top_modal_layer().is_some())
            || ui.ctx().text_edit_focused()
            || egui::Popup::is_any_open(ui.ctx());
        let is_free = !std::mem::replace(&mut self.was_taken, is_taken) && !is_taken;
        let is_listening = editor.state.transport.playing
            && editor.can_edit()
            && !editor.state.document.scene.settings.scripts.is_empty();
        let mut send = |key: Key, is_down| {
            editor.engine.change(Change::Input(Input::Key { key: key.name().into(), is_down }));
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
