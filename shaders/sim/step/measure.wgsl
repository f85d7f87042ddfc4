// The last pass of a tick: a parallel reduction to each body's bounds, centre, strain, pin force and hash. A workgroup
// reduces one chunk of one piece's particles, and the CPU combines the chunks. The order of every sum depends on the
// scene alone, so rounding is the same everywhere.
#import "../neighbours.wgsl"
#import "../soft_body/cells.wgsl"

// The words of a partial sum, which `solver/reduction.rs` names: maxima of floats, then three sums of integers, then
// sums of floats.
const FIRST_INTEGER = 9u;
const FIRST_SUM = 12u;
// A soft body's volume and count of inverted cells.
const FIRST_EXTRA_WORD = 18u;
// The rest give a piece's rigid motion and its extent.
const FIRST_MOTION_WORD = 20u;
const WORDS = 32u;
// Replaces the squared speed of a body that has diverged.
const DIVERGED = 1e30;
// The threads that share the reduction of one word.
const LANES_PER_WORD = WORKGROUP_SIZE / WORDS;
// Each word's row is padded to avoid bank conflicts.
const PITCH = WORKGROUP_SIZE + LANES_PER_WORD;

@group(0) @binding(14) var<storage, read_write> partial_sums: array<array<u32, WORDS>>;
// For each body of several pieces, its particles in the order of their pieces.
@group(0) @binding(30) var<storage> piece_order: array<u32>;

var<workgroup> rows: array<u32, WORDS * PITCH>;

// Of one thread's particles.
struct Sums {
    min: vec3f,
    max: vec3f,
    speed_squared: f32,
    // The squared length and squared rest length of the most stretched edge.
    worst_edge: vec2f,
    // The largest exponent of any value. It detects divergence, since some drivers assume that no float is infinite.
    exponent: u32,
    overstretched: u32,
    hash: vec2u,
    moment: vec3f,
    pin_impulse: vec3f,
    // At unit density: momentum, angular momentum, and the second moments xx, yy, zz and xy, yz, zx.
    motion: mat4x3f,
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
    let pin_impulse = tick_states[index].pin_impulse;
    let rest = rest_states[body.ranges.first_rest + local_index];
    let runs = neighbour_runs(rest);
    for (var group_start = runs.first; group_start < runs.second && body.ranges.cell_count == 0u; group_start += 4u) {
        // Four are fetched at once. Any past the end repeat the last.
        let entries = min(group_start + vec4u(0u, 1u, 2u, 3u), vec4u(runs.second - 1u));
        let offsets = vec4i(
            neighbours[entries.x].offset,
            neighbours[entries.y].offset,
            neighbours[entries.z].offset,
            neighbours[entries.w].offset,
        );
        for (var k = 0u; k < 4u; k++) {
            if offsets[k] > 0 && group_start + k < runs.second {
                let delta = particle_at(index + u32(offsets[k])).position - particle.position;
                let edge = vec2f(dot(delta, delta), neighbours[group_start + k].length * neighbours[group_start + k].length);
                let limit = body.stretch.strain_limit;
                sums.overstretched += u32(edge.x > edge.y * (limit * limit));
                sums.worst_edge = select(sums.worst_edge, edge, edge.x * sums.worst_edge.y > sums.worst_edge.x * edge.y);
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
    let moment = particle.position * rest.area;
    sums.moment += moment;
    sums.pin_impulse += pin_impulse;
    sums.motion += mat4x3f(
        particle.velocity * rest.area,
        cross(moment, particle.velocity),
        moment * particle.position,
        moment * particle.position.yzx,
    );
    return sums;
}

fn put(word: u32, lane: u32, values: vec3f) {
    rows[word * PITCH + lane] = bitcast<u32>(values.x);
    rows[(word + 1u) * PITCH + lane] = bitcast<u32>(values.y);
    rows[(word + 2u) * PITCH + lane] = bitcast<u32>(values.z);
}

// The volume, the count of inverted cells and the largest volume stiffening, of one thread's share of the cells.
fn measure_cells(first: u32) -> vec3f {
    var sums = vec3f(0.0);
    for (var index = first; index < body.ranges.cell_count; index += body.ranges.particle_count) {
        let cell = body.ranges.first_cell + index;
        let deformation = cell_deformation(cell, 0.0).mean;
        let cofactors = cofactor(deformation);
        let volume_ratio = dot(deformation[0], cofactors[0]);
        sums = vec3f(
            sums.x + volume_ratio * cells[cell].volume,
            sums.y + f32(volume_ratio <= 0.0),
            max(sums.z, volume_stiffening(cofactors)),
        );
    }
    return sums;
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

    var sums = Sums();
    sums.min = vec3f(1e30);
    sums.max = vec3f(-1e30);
    sums.worst_edge = vec2f(1.0);
    for (var place = job.first + lane; place < end; place += WORKGROUP_SIZE) {
        var local_index = place;
        if body.ranges.first_ordered != NO_INDEX {
            local_index = piece_order[body.ranges.first_ordered + place];
        }
        sums = accumulate(sums, local_index);
    }
    var of_cells = vec3f(0.0);
    if body.ranges.cell_count > 0u && job.first + lane < end { of_cells = measure_cells(job.first + lane); }
    rows[FIRST_EXTRA_WORD * PITCH + lane] = bitcast<u32>(of_cells.x);
    rows[(FIRST_EXTRA_WORD + 1u) * PITCH + lane] = bitcast<u32>(of_cells.y);
    for (var column = 0u; column < 4u; column++) {
        put(FIRST_MOTION_WORD + 3u * column, lane, sums.motion[column]);
    }
    put(0u, lane, -sums.min);
    put(3u, lane, sums.max);
    // Beyond 2^30, squares would soon be infinite.
    let speed_squared = select(sums.speed_squared, DIVERGED, sums.exponent > 0x4e800000u);
    put(6u, lane, vec3f(speed_squared, sums.worst_edge.x / sums.worst_edge.y, of_cells.z));
    rows[FIRST_INTEGER * PITCH + lane] = sums.overstretched;
    rows[(FIRST_INTEGER + 1u) * PITCH + lane] = sums.hash.x;
    rows[(FIRST_INTEGER + 2u) * PITCH + lane] = sums.hash.y;
    put(FIRST_SUM, lane, sums.moment);
    put(FIRST_SUM + 3u, lane, sums.pin_impulse);

    workgroupBarrier();
    // Each thread writes over an entry that it alone has read.
    rows[lane / LANES_PER_WORD * PITCH + lane % LANES_PER_WORD] =
        reduce_row(lane / LANES_PER_WORD, lane % LANES_PER_WORD, LANES_PER_WORD, WORKGROUP_SIZE / LANES_PER_WORD);
    workgroupBarrier();
    if lane < WORDS { partial_sums[job_index(group)][lane] = reduce_row(lane, 0u, 1u, LANES_PER_WORD); }
}
