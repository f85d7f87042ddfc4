//! Cloth that holds things up: bodies that lie on it or are pinned to it, and ropes that it is pegged to.

use crate::harness::{Run, assert_near};
use glam::Vec3;

fn awning_carries(mass: f32) {
    let mut run = Run::new(&format!(
        "Scene(entities: [
            (name: \"awning\", position: (0, 0, 1), rotation: (90, 0, 0),
             cloth: (columns: 15, rows: 15, width: 2, height: 2, pinning: AllCorners)),
            (name: \"ball\", position: (0.02, 2.1, 0.03), body: Dynamic(mass: {mass}), collider: (shape: Sphere(radius: 0.1))),
        ])"
    ));
    let is_on_it = |run: &Run| (run.vector("awning", "min").y..2.1).contains(&run.position("ball").y);
    assert!((0..330).all(|_| is_on_it(run.ticks(1))), "it neither falls through nor gains height");
    let resting = run.position("ball");
    // At the strain limit each hem bows in by 0.27 m, and the threads between them then let the middle sink 0.76 m.
    assert!(resting.y > -0.76, "{resting}");
    assert!(run.ticks(15).position("ball").distance(resting) < 2e-3);
    assert_near(-run.vector("awning", "pin_force").y - 0.8 * 9.81, mass * 9.81, 0.05);
    assert!(run.number("awning", "max_strain") <= 0.05);
}

#[test]
fn awning_carries_a_light_ball() {
    awning_carries(1.0);
}

#[test]
fn awning_carries_a_heavy_ball() {
    awning_carries(20.0);
}

fn strip_with_a_bar(mass: f32) -> String {
    format!(
        "Scene(entities: [
            (name: \"strip\", cloth: (columns: 6, rows: 12, width: 0.5, height: 1,
             pins: [(min: (-1, -1, -1), max: (1, -1, 1), to: \"bar\")])),
            (name: \"bar\", position: (0, -1.05, 0), body: Dynamic(mass: {mass}), collider: (shape: Box(size: (0.6, 0.1, 0.1)))),
        ])"
    )
}

#[test]
fn cloth_carries_a_body_that_is_pinned_to_it() {
    for mass in [0.02, 1.0, 40.0] {
        let mut run = Run::new(&strip_with_a_bar(mass));
        let hanging = run.ticks(180).position("bar");
        assert!((-1.1..=-1.05).contains(&hanging.y), "{mass} kg hangs at {hanging}");
        assert!(run.ticks(20).position("bar").distance(hanging) < 1e-3, "{mass} kg is not still");
    }
}

#[test]
fn cloth_and_a_body_share_their_momentum() {
    let mut run = Run::new(
        "Scene(gravity: (0, 0, 0), air_density: 0, entities: [
            (name: \"sheet\", position: (0, 0.5, 0), cloth: (columns: 11, rows: 11, width: 1, height: 1, density: 1, damping: 1, pinning: None)),
            (name: \"ball\", position: (0, 0, -0.3), body: Dynamic(mass: 2, velocity: (0, 0, 3)), collider: (shape: Sphere(radius: 0.2))),
        ])",
    );
    let before = [run.ticks(40).position("ball").z, run.vector("sheet", "center").z];
    let after = [run.ticks(30).position("ball").z, run.vector("sheet", "center").z];
    let [ball, sheet] = [0, 1].map(|index| (after[index] - before[index]) / 0.5);
    assert!(sheet > 1.0);
    assert_near(2.0 * ball + sheet, 6.0, 0.02);
}

#[test]
fn cloth_pinned_inside_a_hook_is_not_thrown_out_of_it() {
    let mut run = Run::new(
        "Scene(entities: [(name: \"hook\", position: (0.5, 0, 0), collider: (shape: Sphere(radius: 0.12))),
            (name: \"cloth\", cloth: (columns: 12, rows: 12, width: 1, height: 1, pinning: TopCorners))])",
    );
    assert!((0..30).all(|_| run.ticks(1).number("cloth", "max_strain") <= 0.05));
}

fn washing(wind: &str) -> String {
    format!(
        "Scene(wind: ({wind}), entities: [
            (name: \"left\", position: (-2, 0, 0)), (name: \"right\", position: (2, 0, 0)),
            (name: \"line\", rope: (from: (entity: \"left\"), to: (entity: \"right\"), length: 4.1, density: 0.05)),
            (name: \"sheet\", cloth: (columns: 9, rows: 7, width: 1.5, height: 1, density: 0.4, pinning: None,
             pins: [(min: (-1, 0, -1), max: (1, 0, 1), to: \"line\")])),
        ])"
    )
}

fn pull_on_the_posts(run: &Run) -> Vec3 {
    run.vector("line", "from_force") + run.vector("line", "to_force")
}

#[test]
fn line_carries_the_washing_that_is_pegged_along_it() {
    let mut run = Run::new(&washing(""));
    let center = run.ticks(360).vector("sheet", "center");
    assert!(run.ticks(20).vector("sheet", "center").distance(center) < 1e-3);
    assert_near(pull_on_the_posts(&run).y, -(0.6 + 4.1 * 0.05) * 9.81, 0.02);
    assert_near(run.vector("sheet", "min").y + 1.0, run.vector("line", "min").y, 0.1);
}

#[test]
fn washing_in_a_storm_tugs_its_line_downwind_and_stays_on() {
    let mut run = Run::new(&washing("strength: 15, gust_strength: 6, turbulence: 3"));
    run.ticks(30);
    let (mut on_posts, mut on_pegs) = (0.0, 0.0);
    for _ in 0..180 {
        assert!(run.ticks(1).number("sheet", "max_strain") <= 0.05);
        assert!(run.vector("sheet", "center").length() < 1.3);
        on_posts += pull_on_the_posts(&run).z;
        on_pegs += run.vector("sheet", "pin_force").z;
    }
    // The wind on the line itself adds a little.
    assert!(on_pegs > 0.0 && (1.0..1.6).contains(&(on_posts / on_pegs)), "{on_posts} against {on_pegs}");
}

#[test]
fn moving_one_of_its_holders_before_the_first_tick_leaves_cloth_as_the_scene_would_load() {
    let scene = |x: f32| {
        format!(
            "Scene(entities: [(name: \"post\", position: ({x}, 0, 0)), (name: \"cloth\", cloth: (columns: 4, rows: 4,
                pinning: TopCorners, pins: [(min: (1.4, 0, 0), max: (1.6, 0, 0), to: \"post\")]))])"
        )
    };
    let mut edited = Run::new(&scene(1.5));
    assert_eq!(edited.save(&scene(2.5)).ticks(5).simulation.hash(), Run::new(&scene(2.5)).ticks(5).simulation.hash());
}
