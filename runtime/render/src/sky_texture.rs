//! Uploads the sky's image as half floats, with box-filtered mipmaps that conserve its energy.

use super::mips::linear_rgb;
use super::targets::HDR;
use glam::Vec3;
use halyard_geometry::image::{Image, Pixels};
use halyard_gpu::Gpu;
use halyard_scene::Color;
use wgpu::util::DeviceExt;

/// A larger image is downsampled to this many texels a side.
const MAX_SIDE: u32 = 4096;

pub fn upload(gpu: &Gpu, image: &Image) -> wgpu::TextureView {
    let shrink = image.size.0.max(image.size.1).div_ceil(MAX_SIDE);
    let (width, height) = (image.size.0.div_ceil(shrink), image.size.1.div_ceil(shrink));
    let mut level = box_filter(image.size, (width, height), |index| match &image.pixels {
        Pixels::Bytes(pixels) => linear_rgb(Color([pixels[index][0], pixels[index][1], pixels[index][2]])),
        Pixels::Radiance(pixels) => Vec3::from(pixels[index].map(|it| if it > 0.0 { it.min(1e20) } else { 0.0 })),
    });
    let mip_level_count = width.max(height).ilog2() + 1;
    let size = |level: u32| ((width >> level).max(1), (height >> level).max(1));
    let mut texels = Vec::with_capacity(level.len() * 3 / 2);
    for mip in 0..mip_level_count {
        let to_half = |value: f32| half::f16::from_f32(value.min(half::f16::MAX.to_f32())).to_bits();
        texels.extend(level.iter().map(|radiance| radiance.extend(1.0).to_array().map(to_half)));
        level = box_filter(size(mip), size(mip + 1), |index| level[index]);
    }
    let descriptor = wgpu::TextureDescriptor {
        label: Some("sky"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: HDR,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let bytes = bytemuck::cast_slice(&texels);
    gpu.device
        .create_texture_with_data(&gpu.queue, &descriptor, Default::default(), bytes)
        .create_view(&Default::default())
}

/// Each new texel is the mean of a block of old ones, and the blocks partition the image.
fn box_filter(from: (u32, u32), to: (u32, u32), texel: impl Fn(usize) -> Vec3) -> Vec<Vec3> {
    let block = |at: u32, from: u32, to: u32| (at * from / to) as usize..((at + 1) * from / to) as usize;
    let mean = |at: u32| {
        let (columns, rows) = (block(at % to.0, from.0, to.0), block(at / to.0, from.1, to.1));
        let count = (columns.len() * rows.len()) as f32;
        rows.flat_map(|row| columns.clone().map(move |column| row * from.0 as usize + column)).map(&texel).sum::<Vec3>()
            / count
    };
    (0..to.0 * to.1).map(mean).collect()
}
