// Contact solve for cloth and soft bodies: one Jacobi iteration on velocities, with Coulomb friction. Each particle's
// mass is split among its contacts (Tonge et al. 2012), so all act at once and momentum is kept.
// One thread owns one contact. It reads `solved`, and adds only to integer atomics.
#import "lists.wgsl"

// Mass splitting assumes that all of a particle's contacts push it one way. Any factor under 2 is still stable.
const OVER_RELAXATION = 1.6;
// A pinned particle counts as this fraction of a typical one's inverse mass. At zero, a contact that pins bear nearly all
// of would throw its free particles, and give the pins an impulse with no bound.
const PINNED_INVERSE_MASS = 0.5;
// The fraction of a contact's `push` that one substep makes.
const PUSH_FRACTION = 0.5;
// Where a crossing's contour would be no shorter either way, this much of `CollisionPair.away` decides.
const AWAY_WEIGHT = 0.01;

// The way in which moving the first body shortens its crossings with the second.
fn untangling_direction(index: u32) -> vec3f {
    let pair = &pairs[index];
    let gradient = vec3f(vec3i(
        atomicLoad(&pair.contour_gradient[0]),
        atomicLoad(&pair.contour_gradient[1]),
        atomicLoad(&pair.contour_gradient[2]),
    ));
    return normalize(pair.away * (AWAY_WEIGHT * f32(atomicLoad(&pair.crossing_count))) - gradient * (1.0 / GRADIENT_SCALE));
}

fn solve_contact(contact: Contact) {
    let corners = array(
        solved_at(contact.indices.x),
        solved_at(contact.indices.y),
        solved_at(contact.indices.z),
        solved_at(contact.indices.w),
    );
    let inverse_masses =
        vec4f(corners[0].inverse_mass, corners[1].inverse_mass, corners[2].inverse_mass, corners[3].inverse_mass);
    let loads = vec4f(vec4i(
        load_of(contact.indices.x),
        load_of(contact.indices.y),
        load_of(contact.indices.z),
        load_of(contact.indices.w),
    )) * (1.0 / FIXED_POINT_SCALE);
    let pair = contact.pair_flags >> PAIR_SHIFT;
    let is_swapped = (contact.pair_flags & IS_SWAPPED) != 0u;
    let is_pinned = inverse_masses == vec4f(0.0);
    if all(is_pinned | (contact.weights == vec4f(0.0))) { return; }
    var scales = inverse_masses;
    if any(is_pinned) {
        let both = pairs[pair].bodies;
        let of_second = is_of_first_side(contact.pair_flags) == vec4(is_swapped);
        let typical = select(vec4f(reciprocal(bodies[both.x].unit_mass)), vec4f(reciprocal(bodies[both.y].unit_mass)), of_second);
        scales = select(scales, typical, is_pinned);
    }
    let shares = max(loads * (1.0 / OVER_RELAXATION), abs(contact.weights));
    let compliance = dot(abs(contact.weights) * select(scales, scales * PINNED_INVERSE_MASS, is_pinned), shares);
    if compliance < 1e-12 { return; }

    var normal = contact.normal;
    var friction = select(pairs[pair].friction, 0.0, current_substep.index == STRAIN_LIMIT_STEP);
    if (contact.pair_flags & IS_CROSSING) != 0u {
        normal = untangling_direction(pair) * select(1.0, -1.0, is_swapped);
        friction = 0.0;
    }
    let relative = mat4x3f(corners[0].velocity, corners[1].velocity, corners[2].velocity, corners[3].velocity)
        * contact.weights;
    let excess_speed = max(contact.min_speed - dot(relative, normal), 0.0);
    let push = normal * (PUSH_FRACTION * contact.push * bodies[pairs[pair].bodies.x].inv_dt * reciprocal(compliance));
    let tangential = relative - normal * dot(relative, normal);
    let friction_scale = min(friction * excess_speed * inverseSqrt(max(dot(tangential, tangential), 1e-20)), 1.0);
    let impulse = (normal * excess_speed - tangential * friction_scale) * reciprocal(compliance);
    for (var k = 0; k < 4; k++) {
        if contact.weights[k] == 0.0 { continue; }
        if contact.push > 0.0 { add_push(contact.indices[k], push * (contact.weights[k] * inverse_masses[k])); }
        add_delta(contact.indices[k], impulse * (contact.weights[k] * scales[k]));
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn solve_contacts(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let count = contact_count();
    for (var item = thread.x; item < count; item += groups.x * WORKGROUP_SIZE) {
        if (contacts[item].pair_flags & IS_CLOSING) != 0u { solve_contact(contacts[item]); }
    }
}
