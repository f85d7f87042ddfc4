//! Cuts: a blade is part of a plane, and severs every edge that passes through it.

use super::splitting::{Claim, Split};
use crate::cloth::faces::{Faces, Rim};
use crate::cloth::sheet::Sheet;
use crate::solver::records::Particle;
use glam::Vec3;

/// Faces that the blade halves all go to one side, so that the cut is straight.
const FAVOUR: f32 = 1.05;

#[derive(Clone, Copy)]
pub enum Blade {
    /// From side to side of the cloth at rest, at this share of the way down.
    Across(f32),
    /// Between two points in the world, square to the cloth near them, and through every layer.
    Line([Vec3; 2]),
    /// In the world.
    Triangle([Vec3; 3]),
}

/// A blade in the space of the positions that it is tried against.
struct Stroke {
    point: Vec3,
    normal: Vec3,
    /// A point on each border, and the way in from it.
    borders: Vec<(Vec3, Vec3)>,
}

impl Blade {
    /// Returns the split and the middle of the cut, unless it misses. `particles` are offsets from `origin`.
    pub fn cut(self, sheet: &Sheet, faces: &Faces, particles: &[Particle], origin: Vec3) -> Option<(Split, Vec3)> {
        let position = |particle: usize| match self {
            Self::Across(_) => faces.knots[particle].position,
            _ => particles[particle].position,
        };
        let stroke = self.stroke(sheet, faces, particles, origin)?;
        let heights: Vec<_> =
            (0..particles.len()).map(|index| stroke.normal.dot(position(index) - stroke.point)).collect();
        let mut severed = vec![false; faces.corners.len()];
        let mut to_blade = vec![None::<Vec3>; particles.len()];
        let (mut sum, mut count) = (Vec3::ZERO, 0.0);
        for sides in faces.edges() {
            let [first, second] = sides[0].ends.map(|end| end as usize);
            let share = heights[first] / (heights[first] - heights[second]);
            let crossing = position(first).lerp(position(second), share);
            let is_within = stroke.borders.iter().all(|(point, inward)| inward.dot(crossing - *point) >= 0.0);
            if (heights[first] > 0.0) != (heights[second] > 0.0) && is_within {
                sides.iter().for_each(|side| severed[side.corner] = true);
                let at_rest = faces.knots[first].position.lerp(faces.knots[second].position, share);
                for end in [first, second] {
                    let way = at_rest - faces.knots[end].position;
                    to_blade[end] = to_blade[end].filter(|known| known.length() <= way.length()).or(Some(way));
                }
                sum += particles[first].position.lerp(particles[second].position, share);
                count += 1.0;
            }
        }
        let weight = |height: f32| if height > 0.0 { height * FAVOUR } else { height.abs() };
        let detached = faces.detach(&severed, |particle| Claim { is_pinned: false, weight: weight(heights[particle]) });
        let mut split = faces.split(&detached, false);
        split.mark_rim(|parent| Rim::Cut(to_blade[parent].unwrap_or_default()));
        let open_edges = |faces: &Faces| faces.edges().filter(|sides| sides.len() == 1).count();
        (open_edges(&split.faces) > open_edges(faces)).then(|| (split, origin + sum / count))
    }

    fn stroke(self, sheet: &Sheet, faces: &Faces, particles: &[Particle], origin: Vec3) -> Option<Stroke> {
        Some(match self {
            Self::Across(share) => {
                let [_, up] = sheet.axes();
                let [low, high] = sheet.bounds.map(|corner| corner.dot(up));
                let point = up * (low.max(high) - (high - low).abs() * share);
                Stroke { point, normal: up, borders: Vec::new() }
            }
            Self::Line(ends) => {
                let [from, to] = ends.map(|end| end - origin);
                let way = (to - from).try_normalize()?;
                let facing = facing(faces, particles, [from, to], sheet.spacing.max_element());
                Stroke {
                    point: from,
                    normal: way.cross(facing).try_normalize()?,
                    borders: vec![(from, way), (to, -way)],
                }
            }
            Self::Triangle(corners) => {
                let [a, b, c] = corners.map(|corner| corner - origin);
                let normal = (b - a).cross(c - a).try_normalize()?;
                let borders = [(a, b), (b, c), (c, a)].map(|(from, to)| (from, normal.cross(to - from)));
                Stroke { point: a, normal, borders: borders.into() }
            }
        })
    }
}

/// The way that the cloth faces near a line, of any length and either sign.
fn facing(faces: &Faces, particles: &[Particle], [from, to]: [Vec3; 2], spacing: f32) -> Vec3 {
    faces.triangles().fold(Vec3::ZERO, |sum, corners| {
        let [a, b, c] = corners.map(|corner| particles[faces.particle(corner)].position);
        let nearest = from.lerp(to, ((a - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0));
        let nearness = 1.0 / (spacing * spacing + a.distance_squared(nearest));
        let normal = (b - a).cross(c - a) * nearness * nearness;
        sum + if sum.dot(normal) < 0.0 { -normal } else { normal }
    })
}
