// BVH refit: recomputes the bounds of each face and node for one substep. The BVH's structure never changes.
// One thread writes one node, with a barrier between levels.
#import "bvh.wgsl"
#import "lists.wgsl"
#import "normal_cones.wgsl"

// A workgroup refits this many leaves, and the three levels above them.
const LEAVES = 64u;
const LOWER_LEVELS = 3u;
const EMPTY = Bounds(vec3f(1e30), vec3f(-1e30));

// A face's normal, or zero if it might turn far from that in the substep. Any corner may be stopped on its path, or stray
// by its margin, so the face must be higher than those. A zero points along no direction, and empties its leaf's cone.
fn steady_normal(ends: mat3x3f, travels: mat3x3f, margin: f32) -> vec3f {
    let sides = mat3x3f(ends[1] - ends[0], ends[2] - ends[1], ends[0] - ends[2]);
    let area = cross(sides[0], sides[1]);
    let min_height_squared = max(4.0 * longest_squared(travels), 6.25 * margin * margin);
    return select(vec3f(0.0), normalize(area), dot(area, area) > min_height_squared * longest_squared(sides));
}

fn longest_squared(sides: mat3x3f) -> f32 {
    return max(dot(sides[0], sides[0]), max(dot(sides[1], sides[1]), dot(sides[2], sides[2])));
}

fn refit_leaf(number: u32, frame_velocity: vec3f) -> BvhNode {
    let leaf = &leaves[body.ranges.first_leaf + number];
    let diameter = body.ranges.first_particle + leaf.diameter;
    let middle = solved_at(diameter.x);
    let center =
        0.5 * (middle.position + solved[diameter.y].position_mass.xyz + (middle.velocity - frame_velocity) * body.dt);
    var all_bounds = EMPTY;
    var normals = Bounds(vec3f(1.0), vec3f(-1.0));
    // The largest squared distance from the centre, and the largest margin.
    var largest = vec2f(0.0);
    for (var slot = 0u; slot < FACES_PER_LEAF; slot++) {
        let face = leaf.faces[slot];
        var bounds = EMPTY;
        var ends: mat3x3f;
        var travels: mat3x3f;
        for (var k = 0; k < 3; k++) {
            let particle = solved_at(body.ranges.first_particle + face[k]);
            let travel = (particle.velocity - frame_velocity) * body.dt;
            let end = particle.position + travel;
            bounds.min = min(bounds.min, min(particle.position, end) - particle.margin);
            bounds.max = max(bounds.max, max(particle.position, end) + particle.margin);
            let arms = mat2x3f(particle.position - center, end - center);
            largest = max(largest, vec2f(max(dot(arms[0], arms[0]), dot(arms[1], arms[1])), particle.margin));
            travels = mat3x3f(travels[1], travels[2], travel);
            ends = mat3x3f(ends[1], ends[2], end);
        }
        let normal = steady_normal(ends, travels, largest.y);
        normals = Bounds(min(normals.min, normal), max(normals.max, normal));
        all_bounds = Bounds(min(all_bounds.min, bounds.min), max(all_bounds.max, bounds.max));
        if (face.w & ABSENT) != 0u { bounds = EMPTY; }
        face_bounds[FACES_PER_LEAF * (body.ranges.first_bounded_leaf + number) + slot] = bounds;
    }
    let radius = largest.x * inverseSqrt(max(largest.x, 1e-20)) + largest.y;
    return BvhNode(all_bounds.min, normal_cone_of(normals.min, normals.max), all_bounds.max, vec4f(center, radius));
}

// Refits one node of the level above `level`. `first` is where `level` starts.
fn refit_branch(level: u32, first: u32, node: u32) {
    let count = nodes_in_level(body.ranges.leaf_count, level);
    if count == 1u || 4u * node >= count { return; }
    var bounds = EMPTY;
    for (var child = 0u; child < 4u; child++) {
        let below = &bvh_nodes[first + min(4u * node + child, count - 1u)];
        bounds = Bounds(min(bounds.min, below.min), max(bounds.max, below.max));
    }
    bvh_nodes[first + count + node].min = bounds.min;
    bvh_nodes[first + count + node].max = bounds.max;
}

// Here a job's `first` is a leaf. The first threads also empty the lists, which no other touches in this pass.
@compute @workgroup_size(LEAVES)
fn refit_leaves(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    if job_index(group) == 0u && lane < 3u {
        list_counts.peaks[lane] = max(list_counts.peaks[lane], atomicExchange(&list_counts.lengths[lane], 0u));
    }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let is_due = is_paired_and_solving();
    let leaf = job.first + lane;
    if is_due && leaf < body.ranges.leaf_count {
        bvh_nodes[body.ranges.first_bvh_node + leaf] = refit_leaf(leaf, frame_velocity_of(job.body));
    }
    var first = body.ranges.first_bvh_node;
    for (var level = 0u; level < LOWER_LEVELS; level++) {
        storageBarrier();
        if is_due && lane < (LEAVES >> (2u * level + 2u)) {
            refit_branch(level, first, (job.first >> (2u * level + 2u)) + lane);
        }
        first += nodes_in_level(body.ranges.leaf_count, level);
    }
}

// One workgroup refits the upper levels of one body's BVH. No query reads the root.
@compute @workgroup_size(LEAVES)
fn refit_branches(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    let leaf_count = bodies[job.body].ranges.leaf_count;
    body = bodies[job.body];
    var first = body.ranges.first_bvh_node;
    for (var level = 0u; nodes_in_level(leaf_count, level) > 4u; level++) {
        if level >= LOWER_LEVELS {
            for (var node = lane; node < nodes_in_level(leaf_count, level + 1u) && is_paired_and_solving(); node += LEAVES) {
                refit_branch(level, first, node);
            }
            storageBarrier();
        }
        first += nodes_in_level(leaf_count, level);
    }
}
