//! The rendered scene as an egui texture, redrawn only when it would change, and GPU picking against it.

use super::context::EditorContext;
use super::engine::{EngineState, SOFTWARE_REPAINT_DELAY};
use super::interpolation;
use super::projection::Projection;
use super::viewport::with_parts;
use egui::{Pos2, Rect, TextureId, Ui};
use halyard_runtime::render::{DrawOptions, HeatMap, Hit, OverlayFlags, Pick, Quality, Renderer};
use halyard_runtime::{Diagnostic, Gpu};
use std::collections::BTreeSet;
use std::sync::{Arc, mpsc};

/// The resolution scale used while a software driver is far behind real time.
const OVERLOAD_RESOLUTION_SCALE: f32 = 0.6;

pub struct SceneTexture {
    /// Used except while a software driver shows motion.
    pub quality: Quality,
    gpu: Gpu,
    renderer: Renderer,
    texture: Option<TextureId>,
    /// The shot in the texture, with its frame's revision and blend factor.
    drawn: Option<(DrawOptions, (u64, f32))>,
}

/// The result of a GPU pick. It queues behind the simulation's work, so a thread waits for it and then requests a
/// repaint.
pub struct PendingPick<T>(mpsc::Receiver<T>);

impl<T: Default + Send + 'static> PendingPick<T> {
    fn of(ui: &Ui, pick: Option<Pick>, wait: fn(Pick) -> Result<T, Diagnostic>) -> Self {
        let ((sender, receiver), context) = (mpsc::channel(), ui.ctx().clone());
        std::thread::spawn(move || {
            // A failure here is a GPU failure, which the next paint reports.
            _ = sender.send(pick.and_then(|pick| wait(pick).ok()).unwrap_or_default());
            context.request_repaint();
        });
        Self(receiver)
    }

    /// Returns the result once, after it has arrived.
    pub fn take(&self) -> Option<T> {
        self.0.try_recv().ok()
    }
}

impl SceneTexture {
    pub fn new(gpu: &Gpu, renderer: Renderer) -> Self {
        Self { quality: Quality::Full, gpu: gpu.clone(), renderer, texture: None, drawn: None }
    }

    pub fn replace_renderer(&mut self, renderer: Renderer) {
        self.renderer.adopt(renderer);
        self.drawn = None;
    }

    /// Returns `state` interpolated to the current time.
    pub fn interpolate(&mut self, context: &egui::Context, state: Arc<EngineState>) -> Arc<EngineState> {
        let delay = if self.gpu.is_software() { SOFTWARE_REPAINT_DELAY } else { Default::default() };
        interpolation::interpolate(state, &mut self.renderer.interpolator, || context.request_repaint_after(delay))
    }

    pub fn update(
        &mut self,
        ui: &Ui,
        textures: &mut egui_wgpu::Renderer,
        (projection, layers, heat_map): (&Projection, OverlayFlags, Option<HeatMap>),
        editor: &EditorContext,
    ) -> TextureId {
        let (device, state) = (&self.gpu.device, editor.state);
        let is_overloaded = state.transport.playing
            && self.gpu.is_software()
            && state.transport.slowed_to.is_some_and(|fraction| fraction < 0.5);
        let density = ui.pixels_per_point() * if is_overloaded { OVERLOAD_RESOLUTION_SCALE } else { 1.0 };
        let pixels =
            |points: f32| ((points * density).round() as u32).clamp(1, device.limits().max_texture_dimension_2d);
        let moving =
            state.transport.playing || ui.ctx().dragged_id().is_some() || ui.input(|input| input.is_scrolling());
        let shot = DrawOptions {
            quality: if moving && self.gpu.is_software() { Quality::Draft } else { self.quality },
            selection: with_parts(&state.frame.world, editor.selection.members()),
            hidden: with_parts(&state.frame.world, editor.hidden),
            grid: state.frame.world.entities.values().all(|entity| entity.spec.terrain.is_none()),
            overlays: layers,
            heat_map,
            ..DrawOptions::new(projection.camera, (pixels(projection.rect.width()), pixels(projection.rect.height())))
        };
        let wanted = (shot, (state.presentation.revision, state.presentation.blend));
        if let Some(texture) = self.texture.filter(|_| self.drawn.as_ref() == Some(&wanted)) {
            return texture;
        }
        let view = self.renderer.draw_with_ghost(&state.frame, state.takes.ghost.as_ref(), &wanted.0);
        self.drawn = Some(wanted);
        let filter = if is_overloaded { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
        if let Some(texture) = self.texture {
            textures.update_egui_texture_from_wgpu_texture(device, &view, filter, texture);
        }
        *self.texture.get_or_insert_with(|| textures.register_native_texture(device, &view, filter))
    }

    /// Picks the entity under a point. The sky gives `None`.
    pub fn pick(&self, ui: &Ui, state: &EngineState, projection: &Projection, point: Pos2) -> PendingPick<Option<Hit>> {
        let pick =
            |(shot, _): &(DrawOptions, _)| self.renderer.pick(&state.frame, shot, pixel_at(shot, projection, point));
        PendingPick::of(ui, self.drawn.as_ref().map(pick), Pick::wait)
    }

    /// Picks the entities that are visible within a rectangle.
    pub fn pick_within(
        &self,
        ui: &Ui,
        state: &EngineState,
        projection: &Projection,
        rect: Rect,
    ) -> PendingPick<BTreeSet<Arc<str>>> {
        let pick = |(shot, _): &(DrawOptions, _)| {
            let [from, to] = [rect.min, rect.max].map(|point| pixel_at(shot, projection, point));
            self.renderer.pick_within(&state.frame, shot, from, (to.0 - from.0 + 1, to.1 - from.1 + 1))
        };
        PendingPick::of(ui, self.drawn.as_ref().map(pick), Pick::wait_for_all)
    }
}

fn pixel_at(shot: &DrawOptions, projection: &Projection, point: Pos2) -> (u32, u32) {
    let fraction = (point - projection.rect.min) / projection.rect.size();
    let along = |fraction: f32, pixels: u32| ((fraction * pixels as f32) as u32).min(pixels - 1);
    (along(fraction.x, shot.size.0), along(fraction.y, shot.size.1))
}
