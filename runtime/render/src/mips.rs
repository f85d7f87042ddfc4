//! Turns an image into the texels of a texture and of its mip levels. Colours are averaged as light, not as bytes.

use glam::Vec3;
use half::f16;
use halyard_core::color::{decoded, encoded};
use halyard_geometry::image::{Image, Pixels};
use halyard_scene::Color;
use std::borrow::Cow;
use std::sync::LazyLock;
use wgpu::TextureFormat;

/// Steps of linear light in the table that encodes it. The darkest bytes are five steps apart.
const LIGHT_STEPS: usize = 16383;

/// What a slot takes an image's bytes to mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    /// sRGB, with an alpha that is ignored.
    Color,
    /// sRGB, which the texture holds multiplied by its alpha.
    ColorWithAlpha,
    Numbers,
    /// Whether alpha reaches this byte, so that each mip level holds the share of it that does.
    Cover(u8),
}

pub struct Mips {
    pub format: TextureFormat,
    /// Of the first level.
    pub size: (u32, u32),
    /// Every level, end to end, down to one texel.
    pub bytes: Vec<u8>,
}

/// By sRGB byte.
static LIGHT: LazyLock<[f32; 256]> = LazyLock::new(|| std::array::from_fn(|byte| decoded(byte as f32 / 255.0)));

static SRGB: LazyLock<Vec<u8>> =
    LazyLock::new(|| (0..=LIGHT_STEPS).map(|step| encoded(step as f32 / LIGHT_STEPS as f32)).collect());

pub fn linear(Color([red, green, blue]): Color) -> Vec3 {
    let light = &*LIGHT;
    Vec3::new(light[usize::from(red)], light[usize::from(green)], light[usize::from(blue)])
}

impl Mips {
    /// Levels with a side over `longest_side` are left out.
    pub fn new(image: &Image, meaning: Meaning, longest_side: u32) -> Self {
        let chain = Chain { size: image.size, longest_side };
        let (light, srgb) = (&*LIGHT, &SRGB[..]);
        let byte = |value: f32| (value + 0.5) as u8;
        let to_srgb = |light: f32| srgb[(light * LIGHT_STEPS as f32 + 0.5) as usize];
        let decode = |[r, g, b, a]: [u8; 4]| [light[r as usize], light[g as usize], light[b as usize], a as f32];
        let encode = |[r, g, b, a]: [f32; 4]| [to_srgb(r), to_srgb(g), to_srgb(b), byte(a)];
        match (&image.pixels, meaning) {
            (Pixels::Bytes(texels), Meaning::Color) => {
                chain.of(TextureFormat::Rgba8UnormSrgb, texels.into(), decode, encode)
            }
            (Pixels::Bytes(texels), Meaning::ColorWithAlpha) => {
                let multiplied = |&texel: &[u8; 4]| match texel[3] {
                    255 => texel,
                    alpha => {
                        let ([r, g, b, a], share) = (decode(texel), alpha as f32 / 255.0);
                        encode([r * share, g * share, b * share, a])
                    }
                };
                chain.of(TextureFormat::Rgba8UnormSrgb, texels.iter().map(multiplied).collect(), decode, encode)
            }
            (Pixels::Bytes(texels), Meaning::Numbers) => chain.of(
                TextureFormat::Rgba8Unorm,
                texels.into(),
                |[r, g, b, a]| [r as f32, g as f32, b as f32, a as f32],
                |[r, g, b, a]| [byte(r), byte(g), byte(b), byte(a)],
            ),
            (Pixels::Bytes(texels), Meaning::Cover(least)) => {
                let covered = texels.iter().map(|texel| if texel[3] >= least { 255 } else { 0 }).collect();
                chain.of(TextureFormat::R8Unorm, covered, |share: u8| [share as f32, 0.0, 0.0, 0.0], |sum| byte(sum[0]))
            }
            (Pixels::Radiance(_), Meaning::Cover(_)) => Self::white(),
            (Pixels::Radiance(texels), _) => {
                let encode = |texel: [f32; 4]| texel.map(|part| f16::from_f32(part.min(f16::MAX.to_f32())).to_bits());
                let texels = texels.iter().map(|&[r, g, b]| encode([r, g, b, 1.0])).collect();
                let decode = |texel: [u16; 4]| texel.map(|bits| f16::from_bits(bits).to_f32());
                chain.of(TextureFormat::Rgba16Float, texels, decode, encode)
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

struct Chain {
    size: (u32, u32),
    longest_side: u32,
}

impl Chain {
    fn of<T: bytemuck::Pod>(
        self,
        format: TextureFormat,
        mut level: Cow<[T]>,
        decode: impl Fn(T) -> [f32; 4],
        encode: impl Fn([f32; 4]) -> T,
    ) -> Mips {
        let (mut width, mut height) = self.size;
        let (mut first, mut bytes) = (None, Vec::new());
        loop {
            if width.max(height) <= self.longest_side {
                first.get_or_insert((width, height));
                bytes.extend_from_slice(bytemuck::cast_slice(&level));
            }
            if let Some(size) = first.filter(|_| width.max(height) == 1) {
                return Mips { format, size, bytes };
            }
            let (columns, rows, texels) = (taps(width), taps(height), &level[..]);
            let mut halved = Vec::with_capacity(columns.len() * rows.len());
            for down in &rows {
                halved.extend(columns.iter().map(|across| {
                    let mut sum = [0.0; 4];
                    for &(y, tall) in down {
                        for &(x, wide) in across {
                            let ([r, g, b, a], weight) = (decode(texels[y * width as usize + x]), tall * wide);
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

/// For each texel along a side of the next level, the texels that it covers and their weights. When the side is odd
/// they are three, so that nothing is dropped and the picture does not shift.
fn taps(side: u32) -> Vec<Vec<(usize, f32)>> {
    let half = side as usize / 2;
    let share = |part: usize| part as f32 / side as f32;
    let covered = |at: usize| match side {
        1 => vec![(0, 1.0)],
        _ if side.is_multiple_of(2) => vec![(2 * at, 0.5), (2 * at + 1, 0.5)],
        _ => vec![(2 * at, share(half - at)), (2 * at + 1, share(half)), (2 * at + 2, share(at + 1))],
    };
    (0..half.max(1)).map(covered).collect()
}
