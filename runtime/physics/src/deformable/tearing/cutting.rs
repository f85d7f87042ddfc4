//! Cutting: a blade is a convex part of a plane, and severs every edge that passes through it.

use super::splitting::{CornerPriority, Split};
use crate::deformable::cloth::face_mesh::{FaceMesh, Rim};
use crate::deformable::solver::records::Particle;
use crate::deformable::topology::Topology;
use glam::Vec3;

/// Sends all the faces that the blade halves to one side, so that the cut is straight.
const SIDE_BIAS: f32 = 1.05;

#[derive(Clone, Copy)]
pub enum Blade {
    /// From side to side of the cloth at rest, at this fraction of the way down.
    Across(f32),
    /// Between two points in the world, perpendicular to the cloth near them, and through every layer.
    Line([Vec3; 2]),
    /// In the world.
    Triangle([Vec3; 3]),
}

/// A blade in the space of the positions that it is tested against.
struct CutPlane {
    point: Vec3,
    normal: Vec3,
    /// A point on each border, and its inward normal.
    borders: Vec<(Vec3, Vec3)>,
}

impl Blade {
    /// Returns the split and the middle of the cut, unless it misses. `particles` are offsets from `origin`.
    pub fn cut(
        self,
        topology: &Topology,
        faces: &FaceMesh,
        particles: &[Particle],
        origin: Vec3,
    ) -> Option<(Split, Vec3)> {
        let position = |particle: usize| match self {
            Self::Across(_) => faces.rest_particles[particle].position,
            _ => particles[particle].position,
        };
        let plane = self.plane(topology, faces, particles, origin)?;
        let heights: Vec<_> =
            (0..particles.len()).map(|index| plane.normal.dot(position(index) - plane.point)).collect();
        let mut severed = vec![false; faces.corners.len()];
        let mut to_blade = vec![None::<Vec3>; particles.len()];
        let (mut sum, mut count) = (Vec3::ZERO, 0.0);
        for half_edges in faces.edges() {
            let [first, second] = half_edges[0].ends.map(|end| end as usize);
            let fraction = heights[first] / (heights[first] - heights[second]);
            let crossing = position(first).lerp(position(second), fraction);
            let is_within = plane.borders.iter().all(|(point, inward)| inward.dot(crossing - *point) >= 0.0);
            if (heights[first] > 0.0) != (heights[second] > 0.0) && is_within {
                half_edges.iter().for_each(|half_edge| severed[half_edge.corner] = true);
                let at_rest =
                    faces.rest_particles[first].position.lerp(faces.rest_particles[second].position, fraction);
                for end in [first, second] {
                    let offset = at_rest - faces.rest_particles[end].position;
                    to_blade[end] = to_blade[end].filter(|known| known.length() <= offset.length()).or(Some(offset));
                }
                sum += particles[first].position.lerp(particles[second].position, fraction);
                count += 1.0;
            }
        }
        let weight = |height: f32| if height > 0.0 { height * SIDE_BIAS } else { height.abs() };
        let detached =
            faces.detach(&severed, |particle| CornerPriority { is_pinned: false, weight: weight(heights[particle]) });
        let mut split = faces.split(&detached, false);
        split.mark_rim(|parent| Rim::Cut(to_blade[parent].unwrap_or_default()));
        let open_edges = |faces: &FaceMesh| faces.edges().filter(|half_edges| half_edges.len() == 1).count();
        (open_edges(&split.faces) > open_edges(faces)).then(|| (split, origin + sum / count))
    }

    fn plane(self, topology: &Topology, faces: &FaceMesh, particles: &[Particle], origin: Vec3) -> Option<CutPlane> {
        Some(match self {
            Self::Across(fraction) => {
                let [_, up] = topology.axes();
                let [min, max] = topology.bounds.map(|corner| corner.dot(up));
                let point = up * (min.max(max) - (max - min).abs() * fraction);
                CutPlane { point, normal: up, borders: Vec::new() }
            }
            Self::Line(ends) => {
                let [from, to] = ends.map(|end| end - origin);
                let direction = (to - from).try_normalize()?;
                let surface_normal = normal_near_line(faces, particles, [from, to], topology.spacing.max_element());
                CutPlane {
                    point: from,
                    normal: direction.cross(surface_normal).try_normalize()?,
                    borders: vec![(from, direction), (to, -direction)],
                }
            }
            Self::Triangle(corners) => {
                let [a, b, c] = corners.map(|corner| corner - origin);
                let normal = (b - a).cross(c - a).try_normalize()?;
                let borders = [(a, b), (b, c), (c, a)].map(|(from, to)| (from, normal.cross(to - from)));
                CutPlane { point: a, normal, borders: borders.into() }
            }
        })
    }
}

/// The cloth's mean normal near a line, of any length and either sign.
fn normal_near_line(faces: &FaceMesh, particles: &[Particle], [from, to]: [Vec3; 2], spacing: f32) -> Vec3 {
    faces.triangles().fold(Vec3::ZERO, |sum, corners| {
        let [a, b, c] = corners.map(|corner| particles[faces.particle(corner)].position);
        let nearest = from.lerp(to, ((a - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0));
        let weight = 1.0 / (spacing * spacing + a.distance_squared(nearest));
        let normal = (b - a).cross(c - a) * weight * weight;
        sum + if sum.dot(normal) < 0.0 { -normal } else { normal }
    })
}
