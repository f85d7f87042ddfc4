// Fits each body's tree of boxes around the paths of its faces. The tree's shape never changes.
// One thread writes one box, and a barrier stands between levels.
#import "faces.wgsl"
#import "facing.wgsl"

// A workgroup fits this many leaves, and the three levels above them.
const LEAVES = 64u;
const LOWER_LEVELS = 3u;

fn leaf_bounds(leaf: u32) -> Bounds {
    var bounds = Bounds(vec3f(1e30), 0u, vec3f(-1e30), 0u);
    var least_normal = vec3f(1.0);
    var most_normal = vec3f(-1.0);
    for (var face = 0u; face < 4u; face++) {
        let corners = body.first_particle + faces[body.first_face + min(4u * leaf + face, body.face_count - 1u)].xyz;
        bounds = around_both(bounds, path_of(corners.x, body.drift));
        bounds = around_both(bounds, around_both(path_of(corners.y, body.drift), path_of(corners.z, body.drift)));
        bounds.landmark = corners.x - body.first_particle;
        let at = positions_of(corners);
        let normal = normalize(cross(at[1] - at[0], at[2] - at[0]));
        least_normal = min(least_normal, normal);
        most_normal = max(most_normal, normal);
    }
    bounds.ways = select(0u, ways_faced(least_normal, most_normal), body.columns > 0u);
    return bounds;
}

// Fits one box of the level above `level`, which starts at `first`.
fn fit_branch(level: u32, first: u32, node: u32) {
    let count = boxes_in_level(body.face_count, level);
    if count == 1u || 4u * node >= count { return; }
    var bounds = boxes[first + 4u * node];
    for (var child = 1u; child < 4u; child++) {
        bounds = around_both(bounds, boxes[first + min(4u * node + child, count - 1u)]);
    }
    boxes[first + count + node] = bounds;
}

// Here a job's `first` is a leaf.
@compute @workgroup_size(LEAVES)
fn fit_leaves(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let is_due = is_searching();
    let leaf = job.first + lane;
    if is_due && 4u * leaf < body.face_count {
        boxes[body.first_box + leaf] = leaf_bounds(leaf);
    }
    var first = body.first_box;
    for (var level = 0u; level < LOWER_LEVELS; level++) {
        storageBarrier();
        if is_due && lane < (LEAVES >> (2u * level + 2u)) {
            fit_branch(level, first, (job.first >> (2u * level + 2u)) + lane);
        }
        first += boxes_in_level(body.face_count, level);
    }
}

// One workgroup fits the rest of one body's tree.
@compute @workgroup_size(BLOCK)
fn fit_branches(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    let face_count = max(bodies[job.body].face_count, 1u);
    body = bodies[job.body];
    var first = body.first_box;
    for (var level = 0u; boxes_in_level(face_count, level) > 1u; level++) {
        if level >= LOWER_LEVELS && is_searching() {
            for (var node = lane; node < boxes_in_level(face_count, level + 1u); node += BLOCK) {
                fit_branch(level, first, node);
            }
        }
        first += boxes_in_level(face_count, level);
        storageBarrier();
    }
}
