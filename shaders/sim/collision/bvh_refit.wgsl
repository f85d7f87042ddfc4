// BVH refit: recomputes each node's bounds and normal cone around the predicted paths of its faces. The BVH's structure
// never changes. One thread writes one node, with a barrier between levels.
#import "normal_cones.wgsl"
#import "primitives.wgsl"

// A workgroup refits this many leaves, and the three levels above them.
const LEAVES = 64u;
const LOWER_LEVELS = 3u;

fn leaf_bounds(leaf: u32) -> BvhNode {
    var bounds = BvhNode(vec3f(1e30), 0u, vec3f(-1e30), 0u);
    var min_normal = vec3f(1.0);
    var max_normal = vec3f(-1.0);
    for (var face = 0u; face < 4u; face++) {
        let corners = body.ranges.first_particle
            + faces[body.ranges.first_face + min(4u * leaf + face, body.ranges.face_count - 1u)].xyz;
        bounds = merge_nodes(bounds, swept_bounds(corners.x, body.velocity));
        bounds = merge_nodes(
            bounds,
            merge_nodes(swept_bounds(corners.y, body.velocity), swept_bounds(corners.z, body.velocity)),
        );
        bounds.sample_particle = corners.x - body.ranges.first_particle;
        let positions = positions_of(corners);
        let normal = normalize(cross(positions[1] - positions[0], positions[2] - positions[0]));
        min_normal = min(min_normal, normal);
        max_normal = max(max_normal, normal);
    }
    bounds.normal_cone = select(0u, normal_cone_of(min_normal, max_normal), body.grid.columns > 0u);
    return bounds;
}

// Refits one node of the level above `level`. `first` is where `level` starts.
fn refit_branch(level: u32, first: u32, node: u32) {
    let count = nodes_in_level(body.ranges.face_count, level);
    if count == 1u || 4u * node >= count { return; }
    var bounds = bvh_nodes[first + 4u * node];
    for (var child = 1u; child < 4u; child++) {
        bounds = merge_nodes(bounds, bvh_nodes[first + min(4u * node + child, count - 1u)]);
    }
    bvh_nodes[first + count + node] = bounds;
}

// Here a job's `first` is a leaf.
@compute @workgroup_size(LEAVES)
fn refit_leaves(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let is_due = is_query_substep();
    let leaf = job.first + lane;
    if is_due && 4u * leaf < body.ranges.face_count {
        bvh_nodes[body.ranges.first_bvh_node + leaf] = leaf_bounds(leaf);
    }
    var first = body.ranges.first_bvh_node;
    for (var level = 0u; level < LOWER_LEVELS; level++) {
        storageBarrier();
        if is_due && lane < (LEAVES >> (2u * level + 2u)) {
            refit_branch(level, first, (job.first >> (2u * level + 2u)) + lane);
        }
        first += nodes_in_level(body.ranges.face_count, level);
    }
}

// One workgroup refits the upper levels of one body's BVH.
@compute @workgroup_size(WORKGROUP_SIZE)
fn refit_branches(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    let face_count = max(bodies[job.body].ranges.face_count, 1u);
    body = bodies[job.body];
    var first = body.ranges.first_bvh_node;
    for (var level = 0u; nodes_in_level(face_count, level) > 1u; level++) {
        if level >= LOWER_LEVELS && is_query_substep() {
            for (var node = lane; node < nodes_in_level(face_count, level + 1u); node += WORKGROUP_SIZE) {
                refit_branch(level, first, node);
            }
        }
        first += nodes_in_level(face_count, level);
        storageBarrier();
    }
}
