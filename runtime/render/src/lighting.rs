//! What lights a picture, on the GPU: the shadow maps, the lamps in their clusters, and the filtered sky.
//!
//! All of it is kept from one picture to the next. The sky is filtered again only when it has changed.

use super::cascades::{self, Cascade};
use super::lamps::{self, Clusters, Lamp, MOST_LAMPS};
use super::layouts::{self, Layouts, group};
use super::light_pipelines::LightPipelines;
use super::lights::{Lights, sunlight};
use super::targets::{self, COLOR, DEPTH};
use super::view::View;
use super::{Bounds, Shot, panorama};
use glam::Vec3;
use halyard_geometry::image::Image;
use halyard_gpu::Gpu;
use halyard_physics::World;
use halyard_scene::{Color, Sun};
use halyard_texture::WorldImages;
use std::sync::Arc;
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{BufferUsages, TextureUsages};

/// All that the filtered sky depends on. Its intensity and rotation are applied when it is read.
enum Filtered {
    Image(Arc<Image>),
    BuiltIn(([Color; 3], Sun, f32)),
}

impl Filtered {
    fn of(world: &World) -> Self {
        let sky = &world.settings.sky;
        match &sky.image {
            Some(name) => Self::Image(world.image(name)),
            None => Self::BuiltIn(([sky.zenith, sky.horizon, sky.ground], world.settings.sun, sky.haze.min(1.0))),
        }
    }

    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Image(one), Self::Image(other)) => Arc::ptr_eq(one, other),
            (Self::BuiltIn(one), Self::BuiltIn(other)) => one == other,
            _ => false,
        }
    }
}

struct Sky {
    filtered: Filtered,
    image: wgpu::TextureView,
    /// Laid out as `render/atlas.wgsl` says.
    atlas: wgpu::TextureView,
}

struct ShadowMaps {
    shape: (u32, u32),
    all: wgpu::TextureView,
    each: Vec<wgpu::TextureView>,
}

impl ShadowMaps {
    fn new(device: &wgpu::Device, shape @ (count, side): (u32, u32)) -> Self {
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
        let each = (0..count).map(|layer| view(wgpu::TextureViewDimension::D2, layer, 1)).collect();
        Self { shape, all: view(wgpu::TextureViewDimension::D2Array, 0, count), each }
    }
}

pub struct Lighting {
    uniform: wgpu::Buffer,
    /// Binds the uniform alone.
    pub lights: wgpu::BindGroup,
    lamps: Vec<Lamp>,
    lamp_table: wgpu::Buffer,
    clusters: wgpu::Buffer,
    sky_sampler: wgpu::Sampler,
    shadow_sampler: wgpu::Sampler,
    sky: Option<Sky>,
    shadows: Option<ShadowMaps>,
}

/// The lighting of one picture.
pub struct Prepared {
    pub cascades: Vec<Cascade>,
    /// The map that each cascade is to be drawn into.
    pub maps: Vec<wgpu::TextureView>,
    pub has_lamps: bool,
    /// Group 1 of the lit pass.
    pub group: wgpu::BindGroup,
}

impl Lighting {
    pub fn new(device: &wgpu::Device, layouts: &Layouts) -> Self {
        let uniform = layouts::buffer(device, "lights", size_of::<Lights>(), BufferUsages::UNIFORM);
        Self {
            lights: group(device, &layouts.lights, [(0, uniform.as_entire_binding())]),
            uniform,
            lamps: Vec::new(),
            lamp_table: layouts::buffer(device, "lamps", MOST_LAMPS * size_of::<Lamp>(), BufferUsages::STORAGE),
            clusters: layouts::buffer(device, "clusters", 4, BufferUsages::STORAGE),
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
        }
    }

    /// Makes the next picture filter the sky, after one whose commands may never have run.
    pub fn forget_sky(&mut self) {
        self.sky = None;
    }

