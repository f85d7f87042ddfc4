// Cuts loose threads into a torn edge. The solver marks the edge's vertices by a handedness whose magnitude exceeds 1.

// Threads per unit of UV.
const THREADS = 260.0;

// How far into the frayed band a vertex lies.
fn fray_of(handedness: f32) -> f32 {
    return abs(handedness) - 1.0;
}

fn thread_noise(thread: vec2f) -> vec2f {
    var bits = bitcast<vec2u>(vec2i(floor(thread))) * vec2u(0x9e3779b1u, 0x85ebca77u);
    bits = (bits ^ (bits >> vec2u(15u))) * 0x2c1b3c6du;
    return vec2f(bits >> vec2u(8u)) / 16777216.0;
}

// Each warp and weft thread ends at a random depth. A coarser octave groups them into tufts.
fn is_frayed_away(uv: vec2f, fray: f32) -> bool {
    if fray < 0.5 { return false; }
    let thread_length = 0.65 * thread_noise(uv * THREADS) + 0.35 * thread_noise(uv * (THREADS / 5.0));
    return fray > 0.5 + 0.65 * max(thread_length.x * thread_length.x, thread_length.y * thread_length.y);
}
