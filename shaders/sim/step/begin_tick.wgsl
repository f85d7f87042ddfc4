// The first pass of a tick: applies teleports, resets, damping and blasts, samples the wind, and picks the nearest
// colliders. One thread owns one particle and reads no other.
#import "../attachments/anchors.wgsl"
#import "../collision/signed_distance.wgsl"
#import "../wind.wgsl"

// The metres, beyond its own travel, that constraints may move a particle in a tick.
const COLLIDER_MARGIN = 0.3;
// The fraction of its speed by which a particle that is tethered or near a collider is perturbed.
const BUCKLING_NOISE = 0.001;

// The same buffer as `tick_states`, to be written in whole vectors as particles are.
@group(0) @binding(5) var<storage, read_write> tick_state_vectors: array<array<vec4u, 2>>;

// Moves a particle within reach of pins that have teleported, without giving it any velocity.
fn follow_teleported_pins(pin: Pin, start: vec3f) -> vec3f {
    var position = start;
    for (var index = pin.first_constraint; index < pin.end_constraint; index++) {
        let constraint = pin_constraints[body.ranges.first_pin_constraint + index];
        let pinned = pin_position(
            pins[body.ranges.first_pin + constraint.pin].anchor,
            rest_states[body.ranges.first_rest + constraint.pin].position,
            0.0,
            PRESENT,
        );
        let pin_distance = distance(position, pinned);
        if pin_distance > constraint.length * body.stretch.locking_stretch {
            position = pinned + (position - pinned) * (constraint.length * body.stretch.locking_stretch / pin_distance);
        }
    }
    return position;
}

// Whether the nearest pin is so deep inside a collider, such as a hook, that the particle could not get clear of it.
fn is_pinned_inside(shape: KinematicShape, pin: Pin, longest_edge: f32) -> bool {
    if pin.first_constraint == pin.end_constraint { return false; }
    let constraint = pin_constraints[body.ranges.first_pin_constraint + pin.end_constraint - 1u];
    let pinned = pin_position(
        pins[body.ranges.first_pin + constraint.pin].anchor,
        rest_states[body.ranges.first_rest + constraint.pin].position,
        0.0,
        PRESENT,
    );
    let depth = body.collision.thickness - signed_distance(shape, to_shape_space(shape, pinned)).distance;
    return depth > 0.5 * body.collision.thickness && constraint.length < depth + longest_edge;
}

// A lower bound on the gap that `nearby_colliders` could find to any shape under a BVH node.
fn min_gap_to_node(node: KinematicShape, particle: Particle) -> f32 {
    let box_distance = box_signed_distance(node.half_size, particle.position - node.position).distance;
    let scale = 1.0 - 1.5 * TICK_SECONDS * node.angular_velocity.x;
    return select(
        -1e30,
        box_distance * scale - 1.5 * TICK_SECONDS * (length(particle.velocity) + node.velocity.x),
        box_distance > 0.0 && scale > 0.0,
    );
}

// The four nearest, nearest first.
fn nearby_colliders(particle: Particle, pin: Pin, longest_edge: f32) -> vec4u {
    var found = vec4u(NO_COLLIDER);
    var gaps = vec4f(COLLIDER_MARGIN + longest_edge + body.collision.thickness);
    for (var index = body.collision.anchor_count; index < body.collision.shape_count; index++) {
        let shape = shapes[body.collision.first_shape + index];
        if shape.kind == BVH_NODE {
            if min_gap_to_node(shape, particle) >= gaps.w { index += shape.descendant_count; }
            continue;
        }
        let offset = particle.position - shape.position;
        let closing = length(particle.velocity - shape.velocity - cross(shape.angular_velocity, offset));
        let gap =
            signed_distance(shape, to_shape_space(shape, particle.position)).distance - 1.5 * TICK_SECONDS * closing;
        if gap >= gaps.w || is_pinned_inside(shape, pin, longest_edge) { continue; }
        let displaced = vec4f(gap) < gaps;
        let takes_previous = vec4<bool>(false, displaced.xyz);
        found =
            select(found, select(vec4u(index - body.collision.anchor_count), found.xxyz, takes_previous), displaced);
        gaps = select(gaps, select(vec4f(gap), gaps.xxyz, takes_previous), displaced);
    }
    return found;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn begin_tick(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let local_index = job.first + lane;
    if local_index >= body.ranges.particle_count { return; }
    let index = body.ranges.first_particle + local_index;
    let rest = rest_states[body.ranges.first_rest + local_index];
    let pin = pins[body.ranges.first_pin + local_index];

    var particle = particle_at(index);
    if (body.flags & FROM_REST) != 0u {
        particle = Particle(rest.position, 0.0, vec3f(0.0), 0.0);
    }
    if any(body.teleport.rotation.xyz != vec3f(0.0)) {
        particle.position = rotate(body.teleport.rotation, particle.position);
        particle.velocity = rotate(body.teleport.rotation, particle.velocity);
    }
    particle.position += body.teleport.translation;
    particle.inverse_mass = select(0.0, 1.0 / (rest.area * body.density), pin.anchor == NO_INDEX);
    if (body.flags & ANCHOR_TELEPORTED) != 0u {
        if pin.anchor == NO_INDEX {
            particle.position = follow_teleported_pins(pin, particle.position);
        } else {
            particle.position = pin_position(pin.anchor, rest.position, 0.0, PRESENT);
        }
    }
    let frame = frames[body.ranges.first_frame + rest.piece];
    let relative_velocity = particle.velocity - (frame.velocity + cross(frame.angular_velocity, particle.position));
    if body.substeps > 0u && pin.anchor == NO_INDEX {
        particle.velocity -= relative_velocity * body.damping;
    }
    if body.blast.speed != 0.0 && pin.anchor == NO_INDEX {
        let outward = particle.position - body.blast.center;
        particle.velocity +=
            normalize(outward) * (body.blast.speed * max(1.0 - length(outward) / body.blast.radius, 0.0));
    }
    let nearby = nearby_colliders(particle, pin, rest.longest_edge);
    // A perfectly flat sheet would balance on its edge, on the ground or on its pins. Noise lets it buckle.
    let may_land = nearby.x != NO_COLLIDER || body.collision.mesh_count > 0u
        || particle.position.y < body.collision.ground_height + COLLIDER_MARGIN;
    let is_tethered = pin.first_constraint != pin.end_constraint;
    if (may_land || is_tethered) && body.substeps > 0u && body.ranges.cell_count == 0u && pin.anchor == NO_INDEX {
        particle.velocity += lattice(vec3i(vec3u(local_index, local_index >> 8u, local_index >> 16u)))
            * (BUCKLING_NOISE * length(select(relative_velocity, particle.velocity, may_land)));
    }
    particles[index] = pack_particle(particle);
    solved[index] = pack_particle(particle);
    let air = bitcast<vec3u>(wind_at(particle.position) * body.wind_response);
    tick_state_vectors[index] =
        array(vec4u(air, nearby.x | (nearby.y << 16u)), vec4u(vec3u(0u), nearby.z | (nearby.w << 16u)));
}
