//! The structs of `sim/ties/ties.wgsl`, which documents their fields, and a tick's list of them.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

// Values of `TieRecord::kind`.
pub const STITCH: u32 = 0;
pub const ROPE_END: u32 = 1;
pub const RING: u32 = 2;
pub const RAIL: u32 = 3;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct TieTerm {
    pub body: u32,
    pub particle: u32,
    pub weight: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct RopeResponse {
    pub taut_stiffness: f32,
    pub sagging_stiffness: f32,
    pub transverse_stiffness: f32,
    pub damping_time: f32,
    pub tension: f32,
    pub winch_reserve: f32,
    pub hauled: f32,
    pub far_inverse_mass: f32,
    pub far_acceleration: f32,
    pub far_shift: f32,
    pub far_speed: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct RingBlock {
    pub first: u32,
    pub mass: f32,
    pub travel: f32,
    pub room: f32,
    pub grip: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct RingRecord {
    pub direction: Vec3,
    pub coordinate: f32,
    pub min: f32,
    pub max: f32,
    pub gap: f32,
    pub friction: f32,
    pub start: f32,
    pub travel: f32,
    pub room: f32,
    pub block: RingBlock,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct TieRecord {
    pub point: Vec3,
    pub kind: u32,
    pub velocity: Vec3,
    pub first_term: u32,
    pub axis: Vec3,
    pub term_count: u32,
    pub force: Vec3,
    pub patch_count: u32,
    pub impulse: Vec3,
    pub shape: u32,
    pub recent_force: Vec3,
    pub slack: f32,
    pub measured: Vec3,
    pub is_pin: u32,
    pub ring: RingRecord,
    pub rope: RopeResponse,
    pub padding: u32,
}

#[derive(Default)]
pub struct TieBatch {
    pub records: Vec<TieRecord>,
    pub terms: Vec<TieTerm>,
    /// As `tie_schedule` in `sim/ties/solve_ties.wgsl`.
    pub schedule: Vec<u32>,
    /// By workgroup, one of its bodies.
    pub groups: Vec<usize>,
    /// A body, one of its particles, and the number of a stitch that is at it or beside it.
    pub stitch_marks: Vec<[u32; 3]>,
}
