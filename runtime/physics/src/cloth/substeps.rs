//! How many substeps a cloth takes. It depends on the scene and on exact readings, never on the machine.
//!
//! What a substep leaves unsolved shows as strain, and falls with the square of the count. The last pass of a tick
//! deals with a passing snap. So the count rises for strain that lasts, or that comes near to beating that pass, and
//! sinks slowly while fewer would do.
//!
//! Strain here is that beyond the fabric's own give, as a share of what the limit leaves for it.

use super::sheet::Sheet;
use crate::TICK_SECONDS;
use halyard_scene::ClothSpec;

const MOST: u32 = 160;
/// The same for cloth that can tear, which has no tethers to help.
const MOST_TEARABLE: u32 = 640;
/// The strain that a substep may leave unsolved at the tension that tears.
const TEARING_STRAIN: f32 = 0.035;
/// How few threads are taken to carry a body that bears on such a cloth.
const BEARING_THREADS: f32 = 4.0;
/// The count in calm air, for particles a metre apart.
const CALM_COUNT: f32 = 2.4;
/// The same for a grid of yarns, whose stretch does not depend on it. This keeps its bending and shear.
const YARN_COUNT: f32 = 1.6;
/// Yarns of more particles than this are judged by how many links pass the limit. Some link or other is always snapping.
const MANY_PARTICLES: usize = 1 << 14;
/// The share of those links that may pass it.
const STRAY_LINKS: f32 = 4e-4;
/// The most strain that may last. Below it, `sim/limit.wgsl` leaves a cloth at rest alone.
const LASTING_STRAIN: f32 = 0.55;
/// A sheet of faces bounces at each change of count, and that hides lasting strain. So it sinks only below this.
const CALM_STRAIN: f32 = 0.33;
/// The most strain that a snap should bring to that pass.
const SNAP_STRAIN: f32 = 2.5;
/// The same for yarns, whose snaps are of a few links only.
const YARN_SNAP_STRAIN: f32 = 7.0;
/// Share of a rise in strain that counts as lasting after one tick.
const RISE: f32 = 0.012;
/// Metres: the distance in which a cloth stops a body, times the strain that its links may show meanwhile.
const STOPPING_GIVE: f32 = 0.005;
/// Ticks after which a steady strain counts as lasting, whole.
const STEADY_TICKS: u32 = 6;
/// A contact gives with the square of the substep. Layers may lose this share of their separation under a heap.
const MOST_OVERLAP: f32 = 0.25;
/// The most substeps that are taken for that alone.
const MOST_FOR_OVERLAP: f32 = 96.0;
/// Share of the count that is kept through a calm tick.
const SINK: f32 = 0.99;

#[derive(Clone, Copy)]
pub struct Substeps {
    pub least: u32,
    most: u32,
    wanted: f32,
    /// Follows the strain down at once, and up only slowly.
    lasting: f32,
    /// The last strain, and for how many ticks it has hardly changed.
    steady: (f32, u32),
    /// A particle's mass times the length of a link.
    heft: f32,
    /// Kilograms whose weight could tear it, if it can tear.
    tearing_mass: Option<f32>,
    /// The strain below which the count may sink.
    calm_strain: f32,
    /// A body bears on it in this tick.
    is_loaded: bool,
    by_yarns: bool,
    /// In the last tick. Speed, and what it meets, can call for more than it wants itself.
    pub taken: u32,
    /// How many links may pass the limit, if any may.
    stray_links: Option<f32>,
}

/// No link of a tearable cloth carries more than its strength, so no more substeps than that takes are of any use.
fn most_for(spec: &ClothSpec, spacing: f32) -> u32 {
    let needed = |strength: f32| TICK_SECONDS / spacing * (2.0 * strength / (spec.density * TEARING_STRAIN)).sqrt();
    spec.tear_strength.map_or(MOST, |strength| (needed(strength).ceil() as u32).min(MOST_TEARABLE))
}

