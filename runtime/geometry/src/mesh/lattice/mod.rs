//! Fills a closed mesh with well-shaped tetrahedra.
//!
//! Cells are chosen from a grid that is fitted to the mesh's bounds, so a box is filled exactly. Then the boundary is
//! drawn onto the surface. No cell's least altitude is under 40% of the grid's, and each piece of the mesh becomes one
//! piece whose cells join face to face.

mod choosing;
mod fitting;
mod grid;
mod solid;

use super::Mesh;
use fitting::Gauge;
use glam::{IVec3, Mat3, Vec3};
use grid::Grid;
use solid::Solid;

/// The face opposite each node of a cell, anticlockwise from outside.
const OPPOSITE_FACES: [[usize; 3]; 4] = [[1, 2, 3], [0, 3, 2], [0, 1, 3], [0, 2, 1]];
/// A mesh that is flat still gets cells with a volume: this share of the cell size thick.
const THINNEST: f32 = 1e-3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lattice {
    pub positions: Vec<Vec3>,
    /// `(b - a).cross(c - a).dot(d - a)` is positive. Neighbours are near each other here and in `positions`.
    pub cells: Vec<[u32; 4]>,
    /// Anticlockwise from outside.
    pub boundary: Vec<[u32; 3]>,
    /// For each of the mesh's positions, a cell and barycentric weights, which may extrapolate.
    pub skin: Vec<(u32, [f32; 4])>,
}

impl Lattice {
    /// It takes memory in proportion to [`Lattice::most_particles`], so check that first.
    pub fn fill(mesh: &Mesh, cell_size: f32) -> Lattice {
        let bounds @ [origin, most] = mesh.bounds();
        let counts = cube_counts(bounds, cell_size);
        let size = most - origin;
        let cube_size = (size / counts).max(Vec3::splat(cell_size.min(size.max_element()) * THINNEST));
        let (grid, gauge) = (Grid { counts: counts.as_ivec3() }, Gauge::new(cube_size));
        let in_cubes = |position: &Vec3| ((*position - origin) / cube_size).min(counts);
        let points: Vec<_> = mesh.positions.iter().map(in_cubes).collect();
        let Some(solid) = Solid::new(grid, points.clone(), mesh.faces().collect()) else {
            return Lattice::default();
        };
        let (mut lattice, numbers) = Self::of_cells(grid, &choosing::choose(grid, &solid, gauge));
        fitting::fit(&mut lattice, &solid, gauge);
        lattice.skin = lattice.embed(&points, grid, &numbers);
        lattice.positions.iter_mut().for_each(|position| *position = origin + *position * cube_size);
        lattice
    }

    /// No mesh within these bounds is filled with more particles.
    pub fn most_particles(bounds: [Vec3; 2], cell_size: f32) -> u64 {
        let nodes = cube_counts(bounds, cell_size).to_array().map(|count| (count as u64).saturating_add(1));
        nodes.into_iter().fold(1, u64::saturating_mul)
    }

    /// The kept cells, with positions in cubes, and the number that each cell of the grid has among them.
    fn of_cells(grid: Grid, kept: &[bool]) -> (Self, Vec<Option<u32>>) {
        let mut order: Vec<_> = (0..kept.len()).filter(|&cell| kept[cell]).collect();
        order.sort_by_cached_key(|&cell| morton_code(grid.cube_of(cell)));
        let mut lattice = Self::default();
        let (mut cell_numbers, mut node_numbers) = (vec![None; kept.len()], vec![None; grid.node_count()]);
        for cell in order {
            let nodes = grid.nodes(cell);
            let numbered = nodes.map(|node| {
                *node_numbers[grid.node_index(node)].get_or_insert_with(|| {
                    lattice.positions.push(node.as_vec3());
                    lattice.positions.len() as u32 - 1
                })
            });
            cell_numbers[cell] = Some(lattice.cells.len() as u32);
            lattice.cells.push(numbered);
            let neighbours = || grid.neighbours(cell).filter(|&other| kept[other]);
            if neighbours().count() < 4 {
                for (node, face) in nodes.iter().zip(OPPOSITE_FACES) {
                    // Only the neighbour across this face would lack the node opposite it.
                    if neighbours().all(|other| grid.nodes(other).contains(node)) {
                        lattice.boundary.push(face.map(|corner| numbered[corner]));
                    }
                }
            }
        }
        (lattice, cell_numbers)
    }

    /// Gives each point to the cell nearby that holds it, or else that has least far to reach.
    fn embed(&self, points: &[Vec3], grid: Grid, numbers: &[Option<u32>]) -> Vec<(u32, [f32; 4])> {
        let frame = |cell: &[u32; 4]| {
            let [a, b, c, d] = cell.map(|node| self.positions[node as usize]);
            (a, Mat3::from_cols(b - a, c - a, d - a).inverse())
        };
        let frames: Vec<_> = self.cells.iter().map(frame).collect();
        let embed = |&point: &Vec3| {
            let weigh = |cell: u32| {
                let (first, from_offset) = frames[cell as usize];
                let rest = from_offset * (point - first);
                let weights = [1.0 - rest.element_sum(), rest.x, rest.y, rest.z];
                (weights[0].min(rest.min_element()), (cell, weights))
            };
            let home = grid.cube_at(point);
            let mut best = weigh(0);
            for cube in std::iter::once(home).chain(grid.cubes(home - 1, home + 1)) {
                let weighed = grid.cells_of(cube).filter_map(|cell| numbers[cell]).map(weigh);
                best = weighed.fold(best, |best, other| if other.0 > best.0 { other } else { best });
                if best.0 > -1e-4 {
                    break;
                }
            }
            best.1
        };
        points.iter().map(embed).collect()
    }
}

fn cube_counts([least, most]: [Vec3; 2], cell_size: f32) -> Vec3 {
    ((most - least) / cell_size).round().max(Vec3::ONE)
}

/// The coordinates' bits, interleaved. Cubes that are near in this order are near in space.
fn morton_code(cube: IVec3) -> u64 {
    let digit = |bit: i32| ((cube >> bit) & 1).dot(IVec3::new(1, 2, 4)) as u64;
    (0..21).fold(0, |code, bit| code | digit(bit) << (3 * bit))
}
