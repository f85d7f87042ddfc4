//! Inside tests and closest-point queries on a mesh. Lengths are in grid cubes.
//!
//! A closed mesh is tested exactly, by scanline crossings; one with holes by its generalised winding number.

use super::grid::Grid;
use crate::mesh::Mesh;
use crate::mesh::winding_number::WindingNumber;
use glam::{IVec3, Vec3};
use parry3d::query::PointQuery;
use parry3d::shape::TriMesh;

/// Four scanlines per cube put one through every node and every tetrahedron's centre.
pub const SCANLINES_PER_CUBE: i32 = 4;
/// Fixed-point steps between scanlines. Vertices are rounded to them, so that edge tests are exact.
const FIXED_POINT_STEPS: i64 = 1 << 12;

/// Beside a hole, a point farther than this from the surface is not drawn to it.
const MAX_PROJECTION: f32 = 0.9;

pub struct SolidQuery {
    grid: Grid,
    surface: TriMesh,
    /// The crossings of all scanlines along x, sorted: the scanline, x, and whether it is inside afterwards.
    crossings: Vec<(usize, f32, bool)>,
    /// In place of those, if the mesh has holes. It takes points in metres from the grid's corner.
    winding: Option<WindingNumber>,
    cube_size: Vec3,
}

impl SolidQuery {
    /// `None` if there are no faces.
    pub fn new(grid: Grid, cube_size: Vec3, points: Vec<Vec3>, mesh: &Mesh) -> Option<Self> {
        let surface = TriMesh::new(points, mesh.faces().collect()).ok()?;
        let mut solid = Self { grid, surface, crossings: Vec::new(), winding: None, cube_size };
        if mesh.open_edges() > 0 {
            solid.winding = Some(WindingNumber::new(solid.triangles().map(|it| it.map(|corner| corner * cube_size))));
            return Some(solid);
        }
        let mut hits = Vec::new();
        for triangle in solid.triangles() {
            solid.scan(triangle, &mut hits);
        }
        hits.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for line in hits.chunk_by(|a, b| a.0 == b.0) {
            // The winding number handles overlapping components. Parity is the fallback for inconsistent winding.
            let is_wound = line.iter().map(|crossing| crossing.2).sum::<i32>() == 0;
            let mut winding = 0;
            for &(index, x, sign) in line {
                winding += sign;
                solid.crossings.push((index, x, if is_wound { winding != 0 } else { winding % 2 != 0 }));
            }
        }
        Some(solid)
    }

    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.surface.triangles().map(|triangle| [triangle.a, triangle.b, triangle.c])
    }

    /// The nearest point of the surface. A point in the middle of a hole is its own.
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        let nearest = self.surface.project_local_point(point, false).point;
        if self.winding.is_some() && nearest.distance(point) > MAX_PROJECTION && self.is_on_hole(point) {
            point
        } else {
            nearest
        }
    }

    /// Whether the inside ends near a point, which is known to be far from the surface.
    fn is_on_hole(&self, point: Vec3) -> bool {
        let quarters = (point * SCANLINES_PER_CUBE as f32).round().as_ivec3();
        let around = IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let inside = around.filter(|&step| self.contains(quarters + step * (SCANLINES_PER_CUBE - 1))).count();
        (1..6).contains(&inside)
    }

    /// Whether a point, given in quarters of a cube, is inside.
    pub fn contains(&self, quarters: IVec3) -> bool {
        if quarters.min_element() < 0 || quarters.cmpgt(self.grid.counts * SCANLINES_PER_CUBE).any() {
            return false;
        }
        if let Some(winding) = &self.winding {
            return winding.contains(quarters.as_vec3() / SCANLINES_PER_CUBE as f32 * self.cube_size);
        }
        let (line, x) =
            (self.line(quarters.y.into(), quarters.z.into()), quarters.x as f32 / SCANLINES_PER_CUBE as f32);
        let passed = self.crossings.partition_point(|crossing| (crossing.0, crossing.1) < (line, x));
        self.crossings[..passed].last().is_some_and(|&(index, _, inside)| index == line && inside)
    }

    fn line(&self, y: i64, z: i64) -> usize {
        (z * (i64::from(self.grid.counts.y * SCANLINES_PER_CUBE) + 1) + y) as usize
    }

    fn scan(&self, triangle: [Vec3; 3], hits: &mut Vec<(usize, f32, i32)>) {
        let fixed =
            |length: f32| (f64::from(length) * f64::from(SCANLINES_PER_CUBE) * FIXED_POINT_STEPS as f64).round() as i64;
        let flat = triangle.map(|corner| [fixed(corner.y), fixed(corner.z)]);
        let lines = |axis: usize| {
            let [a, b, c] = flat.map(|corner| corner[axis]);
            (a.min(b).min(c) + FIXED_POINT_STEPS - 1) / FIXED_POINT_STEPS..=a.max(b).max(c) / FIXED_POINT_STEPS
        };
        for (y, z) in lines(1).flat_map(|z| lines(0).map(move |y| (y, z))) {
            let sides = [1, 2, 0].map(|start| {
                let (from, to) = (flat[start], flat[(start + 1) % 3]);
                let (along_y, along_z) = (to[0] - from[0], to[1] - from[1]);
                let area = along_y * (z * FIXED_POINT_STEPS - from[1]) - along_z * (y * FIXED_POINT_STEPS - from[0]);
                // Break ties by perturbing the scanline towards +y, then +z, so that it hits one face and not two.
                (area as f64, [area, -along_z, along_y].into_iter().find(|&side| side != 0).unwrap_or(0).signum())
            });
            let sign = sides[0].1;
            if sign != 0 && sides.iter().all(|side| side.1 == sign) {
                let weighted: f64 = sides.iter().zip(triangle).map(|(side, corner)| side.0 * f64::from(corner.x)).sum();
                let x = weighted / sides.iter().map(|side| side.0).sum::<f64>();
                hits.push((self.line(y, z), x as f32, sign as i32));
            }
        }
    }
}
