//! The structs and constants of the shaders under `sim/`, byte for byte. The shaders document the fields, and
//! `layout_tests.rs` checks that the two agree.

pub use super::air_records::*;
pub use super::garment_records::*;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

/// Threads in the workgroup of a per-particle pass.
pub const WORKGROUP_SIZE: u32 = 128;
/// The particles that a patch may hold, including its halo.
pub const PATCH_SLOTS: usize = 512;
/// The BVH leaves that one workgroup refits.
pub const LEAVES: u32 = 64;
pub const FACES_PER_LEAF: usize = 8;
/// In the bits of a leaf's face.
pub const OWNED_CORNERS_SHIFT: u32 = 3;
pub const ABSENT: u32 = 64;
/// Explicit elastic forces are evaluated this many substeps ahead.
pub const LOOK_AHEAD: f32 = 0.25;
/// The colliders that a particle can remember through a tick. With more, it searches in each substep.
pub const COLLIDER_SLOTS: usize = 4;
/// No anchor, pin or proxy.
pub const NO_INDEX: u32 = u32::MAX;
/// The size of each record that the CPU never sees: a `TickState`, a `JacobiDelta` or a face's `Bounds`; and of the rest.
pub const SCRATCH_BYTES: u64 = 32;
pub const BVH_NODE_BYTES: u64 = 48;
pub const LIST_ENTRY_BYTES: [u64; LISTS] = [12, 20, 80];

// The lists that collision passes fill.
pub const LEAF_PAIRS: usize = 0;
pub const CANDIDATES: usize = 1;
pub const CONTACTS: usize = 2;
pub const LISTS: usize = 3;

