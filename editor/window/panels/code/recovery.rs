//! Sends unsaved text to the engine for its recovery files, and takes up the text that it restores from them.

use super::Code;
use super::buffer::Buffer;
use crate::window::engine::{Command, Link, Published};
use halyard_runtime::project::{CodeFile, Home};
use std::sync::Arc;

impl Code {
    /// To be called at the end of every pass.
    pub fn back_up(&mut self, link: &mut Link) {
        let unsaved: Vec<_> = self.buffers.iter().filter_map(Buffer::unsaved).collect();
        if unsaved != self.backed_up {
            link.send(Command::KeepCode(unsaved.clone()));
            self.backed_up = unsaved;
        }
    }

    /// To be called after [`Self::follow`]. Returns whether there is restored text to show.
    pub fn restore(&mut self, state: &Published) -> bool {
        if Arc::ptr_eq(&self.restored, &state.restored_code) {
            return false;
        }
        self.restored = state.restored_code.clone();
        for unsaved in self.restored.iter() {
            let (shown, name) = (unsaved.path.display().to_string(), unsaved.name.clone());
            let file = CodeFile { shown, name, home: Home::Disk(unsaved.path.clone()) };
            let buffer = match self.buffers.iter().position(|buffer| buffer.is_of(&file)) {
                Some(index) => &mut self.buffers[index],
                // The scene no longer uses the file, or did not open.
                None => self.buffers.push_mut(Buffer::open(file)),
            };
            buffer.restore(unsaved);
            self.chosen.clone_from(&buffer.file.shown);
        }
        !self.restored.is_empty()
    }
}
