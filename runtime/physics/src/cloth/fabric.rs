//! What a cloth's `stiffness` and `strain_limit` mean, in real units.

use halyard_scene::ClothSpec;

/// N/m at which a fabric's crimp is pulled straight and it gives no further.
const LOCKING_TENSION: f32 = 140.0;
/// N/m per unit strain of a whole grid's fabric beyond that.
pub const LOCKED_STIFFNESS: f32 = 4e5;
/// Strain kept in hand below the limit, for what a substep leaves unsolved.
const HEADROOM: f32 = 0.025;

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
        let between = |knit: f32, canvas: f32| knit * libm::powf(canvas / knit, spec.stiffness);
        Self {
            density: spec.density,
            stretch: between(40.0, 40_000.0),
            // Shear links never let go, so they must not hold a weak fabric together.
            shear: between(2.0, 40.0).min(spec.tear_strength.unwrap_or(f32::MAX) / 4.0),
            strength: spec.tear_strength,
            bending: between(2e-5, 1.2e-3),
        }
    }

    /// Whether it would pass the strain limit at less than twice the tension that locks a fabric.
    pub fn locks_readily(&self, strain_limit: f32) -> bool {
        self.stretch * (strain_limit - 1.0) < 2.0 * LOCKING_TENSION
    }

    /// Length over rest length at which links and tethers turn rigid.
    pub fn reach(&self, strain_limit: f32) -> f32 {
        let allowed = strain_limit - 1.0;
        1.0 + (allowed - HEADROOM).max(allowed / 2.0).min(LOCKING_TENSION / self.stretch)
    }
}
