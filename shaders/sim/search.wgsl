// Lists the faces or edges that each feeler is likeliest to meet before the next search, and which side of each it is on.
// One thread owns one feeler's list, and walks each tree in a fixed order.
#import "faces.wgsl"
#import "links.wgsl"

// Fabric that is this share of its distance at rest away, squared, lies beside the feeler and has not folded over.
const UNFOLDED = 0.64;
// The cosine above which a feeler faces a target. Beside one, it may yet come to either side.
const SQUARELY = 0.7;

// The nearest first. Each list is two vectors, so that it stays in registers.
var<private> gaps: array<vec4f, 2>;
var<private> found: array<vec4u, 2>;

fn insert(candidate: u32, gap: f32) {
    let far = vec4f(gap) < gaps[1];
    let near = vec4f(gap) < gaps[0];
    let shifts_far = vec4<bool>(near.w, far.xyz);
    let shifts_near = vec4<bool>(false, near.xyz);
    found[1] = select(found[1], select(vec4u(candidate), vec4u(found[0].w, found[1].xyz), shifts_far), far);
    gaps[1] = select(gaps[1], select(vec4f(gap), vec4f(gaps[0].w, gaps[1].xyz), shifts_far), far);
    found[0] = select(found[0], select(vec4u(candidate), found[0].xxyz, shifts_near), near);
    gaps[0] = select(gaps[0], select(vec4f(gap), gaps[0].xxyz, shifts_near), near);
}

// The nearest face of a soft body, if the particle is behind it and so inside.
var<private> buried: u32;
var<private> nearest: f32;

fn is_unfolded(own: u32, other: u32) -> bool {
    let apart = solved[body.first_particle + own].position - solved[body.first_particle + other].position;
    let at_rest = rests[body.first_rest + own].position - rests[body.first_rest + other].position;
    return dot(apart, apart) >= UNFOLDED * dot(at_rest, at_rest);
}

fn consider(feeler: vec2u, corners: vec3u, candidate: u32, partner: Partner, is_solid: bool) {
    let is_self = partner.first_particle == body.first_particle;
    let is_edge = feeler.x != feeler.y;
    let ends = body.first_particle + feeler;
    let others = partner.first_particle + corners;
    let start = solved[ends.x].position - partner.shift;
    if is_self {
        if any(corners == feeler.xxx) || any(corners == feeler.yyy) { return; }
        if !is_edge && (is_unfolded(feeler.x, corners.x) & is_unfolded(feeler.x, corners.y) & is_unfolded(feeler.x, corners.z)) {
            return;
        }
    }
    let near = approach(start, solved[ends.y].position - partner.shift, positions_of(others), is_edge);
    let squared = max(dot(near.apart, near.apart), 1e-16);
    if near.mine.x + near.mine.y == 0.0 { return; }
    if is_self && is_edge {
        let at_rest = apart_at_rest(feeler, corners, near);
        if squared >= UNFOLDED * dot(at_rest, at_rest) { return; }
    }
    let inverse = inverseSqrt(squared);
    let height = dot(near.apart, near.normal) * inverse;
    if is_solid && !is_edge {
        if squared < nearest && !is_self {
            nearest = squared;
            buried = select(NOBODY, candidate | IN_FRONT, height < -SQUARELY);
        }
        if height < -SQUARELY { return; }
    }
    let side = select(0u, select(BEHIND, IN_FRONT, height > 0.0), abs(height) > SQUARELY);
    let closing = max(dot(solved[others.x].velocity - solved[ends.x].velocity, near.apart) * inverse, 0.0);
    let travel = closing * f32(body.search_every) * body.step;
    if squared * inverse - travel < partner.separation + body.stray {
        insert(candidate | side, squared * inverse - 0.5 * travel);
    }
}

fn search_partner(feeler: vec2u, number: u32) {
    let partner = partners[body.first_partner + number];
    let other = &bodies[partner.body];
    let is_edge = feeler.x != feeler.y;
    if is_edge && other.edge_count == 0u { return; }
    let margin = partner.separation + body.stray;
    let path = around_both(path_of(body.first_particle + feeler.x), path_of(body.first_particle + feeler.y));
    let low = path.low - partner.shift - margin;
    let high = path.high - partner.shift + margin;

    let is_solid = other.cell_count > 0u;
    buried = NOBODY;
    nearest = 1e30;
    let first_box = other.first_box;
    var walk = walk_from_root(other.face_count);
    while !walk.is_done {
        // Threads that run in step all find their next leaves first, and then open them together.
        var leaf = NOBODY;
        while leaf == NOBODY && !walk.is_done {
            let bounds = boxes[first_box + walk.first + walk.node];
            let is_wanted = all((bounds.low <= high) & (bounds.high >= low));
            leaf = select(NOBODY, walk.node, is_wanted && walk.level == 0u);
            walk = walk_on(walk, is_wanted);
        }
        if leaf == NOBODY { break; }
        for (var index = 4u * leaf; index < min(4u * leaf + 4u, walk.triangles); index++) {
            let face = faces[partner.first_face + index];
            for (var sides = select(1u, face.w, is_edge); sides != 0u; sides &= sides - 1u) {
                let side = firstTrailingBit(sides);
                let corners = select(face.xyz, side_of(face, side).xyx, is_edge);
                let candidate = select(index, 4u * index + side, is_edge) | (number << PARTNER_SHIFT);
                consider(feeler, corners, candidate, partner, is_solid);
            }
        }
    }
    if buried != NOBODY { insert(buried, -1e30); }
}

@compute @workgroup_size(BLOCK)
fn search(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let own = job.first + lane;
    if own >= body.particle_count + body.edge_count || !is_searching() { return; }
    let feeler = feeler_of(own);

    gaps = array(vec4f(1e30), vec4f(1e30));
    found = array(vec4u(NOBODY), vec4u(NOBODY));
    if is_on_surface(rests[body.first_rest + feeler.x]) {
        for (var number = 0u; number < body.partner_count; number++) {
            search_partner(feeler, number);
        }
    }
    candidates[body.first_feeler + own] =
        array(found[0].x, found[0].y, found[0].z, found[0].w, found[1].x, found[1].y, found[1].z, found[1].w);
}
