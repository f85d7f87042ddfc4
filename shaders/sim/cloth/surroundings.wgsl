// The particles around one of an intact grid, relative to it. A missing one reads as the particle itself.
#import "../grid.wgsl"

// Four particles, at the present time.
struct Ring {
    offsets: mat4x3f,
    rates: mat4x3f,
    is_pinned: vec4<bool>,
}

struct Surroundings {
    // Left, above, right and below.
    sides: Ring,
    // Corner k lies between side k and the next.
    corners: Ring,
    // For each side: how many particles lie that way, and the step in index to the first.
    counts: vec4u,
    steps: vec4u,
    has_corners: vec4<bool>,
}

// `lag` is the seconds by which `solved` is behind the present.
fn ring(own: Particle, indices: vec4u, lag: f32) -> Ring {
    let others = array(solved_at(indices.x), solved_at(indices.y), solved_at(indices.z), solved_at(indices.w));
    let positions = mat4x3f(others[0].position, others[1].position, others[2].position, others[3].position);
    let velocities = mat4x3f(others[0].velocity, others[1].velocity, others[2].velocity, others[3].velocity);
    let rates = velocities - mat4x3f(own.velocity, own.velocity, own.velocity, own.velocity);
    return Ring(
        positions - mat4x3f(own.position, own.position, own.position, own.position) + rates * lag,
        rates,
        vec4f(others[0].inverse_mass, others[1].inverse_mass, others[2].inverse_mass, others[3].inverse_mass) == vec4f(0.0),
    );
}

fn surroundings(local_index: u32, own: Particle, lag: f32) -> Surroundings {
    let index = body.ranges.first_particle + local_index;
    let before = grid_cell(local_index);
    let counts = vec4u(before, vec2u(body.grid.columns, body.grid.rows) - 1u - before);
    let has_sides = counts != vec4u(0u);
    let has_corners = has_sides & has_sides.yzwx;
    let steps = vec4u(~0u, 0u - body.grid.columns, 1u, body.grid.columns);
    return Surroundings(
        ring(own, index + select(vec4u(0u), steps, has_sides), lag),
        ring(own, index + select(vec4u(0u), steps + steps.yzwx, has_corners), lag),
        counts,
        steps,
        has_corners,
    );
}
