//! Ropes and springs, solved on the CPU with the rigid bodies that they carry.

use super::digest::Digest;
use super::hierarchy::{Hierarchy, Jumps};
use super::rigid::RigidWorld;
use super::wind::Air;
use super::{Event, Reading, Strand};
use glam::Vec3;

/// What something that hangs on a rope does to it through a tick.
#[derive(Clone, Copy)]
pub struct RopeLoad {
    /// The rope's node.
    pub rope: usize,
    pub along: f32,
    pub force: Vec3,
    /// Inertia that is added there, with no weight.
    pub inert_mass: f32,
}

#[derive(Clone, Default)]
pub struct Ropes {}

impl Ropes {
    /// Builds, revises and drops ropes and springs to match the nodes.
    pub fn match_nodes(&mut self, _hierarchy: &Hierarchy, _rigid: &mut RigidWorld) {}

    /// Moves the ropes, by node, that jump along with what they hang from.
    pub fn carry(&mut self, _carried: &Jumps) {}

    pub fn begin_tick(&mut self, _hierarchy: &Hierarchy, _rigid: &mut RigidWorld, _air: &Air, _loads: &[RopeLoad]) {}

    /// Solves one round, counted from 1, and adds the forces to rapier's bodies.
    pub fn before_round(&mut self, _round: u32, _hierarchy: &Hierarchy, _rigid: &mut RigidWorld) {}

    pub fn after_round(&mut self, _rigid: &RigidWorld) {}

    /// Reports breaks and yields, cuts included. Returns the nodes that went non-finite and were set aside.
    pub fn end_tick(&mut self, _tick: u64, _hierarchy: &Hierarchy, _events: &mut Vec<Event>) -> Vec<usize> {
        Vec::new()
    }

    /// Adds a node's readings, and its state to its digest, if it is a rope or a spring.
    pub fn describe(&self, _node: usize, _readings: &mut Vec<(&'static str, Reading)>, digest: Digest) -> Digest {
        digest
    }

    pub fn strands(&self) -> Vec<Strand> {
        Vec::new()
    }

    /// Where a share of a rope's length now is.
    pub fn point(&self, _rope: usize, _along: f32) -> Option<Vec3> {
        None
    }

    /// The share of a rope's length that lies nearest to `point`, and the rope's rest length.
    pub fn nearest(&self, _rope: usize, _point: Vec3) -> Option<(f32, f32)> {
        None
    }

    /// Strikes a rope between ticks. The last tick's inert masses still count.
    pub fn push(&mut self, _rope: usize, _along: f32, _impulse: Vec3) {}
}
