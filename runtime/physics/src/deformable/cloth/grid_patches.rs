//! An intact grid's patches: square tiles, of which all those of the same shape share one list of constraints.
//!
//! A tile's four colours are its rows' and its columns' edges from even and from odd particles.

use super::grid::Grid;
use super::patches::{PatchHeader, Patches, PatchesBuilder};
use crate::deformable::solver::records::{DistanceConstraint, PATCH_SLOTS};
use glam::{UVec2, uvec2};
use std::collections::BTreeMap;
use std::ops::Range;

/// In owned particles. It must be even.
const TILE_SIDE: u32 = 20;
const _: () = assert!((TILE_SIDE + 2) * (TILE_SIDE + 2) <= PATCH_SLOTS as u32);

impl Patches {
    pub fn from_grid(grid: Grid) -> Self {
        let mut patches = PatchesBuilder::default();
        let mut known = BTreeMap::new();
        for rows in tile_ranges(grid.counts.y) {
            for columns in tile_ranges(grid.counts.x) {
                let (start, end) = (uvec2(columns.start, rows.start), uvec2(columns.end, rows.end));
                let kind = [start.min(UVec2::ONE), end - start, (grid.counts - end).min(UVec2::splat(2))];
                let tile = Tile { grid, owned: [start, end] };
                let lists = *known.entry(kind.map(|each| each.to_array())).or_insert_with(|| tile.add(&mut patches));
                patches.add(lists, grid.index(tile.with_halo()[0]));
            }
        }
        patches.finish()
    }
}

/// The particles that each tile owns along one axis. The first has no halo before it, and so owns one more.
fn tile_ranges(count: u32) -> impl Iterator<Item = Range<u32>> {
    let starts = (1..count).step_by(TILE_SIDE as usize);
    starts.map(move |start| if start == 1 { 0 } else { start }..(start + TILE_SIDE).min(count))
}

struct Tile {
    grid: Grid,
    /// The first cell, and the one past the last.
    owned: [UVec2; 2],
}

fn cells([start, end]: [UVec2; 2]) -> impl Iterator<Item = UVec2> {
    (start.y..end.y).flat_map(move |row| (start.x..end.x).map(move |column| uvec2(column, row)))
}

impl Tile {
    /// Its range of cells, including the halo.
    fn with_halo(&self) -> [UVec2; 2] {
        [self.owned[0].saturating_sub(UVec2::ONE), (self.owned[1] + 1).min(self.grid.counts)]
    }

    fn add(&self, patches: &mut PatchesBuilder) -> PatchHeader {
        let (grid, halo, [start, end]) = (self.grid, self.with_halo(), self.owned);
        let is_owned = |cell: &UVec2| cell.cmpge(start).all() && cell.cmplt(end).all();
        let slot_cells: Vec<_> = cells(self.owned).chain(cells(halo).filter(|cell| !is_owned(cell))).collect();
        let slots: BTreeMap<_, _> = slot_cells.iter().map(|&cell| grid.index(cell)).zip(0_u16..).collect();
        let colour = |(axis, parity): (usize, u32)| {
            let step = UVec2::AXES[axis];
            let within = if axis == 0 { halo } else { [halo[0].with_x(start.x), halo[1].with_x(end.x)] };
            let constraint = |cell: UVec2| {
                let ends = [cell, cell + step].map(|end| slots[&grid.index(end)]);
                DistanceConstraint { ends, length: grid.spacing()[axis] }
            };
            cells([within[0], within[1] - step]).filter(|cell| cell[axis] % 2 == parity).map(constraint).collect()
        };
        let offsets = slot_cells.iter().map(|&cell| grid.index(cell) - grid.index(halo[0]));
        let owned = (end - start).element_product() as usize;
        patches.lists(owned, offsets, [(0, 0), (0, 1), (1, 0), (1, 1)].map(colour))
    }
}
