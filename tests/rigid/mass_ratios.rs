//! Heavy bodies on light ones.

use super::{GRAVITY, is_asleep, on_a_floor};
use crate::harness::{Run, assert_near};

const CUBE: &str = "Box((0.5, 0.5, 0.5))";

fn body(name: &str, height: f32, mass: f32, shape: &str) -> String {
    format!("(name: \"{name}\", position: (0, {height}, 0), body: Dynamic(mass: {mass}), collider: (shape: {shape})),")
}

/// Plays two seconds, in which "heavy" must never be 2 mm under `height`, and must end there asleep.
#[track_caller]
fn assert_carried(entities: &str, height: f32) {
    let mut run = Run::new(&on_a_floor(entities));
    let lowest = (0..120).map(|_| run.ticks(1).position("heavy").y).fold(f32::MAX, f32::min);
    let place = run.position("heavy");
    assert!(lowest > height - 0.002 && place.y < height + 0.002, "{lowest} and {place} in {entities}");
    assert!(is_asleep(&mut run, "heavy"), "{entities}");
}

#[test]
fn heavy_box_rests_on_a_light_one() {
    for mass in [2.9, 10.0, 100.0, 1e4, 1e6] {
        assert_carried(&(body("light", 0.25, 1.0, CUBE) + body("heavy", 0.75, mass, CUBE).as_str()), 0.75);
    }
}

#[test]
fn heavy_box_rests_on_any_light_shape() {
    for (shape, height) in [("Sphere(0.25)", 0.5), ("Cylinder(0.3, 0.5)", 0.5), ("Box((1, 0.01, 1))", 0.01)] {
        let entities = body("light", height / 2.0, 1.0, shape) + body("heavy", height + 0.25, 1e4, CUBE).as_str();
        assert_carried(&entities, height + 0.25);
    }
}

#[test]
fn heavy_box_dropped_off_centre_is_stopped_by_a_light_one() {
    for height in [0.8, 1.75, 5.0] {
        let heavy =
            body("heavy", height, 1e4, CUBE).replace("(0, ", "(0.1, ").replace("body:", "rotation: (0, 30, 0), body:");
        assert_carried(&(body("light", 0.25, 1.0, CUBE) + heavy.as_str()), 0.75);
    }
}

#[test]
fn tower_carries_a_heavy_box() {
    for growth in [1.0, 3.0] {
        let masses = std::iter::successors(Some(1.0), |mass| Some(mass * growth));
        let levels =
            (0..5).zip(masses).map(|(level, mass)| body(&level.to_string(), 0.25 + 0.5 * level as f32, mass, CUBE));
        assert_carried(&(levels.collect::<String>() + body("heavy", 2.75, 1e4, CUBE).as_str()), 2.75);
    }
}

#[test]
fn light_sledge_slides_under_a_heavy_load_as_friction_says() {
    let entities = body("light", 0.05, 1.0, "Box((2, 0.1, 2)), friction: 0.4")
        + body("heavy", 0.35, 1e4, &format!("{CUBE}, friction: 1")).as_str();
    let mut run = Run::new(&on_a_floor(&entities.replace("Dynamic(", "Dynamic(velocity: (4, 0, 0), ")));
    for name in ["light", "heavy"] {
        assert_near(run.ticks(60).position(name).x, 16.0 / (2.0 * 0.45 * GRAVITY), 0.02);
    }
}

#[test]
fn light_shelf_passes_a_heavy_load_to_its_joint() {
    let bracket = r#"(name: "wall", position: (-1, 1, 0)), (name: "bracket", joint: (from: (entity: "wall"), to: (entity: "shelf"))),"#;
    let entities = body("shelf", 1.0, 1.0, "Box((2, 0.1, 1))") + body("heavy", 1.3, 1e4, CUBE).as_str() + bracket;
    assert_carried(&entities, 1.3);
    let mut run = Run::new(&on_a_floor(&entities));
    assert_near(run.ticks(20).number("bracket", "force"), 10_001.0 * GRAVITY, 0.02);
    assert_near(run.number("bracket", "torque"), 10_001.0 * GRAVITY, 0.02);
}

#[test]
fn rising_floor_lifts_both() {
    let scene = on_a_floor(&(body("light", 0.25, 1.0, CUBE) + body("heavy", 0.75, 1e4, CUBE).as_str()));
    let mut run =
        Run::scripted(&scene, r#"fn tick(world) { if world.tick >= 60 { world["floor"].position.y += 1.0 / 60; } }"#);
    assert!((run.ticks(120).position("heavy").y - 1.75).abs() < 0.002);
}

#[test]
fn snapshot_in_the_middle_of_a_heavy_impact_runs_on_alike() {
    let heavy = body("heavy", 1.0, 1e4, CUBE)
        .replace("body: Dynamic(", "rotation: (5, 0, 10), body: Dynamic(velocity: (0, -20, 0), ");
    let mut run = Run::new(&on_a_floor(&(body("light", 0.25, 1.0, CUBE) + heavy.as_str())));
    let snapshot = run.ticks(1).snapshot();
    let hash = run.ticks(90).simulation.hash();
    run.restore(&snapshot);
    assert_eq!(run.ticks(90).simulation.hash(), hash);
}
