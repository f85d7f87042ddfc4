//! Connects egui to the window and its surface. The surface is configured only while no other thread submits.

use halyard_runtime::{Diagnostic, Gpu};
use std::sync::Arc;
use std::time::Duration;
use wgpu::CurrentSurfaceTexture as Acquired;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

/// How long to wait before trying again for a surface that gave no texture.
const RETRY: Duration = Duration::from_millis(50);

pub struct Screen {
    pub window: Arc<Window>,
    pub gpu: Gpu,
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    configured: bool,
    input: egui_winit::State,
    painter: egui_wgpu::Renderer,
}

impl Screen {
    pub fn new(event_loop: &ActiveEventLoop, window: Arc<Window>, context: &egui::Context) -> Result<Self, Diagnostic> {
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        // With no driver there is no surface either, and the adapter's message says what to install.
        let surface = instance.create_surface(window.clone());
        let gpu = Gpu::open(&instance, surface.as_ref().ok())?;
        let surface = surface.map_err(cannot_draw)?;
        let mut configuration =
            surface.get_default_config(&gpu.adapter, 1, 1).ok_or_else(|| cannot_draw(gpu.description()))?;
        configuration.format = egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(&gpu.adapter).formats)
            .map_err(cannot_draw)?;
        configuration.present_mode = wgpu::PresentMode::AutoVsync;

        let (scale, largest) = (window.scale_factor() as f32, gpu.device.limits().max_texture_dimension_2d as usize);
        let input =
            egui_winit::State::new(context.clone(), egui::ViewportId::ROOT, &window, Some(scale), None, Some(largest));
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let painter = egui_wgpu::Renderer::new(&gpu.device, configuration.format, options);
        Ok(Self { window, gpu, instance, surface, configuration, configured: false, input, painter })
    }

    pub fn handle(&mut self, event: &WindowEvent) {
        if self.input.on_window_event(&self.window, event).repaint {
            self.window.request_redraw();
        }
    }

    /// Runs the interface once and presents it. Fails only when the GPU has.
    pub fn paint(&mut self, mut show: impl FnMut(&mut egui::Ui, &mut egui_wgpu::Renderer)) -> Result<(), Diagnostic> {
        self.gpu.health()?;
        let context = self.input.egui_ctx().clone();
        let mut output = context.run_ui(self.input.take_egui_input(&self.window), |ui| show(ui, &mut self.painter));
        self.input.handle_platform_output(&self.window, output.platform_output);
        let mut commands = output.viewport_output.values().flat_map(|viewport| &viewport.commands);
        if commands.any(|command| *command == egui::ViewportCommand::RequestPaste) {
            let pasted = self.input.clipboard_text().map(egui::Event::Paste);
            self.input.egui_input_mut().events.extend(pasted);
            self.window.request_redraw();
        }
        for (id, changes) in output.textures_delta.set.drain() {
            for change in changes {
                self.painter.update_texture(&self.gpu.device, &self.gpu.queue, id, &change);
            }
        }
        let target = self.acquire();
        if let Ok(Some(target)) = &target {
            let primitives = context.tessellate(output.shapes, output.pixels_per_point);
            self.draw(&target.texture, &primitives, output.pixels_per_point);
        }
        for id in output.textures_delta.free.drain() {
            self.painter.free_texture(&id);
        }
        if let Some(target) = target? {
            self.window.pre_present_notify();
            self.gpu.queue.present(target);
        }
        Ok(())
    }

    fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>, Diagnostic> {
        let largest = self.gpu.device.limits().max_texture_dimension_2d;
        let size = self.window.inner_size();
        let size = (size.width.min(largest), size.height.min(largest));
        if size.0 == 0 || size.1 == 0 {
            return Ok(None);
        }
        if !self.configured || size != (self.configuration.width, self.configuration.height) {
            (self.configuration.width, self.configuration.height) = size;
            self.gpu.exclusively(|| self.surface.configure(&self.gpu.device, &self.configuration));
            self.gpu.health()?;
            self.configured = true;
        }
        match self.surface.get_current_texture() {
            Acquired::Success(target) => return Ok(Some(target)),
            Acquired::Suboptimal(target) => {
                self.configured = false;
                return Ok(Some(target));
            }
            Acquired::Occluded => return Ok(None),
            Acquired::Timeout => {}
            Acquired::Outdated | Acquired::Validation => self.configured = false,
            Acquired::Lost => {
                self.surface = self.instance.create_surface(self.window.clone()).map_err(cannot_draw)?;
                self.configured = false;
            }
        }
        self.input.egui_ctx().request_repaint_after(RETRY);
        Ok(None)
    }

    fn draw(&mut self, target: &wgpu::Texture, primitives: &[egui::ClippedPrimitive], pixels_per_point: f32) {
        let Gpu { device, queue, .. } = &self.gpu;
        let screen =
            egui_wgpu::ScreenDescriptor { size_in_pixels: [target.width(), target.height()], pixels_per_point };
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = self.painter.update_buffers(device, queue, &mut encoder, primitives, &screen);
        let view = &target.create_view(&Default::default());
        let color =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let pass = encoder
            .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() });
        self.painter.render(&mut pass.forget_lifetime(), primitives, &screen);
        self.gpu.submit(uploads.into_iter().chain([encoder.finish()]));
    }
}

fn cannot_draw(reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(
        format!("the GPU cannot draw to the window: {reason}"),
        "update the graphics driver, or choose another adapter with WGPU_ADAPTER_NAME",
    )
}
