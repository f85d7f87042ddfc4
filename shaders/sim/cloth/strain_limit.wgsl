// Strain limiting: ends a tick by shortening the edges that a whip-crack has left beyond the limit.
//
// A workgroup sweeps one patch until no edge is too long, which in calm air is at once. An edge between two patches is
// held to its old midpoint from both sides, so the patches are independent. The displacement is written to `solved` as
// a velocity, which `integrate` applies subject to collisions. Real velocities are unchanged, so no force is added.
#import "patches.wgsl"

const MAX_SWEEPS = 64u;
// An edge shorter than this fraction of the spacing is treated as that long, here and where strain is measured.
const MIN_GAUGE_LENGTH = 0.25;

var<workgroup> starts: array<vec3f, SLOTS>;
// One more than the last sweep that found an edge too long. Threads that race to write it write the same value.
var<workgroup> strained_sweep: u32;
// Of the thread's edges as the step began.
var<private> peak_squared = 0.0;

fn is_tearing(constraint: DistanceConstraint, delta: vec3f) -> bool {
    let peak = constraint.length * body.stretch.tearing_stretch;
    return dot(delta, delta) > peak * peak;
}

// Returns whether the edge was too long.
fn shorten(constraint: DistanceConstraint, owned: u32) -> bool {
    var ends = vec2u(constraint.ends & 0xffffu, constraint.ends >> 16u);
    if ends.x >= owned || slots[ends.x].w == 0.0 {
        ends = ends.yx;
    }
    let first = slots[ends.x];
    let second = slots[ends.y];
    if ends.x >= owned || first.w == 0.0 { return false; }
    let start = starts[ends.y] - starts[ends.x];
    var rest_length = max(constraint.length, MIN_GAUGE_LENGTH * body.stretch.spacing);
    if dot(start, start) > peak_squared * (rest_length * rest_length) {
        peak_squared = dot(start, start) * reciprocal(rest_length * rest_length);
    }
    if is_tearing(constraint, start) { return false; }
    let moves_both = ends.y < owned && second.w != 0.0;
    var delta = second.xyz - first.xyz;
    if !moves_both && second.w != 0.0 {
        delta -= 0.5 * (second.xyz - starts[ends.x]);
        rest_length *= 0.5;
    }
    let length_squared = dot(delta, delta);
    // Aiming well inside the limit ends the sweeps sooner.
    let goal = rest_length * mix(body.stretch.strain_limit, body.stretch.locking_stretch, 0.45);
    if length_squared <= goal * goal { return false; }
    let correction = delta * (1.0 - goal * inverseSqrt(length_squared));
    let weight = select(1.0, first.w * reciprocal(first.w + second.w), moves_both);
    slots[ends.x] = vec4f(first.xyz + correction * weight, first.w);
    if moves_both {
        slots[ends.y] = vec4f(second.xyz - correction * (1.0 - weight), second.w);
    }
    let longest = rest_length * mix(body.stretch.strain_limit, body.stretch.locking_stretch, 0.15);
    return length_squared > longest * longest;
}

@compute @workgroup_size(THREADS)
fn limit_strain(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    if bodies[job.body].substeps == 0u || !takes_part(bodies[job.body].flags) { return; }
    body = bodies[job.body];
    let header = patch_of(job);

    for (var slot = lane; slot < header.slot_count; slot += THREADS) {
        let particle = particle_at(body.ranges.first_particle + patch_particle(header, slot));
        slots[slot] = vec4f(particle.position, particle.inverse_mass);
        starts[slot] = particle.position;
    }
    if lane == 0u { strained_sweep = 0u; }
    for (var sweep = 0u; sweep < MAX_SWEEPS; sweep++) {
        if workgroupUniformLoad(&strained_sweep) != sweep { break; }
        for (var colour = header.first_colour; colour < header.first_colour + header.colours; colour++) {
            let constraint = patch_words[colour] + lane;
            if constraint < patch_words[colour + 1u]
                && shorten(patch_constraints[body.ranges.first_patch_constraint + constraint], header.owned) {
                strained_sweep = sweep + 1u;
            }
            workgroupBarrier();
        }
    }
    let peak = &statistics[job.body].peak_squared;
    if bitcast<u32>(peak_squared) > atomicLoad(peak) { atomicMax(peak, bitcast<u32>(peak_squared)); }
    for (var slot = lane; slot < header.owned; slot += THREADS) {
        let index = body.ranges.first_particle + patch_particle(header, slot);
        solved[index] = pack_particle(
            Particle(
                starts[slot],
                slots[slot].w,
                (slots[slot].xyz - starts[slot]) * body.inv_dt,
                abs(particle_at(index).margin),
            ),
        );
    }
}
