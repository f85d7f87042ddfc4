//! The fields of a soft body, with their defaults, which make a jelly.

use super::{PinBox, Shape};
use glam::Vec3;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SoftBodySpec {
    pub shape: Shape,
    /// Left out, it is an eighth of the shape's longest side.
    pub cell_size: Option<f32>,
    /// kg/m³.
    pub density: f32,
    pub young_modulus: f32,
    pub poisson_ratio: f32,
    pub damping_ratio: f32,
    pub thickness: f32,
    pub friction: f32,
    pub pins: Vec<PinBox>,
    pub colliders: Option<Vec<String>>,
    pub self_collision: bool,
    pub wind_response: f32,
}

impl Default for SoftBodySpec {
    fn default() -> Self {
        Self {
            shape: Shape::Box { size: Vec3::ONE },
            cell_size: None,
            density: 1000.0,
            young_modulus: 5e4,
            poisson_ratio: 0.4,
            damping_ratio: 0.15,
            thickness: 0.01,
            friction: 0.5,
            pins: Vec::new(),
            colliders: None,
            self_collision: false,
            wind_response: 1.0,
        }
    }
}

impl SoftBodySpec {
    /// Edges of the skin to one of a cell.
    pub(crate) const SKIN_FINENESS: f32 = 2.0;

    pub fn cell_size(&self) -> f32 {
        let longest_side = || self.shape.bounds().map_or(1.0, |[least, most]| (most - least).max_element());
        self.cell_size.unwrap_or_else(|| longest_side() / 8.0)
    }
}
