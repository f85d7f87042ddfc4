// What the simulation passes share. A pass is bound only to the buffers that it uses.
// Positions are offsets from their body's origin, along the world's axes.
#import "body.wgsl"

const BLOCK = 128u;
const TICK = 1.0 / 60.0;
// No collider, in 16 bits; and no anchor or proxy.
const NONE = 0xffffu;
const NOBODY = 0xffffffffu;

struct Particle {
    position: vec3f,
    // Zero when pinned.
    inverse_mass: f32,
    velocity: vec3f,
    // The contacts with other layers that it has lately been in, each counted by its weight there.
    crowd: f32,
}

// A particle in a buffer. NVIDIA's driver moves a `vec3f` and the word after it in pieces, and these at once.
struct Packed {
    place: vec4f,
    motion: vec4f,
}

// A particle's links lie together, in three runs: far bending, adjacent, shear. Links to itself pad each run to a
// multiple of four, so that a GPU can fetch four neighbours at once.
struct Rest {
    position: vec3f,
    area: f32,
    first_link: u32,
    // Where the first two runs end, 16 bits each; and the third.
    bend_ends: u32,
    shear_end: u32,
    longest_edge: f32,
}

struct Link {
    // From this particle's index to the other's. Particles with like neighbourhoods share their links.
    offset: i32,
    // N/m.
    stiffness: f32,
    length: f32,
    // Weights that sum the offsets to adjacent particles into the surface's two tangents.
    along_u: f32,
    along_v: f32,
}

struct Pin {
    // The mover that the particle follows, or NOBODY.
    anchor: u32,
    first_hold: u32,
    end_hold: u32,
}

// Joins a free particle to a pinned one: a structural link, or a tether if `compliance` is zero.
struct Hold {
    pin: u32,
    length: f32,
    compliance: f32,
}

// An anchor or a collider, moving steadily through the tick.
struct Mover {
    // Of its pivot.
    position: vec3f,
    shape: u32,
    rotation: vec4f,
    end_rotation: vec4f,
    velocity: vec3f,
    friction: f32,
    spin: vec3f,
    radius: f32,
    half_size: vec3f,
    proxy: u32,
    // The point that it turns about, in its own space.
    pivot: vec3f,
    // Of a mesh.
    first_scenery: u32,
    triangle_count: u32,
}

// What a particle meets during one tick.
struct Exposure {
    // A soft body turns this into the velocity that the air adds in a substep.
    wind: vec3f,
    // Four colliders, 16 bits each, nearest first.
    near_colliders: u32,
    pin_impulse: vec3f,
    far_colliders: u32,
}

// The work of one workgroup.
struct Job {
    body: u32,
    first: u32,
}

// The round in which `advance` carries out the moves of the strain limit.
const LIMIT_ROUND = 4097u;

struct Round {
    index: u32,
}

// None is a uniform buffer: Mesa 22 may specialise a shader on those again at every dispatch.
@group(0) @binding(1) var<storage> bodies: array<Body>;
@group(0) @binding(2) var<storage> jobs: array<Job>;
// Within a tick, both hold positions from the start of a substep: `particles` with the velocity that forces give,
// `solved` with the velocity that links allow.
@group(0) @binding(3) var<storage, read_write> particles: array<Packed>;
@group(0) @binding(4) var<storage, read_write> solved: array<Packed>;
@group(0) @binding(5) var<storage, read_write> exposures: array<Exposure>;
@group(0) @binding(6) var<storage> rests: array<Rest>;
@group(0) @binding(7) var<storage> links: array<Link>;
@group(0) @binding(8) var<storage> pins: array<Pin>;
@group(0) @binding(9) var<storage> holds: array<Hold>;
@group(0) @binding(10) var<storage> movers: array<Mover>;
@group(1) @binding(0) var<storage> current_round: Round;

// The body that this workgroup serves.
var<private> body: Body;

fn packed(particle: Particle) -> Packed {
    return Packed(vec4f(particle.position, particle.inverse_mass), vec4f(particle.velocity, particle.crowd));
}

fn unpacked(stored: Packed) -> Particle {
    return Particle(stored.place.xyz, stored.place.w, stored.motion.xyz, stored.motion.w);
}

fn particle_at(index: u32) -> Particle {
    return unpacked(particles[index]);
}

fn solved_at(index: u32) -> Particle {
    return unpacked(solved[index]);
}

// Workgroups come in rows of this many, since one axis of a dispatch holds too few.
const ROW = 16384u;

fn job_index(group: vec3u) -> u32 {
    return group.y * ROW + group.x;
}

// Whether this round is one of the body's substeps, or its strain limit's move.
fn is_solving() -> bool {
    return current_round.index < body.substeps || (current_round.index == LIMIT_ROUND && body.substeps > 0u);
}

// Of a positive number, by an integer guess and three Newton steps. It is cheaper than an exact division.
fn reciprocal(number: f32) -> f32 {
    let guess = bitcast<f32>(0x7ef311c7u - bitcast<u32>(number));
    let rough = guess * (2.0 - number * guess);
    let close = rough * (2.0 - number * rough);
    return close * (2.0 - number * close);
}

fn rotate(rotation: vec4f, vector: vec3f) -> vec3f {
    let twice = 2.0 * cross(rotation.xyz, vector);
    return vector + rotation.w * twice + cross(rotation.xyz, twice);
}

fn unrotate(rotation: vec4f, vector: vec3f) -> vec3f {
    return rotate(vec4f(-rotation.xyz, rotation.w), vector);
}
