// Contact solve for self-collision and collision between bodies: one Jacobi iteration on velocities, with Coulomb
// friction. Mass splitting (Tonge et al. 2012) lets all contacts act at once and conserves momentum.
// One thread owns one primitive's candidates. It reads `solved`, and adds only to integer atomics.
#import "../jacobi_deltas.wgsl"
#import "primitives.wgsl"

// Under-relaxation leaves room for more contacts than the last substep had.
const RELAXATION = 0.75;
// Only a body with edge primitives reports overlap, since it rests on few points.
const MIN_REPORTED_OVERLAP = 0.1;

struct Contact {
    normal: vec3f,
    // How much faster they approach than the gap allows, in m/s.
    excess_speed: f32,
    relative: vec3f,
    friction: f32,
    // The primitive's particles and then the target's. Their weights have opposite signs.
    indices: vec4u,
    weights: vec4f,
    // Penetration as a fraction of the separation; zero once they have crossed.
    overlap: f32,
}

// A candidate and its face.
struct Target {
    candidate: u32,
    face: vec4u,
}

fn pair_of(candidate: u32) -> u32 {
    return body.collision.first_pair + ((candidate >> PAIR_SHIFT) & PAIR_BITS);
}

fn target_of(candidate: u32, is_edge: bool) -> Target {
    if candidate == NO_INDEX { return Target(NO_INDEX, vec4u(0u)); }
    let face = (candidate & TARGET_BITS) >> select(0u, 2u, is_edge);
    return Target(candidate, faces[pairs[pair_of(candidate)].first_face + face]);
}

fn evaluate_contact(own_body: u32, primitive: vec2u, candidate: u32, face: vec4u) -> Contact {
    let is_edge = primitive.x != primitive.y;
    let pair = pairs[pair_of(candidate)];
    let corners = select(face.xyz, face_edge(face, candidate & 3u).xyx, is_edge);
    let ends = body.ranges.first_particle + primitive;
    let others = pair.first_particle + corners;
    let indices = select(vec4u(ends.x, others), vec4u(ends, others.xy), is_edge);
    // Loaded together with the positions, so that their latencies overlap.
    let velocities =
        mat4x3f(
            solved_at(indices.x).velocity,
            solved_at(indices.y).velocity,
            solved_at(indices.z).velocity,
            solved_at(indices.w).velocity,
        );
    let start = solved_at(ends.x).position - pair.origin_offset;
    let closest = closest_points(start, solved_at(ends.y).position - pair.origin_offset, positions_of(others), is_edge);

    let height = dot(closest.delta, closest.normal);
    let is_behind = height < 0.0;
    let has_crossed = (candidate & select(BEHIND, IN_FRONT, is_behind)) != 0u;
    var normal = closest.normal * select(1.0, -1.0, is_behind != has_crossed);
    let lateral = closest.delta - closest.normal * height;
    if dot(lateral, lateral) > EDGE_TOLERANCE * EDGE_TOLERANCE * pair.separation * pair.separation
        || closest.query_weights.x + closest.query_weights.y == 0.0 {
        if has_crossed || is_edge { return Contact(); }
        normal = normalize(closest.delta);
    } else if is_behind && !has_crossed && !is_edge && bodies[pair.body].ranges.cell_count > 0u {
        return Contact();
    }
    let weights =
        select(vec4f(1.0, -closest.target_weights), vec4f(closest.query_weights, -closest.target_weights.xy), is_edge);
    let relative = velocities * weights;
    let distance = dot(closest.delta, normal);
    let closing = -dot(relative, normal);
    var separation = pair.separation;
    if closing <= (distance - separation) * body.inv_dt { return Contact(); }
    if pair.body == own_body {
        // Near a fold, layers can be no further apart than the fabric between them allows.
        let at_rest = rest_delta(primitive, corners, closest);
        if dot(at_rest, at_rest) < 4.0 * separation * separation {
            separation = 0.5 * length(at_rest);
        }
    }
    // The strain limit's displacement takes no time, so it is only blocked: no friction, and no pushing apart.
    let advances_time = current_substep.index != STRAIN_LIMIT_STEP;
    let gap = max(distance - separation, select(0.0, -1.5 * separation, advances_time));
    let overlap = select(1.0 - distance * reciprocal(separation), 0.0, has_crossed || separation < pair.separation);
    let friction = select(0.0, pair.friction, advances_time);
    return Contact(normal, closing - gap * body.inv_dt, relative, friction, indices, weights, overlap);
}

