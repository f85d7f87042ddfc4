//! Ropes and springs against closed-form physics.

mod breaking;
mod bridge;
mod bridge_scene;
mod changing;
mod knots;
mod running;
mod snatches;
mod touching;

use crate::harness::{Run, assert_near};
use glam::{Vec3, vec3};

const GRAVITY: f32 = 9.81;
/// 0.05 kg/m, with EA = 1e4 N.
const LINE: &str = "density: 0.05, young_modulus: 1e8, area: 1e-4";

/// A half-metre crate called "load", on an unstretched rope called "line", under "hook".
fn hung(hook: Vec3, length: f32, mass: f32, rope: &str) -> String {
    let Vec3 { x, y, z } = hook;
    let below = y - length - 0.25;
    format!(
        r#"Scene(entities: [(name: "hook", position: ({x}, {y}, {z})),
            (name: "load", position: ({x}, {below}, {z}), body: Dynamic(mass: {mass}), collider: (shape: Box(size: (0.5, 0.5, 0.5)))),
            (name: "line", rope: (from: (entity: "hook"), to: (entity: "load", offset: (0, 0.25, 0)), length: {length}, {rope})),
        ])"#
    )
}

/// Runs a further half second, in which the entity must keep within a millimetre.
#[track_caller]
fn assert_still(run: &mut Run, entity: &str) {
    let place = run.position(entity);
    let wander = (0..30).map(|_| run.ticks(1).position(entity).distance(place)).fold(0.0, f32::max);
    assert!(wander < 1e-3, "{entity} moved {wander} m");
}

fn pull_on_ends(run: &Run, rope: &str) -> Vec3 {
    run.vector(rope, "from_force") + run.vector(rope, "to_force")
}

#[test]
fn loaded_rope_stretches_alike_at_any_resolution_and_anywhere() {
    for (segments, hook) in [(1, Vec3::ZERO), (5, Vec3::ZERO), (20, vec3(2000.0, 300.0, 0.0)), (80, Vec3::ZERO)] {
        let mut run = Run::new(&hung(hook, 2.0, 10.0, &format!("{LINE}, segments: {segments}")));
        assert_still(run.ticks(240), "load");
        assert_near(hook.y - run.position("load").y - 2.25, 0.0197, 0.02);
        assert_near(run.number("line", "length") - run.number("line", "rest_length"), 0.0197, 0.02);
        assert_near(run.number("line", "tension"), 10.1 * GRAVITY, 0.002);
        assert_near(run.vector("line", "from_force").y, -10.1 * GRAVITY, 0.002);
        assert_near(run.vector("line", "to_force").y, 10.0 * GRAVITY, 0.002);
        assert_near(run.number("line", "mass"), 0.1, 1e-5);
        assert_eq!((run.number("line", "particles"), run.number("line", "pieces")), (segments as f32 + 1.0, 1.0));
    }
}

#[test]
fn light_rope_carries_a_tonne() {
    for (rigidity, stretch) in [(1e5, 0.981), (1e7, 0.00981)] {
        let rope = format!("density: 0.1, young_modulus: {}, area: 1e-4", rigidity * 1e4);
        let mut run = Run::new(&hung(Vec3::ZERO, 10.0, 1000.0, &rope));
        assert_still(run.ticks(1500), "load");
        assert_near(-run.position("load").y - 10.25, stretch, 0.02);
    }
}

#[test]
fn tonne_on_a_light_rope_swings_on() {
    for modulus in [1e9, 1e11] {
        let mut run = Run::new(&format!(
            r#"Scene(entities: [(name: "hook"), (name: "load", position: (7.0711, -7.0711, 0), body: Dynamic(mass: 1000)),
                (name: "line", rope: (from: (entity: "hook"), to: (entity: "load"), density: 0.1, young_modulus: {modulus}, area: 1e-4,
                 damping_ratio: 0))])"#
        ));
        let angle = |place: Vec3| place.angle_between(Vec3::NEG_Y).to_degrees();
        run.ticks(900);
        let widest = (0..300).map(|_| angle(run.ticks(1).position("load"))).fold(0.0, f32::max);
        assert!((40.0..45.5).contains(&widest), "it swings to {widest}°");
    }
}

#[test]
fn slack_rope_starts_and_stays_in_a_catenary() {
    for (damping_ratio, segments) in [(0.0, 40), (0.1, 21), (5.0, 200)] {
        let mut run = Run::new(&format!(
            r#"Scene(entities: [(name: "left"), (name: "right", position: (6, 0, 8)),
                (name: "line", rope: (from: (entity: "left"), to: (entity: "right"), length: 11, density: 0.5,
                 young_modulus: 1e11, area: 1e-4, damping_ratio: {damping_ratio}, segments: {segments}))])"#
        ));
        for ticks in [0, 1, 120] {
            assert_near(run.ticks(ticks).vector("line", "min").y, -2.003, 0.005);
            assert_near(run.vector("line", "from_force").length(), 41.95, 0.005);
            assert_near(run.vector("line", "to_force").length(), 41.95, 0.005);
        }
    }
}

