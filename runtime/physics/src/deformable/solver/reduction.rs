//! The CPU's half of the reduction in `sim/step/measure.wgsl`: combines the partial sums of a body's chunks of
//! particles.

use super::records::{Statistics, WORKGROUP_SIZE};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

/// This many chunks keep a GPU busy. Beyond that, longer chunks leave less to read back and add up.
const TARGET_CHUNKS: usize = 128;
const MAX_PARTICLES_PER_THREAD: usize = 8;
/// As in the shader.
const DIVERGED: f32 = 1e30;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct PartialSum {
    negated_min: Vec3,
    max: Vec3,
    speed_squared: f32,
    /// Of the most stretched edge.
    stretch_squared: f32,
    max_stiffening: f32,
    pub(super) overstretched: u32,
    hash: [u32; 2],
    pub(super) moment: Vec3,
    pin_impulse: Vec3,
    /// A soft body's volume and inverted cells.
    pub(super) extra: Vec2,
    pub(super) motion: [Vec3; 4],
}

/// Sums over one piece of a body, at unit density.
#[derive(Clone, Copy, Default)]
pub struct Moments {
    pub first: Vec3,
    /// Momentum, angular momentum, and the second moments xx, yy, zz and xy, yz, zx.
    pub motion: [Vec3; 4],
}

/// What the GPU measured of one body. Positions are relative to its origin.
#[derive(Clone, Default)]
pub struct Summary {
    pub min: Vec3,
    pub max: Vec3,
    /// The sum of each particle's position times its area, or its volume in a soft body.
    pub moment: Vec3,
    /// Of the fastest particle.
    pub speed_squared: f32,
    pub diverged: bool,
    pub pin_impulse: Vec3,
    pub hash: [u32; 2],
    pub pieces: Vec<Moments>,
    /// Its particles in contact with cloth or soft bodies, and those of them that impulses alone could not keep apart.
    pub touching: u32,
    pub pressed: u32,
    pub crossings: u32,

    /// Cloth: the largest strain of any edge, after strain limiting.
    pub strain: f32,
    pub strain_before_limit: f32,
    /// Cloth: the edges that are left beyond the strain limit.
    pub overstretched: u32,
    /// Cloth: the largest strain that tension gave a thread. What `strain` has beyond this is the solver's error.
    pub elastic_strain: f32,
    /// Closed cloth: its vector area and its volume, in fixed point.
    pub surface_sums: [i32; 4],

    /// Soft body: the largest factor by which deformation has stiffened any cell.
    pub max_stiffening: f32,
    pub volume: f32,
    pub inverted_cells: u32,
}

/// Particles in a chunk of cloth, in a scene with this many. A soft body's chunks are of [`WORKGROUP_SIZE`].
pub fn chunk_length(particles: usize) -> u32 {
    WORKGROUP_SIZE * (particles / (TARGET_CHUNKS * WORKGROUP_SIZE as usize)).clamp(1, MAX_PARTICLES_PER_THREAD) as u32
}

/// `chunks` are all those of one body, and `pieces` says which piece each is of.
pub fn summary(chunks: &[PartialSum], pieces: &[u32], statistics: &Statistics) -> Summary {
    let mut moments = vec![Moments::default(); pieces.last().map_or(0, |last| *last as usize + 1)];
    for (chunk, &piece) in chunks.iter().zip(pieces) {
        let sums = &mut moments[piece as usize];
        sums.first += chunk.moment;
        sums.motion.iter_mut().zip(chunk.motion).for_each(|(sum, part)| *sum += part);
    }
    let mut all = chunks[0];
    for chunk in &chunks[1..] {
        all.negated_min = all.negated_min.max(chunk.negated_min);
        all.max = all.max.max(chunk.max);
        all.speed_squared = all.speed_squared.max(chunk.speed_squared);
        all.stretch_squared = all.stretch_squared.max(chunk.stretch_squared);
        all.max_stiffening = all.max_stiffening.max(chunk.max_stiffening);
        all.overstretched += chunk.overstretched;
        all.hash = [all.hash[0].wrapping_add(chunk.hash[0]), all.hash[1].wrapping_add(chunk.hash[1])];
        all.moment += chunk.moment;
        all.pin_impulse += chunk.pin_impulse;
        all.extra += chunk.extra;
    }
    Summary {
        moment: all.moment,
        strain: all.stretch_squared.sqrt() - 1.0,
        min: Vec3::ZERO - all.negated_min,
        speed_squared: all.speed_squared,
        max: all.max,
        diverged: all.speed_squared >= DIVERGED,
        overstretched: all.overstretched,
        touching: statistics.touching,
        pressed: statistics.pressed,
        crossings: statistics.crossings,
        surface_sums: statistics.surface_sums,
        elastic_strain: (statistics.stretch - 1.0).max(0.0),
        pin_impulse: all.pin_impulse,
        strain_before_limit: statistics.peak_squared.max(1.0).sqrt() - 1.0,
        max_stiffening: all.max_stiffening,
        hash: all.hash,
        volume: all.extra.x,
        inverted_cells: all.extra.y as u32,
        pieces: moments,
    }
}
