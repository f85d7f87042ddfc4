// Sums up runs of a body's particles, one run to a workgroup. The CPU adds each body's runs together.
// The order of every sum depends on the scene alone, so rounding is the same everywhere.
#import "links.wgsl"
#import "nudges.wgsl"
#import "solid.wgsl"

// The words of a tally, which `solver/tally.rs` names. The first are the greatest of floats, then come three sums of
// integers, and the rest are sums of floats. A cloth needs only some.
const FIRST_INTEGER = 9u;
const FIRST_SUM = 12u;
const FIRST_OF_SOLID = 18u;
// A cloth's last word is the overlap of its layers, which its first run alone gives.
const CLOTH_WORDS = 19u;
const WORDS = 32u;
// Stands for the squared speed of a body that has blown up.
const BLOWN_UP = 1e30;
// Threads that share the sum of one word.
const TEAM = BLOCK / WORDS;
// Each word's row is padded, so that the teams read from different banks.
const PITCH = BLOCK + TEAM;

@group(0) @binding(14) var<storage, read_write> tallies: array<array<u32, WORDS>>;

var<workgroup> rows: array<u32, WORDS * PITCH>;

// Of one thread's particles.
struct Sums {
    low: vec3f,
    high: vec3f,
    speed_squared: f32,
    // The squared length of the most stretched link, and at rest: as it is, and before the strain limit had the last word.
    spans: vec2f,
    rest_spans: vec2f,
    // The greatest exponent of anything, since some drivers assume that no float is infinite.
    exponent: u32,
    overstretched: u32,
    hash: vec2u,
    moment: vec3f,
    pin_impulse: vec3f,
}

fn stir(hash: vec2u, values: vec3f) -> vec2u {
    // Drivers disagree about the sign of zero.
    let words = select(bitcast<vec3u>(values), vec3u(0u), values == vec3f(0.0));
    var stirred = hash;
    for (var axis = 0; axis < 3; axis++) {
        stirred = (stirred ^ vec2u(words[axis])) * vec2u(0x9e3779b1u, 0x85ebca77u);
        stirred ^= stirred >> vec2u(15u, 13u);
    }
    return stirred;
}

fn exponent_of(values: vec3f) -> u32 {
    let exponents = bitcast<vec3u>(values) & vec3u(0x7f800000u);
    return max(max(exponents.x, exponents.y), exponents.z);
}

fn with_particle(before: Sums, own: u32) -> Sums {
    var sums = before;
    let index = body.first_particle + own;
    let me = particle_at(index);
    let raw_position = solved_at(index).position;
    let pin_impulse = exposures[index].pin_impulse;
    let rest = rests[body.first_rest + own];
    let runs = runs_of(rest);
    for (var four = runs.adjacent; four < runs.shear && body.cell_count == 0u; four += 4u) {
        let offsets = vec4i(links[four].offset, links[four + 1u].offset, links[four + 2u].offset, links[four + 3u].offset);
        for (var k = 0u; k < 4u; k++) {
            if offsets[k] > 0 {
                let now = particle_at(index + u32(offsets[k])).position - me.position;
                let raw = solved_at(index + u32(offsets[k])).position - raw_position;
                let spans = vec2f(dot(now, now), dot(raw, raw));
                let rest_span = links[four + k].length * links[four + k].length;
                sums.overstretched += u32(spans.x > rest_span * (body.strain_limit * body.strain_limit));
                let is_worse = spans * sums.rest_spans > sums.spans * rest_span;
                sums.spans = select(sums.spans, spans, is_worse);
                sums.rest_spans = select(sums.rest_spans, vec2f(rest_span), is_worse);
            }
        }
    }
    sums.low = min(sums.low, me.position);
    sums.high = max(sums.high, me.position);
    sums.speed_squared = max(sums.speed_squared, dot(me.velocity, me.velocity));
    sums.exponent = max(max(sums.exponent, exponent_of(pin_impulse)), max(exponent_of(me.position), exponent_of(me.velocity)));
    sums.hash += stir(stir(vec2u(own + 1u) * vec2u(0xc2b2ae3du, 0x27d4eb2fu), me.position), me.velocity);
    sums.moment += me.position * rest.area;
    sums.pin_impulse += pin_impulse;
    return sums;
}

fn put(word: u32, lane: u32, values: vec3f) {
    rows[word * PITCH + lane] = bitcast<u32>(values.x);
    rows[(word + 1u) * PITCH + lane] = bitcast<u32>(values.y);
    rows[(word + 2u) * PITCH + lane] = bitcast<u32>(values.z);
}

