// BVH query: lists the faces or edges that each primitive may touch before the next query. One thread owns one list,
// and traverses each BVH in a fixed order.
//
// There are three tests, the cheapest first: node bounds, face bounds, then closest points. The loops are arranged so
// that threads in lockstep all finish one test before any begins the next.
#import "../grid.wgsl"
#import "../neighbours.wgsl"
#import "candidates.wgsl"
#import "normal_cones.wgsl"

// Nodes up to this level are small enough for one sample particle to show whether they adjoin the primitive.
const MAX_CULLED_LEVEL = 2u;

// The state of a traversal, which visits four sibling nodes at a time.
struct QueryCursor {
    faces: u32,
    level: u32,
    // Where the level starts in `bvh_nodes`, and the index of the first sibling within it.
    first: u32,
    node: u32,
    // A 64-bit stack with a bit for each node yet to be opened. The lowest four bits are the current siblings'.
    pending: vec2u,
}

fn particle_normal_cone(local_index: u32) -> u32 {
    let around = body.ranges.first_particle + local_index + grid_neighbour_offsets(local_index);
    let along_u = solved_at(around.y).position - solved_at(around.x).position;
    let normal = normalize(cross(along_u, solved_at(around.z).position - solved_at(around.w).position));
    return normal_cone_of(normal, normal);
}

// A bit for each of the four siblings that overlaps `query`, unless normal cones show that it is smooth fabric
// adjoining the primitive.
fn overlapping_children(cursor: QueryCursor, query: BvhNode) -> u32 {
    let last = nodes_in_level(cursor.faces, cursor.level) - 1u;
    var wanted = 0u;
    var same_cone = 0u;
    for (var k = 0u; k < 4u; k++) {
        let bounds = bvh_nodes[cursor.first + min(cursor.node + k, last)];
        wanted |= u32(all((bounds.min <= query.max) & (bounds.max >= query.min)) & (cursor.node + k <= last)) << k;
        same_cone |= u32((bounds.normal_cone & query.normal_cone) != 0u) << k;
    }
    let may_be_culled = select(0u, wanted & same_cone, cursor.level <= MAX_CULLED_LEVEL);
    for (var remaining = may_be_culled; remaining != 0u; remaining &= remaining - 1u) {
        let k = firstTrailingBit(remaining);
        wanted ^= u32(is_unfolded(bvh_nodes[cursor.first + cursor.node + k].sample_particle)) << k;
    }
    return wanted;
}

// Advances to the next leaves that must be opened. If there are none, `pending` is zero.
fn descend(before: QueryCursor, query: BvhNode) -> QueryCursor {
    var cursor = before;
    while (cursor.pending.x | cursor.pending.y) != 0u {
        while (cursor.pending.x & 15u) == 0u {
            cursor.pending = vec2u((cursor.pending.x >> 4u) | (cursor.pending.y << 28u), cursor.pending.y >> 4u);
            cursor.first += nodes_in_level(cursor.faces, cursor.level);
            cursor.level++;
            cursor.node = (cursor.node >> 2u) & ~3u;
        }
        if cursor.level == 0u { break; }
        cursor.node = 4u * (cursor.node + firstTrailingBit(cursor.pending.x));
        cursor.level--;
        cursor.first -= nodes_in_level(cursor.faces, cursor.level);
        let remaining = cursor.pending.x & (cursor.pending.x - 1u);
        cursor.pending = vec2u(
            (remaining << 4u) | overlapping_children(cursor, query),
            (cursor.pending.y << 4u) | (remaining >> 28u),
        );
    }
    return cursor;
}

// Whether a face's bounds come within `margin` of the primitive's before the next query.
fn may_come_near(corners: vec3u, margin: f32) -> bool {
    let positions = positions_of(corners);
    let travel = (solved_at(corners.x).velocity - primitive.velocity) * query_seconds();
    let lower = min(min(positions[0], positions[1]), positions[2]) + min(travel, vec3f(0.0));
    let upper = max(max(positions[0], positions[1]), positions[2]) + max(travel, vec3f(0.0));
    let outside =
        max(max(lower - max(primitive.start, primitive.end), min(primitive.start, primitive.end) - upper), vec3f(0.0));
    return dot(outside, outside) <= margin * margin;
}

