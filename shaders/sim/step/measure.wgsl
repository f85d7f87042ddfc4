// The last pass of a tick: a parallel reduction to each body's bounds, centre, strain, pin force and hash. A workgroup
// reduces one chunk of particles, and the CPU combines the chunks. The order of every sum depends on the scene alone,
// so rounding is the same everywhere.
#import "../jacobi_deltas.wgsl"
#import "../neighbours.wgsl"
#import "../soft_body/tetrahedra.wgsl"

// The words of a partial sum, which `solver/reduction.rs` names: maxima of floats, then three sums of integers, then
// sums of floats.
const FIRST_INTEGER = 9u;
const FIRST_SUM = 12u;
const FIRST_SOFT_BODY_WORD = 18u;
// Cloth needs only this many. Its last is its contact overlap, which only its first chunk reports.
const CLOTH_WORDS = 19u;
const WORDS = 32u;
// Replaces the squared speed of a body that has diverged.
const DIVERGED = 1e30;
// The threads that share the reduction of one word.
const LANES_PER_WORD = WORKGROUP_SIZE / WORDS;
// Each word's row is padded to avoid bank conflicts.
const PITCH = WORKGROUP_SIZE + LANES_PER_WORD;

@group(0) @binding(14) var<storage, read_write> partial_sums: array<array<u32, WORDS>>;

var<workgroup> rows: array<u32, WORDS * PITCH>;

// Of one thread's particles.
struct Sums {
    min: vec3f,
    max: vec3f,
    speed_squared: f32,
    // The squared length and squared rest length of the most stretched edge: x after strain limiting, and y before.
    lengths_squared: vec2f,
    rest_lengths_squared: vec2f,
    // The largest exponent of any value. It detects divergence, since some drivers assume that no float is infinite.
    exponent: u32,
    overstretched: u32,
    hash: vec2u,
    moment: vec3f,
    pin_impulse: vec3f,
}

fn mix_hash(hash: vec2u, values: vec3f) -> vec2u {
    // Drivers disagree about the sign of zero.
    let words = select(bitcast<vec3u>(values), vec3u(0u), values == vec3f(0.0));
    var mixed = hash;
    for (var axis = 0; axis < 3; axis++) {
        mixed = (mixed ^ vec2u(words[axis])) * vec2u(0x9e3779b1u, 0x85ebca77u);
        mixed ^= mixed >> vec2u(15u, 13u);
    }
    return mixed;
}

fn exponent_of(values: vec3f) -> u32 {
    let exponents = bitcast<vec3u>(values) & vec3u(0x7f800000u);
    return max(max(exponents.x, exponents.y), exponents.z);
}

fn accumulate(before: Sums, local_index: u32) -> Sums {
    var sums = before;
    let index = body.ranges.first_particle + local_index;
    let particle = particle_at(index);
    let raw_position = solved_at(index).position;
    let pin_impulse = tick_states[index].pin_impulse;
    let rest = rest_states[body.ranges.first_rest + local_index];
    let runs = neighbour_runs(rest);
    for (var group_start = runs.adjacent; group_start < runs.shear && body.ranges.tet_count == 0u; group_start += 4u) {
        let offsets = vec4i(
            neighbours[group_start].offset,
            neighbours[group_start + 1u].offset,
            neighbours[group_start + 2u].offset,
            neighbours[group_start + 3u].offset,
        );
        for (var k = 0u; k < 4u; k++) {
            if offsets[k] > 0 {
                let now = particle_at(index + u32(offsets[k])).position - particle.position;
                let raw = solved_at(index + u32(offsets[k])).position - raw_position;
                let lengths_squared = vec2f(dot(now, now), dot(raw, raw));
                let rest_length_squared = neighbours[group_start + k].length * neighbours[group_start + k].length;
                let limit = body.stretch.strain_limit;
                sums.overstretched += u32(lengths_squared.x > rest_length_squared * (limit * limit));
                let is_worse = lengths_squared * sums.rest_lengths_squared > sums.lengths_squared * rest_length_squared;
                sums.lengths_squared = select(sums.lengths_squared, lengths_squared, is_worse);
                sums.rest_lengths_squared = select(sums.rest_lengths_squared, vec2f(rest_length_squared), is_worse);
            }
        }
    }
    sums.min = min(sums.min, particle.position);
    sums.max = max(sums.max, particle.position);
    sums.speed_squared = max(sums.speed_squared, dot(particle.velocity, particle.velocity));
    sums.exponent = max(
        max(sums.exponent, exponent_of(pin_impulse)),
        max(exponent_of(particle.position), exponent_of(particle.velocity)),
    );
    sums.hash += mix_hash(
        mix_hash(vec2u(local_index + 1u) * vec2u(0xc2b2ae3du, 0x27d4eb2fu), particle.position),
        particle.velocity,
    );
    sums.moment += particle.position * rest.area;
    sums.pin_impulse += pin_impulse;
    return sums;
}

