//! The layouts of the bind groups that do not belong to a material.

use wgpu::{BindingType, SamplerBindingType, TextureSampleType};

pub struct Layouts {
    pub view: wgpu::BindGroupLayout,
    pub lighting: wgpu::BindGroupLayout,
    pub mask: wgpu::BindGroupLayout,
}

impl Layouts {
    pub fn new(device: &wgpu::Device) -> Self {
        let layout = |types: &[BindingType]| {
            let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = (0..).zip(types).map(entry).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let sampled = |sample_type, sampler| {
            let view_dimension = wgpu::TextureViewDimension::D2;
            let texture = BindingType::Texture { sample_type, view_dimension, multisampled: false };
            layout(&[texture, BindingType::Sampler(sampler)])
        };
        let ty = wgpu::BufferBindingType::Uniform;
        Self {
            view: layout(&[BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }]),
            lighting: sampled(TextureSampleType::Depth, SamplerBindingType::Comparison),
            mask: sampled(TextureSampleType::Float { filterable: true }, SamplerBindingType::Filtering),
        }
    }
}
