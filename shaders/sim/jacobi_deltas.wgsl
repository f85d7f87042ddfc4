// Jacobi deltas: changes of velocity that many threads add to one particle. They are summed in fixed point, so their
// order does not matter. Every delta is consumed within its substep, so the buffer is zero between ticks.
#import "data.wgsl"

// Fixed-point units in 1 m/s, and in a weight of one.
const FIXED_POINT_SCALE = 1048576.0;

// Bits of `JacobiDelta.status`. It is in some listed contact.
const IN_CONTACT = 1u;
// One of its contacts is too deep, or too fast, for impulses alone.
const IS_PRESSED = 2u;
// It is a corner of a face that crosses another.
const IS_TANGLED = 4u;
// The bits above those hold the fraction of its move that is withheld.
const STATUS_BITS = 8u;

struct JacobiDelta {
    // For a pinned particle, the impulse on it over the body's `unit_mass`.
    velocity: array<atomic<i32>, 3>,
    // For mass splitting: the sum of its barycentric weights in the contacts that take an impulse.
    // Once those are solved, the fraction of its push that is withheld.
    load: atomic<i32>,
    // The speed of a move that adds no velocity.
    push: array<atomic<i32>, 3>,
    status: atomic<u32>,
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

// Returns the delta and clears it.
fn take_delta(index: u32) -> vec3f {
    let sums = &jacobi_deltas[index].velocity;
    let units = vec3i(atomicLoad(&sums[0]), atomicLoad(&sums[1]), atomicLoad(&sums[2]));
    if all(units == vec3i(0)) { return vec3f(0.0); }
    atomicStore(&sums[0], 0);
    atomicStore(&sums[1], 0);
    atomicStore(&sums[2], 0);
    return vec3f(units) * (1.0 / FIXED_POINT_SCALE);
}

fn add_push(index: u32, speed: vec3f) {
    let units = to_fixed_point(speed);
    for (var axis = 0; axis < 3; axis++) {
        atomicAdd(&jacobi_deltas[index].push[axis], units[axis]);
    }
}

fn push_of(index: u32) -> vec3f {
    let sums = &jacobi_deltas[index].push;
    return vec3f(vec3i(atomicLoad(&sums[0]), atomicLoad(&sums[1]), atomicLoad(&sums[2]))) * (1.0 / FIXED_POINT_SCALE);
}

// Replaces the push, and clears the load.
fn set_push(index: u32, speed: vec3f) {
    let units = to_fixed_point(speed);
    for (var axis = 0; axis < 3; axis++) {
        atomicStore(&jacobi_deltas[index].push[axis], units[axis]);
    }
    atomicStore(&jacobi_deltas[index].load, 0);
}

fn status_of(index: u32) -> u32 {
    return atomicLoad(&jacobi_deltas[index].status);
}

fn set_status(index: u32, bits: u32) {
    if (status_of(index) & bits) != bits { atomicOr(&jacobi_deltas[index].status, bits); }
}

// Rounded up.
fn fraction_units(fraction: f32) -> u32 {
    return min(u32(saturate(fraction) * FIXED_POINT_SCALE) + 2u, u32(FIXED_POINT_SCALE));
}

// Holds back at least this fraction of a move. Of the status bits, only IN_CONTACT is left.
fn withhold_move(index: u32, fraction: f32) {
    atomicMax(&jacobi_deltas[index].status, (fraction_units(fraction) << STATUS_BITS) | IN_CONTACT);
}

fn withhold_push(index: u32, fraction: f32) {
    atomicMax(&jacobi_deltas[index].load, i32(fraction_units(fraction)));
}

// Each body has a record at the buffer's end. Its `status` is one more than the last substep in which it was truncated.
// `integrate` can bind no further buffer.
fn delta_of_body(body_index: u32) -> u32 {
    return arrayLength(&jacobi_deltas) - 1u - body_index;
}

fn is_truncated_in(body_index: u32, substep: u32) -> bool {
    return status_of(delta_of_body(body_index)) == substep + 1u;
}

// What truncation has left of a particle's move, and of its push over `dt`. It clears the delta.
fn take_truncated(index: u32, displacement: vec3f, dt: f32, is_truncated: bool) -> vec3f {
    let withheld = vec2f(f32(status_of(index) >> STATUS_BITS), f32(atomicLoad(&jacobi_deltas[index].load)));
    let left = 1.0 - withheld * select(0.0, 1.0 / FIXED_POINT_SCALE, is_truncated);
    let push = push_of(index);
    set_push(index, vec3f(0.0));
    atomicStore(&jacobi_deltas[index].status, 0u);
    return displacement * left.x + push * (dt * left.y);
}
