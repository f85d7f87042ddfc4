//! A feedback controller for a cloth's substep count, driven by the strain that the GPU measures.
//!
//! What a substep leaves unsolved shows as strain, and falls with the square of the count. The strain limit pass
//! removes a brief peak. So the count rises for sustained strain, or for a peak that nearly defeats that pass, and
//! decays slowly while fewer would do.
//!
//! Strain here is a fraction of the strain limit.

use super::contacts;
use crate::TICK_SECONDS;
use crate::deformable::cloth::stiffness::LOCKING_FRACTION;
use crate::deformable::topology::Topology;
use halyard_scene::ClothSpec;

/// The number of threads that are assumed to carry a rigid body that rests on tearable cloth.
const LOADED_THREADS: f32 = 4.0;
/// A cloth with lines or yarns and more particles is judged by how many edges pass the limit, since some edge always does.
const LARGE_CLOTH_PARTICLES: usize = 1 << 14;
/// The fraction of its edges that may pass the limit.
const TOLERATED_EDGE_FRACTION: f32 = 4e-4;
/// Of the way from locking to the limit. Below this, `sim/cloth/strain_limit.wgsl` leaves a cloth at rest alone.
const MAX_SUSTAINED_EXCESS: f32 = 0.55;
/// The error that may be sustained, beyond the strain that tension gives.
const MAX_SUSTAINED_ERROR: f32 = 0.4;
/// Of the way from locking to the limit. More than this after that pass means that it has failed.
const MAX_LIMITED_EXCESS: f32 = 0.9;
/// The largest peak that should be left to the strain limit pass.
const MAX_PEAK_STRAIN: f32 = 2.2;
/// The same with lines or yarns, whose peaks are in a few edges only.
const MAX_CHAIN_PEAK_STRAIN: f32 = 5.0;
/// The fraction of a rise in strain that counts as sustained after one tick.
const SUSTAINED_RISE_RATE: f32 = 0.012;
/// In metres: the distance in which a cloth stops a body, times the strain that its edges may show meanwhile.
const STOPPING_TOLERANCE: f32 = 0.005;
/// After this many ticks, all of a steady strain counts as sustained.
const STEADY_TICKS: u32 = 6;
/// In m/s. Nothing whips in a slower cloth, so its strain is not taken for a passing peak.
const CALM_SPEED: f32 = 1.0;
/// The factor by which the count falls in a calm tick.
const DECAY: f32 = 0.99;

/// The largest of a tick.
#[derive(Clone, Copy)]
pub struct Strain {
    /// What tension accounts for.
    pub elastic: f32,
    /// Measured before the strain limit pass, and after it.
    pub before_limit: f32,
    pub after_limit: f32,
}

#[derive(Clone, Copy)]
pub struct AdaptiveSubsteps {
    pub min: u32,
    max: u32,
    wanted: f32,
    /// Follows the strain down at once, and up only slowly.
    sustained: f32,
    /// The last strain, and for how many ticks it has hardly changed.
    steady: (f32, u32),
    /// A particle's mass times the length of an edge.
    mass_length: f32,
    /// Kilograms whose weight could tear it, if it can tear.
    tearing_mass: Option<f32>,
    /// A dynamic rigid body acts on the cloth in this tick.
    is_loaded: bool,
    uses_chains: bool,
    is_garment: bool,
    /// How many edges may pass the limit, if any may.
    tolerated_edges: Option<f32>,
}

impl AdaptiveSubsteps {
    /// `material` is the count that the cloth's material needs.
    pub fn of(spec: &ClothSpec, topology: &Topology, uses_chains: bool, material: u32) -> Self {
        let spacing = topology.spacing;
        let [min, max] = super::cloth_range(spec, spacing.min_element(), material);
        Self {
            min,
            max,
            wanted: min as f32,
            sustained: 0.0,
            steady: (0.0, 0),
            is_loaded: false,
            uses_chains,
            is_garment: spec.skin.is_some(),
            tolerated_edges: (uses_chains && topology.positions.len() > LARGE_CLOTH_PARTICLES)
                .then_some(TOLERATED_EDGE_FRACTION * topology.edges.len() as f32),
            tearing_mass: spec
                .tear_strength
                .as_ref()
                .map(|strength| strength.min() * LOADED_THREADS * spacing.min_element() / 9.81),
            mass_length: spec.material().density * spacing.element_product() * spacing.min_element(),
        }
    }

    pub fn count(&self) -> u32 {
        self.wanted.ceil() as u32
    }

    /// Whether brief peaks are left to the strain limit pass, which must then remove them all.
    pub fn limits_every_peak(&self) -> bool {
        self.uses_chains && self.tolerated_edges.is_none()
    }

