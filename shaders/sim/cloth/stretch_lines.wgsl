// The line solver: solves the stretch of an intact grid directly, each row as one chain and then each column.
// The unit of mass is one of a line's inner particles.
#import "../attachments/long_range.wgsl"
#import "chain.wgsl"

const MAX_COMPRESSION = 0.3;

// The low two bits of a job's `first` are these flags, and the rest give its first line.
const ALONG_ROWS = 1u;
const ALONG_COLUMNS = 2u;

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
        solved[index].velocity_margin = vec4f(particle.velocity, particle.margin);
    } else {
        solved[index] = pack_particle(particle);
    }
}

// `lanes` and `iterations` must be uniform across the workgroup.
fn solve_segment(segment: Segment, lanes: u32, iterations: u32, is_column: bool) {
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
    let next_inverse_masses =
        vec4f(inverse_masses.yzw, select(0.0, select(1.0, 2.0, segment.is_next_end), next.inverse_mass != 0.0));
    // A proxy cannot respond to a whole line at once, so `solve_pin_constraints` takes the edges to its pins.
    let is_movable = select(
        max(inverse_masses, next_inverse_masses),
        min(inverse_masses, next_inverse_masses),
        has_flag(PINNED_TO_PROXY),
    ) != vec4f(0.0);
    let compliance = select(body.stretch.compliance.x, body.stretch.compliance.y, is_column);
    let shifts = solve_chain(segment.place, lanes, iterations, Links(
        differences(
            mat4x3f(current[0].position, current[1].position, current[2].position, current[3].position),
            next.position,
        ),
        differences(
            mat4x3f(current[0].velocity, current[1].velocity, current[2].velocity, current[3].velocity),
            next.velocity,
        ),
        select(vec4f(PINNED_MASS), select(vec4f(1.0), vec4f(0.5), segment.is_end), is_free),
        inverse_masses,
        next_inverse_masses,
        segment.is_linked & is_movable,
        vec4f(segment.rest_length),
        vec4f(compliance * segment.rest_length * segment.rest_length),
        locked_ratio(compliance),
        0.0,
        MAX_COMPRESSION,
        frames[body.ranges.first_frame].angular_velocity,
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
                solve_pin_constraints(segment.indices[slot], extrapolate(particle, body.dt), particle.inverse_mass);
            if any(pull != vec3f(0.0)) {
                solved[index].velocity_margin = vec4f(particle.velocity + pull * body.inv_dt, particle.margin);
            }
        }
    }
}

fn solve_line_job(group: vec3u, lane: u32, width: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    if current_substep.index >= bodies[job.body].substeps || (bodies[job.body].flags & USES_LINES) == 0u { return; }
    body_index = job.body;
    body = bodies[job.body];
    for (var directions = job.first & (ALONG_ROWS | ALONG_COLUMNS); directions != 0u; directions &= directions - 1u) {
        let segment = segment_of(lane, width, job.first >> 2u, directions == ALONG_COLUMNS);
        let lanes =
            (select(bodies[job.body].grid.columns, bodies[job.body].grid.rows, directions == ALONG_COLUMNS) + 3u) / 4u;
        solve_segment(segment, lanes, bodies[job.body].stretch.line_iterations, directions == ALONG_COLUMNS);
        if directions == ALONG_COLUMNS && has_flag(PINNED_TO_PROXY) {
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
