//! A jump, by a script or a saved file, carries along what hangs from the entity alone.

use crate::actions::rope;
use crate::harness::{Run, assert_near};
use crate::joints::{DROP, block, joint, scene};
use glam::{Vec3, vec3};

/// From the hook hangs a rope, from that a crate, and from that a jointed weight and a flag.
fn mobile(x: f32) -> String {
    let flag = r#"(name: "flag", position: (0, -3.2, 0), cloth: (columns: 4, rows: 4, width: 0.2, height: 0.3,
        pinning: None, colliders: [], pins: [(min: (-1, -0.01, -1), max: (1, 1, 1), to: "weight")]))"#;
    let parts = [
        rope("line", "hook", "crate", "break_strain: 0.03"),
        block("crate", Vec3::Y * -2.0, 5.0),
        block("weight", Vec3::Y * -3.0, 5.0),
        joint("pin", "crate", "weight", "break_force: 200"),
    ];
    scene(&format!(r#"(name: "hook", position: ({x}, 0, 0)), {} {flag}"#, parts.concat()))
}

#[test]
fn jump_carries_ropes_their_loads_and_pinned_cloth_unharmed() {
    let script = r#"fn tick(world) { if world.tick == 40 { world["hook"].teleport(vec3(100, 0, 0)); } }"#;
    let places = |run: &Run| {
        [run.position("crate"), run.position("weight"), run.vector("line", "center"), run.vector("flag", "center")]
    };
    let mut run = Run::scripted(&mobile(0.0), script);
    let before = run.ticks(30).snapshot();
    let left_alone = places(run.ticks(10));
    let check = |run: &Run, x: f32, expected: [Vec3; 4], tolerance: f32| {
        for (place, expected) in places(run).into_iter().zip(expected) {
            assert!(place.distance(expected + Vec3::X * x) < tolerance, "{place}, from {expected}");
        }
    };
    assert_eq!(run.listen(1).0, []);
    check(&run, 100.0, left_alone, 0.01);

    run.restore(&before);
    check(run.save(&mobile(-50.0)).ticks(10), -50.0, left_alone, 0.002);
}

#[test]
fn teleports_of_both_supports_carry_the_load_as_one_jump() {
    let ropes = ["left", "right"].map(|side| rope(&format!("{side} line"), side, "crate", ""));
    let hooks = r#"(name: "left", position: (-1, 0, 0)), (name: "right", position: (1, 0, 0)),"#;
    let script = r#"fn tick(world) {
        if world.tick == 30 { for name in ["left", "right"] { world[name].teleport(world[name].position + vec3(0, 0, 40)); } }
    }"#;
    let text = scene(&[hooks, &block("crate", Vec3::Y * -2.0, 5.0), &ropes.concat()].concat());
    let mut run = Run::scripted(&text, script);
    let hung = run.ticks(30).position("crate");
    assert!(run.ticks(10).position("crate").distance(hung + Vec3::Z * 40.0) < 0.005);
}

#[test]
fn jump_of_one_of_two_supports_leaves_the_load_and_snaps_nothing() {
    let text = |x: f32| {
        let ropes = ["left", "right"].map(|side| rope(&format!("{side} line"), side, "crate", "break_strain: 0.05"));
        let hooks = format!(r#"(name: "left", position: (-1, 0, 0)), (name: "right", position: ({x}, 0, 0)),"#);
        scene(&format!("{hooks} {} {}", block("crate", Vec3::Y * -2.0, 5.0), ropes.concat()))
    };
    let mut run = Run::new(&text(1.0));
    let hung = run.ticks(30).position("crate");
    run.save(&text(2.0));
    assert_eq!(run.position("crate"), hung);
    assert_near(run.vector("right line", "max").x, 2.0, 0.001);
    assert_eq!(run.listen(90).0, []);
    assert!(run.position("crate").x > 0.2);
}

#[test]
fn what_only_rests_on_a_support_stays_and_wakes_when_that_jumps_or_goes() {
    let stack = |name: &str, x: f32, body: &str| {
        let shelf = format!(
            r#"(name: "{name}", position: ({x}, 0.5, 0), body: {body}, collider: (shape: Box(size: (1, 1, 1)))),
               (name: "{name} floor", position: ({x}, -0.1, 0), collider: (shape: Box(size: (0.2, 0.2, 0.2)))),"#
        );
        [shelf, block(&format!("on {name}"), vec3(x + 0.3, 1.1, 0.0), 0.1)].concat()
    };
    let stacks = [("a", "Fixed"), ("b", "Fixed"), ("c", "Dynamic(mass: 50)"), ("d", "Dynamic(mass: 50)")];
    let stacks = stacks.iter().zip(0..).map(|((name, body), lane)| stack(name, 3.0 * lane as f32, body));
    let script = r#"fn tick(world) { if world.tick == 400 {
        for name in ["a", "c"] { world[name].teleport(world[name].position + vec3(0, 0, 9)); }
        for name in ["b", "d"] { world[name].remove(); }
    } }"#;
    let mut run = Run::scripted(&scene(&stacks.collect::<String>()), script);
    run.ticks(430);
    for name in ["on a", "on b", "on c", "on d"] {
        assert_near(1.1 - run.position(name).y, DROP, 0.03);
        assert!(run.position(name).z.abs() < 0.01);
    }
}
