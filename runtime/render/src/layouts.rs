//! The bind group layouts that do not belong to a material, and constructors for bind groups and buffers.

use super::targets::{HDR, OUTPUT};
use wgpu::{BindGroupLayout, BindingResource, BindingType, BufferBindingType, SamplerBindingType, ShaderStages};
use wgpu::{TextureSampleType, TextureViewDimension};

#[derive(Clone)]
pub struct Layouts {
    pub view: BindGroupLayout,
    /// Everything that `render/lighting.wgsl` reads.
    pub lighting: BindGroupLayout,
    /// The uniform of `render/lights.wgsl` alone.
    pub lights: BindGroupLayout,
    pub prefilter: BindGroupLayout,
    pub clusters: BindGroupLayout,
    pub bloom: BindGroupLayout,
    pub resolve: BindGroupLayout,
    pub resolve_draft: BindGroupLayout,
    pub mask: BindGroupLayout,
}

impl Layouts {
    pub fn new(device: &wgpu::Device) -> Self {
        let layout = |visibility, types: &[(u32, BindingType)]| {
            let entry = |&(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = types.iter().map(entry).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let uniform = buffer(BufferBindingType::Uniform);
        let [storage, storage_mut] = [true, false].map(|read_only| buffer(BufferBindingType::Storage { read_only }));
        let view_dimension = TextureViewDimension::D2;
        let [image, multisampled_image] = [false, true].map(|multisampled| {
            let sample_type = TextureSampleType::Float { filterable: !multisampled };
            BindingType::Texture { sample_type, view_dimension, multisampled }
        });
        let [hdr, output] = [HDR, OUTPUT].map(|format| BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format,
            view_dimension,
        });
        let [shadows, atlas] = [TextureViewDimension::D2Array, view_dimension].map(|view_dimension| {
            BindingType::Texture { sample_type: TextureSampleType::Depth, view_dimension, multisampled: false }
        });
        let [filter, compare] =
            [SamplerBindingType::Filtering, SamplerBindingType::Comparison].map(BindingType::Sampler);
        let (graphics, compute) = (ShaderStages::VERTEX_FRAGMENT, ShaderStages::COMPUTE);
        let lighting = [uniform, storage, image, filter, storage, image, shadows, compare, storage, atlas, atlas];
        Self {
            view: layout(graphics | compute, &[(0, uniform)]),
            lighting: layout(graphics, &(0..).zip(lighting).collect::<Vec<_>>()),
            lights: layout(graphics | compute, &[(0, uniform)]),
            prefilter: layout(compute, &[(0, uniform), (2, image), (3, filter), (4, hdr)]),
            clusters: layout(compute, &[(0, uniform), (1, storage), (4, storage_mut)]),
            bloom: layout(compute, &[(1, multisampled_image), (2, image), (3, image), (4, filter), (5, hdr)]),
            resolve: layout(compute, &[(1, multisampled_image), (2, image), (3, image), (4, filter), (6, output)]),
            resolve_draft: layout(graphics, &[(2, image), (3, image)]),
            mask: layout(graphics, &[(0, image), (1, filter)]),
        }
    }
}

pub fn group<const N: usize>(
    device: &wgpu::Device,
    layout: &BindGroupLayout,
    resources: [(u32, BindingResource); N],
) -> wgpu::BindGroup {
    let entries = resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

/// A buffer that the queue writes.
pub fn buffer(device: &wgpu::Device, label: &str, size: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let (size, usage) = (size as u64, usage | wgpu::BufferUsages::COPY_DST);
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

/// Clamped at the edges.
pub fn bilinear() -> wgpu::SamplerDescriptor<'static> {
    wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    }
}
