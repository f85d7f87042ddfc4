//! The stiffnesses of the diagonal springs that `sim/cloth/shear.wgsl` applies.
//!
//! They are explicit, so they are capped at what the longest substep keeps stable.

use super::fabric::Fabric;
use super::face_mesh::FaceMesh;
use super::stencil::Spring;
use crate::deformable::solver::records::ShearRecord;
use glam::Vec2;

/// The fraction of the largest stable stiffness that shear may use.
const SHEAR_BUDGET: f32 = 0.3;
/// The line solver leaves no edge soft enough to add to the highest mode, so its grids can take more.
const LINE_SHEAR_BUDGET: f32 = 0.675;

pub fn of_grid(spacing: Vec2, fabric: Fabric, dt: f32, uses_lines: bool) -> ShearRecord {
    let cell_mass = fabric.density * spacing.element_product();
    let budget = if uses_lines { LINE_SHEAR_BUDGET } else { SHEAR_BUDGET };
    let stiffness = fabric.shear * spacing.length_squared() / (2.0 * spacing.element_product());
    ShearRecord { stiffness: stiffness.min(budget * cell_mass / (8.0 * dt * dt)), rest_length: spacing.length() }
}

/// The diagonals of quads, sorted. Triangles resist shear with their own edges.
pub fn diagonals(faces: &FaceMesh, fabric: Fabric, dt: f32) -> Vec<Spring> {
    let diagonal = |corner: usize| {
        let opposite = faces.corner_after(corner, 2);
        let area = faces.vector_area(corner - corner % 4).length();
        let stiffness = fabric.shear * faces.position(corner).distance_squared(faces.position(opposite)) / (2.0 * area);
        let stiffness = stiffness.min(SHEAR_BUDGET * fabric.density * area / (8.0 * dt * dt));
        Spring { from: faces.particle(corner), to: faces.particle(opposite), stiffness }
    };
    let mut diagonals: Vec<_> =
        (0..faces.corners.len()).filter(|_| faces.corners_per_face == 4).map(diagonal).collect();
    diagonals.sort_by_key(|spring| spring.from);
    diagonals
}