// Bits of `BodyRecord::flags`.
pub const FROM_REST: u32 = 1;
pub const ANCHOR_TELEPORTED: u32 = 2;
pub const PINNED_TO_PROXY: u32 = 4;
pub const ANCHORS_STILL: u32 = 16;
pub const USES_LINES: u32 = 32;
pub const USES_TRIANGLES: u32 = 64;
pub const USES_YARNS: u32 = 128;
pub const IS_PAIRED: u32 = 256;
pub const WAS_CROSSED: u32 = 512;
pub const NEEDS_FACE_CONTACTS: u32 = 1024;
pub const IS_ASLEEP: u32 = 2048;
pub const IS_SEWN: u32 = 4096;
pub const HAS_MAPS: u32 = 8192;
pub const IS_GARMENT: u32 = 16384;
pub const IS_LIMITED_BY_SKIN: u32 = 32768;
pub const FROM_SKIN: u32 = 65536;
pub const REPEATS_STRAIN_LIMIT: u32 = 131072;
pub const WAS_OVERSTRAINED: u32 = 262144;
pub const FLUTTERS_FREELY: u32 = 524288;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct BodyRecord {
    pub gravity: Vec3,
    pub damping: f32,
    pub origin: Vec3,
    pub flags: u32,
    pub broad_eddies: Vec3,
    pub gust_phase: f32,
    pub fine_eddies: Vec3,
    pub wind_response: f32,
    pub dt: f32,
    pub inv_dt: f32,
    pub substeps: u32,
    pub start_time: f32,
    pub velocity: Vec3,
    pub density: f32,
    pub teleport: TeleportRecord,
    pub blast: BlastRecord,
    pub grab: GrabRecord,
    pub collision: CollisionRecord,
    pub garment: GarmentRecord,
    pub air: AirRecord,
    pub gas: GasRecord,
    pub fem: FemRecord,
    pub stretch: StretchRecord,
    pub membrane: MembraneRecord,
    pub bending: BendingRecord,
    pub shear: ShearRecord,
    pub first_zone: u32,
    pub grid: GridRecord,
    pub texture_tiling: Vec2,
    pub ranges: BufferRanges,
    pub weight_ratio: f32,
    pub unit_mass: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct TeleportRecord {
    pub rotation: [f32; 4],
    pub translation: Vec3,
    pub padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct BlastRecord {
    pub center: Vec3,
    pub radius: f32,
    pub speed: f32,
    pub padding: [u32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct GrabRecord {
    pub goal: Vec3,
    pub particle: u32,
    pub radius: f32,
    pub max_delta_velocity: f32,
    pub padding: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct FemRecord {
    pub max_stiffening: f32,
    pub shear_factor: f32,
    pub bulk_factor: f32,
    pub poisson_ratio: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct StretchRecord {
    pub line_spacing: Vec2,
    pub compliance: Vec2,
    pub locked_compliance: f32,
    pub locking_stretch: f32,
    pub strain_limit: f32,
    pub tether_stretch: f32,
    pub tearing_stretch: f32,
    pub warning_stretch: f32,
    pub spacing: f32,
    pub line_iterations: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct MembraneRecord {
    pub stiffness: Vec2,
    pub compression: f32,
    pub shear: f32,
    pub locked: f32,
    pub strength: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct BendingRecord {
    pub along_lines: Vec2,
    pub twist: f32,
    pub stiffness: f32,
    pub damping_time: f32,
    pub padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct ShearRecord {
    pub stiffness: f32,
    pub max_squares: f32,
    pub damping_time: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct CollisionRecord {
    pub frame_velocity: Vec3,
    pub thickness: f32,
    pub friction: f32,
    pub ground_height: f32,
    pub first_shape: u32,
    pub anchor_count: u32,
    pub shape_count: u32,
    pub mesh_count: u32,
    pub first_pair: u32,
    pub pair_count: u32,
    pub margin: f32,
    pub mesh_speed: f32,
    pub sticking_speed: f32,
    pub padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct GridRecord {
    pub columns: u32,
    pub rows: u32,
    pub uv_step: Vec2,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct BufferRanges {
    pub first_particle: u32,
    pub particle_count: u32,
    pub first_rest: u32,
    pub first_neighbour: u32,
    pub first_pin: u32,
    pub first_pin_constraint: u32,
    pub first_patch_word: u32,
    pub first_patch_constraint: u32,
    pub first_source: u32,
    pub first_vertex: u32,
    pub vertex_count: u32,
    pub first_cell: u32,
    pub cell_count: u32,
    pub first_skin_vertex: u32,
    pub first_render_vertex: u32,
    pub first_leaf: u32,
    pub leaf_count: u32,
    pub first_bvh_node: u32,
    pub first_bounded_leaf: u32,
    pub first_triangle: u32,
    pub triangle_count: u32,
    pub first_yarn_node: u32,
    pub yarn_node_count: u32,
    pub first_frame: u32,
    pub first_ordered: u32,
    pub first_skin_particle: u32,
    pub first_skin_influence: u32,
    pub first_skin_morph: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Particle {
    pub position: Vec3,
    pub inverse_mass: f32,
    pub velocity: Vec3,
    pub margin: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct RestState {
    pub position: Vec3,
    pub area: f32,
    pub first_neighbour: u32,
    pub run_ends: [u16; 2],
    pub piece: u32,
    pub longest_edge: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Neighbour {
    pub offset: i32,
    pub length: f32,
    pub along_u: f32,
    pub along_v: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct FrameRecord {
    pub velocity: Vec3,
    pub velocity_padding: u32,
    pub angular_velocity: Vec3,
    pub padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Pin {
    pub anchor: u32,
    pub first_constraint: u32,
    pub end_constraint: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct PinConstraint {
    pub pin: u32,
    pub length: f32,
    pub compliance: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct DistanceConstraint {
    pub ends: [u16; 2],
    pub length: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Triangle {
    pub corners: [u32; 3],
    pub area: f32,
    pub wings: [u32; 3],
    pub min_height: f32,
    pub tangent_weights: [f32; 4],
    pub rest_angles: Vec3,
    pub stiffness_factor: f32,
    pub bending_diagonal: Vec3,
    pub thread_factors: u32,
    pub bending_products: Vec3,
    pub shear_and_strength_factors: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct YarnNode {
    pub ends: [u32; 2],
    pub mass_weights: Vec2,
    pub compliance: Vec2,
    pub fraction: f32,
    pub length: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct KinematicShape {
    pub position: Vec3,
    pub kind: u32,
    pub rotation: [f32; 4],
    pub end_rotation: [f32; 4],
    pub velocity: Vec3,
    pub friction: f32,
    pub angular_velocity: Vec3,
    pub radius: f32,
    pub half_size: Vec3,
    pub proxy: u32,
    pub pivot: Vec3,
    /// Until the batch is loaded, this is the mesh's index in [`super::Batch::mesh_colliders`].
    pub mesh_offset: u32,
    pub triangle_count: u32,
    pub descendant_count: u32,
    pub is_of_wearer: u32,
    pub padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct ProxyRecord {
    pub rotation: [f32; 4],
    pub inverse_inertia: Vec3,
    pub fixed_point_scale: f32,
    pub acceleration: Vec3,
    pub velocity_per_unit: f32,
    pub angular_acceleration: Vec3,
    pub dt: f32,
    pub previous_position_drift: Vec3,
    pub substeps: u32,
    pub previous_rotation_drift: Vec3,
    pub first_substep: u32,
    pub position_drift: Vec3,
    pub touched: u32,
    pub rotation_drift: Vec3,
    pub stored_energy: f32,
    pub velocity: Vec3,
    pub resilience: f32,
    pub angular_velocity: Vec3,
    pub contact_mass: f32,
    pub path_velocity: Vec3,
    pub max_damping_gain: f32,
    pub damping_velocity: Vec3,
    pub damping_velocity_padding: u32,
    pub damping_angular_velocity: Vec3,
    pub impulse_sums: [i32; 8],
    pub padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct CollisionPair {
    pub origin_offset: Vec3,
    pub separation: f32,
    pub away: Vec3,
    pub friction: f32,
    pub bodies: [u32; 2],
    pub reach: f32,
    pub crossing_count: i32,
    pub contour_gradient: [i32; 3],
    pub padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Leaf {
    pub faces: [[u32; 4]; FACES_PER_LEAF],
    pub neighbours: [u32; 12],
    pub ring: [u32; 12],
    pub rest_center: Vec3,
    pub rest_center_padding: u32,
    pub diameter: [u32; 2],
    pub padding: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct ListCounts {
    pub lengths: [u32; LISTS],
    pub peaks: [u32; LISTS],
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Statistics {
    pub stretch: f32,
    pub peak_squared: f32,
    pub touching: u32,
    pub pressed: u32,
    pub crossings: u32,
    pub surface_sums: [i32; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Job {
    pub body: u32,
    pub first: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct VertexSource {
    pub particle: u32,
    pub u: f32,
    pub v: f32,
    pub normal: [i8; 4],
    pub tangent: [i8; 4],
    pub shift: [u16; 2],
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Cell {
    pub corners: [u32; 8],
    pub gradients: [Padded; 8],
    pub hourglass_weights: [[f32; 4]; 8],
    pub inverse_half_size: Vec3,
    pub volume: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct SkinVertex {
    pub corners: [u32; 4],
    pub weights: Vec3,
    pub handedness: f32,
    pub normal: Vec3,
    pub u: f32,
    pub tangent: Vec3,
    pub v: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct RenderVertex {
    pub corners: [u32; 3],
    pub handedness: f32,
    pub weights: Vec3,
    pub u: f32,
    pub offset: Vec3,
    pub v: f32,
    pub normal: Vec3,
    pub normal_padding: u32,
    pub tangent: Vec3,
    pub padding: u32,
}

impl BodyRecord {
    pub fn has_flag(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

impl VertexSource {
    /// A vertex at its particle, with the particle's own normal and tangent.
    pub fn flat(particle: u32, uv: Vec2) -> Self {
        Self { particle, u: uv.x, v: uv.y, normal: [0, 0, 127, 0], tangent: [127, 0, 0, 127], shift: [0; 2] }
    }
}

/// A `vec3f` in an array.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Padded(pub Vec3, pub f32);
