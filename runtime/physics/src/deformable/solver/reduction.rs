//! The CPU's half of the reduction in `sim/step/measure.wgsl`: combines the partial sums of a body's chunks of
//! particles.

use super::records::WORKGROUP_SIZE;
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
    /// The largest squared length over squared rest length, after strain limiting and before. In a soft body, the
    /// second is the largest volume stiffening.
    stretch: Vec2,
    pub(super) overstretched: u32,
    hash: [u32; 2],
    pub(super) moment: Vec3,
    pin_impulse: Vec3,
    /// In a cloth, the first word is the contact overlap.
    pub(super) motion: [Vec3; 4],
    volume: f32,
    inverted_tets: f32,
}

/// What the GPU measured of one body. Positions are relative to its origin.
#[derive(Clone, Copy, Default)]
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

    /// Cloth: the largest strain of any edge, after strain limiting.
    pub strain: f32,
    pub strain_before_limit: f32,
    /// Cloth: the edges that are left beyond the strain limit.
    pub overstretched: u32,
    /// Coarse cloth: the deepest penetration of any contact, as a fraction of the separation.
    pub overlap: f32,

    /// Soft body: the largest factor by which deformation has stiffened any tetrahedron.
    pub max_stiffening: f32,
    pub volume: f32,
    pub inverted_tets: u32,
    /// Soft body, at unit density: momentum, angular momentum, and the second moments xx, yy, zz and xy, yz, zx.
    pub motion: [Vec3; 4],
}

/// Particles in a chunk of cloth, in a scene with this many. A soft body's chunks are of [`WORKGROUP_SIZE`].
pub fn chunk_length(particles: usize) -> u32 {
    WORKGROUP_SIZE * (particles / (TARGET_CHUNKS * WORKGROUP_SIZE as usize)).clamp(1, MAX_PARTICLES_PER_THREAD) as u32
}

/// `chunks` are all those of one body.
pub fn summary(chunks: &[PartialSum], is_soft_body: bool) -> Summary {
    let mut all = chunks[0];
    for chunk in &chunks[1..] {
        all.negated_min = all.negated_min.max(chunk.negated_min);
        all.max = all.max.max(chunk.max);
        all.speed_squared = all.speed_squared.max(chunk.speed_squared);
        all.stretch = all.stretch.max(chunk.stretch);
        all.overstretched += chunk.overstretched;
        all.hash = [all.hash[0].wrapping_add(chunk.hash[0]), all.hash[1].wrapping_add(chunk.hash[1])];
        all.moment += chunk.moment;
        all.pin_impulse += chunk.pin_impulse;
        if is_soft_body {
            all.motion.iter_mut().zip(chunk.motion).for_each(|(sum, part)| *sum += part);
            all.volume += chunk.volume;
            all.inverted_tets += chunk.inverted_tets;
        }
    }
    Summary {
        moment: all.moment,
        strain: all.stretch.x.sqrt() - 1.0,
        min: Vec3::ZERO - all.negated_min,
        speed_squared: all.speed_squared,
        max: all.max,
        diverged: all.speed_squared >= DIVERGED,
        overstretched: all.overstretched,
        overlap: if is_soft_body { 0.0 } else { all.motion[0].x },
        pin_impulse: all.pin_impulse,
        strain_before_limit: if is_soft_body { 0.0 } else { all.stretch.y.sqrt() - 1.0 },
        max_stiffening: if is_soft_body { all.stretch.y } else { 0.0 },
        hash: all.hash,
        volume: all.volume,
        inverted_tets: all.inverted_tets as u32,
        motion: all.motion,
    }
}