    /// Uploads the lights and records the work that must come before the lit pass, except for drawing the shadows.
    /// `pass` has the view bound.
    pub fn prepare(
        &mut self,
        (gpu, layouts, pipelines): (&Gpu, &Layouts, &LightPipelines),
        pass: &mut wgpu::ComputePass,
        (world, shot, view): (&World, &Shot, &View),
        casters: &[Bounds],
    ) -> Prepared {
        let device = &gpu.device;
        let is_sunny = sunlight(&world.settings.sun) != Vec3::ZERO;
        let cascades = if is_sunny { cascades::fit(casters, shot, view) } else { Vec::new() };
        lamps::gather(&mut self.lamps, world, shot, view);
        let clusters = Clusters::new(&self.lamps, shot, view);
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&Lights::new(world, shot, &cascades, clusters)));
        if !self.lamps.is_empty() {
            self.sort_lamps((gpu, layouts, pipelines), pass, &clusters);
        }

        let sky = self.filter_sky((gpu, layouts, pipelines), pass, Filtered::of(world));
        let shape = cascades::maps(shot);
        self.shadows.take_if(|shadows| shadows.shape != shape);
        let shadows = self.shadows.get_or_insert_with(|| ShadowMaps::new(device, shape));
        let resources = [
            (0, self.uniform.as_entire_binding()),
            (1, self.lamp_table.as_entire_binding()),
            (2, TextureView(&sky.image)),
            (3, Sampler(&self.sky_sampler)),
            (4, self.clusters.as_entire_binding()),
            (5, TextureView(&sky.atlas)),
            (6, TextureView(&shadows.all)),
            (7, Sampler(&self.shadow_sampler)),
        ];
        let group = group(device, &layouts.lighting, resources);
        self.sky = Some(sky);
        Prepared { has_lamps: !self.lamps.is_empty(), maps: shadows.each[..cascades.len()].to_vec(), cascades, group }
    }

    fn sort_lamps(
        &mut self,
        (gpu, layouts, pipelines): (&Gpu, &Layouts, &LightPipelines),
        pass: &mut wgpu::ComputePass,
        clusters: &Clusters,
    ) {
        if self.clusters.size() < clusters.bytes() as u64 {
            let size = clusters.bytes().next_power_of_two();
            self.clusters = layouts::buffer(&gpu.device, "clusters", size, BufferUsages::STORAGE);
        }
        gpu.queue.write_buffer(&self.lamp_table, 0, bytemuck::cast_slice(&self.lamps));
        let buffers = [(0, &self.uniform), (1, &self.lamp_table), (4, &self.clusters)];
        let resources = buffers.map(|(binding, buffer)| (binding, buffer.as_entire_binding()));
        pass.set_pipeline(&pipelines.sort_lamps);
        pass.set_bind_group(1, &group(&gpu.device, &layouts.clusters, resources), &[]);
        let groups = (clusters.cells + 3) / 4;
        pass.dispatch_workgroups(groups.x, groups.y, groups.z);
    }

    fn filter_sky(
        &mut self,
        (gpu, layouts, pipelines): (&Gpu, &Layouts, &LightPipelines),
        pass: &mut wgpu::ComputePass,
        filtered: Filtered,
    ) -> Sky {
        let texture = |size| targets::attachment(&gpu.device, COLOR, size, 1, targets::COMPUTED);
        let (image, atlas) = match (self.sky.take(), &filtered) {
            (Some(sky), _) if sky.filtered.is(&filtered) => return sky,
            (Some(Sky { filtered: Filtered::BuiltIn(_), image, atlas }), Filtered::BuiltIn(_)) => (image, atlas),
            // The built-in sky is smooth, and a script may change it at every tick.
            (_, Filtered::BuiltIn(_)) => (texture((1, 1)), texture((3 * 64, 64))),
            (_, Filtered::Image(image)) => (panorama::upload(gpu, image), texture((3 * 128, 128))),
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
        Sky { filtered, image, atlas }
    }
}
