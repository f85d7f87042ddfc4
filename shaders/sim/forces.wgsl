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
    return solved_at(other).position - me.position + (solved_at(other).velocity - me.velocity) * seconds;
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
            let parting = solved_at(other).velocity - me.velocity;
            let apart = solved_at(other).position - me.position + parting * lag;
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

// Where a particle will be, `seconds` after the time of `solved`.
fn ahead(particle: Particle, seconds: f32) -> vec3f {
    return particle.position + particle.velocity * seconds;
}

struct Line {
    bend: vec3f,
    tangent: vec3f,
}

// Along one axis of a grid, with `room` particles before this one and after. A missing neighbour reads as itself.
fn line_through(index: u32, stride: u32, room: vec2u, here: vec3f, lag: f32) -> Line {
    let near = min(room, vec2u(1u)) * stride;
    let has_far = room >= vec2u(2u);
    let far = select(vec2u(0u), near + near, has_far);
    let before = solved_at(index - near.x);
    let after = solved_at(index + near.y);
    let seconds = lag + body.bend_delay;
    // The energy of a bend over a, b, c is that of springs of no length: 2 on ab, 2 on bc, and -1 on ac.
    let weights = select(vec2f(0.0), vec2f(2.0), has_far) + select(0.0, 2.0, all(room != vec2u(0u)));
    let bend = (ahead(before, seconds) - here) * weights.x + (ahead(after, seconds) - here) * weights.y
        - ((ahead(solved_at(index - far.x), seconds) - here) + (ahead(solved_at(index + far.y), seconds) - here));
    return Line(bend, after.position - before.position + (after.velocity - before.velocity) * lag);
}

fn shear_towards(index: u32, offset: u32, exists: bool, here: vec3f, seconds: f32) -> vec3f {
    let apart = ahead(solved_at(index + select(0u, offset, exists)), seconds) - here;
    return apart * overreach(apart, body.diagonal);
}

// As `fabric_load`, for a whole grid, which needs no table of links.
fn grid_load(own: u32, me: Particle, lag: f32) -> Load {
    let index = body.first_particle + own;
    let before = vec2u(own % body.columns, own / body.columns);
    let after = vec2u(body.columns, body.rows) - 1u - before;
    let bent = ahead(me, lag + body.bend_delay);
    let row = line_through(index, 1u, vec2u(before.x, after.x), bent, lag);
    let column = line_through(index, body.columns, vec2u(before.y, after.y), bent, lag);
    // A line along the border stands for half as much fabric.
    let bending = body.bending * select(vec2f(1.0), vec2f(0.5), min(before, after).yx == vec2u(0u));

    let seconds = lag + body.step;
    let here = ahead(me, seconds);
    let has = vec4u(before, after) != vec4u(0u);
    let shear = shear_towards(index, 0u - body.columns - 1u, has.x & has.y, here, seconds)
        + shear_towards(index, body.columns + 1u, has.z & has.w, here, seconds)
        + shear_towards(index, 1u - body.columns, has.z & has.y, here, seconds)
        + shear_towards(index, body.columns - 1u, has.x & has.w, here, seconds);
    let force = row.bend * bending.x + column.bend * bending.y + shear * body.shear;
    return Load(force, normalize(cross(row.tangent, column.tangent)));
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
