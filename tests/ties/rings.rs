//! Pins that slide along a rod or a rope.

use super::{GRAVITY, Mark, mean, weight};
use crate::harness::{Run, assert_near};
use glam::vec3;

const ROD: &str =
    r#"position: (0, 2, 0), rotation: (0, 0, 90), collider: (shape: Cylinder(radius: 0.01, height: 1.3))"#;
const LINE: &str = r#"position: (0.65, 2, 0), rope: (to: (entity: "post"), length: 1.305)"#;

/// Draws a curtain 1.2 m wide by its right corner, and returns it gathered in 0.35 m.
fn drawn_along(rail: &str) -> Run {
    let scene = format!(
        r#"(entities: [(name: "post", position: (-0.65, 2, 0)), (name: "rail", {rail}),
        (name: "hand", position: (0.6, 1.98, 0), body: Kinematic),
        (name: "curtain", position: (0, 1.98, 0), cloth: (columns: 13, rows: 7, width: 1.2, height: 0.6, pinning: None, pins: [
            (min: (-1, -0.01, -1), max: (0.41, 0.01, 1), to: "rail", slide: (friction: 0.3)),
            (min: (0.59, -0.01, -1), max: (0.61, 0.01, 1), to: "hand"),
        ])),
    ])"#
    );
    let script = r#"fn tick(world) { world["hand"].position.x = 0.6 - 1.0 * smoothstep(0.2, 1.7, world.time); }"#;
    let mut run = Run::scripted(&scene, script);
    let rings =
        [0, 1, 2, 3, 4, 5, 6].map(|ring| Mark::new(&mut run, "curtain", vec3(0.2 * ring as f32 - 0.6, 2.0, 0.0)));
    for _ in 0..30 {
        run.ticks(4);
        let places = rings.each_ref().map(|ring| ring.position(&mut run));
        assert!(places.is_sorted_by(|a, b| a.x + 0.01 < b.x), "out of order: {places:?}");
        assert!(places[0].x > -0.655 && places.iter().all(|at| (at.y - 1.97).abs() < 0.06), "off the rail: {places:?}");
    }
    assert_near(rings[6].position(&mut run).x, -0.4, 0.01);
    assert_near(mean(&mut run, 30, |run| -run.vector("curtain", "pin_force").y), weight(&run, &["curtain"]), 0.03);
    run
}

#[test]
fn a_curtain_gathers_in_order_along_a_rod() {
    drawn_along(ROD);
}

#[test]
fn a_curtain_gathers_in_order_along_a_sagging_line_and_loads_it() {
    let mut run = drawn_along(LINE);
    let on_ends = mean(&mut run, 30, |run| -(run.vector("rail", "from_force") + run.vector("rail", "to_force")).y);
    assert!(on_ends > weight(&run, &["rail"]) + 0.5 * weight(&run, &["curtain"]), "{on_ends} N");
}

#[test]
fn rings_on_a_slope_obey_coulomb_and_stop_at_the_end() {
    let (sine, cosine) = libm::sincosf(20_f32.to_radians());
    let flag = |friction: f32| {
        Run::new(&format!(
            r#"(air_density: 0, entities: [
            (name: "rod", rotation: (0, 0, 70), collider: (shape: Capsule(radius: 0.01, height: 2.02))),
            (name: "flag", rotation: (0, 0, -20), cloth: (columns: 5, rows: 2, width: 0.2, height: 0.02, pinning: None, damping: 1,
             pins: [(min: (-1, -0.001, -1), max: (1, 0.001, 1), to: "rod", slide: (friction: {friction}))])),
        ])"#
        ))
    };
    let travel = |run: &mut Run| run.vector("flag", "center").dot(vec3(cosine, -sine, 0.0));
    assert!(travel(flag(0.6).ticks(40)).abs() < 0.01);
    let mut run = flag(0.15);
    assert_near(travel(run.ticks(42)), 0.5 * GRAVITY * (sine - 0.15 * cosine) * 0.7 * 0.7, 0.1);
    assert!((0.89..1.01).contains(&travel(run.ticks(50))));
}
