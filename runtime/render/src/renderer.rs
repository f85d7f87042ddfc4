//! The passes of a picture: the sun's depth, the lit scene, the editor's layers, the tone curve and the selection's
//! outline; and the pass that picks.

use super::draws::{Draws, Stock};
use super::film::Film;
use super::layers::{LayerTables, Layers};
use super::layouts::Layouts;
use super::lighting::Lighting;
use super::pipelines::Pipelines;
use super::targets::{self, Targets, begin, cleared};
use super::view::{View, Views};
use super::{Camera, Pick, Quality};
use glam::{Mat4, Vec2, vec2};
use halyard_core::Diagnostic;
use halyard_core::sources::ShaderSources;
use halyard_gpu::Gpu;
use halyard_physics::Frame;
use std::collections::BTreeSet;
use std::sync::Arc;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{LoadOp, StoreOp};

/// The fewest pixels across that a rope is drawn, so that it shows from afar.
const SEEN_WIDTH: f32 = 1.7;
/// The same in the pass that picks, so that a click need not be exact.
const PICKED_WIDTH: f32 = 7.0;
/// The most samples along a side of a picked rectangle.
const MOST_PICKED: u32 = 512;

/// How a frame is to be seen.
#[derive(Clone, Debug, PartialEq)]
pub struct Shot {
    pub camera: Camera,
    /// In pixels; at least 1 each way, and within the device's limit.
    pub size: (u32, u32),
    pub quality: Quality,
    /// The entities to outline.
    pub selection: BTreeSet<Arc<str>>,
    /// The entities that are neither drawn nor picked.
    pub hidden: BTreeSet<Arc<str>>,
    /// Whether a scene with no floor has a grid at height 0.
    pub grid: bool,
    pub layers: Layers,
}

impl Shot {
    /// The scene alone, at full quality.
    pub fn new(camera: Camera, size: (u32, u32)) -> Self {
        Self {
            camera,
            size,
            quality: Quality::Full,
            selection: BTreeSet::new(),
            hidden: BTreeSet::new(),
            grid: false,
            layers: Layers::default(),
        }
    }
}

pub struct Renderer {
    pub(super) gpu: Gpu,
    layouts: Layouts,
    pipelines: Pipelines,
    views: Views,
    pub(super) lighting: Lighting,
    stock: Stock,
    layer_tables: LayerTables,
    targets: Option<(Targets, Film)>,
    /// It is here so that its shader is reloaded with the others.
    pub blender: super::Blender,
}

impl Renderer {
    /// Compiles and validates every shader. To reload shaders, build another on any thread and [`Self::adopt`] it.
    pub fn new(gpu: &Gpu, shaders: &ShaderSources) -> Result<Self, Diagnostic> {
        let layouts = Layouts::new(&gpu.device);
        let pipelines = Pipelines::build(gpu, &layouts, shaders)?;
        Ok(Self {
            gpu: gpu.clone(),
            views: Views::new(&gpu.device, &layouts),
            lighting: Lighting::new(&gpu.device, &layouts),
            layouts,
            pipelines,
            stock: Stock::new(gpu),
            layer_tables: LayerTables::default(),
            blender: super::Blender::new(gpu, shaders)?,
            targets: None,
        })
    }

    /// Goes over to the shaders of `other`. Meshes and textures stay on the GPU, so the next picture is no slower.
    pub fn adopt(&mut self, other: Self) {
        if self.pipelines.lights.prefilter != other.pipelines.lights.prefilter {
            self.lighting.forget_sky();
        }
        (self.pipelines, self.blender) = (other.pipelines, other.blender);
    }

    /// Submits the drawing, and returns the texture that will hold it: RGBA8 with sRGB values, until the next call.
    pub fn draw(&mut self, frame: &Frame, shot: &Shot) -> wgpu::TextureView {
        let device = &self.gpu.device;
        let (settings, view) = (&frame.world.settings, &self.views.groups[0]);
        self.targets.take_if(|(targets, _)| (targets.size, targets.quality) != (shot.size, shot.quality));
        let (targets, film) = self.targets.get_or_insert_with(|| {
            let targets = Targets::new(device, &self.layouts, shot.size, shot.quality);
            let film = Film::new(device, &self.layouts, &targets);
            (targets, film)
        });
        self.stock.free_unused();
        let draws = Draws::new(device, (&self.stock, &self.pipelines.surfaces), frame, shot, SEEN_WIDTH);
        let mut encoder = device.create_command_encoder(&Default::default());

        let seen = View::new(&frame.world, shot);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, view, &[]);
        let tools = (&self.gpu, &self.layouts, &self.pipelines.lights);
        let lighting = self.lighting.prepare(tools, &mut pass, (&frame.world, shot, &seen), &draws.casters);
        drop(pass);
        self.views.write(&self.gpu, &seen, &lighting.cascades);

