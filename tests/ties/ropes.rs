//! The ends of ropes and springs on cloth and soft bodies.

use super::{GRAVITY, Mark, mean, weight};
use crate::harness::{Run, assert_near};
use glam::{Vec3, vec3};
use halyard_runtime::physics::{EventKind, Reading};
use std::f32::consts::PI;

/// The ball hangs from the middle of the hem, between two particles.
const WEIGHTED: &str = r#"(air_density: 0, entities: [
    (name: "cloth", position: (0, 3, 0),
     cloth: (columns: 6, rows: 6, width: 1, height: 1, fabric: Canvas, self_collision: false)),
    (name: "ball", position: (0, 1, 0), body: Dynamic(mass: 2), collider: (shape: Sphere(radius: 0.1))),
    (name: "rope", rope: (from: (entity: "cloth", offset: (0, -1, 0)), to: (entity: "ball"), damping_ratio: 1)),
])"#;

/// Of 8 kg, with the middle of its top a metre under the hook.
fn hung_cube(position: &str, connection: &str) -> Run {
    Run::new(&format!(
        r#"(air_density: 0, entities: [(name: "hook", position: (0, 3, 0)),
        (name: "cube", {position}, soft_body: (shape: Box(size: (0.2, 0.2, 0.2)), cell_size: 0.07, young_modulus: 1e6)),
        (name: "rope", {connection} from: (entity: "hook"), to: (entity: "cube", offset: (0, 0.1, 0)))),
    ])"#
    ))
}

fn rope_ends(run: &mut Run, rope: &str) -> [Vec3; 2] {
    let frame = run.simulation.frame();
    let points = &frame.strands.iter().find(|strand| *strand.entity == *rope).unwrap().points;
    [points[0].0, points[points.len() - 1].0]
}

#[test]
fn a_sheet_holds_the_clew_of_a_jib_against_the_wind() {
    let mut run = Run::new(
        r#"(wind: (direction: (0.3, 0, 1), strength: 6), entities: [(name: "cleat", position: (3, 0.1, 0)),
        (name: "jib", position: (1.2, 4.6, 0),
         cloth: (outline: Triangle, columns: 9, rows: 13, width: 2.4, height: 3.6, self_collision: false)),
        (name: "sheet", rope: (from: (entity: "cleat"), to: (entity: "jib", offset: (1.2, -3.6, 0)), length: 1.2)),
    ])"#,
    );
    let clew = Mark::new(&mut run, "jib", vec3(2.4, 1.0, 0.0));
    for _ in 0..60 {
        let clew = clew.position(run.ticks(2));
        assert!(clew.distance(rope_ends(&mut run, "sheet")[1]) < 0.005);
        assert!(clew.distance(vec3(3.0, 0.1, 0.0)) < 1.205, "the clew is at {clew}");
    }
    assert!(run.vector("sheet", "from_force").z > 3.0 && run.vector("sheet", "to_force").z < -3.0);
    let on_ends = mean(&mut run, 30, |run| (run.vector("sheet", "from_force") + run.vector("sheet", "to_force")).y);
    assert_near(-on_ends, weight(&run, &["sheet"]), 0.15);
}

#[test]
fn the_pins_of_a_cloth_bear_what_hangs_from_it_on_a_rope() {
    let mut run = Run::new(&WEIGHTED.replace("mass: 2", "mass: 2, linear_damping: 5"));
    let [all, below] = [&["cloth", "rope", "ball"][..], &["rope", "ball"]].map(|entities| weight(&run, entities));
    assert_near(mean(run.ticks(90), 30, |run| -run.vector("cloth", "pin_force").y), all, 0.02);
    assert_near(mean(&mut run, 30, |run| -run.vector("rope", "from_force").y), below, 0.02);
    assert_near(mean(&mut run, 30, |run| run.number("rope", "tension")), below, 0.02);
    assert!(run.position("ball").distance(Vec3::Y) < 0.02 && rope_ends(&mut run, "rope")[0].x.abs() < 0.005);
}

#[test]
fn a_light_body_comes_to_rest_on_many_tied_ropes() {
    let rope = |x: f32| {
        format!(
            r#"(name: "{x}", rope: (from: (entity: "cloth", offset: ({x}, -1, 0)), to: (entity: "ball"), colliders: [])),"#
        )
    };
    let ropes = [-0.5, -0.3, -0.1, 0.1, 0.3, 0.5].map(rope).concat();
    let mut run = Run::new(&format!(
        r#"(entities: [{ropes} (name: "ball", position: (0, 1, 0), body: Dynamic(mass: 1)), (name: "cloth", position: (0, 3, 0),
        cloth: (columns: 6, rows: 2, width: 1, height: 1, pins: [(min: (-1, -2, -1), max: (1, 0, 1))]))])"#
    ));
    assert!(mean(run.ticks(60), 20, |run| run.vector("ball", "velocity").length()) < 0.005);
    let all = ["cloth", "ball", "-0.5", "-0.3", "-0.1", "0.1", "0.3", "0.5"];
    assert_near(-run.vector("cloth", "pin_force").y, weight(&run, &all), 0.02);
}

