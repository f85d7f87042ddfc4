// A particle's move in one substep, after its contacts with cloth and soft bodies, convex colliders and the ground.
#import "../jacobi_deltas.wgsl"
#import "nearby_colliders.wgsl"
#import "shape_contacts.wgsl"

struct Motion {
    velocity: vec3f,
    // Beyond `frame_travel`.
    displacement: vec3f,
}

fn frame_travel() -> vec3f {
    return select(vec3f(0.0), body.collision.frame_velocity * body.dt, advances_time);
}

// Whether a particle's move is found by `predict_motion`, and not as it is integrated.
fn is_predicted(status: u32) -> bool {
    return status != 0u || body.collision.mesh_count > 0u;
}

// Applies a particle's deltas, and then collides it in the substep that began at `time`.
fn collide_with_shapes(local_index: u32, start: Particle, status: u32, time: f32) -> ContactResponse {
    var particle = start;
    var depenetration = vec3f(0.0);
    let index = body.ranges.first_particle + local_index;
    var change = vec3f(0.0);
    if status != 0u || has_flag(NEEDS_FACE_CONTACTS) { change = take_delta(index); }
    let rest = rest_states[body.ranges.first_rest + local_index];
    if particle.inverse_mass == 0.0 {
        if advances_time && any(change != vec3f(0.0)) {
            _ = velocity_after(local_index, particle, change * (body.unit_mass * reciprocal(rest.area * body.density)));
        }
        return ContactResponse(particle.velocity, vec3f(0.0), vec3f(0.0));
    }
    particle.velocity += change;
    if !advances_time && all(particle.velocity == vec3f(0.0)) { return ContactResponse(); }

    var cursor = colliders_of(index);
    loop {
        cursor = next_collider(cursor, local_index, particle, rest.longest_edge);
        if cursor.shape == NO_INDEX { break; }
        let shape = collider_at(cursor.shape, time);
        // Where a limb leaves its garment no room, the fabric keeps its length and sinks in.
        if !advances_time && shape.is_of_wearer != 0u { continue; }
        let response = collide_convex(index, rest, particle, particle.velocity, depenetration, shape);
        particle.velocity = response.velocity;
        depenetration = response.depenetration;
    }
    if !is_simple_scene && has_flag(IS_GARMENT) {
        let response = after_limbs(ContactResponse(particle.velocity, depenetration, vec3f(0.0)));
        particle.velocity = response.velocity;
        depenetration = response.depenetration;
    }
    let height = particle.position.y - body.collision.ground_height;
    particle.velocity += contact_response(vec3f(0.0, 1.0, 0.0), height, particle.velocity, body.collision.friction);
    depenetration.y = max(depenetration.y, -height - particle.velocity.y * body.dt);
    return ContactResponse(particle.velocity, depenetration, vec3f(0.0));
}

// Shortens a move so that it stays within `margin` of the particle's predicted path, where its contacts were sought.
fn limit_motion(start: Particle, response: ContactResponse, margin: f32) -> Motion {
    let displacement = response.velocity * body.dt + response.depenetration - frame_travel();
    if !has_flag(IS_PAIRED) { return Motion(response.velocity, displacement); }
    let path = start.velocity * body.dt - frame_travel();
    let stray = displacement - path * saturate(dot(displacement, path) * reciprocal(max(dot(path, path), 1e-20)));
    let scale = min(margin * inverseSqrt(max(dot(stray, stray), 1e-20)), 1.0);
    return Motion(response.velocity, displacement * scale);
}
