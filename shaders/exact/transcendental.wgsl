// WGSL's transcendental built-ins: the argument is reduced to a short range, where a Taylor series is summed.
//
// A reduction subtracts its constant in parts with few bits, whose products are exact (Cody and Waite, 1980).
// The arithmetic here is fenced like any other shader's. The rules at the top of native.wgsl apply.

const LN_2 = 0.6931471805599453;
const LN_2_HIGH = 0.693359375;
const LOG2_E = 1.4426950408889634;
const HALF_PI = 1.5707963267948966;
const HALF_PI_HIGH = 0x1.92p0;
const HALF_PI_MIDDLE = 0x1.fb4p-12;
const HALF_PI_LOW = HALF_PI - HALF_PI_HIGH - HALF_PI_MIDDLE;

// The sine of an angle and some quarter turns more.
fn turned_sine(angle: f32, quarter_turns: u32) -> f32 {
    let turns = round(angle * (1.0 / HALF_PI));
    let rest = angle - turns * HALF_PI_HIGH - turns * HALF_PI_MIDDLE - turns * HALF_PI_LOW;
    // An angle too large to reduce still has a sine between -1 and 1.
    let x = select(rest, 0.0, abs(rest) > 1.0);
    let s = x * x;
    let sine = x + x * (s * (-1.0 / 6.0 + s * (1.0 / 120.0 + s * (-1.0 / 5040.0 + s * (1.0 / 362880.0)))));
    let cosine = 1.0 + s * (-0.5 + s * (1.0 / 24.0 + s * (-1.0 / 720.0 + s * (1.0 / 40320.0))));
    let quadrant = bitcast<u32>(i32(clamp(turns, -0x1p30, 0x1p30))) + quarter_turns;
    let value = select(sine, cosine, (quadrant & 1u) != 0u);
    return select(value, -value, (quadrant & 2u) != 0u);
}

fn exact_sin(angle: f32) -> f32 {
    return turned_sine(angle, 0u);
}

fn exact_cos(angle: f32) -> f32 {
    return turned_sine(angle, 1u);
}

fn exact_tan(angle: f32) -> f32 {
    return sin(angle) / cos(angle);
}

// Unlike `clamp`, this lets NaN through.
fn within(x: f32, limit: f32) -> f32 {
    return select(x, sign(x) * limit, abs(x) > limit);
}

fn power_of_two(exponent: i32) -> f32 {
    return bitcast<f32>((exponent + 127) << 23u);
}

// e^x 2^doublings, for x within ln(2) / 2 of zero. The power comes in two halves, since the whole may not be a float.
fn scaled_exponential(x: f32, doublings: f32) -> f32 {
    let tail = 1.0 / 24.0 + x * (1.0 / 120.0 + x * (1.0 / 720.0 + x * (1.0 / 5040.0)));
    let series = 1.0 + (x + x * x * (0.5 + x * (1.0 / 6.0 + x * tail)));
    let whole = i32(doublings);
    return series * power_of_two(whole >> 1u) * power_of_two(whole - (whole >> 1u));
}

fn exact_exp(power: f32) -> f32 {
    let x = within(power, 100.0);
    let doublings = round(x * LOG2_E);
    return scaled_exponential(x - doublings * LN_2_HIGH - doublings * (LN_2 - LN_2_HIGH), doublings);
}

fn exact_exp2(power: f32) -> f32 {
    let x = within(power, 150.0);
    let doublings = round(x);
    return scaled_exponential((x - doublings) * LN_2, doublings);
}

// The exponent of the power of two that is nearest to x in ratio. The constant is the root of a half.
fn nearest_exponent(x: f32) -> i32 {
    return (bitcast<i32>(x) - 0x3f3504f3) >> 23u;
}

// The natural logarithm of x over that power of two, as 2 artanh((m - 1) / (m + 1)).
fn reduced_logarithm(x: f32) -> f32 {
    let m = bitcast<f32>(bitcast<i32>(x) - (nearest_exponent(x) << 23u));
    let ratio = (m - 1.0) / (m + 1.0);
    let s = ratio * ratio;
    return (ratio + ratio) + ratio * (s * (2.0 / 3.0 + s * (2.0 / 5.0 + s * (2.0 / 7.0 + s * (2.0 / 9.0)))));
}

// Replaces the logarithm of x where x is zero, negative or not finite.
fn checked_logarithm(x: f32, logarithm: f32) -> f32 {
    let bits = bitcast<u32>(x);
    let special = select(select(0x7fc00000u, bits, bits == 0x7f800000u), 0xff800000u, bits == 0u);
    return select(bitcast<f32>(special), logarithm, bits - 0x800000u < 0x7f000000u);
}

fn exact_log(x: f32) -> f32 {
    let exponent = f32(nearest_exponent(x));
    return checked_logarithm(x, exponent * LN_2_HIGH + (reduced_logarithm(x) + exponent * (LN_2 - LN_2_HIGH)));
}

fn exact_log2(x: f32) -> f32 {
    return checked_logarithm(x, f32(nearest_exponent(x)) + reduced_logarithm(x) * LOG2_E);
}

fn exact_pow(base: f32, power: f32) -> f32 {
    return select(exp2(power * log2(base)), 1.0, power == 0.0);
}
