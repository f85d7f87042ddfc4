//! Eyelets, tackles and winches.

use super::{GRAVITY, assert_still};
use crate::harness::{Run, assert_near};

/// 40 kg, 3 m under a beam, on an even number of parts. The fall leads down to "hand".
fn tackle(parts: u32, fields: &str) -> String {
    let eyelet = |step: u32| {
        let (x, y) = (0.02 * step as f32 - 0.01 * parts as f32 + 0.02, 0.1);
        if step.is_multiple_of(2) {
            format!(r#"(entity: "load", offset: ({x}, {y}, 0))"#)
        } else {
            format!(r#"(entity: "beam", offset: ({x}, 0, 0))"#)
        }
    };
    let through: Vec<_> = (0..parts).rev().map(eyelet).collect();
    format!(
        r#"Scene(entities: [(name: "beam", position: (0, 5, 0)), (name: "hand", position: (1, 2, 0)),
            (name: "load", position: (0, 2, 0), body: Dynamic(mass: 40, linear_damping: 2, angular_damping: 2), collider: (shape: Box(size: (0.3, 0.3, 0.3)))),
            (name: "line", rope: (from: (entity: "hand"), to: (entity: "beam"), through: [{}], density: 0.02, {fields}))])"#,
        through.join(", ")
    )
}

#[test]
fn tackle_divides_its_load_and_its_travel_by_its_parts() {
    let by_hand = r#"fn tick(world) { world["hand"].position = vec3(1, 2, 0) + vec3(1, -3, 0) / 3.162 * smoothstep(2.0, 4.0, world.time); }"#;
    let by_winch = r#"fn tick(world) { world["line"].rope.winch.speed = if world.tick >= 120 && world.tick < 240 { 0.5 } else { 0.0 }; }"#;
    for (parts, script) in [(2, by_hand), (4, by_hand), (2, by_winch), (4, by_winch)] {
        let mut run = Run::scripted(&tackle(parts, "winch: (), damping_ratio: 0.3"), script);
        let start = run.ticks(120).position("load").y;
        assert_near(run.number("line", "tension"), 40.0 * GRAVITY / parts as f32, 0.03);
        assert_near(run.ticks(100).number("line", "tension"), 40.0 * GRAVITY / parts as f32, 0.2);
        assert_near(run.ticks(140).position("load").y - start, 1.0 / parts as f32, 0.03);
        assert_near(run.vector("line", "from_force").length(), 40.0 * GRAVITY / parts as f32, 0.03);
    }
}

fn over_an_eyelet(masses: [f32; 2], friction: f32) -> Run {
    Run::new(&format!(
        r#"Scene(air_density: 0, entities: [(name: "ring", position: (0, 10, 0)),
            (name: "light", position: (-0.01, 2, 0), body: Dynamic(mass: {})), (name: "heavy", position: (0.01, 6, 0), body: Dynamic(mass: {})),
            (name: "line", rope: (from: (entity: "light"), to: (entity: "heavy"), density: 0.01, damping_ratio: 0.5,
                through: [(entity: "ring", offset: (-0.01, 0, 0), friction: {friction}), (entity: "ring", offset: (0.01, 0, 0), friction: {friction})]))])"#,
        masses[0], masses[1]
    ))
}

#[test]
fn eyelets_follow_the_capstan_equation() {
    for friction in [0.0, 0.1] {
        let ratio = libm::expf(friction * std::f32::consts::PI);
        let mut run = over_an_eyelet([10.0, 20.0], friction);
        let speed = -run.ticks(30).vector("heavy", "velocity").y;
        let gain = -run.ticks(60).vector("heavy", "velocity").y - speed;
        assert_near(gain, GRAVITY * (20.0 - 10.0 * ratio) / (20.0 + 10.0 * ratio), 0.03);
        assert_near(run.number("line", "rest_length"), 12.02, 1e-4);
    }
    assert_still(over_an_eyelet([10.0, 20.0], 0.25).ticks(120), "heavy");
}

