// One primitive's contact candidates: the eight faces or edges that it is likeliest to touch, and its side of each.
#import "primitives.wgsl"

// Fabric whose squared distance is at least this fraction of that at rest has not folded over on to the primitive.
const UNFOLDED_RATIO_SQUARED = 0.64;
// Above this cosine, a primitive is clearly on one side of a target. Otherwise it may yet come to either side.
const FACING_COSINE = 0.7;

// Positions are relative to the origin of the body that is being queried.
struct QueryPrimitive {
    ends: vec2u,
    start: vec3f,
    end: vec3f,
    // Of its first particle.
    velocity: vec3f,
    rest_position: vec3f,
}

var<private> primitive: QueryPrimitive;
// Sorted, nearest first. Each list is two vectors, so that it stays in registers.
var<private> gaps: array<vec4f, 2>;
var<private> found: array<vec4u, 2>;
// The nearest face of a soft body, if the particle is behind it and so inside.
var<private> exit_face: u32;
var<private> exit_distance_squared: f32;

fn insert_candidate(candidate: u32, gap: f32) {
    let far = vec4f(gap) < gaps[1];
    let near = vec4f(gap) < gaps[0];
    let shifts_far = vec4<bool>(near.w, far.xyz);
    let shifts_near = vec4<bool>(false, near.xyz);
    found[1] = select(found[1], select(vec4u(candidate), vec4u(found[0].w, found[1].xyz), shifts_far), far);
    gaps[1] = select(gaps[1], select(vec4f(gap), vec4f(gaps[0].w, gaps[1].xyz), shifts_far), far);
    found[0] = select(found[0], select(vec4u(candidate), found[0].xxyz, shifts_near), near);
    gaps[0] = select(gaps[0], select(vec4f(gap), gaps[0].xxyz, shifts_near), near);
}

// Compares the primitive's first particle with another particle of the same body.
fn is_unfolded(other: u32) -> bool {
    let delta = primitive.start - solved_at(body.ranges.first_particle + other).position;
    let at_rest = primitive.rest_position - rest_states[body.ranges.first_rest + other].position;
    return dot(delta, delta) >= UNFOLDED_RATIO_SQUARED * dot(at_rest, at_rest);
}

fn consider_candidate(corners: vec3u, candidate: u32, pair: CollisionPair, is_soft_body: bool) {
    let is_self = pair.first_particle == body.ranges.first_particle;
    let is_edge = primitive.ends.x != primitive.ends.y;
    let others = pair.first_particle + corners;
    if is_self && (any(corners == primitive.ends.xxx) || any(corners == primitive.ends.yyy)) { return; }
    let relative = solved_at(others.x).velocity - primitive.velocity;
    let closest = closest_points(primitive.start, primitive.end, positions_of(others), is_edge);
    let length_squared = max(dot(closest.delta, closest.delta), 1e-16);
    if closest.query_weights.x + closest.query_weights.y == 0.0 { return; }
    if is_self && is_edge {
        let at_rest = rest_delta(primitive.ends, corners, closest);
        if length_squared >= UNFOLDED_RATIO_SQUARED * dot(at_rest, at_rest) { return; }
    }
    let inv_length = inverseSqrt(length_squared);
    let cosine = dot(closest.delta, closest.normal) * inv_length;
    if is_soft_body && !is_edge {
        if length_squared < exit_distance_squared && !is_self {
            exit_distance_squared = length_squared;
            exit_face = select(NO_INDEX, candidate | IN_FRONT, cosine < -FACING_COSINE);
        }
        if cosine < -FACING_COSINE { return; }
    }
    let side = select(0u, select(BEHIND, IN_FRONT, cosine > 0.0), abs(cosine) > FACING_COSINE);
    let travel = max(dot(relative, closest.delta) * inv_length, 0.0) * query_seconds();
    let clearance = length_squared * inv_length - travel - pair.separation;
    if clearance >= body.collision.query_margin { return; }
    // A target that the primitive cannot slide over is left to its neighbours. Only a particle is stopped from the
    // side.
    if is_edge || clearance > 0.02 * pair.separation {
        let max_slide =
            EDGE_TOLERANCE * pair.separation + body.collision.query_margin + length(relative) * query_seconds();
        if length_squared * (1.0 - cosine * cosine) > max_slide * max_slide { return; }
    }
    insert_candidate(candidate | side, length_squared * inv_length - 0.5 * travel);
}
