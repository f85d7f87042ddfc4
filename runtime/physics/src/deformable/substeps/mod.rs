//! How many substeps each body takes in a tick. These are pure functions of the scene and of exact measurements, so
//! the counts never depend on the machine.
//!
//! A material needs [`for_vibration`]. Cloth may take more, within its [`cloth_range`], which [`adaptive`] chooses from
//! the strain of earlier ticks. [`contacts`] may ask for more again, and an island takes the most of any member.

pub mod adaptive;
pub mod contacts;
#[cfg(test)]
mod tests;

use super::solver::MAX_SUBSTEPS;
use crate::TICK_SECONDS;
use halyard_scene::ClothSpec;

/// Cloth's fewest, for its contacts and its air, with particles a metre apart. It grows with the inverse root of that.
const CALM_COUNT: f32 = 1.6;
const MAX_FOR_STRAIN: u32 = 160;
/// The same for tearable cloth, whose triangles must be able to carry its whole strength.
const MAX_FOR_TEARING: u32 = 640;
/// The strain that a substep may leave unsolved at the tension that tears.
const TEARING_STRAIN: f32 = 0.035;

const MIN_FOR_VIBRATION: u32 = 4;
/// A material that would need more is reported.
pub const MAX_FOR_CLOTH: u32 = MAX_SUBSTEPS;
pub const MAX_FOR_SOFT_BODY: u32 = 4096;
/// Of the highest frequency. With forces evaluated a quarter of a substep ahead, 1.63 is the limit of stability.
pub const RADIANS_PER_SUBSTEP: f32 = 1.5;

/// Keeps explicit integration stable up to an angular frequency, which is given squared.
pub fn for_vibration(frequency_squared: f32) -> u32 {
    let wanted = frequency_squared.sqrt() * TICK_SECONDS / RADIANS_PER_SUBSTEP;
    (wanted.ceil() as u32).max(MIN_FOR_VIBRATION)
}

/// The inverse of [`for_vibration`].
pub fn max_frequency_squared(substeps: u32) -> f32 {
    let frequency = RADIANS_PER_SUBSTEP * substeps as f32 / TICK_SECONDS;
    frequency * frequency
}

/// The smallest and largest count for a cloth whose particles are `spacing` metres apart, and whose material needs
/// `material` of them.
fn cloth_range(spec: &ClothSpec, spacing: f32, material: u32) -> [u32; 2] {
    let calm = ((CALM_COUNT / spacing.sqrt()).ceil() as u32).clamp(6, 48);
    let min = (spec.substeps.unwrap_or(calm) * spec.solver_iterations.unwrap_or(1)).max(material).min(MAX_FOR_CLOTH);
    // No thread of tearable cloth carries more than its strength, so more substeps than that tension needs are no use.
    let needed =
        |strength: f32| for_vibration(8.0 * strength / (TEARING_STRAIN * spec.material().density * spacing * spacing));
    let max =
        spec.tear_strength.as_ref().map_or(MAX_FOR_STRAIN, |strength| needed(strength.max()).min(MAX_FOR_TEARING));
    [min, if spec.substeps.is_some() { min } else { max.max(min) }]
}
