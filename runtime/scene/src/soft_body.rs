//! The fields of a soft body, with their defaults, which make a jelly.

use super::fields::Referent;
use super::fields::field::SIZE;
use super::{PinBox, Shape};
use glam::Vec3;
use halyard_core::spec;

spec! {
    #[serde(default)]
    pub struct SoftBodySpec {
        /// Any shape but a plane. A mesh must be closed.
        shape: Shape = Shape::Box { size: Vec3::ONE };
        /// Halving it makes eight times the particles. Left out, it is an eighth of the shape's longest side.
        cell_size: Option<f32> = None => length(), logarithmic(0.02, 1.0), absent("automatic"), typical(0.1);
        /// The mass of a cubic metre; water has 1000.
        density: f32 = 1000.0 => unit("kg/m³"), valid(SIZE), logarithmic(10.0, 1e4);
        /// The stiffness of its material: about 5e4 for jelly and 1e6 for rubber.
        young_modulus: f32 = 5e4 => unit("Pa"), valid(1.0..=1e13), logarithmic(1e3, 1e8);
        /// The higher, the better it keeps its volume.
        poisson_ratio: f32 = 0.4 => valid(0.0..=0.499), slider(0.0, 0.499);
        /// Of its bounce on a floor. 0 loses next to nothing.
        damping_ratio: f32 = 0.15 => valid(0.0..=1e3), slider(0.0, 1.0);
        /// Its clearance from colliders.
        thickness: f32 = 0.01 => unit("m"), valid(0.0..=*SIZE.end()), slider(0.0, 0.1);
        /// A contact uses the mean of its two surfaces.
        friction: f32 = 0.5 => amount(1.5);
        /// Boxes in its own space, whose particles are held.
        pins: Vec<PinBox> = Vec::new();
        /// The only entities that it collides with. Left out, all of them.
        colliders: Option<Vec<String>> = None => names(Referent::Collider), absent("all");
        /// Whether it meets itself. Different cloths and soft bodies meet when either sets it.
        self_collision: bool = false;
        /// Multiplies the wind that it feels.
        wind_response: f32 = 1.0 => amount(3.0);
    }
}

impl SoftBodySpec {
    /// Edges of the skin to one of a cell.
    pub const SKIN_FINENESS: f32 = 2.0;

    pub fn cell_size(&self) -> f32 {
        let longest_side = || self.shape.bounds().map_or(1.0, |[least, most]| (most - least).max_element());
        self.cell_size.unwrap_or_else(|| longest_side() / 8.0)
    }
}
