// A triangle's bending force: the rotation-free plate element of Oñate and Zárate (2000). The angles at its three sides
// give its curvature, and the moments that those angles feel. Unlike a spring at each edge, it is equally stiff in every
// direction on any mesh.
#import "triangles.wgsl"

const PI = 3.14159265;

// The angle at one side, and how it changes as the triangle's own corner and the wing move.
struct Hinge {
    angle: f32,
    by_corner: vec3f,
    by_wing: vec3f,
    // How far along the side those two lie.
    fractions: vec2f,
    // Two at the edge of a clamp, where all the bending is on this side.
    weight: f32,
}

// atan2, within 1e-5 (Abramowitz and Stegun, 4.4.47).
fn angle_of(point: vec2f) -> f32 {
    let size = abs(point);
    let ratio = min(size.x, size.y) * reciprocal(max(max(size.x, size.y), 1e-12));
    let square = ratio * ratio;
    let series = 0.999866 + square * (-0.3302995 + square * (0.180141 + square * (-0.085133 + square * 0.0208351)));
    let acute = select(ratio * series, 0.5 * PI - ratio * series, size.y > size.x);
    let angle = select(acute, PI - acute, point.x < 0.0);
    return select(angle, -angle, point.y < 0.0);
}

// The side runs anticlockwise from `start` to `end`. Its angle is from rest, `damping_time` ahead.
fn hinge(triangle: Triangle, rest_angle: f32, normal: vec3f, corner: Particle, start: Particle, end: Particle, wing: Particle) -> Hinge {
    let min_square = triangle.min_height * triangle.min_height;
    let side = end.position - start.position;
    let inv_length = inverseSqrt(max(dot(side, side), min_square));
    let outward = cross(side, normal) * inv_length;
    let to_corner = corner.position - start.position;
    let to_wing = wing.position - start.position;
    let height = -dot(to_corner, outward);
    let across = vec2f(dot(to_wing, outward), dot(to_wing, normal));
    let by_corner = normal * (height * reciprocal(max(height * height, min_square)));
    let by_wing = (normal * across.x - outward * across.y) * reciprocal(max(dot(across, across), min_square));
    let fractions = vec2f(dot(to_corner, side), dot(to_wing, side)) * (inv_length * inv_length);

    let spread = end.velocity - start.velocity;
    let rate = dot(by_corner, corner.velocity - start.velocity - spread * fractions.x)
        + dot(by_wing, wing.velocity - start.velocity - spread * fractions.y);
    var angle = angle_of(across) - rest_angle;
    angle += select(0.0, 2.0 * PI, angle < -PI) - select(0.0, 2.0 * PI, angle > PI);
    let weight = select(1.0, 2.0, max(max(start.inverse_mass, end.inverse_mass), wing.inverse_mass) == 0.0);
    return Hinge((angle + rate * body.bending.damping_time) * weight, by_corner, by_wing, fractions, weight);
}

// The forces of a moment on the hinge's corner, start, end and wing.
fn hinge_forces(hinge: Hinge, moment: f32) -> mat4x3f {
    let on_corner = hinge.by_corner * (-moment * hinge.weight);
    let on_wing = hinge.by_wing * (-moment * hinge.weight);
    let on_end = -(on_corner * hinge.fractions.x + on_wing * hinge.fractions.y);
    return mat4x3f(on_corner, -(on_corner + on_wing + on_end), on_end, on_wing);
}

struct BendingForces {
    // On the second and the third.
    on_corners: mat2x3f,
    on_wings: mat3x3f,
}

fn bending_forces(triangle: Triangle, corners: array<Particle, 3>, wings: array<Particle, 3>) -> BendingForces {
    let normal = normalize(cross(corners[1].position - corners[0].position, corners[2].position - corners[0].position));
    let hinges = array(
        hinge(triangle, triangle.rest_angles.x, normal, corners[0], corners[1], corners[2], wings[0]),
        hinge(triangle, triangle.rest_angles.y, normal, corners[1], corners[2], corners[0], wings[1]),
        hinge(triangle, triangle.rest_angles.z, normal, corners[2], corners[0], corners[1], wings[2]),
    );
    let angles = vec3f(hinges[0].angle, hinges[1].angle, hinges[2].angle);
    let products = triangle.bending_products;
    let moments =
        (triangle.bending_diagonal * angles + products.zxy * angles.yzx + products.yzx * angles.zxy) * body.bending.stiffness;
    let first = hinge_forces(hinges[0], moments.x);
    let second = hinge_forces(hinges[1], moments.y);
    let third = hinge_forces(hinges[2], moments.z);
    return BendingForces(
        mat2x3f(first[1] + second[0] + third[2], first[2] + second[1] + third[0]),
        mat3x3f(first[3], second[3], third[3]),
    );
}
