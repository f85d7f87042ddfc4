// The line solver: solves the distance constraints of an intact grid directly, each row as one chain and then each
// column.
//
// A line takes two tridiagonal systems. The first gives each edge's tension, from an implicit step of the linearised
// constraints. The second moves the particles implicitly under those tensions (the force density method; Schek 1974),
// which is stable at any tension.
//
// A workgroup owns whole lines, and a lane owns four particles of one line and the edge after each. The unit of mass is
// one of the line's inner particles, and a force is given as the metres that it would move that mass in a substep.
#import "../attachments/long_range.wgsl"
#import "tridiagonal.wgsl"

// Below this, rounding would decide the tension of a line between two pins.
const MIN_COMPLIANCE = 4e-5;
// The largest compressive force, as a fraction of an edge's length. A real thread would buckle.
const MAX_COMPRESSION = 0.3;
// A pinned particle's tiny displacement measures the force on it.
const PINNED_MASS = 1e9;

// The low two bits of a job's `first` are these flags, and the rest give its first line.
const ALONG_ROWS = 1u;
const ALONG_COLUMNS = 2u;

// Over the workgroup, as the bits of a float.
var<workgroup> max_force_density: atomic<u32>;

// One lane's part of a line.
struct Segment {
    place: LanePosition,
    indices: vec4u,
    // The first particle of the next lane, and whether it ends the line.
    next: u32,
    is_next_end: bool,
    is_present: vec4<bool>,
    is_linked: vec4<bool>,
    is_end: vec4<bool>,
    rest_length: f32,
    // The mass of an inner particle, in kilograms.
    unit_mass: f32,
}

fn segment_of(lane: u32, width: u32, first_line: u32, is_column: bool) -> Segment {
    let counts = select(vec2u(body.grid.columns, body.grid.rows), vec2u(body.grid.rows, body.grid.columns), is_column);
    let lanes = (counts.x + 3u) / 4u;
    let lines_per_group = width / lanes;
    // Neighbouring lanes take particles that are neighbours in memory.
    let divisor = select(lanes, lines_per_group, is_column);
    let digits = vec2u(lane % divisor, lane / divisor);
    let coordinates = select(digits, digits.yx, is_column);
    let line = first_line + coordinates.y;
    let count = select(0u, counts.x, coordinates.y < lines_per_group && line < counts.y);
    let along = 4u * coordinates.x + vec4u(0u, 1u, 2u, 3u);
    let steps = select(vec2u(1u, counts.x), vec2u(counts.y, 1u), is_column);
    let start = min(line, counts.y - 1u) * steps.y;
    return Segment(
        LanePosition(lane, width, select(1u, lines_per_group, is_column)),
        min(along, vec4u(counts.x - 1u)) * steps.x + start,
        min(along.w + 1u, counts.x - 1u) * steps.x + start,
        along.w + 2u == count,
        along < vec4u(count),
        along + 1u < vec4u(count),
        (along == vec4u(0u)) | (along + 1u == vec4u(count)),
        select(body.stretch.line_spacing.x, body.stretch.line_spacing.y, is_column),
        body.density * body.stretch.line_spacing.x * body.stretch.line_spacing.y
            * select(1.0, 0.5, line == 0u || line + 1u == counts.y),
    );
}

fn fetch(local_index: u32, is_column: bool) -> Particle {
    if is_column { return solved_at(body.ranges.first_particle + local_index); }
    return particle_at(body.ranges.first_particle + local_index);
}

fn squares(vectors: mat4x3f) -> vec4f {
    return dots(vectors, vectors);
}

fn dots(a: mat4x3f, b: mat4x3f) -> vec4f {
    return vec4f(dot(a[0], b[0]), dot(a[1], b[1]), dot(a[2], b[2]), dot(a[3], b[3]));
}

fn differences(points: mat4x3f, next: vec3f) -> mat4x3f {
    return mat4x3f(points[1], points[2], points[3], next) - points;
}

// A displacement decays by a factor of e over sqrt(force density) edges. Beyond this many lanes, less than a millionth
// of it is left.
fn influence_lanes(force_density: f32) -> u32 {
    return select(u32(min(3.5 * force_density * inverseSqrt(force_density), 256.0)) + 2u, 1u, force_density < 0.03);
}

