//! Fits a capsule or a box to points on a surface.
//!
//! A capsule starts along their principal axis, and is refined by compass search (Kolda, Lewis and Torczon 2003) on the
//! squared distance to the points. Skin that shows outside it counts for more than a gap inside, since cloth that rests on
//! the capsule would then be pierced.

use crate::Shape;
use glam::{DMat3, DQuat, DVec3};
use halyard_core::transform::Pose;

const OUTSIDE_WEIGHT: f64 = 12.0;
const MAX_SEARCH_ROUNDS: usize = 60;
/// Of the radius.
const SMALLEST_STEP: f64 = 0.01;

/// A point, and the area that it stands for.
pub type Sample = (DVec3, f64);

/// The box around some points, along their principal axes, longest first.
pub struct OrientedBox {
    center: DVec3,
    axes: DMat3,
    pub size: DVec3,
}

impl OrientedBox {
    pub fn around(samples: &[Sample]) -> Self {
        let area: f64 = samples.iter().map(|(_, area)| area).sum();
        let mean = samples.iter().map(|(point, area)| *point * *area).sum::<DVec3>() / area;
        let outer = |arm: DVec3| DMat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
        let spread: DMat3 = samples.iter().map(|(point, own)| outer(*point - mean) * (own / area)).sum();
        let first = dominant_axis(spread, DVec3::ZERO);
        let second = dominant_axis(spread, first);
        let axes = DMat3::from_cols(first, second, first.cross(second));
        let along = samples.iter().map(|(point, _)| axes.transpose() * *point);
        let (min, max) = along.fold((DVec3::MAX, DVec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
        Self { center: axes * min.midpoint(max), axes, size: max - min }
    }

    pub fn shape(&self) -> (Shape, Pose) {
        let size = self.size.max(DVec3::splat(0.02 * self.size.x)).as_vec3();
        (Shape::Box { size }, Pose::from_parts(self.center.as_vec3(), DQuat::from_mat3(&self.axes).as_quat()))
    }
}

/// By power iteration, at right angles to `other`.
fn dominant_axis(spread: DMat3, other: DVec3) -> DVec3 {
    let across = |axis: DVec3| (axis - other * axis.dot(other)).try_normalize();
    let start = across(DVec3::new(0.53, 0.71, 0.46)).unwrap_or_else(|| other.any_orthonormal_vector());
    (0..200).fold(start, |axis, _| across(spread * axis).unwrap_or(axis))
}

#[derive(Clone, Copy)]
pub struct Capsule {
    ends: [DVec3; 2],
    radius: f64,
}

impl Capsule {
    pub fn fit(samples: &[Sample], bounds: &OrientedBox) -> Self {
        // A curved patch would otherwise grow a capsule far larger than itself.
        let max_radius = (0.55 * bounds.size.y).max(0.01 * bounds.size.x);
        let radius = (0.25 * (bounds.size.y + bounds.size.z)).clamp(0.5 * max_radius, max_radius);
        let reach = bounds.axes.x_axis * (0.5 * bounds.size.x - radius).max(0.0);
        let mut best = Self { ends: [bounds.center - reach, bounds.center + reach], radius };
        let is_allowed = |capsule: &Self| {
            let is_inside = |end: &DVec3| {
                (bounds.axes.transpose() * (*end - bounds.center)).abs().cmple(0.5 * bounds.size + 1e-9).all()
            };
            (0.1 * max_radius..=max_radius).contains(&capsule.radius) && capsule.ends.iter().all(is_inside)
        };
        let (mut least, mut step) = (best.misfit(samples), 0.25 * radius);
        for _ in 0..MAX_SEARCH_ROUNDS {
            let before = least;
            for (parameter, sign) in (0..7).flat_map(|parameter| [(parameter, 1.0), (parameter, -1.0)]) {
                let mut tried = best;
                match parameter {
                    6 => tried.radius += sign * step,
                    _ => tried.ends[parameter / 3] += bounds.axes.col(parameter % 3) * sign * step,
                }
                let misfit = if is_allowed(&tried) { tried.misfit(samples) } else { f64::MAX };
                (best, least) = if misfit < least { (tried, misfit) } else { (best, least) };
            }
            step *= if least < before { 1.0 } else { 0.5 };
            if step < SMALLEST_STEP * radius {
                break;
            }
        }
        best
    }

    fn misfit(&self, samples: &[Sample]) -> f64 {
        let axis = self.ends[1] - self.ends[0];
        let scale = 1.0 / axis.length_squared().max(1e-30);
        let misfit = |&(point, area): &Sample| {
            let arm = point - self.ends[0];
            let gap = arm.distance(axis * (arm.dot(axis) * scale).clamp(0.0, 1.0)) - self.radius;
            area * gap * gap * if gap > 0.0 { OUTSIDE_WEIGHT } else { 1.0 }
        };
        samples.iter().map(misfit).sum()
    }

    pub fn shape(&self) -> (Shape, Pose) {
        let (axis, radius) = (self.ends[1] - self.ends[0], self.radius as f32);
        let rotation = DQuat::from_rotation_arc(DVec3::Y, axis.normalize_or(DVec3::Y)).as_quat();
        let shape = Shape::Capsule { radius, height: axis.length() as f32 + 2.0 * radius };
        (shape, Pose::from_parts(self.ends[0].midpoint(self.ends[1]).as_vec3(), rotation))
    }
}
