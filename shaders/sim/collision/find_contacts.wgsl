// The narrow phase: finds each candidate's closest points, and lists it if it could come too close in a substep.
// One thread takes one candidate, and only appends.
#import "closest_point.wgsl"
#import "lists.wgsl"

// The fraction of an overlap that impulses remove in a substep, and the greatest speed that they give, in m/s, beyond
// the speed that the contact already has. So what starts overlapped is not thrown.
const SPRING_FRACTION = 0.5;
const MAX_SPRING_SPEED = 0.5;
// Fractions of the separation. Truncation keeps the first; under the second a contact counts as pressed.
const MIN_GAP = 0.1;
const PRESSED_GAP = 0.5;
// The fraction that impulses keep at the border of a face or the end of an edge. Keeping all of it there would make
// every edge of a flat sheet a ridge.
const BORDER_GAP = 0.7;
// Of the size of the coordinates. Anything closer has no sides that rounding could tell apart.
const ROUNDING = 1e-6;
// Two parts of one body that rest closer than this many margins are a sliver's sides, or the lips of a cut.
const SLIVER_MARGINS = 1.5;

// The distance between the same two points in the rest pose.
fn rest_distance(body_index: u32, indices: vec4u, weights: vec4f) -> f32 {
    let ranges = &bodies[body_index].ranges;
    let at = indices - ranges.first_particle + ranges.first_rest;
    let offset = mat4x3f(
        rest_states[at.x].position,
        rest_states[at.y].position,
        rest_states[at.z].position,
        rest_states[at.w].position,
    ) * weights;
    return dot(offset, offset) * inverseSqrt(max(dot(offset, offset), 1e-20));
}

fn consider(candidate: Candidate) {
    let indices = vec4u(candidate.indices[0], candidate.indices[1], candidate.indices[2], candidate.indices[3]);
    let flags = candidate.pair_flags;
    let pair = &pairs[flags >> PAIR_SHIFT];
    let first = &bodies[pair.bodies.x];
    let is_first = is_of_first_side(flags);
    // In the frame of the pair's first body.
    let offsets = select(vec4f(0.0), vec4f(1.0), is_first == vec4((flags & IS_SWAPPED) != 0u));
    let frame = frame_velocity_of(pair.bodies.x);
    let points = array(solved_at(indices.x), solved_at(indices.y), solved_at(indices.z), solved_at(indices.w));
    let positions = mat4x3f(
        points[0].position + pair.origin_offset * offsets.x,
        points[1].position + pair.origin_offset * offsets.y,
        points[2].position + pair.origin_offset * offsets.z,
        points[3].position + pair.origin_offset * offsets.w,
    );
    let travels = first.dt
        * mat4x3f(points[0].velocity - frame, points[1].velocity - frame, points[2].velocity - frame, points[3].velocity - frame);
    let both_margins = max_by_side(vec4f(points[0].margin, points[1].margin, points[2].margin, points[3].margin), is_first);
    let margins = both_margins.x + both_margins.y;
    var closest: ClosestPoints;
    if is_first.y {
        closest = closest_edge_and_edge(positions);
    } else {
        closest = closest_point_and_triangle(positions);
    }

    let outward = select(vec4f(-1.0), vec4f(1.0), is_first);
    let base = mat4x3f(positions[3], positions[3], positions[3], positions[3]);
    let heights = (closest.normal * (positions - base)) * outward;
    let lowest = -max_by_side(-heights, is_first);
    let slacks = heights - select(vec4f(lowest.y), vec4f(lowest.x), is_first);
    let gap = lowest.x + lowest.y;
    let approaches = -(closest.normal * travels) * outward;
    let sweeps = max_by_side(approaches - slacks, is_first);
    let sweep = max(sweeps.x, 0.0) + max(sweeps.y, 0.0);
    if gap - sweep > margins + pair.reach + MIN_GAP * pair.separation { return; }

    let size = abs(positions[3]);
    let rounding = ROUNDING * max(max(size.x, size.y), max(size.z, pair.separation));
    if closest.distance < rounding { return; }
    var separation = pair.separation;
    if pair.bodies.x == pair.bodies.y {
        // Near a fold, layers can be no further apart than the fabric between them allows.
        let at_rest = rest_distance(pair.bodies.x, indices, closest.weights);
        separation = select(min(separation, 0.5 * at_rest), 0.0, (flags & IS_PASSABLE) != 0u);
        // A separating plane stands still, and would hold back two such parts that move together.
        let is_sliver = at_rest < SLIVER_MARGINS * first.collision.margin;
        if is_sliver && sweeps.x + sweeps.y < 0.5 * gap { return; }
    }
    let room = max(gap - max(MIN_GAP * separation, 8.0 * rounding), 0.0);
    let clearance = closest.distance - select(BORDER_GAP, 1.0, closest.is_interior) * separation;
    // The strain limit's displacement takes no time, so it is only blocked.
    let speed = length(travels * abs(closest.weights)) * (0.5 * first.inv_dt);
    let max_push = select(MAX_SPRING_SPEED + speed, 0.0, current_substep.index == STRAIN_LIMIT_STEP);
    let min_speed = min(-select(1.0, SPRING_FRACTION, clearance < 0.0) * clearance * first.inv_dt, max_push);
    // Truncation can lock a knot of contacts that have no room, whatever their velocities. A push frees them.
    let push = max(PRESSED_GAP * separation - closest.distance, 0.0);
    let push_room = 0.5 * max(gap - 8.0 * rounding, 0.0);
    let is_closing = push > 0.0 || dot(closest.normal * travels, closest.weights) < min_speed * first.dt;
    if !is_closing && sweep + margins <= room { return; }
    let all_flags = flags | select(0u, IS_CLOSING, is_closing);
    add_contact(
        Contact(indices, closest.weights, slacks, closest.normal, room, min_speed, push, push_room, all_flags),
        select(0u, IS_PRESSED, sweep > room || push > 0.0),
    );
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn find_contacts(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let count = min(atomicLoad(&list_counts.lengths[CANDIDATES]), arrayLength(&candidates));
    for (var item = thread.x; item < count; item += groups.x * WORKGROUP_SIZE) {
        consider(candidates[item]);
    }
}
