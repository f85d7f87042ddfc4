// Collides a particle and its edges with one convex shape.
#import "../neighbours.wgsl"
#import "limbs.wgsl"
#import "signed_distance.wgsl"

// An edge touches a shape before its ends do only if it slopes towards the shape from both ends. Its response fades in
// between these two slopes, since a sudden one would chatter.
const EDGE_SLOPES = vec2f(0.005, 0.08);

// The parameter along the segment from `start` to `start + span` at which a convex shape is closest, by bisection.
fn closest_along_segment(shape: KinematicShape, start: vec3f, span: vec3f) -> f32 {
    var fraction = 0.5;
    var stride = 0.25;
    for (var halving = 0; halving < 6; halving++) {
        fraction += select(-stride, stride, dot(signed_distance(shape, start + span * fraction).normal, span) < 0.0);
        stride *= 0.5;
    }
    return fraction;
}

// This particle's part of the response of its edge to `other`. The thread of `other` computes the rest.
fn collide_edge(
    shape: KinematicShape,
    particle: Particle,
    other: Particle,
    local_point: vec3f,
    near: SignedDistance,
) -> ContactResponse {
    let edge = other.position - particle.position;
    let span = unrotate(shape.rotation, edge);
    let length_squared = dot(span, span);
    let descent = dot(near.normal, span);
    if descent >= 0.0 || descent * descent <= EDGE_SLOPES.x * EDGE_SLOPES.x * length_squared {
        return ContactResponse();
    }
    let travel = length(other.velocity - shape.velocity) + length(particle.velocity - shape.velocity);
    if near.distance + descent > body.collision.thickness + travel * body.dt {
        return ContactResponse();
    }
    let slope = min(-descent, dot(signed_distance(shape, local_point + span).normal, span));
    if slope <= 0.0 || slope * slope <= EDGE_SLOPES.x * EDGE_SLOPES.x * length_squared {
        return ContactResponse();
    }
    // An edge that is already through a mesh has no side to be kept on.
    if is_mesh_pass && edge_crossing(local_point, local_point + span, triangle_corners()).is_found {
        return ContactResponse();
    }
    let fraction = closest_along_segment(shape, local_point, span);
    let contact = signed_distance(shape, local_point + span * fraction);
    let normal = rotate(shape.rotation, normalize(contact.normal * length_squared - span * dot(contact.normal, span)));
    let gap = contact.distance - body.collision.thickness;
    let relative =
        mix(particle.velocity, other.velocity, fraction) - surface_velocity(shape, particle.position + edge * fraction);
    let is_deep = body.ranges.cell_count == 0u && contact.distance < -body.collision.thickness;
    let own_weight = (1.0 - fraction) * particle.inverse_mass;
    let steepness =
        saturate((slope * inverseSqrt(length_squared) - EDGE_SLOPES.x) * (1.0 / (EDGE_SLOPES.y - EDGE_SLOPES.x)));
    let weight =
        steepness * own_weight * reciprocal(own_weight * (1.0 - fraction) + fraction * fraction * other.inverse_mass);
    return ContactResponse(
        contact_response(normal, gap, relative, shape.friction) * weight,
        normal * select(depenetration_depth(gap) * weight, 0.0, is_deep),
        edge * fraction,
    );
}

// Whether a particle of cloth, or one next to it, is deep in a shape. The nearest ways out may then lead to opposite sides.
fn is_embedded(index: u32, rest: RestState, shape: KinematicShape, distance: f32) -> bool {
    let thickness = body.collision.thickness;
    if distance > 0.75 * thickness || is_mesh_pass || shape.kind == PLANE || body.ranges.cell_count > 0u { return false; }
    var least = distance;
    let runs = neighbour_runs(rest);
    for (var entry = runs.first; entry < runs.end; entry++) {
        let other = to_shape_space(shape, solved_at(neighbour_index(index, entry)).position);
        least = min(least, signed_distance(shape, other).distance);
    }
    return least < -max(0.5 * thickness, 0.02 * rest.longest_edge);
}

// Returns the particle's velocity and accumulated depenetration after one shape. A proxy takes the reaction to the
// whole change since `initial_velocity`.
fn collide_convex(
    index: u32,
    rest: RestState,
    start: Particle,
    initial_velocity: vec3f,
    initial_depenetration: vec3f,
    collider: KinematicShape,
) -> ContactResponse {
    var shape = collider;
    var particle = start;
    var depenetration = initial_depenetration;
    var moment = vec3f(0.0);
    let local_point = to_shape_space(shape, particle.position);
    let near = signed_distance(shape, local_point);
    let gap = near.distance - body.collision.thickness;
    let is_limb = !is_simple_scene && shape.is_of_wearer != 0u;
    if is_limb {
        if would_crush(rotate(shape.rotation, near.normal), gap) { return ContactResponse(start.velocity, depenetration, vec3f(0.0)); }
        if all(nearest_limb.normal == vec3f(0.0)) { velocity_before_limbs = start.velocity; }
    }
    is_proxy_contact = is_proxy(shape.proxy) && advances_time;
    let shape_velocity = surface_velocity(shape, particle.position);
    if !is_simple_scene && has_flag(IS_GARMENT) {
        shape.friction *= grip_share(dot(shape_velocity - start.velocity, rotate(shape.rotation, near.normal)));
    }
    // On a shape this round, an edge would sink in by less than a quarter of the thickness, so edges are skipped.
    let is_round = rest.longest_edge * rest.longest_edge
        < 2.0 * body.collision.thickness * (shape.radius + body.collision.thickness);
    let escapes = is_embedded(index, rest, shape, near.distance);
    if !is_simple_scene && shape.kind != PLANE && !is_round && !escapes
        && gap < rest.longest_edge + length(particle.velocity - shape_velocity) * body.dt {
        let runs = neighbour_runs(rest);
        var edge_depenetration = vec3f(0.0);
        let end = select(runs.end, runs.second, body.ranges.cell_count > 0u);
        for (var entry = runs.first; entry < end; entry++) {
            let response = collide_edge(shape, particle, solved_at(neighbour_index(index, entry)), local_point, near);
            particle.velocity += response.velocity;
            moment += cross(response.arm, response.velocity);
            if dot(response.depenetration, response.depenetration) > dot(edge_depenetration, edge_depenetration) {
                edge_depenetration = response.depenetration;
            }
        }
        depenetration += 0.5 * edge_depenetration;
    }
    let normal = rotate(shape.rotation, near.normal);
    if escapes {
        particle.velocity += escape_response(normal, particle.velocity - shape_velocity);
    } else {
        particle.velocity += contact_response(normal, gap, particle.velocity - shape_velocity, shape.friction);
        depenetration += normal * max(depenetration_depth(gap) - max(dot(depenetration, normal), 0.0), 0.0);
    }
    if is_proxy_contact && any(particle.velocity != initial_velocity) {
        let change = particle.velocity - initial_velocity;
        moment += cross(particle.position - shape.position, change);
        particle.velocity =
            initial_velocity + collide_with_proxy(shape.proxy, change, moment, rest.area * body.density);
    }
    is_proxy_contact = false;
    let surface = Surface(normal, gap, shape_velocity, shape.friction, particle.position - shape.position, shape.proxy);
    let response = ContactResponse(particle.velocity, depenetration, vec3f(0.0));
    if is_limb { return resolve_limbs(surface, response); }
    return resolve_pinch(surface, response, rest.area * body.density);
}
