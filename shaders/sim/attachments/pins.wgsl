// Moves pinned particles with their anchors, and measures the force on them.
#import "anchors.wgsl"

// m/s at which a newly pinned particle is drawn to its pin.
const PIN_APPROACH_SPEED = 5.0;

fn pinned_velocity(anchor: u32, rest_position: vec3f, position: vec3f, time: f32) -> vec3f {
    let error = position - pin_position(anchor, rest_position, time, PRESENT);
    let remaining = error * max(1.0 - PIN_APPROACH_SPEED * body.dt * inverseSqrt(max(dot(error, error), 1e-16)), 0.0);
    return (pin_position(anchor, rest_position, time + body.dt, NEXT_SUBSTEP) + remaining - position) * body.inv_dt;
}

// Returns the velocity that keeps a particle on its pin. The pin takes the `change` of velocity and the `force` that a
// free particle would have had.
fn follow_pin(local_index: u32, particle: Particle, change: vec3f, force: vec3f) -> vec3f {
    let rest = rest_states[body.ranges.first_rest + local_index];
    let mass = rest.area * body.density;
    var velocity = vec3f(0.0);
    let is_still = (body.flags & ANCHORS_STILL) != 0u;
    if !is_still || current_substep.index == 0u || any(particle.velocity != velocity) {
        let time = f32(current_substep.index) * body.dt;
        velocity =
            pinned_velocity(pins[body.ranges.first_pin + local_index].anchor, rest.position, particle.position, time);
    }
    let impulse = (particle.velocity - velocity + change) * mass + force * body.dt;
    tick_states[body.ranges.first_particle + local_index].pin_impulse += impulse;
    if (body.flags & PINNED_TO_PROXY) != 0u {
        apply_anchor_impulse(local_index, impulse, 2.0 * mass);
    }
    return velocity;
}
