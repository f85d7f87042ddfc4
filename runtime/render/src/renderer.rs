//! Sequences the passes of one image: shadow maps, the forward pass, debug overlays, post-processing and the
//! selection outline. Picking is a pass of its own.

use super::draw_list::{DrawList, GpuAssets, Purpose};
use super::interpolation::FrameInterpolator;
use super::layouts::{self, Layouts};
use super::lighting::Lighting;
use super::overlays::{HeatMap, OverlayBuffers, OverlayFlags};
use super::pipelines::Pipelines;
use super::post_process::PostProcess;
use super::targets::{self, Targets, begin, cleared};
use super::view::View;
use super::{Camera, Pick, Quality, ghost, revealed_colliders};
use glam::{Mat4, Vec2, vec2};
use halyard_core::Diagnostic;
use halyard_core::sources::ShaderSources;
use halyard_gpu::Gpu;
use halyard_physics::Frame;
use std::collections::BTreeSet;
use std::sync::Arc;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{LoadOp, StoreOp};

/// The maximum number of samples along a side of a picked rectangle.
const MAX_PICK_SIDE: u32 = 512;

/// The camera and the settings that a frame is drawn with.
#[derive(Clone, Debug, PartialEq)]
pub struct DrawOptions {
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
    pub overlays: OverlayFlags,
    /// It needs a frame with particles, as overlays do.
    pub heat_map: Option<HeatMap>,
}

impl DrawOptions {
    /// The scene alone, at full quality.
    pub fn new(camera: Camera, size: (u32, u32)) -> Self {
        Self {
            camera,
            size,
            quality: Quality::Full,
            selection: BTreeSet::new(),
            hidden: BTreeSet::new(),
            grid: false,
            overlays: OverlayFlags::default(),
            heat_map: None,
        }
    }
}

pub struct Renderer {
    pub(super) gpu: Gpu,
    layouts: Layouts,
    pipelines: Pipelines,
    pub(super) lighting: Lighting,
    assets: GpuAssets,
    overlay_buffers: OverlayBuffers,
    targets: Option<(Targets, PostProcess)>,
    /// Owned by the renderer so that its shader reloads with the others.
    pub interpolator: FrameInterpolator,
}

impl Renderer {
    /// Compiles and validates every shader. To reload shaders, build another on any thread and [`Self::adopt`] it.
    pub fn new(gpu: &Gpu, shaders: &ShaderSources) -> Result<Self, Diagnostic> {
        let layouts = Layouts::new(&gpu.device);
        let pipelines = Pipelines::build(gpu, &layouts, shaders)?;
        Ok(Self {
            gpu: gpu.clone(),
            lighting: Lighting::new(&gpu.device, &layouts),
            layouts,
            pipelines,
            assets: GpuAssets::new(gpu),
            overlay_buffers: OverlayBuffers::default(),
            interpolator: FrameInterpolator::new(gpu, shaders)?,
            targets: None,
        })
    }

    /// Switches to the shaders of `other`. Meshes and textures stay on the GPU, so the next draw is no slower.
    pub fn adopt(&mut self, other: Self) {
        if self.pipelines.effects.prefilter != other.pipelines.effects.prefilter {
            self.lighting.invalidate_sky();
        }
        self.lighting.invalidate_occlusion();
        (self.pipelines, self.interpolator) = (other.pipelines, other.interpolator);
    }

    /// Submits the passes. Returns the output texture, RGBA8 with sRGB values, which the next call overwrites.
    pub fn draw(&mut self, frame: &Frame, options: &DrawOptions) -> wgpu::TextureView {
        self.draw_with_ghost(frame, None, options)
    }