impl Substeps {
    pub fn of(spec: &ClothSpec, sheet: &Sheet) -> Self {
        let spacing = sheet.spacing;
        let by_yarns = sheet.yarns(spec.tear_strength.is_some()).is_some();
        let by_spacing = (if by_yarns { YARN_COUNT } else { CALM_COUNT } / spacing.min_element().sqrt()).ceil() as u32;
        let least = spec.substeps.unwrap_or(by_spacing.clamp(6, 48)) * spec.solver_iterations.unwrap_or(1);
        let most = if spec.substeps.is_some() { least } else { most_for(spec, spacing.min_element()).max(least) };
        Self {
            least,
            most,
            wanted: least as f32,
            lasting: 0.0,
            steady: (0.0, 0),
            is_loaded: false,
            by_yarns,
            taken: 0,
            stray_links: (by_yarns && sheet.positions.len() > MANY_PARTICLES)
                .then_some(STRAY_LINKS * sheet.edges.len() as f32),
            calm_strain: if sheet.faces.is_some() { CALM_STRAIN } else { f32::MAX },
            tearing_mass: spec.tear_strength.map(|strength| strength * BEARING_THREADS * spacing.min_element() / 9.81),
            heft: spec.density * spacing.element_product() * spacing.min_element(),
        }
    }

    pub fn count(&self) -> u32 {
        self.wanted.ceil() as u32
    }

    pub fn continue_from(self, old: &Self) -> Self {
        Self {
            wanted: old.wanted.clamp(self.least as f32, self.most as f32),
            lasting: old.lasting,
            steady: old.steady,
            taken: old.taken,
            ..self
        }
    }

    /// Readies the cloth to stop a body with this kinetic energy, which could be through it before strain told.
    pub fn brace(&mut self, energy: f32) {
        self.is_loaded = true;
        let needed = TICK_SECONDS * (energy / (STOPPING_GIVE * self.heft)).sqrt();
        self.wanted = self.wanted.max(needed.min(self.most as f32));
    }

    /// Readies a cloth that can tear to carry a body. Raising the count once it hung there would jerk the threads.
    pub fn bear(&mut self, mass: f32) {
        if let Some(tearing_mass) = self.tearing_mass {
            self.wanted = self.wanted.max(self.most as f32 * (mass / tearing_mass).min(1.0).sqrt());
        }
    }

    /// Takes the strain before the last pass of the tick, and after, with the links then left past the limit and the
    /// overlap of its layers.
    pub fn adapt(&mut self, raw: f32, left: f32, overstretched: u32, overlap: f32) {
        let (last, ticks) = self.steady;
        self.steady = (raw, if (raw - last).abs() < 0.04 * raw { ticks + 1 } else { 0 });
        self.lasting =
            if self.steady.1 >= STEADY_TICKS { raw } else { raw.min(self.lasting + (raw - self.lasting) * RISE) };
        let beaten = if left > 0.9 { 2.0 * left } else { 0.0 };
        let is_passing = self.steady.1 < STEADY_TICKS && !self.is_loaded;
        let pressure = match self.stray_links.filter(|_| is_passing) {
            Some(allowed) => (overstretched as f32 / allowed).sqrt(),
            None if self.by_yarns && is_passing => (raw / YARN_SNAP_STRAIN).max(beaten),
            None => (self.lasting / LASTING_STRAIN).max(raw / SNAP_STRAIN).max(beaten),
        };
        let count = self.count() as f32;
        // More substeps make a stiffer spring, and stiffening one that a body has stretched throws that body.
        // For the same reason the count must not hunt up and down under a load.
        // A steady strain can be trusted, so the count then sinks until one fewer would hardly do.
        let fewer = (count - 1.0) / count;
        let unloaded = if self.steady.1 >= STEADY_TICKS { 0.95 * fewer * fewer } else { 0.6 };
        let (steepest, slack) = if std::mem::take(&mut self.is_loaded) { (1.08, 0.25) } else { (2.0, unloaded) };
        if pressure > 1.0 {
            self.wanted = (count * pressure.sqrt().min(steepest)).min(self.most as f32);
            self.lasting *= count * count / (self.wanted * self.wanted);
        } else if pressure < slack && raw < self.calm_strain && overlap < 0.6 * MOST_OVERLAP {
            self.wanted = (self.wanted * SINK).max(self.least as f32);
        }
        if overlap > MOST_OVERLAP {
            let needed = self.taken as f32 * (overlap / MOST_OVERLAP).sqrt();
            self.wanted = self.wanted.max(needed.min(MOST_FOR_OVERLAP).min(self.most as f32));
        }
    }
}
