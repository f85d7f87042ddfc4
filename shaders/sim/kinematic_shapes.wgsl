// The pose and velocity of an anchor or a collider at any time in the tick, including its proxy's drift.
#import "coupling/proxies.wgsl"

// Values of `when`: the substep whose drift is applied.
const LAST_SUBSTEP = 0u;
const PRESENT = 1u;
const NEXT_SUBSTEP = 2u;

// One of this body's shapes, `time` seconds into the tick.
fn shape_at(index: u32, time: f32, when: u32) -> KinematicShape {
    var shape = shapes[body.collision.first_shape + index];
    shape.position += shape.velocity * time;
    var rotation = mix(shape.rotation, shape.end_rotation, time * (1.0 / TICK_SECONDS));
    if is_proxy(shape.proxy) {
        let proxy = &proxies[shape.proxy];
        let next_dt = select(0.0, body.dt, when == NEXT_SUBSTEP);
        let is_previous = when == LAST_SUBSTEP;
        let half_turn = 0.5 * (select(proxy.rotation_drift, proxy.previous_rotation_drift, is_previous)
            + proxy.angular_velocity * next_dt);
        shape.position +=
            select(proxy.position_drift, proxy.previous_position_drift, is_previous) + proxy.velocity * next_dt;
        rotation += vec4f(half_turn * rotation.w + cross(half_turn, rotation.xyz), -dot(half_turn, rotation.xyz));
        // Contacts must allow for the acceleration that is applied together with their impulses.
        let due_dt = select(0.0, body.dt, is_previous && proxy.first_substep != 0u);
        shape.velocity += proxy.velocity + proxy.acceleration * due_dt;
        shape.angular_velocity += proxy.angular_velocity + proxy.angular_acceleration * due_dt;
    }
    if is_proxy(shape.proxy) || any(shape.end_rotation != shape.rotation) {
        shape.rotation = normalize(rotation);
    }
    return shape;
}

fn to_shape_space(shape: KinematicShape, point: vec3f) -> vec3f {
    return unrotate(shape.rotation, point - shape.position) + shape.pivot;
}
