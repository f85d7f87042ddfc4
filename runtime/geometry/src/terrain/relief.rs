//! The heights of a terrain: what its mesh can hold, and the same with what only its normal map can.

use super::craters::{craters, pits};
use super::grid::Grid;
use super::noise::{add_octave, smootherstep};
use crate::Terrain;

/// From one octave to the next. The ratio of cells is not 2, so that their lattices never line up.
const CELL_RATIO: f32 = 2.07;
const GAIN: f32 = 0.5;
/// Of the first octave, over `height`. Noise seldom comes near its own bound.
const AMPLITUDE: f32 = 1.5;
const MOST_OCTAVES: u64 = 24;
/// The narrowest cell of noise, and the least radius of a crater, that a grid can show, in its spacings.
const LEAST_CELL: f32 = 2.0;
const LEAST_RADIUS: f32 = 1.5;
/// Texels of the normal map along a cell of the mesh, while the map is between its usual sizes.
const TEXELS_A_CELL: usize = 8;
const USUAL_TEXELS: [usize; 2] = [128, 1024];

/// At the points of the mesh.
pub fn coarse(terrain: &Terrain) -> Grid {
    let mut grid = Grid::level(terrain.resolution as usize, mesh_spacing(terrain));
    shape(terrain, &mut grid);
    grid
}

/// At the middles of the normal map's texels.
pub fn fine(terrain: &Terrain) -> Grid {
    let cells = (terrain.resolution as usize - 1).next_power_of_two();
    let texels = (cells * TEXELS_A_CELL).clamp(USUAL_TEXELS[0], USUAL_TEXELS[1]).max(2 * cells);
    let (spacing, texel) = (mesh_spacing(terrain), terrain.size / texels as f32);
    let mut grid = Grid::level(texels, texel);
    shape(terrain, &mut grid);
    let grit = octaves(terrain).filter(|(_, cell, _)| (LEAST_CELL * texel..LEAST_CELL * spacing).contains(cell));
    grit.for_each(|(stream, cell, amplitude)| add_octave(&mut grid, stream, cell, amplitude * terrain.height));
    let shown = LEAST_RADIUS * texel..=LEAST_RADIUS * spacing;
    let small = craters(terrain).chain(pits(terrain, *shown.end())).filter(|crater| shown.contains(&crater.radius));
    small.for_each(|crater| crater.dig(&mut grid));
    grid
}

fn mesh_spacing(terrain: &Terrain) -> f32 {
    terrain.size / (terrain.resolution - 1) as f32
}

/// The stream, the cell and the share of `height` of each.
fn octaves(terrain: &Terrain) -> impl Iterator<Item = (u64, f32, f32)> {
    let first = (u64::from(terrain.seed) << 32, terrain.wavelength, AMPLITUDE);
    let next = |&(stream, cell, amplitude): &(u64, f32, f32)| Some((stream + 1, cell / CELL_RATIO, amplitude * GAIN));
    std::iter::successors(Some(first), next).take(if terrain.height > 0.0 { MOST_OCTAVES as usize } else { 0 })
}

/// Gives a level grid the hills and craters that are wide enough for the mesh.
fn shape(terrain: &Terrain, grid: &mut Grid) {
    let spacing = mesh_spacing(terrain);
    let hills = octaves(terrain).filter(|(_, cell, _)| *cell >= LEAST_CELL * spacing);
    hills.for_each(|(stream, cell, amplitude)| add_octave(grid, stream, cell, amplitude));
    // Holds them within `height` without cutting their tops flat.
    grid.heights.iter_mut().for_each(|share| *share *= terrain.height / (1.0 + *share * *share).sqrt());
    craters(terrain).filter(|crater| crater.radius > LEAST_RADIUS * spacing).for_each(|crater| crater.dig(grid));

    // Every triangle that reaches into the clearing is level.
    let (level, slope) = (terrain.clearing + 1.5 * spacing, terrain.clearing.max(terrain.wavelength / 3.0));
    for row in grid.around(0.0, level + slope) {
        for column in grid.around(0.0, level + slope) {
            let (x, z) = (grid.place(column), grid.place(row));
            let share = (((x * x + z * z).sqrt() - level) / slope).clamp(0.0, 1.0);
            grid.heights[row * grid.points + column] *= smootherstep(share);
        }
    }
}