#[test]
fn a_rope_that_hangs_free_from_a_cloth_reads_its_own_weight() {
    let mut run = Run::new(&WEIGHTED.replace(r#"to: (entity: "ball")"#, "length: 1"));
    assert_near(run.ticks(120).number("rope", "tension"), 0.075 * GRAVITY, 0.02);
}

#[test]
fn a_soft_body_on_a_rope_swings_as_a_pendulum() {
    let mut run = hung_cube("position: (0.191, 1.9167, 0), rotation: (0, 0, 10)", "rope: (damping_ratio: 0,");
    let path: Vec<_> = (0..120).map(|_| run.ticks(1).vector("cube", "center").x).collect();
    let zeros: Vec<_> = (1..path.len()).filter(|&tick| path[tick - 1] * path[tick] < 0.0).collect();
    assert_near((zeros[1] - zeros[0]) as f32 / 60.0, PI * (1.1 / GRAVITY).sqrt(), 0.03);
    assert_near(path.iter().copied().fold(0.0, f32::min), -0.191, 0.05);
    assert_near(mean(&mut run, 63, |run| run.vector("rope", "to_force").y), weight(&run, &["cube"]), 0.02);
}

#[test]
fn a_soft_body_on_a_spring_overshoots_as_its_damping_ratio_says() {
    let mut run = hung_cube("position: (0, 1.9, 0)", "spring: (young_modulus: 4e6, area: 1e-4, damping_ratio: 0.3,");
    let lowest = (0..50).map(|_| run.ticks(1).vector("cube", "center").y).fold(f32::MAX, f32::min);
    let (sag, overshoot) = (weight(&run, &["cube"]) / 400.0, libm::expf(-PI * 0.3 / (1.0_f32 - 0.09).sqrt()));
    assert_near(1.9 - lowest, sag * (1.0 + overshoot), 0.05);
}

#[test]
fn a_rope_breaks_under_a_soft_body_only_if_that_is_too_heavy() {
    // The cube is let go with the rope just taut, so the peak is under twice its 78 N.
    for (newtons, breaks) in [(60.0, true), (170.0, false)] {
        let mut run = hung_cube("position: (0, 1.9, 0)", &format!("rope: (break_strain: {},", newtons / 78_540.0));
        let (events, _) = run.listen(30);
        assert_eq!(events.iter().any(|event| event.kind == EventKind::Break), breaks);
        assert_eq!(run.vector("cube", "center").y < 1.2, breaks);
    }
}

#[test]
fn the_ropes_of_a_hammock_carry_80_kg() {
    let rope = |(index, (x, y)): (usize, (i32, i32))| {
        format!(
            r#"(name: "rope {index}", position: ({}, 1.6, 0), rope: (to: (entity: "bed", offset: ({x}, {y}, 0)))),"#,
            1.8 * x as f32
        )
    };
    let ropes: String = [(-1, 0), (-1, -1), (1, 0), (1, -1)].into_iter().enumerate().map(rope).collect();
    let mut run = Run::new(&format!(
        r#"(entities: [{ropes} (name: "bed", position: (0, 1, -0.5), rotation: (-90, 0, 0),
            cloth: (columns: 13, rows: 7, width: 2, height: 1, fabric: Canvas, pinning: None, self_collision: false)),
        (name: "sleeper", position: (0, 1.27, 0), body: Dynamic(mass: 80, linear_damping: 3),
         collider: (shape: Sphere(radius: 0.26))),
    ])"#
    ));
    let corner = Mark::new(&mut run, "bed", vec3(-1.0, 1.0, -0.5));
    for _ in 0..24 {
        let corner = corner.position(run.ticks(5));
        assert!(corner.distance(rope_ends(&mut run, "rope 0")[1]) < 0.005);
    }
    let on_hooks = |run: &Run| (0..4).map(|index| -run.vector(&format!("rope {index}"), "from_force").y).sum();
    assert_near(
        mean(&mut run, 20, on_hooks),
        weight(&run, &["bed", "sleeper", "rope 0", "rope 1", "rope 2", "rope 3"]),
        0.03,
    );
    let stretched = run.number("rope 0", "rest_length") * (1.0 + run.number("rope 0", "tension") / 78_540.0);
    assert!((corner.position(&mut run).distance(vec3(-1.8, 1.6, 0.0)) - stretched).abs() < 0.005);
    assert!(run.number("bed", "max_strain") < 0.05 && run.position("sleeper").y > 0.3);
}

