// Lists each particle and face, and each two edges, whose bounds overlap in a substep. The bounds are taken along the axes
// of one of the faces, where they are tight round layers at any slope.
//
// A workgroup first gathers the pairs of faces whose boxes overlap, so that every thread then has one. It only appends.
#import "lists.wgsl"

const LEAF_PAIRS_AT_ONCE = WORKGROUP_SIZE / FACES_PER_LEAF;

// Each is eight times the lane that found it, plus the face of the second leaf.
var<workgroup> face_pairs: array<u32, WORKGROUP_SIZE * FACES_PER_LEAF>;
var<workgroup> gathered: atomic<u32>;
var<workgroup> count: u32;

// Round each of a face's corners, or each of its edges.
struct ThreeBounds {
    min: mat3x3f,
    max: mat3x3f,
}

// From the frame of the pair's first body to that of the thread's face.
struct FaceFrame {
    origin: vec3f,
    axes: mat3x3f,
    velocity: vec3f,
    dt: f32,
}

fn corner_bounds(face: Face, frame: FaceFrame, offset: vec3f, reach: f32) -> ThreeBounds {
    var bounds: ThreeBounds;
    for (var k = 0; k < 3; k++) {
        let particle = solved_at(face.indices[k]);
        let start = (particle.position + offset - frame.origin) * frame.axes;
        let end = start + ((particle.velocity - frame.velocity) * frame.dt) * frame.axes;
        bounds.min = mat3x3f(bounds.min[1], bounds.min[2], min(start, end) - (particle.margin + reach));
        bounds.max = mat3x3f(bounds.max[1], bounds.max[2], max(start, end) + (particle.margin + reach));
    }
    return bounds;
}

fn edge_bounds(corners: ThreeBounds) -> ThreeBounds {
    let low = corners.min;
    let high = corners.max;
    return ThreeBounds(
        mat3x3f(min(low[0], low[1]), min(low[1], low[2]), min(low[2], low[0])),
        mat3x3f(max(high[0], high[1]), max(high[1], high[2]), max(high[2], high[0])),
    );
}

fn whole_bounds(edges: ThreeBounds) -> Bounds {
    return Bounds(min(edges.min[0], edges.min[1]), max(edges.max[0], edges.max[1]));
}

// A bit for each of the three.
fn overlapping(three: ThreeBounds, other: Bounds) -> u32 {
    return u32(do_overlap(Bounds(three.min[0], three.max[0]), other))
        | (u32(do_overlap(Bounds(three.min[1], three.max[1]), other)) << 1u)
        | (u32(do_overlap(Bounds(three.min[2], three.max[2]), other)) << 2u);
}

// A bit for each of `face`'s corners that `other` has too.
fn shared_corners(face: vec3u, other: vec3u) -> u32 {
    let is_shared = vec3u((face == other.xxx) | (face == other.yyy) | (face == other.zzz));
    return is_shared.x | (is_shared.y << 1u) | (is_shared.z << 2u);
}

// A bit for each edge of `other` that it owns, and that has neither of these ends.
fn edges_apart_from(other: Face, ends: vec2u) -> u32 {
    let touched = shared_corners(other.indices, ends.xyx);
    return other.bits & OWNED_EDGES & ~(touched | (touched >> 1u) | (touched << 2u));
}

// The tests that two faces own. Bits 0 to 2 are the corners of `own`, and the next three those of `other`. Each three after
// those are an edge of `own` against the edges of `other`.
fn owned_tests(own: Face, other: Face) -> u32 {
    return ((own.bits >> OWNED_CORNERS_SHIFT) & 7u & ~shared_corners(own.indices, other.indices))
        | (((other.bits >> OWNED_CORNERS_SHIFT) & 7u & ~shared_corners(other.indices, own.indices)) << 3u)
        | ((edges_apart_from(other, own.indices.xy) * (own.bits & 1u)) << 6u)
        | ((edges_apart_from(other, own.indices.yz) * ((own.bits >> 1u) & 1u)) << 9u)
        | ((edges_apart_from(other, own.indices.zx) * ((own.bits >> 2u) & 1u)) << 12u);
}

