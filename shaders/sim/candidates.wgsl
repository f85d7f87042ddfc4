// One feeler's list of the faces or edges that it is likeliest to meet, and which side of each it is on.
#import "faces.wgsl"

// Fabric that is this share of its distance at rest away, squared, lies beside the feeler and has not folded over.
const UNFOLDED = 0.64;
// The cosine above which a feeler faces a target. Beside one, it may yet come to either side.
const SQUARELY = 0.7;

// Positions are from the origin of the partner that is being searched.
struct Feeler {
    ends: vec2u,
    start: vec3f,
    end: vec3f,
    // Of its start.
    velocity: vec3f,
    at_rest: vec3f,
}

var<private> feeler: Feeler;
// The nearest first. Each list is two vectors, so that it stays in registers.
var<private> gaps: array<vec4f, 2>;
var<private> found: array<vec4u, 2>;
// The nearest face of a soft body, if the particle is behind it and so inside.
var<private> buried: u32;
var<private> nearest: f32;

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

// Between the feeler's start and another particle of its body.
fn is_unfolded(other: u32) -> bool {
    let apart = feeler.start - solved_at(body.first_particle + other).position;
    let at_rest = feeler.at_rest - rests[body.first_rest + other].position;
    return dot(apart, apart) >= UNFOLDED * dot(at_rest, at_rest);
}

fn consider(corners: vec3u, candidate: u32, partner: Partner, is_solid: bool) {
    let is_self = partner.first_particle == body.first_particle;
    let is_edge = feeler.ends.x != feeler.ends.y;
    let others = partner.first_particle + corners;
    if is_self && (any(corners == feeler.ends.xxx) || any(corners == feeler.ends.yyy)) { return; }
    let relative = solved_at(others.x).velocity - feeler.velocity;
    let near = approach(feeler.start, feeler.end, positions_of(others), is_edge);
    let squared = max(dot(near.apart, near.apart), 1e-16);
    if near.mine.x + near.mine.y == 0.0 { return; }
    if is_self && is_edge {
        let at_rest = apart_at_rest(feeler.ends, corners, near);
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
    let travel = max(dot(relative, near.apart) * inverse, 0.0) * search_seconds();
    let clearance = squared * inverse - travel - partner.separation;
    if clearance >= body.stray { return; }
    // A target that the feeler cannot slide over is left to those beside it. Only a particle is stopped from the side.
    if is_edge || clearance > 0.02 * partner.separation {
        let slide = RIM * partner.separation + body.stray + length(relative) * search_seconds();
        if squared * (1.0 - height * height) > slide * slide { return; }
    }
    insert(candidate | side, squared * inverse - 0.5 * travel);
}