#[test]
fn a_script_unties_a_rope_from_a_cloth_and_ties_it_again() {
    let script = r#"fn tick(world) {
        if world.tick == 10 { world["rope"].detach("from"); }
        if world.tick == 18 { world["rope"].attach("from", "cloth", vec3(0.1, -1, 0)); }
    }"#;
    let mut run = Run::scripted(WEIGHTED, script);
    assert!(rope_ends(run.ticks(18), "rope")[0].y < 1.96);
    assert!(rope_ends(run.ticks(90), "rope")[0].distance(vec3(0.1, 2.0, 0.0)) < 0.03);
    assert_near(
        mean(&mut run, 60, |run| -run.vector("cloth", "pin_force").y),
        weight(&run, &["cloth", "rope", "ball"]),
        0.03,
    );
}

#[test]
fn a_rope_goes_with_the_piece_that_is_cut_off() {
    let mut run = Run::scripted(WEIGHTED, r#"fn tick(world) { if world.tick == 10 { world["cloth"].cut(0.5); } }"#);
    run.ticks(50);
    assert!(run.position("ball").y < -0.5 && run.number("rope", "tension") < 1.0);
    assert!((rope_ends(&mut run, "rope")[0].y - run.vector("cloth", "min").y).abs() < 0.1);
    assert_eq!(run.reading("rope", "broken"), Reading::Flag(false));
}

#[test]
fn a_tie_outlives_a_change_of_resolution_and_lets_go_when_its_cloth_is_removed() {
    let mut run = Run::scripted(WEIGHTED, r#"fn tick(world) { if world.tick == 60 { world["cloth"].remove(); } }"#);
    run.ticks(10).save(&WEIGHTED.replace("columns: 6", "columns: 9")).ticks(45);
    assert!(run.position("ball").distance(Vec3::Y) < 0.03);
    assert!(run.ticks(35).position("ball").y < 0.0);
}

#[test]
fn a_snatch_on_a_tied_rope_reads_the_force_that_stops_its_load() {
    for mass in [2.0, 50.0] {
        let mut run = Run::new(&format!(
            r#"(gravity: (0, 0, 0), air_density: 0, entities: [
            (name: "load", position: (2.5, 0, 0), body: Dynamic(mass: {mass}, velocity: (2, 0, 0))),
            (name: "cloth", position: (0, 0.5, 0),
             cloth: (columns: 7, rows: 7, width: 1, height: 1, fabric: Canvas, self_collision: false, pinning: LeftEdge)),
            (name: "line", rope: (from: (entity: "cloth", offset: (0.5, -0.5, 0)), to: (entity: "load")))])"#
        ));
        let (mut speed, mut braking, mut tension) = (2.0, 0.0_f32, 0.0_f32);
        for _ in 0..10 {
            let last = std::mem::replace(&mut speed, run.ticks(1).vector("load", "velocity").x);
            (braking, tension) =
                (braking.max(mass * (last - speed) * 60.0), tension.max(run.number("line", "tension")));
        }
        assert_near(tension, braking, 0.15);
    }
}

#[test]
fn a_winch_that_hauls_on_cloth_stalls_at_its_strength() {
    let (on_drum, on_cloth) = (r#"(entity: "drum")"#, r#"(entity: "cloth", offset: (0, -1, 0))"#);
    for (fabric, speed, from, to) in [
        ("Canvas", 0.2, on_drum, on_cloth),
        ("Canvas", 1.0, on_drum, on_cloth),
        ("Cotton", 0.2, on_drum, on_cloth),
        ("Cotton", 1.0, on_drum, on_cloth),
        ("Canvas", 0.5, on_cloth, on_drum),
    ] {
        let mut run = Run::new(&format!(
            r#"(air_density: 0, entities: [(name: "drum"), (name: "cloth", position: (0, 3, 0),
             cloth: (columns: 7, rows: 7, width: 1, height: 1, fabric: {fabric}, self_collision: false)),
            (name: "rope", rope: (from: {from}, to: {to}, winch: (speed: {speed}, max_force: 120)))])"#
        ));
        assert_near(mean(run.ticks(60), 30, |run| run.number("rope", "tension")), 120.0, 0.1);
    }
}

#[test]
fn a_cloth_too_heavy_for_a_winch_does_not_draw_it_out() {
    let mut run = Run::new(
        r#"(entities: [(name: "drum", position: (0, 4, 0)),
        (name: "rag", position: (0, 2, 0), cloth: (columns: 9, rows: 9, width: 0.5, height: 0.5, pinning: None)),
        (name: "line", rope: (from: (entity: "drum"), to: (entity: "rag"), winch: (speed: 0.5, max_force: 1)))])"#,
    );
    assert!((run.ticks(40).number("line", "rest_length") - 2.0).abs() < 1e-3);
}
