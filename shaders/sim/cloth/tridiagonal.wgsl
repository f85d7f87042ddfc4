// Solves symmetric tridiagonal systems across a workgroup, with four unknowns a lane.
//
// Each lane eliminates its last three unknowns, and the first unknowns of all lanes are found by parallel cyclic
// reduction (Hockney and Jesshope 1981). Systems lie side by side with zero coupling between them, so a lane may read
// past the end of its own. Each lane writes only its own slot of `exchange`, which is double-buffered.
#import "../data.wgsl"

const MAX_LANES = 256u;
// Smaller multipliers are set to zero. Further steps then change no bit, so a system's solution does not depend on how
// many steps the others in its workgroup need.
const MIN_MULTIPLIER = 1e-5;

// Row i is: diagonal[i] u[i] = rhs[i] + coupling[i - 1] u[i - 1] + coupling[i] u[i + 1].
struct TridiagonalRows {
    diagonal: vec4f,
    coupling: vec4f,
    rhs: mat4x3f,
    // What this lane adds to the first row of the next.
    next_diagonal: f32,
    next_rhs: vec3f,
}

// `width` is the size of the workgroup, a power of two. The lanes of one system are `stride` apart.
struct LanePosition {
    lane: u32,
    width: u32,
    stride: u32,
}

// Three scalars and a vector for each lane. Every access is slow on a software driver, so only the words that are
// needed are written and read.
var<workgroup> exchange: array<array<f32, 2u * MAX_LANES>, 6>;
var<private> half_in_use = 0u;
// Only the x of each vector is used.
var<private> is_scalar = false;

// Starts an exchange, without disturbing lanes that are still reading the previous one.
fn swap_halves() {
    half_in_use ^= MAX_LANES;
}

fn write_vector(place: LanePosition, vector: vec3f) {
    let slot = slot_of(place, 0);
    exchange[3][slot] = vector.x;
    if !is_scalar {
        exchange[4][slot] = vector.y;
        exchange[5][slot] = vector.z;
    }
}

fn read_vector(slot: u32) -> vec3f {
    if is_scalar { return vec3f(exchange[3][slot], 0.0, 0.0); }
    return vec3f(exchange[3][slot], exchange[4][slot], exchange[5][slot]);
}

// The slot of the lane `steps` further along the same system.
fn slot_of(place: LanePosition, steps: i32) -> u32 {
    return half_in_use + ((place.lane + bitcast<u32>(steps) * place.stride) & (place.width - 1u));
}

// Returns the next lane's vector. Every lane of the workgroup must call this together.
fn from_next_lane(place: LanePosition, vector: vec3f) -> vec3f {
    swap_halves();
    write_vector(place, vector);
    workgroupBarrier();
    return read_vector(slot_of(place, 1));
}

// The clamp guards against a nearly singular system, whose diagonal could round to zero.
fn inverse_pivot(diagonal: f32) -> f32 {
    return reciprocal(max(diagonal, 1e-6));
}

// Solves for the first unknown of each lane, from the lane's one remaining row.
fn cyclic_reduction(place: LanePosition, lanes: u32, start: f32, couplings: vec2f, start_rhs: vec3f) -> vec3f {
    var diagonal = start;
    var off_diagonal = couplings;
    var rhs = start_rhs;
    for (var steps = 1; u32(steps) < lanes; steps *= 2) {
        swap_halves();
        exchange[0][slot_of(place, 0)] = off_diagonal.x;
        exchange[1][slot_of(place, 0)] = off_diagonal.y;
        exchange[2][slot_of(place, 0)] = inverse_pivot(diagonal);
        write_vector(place, rhs);
        workgroupBarrier();
        let before = slot_of(place, -steps);
        let after = slot_of(place, steps);
        let exact_multipliers = off_diagonal * vec2f(exchange[2][before], exchange[2][after]);
        let multipliers = select(exact_multipliers, vec2f(0.0), abs(exact_multipliers) < vec2f(MIN_MULTIPLIER));
        diagonal -= dot(multipliers, off_diagonal);
        rhs += read_vector(before) * multipliers.x + read_vector(after) * multipliers.y;
        off_diagonal = multipliers * vec2f(exchange[0][before], exchange[1][after]);
    }
    return rhs * inverse_pivot(diagonal);
}

// `lanes` is the distance over which one unknown can affect another. It must be uniform across the workgroup.
fn solve_tridiagonal(place: LanePosition, lanes: u32, rows: TridiagonalRows) -> mat4x3f {
    let coupling = rows.coupling;
    let odd = vec2f(inverse_pivot(rows.diagonal.y), inverse_pivot(rows.diagonal.w));
    // Eliminates the second and fourth unknowns, and then the third.
    let multipliers = coupling * odd.xxyy;
    let diagonal_loss = multipliers * coupling;
    let middle = inverse_pivot(rows.diagonal.z - diagonal_loss.y - diagonal_loss.z);
    let middle_rhs = rows.rhs[2] + rows.rhs[1] * multipliers.y + rows.rhs[3] * multipliers.z;
    let middle_off_diagonal = multipliers.xw * coupling.yz;
    let middle_multipliers = middle_off_diagonal * middle;
    let ends_loss = diagonal_loss.xw + middle_multipliers * middle_off_diagonal;
    let next_coupling = middle_multipliers.x * middle_off_diagonal.y;

    swap_halves();
    exchange[0][slot_of(place, 0)] = rows.next_diagonal - ends_loss.y;
    exchange[1][slot_of(place, 0)] = next_coupling;
    write_vector(place, rows.next_rhs + rows.rhs[3] * multipliers.w + middle_rhs * middle_multipliers.y);
    workgroupBarrier();
    let before = slot_of(place, -1);
    let first = cyclic_reduction(
        place,
        lanes,
        rows.diagonal.x - ends_loss.x + exchange[0][before],
        vec2f(exchange[1][before], next_coupling),
        rows.rhs[0] + rows.rhs[1] * multipliers.x + middle_rhs * middle_multipliers.x + read_vector(before),
    );

    let next = from_next_lane(place, first);
    let third = middle_rhs * middle + first * middle_multipliers.x + next * middle_multipliers.y;
    return mat4x3f(
        first,
        rows.rhs[1] * odd.x + first * multipliers.x + third * multipliers.y,
        third,
        rows.rhs[3] * odd.y + third * multipliers.z + next * multipliers.w,
    );
}
