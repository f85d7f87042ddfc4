//! Sudden loads, and rope that runs over solids.

use super::GRAVITY;
use crate::harness::{Run, assert_near};
use halyard_runtime::physics::EventKind;

/// A body at 2 m/s, which 2 m of light, undamped rope stops.
fn snatch(mass: f32, stiffness: f32, rating: &str) -> Run {
    Run::new(&format!(
        r#"Scene(gravity: (0, 0, 0), air_density: 0, entities: [(name: "hook"),
            (name: "load", position: (2, 0, 0), body: Dynamic(mass: {mass}, velocity: (2, 0, 0))),
            (name: "line", rope: (from: (entity: "hook"), to: (entity: "load"), length: 2, density: 0.005,
                young_modulus: {stiffness}e4, area: 1e-4, damping_ratio: 0, {rating}))])"#
    ))
}

fn peak_tension(run: &mut Run, rope: &str, ticks: u32) -> f32 {
    (0..ticks).map(|_| run.ticks(1).number(rope, "tension")).fold(0.0, f32::max)
}

#[test]
fn snatch_peaks_at_the_speed_times_the_impedance_and_parts_a_rope_rated_below_that() {
    for (mass, stiffness) in [10.0_f32, 1000.0].into_iter().flat_map(|mass| [1e4, 1e5, 1e6, 1e7].map(|it| (mass, it))) {
        let peak = 2.0 * (mass * stiffness / 2.0).sqrt();
        assert_near(peak_tension(&mut snatch(mass, stiffness, ""), "line", 60), peak, 0.1);
        for (share, breaks) in [(0.9, 1), (1.1, 0)] {
            for rating in
                [format!("break_force: {}", share * peak), format!("break_strain: {}", share * peak / stiffness)]
            {
                let (events, _) = snatch(mass, stiffness, &rating).listen(90);
                assert_eq!(events.len(), breaks, "{mass} kg on {stiffness} N with {rating}: {events:?}");
                events.iter().for_each(|event| assert_near(event.force, share * peak, 0.05));
            }
        }
    }
}

#[test]
fn snatch_is_as_hard_on_a_load_that_is_also_tied_to_cloth() {
    for stiffness in [1e5_f32, 1e6] {
        let mut run = Run::new(&format!(
            r#"Scene(gravity: (0, 0, 0), air_density: 0, entities: [(name: "hook"),
                (name: "load", position: (2, 0, 0), body: Dynamic(mass: 10, velocity: (2, 0, 0))),
                (name: "cloth", position: (2, 3, 0), cloth: (columns: 6, rows: 6, width: 1, height: 1, self_collision: false)),
                (name: "tail", rope: (from: (entity: "cloth", offset: (0, -1, 0)), to: (entity: "load"))),
                (name: "line", rope: (from: (entity: "hook"), to: (entity: "load"), length: 2, density: 0.005,
                    young_modulus: {stiffness}e4, area: 1e-4, damping_ratio: 0))])"#
        ));
        assert_near(peak_tension(&mut run, "line", 10), 2.0 * (10.0 * stiffness / 2.0).sqrt(), 0.1);
    }
}

#[test]
fn load_that_parts_its_rope_keeps_the_energy_that_the_rope_did_not_take() {
    let mut run = snatch(10.0, 1e7, "break_force: 8485");
    assert_near(run.ticks(30).vector("load", "velocity").x, 1.6, 0.05);
}

#[test]
fn steel_cable_parts_under_a_load_that_has_dropped_a_metre() {
    let mut run = Run::new(
        r#"Scene(entities: [(name: "hook", position: (0, 5, 0)),
            (name: "load", position: (0, 3, 0), body: Dynamic(mass: 50, velocity: (0, -4.429, 0)), collider: (shape: Sphere(0.1))),
            (name: "line", rope: (from: (entity: "hook"), to: (entity: "load"), young_modulus: 6e10, area: 2.83e-5,
                density: 0.14, break_strain: 0.012))])"#,
    );
    assert_eq!(run.listen(120).0.iter().map(|event| event.kind).collect::<Vec<_>>(), [EventKind::Break]);
}

#[test]
fn swinging_load_does_not_make_a_stiff_rope_ring() {
    let mut run = Run::new(
        r#"Scene(air_density: 0, entities: [(name: "hook"), (name: "load", position: (0.5, 0, 0), body: Dynamic(mass: 100)),
            (name: "line", rope: (from: (entity: "hook"), to: (entity: "load"), young_modulus: 1e11, damping_ratio: 0))])"#,
    );
    assert_near(peak_tension(&mut run, "line", 120), 300.0 * GRAVITY, 0.05);
}

