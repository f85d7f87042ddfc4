//! Builds a texture's mip chain on the CPU with a box filter. Colours are averaged in linear space.

use glam::Vec3;
use half::f16;
use halyard_core::color::{linear_to_srgb, srgb_to_linear};
use halyard_geometry::image::{Image, Pixels};
use halyard_scene::Color;
use std::borrow::Cow;
use std::sync::LazyLock;
use wgpu::TextureFormat;

/// The resolution of the linear-to-sRGB table. The darkest bytes are five steps apart.
const LINEAR_STEPS: usize = 16383;

/// How a texture slot interprets an image's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TexelKind {
    /// sRGB, with an alpha that is ignored.
    Color,
    /// sRGB, premultiplied by its alpha on upload.
    PremultipliedColor,
    /// Linear data, such as normals or roughness.
    Data,
    /// Whether alpha reaches this threshold. Each mip level then holds the fraction of texels that do.
    Coverage(u8),
}

pub struct MipChain {
    pub format: TextureFormat,
    /// Of the first level.
    pub size: (u32, u32),
    /// Every level, concatenated, down to one texel.
    pub bytes: Vec<u8>,
}

/// Indexed by sRGB byte.
static LINEAR_FROM_SRGB: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0)));

static SRGB_FROM_LINEAR: LazyLock<Vec<u8>> =
    LazyLock::new(|| (0..=LINEAR_STEPS).map(|step| linear_to_srgb(step as f32 / LINEAR_STEPS as f32)).collect());

/// Decodes an sRGB colour.
pub fn linear_rgb(Color([red, green, blue]): Color) -> Vec3 {
    let linear = &*LINEAR_FROM_SRGB;
    Vec3::new(linear[usize::from(red)], linear[usize::from(green)], linear[usize::from(blue)])
}

impl MipChain {
    /// Levels with a side over `max_side` are left out.
    pub fn new(image: &Image, kind: TexelKind, max_side: u32) -> Self {
        let chain = ChainBuilder { size: image.size, max_side };
        let (linear, srgb) = (&*LINEAR_FROM_SRGB, &SRGB_FROM_LINEAR[..]);
        let byte = |value: f32| (value + 0.5) as u8;
        let to_srgb = |linear: f32| srgb[(linear * LINEAR_STEPS as f32 + 0.5) as usize];
        let decode = |[r, g, b, a]: [u8; 4]| [linear[r as usize], linear[g as usize], linear[b as usize], a as f32];
        let encode = |[r, g, b, a]: [f32; 4]| [to_srgb(r), to_srgb(g), to_srgb(b), byte(a)];
        match (&image.pixels, kind) {
            (Pixels::Bytes(texels), TexelKind::Color) => {
                chain.build(TextureFormat::Rgba8UnormSrgb, texels.into(), decode, encode)
            }
            (Pixels::Bytes(texels), TexelKind::PremultipliedColor) => {
                let premultiply = |&texel: &[u8; 4]| match texel[3] {
                    255 => texel,
                    alpha => {
                        let ([r, g, b, a], fraction) = (decode(texel), alpha as f32 / 255.0);
                        encode([r * fraction, g * fraction, b * fraction, a])
                    }
                };
                chain.build(TextureFormat::Rgba8UnormSrgb, texels.iter().map(premultiply).collect(), decode, encode)
            }
            (Pixels::Bytes(texels), TexelKind::Data) => chain.build(
                TextureFormat::Rgba8Unorm,
                texels.into(),
                |[r, g, b, a]| [r as f32, g as f32, b as f32, a as f32],
                |[r, g, b, a]| [byte(r), byte(g), byte(b), byte(a)],
            ),
            (Pixels::Bytes(texels), TexelKind::Coverage(threshold)) => {
                let covered = texels.iter().map(|texel| if texel[3] >= threshold { 255 } else { 0 }).collect();
                chain.build(
                    TextureFormat::R8Unorm,
                    covered,
                    |fraction: u8| [fraction as f32, 0.0, 0.0, 0.0],
                    |sum| byte(sum[0]),
                )
            }
            (Pixels::Radiance(_), TexelKind::Coverage(_)) => Self::white(),
            (Pixels::Radiance(texels), _) => {
                let encode = |texel: [f32; 4]| texel.map(|part| f16::from_f32(part.min(f16::MAX.to_f32())).to_bits());
                let texels = texels.iter().map(|&[r, g, b]| encode([r, g, b, 1.0])).collect();
                let decode = |texel: [u16; 4]| texel.map(|bits| f16::from_bits(bits).to_f32());
                chain.build(TextureFormat::Rgba16Float, texels, decode, encode)
            }
        }
    }

    pub fn white() -> Self {
        Self { format: TextureFormat::Rgba8Unorm, size: (1, 1), bytes: vec![255; 4] }
    }

    pub fn levels(&self) -> u32 {
        self.size.0.max(self.size.1).ilog2() + 1
    }
}

struct ChainBuilder {
    size: (u32, u32),
    max_side: u32,
}

impl ChainBuilder {
    fn build<T: bytemuck::Pod>(
        self,
        format: TextureFormat,
        mut level: Cow<[T]>,
        decode: impl Fn(T) -> [f32; 4],
        encode: impl Fn([f32; 4]) -> T,
    ) -> MipChain {
        let (mut width, mut height) = self.size;
        let (mut first, mut bytes) = (None, Vec::new());
        loop {
            if width.max(height) <= self.max_side {
                first.get_or_insert((width, height));
                bytes.extend_from_slice(bytemuck::cast_slice(&level));
            }
            if let Some(size) = first.filter(|_| width.max(height) == 1) {
                return MipChain { format, size, bytes };
            }
            let (columns, rows, texels) = (taps(width), taps(height), &level[..]);
            let mut halved = Vec::with_capacity(columns.len() * rows.len());
            for row_taps in &rows {
                halved.extend(columns.iter().map(|column_taps| {
                    let mut sum = [0.0; 4];
                    for &(y, y_weight) in row_taps {
                        for &(x, x_weight) in column_taps {
                            let ([r, g, b, a], weight) = (decode(texels[y * width as usize + x]), y_weight * x_weight);
                            sum = [sum[0] + r * weight, sum[1] + g * weight, sum[2] + b * weight, sum[3] + a * weight];
                        }
                    }
                    encode(sum)
                }));
            }
            (width, height, level) = (columns.len() as u32, rows.len() as u32, halved.into());
        }
    }
}

/// For each texel along a side of the next level, the source texels and their weights. An odd side takes three taps, so
/// that no texel is dropped and the image does not shift.
fn taps(side: u32) -> Vec<Vec<(usize, f32)>> {
    let half = side as usize / 2;
    let fraction = |part: usize| part as f32 / side as f32;
    let covered = |at: usize| match side {
        1 => vec![(0, 1.0)],
        _ if side.is_multiple_of(2) => vec![(2 * at, 0.5), (2 * at + 1, 0.5)],
        _ => vec![(2 * at, fraction(half - at)), (2 * at + 1, fraction(half)), (2 * at + 2, fraction(at + 1))],
    };
    (0..half.max(1)).map(covered).collect()
}
