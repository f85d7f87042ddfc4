//! Soft bodies against the elasticity of a block.

use crate::harness::{Run, assert_near};
use glam::{Vec3, vec3};

const FLOOR: &str = "(name: \"floor\", collider: (shape: Plane))";

fn cube(name: &str, height: f32, fields: &str) -> String {
    format!("(name: \"{name}\", position: (0, {height}, 0), soft_body: (young_modulus: 2e5, {fields}))")
}

fn size(run: &Run, entity: &str) -> Vec3 {
    run.vector(entity, "max") - run.vector(entity, "min")
}

#[track_caller]
fn assert_still(run: &mut Run, place: impl Fn(&Run) -> Vec3) {
    let resting = place(run);
    let furthest = (0..30).map(|_| place(run.ticks(1)).distance(resting)).fold(0.0, f32::max);
    assert!(furthest < 1e-3, "it moves {furthest} m");
}

#[test]
fn block_shortens_under_its_own_weight_by_its_modulus() {
    for cell_size in [0.25, 0.1] {
        let block = cube("block", 0.51, &format!("poisson_ratio: 0, cell_size: {cell_size}"));
        let mut run = Run::new(&format!("Scene(entities: [{FLOOR}, {block}])"));
        assert_near(1.0 - size(run.ticks(240), "block").y, 1000.0 * 9.81 / (2.0 * 2e5), 0.1);
        assert_near(run.number("block", "mass"), 1000.0, 1e-4);
        assert_still(&mut run, |run| run.vector("block", "max"));
    }
}

#[test]
fn hanging_bar_lengthens_narrows_and_loads_its_pins() {
    let mut run = Run::new(
        "Scene(entities: [(name: \"bar\", soft_body: (shape: Box(size: (0.2, 2, 0.2)), cell_size: 0.1, density: 500,
            young_modulus: 5e5, poisson_ratio: 0.3, pins: [(min: (-1, 1, -1), max: (1, 1, 1))]))])",
    );
    let strain = 500.0 * 9.81 * 2.0 / (2.0 * 5e5);
    assert_near(size(run.ticks(240), "bar").y - 2.0, 2.0 * strain, 0.1);
    assert_near(run.number("bar", "volume") / 0.08 - 1.0, (1.0 - 2.0 * 0.3) * strain, 0.15);
    assert_near(run.vector("bar", "pin_force").y, -40.0 * 9.81, 0.02);
}

#[track_caller]
fn assert_whole_and_upright(run: &mut Run) {
    assert_near(run.number("block", "volume"), 1.0, 0.03);
    assert_eq!(run.number("block", "inverted_cells"), 0.0);
    assert!(size(run, "block").abs_diff_eq(Vec3::ONE, 0.04), "{}", size(run, "block"));
    assert_still(run, |run| run.vector("block", "max"));
}

#[test]
fn dropped_block_comes_to_rest_whole() {
    let block = cube("block", 3.5, "poisson_ratio: 0.45, cell_size: 0.2");
    assert_whole_and_upright(Run::new(&format!("Scene(entities: [{FLOOR}, {block}])")).ticks(360));
}

