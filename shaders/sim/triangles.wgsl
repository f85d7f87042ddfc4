// The nearest point of a triangle, and walks through a tree of boxes over triangles.
//
// A tree has no pointers. A leaf covers four triangles in a row and a branch four boxes, and each level follows the one
// below it.
#import "data.wgsl"

struct Foot {
    // Barycentric.
    weights: vec3f,
    // From the nearest point to the given one.
    apart: vec3f,
    normal: vec3f,
}

// `point` and both sides start at the first corner.
fn foot_on(second: vec3f, third: vec3f, point: vec3f) -> Foot {
    let area = cross(second, third);
    let inverse = inverseSqrt(max(dot(area, area), 1e-28));
    let normal = area * inverse;
    let along = vec2f(dot(cross(point, third), normal), dot(cross(second, point), normal)) * inverse;
    var weights = vec3f(1.0 - along.x - along.y, along);
    if any(weights < vec3f(0.0)) || inverse > 1e13 {
        // The three sides at once, each from the corner of its own lane.
        let sides = mat3x3f(second, third - second, -third);
        let arms = mat3x3f(point, point - second, point - third);
        let lengths = vec3f(dot(second, second), dot(sides[1], sides[1]), dot(third, third));
        let reached = vec3f(dot(arms[0], sides[0]), dot(arms[1], sides[1]), dot(arms[2], sides[2]));
        let scale = inverseSqrt(max(lengths, vec3f(1e-20)));
        let share = saturate(reached * scale * scale);
        let gaps = vec3f(dot(point, point), dot(arms[1], arms[1]), dot(arms[2], arms[2])) + share * (share * lengths - 2.0 * reached);
        weights = vec3f(1.0 - share.x, share.x, 0.0);
        if gaps.y < gaps.x { weights = vec3f(0.0, 1.0 - share.y, share.y); }
        if gaps.z < min(gaps.x, gaps.y) { weights = vec3f(share.z, 0.0, 1.0 - share.z); }
    }
    return Foot(weights, point - second * weights.y - third * weights.z, normal);
}

fn boxes_in_level(triangles: u32, level: u32) -> u32 {
    return ((triangles - 1u) >> (2u * level + 2u)) + 1u;
}

struct Walk {
    triangles: u32,
    top: u32,
    level: u32,
    // Where the level starts, and the box within it.
    first: u32,
    node: u32,
    is_done: bool,
}

fn walk_from_root(triangles: u32) -> Walk {
    var walk = Walk(triangles, 0u, 0u, 0u, 0u, false);
    while boxes_in_level(triangles, walk.top) > 1u {
        walk.first += boxes_in_level(triangles, walk.top);
        walk.top++;
    }
    walk.level = walk.top;
    return walk;
}

// On to the next box: into this one if it `is_wanted` and a branch, and otherwise past it.
fn walk_on(before: Walk, is_wanted: bool) -> Walk {
    var walk = before;
    if is_wanted && walk.level > 0u {
        walk.level--;
        walk.first -= boxes_in_level(walk.triangles, walk.level);
        walk.node *= 4u;
        return walk;
    }
    while walk.level < walk.top && ((walk.node & 3u) == 3u || walk.node + 1u == boxes_in_level(walk.triangles, walk.level)) {
        walk.first += boxes_in_level(walk.triangles, walk.level);
        walk.level++;
        walk.node /= 4u;
    }
    walk.node++;
    walk.is_done = walk.level == walk.top;
    return walk;
}
