//! Ropes through drags, jumps, edits, winching and snapshots.

use super::bridge_scene::bridge;
use super::{GRAVITY, LINE, assert_still, hung};
use crate::harness::{Run, assert_near};
use glam::{Vec3, vec3};
use halyard_runtime::simulation::Input;

#[test]
fn crate_that_has_long_hung_follows_its_hook_and_falls_when_cut() {
    let mut run = Run::new(&hung(Vec3::ZERO, 2.0, 10.0, LINE));
    let start = run.ticks(1800).position("load").y;
    for tick in 1..=60 {
        let position = Vec3::Y * tick as f32 / 60.0;
        run.apply(Input::Drag { entity: "hook".into(), position, rotation: Vec3::ZERO }).ticks(1);
    }
    let lifted = run.ticks(300).position("load").y;
    assert_near(lifted - start, 1.0, 0.02);
    assert_near(lifted - run.apply(Input::Cut { entity: "line".into() }).ticks(30).position("load").y, 1.23, 0.05);
}

#[test]
fn crate_falls_when_its_hook_or_its_rope_is_removed() {
    for gone in ["hook", "line"] {
        let script = format!(r#"fn tick(world) {{ if world.tick == 600 {{ world["{gone}"].remove(); }} }}"#);
        let mut run = Run::scripted(&hung(Vec3::ZERO, 2.0, 10.0, LINE), &script);
        assert_near(run.ticks(600).position("load").y - run.ticks(30).position("load").y, 1.23, 0.05);
    }
}

#[test]
fn winch_lifts_a_sleeping_crate_off_the_floor_and_lowers_it_again() {
    let floor = r#"entities: [(name: "floor", position: (0, -2.5, 0), collider: (shape: Plane)),"#;
    let mut run = Run::scripted(
        &hung(Vec3::ZERO, 2.0, 10.0, "").replace("entities: [", floor).replace("length: 2", "length: 2.2"),
        r#"fn tick(world) { world["line"].rest_length = 2.2 - 1.2 * (smoothstep(5, 8, world.time) - smoothstep(12, 15, world.time)); }"#,
    );
    assert_near(run.ticks(720).position("load").y, -1.25, 0.005);
    assert_near(run.number("line", "tension"), 10.075 * GRAVITY, 0.02);
    assert_near(run.ticks(300).position("load").y, -2.25, 0.005);
}

#[test]
fn jump_of_the_hook_carries_rope_and_load_unharmed() {
    let scene = hung(Vec3::ZERO, 2.0, 5.0, &format!("{LINE}, break_strain: 0.02"));
    let mut run = Run::new(&scene);
    let hanging = run.ticks(180).position("load");
    run.save(&scene.replace("position: (0, 0, 0)", "position: (100, 0, 0)"));
    assert_still(&mut run, "load");
    assert!(run.position("load").distance(hanging + vec3(100.0, 0.0, 0.0)) < 1e-3);
}

#[test]
fn edited_rope_acts_at_once_and_keeps_its_load_where_it_was() {
    let scene = hung(Vec3::ZERO, 2.0, 10.0, &format!("{LINE}, segments: 8"));
    let mut run = Run::new(&scene);
    run.ticks(240).save(&scene.replace("segments: 8", "segments: 30"));
    assert_still(&mut run, "load");
    assert_eq!(run.number("line", "particles"), 31.0);
    run.save(&scene.replace("1e8", "5e7"));
    assert_near(run.ticks(300).number("line", "length") - 2.0, 0.0394, 0.02);
    run.save(&scene.replace("length: 2", "length: 1.5"));
    assert_near(run.ticks(480).position("load").y, -1.7648, 0.002);
}

#[test]
fn snapshot_of_a_collapsing_bridge_runs_on_to_the_same_hash() {
    let mut run = Run::new(&bridge(80.0, 1e6));
    let snapshot = run.ticks(10).apply(Input::Cut { entity: "far".into() }).ticks(10).snapshot();
    let hash = run.ticks(20).simulation.hash();
    run.restore(&snapshot);
    assert_eq!(run.ticks(20).simulation.hash(), hash);
}
