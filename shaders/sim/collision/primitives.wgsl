// Types and geometry for self-collision and collision between bodies.
//
// A query primitive is a particle, which is tested against faces, or an edge, which is tested against edges. Only a
// body whose edges are long compared with its thickness has edge primitives. What is tested against is the target.
#import "bvh.wgsl"
#import "closest_point.wgsl"

// A target is widened by this fraction of the separation, so that nothing slips between two of them.
const EDGE_TOLERANCE = 0.3;

struct BvhNode {
    min: vec3f,
    // Bit i is set if every face under this node points along direction i of `normal_cones.wgsl`. Zero except in an
    // intact grid.
    normal_cone: u32,
    max: vec3f,
    // Any particle under this node.
    sample_particle: u32,
}

// A body that the current one may touch in this tick. It may be the same body.
struct CollisionPair {
    // From the current body's origin to the other's.
    origin_offset: vec3f,
    body: u32,
    separation: f32,
    friction: f32,
    // Copied from the other body's `ranges`.
    first_particle: u32,
    first_face: u32,
}

// A candidate's bits, from the lowest: the target (a face's index in its body, or four times that plus one of its
// edges), the pair's index, and the side that the primitive belongs on, if that is known.
const TARGET_BITS = 0x7fffffu;
const PAIR_SHIFT = 23u;
const PAIR_BITS = 0x7fu;
const IN_FRONT = 0x40000000u;
const BEHIND = 0x80000000u;

// A body's faces in BVH order: three corners, and a bit for each edge that no earlier face has. Then the two ends of
// each of its edge primitives.
@group(0) @binding(22) var<storage> faces: array<vec4u>;
@group(0) @binding(23) var<storage, read_write> bvh_nodes: array<BvhNode>;
@group(0) @binding(24) var<storage> pairs: array<CollisionPair>;
// Eight for each primitive. NO_INDEX ends a shorter list.
@group(0) @binding(25) var<storage, read_write> candidates: array<array<vec4u, 2>>;

// The two ends of an edge, or one particle twice.
fn primitive_ends(number: u32) -> vec2u {
    if number < body.ranges.particle_count { return vec2u(number); }
    return faces[body.ranges.first_face + body.ranges.face_count + number - body.ranges.particle_count].xy;
}

fn face_edge(face: vec4u, edge_index: u32) -> vec2u {
    return select(select(face.zx, face.yz, edge_index == 1u), face.xy, edge_index == 0u);
}

// Between a primitive and a target.
struct ClosestPoints {
    // The barycentric weights of the two points.
    query_weights: vec2f,
    target_weights: vec3f,
    // From the target's point to the primitive's.
    delta: vec3f,
    // Zero for edges that are nearly parallel.
    normal: vec3f,
}

// An edge's last corner repeats its first.
fn closest_points(start: vec3f, end: vec3f, corners: mat3x3f, is_edge: bool) -> ClosestPoints {
    let arm = start - corners[0];
    let target_edge = corners[1] - corners[0];
    if !is_edge {
        let closest = closest_on_triangle(target_edge, corners[2] - corners[0], arm);
        return ClosestPoints(vec2f(1.0, 0.0), closest.weights, closest.delta, closest.normal);
    }
    let query_edge = end - start;
    let across = cross(query_edge, target_edge);
    let length_squared = dot(across, across);
    if length_squared <= 0.02 * dot(query_edge, query_edge) * dot(target_edge, target_edge) + 1e-28 {
        return ClosestPoints();
    }
    let inv_length = inverseSqrt(length_squared);
    let normal = across * inv_length;
    let along = vec2f(dot(cross(target_edge, arm), normal), dot(cross(query_edge, arm), normal)) * inv_length;
    let clamped = saturate(along);
    let delta = arm + query_edge * clamped.x - target_edge * clamped.y;
    return ClosestPoints(vec2f(1.0 - clamped.x, clamped.x), vec3f(1.0 - clamped.y, clamped.y, 0.0), delta, normal);
}

fn positions_of(corners: vec3u) -> mat3x3f {
    return mat3x3f(solved_at(corners.x).position, solved_at(corners.y).position, solved_at(corners.z).position);
}

// `ClosestPoints.delta` for the same two points in the rest pose. Only for self-collision.
fn rest_delta(primitive: vec2u, corners: vec3u, near: ClosestPoints) -> vec3f {
    let ends = body.ranges.first_rest + primitive;
    let target_corners = body.ranges.first_rest + corners;
    return mat2x3f(rest_states[ends.x].position, rest_states[ends.y].position) * near.query_weights
        - mat3x3f(
            rest_states[target_corners.x].position,
            rest_states[target_corners.y].position,
            rest_states[target_corners.z].position,
        ) * near.target_weights;
}

fn is_query_substep() -> bool {
    return body.collision.pair_count > 0u && current_substep.index < body.substeps
        && current_substep.index % body.collision.query_interval == 0u;
}

fn query_seconds() -> f32 {
    return f32(body.collision.query_interval) * body.dt;
}

// The bounds of a particle's predicted path until the next query. A BVH is kept in a frame that moves with its body, so
// that its nodes stay small in a fall.
fn swept_bounds(index: u32, frame_velocity: vec3f) -> BvhNode {
    let start = solved_at(index).position;
    let end = start + (solved_at(index).velocity - frame_velocity) * query_seconds();
    return BvhNode(min(start, end), 0u, max(start, end), 0u);
}

fn merge_nodes(first: BvhNode, second: BvhNode) -> BvhNode {
    return BvhNode(
        min(first.min, second.min),
        first.normal_cone & second.normal_cone,
        max(first.max, second.max),
        first.sample_particle,
    );
}
