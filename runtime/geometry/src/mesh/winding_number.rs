//! The generalised winding number (Jacobson et al. 2013), which tells inside from outside for a mesh with holes or
//! overlapping parts. Distant clusters of triangles count as dipoles (Barill et al. 2018).

use super::Mesh;
use glam::{Vec3, vec3};
use halyard_core::UnionFind;
use std::f32::consts::PI;
use std::ops::Range;

const LEAF_TRIANGLES: usize = 4;
/// A cluster is a dipole beyond this many times its radius.
const FAR_FIELD: f32 = 2.5;
/// For a volume within about 1%.
const VOLUME_SAMPLES: u32 = 1 << 14;

struct Cluster {
    center: Vec3,
    radius: f32,
    vector_area: Vec3,
    triangles: Range<usize>,
    /// The index of the first cluster that is not under this one.
    skip: usize,
}

pub struct WindingNumber {
    triangles: Vec<[Vec3; 3]>,
    /// In preorder.
    clusters: Vec<Cluster>,
}

impl WindingNumber {
    pub fn new(triangles: impl Iterator<Item = [Vec3; 3]>) -> Self {
        let mut tree = Self { triangles: triangles.collect(), clusters: Vec::new() };
        tree.add_cluster(0..tree.triangles.len());
        tree
    }

    fn add_cluster(&mut self, range: Range<usize>) {
        let (index, triangles) = (self.clusters.len(), &mut self.triangles[range.clone()]);
        let corners = || triangles.iter().flatten().copied();
        let (min, max) = (corners().fold(Vec3::MAX, Vec3::min), corners().fold(Vec3::MIN, Vec3::max));
        let vector_area = |&[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a) / 2.0;
        let area: f32 = triangles.iter().map(|it| vector_area(it).length()).sum();
        let moment: Vec3 = triangles.iter().map(|it| it.iter().sum::<Vec3>() * vector_area(it).length()).sum();
        let center = if area > 0.0 { moment / (3.0 * area) } else { min.midpoint(max) };
        self.clusters.push(Cluster {
            center,
            radius: corners().map(|corner| corner.distance(center)).fold(0.0, f32::max),
            vector_area: triangles.iter().map(vector_area).sum(),
            triangles: range.clone(),
            skip: 0,
        });
        if range.len() > LEAF_TRIANGLES {
            let along = |triangle: &[Vec3; 3]| triangle.iter().sum::<Vec3>()[(max - min).max_position()];
            triangles.sort_by(|a, b| along(a).total_cmp(&along(b)));
            let middle = range.start.midpoint(range.end);
            self.add_cluster(range.start..middle);
            self.add_cluster(middle..range.end);
        }
        self.clusters[index].skip = self.clusters.len();
    }

    /// How many times the surface wraps a point, whichever way it faces.
    fn at(&self, point: Vec3) -> f32 {
        let (mut solid_angle, mut index) = (0.0, 0);
        while let Some(cluster) = self.clusters.get(index) {
            let offset = cluster.center - point;
            let distance = offset.length();
            index += 1;
            if distance > FAR_FIELD * cluster.radius {
                solid_angle += cluster.vector_area.dot(offset) / (distance * distance * distance);
                index = cluster.skip;
            } else if cluster.triangles.len() <= LEAF_TRIANGLES {
                let triangles = self.triangles[cluster.triangles.clone()].iter();
                solid_angle += triangles.map(|corners| solid_angle_of(corners.map(|it| it - point))).sum::<f32>();
            }
        }
        (solid_angle / (4.0 * PI)).abs()
    }

    pub fn contains(&self, point: Vec3) -> bool {
        self.at(point) > 0.5
    }
}

/// Of a triangle, seen from the origin (Van Oosterom and Strackee 1983).
fn solid_angle_of([a, b, c]: [Vec3; 3]) -> f32 {
    let [la, lb, lc] = [a, b, c].map(Vec3::length);
    2.0 * libm::atan2f(a.dot(b.cross(c)), la * lb * lc + a.dot(b) * lc + b.dot(c) * la + c.dot(a) * lb)
}

impl Mesh {
    /// The volume inside it, with holes closed and overlaps counted once. It is exact for a closed mesh with no overlap.
    pub fn solid_volume(&self) -> f32 {
        let mut parts = UnionFind::new(self.positions.len());
        self.faces().flat_map(|[a, b, c]| [[a, b], [a, c]]).for_each(|[a, b]| parts.union(a as usize, b as usize));
        let is_closed = self.open_edges() == 0;
        if is_closed && (0..self.positions.len()).filter(|&point| parts.find(point) == point).count() <= 1 {
            return self.volume().abs();
        }
        let winding = WindingNumber::new(self.faces().map(|face| face.map(|it| self.positions[it as usize])));
        let [min, max] = self.bounds();
        // Roberts's additive low-discrepancy sequence, in 32-bit fixed point.
        let sample = |index: u32| {
            let [x, y, z] = [0xd1b5_4a32_u32, 0xabc9_8388, 0x8cb9_2ba7].map(|step| step.wrapping_mul(index) as f32);
            winding.at(min + (max - min) * vec3(x, y, z) / u32::MAX as f32)
        };
        let windings: Vec<_> = (1..=VOLUME_SAMPLES).map(sample).collect();
        if is_closed && windings.iter().all(|&winding| winding < 1.5) {
            return self.volume().abs();
        }
        let inside = windings.iter().filter(|&&winding| winding > 0.5).count();
        (max - min).element_product() * inside as f32 / VOLUME_SAMPLES as f32
    }
}
