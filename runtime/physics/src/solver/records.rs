//! The structs of `sim/*.wgsl`, byte for byte. The shaders document the fields.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

/// Particles in the workgroup of a per-particle pass.
pub const BLOCK: u32 = 128;
/// Particles that a patch may hold.
pub const PATCH_SLOTS: usize = 512;
/// Leaves of a tree that one workgroup fits.
pub const LEAVES: u32 = 64;
/// Bodies that one body can meet in a tick.
pub const MOST_PARTNERS: usize = 127;
/// No collider.
pub const NONE: u32 = 0xffff;
/// No anchor or proxy.
pub const NOBODY: u32 = u32::MAX;
pub const PINNED_TO_PROXY: u32 = 4;
pub const FROM_REST: u32 = 1;
pub const ANCHOR_JUMPED: u32 = 2;
pub const TETHERED: u32 = 8;
pub const ANCHORS_STILL: u32 = 16;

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
    pub blast: [f32; 4],
    pub tear_pull: f32,
    pub spacing: f32,
    pub pinch_radius: f32,
    pub pinch_kick: f32,
    pub pinch_goal: Vec3,
    pub pinched: u32,
    pub drift: Vec3,
    pub calming: f32,
    pub whirl: Vec3,
    pub most_squeeze: f32,
    pub stencil: Stencil,
    pub yarn_gaps: Vec2,
    pub locked_compliance: f32,
    pub tension_rounds: u32,
    pub tiling: Vec2,
    pub shear_kick: f32,
    pub bulk_kick: f32,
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
    pub mesh_count: u32,
    pub first_partner: u32,
    pub partner_count: u32,
    pub search_every: u32,
    pub stray: f32,
    pub placement: Placement,
    pub blast_speed: f32,
    pub first_zone: u32,
}

const _: () = assert!(size_of::<BodyRecord>().is_multiple_of(16), "WGSL pads it to this");

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Stencil {
    pub bending: [f32; 2],
    pub shear: f32,
    pub diagonal: f32,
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
    pub first_cell: u32,
    pub cell_count: u32,
    pub first_skin: u32,
    pub first_face: u32,
    pub face_count: u32,
    pub first_box: u32,
    pub edge_count: u32,
    pub first_feeler: u32,
    pub columns: u32,
    pub rows: u32,
    pub uv_step: Vec2,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Particle {
    pub position: Vec3,
    pub inverse_mass: f32,
    pub velocity: Vec3,
    pub crowd: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Rest {
    pub position: Vec3,
    pub area: f32,
    pub first_link: u32,
    /// The last is zero.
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
    pub proxy: u32,
    pub pivot: Vec3,
    /// In a [`super::Batch`], the mesh's number in its list.
    pub first_scenery: u32,
    pub triangle_count: u32,
    pub padding: [u32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct ProxyRecord {
    pub rotation: [f32; 4],
    pub turning: Vec3,
    pub unit: f32,
    pub acceleration: Vec3,
    pub unit_velocity: f32,
    pub spin_rate: Vec3,
    pub step: f32,
    pub earlier_shift: Vec3,
    pub substeps: u32,
    pub earlier_turn: Vec3,
    pub first_round: u32,
    pub shift: Vec3,
    pub touched: u32,
    pub turn: Vec3,
    pub work: f32,
    pub velocity: Vec3,
    pub resilience: f32,
    pub spin: Vec3,
    pub crowd: f32,
    pub cruise: Vec3,
    pub cruise_padding: u32,
    pub lead: Vec3,
    pub lead_padding: u32,
    pub spin_lead: Vec3,
    pub tally: [i32; 7],
    pub padding: [u32; 2],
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
pub struct ZoneRecord {
    pub rotation: [f32; 4],
    pub center: Vec3,
    pub kind: u32,
    pub inverse_half_size: Vec3,
    pub shape: u32,
    pub direction: Vec3,
    pub strength: f32,
    pub lift: f32,
    pub inflow: f32,
    pub porosity: f32,
    pub sharpness: f32,
    pub eye: f32,
    pub padding: [u32; 3],
}

/// What a body's tallies add up to.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    /// Position times area.
    pub moment: Vec3,
    pub strain: f32,
    pub low: Vec3,
    pub speed_squared: f32,
    pub high: Vec3,
    pub blown_up: u32,
    pub pin_impulse: Vec3,
    /// Before the strain limit had the last word; or a soft body's greatest squeeze.
    pub raw_strain: f32,
    /// Links that are left longer than the strain limit.
    pub overstretched: u32,
    /// The greatest share of their separation that a coarse cloth's layers lost.
    pub overlap: f32,
    pub hash: [u32; 2],
    /// The rest is for soft bodies.
    pub volume: f32,
    pub inverted_cells: u32,
    /// Of unit density, about the origin: momentum, angular momentum, and the second moments xx, yy, zz and xy, yz, zx.
    pub motion: [Padded; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct VertexSource {
    pub particle: u32,
    pub uv: Vec2,
    pub normal: [i8; 4],
    pub tangent: [i8; 4],
    pub shift: [u16; 2],
}

impl VertexSource {
    /// With the normal and tangent of its particle.
    pub fn flat(particle: u32, uv: Vec2) -> Self {
        Self { particle, uv, normal: [0, 0, 127, 0], tangent: [127, 0, 0, 127], shift: [0; 2] }
    }
}

/// A `vec3f` in an array or a matrix.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Padded(pub Vec3, pub f32);

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Cell {
    pub corners: [u32; 4],
    pub shares: [f32; 4],
    /// The first one's padding is the volume.
    pub gradients: [Padded; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct SkinVertex {
    pub corners: [u32; 4],
    pub weights: Vec3,
    pub handedness: f32,
    pub normal: Vec3,
    pub u: f32,
    pub tangent: Vec3,
    pub v: f32,
}

/// A face or an edge, as `sim/faces.wgsl` describes them.
pub type Face = [u32; 4];

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct PartnerRecord {
    pub shift: Vec3,
    pub body: u32,
    pub separation: f32,
    pub friction: f32,
    pub first_particle: u32,
    pub first_face: u32,
}

/// Bytes of each record that the CPU never sees: an `Exposure`, a `Nudge`, a list of candidates, and `Bounds`.
pub const SCRATCH_BYTES: u64 = 32;
