//! The textures that a picture is drawn into, for one size and quality, and the passes that write textures.

use super::layouts::{self, Layouts};
use std::sync::OnceLock;
use wgpu::{BindingResource, LoadOp, StoreOp, TextureFormat, TextureUsages};

/// Linear light, exposed but not yet tone-mapped.
pub const COLOR: TextureFormat = TextureFormat::Rgba16Float;
/// Holds sRGB values, which the shaders encode themselves.
pub const PICTURE: TextureFormat = TextureFormat::Rgba8Unorm;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub const MASK: TextureFormat = TextureFormat::R8Unorm;
pub const ID: TextureFormat = TextureFormat::Rgba32Uint;
/// For a texture that one compute pass writes and a later pass reads.
pub const COMPUTED: TextureUsages = TextureUsages::STORAGE_BINDING.union(TextureUsages::TEXTURE_BINDING);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    /// For moving pictures on a software driver: no anti-aliasing or bloom, and coarser shadows.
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
    pub picture: wgpu::TextureView,
    /// What the lit pass draws, with every sample kept.
    pub light: wgpu::TextureView,
    pub depth: wgpu::TextureView,
    pub mask: wgpu::TextureView,
    pub mask_group: wgpu::BindGroup,
    /// The editor's layers, and their samples if a pixel has several. Made when first needed.
    layers: OnceLock<(wgpu::TextureView, Option<wgpu::TextureView>)>,
}

impl Targets {
    pub fn new(device: &wgpu::Device, layouts: &Layouts, size: (u32, u32), quality: Quality) -> Self {
        let mask = attachment(device, MASK, size, 1, TextureUsages::TEXTURE_BINDING);
        let sampler = device.create_sampler(&layouts::bilinear());
        let resources = [(0, BindingResource::TextureView(&mask)), (1, BindingResource::Sampler(&sampler))];
        Self {
            size,
            quality,
            picture: attachment(device, PICTURE, size, 1, COMPUTED | TextureUsages::COPY_SRC),
            light: attachment(device, COLOR, size, quality.samples(), TextureUsages::TEXTURE_BINDING),
            depth: attachment(device, DEPTH, size, quality.samples(), TextureUsages::empty()),
            mask_group: layouts::group(device, &layouts.mask, resources),
            mask,
            layers: OnceLock::new(),
        }
    }

    /// The texture that will hold the editor's layers, and the attachment that draws them.
    pub fn layers(&self, device: &wgpu::Device) -> (&wgpu::TextureView, wgpu::RenderPassColorAttachment<'_>) {
        let (layers, multisampled) = self.layers.get_or_init(|| {
            let samples = self.quality.samples();
            let multisampled = || attachment(device, PICTURE, self.size, samples, TextureUsages::empty());
            (
                attachment(device, PICTURE, self.size, 1, TextureUsages::TEXTURE_BINDING),
                (samples > 1).then(multisampled),
            )
        });
        let mut color = cleared(layers);
        if let Some(multisampled) = multisampled {
            (color.view, color.resolve_target, color.ops.store) = (multisampled, Some(layers), StoreOp::Discard);
        }
        (layers, color)
    }
}

pub fn cleared(view: &wgpu::TextureView) -> wgpu::RenderPassColorAttachment<'_> {
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() }
}

/// Starts a pass with group 0 bound. `depth` is the attachment, how it starts, and whether it is kept.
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
