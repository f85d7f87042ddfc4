// One structural link on its own (XPBD), and the links and tethers that hold a particle to pins.
#import "poses.wgsl"

// The stretch over which a link lets go, as a share of its length or of the spacing.
const OPENING = 0.5;

fn heading(particle: Particle) -> vec3f {
    return particle.position + particle.velocity * body.step;
}

// The part of `apart` that a link takes back. One sweep a substep is itself as soft as half a unit of compliance;
// leaving that out makes the fabric the same at any substep count.
fn excess(apart: vec3f, rest_length: f32, compliance: f32) -> vec3f {
    let squared = max(dot(apart, apart), 1e-16);
    let inverse = inverseSqrt(squared);
    let stretch = squared * inverse - rest_length;
    var allowed = 0.0;
    let softness = compliance * body.compliance - 0.5;
    if softness > 0.0 {
        allowed = min(stretch * softness * reciprocal(1.0 + softness), rest_length * (body.reach - 1.0));
    }
    var taken = stretch - allowed;
    // Past its strength a link pulls less and less, until the CPU splits the cloth there.
    if body.tear_pull != 0.0 && taken * compliance > body.tear_pull * rest_length {
        let most = body.tear_pull * rest_length / compliance;
        taken = most * max(1.0 - (taken - most) / (OPENING * max(rest_length, body.spacing)), 0.0);
    }
    return apart * (taken * inverse);
}

// How far its pins pull a free particle from `start`. They are charged with the reaction.
fn pull_of_pins(own: u32, start: vec3f, inverse_mass: f32) -> vec3f {
    let has_links = body.tension_rounds == 0u || (body.flags & PINNED_TO_PROXY) != 0u;
    var pull = vec3f(0.0);
    let end = pins[body.first_pin + own].end_hold;
    for (var index = pins[body.first_pin + own].first_hold; index < end; index++) {
        let hold = holds[body.first_hold + index];
        let apart = heading(particle_at(body.first_particle + hold.pin)) - start - pull;
        let is_link = has_links && hold.compliance != 0.0;
        let reach = select(hold.length * body.reach, hold.length, is_link);
        // A tether would carry load past links that should tear.
        if is_link || (body.tear_pull == 0.0 && dot(apart, apart) > reach * reach) {
            let correction = excess(apart, reach, select(0.0, hold.compliance, is_link));
            pull += correction;
            if (body.flags & PINNED_TO_PROXY) != 0u {
                let mass = reciprocal(inverse_mass);
                push_anchor(hold.pin, correction * (-body.rate * mass), mass);
            }
        }
    }
    if any(pull != vec3f(0.0)) {
        exposures[body.first_particle + own].pin_impulse -= pull * (body.rate * reciprocal(inverse_mass));
    }
    return pull;
}
