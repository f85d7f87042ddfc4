// Finds edges that pass through faces, and moves them so as to shorten the curve in which the surfaces cross:
// intersection contour minimisation (Volino and Magnenat-Thalmann 2006).
//
// Each crossing is displaced down its own gradient. Two bodies are also pushed apart along the sum of all theirs.
// One thread takes one face of a pair of leaves. It reads positions from `particles`, and sums only in integer atomics.
#import "closest_point.wgsl"
#import "lists.wgsl"

// In m/s: of a crossing for each unit of its gradient, and of two crossed bodies relative to each other.
const DISPLACEMENT_SPEED = 0.15;
const PARTING_SPEED = 0.7;
// The gradient grows without bound as an edge lies down in a face. It is limited to this.
const MAX_SLOPE = 4.0;

fn corners_of(face: Face, offset: vec3f) -> mat3x3f {
    return mat3x3f(
        particles[face.indices.x].position_mass.xyz + offset,
        particles[face.indices.y].position_mass.xyz + offset,
        particles[face.indices.z].position_mass.xyz + offset,
    );
}

// Edge `k` of `source` passes through `face` with these weights. `is_swapped` says that `source` is of the second body.
fn untangle(pair: u32, source: Face, corners: mat3x3f, k: u32, face: Face, crossing: EdgeCrossing, is_swapped: bool) {
    let ends = vec2u(source.indices[k], source.indices[corner_after(k)]);
    let edge = column(corners, corner_after(k)) - column(corners, k);
    let own_normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    // Along the contour, and out of `source`.
    var along = normalize(cross(crossing.normal, own_normal));
    along *= select(1.0, -1.0, dot(along, cross(edge, own_normal)) < 0.0);
    let rise = dot(edge, crossing.normal);
    let slope = clamp(dot(along, edge) * sign(rise) * reciprocal(max(abs(rise), 1e-12)), -MAX_SLOPE, MAX_SLOPE);
    let gradient = along - crossing.normal * slope;
    for (var corner = 0; corner < 3; corner++) {
        set_status(source.indices[corner], IS_TANGLED);
        set_status(face.indices[corner], IS_TANGLED);
        add_push(face.indices[corner], gradient * (DISPLACEMENT_SPEED * crossing.weights[corner]));
    }
    add_push(ends.x, gradient * (-DISPLACEMENT_SPEED * (1.0 - crossing.fraction)));
    add_push(ends.y, gradient * (-DISPLACEMENT_SPEED * crossing.fraction));
    if pairs[pair].bodies.x == pairs[pair].bodies.y { return; }

    // For a move of the first body, with the second held. An edge of the second then stays, and the point slides along it.
    let units = vec3i(round(select(gradient, crossing.normal * slope, is_swapped) * GRADIENT_SCALE));
    for (var axis = 0; axis < 3; axis++) {
        atomicAdd(&pairs[pair].contour_gradient[axis], units[axis]);
    }
    atomicAdd(&pairs[pair].crossing_count, 1);
    let indices = vec4u(select(ends.x, ends.y, crossing.fraction > 0.5), face.indices);
    let flags = (pair << PAIR_SHIFT) | IS_CROSSING | IS_CLOSING | select(0u, IS_SWAPPED, is_swapped);
    let weights = vec4f(1.0, -crossing.weights);
    add_contact(Contact(indices, weights, vec4f(), vec3f(), 0.0, PARTING_SPEED, 0.0, 0.0, flags), 0u);
}

fn find_crossings(entry: LeafPair, slot: u32, only_counts: bool) {
    let both = pairs[entry.pair].bodies;
    if !only_counts && (bodies[both.x].flags & bodies[both.y].flags & WAS_CROSSED) == 0u { return; }
    let near = faces_near(entry, slot);
    if near == 0u { return; }
    let own = face_of(entry, 0u, slot);
    let own_corners = corners_of(own, vec3f(0.0));
    var count = 0u;
    for (var remaining = near; remaining != 0u; remaining &= remaining - 1u) {
        let other = face_of(entry, 1u, firstTrailingBit(remaining));
        if are_sewn_together(entry.pair, own, other) { continue; }
        var corners = array(own_corners, corners_of(other, pairs[entry.pair].origin_offset));
        var both_faces = array(own, other);
        for (var side = 0u; side < 2u; side++) {
            let source = both_faces[0];
            let face = both_faces[1];
            for (var k = 0u; k < 3u; k++) {
                let ends = vec2u(source.indices[k], source.indices[corner_after(k)]);
                if any((face.indices == ends.xxx) | (face.indices == ends.yyy)) { continue; }
                let crossing = edge_crossing(column(corners[0], k), column(corners[0], corner_after(k)), corners[1]);
                if !crossing.is_found { continue; }
                count += (source.bits >> k) & 1u;
                if only_counts {
                    particles[select(ends.x, ends.y, crossing.fraction > 0.5)].velocity_margin.w = CROSSING_MARK;
                } else {
                    untangle(entry.pair, source, corners[0], k, face, crossing, side == 1u);
                }
            }
            corners = array(corners[1], corners[0]);
            both_faces = array(face, source);
        }
    }
    if only_counts && count > 0u {
        atomicAdd(&statistics[both.x].crossings, count);
        if both.y != both.x { atomicAdd(&statistics[both.y].crossings, count); }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn untangle_crossings(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let count = leaf_pair_count();
    for (var item = thread.x; item / FACES_PER_LEAF < count; item += groups.x * WORKGROUP_SIZE) {
        find_crossings(leaf_pairs[item / FACES_PER_LEAF], item % FACES_PER_LEAF, false);
    }
}

// Runs after the tick's last move, whose bounds hold where it ended. Threads that race to mark a particle write the same.
@compute @workgroup_size(WORKGROUP_SIZE)
fn count_crossings(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let count = leaf_pair_count();
    for (var item = thread.x; item / FACES_PER_LEAF < count; item += groups.x * WORKGROUP_SIZE) {
        find_crossings(leaf_pairs[item / FACES_PER_LEAF], item % FACES_PER_LEAF, true);
    }
}
