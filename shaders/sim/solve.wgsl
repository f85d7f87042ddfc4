// One Gauss-Seidel sweep of the structural links (XPBD, Macklin et al. 2016), then the links and tethers to pins.
// It serves the cloths that `yarns.wgsl` does not: meshes, and those that can tear.
//
// A workgroup solves one patch in workgroup memory. The patch holds copies of all the particles that can reach its
// own within the sweep, so the result is that of a sweep over the whole cloth. Only its own are written, to `solved`.
#import "holds.wgsl"
#import "patches.wgsl"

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

@compute @workgroup_size(THREADS)
fn solve(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    if current_round.index >= bodies[job.body].substeps || bodies[job.body].tension_rounds != 0u { return; }
    body = bodies[job.body];
    let part = patch_of(job);

    // Each link is fetched a colour ahead, since waiting for memory is most of the time here.
    var next = fetch_link(part, 0u, lane);
    for (var slot = lane; slot < part.slot_count; slot += THREADS) {
        let particle = particle_at(body.first_particle + member(part, slot));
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
        let own = member(part, slot);
        let index = body.first_particle + own;
        var me = particle_at(index);
        if me.inverse_mass != 0.0 {
            let pull = pull_of_pins(own, slots[slot].xyz, me.inverse_mass);
            me.velocity += (slots[slot].xyz - heading(me) + pull) * body.rate;
        }
        solved[index] = packed(me);
    }
}