fn add_candidate(pair_flags: u32, own: vec3u, other: vec3u, test: u32) {
    let group = test / 3u;
    let k = test - 3u * group;
    let edge = max(group, 2u) - 2u;
    let of_corner = select(vec4u(own[k], other), vec4u(other[k], own), group == 1u);
    let of_edges = vec4u(own[edge], own[corner_after(edge)], other[k], other[corner_after(k)]);
    let indices = select(of_corner, of_edges, group >= 2u);
    let flags = select(select(0u, IS_SWAPPED, group == 1u), FIRST_IS_EDGE, group >= 2u);
    let slot = atomicAdd(&list_counts.lengths[CANDIDATES], 1u);
    if slot < arrayLength(&candidates) {
        candidates[slot] = Candidate(array(indices.x, indices.y, indices.z, indices.w), pair_flags | flags);
    }
}

fn is_tangled(face: Face) -> bool {
    return ((status_of(face.indices.x) | status_of(face.indices.y) | status_of(face.indices.z)) & IS_TANGLED) != 0u;
}

// Orthonormal, with the first along an edge. They are the world's for a face with no area.
fn axes_of(face: Face, origin: vec3f) -> mat3x3f {
    let side = solved[face.indices.y].position_mass.xyz - origin;
    let other_side = solved[face.indices.z].position_mass.xyz - origin;
    let across = cross(side, other_side);
    if dot(across, across) <= max(1e-6 * dot(side, side) * dot(other_side, other_side), 1e-20) {
        return mat3x3f(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, 1.0));
    }
    let along = normalize(side);
    let normal = normalize(across);
    return mat3x3f(along, cross(normal, along), normal);
}

fn find_for_faces(entry: LeafPair, slot: u32, other_slot: u32) {
    let pair = &pairs[entry.pair];
    let own = face_of(entry, 0u, slot);
    let other = face_of(entry, 1u, other_slot);
    if are_sewn_together(entry.pair, own, other) { return; }
    // Around a crossing, layers must be free to pass back through each other.
    let may_pass = (bodies[pair.bodies.x].flags & WAS_CROSSED) != 0u && is_tangled(own) && is_tangled(other);
    if may_pass && pair.bodies.x != pair.bodies.y { return; }
    let pair_flags = (entry.pair << PAIR_SHIFT) | select(0u, IS_PASSABLE, may_pass);
    let origin = solved[own.indices.x].position_mass.xyz;
    let frame = FaceFrame(origin, axes_of(own, origin), frame_velocity_of(pair.bodies.x), bodies[pair.bodies.x].dt);
    // Faces that meet at a particle can keep no separation, and need only not to cross.
    let reach = select(0.0, pair.reach, shared_corners(own.indices, other.indices) == 0u);
    let own_corners = corner_bounds(own, frame, vec3f(0.0), reach);
    let own_edges = edge_bounds(own_corners);
    let corners = corner_bounds(other, frame, pair.origin_offset, 0.0);
    let edges = edge_bounds(corners);
    let near = overlapping(own_corners, whole_bounds(edges))
        | (overlapping(corners, whole_bounds(own_edges)) << 3u)
        | (overlapping(edges, Bounds(own_edges.min[0], own_edges.max[0])) << 6u)
        | (overlapping(edges, Bounds(own_edges.min[1], own_edges.max[1])) << 9u)
        | (overlapping(edges, Bounds(own_edges.min[2], own_edges.max[2])) << 12u);
    for (var tests = owned_tests(own, other) & near; tests != 0u; tests &= tests - 1u) {
        add_candidate(pair_flags, own.indices, other.indices, firstTrailingBit(tests));
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn find_candidates(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    if lane == 0u {
        count = leaf_pair_count();
        atomicStore(&gathered, 0u);
    }
    let end = workgroupUniformLoad(&count);
    for (var first = group.x * LEAF_PAIRS_AT_ONCE; first < end; first += groups.x * LEAF_PAIRS_AT_ONCE) {
        var near = 0u;
        if first + lane / FACES_PER_LEAF < end {
            near = faces_near(leaf_pairs[first + lane / FACES_PER_LEAF], lane % FACES_PER_LEAF);
        }
        for (var slot = atomicAdd(&gathered, countOneBits(near)); near != 0u; slot++) {
            face_pairs[slot] = FACES_PER_LEAF * lane + firstTrailingBit(near);
            near &= near - 1u;
        }
        workgroupBarrier();
        if lane == 0u { count = atomicExchange(&gathered, 0u); }
        let found = workgroupUniformLoad(&count);
        for (var slot = lane; slot < found; slot += WORKGROUP_SIZE) {
            let finder = face_pairs[slot] / FACES_PER_LEAF;
            let entry = leaf_pairs[first + finder / FACES_PER_LEAF];
            find_for_faces(entry, finder % FACES_PER_LEAF, face_pairs[slot] % FACES_PER_LEAF);
        }
        workgroupBarrier();
    }
}