/// The press comes down to `gap` in two seconds, and is gone half a second later.
fn pressed_and_freed(gap: f32, fields: &str) -> Run {
    let press = "(name: \"press\", position: (0, 1.6, 0), body: Kinematic, collider: (shape: Box(size: (8, 1, 8))))";
    let script = format!(
        "fn tick(world) {{
            if world.tick <= 120 {{ world[\"press\"].position = vec3(0, 1.6 - (1.1 - {gap}) * world.tick / 120.0, 0); }}
            if world.tick == 150 {{ world[\"press\"].teleport(vec3(0, 30, 0)); }}
        }}"
    );
    let mut run =
        Run::scripted(&format!("Scene(entities: [{FLOOR}, {press}, {}])", cube("block", 0.51, fields)), &script);
    assert!(size(run.ticks(149), "block").y < gap);
    run.ticks(540);
    run
}

#[test]
fn block_recovers_from_being_pressed_to_a_fifth() {
    assert_whole_and_upright(&mut pressed_and_freed(0.21, "poisson_ratio: 0.45, cell_size: 0.25"));
}

#[test]
fn block_recovers_from_being_pressed_flat() {
    assert_whole_and_upright(&mut pressed_and_freed(0.03, "poisson_ratio: 0.1, cell_size: 0.34"));
}

#[test]
fn block_carries_a_rigid_box() {
    let block = cube("block", 0.51, "poisson_ratio: 0.45, cell_size: 0.25");
    let mut run = Run::new(&format!(
        "Scene(entities: [{FLOOR}, {block}, (name: \"box\", position: (0.03, 1.3, 0.02), body: Dynamic(mass: 50),
            collider: (shape: Box(size: (0.5, 0.5, 0.5))))])"
    ));
    let sunk = run.ticks(420).vector("block", "max").y - (run.position("box").y - 0.25);
    assert!(sunk.abs() < 0.011, "{sunk}");
    assert_still(&mut run, |run| run.position("box"));
}

#[test]
fn block_carries_another_if_either_asks() {
    let lower = cube("lower", 0.51, "poisson_ratio: 0, cell_size: 0.25");
    let upper = cube("upper", 1.53, "poisson_ratio: 0, cell_size: 0.2, self_collision: true");
    let mut run = Run::new(&format!("Scene(entities: [{FLOOR}, {lower}, {upper}])"));
    assert_near(1.0 - run.ticks(420).number("lower", "volume"), 3.0 * 1000.0 * 9.81 / (2.0 * 2e5), 0.1);
    assert!((run.vector("upper", "min").y - run.vector("lower", "max").y).abs() < 0.011);
    assert_still(&mut run, |run| run.vector("upper", "center"));
}

#[test]
fn wind_pushes_on_the_side_that_a_soft_body_shows_it() {
    let mut run = Run::new(
        "Scene(gravity: (0, 0, 0), wind: (strength: 10), entities: [(name: \"block\", soft_body: (cell_size: 0.25,
            density: 50, pins: [(min: (-1, -1, 0.5), max: (1, 1, 0.5))]))])",
    );
    assert_near(run.ticks(90).vector("block", "pin_force").z, 61.25, 0.02);
}

#[test]
fn ball_rolls_down_a_slope_and_falls_as_a_stone() {
    let ball = "soft_body: (shape: Sphere(radius: 0.5), cell_size: 0.2, young_modulus: 1e6)";
    let mut run = Run::new(&format!(
        "Scene(air_density: 0, entities: [(name: \"slope\", rotation: (0, 0, -20), collider: (shape: Plane, friction: 1)),
            (name: \"roller\", position: (0, 0.545, 0), {ball}), (name: \"faller\", position: (2000, 300, 0), {ball})])"
    ));
    assert_near(run.number("roller", "volume"), std::f32::consts::PI / 6.0, 0.02);
    let start = run.vector("faller", "center");
    assert!(run.ticks(60).vector("faller", "center").abs_diff_eq(start - vec3(0.0, 4.905, 0.0), 0.02));
    // A solid ball rolls at 5/7 of g sin θ. Its facets take a little of that.
    let rolled = run.vector("roller", "center").x / 0.94;
    assert!((0.6..1.0).contains(&(rolled / (0.5 * 5.0 / 7.0 * 9.81 * 0.342))), "{rolled}");
}

#[test]
fn skin_keeps_to_the_cells() {
    let mut run = Run::new(&format!("Scene(entities: [{FLOOR}, {}])", cube("block", 1.0, "cell_size: 0.25")));
    let skin = run.ticks(22).triangles("block");
    let volume: f32 = skin.iter().map(|[a, b, c]| a.cross(*b).dot(*c) / 6.0).sum();
    assert!(size(&run, "block").y < 0.95, "it has just landed");
    assert_near(volume, run.number("block", "volume"), 0.02);
}

#[test]
fn new_modulus_acts_without_a_restart() {
    let scene = |modulus: f32| {
        format!(
            "Scene(entities: [{FLOOR}, (name: \"block\", position: (0, 0.8, 0),
                soft_body: (cell_size: 0.34, poisson_ratio: 0, young_modulus: {modulus}))])"
        )
    };
    let mut run = Run::new(&scene(2e5));
    let before = run.ticks(90).vector("block", "center");
    assert_eq!(run.save(&scene(8e5)).vector("block", "center"), before);
    assert_near(1.0 - size(run.ticks(180), "block").y, 1000.0 * 9.81 / (2.0 * 8e5), 0.1);
}

#[test]
fn free_body_too_stiff_for_the_most_substeps_is_warned_of_once() {
    let block = "soft_body: (shape: Box(size: (0.01, 0.01, 0.01)), cell_size: 0.01, young_modulus: 2e11)";
    let mut run = Run::new(&format!("Scene(entities: [(name: \"die\", {block})])"));
    let problems = run.simulation.step().unwrap().problems;
    assert!(matches!(&problems[..], [it] if !it.is_error() && it.cause.contains("4096 substeps")), "{problems:?}");
    run.ticks(1);
}
