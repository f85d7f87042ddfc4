// A particle between two colliders that leave it too little room. It is put halfway between them and held by friction
// (flypapering; Baraff, Witkin and Kass 2003). A dynamic one rests on the other through it.
#import "contact_response.wgsl"

// Surfaces face each other if the cosine between their normals is below this.
const FACING_COSINE = -0.9;
// A pinched particle is backed by a solid. If all of a body were, it would seem this many times as heavy as it and the
// dynamic collider together, which still leaves the proxy's sums in range.
const BACKING = 64.0;

// A collider, where it is nearest to the particle.
struct Surface {
    normal: vec3f,
    gap: f32,
    velocity: vec3f,
    friction: f32,
    // From its centre of mass.
    arm: vec3f,
    proxy: u32,
}

// Among the colliders that the thread's particle has met in this substep. Its normal is zero at first.
var<private> nearest_surface: Surface;

// The impulse that stops `load` from closing `gap` on `support`, which it is given. Returns its normal part.
fn carry_load(load: Surface, support: Surface, gap: f32, slide: vec3f, mass: f32) -> f32 {
    let proxy = &proxies[load.proxy];
    let own_mass = reciprocal(proxy.fixed_point_scale * proxy.velocity_per_unit);
    let body_mass = body.unit_mass * f32(body.ranges.particle_count);
    let backed_mass = min(mass * BACKING * (own_mass + body_mass) * reciprocal(body_mass), 0.5 * own_mass);
    is_proxy_contact = true;
    let change = contact_response(load.normal, gap, support.velocity + slide - load.velocity, load.friction);
    is_proxy_contact = false;
    if all(change == vec3f(0.0)) { return 0.0; }
    return backed_mass * dot(collide_with_proxy(load.proxy, change, cross(load.arm, change), backed_mass), load.normal);
}

// Takes a particle's response to one more surface, and returns what it should be.
fn resolve_pinch(surface: Surface, response: ContactResponse, mass: f32) -> ContactResponse {
    let other = nearest_surface;
    if surface.gap < other.gap || all(other.normal == vec3f(0.0)) { nearest_surface = surface; }
    let gap = surface.gap + other.gap;
    let closing = dot(surface.velocity - other.velocity, surface.normal);
    if dot(surface.normal, other.normal) > FACING_COSINE || gap > max(closing, 0.0) * body.dt + SLOP { return response; }

    var load = surface;
    var support = other;
    if is_proxy(other.proxy) {
        load = other;
        support = surface;
    }
    let is_carrying = is_proxy(load.proxy) && !is_proxy(support.proxy) && advances_time;
    let held_velocity = select(0.5 * (load.velocity + support.velocity), support.velocity, is_carrying);
    let relative = response.velocity - held_velocity;
    var slide = relative - support.normal * dot(relative, support.normal);
    let inv_speed = inverseSqrt(max(dot(slide, slide), 1e-20));
    let friction = select(0.0, load.friction + support.friction, advances_time);
    var pressure = max(-gap, 0.0) * body.inv_dt;
    if is_carrying {
        let dragged = slide * max(1.0 - friction * pressure * inv_speed, 0.0);
        pressure = carry_load(load, support, gap, dragged, mass) * reciprocal(mass);
    }
    slide *= max(1.0 - friction * pressure * inv_speed, 0.0);
    let max_shift = MAX_DEPENETRATION_SPEED * body.dt;
    let shift = clamp(0.5 * (load.gap - support.gap), -max_shift, max_shift);
    return ContactResponse(held_velocity + slide, support.normal * shift, vec3f(0.0));
}
