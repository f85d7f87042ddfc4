// Solves a chain of stretch constraints directly, so that tension crosses a whole cloth in one substep.
//
// A chain takes two tridiagonal systems. The first gives each link's tension, from an implicit step of the linearised
// constraints. The second moves the nodes implicitly under those tensions (the force density method; Schek 1974), which
// is stable at any tension.
//
// A workgroup owns whole chains, and a lane owns four nodes of one and the link after each. Masses are relative to a
// typical node's, and a force is given as the metres that it would move that mass in a substep.
#import "tridiagonal.wgsl"

// Below this, rounding would decide the tension of a chain between two pins.
const MIN_COMPLIANCE = 4e-5;
// A pinned node's tiny displacement measures the force on it.
const PINNED_MASS = 1e9;

// Over the workgroup, as the bits of a float.
var<workgroup> max_force_density: atomic<u32>;

// One lane's part of a chain.
struct Links {
    // From each node to the next at the start of the substep, and how fast that changes.
    deltas: mat4x3f,
    rates: mat4x3f,
    masses: vec4f,
    // Of the node at the start of each link, and at its end.
    inverse_masses: vec4f,
    next_inverse_masses: vec4f,
    is_solved: vec4<bool>,
    rest_lengths: vec4f,
    // Below the locking stretch, and the factor on that beyond it.
    compliance: vec4f,
    locked_ratio: f32,
    // A link is left out below this stretch.
    min_stretch: f32,
    // The largest compressive force, as a fraction of a link's length. A real thread would buckle.
    max_compression: f32,
    // The angular velocity of the cloth as a whole.
    spin: vec3f,
}

fn dots(a: mat4x3f, b: mat4x3f) -> vec4f {
    return vec4f(dot(a[0], b[0]), dot(a[1], b[1]), dot(a[2], b[2]), dot(a[3], b[3]));
}

fn differences(points: mat4x3f, next: vec3f) -> mat4x3f {
    return mat4x3f(points[1], points[2], points[3], next) - points;
}

fn reciprocals(numbers: vec4f) -> vec4f {
    return vec4f(reciprocal(numbers.x), reciprocal(numbers.y), reciprocal(numbers.z), reciprocal(numbers.w));
}

fn locked_ratio(compliance: f32) -> f32 {
    return min(body.stretch.locked_compliance * reciprocal(compliance), 1.0);
}

// A displacement decays by a factor of e over sqrt(force density / mass) links. Beyond this many lanes, less than a
// millionth of it is left.
fn influence_lanes(force_density: f32) -> u32 {
    return select(u32(min(3.5 * force_density * inverseSqrt(force_density), 256.0)) + 2u, 1u, force_density < 0.03);
}

// Returns how far each node moves. `lanes` and `iterations` must be uniform across the workgroup.
fn solve_chain(place: LanePosition, lanes: u32, iterations: u32, links: Links) -> mat4x3f {
    let delta = links.deltas + links.rates * body.dt;
    let length_squared = max(dots(delta, delta), vec4f(1e-16));
    let min_lengths = links.rest_lengths * links.min_stretch;
    let is_solved = links.is_solved & (length_squared >= min_lengths * min_lengths);
    // Zero for a link that is left out, which decouples it from its neighbours.
    let inv_length = select(vec4f(0.0), inverseSqrt(length_squared), is_solved);

    if place.lane == 0u { atomicStore(&max_force_density, 0u); }
    is_scalar = false;
    let next_delta = mat4x3f(delta[1], delta[2], delta[3], from_next_lane(place, delta[0] * inv_length.x));
    let cosines = dots(delta, next_delta) * inv_length * vec4f(inv_length.yzw, 1.0);

    // Stretch is linear up to the locking length, and nearly rigid beyond it.
    let locking_length = links.rest_lengths * body.stretch.locking_stretch;
    let locked_length = locking_length - (locking_length - links.rest_lengths) * links.locked_ratio;
    let soft = max(links.compliance, vec4f(MIN_COMPLIANCE));
    let hard = max(links.compliance * links.locked_ratio, vec4f(MIN_COMPLIANCE));
    var is_locked = max(length_squared, dots(links.deltas, links.deltas)) > locking_length * locking_length;
    // An implicit step damps each link's turning. Its share in the cloth's spin is taken out, so that the spin lasts.
    var along = delta;
    if any(links.spin != vec3f(0.0)) {
        let turn = links.spin * body.dt;
        let old = links.deltas;
        along -= mat4x3f(cross(turn, old[0]), cross(turn, old[1]), cross(turn, old[2]), cross(turn, old[3]));
    }
    var loaded: vec4f;
    var tension: vec4f;
    is_scalar = true;
    for (var iteration = 0u; iteration < iterations; iteration++) {
        let compliance = select(soft, hard, is_locked);
        let unloaded = select(links.rest_lengths, locked_length, is_locked);
        let stretch = select(vec4f(0.0), length_squared * inv_length - unloaded, is_solved);
        let rows = TridiagonalRows(
            links.inverse_masses + links.next_inverse_masses + compliance,
            links.next_inverse_masses * cosines,
            mat4x3f(stretch.xxx, stretch.yyy, stretch.zzz, stretch.www),
            0.0,
            vec3f(0.0),
        );
        let solution = solve_tridiagonal(place, lanes, rows);
        tension = vec4f(solution[0].x, solution[1].x, solution[2].x, solution[3].x);
        loaded = max(unloaded + compliance * max(tension, vec4f(0.0)), vec4f(1e-9));
        is_locked = loaded > locking_length;
    }

    // Compression would destabilise the second system, so it is applied explicitly along the link's current direction.
    let pull = max(tension, vec4f(0.0));
    let reported = select(body.stretch.warning_stretch, 1.0, current_substep.index + 1u == body.substeps);
    if any(is_solved & (loaded > links.rest_lengths * reported)) {
        let stretch = select(vec4f(1.0), loaded * reciprocals(max(links.rest_lengths, vec4f(1e-9))), is_solved);
        report_stretch(max(max(stretch.x, stretch.y), max(stretch.z, stretch.w)));
    }
    let force_density = pull * reciprocals(loaded);
    let scale = force_density + min(max(tension, links.rest_lengths * -links.max_compression), vec4f(0.0)) * inv_length;
    let forces = mat4x3f(along[0] * scale.x, along[1] * scale.y, along[2] * scale.z, along[3] * scale.w);
    let reach = force_density * max(min(links.inverse_masses, links.next_inverse_masses), vec4f(1.0));
    atomicMax(&max_force_density, bitcast<u32>(max(max(reach.x, reach.y), max(reach.z, reach.w))));
    is_scalar = false;
    let coupled_lanes = min(lanes, influence_lanes(bitcast<f32>(workgroupUniformLoad(&max_force_density))));
    return solve_tridiagonal(place, coupled_lanes, TridiagonalRows(
        links.masses + force_density + vec4f(0.0, force_density.xyz),
        force_density,
        mat4x3f(forces[0], forces[1] - forces[0], forces[2] - forces[1], forces[3] - forces[2]),
        force_density.w,
        -forces[3],
    ));
}
