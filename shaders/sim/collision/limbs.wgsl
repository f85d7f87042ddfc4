// Where a garment's wearer leaves it no room. Limbs overlap each other and the floor, and nothing can stop them. Cloth
// that they gripped or squeezed out would be stretched against its pins, so they yield instead.
// A garment meets its wearer's colliders after all others.
#import "pinch.wgsl"

// Two surfaces form a wedge if the cosine between their normals is below this.
const WEDGE_COSINE = -0.5;
// In thicknesses: the room that a limb leaves on a floor or a wall, for cloth that lies there in folds.
const FOLD_ROOM = 6.0;
// In m/s². A garment's friction grows with the load only up to this. So a tight skirt rides up a leg, and a cape that is
// lain on slides with its wearer.
const MAX_GRIP_LOAD = 100.0;

// Among the limbs that the thread's particle has met in this substep. Its normal is zero at first.
var<private> nearest_limb: Surface;
// Its velocity before it met any.
var<private> velocity_before_limbs: vec3f;

// Whether a limb would crush the particle against something else, and so passes over it.
fn would_crush(normal: vec3f, gap: f32) -> bool {
    return dot(normal, nearest_surface.normal) < WEDGE_COSINE && gap + nearest_surface.gap < FOLD_ROOM * body.collision.thickness;
}

// The share of its friction that a collider has, for a particle that meets it at this speed.
fn grip_share(closing_speed: f32) -> f32 {
    return min(MAX_GRIP_LOAD * body.dt * reciprocal(max(closing_speed, 1e-9)), 1.0);
}

// Takes a particle's response to one more limb, and returns what it should be. Between two, it slides freely.
fn resolve_limbs(limb: Surface, response: ContactResponse) -> ContactResponse {
    let other = nearest_limb;
    if limb.gap < other.gap || all(other.normal == vec3f(0.0)) { nearest_limb = limb; }
    let closing = max(dot(limb.velocity - other.velocity, limb.normal), 0.0);
    if dot(limb.normal, other.normal) > WEDGE_COSINE || limb.gap + other.gap > closing * body.dt + SLOP { return response; }
    let normal = normalize(limb.normal - other.normal);
    let relative = velocity_before_limbs - 0.5 * (limb.velocity + other.velocity);
    let max_shift = MAX_DEPENETRATION_SPEED * body.dt;
    let shift = clamp(0.5 * (other.gap - limb.gap), -max_shift, max_shift);
    return ContactResponse(velocity_before_limbs - normal * dot(relative, normal), normal * shift, vec3f(0.0));
}

// Keeps limbs from pushing the particle into the nearest other collider.
fn after_limbs(response: ContactResponse) -> ContactResponse {
    let wall = nearest_surface;
    if all(nearest_limb.normal == vec3f(0.0)) || is_proxy(wall.proxy) { return response; }
    return ContactResponse(
        response.velocity + contact_response(wall.normal, wall.gap, response.velocity - wall.velocity, 0.0),
        response.depenetration - wall.normal * min(dot(response.depenetration, wall.normal) + max(wall.gap, 0.0), 0.0),
        vec3f(0.0),
    );
}
