// Lists the faces that each particle is likeliest to meet before the next search, and which side of each it is on.
// One thread owns one particle's list, and walks each tree in a fixed order.
#import "faces.wgsl"

// Share of a particle's longest edge by which it may stray from its path.
const STRAY = 0.25;
// Fabric that is this share of its distance at rest away, squared, lies beside the particle and has not folded over.
const UNFOLDED = 0.64;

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

fn search_partner(own_body: u32, own: u32, rest: Rest, number: u32) {
    let partner = partners[body.first_partner + number];
    let other = &bodies[partner.body];
    let is_self = partner.body == own_body;
    let me = solved[body.first_particle + own];
    let position = me.position - partner.shift;
    let seconds = f32(body.search_every) * body.step;
    let margin = partner.separation + STRAY * rest.longest_edge;
    let path = path_of(body.first_particle + own);
    let low = path.low - partner.shift - margin;
    let high = path.high - partner.shift + margin;

    // The nearest face of a soft body, if the particle is behind it and so inside.
    var buried = NOBODY;
    var nearest = 1e30;
    var walk = walk_from_root(other.face_count);
    while !walk.is_done {
        let bounds = boxes[other.first_box + walk.first + walk.node];
        let is_wanted = all(bounds.low <= high) && all(bounds.high >= low);
        let end = select(0u, min(4u * walk.node + 4u, other.face_count), is_wanted && walk.level == 0u);
        for (var face = 4u * walk.node; face < end; face++) {
            let corners = faces[other.first_face + face];
            let first = solved[other.first_particle + corners.x];
            let arm = position - first.position;
            if is_self {
                let at_rest = rest.position - rests[body.first_rest + corners.x].position;
                if dot(arm, arm) >= UNFOLDED * dot(at_rest, at_rest) || any(corners == vec3u(own)) { continue; }
            }
            let second = solved[other.first_particle + corners.y].position - first.position;
            let foot = foot_on(second, solved[other.first_particle + corners.z].position - first.position, arm);
            let squared = max(dot(foot.apart, foot.apart), 1e-16);
            let inverse = inverseSqrt(squared);
            let height = dot(foot.apart, foot.normal) * inverse;
            let candidate = face | (number << PARTNER_SHIFT);
            if squared < nearest && other.cell_count > 0u && !is_self {
                nearest = squared;
                buried = select(NOBODY, candidate | IN_FRONT, height < -0.7);
            }
            if other.cell_count > 0u && height < -0.7 { continue; }
            // Beside a face, a particle may yet come to either side of it.
            let side = select(0u, select(BEHIND, IN_FRONT, height > 0.0), abs(height) > 0.7);
            let closing = max(dot(first.velocity - me.velocity, foot.apart) * inverse, 0.0);
            insert(candidate | side, squared * inverse - 0.5 * closing * seconds);
        }
        walk = walk_on(walk, is_wanted);
    }
    if buried != NOBODY { insert(buried, -1e30); }
}

@compute @workgroup_size(BLOCK)
fn search(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    body = bodies[job.body];
    let own = job.first + lane;
    if own >= body.particle_count || !is_searching() { return; }
    let rest = rests[body.first_rest + own];

    gaps = array(vec4f(1e30), vec4f(1e30));
    found = array(vec4u(NOBODY), vec4u(NOBODY));
    if is_on_surface(rest) {
        for (var number = 0u; number < body.partner_count; number++) {
            search_partner(job.body, own, rest, number);
        }
    }
    candidates[body.first_particle + own] =
        array(found[0].x, found[0].y, found[0].z, found[0].w, found[1].x, found[1].y, found[1].z, found[1].w);
}