    pub fn continue_from(self, old: &Self) -> Self {
        Self {
            wanted: old.wanted.clamp(self.min as f32, self.max as f32),
            sustained: old.sustained,
            steady: old.steady,
            ..self
        }
    }

    /// Prepares to stop a body with this kinetic energy, which could pass through before any strain was measured.
    pub fn raise_for_impact(&mut self, energy: f32) {
        self.is_loaded = true;
        let needed = TICK_SECONDS * (energy / (STOPPING_TOLERANCE * self.mass_length)).sqrt();
        self.wanted = self.wanted.max(needed.min(self.max as f32));
    }

    pub fn raise_to(&mut self, count: u32) {
        self.wanted = self.wanted.max(count.min(self.max) as f32);
    }

    /// Prepares tearable cloth to carry a body. Raising the count once it hung there would jerk the threads.
    pub fn raise_for_load(&mut self, mass: f32) {
        if let Some(tearing_mass) = self.tearing_mass {
            self.wanted = self.wanted.max(self.max as f32 * (mass / tearing_mass).min(1.0).sqrt());
        }
    }

    /// Takes a tick's strain, the edges left past the limit, whether it touched cloth or a soft body, and its top speed.
    pub fn adapt(&mut self, strain: Strain, overstretched: u32, is_touching: bool, speed: f32) {
        let Strain { elastic, before_limit, after_limit } = strain;
        let (last, ticks) = self.steady;
        let is_steady = (before_limit - last).abs() < 0.04 * before_limit;
        self.steady = (before_limit, if is_steady { ticks + 1 } else { 0 });
        self.sustained = if self.steady.1 >= STEADY_TICKS {
            before_limit
        } else {
            before_limit.min(self.sustained + (before_limit - self.sustained) * SUSTAINED_RISE_RATE)
        };
        let excess = |strain: f32| (strain - LOCKING_FRACTION) / (1.0 - LOCKING_FRACTION);
        let limit_failure = if excess(after_limit) > MAX_LIMITED_EXCESS { 2.0 * after_limit } else { 0.0 };
        let max_sustained = LOCKING_FRACTION + MAX_SUSTAINED_EXCESS * (1.0 - LOCKING_FRACTION);
        let elastic = elastic.min(LOCKING_FRACTION);
        let max_sustained = max_sustained.min(elastic + MAX_SUSTAINED_ERROR);
        // The worst of a large cloth's many passing peaks is much the same in every tick.
        let is_large_and_moving = self.tolerated_edges.is_some() && speed > CALM_SPEED;
        let is_unsteady = (self.steady.1 < STEADY_TICKS || is_large_and_moving) && !self.is_loaded;
        let is_worn = self.is_garment && !self.is_loaded;
        let is_transient = is_unsteady && speed > CALM_SPEED;
        let error = match self.tolerated_edges.filter(|_| is_transient) {
            Some(allowed) => (overstretched as f32 / allowed).sqrt(),
            None if self.uses_chains && is_transient => (before_limit / MAX_CHAIN_PEAK_STRAIN).max(limit_failure),
            None => (self.sustained / max_sustained).max(before_limit / MAX_PEAK_STRAIN).max(limit_failure),
        };
        let count = self.count() as f32;
        // More substeps make a stiffer spring, and stiffening one that a body has stretched throws that body. So under
        // a load the count must rise gently and not oscillate. A steady strain can be trusted, so the count then decays
        // until one fewer would hardly do.
        let fewer = (count - 1.0) / count;
        let unloaded = if self.steady.1 >= STEADY_TICKS { 0.95 * fewer * fewer } else { 0.6 };
        let (max_growth, decay_threshold) =
            if std::mem::take(&mut self.is_loaded) { (1.08, 0.25) } else { (2.0, unloaded) };
        // Without this margin the count would hunt, and each change would shake a cloth that should lie still.
        let fewer_would_do = self.sustained - elastic < 0.75 * fewer * fewer * (max_sustained - elastic);
        // A contact that holds a particle back strains its edges at any count: for a moment, or for as long as a limb pushes.
        let max = if is_touching && is_unsteady || is_worn { count.max(contacts::MAX_COUNT) } else { f32::MAX };
        if error > 1.0 {
            self.wanted = (count * error.sqrt().min(max_growth)).min(self.max as f32).min(max);
            self.sustained *= count * count / (self.wanted * self.wanted);
        } else if error < decay_threshold && fewer_would_do {
            self.wanted = (self.wanted * DECAY).max(self.min as f32);
        }
    }
}
