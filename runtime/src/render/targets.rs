//! The textures that a picture is drawn into, for one size and quality.

use super::layouts::Layouts;
use wgpu::{TextureFormat, TextureUsages};

/// Holds sRGB values, which the shaders encode themselves: edges are then smoothed as the eye sees them.
pub const COLOR: TextureFormat = TextureFormat::Rgba8Unorm;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const MASK: TextureFormat = TextureFormat::R8Unorm;
pub const ID: TextureFormat = TextureFormat::Rgba32Uint;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    /// For moving pictures on a software driver: no anti-aliasing, and coarser shadows.
    Draft,
    Full,
}

impl Quality {
    pub(super) fn samples(self) -> u32 {
        if self == Self::Full { 4 } else { 1 }
    }

    pub(super) fn shadow_size(self) -> u32 {
        if self == Self::Full { 2048 } else { 768 }
    }

    pub(super) fn shadow_taps(self) -> u32 {
        if self == Self::Full { 5 } else { 1 }
    }
}

pub struct Targets {
    pub size: (u32, u32),
    pub quality: Quality,
    pub picture: wgpu::TextureView,
    pub multisampled: Option<wgpu::TextureView>,
    pub depth: wgpu::TextureView,
    pub shadow: wgpu::TextureView,
    pub shadow_group: wgpu::BindGroup,
    pub mask: wgpu::TextureView,
    pub mask_group: wgpu::BindGroup,
}

impl Targets {
    pub fn new(device: &wgpu::Device, layouts: &Layouts, size: (u32, u32), quality: Quality) -> Self {
        let sampled = |layout, texture, compare| {
            let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare,
                ..Default::default()
            });
            let entries = &[
                wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(texture) },
                wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::Sampler(&sampler) },
            ];
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
        };
        let (samples, shadow_size) = (quality.samples(), quality.shadow_size());
        let shadow = attachment(device, DEPTH, (shadow_size, shadow_size), 1, TextureUsages::TEXTURE_BINDING);
        let mask = attachment(device, MASK, size, 1, TextureUsages::TEXTURE_BINDING);
        Self {
            size,
            quality,
            picture: attachment(device, COLOR, size, 1, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC),
            multisampled: (samples > 1).then(|| attachment(device, COLOR, size, samples, TextureUsages::empty())),
            depth: attachment(device, DEPTH, size, samples, TextureUsages::empty()),
            shadow_group: sampled(&layouts.lighting, &shadow, Some(wgpu::CompareFunction::LessEqual)),
            mask_group: sampled(&layouts.mask, &mask, None),
            shadow,
            mask,
        }
    }
}

pub fn attachment(
    device: &wgpu::Device,
    format: TextureFormat,
    (width, height): (u32, u32),
    sample_count: u32,
    usage: TextureUsages,
) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("render target"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

/// Copies a texture to a buffer that can be read. Returns it with its padded bytes a row.
pub fn copy_out(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    texture: &wgpu::Texture,
) -> (wgpu::Buffer, u32) {
    let pixel_bytes = texture.format().block_copy_size(None).expect("a colour format has a size");
    let stride = (texture.width() * pixel_bytes).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("pixels"),
        size: u64::from(stride) * u64::from(texture.height()),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
    let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
    (buffer, stride)
}
