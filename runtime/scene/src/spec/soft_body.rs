//! The fields of a soft body. The defaults describe a jelly.

use crate::{PinBox, Shape};
use glam::Vec3;
use halyard_core::fields::Referent;
use halyard_core::fields::field::SIZE;
use halyard_core::spec;

spec! {
    #[serde(default)]
    pub struct SoftBodySpec {
        /// Any shape but a plane. A mesh must be closed.
        shape: Shape = Shape::Box { size: Vec3::ONE };
        /// The size of the tetrahedra. Halving it gives eight times the particles. If unset, an eighth of the longest
        /// side.
        cell_size: Option<f32> = None => length(), logarithmic(0.02, 1.0), absent("automatic"), typical(0.1);
        /// Mass per cubic metre. Water is 1000.
        density: f32 = 1000.0 => unit("kg/m³"), valid(SIZE), logarithmic(10.0, 1e4);
        /// The stiffness of its material: about 5e4 for jelly and 1e6 for rubber.
        young_modulus: f32 = 5e4 => unit("Pa"), valid(1.0..=1e13), logarithmic(1e3, 1e8);
        /// Higher values preserve volume better.
        poisson_ratio: f32 = 0.4 => valid(0.0..=0.499), slider(0.0, 0.499);
        /// The damping of its bounce on a floor. 0 is nearly undamped.
        damping_ratio: f32 = 0.15 => valid(0.0..=1e3), slider(0.0, 1.0);
        /// The distance that it keeps from colliders.
        thickness: f32 = 0.01 => unit("m"), valid(0.0..=*SIZE.end()), slider(0.0, 0.1);
        /// The friction coefficient. A contact uses the mean of its two surfaces.
        friction: f32 = 0.5 => non_negative(1.5);
        /// Boxes in local space that pin the particles inside them.
        pins: Vec<PinBox> = Vec::new();
        /// The only entities that it collides with. If unset, all of them.
        colliders: Option<Vec<String>> = None => names(Referent::Collider), absent("all");
        /// Whether it collides with itself. Two cloths or soft bodies collide when either sets this.
        self_collision: bool = false;
        /// Scales the wind that acts on it.
        wind_response: f32 = 1.0 => non_negative(3.0);
    }
}

impl SoftBodySpec {
    /// Edges of the embedded surface mesh along one cell.
    pub const SURFACE_EDGES_PER_CELL: f32 = 2.0;

    pub fn cell_size(&self) -> f32 {
        let longest_side = || self.shape.bounds().map_or(1.0, |[min, max]| (max - min).max_element());
        self.cell_size.unwrap_or_else(|| longest_side() / 8.0)
    }
}
