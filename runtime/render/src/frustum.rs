//! Frustum culling.

use crate::Bounds;
use glam::{Mat4, Vec4};

/// The four side planes of a projection, transposed so that each occupies one SIMD lane.
pub(super) struct Frustum {
    planes: Mat4,
    /// The absolute value of `planes`, which projects a box's half size onto each normal.
    abs_planes: Mat4,
}

impl Frustum {
    pub fn new(clip_from_eye: &Mat4) -> Self {
        let [x, y, w] = [0, 1, 3].map(|row| clip_from_eye.row(row));
        let planes = Mat4::from_cols(w + x, w - x, w + y, w - y).transpose();
        Self { planes, abs_planes: planes.abs() }
    }

    /// False if the box lies wholly outside one of the planes.
    pub fn may_contain(&self, bounds: Bounds) -> bool {
        let (center, half_size) = (bounds.center().extend(1.0), ((bounds.max - bounds.min) / 2.0).extend(0.0));
        (self.planes * center + self.abs_planes * half_size).cmpge(Vec4::ZERO).all()
    }
}
