//! Vertex colours and per-slot UVs on the GPU, and the bind groups of `render/attributes.wgsl`.
//!
//! They are storage buffers that the vertex shader indexes, so meshes with and without them share pipelines, and the
//! solver's vertices need no room for them.

use super::instance::flag;
use super::layouts;
use halyard_geometry::mesh::VertexAttributes;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use wgpu::util::{BufferInitDescriptor, DeviceExt};

#[derive(Clone)]
pub struct AttributeGroup {
    pub group: wgpu::BindGroup,
    /// The instance flags that tell the shader which buffers are filled.
    pub flags: u32,
}

pub struct AttributeCache {
    device: wgpu::Device,
    layout: wgpu::BindGroupLayout,
    /// For meshes that have no attributes.
    pub blank: wgpu::BindGroup,
    /// Keyed by address, which the `Weak` keeps from being reused.
    uploaded: Mutex<BTreeMap<usize, (Weak<VertexAttributes>, AttributeGroup)>>,
}

impl AttributeCache {
    pub fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
        let ty = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only: true },
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let visibility = wgpu::ShaderStages::VERTEX;
        let entries = &[0, 1].map(|binding| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None });
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("attributes"), entries })
    }

    pub fn new(device: &wgpu::Device) -> Self {
        let layout = Self::layout(device);
        let blank = upload(device, &layout, &VertexAttributes::default()).group;
        Self { device: device.clone(), layout, blank, uploaded: Mutex::default() }
    }

    /// `None` if there are none.
    pub fn group(&self, attributes: &Arc<VertexAttributes>) -> Option<AttributeGroup> {
        (!attributes.is_empty()).then(|| {
            let upload = || (Arc::downgrade(attributes), upload(&self.device, &self.layout, attributes));
            self.uploaded.lock().entry(Arc::as_ptr(attributes).addr()).or_insert_with(upload).1.clone()
        })
    }

    pub fn free_unused(&self) {
        self.uploaded.lock().retain(|_, (attributes, _)| attributes.strong_count() > 0);
    }
}

fn upload(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, attributes: &VertexAttributes) -> AttributeGroup {
    let colors: Vec<_> = attributes
        .colors
        .iter()
        .map(|color| color.to_array().map(|channel| (channel * 65535.0).round() as u16))
        .collect();
    let lists: [(&[u8], u32); 2] = [
        (bytemuck::cast_slice(&colors), flag::HAS_VERTEX_COLORS),
        (bytemuck::cast_slice(&attributes.slot_uvs), flag::HAS_SLOT_UVS),
    ];
    let mut flags = 0;
    let [colors, slot_uvs] = lists.map(|(bytes, flag)| {
        let is_filled = !bytes.is_empty() && bytes.len() as u64 <= device.limits().max_storage_buffer_binding_size;
        flags |= flag::when(is_filled, flag);
        // A binding must hold at least one element.
        let contents = if is_filled { bytes } else { &[0; 32] };
        let usage = wgpu::BufferUsages::STORAGE;
        device.create_buffer_init(&BufferInitDescriptor { label: Some("attributes"), contents, usage })
    });
    let resources = [(0, colors.as_entire_binding()), (1, slot_uvs.as_entire_binding())];
    AttributeGroup { group: layouts::group(device, layout, resources), flags }
}
