// The closest point on a triangle.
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
