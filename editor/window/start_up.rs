//! Starts the engine on a thread of its own, and tells of the wait. A driver with an empty cache takes many seconds to
//! build the shaders.

use super::engine::EngineHandle;
use super::panels::paint_sign;
use super::{Opened, theme};
use egui::{Align2, Context, FontId, Ui};
use halyard_runtime::render::Renderer;
use halyard_runtime::{Diagnostic, Gpu};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use winit::event::WindowEvent;

/// A quicker start shows nothing.
const MIN_SIGNED_WAIT: Duration = Duration::from_millis(700);
const POLL_INTERVAL: Duration = Duration::from_millis(20);
const EXPLANATION: &str = "Building shaders and textures. The first start on a GPU is the slowest.";

type Started = Result<(EngineHandle, Renderer), Diagnostic>;

pub struct StartUp {
    thread: JoinHandle<Started>,
    began: Instant,
    /// Kept for the editor.
    pub input: Vec<WindowEvent>,
}

impl StartUp {
    pub fn begin(gpu: &Gpu, opened: Opened, context: &Context) -> Result<Self, Diagnostic> {
        let (gpu, context) = (gpu.clone(), context.clone());
        let builder = halyard_runtime::script::large_stack_thread("start-up");
        let thread = builder.spawn(move || EngineHandle::start(&gpu, opened, &context)).map_err(|error| {
            Diagnostic::error(format!("cannot start a thread to open the scene: {error}"), "close some programs")
        })?;
        Ok(Self { thread, began: Instant::now(), input: Vec::new() })
    }

    pub fn is_done(&self) -> bool {
        self.thread.is_finished()
    }

    /// When to ask [`Self::is_done`] again.
    pub fn next_poll(&self) -> Instant {
        Instant::now() + POLL_INTERVAL
    }

    /// Waits for the engine.
    pub fn finish(self) -> Started {
        self.thread.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause))
    }

    pub fn show(&self, ui: &Ui) {
        let (area, waited) = (ui.ctx().content_rect(), self.began.elapsed());
        ui.painter().rect_filled(area, 0, theme::BACKDROP);
        if waited < MIN_SIGNED_WAIT {
            return ui.ctx().request_repaint_after(MIN_SIGNED_WAIT - waited);
        }
        paint_sign(ui.ctx(), format!("Opening… {} s", waited.as_secs().max(1)), area.center() - egui::vec2(0.0, 36.0));
        ui.painter().text(area.center(), Align2::CENTER_TOP, EXPLANATION, FontId::proportional(14.0), theme::MUTED);
    }
}
