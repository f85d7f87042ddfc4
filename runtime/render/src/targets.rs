//! The render targets for one size and quality, and functions that create attachments and begin passes.

use super::layouts::{self, Layouts};
use std::sync::OnceLock;
use wgpu::{BindingResource, LoadOp, StoreOp, TextureFormat, TextureUsages};

/// Linear radiance, exposed but not yet tone-mapped.
pub const HDR: TextureFormat = TextureFormat::Rgba16Float;
/// Holds sRGB values, which the shaders encode themselves.
pub const OUTPUT: TextureFormat = TextureFormat::Rgba8Unorm;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const MASK: TextureFormat = TextureFormat::R8Unorm;
pub const ID: TextureFormat = TextureFormat::Rgba32Uint;
/// For a texture that one compute pass writes and a later pass reads.
pub const COMPUTE_OUTPUT: TextureUsages = TextureUsages::STORAGE_BINDING.union(TextureUsages::TEXTURE_BINDING);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    /// For interactive use on a software driver: no anti-aliasing or bloom, and coarser shadows.
    Draft,
    Full,
}

impl Quality {
    pub(super) fn samples(self) -> u32 {
        if self == Self::Full { 4 } else { 1 }
    }
}

pub struct Targets {
    pub size: (u32, u32),
    pub quality: Quality,
    pub output: wgpu::TextureView,
    /// The forward pass's colour. It stays multisampled until post-processing resolves it.
    pub hdr: wgpu::TextureView,
    pub depth: wgpu::TextureView,
    pub mask: wgpu::TextureView,
    pub mask_group: wgpu::BindGroup,
    /// The debug overlays, and their multisampled attachment if they need one. Created on first use.
    overlays: OnceLock<(wgpu::TextureView, Option<wgpu::TextureView>)>,
}

impl Targets {
    pub fn new(device: &wgpu::Device, layouts: &Layouts, size: (u32, u32), quality: Quality) -> Self {
        let mask = attachment(device, MASK, size, 1, TextureUsages::TEXTURE_BINDING);
        let sampler = device.create_sampler(&layouts::bilinear());
        let resources = [(0, BindingResource::TextureView(&mask)), (1, BindingResource::Sampler(&sampler))];
        Self {
            size,
            quality,
            output: attachment(device, OUTPUT, size, 1, COMPUTE_OUTPUT | TextureUsages::COPY_SRC),
            hdr: attachment(device, HDR, size, quality.samples(), TextureUsages::TEXTURE_BINDING),
            depth: attachment(device, DEPTH, size, quality.samples(), TextureUsages::empty()),
            mask_group: layouts::group(device, &layouts.mask, resources),
            mask,
            overlays: OnceLock::new(),
        }
    }

    /// The texture that will hold the debug overlays, and the attachment that draws into it.
    pub fn overlays(&self, device: &wgpu::Device) -> (&wgpu::TextureView, wgpu::RenderPassColorAttachment<'_>) {
        let (overlays, multisampled) = self.overlays.get_or_init(|| {
            let samples = self.quality.samples();
            let multisampled = || attachment(device, OUTPUT, self.size, samples, TextureUsages::empty());
            (attachment(device, OUTPUT, self.size, 1, TextureUsages::TEXTURE_BINDING), (samples > 1).then(multisampled))
        });
        let mut color = cleared(overlays);
        if let Some(multisampled) = multisampled {
            (color.view, color.resolve_target, color.ops.store) = (multisampled, Some(overlays), StoreOp::Discard);
        }
        (overlays, color)
    }
}

pub fn cleared(view: &wgpu::TextureView) -> wgpu::RenderPassColorAttachment<'_> {
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() }
}

/// Begins a pass with group 0 bound. `depth` is the attachment with its load and store operations.
pub fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    first_group: &wgpu::BindGroup,
    color: Option<wgpu::RenderPassColorAttachment>,
    depth: Option<(&wgpu::TextureView, LoadOp<f32>, StoreOp)>,
) -> wgpu::RenderPass<'a> {
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: color.map(Some).as_slice(),
        depth_stencil_attachment: depth.map(|(view, load, store)| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations { load, store }),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    pass.set_bind_group(0, first_group, &[]);
    pass
}

/// Runs a thread for each texel, in workgroups of 8 by 8.
pub fn dispatch_over(pass: &mut wgpu::ComputePass, output: &wgpu::TextureView) {
    pass.dispatch_workgroups(output.texture().width().div_ceil(8), output.texture().height().div_ceil(8), 1);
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

/// Copies a texture to a new readback buffer. Returns it with its padded bytes per row.
pub fn copy_to_readback(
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
