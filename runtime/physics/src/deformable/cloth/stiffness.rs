//! Turns a cloth's material into the coefficients of one tick, and into the substeps that keep those stable.
//!
//! Shear and bending are always explicit. So is the stretch of triangles, which take as much of it as the substep allows
//! and leave the rest to yarns. Nothing is softened short of [`MAX_FOR_CLOTH`].

use super::Cloth;
use super::grain::MAX_BIAS_STRETCH;
use crate::TICK_SECONDS;
use crate::deformable::solver::records::{
    BendingRecord, BodyRecord, LOOK_AHEAD, MembraneRecord, StretchRecord, USES_LINES, USES_TRIANGLES, USES_YARNS,
};
use crate::deformable::substeps::{self, MAX_FOR_CLOTH};
use crate::deformable::topology::{Topology, TopologySource};
use glam::{Vec2, Vec2Swizzles, vec2};

/// Fabric locks at this fraction of the strain limit, which leaves room for what a substep does not solve.
pub const LOCKING_FRACTION: f32 = 0.85;
/// The stiffness of lines and yarns beyond that, in N/m per unit strain.
const LOCKED_STIFFNESS: f32 = 4e5;
/// A fabric that locks under less tension than this, in N/m, does so in ordinary use.
const READY_LOCKING_TENSION: f32 = 250.0;
/// Each iteration of a chain locks the links that the last one drew past their locking length, and so passes the load on.
const LOCKING_ITERATIONS: u32 = 3;
/// Seconds of retardation for each 1/s of the decay rate that `damping` gives, and the most. It is the time by which
/// shear lags its load, which stands for the friction between threads.
const RETARDATION_PER_RATE: f32 = 0.03;
const MAX_RETARDATION: f32 = 0.04;
/// The same for bending, at any `damping`. It quietens creases the size of one cell.
const BENDING_RETARDATION: f32 = 0.1;
/// The share of the stable range that damping may take among triangles, whose stretch takes all that it can.
const TRIANGLE_DAMPING_SHARE: f32 = 0.25;
/// The factor by which stretching a grid's cell may stiffen it in shear. The substep has that much margin.
const MAX_SHEAR_STIFFENING: f32 = 1.15;
/// Cloth is made ready to tear at this fraction of its strength.
const WARNING_FRACTION: f32 = 0.5;
/// A stretch or a tension that is never reached.
const UNREACHED: f32 = 1e12;

/// What carries a cloth's tension in a tick.
#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    /// The rows and columns of an intact grid.
    Lines,
    /// Its triangles, and yarns laid over them.
    Yarns,
    /// Its triangles alone. They can tear, but need the most substeps.
    Triangles,
}

/// What the membrane and the bending add to the square of a vibration's angular frequency.
#[derive(Clone, Copy)]
struct Mode {
    membrane: f32,
    bending: f32,
}

impl Cloth {
    /// The stiffness of compressed triangles: that of an isotropic sheet with the fabric's shear stiffness.
    fn compression_stiffness(&self) -> f32 {
        2.0 * self.material.shear
    }

    fn thread_stiffness(&self) -> Vec2 {
        vec2(self.material.warp, self.material.weft)
    }

    /// The fastest vibrations of what is explicit.
    fn modes(&self, topology: &Topology) -> [Mode; 2] {
        let (material, bounds) = (&self.material, self.stencil.bounds);
        let [shear, bending] = [material.shear, material.bending].map(|stiffness| stiffness / material.density);
        let in_plane = match (self.method, topology.intact_grid()) {
            (Method::Lines, Some(grid)) => {
                // A zigzag along the shorter side of a cell, which is faster at a free border, and a chequerboard.
                let (zigzags, border) =
                    (4.0 / (grid.spacing() * grid.spacing()), if grid.counts.min_element() > 3 { 1.2 } else { 2.0 });
                let (zigzag, both) = (zigzags.max_element(), zigzags.element_sum());
                return [
                    Mode { membrane: shear * zigzag * border, bending: bending * zigzag * zigzag },
                    Mode { membrane: 0.0, bending: bending * both * both },
                ];
            }
            (Method::Triangles, _) => self.thread_stiffness().max_element().max(self.compression_stiffness()),
            _ => self.compression_stiffness(),
        };
        [Mode { membrane: in_plane * bounds.membrane / material.density, bending: bending * bounds.bending }; 2]
    }

    /// It may be more than there can be.
    pub(super) fn material_substeps(&self, topology: &Topology) -> u32 {
        substeps::for_vibration(highest(self.modes(topology)))
    }

    /// The count at which a wave along the threads crosses one edge in a substep.
    pub(super) fn wave_substeps(&self, topology: &Topology) -> u32 {
        let speed = (self.thread_stiffness().max_element() / self.material.density).sqrt();
        (speed * TICK_SECONDS / topology.spacing.min_element()).ceil() as u32
    }

    pub(super) fn locking_strain(&self) -> f32 {
        LOCKING_FRACTION * (self.spec.strain_limit - 1.0)
    }

    /// The stretch of threads of this stiffness under a tension, if they have the other stiffness once locked.
    fn stretch_at(&self, tension: f32, stiffness: f32, locked: f32) -> f32 {
        stretch_under(tension, stiffness, locked, self.locking_strain())
    }

    pub(super) fn warning_stretch(&self) -> f32 {
        let stretch_at = |tension| self.stretch_at(tension, self.thread_stiffness().max_element(), LOCKED_STIFFNESS);
        self.strength().map_or(UNREACHED, |strength| stretch_at(WARNING_FRACTION * strength))
    }

    fn retardation(&self) -> f32 {
        (RETARDATION_PER_RATE * self.damping_rate).min(MAX_RETARDATION)
    }

