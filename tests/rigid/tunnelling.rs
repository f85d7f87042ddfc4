//! Nothing passes through anything else, whichever of the two moves.

use super::weightless;
use crate::assets::{cube, run_with, swept};
use crate::harness::{Run, assert_near};
use glam::{Vec3, vec3};

const BOARD: &str = "collider: (shape: Box(size: (1, 2, 0.04)))";
const BALL: &str = "collider: (shape: Sphere(0.033))";

fn shot(speed: f32, collider: &str) -> String {
    format!("(name: \"shot\", body: Dynamic(mass: 0.06, velocity: (0, 0, {speed})), {collider}),")
}

/// Twenty distances, spread over the way that `speed` covers in a tick.
fn offsets(speed: f32) -> impl Iterator<Item = f32> {
    (0..20).map(move |step| 0.3 + speed / 60.0 * step as f32 / 20.0 * 1.013)
}

/// Starts a scene afresh in a simulation that is already on the GPU.
fn restart<'a>(run: &'a mut Run, entities: &str) -> &'a mut Run {
    run.save(&weightless("")).save(&weightless(entities))
}

#[test]
fn ball_gives_its_momentum_to_a_loose_board_at_any_speed_and_offset() {
    let mut run = Run::new(&weightless(""));
    for speed in [10.0, 20.0, 30.0, 45.0, 60.0, 900.0] {
        for z in offsets(speed) {
            let board = format!("(name: \"board\", position: (0, 0, {z}), body: Dynamic(mass: 20), {BOARD})");
            restart(&mut run, &(shot(speed, BALL) + board.as_str())).ticks(5);
            assert!(run.position("shot").z < run.position("board").z - 0.05, "{speed} m/s from {z} m");
            assert_near(run.vector("board", "velocity").z, speed * 0.06 / 20.06, 0.02);
        }
    }
}

#[test]
fn no_shape_passes_through_a_loose_board_or_a_mesh_wall() {
    let wall = swept(&[(-9.0, 0.0), (0.1, 0.0), (9.0, 0.0)], -9.0, 9.0);
    let targets =
        ["body: Dynamic(mass: 2000), collider: (shape: Box((18, 0.004, 18)))", "collider: (shape: Mesh(\"it.obj\"))"];
    let shapes = ["Sphere(0.004)", "Box((0.02, 0.1, 0.05))", "Capsule(0.01, 0.2)", "Cylinder(0.05, 0.005)"];
    for (target, shape) in targets.into_iter().flat_map(|target| shapes.map(|shape| (target, shape))) {
        for z in offsets(80.0).step_by(5) {
            let target = format!("(name: \"target\", position: (0, 0, {z}), rotation: (90, 0, 0), {target})");
            let shot = shot(80.0, &format!("rotation: (20, 30, 40), collider: (shape: {shape})"));
            let mut run = run_with(&wall, &weightless(&(shot + target.as_str())), "");
            assert!(run.ticks(4).position("shot").z < run.position("target").z, "{shape} at {target}");
        }
    }
}

#[test]
fn two_fast_hulls_meet_head_on() {
    for z in offsets(200.0).step_by(4) {
        let hull = "collider: (shape: Mesh(\"it.obj\"))";
        let other = format!(
            "(name: \"other\", position: (0, 0, {z}), body: Dynamic(mass: 0.06, velocity: (0, 0, -100)), {hull})"
        );
        let mut run = run_with(&cube(0.05), &weightless(&(shot(100.0, hull) + other.as_str())), "");
        assert!(run.ticks(3).position("shot").z < run.position("other").z);
        assert!(run.vector("shot", "velocity").length() < 2.0);
    }
}

#[test]
fn kinematic_board_carries_a_sleeping_ball_ahead_of_it() {
    for speed in [10.0, 30.0, 60.0] {
        let script =
            format!("fn tick(world) {{ if world.tick >= 40 {{ world[\"board\"].position.z += {speed:?} / 60; }} }}");
        for z in offsets(speed).step_by(3) {
            let board = format!("(name: \"board\", position: (0, 0, -{z}), body: Kinematic, {BOARD})");
            let mut run = Run::scripted(&weightless(&(shot(0.0, BALL) + board.as_str())), &script);
            assert!(run.ticks(45).position("shot").z > run.position("board").z + 0.05, "{speed} m/s from {z} m");
            assert_near(run.vector("shot", "velocity").z, speed, 0.02);
        }
    }
}

#[test]
fn board_swung_about_its_end_strikes_a_ball() {
    for rate in [10.0_f32, 30.0, 60.0] {
        let script = format!("fn tick(world) {{ world[\"arm\"].rotation.y -= {:?}; }}", rate.to_degrees() / 60.0);
        for start in (0..20).map(|step| 12.0 + 2.9 * step as f32) {
            let entities = format!(
                r#"(name: "arm", rotation: (0, {start}, 0), body: Kinematic),
                (name: "board", parent: "arm", position: (0.75, 0, 0), collider: (shape: Box((1.5, 1, 0.04)))),
                (name: "ball", position: (1, 0, 0), body: Dynamic(mass: 0.06), {BALL})"#
            );
            let mut run = Run::scripted(&weightless(&entities), &script);
            run.ticks((start.to_radians() / rate * 60.0) as u32 + 1);
            assert!(run.vector("ball", "velocity").z > 0.85 * rate, "{rate} rad/s from {start}°");
        }
    }
}

