//! How many substeps each body takes in a tick. These are pure functions of the scene and of exact measurements, so
//! the counts never depend on the machine.
//!
//! [`counts`] gives the final counts. A material needs [`for_vibration`]. Cloth may take more, within its
//! [`cloth_range`], which [`adaptive`] chooses from the strain of earlier ticks.

pub mod adaptive;
#[cfg(test)]
mod tests;

use super::collision::pairs::MIN_SEPARATION;
use super::solver::MAX_SUBSTEPS;
use crate::TICK_SECONDS;
use halyard_core::UnionFind;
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

/// For each thickness that the fastest particle travels. A buckling sheet needs this many.
const SUBSTEPS_PER_THICKNESS: f32 = 3.5;
/// The same for coarse cloth, whose pleats touch point to point.
const COARSE_SUBSTEPS_PER_THICKNESS: f32 = 5.0;
/// The most substeps that are taken only to keep layers from tunnelling.
const MAX_FOR_SPEED: f32 = 64.0;
/// Penetration falls with the square of the count. With fewer, one soft body's weight can push its corner into another.
const MIN_FOR_SOFT_BODY_CONTACTS: u32 = 6;
/// Likewise for the weight of a heap of coarse cloth, which rests on a few points.
const MIN_FOR_COARSE_CONTACTS: u32 = 10;

/// What one body needs on its own.
#[derive(Clone, Copy)]
pub struct SubstepDemand {
    /// The count for its material.
    pub material: u32,
    /// `None` if it can touch no cloth or soft body in this tick, or if its count was authored.
    pub contacts: Option<ContactDemand>,
}

#[derive(Clone, Copy)]
pub struct ContactDemand {
    pub surface: ContactSurface,
    /// Of its fastest particle, in m/s.
    pub max_speed: f32,
    pub thickness: f32,
}

#[derive(Clone, Copy)]
pub enum ContactSurface {
    FineCloth,
    CoarseCloth,
    SoftBody,
}

/// Each body's count for a tick. `links` are the pairs that may touch or that act on one proxy. Those must step
/// together, so each connected group takes the largest count that any member needs.
pub fn counts(demands: &[SubstepDemand], links: impl IntoIterator<Item = [usize; 2]>) -> Vec<u32> {
    let mut groups = UnionFind::new(demands.len());
    links.into_iter().for_each(|[one, other]| groups.union(one, other));
    let mut by_group = vec![0; demands.len()];
    for (body, demand) in demands.iter().enumerate() {
        let count = &mut by_group[groups.find(body)];
        *count = demand.material.max(demand.contacts.map_or(0, for_contacts)).max(*count).min(MAX_SUBSTEPS);
    }
    (0..demands.len()).map(|body| by_group[groups.find(body)]).collect()
}

/// Keeps the travel in one substep to a fraction of the thickness.
fn for_contacts(ContactDemand { surface, max_speed, thickness }: ContactDemand) -> u32 {
    let (per_thickness, min) = match surface {
        ContactSurface::FineCloth => (SUBSTEPS_PER_THICKNESS, 0),
        ContactSurface::CoarseCloth => (COARSE_SUBSTEPS_PER_THICKNESS, MIN_FOR_COARSE_CONTACTS),
        ContactSurface::SoftBody => (SUBSTEPS_PER_THICKNESS, MIN_FOR_SOFT_BODY_CONTACTS),
    };
    let wanted = per_thickness * (max_speed * TICK_SECONDS) / thickness.max(MIN_SEPARATION);
    (wanted.min(MAX_FOR_SPEED).ceil() as u32).max(min)
}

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
    let max = spec.tear_strength.map_or(MAX_FOR_STRAIN, |strength| needed(strength).min(MAX_FOR_TEARING));
    [min, if spec.substeps.is_some() { min } else { max.max(min) }]
}
