// The types and buffers that the simulation passes share. A pass is bound only to the buffers that it uses.
// Positions are offsets from their body's origin, along the world's axes.
// In every pass, `index` is a particle's index in the shared buffers, and `local_index` is its index within its body.
#import "body.wgsl"

const WORKGROUP_SIZE = 128u;
const TICK_SECONDS = 1.0 / 60.0;
// Explicit elastic forces are evaluated this many substeps ahead, which damps vibrations the size of one element.
const LOOK_AHEAD = 0.25;
// An empty slot among the 16-bit collider indices; and no anchor, proxy or leaf.
const NO_COLLIDER = 0xffffu;
const NO_INDEX = 0xffffffffu;

const CROSSING_MARK = -1e9;

struct Particle {
    position: vec3f,
    // Zero when pinned.
    inverse_mass: f32,
    velocity: vec3f,
    // How far collisions may take it, in one substep, from the path that was predicted for it.
    // After a tick, the overlay reads it as a mark: negative if a contact moved the particle, or CROSSING_MARK.
    margin: f32,
}

// A particle as it is stored. NVIDIA's driver moves a `vec3f` and the word after it in pieces, but a `vec4f` at once.
struct PackedParticle {
    position_mass: vec4f,
    velocity_margin: vec4f,
}

// A particle's neighbours are stored in two runs. The first has those that share an edge of the surface with it. The
// second has those across a quad of cloth, or those in a soft body's tetrahedra.
struct RestState {
    position: vec3f,
    // Times the body's `density`, it is the mass, so a map of density scales it.
    area: f32,
    first_neighbour: u32,
    // Where the two runs end, 16 bits each, counted from `first_neighbour`.
    run_ends: u32,
    // The connected part of the body that it is in.
    piece: u32,
    longest_edge: f32,
}

struct Neighbour {
    // From this particle's index to the neighbour's, so that particles with the same neighbourhood share entries.
    offset: i32,
    // The longest that their edge can be with no thread stretched.
    length: f32,
    // Weights that sum the offsets to adjacent particles into the surface's two tangents.
    along_u: f32,
    along_v: f32,
}

// The rigid motion that a piece is damped relative to: that of what holds it, or else its own.
struct Frame {
    // At the body's origin.
    velocity: vec3f,
    angular_velocity: vec3f,
}

// What passes report of a body during a tick. The CPU clears and reads it.
struct Statistics {
    // The bits of the largest stretch that tension gave a thread: in the last substep, or in any if it is near to tearing.
    stretch: atomic<u32>,
    // The bits of the largest squared stretch of an edge, before strain limiting.
    peak_squared: atomic<u32>,
    // In the last substep: its particles in contact with cloth or soft bodies, and those of them that were pressed.
    touching: atomic<u32>,
    pressed: atomic<u32>,
    // At the end: edges through faces, where either is its own.
    crossings: atomic<u32>,
    // Of a closed cloth: its vector area and its volume.
    surface_sums: array<atomic<i32>, 4>,
}

struct Pin {
    // The kinematic shape that the particle follows, or NO_INDEX. A free particle has a range of `pin_constraints`.
    anchor: u32,
    first_constraint: u32,
    end_constraint: u32,
}

// Joins a free particle to a pinned one: a long-range attachment, or an edge if it has a `compliance`.
struct PinConstraint {
    pin: u32,
    length: f32,
    compliance: f32,
}

// An anchor or a collider, which moves at constant velocity through the tick.
struct KinematicShape {
    // Of its pivot.
    position: vec3f,
    kind: u32,
    rotation: vec4f,
    end_rotation: vec4f,
    velocity: vec3f,
    friction: f32,
    angular_velocity: vec3f,
    radius: f32,
    half_size: vec3f,
    proxy: u32,
    // The point that it rotates about, in its own space.
    pivot: vec3f,
    // Of a mesh collider: where it starts in `mesh_data`.
    mesh_offset: u32,
    triangle_count: u32,
    // Of a BVH node: how many of the shapes that follow lie under it.
    descendant_count: u32,
    // Whether it is a collider of the character that wears the body.
    is_of_wearer: u32,
}

// A particle's scratch data for one tick.
struct TickState {
    // The air's velocity. A soft body replaces it with the change of velocity that drag gives in each substep.
    wind: vec3f,
    // With `far_colliders`, the four nearest colliders, 16 bits each, nearest first.
    near_colliders: u32,
    pin_impulse: vec3f,
    far_colliders: u32,
}

