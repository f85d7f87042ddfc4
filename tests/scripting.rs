//! Params, plots, chance, timers, keys and rays, in a running simulation.

mod fields;
mod pins;

use crate::commands::Folder;
use crate::harness::{Run, assert_near};
use halyard_runtime::simulation::Input;

const EMPTY: &str = "Scene()";
const YARD: &str = r#"Scene(materials: { "red": (roughness: 0.25) }, entities: [
    (name: "ground", collider: (shape: Plane)),
    (name: "ball", position: (0, 2, 0), material: "red", collider: (shape: Sphere(radius: 0.5))),
    (name: "crate", position: (5, 0.5, 0), body: Dynamic(mass: 2), collider: (shape: Box(size: (1, 1, 1)))),
    (name: "curtain", position: (0, 3, 9), cloth: (columns: 3, rows: 3, width: 1, height: 1, substeps: 2)),
])"#;

fn key(key: &str, is_down: bool) -> Input {
    Input::Key { key: key.into(), is_down }
}

/// Each claim is checked in a tick of its own.
#[track_caller]
fn hold(scene: &str, claims: &[&str]) {
    let arms: String = claims.iter().enumerate().map(|(tick, claim)| format!("{tick} => {{ {claim} }},\n")).collect();
    let script = format!(
        "fn near(a, b) {{ a.distance(b) < 1e-4 }}\nfn tick(world) {{ print(switch world.tick {{\n{arms} }}); }}"
    );
    let mut run = Run::scripted(scene, &script);
    for claim in claims {
        assert_eq!(run.listen(1).1, ["true"], "{claim}");
    }
}

/// Each line fails in a tick of its own, with a problem that has these words and is placed on it.
#[track_caller]
fn refused(lines: &[(&str, &str)]) {
    let arms: String = lines.iter().enumerate().map(|(tick, (line, _))| format!("{tick} => {{ {line} }},\n")).collect();
    let mut run = Run::scripted(YARD, &format!("fn tick(world) {{ switch world.tick {{\n{arms} }} }}"));
    for (index, (line, words)) in lines.iter().enumerate() {
        let problems = run.simulation.step().unwrap().problems;
        let [problem] = &problems[..] else { panic!("{line}: {problems:?}") };
        assert!(format!("{} {}", problem.cause, problem.remedy).contains(words), "{line}: {problem}");
        assert_eq!(problem.location.as_ref().map(|at| at.line), Some(index + 2), "{line}");
    }
}