fn apply_correction(index: u32, change: vec3f, fraction: f32, weight: f32) {
    if fraction != 0.0 {
        add_delta(index, change * fraction);
        atomicAdd(&jacobi_deltas[index].weight, i32(abs(fraction) * FIXED_POINT_SCALE));
        atomicAdd(&jacobi_deltas[index].contact_count, i32(abs(weight) * FIXED_POINT_SCALE));
    }
}

fn resolve_contact(contact: Contact) {
    if contact.excess_speed <= 0.0 { return; }
    let a = solved_at(contact.indices.x);
    let b = solved_at(contact.indices.y);
    let c = solved_at(contact.indices.z);
    let d = solved_at(contact.indices.w);
    let weighted_inverse_masses =
        contact.weights * vec4f(a.inverse_mass, b.inverse_mass, c.inverse_mass, d.inverse_mass);
    let sum = dot(
        abs(weighted_inverse_masses),
        max(vec4f(a.contact_count, b.contact_count, c.contact_count, d.contact_count), vec4f(1.0)),
    );
    if sum == 0.0 { return; }
    let tangential = contact.relative - contact.normal * dot(contact.relative, contact.normal);
    let friction_scale =
        min(contact.friction * contact.excess_speed * inverseSqrt(max(dot(tangential, tangential), 1e-20)), 1.0);
    let change = contact.normal * contact.excess_speed - tangential * friction_scale;
    let fractions = weighted_inverse_masses * (RELAXATION * reciprocal(sum));
    apply_correction(contact.indices.x, change, fractions.x, contact.weights.x);
    apply_correction(contact.indices.y, change, fractions.y, contact.weights.y);
    apply_correction(contact.indices.z, change, fractions.z, contact.weights.z);
    apply_correction(contact.indices.w, change, fractions.w, contact.weights.w);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn solve_contacts(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let local_index = job.first + lane;
    if local_index >= body.ranges.particle_count + body.ranges.edge_count || body.collision.pair_count == 0u
        || !is_solving() {
        return;
    }
    var list = candidates[body.ranges.first_primitive + local_index];
    if list[0].x == NO_INDEX { return; }
    let primitive = primitive_ends(local_index);

    // Only the worst contact from each of two opposite directions is resolved.
    var first = Contact();
    var second = Contact();
    // Each face is prefetched one iteration ahead, to hide the latency.
    var prefetched = target_of(list[0].x, primitive.x != primitive.y);
    while prefetched.candidate != NO_INDEX {
        let current = prefetched;
        list = array(vec4u(list[0].yzw, list[1].x), vec4u(list[1].yzw, NO_INDEX));
        prefetched = target_of(list[0].x, primitive.x != primitive.y);
        let next = evaluate_contact(job.body, primitive, current.candidate, current.face);
        if dot(next.normal, first.normal) >= 0.0 {
            if next.excess_speed > first.excess_speed { first = next; }
        } else if next.excess_speed > second.excess_speed {
            second = next;
        }
    }
    let overlap = max(first.overlap, second.overlap);
    if overlap > MIN_REPORTED_OVERLAP && body.ranges.edge_count > 0u {
        atomicMax(&peaks[job.body].overlap, bitcast<u32>(overlap));
    }
    resolve_contact(first);
    resolve_contact(second);
}
