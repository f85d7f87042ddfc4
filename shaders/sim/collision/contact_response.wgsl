// The response of one point of a body to one surface of a collider, with Coulomb friction.
//
// Contacts are speculative: each is a plane found at the start of the substep, which limits the velocity towards it. A
// convex shape lies wholly behind that plane, so nothing tunnels at any speed.
#import "../kinematic_shapes.wgsl"

// Gaps this small count as touching, so that rounding does not shake a resting particle.
const SLOP = 2e-5;
// In m/s. Depenetration moves a particle without changing its velocity.
const MAX_DEPENETRATION_SPEED = 0.8;
// Against a proxy: the fraction of a penetration that an impulse removes in a substep, and its largest speed in m/s.
const SPRING_FRACTION = 0.1;
const MAX_SPRING_SPEED = 0.1;
// In m/s² and m/s. Cloth that is deep in a solid is drawn out by no more force than this, so its own threads can guide it.
const ESCAPE_ACCELERATION = 60.0;
const ESCAPE_SPEED = 0.5;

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

// The change of velocity for cloth that is deep in a solid: it goes no deeper, and gathers speed outward.
fn escape_response(normal: vec3f, relative: vec3f) -> vec3f {
    let speed = dot(relative, normal);
    let push = select(0.0, ESCAPE_ACCELERATION * body.dt, advances_time);
    return normal * max(min(max(speed, 0.0) + push, ESCAPE_SPEED) - speed, 0.0);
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

struct ContactResponse {
    velocity: vec3f,
    depenetration: vec3f,
    // From the particle to the contact point.
    arm: vec3f,
}
