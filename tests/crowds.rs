//! Scenes of many things, which take shortcuts that must change nothing: broad phases, and rest for what is still.

use crate::harness::{Run, assert_near};
use glam::{Vec3, vec3};
use halyard_runtime::simulation::Input;

/// A level square of 144 touching balls, 1.2 m across, with their tops at 0.05 m.
fn pebbles(parent: &str) -> String {
    let pebble = |number: u32| {
        let [x, z] = [number % 12, number / 12].map(|step| step as f32 * 0.1 - 0.55);
        format!(
            r#"(name: "{number}", parent: "{parent}", position: ({x}, 0, {z}), collider: (shape: Sphere(radius: 0.05))),"#
        )
    };
    (0..144).map(pebble).collect()
}

const SHEET: &str = r#"(name: "sheet", position: (0, 0.1, -0.5), rotation: (-90, 0, 0),
    cloth: (columns: 11, rows: 11, width: 1, height: 1, pinning: None, ground_height: None))"#;

#[test]
fn sheet_lies_on_a_bed_of_many_colliders_and_rises_with_it() {
    let scene = format!(r#"Scene(entities: [(name: "bed", body: Kinematic), {} {SHEET}])"#, pebbles("bed"));
    // Further in a tick than the reach within which a collider at rest is noticed.
    let script = "fn tick(world) { if world.tick == 30 { world.bed.position = vec3(0, 0.9, 0); } }";
    let mut run = Run::scripted(&scene, script);
    assert!(run.ticks(30).vector("sheet", "min").y > 0.0);
    assert!(run.ticks(1).vector("sheet", "min").y > 0.9);
}

#[test]
fn collider_that_jumps_in_a_still_scene_is_met_where_it_has_landed() {
    let scene = format!(
        r#"Scene(entities: [{SHEET},
            (name: "shelf", position: (50, -3, 0), collider: (shape: Box(size: (9, 1, 9)))),
            (name: "rope", position: (2, 0, 0), rope: (length: 0.5)),
        ])"#
    );
    let script = r#"fn tick(world) {
        if world.tick == 10 { world.shelf.teleport(vec3(0, -3, 0)); world.rope.detach("from"); }
    }"#;
    let mut run = Run::scripted(&scene, script);
    run.ticks(150);
    for fallen in ["sheet", "rope"] {
        assert_near(run.vector(fallen, "min").y, -2.5, 0.05);
    }
}

#[test]
fn each_of_many_zones_blows_in_its_own_place_alone() {
    let zone = |number: u32| {
        format!(r#"(name: "{number}", position: ({}, 0, 0), wind_zone: (strength: {number})),"#, 10 * number)
    };
    let run = Run::new(&format!("Scene(entities: [{}])", (0..40).map(zone).collect::<String>()));
    let air = run.simulation.world().air();
    for number in (0..40_u8).map(f32::from) {
        assert_eq!(air.wind_at(Vec3::X * 10.0 * number), Vec3::Z * number);
        assert_eq!(air.wind_at(Vec3::X * (10.0 * number + 5.0)), Vec3::ZERO);
    }
}

#[test]
fn bodies_spawned_in_one_loop_each_keep_the_speed_that_it_gave_them() {
    let script = r#"fn start(world) {
        for number in 0..5 {
            let ball = world.spawn(#{ name: `ball ${number}`, position: vec3(0, number, 0), body: #{ Dynamic: #{ mass: 2 } } });
            ball.velocity = vec3(number, 0, 0);
            world.marker.position = vec3(number, 0, 0);
        }
        world["ball 4"].remove();
        world.spawn(#{ name: "ball 4", body: #{ Dynamic: #{ mass: 2 } } });
    }"#;
    let mut run = Run::scripted(r#"Scene(gravity: (0, 0, 0), entities: [(name: "marker")])"#, script);
    assert_eq!(run.ticks(1).position("marker"), Vec3::X * 4.0);
    for (number, speed) in [0.0, 1.0, 2.0, 3.0, 0.0].into_iter().enumerate() {
        assert_near(run.vector(&format!("ball {number}"), "velocity").distance(vec3(speed, 0.0, 0.0)), 0.0, 0.01);
    }
}

#[test]
fn script_reads_children_where_its_own_moves_have_left_them() {
    let scene = r#"Scene(entities: [
        (name: "mast"), (name: "boom", parent: "mast", position: (0, 1, 0)), (name: "tip", parent: "boom", position: (1, 0, 0)),
    ])"#;
    let script = r#"fn start(world) {
        world.mast.position = vec3(10, 0, 0);
        assert(world.tip.position == vec3(11, 1, 0));
        world.boom.position = vec3(0, 5, 0);
        world.spawn(#{ name: "lamp", parent: "tip" });
        assert(world.lamp.position == vec3(1, 5, 0));
        world.mast.position += vec3(0, 0, 2);
        assert(world.lamp.position == vec3(1, 5, 2));
        world.tip.parent = ();
        world.mast.position += vec3(0, 0, 2);
        assert(world.lamp.position == vec3(1, 5, 2));
        world.spawn(#{ name: "flag", parent: "boom" });
        world.mast.remove();
        print(["boom", "flag", "tip", "lamp"].map(|name| name in world));
    }"#;
    assert_eq!(Run::scripted(scene, script).listen(1).1, ["[false, false, true, true]"]);
}

/// Any input makes the next tick run its scripts itself, and this one changes nothing else.
#[test]
fn scripts_that_run_while_the_gpu_works_see_what_they_would_have_seen_after_it() {
    let scene = r#"Scene(wind: (strength: 3, turbulence: 1), entities: [
        (name: "hook", position: (0, 2, 0)),
        (name: "flag", parent: "hook", cloth: (columns: 6, rows: 6, width: 1, height: 1)),
        (name: "ball", position: (0, 1.6, 0.7), body: Dynamic(velocity: (0, 0, -6)), collider: (shape: Sphere(radius: 0.2))),
    ])"#;
    let sights = ["world.wind_at(world.hook.position)", "world.flag.center", "world.ball.position", "world.particles"];
    for sight in sights {
        let scene = if sight.contains("ball") { scene.into() } else { scene.replace("-6", "6") };
        let script = format!(
            "fn tick(world) {{
                print({sight});
                world.hook.position += vec3(0.01, 0, 0);
                if world.tick == 12 {{ world.flag.cut(); }}
            }}
            fn on_break(world, event) {{ print(event.tick); }}"
        );
        let (mut ahead, mut after) = (Run::scripted(&scene, &script), Run::scripted(&scene, &script));
        for _ in 0..15 {
            assert_eq!(ahead.listen(1), after.apply(Input::Release).listen(1), "{sight}");
            assert_eq!(ahead.simulation.hash(), after.simulation.hash(), "{sight}");
        }
    }
}
