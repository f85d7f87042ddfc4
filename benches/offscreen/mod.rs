//! The whole editor at 1600 × 1000 with no window, so that it can be timed on a machine with no display.
//! The scene is drawn and the panels are tessellated. Nothing is presented.

use halyard_editor::window::editor::Editor;
use halyard_editor::window::engine::{Command, EngineHandle};
use halyard_editor::window::preferences::Preferences;
use halyard_editor::window::{Opened, theme};
use halyard_runtime::{Diagnostic, Gpu, Project};

pub struct Offscreen {
    pub editor: Editor,
    context: egui::Context,
    textures: egui_wgpu::Renderer,
}

impl Offscreen {
    /// It starts playing.
    pub fn open(gpu: &Gpu, project: Project) -> Result<Self, Diagnostic> {
        let context = egui::Context::default();
        theme::install(&context);
        let textures = egui_wgpu::Renderer::new(&gpu.device, wgpu::TextureFormat::Rgba8Unorm, Default::default());
        let (mut engine, renderer) = EngineHandle::start(gpu, Opened::Project(project), &context)?;
        engine.send(Command::TogglePlaying);
        Ok(Self { editor: Editor::new(gpu, engine, renderer, &Preferences::default()), context, textures })
    }

    /// Does not wait for the GPU.
    pub fn pass(&mut self, events: Vec<egui::Event>) {
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(1600.0, 1000.0)));
        let input = egui::RawInput { screen_rect, events, ..Default::default() };
        let mut output = self.context.run_ui(input, |ui| self.editor.show(ui, &mut self.textures));
        output.textures_delta.clear();
        std::hint::black_box(self.context.tessellate(output.shapes, output.pixels_per_point));
    }
}
