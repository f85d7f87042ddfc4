//! A whole grid's patches: square tiles, of which all that lie alike share one list of links.
//!
//! Links are swept along rows and then columns, those from even particles first. A tile starts at an odd particle, so
//! only its even links reach outside it, and a border of one particle is all that it borrows.

use super::grid::Grid;
use super::patches::{Lists, Patches, PatchesBuilder};
use crate::solver::records::{PATCH_SLOTS, PatchLink};
use glam::{UVec2, uvec2};
use std::collections::BTreeMap;
use std::ops::Range;

/// Particles that a tile owns each way. It is even.
const SIDE: u32 = 20;
const _: () = assert!((SIDE + 2) * (SIDE + 2) <= PATCH_SLOTS as u32);

impl Patches {
    pub fn of_grid(grid: Grid) -> Self {
        let mut patches = PatchesBuilder::default();
        let mut known = BTreeMap::new();
        for rows in stretches(grid.counts.y) {
            for columns in stretches(grid.counts.x) {
                let (start, end) = (uvec2(columns.start, rows.start), uvec2(columns.end, rows.end));
                let kind = [start.min(UVec2::ONE), end - start, (grid.counts - end).min(UVec2::splat(2))];
                let tile = Tile { grid, owned: [start, end] };
                let lists = *known.entry(kind.map(|each| each.to_array())).or_insert_with(|| tile.add(&mut patches));
                patches.add(lists, grid.index(tile.window()[0]));
            }
        }
        patches.finish()
    }
}

/// The particles that each tile owns along one axis. The first has no border before it, and so takes one more.
fn stretches(count: u32) -> impl Iterator<Item = Range<u32>> {
    let starts = (1..count).step_by(SIDE as usize);
    starts.map(move |start| if start == 1 { 0 } else { start }..(start + SIDE).min(count))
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
    /// Its own cells with their border.
    fn window(&self) -> [UVec2; 2] {
        [self.owned[0].saturating_sub(UVec2::ONE), (self.owned[1] + 1).min(self.grid.counts)]
    }

    fn add(&self, patches: &mut PatchesBuilder) -> Lists {
        let (grid, window, [start, end]) = (self.grid, self.window(), self.owned);
        let is_owned = |cell: &UVec2| cell.cmpge(start).all() && cell.cmplt(end).all();
        let members: Vec<_> = cells(self.owned).chain(cells(window).filter(|cell| !is_owned(cell))).collect();
        let slots: BTreeMap<_, _> = members.iter().map(|&cell| grid.index(cell)).zip(0_u16..).collect();
        let colour = |(axis, parity): (usize, u32)| {
            let step = UVec2::AXES[axis];
            let within = if axis == 0 { window } else { [window[0].with_x(start.x), window[1].with_x(end.x)] };
            let link = |cell: UVec2| {
                let ends = [cell, cell + step];
                let areas = ends.map(|end| grid.area(end));
                PatchLink::of(&grid.edge(cell, axis), ends.map(|end| slots[&grid.index(end)]), areas)
            };
            cells([within[0], within[1] - step]).filter(|cell| cell[axis] % 2 == parity).map(link).collect()
        };
        let offsets = members.iter().map(|&cell| grid.index(cell) - grid.index(window[0]));
        let owned = (end - start).element_product() as usize;
        patches.lists(owned, offsets, [(0, 0), (0, 1), (1, 0), (1, 1)].map(colour))
    }
}
