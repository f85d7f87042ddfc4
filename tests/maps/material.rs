//! Mapped materials against closed forms.

use super::{png, sources};
use crate::harness::{Run, assert_near};
use glam::Vec3;

const GRAVITY: f32 = 9.81;

/// A grid "c" whose map `M` is white where `is_white` says.
fn grid(
    settings: &str,
    placement: &str,
    (columns, rows): (u32, u32),
    fields: &str,
    is_white: impl Fn(u32, u32) -> bool,
) -> Run {
    let fields = fields.replace("M,", "map: Image(\"m.png\"),");
    let scene = format!(
        "({settings} entities: [(name: \"c\", {placement} cloth: (columns: {columns}, rows: {rows}, self_collision: false, {fields}))])"
    );
    Run::of(sources(&scene, &[("m.png", &png(columns, rows, is_white))]))
}

/// A strip of 2 m under its own weight lengthens by ρ g (3 / 2E₁ + 1 / 2E₂), with E₁ in its upper half.
#[test]
fn a_strip_that_is_stiff_in_one_half_stretches_as_two_springs() {
    for (upper, lower) in [(40_000.0, 1000.0), (2000.0, 40_000.0)] {
        let fields = format!(
            "width: 0.2, height: 2, density: 2, damping: 0.9, stretch_stiffness: (M, low: {lower}, high: {upper})"
        );
        let mut run = grid("air_density: 0,", "", (5, 42), &fields, |_, row| row < 21);
        let expected = 2.0 * GRAVITY * (1.5 / upper + 0.5 / lower);
        assert_near((-2.0 - run.ticks(60).vector("c", "min").y) / expected, 1.0, 0.06);
    }
}

#[test]
fn a_heavy_half_has_its_weight_and_its_centre_of_mass() {
    let fields = "width: 1, height: 1, damping: 0.9, density: (M, low: 0.1, high: 0.9)";
    let mut run = grid("air_density: 0,", "", (6, 12), fields, |_, row| row >= 6);
    assert_near(run.number("c", "mass"), 0.5, 1e-5);
    run.ticks(40);
    assert_near(run.vector("c", "center").y, -0.7, 0.01);
    assert_near(run.vector("c", "pin_force").length(), 0.5 * GRAVITY, 0.05);
}

/// Cut apart, each half falls flat at √(2 ρ g / ρ_air), or rises with its own share of an updraught.
#[test]
fn each_part_meets_the_air_with_its_own_density_and_response() {
    let obj = "v 0 0 0 0 0 0\nv 0 0 1 0 0 0\nv 1 0 1 0 0 0\nv 1 0 0 0 0 0\nf 1 2 3 4\n\
               v 2 0 0 1 0 0\nv 2 0 1 1 0 0\nv 3 0 1 1 0 0\nv 3 0 0 1 0 0\nf 5 6 7 8\n";
    let scene =
        "(air_density: 1.2, wind: (direction: (0, 1, 0), strength: 2, gust_strength: 0, turbulence: 0), entities: [
        (name: \"c\", cloth: (mesh: (path: \"c.obj\"), density: (map: VertexColor(Red), low: 0.05, high: 0.2),
         wind_response: (map: VertexColor(Red), low: 0.25, high: 0)))])";
    let mut run = Run::of(sources(scene, &[("c.obj", obj.as_bytes())]));
    let heights = |run: &mut Run| ["max", "min"].map(|name| run.vector("c", name).y);
    let (before, after) = (heights(run.ticks(50)), heights(run.ticks(6)));
    // Implicit drag adds half a substep of gravity.
    let lag = GRAVITY / (120.0 * run.number("c", "substeps"));
    for (half, (density, updraught)) in [(0.05, 0.5), (0.2, 0.0)].into_iter().enumerate() {
        assert_near(
            (before[half] - after[half]) * 10.0,
            (2.0 * density * GRAVITY / 1.2).sqrt() + lag - updraught,
            0.02,
        );
    }
}

/// A cantilever of length L dips by w (15 / B₁ + 1 / B₂) L⁴ / 128, with B₁ in the half at its root.
#[test]
fn a_stiff_collar_dips_as_a_stepped_beam() {
    let (root, tip) = (4e-3, 2e-4);
    let fields = format!(
        "width: 0.03, height: 0.11, density: 0.2, damping: 0.9, pinning: None, pins: [(min: (-1, -0.0101, -1), max: (1, 1, 1))],
         bending_stiffness: (M, low: {tip}, high: {root})"
    );
    let mut run = grid("air_density: 0,", "rotation: (90, 0, 0),", (7, 23), &fields, |_, row| row < 12);
    // The map falls from one to the other between rows 11 and 12, and stays stiff for most of that cell.
    let (whole, soft) = (0.1_f32 * 0.1, 0.05_f32 * 0.05);
    let expected = 0.2 * GRAVITY / 8.0 * ((whole * whole - soft * soft) / root + soft * soft / tip);
    assert_near(-run.ticks(40).vector("c", "min").y / expected, 1.0, 0.1);
}

/// The tension at a depth d is ρ g (1 m − d): 9.8 N/m at the line, and twice that at the pins, where it is strong.
#[test]
fn a_weak_line_tears_under_more_than_its_strength_and_nowhere_else() {
    for (strength, pieces) in [(5.0, 2.0), (30.0, 1.0)] {
        let fields =
            format!("width: 0.5, height: 1, density: 2, damping: 0.9, tear_strength: (M, low: 500, high: {strength})");
        let mut run = grid("air_density: 0,", "", (7, 13), &fields, |_, row| row == 6);
        assert_eq!(run.ticks(60).number("c", "pieces"), pieces);
        let view = super::view(&mut run, "c");
        let split: Vec<Vec3> = view.rest_positions()[7 * 13..].into();
        assert!(split.iter().all(|at| (at.y + 0.5).abs() < 0.09), "{split:?}");
    }
}

/// A sheet pulled sideways by its weight shears as a plain one does if its map is even, and less if its top is stiffer.
#[test]
fn shear_follows_its_map() {
    let shift = |shear: &str| {
        let fields = format!(
            "width: 2, height: 0.5, stretch_stiffness: 1000, bending_stiffness: 1e-3, gravity: (0.5, -9.81, 0), damping: 0.9,
             shear_stiffness: {shear}"
        );
        let mut run = grid("air_density: 0,", "", (25, 10), &fields, |_, row| row < 5);
        run.ticks(40).vector("c", "max").x - 1.0
    };
    // The upper half carries three quarters of the shear's integral.
    assert_near(shift("(M, low: 10, high: 40)") / shift("(M, low: 10, high: 10)"), 0.75 / 4.0 + 0.25, 0.06);
}
