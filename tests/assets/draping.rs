//! Cloth and soft bodies against mesh colliders.

use super::{block, cube, run_with, swept};
use crate::harness::assert_near;
use glam::vec3;

const MESH: &str = "collider: (shape: Mesh(path: \"it.obj\"))";

fn sheet(height: f32, fields: &str) -> String {
    format!(
        "(name: \"sheet\", position: (0, {height}, 0.5), rotation: (90, 0, 0),
          cloth: (columns: 11, rows: 11, width: 1, height: 1, pinning: None, {fields}))"
    )
}

#[test]
fn cloth_dropped_into_a_concave_gutter_lies_in_it() {
    let gutter = swept(&[(-1.0, 0.6), (0.03, 0.0), (1.0, 0.6)], -2.0, 2.0);
    let scene = format!("Scene(air_density: 0, entities: [(name: \"gutter\", {MESH}), {}])", sheet(3.0, "damping: 1"));
    let mut run = run_with(&gutter, &scene, "");
    assert!((0..120).all(|_| run.ticks(1).vector("sheet", "min").y > 0.0));
    assert!(run.vector("sheet", "min").y < 0.06, "a hull would hold it at 0.6");
}

#[test]
fn cloth_hangs_over_a_mesh_rail_thinner_than_its_spacing() {
    let rail = block(vec3(0.04, -0.02, -2.0), vec3(0.06, 0.0, 2.0));
    let scene = format!("Scene(entities: [(name: \"rail\", {MESH}), {}])", sheet(1.0, "friction: 1"));
    let mut run = run_with(&rail, &scene, "");
    assert!(run.ticks(90).vector("sheet", "max").y > -0.05 && run.vector("sheet", "min").y < -0.3);
}

#[test]
fn cloth_slides_over_a_finely_cut_slope_as_over_a_plane() {
    let line: Vec<_> = (-40..=40).map(|step| (step as f32 / 10.0, 0.0)).collect();
    let slid = |degrees: f32| {
        let cloth = sheet(0.01, "damping: 1").replace("position:", "parent: \"slope\", position:");
        let scene = format!(
            "Scene(air_density: 0, entities: [(name: \"slope\", rotation: (0, 0, {degrees}), {MESH}), {cloth}])"
        );
        let mut run = run_with(&swept(&line, -1.0, 1.0), &scene, "");
        let start = run.vector("sheet", "center");
        run.ticks(60).vector("sheet", "center").distance(start)
    };
    assert!(slid(20.0) < 1e-3);
    assert_near(slid(30.0), 0.5 * 9.81 * (0.5 - 0.5 * 0.866), 0.05);
}

#[test]
fn awning_carries_a_dynamic_mesh() {
    let scene = format!(
        "Scene(entities: [(name: \"rock\", position: (0, 0.3, 0), body: Dynamic(mass: 2), {MESH}), {}])",
        sheet(0.0, "").replace("None", "AllCorners")
    );
    let mut run = run_with(&cube(0.35), &scene, "");
    run.ticks(60);
    assert_near((0..90).map(|_| -run.ticks(1).vector("sheet", "pin_force").y / 90.0).sum(), 2.2 * 9.81, 0.05);
}

#[test]
fn soft_body_rests_on_a_mesh_and_is_lifted_by_it() {
    let scene = format!(
        "Scene(entities: [(name: \"lift\", body: Kinematic, {MESH}),
            (name: \"jelly\", position: (0, 2, 0), soft_body: (shape: Box(size: (0.5, 0.5, 0.5)), cell_size: 0.17))])"
    );
    let script = "fn tick(world) { world[\"lift\"].position = vec3(0, smoothstep(1, 2, world.time), 0); }";
    assert_near(run_with(&cube(2.0), &scene, script).ticks(160).vector("jelly", "min").y, 2.001, 0.0005);
}
