// Bending, shear, ties and air: everything soft enough to gather from neighbours without ordering the links.
// Both ends of a link work out the same force, so momentum is kept.
#import "wind.wgsl"

const NORMAL_DRAG = 1.0;
// Of both faces together.
const SKIN_FRICTION = 0.04;

struct Load {
    force: vec3f,
    normal: vec3f,
}

// The pull of a spring whose other end lies at `apart`.
fn spring(apart: vec3f, rest_length: f32) -> vec3f {
    return apart * (1.0 - rest_length * inverseSqrt(max(dot(apart, apart), 1e-16)));
}

// `solved` lags the present by `lag` seconds. Springs are measured a substep ahead of the present, which damps them.
fn fabric_load(index: u32, rest: Rest, me: Particle, lag: f32) -> Load {
    let runs = runs_of(rest);
    var force = vec3f(0.0);
    var along_u = vec3f(0.0);
    var along_v = vec3f(0.0);
    // Quadratic bending (Bergou et al. 2006) is linear in the positions of a sheet that does not stretch.
    for (var link = runs.first; link < runs.shear; link++) {
        let other = neighbour(index, link);
        let parting = solved[other].velocity - me.velocity;
        let apart = solved[other].position - me.position + parting * lag;
        force += (apart + parting * body.bend_delay) * links[link].stiffness;
        if link >= runs.adjacent {
            along_u += apart * links[link].along_u;
            along_v += apart * links[link].along_v;
        }
    }
    let ahead = lag + body.step;
    for (var link = runs.shear; link < runs.ties; link++) {
        let other = neighbour(index, link);
        let apart = solved[other].position - me.position + (solved[other].velocity - me.velocity) * ahead;
        force += spring(apart, links[link].length) * links[link].stiffness;
    }
    // A tie spans several links and pulls only once they are all taut. It carries tension that many times further
    // in a substep than they do.
    for (var link = runs.ties; link < runs.end; link++) {
        let other = neighbour(index, link);
        let apart = solved[other].position - me.position + (solved[other].velocity - me.velocity) * ahead;
        let reach = links[link].length * body.reach;
        if dot(apart, apart) > reach * reach {
            force += spring(apart, reach) * (links[link].stiffness * body.rate * body.rate);
        }
    }
    return Load(force, normalize(cross(along_u, along_v)));
}

// The change of velocity that the air makes in a substep. A free particle yields as it is pushed, so it never
// overtakes the wind however light it is.
fn air_push(airflow: vec3f, normal: vec3f, is_free: bool) -> vec3f {
    let swept = 0.5 * wind.air_density * length(airflow) * body.step / body.density;
    var share = vec2f(NORMAL_DRAG, SKIN_FRICTION) * swept;
    if is_free {
        share /= 1.0 + share;
    }
    let across = normal * dot(airflow, normal);
    return across * share.x + (airflow - across) * share.y;
}