#[test]
fn bungee_stops_a_jumper_where_energy_says() {
    let mut run = Run::new(
        r#"Scene(air_density: 0, entities: [(name: "hook"), (name: "jumper", body: Dynamic(mass: 80)),
            (name: "cord", rope: (from: (entity: "hook"), to: (entity: "jumper"), length: 10, density: 0.01,
             young_modulus: 2e7, area: 1e-4, damping_ratio: 0))])"#,
    );
    assert_near((0..200).map(|_| run.ticks(1).position("jumper").y).fold(0.0, f32::min), -23.6, 0.03);
    assert!((0..200).any(|_| run.ticks(1).position("jumper").y > -3.0), "it springs back");
}

#[test]
fn spring_pushes_and_rings_at_its_own_pitch() {
    let mut run = Run::new(
        r#"Scene(gravity: (0, 0, 0), entities: [(name: "wall"), (name: "slug", position: (0.9, 0, 0), body: Dynamic(mass: 4)),
            (name: "coil", spring: (from: (entity: "wall"), to: (entity: "slug"), length: 1, young_modulus: 157.91, area: 1,
             damping_ratio: 0))])"#,
    );
    assert_near(run.vector("coil", "to_force").x, 15.791, 0.001);
    // k = 4π² m, so the period is a second.
    assert!((run.ticks(15).position("slug").x - 1.0).abs() < 0.003);
    assert_near(run.ticks(15).position("slug").x, 1.1, 0.005);
}

#[test]
fn rope_turns_a_body_until_its_centre_hangs_under_the_knot() {
    let mut run = Run::new(
        r#"Scene(entities: [(name: "hook"),
            (name: "beam", position: (0.4, -1, 0), body: Dynamic(mass: 5, linear_damping: 2, angular_damping: 2),
             collider: (shape: Box(size: (0.8, 0.1, 0.1)))),
            (name: "line", rope: (from: (entity: "hook"), to: (entity: "beam", offset: (-0.4, 0, 0))))])"#,
    );
    assert_still(run.ticks(480), "beam");
    assert!(run.position("beam").distance(vec3(0.0, -1.4, 0.0)) < 0.005, "{}", run.position("beam"));
}

#[test]
fn rope_on_a_light_shackle_feels_the_load_that_is_jointed_to_it() {
    for kind in ["Fixed", "Ball", "Hinge(axis: (0, 0, 1))"] {
        let mut run = Run::new(&format!(
            r#"Scene(entities: [(name: "shackle", position: (0, -2, 0), body: Dynamic(mass: 0.1)),
                (name: "load", position: (0, -2.5, 0), body: Dynamic(mass: 100)),
                (name: "pin", joint: (from: (entity: "shackle"), to: (entity: "load"), kind: {kind})),
                (name: "line", rope: (to: (entity: "shackle"), young_modulus: 1e9, area: 1e-4))])"#
        ));
        assert_still(run.ticks(180), "load");
        assert_near(-run.position("load").y - 2.5, 100.175 * GRAVITY * 2.0 / 1e5, 0.02);
        assert_near(run.number("pin", "force"), 100.0 * GRAVITY, 0.02);
    }
}

#[test]
fn jumper_falls_clear_of_a_cord_that_starts_inside_it() {
    for (segments, knot) in [(5, 0.25), (40, 0.25), (5, 0.0), (40, 0.0)] {
        let mut run = Run::new(&format!(
            r#"Scene(air_density: 0, entities: [
                (name: "jumper", position: (0, -{knot}, 0), body: Dynamic(mass: 80), collider: (shape: Box(size: (0.5, 0.5, 0.5)))),
                (name: "cord", rope: (to: (entity: "jumper", offset: (0, {knot}, 0)), length: 10, density: 0.01,
                 young_modulus: 2e7, area: 1e-4, damping_ratio: 0, segments: {segments}))])"#
        ));
        assert_near((0..200).map(|_| run.ticks(1).position("jumper").y).fold(0.0, f32::min) + knot, -23.6, 0.03);
    }
}

#[test]
fn bodies_on_one_rope_share_their_momentum() {
    let mut run = Run::new(
        r#"Scene(gravity: (0, 0, 0), air_density: 0, entities: [(name: "barge", body: Dynamic(mass: 30)),
            (name: "tug", position: (2, 0, 0), body: Dynamic(mass: 10, velocity: (2, 0, 1))),
            (name: "line", rope: (from: (entity: "barge"), to: (entity: "tug"), density: 1e-3))])"#,
    );
    let momentum = run.ticks(60).vector("barge", "velocity") * 30.0 + run.vector("tug", "velocity") * 10.0;
    assert!(run.vector("barge", "velocity").x > 0.4);
    assert!(momentum.distance(vec3(20.0, 0.0, 10.0)) < 0.05, "{momentum}");
}

#[test]
fn wind_drags_a_rope_as_it_would_a_cylinder() {
    for (response, newtons) in [(1, 0.5 * 1.225 * 100.0 * 1.2 * 0.01 * 4.0), (0, 0.0)] {
        let mut run = Run::new(&format!(
            r#"Scene(wind: (direction: (0, 0, 1), strength: 10), entities: [(name: "left"), (name: "right", position: (4, 0, 0)),
                (name: "line", rope: (from: (entity: "left"), to: (entity: "right"), wind_response: {response}))])"#
        ));
        let drag = pull_on_ends(run.ticks(240), "line").z;
        assert!((drag - newtons).abs() < 0.09, "{drag} N against {newtons}");
    }
}
