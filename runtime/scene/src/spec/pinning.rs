//! The named sets of particles that a cloth may be held by, and which they are on an outline.

use glam::Vec3;
use halyard_core::choice;
use halyard_geometry::panel::{Outline, Panel};

/// The sine of the greatest slope at which a polygon's side is still its top or its left edge, 30°.
const MAX_SLOPE: f32 = 0.5;

choice! {
    /// In a file, `None` means [`Pinning::None`], not an unset field.
    #[derive(Copy, Default)]
    pub enum Pinning {
        #[default]
        TopRow,
        TopCorners,
        LeftEdge,
        AllCorners,
        None,
    }
}

impl Pinning {
    /// Which of a panel's particles it holds, given their rest positions.
    pub fn on_panel(self, panel: &Panel, positions: &[Vec3]) -> Vec<bool> {
        let tolerance = 1e-5 * panel.size.max_element();
        let [min, max] = panel.bounds();
        let at_points = |points: &[Vec3]| {
            positions.iter().map(|at| points.iter().any(|point| point.distance(*at) <= tolerance)).collect()
        };
        match self {
            Self::TopRow => edge(panel, positions, Vec3::Y, tolerance),
            Self::LeftEdge => edge(panel, positions, Vec3::NEG_X, tolerance),
            Self::AllCorners => at_points(&panel.corners()),
            Self::TopCorners => {
                let mut upper = panel.corners();
                upper.retain(|corner| corner.y >= min.y.midpoint(max.y) - tolerance);
                let nearest = |x: f32| {
                    let distance = |corner: &Vec3| corner.distance(Vec3::new(x, max.y, 0.0));
                    upper.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b)))
                };
                at_points(&Vec::from_iter([min.x, max.x].into_iter().filter_map(nearest)))
            }
            Self::None => vec![false; positions.len()],
        }
    }
}

/// The particles that are farthest along `outward`, and those on a polygon's sides that slope gently away from them.
fn edge(panel: &Panel, positions: &[Vec3], outward: Vec3, tolerance: f32) -> Vec<bool> {
    let farthest = positions.iter().map(|at| at.dot(outward)).fold(f32::MIN, f32::max);
    let is_farthest = |at: Vec3| at.dot(outward) >= farthest - tolerance;
    let mut sides = panel.straight_sides();
    let has_level_side = sides.iter().any(|side| side.iter().all(|&end| is_farthest(end)));
    sides.retain(|&[from, to]| {
        let is_gentle = (to - from).normalize().dot(outward).abs() <= MAX_SLOPE;
        panel.outline != Outline::Triangle && !has_level_side && is_gentle && (is_farthest(from) || is_farthest(to))
    });
    let is_on = |at: Vec3, &[from, to]: &[Vec3; 2]| {
        let fraction = ((at - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
        at.distance(from.lerp(to, fraction)) <= tolerance
    };
    positions.iter().map(|&at| is_farthest(at) || sides.iter().any(|side| is_on(at, side))).collect()
}