#[test]
fn a_param_takes_the_scenes_value_within_its_range_and_follows_edits() {
    let script =
        r#"fn tick(world) { let peak = world.param("peak", 12, 0, 30); print(peak); plot("twice", 2 * peak); }"#;
    let mut run = Run::scripted(EMPTY, script);
    assert_eq!(run.listen(1).1, ["12.0"]);
    run.save(r#"Scene(params: { "peak": 99 })"#);
    let [param] = &run.simulation.world().params[..] else { panic!("there is one param") };
    assert_eq!((&*param.name, param.default, param.min, param.max, param.value), ("peak", 12.0, 0.0, 30.0, 30.0));
    assert_eq!(run.listen(1).1, ["30.0"]);
    run.save(r#"Scene(params: { "peak": 0.1 })"#);
    assert_eq!(run.simulation.step().unwrap().plots, [("twice".into(), 0.2)]);
}

#[test]
fn the_command_line_sets_params_records_them_and_reports_plots() {
    let folder = Folder::with_script(
        r#"fn tick(world) { world.wind.strength = world.param("peak", 12, 0, 30); plot("wind", world.wind.strength + world.tick); }"#,
    );
    let report = folder.expect(0, "run scene.ron --ticks 3 --json --param peak=5 --record run.replay").report();
    assert_eq!((report["params"]["peak"].as_f64(), report["plots"]["wind"].as_f64()), (Some(5.0), Some(7.0)));
    assert_eq!(folder.expect(0, "replay run.replay --verify --json").report()["hash"], report["hash"]);
    assert!(folder.expect(0, "run scene.ron --ticks 1 --param peak=50").errors.contains("held to 30"));
    for (line, words) in [
        ("run scene.ron --ticks 1 --param peek=5", "did you mean \"peak\"?"),
        ("render scene.ron --tick 1 --out a.png --param peak=NaN", "finite number"),
        ("render run.replay --tick 1 --out a.png --param peak=1", "a replay has no use"),
    ] {
        assert!(folder.expect_without_gpu(2, line).errors.contains(words), "{line}");
    }
}

#[test]
fn random_numbers_are_even_and_follow_the_seed() {
    let script = "fn tick(world) {
        let sum = 0.0; let squares = 0.0; let sixes = 0; let drift = vec3(0, 0, 0);
        for i in 0..2000 {
            let x = random(); sum += x; squares += x * x; drift += random_direction();
            if random_int(1, 6) == 6 { sixes += 1; }
        }
        for value in [sum, squares, sixes, drift.length(), noise(0.5)] { print(value); }
    }";
    let draw =
        |scene| Vec::from_iter(Run::scripted(scene, script).listen(1).1.iter().map(|it| it.parse::<f32>().unwrap()));
    let (first, other) = (draw(EMPTY), draw("Scene(seed: 7)"));
    // Four standard deviations.
    assert_near(first[0], 2000.0 / 2.0, 0.052);
    assert_near(first[1], 2000.0 / 3.0, 0.08);
    assert_near(first[2], 2000.0 / 6.0, 0.2);
    assert!(first[3] < 3.0 * 2000.0_f32.sqrt());
    assert_eq!(first, draw("Scene(seed: 0)"));
    assert!(first[0] != other[0] && first[4] != other[4]);
}

#[test]
fn easing_noise_vectors_and_rotations_give_their_known_values() {
    hold(
        EMPTY,
        &[
            "ease_in(0.5) == 0.125 && ease_out(0.5, `quadratic`) == 0.75 && ease_in_out(0.5, `sine`) > 0.4999",
            "[`back`, `elastic`, `bounce`, `exponential`].all(|c| abs(ease_in(0.9999, c) - 1) < 0.01 && abs(ease_in(0.0001, c)) < 0.01 && ease_out(7, c) == 1)",
            "remap(3, 2, 6, 10, 30) == 15 && remap(9, 2, 6, 10, 30) == 30",
            "abs(noise(0.9999, 2, -3) - noise(1.0001, 2, -3)) < 1e-6 && noise(1) != noise(2) && noise(1.5) == noise(vec3(1.5, 0, 0))",
            "abs(vec3(1, 0, 0).angle_to(vec3(1, 1, 0)) - 45) < 1e-9 && vec3(1, -1, 0).reflect(vec3(0, 3, 0)) == vec3(1, 1, 0)",
            "near(vec3(3, 4, 0).limit_length(1), vec3(0.6, 0.8, 0)) && vec3(3, 4, 0).project(vec3(2, 0, 0)) == vec3(3, 0, 0)",
            "vec3(0, 0, 0).move_towards(vec3(0, 2, 0), 0.5) == vec3(0, 0.5, 0) && vec3(0, 0, 0).move_towards(vec3(0, 2, 0), 5).y == 2",
            "near(vec3(1, 0, 0).rotate(rotation_about(vec3(1, 1, 1), 120)), vec3(0, 1, 0))",
            "near(vec3(0, 0, 1).rotate(rotation_towards(vec3(0, 3, 4))), vec3(0, 0.6, 0.8))",
            "near(vec3(30, 0, 0).then_rotate(vec3(0, 40, 0)), vec3(30, 40, 0)) && near(inverse_rotation(vec3(0, 0, 25)), vec3(0, 0, -25))",
            "near(slerp(vec3(0, 0, 350), vec3(0, 0, 30), 0.5), vec3(0, 0, 10))",
        ],
    );
}

#[test]
fn timers_ring_on_their_tick_and_periods_do_not_drift() {
    let script = r#"
        fn start(world) { world.start_timer("fuse", 0.1); world.start_timer("dud", 0.05); world.stop_timer("dud"); }
        fn on_timer(world, name) { print(`${name} ${world.tick}`); if name == "fuse" { world.start_timer("echo", 0); } }
        fn tick(world) { if world.every(0.125) { print(world.tick); } if world.tick == 3 { print(world.time_left("fuse")); } }"#;
    assert_eq!(Run::scripted(EMPTY, script).listen(31).1, ["0.05", "fuse 6", "echo 7", "8", "15", "23", "30"]);
}

#[test]
fn a_key_is_pressed_for_one_tick_and_held_until_it_comes_up() {
    let script = r#"fn on_key(world, event) { print(`${event.key} ${event.down}`); }
        fn tick(world) { print(`${world.key_pressed("j")} ${world.key_down("J")}`); }"#;
    let mut run = Run::scripted(EMPTY, script);
    assert_eq!(run.apply(key("J", true)).listen(2).1, ["J true", "true true", "false true"]);
    assert_eq!(run.apply(key("J", false)).listen(1).1, ["J false", "false false"]);
    assert_eq!(run.apply(key("J", true)).apply(key("J", false)).listen(1).1, ["J true", "J false", "true false"]);
    assert!(run.simulation.apply(&key("Hyper", true)).is_err());
}

#[test]
fn what_a_script_keeps_is_in_the_hash_and_in_snapshots() {
    let hash = |body: &str| Run::scripted(YARD, &format!("fn tick(world) {{ {body} }}")).ticks(1).simulation.hash();
    let idle = hash("");
    for body in ["random();", "world.start_timer(`a`, 9);", "world.materials.red.metallic = 1;"] {
        assert_ne!(hash(body), idle, "{body}");
    }
    let script = r#"fn start(world) { world.start_timer("a", 0.1); }
        fn on_timer(world, name) { world.gravity.x = random(); world["curtain"].unpin(vec3(0.5, 0, 0)); }
        fn tick(world) {
            if world.key_down("J") { world["curtain"].pin(vec3(0, -1, 0), vec3(0, 2.1, 9 + 0.05 * random())); }
            world["curtain"].cloth.stiffness = random();
        }"#;
    let mut run = Run::scripted(YARD, script);
    let middle = run.apply(key("J", true)).ticks(3).snapshot();
    let straight = run.ticks(6).simulation.hash();
    run.apply(key("J", false)).ticks(1).restore(&middle);
    assert_eq!(run.ticks(6).simulation.hash(), straight);
}

#[test]
fn a_failed_hook_leaves_no_trace() {
    let script = r#"fn tick(world) {
        random(); plot("a", 1); world.param("p", 1, 0, 2); world.start_timer("t", 1); world.gravity.y = 0;
        world["crate"].body.mass = 9; world["curtain"].unpin(vec3(0, 0, 0)); throw "no";
    }"#;
    let mut run = Run::scripted(YARD, script);
    let outcome = run.simulation.step().unwrap();
    assert!(outcome.problems[0].cause.contains("threw") && outcome.plots.is_empty());
    assert_eq!(run.simulation.world().params, []);
    assert_eq!(outcome.hash, Run::scripted(YARD, "fn tick(world) {}").ticks(1).simulation.hash());
}

