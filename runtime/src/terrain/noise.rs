//! Random numbers and gradient noise, from integers and exactly rounded arithmetic alone.

use super::grid::Grid;

/// The `index`th number of a stream, from 0 up to 1. The mixing is SplitMix64's.
pub fn chance(stream: u64, index: u64) -> f32 {
    let mut bits = stream.wrapping_mul(0xd1b5_4a32_d192_ed03).wrapping_add(index).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 40) as f32 / (1 << 24) as f32
}

/// From 0 to 1 as `share` goes from 0 to 1, with neither slope nor curvature at the ends.
pub fn ease(share: f32) -> f32 {
    share * share * share * (share * (share * 6.0 - 15.0) + 10.0)
}

/// Adds Perlin's noise, of at most `amplitude` either way, on a lattice whose `cell` is wider than the grid's spacing.
pub fn add_octave(grid: &mut Grid, stream: u64, cell: f32, amplitude: f32) {
    let points = grid.points;
    // Each octave is shifted, or else all would be zero at the same points.
    let [columns, rows] = [0, 1].map(|axis| {
        let locate = |index| {
            let place = grid.place(index) / cell + chance(stream, axis);
            (place.floor() as i32, place - place.floor(), ease(place - place.floor()))
        };
        (0..points).map(locate).collect::<Vec<_>>()
    });
    let (first, last) = (columns[0].0, columns[points - 1].0 + 1);
    let gradients = |z: i32| -> Vec<(f32, f32)> {
        let gradient = |x: i32| {
            let corner = (u64::from(x as u32) << 32 | u64::from(z as u32)) << 1;
            let part = |axis| (2.0 * chance(!stream, corner | axis) - 1.0) * amplitude;
            (part(0), part(1))
        };
        (first..=last).map(gradient).collect()
    };
    let (mut band, mut near, mut far) = (rows[0].0, gradients(rows[0].0), gradients(rows[0].0 + 1));
    for (heights, &(z, down, blend)) in grid.heights.chunks_mut(points).zip(&rows) {
        while band < z {
            band += 1;
            near = std::mem::replace(&mut far, gradients(band + 1));
        }
        // Along one row, each column of the lattice comes down to a slope and a height.
        let line = |(near, far): (&(f32, f32), &(f32, f32))| {
            (near.0 + (far.0 - near.0) * blend, near.1 * down * (1.0 - blend) + far.1 * (down - 1.0) * blend)
        };
        let lines: Vec<_> = near.iter().zip(&far).map(line).collect();
        let (lines, columns) = (&lines[..], &columns[..]);
        for (column, height) in heights.iter_mut().enumerate() {
            let (x, across, blend) = columns[column];
            let (left, right) = (lines[(x - first) as usize], lines[(x - first) as usize + 1]);
            let (left, right) = (left.0 * across + left.1, right.0 * (across - 1.0) + right.1);
            *height += left + (right - left) * blend;
        }
    }
}