fn put(word: u32, lane: u32, values: vec3f) {
    rows[word * PITCH + lane] = bitcast<u32>(values.x);
    rows[(word + 1u) * PITCH + lane] = bitcast<u32>(values.y);
    rows[(word + 2u) * PITCH + lane] = bitcast<u32>(values.z);
}

// Writes the words that only a soft body has, and returns the largest volume stiffening. Each thread has one particle,
// and an equal part of the tetrahedra.
fn put_soft_body(local_index: u32, lane: u32) -> f32 {
    var motion = mat4x3f();
    var volume = 0.0;
    var inverted_tets = 0u;
    var stiffening = 0.0;
    if local_index < body.ranges.particle_count {
        let particle = particle_at(body.ranges.first_particle + local_index);
        let moment = particle.position * rest_states[body.ranges.first_rest + local_index].area;
        let momentum = particle.velocity * rest_states[body.ranges.first_rest + local_index].area;
        motion = mat4x3f(
            momentum,
            cross(moment, particle.velocity),
            moment * particle.position,
            moment * particle.position.yzx,
        );
        for (var index = local_index; index < body.ranges.tet_count; index += body.ranges.particle_count) {
            let tet = tets[body.ranges.first_tet + index];
            let deformation = tet_deformation(tet, 0.0);
            let cofactors = cofactor(deformation);
            let volume_ratio = dot(deformation[0], cofactors[0]);
            volume += volume_ratio * tet.volume;
            inverted_tets += u32(volume_ratio <= 0.0);
            stiffening = max(stiffening, volume_stiffening(cofactors));
        }
    }
    for (var column = 0u; column < 4u; column++) {
        put(FIRST_SOFT_BODY_WORD + 3u * column, lane, motion[column]);
    }
    rows[(WORDS - 2u) * PITCH + lane] = bitcast<u32>(volume);
    rows[(WORDS - 1u) * PITCH + lane] = bitcast<u32>(f32(inverted_tets));
    return stiffening;
}

// Reduces `count` entries of a word's row, `stride` apart.
fn reduce_row(word: u32, first: u32, stride: u32, count: u32) -> u32 {
    var integers = rows[word * PITCH + first];
    var maximum = bitcast<f32>(integers);
    var sum = maximum;
    for (var entry = 1u; entry < count; entry++) {
        let bits = rows[word * PITCH + first + entry * stride];
        integers += bits;
        maximum = max(maximum, bitcast<f32>(bits));
        sum += bitcast<f32>(bits);
    }
    return select(select(bitcast<u32>(sum), integers, word < FIRST_SUM), bitcast<u32>(maximum), word < FIRST_INTEGER);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn measure(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    let next = jobs[min(job_index(group) + 1u, arrayLength(&jobs) - 1u)];
    body = bodies[job.body];
    let end = select(body.ranges.particle_count, next.first, next.first > job.first);

    var sums = Sums(vec3f(1e30), vec3f(-1e30), 0.0, vec2f(1.0), vec2f(1.0), 0u, 0u, vec2u(0u), vec3f(0.0), vec3f(0.0));
    for (var local_index = job.first + lane; local_index < end; local_index += WORKGROUP_SIZE) {
        sums = accumulate(sums, local_index);
    }
    var stretch = sums.lengths_squared / sums.rest_lengths_squared;
    var overlap = 0u;
    if body.collision.pair_count > 0u && job.first + lane == 0u {
        overlap = atomicExchange(&overlaps[job.body], 0u);
    }
    rows[FIRST_SOFT_BODY_WORD * PITCH + lane] = overlap;
    if body.ranges.tet_count > 0u {
        stretch.y = put_soft_body(job.first + lane, lane);
    }
    put(0u, lane, -sums.min);
    put(3u, lane, sums.max);
    // Beyond 2^30, squares would soon be infinite.
    put(6u, lane, vec3f(select(sums.speed_squared, DIVERGED, sums.exponent > 0x4e800000u), stretch));
    rows[FIRST_INTEGER * PITCH + lane] = sums.overstretched;
    rows[(FIRST_INTEGER + 1u) * PITCH + lane] = sums.hash.x;
    rows[(FIRST_INTEGER + 2u) * PITCH + lane] = sums.hash.y;
    put(FIRST_SUM, lane, sums.moment);
    put(FIRST_SUM + 3u, lane, sums.pin_impulse);

    let words = select(CLOTH_WORDS, WORDS, body.ranges.tet_count > 0u);
    workgroupBarrier();
    // Each thread writes over an entry that it alone has read.
    if lane < words * LANES_PER_WORD {
        rows[lane / LANES_PER_WORD * PITCH + lane % LANES_PER_WORD] =
            reduce_row(lane / LANES_PER_WORD, lane % LANES_PER_WORD, LANES_PER_WORD, WORKGROUP_SIZE / LANES_PER_WORD);
    }
    workgroupBarrier();
    if lane < WORDS {
        partial_sums[job_index(group)][lane] = select(0u, reduce_row(lane, 0u, 1u, LANES_PER_WORD), lane < words);
    }
}
