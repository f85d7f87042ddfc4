// Cloth's shear force: explicit springs along the diagonals of quads. Triangles resist shear with their own edges.
// Positions are extrapolated one substep beyond the present, which damps the springs.
#import "../neighbours.wgsl"

// (length - rest length) / length.
fn extension_fraction(delta: vec3f, rest_length: f32) -> f32 {
    return 1.0 - rest_length * inverseSqrt(max(dot(delta, delta), 1e-16));
}

fn add_face_mesh_shear(initial: vec3f, index: u32, runs: NeighbourRuns, particle: Particle, lag: f32) -> vec3f {
    var force = initial;
    for (var first = runs.shear; first < runs.end; first += 4u) {
        for (var k = 0u; k < 4u; k++) {
            let entry = first + k;
            let delta = predicted_delta(index, entry, particle, lag + body.dt);
            force += delta * (extension_fraction(delta, neighbours[entry].length) * neighbours[entry].stiffness);
        }
    }
    return force;
}

// The force of one diagonal at unit stiffness. A missing neighbour reads as the particle itself.
fn diagonal_shear(index: u32, offset: u32, exists: bool, here: vec3f, seconds: f32) -> vec3f {
    let delta = extrapolate(solved_at(index + select(0u, offset, exists)), seconds) - here;
    return delta * extension_fraction(delta, body.shear.rest_length);
}

// `before` and `after` count the particles on each side, along the row and along the column.
fn grid_shear(index: u32, before: vec2u, after: vec2u, particle: Particle, lag: f32) -> vec3f {
    let seconds = lag + body.dt;
    let here = extrapolate(particle, seconds);
    let has = vec4u(before, after) != vec4u(0u);
    let sum = diagonal_shear(index, 0u - body.grid.columns - 1u, has.x & has.y, here, seconds)
        + diagonal_shear(index, body.grid.columns + 1u, has.z & has.w, here, seconds)
        + diagonal_shear(index, 1u - body.grid.columns, has.z & has.y, here, seconds)
        + diagonal_shear(index, body.grid.columns - 1u, has.x & has.w, here, seconds);
    return sum * body.shear.stiffness;
}
