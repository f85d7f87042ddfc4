// Cloth's bending force: quadratic bending (Bergou et al. 2006), which is linear in the positions of a sheet that does
// not stretch, and so is a sum of springs of zero rest length. `cloth/bending.rs` computes their stiffnesses.
//
// Positions are extrapolated `damping_time` beyond the present, which damps the force. The same neighbours give the
// surface normal, so that is computed here too.
#import "../neighbours.wgsl"

struct InternalForce {
    force: vec3f,
    normal: vec3f,
}

fn face_mesh_bending(index: u32, runs: NeighbourRuns, particle: Particle, lag: f32) -> InternalForce {
    var force = vec3f(0.0);
    for (var first = runs.first; first < runs.adjacent; first += 4u) {
        for (var k = 0u; k < 4u; k++) {
            let delta = predicted_delta(index, first + k, particle, lag + body.bending.damping_time);
            force += delta * neighbours[first + k].stiffness;
        }
    }
    var along_u = vec3f(0.0);
    var along_v = vec3f(0.0);
    for (var first = runs.adjacent; first < runs.shear; first += 4u) {
        for (var k = 0u; k < 4u; k++) {
            let other = neighbour_index(index, first + k);
            let relative_velocity = solved_at(other).velocity - particle.velocity;
            let delta = solved_at(other).position - particle.position + relative_velocity * lag;
            force += (delta + relative_velocity * body.bending.damping_time) * neighbours[first + k].stiffness;
            along_u += delta * neighbours[first + k].along_u;
            along_v += delta * neighbours[first + k].along_v;
        }
    }
    return InternalForce(force, normalize(cross(along_u, along_v)));
}

struct LineBending {
    // The force at unit stiffness.
    bend: vec3f,
    tangent: vec3f,
}

// Along a row or a column that has `available` particles before this one and after it.
// A missing neighbour reads as the particle itself.
fn line_bending(index: u32, stride: u32, available: vec2u, here: vec3f, lag: f32) -> LineBending {
    let near = min(available, vec2u(1u)) * stride;
    let has_far = available >= vec2u(2u);
    let far = select(vec2u(0u), near + near, has_far);
    let before = solved_at(index - near.x);
    let after = solved_at(index + near.y);
    let seconds = lag + body.bending.damping_time;
    // The bending energy of three particles a, b, c is that of springs of stiffness 2 on ab, 2 on bc, and -1 on ac.
    let weights = select(vec2f(0.0), vec2f(2.0), has_far) + select(0.0, 2.0, all(available != vec2u(0u)));
    let bend = (extrapolate(before, seconds) - here) * weights.x + (extrapolate(after, seconds) - here) * weights.y
        - ((extrapolate(solved_at(index - far.x), seconds) - here)
            + (extrapolate(solved_at(index + far.y), seconds) - here));
    return LineBending(bend, after.position - before.position + (after.velocity - before.velocity) * lag);
}

// `before` and `after` count the particles on each side, along the row and along the column.
fn grid_bending(index: u32, before: vec2u, after: vec2u, particle: Particle, lag: f32) -> InternalForce {
    let here = extrapolate(particle, lag + body.bending.damping_time);
    let row = line_bending(index, 1u, vec2u(before.x, after.x), here, lag);
    let column = line_bending(index, body.grid.columns, vec2u(before.y, after.y), here, lag);
    // A line along the border represents half as much fabric.
    let stiffness = body.bending.stiffness * select(vec2f(1.0), vec2f(0.5), min(before, after).yx == vec2u(0u));
    let force = row.bend * stiffness.x + column.bend * stiffness.y;
    return InternalForce(force, normalize(cross(row.tangent, column.tangent)));
}
