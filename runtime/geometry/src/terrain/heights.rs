//! Terrain heights from fractal noise and craters: a coarse grid for the mesh, and a fine one for the normal map.

use super::craters::{craters, pits};
use super::grid::HeightGrid;
use super::noise::add_octave;
use crate::Terrain;
use halyard_core::noise::smootherstep;

/// The frequency ratio between octaves. It is not 2, so that their lattices never align.
const LACUNARITY: f32 = 2.07;
const GAIN: f32 = 0.5;
/// The amplitude of the first octave, relative to `height`. It exceeds 1 because noise seldom nears its bound.
const AMPLITUDE: f32 = 1.5;
const MAX_OCTAVES: u64 = 24;
/// The smallest noise cell and crater radius that a grid can represent, in grid spacings.
const MIN_CELL: f32 = 2.0;
const MIN_RADIUS: f32 = 1.5;
/// Normal map texels per mesh cell, while the map's size is within `TEXEL_RANGE`.
const TEXELS_PER_CELL: usize = 8;
const TEXEL_RANGE: [usize; 2] = [128, 1024];

/// Heights at the mesh's vertices.
pub fn coarse(terrain: &Terrain) -> HeightGrid {
    let mut grid = HeightGrid::flat(terrain.resolution as usize, mesh_spacing(terrain));
    add_hills_and_craters(terrain, &mut grid);
    grid
}

/// Heights at the normal map's texel centres.
pub fn fine(terrain: &Terrain) -> HeightGrid {
    let cells = (terrain.resolution as usize - 1).next_power_of_two();
    let texels = (cells * TEXELS_PER_CELL).clamp(TEXEL_RANGE[0], TEXEL_RANGE[1]).max(2 * cells);
    let (spacing, texel) = (mesh_spacing(terrain), terrain.size / texels as f32);
    let mut grid = HeightGrid::flat(texels, texel);
    add_hills_and_craters(terrain, &mut grid);
    let detail = octaves(terrain).filter(|(_, cell, _)| (MIN_CELL * texel..MIN_CELL * spacing).contains(cell));
    detail.for_each(|(stream, cell, amplitude)| add_octave(&mut grid, stream, cell, amplitude * terrain.height));
    let shown = MIN_RADIUS * texel..=MIN_RADIUS * spacing;
    let small = craters(terrain).chain(pits(terrain, *shown.end())).filter(|crater| shown.contains(&crater.radius));
    small.for_each(|crater| crater.apply(&mut grid));
    grid
}

fn mesh_spacing(terrain: &Terrain) -> f32 {
    terrain.size / (terrain.resolution - 1) as f32
}

/// Each octave's random stream, cell size and amplitude relative to `height`.
fn octaves(terrain: &Terrain) -> impl Iterator<Item = (u64, f32, f32)> {
    let first = (u64::from(terrain.seed) << 32, terrain.wavelength, AMPLITUDE);
    let next = |&(stream, cell, amplitude): &(u64, f32, f32)| Some((stream + 1, cell / LACUNARITY, amplitude * GAIN));
    std::iter::successors(Some(first), next).take(if terrain.height > 0.0 { MAX_OCTAVES as usize } else { 0 })
}

/// Adds the features that are wide enough for the mesh to a flat grid, then flattens the clearing.
fn add_hills_and_craters(terrain: &Terrain, grid: &mut HeightGrid) {
    let spacing = mesh_spacing(terrain);
    let hills = octaves(terrain).filter(|(_, cell, _)| *cell >= MIN_CELL * spacing);
    hills.for_each(|(stream, cell, amplitude)| add_octave(grid, stream, cell, amplitude));
    // A soft clamp to ±`height`, which leaves no flat tops.
    grid.heights.iter_mut().for_each(|fraction| *fraction *= terrain.height / (1.0 + *fraction * *fraction).sqrt());
    craters(terrain).filter(|crater| crater.radius > MIN_RADIUS * spacing).for_each(|crater| crater.apply(grid));

    // Every triangle that reaches into the clearing is level.
    let (flat_radius, slope) = (terrain.clearing + 1.5 * spacing, terrain.clearing.max(terrain.wavelength / 3.0));
    for row in grid.range_around(0.0, flat_radius + slope) {
        for column in grid.range_around(0.0, flat_radius + slope) {
            let (x, z) = (grid.coordinate(column), grid.coordinate(row));
            let fraction = (((x * x + z * z).sqrt() - flat_radius) / slope).clamp(0.0, 1.0);
            grid.heights[row * grid.points + column] *= smootherstep(fraction);
        }
    }
}
