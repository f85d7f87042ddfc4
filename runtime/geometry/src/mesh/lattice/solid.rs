//! Answers what is inside a closed mesh, and where its surface is nearest. All lengths are in cubes of the grid.

use super::grid::Grid;
use glam::{IVec3, Vec3};
use parry3d::query::PointQuery;
use parry3d::shape::TriMesh;

/// Lines are scanned this many to a cube, which puts one through every node and the centre of every cell.
pub const QUARTERS: i32 = 4;
/// Corners are rounded to this many steps between lines, so that the side of an edge that a line passes is exact.
const STEPS: i64 = 1 << 12;

pub struct Solid {
    grid: Grid,
    surface: TriMesh,
    /// For each line along x: where it meets the surface, in order, and whether it is inside from there on.
    crossings: Vec<(usize, f32, bool)>,
}

impl Solid {
    /// There is none without faces.
    pub fn new(grid: Grid, points: Vec<Vec3>, faces: Vec<[u32; 3]>) -> Option<Self> {
        let mut solid = Self { grid, surface: TriMesh::new(points, faces).ok()?, crossings: Vec::new() };
        let mut met = Vec::new();
        for triangle in solid.triangles() {
            solid.scan(triangle, &mut met);
        }
        met.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for line in met.chunk_by(|a, b| a.0 == b.0) {
            // The winding number lets pieces overlap. Parity serves where the faces could not be wound alike.
            let is_wound = line.iter().map(|crossing| crossing.2).sum::<i32>() == 0;
            let mut winding = 0;
            for &(index, x, turn) in line {
                winding += turn;
                solid.crossings.push((index, x, if is_wound { winding != 0 } else { winding % 2 != 0 }));
            }
        }
        Some(solid)
    }

    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.surface.triangles().map(|triangle| [triangle.a, triangle.b, triangle.c])
    }

    pub fn nearest(&self, point: Vec3) -> Vec3 {
        self.surface.project_local_point(point, false).point
    }

    /// Whether a point, given in quarters of a cube, is inside.
    pub fn holds(&self, quarters: IVec3) -> bool {
        if quarters.min_element() < 0 || quarters.cmpgt(self.grid.counts * QUARTERS).any() {
            return false;
        }
        let (line, x) = (self.line(quarters.y.into(), quarters.z.into()), quarters.x as f32 / QUARTERS as f32);
        let passed = self.crossings.partition_point(|crossing| (crossing.0, crossing.1) < (line, x));
        self.crossings[..passed].last().is_some_and(|&(index, _, inside)| index == line && inside)
    }

    fn line(&self, y: i64, z: i64) -> usize {
        (z * (i64::from(self.grid.counts.y * QUARTERS) + 1) + y) as usize
    }

    fn scan(&self, triangle: [Vec3; 3], met: &mut Vec<(usize, f32, i32)>) {
        let fixed = |length: f32| (f64::from(length) * f64::from(QUARTERS) * STEPS as f64).round() as i64;
        let flat = triangle.map(|corner| [fixed(corner.y), fixed(corner.z)]);
        let lines = |axis: usize| {
            let [a, b, c] = flat.map(|corner| corner[axis]);
            (a.min(b).min(c) + STEPS - 1) / STEPS..=a.max(b).max(c) / STEPS
        };
        for (y, z) in lines(1).flat_map(|z| lines(0).map(move |y| (y, z))) {
            let sides = [1, 2, 0].map(|start| {
                let (from, to) = (flat[start], flat[(start + 1) % 3]);
                let (along_y, along_z) = (to[0] - from[0], to[1] - from[1]);
                let area = along_y * (z * STEPS - from[1]) - along_z * (y * STEPS - from[0]);
                // A line right on an edge is taken to pass a hair to +y, and less to +z: through one face, not two.
                (area as f64, [area, -along_z, along_y].into_iter().find(|&side| side != 0).unwrap_or(0).signum())
            });
            let turn = sides[0].1;
            if turn != 0 && sides.iter().all(|side| side.1 == turn) {
                let weighted: f64 = sides.iter().zip(triangle).map(|(side, corner)| side.0 * f64::from(corner.x)).sum();
                let x = weighted / sides.iter().map(|side| side.0).sum::<f64>();
                met.push((self.line(y, z), x as f32, turn as i32));
            }
        }
    }
}
