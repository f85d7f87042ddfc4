//! A painted map: the surface that it was painted on, with a level at each vertex. Any other surface takes its levels
//! from the closest points of that one, so the map depends on no order of vertices and on no UVs.

use glam::Vec3;
use parry3d::query::PointQueryWithLocation;
use parry3d::shape::TriMesh;
use std::fmt;
use std::sync::{Arc, OnceLock};

const STEPS: f32 = u16::MAX as f32;
/// A smaller barycentric weight is rounding. Dropping it keeps a painted 0 exact along an edge.
const MIN_WEIGHT: f32 = 0.01;

#[derive(Clone, PartialEq)]
pub struct Paint {
    pub(super) surface: Arc<PaintedSurface>,
    pub(super) levels: Arc<[u16]>,
    /// It began as the mesh's vertex colours, which are therefore still data and no tint.
    pub is_from_vertex_colors: bool,
}

pub(super) struct PaintedSurface {
    pub bounds: [Vec3; 2],
    /// In steps across the bounds.
    pub points: Vec<[u16; 3]>,
    /// One or more.
    pub triangles: Vec<[u32; 3]>,
    pub bvh: OnceLock<Option<TriMesh>>,
}

impl Paint {
    /// A surface with 0 painted all over it.
    pub fn blank(positions: &[Vec3], triangles: Vec<[u32; 3]>) -> Self {
        let bounds = positions.iter().fold([Vec3::MAX, Vec3::MIN], |[min, max], &at| [min.min(at), max.max(at)]);
        let size = (bounds[1] - bounds[0]).max(Vec3::splat(f32::MIN_POSITIVE));
        let points = positions.iter().map(|&at| ((at - bounds[0]) / size).to_array().map(quantize)).collect();
        let surface = PaintedSurface { bounds, points, triangles, bvh: OnceLock::new() }.into();
        Self { surface, levels: vec![0; positions.len()].into(), is_from_vertex_colors: false }
    }

    /// The same surface with a fraction for each of its vertices.
    pub fn with_fractions(&self, fractions: &[f32]) -> Self {
        assert_eq!(fractions.len(), self.levels.len(), "each vertex has a fraction");
        Self { levels: fractions.iter().copied().map(quantize).collect(), ..self.clone() }
    }

    /// The minimum and maximum corners of the surface that it was painted on.
    pub fn bounds(&self) -> [Vec3; 2] {
        self.surface.bounds
    }

    /// The fraction at the closest point to each of `positions`.
    pub fn sample(&self, positions: &[Vec3]) -> Vec<f32> {
        let surface = &*self.surface;
        let tolerance = (surface.bounds[1] - surface.bounds[0]).length() / STEPS;
        let is_own = |(own, at): (Vec3, &Vec3)| own.distance(*at) <= tolerance;
        if positions.len() == self.levels.len() && surface.positions().zip(positions).all(is_own) {
            return self.levels.iter().map(|&level| f32::from(level) / STEPS).collect();
        }
        let bvh =
            surface.bvh.get_or_init(|| TriMesh::new(surface.positions().collect(), surface.triangles.clone()).ok());
        let closest = |&at: &Vec3| {
            let found = bvh.as_ref()?.project_local_point_and_get_location_with_max_dist(at, false, f32::MAX)?;
            let (_, (triangle, location)) = found;
            let weights = location.barycentric_coordinates()?.map(|it| if it >= MIN_WEIGHT { it } else { 0.0 });
            let levels = surface.triangles[triangle as usize].map(|corner| f32::from(self.levels[corner as usize]));
            let [weights, levels] = [weights, levels].map(Vec3::from);
            Some((weights.dot(levels) / weights.element_sum().max(MIN_WEIGHT)).round() / STEPS)
        };
        positions.iter().map(|at| closest(at).unwrap_or(0.0)).collect()
    }
}

fn quantize(fraction: f32) -> u16 {
    (fraction * STEPS).round() as u16
}

impl PaintedSurface {
    fn positions(&self) -> impl Iterator<Item = Vec3> {
        let [min, max] = self.bounds;
        self.points.iter().map(move |point| min + (max - min) * (Vec3::from(point.map(f32::from)) / STEPS))
    }
}

impl PartialEq for PaintedSurface {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || (self.bounds, &self.points, &self.triangles) == (other.bounds, &other.points, &other.triangles)
    }
}

impl fmt::Debug for Paint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Paint({} vertices)", self.levels.len())
    }
}
