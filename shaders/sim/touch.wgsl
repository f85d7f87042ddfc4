// Keeps each particle away from the faces on its list, with Coulomb friction, by nudging it and their corners.
// One thread owns one particle's list. Only `solved` is read, and nothing writes it here.
#import "faces.wgsl"
#import "nudges.wgsl"

// Two layers each push on the other, so a contact does half the work.
const RELAXATION = 0.5;

struct Touch {
    normal: vec3f,
    // m/s by which they close too fast.
    excess: f32,
    relative: vec3f,
    friction: f32,
    corners: vec3u,
    weights: vec3f,
    inverse_masses: vec3f,
}

fn probe(own_body: u32, own: u32, me: Particle, candidate: u32) -> Touch {
    let partner = partners[body.first_partner + ((candidate >> PARTNER_SHIFT) & PARTNER_BITS)];
    let face = faces[bodies[partner.body].first_face + (candidate & FACE_BITS)];
    let corners = bodies[partner.body].first_particle + face;
    let first = solved[corners.x];
    let second = solved[corners.y];
    let third = solved[corners.z];
    let arm = me.position - partner.shift - first.position;
    let foot = foot_on(second.position - first.position, third.position - first.position, arm);
    let relative = me.velocity - mat3x3f(first.velocity, second.velocity, third.velocity) * foot.weights;

    let height = dot(foot.apart, foot.normal);
    let has_crossed = (candidate & select(BEHIND, IN_FRONT, height < 0.0)) != 0u;
    let is_within = bodies[partner.body].cell_count > 0u && height < 0.0;
    var normal = foot.normal * select(1.0, -1.0, (height < 0.0) != has_crossed);
    if !foot.is_inside {
        if has_crossed { return Touch(); }
        normal = normalize(foot.apart);
    } else if is_within && !has_crossed {
        return Touch();
    }
    let distance = dot(foot.apart, normal);
    let closing = -dot(relative, normal);
    var separation = partner.separation;
    if closing <= (distance - separation) * body.rate { return Touch(); }
    if partner.body == own_body {
        // Near a fold, layers can be no further apart than the fabric between them allows.
        let around = body.first_rest + face;
        let at_rest = mat3x3f(rests[around.x].position, rests[around.y].position, rests[around.z].position) * foot.weights;
        separation = min(separation, 0.5 * length(at_rest - rests[body.first_rest + own].position));
    }
    // The strain limit's move takes no time, so it is only blocked.
    let time_passes = current_round.index != LIMIT_ROUND;
    let gap = max(distance - separation, select(0.0, -1.5 * separation, time_passes));
    let inverse_masses = vec3f(first.inverse_mass, second.inverse_mass, third.inverse_mass);
    let friction = select(0.0, partner.friction, time_passes);
    return Touch(normal, closing - gap * body.rate, relative, friction, corners, foot.weights, inverse_masses);
}

fn give(index: u32, change: vec3f, share: f32) {
    if share != 0.0 {
        nudge(index, change * share);
        atomicAdd(&nudges[index].share, i32(abs(share) * NUDGE_UNIT));
    }
}

fn resolve(index: u32, inverse_mass: f32, touch: Touch) {
    let theirs = touch.weights * touch.inverse_masses;
    let sum = inverse_mass + theirs.x + theirs.y + theirs.z;
    if touch.excess <= 0.0 || sum == 0.0 { return; }
    let slide = touch.relative - touch.normal * dot(touch.relative, touch.normal);
    let grip = min(touch.friction * touch.excess * inverseSqrt(max(dot(slide, slide), 1e-20)), 1.0);
    let change = touch.normal * touch.excess - slide * grip;
    let part = RELAXATION * reciprocal(sum);
    give(index, change, inverse_mass * part);
    give(touch.corners.x, change, theirs.x * -part);
    give(touch.corners.y, change, theirs.y * -part);
    give(touch.corners.z, change, theirs.z * -part);
}

@compute @workgroup_size(BLOCK)
fn touch(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let own = job.first + lane;
    if own >= body.particle_count || body.partner_count == 0u || !is_solving() { return; }
    let index = body.first_particle + own;
    let me = solved[index];

    // The most pressing from each of two opposite sides.
    var one = Touch();
    var other = Touch();
    for (var slot = 0u; slot < CANDIDATES; slot++) {
        let candidate = candidates[index][slot];
        if candidate == NOBODY { break; }
        let next = probe(job.body, own, me, candidate);
        if dot(next.normal, one.normal) >= 0.0 {
            if next.excess > one.excess { one = next; }
        } else if next.excess > other.excess {
            other = next;
        }
    }
    resolve(index, me.inverse_mass, one);
    resolve(index, me.inverse_mass, other);
}
