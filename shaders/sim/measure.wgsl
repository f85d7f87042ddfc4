// Sums each body up for the CPU: first each block of particles, then each body's blocks.
// Every sum is a tree of one fixed shape, so rounding is the same everywhere. A workgroup writes one summary.
#import "links.wgsl"
#import "solid.wgsl"

struct Summary {
    // Position times area.
    moment: vec3f,
    strain: f32,
    low: vec3f,
    speed_squared: f32,
    high: vec3f,
    blown_up: u32,
    pin_impulse: vec3f,
    // Before the strain limit had the last word; or a soft body's greatest squeeze.
    raw_strain: f32,
    hash: vec2u,
    // The rest is for soft bodies.
    volume: f32,
    inverted_cells: u32,
    // Of unit density, about the origin: momentum, angular momentum, and the second moments xx, yy, zz and xy, yz, zx.
    motion: mat4x3f,
}

@group(0) @binding(14) var<storage, read_write> block_summaries: array<Summary>;
@group(0) @binding(15) var<storage, read_write> body_summaries: array<Summary>;

var<workgroup> partial: array<Summary, BLOCK>;

const NOTHING = Summary(vec3f(0.0), 0.0, vec3f(1e30), 0.0, vec3f(-1e30), 0u, vec3f(0.0), 0.0, vec2u(0u), 0.0, 0u, mat4x3f());

fn combine(a: Summary, b: Summary) -> Summary {
    return Summary(
        a.moment + b.moment,
        max(a.strain, b.strain),
        min(a.low, b.low),
        max(a.speed_squared, b.speed_squared),
        max(a.high, b.high),
        a.blown_up | b.blown_up,
        a.pin_impulse + b.pin_impulse,
        max(a.raw_strain, b.raw_strain),
        a.hash + b.hash,
        a.volume + b.volume,
        a.inverted_cells + b.inverted_cells,
        a.motion + b.motion,
    );
}

// Leaves the sum over the workgroup in `partial[0]`, for lane 0 to read.
fn combine_lanes(lane: u32, own: Summary) {
    partial[lane] = own;
    for (var stride = BLOCK / 2u; stride > 0u; stride /= 2u) {
        workgroupBarrier();
        if lane < stride {
            partial[lane] = combine(partial[lane], partial[lane + stride]);
        }
    }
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

// By exponent, since some drivers assume that no float is infinite. Beyond 2^30, squares soon would be.
fn is_wild(values: vec3f) -> bool {
    return any((bitcast<vec3u>(values) & vec3u(0x7f800000u)) > vec3u(0x4e800000u));
}

fn summarise(own: u32) -> Summary {
    let index = body.first_particle + own;
    let me = particles[index];
    let rest = rests[body.first_rest + own];
    let runs = runs_of(rest);
    // Squared length over squared rest length: as it is, and as it was.
    var stretch = vec2f(1.0);
    for (var link = runs.adjacent; link < runs.shear; link++) {
        if links[link].offset > 0 {
            let now = particles[neighbour(index, link)].position - me.position;
            let raw = solved[neighbour(index, link)].position - solved[index].position;
            stretch = max(stretch, vec2f(dot(now, now), dot(raw, raw)) / (links[link].length * links[link].length));
        }
    }
    let strain = sqrt(stretch) - 1.0;
    let pin_impulse = exposures[index].pin_impulse;
    return Summary(
        me.position * rest.area,
        strain.x,
        me.position,
        dot(me.velocity, me.velocity),
        me.position,
        u32(is_wild(me.position) || is_wild(me.velocity) || is_wild(pin_impulse)),
        pin_impulse,
        strain.y,
        stir(stir(vec2u(own + 1u) * vec2u(0xc2b2ae3du, 0x27d4eb2fu), me.position), me.velocity),
        0.0,
        0u,
        mat4x3f(),
    );
}

// Each particle also answers for an equal share of the cells.
fn summarise_solid(own: u32, start: Summary) -> Summary {
    var summary = start;
    let me = particles[body.first_particle + own];
    let moment = me.position * rests[body.first_rest + own].area;
    let momentum = me.velocity * rests[body.first_rest + own].area;
    summary.motion = mat4x3f(momentum, cross(moment, me.velocity), moment * me.position, moment * me.position.yzx);
    summary.raw_strain = 0.0;
    for (var index = own; index < body.cell_count; index += body.particle_count) {
        let cell = cells[body.first_cell + index];
        let deformation = cell_deformation(cell, 0.0);
        let areas = cofactor(deformation);
        let volume = dot(deformation[0], areas[0]);
        summary.volume += volume * cell.volume;
        summary.inverted_cells += u32(volume <= 0.0);
        summary.raw_strain = max(summary.raw_strain, squeeze_of(areas));
    }
    return summary;
}

@compute @workgroup_size(BLOCK)
fn measure_blocks(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    var own = NOTHING;
    if job.first + lane < body.particle_count {
        own = summarise(job.first + lane);
        if body.cell_count > 0u {
            own = summarise_solid(job.first + lane, own);
        }
    }
    combine_lanes(lane, own);
    if lane == 0u {
        block_summaries[job_index(group)] = partial[0];
    }
}

// Here a job's `first` is the body's first block.
@compute @workgroup_size(BLOCK)
fn measure_bodies(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    var own = NOTHING;
    for (var block = lane; block * BLOCK < bodies[job.body].particle_count; block += BLOCK) {
        own = combine(own, block_summaries[job.first + block]);
    }
    combine_lanes(lane, own);
    if lane == 0u {
        body_summaries[job.body] = partial[0];
    }
}
