//! The exact functions again, on the CPU. Division and square roots are the CPU's own, which IEEE 754 fixes.

use crate::inputs::TINY;
use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, LN_2, LOG2_E};
use std::ops::{Add, Div, Mul, Neg, Sub};

/// A float whose arithmetic flushes as a fenced shader's does.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Exact(pub f32);

pub fn flush(x: f32) -> Exact {
    Exact(if x.abs() < TINY { 0.0 } else { x })
}

/// A constant, rounded as WGSL rounds it.
pub fn number(x: f64) -> Exact {
    Exact(x as f32)
}

macro_rules! operator {
    ($name:ident, $method:ident, $finish:ident) => {
        impl $name for Exact {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                $finish(self.0.$method(other.0))
            }
        }
    };
}
operator!(Add, add, Exact);
operator!(Sub, sub, Exact);
operator!(Mul, mul, flush);
operator!(Div, div, flush);

impl Neg for Exact {
    type Output = Self;
    fn neg(self) -> Self {
        Self(0.0 - self.0)
    }
}

pub const ZERO: Exact = Exact(0.0);
pub const ONE: Exact = Exact(1.0);
const LN_2_HIGH: f64 = 355.0 / 512.0;

pub fn truth(condition: bool) -> Exact {
    if condition { ONE } else { ZERO }
}

pub fn round(x: Exact) -> Exact {
    flush(x.0.round_ties_even())
}

pub fn clamp(x: Exact, low: Exact, high: Exact) -> Exact {
    Exact(x.0.max(low.0).min(high.0))
}

pub fn smoothstep(low: Exact, high: Exact, x: Exact) -> Exact {
    let share = clamp((x - low) / (high - low), ZERO, ONE);
    share * share * (number(3.0) - (share + share))
}

pub fn sqrt(x: Exact) -> Exact {
    Exact(x.0.sqrt())
}

pub fn inverse_sqrt(x: Exact) -> Exact {
    if x.0 < 2.0 * TINY {
        return Exact(if x.0 < 0.0 { f32::NAN } else { f32::INFINITY });
    }
    let error = |y: f32| x.0 * 0.5 * y * y;
    let mut y = f32::from_bits(0x5f37_5a86_u32.wrapping_sub(x.0.to_bits() >> 1));
    y *= 1.5 - error(y);
    y *= 1.5 - error(y);
    Exact(y + y * (0.5 - error(y)))
}

pub fn dot(a: &[Exact], b: &[Exact]) -> Exact {
    a.iter().zip(b).fold(ZERO, |sum, (a, b)| sum + *a * *b)
}

/// What `normalize` multiplies by.
pub fn inverse_length(v: &[Exact]) -> Exact {
    if dot(v, v).0 < 2.0 * TINY { ZERO } else { inverse_sqrt(dot(v, v)) }
}

/// By Horner's rule, with the constant term first.
fn polynomial(x: Exact, coefficients: &[f64]) -> Exact {
    coefficients.iter().rev().map(|it| number(*it)).reduce(|sum, coefficient| coefficient + x * sum).unwrap()
}

fn turned_sine(angle: Exact, quarter_turns: i32) -> Exact {
    let (high, middle) = (201.0 / 128.0, 2029.0 / 4_194_304.0);
    let turns = round(angle * number(FRAC_2_PI));
    let rest = angle - turns * number(high) - turns * number(middle) - turns * number(FRAC_PI_2 - high - middle);
    let x = if rest.0.abs() > 1.0 { ZERO } else { rest };
    let quadrant = (turns.0 as i32).clamp(-1 << 30, 1 << 30) + quarter_turns;
    let value = match quadrant & 1 {
        0 => x + x * (x * x * polynomial(x * x, &[-1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0])),
        _ => polynomial(x * x, &[1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40320.0]),
    };
    if quadrant & 2 == 0 { value } else { -value }
}

pub fn sin(angle: Exact) -> Exact {
    turned_sine(angle, 0)
}

pub fn cos(angle: Exact) -> Exact {
    turned_sine(angle, 1)
}

fn scaled_exponential(x: Exact, doublings: Exact) -> Exact {
    let tail = polynomial(x, &[0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0, 1.0 / 5040.0]);
    let whole = doublings.0 as i32;
    let power = |exponent| Exact(libm::scalbnf(1.0, exponent));
    (ONE + (x + x * x * tail)) * power(whole >> 1) * power(whole - (whole >> 1))
}

pub fn exp(power: Exact) -> Exact {
    let x = Exact(power.0.clamp(-100.0, 100.0));
    let doublings = round(x * number(LOG2_E));
    scaled_exponential(x - doublings * number(LN_2_HIGH) - doublings * number(LN_2 - LN_2_HIGH), doublings)
}

pub fn exp2(power: Exact) -> Exact {
    let x = Exact(power.0.clamp(-150.0, 150.0));
    scaled_exponential((x - round(x)) * number(LN_2), round(x))
}

/// Combines the exponent of the nearest power of two with the natural logarithm of what is left.
fn logarithm(x: Exact, combine: fn(Exact, Exact) -> Exact) -> Exact {
    if x.0 <= 0.0 || !x.0.is_finite() {
        return Exact(libm::logf(x.0));
    }
    let (half, exponent) = libm::frexpf(x.0);
    let (m, exponent) =
        if half < std::f32::consts::FRAC_1_SQRT_2 { (2.0 * half, exponent - 1) } else { (half, exponent) };
    let ratio = (Exact(m) - ONE) / (Exact(m) + ONE);
    let tail = ratio * ratio * polynomial(ratio * ratio, &[2.0 / 3.0, 2.0 / 5.0, 2.0 / 7.0, 2.0 / 9.0]);
    combine(Exact(exponent as f32), (ratio + ratio) + ratio * tail)
}

pub fn log(x: Exact) -> Exact {
    logarithm(x, |exponent, rest| exponent * number(LN_2_HIGH) + (rest + exponent * number(LN_2 - LN_2_HIGH)))
}

pub fn log2(x: Exact) -> Exact {
    logarithm(x, |exponent, rest| exponent + rest * number(LOG2_E))
}

pub fn pow(base: Exact, power: Exact) -> Exact {
    if power == ZERO { ONE } else { exp2(power * log2(base)) }
}
