//! Sends unsaved text to the engine for its recovery files, and loads the text that it restores from them.

use super::Code;
use super::buffer::Buffer;
use crate::window::engine::{Command, EngineHandle, EngineState};
use halyard_runtime::project::{CodeFile, CodeOrigin};
use std::sync::Arc;

impl Code {
    /// Call at the end of every pass.
    pub fn back_up(&mut self, engine: &mut EngineHandle) {
        let unsaved: Vec<_> = self.buffers.iter().filter_map(Buffer::unsaved).collect();
        if unsaved != self.backed_up {
            engine.send(Command::BackUpCode(unsaved.clone()));
            self.backed_up = unsaved;
        }
    }

    /// Call after [`Self::sync`]. Returns whether there is restored text to show.
    pub fn restore(&mut self, state: &EngineState) -> bool {
        if Arc::ptr_eq(&self.restored, &state.recovery.restored_code) {
            return false;
        }
        self.restored = state.recovery.restored_code.clone();
        for unsaved in self.restored.iter() {
            let (display_path, name) = (unsaved.path.display().to_string(), unsaved.name.clone());
            let file = CodeFile { display_path, name, origin: CodeOrigin::Disk(unsaved.path.clone()) };
            let buffer = match self.buffers.iter().position(|buffer| buffer.is_of(&file)) {
                Some(index) => &mut self.buffers[index],
                // The scene no longer uses the file, or did not open.
                None => self.buffers.push_mut(Buffer::open(file)),
            };
            buffer.restore(unsaved);
            self.chosen.clone_from(&buffer.file.display_path);
        }
        !self.restored.is_empty()
    }
}
