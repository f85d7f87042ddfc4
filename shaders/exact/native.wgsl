// The only float arithmetic that reaches the driver as it is written. Everything else is built from this file.
//
// The compiler inlines these functions, and widens them to whatever vectors they are given. So they have no
// variables and no branches, which rules out `&&` and `||` too.
//
// A float is *settled* when it is +0, not finite, or a multiple of 2^-123. Every function here takes and gives
// settled floats. Their sums cannot be subnormal or -0, the two things on which GPUs disagree.

// Both are read from a buffer, so the driver cannot reason about them.
var<private> zero: u32;
var<private> tiny: f32;

// Stops the driver from fusing or reordering across this value.
fn fence(x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) | zero);
}

// Settles any float, and is a fence as well.
fn flush(x: f32) -> f32 {
    return select(x, bitcast<f32>(zero), abs(x) < tiny);
}

fn add(a: f32, b: f32) -> f32 {
    return fence(a + b);
}

fn subtract(a: f32, b: f32) -> f32 {
    return fence(a - b);
}

fn negate(x: f32) -> f32 {
    return fence(bitcast<f32>(zero) - x);
}

fn multiply(a: f32, b: f32) -> f32 {
    return flush(a * b);
}

// A cheaper `multiply`, for products that are known to be far from zero.
fn multiply_large(a: f32, b: f32) -> f32 {
    return fence(a * b);
}

fn biased_exponent(x: f32) -> i32 {
    return (bitcast<i32>(x) >> 23u) & 0xff;
}

// The 24 significant bits of a normal float.
fn significand(x: f32) -> i32 {
    return (bitcast<i32>(x) & 0x7fffff) | 0x800000;
}

// A significand as a float from 1 to 2, or from 2 to 4 when doubled.
fn from_significand(bits: i32, doubled: bool) -> f32 {
    return bitcast<f32>(bits + select(0x3f000000, 0x3f800000, doubled));
}

// A float from 1 to 2, in units of 2^-23.
fn to_significand(x: f32) -> i32 {
    return bitcast<i32>(clamp(x, 1.0, 2.0)) - 0x3f000000;
}

// Adding 1.5 * 2^23 rounds a small float into the low bits, faster than a conversion.
fn nearest_integer(x: f32) -> i32 {
    return bitcast<i32>(x + 12582912.0) - 0x4b400000;
}

// Neither zero, infinite nor NaN.
fn is_ordinary(x: f32) -> bool {
    return bitcast<u32>(biased_exponent(x) - 1) < 254u;
}

fn unit_or_special(x: f32) -> f32 {
    return select(x, bitcast<f32>((bitcast<u32>(x) & 0x80000000u) | 0x3f800000u), is_ordinary(x));
}

// The correctly rounded quotient. The driver's own division is only a guess, which may be 60 ulp out: its remainder
// is then small enough to be exact in wrapping integers, and the remainder alone decides the result.
fn divide(a: f32, b: f32) -> f32 {
    let top = significand(a);
    let bottom = significand(b);
    let doubled = top < bottom;
    let inverse = 1.0 / from_significand(bottom, false);
    let guess = to_significand(from_significand(top, doubled) * inverse);
    let remainder = (top << select(23u, 24u, doubled)) - guess * bottom;
    let steps = nearest_integer(f32(remainder - (bottom >> 1u)) * (inverse * 0x1p-23));
    let quotient = guess + steps + i32(remainder - steps * bottom > (bottom >> 1u));

    // One short of the biased exponent, because the quotient's leading bit carries into it.
    let exponent = biased_exponent(a) - biased_exponent(b) + select(126, 125, doubled);
    let magnitude = select((max(exponent, 0) << 23u) + quotient, 0x7f800000, exponent > 253);
    let bits = bitcast<u32>(magnitude) | ((bitcast<u32>(a) ^ bitcast<u32>(b)) & 0x80000000u);
    // With a zero or an infinity only signs matter, and a driver's reciprocal of a huge number may itself be zero.
    return flush(select(unit_or_special(a) / unit_or_special(b), bitcast<f32>(bits), is_ordinary(a) & is_ordinary(b)));
}

// The correctly rounded square root, by the method of `divide`.
fn exact_sqrt(x: f32) -> f32 {
    let doubled = (biased_exponent(x) & 1) == 0;
    let reduced = from_significand(significand(x), doubled);
    let square = significand(x) << select(23u, 24u, doubled);
    let inverse = inverseSqrt(reduced);
    let guess = to_significand(reduced * inverse);
    let below = guess + nearest_integer(f32(square - guess * guess - guess) * (inverse * 0x1p-24));
    let root = below + i32(square - below * below > below);

    let bits = (((biased_exponent(x) + 125) >> 1u) << 23u) + root;
    let ordinary = bitcast<u32>(x) - 0x800000u < 0x7f000000u;
    return fence(bitcast<f32>(select(select(bitcast<i32>(x), 0x7fc00000, x < 0.0), bits, ordinary)));
}
