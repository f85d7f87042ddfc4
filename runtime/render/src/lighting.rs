//! The GPU resources of lighting: shadow maps, clustered lamps, and the prefiltered sky with its occlusion.
//!
//! They persist between draws. The sky is prefiltered again only when it changes.

use super::cascades;
use super::draw_list::DrawList;
use super::effect_pipelines::EffectPipelines;
use super::lamp_shadows::LampShadows;
use super::lamps::{self, ClusterGrid, Lamp, MAX_LAMPS};
use super::layouts::{self, Layouts, group};
use super::lights::{Lights, sunlight};
use super::sky_occlusion::SkyOcclusion;
use super::targets::{self, DEPTH, HDR};
use super::view::{View, Views};
use super::{DrawOptions, sky_texture};
use glam::Vec3;
use halyard_geometry::image::Image;
use halyard_gpu::Gpu;
use halyard_physics::World;
use halyard_scene::{Color, Sun};
use halyard_texture::WorldImages;
use std::sync::Arc;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{BufferUsages, LoadOp, StoreOp, TextureUsages};

/// Everything that the prefiltered sky depends on. Intensity and rotation are applied when it is sampled.
enum SkyKey {
    Image(Arc<Image>),
    BuiltIn(([Color; 3], Sun, f32)),
}

impl SkyKey {
    fn of(world: &World) -> Self {
        let sky = &world.settings.sky;
        match &sky.image {
            Some(name) => Self::Image(world.image(name)),
            None => Self::BuiltIn(([sky.zenith, sky.horizon, sky.ground], world.settings.sun, sky.haze.min(1.0))),
        }
    }

    fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Image(one), Self::Image(other)) => Arc::ptr_eq(one, other),
            (Self::BuiltIn(one), Self::BuiltIn(other)) => one == other,
            _ => false,
        }
    }
}

struct Sky {
    key: SkyKey,
    image: wgpu::TextureView,
    /// Laid out as `render/atlas.wgsl` says.
    atlas: wgpu::TextureView,
}

struct ShadowMaps {
    count_and_size: (u32, u32),
    array: wgpu::TextureView,
    layers: Vec<wgpu::TextureView>,
}

impl ShadowMaps {
    fn new(device: &wgpu::Device, count_and_size @ (count, side): (u32, u32)) -> Self {
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("shadows"),
            size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: count },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: DEPTH,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let view = |dimension, base_array_layer, count| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(dimension),
                base_array_layer,
                array_layer_count: Some(count),
                ..Default::default()
            })
        };
        let layers = (0..count).map(|layer| view(wgpu::TextureViewDimension::D2, layer, 1)).collect();
        Self { count_and_size, array: view(wgpu::TextureViewDimension::D2Array, 0, count), layers }
    }
}

pub struct Lighting {
    uniform: wgpu::Buffer,
    /// Binds the uniform alone.
    pub lights: wgpu::BindGroup,
    lamp_shadows: LampShadows,
    /// By quality, between which the editor switches often.
    sky_occlusion: [SkyOcclusion; 2],
    lamp_buffer: wgpu::Buffer,
    cluster_masks: wgpu::Buffer,
    sky_sampler: wgpu::Sampler,
    shadow_sampler: wgpu::Sampler,
    sky: Option<Sky>,
    shadows: Option<ShadowMaps>,
    views: Views,
}

/// The lighting of one draw.
pub struct PreparedLighting {
    /// Bind group 0 of the passes that follow.
    pub view_group: wgpu::BindGroup,
    pub has_lamps: bool,
    /// Bind group 1 of the forward pass.
    pub group: wgpu::BindGroup,
}

