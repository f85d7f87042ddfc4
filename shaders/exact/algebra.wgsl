// WGSL's algebraic built-ins, in a fixed order of operations. `exact_NAME` stands in for the built-in NAME.
//
// The arithmetic here is fenced like any other shader's. The rules at the top of native.wgsl apply.

// Half of anything less is flushed to zero.
const MIN_SQUARE = 0x1p-99;

fn exact_clamp(x: f32, low: f32, high: f32) -> f32 {
    return min(max(x, low), high);
}

fn exact_saturate(x: f32) -> f32 {
    return clamp(x, 0.0, 1.0);
}

fn exact_sign(x: f32) -> f32 {
    return f32(i32(x > 0.0) - i32(x < 0.0));
}

fn exact_step(edge: f32, x: f32) -> f32 {
    return f32(edge <= x);
}

fn exact_fract(x: f32) -> f32 {
    return x - floor(x);
}

fn exact_fma(a: f32, b: f32, c: f32) -> f32 {
    return a * b + c;
}

// This form gives `a` and `b` themselves at the ends.
fn exact_mix(a: f32, b: f32, share: f32) -> f32 {
    return a * (1.0 - share) + b * share;
}

fn exact_smoothstep(low: f32, high: f32, x: f32) -> f32 {
    let share = saturate((x - low) / (high - low));
    return share * share * (3.0 - (share + share));
}

fn exact_radians(angle: f32) -> f32 {
    return angle * 0.017453292519943295;
}

fn exact_degrees(angle: f32) -> f32 {
    return angle * 57.29577951308232;
}

// x y² / 2, which is a half when y is the inverse root of x.
fn half_error(half: f32, y: f32) -> f32 {
    return multiply_large(multiply_large(half, y), y);
}

// An integer guess and three Newton steps (Lomont, "Fast Inverse Square Root", 2003), for x of MIN_SQUARE or more.
fn newton_inverse_root(x: f32) -> f32 {
    let half = multiply_large(x, 0.5);
    let guess = bitcast<f32>(0x5f375a86u - (bitcast<u32>(x) >> 1u));
    let rough = multiply_large(guess, 1.5 - half_error(half, guess));
    let close = multiply_large(rough, 1.5 - half_error(half, rough));
    // Adding a correction rounds less than multiplying by one.
    return close + multiply_large(close, 0.5 - half_error(half, close));
}

fn exact_inverseSqrt(x: f32) -> f32 {
    let out_of_range = bitcast<f32>(select(0x7f800000u, 0x7fc00000u, x < 0.0));
    return select(newton_inverse_root(x), out_of_range, x < MIN_SQUARE);
}

fn exact_length(v: vec3f) -> f32 {
    return sqrt(dot(v, v));
}

fn exact_distance(a: vec3f, b: vec3f) -> f32 {
    return length(a - b);
}

fn exact_normalize(v: vec3f) -> vec3f {
    let square = dot(v, v);
    return v * select(newton_inverse_root(square), 0.0, square < MIN_SQUARE);
}

fn exact_cross(a: vec3f, b: vec3f) -> vec3f {
    return a.yzx * b.zxy - a.zxy * b.yzx;
}

fn exact_reflect(incident: vec3f, normal: vec3f) -> vec3f {
    return incident - normal * (2.0 * dot(normal, incident));
}
