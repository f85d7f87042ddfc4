//! The rendered scene as an egui texture, drawn again only when it would differ; and questions about what it shows.

use super::desk::Desk;
use super::engine::{Published, SOFTWARE_REPAINT_DELAY};
use super::gliding;
use super::lens::Lens;
use super::viewport::with_parts;
use egui::{Pos2, Rect, TextureId, Ui};
use halyard_runtime::render::{Hit, Layers, Pick, Quality, Renderer, Shot};
use halyard_runtime::{Diagnostic, Gpu};
use std::collections::BTreeSet;
use std::sync::{Arc, mpsc};

/// The share of the viewport's pixels, each way, that is drawn while a software driver is far behind.
const STRUGGLING_DENSITY: f32 = 0.6;

pub struct Picture {
    gpu: Gpu,
    renderer: Renderer,
    texture: Option<TextureId>,
    /// The shot that the texture holds, with the revision and the share of its frame.
    drawn: Option<(Shot, (u64, f32))>,
}

/// What the GPU will find. It queues behind the simulation's work, so another thread waits for it, and asks for a
/// repaint when it comes.
pub struct Answer<T>(mpsc::Receiver<T>);

impl<T: Default + Send + 'static> Answer<T> {
    fn of(ui: &Ui, pick: Option<Pick>, wait: fn(Pick) -> Result<T, Diagnostic>) -> Self {
        let ((sender, receiver), context) = (mpsc::channel(), ui.ctx().clone());
        std::thread::spawn(move || {
            // A failure is the GPU's, which the next paint reports.
            _ = sender.send(pick.and_then(|pick| wait(pick).ok()).unwrap_or_default());
            context.request_repaint();
        });
        Self(receiver)
    }

    /// `None` until it has come, and ever after it has been taken.
    pub fn take(&self) -> Option<T> {
        self.0.try_recv().ok()
    }
}

impl Picture {
    pub fn new(gpu: &Gpu, renderer: Renderer) -> Self {
        Self { gpu: gpu.clone(), renderer, texture: None, drawn: None }
    }

    pub fn adopt(&mut self, renderer: Renderer) {
        self.renderer.adopt(renderer);
        self.drawn = None;
    }

    /// `state` at the moment between two ticks that is due now.
    pub fn present(&mut self, context: &egui::Context, state: Arc<Published>) -> Arc<Published> {
        let delay = if self.gpu.is_software() { SOFTWARE_REPAINT_DELAY } else { Default::default() };
        gliding::present(state, &mut self.renderer.blender, || context.request_repaint_after(delay))
    }

    pub fn update(
        &mut self,
        ui: &Ui,
        textures: &mut egui_wgpu::Renderer,
        (lens, layers): (&Lens, Layers),
        desk: &Desk,
    ) -> TextureId {
        let (device, state) = (&self.gpu.device, desk.state);
        let is_struggling = state.playing && self.gpu.is_software() && state.slowed_to.is_some_and(|share| share < 0.5);
        let density = ui.pixels_per_point() * if is_struggling { STRUGGLING_DENSITY } else { 1.0 };
        let pixels =
            |points: f32| ((points * density).round() as u32).clamp(1, device.limits().max_texture_dimension_2d);
        let moving = state.playing || ui.ctx().dragged_id().is_some() || ui.input(|input| input.is_scrolling());
        let shot = Shot {
            quality: if moving && self.gpu.is_software() { Quality::Draft } else { Quality::Full },
            selection: with_parts(&state.frame.world, desk.selection.members()),
            hidden: with_parts(&state.frame.world, desk.hidden),
            grid: state.frame.world.entities.values().all(|entity| entity.spec.terrain.is_none()),
            layers,
            ..Shot::new(lens.camera, (pixels(lens.rect.width()), pixels(lens.rect.height())))
        };
        let wanted = (shot, (state.revision, state.share));
        if let Some(texture) = self.texture.filter(|_| self.drawn.as_ref() == Some(&wanted)) {
            return texture;
        }
        let view = self.renderer.draw(&state.frame, &wanted.0);
        self.drawn = Some(wanted);
        let filter = if is_struggling { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
        if let Some(texture) = self.texture {
            textures.update_egui_texture_from_wgpu_texture(device, &view, filter, texture);
        }
        *self.texture.get_or_insert_with(|| textures.register_native_texture(device, &view, filter))
    }

    /// Asks what lies under a point. The sky is `None`.
    pub fn pick(&self, ui: &Ui, state: &Published, lens: &Lens, point: Pos2) -> Answer<Option<Hit>> {
        let pick = |(shot, _): &(Shot, _)| self.renderer.pick(&state.frame, shot, pixel_at(shot, lens, point));
        Answer::of(ui, self.drawn.as_ref().map(pick), Pick::wait)
    }

    /// Asks which entities show within a rectangle.
    pub fn pick_within(&self, ui: &Ui, state: &Published, lens: &Lens, rect: Rect) -> Answer<BTreeSet<Arc<str>>> {
        let pick = |(shot, _): &(Shot, _)| {
            let [from, to] = [rect.min, rect.max].map(|point| pixel_at(shot, lens, point));
            self.renderer.pick_within(&state.frame, shot, from, (to.0 - from.0 + 1, to.1 - from.1 + 1))
        };
        Answer::of(ui, self.drawn.as_ref().map(pick), Pick::wait_for_all)
    }
}

fn pixel_at(shot: &Shot, lens: &Lens, point: Pos2) -> (u32, u32) {
    let share = (point - lens.rect.min) / lens.rect.size();
    let along = |share: f32, pixels: u32| ((share * pixels as f32) as u32).min(pixels - 1);
    (along(share.x, shot.size.0), along(share.y, shot.size.1))
}
