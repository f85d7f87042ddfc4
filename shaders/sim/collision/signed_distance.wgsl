// Signed distance to a collider, in its own space.
#import "closest_point.wgsl"

// Values of `KinematicShape.kind`. Spheres, capsules and boxes are all boxes rounded by a radius.
const PLANE = 0u;
const ROUNDED_BOX = 1u;
const CYLINDER = 2u;
const MESH = 3u;
// The bounds of the next `descendant_count` shapes. The x of its `velocity` is the highest speed among them, and
// that of its `angular_velocity` the highest spin.
const BVH_NODE = 4u;

// `mesh_colliders.wgsl` sets these, and `triangle` then replaces the shape. It is a corner and the two edges from it.
var<private> is_mesh_pass = false;
var<private> triangle: mat3x3f;

fn triangle_corners() -> mat3x3f {
    return mat3x3f(triangle[0], triangle[0] + triangle[1], triangle[0] + triangle[2]);
}

struct SignedDistance {
    normal: vec3f,
    distance: f32,
}

// To a box at the origin.
fn box_signed_distance(half_size: vec3f, point: vec3f) -> SignedDistance {
    let side = select(vec3f(1.0), vec3f(-1.0), point < vec3f(0.0));
    let beyond = abs(point) - half_size;
    let outside = max(beyond, vec3f(0.0));
    let length_squared = dot(outside, outside);
    if length_squared > 1e-16 {
        let inv_length = inverseSqrt(length_squared);
        return SignedDistance(side * outside * inv_length, length_squared * inv_length);
    }
    if beyond.y >= beyond.x && beyond.y >= beyond.z {
        return SignedDistance(vec3f(0.0, side.y, 0.0), beyond.y);
    }
    if beyond.x >= beyond.z {
        return SignedDistance(vec3f(side.x, 0.0, 0.0), beyond.x);
    }
    return SignedDistance(vec3f(0.0, 0.0, side.z), beyond.z);
}

fn signed_distance(shape: KinematicShape, point: vec3f) -> SignedDistance {
    if is_mesh_pass {
        let closest = closest_on_triangle(triangle[1], triangle[2], point - triangle[0]);
        let length_squared = dot(closest.delta, closest.delta);
        let inv_length = inverseSqrt(max(length_squared, 1e-16));
        return SignedDistance(
            select(closest.normal, closest.delta * inv_length, length_squared > 1e-16),
            length_squared * inv_length,
        );
    }
    if shape.kind == PLANE {
        return SignedDistance(vec3f(0.0, 1.0, 0.0), point.y);
    }
    if shape.kind == CYLINDER {
        // A rectangle revolved about Y.
        let length_squared = dot(point.xz, point.xz);
        let outward =
            select(vec2f(1.0, 0.0), point.xz * inverseSqrt(max(length_squared, 1e-16)), length_squared > 1e-16);
        let planar = box_signed_distance(vec3f(shape.half_size.xy, 1e9), vec3f(dot(point.xz, outward), point.y, 0.0));
        return SignedDistance(
            vec3f(outward.x * planar.normal.x, planar.normal.y, outward.y * planar.normal.x),
            planar.distance,
        );
    }
    let core = box_signed_distance(shape.half_size, point);
    return SignedDistance(core.normal, core.distance - shape.radius);
}
