//! A grid of unit cubes, each split into five tetrahedra, and their adjacency.
//!
//! A node is odd if its coordinates have an odd sum. Each odd corner of a cube is the apex of one tetrahedron, and the
//! four even corners form the central one, so neighbouring cubes agree on their shared diagonal.

use glam::{IVec3, Vec3, ivec3};

pub const TETS_PER_CUBE: usize = 5;
/// The slot of the central tetrahedron among a cube's five.
const CENTRAL_SLOT: usize = 4;

#[derive(Clone, Copy)]
pub struct Grid {
    pub counts: IVec3,
}

/// Every point from `low` to `high`, both included, with x changing fastest.
pub fn points_in_box(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    (low.z..=high.z)
        .flat_map(move |z| (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| ivec3(x, y, z))))
}

fn flatten(at: IVec3, counts: IVec3) -> usize {
    (at.z as usize * counts.y as usize + at.y as usize) * counts.x as usize + at.x as usize
}

/// The corner of the cube, in zeros and ones, that is the apex of the tetrahedron in `slot`.
fn apex(cube: IVec3, slot: usize) -> IVec3 {
    let (y, z) = (slot as i32 & 1, slot as i32 >> 1);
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

    pub fn cube_of(self, tet: usize) -> IVec3 {
        let (index, across, up) = (tet / TETS_PER_CUBE, self.counts.x as usize, self.counts.y as usize);
        ivec3((index % across) as i32, (index / across % up) as i32, (index / across / up) as i32)
    }

    /// The cube that holds the point, or else the nearest.
    pub fn cube_at(self, point: Vec3) -> IVec3 {
        point.as_ivec3().clamp(IVec3::ZERO, self.counts - 1)
    }

    /// The cubes from `low` to `high` that are in the grid.
    pub fn cubes(self, low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
        points_in_box(low.max(IVec3::ZERO), high.min(self.counts - 1))
    }

    pub fn tets_of(self, cube: IVec3) -> std::ops::Range<usize> {
        let first = self.cube_index(cube) * TETS_PER_CUBE;
        first..first + TETS_PER_CUBE
    }

    /// The tetrahedron that contains the point, or else one nearby.
    pub fn tet_at(self, point: Vec3) -> usize {
        let cube = self.cube_at(point);
        let within = (point - cube.as_vec3()).clamp(Vec3::ZERO, Vec3::ONE);
        let slot = (0..CENTRAL_SLOT).find(|&slot| (within - apex(cube, slot).as_vec3()).abs().element_sum() < 1.0);
        self.tets_of(cube).start + slot.unwrap_or(CENTRAL_SLOT)
    }

    /// In an order that gives a positive volume.
    pub fn nodes(self, tet: usize) -> [IVec3; 4] {
        let cube = self.cube_of(tet);
        let [a, b, c, d] = match tet % TETS_PER_CUBE {
            CENTRAL_SLOT => [0, 1, 2, 3].map(|slot| apex(cube, slot) ^ IVec3::X),
            slot => [IVec3::ZERO, IVec3::X, IVec3::Y, IVec3::Z].map(|axis| apex(cube, slot) ^ axis),
        };
        let ordered = if (b - a).cross(c - a).dot(d - a) > 0 { [a, b, c, d] } else { [a, b, d, c] };
        ordered.map(|corner| cube + corner)
    }

    /// The tetrahedra that share a face with this one.
    pub fn neighbours(self, tet: usize) -> impl Iterator<Item = usize> {
        let (cube, slot) = (self.cube_of(tet), tet % TETS_PER_CUBE);
        let first = tet - slot;
        let across = |axis: IVec3| {
            let other = cube + axis * (apex(cube, slot) * 2 - 1);
            let corner = apex(cube, slot) ^ axis;
            let exists = other.min_element() >= 0 && other.cmplt(self.counts).all();
            exists.then(|| self.tets_of(other).start + (corner.y + 2 * corner.z) as usize)
        };
        let around = match slot {
            CENTRAL_SLOT => [0, 1, 2, 3].map(|slot| Some(first + slot)),
            _ => [Some(first + CENTRAL_SLOT), across(IVec3::X), across(IVec3::Y), across(IVec3::Z)],
        };
        around.into_iter().flatten()
    }
}
