//! Counter-based random numbers and lattice noise. They use only integer and correctly rounded arithmetic, so results
//! are the same on every platform.
//!
//! Scripts, terrain and wind each use a different hash. Saved scenes depend on the first two, and the third must match
//! WGSL, which has only 32-bit integers.

use glam::{DVec3, Vec3};
use std::ops::{Add, Mul, Sub};
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub fn hash<const COUNT: usize>(seed: u64, words: [u64; COUNT]) -> u64 {
    xxh3_64_with_seed(words.map(u64::to_le_bytes).as_flattened(), seed)
}

/// Maps random bits uniformly to [0, 1).
pub fn to_unit_interval(bits: u64) -> f64 {
    (bits >> 11) as f64 / (1_u64 << 53) as f64
}

/// The `index`th number of a stream, in [0, 1). The mixing is SplitMix64's.
pub fn random_unit(stream: u64, index: u64) -> f32 {
    let mut bits = stream.wrapping_mul(0xd1b5_4a32_d192_ed03).wrapping_add(index).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 40) as f32 / (1 << 24) as f32
}

/// Perlin's quintic fade: from 0 to 1, with neither slope nor curvature at the ends.
pub fn smootherstep<T: Copy + From<f32> + Add<Output = T> + Sub<Output = T> + Mul<Output = T>>(x: T) -> T {
    x * x * x * (x * (x * T::from(6.0) - T::from(15.0)) + T::from(10.0))
}

/// Value noise in [-1, 1], which unlike gradient noise is not zero at whole numbers.
pub fn value_noise(seed: u64, point: DVec3) -> f64 {
    let cell = point.floor();
    let blend = (point - cell).map(smootherstep);
    let part = |corner: u64| {
        let steps = [0, 1, 2].map(|axis| corner >> axis & 1);
        let weight: f64 = (0..3).map(|axis| if steps[axis] == 1 { blend[axis] } else { 1.0 - blend[axis] }).product();
        let lattice_point = [0, 1, 2].map(|axis| (cell[axis] as i64 as u64).wrapping_add(steps[axis]));
        weight * (2.0 * to_unit_interval(hash(seed, lattice_point)) - 1.0)
    };
    (0..8).map(part).sum::<f64>().clamp(-1.0, 1.0)
}

/// The floor of `number`, and its fractional part.
pub fn floor_and_fract(number: f64) -> (i64, f64) {
    let whole = (number as i64).saturating_sub(i64::from(number < 0.0));
    (whole, (number - whole as f64).clamp(0.0, 1.0))
}

/// Three channels of value noise in [-1, 1] that repeat every 256 cells, as `sim/wind.wgsl` computes them.
pub fn periodic_vector_noise(at: DVec3) -> Vec3 {
    let [x, y, z] = at.to_array().map(|coordinate| {
        let (cell, part) = floor_and_fract(coordinate);
        let blend = (part * part * (3.0 - 2.0 * part)) as f32;
        [(cell as u32 & 255, 1.0 - blend), ((cell as u32).wrapping_add(1) & 255, blend)]
    });
    let mut sum = Vec3::ZERO;
    for corner in 0..8 {
        let (x, y, z) = (x[corner & 1], y[corner >> 1 & 1], z[corner >> 2]);
        let mut bits = (x.0 | y.0 << 8 | z.0 << 16).wrapping_mul(0x9e37_79b1).wrapping_add(0x7f4a_7c15);
        bits = (bits ^ bits >> 15).wrapping_mul(0x85eb_ca6b);
        bits = (bits ^ bits >> 13).wrapping_mul(0xc2b2_ae35);
        bits ^= bits >> 16;
        sum +=
            Vec3::new((bits & 1023) as f32, (bits >> 10 & 1023) as f32, (bits >> 20 & 1023) as f32) * (x.1 * y.1 * z.1);
    }
    (sum - 511.5) / 512.0
}
