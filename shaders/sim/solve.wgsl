// One Gauss-Seidel sweep of the structural links (XPBD, Macklin et al. 2016), then the links and tethers to pins.
//
// A workgroup solves one patch in workgroup memory. The patch holds copies of all the particles that can reach its
// own within the sweep, so the result is that of a sweep over the whole cloth. Only its own are written, to `solved`.
#import "patches.wgsl"
#import "poses.wgsl"

// The stretch over which a link lets go, as a share of its length or of the spacing.
const OPENING = 0.5;

fn heading(particle: Particle) -> vec3f {
    return particle.position + particle.velocity * body.step;
}

// The part of `apart` that a link takes back. One sweep a substep is itself as soft as half a unit of compliance;
// leaving that out makes the fabric the same at any substep count.
fn excess(apart: vec3f, rest_length: f32, compliance: f32) -> vec3f {
    let squared = max(dot(apart, apart), 1e-16);
    let inverse = inverseSqrt(squared);
    let stretch = squared * inverse - rest_length;
    var allowed = 0.0;
    let softness = compliance * body.compliance - 0.5;
    if softness > 0.0 {
        allowed = min(stretch * softness / (1.0 + softness), rest_length * (body.reach - 1.0));
    }
    var taken = stretch - allowed;
    // Past its strength a link pulls less and less, until the CPU splits the cloth there.
    if body.tear_pull != 0.0 && taken * compliance > body.tear_pull * rest_length {
        let most = body.tear_pull * rest_length / compliance;
        taken = most * max(1.0 - (taken - most) / (OPENING * max(rest_length, body.spacing)), 0.0);
    }
    return apart * (taken * inverse);
}

fn solve_link(link: PatchLink) {
    let first = slots[link.ends & 0xffffu];
    let second = slots[link.ends >> 16u];
    if first.w == 0.0 || second.w == 0.0 { return; }
    let correction = excess(second.xyz - first.xyz, link.length, link.compliance);
    let first_part = correction * link.share;
    slots[link.ends & 0xffffu] = vec4f(first.xyz + first_part, first.w);
    slots[link.ends >> 16u] = vec4f(second.xyz - (correction - first_part), second.w);
}

// Its ends are zero if this lane has none.
fn fetch_link(part: Patch, colour: u32, lane: u32) -> PatchLink {
    if colour < part.colours {
        let link = patch_words[part.first_colour + colour] + lane;
        if link < patch_words[part.first_colour + colour + 1u] {
            return patch_links[body.first_patch_link + link];
        }
    }
    return PatchLink();
}

// How far its pins pull a free particle from `start`.
fn pull_of_pins(own: u32, start: vec3f, inverse_mass: f32) -> vec3f {
    var pull = vec3f(0.0);
    let end = pins[body.first_pin + own].end_hold;
    for (var index = pins[body.first_pin + own].first_hold; index < end; index++) {
        let hold = holds[body.first_hold + index];
        let apart = heading(particles[body.first_particle + hold.pin]) - start - pull;
        let is_link = hold.compliance != 0.0;
        let reach = select(hold.length * body.reach, hold.length, is_link);
        // A tether would carry load past links that should tear.
        if is_link || (body.tear_pull == 0.0 && dot(apart, apart) > reach * reach) {
            let correction = excess(apart, reach, hold.compliance);
            pull += correction;
            if (body.flags & PINNED_TO_PROXY) != 0u {
                let mass = 1.0 / inverse_mass;
                push_anchor(hold.pin, correction * (-body.rate * mass), mass);
            }
        }
    }
    return pull;
}

@compute @workgroup_size(THREADS)
fn solve(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    if current_round.index >= bodies[job.body].substeps { return; }
    body = bodies[job.body];
    let part = patch_of(job);

    // Each link is fetched a colour ahead, since waiting for memory is most of the time here.
    var next = fetch_link(part, 0u, lane);
    for (var slot = lane; slot < part.slot_count; slot += THREADS) {
        let particle = particles[body.first_particle + patch_words[part.first_member + slot]];
        slots[slot] = vec4f(heading(particle), particle.inverse_mass);
    }
    workgroupBarrier();
    for (var colour = 0u; colour < part.colours; colour++) {
        let link = next;
        next = fetch_link(part, colour + 1u, lane);
        if link.ends != 0u {
            solve_link(link);
        }
        workgroupBarrier();
    }
    for (var slot = lane; slot < part.owned; slot += THREADS) {
        let own = patch_words[part.first_member + slot];
        let index = body.first_particle + own;
        var me = particles[index];
        if me.inverse_mass != 0.0 {
            let pull = pull_of_pins(own, slots[slot].xyz, me.inverse_mass);
            if any(pull != vec3f(0.0)) {
                exposures[index].pin_impulse -= pull * (body.rate / me.inverse_mass);
            }
            me.velocity += (slots[slot].xyz - heading(me) + pull) * body.rate;
        }
        solved[index] = me;
    }
}
