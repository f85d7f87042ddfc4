//! Pins that scripts add, move and release one by one.

use crate::harness::{Run, assert_near};
use glam::{Vec3, vec3};

const SHEET: &str = r#"Scene(entities: [
    (name: "hook", position: (0, 5, 1), body: Kinematic),
    (name: "sheet", position: (0, 3, 0), cloth: (columns: 5, rows: 5, width: 1, height: 1, damping: 0.97, pinning: TopCorners)),
])"#;

fn gap_to(run: &mut Run, entity: &str, point: Vec3) -> f32 {
    run.triangles(entity).as_flattened().iter().map(|corner| corner.distance(point)).fold(f32::MAX, f32::min)
}

#[test]
fn a_sheet_hangs_from_the_corner_that_is_left_and_falls_without_it() {
    let script = r#"fn start(world) { world["sheet"].unpin(vec3(9, 0, 0)); }
        fn tick(world) { if world.tick == 150 { world["sheet"].unpin(vec3(-9, 0, 0)); } }"#;
    let mut run = Run::scripted(SHEET, script);
    assert!(run.ticks(150).vector("sheet", "min").y < 3.0 - 1.2, "it hangs by its diagonal");
    assert_near(run.vector("sheet", "pin_force").length(), 0.2 * 9.81, 0.1);
    assert!(run.ticks(30).vector("sheet", "max").y < 2.8);
}

#[test]
fn a_pin_takes_a_falling_particle_where_it_is_and_a_reset_removes_it() {
    let script = r#"fn start(world) { world["sheet"].release_pins(); }
        fn tick(world) {
            if world.tick == 20 { world["sheet"].pin(vec3(0, 0, 0)); }
            if world.tick == 40 { world["sheet"].reset(); }
        }"#;
    let mut run = Run::scripted(SHEET, script);
    let caught = run.ticks(20).vector("sheet", "max").y;
    assert!(caught < 2.9 && gap_to(run.ticks(20), "sheet", vec3(0.0, caught, 0.0)) < 2e-3);
    assert_near(run.ticks(5).vector("sheet", "center").y, 2.5, 0.01);
}

#[test]
fn a_pin_goes_where_it_is_sent_and_then_follows_an_entity() {
    let script = r#"fn tick(world) {
        let hem = vec3(0, -1, 0);
        if world.tick <= 20 { world["sheet"].pin(hem, vec3(0, 2, 0).lerp(vec3(0, 2.5, 0.5), world.tick / 20.0)); }
        if world.tick == 25 { world["sheet"].pin(hem, "hook"); }
        if world.tick >= 25 { world["hook"].position.y += 0.01; }
    }"#;
    let mut run = Run::scripted(SHEET, script);
    assert!(gap_to(run.ticks(25), "sheet", vec3(0.0, 2.5, 0.5)) < 1e-4);
    assert!(gap_to(run.ticks(10), "sheet", vec3(0.0, 2.6, 0.5)) < 1e-4);
}

#[test]
fn a_soft_body_hangs_from_single_pins() {
    let scene = r#"Scene(entities: [(name: "jelly", soft_body: (shape: Box(size: (0.2, 0.2, 0.2)), cell_size: 0.1))])"#;
    let script = r#"fn start(world) { for x in [-1, 1] { for z in [-1, 1] { world["jelly"].pin(vec3(x, 1, z)); } } }"#;
    // In free fall it would have dropped 1.2 m.
    assert!(Run::scripted(scene, script).ticks(30).vector("jelly", "center").y > -0.1);
}
