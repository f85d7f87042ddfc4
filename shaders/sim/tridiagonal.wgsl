// Solves symmetric tridiagonal systems across a workgroup, with four unknowns a lane.
//
// A lane eliminates its last three unknowns, and the first ones of all lanes are found by parallel cyclic reduction
// (Hockney and Jesshope 1981). Systems lie side by side with no coupling between them, so a lane may read past the end
// of its own. Each lane writes only its own slot, in the two halves of the arrays by turns.
#import "data.wgsl"

const MOST_LANES = 256u;

// Row i is: diagonal[i] u[i] = known[i] + coupling[i - 1] u[i - 1] + coupling[i] u[i + 1].
struct Rows {
    diagonal: vec4f,
    coupling: vec4f,
    known: mat4x3f,
    // What this lane adds to the first row of the next.
    next_diagonal: f32,
    next_known: vec3f,
}

// Where a lane stands in its workgroup. `width` is a power of two, and a system's lanes are `stride` apart.
struct Seat {
    lane: u32,
    width: u32,
    stride: u32,
}

// A number, and the x of a vector, go in the first two. Only vector systems pay for the rest.
var<workgroup> numbers: array<vec4f, 2u * MOST_LANES>;
var<workgroup> remainders: array<vec2f, 2u * MOST_LANES>;
var<private> half_in_use = 0u;
var<private> is_scalar = false;

struct Note {
    numbers: vec3f,
    vector: vec3f,
}

// Every lane of the workgroup must call this together.
fn post(seat: Seat, note: Note) {
    half_in_use ^= MOST_LANES;
    numbers[half_in_use + seat.lane] = vec4f(note.numbers, note.vector.x);
    if !is_scalar {
        remainders[half_in_use + seat.lane] = note.vector.yz;
    }
    workgroupBarrier();
}

fn lane_at(seat: Seat, places: i32) -> u32 {
    return (seat.lane + bitcast<u32>(places) * seat.stride) & (seat.width - 1u);
}

// What the lane this many places further along has last posted.
fn note_from(seat: Seat, places: i32) -> Note {
    let slot = half_in_use + lane_at(seat, places);
    let first = numbers[slot];
    if is_scalar { return Note(first.xyz, vec3f(first.w, 0.0, 0.0)); }
    return Note(first.xyz, vec3f(first.w, remainders[slot]));
}

// Rounding could bring the diagonal of a nearly singular system to nothing.
fn pivot(diagonal: f32) -> f32 {
    return reciprocal(max(diagonal, 1e-6));
}

// The first unknown of each lane, from its one remaining row.
fn reduce(seat: Seat, lanes: u32, start: f32, couplings: vec2f, start_known: vec3f) -> vec3f {
    var diagonal = start;
    var sides = couplings;
    var known = start_known;
    for (var places = 1; u32(places) < lanes; places *= 2) {
        post(seat, Note(vec3f(sides, pivot(diagonal)), known));
        let before = note_from(seat, -places);
        let after = note_from(seat, places);
        let shares = sides * vec2f(before.numbers.z, after.numbers.z);
        diagonal -= dot(shares, sides);
        known += before.vector * shares.x + after.vector * shares.y;
        sides = shares * vec2f(before.numbers.x, after.numbers.y);
    }
    return known * pivot(diagonal);
}

// `lanes` is how many a system takes, the same for the whole workgroup.
fn solve_rows(seat: Seat, lanes: u32, rows: Rows) -> mat4x3f {
    let coupling = rows.coupling;
    let odd = vec2f(pivot(rows.diagonal.y), pivot(rows.diagonal.w));
    // The shares of the second unknown that its two neighbours decide, and likewise of the fourth.
    let shares = coupling * odd.xxyy;
    let lost = shares * coupling;
    let middle = pivot(rows.diagonal.z - lost.y - lost.z);
    let middle_known = rows.known[2] + rows.known[1] * shares.y + rows.known[3] * shares.z;
    let middle_sides = shares.xw * coupling.yz;
    let middle_shares = middle_sides * middle;
    let ends_lost = lost.xw + middle_shares * middle_sides;
    let onward = middle_shares.x * middle_sides.y;

    let spilt = rows.next_known + rows.known[3] * shares.w + middle_known * middle_shares.y;
    post(seat, Note(vec3f(rows.next_diagonal - ends_lost.y, onward, 0.0), spilt));
    let before = note_from(seat, -1);
    let first = reduce(
        seat,
        lanes,
        rows.diagonal.x - ends_lost.x + before.numbers.x,
        vec2f(before.numbers.y, onward),
        rows.known[0] + rows.known[1] * shares.x + middle_known * middle_shares.x + before.vector,
    );

    post(seat, Note(vec3f(0.0), first));
    let next = note_from(seat, 1).vector;
    let third = middle_known * middle + first * middle_shares.x + next * middle_shares.y;
    return mat4x3f(
        first,
        rows.known[1] * odd.x + first * shares.x + third * shares.y,
        third,
        rows.known[3] * odd.y + third * shares.z + next * shares.w,
    );
}
