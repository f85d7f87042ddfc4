//! The structs of the shaders under `sim/garment/`, which document their fields.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// The size of a `SkinTarget`, which the CPU never sees.
pub const SKIN_TARGET_BYTES: u64 = 64;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct GarmentRecord {
    pub center: Vec3,
    pub max_distance: f32,
    pub air_velocity: Vec3,
    pub backstop: f32,
    pub air_spin: Vec3,
    pub drive: f32,
    pub gained_velocity: Vec3,
    pub backstop_radius: f32,
    pub gained_spin: Vec3,
    pub is_strict: u32,
    pub turn: Vec3,
    pub first_row: u32,
    pub rows_per_pose: u32,
    pub first_weight: u32,
    pub padding: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct SkinParticle {
    pub position: Vec3,
    pub max_distance: f32,
    pub normal: Vec3,
    pub backstop: f32,
    pub drive: f32,
    pub first_influence: u32,
    pub end_influence: u32,
    pub first_morph: u32,
    pub end_morph: u32,
    pub depth: f32,
    pub padding: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct SkinInfluence {
    pub bone: u32,
    pub weight: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct SkinMorph {
    pub shift: Vec3,
    pub weight: u32,
}
