//! Whole-image filters. Those that scripts can call wrap around the edges, so tiling textures stay seamless.

use glam::{Vec3, Vec4, vec3};
use std::ops::{Add, Mul, Sub};
use tiny_skia::Pixmap;
use xxhash_rust::xxh3::xxh3_64;

pub fn blank((width, height): (u32, u32)) -> Pixmap {
    Pixmap::new(width, height).expect("sizes are checked when an image or a canvas is made")
}

fn pixels(pixmap: &Pixmap) -> &[[u8; 4]] {
    pixmap.data().as_chunks().0
}

fn pixels_mut(pixmap: &mut Pixmap) -> &mut [[u8; 4]] {
    pixmap.data_mut().as_chunks_mut().0
}

fn to_floats(pixel: [u8; 4]) -> Vec4 {
    Vec4::new(pixel[0].into(), pixel[1].into(), pixel[2].into(), pixel[3].into())
}

/// Clamps each channel to alpha, as premultiplied colour requires.
fn to_bytes(color: Vec4) -> [u8; 4] {
    let [red, green, blue, alpha] = (color.min(Vec4::splat(color.w)) + 0.5).to_array();
    [red as u8, green as u8, blue as u8, alpha as u8]
}

pub fn halved(whole: &Pixmap) -> Pixmap {
    let mut half = blank((whole.width() / 2, whole.height() / 2));
    let (stride, width) = (whole.width() as usize, half.width() as usize);
    for (index, pixel) in pixels_mut(&mut half).iter_mut().enumerate() {
        let corner = 2 * (index / width * stride + index % width);
        let sum: Vec4 = [0, 1, stride, stride + 1].map(|step| to_floats(pixels(whole)[corner + step])).iter().sum();
        *pixel = to_bytes(sum / 4.0);
    }
    half
}

pub fn blur(pixmap: &mut Pixmap, radius: f32) {
    let mut colors: Vec<_> = pixels(pixmap).iter().copied().map(to_floats).collect();
    gaussian_blur(&mut colors, pixmap.width() as usize, radius);
    pixels_mut(pixmap).iter_mut().zip(colors).for_each(|(pixel, color)| *pixel = to_bytes(color));
}

/// Approximates a Gaussian blur with three box blurs per axis. `radius` is the total support.
fn gaussian_blur<T>(values: &mut [T], width: usize, radius: f32)
where
    T: Copy + Default + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
{
    if radius <= 0.0 {
        return;
    }
    let height = values.len() / width;
    for (lines, line_stride, length, stride) in [(height, width, width, 1), (width, 1, height, width)] {
        let box_radius = (radius / 3.0).min(length as f32);
        let (whole, edge_weight, weight) = (box_radius as usize, box_radius.fract(), 1.0 / (2.0 * box_radius + 1.0));
        let mut padded = Vec::new();
        for start in (0..lines).flat_map(|line| [line * line_stride; 3]) {
            padded.clear();
            let first = 2 * length - whole - 1;
            padded.extend((first..first + length + 2 * whole + 2).map(|at| values[start + at % length * stride]));
            let mut sum = padded[1..2 * whole + 2].iter().fold(T::default(), |sum, value| sum + *value);
            for at in 0..length {
                let ahead = padded[at + 2 * whole + 2];
                values[start + at * stride] = (sum + (padded[at] + ahead) * edge_weight) * weight;
                sum = sum + ahead - padded[at + 1];
            }
        }
    }
}

/// Multiplies the colour by value noise centred on 1. Each axis has a whole number of cells, so the noise tiles.
pub fn grain(pixmap: &mut Pixmap, size: [f32; 2], amount: f32) {
    let axis = |length: u32, size: f32| -> Vec<_> {
        let cells = (length as f32 / size.max(1.0)).round().max(1.0) as usize;
        let place = |pixel: u32| {
            let at = pixel as f32 * cells as f32 / length as f32;
            ([at as usize % cells, (at as usize + 1) % cells], at.fract() * at.fract() * (3.0 - 2.0 * at.fract()))
        };
        (0..length).map(place).collect()
    };
    let (columns, rows) = (axis(pixmap.width(), size[0]), axis(pixmap.height(), size[1]));
    let value = |column: usize, row: usize| {
        let words = [column as u32, row as u32, size[0].to_bits(), size[1].to_bits()];
        (xxh3_64(words.map(u32::to_le_bytes).as_flattened()) >> 40) as f32 / (1 << 23) as f32 - 1.0
    };
    let cells = columns.last().map_or(0, |(pair, _)| pair[0] + 2);
    for (line, ([above, below], down)) in pixels_mut(pixmap).chunks_mut(columns.len()).zip(rows) {
        let values: Vec<_> =
            (0..cells).map(|cell| value(cell, above) * (1.0 - down) + value(cell, below) * down).collect();
        for (pixel, &([left, right], across)) in line.iter_mut().zip(&columns) {
            let noise = values[left] * (1.0 - across) + values[right] * across;
            *pixel = to_bytes(to_floats(*pixel) * Vec3::splat(1.0 + amount * noise).extend(1.0));
        }
    }
}

/// Converts a height map, in which white is `depth` pixels above black, to a normal map. Heights are blurred as floats,
/// since bytes would leave terraces.
pub fn normals(source: &Pixmap, depth: f32, softness: f32) -> Pixmap {
    let (width, height) = (source.width() as usize, source.height() as usize);
    let level = |pixel: &[u8; 4]| to_floats(*pixel).truncate().element_sum() / 765.0 * depth;
    let mut heights: Vec<_> = pixels(source).iter().map(level).collect();
    gaussian_blur(&mut heights, width, softness);
    let mut map = blank((source.width(), source.height()));
    for (index, pixel) in pixels_mut(&mut map).iter_mut().enumerate() {
        let (x, y) = (index % width + width, index / width + height);
        let at = |x: usize, y: usize| heights[y % height * width + x % width];
        // Green is up, and rows run down.
        let normal = vec3(at(x - 1, y) - at(x + 1, y), at(x, y + 1) - at(x, y - 1), 2.0).normalize();
        *pixel = to_bytes(((normal + 1.0) * 127.5).extend(255.0));
    }
    map
}

/// Converts to straight alpha. A transparent pixel takes a neighbour's colour, so that filtering gives cut-outs no dark
/// fringe.
pub fn unpremultiplied(pixmap: &Pixmap) -> Vec<[u8; 4]> {
    let (source, width) = (pixmap.pixels(), pixmap.width() as isize);
    let straight = |index: usize| {
        let near = [0, -1, 1, -width, width, -width - 1, -width + 1, width - 1, width + 1];
        let mut near = near.into_iter().filter_map(|step| source.get(index.checked_add_signed(step)?));
        let color = near.find(|pixel| pixel.alpha() > 0).unwrap_or(&source[index]).demultiply();
        [color.red(), color.green(), color.blue(), source[index].alpha()]
    };
    let mut texels = pixels(pixmap).to_vec();
    for (index, texel) in texels.iter_mut().enumerate() {
        if texel[3] < 255 {
            *texel = straight(index);
        }
    }
    texels
}
