// BVH query: lists the pairs of leaves that may touch in a substep. One thread takes one leaf, and only appends.
#import "bvh.wgsl"
#import "lists.wgsl"

// Leaves whose squared distance is at least this fraction of that at rest have not slid over each other.
const UNFOLDED_RATIO_SQUARED = 0.5625;

// The state of a traversal, which visits four sibling nodes at a time.
struct QueryCursor {
    leaf_count: u32,
    level: u32,
    // Where the level starts in `bvh_nodes`, and the index of the first sibling within it.
    first: u32,
    node: u32,
    // A 64-bit stack with a bit for each node yet to be opened. The lowest four bits are the current siblings'.
    pending: vec2u,
}

// Several threads may share one leaf's query. Each opens those of the lowest branches whose index, under `mask`, is `number`.
struct Share {
    number: u32,
    mask: u32,
}

var<private> share: Share;

fn is_in_share(level: u32, node: u32) -> bool {
    return (level == 0u) | (((node ^ ((4u * share.number) >> (2u * level))) & ((4u * share.mask) >> (2u * level))) == 0u);
}

// A bit for each of the four siblings that overlaps `query`, and has a leaf from `first_leaf` on.
fn overlapping_children(cursor: QueryCursor, query: Bounds, first_leaf: u32) -> u32 {
    let last = nodes_in_level(cursor.leaf_count, cursor.level) - 1u;
    var wanted = 0u;
    for (var k = 0u; k < 4u; k++) {
        let node = &bvh_nodes[cursor.first + min(cursor.node + k, last)];
        let is_eligible = (cursor.node + k <= last) & (cursor.node + k >= first_leaf >> (2u * cursor.level))
            & is_in_share(cursor.level, cursor.node + k);
        wanted |= u32(do_overlap(query, Bounds(node.min, node.max)) & is_eligible) << k;
    }
    return wanted;
}

// Advances to the next leaves that overlap. If there are none, `pending` is zero.
fn descend(before: QueryCursor, query: Bounds, first_leaf: u32) -> QueryCursor {
    var cursor = before;
    while (cursor.pending.x | cursor.pending.y) != 0u {
        while (cursor.pending.x & 15u) == 0u {
            cursor.pending = vec2u((cursor.pending.x >> 4u) | (cursor.pending.y << 28u), cursor.pending.y >> 4u);
            cursor.first += nodes_in_level(cursor.leaf_count, cursor.level);
            cursor.level++;
            cursor.node = (cursor.node >> 2u) & ~3u;
        }
        if cursor.level == 0u { break; }
        cursor.node = 4u * (cursor.node + firstTrailingBit(cursor.pending.x));
        cursor.level--;
        cursor.first -= nodes_in_level(cursor.leaf_count, cursor.level);
        let remaining = cursor.pending.x & (cursor.pending.x - 1u);
        cursor.pending = vec2u(
            (remaining << 4u) | overlapping_children(cursor, query, first_leaf),
            (cursor.pending.y << 4u) | (remaining >> 28u),
        );
    }
    return cursor;
}

fn common_cone(numbers: vec4u) -> u32 {
    let at = body.ranges.first_bvh_node + numbers;
    return bvh_nodes[at.x].normal_cone & bvh_nodes[at.y].normal_cone & bvh_nodes[at.z].normal_cone & bvh_nodes[at.w].normal_cone;
}

fn query_pair(index: u32, leaf: u32) {
    let pair = &pairs[index];
    let other = &bodies[pair.bodies.y].ranges;
    let is_self = pair.bodies.x == pair.bodies.y;
    let own = bvh_nodes[body.ranges.first_bvh_node + leaf];
    let query = Bounds(own.min - pair.origin_offset - pair.reach, own.max - pair.origin_offset + pair.reach);
    let root = traversal_from_root(other.leaf_count);
    if root.root_level < 2u && share.number > 0u { return; }

    let sphere = own.sphere + vec4f(-pair.origin_offset, pair.reach);
    let adjoining = leaves[body.ranges.first_leaf + leaf].neighbours;
    let rest_center = leaves[body.ranges.first_leaf + leaf].rest_center;
    // Two leaves can lie on each other, facing the same way, if the fabric beside them is pleated.
    var cone = 0u;
    if is_self && own.normal_cone != 0u {
        let ring = leaves[body.ranges.first_leaf + leaf].ring;
        cone = common_cone(ring[0]) & common_cone(ring[1]) & common_cone(ring[2]);
    }
    var cursor = QueryCursor(root.leaf_count, root.root_level, other.first_bvh_node + root.first, 0u, vec2u(1u, 0u));
    loop {
        cursor = descend(cursor, query, select(0u, leaf, is_self));
        if cursor.pending.x == 0u { break; }
        var wanted = cursor.pending.x & 15u;
        for (var k = 0u; k < 4u; k++) {
            let found = min(cursor.node + k, cursor.leaf_count - 1u);
            let node = &bvh_nodes[cursor.first + found];
            let offset = node.sphere.xyz - sphere.xyz;
            let radii = node.sphere.w + sphere.w;
            let at_rest = leaves[other.first_leaf + found].rest_center - rest_center;
            let is_adjoining = any((adjoining[0] == vec4u(found)) | (adjoining[1] == vec4u(found)) | (adjoining[2] == vec4u(found)));
            let is_smooth = is_adjoining & ((cone & node.normal_cone) != 0u)
                & (dot(offset, offset) >= UNFOLDED_RATIO_SQUARED * dot(at_rest, at_rest));
            wanted &= ~(u32(is_smooth | (dot(offset, offset) > radii * radii)) << k);
        }
        if wanted != 0u {
            for (var slot = atomicAdd(&list_counts.lengths[LEAF_PAIRS], countOneBits(wanted)); wanted != 0u; slot++) {
                if slot < arrayLength(&leaf_pairs) {
                    leaf_pairs[slot] = LeafPair(index, leaf, cursor.node + firstTrailingBit(wanted));
                }
                wanted &= wanted - 1u;
            }
        }
        cursor.pending.x &= ~15u;
    }
}

// The layers of the dispatch share out a body's pairs, and any that are left over share the query of each. Their count is
// a power of two.
@compute @workgroup_size(64)
fn query_bvh(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    if job.first + lane >= body.ranges.leaf_count || !is_paired_and_solving() { return; }
    let pair_bits = min(32u - countLeadingZeros(max(body.collision.pair_count, 1u) - 1u), firstTrailingBit(groups.z));
    share = Share(group.z >> pair_bits, (groups.z >> pair_bits) - 1u);
    for (var pair = group.z & ((1u << pair_bits) - 1u); pair < body.collision.pair_count; pair += 1u << pair_bits) {
        query_pair(body.collision.first_pair + pair, job.first + lane);
    }
}
