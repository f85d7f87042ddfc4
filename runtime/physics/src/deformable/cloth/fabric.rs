//! A cloth's material: its `stiffness` and `strain_limit` in physical units.

use halyard_scene::ClothSpec;

/// The tension, in N/m, at which the threads' crimp is pulled straight and the fabric locks.
const LOCKING_TENSION: f32 = 140.0;
/// The stiffness beyond that in the line solver, in N/m per unit strain.
pub const LOCKED_STIFFNESS: f32 = 4e5;
/// Fabric locks this much strain below the limit, which leaves room for what a substep does not solve.
const STRAIN_MARGIN: f32 = 0.025;

#[derive(Clone, Copy, PartialEq)]
pub struct Fabric {
    /// kg/m².
    pub density: f32,
    /// N/m per unit strain, along the threads.
    pub stretch: f32,
    /// N/m per radian.
    pub shear: f32,
    /// N·m.
    pub bending: f32,
    /// N/m at which it tears.
    pub strength: Option<f32>,
}

impl Fabric {
    pub fn of(spec: &ClothSpec) -> Self {
        let interpolate = |knit: f32, canvas: f32| knit * libm::powf(canvas / knit, spec.stiffness);
        Self {
            density: spec.density,
            stretch: interpolate(40.0, 40_000.0),
            // Shear springs never tear, so they must not hold a weak fabric together.
            shear: interpolate(2.0, 40.0).min(spec.tear_strength.unwrap_or(f32::MAX) / 4.0),
            strength: spec.tear_strength,
            bending: interpolate(2e-5, 1.2e-3),
        }
    }

    /// Whether it would pass the strain limit at less than twice the tension that locks a fabric.
    pub fn locks_readily(&self, strain_limit: f32) -> bool {
        self.stretch * (strain_limit - 1.0) < 2.0 * LOCKING_TENSION
    }

    /// The length over rest length at which distance constraints and tethers become rigid.
    pub fn locking_stretch(&self, strain_limit: f32) -> f32 {
        let allowed = strain_limit - 1.0;
        1.0 + (allowed - STRAIN_MARGIN).max(allowed / 2.0).min(LOCKING_TENSION / self.stretch)
    }
}
