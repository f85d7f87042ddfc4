//! The rendered scene as an egui texture, drawn again only when it would differ; and clicks on it.

use super::engine::Published;
use super::lens::Lens;
use egui::{Pos2, TextureId, Ui};
use halyard_runtime::Gpu;
use halyard_runtime::render::{Quality, Renderer, Shot};
use std::sync::{Arc, mpsc};

pub struct Picture {
    gpu: Gpu,
    renderer: Renderer,
    texture: Option<TextureId>,
    /// The shot and the revision of the frame that the texture holds.
    drawn: Option<(Shot, u64)>,
    pick: Option<mpsc::Receiver<Option<Arc<str>>>>,
}

impl Picture {
    pub fn new(gpu: &Gpu, renderer: Renderer) -> Self {
        Self { gpu: gpu.clone(), renderer, texture: None, drawn: None, pick: None }
    }

    pub fn adopt(&mut self, renderer: Renderer) {
        (self.renderer, self.drawn) = (renderer, None);
    }

    pub fn update(
        &mut self,
        ui: &Ui,
        textures: &mut egui_wgpu::Renderer,
        state: &Published,
        lens: &Lens,
        selection: &Option<Arc<str>>,
    ) -> TextureId {
        let device = &self.gpu.device;
        let pixels = |points: f32| {
            ((points * ui.pixels_per_point()).round() as u32).clamp(1, device.limits().max_texture_dimension_2d)
        };
        let moving = state.playing || ui.ctx().dragged_id().is_some() || ui.input(|input| input.is_scrolling());
        let shot = Shot {
            quality: if moving && self.gpu.is_software() { Quality::Draft } else { Quality::Full },
            selection: selection.iter().cloned().collect(),
            ..Shot::new(lens.camera, (pixels(lens.rect.width()), pixels(lens.rect.height())))
        };
        let wanted = (shot, state.revision);
        if let Some(texture) = self.texture.filter(|_| self.drawn.as_ref() == Some(&wanted)) {
            return texture;
        }
        let view = self.renderer.draw(&state.frame, &wanted.0);
        self.drawn = Some(wanted);
        let filter = wgpu::FilterMode::Nearest;
        if let Some(texture) = self.texture {
            textures.update_egui_texture_from_wgpu_texture(device, &view, filter, texture);
        }
        *self.texture.get_or_insert_with(|| textures.register_native_texture(device, &view, filter))
    }

    /// Asks what lies under a point. The answer queues behind the simulation's work, so another thread waits for it.
    pub fn pick(&mut self, ui: &Ui, state: &Published, lens: &Lens, point: Pos2) {
        let Some((shot, _)) = &self.drawn else { return };
        let share = (point - lens.rect.min) / lens.rect.size();
        let pixel = ((share.x * shot.size.0 as f32) as u32, (share.y * shot.size.1 as f32) as u32);
        let pick = self.renderer.pick(&state.frame, shot, pixel);
        let (sender, receiver) = mpsc::channel();
        self.pick = Some(receiver);
        let context = ui.ctx().clone();
        std::thread::spawn(move || {
            // A failure is the GPU's, which the next paint reports.
            _ = pick.wait().map(|picked| sender.send(picked.map(|hit| hit.entity)));
            context.request_repaint();
        });
    }

    /// The answer to the last pick, once.
    pub fn picked(&mut self) -> Option<Option<Arc<str>>> {
        self.pick.as_ref()?.try_recv().ok()
    }
}
