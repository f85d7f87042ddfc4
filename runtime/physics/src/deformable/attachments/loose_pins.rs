//! Pins that leave their particles free, and are solved as ties: those on another cloth or soft body, and rings.

use crate::deformable::topology::Topology;
use glam::Vec3;

/// Rings in one box are at least this many particles apart, and this fraction of the body's size, so that a pleat can form
/// between each two.
const MIN_RING_PITCH: f32 = 2.0;
const MIN_RING_FRACTION: f32 = 1.0 / 24.0;

/// A particle that is pinned to another body's material.
#[derive(Clone, Copy)]
pub struct StitchedPin {
    pub particle: u32,
    pub anchor: usize,
}

#[derive(Clone, Copy)]
pub struct Ring {
    pub particle: u32,
    /// Of its rod or its rope.
    pub anchor: usize,
    pub rope_attachment: Option<usize>,
    pub friction: f32,
    /// It is an ordinary pin that rests in line with the rings, and pushes them as a curtain's leading carrier does.
    pub is_carrier: bool,
    /// As last measured, in the world.
    pub position: Vec3,
}

/// Which of the particles in a box get rings: a row of them along its longest side, at its top.
pub fn choose_rings(topology: &Topology, held: &[u32]) -> Vec<u32> {
    let position = |particle: u32| topology.positions[particle as usize];
    let (min, max) =
        held.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), &it| (min.min(position(it)), max.max(position(it))));
    let (axis, up) = ((max - min).max_position(), topology.axes()[1]);
    let size = (topology.bounds[1] - topology.bounds[0]).max_element();
    let pitch = (MIN_RING_PITCH * topology.spacing.max_element()).max(MIN_RING_FRACTION * size);
    let gaps = ((max - min)[axis] / pitch + 1e-3) as u32;
    let top = min.midpoint(max) + up * (0.5 * (max - min).dot(up.abs()));
    let ring = |step: u32| {
        let mut goal = top;
        if gaps > 0 {
            goal[axis] = min[axis] + (max - min)[axis] * (step as f32 / gaps as f32);
        }
        held.iter().copied().min_by(|&a, &b| position(a).distance(goal).total_cmp(&position(b).distance(goal)))
    };
    let mut rings: Vec<_> = (0..=gaps).filter_map(ring).collect();
    rings.sort_unstable();
    rings.dedup();
    rings
}

/// The carriers of one rail's rings, among the `pinned` particles.
pub fn carriers(topology: &Topology, rings: &[Ring], pinned: impl Iterator<Item = u32>) -> Vec<Ring> {
    let position = |particle: u32| topology.positions[particle as usize];
    let [first, .., last] = *rings else { return Vec::new() };
    let direction = (position(last.particle) - position(first.particle)).normalize_or(Vec3::X);
    let is_in_line = |&particle: &u32| {
        let offset = position(particle) - position(first.particle);
        offset.reject_from_normalized(direction).length() < 0.5 * topology.spacing.min_element()
    };
    pinned
        .filter(is_in_line)
        .map(|particle| Ring { particle, rope_attachment: None, is_carrier: true, ..first })
        .collect()
}
