//! What `sim/measure.wgsl` finds in each run of a body's particles, and the summary that they add up to.

use super::records::{BLOCK, Padded, Summary};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

/// Runs that keep a GPU busy. Beyond that many, longer ones leave less to read back and add up.
const ENOUGH_RUNS: usize = 128;
const MOST_PARTICLES_A_THREAD: usize = 8;
/// As in the shader.
const BLOWN_UP: f32 = 1e30;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Tally {
    negated_low: Vec3,
    high: Vec3,
    speed_squared: f32,
    /// Squared length over squared rest length, after the strain limit and before. A soft body's second is its squeeze.
    stretch: Vec2,
    overstretched: u32,
    hash: [u32; 2],
    moment: Vec3,
    pin_impulse: Vec3,
    /// Of a cloth, the first word is the overlap of its layers.
    motion: [Vec3; 4],
    volume: f32,
    inverted_cells: f32,
}

/// Particles in a run of cloth, in a scene with this many. A soft body's runs are of one [`BLOCK`].
pub fn run_length(particles: usize) -> u32 {
    BLOCK * (particles / (ENOUGH_RUNS * BLOCK as usize)).clamp(1, MOST_PARTICLES_A_THREAD) as u32
}

/// `runs` are all those of one body.
pub fn summary(runs: &[Tally], is_solid: bool) -> Summary {
    let mut all = runs[0];
    for run in &runs[1..] {
        all.negated_low = all.negated_low.max(run.negated_low);
        all.high = all.high.max(run.high);
        all.speed_squared = all.speed_squared.max(run.speed_squared);
        all.stretch = all.stretch.max(run.stretch);
        all.overstretched += run.overstretched;
        all.hash = [all.hash[0].wrapping_add(run.hash[0]), all.hash[1].wrapping_add(run.hash[1])];
        all.moment += run.moment;
        all.pin_impulse += run.pin_impulse;
        if is_solid {
            all.motion.iter_mut().zip(run.motion).for_each(|(sum, part)| *sum += part);
            all.volume += run.volume;
            all.inverted_cells += run.inverted_cells;
        }
    }
    Summary {
        moment: all.moment,
        strain: all.stretch.x.sqrt() - 1.0,
        low: Vec3::ZERO - all.negated_low,
        speed_squared: all.speed_squared,
        high: all.high,
        blown_up: u32::from(all.speed_squared >= BLOWN_UP),
        overstretched: all.overstretched,
        overlap: if is_solid { 0.0 } else { all.motion[0].x },
        pin_impulse: all.pin_impulse,
        raw_strain: if is_solid { all.stretch.y } else { all.stretch.y.sqrt() - 1.0 },
        hash: all.hash,
        volume: all.volume,
        inverted_cells: all.inverted_cells as u32,
        motion: all.motion.map(|sum| Padded(sum, 0.0)),
    }
}
