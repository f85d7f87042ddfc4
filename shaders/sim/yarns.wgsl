// Solves the structural links of a whole grid directly: each row as one chain, and then each column.
//
// Two linear systems serve a yarn. The first gives every link's tension, as an implicit step of the linearised
// links would. The second moves the particles under those tensions, taken along the links as they will then lie
// (Schek's force densities, 1974), which is stable however taut the yarn is.
//
// A workgroup owns whole yarns, and a lane four particles of one, with the link after each. Masses are in units of
// one of the yarn's inner particles, and forces in the metres that they would move that mass in a substep.
#import "holds.wgsl"
#import "tridiagonal.wgsl"

// Below this, rounding would decide the tension of a yarn between two pins.
const LEAST_COMPLIANCE = 4e-5;
// A yarn buckles sooner than push harder than this, as a share of a link's length.
const MOST_PUSH = 0.3;
// The mass of a pinned particle. Its tiny move measures the pull on it.
const IMMOVABLE = 1e9;

// The low bits of a job's `first` say which way it works, and the rest give its first yarn.
const ALONG_ROWS = 1u;
const ALONG_COLUMNS = 2u;

// The bits of the greatest force density in the workgroup.
var<workgroup> tautest: atomic<u32>;

// A lane's part of a yarn.
struct Span {
    seat: Seat,
    own: vec4u,
    // The first particle of the next lane, and whether it ends the yarn.
    next: u32,
    is_next_end: bool,
    is_present: vec4<bool>,
    is_linked: vec4<bool>,
    is_end: vec4<bool>,
    rest_length: f32,
    // Kilograms of an inner particle.
    unit_mass: f32,
}

fn span_of(lane: u32, width: u32, first_yarn: u32, is_column: bool) -> Span {
    let counts = select(vec2u(body.columns, body.rows), vec2u(body.rows, body.columns), is_column);
    let lanes = (counts.x + 3u) / 4u;
    let together = width / lanes;
    // Neighbouring lanes take particles that are neighbours in memory.
    let divisor = select(lanes, together, is_column);
    let digits = vec2u(lane % divisor, lane / divisor);
    let place = select(digits, digits.yx, is_column);
    let yarn = first_yarn + place.y;
    let count = select(0u, counts.x, place.y < together && yarn < counts.y);
    let along = 4u * place.x + vec4u(0u, 1u, 2u, 3u);
    let steps = select(vec2u(1u, counts.x), vec2u(counts.y, 1u), is_column);
    let start = min(yarn, counts.y - 1u) * steps.y;
    return Span(
        Seat(lane, width, select(1u, together, is_column)),
        min(along, vec4u(counts.x - 1u)) * steps.x + start,
        min(along.w + 1u, counts.x - 1u) * steps.x + start,
        along.w + 2u == count,
        along < vec4u(count),
        along + 1u < vec4u(count),
        (along == vec4u(0u)) | (along + 1u == vec4u(count)),
        select(body.yarn_gaps.x, body.yarn_gaps.y, is_column),
        body.density * body.yarn_gaps.x * body.yarn_gaps.y * select(1.0, 0.5, yarn == 0u || yarn + 1u == counts.y),
    );
}

