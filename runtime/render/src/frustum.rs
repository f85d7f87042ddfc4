//! Frustum culling.

use crate::Bounds;
use glam::{Mat4, Vec4};

/// The four sides of a projection, one to a lane.
pub(super) struct Frustum {
    planes: Mat4,
    /// Of each axis along each side's normal.
    reaches: Mat4,
}

impl Frustum {
    pub fn of(clip_from_here: &Mat4) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| clip_from_here.row(row));
        let planes = Mat4::from_cols(w + x, w - x, w + y, w - y).transpose();
        Self { planes, reaches: planes.abs() }
    }

    /// False if the box lies wholly beyond one of them.
    pub fn may_show(&self, bounds: Bounds) -> bool {
        let (center, half_size) = (bounds.center().extend(1.0), ((bounds.max - bounds.min) / 2.0).extend(0.0));
        (self.planes * center + self.reaches * half_size).cmpge(Vec4::ZERO).all()
    }
}
