//! The fields of a soft body. The defaults describe a jelly.

use super::cloth::default_thickness;
use crate::{PinBox, Shape};
use glam::Vec3;
use halyard_core::fields::Referent;
use halyard_core::fields::field::SIZE;
use halyard_core::spec;

spec! {
    #[serde(default)]
    pub struct SoftBodySpec {
        /// Any shape but a plane. A mesh may have holes and overlapping parts.
        shape: Shape = Shape::Box { size: Vec3::ONE };
        /// The size of its cells. Halving it gives eight times the particles. If unset, an eighth of the longest side,
        /// or less where a thin shape needs it.
        cell_size: Option<f32> = None => length(), logarithmic(0.02, 1.0), absent("automatic"), typical(0.1);
        /// Mass per cubic metre. Water is 1000.
        density: f32 = 1000.0 => unit("kg/m³"), valid(SIZE), logarithmic(10.0, 1e4);
        /// The stiffness of its material: about 5e4 for jelly and 1e6 for rubber.
        young_modulus: f32 = 5e4 => unit("Pa"), valid(1.0..=1e13), logarithmic(1e3, 1e8);
        /// Higher values preserve volume better.
        poisson_ratio: f32 = 0.4 => valid(0.0..=0.499), slider(0.0, 0.499);
        /// The damping of its bounce on a floor. 0 is nearly undamped.
        damping_ratio: f32 = 0.15 => valid(0.0..=1e3), slider(0.0, 1.0);
        /// The distance that it keeps from other things. If unset, it touches colliders.
        thickness: Option<f32> = None => unit("m"), valid(0.0..=*SIZE.end()), slider(0.0, 0.1), implied();
        /// The friction coefficient. A contact uses the mean of its two surfaces.
        friction: f32 = 0.5 => non_negative(1.5);
        /// Boxes in local space that pin the material inside them.
        pins: Vec<PinBox> = Vec::new();
        /// The only entities that it collides with. If unset, all of them.
        colliders: Option<Vec<String>> = None => names(Referent::Collider), absent("all");
        /// Whether it collides with itself. It meets other things unless `colliders` leaves them out.
        self_collision: bool = false;
        /// Scales the wind that acts on it.
        wind_response: f32 = 1.0 => non_negative(3.0);
    }
}

impl SoftBodySpec {
    /// Edges of the embedded surface mesh along one cell.
    pub const SURFACE_EDGES_PER_CELL: f32 = 2.0;

    /// In metres: its default gap to a collider, which is too small to see.
    const CLEARANCE: f32 = 5e-4;

    fn bounds(&self) -> [Vec3; 2] {
        self.shape.bounds().unwrap_or([Vec3::ZERO, Vec3::ONE])
    }

    /// Cells fit a box exactly. Any other shape needs a few across to have its true cross-section.
    pub fn cell_size(&self) -> f32 {
        self.cell_size.unwrap_or_else(|| {
            let [min, max] = self.bounds();
            let (longest, shortest) = ((max - min).max_element(), (max - min).min_element());
            let is_box = matches!(self.shape, Shape::Box { .. });
            if is_box { longest / 8.0 } else { (shortest / 4.0).clamp(longest / 32.0, longest / 8.0) }
        })
    }

    /// Its distance from colliders.
    pub fn clearance(&self) -> f32 {
        self.thickness.unwrap_or(self.thickness().min(Self::CLEARANCE))
    }

    /// Its distance from cloth and soft bodies.
    pub fn thickness(&self) -> f32 {
        self.thickness.unwrap_or_else(|| default_thickness(self.bounds()))
    }

    /// A copy in which each field that follows from others has its value.
    pub fn with_implied_values(&self) -> Self {
        Self { thickness: Some(self.clearance()), ..self.clone() }
    }
}
