//! The pipelines of `render/overlays.wgsl`. None writes depth, and pins skip the depth test so that they show inside
//! solids.

use super::Quality;
use super::targets::{DEPTH, OUTPUT};
use halyard_physics::Vertex;
use std::mem::offset_of;
use wgpu::{BufferBindingType, CompareFunction, PrimitiveTopology, VertexFormat, VertexStepMode};

#[derive(Clone)]
pub struct OverlayPipelines {
    pub layout: wgpu::BindGroupLayout,
    /// For each [`Quality`]: strain, wireframe, pins, contacts and heat map.
    pub by_quality: [[wgpu::RenderPipeline; 5]; 2],
}

impl OverlayPipelines {
    pub fn new(device: &wgpu::Device, view: &wgpu::BindGroupLayout, module: &wgpu::ShaderModule) -> Self {
        let storage = BufferBindingType::Storage { read_only: true };
        let entries = [(0, BufferBindingType::Uniform), (1, storage), (2, storage)].map(|(binding, ty)| {
            let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
            wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::VERTEX_FRAGMENT, ty, count: None }
        });
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let groups = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(view), Some(&layout)],
            ..Default::default()
        });
        let attribute = |shader_location, format, offset: usize| wgpu::VertexAttribute {
            format,
            offset: offset as u64,
            shader_location,
        };
        let index = [attribute(0, VertexFormat::Uint32, 0)];
        let vertex = [
            attribute(0, VertexFormat::Float32x3, offset_of!(Vertex, position)),
            attribute(1, VertexFormat::Float32x3, offset_of!(Vertex, normal)),
        ];
        let kinds = [
            ("strain", PrimitiveTopology::TriangleList, size_of::<Vertex>(), VertexStepMode::Vertex, &vertex[..]),
            ("wire", PrimitiveTopology::LineList, size_of::<u32>(), VertexStepMode::Vertex, &index[..]),
            ("pin", PrimitiveTopology::TriangleStrip, size_of::<u32>(), VertexStepMode::Instance, &index[..]),
            ("contact", PrimitiveTopology::TriangleStrip, 0, VertexStepMode::Instance, &[]),
            ("heat", PrimitiveTopology::TriangleList, size_of::<Vertex>(), VertexStepMode::Vertex, &vertex[..]),
        ];
        let target = wgpu::ColorTargetState { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..OUTPUT.into() };
        let by_quality = [Quality::Draft, Quality::Full].map(|quality| {
            kinds.map(|(kind, topology, stride, step_mode, attributes)| {
                let compare = if kind == "pin" { CompareFunction::Always } else { CompareFunction::GreaterEqual };
                let buffers = [Some(wgpu::VertexBufferLayout { array_stride: stride as u64, step_mode, attributes })];
                device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                    label: Some(kind),
                    layout: Some(&groups),
                    vertex: wgpu::VertexState {
                        module,
                        entry_point: Some(&format!("place_{kind}")),
                        compilation_options: Default::default(),
                        buffers: if attributes.is_empty() { &[] } else { &buffers },
                    },
                    primitive: wgpu::PrimitiveState { topology, ..Default::default() },
                    depth_stencil: Some(wgpu::DepthStencilState {
                        format: DEPTH,
                        depth_write_enabled: Some(false),
                        depth_compare: Some(compare),
                        stencil: Default::default(),
                        bias: Default::default(),
                    }),
                    multisample: wgpu::MultisampleState { count: quality.samples(), ..Default::default() },
                    fragment: Some(wgpu::FragmentState {
                        module,
                        entry_point: Some(&format!("shade_{kind}")),
                        compilation_options: Default::default(),
                        targets: &[Some(target.clone())],
                    }),
                    multiview_mask: None,
                    cache: None,
                })
            })
        });
        Self { layout, by_quality }
    }
}
