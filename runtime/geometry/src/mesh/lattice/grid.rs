//! A block of unit cubes, each cut into five tetrahedra, and how those cells adjoin.
//!
//! A node is odd if its coordinates have an odd sum. Each odd corner of a cube is the tip of one cell, and the four
//! even corners make the middle one, so neighbouring cubes agree on the diagonal between them.

use glam::{IVec3, Vec3, ivec3};

pub const CELLS_PER_CUBE: usize = 5;
/// The place of the middle cell among a cube's five.
const MIDDLE: usize = 4;

#[derive(Clone, Copy)]
pub struct Grid {
    pub counts: IVec3,
}

/// Every point from `low` to `high`, both included, with x changing fastest.
pub fn block(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    (low.z..=high.z)
        .flat_map(move |z| (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| ivec3(x, y, z))))
}

fn flatten(at: IVec3, counts: IVec3) -> usize {
    (at.z as usize * counts.y as usize + at.y as usize) * counts.x as usize + at.x as usize
}

/// The corner of the cube, in zeros and ones, that is the tip of the cell in this place.
fn tip(cube: IVec3, place: usize) -> IVec3 {
    let (y, z) = (place as i32 & 1, place as i32 >> 1);
    ivec3((cube.element_sum() + y + z + 1) & 1, y, z)
}

impl Grid {
    pub fn cube_count(self) -> usize {
        flatten(self.counts - 1, self.counts) + 1
    }

    pub fn node_count(self) -> usize {
        self.node_index(self.counts) + 1
    }

    pub fn cube_index(self, cube: IVec3) -> usize {
        flatten(cube, self.counts)
    }

    pub fn node_index(self, node: IVec3) -> usize {
        flatten(node, self.counts + 1)
    }

    pub fn cube_of(self, cell: usize) -> IVec3 {
        let (index, across, up) = (cell / CELLS_PER_CUBE, self.counts.x as usize, self.counts.y as usize);
        ivec3((index % across) as i32, (index / across % up) as i32, (index / across / up) as i32)
    }

    /// The cube that holds the point, or else the nearest.
    pub fn cube_at(self, point: Vec3) -> IVec3 {
        point.as_ivec3().clamp(IVec3::ZERO, self.counts - 1)
    }

    /// The cubes from `low` to `high` that are in the grid.
    pub fn cubes(self, low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
        block(low.max(IVec3::ZERO), high.min(self.counts - 1))
    }

    pub fn cells_of(self, cube: IVec3) -> std::ops::Range<usize> {
        let first = self.cube_index(cube) * CELLS_PER_CUBE;
        first..first + CELLS_PER_CUBE
    }

    /// The cell that holds the point, or else one nearby.
    pub fn cell_at(self, point: Vec3) -> usize {
        let cube = self.cube_at(point);
        let within = (point - cube.as_vec3()).clamp(Vec3::ZERO, Vec3::ONE);
        let place = (0..MIDDLE).find(|&place| (within - tip(cube, place).as_vec3()).abs().element_sum() < 1.0);
        self.cells_of(cube).start + place.unwrap_or(MIDDLE)
    }

    /// In an order that gives a positive volume.
    pub fn nodes(self, cell: usize) -> [IVec3; 4] {
        let cube = self.cube_of(cell);
        let [a, b, c, d] = match cell % CELLS_PER_CUBE {
            MIDDLE => [0, 1, 2, 3].map(|place| tip(cube, place) ^ IVec3::X),
            place => [IVec3::ZERO, IVec3::X, IVec3::Y, IVec3::Z].map(|axis| tip(cube, place) ^ axis),
        };
        let ordered = if (b - a).cross(c - a).dot(d - a) > 0 { [a, b, c, d] } else { [a, b, d, c] };
        ordered.map(|corner| cube + corner)
    }

    /// The cells that share a face with this one.
    pub fn neighbours(self, cell: usize) -> impl Iterator<Item = usize> {
        let (cube, place) = (self.cube_of(cell), cell % CELLS_PER_CUBE);
        let first = cell - place;
        let across = |axis: IVec3| {
            let other = cube + axis * (tip(cube, place) * 2 - 1);
            let corner = tip(cube, place) ^ axis;
            let exists = other.min_element() >= 0 && other.cmplt(self.counts).all();
            exists.then(|| self.cells_of(other).start + (corner.y + 2 * corner.z) as usize)
        };
        let around = match place {
            MIDDLE => [0, 1, 2, 3].map(|place| Some(first + place)),
            _ => [Some(first + MIDDLE), across(IVec3::X), across(IVec3::Y), across(IVec3::Z)],
        };
        around.into_iter().flatten()
    }
}
