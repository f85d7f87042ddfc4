//! Ropes against rigid colliders.

use super::{GRAVITY, assert_still};
use crate::harness::{Run, assert_near};

/// A rope over a bar, 0.4 m thick, from "left" to "right". The loads are damped, or they would sway on as pendulums.
fn over_a_bar(left: f32, right: f32, rope: &str) -> Run {
    Run::new(&format!(
        r#"Scene(entities: [(name: "bar", rotation: (90, 0, 0), collider: (shape: Cylinder(radius: 0.2, height: 1))),
            (name: "left", position: (-0.205, -1, 0), body: Dynamic(mass: {left}, linear_damping: 1), collider: (shape: Sphere(radius: 0.1))),
            (name: "right", position: (0.205, -1, 0), body: Dynamic(mass: {right}, linear_damping: 1), collider: (shape: Sphere(radius: 0.1))),
            (name: "line", rope: (from: (entity: "left"), to: (entity: "right"), length: 2.65, {rope}))])"#
    ))
}

#[test]
fn rope_over_a_bar_carries_a_load_at_each_end() {
    for (mass, rope) in
        [(5.0, ""), (5.0, "segments: 60, young_modulus: 1e8"), (200.0, "segments: 12, young_modulus: 1e11")]
    {
        let mut run = over_a_bar(mass, mass, rope);
        assert_still(run.ticks(480), "left");
        assert!(run.vector("line", "max").y > 0.2 && run.position("left").y > -1.1 && run.position("right").y > -1.1);
        assert_near(run.vector("line", "from_force").y, mass * GRAVITY, 0.02);
        assert_near(run.vector("line", "to_force").y, mass * GRAVITY, 0.02);
    }
}

#[test]
fn friction_on_a_bar_holds_what_the_capstan_equation_says() {
    // Half a turn at a friction of 0.5 holds a ratio of 4.8.
    let mut holding = over_a_bar(5.0, 20.0, "segments: 50");
    assert_still(holding.ticks(360), "right");
    assert!(holding.position("right").y > -1.05);
    assert!(over_a_bar(5.0, 30.0, "segments: 50").ticks(70).position("right").y < -1.3);
}

#[test]
fn falling_rope_comes_to_lie_on_the_floor() {
    let mut run = Run::scripted(
        r#"Scene(entities: [(name: "floor", collider: (shape: Plane)), (name: "post", position: (3, 5, 0)),
            (name: "line", position: (0, 5, 0), rope: (to: (entity: "post"), length: 3.2))])"#,
        r#"fn start(world) { world["line"].detach("from"); world["line"].detach("to"); }"#,
    );
    assert!((0..180).all(|_| run.ticks(1).vector("line", "min").y > 0.0));
    let center = run.vector("line", "center");
    assert!(run.ticks(30).vector("line", "center").distance(center) < 1e-3);
    assert_near(run.vector("line", "max").y, 0.005, 0.05);
}

#[test]
fn ropes_carry_a_log_that_is_dropped_across_them() {
    let sling = |z: f32| {
        format!(
            r#"(name: "sling {z}", position: (-1, 0, {z}), rope: (to: (entity: "post", offset: (0, 0, {z})), length: 2.4)),"#
        )
    };
    let mut run = Run::new(&format!(
        r#"Scene(entities: [(name: "post", position: (1, 0, 0)), {} {}
            (name: "log", rotation: (90, 0, 0), body: Dynamic(mass: 30, linear_damping: 2, angular_damping: 1), collider: (shape: Capsule(radius: 0.15, height: 2)))])"#,
        sling(-0.5),
        sling(0.5)
    ));
    assert_still(run.ticks(420), "log");
    assert_near(super::pull_on_ends(&run, "sling 0.5").y, -(15.0 + 2.4 * 0.075) * GRAVITY, 0.02);
}

/// A rope from a side wall to a back wall.
fn across_a_yard(offset: &str, length: f32) -> Run {
    Run::new(&format!(
        r#"Scene(entities: [(name: "ground", collider: (shape: Plane)),
            (name: "back", position: (0, 1.75, 0), collider: (shape: Box(size: (8, 3.5, 0.5)))),
            (name: "side", position: (-3.75, 1.75, 1.125), collider: (shape: Box(size: (0.5, 3.5, 2.75)))),
            (name: "line", rope: (from: (entity: "side", offset: {offset}),
                to: (entity: "back", offset: (3.603, 1.581, 0.25)), length: {length}, break_strain: 0.08))])"#
    ))
}

#[test]
fn rope_tied_to_a_wall_starts_slack_on_the_shortest_way_round_it() {
    // From its end the straight line only clips a corner. From its far side the way is over the top.
    let (end, far_side) = ("(0.001, 0.756, 1.375)", "(-0.25, 1.3, 0.3)");
    for (offset, length, is_over) in [(end, 7.887, false), (end, 9.5, false), (far_side, 8.6, true)] {
        let mut run = across_a_yard(offset, length);
        assert_eq!(run.vector("line", "max").y > 3.4, is_over);
        for _ in 0..20 {
            assert!(run.listen(1).0.is_empty());
            // It weighs 7 N at most.
            assert!(run.number("line", "tension") < 100.0, "{} N at {length} m", run.number("line", "tension"));
        }
    }
}