// A bit for each of the sixteen faces of these leaves that needs the closest-point test.
fn faces_to_consider(cursor: QueryCursor, pair: CollisionPair, margin: f32) -> u32 {
    let first = 4u * cursor.node;
    var wanted = 0u;
    for (var leaves = cursor.pending.x & 15u; leaves != 0u; leaves &= leaves - 1u) {
        let leaf = 4u * firstTrailingBit(leaves);
        for (var k = 0u; k < 4u; k++) {
            let corners = faces[pair.first_face + min(first + leaf + k, cursor.faces - 1u)].xyz;
            let is_near = may_come_near(pair.first_particle + corners, margin);
            wanted |= u32(is_near & (first + leaf + k < cursor.faces)) << (leaf + k);
        }
    }
    let is_own_particle = pair.first_particle == body.ranges.first_particle && primitive.ends.x == primitive.ends.y;
    for (var remaining = select(0u, wanted, is_own_particle); remaining != 0u; remaining &= remaining - 1u) {
        let face = firstTrailingBit(remaining);
        let corners = faces[pair.first_face + first + face].xyz;
        let is_adjacent = any(corners == primitive.ends.xxx)
            || (is_unfolded(corners.x) && (is_unfolded(corners.y) & is_unfolded(corners.z)));
        wanted ^= u32(is_adjacent) << face;
    }
    return wanted;
}

fn query_pair(pair_index: u32) {
    let pair = pairs[body.collision.first_pair + pair_index];
    let other = &bodies[pair.body];
    let is_edge = primitive.ends.x != primitive.ends.y;
    if is_edge && other.ranges.edge_count == 0u { return; }
    let ends = body.ranges.first_particle + primitive.ends;
    primitive.start = solved_at(ends.x).position - pair.origin_offset;
    primitive.end = solved_at(ends.y).position - pair.origin_offset;
    var path = merge_nodes(swept_bounds(ends.x, other.velocity), swept_bounds(ends.y, other.velocity));
    path = BvhNode(path.min - pair.origin_offset, 0u, path.max - pair.origin_offset, 0u);
    // Only in an intact grid is fabric that is near at rest sure to be connected.
    if pair.first_particle == body.ranges.first_particle && body.grid.columns > 0u {
        path.normal_cone = particle_normal_cone(primitive.ends.x);
        if is_edge { path.normal_cone &= particle_normal_cone(primitive.ends.y); }
    }

    let is_soft_body = other.ranges.cell_count > 0u;
    exit_face = NO_INDEX;
    exit_distance_squared = 1e30;
    let root = traversal_from_root(other.ranges.face_count);
    var cursor =
        QueryCursor(root.triangles, root.root_level, other.ranges.first_bvh_node + root.first, 0u, vec2u(1u, 0u));
    loop {
        // A full list accepts only something nearer. But a particle inside a soft body needs its exit face, however
        // far.
        let margin = clamp(select(gaps[1].w, 1e30, is_soft_body), 0.0, pair.separation + body.collision.query_margin);
        cursor = descend(cursor, BvhNode(path.min - margin, path.normal_cone, path.max + margin, 0u));
        if cursor.pending.x == 0u { break; }
        let near_faces = faces_to_consider(cursor, pair, select(margin, 1e9, is_soft_body));
        for (var remaining = near_faces; remaining != 0u; remaining &= remaining - 1u) {
            let index = 4u * cursor.node + firstTrailingBit(remaining);
            let face = faces[pair.first_face + index];
            for (var edges = select(1u, face.w, is_edge); edges != 0u; edges &= edges - 1u) {
                let edge_index = firstTrailingBit(edges);
                let corners = select(face.xyz, face_edge(face, edge_index).xyx, is_edge);
                consider_candidate(
                    corners,
                    select(index, 4u * index + edge_index, is_edge) | (pair_index << PAIR_SHIFT),
                    pair,
                    is_soft_body,
                );
            }
        }
        cursor.pending.x &= ~15u;
    }
    if exit_face != NO_INDEX { insert_candidate(exit_face, -1e30); }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn query_bvh(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let local_index = job.first + lane;
    if local_index >= body.ranges.particle_count + body.ranges.edge_count || !is_query_substep() { return; }
    primitive.ends = primitive_ends(local_index);
    let rest = rest_states[body.ranges.first_rest + primitive.ends.x];
    primitive.rest_position = rest.position;
    primitive.velocity = solved_at(body.ranges.first_particle + primitive.ends.x).velocity;

    gaps = array(vec4f(1e30), vec4f(1e30));
    found = array(vec4u(NO_INDEX), vec4u(NO_INDEX));
    if is_on_surface(rest) {
        for (var pair_index = 0u; pair_index < body.collision.pair_count; pair_index++) {
            query_pair(pair_index);
        }
    }
    candidates[body.ranges.first_primitive + local_index] = found;
}