fn fetch(own: u32, is_column: bool) -> Particle {
    if is_column { return solved_at(body.first_particle + own); }
    return particle_at(body.first_particle + own);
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

// A push on one particle fades by a factor of e within the root of the force density, in links. Beyond this many lanes,
// less than a millionth is left.
fn lanes_moved(density: f32) -> u32 {
    return select(u32(min(3.5 * density * inverseSqrt(density), 256.0)) + 2u, 1u, density < 0.03);
}

fn store(span: Span, slot: u32, particle: Particle, shift: vec3f, is_column: bool) {
    if !span.is_present[slot] { return; }
    let index = body.first_particle + span.own[slot];
    var me = particle;
    if me.inverse_mass != 0.0 {
        me.velocity += shift * body.rate;
    } else if any(shift != vec3f(0.0)) {
        exposures[index].pin_impulse += shift * (IMMOVABLE * span.unit_mass * body.rate);
    }
    if is_column {
        solved[index].motion = vec4f(me.velocity, me.crowd);
    } else {
        solved[index] = packed(me);
    }
}

// `lanes` and `rounds` are the same for the whole workgroup.
fn tighten_span(span: Span, lanes: u32, rounds: u32, is_column: bool) {
    let seat = span.seat;
    let own = array(
        fetch(span.own.x, is_column),
        fetch(span.own.y, is_column),
        fetch(span.own.z, is_column),
        fetch(span.own.w, is_column),
    );
    let is_free = vec4f(own[0].inverse_mass, own[1].inverse_mass, own[2].inverse_mass, own[3].inverse_mass) != vec4f(0.0);
    let lightness = select(vec4f(0.0), select(vec4f(1.0), vec4f(2.0), span.is_end), is_free);

    // Its own lane changes it only by what this one has made of it.
    let next = fetch(span.next, is_column);
    let was_apart = differences(mat4x3f(own[0].position, own[1].position, own[2].position, own[3].position), next.position);
    let parting = differences(mat4x3f(own[0].velocity, own[1].velocity, own[2].velocity, own[3].velocity), next.velocity);
    let apart = was_apart + parting * body.step;
    let squared = max(squares(apart), vec4f(1e-16));
    let far_lightness = vec4f(lightness.yzw, select(0.0, select(1.0, 2.0, span.is_next_end), next.inverse_mass != 0.0));
    // A proxy could not answer a whole yarn, so `pull_of_pins` has the links to its pins.
    let is_slighted = (body.flags & PINNED_TO_PROXY) != 0u;
    let held = select(max(lightness, far_lightness), min(lightness, far_lightness), is_slighted) != vec4f(0.0);
    let is_solved = span.is_linked & held;
    // Zero for a link that is left out, which parts it from its neighbours.
    let inverse = select(vec4f(0.0), inverseSqrt(squared), is_solved);

    if seat.lane == 0u { atomicStore(&tautest, 0u); }
    is_scalar = false;
    let onward = mat4x3f(apart[1], apart[2], apart[3], pass_back(seat, apart[0] * inverse.x));
    let cosines = dots(apart, onward) * inverse * vec4f(inverse.yzw, 1.0);

    // The fabric gives up to its reach, and hardly at all beyond.
    let length_squared = span.rest_length * span.rest_length;
    let soft = max(body.compliance * length_squared, LEAST_COMPLIANCE);
    let hard = clamp(body.locked_compliance * length_squared, LEAST_COMPLIANCE, soft);
    let reach = span.rest_length * body.reach;
    let locking_tension = (reach - span.rest_length) * reciprocal(soft);
    var is_locked = max(squared, squares(was_apart)) > vec4f(reach * reach);
    var compliance: vec4f;
    var unloaded: vec4f;
    var tension: vec4f;
    is_scalar = true;
    for (var round = 0u; round < rounds; round++) {
        compliance = select(vec4f(soft), vec4f(hard), is_locked);
        unloaded = select(vec4f(span.rest_length), vec4f(reach - locking_tension * hard), is_locked);
        let stretch = select(vec4f(0.0), squared * inverse - unloaded, is_solved);
        let known = mat4x3f(stretch.xxx, stretch.yyy, stretch.zzz, stretch.www);
        let rows = Rows(lightness + far_lightness + compliance, far_lightness * cosines, known, 0.0, vec3f(0.0));
        let pulls = solve_rows(seat, lanes, rows);
        tension = vec4f(pulls[0].x, pulls[1].x, pulls[2].x, pulls[3].x);
        is_locked = tension > vec4f(locking_tension);
    }

    // A push would only unsettle the second system, so it acts along the link as it lies now.
    let pull = max(tension, vec4f(0.0));
    let loaded = unloaded + compliance * pull;
    let density = pull * vec4f(reciprocal(loaded.x), reciprocal(loaded.y), reciprocal(loaded.z), reciprocal(loaded.w));
    let share = density + clamp(tension, vec4f(-MOST_PUSH * span.rest_length), vec4f(0.0)) * inverse;
    let forces = mat4x3f(apart[0] * share.x, apart[1] * share.y, apart[2] * share.z, apart[3] * share.w);
    atomicMax(&tautest, bitcast<u32>(max(max(density.x, density.y), max(density.z, density.w))));
    is_scalar = false;
    let shifts = solve_rows(seat, min(lanes, lanes_moved(bitcast<f32>(workgroupUniformLoad(&tautest)))), Rows(
        select(vec4f(IMMOVABLE), select(vec4f(1.0), vec4f(0.5), span.is_end), is_free) + density + vec4f(0.0, density.xyz),
        density,
        mat4x3f(forces[0], forces[1] - forces[0], forces[2] - forces[1], forces[3] - forces[2]),
        density.w,
        -forces[3],
    ));
    store(span, 0u, own[0], shifts[0], is_column);
    store(span, 1u, own[1], shifts[1], is_column);
    store(span, 2u, own[2], shifts[2], is_column);
    store(span, 3u, own[3], shifts[3], is_column);
}

fn tether_span(span: Span) {
    for (var slot = 0u; slot < 4u; slot++) {
        let index = body.first_particle + span.own[slot];
        let me = solved_at(index);
        if span.is_present[slot] && me.inverse_mass != 0.0 {
            let pull = pull_of_pins(span.own[slot], heading(me), me.inverse_mass);
            if any(pull != vec3f(0.0)) {
                solved[index].motion = vec4f(me.velocity + pull * body.rate, me.crowd);
            }
        }
    }
}

fn tighten_yarns(group: vec3u, lane: u32, width: u32) {
    if job_index(group) >= arrayLength(&jobs) { return; }
    let job = jobs[job_index(group)];
    if current_round.index >= bodies[job.body].substeps { return; }
    body = bodies[job.body];
    for (var ways = job.first & (ALONG_ROWS | ALONG_COLUMNS); ways != 0u; ways &= ways - 1u) {
        let span = span_of(lane, width, job.first >> 2u, ways == ALONG_COLUMNS);
        let lanes = (select(bodies[job.body].columns, bodies[job.body].rows, ways == ALONG_COLUMNS) + 3u) / 4u;
        tighten_span(span, lanes, bodies[job.body].tension_rounds, ways == ALONG_COLUMNS);
        if ways == ALONG_COLUMNS && (body.flags & TETHERED) != 0u {
            tether_span(span);
        }
        if ways == (ALONG_ROWS | ALONG_COLUMNS) {
            storageBarrier();
        }
    }
}

@compute @workgroup_size(64)
fn tighten(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    tighten_yarns(group, lane, 64u);
}

@compute @workgroup_size(MOST_LANES)
fn tighten_widely(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    tighten_yarns(group, lane, MOST_LANES);
}
