//! The GPU cache of materials' textures, and the bind groups of `render/textures.wgsl`.
//!
//! An image is uploaded when first drawn. It is freed once it is dropped, or has gone unused for many draws.

use super::mips::{MipChain, TexelKind};
use halyard_geometry::image::Image;
use halyard_geometry::mesh::{Filter, Sampler, Samplers, Wrap};
use halyard_gpu::Gpu;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use wgpu::util::{DeviceExt, TextureDataOrder};

const SLOTS: usize = 7;
/// How many draws an unused texture is kept for, so that hiding and showing an entity uploads nothing.
const MAX_IDLE_DRAWS: u64 = 600;
const ANISOTROPY: u16 = 16;

/// In binding order.
pub type Slots = [Option<(Arc<Image>, TexelKind)>; SLOTS];

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sampling {
    /// A texture that is not tiled must be clamped, or its opposite edges would bleed into each other.
    pub samplers: Samplers,
    pub is_anisotropic: bool,
}

/// An image's address, which the `Weak` in its entry keeps from being reused.
type Key = (usize, TexelKind);

struct Uploaded {
    image: Weak<Image>,
    view: wgpu::TextureView,
    last_drawn: u64,
}

#[derive(Default)]
struct Cache {
    draw_count: u64,
    textures: BTreeMap<Key, Uploaded>,
    samplers: BTreeMap<(Sampler, bool), wgpu::Sampler>,
    groups: BTreeMap<([Option<Key>; SLOTS], Sampling), wgpu::BindGroup>,
}

pub struct TextureCache {
    gpu: Gpu,
    is_software: bool,
    layout: wgpu::BindGroupLayout,
    /// Fills the slots that a material leaves empty.
    blank: wgpu::TextureView,
    cache: Mutex<Cache>,
}

impl TextureCache {
    pub fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
        let texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let types = [texture; SLOTS].into_iter().chain(Samplers::default().map(|_| sampler));
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<_> = (0..).zip(types).map(entry).collect();
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("material"), entries: &entries })
    }

    pub fn new(gpu: &Gpu) -> Self {
        let (layout, blank) = (Self::layout(&gpu.device), upload(gpu, &MipChain::white()));
        Self { gpu: gpu.clone(), is_software: gpu.is_software(), layout, blank, cache: Mutex::default() }
    }

    pub fn group(&self, slots: &Slots, sampling: Sampling) -> wgpu::BindGroup {
        let device = &self.gpu.device;
        // Mesa 22 visits every texel under a pixel, which takes minutes for a floor that reaches the horizon.
        let sampling = Sampling { is_anisotropic: sampling.is_anisotropic && !self.is_software, ..sampling };
        let Cache { draw_count, textures, samplers, groups } = &mut *self.cache.lock();
        let keys = slots.each_ref().map(|slot| {
            let (image, kind) = slot.as_ref()?;
            let key = (Arc::as_ptr(image).addr(), *kind);
            let uploaded = textures.entry(key).or_insert_with(|| {
                let mips = MipChain::new(image, *kind, device.limits().max_texture_dimension_2d);
                Uploaded { image: Arc::downgrade(image), view: upload(&self.gpu, &mips), last_drawn: 0 }
            });
            uploaded.last_drawn = *draw_count;
            Some(key)
        });
        let group = groups.entry((keys, sampling)).or_insert_with(|| {
            let samplers = sampling.samplers.map(|wanted| {
                let key = (wanted, sampling.is_anisotropic);
                samplers.entry(key).or_insert_with(|| sampler(device, wanted, sampling.is_anisotropic)).clone()
            });
            let views = keys.map(|key| key.map_or(&self.blank, |key| &textures[&key].view));
            let resources = views.map(wgpu::BindingResource::TextureView).into_iter();
            let resources = resources.chain(samplers.iter().map(wgpu::BindingResource::Sampler));
            let entries: Vec<_> =
                (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
            let layout = &self.layout;
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("material"), layout, entries: &entries })
        });
        group.clone()
    }

    /// Call once for each image drawn.
    pub fn free_unused(&self) {
        let Cache { draw_count, textures, groups, .. } = &mut *self.cache.lock();
        let before = textures.len();
        textures.retain(|(_, kind), uploaded| {
            // Dragging or animating an alpha cutoff makes a new coverage texture for each value.
            let max_idle = if matches!(kind, TexelKind::Coverage(_)) { 2 } else { MAX_IDLE_DRAWS };
            uploaded.image.strong_count() > 0 && *draw_count - uploaded.last_drawn < max_idle
        });
        if textures.len() < before {
            groups.retain(|(keys, _), _| keys.iter().flatten().all(|key| textures.contains_key(key)));
        }
        *draw_count += 1;
    }
}

fn upload(gpu: &Gpu, mips: &MipChain) -> wgpu::TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: Some("material"),
        size: wgpu::Extent3d { width: mips.size.0, height: mips.size.1, depth_or_array_layers: 1 },
        mip_level_count: mips.levels(),
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: mips.format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let texture = gpu.device.create_texture_with_data(&gpu.queue, &descriptor, TextureDataOrder::MipMajor, &mips.bytes);
    texture.create_view(&Default::default())
}

fn sampler(device: &wgpu::Device, sampler: Sampler, is_anisotropic: bool) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    let [mag_filter, min_filter] = [sampler.mag, sampler.min].map(|filter| match filter {
        Filter::Nearest => wgpu::FilterMode::Nearest,
        Filter::Linear => wgpu::FilterMode::Linear,
    });
    let is_trilinear = [Some(sampler.mag), Some(sampler.min), sampler.mipmap] == [Some(Filter::Linear); 3];
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter,
        min_filter,
        mipmap_filter: match sampler.mipmap {
            Some(Filter::Linear) => wgpu::MipmapFilterMode::Linear,
            _ => wgpu::MipmapFilterMode::Nearest,
        },
        // 0.25 rounds to the first level. At 0 the minification filter would never be chosen.
        lod_max_clamp: if sampler.mipmap.is_some() { 32.0 } else { 0.25 },
        anisotropy_clamp: if is_anisotropic && is_trilinear { ANISOTROPY } else { 1 },
        ..Default::default()
    })
}