#[test]
fn end_cannot_leave_an_eyelet_until_the_rope_is_cut() {
    let mut run = Run::scripted(
        r#"Scene(entities: [(name: "ring", position: (0, 5, 0)), (name: "load", position: (0, 4, 0), body: Dynamic(mass: 5, linear_damping: 2)),
            (name: "line", rope: (from: (entity: "load"), through: [(entity: "ring")], length: 2))])"#,
        r#"fn tick(world) { if world.tick == 240 { world["line"].cut(0.9); } }"#,
    );
    assert_near(run.ticks(230).position("load").y, 3.01, 0.01);
    assert!(run.ticks(70).position("load").y < 1.0);
}

#[test]
fn parted_tackle_runs_out_of_its_blocks_and_drops_its_load() {
    let mut run =
        Run::scripted(&tackle(4, ""), r#"fn tick(world) { if world.tick == 30 { world["line"].cut(0.1); } }"#);
    assert!(run.ticks(240).position("load").y < -8.0, "{}", run.position("load"));
}

fn hoist(winch: &str) -> Run {
    Run::new(&format!(
        r#"Scene(entities: [(name: "floor", collider: (shape: Plane)), (name: "drum", position: (0, 4, 0)),
            (name: "load", position: (0, 0.1, 0), body: Dynamic(mass: 50), collider: (shape: Box(size: (0.2, 0.2, 0.2)))),
            (name: "line", rope: (from: (entity: "drum"), to: (entity: "load", offset: (0, 0.1, 0)), damping_ratio: 0.5, winch: ({winch})))])"#
    ))
}

#[test]
fn winch_hauls_at_its_speed_and_stalls_at_its_strength() {
    let mut run = hoist("speed: 0.5, max_force: 700");
    assert_near(run.ticks(120).vector("load", "velocity").y, 0.5, 0.01);
    assert_near(run.number("line", "tension"), 50.2 * GRAVITY, 0.02);
    let mut run = hoist("speed: 0.5, max_force: 300");
    assert_still(run.ticks(120), "load");
    assert_near(run.position("load").y, 0.1, 0.02);
    assert_near(run.number("line", "tension"), 300.0, 0.02);
    assert_near(hoist("speed: -0.5, max_force: 1").ticks(120).number("line", "rest_length"), 4.8, 1e-4);
}

#[test]
fn stalled_winch_holds_a_load_beyond_its_strength() {
    let mut run = Run::new(&tackle(2, "winch: (speed: 1, max_force: 100), damping_ratio: 0.5"));
    assert_still(run.ticks(180), "load");
    assert_near(run.position("load").y, 2.0, 0.02);
}

#[test]
fn running_rigging_gives_the_same_bits_after_a_rewind() {
    let mut run = Run::new(&tackle(4, "winch: (speed: 2)"));
    let snapshot = run.ticks(20).snapshot();
    let hash = run.ticks(40).simulation.hash();
    run.restore(&snapshot);
    assert_eq!(run.ticks(40).simulation.hash(), hash);
}

#[test]
fn route_that_cannot_be_followed_is_refused_with_its_line() {
    let others = r#"(name: "post"), (name: "sail", cloth: ()), (name: "other", rope: (length: 1))"#;
    for (fields, cause) in [
        (r#"through: [(entity: "pots")]"#, "pots"),
        (r#"through: [(entity: "sail")]"#, "cannot be on the cloth"),
        (r#"through: [(entity: "other")]"#, "cannot be on the rope"),
        (r#"through: [(entity: "post"), (entity: "post")]"#, "same point"),
        (r#"knots: ["post"]"#, "not a rope"),
        (r#"knots: ["line"]"#, "itself"),
        ("break_force: 10, break_strain: 0.1", "both"),
    ] {
        let text = format!("Scene(entities: [{others},\n(name: \"line\", rope: (length: 2,\n{fields}))])");
        let problem = halyard_runtime::scene::parse("rig.ron", &text).unwrap_err().remove(0).to_string();
        assert!(problem.contains("rig.ron:3:") && problem.contains(cause), "{problem}");
    }
}
