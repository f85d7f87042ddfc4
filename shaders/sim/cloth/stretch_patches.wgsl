// One Gauss-Seidel sweep of the XPBD distance constraints, then the constraints to pins. It handles the cloth that
// `stretch_lines.wgsl` does not: meshes, and grids that are cut, tearable or very large.
//
// A workgroup solves one patch in workgroup memory. The patch's halo has every particle that can affect its own within
// the sweep, so the result equals a sweep over the whole cloth. Only owned particles are written, to `solved`.
#import "../attachments/long_range.wgsl"
#import "patches.wgsl"

fn solve_constraint(constraint: DistanceConstraint) {
    let first = slots[constraint.ends & 0xffffu];
    let second = slots[constraint.ends >> 16u];
    if first.w == 0.0 || second.w == 0.0 { return; }
    let correction = distance_correction(second.xyz - first.xyz, constraint.length, constraint.compliance);
    let first_part = correction * constraint.weight;
    slots[constraint.ends & 0xffffu] = vec4f(first.xyz + first_part, first.w);
    slots[constraint.ends >> 16u] = vec4f(second.xyz - (correction - first_part), second.w);
}

// Its `ends` are zero if this lane has no constraint of this colour.
fn fetch_constraint(header: Patch, colour: u32, lane: u32) -> DistanceConstraint {
    if colour < header.colours {
        let constraint = patch_words[header.first_colour + colour] + lane;
        if constraint < patch_words[header.first_colour + colour + 1u] {
            return patch_constraints[body.ranges.first_patch_constraint + constraint];
        }
    }
    return DistanceConstraint();
}

@compute @workgroup_size(THREADS)
fn solve_patches(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    if current_substep.index >= bodies[job.body].substeps || bodies[job.body].stretch.line_iterations != 0u { return; }
    body = bodies[job.body];
    let header = patch_of(job);

    // Constraints are prefetched one colour ahead, since memory latency dominates here.
    var next = fetch_constraint(header, 0u, lane);
    for (var slot = lane; slot < header.slot_count; slot += THREADS) {
        let particle = particle_at(body.ranges.first_particle + patch_particle(header, slot));
        slots[slot] = vec4f(predicted_position(particle), particle.inverse_mass);
    }
    workgroupBarrier();
    for (var colour = 0u; colour < header.colours; colour++) {
        let constraint = next;
        next = fetch_constraint(header, colour + 1u, lane);
        if constraint.ends != 0u {
            solve_constraint(constraint);
        }
        workgroupBarrier();
    }
    for (var slot = lane; slot < header.owned; slot += THREADS) {
        let local_index = patch_particle(header, slot);
        let index = body.ranges.first_particle + local_index;
        var particle = particle_at(index);
        if particle.inverse_mass != 0.0 {
            let pull = solve_pin_constraints(local_index, slots[slot].xyz, particle.inverse_mass);
            particle.velocity += (slots[slot].xyz - predicted_position(particle) + pull) * body.inv_dt;
        }
        solved[index] = pack_particle(particle);
    }
}
