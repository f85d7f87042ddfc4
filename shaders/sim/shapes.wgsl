// Signed distance to a collider, in its own space.
#import "triangles.wgsl"

// Values of `Mover.shape`. Spheres, capsules and boxes are all boxes rounded by a radius.
const PLANE = 0u;
const ROUNDED_BOX = 1u;
const CYLINDER = 2u;
const MESH = 3u;
// No collider, but a box around the next `first_scenery` movers. It has their greatest speed and spin, each in `x`.
const CLUSTER = 4u;

// The pass for meshes sets these: a triangle's first corner and its sides from there, which stands for the collider.
var<private> is_on_triangles = false;
var<private> triangle: mat3x3f;

struct Nearest {
    normal: vec3f,
    distance: f32,
}

// To a box at the origin.
fn nearest_on_box(half_size: vec3f, point: vec3f) -> Nearest {
    let side = select(vec3f(1.0), vec3f(-1.0), point < vec3f(0.0));
    let beyond = abs(point) - half_size;
    let outside = max(beyond, vec3f(0.0));
    let squared = dot(outside, outside);
    if squared > 1e-16 {
        let inverse = inverseSqrt(squared);
        return Nearest(side * outside * inverse, squared * inverse);
    }
    if beyond.y >= beyond.x && beyond.y >= beyond.z {
        return Nearest(vec3f(0.0, side.y, 0.0), beyond.y);
    }
    if beyond.x >= beyond.z {
        return Nearest(vec3f(side.x, 0.0, 0.0), beyond.x);
    }
    return Nearest(vec3f(0.0, 0.0, side.z), beyond.z);
}

fn nearest_on(mover: Mover, point: vec3f) -> Nearest {
    if is_on_triangles {
        let foot = foot_on(triangle[1], triangle[2], point - triangle[0]);
        let squared = dot(foot.apart, foot.apart);
        let inverse = inverseSqrt(max(squared, 1e-16));
        return Nearest(select(foot.normal, foot.apart * inverse, squared > 1e-16), squared * inverse);
    }
    if mover.shape == PLANE {
        return Nearest(vec3f(0.0, 1.0, 0.0), point.y);
    }
    if mover.shape == CYLINDER {
        // A rectangle, turned about Y.
        let squared = dot(point.xz, point.xz);
        let outward = select(vec2f(1.0, 0.0), point.xz * inverseSqrt(max(squared, 1e-16)), squared > 1e-16);
        let flat = nearest_on_box(vec3f(mover.half_size.xy, 1e9), vec3f(dot(point.xz, outward), point.y, 0.0));
        return Nearest(vec3f(outward.x * flat.normal.x, flat.normal.y, outward.y * flat.normal.x), flat.distance);
    }
    let core = nearest_on_box(mover.half_size, point);
    return Nearest(core.normal, core.distance - mover.radius);
}