    /// As [`Self::draw`], with a second frame shown faintly: its cloths, soft bodies and ropes, and the rigid things
    /// and characters that stand elsewhere in `frame`. The scene hides what is behind it. It casts no shadow and is never picked.
    pub fn draw_with_ghost(
        &mut self,
        frame: &Frame,
        ghost: Option<&Frame>,
        options: &DrawOptions,
    ) -> wgpu::TextureView {
        let device = &self.gpu.device;
        let settings = &frame.world.settings;
        self.targets.take_if(|(targets, _)| (targets.size, targets.quality) != (options.size, options.quality));
        let (targets, post_process) = self.targets.get_or_insert_with(|| {
            let targets = Targets::new(device, &self.layouts, options.size, options.quality);
            let post_process = PostProcess::new(device, &self.layouts, &targets);
            (targets, post_process)
        });
        self.assets.free_unused();
        let draws =
            DrawList::new(&self.gpu, (&self.assets, &self.pipelines.surfaces), frame, options, Purpose::Picture);
        let mut encoder = device.create_command_encoder(&Default::default());

        let view = View::new(&frame.world, options);
        let context = (&self.gpu, &self.layouts, &self.pipelines.effects);
        let lighting = self.lighting.prepare(context, &mut encoder, (&frame.world, options, &view), &draws);
        let view_group = &lighting.view_group;

        let mut revealed = revealed_colliders(&frame.world, &options.selection);
        // The editor outlines simple shapes itself.
        revealed.retain(|name| frame.world.entities[*name].spec.rigid_mesh().is_some());
        let has_overlays =
            options.overlays != OverlayFlags::default() || options.heat_map.is_some() || !revealed.is_empty();
        let depth = (&targets.depth, LoadOp::Clear(0.0), if has_overlays { StoreOp::Store } else { StoreOp::Discard });
        let mut pass = begin(&mut encoder, view_group, Some(cleared(&targets.hdr)), Some(depth));
        pass.set_bind_group(1, &lighting.group, &[]);
        // A depth prepass. Without lamps, overdraw costs less than drawing everything twice.
        if lighting.has_lamps && options.quality == Quality::Full {
            draws.record_depth(&mut pass, &view.clip_from_eye);
        }
        draws.record_opaque(&mut pass, &view.clip_from_eye);
        self.pipelines.effects.record_background(&mut pass, &settings.sky, options);
        draws.record_blended(&mut pass, &view.clip_from_eye);
        if let Some(ghost) = ghost {
            let (context, options) = ((&self.assets, &self.pipelines.surfaces), ghost::options(frame, ghost, options));
            DrawList::new(&self.gpu, context, ghost, &options, Purpose::Picture)
                .record_ghost(&mut pass, &view.clip_from_eye);
        }
        drop(pass);

        let overlays = has_overlays.then(|| {
            let (overlays, color) = targets.overlays(device);
            let mut pass =
                begin(&mut encoder, view_group, Some(color), Some((&targets.depth, LoadOp::Load, StoreOp::Discard)));
            self.overlay_buffers.record(device, &mut pass, &self.pipelines.overlays, (frame, options), &revealed);
            overlays
        });
        let context = (device, &self.layouts, &self.pipelines.effects);
        post_process.record(context, &mut encoder, (targets, overlays), &self.lighting.lights, settings.bloom > 0.0);

        if draws.has_outlines() {
            let mut pass = begin(&mut encoder, view_group, Some(cleared(&targets.mask)), None);
            draws.record_mask(&mut pass, &view.clip_from_eye);
            drop(pass);
            let mut color = cleared(&targets.output);
            color.ops.load = LoadOp::Load;
            let mut pass = begin(&mut encoder, view_group, Some(color), None);
            pass.set_pipeline(&self.pipelines.effects.outline);
            pass.set_bind_group(1, &targets.mask_group, &[]);
            pass.draw(0..3, 0..1);
        }
        self.gpu.submit([encoder.finish()]);
        targets.output.clone()
    }

    /// Starts picking a pixel, counted from the top left. Only that pixel is drawn.
    pub fn pick(&self, frame: &Frame, options: &DrawOptions, pixel: (u32, u32)) -> Pick {
        self.pick_within(frame, options, pixel, (1, 1))
    }

    /// Starts picking a rectangle, given its top left pixel and its size, which is at least 1 each way.
    pub fn pick_within(&self, frame: &Frame, options: &DrawOptions, corner: (u32, u32), size: (u32, u32)) -> Pick {
        let device = &self.gpu.device;
        let [full_size, corner, rect_size] = [options.size, corner, size].map(|(x, y)| vec2(x as f32, y as f32));
        let to_clip = |pixel: Vec2| (2.0 * pixel - full_size) * vec2(1.0, -1.0) / full_size;
        let rect_from_clip = Mat4::from_scale((full_size / rect_size).extend(1.0))
            * Mat4::from_translation(-to_clip(corner + rect_size / 2.0).extend(0.0));
        let mut view = View::new(&frame.world, options);
        view.clip_from_eye = rect_from_clip * view.clip_from_eye;

        let size = (size.0.min(MAX_PICK_SIDE), size.1.min(MAX_PICK_SIDE));
        let id = targets::attachment(device, targets::ID, size, 1, wgpu::TextureUsages::COPY_SRC);
        let depth = targets::attachment(device, targets::DEPTH, size, 1, wgpu::TextureUsages::empty());
        let draws =
            DrawList::new(&self.gpu, (&self.assets, &self.pipelines.surfaces), frame, options, Purpose::Picking);
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = begin(
            &mut encoder,
            &self.bind_view(&view),
            Some(cleared(&id)),
            Some((&depth, LoadOp::Clear(0.0), StoreOp::Discard)),
        );
        draws.record_ids(&mut pass, &view.clip_from_eye);
        drop(pass);
        let (readback, _) = targets::copy_to_readback(device, &mut encoder, id.texture());
        self.gpu.submit([encoder.finish()]);
        let (camera, screen, aspect) = (&options.camera, to_clip(corner + 0.5), full_size.x / full_size.y);
        let (origin, ray) = (camera.eye() + camera.unproject(screen, 0.0, aspect), camera.ray(screen, aspect));
        Pick { gpu: self.gpu.clone(), readback, entities: draws.entities, origin, ray }
    }

    fn bind_view(&self, view: &View) -> wgpu::BindGroup {
        let buffer = self.gpu.device.create_buffer_init(&BufferInitDescriptor {
            label: Some("view"),
            contents: bytemuck::bytes_of(view),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        layouts::group(&self.gpu.device, &self.layouts.view, [(0, buffer.as_entire_binding())])
    }
}
