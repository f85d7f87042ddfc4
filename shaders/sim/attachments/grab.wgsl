// The user's grab: a force-limited velocity motor that pulls a small region of a body towards a goal.
#import "../data.wgsl"

// The target velocity is the distance to the goal times this rate in 1/s, up to this speed in m/s.
const GRAB_RATE = 30.0;
const MAX_GRAB_SPEED = 12.0;

fn clamp_length(vector: vec3f, max_length: f32) -> vec3f {
    return vector * min(max_length * inverseSqrt(max(dot(vector, vector), 1e-16)), 1.0);
}

// Particles that a cut has separated from the grabbed one are not pulled.
fn grab_delta_velocity(rest_position: vec3f, particle: Particle) -> vec3f {
    let grabbed = solved_at(body.ranges.first_particle + body.grab.particle).position;
    let is_near =
        distance(rest_position, rest_states[body.ranges.first_rest + body.grab.particle].position) <= body.grab.radius;
    if !is_near || distance(particle.position, grabbed) > 3.0 * body.grab.radius { return vec3f(0.0); }
    return clamp_length(
        clamp_length((body.grab.goal - grabbed) * GRAB_RATE, MAX_GRAB_SPEED) - particle.velocity,
        body.grab.max_delta_velocity,
    );
}
