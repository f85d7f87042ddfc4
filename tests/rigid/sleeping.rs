//! What moves stays awake, however slowly it goes, and what rests sleeps.

use super::{GRAVITY, is_asleep, on_a_floor, weightless};
use crate::harness::{Run, assert_near};

#[test]
fn ball_rolls_down_the_gentlest_slope() {
    for (degrees, ground) in [(0.5_f32, "Plane"), (0.02, "Plane"), (0.5, "Box((20, 1e-3, 20))")] {
        let mut run = Run::new(&format!(
            r#"Scene(entities: [(name: "ground", rotation: (0, 0, -{degrees}), collider: (shape: {ground})),
            (name: "ball", position: (0, 0.11, 0), body: Dynamic(mass: 0.4), collider: (shape: Sphere(0.11)))])"#
        ));
        let acceleration = 5.0 / 7.0 * GRAVITY * libm::sinf(degrees.to_radians());
        assert_near(run.ticks(600).position("ball").x, acceleration * 50.0, 0.02);
    }
}

#[test]
fn slow_drift_goes_on() {
    for speed in [0.08, 0.0002] {
        let ball =
            format!("(name: \"ball\", body: Dynamic(velocity: ({speed}, 0, 0)), collider: (shape: Sphere(0.1)))");
        assert_near(Run::new(&weightless(&ball)).ticks(600).position("ball").x, speed * 10.0, 0.02);
    }
}

#[test]
fn slow_turn_goes_on() {
    for collider in ["collider: (shape: Box((0.01, 0.01, 0.01)))", ""] {
        let script = r#"fn start(world) { world["it"].angular_velocity = vec3(0, 0.1, 0); }"#;
        let mut run = Run::scripted(&weightless(&format!("(name: \"it\", body: Dynamic, {collider})")), script);
        assert_near(run.ticks(180).vector("it", "angular_velocity").y, 0.1, 0.02);
    }
}

#[test]
fn every_shape_sleeps_once_it_has_landed() {
    let shapes = [
        ("Sphere(0.2)", 0),
        ("Box((0.4, 0.3, 0.5))", 20),
        ("Cylinder(0.3, 0.2)", 0),
        ("Cylinder(0.1, 0.6)", 90),
        ("Capsule(0.1, 0.6)", 90),
    ];
    for (shape, tilt) in shapes {
        let body = format!(
            "(name: \"it\", position: (0, 0.6, 0), rotation: ({tilt}, 0, 0), body: Dynamic, collider: (shape: {shape}))"
        );
        assert!(is_asleep(Run::new(&on_a_floor(&body)).ticks(180), "it"), "{shape}");
    }
}

#[test]
fn stack_sleeps_and_so_does_a_box_that_friction_holds_on_a_slope() {
    let level = |level: u32| {
        let y = 0.25 + 0.5 * level as f32;
        format!("(name: \"{level}\", position: (0, {y}, 0), body: Dynamic, collider: (shape: Box((0.5, 0.5, 0.5)))),")
    };
    assert!(is_asleep(Run::new(&on_a_floor(&(0..5).map(level).collect::<String>())).ticks(300), "4"));
    let slope = on_a_floor(&level(0)).replace("Scene(", "Scene(gravity: (3, -9, 0), ");
    assert!(is_asleep(Run::new(&slope).ticks(120), "0"));
}