#[test]
fn rope_with_a_load_in_its_middle_parts_on_both_sides() {
    let mut run = Run::new(
        r#"Scene(entities: [(name: "left", position: (-1, 0, 0)), (name: "right", position: (1, 0, 0)),
            (name: "line", rope: (from: (entity: "left"), to: (entity: "right"), length: 2.4, break_force: 400)),
            (name: "load", position: (0, -0.8, 0), body: Dynamic(mass: 100)),
            (name: "tie", rope: (from: (entity: "line", along: 0.5), to: (entity: "load")))])"#,
    );
    assert_eq!(run.listen(120).0.len(), 2);
    assert_eq!(run.number("line", "pieces"), 3.0);
    assert!(run.position("load").y < -5.0);
}

#[test]
fn recoiling_rope_keeps_its_length_in_the_air() {
    let mut run = Run::new(
        r#"Scene(entities: [(name: "hook"), (name: "load", position: (0, -5, 0), body: Dynamic(mass: 200, velocity: (0, -5, 0))),
            (name: "line", rope: (from: (entity: "hook"), to: (entity: "load"), break_strain: 0.03))])"#,
    );
    assert_eq!(run.listen(12).0.len(), 1);
    let shortest = (0..90).map(|_| run.ticks(1).number("line", "length")).fold(f32::MAX, f32::min);
    assert!(shortest > 4.75, "5 m of rope bunched to {shortest} m");
}

#[test]
fn damping_does_not_slow_a_rope_that_runs_over_a_smooth_bar() {
    for ratio in [0.0, 0.1, 1.0] {
        let mut run = Run::new(&format!(
            r#"Scene(air_density: 0, entities: [
                (name: "bar", position: (0, 5, 0), rotation: (90, 0, 0), collider: (shape: Cylinder(radius: 0.25, height: 1), friction: 0)),
                (name: "light", position: (-0.255, 2, 0), body: Dynamic(mass: 10)),
                (name: "heavy", position: (0.255, 2, 0), body: Dynamic(mass: 20)),
                (name: "line", rope: (from: (entity: "light"), to: (entity: "heavy"), length: 6.801, friction: 0, damping_ratio: {ratio}))])"#
        ));
        assert_near(-run.ticks(60).vector("heavy", "velocity").y, GRAVITY * 10.0 / 30.5, 0.05);
    }
}

#[test]
fn seam_between_a_sheave_and_its_cheeks_adds_no_spike() {
    let peak = |cheeks: &str| {
        let disc = |name: &str, z: f32, radius: f32, height: f32| {
            let shape = format!("shape: Cylinder(radius: {radius}, height: {height}), friction: 0.02");
            format!(r#"(name: "{name}", position: (0, 5, {z}), rotation: (90, 0, 0), collider: ({shape})),"#)
        };
        let discs = [disc("sheave", 0.0, 0.12, 0.06), disc("a", 0.04, 0.2, 0.02), disc("b", -0.04, 0.2, 0.02)].concat();
        let mut run = Run::scripted(
            &format!(
                r#"Scene(entities: [{discs} (name: "hand", position: (-0.125, 3, 0)),
                    (name: "load", position: (0.125, 3, 0), body: Dynamic(mass: 10, linear_damping: 2)),
                    (name: "line", rope: (from: (entity: "hand"), to: (entity: "load"), length: 4.4, friction: 0.02,
                        colliders: ["sheave", {cheeks}]))])"#
            ),
            &format!(
                r#"fn tick(world) {{ let t = smoothstep(1.0, 4.0, world.time);
                    world["hand"].position = vec3(-0.125, 3 - t, {} * t); }}"#,
                if cheeks.is_empty() { 0.0 } else { 0.5 }
            ),
        );
        peak_tension(run.ticks(60), "line", 200)
    };
    assert_near(peak(r#""a", "b""#), peak(""), 0.25);
}

#[test]
fn short_lashings_between_a_sail_and_its_boom_carry_only_the_wind() {
    let lashing = |name: &str, x: f32| {
        let ends = format!(
            r#"from: (entity: "sail", offset: ({x}, -2, 0)), to: (entity: "boom", offset: ({}, 0.02, 0.035))"#,
            0.9 * x
        );
        format!(r#"(name: "{name}", rope: ({ends}, break_force: 2000)),"#)
    };
    let mut run = Run::new(&format!(
        r#"Scene(wind: (strength: 5), entities: [(name: "mast"), {} {}
            (name: "boom", position: (0.9, 0.65, 0), body: Dynamic(mass: 4), collider: (shape: Box(size: (1.6, 0.07, 0.07)))),
            (name: "hinge", joint: (from: (entity: "mast"), to: (entity: "boom"), kind: Hinge(axis: (0, 1, 0)), limits: (-30, 30))),
            (name: "sail", position: (0.85, 2.8, 0), cloth: (columns: 7, rows: 9, width: 1.5, outline: Triangle, pinning: TopRow,
                self_collision: false, colliders: []))])"#,
        lashing("tack", -0.75),
        lashing("clew", 0.75)
    ));
    assert_eq!(run.listen(60).0, []);
    assert!(run.number("hinge", "angle").abs() > 5.0);
}
