// Jacobi deltas: changes of velocity that many threads add to one particle. They are summed in fixed point, so their
// order does not matter. Every delta is consumed within its substep, so the buffer is zero between ticks.
#import "data.wgsl"

// Fixed-point units in 1 m/s, and in a weight of one.
const FIXED_POINT_SCALE = 1048576.0;

// Bits of a delta's status. It is in some listed contact.
const IN_CONTACT = 1u;
// One of its contacts is too deep, or too fast, for impulses alone.
const IS_PRESSED = 2u;
// It is a corner of a face that crosses another.
const IS_TANGLED = 4u;
// The bits above those hold the fraction of its move that is withheld.
const STATUS_BITS = 8u;

// The words of a particle's delta. The first three are its change of velocity, or for a pinned particle the impulse on it
// over the body's `unit_mass`.
const VELOCITY = 0u;
// For mass splitting: the sum of its barycentric weights in the contacts that take an impulse.
// Once those are solved, the fraction of its push that is withheld.
const LOAD = 3u;
// Three words: the speed of a move that adds no velocity.
const PUSH = 4u;
const STATUS = 7u;
const DELTA_WORDS = 8u;
// The deltas of this many particles are interleaved, so that a GPU merges the atomics of neighbouring threads.
const DELTA_BLOCK = 32u;

@group(0) @binding(19) var<storage, read_write> jacobi_deltas: array<atomic<i32>>;

// Where one of those words lies in the buffer.
fn delta_word(index: u32, word: u32) -> u32 {
    return (index / DELTA_BLOCK * DELTA_WORDS + word) * DELTA_BLOCK + index % DELTA_BLOCK;
}

fn load_units(index: u32, word: u32) -> vec3i {
    return vec3i(
        atomicLoad(&jacobi_deltas[delta_word(index, word)]),
        atomicLoad(&jacobi_deltas[delta_word(index, word + 1u)]),
        atomicLoad(&jacobi_deltas[delta_word(index, word + 2u)]),
    );
}

fn store_units(index: u32, word: u32, units: vec3i) {
    atomicStore(&jacobi_deltas[delta_word(index, word)], units.x);
    atomicStore(&jacobi_deltas[delta_word(index, word + 1u)], units.y);
    atomicStore(&jacobi_deltas[delta_word(index, word + 2u)], units.z);
}

fn add_to_words(index: u32, word: u32, units: vec3i) {
    atomicAdd(&jacobi_deltas[delta_word(index, word)], units.x);
    atomicAdd(&jacobi_deltas[delta_word(index, word + 1u)], units.y);
    atomicAdd(&jacobi_deltas[delta_word(index, word + 2u)], units.z);
}

fn to_fixed_point(change: vec3f) -> vec3i {
    return vec3i(round(clamp(change * FIXED_POINT_SCALE, vec3f(-1e9), vec3f(1e9))));
}

fn add_units(index: u32, units: vec3i) {
    add_to_words(index, VELOCITY, units);
}

fn add_delta(index: u32, change: vec3f) {
    add_units(index, to_fixed_point(change));
}

// Returns the delta and clears it.
fn take_delta(index: u32) -> vec3f {
    let units = load_units(index, VELOCITY);
    if all(units == vec3i(0)) { return vec3f(0.0); }
    store_units(index, VELOCITY, vec3i(0));
    return vec3f(units) * (1.0 / FIXED_POINT_SCALE);
}

fn load_of(index: u32) -> i32 {
    return atomicLoad(&jacobi_deltas[delta_word(index, LOAD)]);
}

fn add_load(index: u32, units: i32) {
    atomicAdd(&jacobi_deltas[delta_word(index, LOAD)], units);
}

fn add_push(index: u32, speed: vec3f) {
    add_to_words(index, PUSH, to_fixed_point(speed));
}

fn push_of(index: u32) -> vec3f {
    return vec3f(load_units(index, PUSH)) * (1.0 / FIXED_POINT_SCALE);
}

// Replaces the push, and clears the load.
fn set_push(index: u32, speed: vec3f) {
    store_units(index, PUSH, to_fixed_point(speed));
    atomicStore(&jacobi_deltas[delta_word(index, LOAD)], 0);
}

fn status_of(index: u32) -> u32 {
    return u32(atomicLoad(&jacobi_deltas[delta_word(index, STATUS)]));
}

fn set_status(index: u32, bits: u32) {
    if (status_of(index) & bits) != bits { atomicOr(&jacobi_deltas[delta_word(index, STATUS)], i32(bits)); }
}

// Rounded up.
fn fraction_units(fraction: f32) -> u32 {
    return min(u32(saturate(fraction) * FIXED_POINT_SCALE) + 2u, u32(FIXED_POINT_SCALE));
}

// Holds back at least this fraction of a move. Of the status bits, only IN_CONTACT is left.
fn withhold_move(index: u32, fraction: f32) {
    atomicMax(&jacobi_deltas[delta_word(index, STATUS)], i32((fraction_units(fraction) << STATUS_BITS) | IN_CONTACT));
}

fn withhold_push(index: u32, fraction: f32) {
    atomicMax(&jacobi_deltas[delta_word(index, LOAD)], i32(fraction_units(fraction)));
}

// Each body has a word at the buffer's end, which is one more than the last substep in which it was truncated.
// `integrate` can bind no further buffer.
fn word_of_body(body_index: u32) -> u32 {
    return arrayLength(&jacobi_deltas) - 1u - body_index;
}

fn is_truncated_in(body_index: u32, substep: u32) -> bool {
    return atomicLoad(&jacobi_deltas[word_of_body(body_index)]) == i32(substep) + 1;
}

// What truncation has left of a particle's move, and of its push over `dt`. It clears the delta.
fn take_truncated(index: u32, displacement: vec3f, dt: f32, is_truncated: bool) -> vec3f {
    let withheld = vec2f(f32(status_of(index) >> STATUS_BITS), f32(load_of(index)));
    let left = 1.0 - withheld * select(0.0, 1.0 / FIXED_POINT_SCALE, is_truncated);
    let push = push_of(index);
    set_push(index, vec3f(0.0));
    atomicStore(&jacobi_deltas[delta_word(index, STATUS)], 0);
    return displacement * left.x + push * (dt * left.y);
}
