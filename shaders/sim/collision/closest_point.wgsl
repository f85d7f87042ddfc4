// Closest points and crossings among points, edges and triangles.
#import "../data.wgsl"

struct TrianglePoint {
    // Barycentric.
    weights: vec3f,
    // From the closest point to the query point.
    delta: vec3f,
    normal: vec3f,
}

// `point` and the edges `second` and `third` are all relative to the first corner.
fn closest_on_triangle(second: vec3f, third: vec3f, point: vec3f) -> TrianglePoint {
    let area = cross(second, third);
    let inv_area = inverseSqrt(max(dot(area, area), 1e-28));
    let normal = area * inv_area;
    let along = vec2f(dot(cross(point, third), normal), dot(cross(second, point), normal)) * inv_area;
    var weights = vec3f(1.0 - along.x - along.y, along);
    if any(weights < vec3f(0.0)) || inv_area > 1e13 {
        // Each component is the edge that starts at that corner. The point is outside one edge or two. Of two, it is
        // closest to the later one unless it projects before that edge's start.
        let sides = mat3x3f(second, third - second, -third);
        let projections = vec3f(dot(point, second), dot(point - second, sides[1]), dot(point - third, sides[2]));
        let is_beyond = weights.zxy < vec3f(0.0);
        let is_eligible = is_beyond & ((projections > vec3f(0.0)) | !is_beyond.zxy);
        var is_nearest = is_eligible & !is_eligible.yzx;
        if inv_area > 1e13 {
            // In a degenerate triangle, the longest edge covers the others.
            let lengths = vec3f(dot(second, second), dot(sides[1], sides[1]), dot(third, third));
            is_nearest = lengths >= max(lengths.yzx, lengths.zxy);
        }
        let side = select(select(sides[2], sides[1], is_nearest.y), sides[0], is_nearest.x);
        let projection = select(select(projections.z, projections.y, is_nearest.y), projections.x, is_nearest.x);
        let fraction = saturate(projection * reciprocal(max(dot(side, side), 1e-20)));
        let ends = vec3f(1.0 - fraction, fraction, 0.0);
        weights = select(select(ends.yzx, ends.zxy, is_nearest.y), ends, is_nearest.x);
    }
    return TrianglePoint(weights, point - second * weights.y - third * weights.z, normal);
}

// Between a particle and a face, or two edges.
struct ClosestPoints {
    // Barycentric, and negative for the second of the two.
    weights: vec4f,
    // From the second towards the first.
    normal: vec3f,
    distance: f32,
    // Neither point is on a border of its face or an end of its edge.
    is_interior: bool,
}

// `across` is the unit normal to both, which is more exact than `delta` where that is short.
fn closest_points(weights: vec4f, delta: vec3f, across: vec3f, is_interior: bool) -> ClosestPoints {
    let height = dot(delta, across);
    if is_interior { return ClosestPoints(weights, across * select(1.0, -1.0, height < 0.0), abs(height), true); }
    let inv_length = inverseSqrt(max(dot(delta, delta), 1e-24));
    let is_nearly_interior = abs(height) * inv_length > 0.98;
    return ClosestPoints(weights, delta * inv_length, dot(delta, delta) * inv_length, is_nearly_interior);
}

fn closest_point_and_triangle(points: mat4x3f) -> ClosestPoints {
    let closest = closest_on_triangle(points[2] - points[1], points[3] - points[1], points[0] - points[1]);
    return closest_points(vec4f(1.0, -closest.weights), closest.delta, closest.normal, all(closest.weights > vec3f(0.0)));
}

fn closest_edge_and_edge(points: mat4x3f) -> ClosestPoints {
    let first = points[1] - points[0];
    let second = points[3] - points[2];
    let arm = points[0] - points[2];
    let lengths_squared = max(vec2f(dot(first, first), dot(second, second)), vec2f(1e-20));
    let across = cross(first, second);
    let is_skew = dot(across, across) > max(1e-7 * lengths_squared.x * lengths_squared.y, 1e-28);
    let inv_length = select(0.0, inverseSqrt(max(dot(across, across), 1e-28)), is_skew);
    let normal = across * inv_length;
    var s = saturate(dot(cross(second, arm), normal) * inv_length);
    let unclamped = dot(arm + first * s, second) * reciprocal(lengths_squared.y);
    let t = saturate(unclamped);
    let is_interior = is_skew && s > 0.0 && s < 1.0 && t == unclamped;
    if t != unclamped { s = saturate(dot(second * t - arm, first) * reciprocal(lengths_squared.x)); }
    return closest_points(vec4f(1.0 - s, s, t - 1.0, -t), arm + first * s - second * t, normal, is_interior);
}

struct EdgeCrossing {
    is_found: bool,
    // Along the edge, and in the triangle.
    fraction: f32,
    weights: vec3f,
    // The triangle's.
    normal: vec3f,
}

fn edge_crossing(start: vec3f, end: vec3f, corners: mat3x3f) -> EdgeCrossing {
    let second = corners[1] - corners[0];
    let third = corners[2] - corners[0];
    let area = cross(second, third);
    let heights = vec2f(dot(start - corners[0], area), dot(end - corners[0], area));
    if (heights.x > 0.0) == (heights.y > 0.0) || dot(area, area) < 1e-28 { return EdgeCrossing(); }
    let fraction = saturate(abs(heights.x) * reciprocal(abs(heights.x - heights.y)));
    let point = start - corners[0] + (end - start) * fraction;
    let inv_area = inverseSqrt(dot(area, area));
    let normal = area * inv_area;
    let along = vec2f(dot(cross(point, third), normal), dot(cross(second, point), normal)) * inv_area;
    let weights = vec3f(1.0 - along.x - along.y, along);
    return EdgeCrossing(all(weights >= vec3f(0.0)), fraction, weights, normal);
}