#[test]
fn a_ray_meets_the_nearest_collider_where_it_now_is() {
    hold(
        YARD,
        &[
            "let hit = world.raycast(vec3(0.3, 5, 0), vec3(0, -2, 0)); hit.entity == `ball` && near(hit.position, vec3(0.3, 2.4, 0)) && near(hit.normal, vec3(0.6, 0.8, 0))",
            "let hit = world.raycast(world[`ball`].position, vec3(0, -1, 0)); hit.entity == `ground` && hit.distance == 2",
            "world.raycast(vec3(0, 5, 0), vec3(0, -1, 0), 2) == () && world.raycast(vec3(0, 5, 0), vec3(0, 1, 0)) == ()",
            "world[`ball`].position.x = 2; world.raycast(vec3(2, 5, 0), vec3(0, -1, 0)).distance == 2.5",
            "world[`ball`].collider.shape.radius = 1; world.raycast(vec3(2, 5, 0), vec3(0, -1, 0)).distance == 2",
            "near(world[`ball`].to_world(vec3(0, 1, 0)), vec3(2, 3, 0)) && near(world[`ball`].to_local(vec3(2, 3, 0)), vec3(0, 1, 0))",
        ],
    );
}

#[test]
fn bad_arguments_are_refused_at_their_line() {
    refused(&[
        ("plot(`a`, 0.0 / 0.0)", "must be finite"),
        ("random(2, 1)", "above its most"),
        ("random_item([])", "empty"),
        ("ease_in(0.5, `bonce`)", "did you mean `bounce`?"),
        ("world.every(1 / 2)", "write 0.5"),
        ("world.start_timer(`a`, -1)", "cannot be -1"),
        ("world.key_down(`Lefd`)", "did you mean `Left`?"),
        ("world.raycast(vec3(0, 0, 0), vec3(0, 0, 0))", "no usable length"),
        ("world[`crate`].pin(vec3(0, 0, 0))", "a cloth or a soft body"),
        ("world[`curtain`].pin(vec3(0, 0, 0), `crat`)", "did you mean `crate`?"),
    ]);
}
