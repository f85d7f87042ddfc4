// Jacobi deltas: changes of velocity that many threads add to one particle. They are summed in fixed point, so their
// order does not matter. Every delta is consumed within its substep, so the buffer is zero between ticks.
#import "data.wgsl"

// Fixed-point units in 1 m/s, and in a weight of one.
const FIXED_POINT_SCALE = 1048576.0;

struct JacobiDelta {
    velocity: array<atomic<i32>, 3>,
    // The sum of the fractions of its contacts that this particle was given to resolve.
    weight: atomic<i32>,
    // A displacement that adds no velocity. Only the particle's own thread writes it.
    depenetration: vec3f,
    contact_count: atomic<i32>,
}

@group(0) @binding(19) var<storage, read_write> jacobi_deltas: array<JacobiDelta>;

fn to_fixed_point(change: vec3f) -> vec3i {
    return vec3i(round(clamp(change * FIXED_POINT_SCALE, vec3f(-1e9), vec3f(1e9))));
}

fn add_units(index: u32, units: vec3i) {
    atomicAdd(&jacobi_deltas[index].velocity[0], units.x);
    atomicAdd(&jacobi_deltas[index].velocity[1], units.y);
    atomicAdd(&jacobi_deltas[index].velocity[2], units.z);
}

fn add_delta(index: u32, change: vec3f) {
    add_units(index, to_fixed_point(change));
}

// Returns the delta and clears it. A total weight above one would overshoot, so it gives the weighted mean.
fn take_delta(index: u32) -> vec3f {
    let entry = &jacobi_deltas[index];
    let units = vec4i(
        atomicLoad(&entry.velocity[0]),
        atomicLoad(&entry.velocity[1]),
        atomicLoad(&entry.velocity[2]),
        atomicLoad(&entry.weight),
    );
    if all(units == vec4i(0)) { return vec3f(0.0); }
    atomicStore(&entry.velocity[0], 0);
    atomicStore(&entry.velocity[1], 0);
    atomicStore(&entry.velocity[2], 0);
    atomicStore(&entry.weight, 0);
    if f32(units.w) > FIXED_POINT_SCALE { return vec3f(units.xyz) * reciprocal(f32(units.w)); }
    return vec3f(units.xyz) * (1.0 / FIXED_POINT_SCALE);
}

// The effect on a particle of contacts with cloth, soft bodies and mesh colliders.
struct ContactDeltas {
    velocity: vec3f,
    depenetration: vec3f,
    contact_count: f32,
}

// Most particles have no contact, and then little is written.
fn take_contact_deltas(index: u32) -> ContactDeltas {
    let contact_count = atomicLoad(&jacobi_deltas[index].contact_count);
    var depenetration = vec3f(0.0);
    if body.collision.mesh_count > 0u {
        depenetration = jacobi_deltas[index].depenetration;
        jacobi_deltas[index].depenetration = vec3f(0.0);
    }
    let velocity = take_delta(index);
    if contact_count != 0 { atomicStore(&jacobi_deltas[index].contact_count, 0); }
    return ContactDeltas(velocity, depenetration, f32(contact_count) * (1.0 / FIXED_POINT_SCALE));
}
