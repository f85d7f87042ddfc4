// A garment's max distance, backstop and drive. In a substep they change velocities, ahead of contacts, so they make
// nothing cross. What contacts then leave beyond a limit that was asked for is put back at the end of the tick.
// One thread owns one particle and reads no other.
#import "targets.wgsl"

// In m/s, at which a particle that is already beyond a limit is drawn back.
const RETURN_SPEED = 1.0;
// A drive of one half has this angular frequency, in 1/s.
const DRIVE_FREQUENCY = 60.0;

// How far a particle may go behind its skinned position, or a negative number if there is no limit. With none given, one
// that rests inside its wearer's colliders may go no deeper, since they cannot keep it off the skin.
fn backstop_of(bound: SkinParticle) -> f32 {
    if body.garment.backstop >= 0.0 { return bound.backstop * body.garment.backstop; }
    return select(-1.0, body.collision.thickness, bound.depth > 0.0);
}

// Moves an offset from the skinned position to the near side of the backstop, and then within the max distance. Each
// limit is eased by its `slack`.
fn within_limits(start: vec3f, normal: vec3f, bound: SkinParticle, slack: vec2f) -> vec3f {
    var offset = start;
    let depth = backstop_of(bound) + slack.x;
    let radius = body.garment.backstop_radius;
    let reach = bound.max_distance * body.garment.max_distance + slack.y;
    // Drawing it in can take it back into a sphere, by less each time.
    for (var round = select(2, 0, radius > 0.0); round < 3; round++) {
        if backstop_of(bound) >= 0.0 {
            let from_center = offset + normal * (depth + radius);
            if radius == 0.0 {
                offset -= normal * min(dot(from_center, normal), 0.0);
            } else if dot(from_center, from_center) < radius * radius {
                offset += normalize(from_center) * radius - from_center;
            }
        }
        if dot(offset, offset) > reach * reach { offset = normalize(offset) * reach; }
    }
    return offset;
}

// How far an offset is behind its backstop, and beyond its max distance.
fn excess_of(offset: vec3f, normal: vec3f, bound: SkinParticle) -> vec2f {
    let radius = body.garment.backstop_radius;
    let from_center = offset + normal * (backstop_of(bound) + radius);
    let behind = select(radius - length(from_center), -dot(from_center, normal), radius == 0.0);
    return vec2f(behind, length(offset) - bound.max_distance * body.garment.max_distance);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn limit_to_skin(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let local_index = garment_particle(group, lane, IS_LIMITED_BY_SKIN);
    if local_index == NO_INDEX || current_substep.index >= body.substeps { return; }
    let index = body.ranges.first_particle + local_index;
    let particle = solved_at(index);
    if particle.inverse_mass == 0.0 { return; }
    let bound = skin_particles[body.ranges.first_skin_particle + local_index];
    let skin = skin_targets[index];
    let skin_velocity = (skin.end.xyz - skin.start.xyz) * (1.0 / TICK_SECONDS);
    let time = f32(current_substep.index) * body.dt;
    let offset = particle.position - (skin.start.xyz + skin_velocity * time);
    let fractions = vec2f(time, time + body.dt) * (1.0 / TICK_SECONDS);

    let free = particle.velocity - skin_velocity;
    var relative = free;
    let drive = bound.drive * body.garment.drive;
    if drive > 0.0 {
        // A critically damped spring, by the implicit Euler method.
        let rate = DRIVE_FREQUENCY * drive * reciprocal(max(1.0 - drive, 1e-6));
        let factor = reciprocal(1.0 + rate * body.dt);
        relative = (relative - offset * (rate * rate * body.dt)) * (factor * factor);
    }
    let normal = normalize(mix(skin.start_normal.xyz, skin.end_normal.xyz, fractions.x));
    let slack = max(excess_of(offset, normal, bound) - RETURN_SPEED * body.dt, vec2f(0.0));
    let next = offset + relative * body.dt;
    let next_normal = normalize(mix(skin.start_normal.xyz, skin.end_normal.xyz, fractions.y));
    let change = relative - free + (within_limits(next, next_normal, bound, slack) - next) * body.inv_dt;
    if any(change != vec3f(0.0)) {
        solved[index].velocity_margin = vec4f(particle.velocity + change, particle.margin);
        tick_states[index].pin_impulse -= change * reciprocal(particle.inverse_mass);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn clamp_to_skin(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let local_index = garment_particle(group, lane, IS_LIMITED_BY_SKIN);
    if local_index == NO_INDEX || body.substeps == 0u { return; }
    let index = body.ranges.first_particle + local_index;
    let particle = particle_at(index);
    let skin = skin_targets[index];
    let offset = particle.position - skin.end.xyz;
    let bound = skin_particles[body.ranges.first_skin_particle + local_index];
    let slack = select(vec2f(1e6), vec2f(0.0), vec2(body.garment.backstop >= 0.0, body.garment.is_strict != 0u));
    let limited = within_limits(offset, skin.end_normal.xyz, bound, slack);
    if particle.inverse_mass != 0.0 && any(limited != offset) {
        particles[index].position_mass = vec4f(skin.end.xyz + limited, particle.inverse_mass);
    }
}