#[test]
fn spinning_bar_strikes_a_ball_in_its_way() {
    let entities = r#"(name: "bar", body: Dynamic(mass: 50), collider: (shape: Box((2, 0.05, 0.02)))),
        (name: "ball", position: (0.6, 0, -0.6), body: Dynamic(mass: 0.01), collider: (shape: Sphere(0.01)))"#;
    let script = r#"fn start(world) { world["bar"].angular_velocity = vec3(0, 6000, 0); }"#;
    let mut run = Run::scripted(&weightless(entities), script);
    assert!(run.ticks(1).vector("ball", "velocity").length() > 0.98 * 6000.0_f32.to_radians() * 0.6 * 2.0_f32.sqrt());
}

#[test]
fn struck_ball_is_not_sent_through_the_board_behind_it() {
    let entities = format!(
        r#"(name: "hammer", position: (0, 0, -0.5), body: Dynamic(mass: 5, velocity: (0, 0, 60)), collider: (shape: Box((0.2, 0.2, 0.2)))),
        {} (name: "board", position: (0, 0, 0.1), body: Dynamic(mass: 20), {BOARD})"#,
        shot(0.0, BALL)
    );
    let mut run = Run::new(&weightless(&entities));
    let z = ["hammer", "shot", "board"].map(|name| run.ticks(1).position(name).z);
    assert!(z.is_sorted() && run.position("shot").z < run.position("board").z, "{z:?}");
    assert_near(run.vector("board", "velocity").z, 60.0 * 5.0 / 25.06, 0.02);
}

#[test]
fn fast_ball_bounces_by_its_restitution() {
    let mut run = Run::new(&weightless(""));
    for z in offsets(60.0) {
        let bouncy = |collider: &str| collider.replace("(shape", "(restitution: 0.8, shape");
        let board = format!("(name: \"board\", position: (0, 0, {z}), body: Dynamic(mass: 20), {})", bouncy(BOARD));
        restart(&mut run, &(shot(60.0, &bouncy(BALL)) + board.as_str())).ticks(3);
        assert_near(run.vector("board", "velocity").z - run.vector("shot", "velocity").z, 48.0, 0.02);
    }
}

#[test]
fn near_miss_is_not_deflected() {
    let mut run = Run::new(&weightless(""));
    for z in offsets(60.0) {
        let board = format!("(name: \"board\", position: (0.536, 0, {z}), body: Dynamic(mass: 20), {BOARD})");
        restart(&mut run, &(shot(60.0, BALL) + board.as_str())).ticks(3);
        assert!(run.vector("shot", "velocity").distance(vec3(0.0, 0.0, 60.0)) < 1e-3, "from {z} m");
        assert!(run.vector("board", "velocity").distance(Vec3::ZERO) < 1e-6);
    }
}

#[test]
fn rings_of_a_drawn_curtain_keep_their_order() {
    let (mut entities, mut pins) = (String::new(), String::new());
    for ring in 0..7 {
        let x = 0.4 * ring as f32 - 1.2;
        let body = if ring % 6 == 0 { "Kinematic" } else { "Dynamic(mass: 0.03)" };
        entities += &format!(
            r#"(name: "ring {ring}", position: ({x}, 2.5, 0), rotation: (0, 0, 90), body: {body},
            collider: (shape: Cylinder(radius: 0.04, height: 0.02))),"#
        );
        if ring % 6 != 0 {
            entities += &format!(
                r#"(name: "slide {ring}", joint: (from: (entity: "rod"), to: (entity: "ring {ring}"), kind: Slider(axis: (0, 1, 0)))),"#
            );
        }
        pins += &format!(r#"(min: ({}, -0.01, -1), max: ({}, 0.01, 1), to: "ring {ring}"),"#, x - 0.02, x + 0.02);
    }
    let scene = format!(
        r#"Scene(wind: (strength: 0.5), entities: [{entities}
        (name: "rod", position: (0, 2.5, 0), rotation: (0, 0, 90), collider: (shape: Cylinder(radius: 0.015, height: 2.9))),
        (name: "curtain", position: (0, 2.45, 0), cloth: (columns: 31, rows: 16, width: 2.4, height: 2.2, density: 0.4,
         pinning: None, colliders: [], self_collision: true, pins: [{pins}]))])"#
    );
    let script = r#"fn tick(world) { world["ring 6"].position.x = lerp(1.2, -0.6, smoothstep(0.3, 3, world.time)); }"#;
    let mut run = Run::scripted(&scene, script);
    for tick in 0..240 {
        run.ticks(1);
        let places: Vec<_> = (0..7).map(|ring| run.position(&format!("ring {ring}")).x).collect();
        assert!(places.is_sorted_by(|left, right| right - left > 0.015), "tick {tick}: {places:?}");
    }
}
