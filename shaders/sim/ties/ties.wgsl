// Ties: constraints on points of a body's material, which leave its particles free. `deformable/ties/` builds them.
// They change the velocities in `solved`, after a substep's elastic forces and before its contacts.
#import "../attachments/anchors.wgsl"

// Values of `Tie.kind`.
const STITCH = 0u;
const ROPE_END = 1u;
const RING = 2u;
// It has no terms. Its range is of the rings that run on it, in order.
const RAIL = 3u;

// One particle of a tie.
struct TieTerm {
    body: u32,
    particle: u32,
    // Barycentric, and negative on the second side of a stitch. In a patch, the rest distance from the tied point.
    weight: f32,
}

// A rope's response to the drift of its end from the path that the CPU found for it.
struct RopeResponse {
    // In N/m: along it once its slack is gone, along it until then, and across it.
    taut_stiffness: f32,
    sagging_stiffness: f32,
    transverse_stiffness: f32,
    damping_time: f32,
    // The most by which its pull can fall.
    tension: f32,
    // The pull that its winch could add before it stalls, and the metres that the path takes it to have hauled.
    winch_reserve: f32,
    hauled: f32,
    // Of what is at its other end. The rest are that thing's motion towards this end, relative to a steady path.
    far_inverse_mass: f32,
    far_acceleration: f32,
    far_shift: f32,
    far_speed: f32,
}

// Rings that push each other, and so move as one. Sums are of mass times a distance, and start from its first ring.
struct RingBlock {
    first: u32,
    mass: f32,
    travel: f32,
    room: f32,
    grip: f32,
}

struct Ring {
    // The rail's direction in this substep.
    direction: vec3f,
    // In metres along the rail: of `Tie.point`, of the rail's ends, and the least distance from the ring before.
    coordinate: f32,
    min: f32,
    max: f32,
    gap: f32,
    friction: f32,
    // In this substep: where it starts, how far it would travel, and the free rail between all the rings up to it.
    start: f32,
    travel: f32,
    room: f32,
    // Itself alone, and then the block that it ends.
    block: RingBlock,
}

struct Tie {
    // Of a stitch, from the second body's origin to the first's. Of a rope's end, where its path starts.
    // Of a ring, a point of the rail in the space of `shape`.
    point: vec3f,
    kind: u32,
    // Of a rope's path.
    velocity: vec3f,
    first_term: u32,
    // Into a rope, or along a rail.
    axis: vec3f,
    term_count: u32,
    // What a rope pulls with while its end keeps to the path.
    force: vec3f,
    // The terms after its own, which share a heavy load.
    patch_count: u32,
    // On the first side, summed through the tick.
    impulse: vec3f,
    // A ring's anchor, or NO_INDEX if `point` stands still.
    shape: u32,
    // A rope's pull, averaged over the last few substeps.
    recent_force: vec3f,
    // A stitch's length, a rope's slack, or a ring's radius.
    slack: f32,
    // The weighted sum of its particles' positions when the tick has ended.
    measured: vec3f,
    // Whether its reaction counts towards the first side's pin force.
    is_pin: u32,
    ring: Ring,
    rope: RopeResponse,
}

@group(0) @binding(37) var<storage, read_write> ties: array<Tie>;
@group(0) @binding(38) var<storage> tie_terms: array<TieTerm>;

struct MaterialPoint {
    position: vec3f,
    velocity: vec3f,
    inverse_mass: f32,
}

fn particle_of_term(term: TieTerm) -> u32 {
    return bodies[term.body].ranges.first_particle + term.particle;
}

fn material_point(tie: u32) -> MaterialPoint {
    var point = MaterialPoint();
    for (var k = 0u; k < ties[tie].term_count; k++) {
        let term = tie_terms[ties[tie].first_term + k];
        let particle = solved_at(particle_of_term(term));
        point.position += particle.position * term.weight;
        point.velocity += particle.velocity * term.weight;
        point.inverse_mass += particle.inverse_mass * term.weight * term.weight;
    }
    return point;
}

// A pinned particle passes the impulse on to its pin.
fn push_particle(term: TieTerm, impulse: vec3f) {
    let index = particle_of_term(term);
    let particle = solved_at(index);
    if particle.inverse_mass != 0.0 {
        solved[index].velocity_margin = vec4f(particle.velocity + impulse * particle.inverse_mass, particle.margin);
    } else if current_substep.index != STRAIN_LIMIT_STEP {
        body = bodies[term.body];
        let mass = rest_states[body.ranges.first_rest + term.particle].area * body.density;
        _ = velocity_after(term.particle, particle, impulse * reciprocal(mass));
    }
}

fn push_point(tie: u32, impulse: vec3f) {
    for (var k = 0u; k < ties[tie].term_count; k++) {
        let term = tie_terms[ties[tie].first_term + k];
        push_particle(term, impulse * term.weight);
    }
    if current_substep.index == STRAIN_LIMIT_STEP { return; }
    ties[tie].impulse += impulse;
    if ties[tie].is_pin != 0u {
        tick_states[particle_of_term(tie_terms[ties[tie].first_term])].pin_impulse -= impulse;
    }
}

fn safe_length(vector: vec3f) -> f32 {
    let squared = dot(vector, vector);
    return squared * inverseSqrt(max(squared, 1e-20));
}

// What brings a vector within a length.
fn excess_over(vector: vec3f, max_length: f32) -> vec3f {
    return vector * max(1.0 - max_length * inverseSqrt(max(dot(vector, vector), 1e-20)), 0.0);
}
