//! Perlin's gradient noise over a whole height grid, evaluated row by row.

use super::grid::HeightGrid;
use halyard_core::noise::{random_unit, smootherstep};

/// Adds one octave of Perlin noise, within ±`amplitude`. `cell` must be wider than the grid's spacing.
pub fn add_octave(grid: &mut HeightGrid, stream: u64, cell: f32, amplitude: f32) {
    let points = grid.points;
    // Each octave is shifted, or else all would be zero at the same points.
    let [columns, rows] = [0, 1].map(|axis| {
        let locate = |index| {
            let coordinate = grid.coordinate(index) / cell + random_unit(stream, axis);
            (coordinate.floor() as i32, coordinate - coordinate.floor(), smootherstep(coordinate - coordinate.floor()))
        };
        (0..points).map(locate).collect::<Vec<_>>()
    });
    let (first, last) = (columns[0].0, columns[points - 1].0 + 1);
    let gradients = |z: i32| -> Vec<(f32, f32)> {
        let gradient = |x: i32| {
            let corner = (u64::from(x as u32) << 32 | u64::from(z as u32)) << 1;
            let part = |axis| (2.0 * random_unit(!stream, corner | axis) - 1.0) * amplitude;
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
        // Along one row, each lattice column reduces to a slope and a height.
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