    /// For shear and for bending: their retardation, as far as that is stable at the fewest substeps. So it is the same
    /// at any count.
    fn damping_times(&self, modes: [Mode; 2]) -> [f32; 2] {
        let dt = TICK_SECONDS / self.substeps.min as f32;
        // A mode that is evaluated t seconds ahead is stable while ω² (1 + 2 t / dt) is within this.
        let budget = substeps::max_frequency_squared(self.substeps.min) * (1.0 + 2.0 * LOOK_AHEAD);
        let longest = |own: f32, left: f32| (left / own.max(f32::MIN_POSITIVE) - 1.0) * dt / 2.0;
        let bounded = |time: f32, most: f32| time.min(most).max(LOOK_AHEAD * dt);
        let [zigzag, chequerboard] = modes;
        if self.method != Method::Lines {
            let left = budget * TRIANGLE_DAMPING_SHARE;
            let shear = self.compression_stiffness() * self.stencil.bounds.membrane / self.material.density;
            return [
                bounded(longest(shear, left), self.retardation()),
                bounded(longest(zigzag.bending, left), BENDING_RETARDATION),
            ];
        }
        // Each may have at least half of what is spare.
        let spare = budget - (zigzag.membrane + zigzag.bending) * (1.0 + 2.0 * LOOK_AHEAD);
        let shear = bounded(LOOK_AHEAD * dt + spare * dt / (4.0 * zigzag.membrane), self.retardation());
        let left = budget - zigzag.membrane * (1.0 + 2.0 * shear / dt);
        [shear, bounded(longest(zigzag.bending, left).min(longest(chequerboard.bending, budget)), BENDING_RETARDATION)]
    }

    /// Fills in a record that already has its substep.
    pub(super) fn fill_stiffness(&self, topology: &Topology, record: &mut BodyRecord) {
        let (material, threads, modes) = (&self.material, self.thread_stiffness(), self.modes(topology));
        let softening = (substeps::max_frequency_squared(MAX_FOR_CLOTH) / highest(modes)).min(1.0);
        let [shear, bending] = [material.shear, material.bending].map(|stiffness| stiffness * softening);
        let compliance = |stiffness: Vec2| material.density / (stiffness * record.dt * record.dt);
        let strength = self.strength();
        // A tether's length allows for shear, except on a grid, whose edges are taken to follow its threads.
        let is_on_bias = matches!(topology.source, TopologySource::Grid(_)) && self.spec.grain % 90.0 != 0.0;
        let tether_stretch = (1.0 + self.locking_strain()) * if is_on_bias { MAX_BIAS_STRETCH } else { 1.0 };
        let locks_readily = threads.min_element() * self.locking_strain() < READY_LOCKING_TENSION;
        record.stretch = StretchRecord {
            locked_compliance: compliance(Vec2::splat(LOCKED_STIFFNESS)).x,
            locking_stretch: 1.0 + self.locking_strain(),
            strain_limit: self.spec.strain_limit,
            // Tethers would carry load past the threads that should tear.
            tether_stretch: if strength.is_some() { UNREACHED } else { tether_stretch },
            tearing_stretch: UNREACHED,
            warning_stretch: self.warning_stretch(),
            spacing: topology.spacing.min_element(),
            line_iterations: if locks_readily { LOCKING_ITERATIONS } else { 1 },
            ..StretchRecord::default()
        };
        let [shear_damping, damping_time] = self.damping_times(modes);
        record.shear.damping_time = shear_damping;
        record.bending = BendingRecord { stiffness: bending, damping_time, ..Default::default() };

        if let Some(grid) = topology.intact_grid().filter(|_| self.method == Method::Lines) {
            let (spacing, area) = (grid.spacing(), grid.spacing().element_product());
            record.flags |= USES_LINES;
            record.stretch.line_spacing = spacing;
            record.stretch.compliance = compliance(if self.spec.grain % 180.0 == 0.0 { threads.yx() } else { threads });
            record.bending.along_lines = bending * spacing.yx() / (spacing * spacing * spacing);
            record.bending.twist = 2.0 * bending / area;
            record.shear.stiffness = shear / (8.0 * area);
            record.shear.max_squares = MAX_SHEAR_STIFFENING * 2.0 * spacing.length_squared();
            return;
        }
        let count = (TICK_SECONDS * record.inv_dt).round() as u32;
        let spare = substeps::max_frequency_squared(count) - modes[0].bending * softening;
        let stable = (spare * material.density / self.stencil.bounds.membrane.max(1e-12)).max(1e-6);
        let stiffness = threads.min(Vec2::splat(stable));
        let compression = self.compression_stiffness() * softening;
        record.flags |= USES_TRIANGLES;
        record.membrane = MembraneRecord { stiffness, compression, shear, locked: stable, strength: UNREACHED };
        if self.stencil.maps.is_some() {
            // Each triangle and each link of a yarn works out its own share.
            record.membrane.stiffness = threads;
        }
        if self.method == Method::Yarns {
            record.flags |= USES_YARNS;
            record.stretch.compliance = compliance((threads - stiffness).max(1e-3 * threads));
        } else if let Some(strength) = strength {
            record.membrane.strength = strength;
            record.stretch.tearing_stretch = self.stretch_at(strength, stiffness.max_element(), stable);
        }
    }
}

pub fn stretch_under(tension: f32, stiffness: f32, locked: f32, locking_strain: f32) -> f32 {
    let linear = tension.min(stiffness * locking_strain);
    1.0 + linear / stiffness + (tension - linear) / locked.max(stiffness)
}

fn highest(modes: [Mode; 2]) -> f32 {
    modes.into_iter().map(|mode| mode.membrane + mode.bending).fold(0.0, f32::max)
}
