// Ends a tick by shortening the links that a whip-crack has left beyond the strain limit.
//
// A workgroup sweeps one patch until none is, which in calm air is at once. A link between two patches is held to
// its old midpoint from both sides, so neither needs to know what the other does. The move goes to `solved` as a
// velocity, for `advance` to carry out against the colliders. No real velocity changes, so no force is invented.
#import "patches.wgsl"

const MOST_SWEEPS = 64u;
// A link shorter than this share of the spacing is held as if it were that long, which is also how it is measured.
const LEAST_GAUGE = 0.25;

var<workgroup> starts: array<vec3f, SLOTS>;
// One more than the last sweep that found a link too long. Threads that race to write it write the same value.
var<workgroup> strained_sweep: u32;

fn is_tearing(link: PatchLink, apart: vec3f) -> bool {
    let peak = link.length * (body.reach + body.tear_pull / link.compliance);
    return dot(apart, apart) > peak * peak;
}

// Returns whether the link was too long.
fn shorten(link: PatchLink, owned: u32) -> bool {
    var ends = vec2u(link.ends & 0xffffu, link.ends >> 16u);
    var share = link.share;
    if ends.x >= owned || slots[ends.x].w == 0.0 {
        ends = ends.yx;
        share = 1.0 - share;
    }
    let first = slots[ends.x];
    let second = slots[ends.y];
    if ends.x >= owned || first.w == 0.0 { return false; }
    if body.tear_pull != 0.0 && is_tearing(link, starts[ends.y] - starts[ends.x]) { return false; }
    let moves_both = ends.y < owned && second.w != 0.0;
    var apart = second.xyz - first.xyz;
    var rest_length = max(link.length, LEAST_GAUGE * body.spacing);
    if !moves_both && second.w != 0.0 {
        apart -= 0.5 * (second.xyz - starts[ends.x]);
        rest_length *= 0.5;
    }
    let squared = dot(apart, apart);
    // Aiming well inside the limit ends the sweeps sooner.
    let aim = rest_length * mix(body.strain_limit, body.reach, 0.45);
    if squared <= aim * aim { return false; }
    let correction = apart * (1.0 - aim * inverseSqrt(squared));
    slots[ends.x] = vec4f(first.xyz + correction * select(1.0, share, moves_both), first.w);
    if moves_both {
        slots[ends.y] = vec4f(second.xyz - correction * (1.0 - share), second.w);
    }
    let longest = rest_length * mix(body.strain_limit, body.reach, 0.15);
    return squared > longest * longest;
}

@compute @workgroup_size(THREADS)
fn limit(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    if bodies[job.body].substeps == 0u { return; }
    body = bodies[job.body];
    let part = patch_of(job);

    for (var slot = lane; slot < part.slot_count; slot += THREADS) {
        let particle = particle_at(body.first_particle + member(part, slot));
        slots[slot] = vec4f(particle.position, particle.inverse_mass);
        starts[slot] = particle.position;
    }
    if lane == 0u { strained_sweep = 0u; }
    for (var sweep = 0u; sweep < MOST_SWEEPS; sweep++) {
        if workgroupUniformLoad(&strained_sweep) != sweep { break; }
        for (var colour = part.first_colour; colour < part.first_colour + part.colours; colour++) {
            let link = patch_words[colour] + lane;
            if link < patch_words[colour + 1u] && shorten(patch_links[body.first_patch_link + link], part.owned) {
                strained_sweep = sweep + 1u;
            }
            workgroupBarrier();
        }
    }
    for (var slot = lane; slot < part.owned; slot += THREADS) {
        let index = body.first_particle + member(part, slot);
        solved[index] = packed(Particle(starts[slot], slots[slot].w, (slots[slot].xyz - starts[slot]) * body.rate, particle_at(index).crowd));
    }
}
