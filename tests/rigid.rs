//! Rigid bodies, parents, moves and jumps.

mod far;
mod mass_ratios;
mod sleeping;
mod speed;
mod tunnelling;

use crate::harness::{Run, assert_near};
use glam::{Vec3, vec3};
use halyard_runtime::simulation::Input;

const GRAVITY: f32 = 9.81;

fn weightless(entities: &str) -> String {
    format!("Scene(gravity: (0, 0, 0), entities: [{entities}])")
}

/// Sleep zeroes a body's velocities and fixes its pose, which the solver's rounding alone never does.
fn is_asleep(run: &mut Run, entity: &str) -> bool {
    let state =
        |run: &Run| (run.position(entity), run.vector(entity, "velocity"), run.vector(entity, "angular_velocity"));
    let asleep = (run.position(entity), Vec3::ZERO, Vec3::ZERO);
    (0..5).all(|_| state(run.ticks(1)) == asleep)
}

fn on_a_floor(entities: &str) -> String {
    format!("Scene(entities: [(name: \"floor\", collider: (shape: Plane)), {entities}])")
}

const CRATE: &str =
    "(name: \"crate\", position: (0, 0.25, 0), body: Dynamic(mass: 10), collider: (shape: Box(size: (0.5, 0.5, 0.5))))";

#[test]
fn body_falls_freely_with_no_floor() {
    let mut run = Run::new("Scene(entities: [(name: \"stone\", body: Dynamic(velocity: (2, 0, 0)))])");
    assert_near(run.ticks(60).position("stone").y, -4.905, 0.02);
    assert_near(run.position("stone").x, 2.0, 0.001);
    assert_near(run.vector("stone", "velocity").y, -9.81, 0.001);
}

#[test]
fn every_shape_rests_at_half_its_height() {
    let shapes = [
        "Sphere(radius: 0.4)",
        "Box(size: (1, 0.8, 1))",
        "Capsule(radius: 0.2, height: 0.8)",
        "Cylinder(radius: 0.3, height: 0.8)",
    ];
    for shape in shapes {
        let mut run = Run::new(&on_a_floor(&format!(
            "(name: \"it\", position: (0, 1, 0), body: Dynamic, collider: (shape: {shape}))"
        )));
        assert_near(run.ticks(60).position("it").y, 0.4, 0.02);
    }
}

#[test]
fn rotation_turns_about_fixed_x_then_y_then_z_and_children_follow() {
    let run = Run::new(
        "Scene(entities: [(name: \"child\", parent: \"parent\", position: (0, 1, 0)),
            (name: \"parent\", position: (10, 0, 0), rotation: (90, 90, 90))])",
    );
    // Y goes to Z, then to X, then back to Y; in the other order it would end on -Y.
    assert!(run.position("child").distance(vec3(10.0, 1.0, 0.0)) < 1e-5);
}

#[test]
fn colliders_under_a_dynamic_body_are_part_of_it() {
    let leg = |name, x| {
        format!(
            "(name: \"{name}\", parent: \"top\", position: ({x}, -0.3, 0), collider: (shape: Box(size: (0.1, 0.8, 1)))),"
        )
    };
    let top =
        "(name: \"top\", position: (0, 1.5, 0), body: Dynamic(mass: 20), collider: (shape: Box(size: (2, 0.1, 1))))";
    let mut run = Run::new(&on_a_floor(&format!("{} {} {top}", leg("left", -0.9), leg("right", 0.9))));
    assert_near(run.ticks(90).position("top").y, 0.7, 0.02);
    assert_near(run.position("left").y, 0.4, 0.02);
}

#[test]
fn dragged_floor_lifts_a_sleeping_crate_and_a_removed_one_drops_it() {
    let mut run = Run::new(&on_a_floor(CRATE));
    run.ticks(400);
    for tick in 1..=60 {
        run.apply(Input::Drag { entity: "floor".into(), position: Vec3::Y * tick as f32 / 60.0, rotation: Vec3::ZERO })
            .ticks(1);
    }
    assert_near(run.ticks(400).position("crate").y, 1.25, 0.02);
    run.save(&format!("Scene(entities: [{CRATE}])"));
    assert_near(1.25 - run.ticks(30).position("crate").y, 1.226, 0.02);
}

#[test]
fn floor_that_jumps_away_wakes_what_slept_on_it() {
    let mut run = Run::new(&on_a_floor(CRATE));
    run.ticks(400).save(&on_a_floor(CRATE).replace("\"floor\",", "\"floor\", position: (0, -1, 0),"));
    assert_near(run.ticks(90).position("crate").y, -0.75, 0.02);
}

#[test]
fn new_mass_leaves_a_body_where_it_is_and_reset_puts_it_back() {
    let text = |mass| format!("Scene(entities: [(name: \"stone\", position: (0, 5, 0), body: Dynamic(mass: {mass}))])");
    let mut run = Run::new(&text(1));
    run.ticks(30).save(&text(7));
    assert_near(run.ticks(30).position("stone").y - 5.0, -4.905, 0.02);
    run.apply(Input::Reset { entity: "stone".into() });
    assert_eq!((run.position("stone"), run.vector("stone", "velocity")), (vec3(0.0, 5.0, 0.0), Vec3::ZERO));
}

#[test]
fn body_that_blows_up_is_set_aside_and_named() {
    let mut run = Run::new(&on_a_floor(&format!("{CRATE}, (name: \"shot\", position: (5, 9, 0), body: Dynamic)")));
    run.ticks(3).apply(Input::Drag { entity: "shot".into(), position: Vec3::X * 3e38, rotation: Vec3::ZERO });
    let problems: Vec<_> = (0..90).flat_map(|_| run.simulation.step().unwrap().problems).collect();
    assert!(problems.iter().any(|problem| problem.cause.contains("\"shot\" blew up in tick 3")), "{problems:?}");
    assert!(run.position("shot").is_finite());
}