impl Lighting {
    pub fn new(device: &wgpu::Device, layouts: &Layouts) -> Self {
        let uniform = layouts::buffer(device, "lights", size_of::<Lights>(), BufferUsages::UNIFORM);
        Self {
            lights: group(device, &layouts.lights, [(0, uniform.as_entire_binding())]),
            uniform,
            lamp_shadows: LampShadows::new(device),
            sky_occlusion: Default::default(),
            lamp_buffer: layouts::buffer(device, "lamps", MAX_LAMPS * size_of::<Lamp>(), BufferUsages::STORAGE),
            cluster_masks: layouts::buffer(device, "clusters", 4, BufferUsages::STORAGE),
            sky_sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: wgpu::AddressMode::Repeat,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..layouts::bilinear()
            }),
            shadow_sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                compare: Some(wgpu::CompareFunction::LessEqual),
                ..layouts::bilinear()
            }),
            sky: None,
            shadows: None,
            views: Views::default(),
        }
    }

    /// Makes the next draw prefilter the sky: its shader has changed, or the last commands may never have run.
    pub fn invalidate_sky(&mut self) {
        self.sky = None;
    }

    /// Likewise for the depth maps that occlude the sky.
    pub fn invalidate_occlusion(&mut self) {
        self.sky_occlusion = Default::default();
    }

    /// Uploads the lights, and records every shadow map, light culling and sky prefiltering.
    pub fn prepare(
        &mut self,
        (gpu, layouts, pipelines): (&Gpu, &Layouts, &EffectPipelines),
        encoder: &mut wgpu::CommandEncoder,
        (world, options, view): (&Arc<World>, &DrawOptions, &View),
        draws: &DrawList,
    ) -> PreparedLighting {
        let device = &gpu.device;
        let is_sunny = sunlight(&world.settings.sun) != Vec3::ZERO;
        let cascades = if is_sunny { cascades::fit(&draws.extents, options, view) } else { Vec::new() };
        let view_groups = self.views.write((gpu, layouts), view, &cascades).to_vec();
        let mut lamps = lamps::visible(world, options, view);
        self.lamp_shadows.allocate(gpu, &mut lamps, options);
        let lamps: Vec<_> = lamps.iter().map(|visible| visible.lamp).collect();
        let lamp_atlas = self.lamp_shadows.record((gpu, layouts), encoder, (view, draws));
        let (sky_depths, sky_maps) =
            self.sky_occlusion[options.quality as usize].record((gpu, layouts), encoder, (world, options, view), draws);
        let (grid, lamp_atlas_columns) = (ClusterGrid::new(&lamps, options, view), self.lamp_shadows.tiling.columns);
        let lights = Lights { lamp_atlas_columns, sky_maps, ..Lights::new(world, options, &cascades, grid) };
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&lights));

        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &view_groups[0], &[]);
        if !lamps.is_empty() {
            self.sort_lamps((gpu, layouts, pipelines), &mut pass, &lamps, &grid);
        }
        let sky = self.prefilter_sky((gpu, layouts, pipelines), &mut pass, SkyKey::of(world));
        drop(pass);

        let count_and_size = cascades::map_count_and_size(options);
        self.shadows.take_if(|shadows| shadows.count_and_size != count_and_size);
        let shadows = self.shadows.get_or_insert_with(|| ShadowMaps::new(device, count_and_size));
        for ((map, view_group), cascade) in shadows.layers.iter().zip(&view_groups).zip(&cascades) {
            let mut pass = targets::begin(encoder, view_group, None, Some((map, LoadOp::Clear(1.0), StoreOp::Store)));
            draws.record_shadows(&mut pass, &cascade.shadow_from_eye);
        }
        let resources = [
            (0, self.uniform.as_entire_binding()),
            (1, self.lamp_buffer.as_entire_binding()),
            (2, TextureView(&sky.image)),
            (3, Sampler(&self.sky_sampler)),
            (4, self.cluster_masks.as_entire_binding()),
            (5, TextureView(&sky.atlas)),
            (6, TextureView(&shadows.array)),
            (7, Sampler(&self.shadow_sampler)),
            (8, self.lamp_shadows.map_buffer.as_entire_binding()),
            (9, TextureView(&lamp_atlas)),
            (10, TextureView(&sky_depths)),
        ];
        let group = group(device, &layouts.lighting, resources);
        self.sky = Some(sky);
        PreparedLighting { has_lamps: !lamps.is_empty(), view_group: view_groups[0].clone(), group }
    }

    fn sort_lamps(
        &mut self,
        (gpu, layouts, pipelines): (&Gpu, &Layouts, &EffectPipelines),
        pass: &mut wgpu::ComputePass,
        lamps: &[Lamp],
        grid: &ClusterGrid,
    ) {
        if self.cluster_masks.size() < grid.bytes() as u64 {
            let size = grid.bytes().next_power_of_two();
            self.cluster_masks = layouts::buffer(&gpu.device, "clusters", size, BufferUsages::STORAGE);
        }
        gpu.queue.write_buffer(&self.lamp_buffer, 0, bytemuck::cast_slice(lamps));
        let buffers = [(0, &self.uniform), (1, &self.lamp_buffer), (4, &self.cluster_masks)];
        let resources = buffers.map(|(binding, buffer)| (binding, buffer.as_entire_binding()));
        pass.set_pipeline(&pipelines.sort_lamps);
        pass.set_bind_group(1, &group(&gpu.device, &layouts.clusters, resources), &[]);
        let groups = (grid.clusters + 3) / 4;
        pass.dispatch_workgroups(groups.x, groups.y, groups.z);
    }

    fn prefilter_sky(
        &mut self,
        (gpu, layouts, pipelines): (&Gpu, &Layouts, &EffectPipelines),
        pass: &mut wgpu::ComputePass,
        key: SkyKey,
    ) -> Sky {
        let texture = |size| targets::attachment(&gpu.device, HDR, size, 1, targets::COMPUTE_OUTPUT);
        let (image, atlas) = match (self.sky.take(), &key) {
            (Some(sky), _) if sky.key.matches(&key) => return sky,
            (Some(Sky { key: SkyKey::BuiltIn(_), image, atlas }), SkyKey::BuiltIn(_)) => (image, atlas),
            // A smaller atlas: the built-in sky is smooth, and a script may change it at every tick.
            (_, SkyKey::BuiltIn(_)) => (texture((1, 1)), texture((3 * 64, 64))),
            (_, SkyKey::Image(image)) => (sky_texture::upload(gpu, image), texture((3 * 128, 128))),
        };
        let resources = [
            (0, self.uniform.as_entire_binding()),
            (2, TextureView(&image)),
            (3, Sampler(&self.sky_sampler)),
            (4, TextureView(&atlas)),
        ];
        pass.set_pipeline(&pipelines.prefilter);
        pass.set_bind_group(1, &group(&gpu.device, &layouts.prefilter, resources), &[]);
        targets::dispatch_over(pass, &atlas);
        Sky { key, image, atlas }
    }
}
