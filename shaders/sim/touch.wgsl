// Keeps each feeler away from the targets on its list, with Coulomb friction, by nudging the corners of both.
// A particle's mass is split among its contacts (Tonge et al. 2012), so all act at once and momentum is kept.
// One thread owns one feeler's list. Only `solved` is read, and nothing writes it here.
#import "faces.wgsl"
#import "nudges.wgsl"

// Below one, this leaves room for more contacts than the last substep had.
const RELAXATION = 0.75;
// Less is not worth telling. Only a body that feels with its edges tells any, since it rests on so few points.
const LEAST_OVERLAP = 0.1;

struct Touch {
    normal: vec3f,
    // m/s by which they close too fast.
    excess: f32,
    relative: vec3f,
    friction: f32,
    // The feeler's particles and then the target's, with weights of opposite signs.
    members: vec4u,
    weights: vec4f,
    // The share of their separation that they have lost; zero once they have crossed.
    overlap: f32,
}

// A candidate, with what it stands for.
struct Target {
    candidate: u32,
    face: vec4u,
}

fn partner_of(candidate: u32) -> u32 {
    return body.first_partner + ((candidate >> PARTNER_SHIFT) & PARTNER_BITS);
}

fn target_of(candidate: u32, is_edge: bool) -> Target {
    if candidate == NOBODY { return Target(NOBODY, vec4u(0u)); }
    let face = (candidate & TARGET_BITS) >> select(0u, 2u, is_edge);
    return Target(candidate, faces[partners[partner_of(candidate)].first_face + face]);
}

fn probe(own_body: u32, feeler: vec2u, candidate: u32, face: vec4u) -> Touch {
    let is_edge = feeler.x != feeler.y;
    let partner = partners[partner_of(candidate)];
    let corners = select(face.xyz, side_of(face, candidate & 3u).xyx, is_edge);
    let ends = body.first_particle + feeler;
    let others = partner.first_particle + corners;
    let members = select(vec4u(ends.x, others), vec4u(ends, others.xy), is_edge);
    // Fetched beside the positions, so that the two waits for memory are one.
    let velocities =
        mat4x3f(solved_at(members.x).velocity, solved_at(members.y).velocity, solved_at(members.z).velocity, solved_at(members.w).velocity);
    let start = solved_at(ends.x).position - partner.shift;
    let near = approach(start, solved_at(ends.y).position - partner.shift, positions_of(others), is_edge);

    let height = dot(near.apart, near.normal);
    let is_behind = height < 0.0;
    let has_crossed = (candidate & select(BEHIND, IN_FRONT, is_behind)) != 0u;
    var normal = near.normal * select(1.0, -1.0, is_behind != has_crossed);
    let beside = near.apart - near.normal * height;
    if dot(beside, beside) > RIM * RIM * partner.separation * partner.separation || near.mine.x + near.mine.y == 0.0 {
        if has_crossed || is_edge { return Touch(); }
        normal = normalize(near.apart);
    } else if is_behind && !has_crossed && !is_edge && bodies[partner.body].cell_count > 0u {
        return Touch();
    }
    let weights = select(vec4f(1.0, -near.theirs), vec4f(near.mine, -near.theirs.xy), is_edge);
    let relative = velocities * weights;
    let distance = dot(near.apart, normal);
    let closing = -dot(relative, normal);
    var separation = partner.separation;
    if closing <= (distance - separation) * body.rate { return Touch(); }
    if partner.body == own_body {
        // Near a fold, layers can be no further apart than the fabric between them allows.
        let at_rest = apart_at_rest(feeler, corners, near);
        if dot(at_rest, at_rest) < 4.0 * separation * separation {
            separation = 0.5 * length(at_rest);
        }
    }
    // The strain limit's move takes no time, so it is only blocked.
    let time_passes = current_round.index != LIMIT_ROUND;
    let gap = max(distance - separation, select(0.0, -1.5 * separation, time_passes));
    let overlap = select(1.0 - distance * reciprocal(separation), 0.0, has_crossed || separation < partner.separation);
    let friction = select(0.0, partner.friction, time_passes);
    return Touch(normal, closing - gap * body.rate, relative, friction, members, weights, overlap);
}

fn give(member: u32, change: vec3f, share: f32, weight: f32) {
    if share != 0.0 {
        nudge(member, change * share);
        atomicAdd(&nudges[member].share, i32(abs(share) * NUDGE_UNIT));
        atomicAdd(&nudges[member].crowd, i32(abs(weight) * NUDGE_UNIT));
    }
}

fn resolve(touch: Touch) {
    if touch.excess <= 0.0 { return; }
    let a = solved_at(touch.members.x);
    let b = solved_at(touch.members.y);
    let c = solved_at(touch.members.z);
    let d = solved_at(touch.members.w);
    let yielding = touch.weights * vec4f(a.inverse_mass, b.inverse_mass, c.inverse_mass, d.inverse_mass);
    let sum = dot(abs(yielding), max(vec4f(a.crowd, b.crowd, c.crowd, d.crowd), vec4f(1.0)));
    if sum == 0.0 { return; }
    let slide = touch.relative - touch.normal * dot(touch.relative, touch.normal);
    let grip = min(touch.friction * touch.excess * inverseSqrt(max(dot(slide, slide), 1e-20)), 1.0);
    let change = touch.normal * touch.excess - slide * grip;
    let shares = yielding * (RELAXATION * reciprocal(sum));
    give(touch.members.x, change, shares.x, touch.weights.x);
    give(touch.members.y, change, shares.y, touch.weights.y);
    give(touch.members.z, change, shares.z, touch.weights.z);
    give(touch.members.w, change, shares.w, touch.weights.w);
}

@compute @workgroup_size(BLOCK)
fn touch(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let own = job.first + lane;
    if own >= body.particle_count + body.edge_count || body.partner_count == 0u || !is_solving() { return; }
    var list = candidates[body.first_feeler + own];
    if list[0].x == NOBODY { return; }
    let feeler = feeler_of(own);

    // The most pressing from each of two opposite sides.
    var one = Touch();
    var other = Touch();
    // Each face is fetched a turn ahead, so that waiting for it costs nothing.
    var ahead = target_of(list[0].x, feeler.x != feeler.y);
    while ahead.candidate != NOBODY {
        let present = ahead;
        list = array(vec4u(list[0].yzw, list[1].x), vec4u(list[1].yzw, NOBODY));
        ahead = target_of(list[0].x, feeler.x != feeler.y);
        let next = probe(job.body, feeler, present.candidate, present.face);
        if dot(next.normal, one.normal) >= 0.0 {
            if next.excess > one.excess { one = next; }
        } else if next.excess > other.excess {
            other = next;
        }
    }
    let overlap = max(one.overlap, other.overlap);
    if overlap > LEAST_OVERLAP && body.edge_count > 0u {
        atomicMax(&overlaps[job.body], bitcast<u32>(overlap));
    }
    resolve(one);
    resolve(other);
}
