// Collides a particle and its edges with convex shapes and the ground, with Coulomb friction.
//
// Contacts are speculative: each is a plane found at the start of the substep, which limits the velocity towards it. A
// convex shape lies wholly behind that plane, so nothing tunnels at any speed.
#import "../jacobi_deltas.wgsl"
#import "../kinematic_shapes.wgsl"
#import "../neighbours.wgsl"
#import "signed_distance.wgsl"

// Gaps this small count as touching, so that rounding does not shake a resting particle.
const SLOP = 2e-5;
// In m/s. Depenetration moves a particle without changing its velocity.
const MAX_DEPENETRATION_SPEED = 3.0;
// Against a proxy: the fraction of a penetration that an impulse removes in a substep, and its largest speed in m/s.
const SPRING_FRACTION = 0.1;
const MAX_SPRING_SPEED = 0.1;
// An edge touches a shape before its ends do only if it slopes towards the shape from both ends. Its response fades in
// between these two slopes, since a sudden one would chatter.
const EDGE_SLOPES = vec2f(0.005, 0.08);

// False for the strain limit's displacement, which takes no time and which colliders only block.
var<private> advances_time = true;
// Depenetration has no reaction, and would shake a light body. So impulses remove a shallow penetration of a proxy.
var<private> is_proxy_contact = false;

// The change of velocity, with friction, that stops `relative` from closing more than `gap` in a substep.
fn contact_response(normal: vec3f, gap: f32, relative: vec3f, friction: f32) -> vec3f {
    let normal_speed = dot(relative, normal);
    var excess_speed = -normal_speed - max(gap - SLOP, 0.0) * body.inv_dt;
    if is_proxy_contact {
        excess_speed += clamp(gap * (-SPRING_FRACTION * body.inv_dt), 0.0, MAX_SPRING_SPEED);
    }
    if excess_speed <= 0.0 {
        return vec3f(0.0);
    }
    let tangential = relative - normal * normal_speed;
    let friction_scale = friction * excess_speed * inverseSqrt(max(dot(tangential, tangential), 1e-20));
    return normal * excess_speed - tangential * select(0.0, min(friction_scale, 1.0), advances_time);
}

fn depenetration_depth(gap: f32) -> f32 {
    return clamp(
        -gap - select(0.0, 0.5 * body.collision.thickness, is_proxy_contact),
        0.0,
        MAX_DEPENETRATION_SPEED * body.dt,
    );
}

fn surface_velocity(shape: KinematicShape, point: vec3f) -> vec3f {
    return select(vec3f(0.0), shape.velocity + cross(shape.angular_velocity, point - shape.position), advances_time);
}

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

struct ContactResponse {
    velocity: vec3f,
    depenetration: vec3f,
    // From the particle to the contact point.
    arm: vec3f,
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
    let fraction = closest_along_segment(shape, local_point, span);
    let contact = signed_distance(shape, local_point + span * fraction);
    let normal = rotate(shape.rotation, normalize(contact.normal * length_squared - span * dot(contact.normal, span)));
    let gap = contact.distance - body.collision.thickness;
    let relative =
        mix(particle.velocity, other.velocity, fraction) - surface_velocity(shape, particle.position + edge * fraction);
    let own_weight = (1.0 - fraction) * particle.inverse_mass;
    let steepness =
        saturate((slope * inverseSqrt(length_squared) - EDGE_SLOPES.x) * (1.0 / (EDGE_SLOPES.y - EDGE_SLOPES.x)));
    let weight =
        steepness * own_weight * reciprocal(own_weight * (1.0 - fraction) + fraction * fraction * other.inverse_mass);
    return ContactResponse(
        contact_response(normal, gap, relative, shape.friction) * weight,
        normal * (depenetration_depth(gap) * weight),
        edge * fraction,
    );
}

// Returns the particle's velocity and accumulated depenetration after one shape. A proxy takes the reaction to the
// whole change since `initial_velocity`.
fn collide_convex(
    index: u32,
    rest: RestState,
    start: Particle,
    initial_velocity: vec3f,
    initial_depenetration: vec3f,
    shape: KinematicShape,
) -> ContactResponse {
    var particle = start;
    var depenetration = initial_depenetration;
    var moment = vec3f(0.0);
    is_proxy_contact = is_proxy(shape.proxy) && advances_time;
    let local_point = to_shape_space(shape, particle.position);
    let near = signed_distance(shape, local_point);
    let gap = near.distance - body.collision.thickness;
    let shape_velocity = surface_velocity(shape, particle.position);
    // On a shape this round, an edge would sink in by less than a quarter of the thickness, so edges are skipped.
    let is_round = rest.longest_edge * rest.longest_edge
        < 2.0 * body.collision.thickness * (shape.radius + body.collision.thickness);
    if !is_simple_scene && shape.kind != PLANE && !is_round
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
    particle.velocity += contact_response(normal, gap, particle.velocity - shape_velocity, shape.friction);
    depenetration += normal * max(depenetration_depth(gap) - max(dot(depenetration, normal), 0.0), 0.0);
    if is_proxy_contact && any(particle.velocity != initial_velocity) {
        let change = particle.velocity - initial_velocity;
        moment += cross(particle.position - shape.position, change);
        particle.velocity =
            initial_velocity + collide_with_proxy(shape.proxy, change, moment, rest.area * body.density);
    }
    is_proxy_contact = false;
    return ContactResponse(particle.velocity, depenetration, vec3f(0.0));
}

// Ends the substep that began at `time`: resolves contacts, and moves the particle by the velocity that is left.
fn collide_and_move(local_index: u32, start: Particle, initial_depenetration: vec3f, time: f32) -> Particle {
    var particle = start;
    var depenetration = initial_depenetration;
    let index = body.ranges.first_particle + local_index;
    let near_colliders = tick_states[index].near_colliders;
    if (near_colliders & NO_COLLIDER) != NO_COLLIDER && particle.inverse_mass != 0.0 {
        let nearby = vec2u(near_colliders, tick_states[index].far_colliders);
        let rest = rest_states[body.ranges.first_rest + local_index];
        // The nearest collider goes last, so it takes priority.
        for (var slot = 3; slot >= 0; slot--) {
            let collider = (nearby[slot >> 1u] >> (16u * u32(slot & 1))) & NO_COLLIDER;
            if collider != NO_COLLIDER {
                let shape = shape_at(body.collision.anchor_count + collider, time, LAST_SUBSTEP);
                let response = collide_convex(index, rest, particle, particle.velocity, depenetration, shape);
                particle.velocity = response.velocity;
                depenetration = response.depenetration;
            }
        }
    }
    if particle.inverse_mass != 0.0 {
        let height = particle.position.y - body.collision.ground_height;
        particle.velocity += contact_response(vec3f(0.0, 1.0, 0.0), height, particle.velocity, body.collision.friction);
        depenetration.y = max(depenetration.y, -height - particle.velocity.y * body.dt);
    }
    particle.position += particle.velocity * body.dt + depenetration;
    return particle;
}
