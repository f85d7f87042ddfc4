//! Fills a closed mesh with well-shaped tetrahedra.

use glam::Vec3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lattice {
    pub positions: Vec<Vec3>,
    /// `(b - a).cross(c - a).dot(d - a)` is positive. Neighbours are near each other here and in `positions`.
    pub cells: Vec<[u32; 4]>,
    /// Anticlockwise from outside.
    pub boundary: Vec<[u32; 3]>,
    /// For each of the mesh's positions, a cell and barycentric weights, which may extrapolate.
    pub skin: Vec<(u32, [f32; 4])>,
}

impl Lattice {
    /// No mesh within these bounds is filled with more particles.
    pub fn most_particles(bounds: [Vec3; 2], cell_size: f32) -> u64 {
        let counts = ((bounds[1] - bounds[0]) / cell_size).round().max(Vec3::ONE);
        counts
            .to_array()
            .into_iter()
            .fold(1, |product: u64, count| product.saturating_mul((count as u64).saturating_add(1)))
    }
}