// The work of one workgroup: a body, and the first of its items that the workgroup handles.
struct Job {
    body: u32,
    first: u32,
}

// The value of `current_substep.index` in the dispatches that apply the strain limit's displacement.
const STRAIN_LIMIT_STEP = 8193u;

struct Substep {
    index: u32,
    // The `Body.flags` that a body needs, to take part.
    required_flags: u32,
}

// None of these is a uniform buffer: Mesa 22 may specialise a shader on one again at every dispatch.
@group(0) @binding(1) var<storage> bodies: array<Body>;
@group(0) @binding(2) var<storage> jobs: array<Job>;
// Within a tick, both hold positions from the start of a substep: `particles` with the velocity after forces, and
// `solved` with the velocity after constraints.
@group(0) @binding(3) var<storage, read_write> particles: array<PackedParticle>;
@group(0) @binding(4) var<storage, read_write> solved: array<PackedParticle>;
@group(0) @binding(5) var<storage, read_write> tick_states: array<TickState>;
@group(0) @binding(6) var<storage> rest_states: array<RestState>;
@group(0) @binding(7) var<storage> neighbours: array<Neighbour>;
@group(0) @binding(8) var<storage> pins: array<Pin>;
@group(0) @binding(9) var<storage> pin_constraints: array<PinConstraint>;
@group(0) @binding(10) var<storage> shapes: array<KinematicShape>;
@group(0) @binding(28) var<storage, read_write> statistics: array<Statistics>;
@group(0) @binding(29) var<storage> frames: array<Frame>;
@group(1) @binding(0) var<storage> current_substep: Substep;

// The body that this workgroup works on. Passes that report `Statistics` also set its index.
var<private> body: Body;
var<private> body_index: u32;

fn report_stretch(stretch: f32) {
    if bitcast<u32>(stretch) > atomicLoad(&statistics[body_index].stretch) {
        atomicMax(&statistics[body_index].stretch, bitcast<u32>(stretch));
    }
}

fn pack_particle(particle: Particle) -> PackedParticle {
    return PackedParticle(
        vec4f(particle.position, particle.inverse_mass),
        vec4f(particle.velocity, particle.margin),
    );
}

fn unpack_particle(stored: PackedParticle) -> Particle {
    return Particle(
        stored.position_mass.xyz,
        stored.position_mass.w,
        stored.velocity_margin.xyz,
        stored.velocity_margin.w,
    );
}

fn particle_at(index: u32) -> Particle {
    return unpack_particle(particles[index]);
}

fn solved_at(index: u32) -> Particle {
    return unpack_particle(solved[index]);
}

// Where a particle will be in `seconds`.
fn extrapolate(particle: Particle, seconds: f32) -> vec3f {
    return particle.position + particle.velocity * seconds;
}

// Workgroups are dispatched in rows of this many, since one axis of a dispatch holds too few.
const DISPATCH_WIDTH = 16384u;

fn job_index(group: vec3u) -> u32 {
    return group.y * DISPATCH_WIDTH + group.x;
}

fn has_flag(flag: u32) -> bool {
    return (body.flags & flag) != 0u;
}

fn takes_part(flags: u32) -> bool {
    return (flags & current_substep.required_flags) == current_substep.required_flags;
}

// Whether this dispatch is one of the body's substeps, or its strain limit step.
fn is_solving() -> bool {
    return current_substep.index < body.substeps
        || (current_substep.index == STRAIN_LIMIT_STEP && body.substeps > 0u && takes_part(body.flags));
}

// Of a positive number, by an integer estimate and three Newton steps. It is cheaper than an exact division.
fn reciprocal(number: f32) -> f32 {
    let guess = bitcast<f32>(0x7ef311c7u - bitcast<u32>(number));
    let first = guess * (2.0 - number * guess);
    let second = first * (2.0 - number * first);
    return second * (2.0 - number * second);
}

fn rotate(rotation: vec4f, vector: vec3f) -> vec3f {
    let doubled_cross = 2.0 * cross(rotation.xyz, vector);
    return vector + rotation.w * doubled_cross + cross(rotation.xyz, doubled_cross);
}

fn unrotate(rotation: vec4f, vector: vec3f) -> vec3f {
    return rotate(vec4f(-rotation.xyz, rotation.w), vector);
}
