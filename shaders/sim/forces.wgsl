// Bending, shear and air: everything soft enough to gather from neighbours without ordering the links.
// Both ends of a link work out the same force, so momentum is kept.
#import "links.wgsl"
#import "wind.wgsl"

const NORMAL_DRAG = 1.0;
// Of both faces together.
const SKIN_FRICTION = 0.04;

struct Load {
    force: vec3f,
    normal: vec3f,
}

// The share of `apart` by which it is longer than `rest_length`.
fn overreach(apart: vec3f, rest_length: f32) -> f32 {
    return 1.0 - rest_length * inverseSqrt(max(dot(apart, apart), 1e-16));
}

// From this particle to the other end of a link, `seconds` after the time of `solved`.
fn apart_at(index: u32, link: u32, me: Particle, seconds: f32) -> vec3f {
    let other = neighbour(index, link);
    return solved[other].position - me.position + (solved[other].velocity - me.velocity) * seconds;
}

// `solved` lags the present by `lag` seconds. Springs are measured a little ahead of the present, which damps them.
fn fabric_load(index: u32, rest: Rest, me: Particle, lag: f32) -> Load {
    let runs = runs_of(rest);
    var force = vec3f(0.0);
    // Quadratic bending (Bergou et al. 2006) is linear in the positions of a sheet that does not stretch.
    for (var four = runs.first; four < runs.adjacent; four += 4u) {
        for (var k = 0u; k < 4u; k++) {
            force += apart_at(index, four + k, me, lag + body.bend_delay) * links[four + k].stiffness;
        }
    }
    var along_u = vec3f(0.0);
    var along_v = vec3f(0.0);
    for (var four = runs.adjacent; four < runs.shear; four += 4u) {
        for (var k = 0u; k < 4u; k++) {
            let other = neighbour(index, four + k);
            let parting = solved[other].velocity - me.velocity;
            let apart = solved[other].position - me.position + parting * lag;
            force += (apart + parting * body.bend_delay) * links[four + k].stiffness;
            along_u += apart * links[four + k].along_u;
            along_v += apart * links[four + k].along_v;
        }
    }
    for (var four = runs.shear; four < runs.end; four += 4u) {
        for (var k = 0u; k < 4u; k++) {
            let apart = apart_at(index, four + k, me, lag + body.step);
            force += apart * (overreach(apart, links[four + k].length) * links[four + k].stiffness);
        }
    }
    return Load(force, normalize(cross(along_u, along_v)));
}

// The change of velocity that the air makes in a substep. A free particle yields as it is pushed, so it never
// overtakes the wind however light it is.
fn air_push(airflow: vec3f, normal: vec3f, is_free: bool) -> vec3f {
    let squared = max(dot(airflow, airflow), 1e-16);
    let swept = 0.5 * wind.air_density * squared * inverseSqrt(squared) * body.step * reciprocal(body.density);
    var share = vec2f(NORMAL_DRAG, SKIN_FRICTION) * swept;
    if is_free {
        share *= reciprocal((1.0 + share.x) * (1.0 + share.y)) * (1.0 + share.yx);
    }
    let across = normal * dot(airflow, normal);
    return across * share.x + (airflow - across) * share.y;
}
