//! The structs of `sim/*.wgsl`, byte for byte. The shaders document the fields.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

/// Particles in the workgroup of a per-particle pass.
pub const BLOCK: u32 = 128;
/// Particles that a patch may hold.
pub const PATCH_SLOTS: usize = 512;
/// No mover.
pub const NONE: u32 = 0xffff;
pub const FROM_REST: u32 = 1;
pub const ANCHOR_JUMPED: u32 = 2;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct BodyRecord {
    pub gravity: Vec3,
    pub kept: f32,
    pub carry_rotation: [f32; 4],
    pub carry_shift: Vec3,
    pub flags: u32,
    pub broad_eddies: Vec3,
    pub gust_phase: f32,
    pub fine_eddies: Vec3,
    pub wind_response: f32,
    pub tiling: Vec2,
    pub step: f32,
    pub rate: f32,
    pub substeps: u32,
    pub density: f32,
    pub compliance: f32,
    pub reach: f32,
    pub strain_limit: f32,
    pub bend_delay: f32,
    pub thickness: f32,
    pub friction: f32,
    pub ground: f32,
    pub first_mover: u32,
    pub anchor_count: u32,
    pub mover_count: u32,
    pub placement: Placement,
    pub padding: u32,
}

/// Where a body lies in the shared buffers.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Placement {
    pub first_particle: u32,
    pub particle_count: u32,
    pub first_rest: u32,
    pub first_link: u32,
    pub first_pin: u32,
    pub first_hold: u32,
    pub first_patch_word: u32,
    pub first_patch_link: u32,
    pub first_source: u32,
    pub first_vertex: u32,
    pub vertex_count: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Particle {
    pub position: Vec3,
    pub inverse_mass: f32,
    pub velocity: Vec3,
    pub padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Rest {
    pub position: Vec3,
    pub area: f32,
    pub first_link: u32,
    pub run_ends: [u16; 4],
    pub longest_edge: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Link {
    pub offset: i32,
    pub stiffness: f32,
    pub length: f32,
    pub along_u: f32,
    pub along_v: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Pin {
    pub anchor: u32,
    pub first_hold: u32,
    pub end_hold: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Hold {
    pub pin: u32,
    pub length: f32,
    pub compliance: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct PatchLink {
    pub ends: [u16; 2],
    pub length: f32,
    pub share: f32,
    pub compliance: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Mover {
    pub position: Vec3,
    pub shape: u32,
    pub rotation: [f32; 4],
    pub end_rotation: [f32; 4],
    pub velocity: Vec3,
    pub friction: f32,
    pub spin: Vec3,
    pub radius: f32,
    pub half_size: Vec3,
    pub padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Job {
    pub body: u32,
    pub first: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct WindRecord {
    pub direction: Vec3,
    pub strength: f32,
    pub gust_strength: f32,
    pub gust_spacing: f32,
    pub turbulence: f32,
    pub air_density: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Summary {
    pub moment: Vec3,
    pub strain: f32,
    pub low: Vec3,
    pub speed_squared: f32,
    pub high: Vec3,
    pub blown_up: u32,
    pub pin_impulse: Vec3,
    pub raw_strain: f32,
    pub hash: [u32; 2],
    pub padding: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct VertexSource {
    pub particle: u32,
    pub uv: Vec2,
}

/// Bytes of an `Exposure`, which the CPU never sees.
pub const EXPOSURE_BYTES: u64 = 32;
