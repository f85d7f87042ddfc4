//! Draws thumbnails: entities with the scene's own renderer, and images by box filtering.

use crate::window::add_menu::loader::Loader;
use egui::{Color32, ColorImage, Rgba};
use halyard_runtime::geometry::image::{Image, Pixels};
use halyard_runtime::render::{DrawOptions, Renderer};
use halyard_runtime::scene::{Color, Entity};
use halyard_runtime::simulation::view::Camera;
use halyard_runtime::{Diagnostic, Gpu, Simulation, Sources};

/// In pixels.
const SIDE: usize = 128;
/// Along each side of a thumbnail's pixel.
const SAMPLES: usize = 4;
/// Building a larger scene would take the GPU's memory and time from the one that is open.
const MAX_PARTICLES: u64 = 100_000;
const BACKGROUND: Color = Color([0x6c, 0x76, 0x86]);

pub struct Studio {
    gpu: Gpu,
    /// Built on first use, and so on the thread that draws.
    renderer: Option<Renderer>,
}

impl Studio {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), renderer: None }
    }

    pub fn draw(&mut self, entity: &Entity, loader: &mut Loader) -> Result<ColorImage, Diagnostic> {
        let loaded = loader.load(entity)?;
        if loaded.entities.iter().map(|part| part.particles()).sum::<u64>() > MAX_PARTICLES {
            let cause = format!("it has no thumbnail, since it has more than {MAX_PARTICLES} particles");
            return Err(Diagnostic::warning(cause, "it can still be added"));
        }
        loader.read_images(&loaded);
        let mut scene = Loader::scene_of(entity);
        let sky = &mut scene.settings.sky;
        (sky.zenith, sky.horizon, sky.ground) = (BACKGROUND, BACKGROUND, BACKGROUND);
        let sources = Sources { scene, assets: loader.files.clone(), ..Sources::default() };
        let frame = Simulation::new(&self.gpu, &sources)?.frame();
        let mut camera = Camera { yaw: 0.6, pitch: 0.4, ..Camera::default() };
        // Bare points, such as the instance itself, would be framed too.
        let drawn = frame.world.entities.values().filter(|it| it.spec.has_surface() || it.spec.rope.is_some());
        camera.frame(&frame.world, drawn, 1.0);
        let renderer = match &mut self.renderer {
            Some(renderer) => renderer,
            none => none.insert(Renderer::new(&self.gpu, &sources.shaders)?),
        };
        let pixels = renderer.pixels(&frame, &DrawOptions::new(camera, (SIDE as u32, SIDE as u32)))?;
        Ok(ColorImage::from_rgba_unmultiplied([SIDE; 2], &pixels))
    }
}

pub fn of_image(image: &Image) -> ColorImage {
    let full = [image.size.0 as usize, image.size.1 as usize];
    let size = full.map(|side| (side * SIDE / full[0].max(full[1])).max(1));
    let texel = |index: usize| match &image.pixels {
        Pixels::Bytes(texels) => {
            let [red, green, blue, alpha] = texels[index];
            Rgba::from_srgba_unmultiplied(red, green, blue, alpha)
        }
        // Reinhard's tone curve.
        Pixels::Radiance(texels) => {
            let [red, green, blue] = texels[index].map(|radiance| radiance / (1.0 + radiance));
            Rgba::from_rgb(red, green, blue)
        }
    };
    let pixel = |index: usize| {
        let samples = (0..SAMPLES * SAMPLES).map(|sample| {
            let x = (index % size[0] * SAMPLES + sample % SAMPLES) * full[0] / (size[0] * SAMPLES);
            let y = (index / size[0] * SAMPLES + sample / SAMPLES) * full[1] / (size[1] * SAMPLES);
            texel(y * full[0] + x)
        });
        Color32::from(samples.fold(Rgba::TRANSPARENT, |sum, it| sum + it) * (1.0 / (SAMPLES * SAMPLES) as f32))
    };
    ColorImage::new(size, (0..size[0] * size[1]).map(pixel).collect())
}
