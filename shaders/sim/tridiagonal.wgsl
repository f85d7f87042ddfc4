// Solves symmetric tridiagonal systems across a workgroup, with four unknowns a lane.
//
// A lane eliminates its last three unknowns, and the first ones of all lanes are found by parallel cyclic reduction
// (Hockney and Jesshope 1981). Systems lie side by side with no coupling between them, so a lane may read past the end
// of its own. Each lane writes only its own slot, in the two halves of `notes` by turns.
#import "data.wgsl"

const MOST_LANES = 256u;
// A coupling weaker than this is dropped. Further steps then change no bit, so a system's answer is the same however
// many steps the others in its workgroup need.
const LEAST_SHARE = 1e-5;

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

// What lanes tell each other: three numbers and a vector. Each word costs a software driver dearly, so only those that
// are needed are written and read.
var<workgroup> notes: array<array<f32, 2u * MOST_LANES>, 6>;
var<private> half_in_use = 0u;
// Only the x of each vector counts.
var<private> is_scalar = false;

// Starts a round of notes. Lanes that are still reading the last are not disturbed.
fn turn_page() {
    half_in_use ^= MOST_LANES;
}

fn write_vector(seat: Seat, vector: vec3f) {
    let slot = slot_of(seat, 0);
    notes[3][slot] = vector.x;
    if !is_scalar {
        notes[4][slot] = vector.y;
        notes[5][slot] = vector.z;
    }
}

fn read_vector(slot: u32) -> vec3f {
    if is_scalar { return vec3f(notes[3][slot], 0.0, 0.0); }
    return vec3f(notes[3][slot], notes[4][slot], notes[5][slot]);
}

// Of the lane this many places further along its system.
fn slot_of(seat: Seat, places: i32) -> u32 {
    return half_in_use + ((seat.lane + bitcast<u32>(places) * seat.stride) & (seat.width - 1u));
}

// Gives each lane the vector of the next. Every lane of the workgroup must call this together.
fn pass_back(seat: Seat, vector: vec3f) -> vec3f {
    turn_page();
    write_vector(seat, vector);
    workgroupBarrier();
    return read_vector(slot_of(seat, 1));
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
        turn_page();
        notes[0][slot_of(seat, 0)] = sides.x;
        notes[1][slot_of(seat, 0)] = sides.y;
        notes[2][slot_of(seat, 0)] = pivot(diagonal);
        write_vector(seat, known);
        workgroupBarrier();
        let before = slot_of(seat, -places);
        let after = slot_of(seat, places);
        let exact_shares = sides * vec2f(notes[2][before], notes[2][after]);
        let shares = select(exact_shares, vec2f(0.0), abs(exact_shares) < vec2f(LEAST_SHARE));
        diagonal -= dot(shares, sides);
        known += read_vector(before) * shares.x + read_vector(after) * shares.y;
        sides = shares * vec2f(notes[0][before], notes[1][after]);
    }
    return known * pivot(diagonal);
}

// `lanes` is how far one unknown can bear on another, and is the same for the whole workgroup.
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

    turn_page();
    notes[0][slot_of(seat, 0)] = rows.next_diagonal - ends_lost.y;
    notes[1][slot_of(seat, 0)] = onward;
    write_vector(seat, rows.next_known + rows.known[3] * shares.w + middle_known * middle_shares.y);
    workgroupBarrier();
    let before = slot_of(seat, -1);
    let first = reduce(
        seat,
        lanes,
        rows.diagonal.x - ends_lost.x + notes[0][before],
        vec2f(notes[1][before], onward),
        rows.known[0] + rows.known[1] * shares.x + middle_known * middle_shares.x + read_vector(before),
    );

    let next = pass_back(seat, first);
    let third = middle_known * middle + first * middle_shares.x + next * middle_shares.y;
    return mat4x3f(
        first,
        rows.known[1] * odd.x + first * shares.x + third * shares.y,
        third,
        rows.known[3] * odd.y + third * shares.z + next * shares.w,
    );
}
