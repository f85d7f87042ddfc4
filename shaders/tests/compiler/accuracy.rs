//! The twins, and so the GPU, are as close to the true functions as docs/shaders.md says.

use crate::inputs::Random;
use crate::twin::*;

/// The worst error over many draws, each measured by `error(found, truth)`.
fn worst(
    draw: impl Fn(&mut Random) -> f32,
    twin: impl Fn(Exact) -> Exact,
    truth: impl Fn(f64) -> f64,
    error: fn(f64, f64) -> f64,
) -> f64 {
    let mut random = Random(0x1234_5678_9abc_def1);
    let errors = (0..200_000).map(|_| draw(&mut random)).map(|x| error(twin(Exact(x)).0.into(), truth(x.into())));
    let worst = errors.map(f64::abs).max_by(f64::total_cmp).unwrap();
    println!("worst error: {worst:e}");
    worst
}

fn absolute(found: f64, truth: f64) -> f64 {
    found - truth
}

fn relative(found: f64, truth: f64) -> f64 {
    found / truth - 1.0
}

fn ulps(found: f64, truth: f64) -> f64 {
    libm::scalbn(found - truth, 24 - libm::frexp(truth).1)
}

#[test]
fn inverse_square_root_is_within_two_ulp() {
    assert!(worst(|random| random.magnitude(2e-30, 1e38), inverse_sqrt, |x| 1.0 / x.sqrt(), ulps) <= 2.0);
}

#[test]
fn dividing_a_vector_by_a_scalar_is_within_two_ulp() {
    assert!(worst(|random| random.magnitude(1e-25, 1e25), |x| Exact(1.875) * (ONE / x), |x| 1.875 / x, ulps) <= 2.0);
}

#[test]
fn sine_and_cosine_are_accurate_over_a_thousand_turns() {
    assert!(worst(|random| random.between(-8000.0, 8000.0), sin, libm::sin, absolute) <= 1.5e-7);
    assert!(worst(|random| random.between(-8000.0, 8000.0), cos, libm::cos, absolute) <= 1.5e-7);
    assert!(worst(|random| random.magnitude(1e-25, 1.5), sin, libm::sin, ulps) <= 2.0);
    assert!(worst(|random| random.between(-1.5, 1.5), |x| sin(x) / cos(x), libm::tan, ulps) <= 4.0);
}

#[test]
fn the_sine_of_a_huge_angle_stays_in_range() {
    assert!(worst(|random| random.magnitude(1.0, f32::MAX), sin, |_| 0.0, absolute) <= 1.0);
}

#[test]
fn exponentials_and_logarithms_are_within_a_few_ulp() {
    assert!(worst(|random| random.between(-69.0, 88.0), exp, libm::exp, ulps) <= 2.0);
    assert!(worst(|random| random.between(-99.0, 127.0), exp2, libm::exp2, ulps) <= 2.0);
    for (low, high) in [(1e-30, 1e38), (0.5, 2.0)] {
        assert!(worst(|random| random.magnitude(low, high), log, libm::log, ulps) <= 4.0);
        assert!(worst(|random| random.magnitude(low, high), log2, libm::log2, ulps) <= 4.0);
    }
    let power = |x| pow(x, Exact(2.5));
    assert!(worst(|random| random.magnitude(0.004, 250.0), power, |x| libm::pow(x, 2.5), relative) <= 2e-6);
}

#[test]
fn landmark_values_are_exact() {
    assert_eq!([sin(ZERO), log(ONE), sqrt(ZERO), inverse_length(&[ZERO; 3]), pow(ZERO, ONE)], [ZERO; 5]);
    assert_eq!([cos(ZERO), exp(ZERO), pow(ZERO, ZERO)], [ONE; 3]);
    assert_eq!([exp2(Exact(10.0)), log2(Exact(8.0)), pow(Exact(2.0), Exact(5.0))], [1024.0, 3.0, 32.0].map(Exact));
}
