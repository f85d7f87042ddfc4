// Solves the ties by coloured Gauss-Seidel. A workgroup owns all those of bodies that are tied together, one thread owns
// one tie, and no two ties of a colour share a particle.
#import "rings.wgsl"
#import "rope_ends.wgsl"
#import "stitches.wgsl"

const LANES = 64u;

// Three words for each workgroup: one of its bodies, and its range of colours. A colour is two words, which are a range
// of words that each name a tie.
@group(0) @binding(39) var<storage> tie_schedule: array<u32>;

@compute @workgroup_size(LANES)
fn solve_ties(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    // The first group's colours start where the groups end.
    let header = 3u * job_index(group);
    if header >= tie_schedule[1] { return; }
    let substeps = bodies[tie_schedule[header]].substeps;
    if substeps == 0u || (current_substep.index >= substeps && current_substep.index != STRAIN_LIMIT_STEP) { return; }
    if !takes_part(bodies[tie_schedule[header]].flags) { return; }
    let dt = bodies[tie_schedule[header]].dt;
    for (var colour = tie_schedule[header + 1u]; colour < tie_schedule[header + 2u]; colour += 2u) {
        for (var word = tie_schedule[colour] + lane; word < tie_schedule[colour + 1u]; word += LANES) {
            let tie = tie_schedule[word];
            switch ties[tie].kind {
                case STITCH: { solve_stitch(tie, dt); }
                case ROPE_END: { solve_rope_end(tie, dt); }
                case RING: { solve_ring(tie, dt); }
                default: { solve_rail(tie, dt); }
            }
        }
        storageBarrier();
    }
}

// One thread owns one tie, and only reads the particles.
@compute @workgroup_size(WORKGROUP_SIZE)
fn measure_ties(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tie = job_index(group) * WORKGROUP_SIZE + lane;
    if tie >= arrayLength(&ties) || ties[tie].kind == RAIL { return; }
    var sum = vec3f(0.0);
    for (var k = 0u; k < ties[tie].term_count; k++) {
        let term = tie_terms[ties[tie].first_term + k];
        sum += particle_at(particle_of_term(term)).position * term.weight;
    }
    ties[tie].measured = sum;
}