fn store(segment: Segment, slot: u32, original: Particle, shift: vec3f, is_column: bool) {
    if !segment.is_present[slot] { return; }
    let index = body.ranges.first_particle + segment.indices[slot];
    var particle = original;
    if particle.inverse_mass != 0.0 {
        particle.velocity += shift * body.inv_dt;
    } else if any(shift != vec3f(0.0)) {
        tick_states[index].pin_impulse += shift * (PINNED_MASS * segment.unit_mass * body.inv_dt);
    }
    if is_column {
        solved[index].velocity_contacts = vec4f(particle.velocity, particle.contact_count);
    } else {
        solved[index] = pack_particle(particle);
    }
}

// `lanes` and `iterations` must be uniform across the workgroup.
fn solve_segment(segment: Segment, lanes: u32, iterations: u32, is_column: bool) {
    let place = segment.place;
    let current = array(
        fetch(segment.indices.x, is_column),
        fetch(segment.indices.y, is_column),
        fetch(segment.indices.z, is_column),
        fetch(segment.indices.w, is_column),
    );
    let is_free = vec4f(
        current[0].inverse_mass,
        current[1].inverse_mass,
        current[2].inverse_mass,
        current[3].inverse_mass,
    ) != vec4f(0.0);
    let inverse_masses = select(vec4f(0.0), select(vec4f(1.0), vec4f(2.0), segment.is_end), is_free);

    // The next lane writes this particle, but only with a result that depends on this read.
    let next = fetch(segment.next, is_column);
    let previous_delta = differences(
        mat4x3f(current[0].position, current[1].position, current[2].position, current[3].position),
        next.position,
    );
    let relative_velocity = differences(
        mat4x3f(current[0].velocity, current[1].velocity, current[2].velocity, current[3].velocity),
        next.velocity,
    );
    let delta = previous_delta + relative_velocity * body.dt;
    let length_squared = max(squares(delta), vec4f(1e-16));
    let next_inverse_masses =
        vec4f(inverse_masses.yzw, select(0.0, select(1.0, 2.0, segment.is_next_end), next.inverse_mass != 0.0));
    // A proxy cannot respond to a whole line at once, so `solve_pin_constraints` takes the edges to its pins.
    let skips_pin_edges = (body.flags & PINNED_TO_PROXY) != 0u;
    let is_movable = select(
        max(inverse_masses, next_inverse_masses),
        min(inverse_masses, next_inverse_masses),
        skips_pin_edges,
    ) != vec4f(0.0);
    let is_solved = segment.is_linked & is_movable;
    // Zero for an edge that is left out, which decouples it from its neighbours.
    let inv_length = select(vec4f(0.0), inverseSqrt(length_squared), is_solved);

    if place.lane == 0u { atomicStore(&max_force_density, 0u); }
    is_scalar = false;
    let next_delta = mat4x3f(delta[1], delta[2], delta[3], from_next_lane(place, delta[0] * inv_length.x));
    let cosines = dots(delta, next_delta) * inv_length * vec4f(inv_length.yzw, 1.0);

    // Stretch is linear up to the locking length, and nearly rigid beyond it.
    let rest_length_squared = segment.rest_length * segment.rest_length;
    let soft = max(body.stretch.compliance * rest_length_squared, MIN_COMPLIANCE);
    let hard = clamp(body.stretch.locked_compliance * rest_length_squared, MIN_COMPLIANCE, soft);
    let locking_length = segment.rest_length * body.stretch.locking_stretch;
    let locking_tension = (locking_length - segment.rest_length) * reciprocal(soft);
    var is_locked = max(length_squared, squares(previous_delta)) > vec4f(locking_length * locking_length);
    var compliance: vec4f;
    var unloaded: vec4f;
    var tension: vec4f;
    is_scalar = true;
    for (var iteration = 0u; iteration < iterations; iteration++) {
        compliance = select(vec4f(soft), vec4f(hard), is_locked);
        unloaded = select(vec4f(segment.rest_length), vec4f(locking_length - locking_tension * hard), is_locked);
        let stretch = select(vec4f(0.0), length_squared * inv_length - unloaded, is_solved);
        let rhs = mat4x3f(stretch.xxx, stretch.yyy, stretch.zzz, stretch.www);
        let rows = TridiagonalRows(
            inverse_masses + next_inverse_masses + compliance,
            next_inverse_masses * cosines,
            rhs,
            0.0,
            vec3f(0.0),
        );
        let solution = solve_tridiagonal(place, lanes, rows);
        tension = vec4f(solution[0].x, solution[1].x, solution[2].x, solution[3].x);
        is_locked = tension > vec4f(locking_tension);
    }

    // Compression would destabilise the second system, so it is applied explicitly along the edge's current direction.
    let pull = max(tension, vec4f(0.0));
    let loaded = unloaded + compliance * pull;
    let force_density =
        pull * vec4f(reciprocal(loaded.x), reciprocal(loaded.y), reciprocal(loaded.z), reciprocal(loaded.w));
    let force_scale =
        force_density + clamp(tension, vec4f(-MAX_COMPRESSION * segment.rest_length), vec4f(0.0)) * inv_length;
    let forces =
        mat4x3f(delta[0] * force_scale.x, delta[1] * force_scale.y, delta[2] * force_scale.z, delta[3] * force_scale.w);
    atomicMax(
        &max_force_density,
        bitcast<u32>(max(max(force_density.x, force_density.y), max(force_density.z, force_density.w))),
    );
    is_scalar = false;
    let coupled_lanes = min(lanes, influence_lanes(bitcast<f32>(workgroupUniformLoad(&max_force_density))));
    let shifts = solve_tridiagonal(place, coupled_lanes, TridiagonalRows(
        select(vec4f(PINNED_MASS), select(vec4f(1.0), vec4f(0.5), segment.is_end), is_free) + force_density
            + vec4f(0.0, force_density.xyz),
        force_density,
        mat4x3f(forces[0], forces[1] - forces[0], forces[2] - forces[1], forces[3] - forces[2]),
        force_density.w,
        -forces[3],
    ));
    store(segment, 0u, current[0], shifts[0], is_column);
    store(segment, 1u, current[1], shifts[1], is_column);
    store(segment, 2u, current[2], shifts[2], is_column);
    store(segment, 3u, current[3], shifts[3], is_column);
}