        for ((map, view), cascade) in lighting.maps.iter().zip(&self.views.groups).zip(&lighting.cascades) {
            let mut pass = begin(&mut encoder, view, None, Some((map, LoadOp::Clear(1.0), StoreOp::Store)));
            draws.record_shadows(&mut pass, &cascade.shadow_from_eye);
        }

        let has_layers = shot.layers != Layers::default();
        let depth = (&targets.depth, LoadOp::Clear(0.0), if has_layers { StoreOp::Store } else { StoreOp::Discard });
        let mut pass = begin(&mut encoder, view, Some(cleared(&targets.light)), Some(depth));
        pass.set_bind_group(1, &lighting.group, &[]);
        // Without lamps, shading a pixel twice costs less than drawing everything twice.
        if lighting.has_lamps && shot.quality == Quality::Full {
            draws.record_depth(&mut pass, &seen.clip_from_eye);
        }
        draws.record_opaque(&mut pass, &seen.clip_from_eye);
        self.pipelines.lights.record_background(&mut pass, &settings.sky, shot.quality);
        draws.record_blended(&mut pass, &seen.clip_from_eye);
        drop(pass);

        let layers = has_layers.then(|| {
            let (layers, color) = targets.layers(device);
            let mut pass =
                begin(&mut encoder, view, Some(color), Some((&targets.depth, LoadOp::Load, StoreOp::Discard)));
            self.layer_tables.record(device, &mut pass, &self.pipelines.layers, (frame, shot));
            layers
        });
        let tools = (device, &self.layouts, &self.pipelines.lights);
        film.develop(tools, &mut encoder, (targets, layers), &self.lighting.lights, settings.bloom > 0.0);

        if draws.has_outlines() {
            let mut pass = begin(&mut encoder, view, Some(cleared(&targets.mask)), None);
            draws.record_mask(&mut pass, &seen.clip_from_eye);
            drop(pass);
            let mut color = cleared(&targets.picture);
            color.ops.load = LoadOp::Load;
            let mut pass = begin(&mut encoder, view, Some(color), None);
            pass.set_pipeline(&self.pipelines.lights.outline);
            pass.set_bind_group(1, &targets.mask_group, &[]);
            pass.draw(0..3, 0..1);
        }
        self.gpu.submit([encoder.finish()]);
        targets.picture.clone()
    }

    /// Asks what a pixel shows, counted from the top left. Only that pixel is drawn.
    pub fn pick(&self, frame: &Frame, shot: &Shot, pixel: (u32, u32)) -> Pick {
        self.pick_within(frame, shot, pixel, (1, 1))
    }

    /// Asks what a rectangle shows, given its top left pixel and its size, which is at least 1 each way.
    pub fn pick_within(&self, frame: &Frame, shot: &Shot, corner: (u32, u32), size: (u32, u32)) -> Pick {
        let device = &self.gpu.device;
        let [whole, corner, part] = [shot.size, corner, size].map(|(x, y)| vec2(x as f32, y as f32));
        let on_screen = |pixel: Vec2| (2.0 * pixel - whole) * vec2(1.0, -1.0) / whole;
        let part_from_clip = Mat4::from_scale((whole / part).extend(1.0))
            * Mat4::from_translation(-on_screen(corner + part / 2.0).extend(0.0));
        let mut view = View::new(&frame.world, shot);
        view.clip_from_eye = part_from_clip * view.clip_from_eye;

        let size = (size.0.min(MOST_PICKED), size.1.min(MOST_PICKED));
        let id = targets::attachment(device, targets::ID, size, 1, wgpu::TextureUsages::COPY_SRC);
        let depth = targets::attachment(device, targets::DEPTH, size, 1, wgpu::TextureUsages::empty());
        let draws = Draws::new(device, (&self.stock, &self.pipelines.surfaces), frame, shot, PICKED_WIDTH);
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = begin(
            &mut encoder,
            &self.bind(&view),
            Some(cleared(&id)),
            Some((&depth, LoadOp::Clear(0.0), StoreOp::Discard)),
        );
        draws.record_ids(&mut pass, &view.clip_from_eye);
        drop(pass);
        let (answer, _) = targets::copy_out(device, &mut encoder, id.texture());
        self.gpu.submit([encoder.finish()]);
        let ray = shot.camera.ray(on_screen(corner + 0.5), whole.x / whole.y);
        Pick { gpu: self.gpu.clone(), answer, entities: draws.entities, eye: shot.camera.eye(), ray }
    }

    fn bind(&self, view: &View) -> wgpu::BindGroup {
        let buffer = self.gpu.device.create_buffer_init(&BufferInitDescriptor {
            label: Some("view"),
            contents: bytemuck::bytes_of(view),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        self.gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("view"),
            layout: &self.layouts.view,
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }],
        })
    }
}
