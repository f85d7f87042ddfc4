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
        // Each lane is the side that starts at its corner. The point lies beyond one side or two, and of two it is
        // nearest to the later unless it is short of that one's start.
        let sides = mat3x3f(second, third - second, -third);
        let reached = vec3f(dot(point, second), dot(point - second, sides[1]), dot(point - third, sides[2]));
        let is_beyond = weights.zxy < vec3f(0.0);
        let is_fit = is_beyond & ((reached > vec3f(0.0)) | !is_beyond.zxy);
        var is_nearest = is_fit & !is_fit.yzx;
        if inverse > 1e13 {
            // With no area, the longest side covers the others.
            let lengths = vec3f(dot(second, second), dot(sides[1], sides[1]), dot(third, third));
            is_nearest = lengths >= max(lengths.yzx, lengths.zxy);
        }
        let side = select(select(sides[2], sides[1], is_nearest.y), sides[0], is_nearest.x);
        let reach = select(select(reached.z, reached.y, is_nearest.y), reached.x, is_nearest.x);
        let share = saturate(reach * reciprocal(max(dot(side, side), 1e-20)));
        let ends = vec3f(1.0 - share, share, 0.0);
        weights = select(select(ends.yzx, ends.zxy, is_nearest.y), ends, is_nearest.x);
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