// Puts the words that only a soft body has, and returns the greatest squeeze. Its threads have one particle each, which
// answers for an equal share of the cells.
fn put_solid(own: u32, lane: u32) -> f32 {
    var motion = mat4x3f();
    var volume = 0.0;
    var inverted_cells = 0u;
    var squeeze = 0.0;
    if own < body.particle_count {
        let me = particle_at(body.first_particle + own);
        let moment = me.position * rests[body.first_rest + own].area;
        let momentum = me.velocity * rests[body.first_rest + own].area;
        motion = mat4x3f(momentum, cross(moment, me.velocity), moment * me.position, moment * me.position.yzx);
        for (var index = own; index < body.cell_count; index += body.particle_count) {
            let cell = cells[body.first_cell + index];
            let deformation = cell_deformation(cell, 0.0);
            let areas = cofactor(deformation);
            let swelling = dot(deformation[0], areas[0]);
            volume += swelling * cell.volume;
            inverted_cells += u32(swelling <= 0.0);
            squeeze = max(squeeze, squeeze_of(areas));
        }
    }
    for (var column = 0u; column < 4u; column++) {
        put(FIRST_OF_SOLID + 3u * column, lane, motion[column]);
    }
    rows[(WORDS - 2u) * PITCH + lane] = bitcast<u32>(volume);
    rows[(WORDS - 1u) * PITCH + lane] = bitcast<u32>(f32(inverted_cells));
    return squeeze;
}

// Brings together `count` entries of a word's row, `stride` apart.
fn gather(word: u32, first: u32, stride: u32, count: u32) -> u32 {
    var integers = rows[word * PITCH + first];
    var greatest = bitcast<f32>(integers);
    var sum = greatest;
    for (var entry = 1u; entry < count; entry++) {
        let bits = rows[word * PITCH + first + entry * stride];
        integers += bits;
        greatest = max(greatest, bitcast<f32>(bits));
        sum += bitcast<f32>(bits);
    }
    return select(select(bitcast<u32>(sum), integers, word < FIRST_SUM), bitcast<u32>(greatest), word < FIRST_INTEGER);
}

@compute @workgroup_size(BLOCK)
fn measure(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    let next = jobs[min(job_index(group) + 1u, arrayLength(&jobs) - 1u)];
    body = bodies[job.body];
    let end = select(body.particle_count, next.first, next.first > job.first);

    var sums = Sums(vec3f(1e30), vec3f(-1e30), 0.0, vec2f(1.0), vec2f(1.0), 0u, 0u, vec2u(0u), vec3f(0.0), vec3f(0.0));
    for (var own = job.first + lane; own < end; own += BLOCK) {
        sums = with_particle(sums, own);
    }
    var stretch = sums.spans / sums.rest_spans;
    var overlap = 0u;
    if body.partner_count > 0u && job.first + lane == 0u {
        overlap = atomicExchange(&overlaps[job.body], 0u);
    }
    rows[FIRST_OF_SOLID * PITCH + lane] = overlap;
    if body.cell_count > 0u {
        stretch.y = put_solid(job.first + lane, lane);
    }
    put(0u, lane, -sums.low);
    put(3u, lane, sums.high);
    // Beyond 2^30, squares would soon be infinite.
    put(6u, lane, vec3f(select(sums.speed_squared, BLOWN_UP, sums.exponent > 0x4e800000u), stretch));
    rows[FIRST_INTEGER * PITCH + lane] = sums.overstretched;
    rows[(FIRST_INTEGER + 1u) * PITCH + lane] = sums.hash.x;
    rows[(FIRST_INTEGER + 2u) * PITCH + lane] = sums.hash.y;
    put(FIRST_SUM, lane, sums.moment);
    put(FIRST_SUM + 3u, lane, sums.pin_impulse);

    let words = select(CLOTH_WORDS, WORDS, body.cell_count > 0u);
    workgroupBarrier();
    // Each thread writes over an entry that it alone has read.
    if lane < words * TEAM {
        rows[lane / TEAM * PITCH + lane % TEAM] = gather(lane / TEAM, lane % TEAM, TEAM, BLOCK / TEAM);
    }
    workgroupBarrier();
    if lane < WORDS {
        tallies[job_index(group)][lane] = select(0u, gather(lane, 0u, 1u, TEAM), lane < words);
    }
}
