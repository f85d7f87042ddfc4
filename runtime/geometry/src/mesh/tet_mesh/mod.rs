//! Tetrahedral meshing of triangle meshes.
//!
//! Tetrahedra are selected from a grid fitted to the mesh's bounds, so a box is filled exactly. The boundary is then
//! moved onto the surface. No tetrahedron's smallest altitude is under 40% of the grid's, and each component of the
//! mesh becomes one face-connected component.

mod fitting;
mod grid;
mod selection;
mod solid;

use super::Mesh;
use fitting::QualityMetric;
use glam::{IVec3, Mat3, Vec3};
use grid::Grid;
use solid::SolidQuery;
use std::ops::Range;

/// The face opposite each node of a tetrahedron, anticlockwise from outside.
const OPPOSITE_FACES: [[usize; 3]; 4] = [[1, 2, 3], [0, 3, 2], [0, 1, 3], [0, 2, 1]];
/// The minimum thickness of a cube, as a fraction of the cell size, so that a flat mesh still has volume.
const MIN_THICKNESS: f32 = 1e-3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TetMesh {
    pub positions: Vec<Vec3>,
    /// `(b - a).cross(c - a).dot(d - a)` is positive. Tetrahedra and positions are in Morton order, for locality.
    pub tets: Vec<[u32; 4]>,
    pub cubes: Vec<Cube>,
    /// Anticlockwise from outside.
    pub boundary: Vec<[u32; 3]>,
    /// For each position of the surface mesh, a tetrahedron and barycentric weights, which may extrapolate.
    pub embedding: Vec<(u32, [f32; 4])>,
}

/// What is kept of one cube of the grid.
#[derive(Clone, Debug, PartialEq)]
pub struct Cube {
    /// Bits 0, 1 and 2 of an index are the corner's x, y and z. `None` if no kept tetrahedron has that corner.
    pub corners: [Option<u32>; 8],
    /// Of [`TetMesh::tets`]. A whole cube has five.
    pub tets: Range<usize>,
}

impl TetMesh {
    /// Memory use is proportional to [`TetMesh::max_particles`], so check that first.
    pub fn fill(mesh: &Mesh, cell_size: f32) -> TetMesh {
        let bounds @ [origin, max] = mesh.bounds();
        let counts = cube_counts(bounds, cell_size);
        let size = max - origin;
        let cube_size = (size / counts).max(Vec3::splat(cell_size.min(size.max_element()) * MIN_THICKNESS));
        let (grid, metric) = (Grid { counts: counts.as_ivec3() }, QualityMetric::new(cube_size));
        let in_cubes = |position: &Vec3| ((*position - origin) / cube_size).min(counts);
        let points: Vec<_> = mesh.positions.iter().map(in_cubes).collect();
        let Some(solid) = SolidQuery::new(grid, cube_size, points.clone(), mesh) else {
            return TetMesh::default();
        };
        let (mut tet_mesh, tet_indices) = Self::from_grid(grid, &selection::select(grid, &solid, metric));
        fitting::fit(&mut tet_mesh, &solid, metric);
        tet_mesh.embedding = tet_mesh.embed(&points, grid, &tet_indices);
        tet_mesh.positions.iter_mut().for_each(|position| *position = origin + *position * cube_size);
        tet_mesh
    }

    /// An upper bound on the particle count for any mesh within these bounds.
    pub fn max_particles(bounds: [Vec3; 2], cell_size: f32) -> u64 {
        let nodes = cube_counts(bounds, cell_size).to_array().map(|count| (count as u64).saturating_add(1));
        nodes.into_iter().fold(1, u64::saturating_mul)
    }

    /// The mesh of the kept tetrahedra, with positions in cubes, and the index in it of each grid tetrahedron.
    fn from_grid(grid: Grid, kept: &[bool]) -> (Self, Vec<Option<u32>>) {
        let mut order: Vec<_> = (0..kept.len()).filter(|&tet| kept[tet]).collect();
        order.sort_by_cached_key(|&tet| morton_code(grid.cube_of(tet)));
        let mut tet_mesh = Self::default();
        let (mut tet_indices, mut node_indices) = (vec![None; kept.len()], vec![None; grid.node_count()]);
        let mut last_cube = None;
        for tet in order {
            let nodes = grid.nodes(tet);
            let numbered = nodes.map(|node| {
                *node_indices[grid.node_index(node)].get_or_insert_with(|| {
                    tet_mesh.positions.push(node.as_vec3());
                    tet_mesh.positions.len() as u32 - 1
                })
            });
            let (cube, first) = (grid.cube_of(tet), tet_mesh.tets.len());
            if last_cube.replace(cube) != Some(cube) {
                tet_mesh.cubes.push(Cube { corners: [None; 8], tets: first..first });
            }
            if let Some(Cube { corners, tets }) = tet_mesh.cubes.last_mut() {
                tets.end += 1;
                for (node, number) in nodes.into_iter().zip(numbered) {
                    corners[(node - cube).dot(IVec3::new(1, 2, 4)) as usize] = Some(number);
                }
            }
            tet_indices[tet] = Some(tet_mesh.tets.len() as u32);
            tet_mesh.tets.push(numbered);
            let neighbours = || grid.neighbours(tet).filter(|&other| kept[other]);
            if neighbours().count() < 4 {
                for (node, face) in nodes.iter().zip(OPPOSITE_FACES) {
                    // Only the neighbour across this face would lack the node opposite it.
                    if neighbours().all(|other| grid.nodes(other).contains(node)) {
                        tet_mesh.boundary.push(face.map(|corner| numbered[corner]));
                    }
                }
            }
        }
        (tet_mesh, tet_indices)
    }

    /// Embeds each point in the nearby tetrahedron that contains it, or else needs the least extrapolation.
    fn embed(&self, points: &[Vec3], grid: Grid, tet_indices: &[Option<u32>]) -> Vec<(u32, [f32; 4])> {
        let frame = |tet: &[u32; 4]| {
            let [a, b, c, d] = tet.map(|node| self.positions[node as usize]);
            (a, Mat3::from_cols(b - a, c - a, d - a).inverse())
        };
        let frames: Vec<_> = self.tets.iter().map(frame).collect();
        let embed = |&point: &Vec3| {
            let barycentric = |tet: u32| {
                let (first, from_offset) = frames[tet as usize];
                let rest = from_offset * (point - first);
                let weights = [1.0 - rest.element_sum(), rest.x, rest.y, rest.z];
                (weights[0].min(rest.min_element()), (tet, weights))
            };
            let own_cube = grid.cube_at(point);
            let mut best = barycentric(0);
            for cube in std::iter::once(own_cube).chain(grid.cubes(own_cube - 1, own_cube + 1)) {
                let candidates = grid.tets_of(cube).filter_map(|tet| tet_indices[tet]).map(barycentric);
                best = candidates.fold(best, |best, other| if other.0 > best.0 { other } else { best });
                if best.0 > -1e-4 {
                    break;
                }
            }
            best.1
        };
        points.iter().map(embed).collect()
    }
}

fn cube_counts([min, max]: [Vec3; 2], cell_size: f32) -> Vec3 {
    ((max - min) / cell_size).round().max(Vec3::ONE)
}

/// The coordinates' bits, interleaved. Cubes that are near in this order are near in space.
fn morton_code(cube: IVec3) -> u64 {
    let digit = |bit: i32| ((cube >> bit) & 1).dot(IVec3::new(1, 2, 4)) as u64;
    (0..21).fold(0, |code, bit| code | digit(bit) << (3 * bit))
}