fn solve_segment_tethers(segment: Segment) {
    for (var slot = 0u; slot < 4u; slot++) {
        let index = body.ranges.first_particle + segment.indices[slot];
        let particle = solved_at(index);
        if segment.is_present[slot] && particle.inverse_mass != 0.0 {
            let pull =
                solve_pin_constraints(segment.indices[slot], predicted_position(particle), particle.inverse_mass);
            if any(pull != vec3f(0.0)) {
                solved[index].velocity_contacts = vec4f(particle.velocity + pull * body.inv_dt, particle.contact_count);
            }
        }
    }
}

fn solve_line_job(group: vec3u, lane: u32, width: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    if current_substep.index >= bodies[job.body].substeps { return; }
    body = bodies[job.body];
    for (var directions = job.first & (ALONG_ROWS | ALONG_COLUMNS); directions != 0u; directions &= directions - 1u) {
        let segment = segment_of(lane, width, job.first >> 2u, directions == ALONG_COLUMNS);
        let lanes =
            (select(bodies[job.body].grid.columns, bodies[job.body].grid.rows, directions == ALONG_COLUMNS) + 3u) / 4u;
        solve_segment(segment, lanes, bodies[job.body].stretch.line_iterations, directions == ALONG_COLUMNS);
        if directions == ALONG_COLUMNS && (body.flags & HAS_TETHERS) != 0u {
            solve_segment_tethers(segment);
        }
        if directions == (ALONG_ROWS | ALONG_COLUMNS) {
            storageBarrier();
        }
    }
}

@compute @workgroup_size(64)
fn solve_lines(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    solve_line_job(group, lane, 64u);
}

@compute @workgroup_size(MAX_LANES)
fn solve_lines_wide(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    solve_line_job(group, lane, MAX_LANES);
}
